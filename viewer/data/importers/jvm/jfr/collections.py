"""A recording's collections, in the same tables as those of a log.

Each `GCPhasePause` is a pause. The `GarbageCollection` of its id gives its kind and cause, but is no pause itself, as
it takes in the concurrent work of its cycle. It stands in only where its id has no such event.
"""

import numpy as np

from viewer.data.arrays import Array, pick
from viewer.data.importers.jvm import counters
from viewer.data.importers.jvm.execution import CONCURRENT_PHASES, CYCLES, STALLS, Execution, is_last_mixed
from viewer.data.importers.jvm.jfr.contents import Columns
from viewer.data.importers.jvm.jfr.flight import Flight
from viewer.data.importers.jvm.jfr.pauses import read_pauses, rows_around
from viewer.data.importers.jvm.setup import metadata_from_flags
from viewer.data.model.store import MAJOR, MINOR, SLICE, Store
from viewer.data.model.track import Track
from viewer.data.reading.columns import rows_of_ids
from viewer.data.shown.names import shown_thread_name

_KINDS = {
    **dict.fromkeys(("DefNew", "ParNew", "ParallelScavenge", "G1New"), MINOR),
    **dict.fromkeys(("SerialOld", "ParallelOld", "G1Full"), MAJOR),
}
#: By the name of the old generation's collector.
_COLLECTORS = {"G1": "G1", "Serial": "Serial", "Parallel": "Parallel", "Conc": "CMS", "Z": "ZGC", "Shen": "Shenandoah"}
_FAILURES = {
    "EvacuationFailed": counters.EVACUATION_FAILURE,
    "PromotionFailed": counters.PROMOTION_FAILURE,
    "ConcurrentModeFailure": counters.CONCURRENT_MODE_FAILURE,
}
_CPU_TIMES = {"userTime": counters.USER_TIME, "systemTime": counters.SYSTEM_TIME, "realTime": counters.REAL_TIME}


def read_collections(flight: Flight, store: Store, track: Track) -> Execution:
    return _CollectionReader(flight, Execution(store, track)).read()


def _as_pause(rows: Array) -> Array:
    return np.where(rows < 0, np.nan, rows)


class _CollectionReader:
    """A reader that fills an `Execution` from the GC events of a flight recording, joined by their GC ids."""

    def __init__(self, flight: Flight, execution: Execution) -> None:
        self._flight, self._execution, self._strings = flight, execution, execution.store.strings
        self._collections = flight.events("GarbageCollection")
        self._is_cycle = np.array([name not in _KINDS for name in self._texts(self._collections["name"])], bool)
        self._pauses = read_pauses(flight, self._strings, is_one_stop=~self._is_cycle)

    def read(self) -> Execution:
        self._describe()
        self._add_pauses()
        self._add_phases()
        self._add_sizes()
        self._add_pools()
        self._add_counters()
        self._add_spans()
        return self._execution

    def _texts(self, ids: Array) -> list[str]:
        known = list(self._strings)
        return [known[int(id_)] if id_ >= 0 else "" for id_ in ids.tolist()]

    def _of_each_pause(self, events: Columns, field: str) -> Array:
        """Return a field of the event that has each pause's GC id."""
        return pick(events[field], rows_of_ids(events["gcId"], self._pauses["gcId"]))

    def _describe(self) -> None:
        metadata = {name: value for chunk in self._flight.chunks for name, value in chunk.metadata.items()}
        metadata = metadata_from_flags(metadata.get("flags", "")) | metadata
        for name in self._texts(self._flight.events("GCConfiguration")["oldCollector"][:1]):
            if collector := next((known for start, known in _COLLECTORS.items() if name.startswith(start)), None):
                metadata["collector"] = collector
        for key, event, field in (
            ("max_heap", "GCHeapConfiguration", "maxSize"),
            ("processors", "CPUInformation", "hwThreads"),
            ("processors", "ContainerConfiguration", "effectiveCpuCount"),
        ):
            if (value := np.fmax.reduce(self._flight.events(event)[field], initial=0)) > 0:
                metadata[key] = f"{value:.0f}"
        self._execution.metadata = metadata
        self._execution.shows_allocation = metadata.get("collector") not in ("ZGC", "Shenandoah")

    def _add_pauses(self) -> None:
        pauses = self._pauses
        collectors = self._texts(self._of_each_pause(self._collections, "name"))
        g1_types = self._texts(self._of_each_pause(self._flight.events("G1GarbageCollection"), "type"))
        names = self._texts(pauses["name"])
        kinds = np.array(list(map(_kind, names, collectors)), float)
        self._is_mixed = (kinds == MINOR) & np.array([g1_type == "Mixed" for g1_type in g1_types], bool)
        counted = (self._flight.events(name)["start"] for name in ("ObjectCountAfterGC", "ObjectCount"))
        holds_census = np.isin(np.arange(len(kinds)), rows_around(pauses, np.concatenate(list(counted))))
        reasons = self._of_each_pause(self._collections, "cause")
        holds_census |= reasons == self._strings.get("Heap Inspection Initiated GC")
        self._execution.pauses.append(
            collection=pauses["gcId"],
            start=pauses["start"],
            duration=pauses["duration"],
            kind=kinds,
            reason=reasons,
            scope=np.array([self._strings[scope] for scope in map(_scope, names, kinds, g1_types)], float),
            generation=np.select([kinds == MINOR, kinds == MAJOR], [0, 1], np.nan),
            census=holds_census,
            copied=self._of_each_pause(self._flight.events("EvacuationInformation"), "bytesCopied"),
        )

    def _add_phases(self) -> None:
        outer, inner = (self._flight.events(f"GCPhasePauseLevel{level}") for level in (1, 2))
        outer_names, parents = self._texts(outer["name"]), rows_around(outer, inner["start"] + inner["duration"] / 2)
        inner_names = [
            f"{_phase(outer_names[parent])}/{_phase(name)}" if parent >= 0 else _phase(name)
            for parent, name in zip(parents.tolist(), self._texts(inner["name"]), strict=True)
        ]
        for phases, paths in ((outer, list(map(_phase, outer_names))), (inner, inner_names)):
            pause = rows_around(self._pauses, phases["start"] + phases["duration"] / 2)
            ids = np.array([self._strings[path] for path in paths], float)
            inside = pause >= 0
            self._execution.phases.append(pause=pause[inside], phase=ids[inside], duration=phases["duration"][inside])

    def _before_and_after(self, event: str) -> tuple[Columns, Columns]:
        summaries = self._flight.events(event)
        is_after = summaries["when"] == self._strings["After GC"]
        before, after = ({name: column[rows] for name, column in summaries.items()} for rows in (~is_after, is_after))
        return before, after

    def _add_sizes(self) -> None:
        """Add the heap before and after each collection.

        A collection in one stop has both sizes on one row. A cycle's stand apart, since the program runs between.
        """
        before, after = self._before_and_after("GCHeapSummary")
        kinds = self._execution.pauses["kind"]
        whole = np.flatnonzero(kinds != SLICE)
        pause = pick(whole, rows_of_ids(self._pauses["gcId"][whole], after["gcId"]), -1)
        partner = np.where(pause >= 0, rows_of_ids(before["gcId"], after["gcId"]), -1)
        leaves_no_garbage = pick((kinds == MAJOR) | is_last_mixed(self._is_mixed, kinds), pause, False)
        self._execution.sizes.append(
            collection=after["gcId"],
            pause=_as_pause(np.where(pause >= 0, pause, rows_of_ids(self._pauses["gcId"], after["gcId"]))),
            start=np.where(partner >= 0, pick(before["start"], partner), after["start"]),
            stop=after["start"],
            before=pick(before["heapUsed"], partner),
            after=after["heapUsed"],
            reserved=after["heapSpace.committedSize"],
            live=np.where(leaves_no_garbage, after["heapUsed"], np.nan),
        )
        alone = np.setdiff1d(np.arange(len(before["gcId"])), partner)
        times = before["start"][alone]
        self._execution.sizes.append(
            collection=before["gcId"][alone], start=times, stop=times, before=before["heapUsed"][alone]
        )

    def _add_pools(self) -> None:
        is_whole = self._execution.pauses["kind"] != SLICE

        def sizes(event: str, *fields: str) -> Array:
            """Return the sum of these fields before each pause, and after it."""
            parts = [[self._of_each_pause(side, field) for field in fields] for side in self._before_and_after(event)]
            return np.where(is_whole, np.sum(parts, axis=1), np.nan)

        young = np.fmax(
            sizes("G1HeapSummary", "edenUsedSize", "survivorUsedSize"),
            sizes("PSHeapSummary", "edenSpace.used", "fromSpace.used"),
        )
        old = (sizes("GCHeapSummary", "heapUsed") - young).clip(0)
        pools = {
            counters.YOUNG: young,
            counters.OLD: old,
            counters.METASPACE: sizes("MetaspaceSummary", "metaspace.used"),
        }
        self._execution.add_pools({pool: (before, after) for pool, (before, after) in pools.items()}, self._is_mixed)

    def _add_counters(self) -> None:
        for event, counter in _FAILURES.items():
            has_failed = np.isin(self._pauses["gcId"], self._flight.events(event)["gcId"])
            self._execution.add_pause_counter(counter, np.where(has_failed, 1, np.nan))
        times = self._flight.events("GCCPUTime")  # Each is written just after its pause.
        pause = _as_pause(np.searchsorted(self._pauses["start"], times["start"], "right") - 1)
        for field, counter in _CPU_TIMES.items():
            self._execution.add_counter(counter, times["start"], times[field] / 1e9, pause)
        usage = self._flight.events("GCHeapMemoryUsage")
        for field, counter in (("used", counters.HEAP_USED), ("committed", counters.HEAP_COMMITTED)):
            self._execution.add_counter(counter, usage["start"], usage[field])

    def _add_spans(self) -> None:
        def add(lane: str, events: Columns, names: list[str], details: list[str] | None = None) -> None:
            ids = [np.array([self._strings[text] for text in texts], float) for texts in (names, details or names)]
            self._execution.add_spans(lane, ids[0], events["start"], events["start"] + events["duration"], ids[1])

        phases, stalls = self._flight.events("GCPhaseConcurrent"), self._flight.events("ZAllocationStall")
        add(CONCURRENT_PHASES, phases, self._texts(phases["name"]))
        cycles = {name: column[self._is_cycle] for name, column in self._collections.items()}
        add(CYCLES, cycles, self._texts(cycles["name"]))
        threads, stall = self._texts(stalls["eventThread.javaName"]), counters.ALLOCATION_STALL
        add(
            STALLS,
            stalls,
            [stall.name] * len(threads),
            [f"{stall.name} of {shown_thread_name(thread)}" for thread in threads],
        )
        self._execution.add_counter(stall, stalls["start"], stalls["duration"])


def _kind(pause_name: str, collector: str) -> float:
    if pause_name.startswith(("Pause Full", "Pause Degenerated")):
        return MAJOR
    is_unknown = not collector and pause_name == "GC Pause"
    return np.nan if is_unknown else _KINDS.get(collector, SLICE)


def _scope(pause_name: str, kind: float, g1_type: str) -> str:
    """Return the pause's name as a log prints it."""
    if kind == MINOR:
        return f"Young ({g1_type})" if g1_type else "Young"
    return "Full" if kind == MAJOR and pause_name == "GC Pause" else pause_name.removeprefix("Pause ")


def _phase(name: str) -> str:
    return name.replace("/", " and ")  # A slash would make a path of it.
