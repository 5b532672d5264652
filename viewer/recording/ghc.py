"""Record a compiled Haskell program: ask its runtime which flags it has, and choose among them."""

import re
import subprocess
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from viewer.data.errors import UsageError
from viewer.data.model.process import is_status_of_a_crash
from viewer.recording.ghc_flags import repeat_statistics, take_own_flags, with_flags
from viewer.recording.recorder import NO_CENSUS, Launch, Recorder, Request, holds_any

_CENSUS_FLAGS = {
    "cost-centre": "-hc",
    "type": "-hy",
    "module": "-hm",
    "description": "-hd",
    "retainer": "-hr",
    "biography": "-hb",
    "era": "-he",
    "closure-type": "-hT",
    "info-table": "-hi",
}
_FOR_PROFILING = "rebuild with `ghc -prof -fprof-auto -rtsopts`, or `cabal build --enable-profiling`"
_SIGNS_OF_GHC = (b"RTS way", b"libHSrts")
#: What -finfo-table-map leaves: its symbols, or if those are stripped, a table's name shortly before a source span.
_SIGNS_OF_INFO_TABLES = (
    re.compile(rb"_ipe(?:_buf)?\0"),
    re.compile(rb"_info\0(?:[^\0]{0,200}\0){1,6}(?:[^\0]{1,200}\.hs:)?\d+:\d+-\d+\0"),
)
_SUFFIXES = (".eventlog", ".hp", ".prof", ".gclog")
_PROBE_SECONDS = 20
_NOT_LOADED = 127  # the exit status of a program that lacks a shared library


class GhcRecorder(Recorder):
    """The recorder of an executable that GHC has built."""

    accepts = "a program compiled by GHC (the executable itself; `cabal list-bin` finds it)"
    breakdown_names = (*_CENSUS_FLAGS, NO_CENSUS)
    first_interval = 0.05  # Only the time in which Haskell code runs counts, which in a server is a small share.

    def __init__(self, executable: Path, command: Sequence[str], flags: Sequence[str] = ()) -> None:
        super().__init__(executable, command, flags)
        answer = self._ask()
        if answer.returncode == _NOT_LOADED or is_status_of_a_crash(answer.returncode):
            raise UsageError(f"{command[0]} does not start: {self._complaint_in(answer)}")
        info = dict(re.findall(r'\("([^"]*)", "([^"]*)"\)', answer.stdout))
        if "RTS way" not in info or not self._takes("-A4m"):
            remedy = "Link it with -rtsopts (in a cabal file: ghc-options: -rtsopts)."
            raise UsageError(f"{command[0]} takes no runtime flags. {remedy}")
        self._profiling, self._eventlog = "p" in info["RTS way"].split("_"), self._takes("-l")
        self.shares_its_files = bool(re.match(r"[1-8]\.|9\.0\.", info.get("GHC version", "")))
        self._own = take_own_flags(with_flags(self.command[1:], flags), _CENSUS_FLAGS.values())
        if flags and (complaint := self._complaint(*flags)):
            self.refusal = f"the runtime says: {complaint}"

    @staticmethod
    def recognises(executable: Path) -> bool:
        return holds_any(executable, _SIGNS_OF_GHC)

    @staticmethod
    def runtime_flags(words: Sequence[str]) -> list[str]:
        return [word for word in words if word not in ("+RTS", "-RTS")]

    def warnings(self, breakdowns: Sequence[str]) -> list[str]:
        warnings = []
        if not self._profiling and set(breakdowns) - {NO_CENSUS, "info-table"}:
            warnings.append(f"This is no profiling build, so there are no cost centres: {_FOR_PROFILING}.")
        if self._own.one_line:
            warnings.append("The runtime writes only one report, so with -t the recording has no GC log.")
        if not self._eventlog:
            warnings.append("It has no eventlog, so pauses are rounded to 1 ms: link it with -eventlog.")
        return warnings

    def breakdowns(self, wanted: Sequence[str], *, census_by_default: bool) -> list[str]:
        default = self._best_breakdown() if census_by_default else NO_CENSUS
        own = [name for flag in self._own.censuses for name in _CENSUS_FLAGS if _CENSUS_FLAGS[name] == flag]
        return [self._supported(name) for name in dict.fromkeys([*wanted, *own] or [default])]

    def _best_breakdown(self) -> str:
        """Return the one that tells most. Info tables give type, function and line at once, by way of the eventlog."""
        if self._eventlog and self._takes("-hi") and _has_info_tables(self.executable):
            return "info-table"
        return "cost-centre" if self._profiling else "closure-type"

    def _supported(self, breakdown: str) -> str:
        """Return the breakdown, or closure types in place of types where there is no profiling build."""
        if breakdown == NO_CENSUS:
            return breakdown
        if breakdown == "type" and not self._profiling:
            return "closure-type"
        if not self._profiling and breakdown not in ("closure-type", "info-table"):
            raise UsageError(f"--by {breakdown} needs a profiling build: {_FOR_PROFILING}.")
        if not self._takes(_CENSUS_FLAGS[breakdown]):
            since = {"era": "9.10", "info-table": "9.2, and -finfo-table-map"}.get(breakdown, "of a later version")
            raise UsageError(f"This program's runtime has no census by {breakdown}: that needs GHC {since}.")
        return breakdown

    def launch(self, request: Request) -> Launch:
        stem, log, flags = request.stem, Path(f"{request.stem}.gclog"), list[str]()
        if request.breakdown != NO_CENSUS:
            flags += [_CENSUS_FLAGS[request.breakdown], f"-i{request.interval:f}".rstrip("0").rstrip(".")]
        if not self._own.one_line:
            flags.append(f"-S{log}")
        if self._profiling:
            flags += ["-L200", *(["-P"] if request.first else [])]
        if request.breakdown == "era":
            flags.append("--automatic-era-increment")
        cwd_suffixes = [".hp"]  # Up to 9.0, -po does not move it.
        if self._takes(f"-po{stem}"):
            flags.append(f"-po{stem}")
        else:
            cwd_suffixes.append(".prof")
        if self._eventlog and self._takes(f"-ol{stem}.eventlog"):
            flags += ["-l", f"-ol{stem}.eventlog"]
        elif self._eventlog:
            flags.append("-l")
            cwd_suffixes.append(".eventlog")
        words = [self.command[0], "+RTS", *flags, "-RTS", *self._own.arguments]
        cwd_outputs = {Path(self.name + suffix): Path(f"{stem}{suffix}") for suffix in cwd_suffixes}
        afterwards = partial(repeat_statistics, self._own.statistics, log) if self._own.statistics else None
        return Launch(words, [Path(f"{stem}{suffix}") for suffix in _SUFFIXES], cwd_outputs, afterwards)

    def _ask(self, *flags: str) -> subprocess.CompletedProcess[str]:
        """Return the runtime's answer to --info, which ends the program before it starts."""
        return self.probe(["+RTS", *flags, "--info"], _PROBE_SECONDS)

    def _takes(self, flag: str) -> bool:
        return not self._complaint(flag)

    def _complaint(self, *flags: str) -> str:
        """Return the first thing that the runtime says against these flags. It complains of one as it meets it."""
        return self._complaint_in(self._ask(*flags))

    def _complaint_in(self, answer: subprocess.CompletedProcess[str]) -> str:
        first_line = answer.stderr.strip().partition("\n")[0]
        first_line = first_line.removeprefix(f"{self.executable.name}: ").removeprefix(f"{self.executable}: ")
        return first_line or (f"exit status {answer.returncode}" if answer.returncode else "")


def _has_info_tables(executable: Path) -> bool:
    content = executable.read_bytes()
    return any(sign.search(content) for sign in _SIGNS_OF_INFO_TABLES)
