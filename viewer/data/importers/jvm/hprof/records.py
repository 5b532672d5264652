"""A dump's blocks, with the records in each."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from viewer.data.arrays import Array
from viewer.data.errors import Unreadable
from viewer.data.importers.jvm.hprof.header import HEADER_BYTES, read_header
from viewer.data.kernels.hprof_records import Framer
from viewer.data.reading.source import Source


class RecordBlock(NamedTuple):
    """Some bytes of the file, and for each record in them its tag and the bounds of its body."""

    data: bytes
    tags: Array
    starts: Array
    stops: Array


class RecordStream:
    """One reading of a dump. Whether that is cut off or damaged is known once all blocks have been taken."""

    def __init__(self, source: Source) -> None:
        blocks = source.blocks()
        first = next(blocks, b"")
        if len(first) < HEADER_BYTES:
            raise Unreadable("this heap dump is cut off in its header.")
        self.id_bytes, self.epoch_seconds = read_header(first)
        if self.id_bytes not in (4, 8):
            raise Unreadable("the header of this heap dump is damaged. Fetch the file again.")
        self._blocks = chain([first[HEADER_BYTES:]], blocks)
        self._framer = Framer(self.id_bytes)
        self._rest = b""

    def __iter__(self) -> Iterator[RecordBlock]:
        for piece in self._blocks:
            data = self._rest + piece
            table, used = self._framer.frame(data)
            self._rest = data[used:]
            yield RecordBlock(data, tags=table[0], starts=table[1], stops=table[2])

    @property
    def is_cut(self) -> bool:
        framer = self._framer
        return bool(self._rest or framer.body_left or framer.segment_left or framer.awaits_end)

    @property
    def is_damaged(self) -> bool:
        return bool(self._framer.is_damaged)
