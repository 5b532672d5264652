"""One clock: a process, a runtime or an appended run."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from viewer.data import time_of_day, units
from viewer.data.model.caveats import Caveats

Clock = Literal["wall", "mutator", "cpu", "count"]
LONG_RUN = 1000  # seconds; from here on, the time of day is easier to read than a count of them


@dataclass(eq=False)
class Track:
    """Everything on a track shares one axis, so what cannot be put on that axis needs a track of its own."""

    id: int
    name: str
    clock: Clock  # times are in seconds, or megacycles if the pauses are
    counts: str = "collection"  # what a `count` clock counts, from 1
    stop: float = 0  # when the run ended, if that is recorded; analysis extends it to the last thing on the track
    pause_unit: str = "seconds"  # or megacycles
    size_unit: str = "bytes"  # or words, cells
    note: str | None = None  # shown with its pauses: why times are missing, or that counts are lower bounds
    coarse: bool = False  # pauses are rounded so hard that the printed total is better than their sum
    unlisted: str | None = None  # which pauses the file leaves out, so that their count and time are lower bounds
    is_excerpt: bool = False  # the start of its log is missing
    zero_date: datetime | None = None  # when a wall clock stood at 0, in the time zone of the program if that is known
    totals: dict[str, float] = field(default_factory=dict)  # figures that the runtime printed itself
    #: Any key that the tracks of one execution share, where the files show it. See loading/executions.py.
    process: Hashable = None
    metadata: dict[str, str] = field(default_factory=dict)  # like a recording's, but true of this execution only
    caveats: Caveats = field(default_factory=dict)  # likewise
    # Analysis fills these in from the tables.
    start: float = 0
    pauses: int = 0
    periods: int = 0
    heap_samples: int = 0

    @property
    def time_unit(self) -> str:
        return "count" if self.clock == "count" else self.pause_unit

    @property
    def axis_name(self) -> str:
        return self.counts if self.clock == "count" else f"{self.clock} time"

    def elapsed(self, time: float) -> str:
        """Return a moment on the track's own clock: `4.6 s`, or `collection 12`."""
        return f"{self.counts} {time:,.0f}" if self.clock == "count" else units.brief(time, self.time_unit)

    def time_of_day(self, time: float, decimals: int = 0) -> str:
        """Return `14:05:32`, with the date if the track runs past a midnight. Nothing if it has no dates."""
        if not self.zero_date:
            return ""
        first, last, moment = (time_of_day.date_after(self.zero_date, at) for at in (self.start, self.stop, time))
        return time_of_day.written(moment, decimals, with_date=first.date() != last.date())

    def when(self, time: float, decimals: int = 0) -> str:
        """Return a moment as people read it: `4.6 s`, `collection 12`, or `4.6 s (14:05:32)`."""
        if self.zero_date and self.stop >= LONG_RUN:
            return self.time_of_day(time, decimals)
        return self.elapsed(time) + (f" ({self.time_of_day(time, decimals)})" if self.zero_date else "")
