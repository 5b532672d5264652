"""Send diagnostic commands, those of `jcmd`, to a JVM.

A JVM takes them on a Unix socket that only its user may open. Writing there directly spares starting a second JVM for
each, and works where there is no `jcmd`. That tool is needed only to make a JVM listen, and on Windows.
"""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

from viewer.data.errors import UsageError
from viewer.data.importers.jvm.setup import major_version
from viewer.recording.jvm.command_line import is_java

_USUAL_SECONDS = 120
_LIBRARIES = ("libjvm.so", "jvm.dll")
_CAUGHT_SIGNALS = re.compile(r"SigCgt:\s*(\w+)")
#: `jcmd` is a JVM too, and would take these for its own.
OPTION_VARIABLES = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")


def is_jvm(process: psutil.Process) -> bool:
    if sys.platform == "darwin":  # There a process's libraries cannot be listed.
        return is_java(Path(process.exe()))
    return any(Path(mapped.path.removesuffix(" (deleted)")).name in _LIBRARIES for mapped in process.memory_maps())


def is_listening(process: psutil.Process) -> bool:
    """Return whether a process is a JVM that takes commands without being sent a signal."""
    if sys.platform == "win32":
        return is_jvm(process)
    try:
        status = _socket_of(process).stat()
    except OSError:
        return False
    return status.st_uid == process.uids().effective and is_jvm(process)


def make_listen(process: psutil.Process) -> None:
    """Have `jcmd` wake a JVM's listener. It does so by SIGQUIT, which ends any process that does not expect it."""
    if is_listening(process):
        return
    if "-XX:+DisableAttachMechanism" in " ".join(options_of(process)) or not _catches_quit(process):
        raise UsageError(
            f"The JVM {process.pid} takes no commands, as with -XX:+DisableAttachMechanism, and so was left alone. "
            "Start it anew with `heapglass record -- COMMAND`."
        )
    _by_jcmd(process, "VM.version", _USUAL_SECONDS)
    if not is_listening(process):
        raise UsageError(f"The JVM {process.pid} does not answer. If it is in a container, run heapglass there.")


def options_of(process: psutil.Process) -> list[str]:
    """Return the words of a JVM's command, and the values of the variables that add to them."""
    environment = process.environ()
    return [*process.cmdline(), *(environment.get(name, "") for name in OPTION_VARIABLES)]


def ask(process: psutil.Process, command: str, seconds: float = _USUAL_SECONDS) -> str:
    """Return a listening JVM's reply, in which a command also tells of its failure."""
    if not process.is_running():  # Its pid may be another's by now.
        raise psutil.NoSuchProcess(process.pid)
    if sys.platform == "win32":
        return _by_jcmd(process, command, seconds)
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(seconds)
            connection.connect(str(_socket_of(process)))
            # The protocol's version, the operation, and its three arguments.
            connection.sendall(b"\0".join([b"1", b"jcmd", os.fsencode(command), b"", b"", b""]))
            with connection.makefile("rb") as stream:
                status, reply = stream.readline(), stream.read()
    except (ConnectionError, FileNotFoundError) as error:  # It is on its way out.
        raise psutil.NoSuchProcess(process.pid) from error
    if not status:
        raise psutil.NoSuchProcess(process.pid)
    return reply.decode(errors="surrogateescape")


def version_of(process: psutil.Process) -> int:
    """Return a listening JVM's major version, or 0 if it does not say."""
    stated = re.search(r"^JDK (\S+)", ask(process, "VM.version"), re.MULTILINE)
    return (major_version(stated[1]) if stated else None) or 0


def _socket_of(process: psutil.Process) -> Path:
    folder = tempfile.gettempdir() if sys.platform == "darwin" else "/tmp"
    return Path(folder, f".java_pid{process.pid}")


def _catches_quit(process: psutil.Process) -> bool:
    """Return whether SIGQUIT leaves it running. It does not in a JVM that is just starting, or has -Xrs."""
    if sys.platform != "linux":
        return "-Xrs" not in process.cmdline()
    caught = _CAUGHT_SIGNALS.search(Path(f"/proc/{process.pid}/status").read_text(errors="replace"))
    return bool(caught and int(caught[1], 16) >> (signal.SIGQUIT - 1) & 1)


def _by_jcmd(process: psutil.Process, command: str, seconds: float) -> str:
    home = Path(process.exe()).parents[1]
    folders = [str(home / "bin"), str(home.parent / "bin"), os.environ.get("PATH", "")]  # JDK 8 runs jre/bin/java.
    if not (jcmd := shutil.which("jcmd", path=os.pathsep.join(folders))):
        raise UsageError("A running JVM is reached by jcmd, which is part of a JDK. Put one on the PATH.")
    environment = {name: value for name, value in os.environ.items() if name not in OPTION_VARIABLES}
    try:
        answer = subprocess.run(
            [jcmd, str(process.pid), command],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="surrogateescape",
            env=environment,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired as error:
        raise UsageError(f"The JVM {process.pid} does not answer.") from error
    return answer.stdout.partition("\n")[2]  # Its first line is the pid.
