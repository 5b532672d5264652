"""What the JVM's findings and advice ask of a run: its pauses by cause, and the selections that show them."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import cached, columns, string_id
from viewer.data.analysis.live.heap import heap_peak
from viewer.data.analysis.pauses.stops import Pauses, pauses
from viewer.data.analysis.selection import Change, Range, Subject, setting
from viewer.data.analysis.timeline.counters import counter_ids
from viewer.data.arrays import Array
from viewer.data.findings.finding import showing, showing_pause
from viewer.data.findings.pauses import own_pauses
from viewer.data.importers.jvm import counters
from viewer.data.model.store import MAJOR, CounterKind
from viewer.data.model.track import Track
from viewer.data.run import Run

EXPLICIT = ("System.gc()", "System")
METADATA_THRESHOLD = ("Metadata GC Threshold",)
METADATA_EXHAUSTED = ("Metadata GC Clear Soft References", "Last ditch collection")
#: Collections that a tool asked for.
_BY_A_TOOL = (
    "Heap Inspection Initiated GC",
    "Heap Dump Initiated GC",
    "Diagnostic Command",
    "JvmtiEnv ForceGarbageCollection",
)
_FAR_FROM_FULL = 0.5  # of the heap
_CPU_ROUNDING = 0.02  # seconds by which the user and system time of a pause together may be too low
_STARVED = 2  # times the CPU time. With any processor to itself, a pause takes at most its CPU time.


@dataclass(frozen=True)
class Collections:
    """The pauses of the main track. A mask has a bool for each of them."""

    run: Run
    track: Track
    stops: Pauses
    own: Array  # a mask: those that hold no census

    def caused_by(self, causes: Collection[str]) -> Array:
        ids = [id_ for cause in causes if (id_ := string_id(self.run, cause)) is not None]
        return np.asarray(self.own & np.isin(self.stops["reason"], ids))

    @property
    def forced_by_the_heap(self) -> Array:
        """Return a mask of the full collections that a lack of heap brought on."""
        has_other_cause = self.caused_by((*EXPLICIT, *METADATA_THRESHOLD, *METADATA_EXHAUSTED, *_BY_A_TOOL))
        # Logs before JDK 8 may not give a cause, so only the heap's size tells a call of System.gc() from the rest.
        before = self.stops["before"]
        was_far_from_full = (self.stops["reason"] < 0) & (before < _FAR_FROM_FULL * self.most_committed)
        return np.asarray(self.own & (self.stops["kind"] == MAJOR) & ~has_other_cause & ~was_far_from_full)

    @property
    def most_committed(self) -> float:
        return peak.value if (peak := heap_peak(self.run, self.track, "reserved")) else 0

    @property
    def cpu_times(self) -> Array:
        return np.asarray(self.counter(counters.USER_TIME) + self.counter(counters.SYSTEM_TIME))

    @property
    def time_without_a_processor(self) -> Array:
        """Return by how much each pause outlasts its CPU time, where that is by far, and else 0."""
        durations, cpu = self.stops["duration"], self.cpu_times
        return np.where(self.own & (durations > _STARVED * cpu + _CPU_ROUNDING), durations - cpu, 0)

    def counter(self, kind: CounterKind) -> Array:
        """Return a counter's value at each pause, or NaN."""
        return _counter_by_pause(self.run, self.track.id, kind)

    def seconds(self, mask: Array) -> float:
        return float(self.stops["duration"][mask].sum())

    def time(self, mask: Array) -> str:
        return units.brief(self.seconds(mask), "seconds")

    def share_of_pause_time(self, mask: Array) -> float:
        return self.seconds(mask) / (self.seconds(self.own) or 1)

    def longest(self, mask: Array) -> int:
        return int(np.where(mask, self.stops["duration"], -1).argmax())

    def when(self, row: int) -> str:
        return self.track.when(self.stops.start[row])

    def showing_longest(self, mask: Array) -> Change:
        return showing_pause(self.stops, self.longest(mask))

    def showing_cause(self, mask: Array) -> Change:
        """Return a change that leaves only the pauses with the cause of the longest of these."""
        cause = Subject("reason", self.stops.text("reason", self.longest(mask)) or "")
        return showing(setting(pause_filter=cause), pauses="pauses", heap="memory")

    def showing_range(self, first: int, last: int, name: str) -> Change:
        stop = self.stops.start[last] + self.stops["duration"][last] * (self.track.clock == "wall")
        span = Range(self.track.id, float(self.stops.start[first]), float(stop), name)
        return showing(lambda selection: replace(selection, range=span), pauses="pauses", heap="memory")


@cached
def _counter_by_pause(run: Run, track: int, kind: CounterKind) -> Array:
    stops = pauses(run, track)
    values = np.full(len(stops), np.nan)
    if (counter := counter_ids(run).get(kind.name)) is not None:
        query = "SELECT number, value FROM private.counters WHERE track = ? AND counter = ? AND number IS NOT NULL"
        table = columns(run, query, track, counter)
        values[np.searchsorted(stops["number"], table["number"])] = table["value"]
    return values


@cached
def collections_of(run: Run) -> Collections | None:
    return Collections(run, *timed) if (timed := own_pauses(run)) else None
