"""A batch of events, with their fields read as columns."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from viewer.data.arrays import Array
from viewer.data.reading.columns import changes, following

VARIABLE = 0xFFFF
HEADER = 10  # id and time
_ID_WIDTH = 2
_LENGTH_WIDTH = 2  # A payload of variable size follows its length.


class Event:
    """The ids that are read here; the kernels have the others of collections and threads.

    They are plain numbers, since NumPy probes an enum with Python code, and swallows a Ctrl+C that lands there.
    """

    CREATE_THREAD = 0
    GC_START = 9
    GC_END = 10
    MESSAGE = 19
    RUNTIME = 29
    ARGUMENTS = 30
    THREAD_LABEL = 44
    HEAP_INFO = 52
    GC_STATS = 53
    MARKER = 58
    HEAP_PROFILE = 160
    COST_CENTRE = 161
    SAMPLE_BEGIN = 162
    STACK_SAMPLE = 163
    STRING_SAMPLE = 164
    SAMPLE_END = 165
    BIOGRAPHY_BEGIN = 166
    TIME_SAMPLE = 167
    TIME_PROFILE = 168
    INFO_TABLE = 169
    MARK_BEGIN = 200
    MARK_END = 201
    SYNC_BEGIN = 202
    SYNC_END = 203
    SWEEP_BEGIN = 204
    SWEEP_END = 205
    TICKY_COUNTER = 210
    TICKY_SAMPLE = 211


def unaligned(data: bytes, width: int) -> Array:
    """The big-endian number that starts at each offset."""
    return np.ndarray((max(len(data) - width + 1, 0),), f">u{width}", data, strides=(1,))


@dataclass
class Events:
    """In file order. `sizes` are the payload sizes of the file's own table."""

    data: bytes
    sizes: dict[int, int]
    at: Array
    id: Array
    capability: Array

    def __len__(self) -> int:
        return len(self.at)

    def for_a_kernel(self) -> tuple[bytes, memoryview, memoryview, memoryview]:
        return self.data, self.at.data, self.id.data, self.capability.data

    def only(self, *ids: int) -> "Events":
        wanted = np.zeros(1 << 16, bool)
        wanted[list(ids)] = True
        return self.where(np.flatnonzero(wanted.take(self.id)))

    def where(self, rows: Array) -> "Events":
        return Events(self.data, self.sizes, self.at[rows], self.id[rows], self.capability[rows])

    def nanoseconds(self) -> Array:
        return np.asarray(unaligned(self.data, 8)[self.at + _ID_WIDTH], float)

    def latest(self) -> float:
        """The time of the last event, in seconds: each capability's last is its latest, or very nearly."""
        is_last_of_capability = following(changes(self.capability), True)
        last_events = self.where(np.flatnonzero(is_last_of_capability))
        return float(last_events.nanoseconds().max(initial=0)) / 1e9

    def field(self, event: int, place: slice) -> Array:
        """Return the number at one place of each payload, or NaN where this runtime's events are too short for it."""
        offset, width = place.start, place.stop - place.start
        size = self.sizes.get(event, 0)
        if size == VARIABLE:
            values = np.full(len(self), np.nan)
            held = unaligned(self.data, _LENGTH_WIDTH)[self.at + HEADER] >= offset + width
            values[held] = unaligned(self.data, width)[self.at[held] + HEADER + _LENGTH_WIDTH + offset]
            return values
        if size < offset + width:
            return np.full(len(self), np.nan)
        return np.asarray(unaligned(self.data, width)[self.at + HEADER + offset], float)

    def payloads(self, event: int, skip: int = 0) -> Iterator[bytes]:
        """Return each event's payload, without its first `skip` bytes."""
        start, size = self.at + HEADER, self.sizes.get(event, 0)
        stop = start + size
        if size == VARIABLE:
            stop = start + _LENGTH_WIDTH + unaligned(self.data, _LENGTH_WIDTH)[start]
            start = start + _LENGTH_WIDTH
        return map(self.data.__getitem__, map(slice, (start + skip).tolist(), stop.tolist()))

    def each(self, event: int) -> Iterator[tuple[float, bytes]]:
        """The time in seconds and the payload of each event of one rare kind."""
        of_kind = self.where(np.flatnonzero(self.id == event))
        return zip((of_kind.nanoseconds() / 1e9).tolist(), of_kind.payloads(event), strict=True)
