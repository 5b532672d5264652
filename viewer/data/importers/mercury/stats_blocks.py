"""Finds the blocks of report_stats among whatever else a program prints."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from viewer.data.reading.source import Chunk, Source

# A search for each is several times faster than one for them all.
_OPENING = re.compile(rb"\[(?:User time:|Time:(?=[ \t]*\+?\d{1,12}[.,]\d+s))")
_HEADING = re.compile(rb"Memory profile by (procedure|type)")
_OVERALL = re.compile(rb"Overall memory usage:([\d \t+.,cdelorsw]{0,200})")
_HEAD_END = re.compile(rb"\](?<=\d[ks]\])")
_LONGEST_HEAD = 4096
_LONGEST_LABEL = 200
_OPENINGS = (b"[User time:", b"Memory profile by procedure")
_NO_LABELS = (b"]", b"Memory profiling is not enabled.")


@dataclass(slots=True)
class StatsBlock:
    """A period block or a full report, or what is left of one."""

    line: int
    label: bytes = b""  # what the program printed just before it
    head: bytes | None = None  # the times and sizes, which only a period block has
    tables: dict[bytes, list[bytes]] = field(default_factory=dict)  # the text under each heading, in pieces
    overall: bytes | None = None
    closed: bool = False
    last: bool = False  # the file ends inside it

    @property
    def is_full_report(self) -> bool:
        if self.closed and self.overall is not None:
            return not self.overall.lstrip().startswith(b"+")
        return any(b"Procedure label" in piece for pieces in self.tables.values() for piece in pieces)


class _Scanner:
    """The state between chunks: the block and table that are still open, and the blocks that are done."""

    def __init__(self) -> None:
        self.open: StatsBlock | None = None
        self.table: list[bytes] | None = None
        self.label = b""
        self.done: list[StatsBlock] = []
        self.line = self.counted = 0  # the line at this offset of the chunk

    def scan(self, chunk: Chunk, *, whole_lines: bool) -> None:
        at, self.line, self.counted = 0, chunk.first_line, 0
        marks = [mark for kind in (_OPENING, _HEADING, _OVERALL) for mark in kind.finditer(chunk.data)]
        for mark in sorted(marks, key=re.Match.start):
            start, stop = mark.span()
            if self.table is None:
                self._text(chunk, at, start)
            else:
                self.table.append(chunk.data[at:start])
            at = stop
            if mark.re is _OVERALL:
                block = self.open or self._begin(chunk, start)
                block.overall, block.closed = mark[1], b"words" in mark[1]
                block.last = not whole_lines
                self._end()
            elif mark.re is _OPENING:
                block = self._begin(chunk, start)
                block.head, block.label, self.label = b"", self.label, b""
            else:
                fits = self.open and mark[1] not in self.open.tables and b"type" not in self.open.tables
                block = self.open if self.open and fits else self._begin(chunk, start)
                self.table = block.tables[mark[1]] = []
        if self.table is None:
            self._text(chunk, at, len(chunk.data))
        elif whole_lines:  # A row without its line end may have lost part of its name.
            self.table.append(chunk.data[at:])
        if not whole_lines and not self.open and not at and _starts_a_block(chunk.data.strip()):
            self._begin(chunk, 0)

    def _text(self, chunk: Chunk, start: int, stop: int) -> None:
        """Read text outside the tables: a block's head, or the program's own output."""
        data = chunk.data
        if self.open and self.open.head is not None:
            end = _HEAD_END.search(data, start, stop)
            self.open.head = (self.open.head + data[start : end.end() if end else stop])[:_LONGEST_HEAD]
            if not end:
                return
            self.open.closed, start = True, end.end()
            self._end()
        text = data[start:stop].rstrip()
        if (orphan := text.find(b"#GCs:")) >= 0:  # A block whose opening is lost.
            self._begin(chunk, start + orphan)
            self._end()
            text = text.rpartition(b"#GCs:")[2].partition(b"\n")[2]
        line = text[text.rfind(b"\n") + 1 :].strip()
        if line and line not in _NO_LABELS:
            self.label = line[:_LONGEST_LABEL]

    def _begin(self, chunk: Chunk, offset: int) -> StatsBlock:
        self._end()
        self.line += chunk.data.count(b"\n", self.counted, offset)
        self.open, self.counted = StatsBlock(self.line), offset
        return self.open

    def _end(self) -> None:
        if self.open:
            self.done.append(self.open)
        self.open = self.table = None


def _starts_a_block(line: bytes) -> bool:
    return any(opening.startswith(part) for opening in _OPENINGS for part in (line, line[line.rfind(b"[") :]))


def batches(source: Source) -> Iterator[list[StatsBlock]]:
    """Yield the blocks, a few thousand at a time."""
    scanner = _Scanner()
    for chunk in source.chunks():
        scanner.scan(chunk, whole_lines=chunk.first_line != source.open_line)
        yield scanner.done
        scanner.done = []
    if scanner.open:
        scanner.open.last = True
        yield [scanner.open]
