"""The samples in one chunk that have a stack: of allocation, of running code, and of objects that survive.

An allocation event stands for all that its thread allocated since the event before, so bytes are estimates and objects
cannot be counted. JDK 8 and 11 have only the events of buffers, and only with `settings=profile`. A stack keeps its
innermost 64 frames by default. Samples of native methods are not read, as those are mostly waiting.
"""

from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array, Interner, narrowed
from viewer.data.errors import Unreadable
from viewer.data.importers.jvm.jfr.chunks import JfrChunk
from viewer.data.importers.jvm.jfr.values import JfrValues, events
from viewer.data.importers.jvm.names import type_name
from viewer.data.kernels.jfr_records import distinct_rows
from viewer.data.reading.limits import TREE_DEPTH
from viewer.data.shown.names import shown_thread_name

#: Each event of allocation, with the field that says how many bytes it stands for.
WEIGHTED = {"ObjectAllocationSample": "weight"}
BUFFERS = {"ObjectAllocationInNewTLAB": "tlabSize", "ObjectAllocationOutsideTLAB": "allocationSize"}
EXECUTION, OLD_OBJECT, EXPLICIT_GC = "ExecutionSample", "OldObjectSample", "SystemGC"
#: JDK 25 can sample by CPU time in place of `EXECUTION`. Each such event says for how many ticks it stands.
CPU_TIME = "CPUTimeSample"
#: An event's time may lie this many seconds outside its chunk. Any other is damaged, and would stretch the whole run.
_SLACK = 60


class JfrFrame(NamedTuple):
    """One call in a stack of a flight recording."""

    class_name: str  # empty for native code
    method: str
    line: int  # 0 if unknown


class Thread(NamedTuple):
    """The thread in which a sample was taken, as a key that holds across chunks."""

    name: str
    id: int  # tells namesakes apart


class Sites(NamedTuple):
    """The distinct combinations of a stack, a type and a thread that some samples have."""

    stack: Array  # an index into the chunk's `StackTraces`
    type: Array  # an index into `types`
    thread: Array  # an index into `threads`
    weight: Array  # of all its samples
    types: list[str | None]
    threads: list[Thread | None]


class JfrSamples(NamedTuple):
    """Weighted samples, as columns."""

    date: Array  # in seconds since 1970
    site: Array  # an index into `sites`
    weight: Array
    sites: Sites


class StackTraces(NamedTuple):
    """The stacks of one chunk as flat columns, since they differ in depth."""

    frames: list[JfrFrame]  # the distinct ones
    frame: Array  # of all stacks, one after the other and each innermost first, as indexes into `frames`
    depth: Array  # of each stack
    is_truncated: Array


class JfrSampleReader:
    """Numbers the stacks as it meets them, so that only those in use are decoded."""

    def __init__(self, chunk: JfrChunk) -> None:
        self._chunk, self._stack_starts = chunk, Interner[int]()

    def samples(self, event: str, weight_field: str = "") -> JfrSamples:
        """Return the events of one type. Without a field for their weight, each counts as 1."""
        chunk, values = self._chunk, events(self._chunk, event)
        thread_field = "sampledThread" if event == EXECUTION else "eventThread"
        cells = values.cells("stackTrace", "objectClass", thread_field, "startTime", weight_field)
        dates = chunk.dates(cells[:, 3])
        is_valid = is_in_chunk(chunk, dates) & (cells[:, 4] >= 0 if weight_field else True)
        if not is_valid.all():
            chunk.is_damaged, cells, dates = True, cells[is_valid], dates[is_valid]
        site, firsts = distinct_rows(cells.ravel().data, cells.shape[1], 3)
        weight = narrowed(cells[:, 4].copy()) if weight_field else np.ones(len(site), np.uint8)
        (stacks, stack), (classes, of_class), (threads, thread) = (
            np.unique(keys, return_inverse=True) for keys in cells[firsts, :3].T
        )
        sites = Sites(
            self.stack_indexes(values.resolve("stackTrace", stacks))[stack],
            narrowed(of_class),
            narrowed(thread),
            np.bincount(site, weight, len(firsts)),
            class_names(values.resolve("objectClass", classes)),
            _threads(values.resolve(thread_field, threads)),
        )
        return JfrSamples(dates, narrowed(site), weight, sites)

    def stack_indexes(self, traces: JfrValues) -> Array:
        is_declared = traces.type.name == "jdk.types.StackTrace"
        return np.array([self._stack_starts[at * is_declared] for at in traces.starts.tolist()], np.int32)

    def stacks(self) -> StackTraces:
        """Return the stacks that have been numbered. A null one has no frames."""
        declared = self._chunk.type_named.get("jdk.types.StackTrace")
        starts = np.array(list(self._stack_starts), np.int32)
        if declared is None:
            return StackTraces([], np.zeros(0, np.int32), np.zeros(len(starts), int), np.zeros(len(starts), bool))
        traces = JfrValues(self._chunk, declared, starts)
        frames, depths = traces.items("frames")
        if depths.max(initial=0) >= TREE_DEPTH:  # A truncated stack gets one more frame.
            raise Unreadable(f"a stack has {depths.max():,} frames, which is past the limit of {TREE_DEPTH:,} levels.")
        cells = frames.cells("method", "lineNumber")
        frame, firsts = distinct_rows(cells.ravel().data, 2, 2)
        methods = frames.resolve("method", cells[firsts, 0])
        lines = np.where(cells[firsts, 1] < 1 << 16, cells[firsts, 1], 0).clip(0)  # -1 may be written without its sign
        names = zip(class_names(methods["type"]), methods["name"].texts(), lines.tolist(), strict=True)
        distinct = [JfrFrame(class_name or "", method or "(unknown)", line) for class_name, method, line in names]
        return StackTraces(distinct, frame, depths, traces.numbers("truncated") == 1)


def is_in_chunk(chunk: JfrChunk, dates: Array) -> Array:
    return np.asarray((dates >= chunk.start - _SLACK) & (dates <= chunk.stop + _SLACK))


def class_names(classes: JfrValues) -> list[str | None]:
    raw_names = classes["name"].texts()
    spelled = {raw: type_name(raw) for raw in set(raw_names) if raw}
    return [spelled.get(raw or "") for raw in raw_names]


def _threads(threads: JfrValues) -> list[Thread | None]:
    columns = threads["javaName"].texts(), threads["osName"].texts(), threads.numbers("virtual") == 1
    return list(map(_thread, *columns, *threads.cells("javaThreadId", "osThreadId").T.tolist()))


def _thread(java_name: str | None, os_name: str | None, is_virtual: bool, java_id: int, os_id: int) -> Thread | None:
    if is_virtual and not java_name:  # There may be millions, so those without a name count as one.
        return Thread("virtual threads", 0)
    name = java_name or os_name
    return Thread(shown_thread_name(name), java_id if java_id > 0 else os_id) if name else None
