"""One input file, as clean text or as raw bytes."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, starmap
from pathlib import Path

import numpy as np

from viewer.data.errors import Unreadable
from viewer.data.reading import csv_records, json_records, limits, text, unpack
from viewer.data.reading.prefixes import Prefixes
from viewer.data.reading.records import Record

_GLANCE_BYTES = 256 << 10  # show whether a file is made of records


@dataclass(frozen=True)
class Chunk:
    """Whole lines, each ending in LF."""

    data: bytes
    first_line: int

    def line_at(self, offset: int) -> int:
        """Return the number in the file of the line that holds this offset of `data`."""
        return self.first_line + self.data.count(b"\n", 0, offset)


class Source:
    """A file, or the parts of a rotated log in order. Each method reads it from the start.

    Text arrives decompressed, with LF line ends, and without byte order marks, colour codes or NULs. It is taken out
    of a log collector's JSON or CSV, and given its format's `line_start`, it also loses the collector's prefixes. It
    stays bytes: decode labels with `text.decode`. `advance` hears of progress in bytes, `report` of damage.
    """

    def __init__(
        self,
        parts: Sequence[Path],
        advance: Callable[[int], None] = lambda _: None,
        report: Callable[[str, int | None], None] = lambda *_: None,
        line_start: re.Pattern[bytes] | None = None,
    ) -> None:
        self.parts = parts
        self.path = parts[0]
        self._line_start = line_start
        self._advance = advance
        self._report = report
        #: The number of the last line if it lacked its line end, and so may be cut. Set before that line is yielded.
        self.open_line: int | None = None

    def quietly(self) -> "Source":
        """Return the same text for a look ahead, which reports neither progress nor damage."""
        return Source(self.parts, line_start=self._line_start)

    def blocks(self) -> Iterator[bytes]:
        """Yield the bytes of a binary format."""
        return self._blocks(self.path)

    def chunks(self) -> Iterator[Chunk]:
        """Yield the text a few megabytes at a time. A last line without its end gets one, and a chunk of its own."""
        return self._chunks(self.pieces())

    def _chunks(self, pieces: Iterator[bytes]) -> Iterator[Chunk]:
        line, rest, self.open_line = 1, b"", None
        for piece in pieces:
            end = piece.rfind(b"\n") + 1
            if not end:
                rest += piece
                if len(rest) > limits.LINE_BYTES:
                    raise Unreadable(f"line {line:,} is longer than the limit of {limits.LINE_BYTES >> 20} MiB.")
                continue
            chunk = Chunk(rest + piece[:end], line)
            yield chunk
            line += int(np.count_nonzero(np.frombuffer(chunk.data, np.uint8) == ord("\n")))
            rest = piece[end:]
        if rest.strip():
            self.open_line = line
            yield Chunk(rest + b"\n", line)

    def lines(self) -> Iterator[tuple[int, bytes]]:
        """Yield each line with its number, and without its end."""
        for chunk in self.chunks():
            yield from enumerate(chunk.data[:-1].split(b"\n"), chunk.first_line)

    def whole(self) -> bytes:
        """Return all the text at once."""
        return _joined(self.pieces())

    def whole_binary(self) -> bytes:
        """Return all the bytes of a binary format at once."""
        return _joined(self.blocks())

    def pieces(self) -> Iterator[bytes]:
        """Yield the text, broken at line ends except inside lines of several megabytes."""
        for part in self.parts:
            prefixes = Prefixes(self._line_start) if self._line_start else None
            pieces, records = self._opened(part)
            if records:
                pieces = (b"".join(record.text + b"\n" for record in batch) for batch in _batched(records))
            yield from prefixes.strip_pieces(pieces) if prefixes else pieces

    def plain_pieces(self) -> Iterator[bytes]:
        """Yield the text with all that a log collector added to it."""
        return chain.from_iterable(map(self._plain_pieces, self.parts))

    def has_records(self) -> bool:
        """Return whether the text is inside a log collector's JSON or CSV."""
        return any(self._opened(part)[1] for part in self.parts)

    def records(self) -> Iterator[list[Record]]:
        """Yield a log collector's records a few megabytes at a time. Without any, each line is one, with its prefix."""
        for part in self.parts:
            pieces, records = self._opened(part)
            if records:
                yield from _batched(records)
                continue
            for chunk in self._chunks(pieces):
                yield list(starmap(Record, enumerate(chunk.data[:-1].split(b"\n"), chunk.first_line)))

    def line_in_file(self, line: int) -> int:
        """Return where in the file a line of the text stands."""
        return line

    def _opened(self, part: Path) -> tuple[Iterator[bytes], Iterator[Record] | None]:
        """Return a part's text, and its records if it is made of any. Only one of the two can be read."""
        rest = self._plain_pieces(part)
        if (first := next(rest, None)) is None:
            return rest, None
        glance, pieces = first[:_GLANCE_BYTES], chain([first], rest)
        if json_records.is_document_of_records(glance):
            return pieces, json_records.document_records(text.decode(_joined(pieces)), self._line_start, self._report)
        if json_records.are_json_lines(glance, self._line_start):
            return pieces, json_records.json_line_records(_lines(pieces), self._line_start, self._report)
        if table := csv_records.table_layout(glance):
            return pieces, csv_records.csv_records(_lines(pieces), table, self._report)
        return pieces, None

    def _plain_pieces(self, part: Path) -> Iterator[bytes]:
        for piece in _at_line_ends(text.as_utf8(self._blocks(part))):
            yield text.plain_lines(self._without_nuls(piece) if b"\0" in piece else piece)

    def _blocks(self, part: Path) -> Iterator[bytes]:
        return unpack.blocks(part, self._advance, lambda message: self._report(message, None))

    def _without_nuls(self, piece: bytes) -> bytes:
        self._report("NUL bytes stand where text should be, as after a log rotation; what was there is lost.", None)
        # A line end keeps the numbers on either side of the hole apart.
        return re.sub(rb"\0+", b"\n", piece)


def has_near_start(path: Path, sign: re.Pattern[bytes]) -> bool:
    """Return whether a file can be read, and has a sign in the first piece of its text."""
    try:
        return bool(sign.search(next(Source([path]).pieces(), b"")))
    except Unreadable:
        return False


def _lines(pieces: Iterator[bytes]) -> Iterator[bytes]:
    rest = b""
    for piece in pieces:
        *lines, rest = (rest + piece).split(b"\n")
        if len(rest) > limits.LINE_BYTES:
            raise Unreadable(f"a record is longer than the limit of {limits.LINE_BYTES >> 20} MiB.")
        yield from lines
    if rest:
        yield rest


def _batched(records: Iterator[Record]) -> Iterator[list[Record]]:
    batch, size = [], 0
    for record in records:
        batch.append(record)
        size += len(record.text) + 1
        if size >= unpack.BLOCK_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _joined(pieces: Iterator[bytes]) -> bytes:
    kept, size = [], 0
    for piece in pieces:
        kept.append(piece)
        size += len(piece)
        if size > limits.WHOLE_FILE_BYTES:
            raise Unreadable(f"it is larger than the limit of {limits.WHOLE_FILE_BYTES >> 30} GiB for its format.")
    return b"".join(kept)


def _at_line_ends(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Yield the same bytes, cut again so that each block ends with a line, unless the line is longer than a block."""
    rest = b""
    for block in blocks:
        # A CR in the last two bytes may be half of a line end.
        end = block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -2) + 1
        if end or len(rest) >= unpack.BLOCK_BYTES:
            yield b"".join((rest, memoryview(block)[:end]))
            rest = b""
        rest += block[end:]
    if rest:
        yield rest
