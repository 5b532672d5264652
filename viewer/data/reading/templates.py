"""Scan a long log into columns of numbers, with no Python step for each line.

A line's *template* is its text with each number replaced by a mark: `used = 128 in 0.5 s` gives `used = # in #. s`.
A log has millions of lines but few templates, so an importer classifies each template once, into a *line kind* of its
own choosing, and then works on columns.
"""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from viewer.data.arrays import Array, Interner, with_first
from viewer.data.reading.marked_text import DROPPED, NUMBER, MarkedText, marked_pieces
from viewer.data.reading.memo import memoized
from viewer.data.reading.source import Source

Kind = TypeVar("Kind", bound=Hashable)
#: Returns a template's line kind and the offset from which its numbers count, or None to skip such lines.
Classify = Callable[[bytes], tuple[Kind, int] | None]

_LONGEST_TEMPLATE = 1000  # Only the end of a longer one is classified, which bounds the cost of any pattern.
_TEMPLATES_CACHED = 20_000


def pattern(printed: bytes) -> re.Pattern[bytes]:
    """Compile a regex for templates, in which `%d` is a whole number, `%f` any number, and a space any blanks."""
    return re.compile(printed.replace(b"%d", rb"\x00").replace(b"%f", rb"\x00\.?").replace(b" ", rb"[ \t]+"))


@dataclass(frozen=True)
class Lines(Generic[Kind]):
    """The classified lines of a file, as a table with a row for each."""

    kinds: list[Kind]  # the distinct ones
    kind_index: Array
    line: Array  # its number in the file
    width: Array  # in bytes
    first_value: Array  # where its numbers start in `values`
    value_count: Array
    values: Array  # the numbers of all lines, one after the other
    decimals: Array  # the decimal places of each value
    open_line: int | None  # the file's last line, classified or not, if it lacks its line end and so may be cut
    open_template: bytes

    def __len__(self) -> int:
        return len(self.line)

    def kind(self, row: int) -> Kind:
        return self.kinds[int(self.kind_index[row])]

    def each(self, function: Callable[[Kind], Any], dtype: type = np.int32) -> Array:
        """Return a function of the line kind for every row, calling it once for each kind."""
        return np.array([function(kind) for kind in self.kinds], dtype).take(self.kind_index)

    def mask(self, test: Callable[[Kind], object]) -> Array:
        return self.each(test, bool)

    def number(self, rows: Array | slice, position: int | Array = 0) -> Array:
        """Return the number at this position, from 0, in each of these rows."""
        return np.asarray(self.values.take(np.add(self.first_value[rows], position)))

    def only(self, rows: Array | slice) -> "Lines[Kind]":
        columns = ("kind_index", "line", "width", "first_value", "value_count")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    @property
    def ends_open(self) -> bool:
        """Whether the last of these lines lacks its line end."""
        return bool(len(self) and self.line[-1] == self.open_line)


class _ScannedPiece(NamedTuple):
    """The classified lines of a piece of a chunk. Its kinds, lines and values count from 0."""

    kinds: list[Any]
    columns: tuple[Array, ...]  # as in `Lines`, from `kind_index` to `decimals`
    line_count: int
    last_template: bytes


def scan(source: Source, classify: Classify[Kind], prepare: Callable[[bytes], bytes] = bytes) -> Lines[Kind]:
    """Return the lines of a file that `classify` knows. `prepare` may first rewrite each chunk, keeping its lines."""
    kinds = Interner[Kind]()
    empty = np.zeros(0, np.int32)
    parts: list[tuple[Array, ...]] = [(empty, empty, empty, empty, empty, np.zeros(0), np.zeros(0, np.uint8))]
    next_line, values_so_far, last_template = 1, 0, b""
    for piece in (piece for chunk in source.chunks() for piece in _scan_chunk(chunk.data, classify, prepare)):
        kind, line, width, first, count, values, decimals = piece.columns
        kind_index = np.array([kinds[known] for known in piece.kinds], np.int32)
        if len(line):
            parts.append((kind_index[kind], line + next_line, width, first + values_so_far, count, values, decimals))
            values_so_far += len(values)
        next_line += piece.line_count
        last_template = piece.last_template
    kind, line, width, first, count, values, decimals = map(np.concatenate, zip(*parts, strict=True))
    open_template = last_template if source.open_line else b""
    return Lines(list(kinds), kind, line, width, first, count, values, decimals, source.open_line, open_template)


@memoized
def _scan_chunk(data: bytes, classify: Classify[Any], prepare: Callable[[bytes], bytes]) -> list[_ScannedPiece]:
    return [_scan_piece(piece, classify) for piece in marked_pieces(prepare(data))]


def _scan_piece(piece: MarkedText, classify: Classify[Any]) -> _ScannedPiece:
    marked, ends, offsets, values, decimals = piece
    starts = with_first(0, ends[:-1] + 1)
    templates = marked.translate(None, DROPPED).split(b"\n")[:-1]
    distinct, kinds = Interner[bytes](), Interner[Any]()
    template_index = np.fromiter(map(distinct.__getitem__, templates), np.int32, len(templates))
    known = (_kind_and_value_count(template[-_LONGEST_TEMPLATE:], classify) for template in distinct)
    classified = np.array([(kinds[each[0]], each[1]) if each else (-1, 0) for each in known], np.int32)
    kind, count = (column.take(template_index) for column in classified.T)
    rows = np.flatnonzero(kind >= 0)
    first = np.searchsorted(offsets, ends[rows]) - count[rows]
    width = (ends - starts)[rows].astype(np.int32)
    columns = kind[rows], rows.astype(np.int32), width, first, count[rows], values, decimals
    return _ScannedPiece(kinds=list(kinds), columns=columns, line_count=len(templates), last_template=templates[-1])


@lru_cache(_TEMPLATES_CACHED)
def _kind_and_value_count(template: bytes, classify: Classify[Any]) -> tuple[Hashable, int] | None:
    known = classify(template)
    return (known[0], template.count(NUMBER, known[1])) if known else None
