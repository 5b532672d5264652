"""The counters of a JVM. Logs and recordings fill the same ones, and the findings read them."""

from typing import NamedTuple

from viewer.data.model.store import CounterKind


class Pool(NamedTuple):
    """The bytes in use in one part of the memory, before and after a collection."""

    before: CounterKind
    after: CounterKind


def _generation(name: str) -> Pool:
    return Pool(*(CounterKind(f"{name} {when}", "bytes", f"Generations {when} GC", False) for when in Pool._fields))


YOUNG = _generation("Young")
OLD = _generation("Old")
HUMONGOUS = _generation("Humongous")  # G1 keeps these objects apart from both generations.
METASPACE = Pool(*(CounterKind(f"Metaspace {when}", "bytes", "Metaspace", False) for when in Pool._fields))

# These are read apart from any collection: at intervals by a recording, and at exit by a log.
HEAP_USED = CounterKind("Heap used", "bytes", "Heap between collections", False)
HEAP_COMMITTED = CounterKind("Heap committed", "bytes", "Heap between collections", False)
HEAP_AT_EXIT = CounterKind("Heap used at exit", "bytes", "Heap between collections", False)

EDEN = CounterKind("Eden collected", "bytes", "Eden", True)  # all that ZGC saw allocated since its last young cycle
PROMOTED = CounterKind("Promoted", "bytes", "Promotion", True)  # to the old generation, by one young collection
ALLOCATION_RATE = CounterKind("Allocation rate", "bytes/s", "Rates", False)
PROMOTION_RATE = CounterKind("Promotion rate", "bytes/s", "Rates", False)

USER_TIME = CounterKind("User time", "seconds", "CPU time in pauses", True)
SYSTEM_TIME = CounterKind("System time", "seconds", "CPU time in pauses", True)
REAL_TIME = CounterKind("Real time", "seconds", "CPU time in pauses", True)

# Each reading is one stall of one thread, at its start.
ALLOCATION_STALL = CounterKind("Allocation stall", "seconds", "Stalls", True)
RELOCATION_STALL = CounterKind("Relocation stall", "seconds", "Stalls", True)
# Each reading is the sum of one thread's short waits since the cycle before.
ALLOCATION_PACING = CounterKind("Allocation pacing", "seconds", "Stalls", True)
STALLS = (ALLOCATION_STALL, RELOCATION_STALL, ALLOCATION_PACING)

# Each reading is one stop of all threads, at its start. The time to reach it is a part of its length.
GC_SAFEPOINT = CounterKind("Safepoint for GC", "seconds", "Safepoints", True)
OTHER_SAFEPOINT = CounterKind("Other safepoint", "seconds", "Safepoints", True)
TIME_TO_SAFEPOINT = CounterKind("Time to safepoint", "seconds", "Safepoints", True)

# Each reading is 1, at a pause that failed so.
EVACUATION_FAILURE = CounterKind("Evacuation failure", "count", "Failures", True)
PROMOTION_FAILURE = CounterKind("Promotion failure", "count", "Failures", True)
CONCURRENT_MODE_FAILURE = CounterKind("Concurrent mode failure", "count", "Failures", True)
