"""Split an eventlog into events, by the file's own table of sizes."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.ghc.eventlog.events import HEADER, NEVER, VARIABLE, Event, Events, unaligned
from viewer.data.importers.ghc.eventlog.header import read_header
from viewer.data.importers.ghc.eventlog.lanes import STOP, Lanes
from viewer.data.model.recording import Recording

NO_CAPABILITY = 0xFFFF
_END = 0xFFFF
_BATCH_BYTES = 16 << 20
_MARKER_BYTES = 24
_BLOCK_MARKER = re.compile(rb"(?s)\0\x12(?=(\0.{7})(\0.{3})(\0.{7})..)")
_SIX_STRINGS = re.compile(rb"(?s).{8}(?:[^\0]*\0){6}")


TORN = (
    "Two events are written into each other, as GHC's timer can do when it samples during a census. "
    "They are left out, so a band of one census may be missing."
)
_SKIPPED = "An event is damaged. The rest of its block is skipped, so collections or samples may be missing."
_LONGEST_TEAR = 4096  # bytes
_SOUND_IN_A_ROW = 3  # events that show where a tear ends
_SLACK = 1_000_000  # nanoseconds


@dataclass
class _State:
    """Where the walk stands between two batches. Offsets are in the file."""

    offset: int
    capability: int = NO_CAPABILITY
    block_end: int = 0
    latest: int = NEVER  # when its block was closed, which no event in it can be after
    lost: bool = False
    finished: bool = False


class _Stretch(NamedTuple):
    at: int
    capability: int
    latest: int


class Framer:
    """The walk from event to event. It takes lanes as shortcuts, and sees to blocks, quirks and damage itself."""

    def __init__(self, recording: Recording, blocks: Iterator[bytes]) -> None:
        self._recording = recording
        first = next(blocks, b"")
        self.sizes, start = read_header(first)
        self._blocks = chain([first[start:]], blocks)
        self._lengths = np.full(1 << 16, STOP, int)
        for event, size in self.sizes.items():
            self._lengths[event] = VARIABLE if size == VARIABLE else HEADER + size
        self._lengths[[Event.BLOCK, Event.INFO_TABLE, _END]] = STOP
        self._state = _State(start)
        self._faults: list[tuple[str, int]] = []  # of the batch in hand

    @property
    def finished(self) -> bool:
        return self._state.finished

    def batches(self) -> Iterator[Events]:
        data = b""
        for block in chain(self._blocks, [b""]):
            data += block
            if len(data) >= _BATCH_BYTES or not block:
                events, used = self._batch(data)
                yield events
                data = data[used:]
                self._state.offset += used
        if not self.finished:
            self._recording.problem(
                "The eventlog has no end mark, so the program did not finish. Events that were still in its buffers "
                "are missing. --eventlog-flush-interval=1 loses fewer, but only use it with -threaded: "
                "otherwise it corrupts the eventlog.",
                f"offset {self._state.offset}",
                unfinished=True,
            )

    def _batch(self, data: bytes) -> tuple[Events, int]:
        """A shortcut steps over a torn event unawares, so a batch that shows any is walked again with care.

        Only the timer tears events, and runtimes that log no time samples may write theirs out of order.
        """
        lanes, before = Lanes(data, self._lengths), replace(self._state)
        events, used, stretches = self._walk(data, lanes, careful=False)
        if Event.TIME_SAMPLE in self.sizes and (self._faults or _has_untimely_events(events, stretches)):
            self._state = before
            events, used, _ = self._walk(data, lanes, careful=True)
        for message, at in self._faults:
            self._recording.problem(message, f"offset {self._state.offset + at}")
        return events, used

    def _walk(self, data: bytes, lanes: Lanes, *, careful: bool) -> tuple[Events, int, list[_Stretch]]:
        state, self._faults = self._state, []
        proved: list[int] = []
        single: list[int] = []
        stretches = [_Stretch(0, state.capability, state.latest)]
        at, block_end = 0, state.block_end - state.offset
        while at + 2 <= len(data) and not state.finished:
            if state.lost:
                at, block_end = self._resume(data, at), -1
                if state.lost:
                    break
            if at == block_end:
                stretches.append(_Stretch(at, NO_CAPABILITY, NEVER))
            # Only the buffer that all threads share can be torn.
            checked = careful and stretches[-1].capability == NO_CAPABILITY and at < block_end
            lane, following = (0, at) if checked else lanes.shortcuts.get(at, (0, at))
            if following > at and not at < block_end < following:
                proved.append(lane)
                at = following
                continue
            event = data[at] << 8 | data[at + 1]
            if event == _END and at + 2 >= block_end:
                state.finished = True
                if data[at + 2 :].strip(b"\0\r\n"):
                    self._faults.append(("Data after the end mark is ignored.", at))
                break
            following = self._after(data, at, event) if event in self.sizes else at
            untimely = (
                checked and at + HEADER <= len(data) and _time_at(data, at) not in _times(data, single, stretches[-1])
            )
            if following == at or at < block_end < following or untimely:
                at = self._recover(data, at, single if checked else [], stretches[-1], block_end)
            elif following > len(data):
                break
            elif event == Event.BLOCK and following - at >= _MARKER_BYTES:
                size, closed, capability = struct.unpack_from(">IQH", data, at + HEADER)
                stretches.append(_Stretch(at, capability, closed or NEVER))
                at, block_end = following, at + size
            else:
                single.append(at)
                at = following
        _, state.capability, state.latest = stretches[-1]
        state.block_end = state.offset + block_end
        return self._events(data, [np.array(single, int), *lanes.events(proved)], stretches), at, stretches

    def _after(self, data: bytes, at: int, event: int) -> int:
        size, start = self.sizes[event], at + HEADER
        if size != VARIABLE:
            return start + size
        if start + 2 > len(data):
            return start + 2
        stop = start + 2 + (data[start] << 8 | data[start + 1])
        # Recent runtimes declare one byte more for an info table than they write.
        strings = _SIX_STRINGS.match(data, start + 2, stop) if event == Event.INFO_TABLE else None
        return stop - 1 if strings and strings.end() == stop - 1 else stop

    def _recover(self, data: bytes, at: int, checked: list[int], block: _Stretch, block_end: int) -> int:
        """Where to go on after damage: at the end of a tear, or else from here to the next block."""
        if checked and checked[-1] >= block.at:
            torn, times = checked[-1], _times(data, checked, block)
            for start in range(torn + 1, min(at + _LONGEST_TEAR, block_end + 1, len(data))):
                if self._is_sound(data, start, block_end, times):
                    # The tear may begin inside it. The bounds of a census hold nothing but their time, which is sound.
                    if int.from_bytes(data[torn : torn + 2]) not in (Event.SAMPLE_BEGIN, Event.SAMPLE_END):
                        checked.pop()
                    self._faults.append((TORN, torn))
                    return start
        self._state.lost = True
        self._faults.append((_SKIPPED, at))
        return at

    def _is_sound(self, data: bytes, at: int, block_end: int, times: range) -> bool:
        for _ in range(_SOUND_IN_A_ROW):
            if at == block_end:
                break
            event = int.from_bytes(data[at : at + 2])
            if at > block_end or event not in self.sizes or _time_at(data, at) not in times:
                return False
            at = self._after(data, at, event)
        return True

    def _resume(self, data: bytes, at: int) -> int:
        for marker in _BLOCK_MARKER.finditer(data, at + 1):
            start, size, stop = map(int.from_bytes, marker.groups())
            if 0 < start <= stop < NEVER and size >= _MARKER_BYTES:
                self._state.lost = False
                return marker.start()
        self._state.finished = data.endswith(b"\xff\xff") and len(data) < _BATCH_BYTES
        return max(at, len(data) - _MARKER_BYTES - 1)

    def _events(self, data: bytes, found: list[Array], stretches: list[_Stretch]) -> Events:
        at = np.sort(np.concatenate(found).astype(np.int32)).astype(int)
        places, capabilities, _ = zip(*stretches, strict=True)
        counts = np.diff(np.searchsorted(at, places), append=len(at))
        ids = unaligned(data, 2)[at].astype(np.uint16)
        return Events(data, self.sizes, at, ids, np.repeat(np.array(capabilities, np.uint16), counts))


def _time_at(data: bytes, at: int) -> int:
    return int.from_bytes(data[at + 2 : at + HEADER])


def _times(data: bytes, before: list[int], block: _Stretch) -> range:
    """When the next event of the shared buffer can be. Its events are written in order, or very nearly."""
    last = _time_at(data, before[-1]) if before and before[-1] >= block.at else 0
    return range(last // 2 - _SLACK, block.latest + 1)


def _has_untimely_events(events: Events, stretches: list[_Stretch]) -> bool:
    """The test of `_times`, for a whole batch at once."""
    bounds = np.searchsorted(events.at, [*(stretch.at for stretch in stretches), len(events.data)]).tolist()
    for stretch, first, stop in zip(stretches, bounds, bounds[1:], strict=False):
        if stretch.capability == NO_CAPABILITY and first < stop:
            times = events.where(np.arange(first, stop)).nanoseconds()
            if times.max() > stretch.latest or (times[1:] < times[:-1] / 2 - _SLACK).any():
                return True
    return False
