"""How a runtime tells `heapglass record` to run one of its programs."""

import re
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

import psutil

from viewer.data.errors import UsageError, cause_of
from viewer.recording.companion import Companion

NO_CENSUS = "none"  # the breakdown that records only pauses and sizes
DEFAULT_CENSUS = "default"  # stands for each runtime's own, where a launcher may start any


class Request(NamedTuple):
    """What one execution is to record."""

    stem: Path  # each file is named by this and a suffix
    breakdown: str
    interval: float  # seconds between censuses; 0 leaves it to the runtime when to take one
    first: bool  # of several breakdowns; the later executions need only their census
    environment: Mapping[str, str] = {}  # that the program will have, with the settings of --vary


class StreamFilter(NamedTuple):
    """How to take the runtime's lines out of a stream that it shares with the program."""

    stream: Literal["stdout", "stderr"]
    file: Path  # which gets them
    start: re.Pattern[bytes]  # of such a line; also as much of it as the runtime writes at once, if the text ends there
    whole_line: re.Pattern[bytes] | None = None  # Any other is also passed on, since it may hold the program's output.
    #: The end of a line, if on Windows the runtime writes its trace in blocks, which stop in the middle of one.
    buffered_ending: re.Pattern[bytes] | None = None


class Program(NamedTuple):
    """One process that has written files, whose names were not known beforehand."""

    name: str  # its main class, script or executable
    files: list[Path]  # the one that tells most first
    pid: int = 0
    is_launcher: bool = False  # as Maven and npm are; it is opened only if there is no other


class BriefCommand(NamedTuple):
    """What is printed for a command whose added flags would fill the screen."""

    words: list[str]  # without those flags
    purpose: str  # of the flags, such as `a GC log`


class Launch(NamedTuple):
    """How to start one execution, and where its files will be."""

    words: list[str]
    outputs: list[Path]  # the one that tells most first; any may be missing afterwards
    cwd_outputs: Mapping[Path, Path] = {}  # files that the runtime writes to the working folder, and where to move them
    afterwards: Callable[[], None] | None = None  # such as giving the user a report that the recording has taken
    environment: Mapping[str, str] = {}  # to add
    filters: Sequence[StreamFilter] = ()
    is_emulated: bool = False  # so the size of the process is not the program's
    companions: Sequence[Companion] = ()
    interval: float = 0  # seconds between the companions' censuses; 0 for a schedule that thins out
    programs: Callable[[], list[Program]] = list  # is asked after `afterwards`
    starts_others: bool = False  # The command is a launcher, so its own size and times are not the program's.
    brief: BriefCommand | None = None


class AttachTarget(NamedTuple):
    """A program that is running already, and what the user allows to be done to it."""

    process: psutil.Process | None  # of --pid
    url: str = ""
    breakdowns: Sequence[str] = ()  # of --by; with none, nothing may stop the program
    interval: float = 0
    dump: bool = False


class Attachment(ABC):
    """How to record one `AttachTarget`. Its companions switch things on as they start, and off as they finish."""

    name: str  # of the program, for its folder and files

    @abstractmethod
    def warnings(self) -> list[str]:
        """Return what the recording will cost the program, and what it will lack."""

    @abstractmethod
    def launch(self, stem: Path) -> Launch:
        """Return the files and companions, and no words. This itself must do nothing."""


class Recorder(ABC):
    """One command of the user's, with the runtime flags of one --vary.

    The constructor raises `UsageError`, with a remedy, if the program cannot be recorded.
    """

    accepts: ClassVar[str]  # such as "a program compiled by GHC"
    breakdown_names: ClassVar[Sequence[str]] = (NO_CENSUS,)  # for --by
    why_no_profile: ClassVar[str] = ""  # if a program that succeeds can leave none
    #: Seconds between censuses while nothing is known of the program; what one costs shows only afterwards.
    first_interval: ClassVar[float] = 0.1
    shares_its_files = False  # every execution writes to the same file in the working folder

    def __init__(self, executable: Path, command: Sequence[str], flags: Sequence[str] = ()) -> None:
        self.executable, self.command, self.flags = executable, list(command), list(flags)
        self.name = Path(command[0]).name.removesuffix(".exe")
        self.launched = ""  # the name of the program proper, if the executable is only its launcher
        self.refusal = ""  # what the runtime says against the flags, if it can be asked beforehand

    @staticmethod
    @abstractmethod
    def recognises(executable: Path) -> bool:
        """Return whether the program is this runtime's, without running it."""

    @classmethod
    def through_environment(cls, request: Request, command: Sequence[str]) -> Launch | None:
        """Return, with no words, how to record any program of this runtime that a launcher's command may start.

        This itself must do nothing. The breakdown may be `DEFAULT_CENSUS`, or one that only another runtime has.
        """
        return None

    @classmethod
    def attachment(cls, target: AttachTarget) -> Attachment | None:
        """Return how to record a running program, if it is this runtime's. Raise `UsageError` with a remedy if none."""
        return None

    @staticmethod
    def runtime_flags(words: Sequence[str]) -> list[str]:
        """Return the flags among the words of one --vary."""
        return list(words)

    @abstractmethod
    def breakdowns(self, wanted: Sequence[str], *, census_by_default: bool) -> list[str]:
        """Return the breakdown of each execution to make, given those of --by."""

    @abstractmethod
    def warnings(self, breakdowns: Sequence[str]) -> list[str]:
        """Return what this build cannot record, and how to rebuild it."""

    @abstractmethod
    def launch(self, request: Request) -> Launch: ...

    def probe(self, arguments: Sequence[str], seconds: float) -> subprocess.CompletedProcess[str]:
        """Return what the executable answers to arguments that end it at once. Taking longer counts as a failure."""
        words = [str(self.executable), *arguments]
        try:
            return subprocess.run(
                words, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=seconds
            )
        except subprocess.TimeoutExpired:
            return subprocess.CompletedProcess(words, 1, "", "")
        except OSError as error:
            raise UsageError(f"{self.command[0]} cannot be run: {cause_of(error)}.") from error


def holds_any(executable: Path, signs: Sequence[bytes]) -> bool:
    """Return whether a program is no script, and holds one of the texts that a runtime links into it."""
    with executable.open("rb") as file:
        if file.read(2) == b"#!":
            return False
        tail = b""
        while block := file.read(1 << 22):
            if any(sign in tail + block for sign in signs):
                return True
            tail = block[-max(map(len, signs)) :]
    return False
