"""Finds the blocks of report_stats among whatever else a program prints."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from viewer.data.reading.source import Chunk, Source

_LANDMARK = re.compile(
    rb"\[User time:|\[Time:(?=[ \t]*\+?\d{1,12}[.,]\d+s)|Memory profile by (procedure|type)"
    rb"|Overall memory usage:([^\n\[]{0,200})"
)
_HEAD_END = re.compile(rb"[ks](?<=\d.)[ \t]*\]")
_LONGEST_HEAD = 4096
_LONGEST_LABEL = 200
_OPENINGS = (b"[User time:", b"Memory profile by procedure")
_NO_LABELS = (b"]", b"Memory profiling is not enabled.")


@dataclass(slots=True)
class Block:
    """A period block or a full report, or what is left of one."""

    chunk: Chunk
    offset: int
    label: bytes = b""  # what the program printed just before it
    head: bytes | None = None  # the times and sizes, which only a period block has
    tables: dict[bytes, list[bytes]] = field(default_factory=dict)  # the text under each heading, in pieces
    overall: bytes | None = None
    closed: bool = False
    last: bool = False  # the file ends inside it

    @property
    def line(self) -> int:
        return self.chunk.line_at(self.offset)


class _Scanner:
    def __init__(self) -> None:
        self.open: Block | None = None
        self.table: list[bytes] | None = None
        self.label = b""
        self.done: list[Block] = []

    def scan(self, chunk: Chunk, *, whole_lines: bool) -> None:
        at = 0
        for mark in _LANDMARK.finditer(chunk.data):
            self._text(chunk, at, mark.start())
            at = mark.end()
            heading, overall = mark.groups()
            if overall is not None:
                block = self.open or self._begin(chunk, mark.start())
                block.overall, block.closed = overall, overall.rstrip().endswith(b"words")
                block.last = not whole_lines
                self._end()
            elif heading is None:
                block = self._begin(chunk, mark.start())
                block.head, block.label, self.label = b"", self.label, b""
            else:
                fits = self.open and heading not in self.open.tables and b"type" not in self.open.tables
                block = self.open if self.open and fits else self._begin(chunk, mark.start())
                self.table = block.tables[heading] = []
        # A row without its line end may have lost part of its name.
        if whole_lines or self.table is None:
            self._text(chunk, at, len(chunk.data))
        if not whole_lines and not self.open and not at and _starts_a_block(chunk.data.strip()):
            self._begin(chunk, 0)

    def _text(self, chunk: Chunk, start: int, stop: int) -> None:
        data = chunk.data
        if self.table is not None:
            self.table.append(data[start:stop])
            return
        if self.open and self.open.head is not None:
            end = _HEAD_END.search(data, start, min(stop, start + _LONGEST_HEAD))
            self.open.head = (self.open.head + data[start : end.end() if end else stop])[:_LONGEST_HEAD]
            if not end:
                return
            self.open.closed, start = True, end.end()
            self._end()
        text = data[start:stop].rstrip()
        if b"#GCs:" in text:  # A block whose opening is lost.
            self.done.append(Block(chunk, start + text.find(b"#GCs:")))
            text = text.rpartition(b"#GCs:")[2].partition(b"\n")[2]
        line = text[text.rfind(b"\n") + 1 :].strip()
        if line and line not in _NO_LABELS:
            self.label = line[:_LONGEST_LABEL]

    def _begin(self, chunk: Chunk, offset: int) -> Block:
        self._end()
        self.open = Block(chunk, offset)
        return self.open

    def _end(self) -> None:
        if self.open:
            self.done.append(self.open)
        self.open = self.table = None


def _starts_a_block(line: bytes) -> bool:
    return any(opening.startswith(part) for opening in _OPENINGS for part in (line, line[line.rfind(b"[") :]))


def blocks(source: Source) -> Iterator[Block]:
    scanner = _Scanner()
    for chunk in source.chunks():
        scanner.scan(chunk, whole_lines=chunk.first_line != source.open_line)
        yield from scanner.done
        scanner.done = []
    if scanner.open:
        scanner.open.last = True
        yield scanner.open
