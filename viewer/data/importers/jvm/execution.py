"""What a file says of the collections in one execution of a JVM, as plain columns that wait for the linker."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.jvm import counters
from viewer.data.importers.jvm.counters import Pool
from viewer.data.model.store import MINOR, CounterKind, Store
from viewer.data.model.track import Track
from viewer.data.reading.columns import following, previous

# The lanes of spans.
CYCLES = "GC cycles"
CONCURRENT_PHASES = "concurrent phases"
STALLS = "stalled threads"
SAFEPOINTS = "other safepoints"
RECORDING_STARTS = "recording starts"  # the marker for the start of a flight recording

_STAMP_ROUNDING = 0.002  # seconds
_GAP = 1e-8  # seconds between two phases, which outweighs the rounding of their sums


class FloatTable:
    """Named columns of floats, in which NaN is unknown and text is an id from the store's strings."""

    def __init__(self, names: str) -> None:
        self._parts = {name: [np.zeros(0)] for name in names.split()}

    def __len__(self) -> int:
        return sum(map(len, next(iter(self._parts.values()))))

    def __getitem__(self, name: str) -> Array:
        """Return a column, which may be changed in place."""
        if len(parts := self._parts[name]) > 1:
            parts[:] = [np.concatenate(parts)]
        return parts[0]

    def append(self, **columns: Any) -> None:
        """Add rows. A column is an array or one value for all of them, and one that is left out is unknown."""
        length = np.broadcast(*columns.values()).size
        for name, parts in self._parts.items():
            parts.append(np.broadcast_to(np.asarray(columns.pop(name, np.nan), float), length))
        if columns:
            raise KeyError(*columns)

    def columns(self, rows: Array | slice = slice(None)) -> dict[str, Array]:
        return {name: self[name][rows] for name in self._parts}


class CounterReadings(NamedTuple):
    """The values of one counter, in time order."""

    times: Array
    values: Array


@dataclass(eq=False)
class Execution:
    """Times are in seconds on the track's clock, and sizes in bytes. Rows may be in any order.

    `collection` is the GC id. `pause` is a row of `pauses`, or unknown for what happened outside any pause.
    """

    store: Store
    track: Track
    #: `reason` is the cause, and `scope` the pause's name, such as `Young (Mixed)` or `Remark`. `generation` is 0 for
    #: the young one and 1 for the old. `wait` is the time to reach the safepoint. `census` is 1 if it holds one.
    pauses: FloatTable = field(
        default_factory=lambda: FloatTable("collection start duration kind reason scope generation wait census copied")
    )
    #: The whole heap around each pause or concurrent cycle. `live` is known only where `after` holds no old garbage,
    #: or the collector counted it. `freed` is given only where it is not `before` less `after`.
    sizes: FloatTable = field(
        default_factory=lambda: FloatTable("collection pause start stop before after reserved live freed")
    )
    phases: FloatTable = field(default_factory=lambda: FloatTable("pause phase duration"))
    counters: FloatTable = field(default_factory=lambda: FloatTable("pause time counter value"))
    spans: FloatTable = field(default_factory=lambda: FloatTable("lane name detail start stop"))
    markers: FloatTable = field(default_factory=lambda: FloatTable("time text"))
    #: Any of `collector`, `version`, `flags`, `max_heap`, `region_size` and `processors`, as `setup.Jvm` reads them.
    metadata: dict[str, str] = field(default_factory=dict)
    has_uptime: bool = True  # Else its times count from the first thing in its file.
    shows_allocation: bool = True  # False if the program allocates while the collector frees unknown amounts

    def add_counter(self, kind: CounterKind, times: Array, values: Array | float, pauses: Any = np.nan) -> None:
        """Add the readings that are known."""
        times, values, pauses = np.broadcast_arrays(times, values, pauses)
        if (known := ~np.isnan(values)).any():
            counter = self.store.counter_kinds[kind]
            self.counters.append(pause=pauses[known], time=times[known], counter=counter, value=values[known])

    def readings(self, kind: CounterKind) -> CounterReadings:
        rows = np.flatnonzero(self.counters["counter"] == self.store.counter_kinds.get(kind))
        rows = rows[np.argsort(self.counters["time"][rows], kind="stable")]
        return CounterReadings(self.counters["time"][rows], self.counters["value"][rows])

    def add_pause_counter(self, kind: CounterKind, values: Array) -> None:
        """Add a counter that has a value, or NaN, for each pause."""
        self.add_counter(kind, self.pauses["start"], values, np.arange(len(self.pauses)))

    def add_pools(self, pools: Mapping[Pool, tuple[Array, Array]], is_mixed: Array) -> None:
        """Add each pool's sizes before and after each pause, and from them what the young collections promoted.

        A mixed collection also frees a part of the old generation, so what it promotes is unknown.
        """
        for pool, (before, after) in pools.items():
            self.add_pause_counter(pool.before, before)
            self.add_pause_counter(pool.after, after)
        if counters.OLD in pools:
            before, after = pools[counters.OLD]
            is_young = (self.pauses["kind"] == MINOR) & ~is_mixed
            self.add_pause_counter(counters.PROMOTED, np.where(is_young, np.maximum(after - before, 0), np.nan))

    def add_safepoints(self, stops: Array, lengths: Array, waits: Array, pauses_so_far: Array, names: Array) -> None:
        """Add every stop of all threads. Those in which no pause was printed also become spans."""
        first_inside = previous(pauses_so_far, 0)
        pauses = np.where(first_inside < pauses_so_far, first_inside, np.nan)
        starts, is_for_gc = np.maximum(stops - lengths, 0), ~np.isnan(pauses)
        if self.track.clock == "count":
            starts = stops
        self.add_counter(counters.GC_SAFEPOINT, starts, np.where(is_for_gc, lengths, np.nan), pauses)
        self.add_counter(counters.OTHER_SAFEPOINT, starts, np.where(is_for_gc, np.nan, lengths))
        self.add_counter(counters.TIME_TO_SAFEPOINT, starts, waits, pauses)
        self.pauses["wait"][pauses[is_for_gc].astype(int)] = waits[is_for_gc]
        self.add_spans(SAFEPOINTS, names[~is_for_gc], starts[~is_for_gc], stops[~is_for_gc])

    def add_concurrent_phases(self, names: Array, stops: Array, durations: Array) -> None:
        """Add phases that follow each other. One that overlaps the last only because stamps are rounded is moved."""
        worked = np.cumsum(durations + _GAP)
        moved = worked + np.maximum.accumulate(stops - worked)
        stops = np.where(moved - stops <= _STAMP_ROUNDING, moved, stops)
        self.add_spans(CONCURRENT_PHASES, names, stops - durations, stops)

    def add_spans(self, lane: str, names: Array, starts: Array, stops: Array, details: Array | None = None) -> None:
        """Add spans, unless the clock only counts. A span's detail is its tooltip, and by default its name."""
        if len(names) and self.track.clock != "count":
            details = names if details is None else details
            self.spans.append(lane=self.store.strings[lane], name=names, detail=details, start=starts, stop=stops)

    def extend(self, other: "Execution", shift: float = 0) -> None:
        """Add all rows of another part of this execution, with its times later by `shift`."""
        added = dict.fromkeys(("start", "stop", "time"), shift) | {"pause": len(self.pauses)}
        for table in ("pauses", "sizes", "phases", "counters", "spans", "markers"):
            columns = getattr(other, table).columns()
            getattr(self, table).append(**{name: values + added.get(name, 0) for name, values in columns.items()})
        self.track.stop = max(self.track.stop, other.track.stop + shift)
        self.metadata = other.metadata | self.metadata


def is_last_mixed(is_mixed: Array, kinds: Array) -> Array:
    """Return which pauses end one of G1's rounds of mixed collections, after which the old generation is smallest."""
    is_young_only = ~is_mixed & (kinds == MINOR)
    return np.asarray(is_mixed & following(is_young_only, False))


@dataclass(eq=False)
class LogPart:
    """The part of one execution that one log file holds."""

    execution: Execution
    start: float  # the time of its first line
    has_header: bool  # It starts where the JVM did, and so continues no other part.
    first_id: float = np.nan  # the lowest and the highest GC id
    last_id: float = np.nan
