"""One pause for each collection, from the events of the capability that led it."""

from collections import Counter, defaultdict

import numpy as np

from viewer.data.array_types import Columns
from viewer.data.arrays import Array, ratio, with_first, with_last
from viewer.data.importers.ghc.eventlog import payloads
from viewer.data.importers.ghc.eventlog.events import Event, Events
from viewer.data.importers.ghc.evidence import GhcCollections
from viewer.data.kernels.eventlog_collections import COLUMNS, Pairer
from viewer.data.model.column_buffer import ColumnBuffer
from viewer.data.model.recording import Recording
from viewer.data.model.store import MAJOR, MINOR, SYNC, Store
from viewer.data.model.track import Track

_MEGABLOCK = 1 << 20
_UNPAIRED = "Some collections lack their start, their end or their statistics; their pauses are missing."


class CollectionReader:
    """Gathers the collections batch by batch, and puts them in time order at the end."""

    def __init__(self, size_table: Array, store: Store) -> None:
        self._has_statistics = bool(size_table[Event.GC_STATS] >= 0)
        self._pairer, self._preview = Pairer(size_table.data), store.preview
        self._collections = store.column_buffer()
        self._allocated: dict[int, ColumnBuffer] = defaultdict(store.column_buffer)  # by capability
        self._generations: float | None = None
        self._starts = Counter[int]()  # how many such events each capability has
        self._ends = self._statistics = 0  # and how many of these all have
        self.nursery: float | None = None

    def read(self, events: Events, rare: Events) -> None:
        if len(info := rare.only(Event.HEAP_INFO)):
            self._generations = info.field(Event.HEAP_INFO, payloads.HEAP_INFO["generations"])[0]
            self.nursery = info.field(Event.HEAP_INFO, payloads.HEAP_INFO["nursery"])[0]
        starts_by_capability = np.bincount(events.capability[events.id == Event.GC_START])
        self._starts.update(dict(enumerate(starts_by_capability.tolist())))
        self._ends += int(np.count_nonzero(events.id == Event.GC_END))
        self._statistics += int(np.count_nonzero(events.id == Event.GC_STATS))
        rows, readings = self._pairer.read(*events.for_a_kernel())
        self._keep(rows)
        capabilities, times, totals = readings.T
        # A block holds one capability's events, so its readings come in long runs.
        firsts = np.flatnonzero(np.diff(capabilities, prepend=-1)).tolist()
        for first, stop in zip(firsts, [*firsts[1:], len(times)], strict=False):
            self._allocated[int(capabilities[first])].append({"time": times[first:stop], "bytes": totals[first:stop]})

    def _keep(self, rows: Array) -> None:
        columns: Columns = dict(zip(COLUMNS, rows.T, strict=True))
        parallel = np.where(columns.pop("threads") > 1, columns.pop("parallel"), np.nan)
        columns["balance"] = ratio(columns.pop("balanced"), parallel).astype(np.float32)
        columns["wait"] = (columns["start"] - columns.pop("asked")) / 1e9
        for name in ("generation", "returned"):
            columns[name] = columns[name].astype(np.float32)
        self._collections.append(columns)
        if self._preview:
            self._preview.heap.add(columns["stop"] / 1e9, columns["live"])
            self._preview.pauses.add(columns["start"] / 1e9, (columns["stop"] - columns["start"]) / 1e9)

    def finish(
        self, recording: Recording, track: Track, syncs: list[tuple[float, float]], exited: bool
    ) -> GhcCollections | None:
        self._keep(self._pairer.finish())
        self._put_in_time_order()
        table, count = self._collections, len(self._collections)
        at_least = max(self._statistics, *self._starts.values(), 0)  # No capability starts a collection twice.
        is_unpaired = self._starts.total() != self._ends or at_least > count
        if is_unpaired and not recording.problems:  # A cut or a damaged block explains it already.
            recording.problem(_UNPAIRED)
        begun, ended = np.array(sorted(syncs)).reshape(-1, 2).T
        if not count:
            _write_syncs(recording, track, np.zeros(0), begun, ended)
            return None
        start, stop = table["start"], table["stop"]
        allocated = self._allocated_by(with_last(stop, np.inf))
        table["allocated"] = allocated[:-1]
        if exited and allocated[-1] > 0:
            track.totals["allocated_bytes"] = float(allocated[-1])
        table["start"], table["stop"], table["duration"] = start / 1e9, stop / 1e9, (stop - start) / 1e9
        table["collection"] = np.arange(1, count + 1, dtype=np.int32)
        table["number"] = table["collection"] + np.searchsorted(begun, table["start"]).astype(np.int32)
        oldest = self._generations - 1 if self._generations else np.fmax.reduce(table["generation"], initial=1)
        table["major"] = table["generation"] == oldest
        table["shutdown"] = (table["collection"] == count) & exited

        def write(onto: Track) -> None:
            for rows in table.batches():
                _write(recording, onto, rows)
            _write_syncs(recording, onto, table["start"], begun, ended)

        return GhcCollections(table, write)

    def _put_in_time_order(self) -> None:
        table = self._collections
        if len(table):
            order = np.argsort(table["start"], kind="stable")
            if not self._has_statistics and not np.isnan(table["wait"]).all():
                order = order[~np.isnan(table["wait"][order])]  # Before 7.6 only its request tells the leader.
            table.reorder(order)

    def _allocated_by(self, moments: Array) -> Array:
        """Each capability keeps its own running total."""
        total = np.zeros(len(moments))
        for own in self._allocated.values():
            total += with_first(0, own["bytes"])[np.searchsorted(np.maximum.accumulate(own["time"]), moments, "right")]
        return np.where(total > 0, total, np.nan)


def _write_syncs(recording: Recording, track: Track, starts: Array, begun: Array, ended: Array) -> None:
    numbers = np.searchsorted(starts, begun, "right") + np.arange(1, len(begun) + 1)
    recording.store.add(
        "pauses", track=track.id, number=numbers, start=begun, duration=ended - begun, kind=SYNC, is_pause=False
    )


def _write(recording: Recording, track: Track, rows: Columns) -> None:
    def known(*names: str) -> Columns:
        return {name: rows[name] for name in names if not np.isnan(rows[name]).all()}

    recording.store.add(
        "pauses",
        track=track.id,
        kind=np.where(np.isnan(rows["generation"]), np.nan, np.where(rows["major"], MAJOR, MINOR)),
        **known(
            "start", "duration", "number", "collection", "shutdown", "generation", "live", "copied", "wait", "balance"
        ),
    )
    rows["returned"] = rows["returned"].astype(float) * _MEGABLOCK
    if readings := known("live", "used", "reserved", "allocated", "slop", "fragmentation", "returned"):
        recording.store.add("heap", track=track.id, time=rows["stop"], number=rows["number"], **readings)
