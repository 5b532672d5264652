"""Columns that wait for the end of a file, on disk once they are large."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np

from viewer.data.array_types import Columns, Rows, Values

_BYTES_IN_MEMORY = 12 << 20  # of each column
_ROWS_AT_ONCE = 4 * 122_880  # DuckDB takes whole row groups over without copying them.


class _Column:
    """One column, which moves to a temporary file once it is large."""

    def __init__(self, folder: Path, kind: np.dtype) -> None:
        self._folder, self._kind = folder, kind
        self._parts: list[Values] = []
        self._file: IO[bytes] | None = None
        self.length = 0
        self.order: Rows | None = None  # of the stored rows, applied as they are read

    def append(self, values: Values) -> None:
        self._parts.append(np.ascontiguousarray(values, self._kind))
        self.length += len(values)
        if self.length * self._kind.itemsize > _BYTES_IN_MEMORY:
            self._file = self._file or TemporaryFile(dir=self._folder)  # noqa: SIM115
            self._file.seek(0, 2)
            self._file.writelines(part.view(np.uint8).data for part in self._parts)
            self._parts = []

    def read(self, first: int, count: int) -> Values:
        if self.order is None:
            return self._stored(first, count)
        rows = self.order[first : first + count]
        lowest, highest = (int(rows.min()), int(rows.max())) if len(rows) else (0, 0)
        return self._stored(lowest, highest + 1 - lowest).take(rows - lowest if lowest else rows)

    def _stored(self, first: int, count: int) -> Values:
        if self._file:
            self._file.seek(first * self._kind.itemsize)
            return np.frombuffer(self._file.read(count * self._kind.itemsize), self._kind)
        if len(self._parts) > 1:
            self._parts = [np.concatenate(self._parts)]
        return self._parts[0][first : first + count]

    def close(self) -> None:
        if self._file:
            self._file.close()


class ColumnBuffer:
    """Like a dict of equally long arrays, of which only the small ones take memory. None may be changed in place."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._columns: dict[str, _Column] = {}

    def __len__(self) -> int:
        return next((column.length for column in self._columns.values()), 0)

    def names(self) -> list[str]:
        return list(self._columns)

    def append(self, columns: Mapping[str, Values]) -> None:
        for name, values in columns.items():
            if name not in self._columns:
                self._columns[name] = _Column(self._folder, values.dtype)
            self._columns[name].append(values)

    def __getitem__(self, name: str) -> Values:
        return self._columns[name].read(0, self._columns[name].length)

    def __setitem__(self, name: str, values: Values) -> None:
        if name in self._columns:
            self._columns.pop(name).close()
        self.append({name: values})

    def reorder(self, order: Rows) -> None:
        """Keep only these rows, in this order. It can be done once, after the last `append`."""
        for column in self._columns.values():
            column.order, column.length = order, len(order)

    def batches(self) -> Iterator[Columns]:
        for first in range(0, len(self), _ROWS_AT_ONCE):
            yield {name: column.read(first, _ROWS_AT_ONCE) for name, column in self._columns.items()}

    def close(self) -> None:
        while self._columns:
            self._columns.popitem()[1].close()
