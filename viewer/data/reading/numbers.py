"""Read the numbers of many lines at once, by moving one cursor on each."""

import numpy as np

from viewer.data.arrays import Array

_LONGEST_GAP = 200
_MOST_DIGITS = 18
_SPACE, _TAB, _LF, _ZERO = 32, 9, 10, 48


def line_ends(data: bytes) -> Array:
    return np.flatnonzero(np.frombuffer(data, np.uint8) == _LF)


class RightToLeft:
    """Takes blank-separated numbers from the right. `valid` is false for a line once it fails to hold one.

    The text must end in a line end: a cursor that leaves the first line wraps round to it and stops.
    """

    def __init__(self, data: bytes, ends: Array) -> None:
        self._bytes = np.frombuffer(data, np.uint8)
        self.at = ends - 1
        self.valid = np.ones(len(ends), bool)

    def skip_blanks(self) -> None:
        for _ in range(_LONGEST_GAP):
            found = self._bytes.take(self.at)
            blank = (found == _SPACE) | (found == _TAB)
            if not blank.any():
                return
            self.at -= blank

    def integer(self, widest: int | Array = _MOST_DIGITS) -> Array:
        """The next whole number, of at most `widest` digits where columns can run together."""
        self.skip_blanks()
        return self._digits(widest)[0]

    def decimal(self) -> Array:
        """The next number, which must have a decimal point or comma."""
        self.skip_blanks()
        fraction, places = self._digits(_MOST_DIGITS)
        found = self._bytes.take(self.at)
        marked = (found == ord(".")) | (found == ord(","))
        self.valid &= marked
        self.at -= marked
        scale = 10.0**places
        value: Array = (self._digits(_MOST_DIGITS)[0] * scale + fraction) / scale
        return value

    def _digits(self, widest: int | Array) -> tuple[Array, Array]:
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
    """The whole number that follows each offset, after any white space or quote; -1 where there is none."""
    found, at = np.frombuffer(data, np.uint8), starts.copy()
    for _ in range(_LONGEST_GAP):
        blank = found.take(at, mode="clip") <= ord('"')
        if not blank.any():
            break
        at += blank
    value = np.full(len(at), -1, np.int64)
    going = np.arange(len(at))
    for place in range(_MOST_DIGITS):
        digit = found.take(at + place, mode="clip") - np.uint8(_ZERO)
        more = digit < 10
        going, at, digit = going[more], at[more], digit[more]
        if not len(going):
            break
        value[going] = value[going] * 10 + digit if place else digit
    return value
