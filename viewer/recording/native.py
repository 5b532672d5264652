"""Record a native program: under heaptrack where that is installed and can see it, and else under Valgrind's massif."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from viewer.data.errors import UsageError
from viewer.recording import massif
from viewer.recording.heaptrack.preloading import Heaptrack, find_heaptrack
from viewer.recording.recorder import Launch, Recorder, Request, holds_any

HEAPTRACK, MASSIF = "heaptrack", "massif"

_EXECUTABLE_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe")  # ELF and Mach-O
_SANITIZERS = (b"\0__asan_init\0", b"\0__tsan_init\0", b"\0__msan_init\0")


class NativeRecorder(Recorder):
    """Takes any executable that no other recorder knows."""

    accepts = "a native executable"
    breakdown_names = (HEAPTRACK, MASSIF)

    def __init__(self, executable: Path, command: Sequence[str], flags: Sequence[str] = ()) -> None:
        super().__init__(executable, command, flags)
        if holds_any(executable, _SANITIZERS):
            raise UsageError(
                f"{command[0]} has a sanitizer's malloc, which hides its heap. Build it without -fsanitize."
            )
        self._heaptrack: Heaptrack | None = find_heaptrack()

    @staticmethod
    def recognises(executable: Path) -> bool:
        with executable.open("rb") as file:
            return file.read(4) in _EXECUTABLE_STARTS

    def breakdowns(self, wanted: Sequence[str], *, census_by_default: bool) -> list[str]:
        if len(set(wanted)) > 1 or not set(wanted) <= set(self.breakdown_names):
            raise UsageError(f"A native program is recorded with either --by {HEAPTRACK} or --by {MASSIF}.")
        obstacle = self._why_not_heaptrack()
        if HEAPTRACK in wanted and obstacle:
            raise UsageError(obstacle)
        if not obstacle and MASSIF not in wanted:
            return [HEAPTRACK]
        if shutil.which("valgrind"):
            return [MASSIF]
        if self._heaptrack or wanted:
            raise UsageError(f"{obstacle or ''} Install valgrind to record {self.command[0]} under massif.".strip())
        raise UsageError(f"{self.command[0]} is a native program. Install valgrind or, on Linux, the faster heaptrack.")

    def warnings(self, breakdowns: Sequence[str]) -> list[str]:
        if HEAPTRACK in breakdowns:
            return []
        slow = "It runs under Valgrind, and so many times slower than usual. Build it with -g for source lines."
        return [slow if self._heaptrack else f"{slow} On Linux, install heaptrack, which is faster and shows more."]

    def launch(self, request: Request) -> Launch:
        if self._heaptrack and request.breakdown == HEAPTRACK:
            return self._heaptrack.launch(self.command, request)
        return massif.launch(self.command, self.flags, request)

    def _why_not_heaptrack(self) -> str | None:
        if not self._heaptrack:
            return "heaptrack is not installed. Install it, or use --by massif."
        if self.flags:
            return f"heaptrack takes no flags, so {self.flags[0]} can only be Valgrind's."
        if not self._heaptrack.can_enter(self.executable):
            return "heaptrack cannot enter a program that is linked statically, or built for another system."
        return None
