"""Reduce the scheduler's events in a GHC eventlog to the intervals that each thread and capability spent in a state.

A thread runs from RUN_THREAD to STOP_THREAD, whose status says why it stopped. If it blocked, it stays so until it is
woken, moved or run. A blocked thread keeps its capability, so each capability's events can be read on their own, which
matters since the capabilities write their buffers in no common order.
"""

from typing import Any, TypeAlias

import cython
import numpy as np

from viewer.data.arrays import Array

if cython.compiled:
    Bytes = cython.typedef(cython.const[cython.uchar][::1])
    Ints = cython.typedef(cython.int[::1])
    Shorts = cython.typedef(cython.ushort[::1])
    Longs = cython.typedef(cython.longlong[::1])
    Doubles = cython.typedef(cython.double[::1])
else:
    Bytes = bytes
    Ints = memoryview
    Shorts = memoryview
    Longs = memoryview
    Doubles: TypeAlias = "memoryview[Any]"

RUN_THREAD = cython.declare(cython.int, 1)
STOP_THREAD = cython.declare(cython.int, 2)
MIGRATE_THREAD = cython.declare(cython.int, 4)
WAKE_THREAD = cython.declare(cython.int, 8)
GC_START = cython.declare(cython.int, 9)
GC_END = cython.declare(cython.int, 10)
MESSAGE = cython.declare(cython.int, 19)
MARKER = cython.declare(cython.int, 58)

HEADER = cython.declare(cython.int, 10)  # bytes of id and time
VARIABLE = cython.declare(cython.int, 0xFFFF)  # as a payload size
NO_CAPABILITY = cython.declare(cython.int, 0xFFFF)

# The states. Any other state of a thread is the status with which it blocked.
UNCOUNTED = cython.declare(cython.int, 0)
RUNNING = cython.declare(cython.int, 1)
COLLECTING = cython.declare(cython.int, 2)
BLOCKED = cython.declare(cython.int, 4)  # A lower status leaves the thread ready to run.
FINISHED = cython.declare(cython.int, 5)
LAST_STATUS = cython.declare(cython.int, 255)

#: An interval is a row of its owner, state, start, stop and length, with times in nanoseconds.
WIDTH = cython.declare(cython.int, 5)
OWNER_BITS = cython.declare(cython.longlong, 0xFFFFFFFF)  # of a key; the capability stands above them
SCATTER = cython.declare(cython.longlong, 30_011)  # a prime, that spreads neighbouring keys over the hash table


@cython.final
@cython.cclass
class Timer:
    """Times the states of many owners. Intervals of one owner and state that start in one `step` of time are merged."""

    step = cython.declare(cython.double, visibility="public")  # 0 merges none
    # A hash table with linear probing, from an owner's key to its slot in the other arrays, counted from 1.
    table: Ints
    slots: cython.int
    keys: Longs
    states: Ints
    since: Doubles
    latest_rows: Longs  # two for each slot: where its latest running interval and its latest other one are in `rows`
    rows: Doubles
    written: cython.longlong

    def __init__(self) -> None:
        self.step, self.slots = 0, 0
        self.table, self.keys = np.zeros(1, np.int32).data, np.zeros(1, np.int64).data
        self.states, self.since = np.zeros(1, np.int32).data, np.zeros(1).data

    def begin(self, most_changes: int) -> None:
        """Make room for a batch with so many changes of state, each of which may be a new owner's."""
        if self.slots + most_changes >= len(self.keys):
            self._grow(2 * (self.slots + most_changes))
        self.rows, self.written = np.empty(most_changes * WIDTH).data, 0
        self.latest_rows = np.zeros(2 * len(self.keys), np.int64).data

    def intervals(self) -> Array:
        """Return those that have ended since `begin`."""
        return np.asarray(self.rows)[: self.written].reshape(-1, WIDTH)

    def end_all(self, time: cython.double) -> Array:
        """Return the intervals that still go on, as ending at this time."""
        self.begin(self.slots)
        for slot in range(1, self.slots + 1):
            self.enter(slot, UNCOUNTED, time)
        return self.intervals()

    def _grow(self, size: int) -> None:
        keys, states, since = np.zeros(size, np.int64), np.zeros(size, np.int32), np.zeros(size)
        used = self.slots + 1
        keys[:used], states[:used], since[:used] = self.keys[:used], self.states[:used], self.since[:used]
        self.keys, self.states, self.since = keys.data, states.data, since.data
        self.table = np.zeros(1 << (2 * size).bit_length(), np.int32).data
        slot: cython.int
        for slot in range(1, used):
            self.table[self._place_of(self.keys[slot])] = slot

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _place_of(self, key: cython.longlong) -> cython.longlong:
        """Return where the table has a key's slot, or the free place for it."""
        mask: cython.longlong = len(self.table) - 1
        place: cython.longlong = ((key & OWNER_BITS) * SCATTER + (key >> 32)) & mask
        while self.table[place] and self.keys[self.table[place]] != key:
            place = (place + 1) & mask
        return place

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def slot_of(self, capability: cython.longlong, owner: cython.longlong) -> cython.int:
        key: cython.longlong = capability << 32 | owner
        place: cython.longlong = self._place_of(key)
        if not self.table[place]:
            self.slots += 1
            self.table[place], self.keys[self.slots] = self.slots, key
        return self.table[place]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def enter(self, slot: cython.int, state: cython.int, time: cython.double) -> cython.int:
        """End an owner's interval, and begin one in another state."""
        ended: cython.int = self.states[slot]
        start: cython.double = self.since[slot]
        stop: cython.double = max(time, start)
        self.states[slot], self.since[slot] = state, time
        if ended == UNCOUNTED:
            return 0
        cursor: cython.longlong = 2 * slot + (ended != RUNNING)
        row: cython.longlong = self.latest_rows[cursor] - WIDTH  # It is kept as the row's end, so that 0 is none.
        if row >= 0 and self.rows[row + 1] == ended and self._in_one_step(self.rows[row + 2], start):
            self.rows[row + 3] = max(self.rows[row + 3], stop)
            self.rows[row + 4] += stop - start
        else:
            row, self.written = self.written, self.written + WIDTH
            self.rows[row], self.rows[row + 1] = self.keys[slot] & OWNER_BITS, ended
            self.rows[row + 2], self.rows[row + 3], self.rows[row + 4] = start, stop, stop - start
            self.latest_rows[cursor] = self.written
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _in_one_step(self, one: cython.double, other: cython.double) -> cython.bint:
        if not self.step:
            return False
        return cython.cast(cython.longlong, one / self.step) == cython.cast(cython.longlong, other / self.step)


@cython.final
@cython.cclass
class Scheduler:
    """`sizes` has the payload size of each id, or -1."""

    threads = cython.declare(Timer, visibility="readonly")
    capabilities = cython.declare(Timer, visibility="readonly")
    sizes: Ints
    data: Bytes
    last_run: Longs  # by capability: the thread that it ran last, or -1

    def __init__(self, sizes: Ints) -> None:
        self.sizes, self.threads, self.capabilities = sizes, Timer(), Timer()
        self.last_run = np.full(NO_CAPABILITY + 1, -1, np.int64).data

    def read(self, data: Bytes, starts: Ints, ids: Shorts, capabilities: Shorts) -> Array:
        """Let the timers hear a batch. Return who wrote each message and marker: the thread that ran last, or -1."""
        self.data = data
        changes = int(np.count_nonzero(np.less_equal(ids, GC_END)))
        self.threads.begin(changes)
        self.capabilities.begin(changes)
        authors = np.empty(len(ids), np.int64)
        threads: Longs = authors.data
        texts: cython.longlong = 0
        index: cython.longlong
        with cython.nogil:
            for index in range(len(ids)):
                if ids[index] == MESSAGE or ids[index] == MARKER:
                    threads[texts] = self.last_run[capabilities[index]]
                    texts += 1
                elif ids[index] <= GC_END and capabilities[index] != NO_CAPABILITY:
                    self._note(starts[index], ids[index], capabilities[index])
        return authors[:texts]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _note(self, at: cython.longlong, event: cython.int, capability: cython.int) -> cython.int:
        time: cython.double = cython.cast(cython.double, self._number(at + 2, 4)) * 2.0**32 + self._number(at + 6, 4)
        if event == RUN_THREAD or event == STOP_THREAD or event == GC_START or event == GC_END:
            doing: cython.int = RUNNING if event == RUN_THREAD else COLLECTING if event == GC_START else UNCOUNTED
            self.capabilities.enter(self.capabilities.slot_of(0, capability), doing, time)
        if not (event == RUN_THREAD or event == STOP_THREAD or event == MIGRATE_THREAD or event == WAKE_THREAD):
            return 0
        thread: cython.longlong = self._field(at, event, 0, 4)
        slot: cython.int = self.threads.slot_of(capability, thread)
        if event == RUN_THREAD:
            self.threads.enter(slot, RUNNING, time)
            self.last_run[capability] = thread
        elif event == STOP_THREAD:
            status: cython.int = min(self._field(at, event, 4, 2), LAST_STATUS)
            self.threads.enter(slot, status if status >= BLOCKED and status != FINISHED else UNCOUNTED, time)
        elif event == MIGRATE_THREAD or self.threads.states[slot] != RUNNING:  # A running thread may be told to wake.
            self.threads.enter(slot, UNCOUNTED, time)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _field(self, at: cython.longlong, event: cython.int, offset: cython.int, width: cython.int) -> cython.longlong:
        """Return a number in an event's payload, or 0 if this runtime's events are too short for it."""
        payload: cython.longlong = at + HEADER
        size: cython.longlong = self.sizes[event]
        if size == VARIABLE:
            size, payload = self._number(payload, 2), payload + 2
        return self._number(payload + offset, width) if offset + width <= size else 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.boundscheck(False)
    @cython.exceptval(-1, check=False)
    def _number(self, at: cython.longlong, width: cython.int) -> cython.longlong:
        """Return a big-endian number of up to four bytes."""
        if not 0 <= at <= len(self.data) - width:  # One check for all the bytes lets C load them at once.
            raise IndexError
        value: cython.longlong = 0
        index: cython.longlong
        for index in range(width):
            value = value << 8 | self.data[at + index]
        return value
