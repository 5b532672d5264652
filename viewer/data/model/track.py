"""One clock: a process, a runtime or an appended run."""

from dataclasses import dataclass, field
from typing import Literal

Clock = Literal["wall", "mutator", "cpu", "count"]


@dataclass(eq=False)
class Track:
    """Everything on a track shares one axis, so what cannot be put on that axis needs a track of its own."""

    id: int
    name: str
    clock: Clock  # times are in seconds, or megacycles if the pauses are
    counts: str = "collection"  # what a `count` clock counts, from 1
    stop: float | None = None  # when the run ended, if that is recorded
    pause_unit: str = "seconds"  # or megacycles
    size_unit: str = "bytes"  # or words, cells
    note: str | None = None  # shown with its pauses: why times are missing, or that counts are lower bounds
    coarse: bool = False  # pauses are rounded so hard that the printed total is better than their sum
    totals: dict[str, float] = field(default_factory=dict)  # figures that the runtime printed itself
