"""What the JVM's findings and advice ask of a run: its pauses by cause, and the selections that show them."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import cached, columns, string_id
from viewer.data.analysis.live.heap import heap_peak
from viewer.data.analysis.pauses.causes import full_for_lack_of_room
from viewer.data.analysis.pauses.stops import Pauses, pauses
from viewer.data.analysis.selection import Change, Subject, setting
from viewer.data.analysis.timeline.counters import counter_ids
from viewer.data.array_types import Amounts, Durations, Mask
from viewer.data.findings.finding import showing, showing_pause
from viewer.data.findings.pauses import own_pauses
from viewer.data.importers.jvm import counters
from viewer.data.importers.jvm.causes import EXPLICIT as EXPLICIT
from viewer.data.model.store import CounterKind
from viewer.data.model.track import Track
from viewer.data.run import Run

_CPU_ROUNDING = 0.02  # seconds by which the user and system time of a pause together may be too low
_STARVED = 2  # times the CPU time. With any processor to itself, a pause takes at most its CPU time.


@dataclass(frozen=True)
class JvmPauses:
    """The pauses of the main track. A mask has a bool for each of them."""

    run: Run
    track: Track
    stops: Pauses
    own: Mask  # a mask: those that hold no census

    def caused_by(self, causes: Collection[str]) -> Mask:
        ids = [id_ for cause in causes if (id_ := string_id(self.run, cause)) is not None]
        return np.asarray(self.own & np.isin(self.stops["reason"], ids))

    @property
    def forced_by_the_heap(self) -> Mask:
        """Return a mask of the full collections that a lack of heap brought on."""
        return np.asarray(self.own & full_for_lack_of_room(self.run, self.track.id))

    @property
    def most_committed(self) -> float:
        return peak.value if (peak := heap_peak(self.run, self.track, "reserved")) else 0

    @property
    def cpu_times(self) -> Durations:
        return np.asarray(self.counter(counters.USER_TIME) + self.counter(counters.SYSTEM_TIME))

    @property
    def time_without_a_processor(self) -> Durations:
        """Return by how much each pause outlasts its CPU time, where that is by far, and else 0."""
        durations, cpu = self.stops["duration"], self.cpu_times
        return np.where(self.own & (durations > _STARVED * cpu + _CPU_ROUNDING), durations - cpu, 0)

    def counter(self, kind: CounterKind) -> Amounts:
        """Return a counter's value at each pause, or NaN."""
        return _counter_by_pause(self.run, self.track.id, kind)

    def seconds(self, mask: Mask) -> float:
        return float(self.stops["duration"][mask].sum())

    def time(self, mask: Mask) -> str:
        return units.brief(self.seconds(mask), "seconds")

    def share_of_pause_time(self, mask: Mask) -> float:
        return self.seconds(mask) / (self.seconds(self.own) or 1)

    def longest(self, mask: Mask) -> int:
        return int(np.where(mask, self.stops["duration"], -1).argmax())

    def when(self, row: int) -> str:
        return self.track.when(self.stops.start[row])

    def showing_longest(self, mask: Mask) -> Change:
        return showing_pause(self.stops, self.longest(mask))

    def showing_cause(self, mask: Mask) -> Change:
        """Return a change that leaves only the pauses with the cause of the longest of these."""
        cause = Subject("reason", self.stops.text("reason", self.longest(mask)) or "")
        return showing(setting(pause_filter=cause), pauses="pauses", heap="memory")


@cached
def _counter_by_pause(run: Run, track: int, kind: CounterKind) -> Amounts:
    stops = pauses(run, track)
    values = np.full(len(stops), np.nan)
    if (counter := counter_ids(run).get(kind.name)) is not None:
        query = "SELECT number, value FROM private.counters WHERE track = ? AND counter = ? AND number IS NOT NULL"
        table = columns(run, query, track, counter)
        values[np.searchsorted(stops["number"], table["number"])] = table["value"]
    return values


@cached
def collections_of(run: Run) -> JvmPauses | None:
    return JvmPauses(run, *timed) if (timed := own_pauses(run)) else None
