"""What the window asks `heapglass record` for, and the running programs that it can offer."""

from pathlib import Path

from msgspec import Struct


class RecordingOrder(Struct, frozen=True, kw_only=True):
    """One recording to make: of a command, or with no command of the process that `options` name."""

    name: str  # of the program
    directory: Path  # in which the command runs, and the recording's folder is made
    command: tuple[str, ...] = ()
    options: tuple[str, ...] = ()  # of `record`


class RunningProgram(Struct, frozen=True, kw_only=True):
    """A process that `record --pid` can attach to."""

    pid: int
    name: str
    runtime: str
    resident_bytes: int
    census: str  # the breakdown with which `--by` takes its censuses
