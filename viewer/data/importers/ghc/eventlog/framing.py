"""Split an eventlog into events, by the file's own table of sizes."""

import re
import struct
from collections.abc import Iterator
from itertools import chain

import numpy as np

from viewer.data.arrays import Array
from viewer.data.errors import Unreadable
from viewer.data.importers.ghc.eventlog.events import HEADER, VARIABLE, Event, Events, unaligned
from viewer.data.importers.ghc.eventlog.lanes import STOP, Lanes
from viewer.data.model.recording import Recording

NO_CAPABILITY = 0xFFFF
_END = 0xFFFF
_BATCH_BYTES = 16 << 20
_MARKER_BYTES = 24
_BLOCK_MARKER = re.compile(rb"(?s)\0\x12(?=(\0.{7})(\0.{3})(\0.{7})..)")
_SIX_STRINGS = re.compile(rb"(?s).{8}(?:[^\0]*\0){6}")


def read_header(data: bytes) -> tuple[dict[int, int], int]:
    """The payload size of each event id, and where the events start."""
    sizes, at = {}, 8
    try:
        while data[at : at + 4] == b"etb\0":
            event, size, length = struct.unpack_from(">HHI", data, at + 4)
            (extra,) = struct.unpack_from(">I", data, at + 12 + length)
            at += 16 + length + extra
            if data[at : at + 4] != b"ete\0":
                break
            sizes[event], at = size, at + 4
    except struct.error:
        pass
    if data[at : at + 12] != b"hetehdredatb":
        if b"hetehdredatb" not in data:
            raise Unreadable("this eventlog is cut off in its header. The program was killed before it wrote events.")
        raise Unreadable(
            "this eventlog's header is damaged, as when a transfer in text mode changes line ends. "
            "Copy it again as a binary file."
        )
    if sizes.get(0) == 8:  # GHC 6.12 declares sizes that it does not write.
        sizes |= {event: max(sizes[event] - 4, 0) for event in (*range(7), 8, 15) if event in sizes} | {17: 2}
    return sizes, at + 12


class Framer:
    """The walk from event to event. It takes lanes as shortcuts, and sees to blocks, quirks and damage itself."""

    def __init__(self, recording: Recording, blocks: Iterator[bytes]) -> None:
        self._recording = recording
        first = next(blocks, b"")
        self.sizes, self._offset = read_header(first)
        self._blocks = chain([first[self._offset :]], blocks)
        self._lengths = np.full(1 << 16, STOP, int)
        for event, size in self.sizes.items():
            self._lengths[event] = VARIABLE if size == VARIABLE else HEADER + size
        self._lengths[[Event.BLOCK, Event.INFO_TABLE, _END]] = STOP
        self._capability, self._block_end = NO_CAPABILITY, 0
        self._lost = self.finished = False

    def batches(self) -> Iterator[Events]:
        data = b""
        for block in chain(self._blocks, [b""]):
            data += block
            if len(data) >= _BATCH_BYTES or not block:
                events, used = self._walk(data)
                yield events
                data, self._offset = data[used:], self._offset + used
        if not self.finished:
            self._recording.problem(
                "The eventlog has no end mark, so the program did not finish. Events that were still in its buffers "
                "are missing; --eventlog-flush-interval=1 loses fewer.",
                f"offset {self._offset}",
                unfinished=True,
            )

    def _walk(self, data: bytes) -> tuple[Events, int]:
        lanes = Lanes(data, self._lengths)
        proved: list[int] = []
        single: list[int] = []
        changes = [(0, self._capability)]
        at, block_end = 0, self._block_end - self._offset
        while at + 2 <= len(data) and not self.finished:
            if self._lost:
                at, block_end = self._resume(data, at), -1
                if self._lost:
                    break
            if at == block_end:
                changes.append((at, NO_CAPABILITY))
            lane, following = lanes.shortcuts.get(at, (0, at))
            if following > at and not at < block_end < following:
                proved.append(lane)
                at = following
                continue
            event = data[at] << 8 | data[at + 1]
            if event == _END and at + 2 >= block_end:
                self.finished = True
                if data[at + 2 :].strip(b"\0\r\n"):
                    self._recording.problem("Data after the end mark is ignored.", f"offset {self._offset + at}")
                break
            following = self._after(data, at, event) if event in self.sizes else at
            if following == at or at < block_end < following:
                self._lose(at)
            elif following > len(data):
                break
            elif event == Event.BLOCK and following - at >= _MARKER_BYTES:
                size, _, capability = struct.unpack_from(">IQH", data, at + HEADER)
                changes.append((at, capability))
                at, block_end = following, at + size
            else:
                single.append(at)
                at = following
        self._capability, self._block_end = changes[-1][1], self._offset + block_end
        return self._events(data, [np.array(single, int), *lanes.events(proved)], changes), at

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

    def _lose(self, at: int) -> None:
        self._lost = True
        message = "An event is damaged. The rest of its block is skipped, so collections or samples may be missing."
        self._recording.problem(message, f"offset {self._offset + at}")

    def _resume(self, data: bytes, at: int) -> int:
        for marker in _BLOCK_MARKER.finditer(data, at + 1):
            start, size, stop = map(int.from_bytes, marker.groups())
            if 0 < start <= stop < 1 << 52 and size >= _MARKER_BYTES:
                self._lost = False
                return marker.start()
        self.finished = data.endswith(b"\xff\xff") and len(data) < _BATCH_BYTES
        return max(at, len(data) - _MARKER_BYTES - 1)

    def _events(self, data: bytes, found: list[Array], changes: list[tuple[int, int]]) -> Events:
        at = np.sort(np.concatenate(found).astype(np.int32)).astype(int)
        places, capabilities = zip(*changes, strict=True)
        counts = np.diff(np.searchsorted(at, places), append=len(at))
        ids = unaligned(data, 2)[at].astype(np.uint16)
        return Events(data, self.sizes, at, ids, np.repeat(np.array(capabilities, np.uint16), counts))
