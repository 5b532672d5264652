"""Parse the numbers of many lines at once: each line has a cursor, and NumPy moves them all a byte at a time."""

import numpy as np

from viewer.data.arrays import Array

_LONGEST_GAP = 200  # blanks before a number
_MOST_DIGITS = 18  # that fit 64 bits
_SPACE, _TAB, _LF, _ZERO = 32, 9, 10, 48


def line_ends(data: bytes) -> Array:
    """Return the offset of each line end."""
    return np.flatnonzero(np.frombuffer(data, np.uint8) == _LF)


class RightToLeft:
    """Cursors (`at`) that take blank-separated numbers from the ends of lines. `valid` turns false where one fails.

    The text must end in a line end: a cursor that leaves the first line wraps round to it and stops.
    """

    def __init__(self, data: bytes, ends: Array) -> None:
        self._bytes = np.frombuffer(data, np.uint8)
        self.at = ends - 1
        self.valid = np.ones(len(ends), bool)

    def skip_blanks(self) -> None:
        for _ in range(_LONGEST_GAP):
            byte = self._bytes.take(self.at)
            blank = (byte == _SPACE) | (byte == _TAB)
            if not blank.any():
                return
            self.at -= blank

    def integer(self, widest: int | Array = _MOST_DIGITS) -> Array:
        """Return the next whole number, of at most `widest` digits where columns can run together."""
        self.skip_blanks()
        return self._digits(widest)[0]

    def decimal(self) -> Array:
        """Return the next number, which must have a decimal point or comma."""
        self.skip_blanks()
        fraction, places = self._digits(_MOST_DIGITS)
        byte = self._bytes.take(self.at)
        has_point = (byte == ord(".")) | (byte == ord(","))
        self.valid &= has_point
        self.at -= has_point
        scale = 10.0**places
        return np.asarray((self._digits(_MOST_DIGITS)[0] * scale + fraction) / scale)

    def _digits(self, widest: int | Array) -> tuple[Array, Array]:
        """Return the value and the width of the digits that end at each cursor, and move past them."""
        start = self.at.copy()
        value = np.zeros(len(start), np.int64)
        for place in range(_MOST_DIGITS):
            digit = self._bytes.take(self.at) - np.uint8(_ZERO)
            more = (digit < 10) & (place < widest)
            if not more.any():
                break
            digit *= more
            value += digit * np.int64(10**place)
            self.at -= more
        width = start - self.at
        self.valid &= width > 0
        return value, width


def integers_after(data: bytes, starts: Array) -> Array:
    """Return the whole number that follows each offset, after any white space or quote; -1 where there is none."""
    text, at = np.frombuffer(data, np.uint8), starts.copy()
    for _ in range(_LONGEST_GAP):
        blank = text.take(at, mode="clip") <= ord('"')
        if not blank.any():
            break
        at += blank
    value = np.full(len(at), -1, np.int64)
    unfinished = np.arange(len(at))
    for place in range(_MOST_DIGITS):
        digit = text.take(at + place, mode="clip") - np.uint8(_ZERO)
        more = digit < 10
        unfinished, at, digit = unfinished[more], at[more], digit[more]
        if not len(unfinished):
            break
        value[unfinished] = value[unfinished] * 10 + digit if place else digit
    return value
