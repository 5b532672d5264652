"""Record a Go program's trace. Only the program itself can write profiles."""

import re
from collections.abc import Sequence
from pathlib import Path

from viewer.data.errors import UsageError
from viewer.recording.recorder import NO_CENSUS, Launch, Recorder, Request, StreamFilter, holds_any

_SIGN_OF_GO = b"\xff Go buildinf:"
#: The runtime writes a line in pieces, of which `gc ` is the first.
_START = re.compile(rb"gc (?:\d+(?: @| ?\Z)|\Z)|GC forced(?:\n|\Z)|fatal error: (?:runtime: )?out of memory")
_WHOLE_LINE = re.compile(
    rb"gc \d+ @[\d.]+s \d+%(?: \([a-z ]+\))?: "  # Go 1.26 may add "(checking for goroutine leaks)".
    rb"[\d.+]+ ms clock, [\d.+/]+ ms cpu, (?:[\d>-]+ MB[ a-z]*, )+\d+ P(?: \(forced\))?|GC forced"
)
_FOR_PROFILES = (
    "To see what fills the heap, have the program call runtime.GC() and pprof.WriteHeapProfile now and then, or import "
    "net/http/pprof and fetch /debug/pprof/heap?gc=1. Put the profiles into the recording's folder, and open that."
)


class GoRecorder(Recorder):
    accepts = "a program built by Go"
    why_no_profile = "A Go program does not collect until its heap reaches 4 MB, nor with GOGC=off."

    def __init__(self, executable: Path, command: Sequence[str], flags: Sequence[str] = ()) -> None:
        super().__init__(executable, command, flags)
        if self.name == "go":
            raise UsageError(
                "The compiler would write its own trace. Run `go build` or `go test -c`, and name the result."
            )
        if flags:
            raise UsageError(f"Go's runtime takes no flag such as {flags[0]}. Vary a setting, as in --vary=GOGC=200.")

    @staticmethod
    def recognises(executable: Path) -> bool:
        return holds_any(executable, [_SIGN_OF_GO])

    def breakdowns(self, wanted: Sequence[str], *, census_by_default: bool) -> list[str]:
        if set(wanted) - {NO_CENSUS}:
            raise UsageError(f"--by does not apply to Go, of which only the trace can be recorded. {_FOR_PROFILES}")
        return [NO_CENSUS]

    def warnings(self, breakdowns: Sequence[str]) -> list[str]:
        return [f"This records the GC trace. {_FOR_PROFILES}"]

    def launch(self, request: Request) -> Launch:
        log = Path(f"{request.stem}.gclog")
        settings = ",".join(filter(None, [request.environment.get("GODEBUG"), "gctrace=1"]))
        return Launch(
            self.command,
            [log],
            environment={"GODEBUG": settings},
            filters=[StreamFilter("stderr", log, _START, _WHOLE_LINE)],
        )
