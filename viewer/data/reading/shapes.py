"""Read a long log with no Python step for each line.

A line's *shape* is its text with each number replaced by a mark. A log has millions of lines but few shapes, so an
importer explains each shape once, and then works on columns of numbers.
"""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from string import ascii_letters
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from viewer.data.arrays import Array, Interner, spread
from viewer.data.reading.source import Source

T = TypeVar("T", bound=Hashable)

#: Stands for a number in a shape, with a point after it if the number has decimals. Clean text holds no NUL.
NUMBER = b"\0"
#: What a shape means and the offset at which its record starts, or None if the line is of no interest.
Explain = Callable[[bytes], tuple[T, int] | None]

_DROPPED = b"\r"  # Clean text holds no CR either.
_MOST_DIGITS = 15
_DEEPEST_INDENT = 40
_LONGEST_RECORD = 1000  # Only the end of a longer shape is explained, which bounds the cost of any pattern.
_PIECE_BYTES = 256 << 10  # The arrays of a piece this small stay in the processor's cache.
_SHAPES_KEPT = 20_000
_IS_LETTER = np.isin(np.arange(256), list(f"{ascii_letters}_".encode()))


def pattern(printed: bytes) -> re.Pattern[bytes]:
    """A regular expression for shapes: `%d` is a whole number, `%f` any number, and a space any run of blanks."""
    return re.compile(printed.replace(b"%d", rb"\x00").replace(b"%f", rb"\x00\.?").replace(b" ", rb"[ \t]+"))


@dataclass(frozen=True)
class Lines(Generic[T]):
    """The lines of interest in a file. Each array but `values` and `places` has one entry for each of them."""

    meanings: list[T]
    meaning: Array  # an index into `meanings`
    line: Array
    width: Array
    first: Array  # where the numbers of its record start in `values`
    count: Array  # and how many there are
    values: Array
    places: Array  # the decimal places of each value
    open_line: int | None  # the last line of the file, if it lacks its line end,
    open_shape: bytes  # and its shape

    def __len__(self) -> int:
        return len(self.line)

    def each(self, fact: Callable[[T], Any], dtype: type = np.int32) -> Array:
        """A fact about each line's meaning."""
        facts: Array = np.array([fact(meaning) for meaning in self.meanings], dtype)
        return facts[self.meaning]

    def number(self, rows: Array, position: int | Array = 0) -> Array:
        numbers: Array = self.values.take(np.add(self.first[rows], position))
        return numbers

    def only(self, rows: Array) -> "Lines[T]":
        columns = ("meaning", "line", "width", "first", "count")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    @property
    def ends_open(self) -> bool:
        """Whether the last of these lines lacks its line end."""
        return bool(len(self) and self.line[-1] == self.open_line)


class _Digest(NamedTuple):
    shapes: list[bytes]
    widths: Array
    numbers_until: Array  # the end of each line
    values: Array
    places: Array


def scan(source: Source, explain: Explain[T], prepare: Callable[[bytes], bytes] = bytes) -> Lines[T]:
    """Read a whole file. `prepare` may rewrite each chunk, keeping its lines."""
    meanings = Interner[T]()

    @lru_cache(_SHAPES_KEPT)
    def look_up(shape: bytes) -> tuple[int, int]:
        found = explain(shape)
        return (meanings[found[0]], shape.count(NUMBER, found[1])) if found else (-1, 0)

    nothing = np.zeros(0, np.int32)
    parts: list[tuple[Array, ...]] = [(nothing, nothing, nothing, nothing, nothing, np.zeros(0), np.zeros(0, np.uint8))]
    next_line, numbers_so_far, shapes = 1, 0, [b""]
    for text in _pieces(prepare(chunk.data) for chunk in source.chunks()):
        shapes, widths, numbers_until, values, places = _digest(text)
        distinct = Interner[bytes]()
        shape = np.fromiter(map(distinct.__getitem__, shapes), np.int32, len(shapes))
        meaning, count = np.array([look_up(known[-_LONGEST_RECORD:]) for known in distinct], np.int32).T
        if len(rows := np.flatnonzero(meaning[shape] >= 0)):
            meaning, count = meaning[shape[rows]], count[shape[rows]]
            first, line = numbers_so_far + numbers_until[rows] - count, (next_line + rows).astype(np.int32)
            parts.append((meaning, line, widths[rows], first, count, values, places))
            numbers_so_far += len(values)
        next_line += len(shapes)
    meaning, line, width, first, count, values, places = map(np.concatenate, zip(*parts, strict=True))
    open_shape = shapes[-1] if source.open_line else b""
    return Lines(list(meanings), meaning, line, width, first, count, values, places, source.open_line, open_shape)


def _pieces(chunks: Iterator[bytes]) -> Iterator[Array]:
    for chunk in chunks:
        start = 0
        while start < len(chunk):
            stop = chunk.find(b"\n", start + _PIECE_BYTES) + 1 or len(chunk)
            yield np.frombuffer(chunk, np.uint8, stop - start, start)
            start = stop


def _digest(text: Array) -> _Digest:
    ends = np.flatnonzero(text == ord("\n"))
    starts = np.append(0, ends[:-1] + 1)
    marked, offsets, values, places = _take_numbers(text)
    _squeeze_blanks(marked, starts)
    shapes = marked.tobytes().translate(None, _DROPPED).split(b"\n")[:-1]
    return _Digest(shapes, (ends - starts).astype(np.int32), np.searchsorted(offsets, ends), values, places)


def _take_numbers(text: Array) -> tuple[Array, Array, Array, Array]:
    """The text with its numbers marked, and their offsets, values and decimal places.

    Digits that go on a word, as in an address, are text, and so are more digits than a float holds.
    """
    is_digit = text - np.uint8(ord("0")) < 10
    edges = np.flatnonzero(np.diff(is_digit, prepend=False))
    starts, stops = edges[0::2].copy(), edges[1::2].copy()
    widths, before = stops - starts, text.take(starts - 1)
    short = widths <= _MOST_DIGITS
    fraction = short & ((before == ord(".")) | (before == ord(",")))
    fraction[:1] = False
    fraction[1:] &= short[:-1] & (starts[1:] == stops[:-1] + 1)
    fraction[1:] &= ~fraction[:-1]
    decimal = np.roll(fraction, -1)
    number = short & ~fraction & (decimal | ~_IS_LETTER.take(before))
    word = ~(number | fraction)

    values = _integers(text, starts, np.where(word, 1, widths))
    places = np.zeros(len(starts), np.uint8)
    wholes = np.flatnonzero(decimal)
    places[wholes] = widths[wholes + 1]
    scale = (10.0 ** np.arange(_MOST_DIGITS + 1))[places[wholes]]
    values[wholes] = (values[wholes] * scale + values[wholes + 1]) / scale

    marked = text - (text - np.uint8(ord(_DROPPED))) * is_digit
    numbers, words = np.flatnonzero(number), np.flatnonzero(word)
    offsets, in_words = starts.take(numbers), spread(starts[words], widths[words])
    marked[offsets], marked[stops[wholes]], marked[in_words] = ord(NUMBER), ord("."), text[in_words]
    return marked, offsets, values.take(numbers), places.take(numbers)


def _integers(text: Array, starts: Array, widths: Array) -> Array:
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


def _squeeze_blanks(text: Array, line_starts: Array) -> None:
    """Padding varies with the width of each number, and would make every row a new shape. Indentation stays."""
    blank = text == ord(" ")
    padding = blank & np.roll(blank, 1)
    at = line_starts
    for _ in range(_DEEPEST_INDENT):
        at = at[blank[at]]
        padding[at] = False
        at = at + 1
    text -= padding * np.uint8(ord(" ") - ord(_DROPPED))
