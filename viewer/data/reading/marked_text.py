"""Take the numbers out of a text, and leave a mark for each.

What remains of a stretch of text is its *template*. A log has millions of records but few templates, so a grammar can
be applied once to each template, and say in which `Slot` each of its figures stands.
"""

from collections.abc import Iterator
from math import nan
from string import ascii_letters
from typing import NamedTuple

import numpy as np

from viewer.data.array_types import Counts, Rows, Values
from viewer.data.arrays import Array, pick, spread, with_first

NUMBER = b"\0"  # The mark of a number, with a point after it if the number has decimals. Clean text holds no NUL,
DROPPED = b"\r"  # and no CR, which so can mark the bytes that a template leaves out.
_MOST_DIGITS = 15  # that a float holds exactly
_DEEPEST_INDENT = 40
_PIECE_BYTES = 256 << 10  # The arrays of a piece this small stay in the processor's cache.
_IS_LETTER = np.isin(np.arange(256), list(f"{ascii_letters}_".encode()))


class Slot(NamedTuple):
    """Which of a template's numbers is a figure, and the factor of its unit. The default is a figure that it lacks."""

    position: int = 0
    factor: float = nan


class MarkedText(NamedTuple):
    """Whole lines and their numbers. `marked` is as long as the text, so an offset means the same in both."""

    marked: bytes
    line_ends: Rows
    offsets: Rows  # where each number starts
    values: Values
    decimals: Counts  # the decimal places of each

    def template(self, start: int, stop: int) -> bytes:
        """Return the template of a stretch of the text."""
        return self.marked[start:stop].translate(None, DROPPED)

    def numbers_before(self, offsets: Rows) -> Counts:
        """Return how many numbers start before each offset, which is the index of the next one."""
        return np.searchsorted(self.offsets, offsets)

    def values_at(self, offsets: Rows) -> Values:
        """Return the number that starts at each offset, and NaN for an offset of -1."""
        return pick(self.values, np.where(offsets < 0, -1, self.numbers_before(offsets)))

    def figures(self, first_numbers: Rows, slot: Slot) -> Values:
        """Return one figure of several stretches that share a template, given the index of the first number of each."""
        return np.asarray(self.values.take(first_numbers + slot.position, mode="clip") * slot.factor)


def with_positions(template: bytes) -> bytes:
    """Return a template in which each mark is followed by its position, so that any part of it can tell its slots."""
    first, *others = template.split(NUMBER)
    return first + b"".join(b"%b%d%b" % (NUMBER, position, text) for position, text in enumerate(others))


def mark_numbers(lines: bytes) -> MarkedText:
    """Return whole lines, of which there is at least one, with their numbers marked."""
    pieces = list(marked_pieces(lines))
    starts = np.cumsum([0, *(len(piece.marked) for piece in pieces[:-1])])
    return MarkedText(
        marked=b"".join(piece.marked for piece in pieces),
        line_ends=np.concatenate([piece.line_ends + start for piece, start in zip(pieces, starts, strict=True)]),
        offsets=np.concatenate([piece.offsets + start for piece, start in zip(pieces, starts, strict=True)]),
        values=np.concatenate([piece.values for piece in pieces]),
        decimals=np.concatenate([piece.decimals for piece in pieces]),
    )


def marked_pieces(lines: bytes) -> Iterator[MarkedText]:
    """Yield whole lines with their numbers marked, a few thousand at a time."""
    start = 0
    while start < len(lines):
        stop = lines.find(b"\n", start + _PIECE_BYTES) + 1 or len(lines)
        text = np.frombuffer(lines, np.uint8, stop - start, start)
        line_ends = np.flatnonzero(text == ord("\n"))
        marked, offsets, values, decimals = _take_numbers(text)
        _drop_padding(marked, line_starts=with_first(0, line_ends[:-1] + 1))
        yield MarkedText(marked.tobytes(), line_ends, offsets, values, decimals)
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

    marked = text - (text - np.uint8(ord(DROPPED))) * is_digit  # A faster np.where(is_digit, DROPPED, text).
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
    text -= padding * np.uint8(ord(" ") - ord(DROPPED))
