"""The process file: what `heapglass record` saw of one execution from outside, kept beside its profiles."""

from pathlib import Path
from typing import Annotated

import msgspec

SUFFIX = ".process"
FORMAT_NAME = "heapglass-process"
VERSION = 1

Amount = Annotated[float, msgspec.Meta(ge=0, le=1e18)]

TIMED_OUT = 124  # the status of `timeout`, when it has stopped its program
_OF_A_SIGNAL = range(128, 193)  # as a shell or a launcher gives it
_FIRST_OF_GIVING_UP = 251  # GHC's for a full heap. Above it lie exit(-1) and the crashes of Windows.
AT_ONCE = 2.0  # seconds, within which a program that ends with a status may have failed before it began its work


def is_status_of_a_crash(status: int) -> bool:
    """Return whether an exit status stands for a signal, or for a runtime that gave up."""
    return status in _OF_A_SIGNAL or not 0 <= status < _FIRST_OF_GIVING_UP


class Sample(msgspec.Struct, array_like=True):
    """One reading of a process's memory and CPU time."""

    time: Amount  # seconds since the start
    rss: Amount  # resident bytes: the most that was seen since the sample before
    cpu_seconds: Amount  # so far


class Process(msgspec.Struct, kw_only=True):
    """What `record` saw of one execution. It is stored, as docs/files.md describes, so a new field needs a default."""

    format: str = FORMAT_NAME
    version: int = VERSION
    command: Annotated[list[str], msgspec.Meta(min_length=1)]  # as the user gave it
    launched: str = ""  # the program's name, if the command is a launcher such as java
    flags: str = ""  # of --vary
    breakdowns: list[str] = []  # of --by
    interval: Amount | None = None  # of --interval, in seconds
    directory: str = ""  # in which it ran
    executable_sha256: str = ""
    batch: str = ""  # shared by the executions of one `record` command
    date: str
    exit_status: int
    was_stopped: bool = False  # by Ctrl+C or a signal, after which a server may still exit with 0
    wall_seconds: Amount
    cpu_seconds: Amount
    peak_rss: Amount
    peak_rss_is_sampled: bool  # Else the system counted it.
    suited_interval: Amount | None = None  # seconds between censuses, for the next recording
    samples: list[Sample] = []

    @property
    def program(self) -> str:
        return self.launched or Path(self.command[0]).name.removesuffix(".exe")

    @property
    def code_identity(self) -> str:
        """What executions of the same code share. A launcher's checksum says nothing of the program that it runs."""
        return self.batch if self.launched else self.executable_sha256

    @property
    def may_have_failed_at_once(self) -> bool:
        return bool(self.exit_status) and self.wall_seconds < AT_ONCE

    def write(self, path: Path) -> None:
        path.write_bytes(msgspec.json.encode(self) + b"\n")
