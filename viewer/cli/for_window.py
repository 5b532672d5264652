"""What the window runs in a child process, since recording lies above it: `record`, and the list of programs."""

import os
import signal
import sys
import threading
from contextlib import suppress

import msgspec
import psutil

from viewer.cli import main
from viewer.recording.running_programs import running_programs


def list_programs() -> None:
    """Print the running programs that can be recorded, as JSON."""
    print(msgspec.json.encode(running_programs()).decode())


def record() -> None:
    """Run `record` with this process's arguments, until the window closes its standard input or is gone."""
    if sys.platform != "win32":
        os.setsid()  # so that Ctrl+C can be sent to the recording alone
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A window that runs in the background ignores it.
    from_window = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # Windows starts the console's host as a child, and this process would end with it.
    console_hosts = psutil.Process().children() if sys.platform == "win32" else []
    threading.Thread(target=_interrupt_once_closed, args=[from_window, console_hosts], daemon=True).start()
    sys.exit(main(["record", "--no-open", *sys.argv[1:]]))


def _interrupt_once_closed(pipe: int, spared: list[psutil.Process]) -> None:
    """Do what Ctrl+C does in a terminal. Windows cannot send it, so there the program is ended."""
    os.read(pipe, 1)
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)
        for started in psutil.Process().children(recursive=True):
            if started not in spared:
                with suppress(psutil.NoSuchProcess):  # A launcher may take its program with it.
                    started.terminate()
    else:
        os.killpg(os.getpid(), signal.SIGINT)
