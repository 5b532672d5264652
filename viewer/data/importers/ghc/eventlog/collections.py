"""One pause for each collection, from the events of the capability that led it."""

from collections import defaultdict

import numpy as np

from viewer.data.arrays import Array, ratio
from viewer.data.importers.ghc.eventlog.events import Event, Events
from viewer.data.importers.ghc.evidence import Collections
from viewer.data.model.recording import Recording
from viewer.data.model.spool import Spool
from viewer.data.model.store import MAJOR, MINOR, SYNC, Store
from viewer.data.model.track import Track

_REQUESTS = (Event.REQUEST_SEQUENTIAL_GC, Event.REQUEST_PARALLEL_GC)
#: What is read of each event, as (offset, width) in its payload.
_FIELDS: dict[int, dict[str, tuple[int, int]]] = {
    Event.GC_STATS: {
        "generation": (4, 2),
        "copied": (6, 8),
        "slop": (14, 8),
        "fragmentation": (22, 8),
        "threads": (30, 4),
        "parallel": (42, 8),
        "balanced": (50, 8),
    },
    Event.HEAP_LIVE: {"live": (4, 8)},
    Event.HEAP_SIZE: {"reserved": (4, 8)},
    Event.BLOCKS_SIZE: {"used": (4, 8)},
    Event.MEMORY_RETURN: {"returned": (12, 4)},
}
_KINDS = (Event.GC_START, Event.GC_END, *_REQUESTS, *_FIELDS)
_MEGABLOCK = 1 << 20

Columns = dict[str, Array]


class CollectionReader:
    def __init__(self, sizes: dict[int, int], store: Store) -> None:
        self._sizes = sizes
        self._open: dict[int, Events] = {}  # each capability's last collection, to which more events may come
        self._found = store.spool()
        self._allocated: dict[int, Spool] = defaultdict(store.spool)
        self._generations: float | None = None
        self.nursery: float | None = None

    def read(self, events: Events) -> None:
        ours = events.only(*_KINDS, Event.ALLOCATED, Event.HEAP_INFO)
        info = ours.where(np.flatnonzero(ours.id == Event.HEAP_INFO))
        if len(info):
            self._generations = info.field(Event.HEAP_INFO, 4, 2)[0]
            self.nursery = info.field(Event.HEAP_INFO, 14, 8)[0]
        for capability in np.flatnonzero(np.bincount(ours.capability)).tolist():
            own = ours.where(np.flatnonzero(ours.capability == capability))
            counted = own.where(np.flatnonzero(own.id == Event.ALLOCATED))
            totals = {"time": counted.nanoseconds(), "bytes": counted.field(Event.ALLOCATED, 4, 8)}
            self._allocated[capability].append(totals)
            self._read_capability(capability, own)

    def _read_capability(self, capability: int, events: Events) -> None:
        """Events are cut into stretches that each hold one start, with the request before it."""
        is_request = (events.id == _REQUESTS[0]) | (events.id == _REQUESTS[1])
        bounds = np.flatnonzero(is_request | (events.id == Event.GC_START))
        bounds = bounds[~np.append(False, is_request[bounds[:-1]] & ~is_request[bounds[1:]])[: len(bounds)]]
        # The first stretch may have begun in an earlier batch, and the last may go on in a later one.
        first, last = (bounds[1], bounds[-1]) if len(bounds) > 1 else (len(events), len(events))
        head = _copy(self._open.get(capability), events.where(np.arange(first)).only(*_KINDS))
        if len(bounds) > 1:
            self._pair(head)
            self._pair(events.where(np.arange(first, last)))
            head = _copy(None, events.where(np.arange(last, len(events))).only(*_KINDS))
        self._open[capability] = head

    def _pair(self, events: Events) -> None:
        is_start = events.id == Event.GC_START
        owner = np.cumsum(is_start)  # 0 for events before the first start
        count = int(is_start.sum()) + 1

        def column(kinds: tuple[int, ...], shift: int = 0) -> tuple[Events, Array]:
            chosen = np.flatnonzero((events.id == kinds[0]) | (events.id == kinds[-1]))
            return events.where(chosen), owner[chosen] + shift

        def placed(places: Array, values: Array) -> Array:
            result = np.full(count + 1, np.nan)
            result[places] = values
            return result[1:count]

        found: Columns = {}
        for name, kinds, shift in (
            ("start", (Event.GC_START,), 0),
            ("stop", (Event.GC_END,), 0),
            ("asked", _REQUESTS, 1),
        ):
            chosen, places = column(kinds, shift)
            found[name] = placed(places, chosen.nanoseconds())
        for kind, fields in _FIELDS.items():
            chosen, places = column((kind,))
            found |= {name: placed(places, chosen.field(kind, *field)) for name, field in fields.items()}
        led = found["stop"] >= found["start"]
        if Event.GC_STATS in self._sizes:
            led &= ~np.isnan(found["generation"])
        found = {name: values[led] for name, values in found.items()}
        parallel = np.where(found.pop("threads") > 1, found.pop("parallel"), np.nan)
        found["balance"] = ratio(found.pop("balanced"), parallel).astype(np.float32)
        found["wait"] = (found["start"] - found.pop("asked")) / 1e9
        for name in ("generation", "returned"):
            found[name] = found[name].astype(np.float32)
        self._found.append(found)

    def finish(
        self, recording: Recording, track: Track, syncs: list[tuple[float, float]], exited: bool
    ) -> Collections | None:
        for events in self._open.values():
            self._pair(events)
        self._put_in_time_order()
        found, count = self._found, len(self._found)
        begun, ended = np.array(sorted(syncs)).reshape(-1, 2).T
        if not count:
            _write_syncs(recording, track, np.zeros(0), begun, ended)
            return None
        found["allocated"] = self._allocated_by(found["stop"])
        if exited and (total := self._allocated_by(np.array([np.inf]))[0]) > 0:
            track.totals["allocated_bytes"] = float(total)
        found["duration"] = (found["stop"] - found["start"]) / 1e9
        for name in ("start", "stop"):
            found[name] = found[name] / 1e9
        found["collection"] = np.arange(1, count + 1, dtype=np.int32)
        found["number"] = found["collection"] + np.searchsorted(begun, found["start"]).astype(np.int32)
        oldest = self._generations - 1 if self._generations else np.fmax.reduce(found["generation"], initial=1)
        found["major"] = found["generation"] == oldest
        found["shutdown"] = (found["collection"] == count) & exited

        def write(onto: Track) -> None:
            for rows in found.batches():
                _write(recording, onto, rows)
            _write_syncs(recording, onto, found["start"], begun, ended)

        return Collections(found, write)

    def _put_in_time_order(self) -> None:
        found = self._found
        if len(found):
            order = np.argsort(found["start"], kind="stable")
            if Event.GC_STATS not in self._sizes and not np.isnan(found["wait"]).all():
                order = order[~np.isnan(found["wait"][order])]  # Before 7.6 only its request tells the leader.
            for name in found.names():
                found[name] = found[name][order]

    def _allocated_by(self, moments: Array) -> Array:
        """Each capability keeps its own running total."""
        total = np.zeros(len(moments))
        for own in self._allocated.values():
            total += np.append(0, own["bytes"])[np.searchsorted(np.maximum.accumulate(own["time"]), moments, "right")]
        return np.where(total > 0, total, np.nan)


def _copy(earlier: Events | None, events: Events) -> Events:
    """A few events in bytes of their own, so that their batch can go."""
    size = 10 + 64
    data = b"".join(events.data[at : at + size].ljust(size, b"\0") for at in events.at[-64:].tolist())
    data = (earlier.data[-64 * size :] if earlier else b"") + data
    at = np.arange(0, len(data), size)
    ids = np.frombuffer(data, ">u2")[:: size // 2].astype(np.uint16)
    return Events(data, events.sizes, at, ids, ids * 0)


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
