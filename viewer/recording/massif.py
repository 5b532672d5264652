"""Record a native program by running it under Valgrind's massif."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from viewer.data.errors import UsageError
from viewer.recording.recorder import Launch, Recorder, Request

_EXECUTABLE_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe")  # ELF and Mach-O


class MassifRecorder(Recorder):
    accepts = "a native executable"

    def __init__(self, executable: Path, command: Sequence[str], flags: Sequence[str] = ()) -> None:
        super().__init__(executable, command, flags)
        if not shutil.which("valgrind"):
            raise UsageError(f"{command[0]} is a native program, and recording one needs Valgrind. Install valgrind.")

    @staticmethod
    def recognises(executable: Path) -> bool:
        with executable.open("rb") as file:
            return file.read(4) in _EXECUTABLE_STARTS

    def breakdowns(self, wanted: Sequence[str], *, census_by_default: bool) -> list[str]:
        if wanted:
            raise UsageError("--by does not apply to a native program: massif always records call stacks.")
        return ["call-stack"]

    def warnings(self, breakdowns: Sequence[str]) -> list[str]:
        return ["It runs under Valgrind, and so many times slower than usual. Build it with -g for source lines."]

    def launch(self, request: Request) -> Launch:
        output = Path(f"{request.stem}.massif")
        # A child that the program forks would write to the same file, but the program itself usually ends last.
        own_flags = ["--time-unit=ms", "--detailed-freq=1", f"--massif-out-file={str(output).replace('%', '%%')}"]
        # Only by its folder can the header of a library be told from one of the program's own.
        valgrind = ["valgrind", "-q", "--tool=massif", "--fullpath-after="]
        return Launch([*valgrind, *own_flags, *self.flags, *self.command], [output], is_emulated=True)
