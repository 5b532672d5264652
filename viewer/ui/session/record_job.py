"""Runs `heapglass record` in a child process, and asks one for the running programs."""

import itertools
import subprocess
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec
import psutil

from viewer.data.model.process import SUFFIX
from viewer.data.model.recording_order import RecordingOrder, RunningProgram

_KEPT_LINES = 500
_LONGEST_LINE = 2000  # bytes
_NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def _child_words(function: str) -> list[str]:
    # -P keeps the program's folder off the import path.
    return [sys.executable, "-P", "-c", f"from viewer.cli.for_window import {function}; {function}()"]


def running_programs() -> list[RunningProgram]:
    listing = subprocess.check_output(_child_words("list_programs"), creationflags=_NO_CONSOLE)
    return msgspec.json.decode(listing, type=list[RunningProgram])


def _unused_folder(order: RecordingOrder) -> Path:
    """Return NAME-profile, or the first with a number that does not exist. `record` makes it."""
    stem = f"{Path(order.name).name}-profile"
    names = (stem if number == 1 else f"{stem}-{number}" for number in itertools.count(1))
    return next(order.directory.absolute() / name for name in names if not (order.directory / name).exists())


class RecordJob:
    """One recording, which starts at once. It keeps the last lines that `record` and the program have printed."""

    def __init__(self, order: RecordingOrder) -> None:
        self.order, self.folder = order, _unused_folder(order)
        self.started = time.monotonic()
        self.is_stopping = False
        self.lines: deque[str] = deque(maxlen=_KEPT_LINES)
        self._child = subprocess.Popen(
            [*_child_words("record"), f"--output={self.folder}", *order.options, "--", *order.command],
            cwd=order.directory,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            creationflags=_NO_CONSOLE,
        )
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    @property
    def exit_status(self) -> int | None:
        """None until it has ended."""
        return self._child.poll()

    @property
    def has_written(self) -> bool:
        """Whether the runtime has written anything into its folder yet."""
        with suppress(OSError):
            return any(
                file.stat().st_size for file in self.folder.iterdir() if file.suffix != SUFFIX and file.is_file()
            )
        return False

    @property
    def may_kill(self) -> bool:
        """Whether its program may have outlived `stop`. On Windows that has ended it."""
        return self.is_stopping and bool(self.order.command) and sys.platform != "win32"

    def stop(self) -> None:
        """Have the recording end as on Ctrl+C. A program that was running before goes on."""
        assert self._child.stdin is not None
        self.is_stopping = True
        self._child.stdin.close()

    def kill_program(self) -> None:
        """End all that the command has started. `record` lives on, and keeps what was written."""
        with suppress(psutil.Error):
            for started in psutil.Process(self._child.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    started.kill()

    def close(self) -> None:
        """Take in the last lines of a finished job. A daemon that it has started may hold the pipe for good."""
        self.stop()
        self._listener.join(timeout=1)

    def _listen(self) -> None:
        assert self._child.stdout is not None
        with self._child.stdout as output:
            for line in iter(partial(output.readline, _LONGEST_LINE), b""):
                self.lines.append(line.decode(errors="replace").rstrip())
