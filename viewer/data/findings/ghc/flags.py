"""The RTS flags that a run had, as far as its files tell, so that advice neither repeats nor defies them."""

import re
import shlex
from dataclasses import dataclass

from viewer.data.analysis.metadata import main_track, metadata
from viewer.data.run import Run
from viewer.data.units import BINARY_FACTORS

_SIZE = re.compile(r"(\d+\.?\d*)([kmgw]?)", re.IGNORECASE)
_FACTORS = BINARY_FACTORS | {"W": 8}  # words
_SELECTOR = re.compile(r"-h[cCmdyrbe]\S+")


@dataclass(frozen=True)
class RunFlags:
    """The RTS flags of a run, and what is known of the runtime that took them."""

    words: list[str]
    version: tuple[int, ...]  # empty if no file says
    way: list[str] | None  # such as ["thr", "p"]; only an eventlog says
    nursery: float | None  # bytes

    def has(self, *patterns: str) -> bool:
        return any(re.fullmatch(pattern, word) for pattern in patterns for word in self.words)

    def number(self, flag: str) -> float | None:
        """Return the value of a flag such as -F or -A; of several, the last counts."""
        sizes = [size for word in self.words if word.startswith(flag) and (size := _SIZE.fullmatch(word[len(flag) :]))]
        return float(sizes[-1][1]) * _FACTORS[sizes[-1][2].upper()] if sizes else None

    def is_before(self, *version: int) -> bool:
        return bool(self.version) and self.version < version

    @property
    def selectors(self) -> list[str]:
        return [word for word in self.words if _SELECTOR.fullmatch(word)]

    @property
    def is_nonmoving(self) -> bool:
        return self.has("-xn", "--nonmoving-gc")

    @property
    def is_threaded(self) -> bool:
        return "thr" in (self.way or ()) or self.has(r"-N\d*")

    @property
    def is_profiling_build(self) -> bool:
        return "p" in (self.way or ()) or self.has("-h[cCmdyrbe].*", "-[pP][aj]?")


def run_flags(run: Run) -> RunFlags:
    values, track = metadata(run).values, main_track(run)
    version = tuple(map(int, re.findall(r"\d{1,9}", values.get("version", ""))))
    way = values["way"].split("_") if "way" in values else None
    nursery = track.totals.get("nursery_bytes") if track else None
    return RunFlags(shlex.split(values.get("all_flags", "")), version, way, nursery)
