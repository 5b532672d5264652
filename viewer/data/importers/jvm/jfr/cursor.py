"""Read a recording's numbers and strings one at a time, where there are too few for the kernel to matter.

A varint has seven bits in each byte, the lowest first, but a ninth byte gives all eight. There is no zigzag, so a
negative number takes nine bytes. A string starts with a byte that names its encoding.
"""

import struct
from collections.abc import Callable

_NULL, _EMPTY, _POOLED, _UTF_8, _UTF_16, _LATIN_1 = range(6)


class Damaged(Exception):
    """A value runs past the end of its record, or cannot be what the metadata says."""


class Cursor:
    """A position in some bytes, which each read advances. A read past `stop` raises `Damaged`."""

    def __init__(self, data: bytes, at: int, stop: int | None = None) -> None:
        self._data, self.at = data, at
        self._stop = len(data) if stop is None else min(stop, len(data))

    def byte(self) -> int:
        if not 0 <= self.at < self._stop:
            raise Damaged
        self.at += 1
        return self._data[self.at - 1]

    def varint(self) -> int:
        value = 0
        for shift in range(0, 56, 7):
            value |= ((byte := self.byte()) & 127) << shift
            if byte < 128:
                return value
        return value + (int.from_bytes([self.byte()], signed=True) << 56)

    def count(self) -> int:
        """Return a count of things that follow. Each takes a byte at least, so there cannot be more than fit."""
        if not 0 <= (count := self.varint()) <= self._stop - self.at:
            raise Damaged
        return count

    def string(self, pooled: Callable[[int], str | None] = lambda _: None) -> str | None:
        """Return a string. `pooled` finds one that is given by its key."""
        encoding = self.byte()
        if encoding in (_NULL, _EMPTY):
            return "" if encoding == _EMPTY else None
        if encoding == _POOLED:
            return pooled(self.varint())
        length = self.count()
        if encoding == _UTF_16:
            units = [self.varint() & 0xFFFF for _ in range(length)]
            return struct.pack(f"<{length}H", *units).decode("utf-16-le", "replace")
        if encoding not in (_UTF_8, _LATIN_1):
            raise Damaged
        self.at += length
        return self._data[self.at - length : self.at].decode("utf-8" if encoding == _UTF_8 else "latin-1", "replace")
