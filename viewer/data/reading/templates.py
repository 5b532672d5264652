"""Scan a long log into columns of numbers, with no Python step for each line.

A line's *template* is its text with each number replaced by a mark: `used = 128 in 0.5 s` gives `used = # in #. s`.
A log has millions of lines but few templates, so an importer classifies each template once, into a *line kind* of its
own choosing, and then works on columns.
"""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from string import ascii_letters
from typing import Any, Generic, TypeVar

import numpy as np

from viewer.data.arrays import Array, Interner, spread, with_first
from viewer.data.reading.source import Source

Kind = TypeVar("Kind", bound=Hashable)
#: Returns a template's line kind and the offset from which its numbers count, or None to skip such lines.
Classify = Callable[[bytes], tuple[Kind, int] | None]

NUMBER = b"\0"  # The mark of a number, with a point after it if the number has decimals. Clean text holds no NUL,
_DROPPED = b"\r"  # and no CR, which so can mark the bytes that a template leaves out.
_MOST_DIGITS = 15  # that a float holds exactly
_DEEPEST_INDENT = 40
_LONGEST_TEMPLATE = 1000  # Only the end of a longer one is classified, which bounds the cost of any pattern.
_PIECE_BYTES = 256 << 10  # The arrays of a piece this small stay in the processor's cache.
_TEMPLATES_CACHED = 20_000
_IS_LETTER = np.isin(np.arange(256), list(f"{ascii_letters}_".encode()))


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


def scan(source: Source, classify: Classify[Kind], prepare: Callable[[bytes], bytes] = bytes) -> Lines[Kind]:
    """Return the lines of a file that `classify` knows. `prepare` may first rewrite each chunk, keeping its lines."""
    kinds = Interner[Kind]()

    @lru_cache(_TEMPLATES_CACHED)
    def kind_and_value_count(template: bytes) -> tuple[int, int]:
        known = classify(template)
        return (kinds[known[0]], template.count(NUMBER, known[1])) if known else (-1, 0)

    empty = np.zeros(0, np.int32)
    parts: list[tuple[Array, ...]] = [(empty, empty, empty, empty, empty, np.zeros(0), np.zeros(0, np.uint8))]
    next_line, values_so_far, templates = 1, 0, [b""]
    for text in _pieces(prepare(chunk.data) for chunk in source.chunks()):
        ends = np.flatnonzero(text == ord("\n"))
        starts = with_first(0, ends[:-1] + 1)
        marked, offsets, values, decimals = _take_numbers(text)
        _drop_padding(marked, starts)
        templates = marked.tobytes().translate(None, _DROPPED).split(b"\n")[:-1]

        distinct = Interner[bytes]()
        template_index = np.fromiter(map(distinct.__getitem__, templates), np.int32, len(templates))
        classified = np.array([kind_and_value_count(template[-_LONGEST_TEMPLATE:]) for template in distinct], np.int32)
        kind, count = (column.take(template_index) for column in classified.T)
        if len(rows := np.flatnonzero(kind >= 0)):
            first = values_so_far + np.searchsorted(offsets, ends[rows]) - count[rows]
            line, width = (next_line + rows).astype(np.int32), (ends - starts)[rows].astype(np.int32)
            parts.append((kind[rows], line, width, first, count[rows], values, decimals))
            values_so_far += len(values)
        next_line += len(templates)
    kind, line, width, first, count, values, decimals = map(np.concatenate, zip(*parts, strict=True))
    open_template = templates[-1] if source.open_line else b""
    return Lines(list(kinds), kind, line, width, first, count, values, decimals, source.open_line, open_template)


def _pieces(chunks: Iterator[bytes]) -> Iterator[Array]:
    for chunk in chunks:
        start = 0
        while start < len(chunk):
            stop = chunk.find(b"\n", start + _PIECE_BYTES) + 1 or len(chunk)
            yield np.frombuffer(chunk, np.uint8, stop - start, start)
            start = stop


def _take_numbers(text: Array) -> tuple[Array, Array, Array, Array]:
    """Return the text with its numbers marked, and their offsets, values and decimal places.

    Each run of digits starts a number, is the fraction of one, or stays text: after a letter, or if it is too long.
    """
    is_digit = text - np.uint8(ord("0")) < 10
    edges = np.flatnonzero(np.diff(is_digit, prepend=False))
    starts, stops = edges[0::2].copy(), edges[1::2].copy()
    widths, byte_before = stops - starts, text.take(starts - 1)
    is_short = widths <= _MOST_DIGITS
    is_fraction = is_short & ((byte_before == ord(".")) | (byte_before == ord(",")))
    is_fraction[:1] = False
    is_fraction[1:] &= is_short[:-1] & (starts[1:] == stops[:-1] + 1)
    is_fraction[1:] &= ~is_fraction[:-1]
    has_fraction = np.roll(is_fraction, -1)
    is_number = is_short & ~is_fraction & (has_fraction | ~_IS_LETTER.take(byte_before))
    is_text = ~(is_number | is_fraction)

    values = _integers(text, starts, np.where(is_text, 1, widths))
    decimals = np.zeros(len(starts), np.uint8)
    wholes = np.flatnonzero(has_fraction)
    decimals[wholes] = widths[wholes + 1]
    scale = (10.0 ** np.arange(_MOST_DIGITS + 1))[decimals[wholes]]
    values[wholes] = (values[wholes] * scale + values[wholes + 1]) / scale

    marked = text - (text - np.uint8(ord(_DROPPED))) * is_digit  # A faster np.where(is_digit, _DROPPED, text).
    numbers, texts = np.flatnonzero(is_number), np.flatnonzero(is_text)
    offsets, kept_digits = starts.take(numbers), spread(starts[texts], widths[texts])
    marked[offsets], marked[stops[wholes]], marked[kept_digits] = ord(NUMBER), ord("."), text[kept_digits]
    return marked, offsets, values.take(numbers), decimals.take(numbers)


def _integers(text: Array, starts: Array, widths: Array) -> Array:
    """Return the value of each run of digits. Runs of one width are read together, a digit at a time."""
    digits = text - np.uint8(ord("0"))
    values: Array = digits.take(starts).astype(float)
    for width in np.flatnonzero(np.bincount(widths)[2:]) + 2:
        runs = np.flatnonzero(widths == width)
        at, value = starts.take(runs), values.take(runs)
        for place in range(1, width):
            value *= 10
            value += digits[place:].take(at)
        values[runs] = value
    return values


def _drop_padding(text: Array, line_starts: Array) -> None:
    """Mark repeated blanks as dropped, but not indentation. Padding varies, and would give each row a new template."""
    blank = text == ord(" ")
    padding = blank & np.roll(blank, 1)
    at = line_starts
    for _ in range(_DEEPEST_INDENT):
        at = at[blank[at]]
        padding[at] = False
        at = at + 1
    text -= padding * np.uint8(ord(" ") - ord(_DROPPED))
