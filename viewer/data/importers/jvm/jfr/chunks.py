"""Split a recording into its chunks, and find each one's records, types and constant pools.

    header (68 bytes) | events, checkpoints and metadata, in any order

A chunk is complete in itself: its type ids and the keys of its pools mean nothing in any other. A checkpoint adds
entries to the pools, and events use keys before they are defined.
"""

import struct
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from viewer.data.arrays import Array
from viewer.data.errors import Unreadable
from viewer.data.importers.jvm.jfr.cursor import Cursor, Damaged
from viewer.data.importers.jvm.jfr.metadata import KEY_AND_OFFSET, Type, layout_of, read_types
from viewer.data.kernels.jfr_records import Decoder
from viewer.data.model.recording import Recording
from viewer.data.reading.limits import WHOLE_FILE_BYTES

MAGIC = b"FLR\0"

_HEADER = struct.Struct(">4sH2x7qB3x")
_RECORDS_PER_PROBE = 101
_CHECKPOINT = 1  # as a record's type


class ChunkHeader(NamedTuple):
    """The fixed fields at the start of a chunk."""

    magic: bytes
    major_version: int
    size: int
    last_checkpoint: int
    metadata: int
    start_nanoseconds: int  # since 1970
    duration_nanoseconds: int
    start_ticks: int
    ticks_per_second: int
    state: int  # 0 once the chunk is finished

    @property
    def is_valid(self) -> bool:
        has_times = self.ticks_per_second > 0 and self.start_nanoseconds >= 0 and self.duration_nanoseconds >= 0
        return self.magic == MAGIC and has_times and _HEADER.size <= self.metadata < self.size


class ConstantPool(NamedTuple):
    """Where in a chunk the value for each key of one type lies."""

    keys: Array  # sorted
    offsets: Array  # of their values

    def find(self, keys: Array) -> Array:
        """Return the offset of each key's value, and 0 for a key that the pool lacks, which means null."""
        if not len(self.keys):
            return np.zeros(len(keys), np.int32)
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.offsets[places], 0)


class JfrChunk:
    """Raises `Damaged` if its metadata is. Any other damage only sets `is_damaged`."""

    def __init__(self, header: ChunkHeader, data: bytes, offset: int) -> None:
        self.header, self.data = header, data
        self.offset = offset  # in the file
        self.is_damaged = False
        self.decoder = Decoder(data)
        cursor = self._open_record(header.metadata)[1]
        cursor.varint()  # the id of this version of the metadata
        self.types = read_types(data[cursor.at : header.metadata + Cursor(data, header.metadata).varint()])
        self.type_named = {declared.name: declared for declared in self.types.values()}
        self.record_types, self.record_starts, self.record_stops = self._find_records()
        self._usual_type = int(np.median(self.record_types[::_RECORDS_PER_PROBE])) if len(self.record_types) else -1
        self._other_records = np.flatnonzero(self.record_types != self._usual_type)
        self._entries: dict[Type, list[Array]] = defaultdict(list)
        self._pools: dict[Type, ConstantPool] = {}
        for record in np.flatnonzero(self.record_types == _CHECKPOINT).tolist():
            try:
                self._read_checkpoint(int(self.record_starts[record]), int(self.record_stops[record]))
            except (Damaged, KeyError):
                self.is_damaged = True

    @property
    def start(self) -> float:
        """In seconds since 1970."""
        return self.header.start_nanoseconds / 1e9

    @property
    def stop(self) -> float:
        return self.start + self.header.duration_nanoseconds / 1e9

    def dates(self, ticks: Array) -> Array:
        """Return these readings of the chunk's clock in seconds since 1970."""
        return np.asarray((ticks - self.header.start_ticks) / self.header.ticks_per_second + self.start)

    def records_of(self, of: Type) -> Array:
        """Return the rows of one type's records. Nearly all are often of one type, which other searches pass over."""
        if of.id == self._usual_type:
            return np.flatnonzero(self.record_types == of.id)
        return np.asarray(self._other_records[self.record_types[self._other_records] == of.id])

    def pool(self, of: Type) -> ConstantPool:
        if of not in self._pools:
            entries = np.concatenate([np.zeros(0, np.int32), *self._entries[of]])
            stops = np.full(len(entries), len(self.data), np.int32)
            cells = self.decoder.fields(KEY_AND_OFFSET.data, 2, entries.data, stops.data)[0]
            keys, first = np.unique(cells[:, 0], return_index=True)
            self._pools[of] = ConstantPool(keys, cells[first, 1].astype(np.int32))
        return self._pools[of]

    def _open_record(self, at: int) -> tuple[int, Cursor]:
        """Return the type of a checkpoint or of metadata, and a cursor after its start time and duration."""
        cursor = Cursor(self.data, at)
        _size, record_type, _start, _duration = (cursor.varint() for _ in range(4))
        return record_type, cursor

    def _find_records(self) -> list[Array]:
        """Return each record's type, start and stop. After a damaged record, go on at the next checkpoint."""
        *columns, end = self.decoder.records(_HEADER.size)
        parts = [columns]
        if end < len(self.data):
            self.is_damaged = True
            for checkpoint in self._chained_checkpoints():
                if checkpoint > end:
                    *columns, end = self.decoder.records(checkpoint)
                    parts.append([column.copy() for column in columns])
        return [np.concatenate(column) for column in zip(*parts, strict=True)]

    def _chained_checkpoints(self) -> list[int]:
        """Return their offsets in order. The header points to the last, and each to the one before."""
        offsets, at = [], self.header.last_checkpoint
        with suppress(Damaged):
            while (record := self._open_record(at))[0] == _CHECKPOINT:
                offsets.append(at)
                if (distance := record[1].varint()) >= 0:
                    break
                at += distance
        return offsets[::-1]

    def _read_checkpoint(self, start: int, stop: int) -> None:
        cursor = Cursor(self.data, start, stop)
        _start, _duration, _distance, _flags = cursor.varint(), cursor.varint(), cursor.varint(), cursor.byte()
        for _ in range(cursor.count()):
            of, count = self.types[cursor.varint()], cursor.count()
            starts, counts = np.array([cursor.at], np.int32), np.array([count], np.int64)
            entries, cursor.at = self.decoder.items(layout_of(of, with_key=True).data, starts.data, counts.data, stop)
            if not cursor.at:
                raise Damaged
            self._entries[of].append(entries)


def chunks(blocks: Iterator[bytes], recording: Recording[Any]) -> Iterator[JfrChunk]:
    """Yield the chunks that can be read, and list a problem for the others."""
    waiting, offset = bytearray(), 0

    def has(size: int) -> bool:
        while len(waiting) < size and (block := next(blocks, None)) is not None:
            waiting.extend(block)
        return len(waiting) >= size

    while has(1):
        place = f"offset {offset}"
        header = ChunkHeader(*_HEADER.unpack_from(waiting)) if has(_HEADER.size) else None
        if header and not offset:
            _refuse_if_foreign(header)
        if header and not (header.is_valid and header.size <= WHOLE_FILE_BYTES):
            recording.problem("A chunk's header is damaged, so the rest of the recording is lost.", place)
            return
        if not (header and has(header.size)):
            message = "The recording ends inside a chunk. Its events are lost, since their names come last."
            recording.problem(message, place, unfinished=True)
            return
        data = bytes(memoryview(waiting)[: header.size])
        del waiting[: header.size]
        try:
            yield JfrChunk(header, data, offset)
        except Damaged:
            recording.problem("A chunk's metadata is damaged, so its events are lost.", place)
        offset += header.size
        if header.state:
            message = "The JVM was still writing this recording, so its last second or so is missing."
            recording.problem(message, f"offset {offset}", unfinished=True)
            return


def _refuse_if_foreign(header: ChunkHeader) -> None:
    if header.major_version == 0:
        raise Unreadable("this flight recording is in the closed format of Oracle's JDK 7 and 8. Use Mission Control.")
    if header.magic == MAGIC and header.size > WHOLE_FILE_BYTES and header.is_valid:
        raise Unreadable(f"its first chunk is larger than the limit of {WHOLE_FILE_BYTES >> 30} GiB.")
