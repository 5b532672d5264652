"""Pair the events of a GHC eventlog into collections.

    [request] GC_START ... GC_END, with GC_STATS, HEAP_LIVE, HEAP_SIZE and others until the capability's next GC_START

Every capability logs the start and the end of a collection, but only the one that led it logs its statistics.
"""

from typing import Any, TypeAlias

import cython
import numpy as np

from viewer.data.arrays import Array

if cython.compiled:
    Bytes = cython.typedef(cython.const[cython.uchar][::1])
    Ints = cython.typedef(cython.int[::1])
    Shorts = cython.typedef(cython.ushort[::1])
    Doubles = cython.typedef(cython.double[::1])
else:
    Bytes = bytes
    Ints = memoryview
    Shorts = memoryview
    Doubles: TypeAlias = "memoryview[Any]"

GC_START = cython.declare(cython.int, 9)
GC_END = cython.declare(cython.int, 10)
REQUEST_SEQUENTIAL_GC = cython.declare(cython.int, 11)
REQUEST_PARALLEL_GC = cython.declare(cython.int, 12)
ALLOCATED = cython.declare(cython.int, 49)
HEAP_SIZE = cython.declare(cython.int, 50)
HEAP_LIVE = cython.declare(cython.int, 51)
GC_STATS = cython.declare(cython.int, 53)
MEMORY_RETURN = cython.declare(cython.int, 90)
BLOCKS_SIZE = cython.declare(cython.int, 91)

HEADER = cython.declare(cython.int, 10)  # bytes of id and time
VARIABLE = cython.declare(cython.int, 0xFFFF)  # as a payload size
CAPABILITIES = cython.declare(cython.int, 1 << 16)
UNKNOWN = cython.declare(cython.double, float("nan"))

#: The numbers in a collection's row. Times are in nanoseconds, and `returned` is in megablocks.
COLUMNS = (
    *("start", "stop", "asked", "generation", "copied", "slop", "fragmentation", "threads", "parallel", "balanced"),
    *("live", "reserved", "used", "returned"),
)
WIDTH = cython.declare(cython.int, len(COLUMNS))
START = cython.declare(cython.int, COLUMNS.index("start"))
STOP = cython.declare(cython.int, COLUMNS.index("stop"))
ASKED = cython.declare(cython.int, COLUMNS.index("asked"))
GENERATION = cython.declare(cython.int, COLUMNS.index("generation"))
COPIED = cython.declare(cython.int, COLUMNS.index("copied"))
SLOP = cython.declare(cython.int, COLUMNS.index("slop"))
FRAGMENTATION = cython.declare(cython.int, COLUMNS.index("fragmentation"))
THREADS = cython.declare(cython.int, COLUMNS.index("threads"))
PARALLEL = cython.declare(cython.int, COLUMNS.index("parallel"))
BALANCED = cython.declare(cython.int, COLUMNS.index("balanced"))
LIVE = cython.declare(cython.int, COLUMNS.index("live"))
RESERVED = cython.declare(cython.int, COLUMNS.index("reserved"))
USED = cython.declare(cython.int, COLUMNS.index("used"))
RETURNED = cython.declare(cython.int, COLUMNS.index("returned"))


@cython.final
@cython.cclass
class Pairer:
    """Follows each capability's latest collection from one batch of events to the next.

    `sizes` has the payload size of each id, or -1. A collection is given out when its capability starts the next.
    """

    sizes: Ints
    data: Bytes
    latest: Doubles  # a row for each capability
    has_collected: Shorts  # by capability: whether that row is in use
    requested: Doubles  # by capability: when it asked for the collection that is to come, or 0
    rows: Doubles  # those that are being given out
    row_count: cython.longlong

    def __init__(self, sizes: Ints) -> None:
        self.sizes = sizes
        self.latest, self.requested = np.zeros(CAPABILITIES * WIDTH).data, np.zeros(CAPABILITIES).data
        self.has_collected = np.zeros(CAPABILITIES, np.uint16).data

    def read(self, data: Bytes, starts: Ints, ids: Shorts, capabilities: Shorts) -> tuple[Array, Array]:
        """Return the rows of the collections that are now complete, and the readings of allocation.

        A reading is a row of a capability, a time, and the bytes that the capability had allocated by then.
        """
        rows = np.empty(np.count_nonzero(np.equal(ids, GC_START)) * WIDTH)
        readings = np.empty(np.count_nonzero(np.equal(ids, ALLOCATED)) * 3)
        self.data, self.rows, self.row_count = data, rows.data, 0
        numbers: Doubles = readings.data
        written: cython.longlong = 0
        index: cython.longlong
        with cython.nogil:
            for index in range(len(ids)):
                if ids[index] == ALLOCATED:
                    numbers[written] = capabilities[index]
                    numbers[written + 1] = self._number(starts[index] + 2, 8)
                    numbers[written + 2] = self._field(starts[index], ALLOCATED, 4, 8)
                    written += 3
                else:
                    self._note(starts[index], ids[index], capabilities[index])
        return rows.reshape(-1, WIDTH)[: self.row_count], readings.reshape(-1, 3)

    def finish(self) -> Array:
        """Return the row of each capability's last collection."""
        capabilities = np.flatnonzero(self.has_collected).tolist()
        rows = np.empty(len(capabilities) * WIDTH)
        self.rows, self.row_count = rows.data, 0
        for capability in capabilities:
            self._give_out(capability)
        return rows.reshape(-1, WIDTH)[: self.row_count]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _note(self, at: cython.longlong, event: cython.int, capability: cython.int) -> cython.int:
        row: cython.int = capability * WIDTH
        column: cython.int
        if event == GC_START:
            self._give_out(capability)
            for column in range(WIDTH):
                self.latest[row + column] = UNKNOWN
            self.latest[row + START] = self._number(at + 2, 8)
            self.latest[row + ASKED] = self.requested[capability] or UNKNOWN
            self.has_collected[capability], self.requested[capability] = 1, 0
        elif event == GC_END:
            self.latest[row + STOP] = self._number(at + 2, 8)
        elif event == REQUEST_SEQUENTIAL_GC or event == REQUEST_PARALLEL_GC:
            self.requested[capability] = self._number(at + 2, 8)
        elif event == GC_STATS:
            self.latest[row + GENERATION] = self._field(at, event, 4, 2)
            self.latest[row + COPIED] = self._field(at, event, 6, 8)
            self.latest[row + SLOP] = self._field(at, event, 14, 8)
            self.latest[row + FRAGMENTATION] = self._field(at, event, 22, 8)
            self.latest[row + THREADS] = self._field(at, event, 30, 4)
            self.latest[row + PARALLEL] = self._field(at, event, 42, 8)
            self.latest[row + BALANCED] = self._field(at, event, 50, 8)
        elif event == HEAP_LIVE:
            self.latest[row + LIVE] = self._field(at, event, 4, 8)
        elif event == HEAP_SIZE:
            self.latest[row + RESERVED] = self._field(at, event, 4, 8)
        elif event == BLOCKS_SIZE:
            self.latest[row + USED] = self._field(at, event, 4, 8)
        elif event == MEMORY_RETURN:
            self.latest[row + RETURNED] = self._field(at, event, 12, 4)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _give_out(self, capability: cython.int) -> cython.int:
        """Copy a capability's latest collection to the rows, if it has ended and the capability led it."""
        row: cython.int = capability * WIDTH
        has_ended: cython.bint = self.latest[row + STOP] >= self.latest[row + START]
        may_have_led: cython.bint = self.sizes[GC_STATS] < 0 or self.latest[row + GENERATION] >= 0
        column: cython.int
        if self.has_collected[capability] and has_ended and may_have_led:
            for column in range(WIDTH):
                self.rows[self.row_count * WIDTH + column] = self.latest[row + column]
            self.row_count += 1
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _field(self, at: cython.longlong, event: cython.int, offset: cython.int, width: cython.int) -> cython.double:
        """Return a number in an event's payload, which is unknown if this runtime's events are too short for it."""
        payload: cython.longlong = at + HEADER
        size: cython.double = self.sizes[event]
        if size == VARIABLE:
            size, payload = self._number(payload, 2), payload + 2
        return self._number(payload + offset, width) if offset + width <= size else UNKNOWN

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.boundscheck(False)
    @cython.exceptval(-1, check=False)
    def _number(self, at: cython.longlong, width: cython.int) -> cython.double:
        if not 0 <= at <= len(self.data) - width:  # One check for all the bytes lets C load them at once.
            raise IndexError
        value: cython.ulonglong = 0
        index: cython.longlong
        for index in range(width):
            value = value << 8 | self.data[at + index]
        return cython.cast(cython.double, value)
