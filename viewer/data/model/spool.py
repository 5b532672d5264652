"""Columns that wait for the end of a file, on disk once they are large."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np

from viewer.data.arrays import Array

_BYTES_IN_MEMORY = 8 << 20
_ROWS_AT_ONCE = 250_000


class Spool:
    """Like a dict of equally long arrays, of which only the one in hand takes memory."""

    def __init__(self, folder: Path) -> None:
        self._folder = str(folder)
        self._columns: dict[str, tuple[IO[bytes], np.dtype]] = {}

    def __len__(self) -> int:
        return next((file.seek(0, 2) // kind.itemsize for file, kind in self._columns.values()), 0)

    def names(self) -> list[str]:
        return list(self._columns)

    def append(self, columns: Mapping[str, Array]) -> None:
        for name, values in columns.items():
            if name not in self._columns:
                self._columns[name] = SpooledTemporaryFile(_BYTES_IN_MEMORY, dir=self._folder), values.dtype  # noqa: SIM115
            file, kind = self._columns[name]
            file.seek(0, 2)
            file.write(np.ascontiguousarray(values, kind).view(np.uint8).data)

    def __getitem__(self, name: str) -> Array:
        return self._read(name, 0, -1)

    def __setitem__(self, name: str, values: Array) -> None:
        if name in self._columns:
            self._columns.pop(name)[0].close()
        self.append({name: values})

    def batches(self) -> Iterator[dict[str, Array]]:
        for first in range(0, len(self), _ROWS_AT_ONCE):
            yield {name: self._read(name, first, _ROWS_AT_ONCE) for name in self._columns}

    def close(self) -> None:
        while self._columns:
            self._columns.popitem()[1][0].close()

    def _read(self, name: str, first: int, count: int) -> Array:
        file, kind = self._columns[name]
        file.seek(first * kind.itemsize)
        return np.frombuffer(file.read(max(count * kind.itemsize, -1)), kind)
