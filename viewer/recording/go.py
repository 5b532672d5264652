"""Record a Go program: its trace, and the profiles that it serves if it has net/http/pprof."""

import re
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from viewer.data.errors import UsageError, cause_of
from viewer.data.loading.detect import detect_or_none
from viewer.recording.go_profiles import TWO_LINES, ProcessProfiles, UrlProfiles, has_pprof, is_go
from viewer.recording.pprof_port import Endpoint, PortFinder
from viewer.recording.recorder import (
    NO_CENSUS,
    Attachment,
    AttachTarget,
    Launch,
    Program,
    Recorder,
    Request,
    StreamFilter,
)

_BY_FUNCTION = "procedure"
#: The runtime writes a line in pieces, of which `gc ` is the first.
_START = re.compile(rb"gc (?:\d+(?: @| ?\Z)|\Z)|GC forced(?:\n|\Z)|fatal error: (?:runtime: )?out of memory")
_WHOLE_LINE = re.compile(
    rb"gc \d+ @[\d.]+s \d+%(?: \([a-z ]+\))?: "  # Go 1.26 may add "(checking for goroutine leaks)".
    rb"[\d.+]+ ms clock, [\d.+/]+ ms cpu, (?:[\d>-]+ MB[ a-z]*, )+\d+ P(?: \(forced\))?|GC forced"
)
_CYCLE_TIME = re.compile(rb"gc \d+ @(\d+\.\d+)s")
#: What these start in Go is a tool, such as esbuild or docker, whose standard error they may read.
_LAUNCHERS_OF_OTHERS = ("npm", "npx", "yarn", "pnpm", "mvn", "mvnw", "gradle", "gradlew")
_URL_SECONDS = 10
_SAMPLING_STEP = 128 << 10  # bytes: a quarter of Go's own, which halves the error of each size


class GoRecorder(Recorder):
    """An executable that Go has built."""

    accepts = "a program built by Go"
    breakdown_names = (_BY_FUNCTION, NO_CENSUS)
    why_no_profile = "A Go program does not collect until its heap reaches 4 MB, nor with GOGC=off."
    first_interval = 0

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
        return is_go(executable)

    @classmethod
    def through_environment(cls, request: Request, command: Sequence[str]) -> Launch | None:
        if Path(command[0]).stem in _LAUNCHERS_OF_OTHERS:
            return None
        log = Path(f"{request.stem}.golog")
        afterwards = partial(_drop_if_of_a_tool, log, started=time.monotonic())
        return _with_trace(request, log)._replace(afterwards=afterwards)

    @classmethod
    def attachment(cls, target: AttachTarget) -> Attachment | None:
        if target.process is None or is_go(Path(target.process.exe())):
            return GoAttachment(target)
        return None

    def breakdowns(self, wanted: Sequence[str], *, census_by_default: bool) -> list[str]:
        _check_breakdowns(wanted)
        return list(dict.fromkeys(wanted)) or [_BY_FUNCTION if census_by_default else NO_CENSUS]

    def warnings(self, breakdowns: Sequence[str]) -> list[str]:
        if _BY_FUNCTION in breakdowns and not has_pprof(self.executable):
            return [f"{self.name} has no net/http/pprof, so this records only the GC trace. {TWO_LINES}"]
        return []

    def launch(self, request: Request) -> Launch:
        return _with_trace(request, log=Path(f"{request.stem}.gclog"))._replace(words=self.command)


class GoAttachment(Attachment):
    """A running Go program. Its profiles are only read, so there is nothing to switch off afterwards."""

    def __init__(self, target: AttachTarget) -> None:
        _check_breakdowns(target.breakdowns)
        if target.dump:
            raise UsageError("Go has no heap dump that can be asked for from outside. Leave out --dump.")
        if NO_CENSUS in target.breakdowns:
            raise UsageError("A running Go program gives only profiles, so --by none would record nothing.")
        self._target, self._collects = target, bool(target.breakdowns)
        self._endpoint = None
        self._finders: list[PortFinder] = []  # They know which ports have been asked.
        if target.process is None:
            self._endpoint = _checked_endpoint(target.url)
            self.name = re.sub(r"[^\w-]", "-", f"{self._endpoint.host}-{self._endpoint.port}")
            return
        executable = Path(target.process.exe())
        self.name = executable.name.removesuffix(".exe")
        if not has_pprof(executable):
            raise UsageError(f"{self.name} has no net/http/pprof, and so was left alone. {TWO_LINES}")
        self._finders.append(finder := PortFinder(target.process))
        if not finder.endpoint():
            raise UsageError(
                f"{self.name} serves /debug/pprof at no loopback port. If it has another address, give that with "
                f"--url. {TWO_LINES}"
            )

    def warnings(self) -> list[str]:
        if self._collects:
            cost = "Each profile forces a collection, which runs beside the program and stops it twice very briefly."
        else:
            cost = "There is a heap profile only when the program has collected; --by procedure forces collections."
        return [f"{cost} Pauses are recorded only from a program's start."]

    def launch(self, stem: Path) -> Launch:
        profiles: ProcessProfiles | UrlProfiles
        if self._endpoint:
            profiles = UrlProfiles(stem, self._endpoint, collects=self._collects)
        else:
            profiles = ProcessProfiles(stem, collects=self._collects, finders=self._finders)
        programs = partial(_programs, self.name, logs=[], profiles=profiles)
        return Launch(words=[], outputs=[], companions=[profiles], interval=self._target.interval, programs=programs)


def _check_breakdowns(wanted: Sequence[str]) -> None:
    if others := [name for name in wanted if name not in GoRecorder.breakdown_names]:
        raise UsageError(f"--by {others[0]} does not apply to Go, which records only the procedure that allocated.")


def _checked_endpoint(url: str) -> Endpoint:
    endpoint = Endpoint.of_url(url)
    try:
        if not endpoint.has_profiles(_URL_SECONDS):
            raise UsageError(f"{endpoint} is not the index of a Go program's profiles. {TWO_LINES}")
    except OSError as error:
        raise UsageError(f"{endpoint} cannot be reached: {cause_of(error)}.") from error
    return endpoint


def _with_trace(request: Request, log: Path) -> Launch:
    """Return, with no words, how to record each Go process that gets the environment."""
    profiles = ProcessProfiles(request.stem, collects=True)
    own_settings = request.environment.get("GODEBUG", "")
    may_set_rate = request.breakdown != NO_CENSUS and "memprofilerate=" not in own_settings
    settings = [own_settings, "gctrace=1", f"memprofilerate={_SAMPLING_STEP}" * may_set_rate]
    return Launch(
        words=[],
        outputs=[log],
        environment={"GODEBUG": ",".join(filter(None, settings))},
        filters=[StreamFilter("stderr", log, _START, _WHOLE_LINE)],
        companions=[] if request.breakdown == NO_CENSUS else [profiles],
        interval=request.interval,
        programs=partial(_programs, request.stem.name, logs=[log], profiles=profiles),
    )


def _drop_if_of_a_tool(log: Path, started: float) -> None:
    """Drop the trace if Go ran only briefly, beside a program of another runtime. `check` would judge it too."""
    if not log.exists():
        return
    longest = max(map(float, _CYCLE_TIME.findall(log.read_bytes())), default=0)
    if longest > (time.monotonic() - started) / 2:
        return
    runtimes = {known.runtime.key for path in log.parent.iterdir() if path != log and (known := detect_or_none(path))}
    if runtimes - {"process"} and "go" not in runtimes:
        log.unlink()


def _programs(name: str, logs: list[Path], profiles: ProcessProfiles | UrlProfiles) -> list[Program]:
    """Return all the files as one program, since the processes share the trace."""
    files = [log for log in logs if log.exists()] + [file for each in profiles.series.values() for file in each.files]
    only_pid = next(iter(profiles.series)) if len(profiles.series) == 1 else 0
    return [Program(name, files, pid=only_pid)] if files else []
