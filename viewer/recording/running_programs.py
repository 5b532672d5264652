"""The user's processes that can be recorded by their pid. Listing them only reads, and sends them nothing."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from viewer.data.model.recording_order import RunningProgram
from viewer.recording.go_profiles import is_go
from viewer.recording.jvm.command_line import program_name
from viewer.recording.jvm.commands import is_jvm

_is_go = cache(is_go)  # It reads the whole executable, which many processes may share.


def running_programs() -> list[RunningProgram]:
    """Return the JVMs and Go programs, the largest first."""
    user, programs = psutil.Process().username(), []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):  # It has gone, or may not be looked at.
            if process.username() == user and (program := _described(process)):
                programs.append(program)
    return sorted(programs, key=lambda program: -program.resident_bytes)


def _described(process: psutil.Process) -> RunningProgram | None:
    if is_jvm(process):
        name, runtime, census = program_name(process.cmdline()), "JVM", "type"
    elif _is_go(executable := Path(process.exe())):
        name, runtime, census = executable.name.removesuffix(".exe"), "Go", "procedure"
    else:
        return None
    resident_bytes = process.memory_info().rss
    return RunningProgram(pid=process.pid, name=name, runtime=runtime, resident_bytes=resident_bytes, census=census)
