"""Many values of one type in a chunk, whose fields are decoded as columns when they are asked for."""

from dataclasses import dataclass

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.jvm.jfr.chunks import JfrChunk
from viewer.data.importers.jvm.jfr.cursor import Cursor, Damaged
from viewer.data.importers.jvm.jfr.metadata import KEY_AND_OFFSET, STRING, Type, layout_of, layout_of_fields

_UNDECLARED = Type(-1, "")


@dataclass(frozen=True)
class JfrValues:
    """A value that is null starts at 0. So does every value of a field that this version of the JDK lacks."""

    chunk: JfrChunk
    type: Type
    starts: Array
    stops: Array | None = None  # of events. Constants were checked when their pool was read.

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def is_null(self) -> Array:
        return np.asarray(self.starts == 0)

    def only(self, rows: Array | slice) -> "JfrValues":
        return JfrValues(self.chunk, self.type, self.starts[rows], None if self.stops is None else self.stops[rows])

    def cells(self, *names: str) -> Array:
        """Return a row for each value, with the numbers or keys in these fields. What is missing is -1."""
        layout = layout_of_fields(self.type, names)
        if self.stops is not None:
            return self._decode(layout, len(names), self.starts, self.stops)
        distinct, rows = np.unique(self.starts, return_inverse=True)  # Many events refer to one constant.
        return np.asarray(self._decode(layout, len(names), distinct)[rows])

    def numbers(self, name: str) -> Array:
        """Return a field that is a count, an id or a size. What is missing or negative is NaN."""
        declared, cells = self.type.fields.get(name), self.cells(name)[:, 0]
        is_number = declared and declared.type.is_number and not (declared.is_key or declared.is_array)
        return np.where((cells >= 0) & bool(is_number), cells, np.nan)

    def __getitem__(self, name: str) -> "JfrValues":
        """Return the values of a field that is a constant, a string or has fields of its own."""
        return self.resolve(name, self.cells(name)[:, 0])

    def resolve(self, name: str, cells: Array) -> "JfrValues":
        """Return the values that these cells of a field stand for."""
        declared = self.type.fields.get(name)
        if declared is None or declared.is_array or (declared.type.is_number and not declared.is_key):
            return JfrValues(self.chunk, _UNDECLARED, np.zeros(len(cells), np.int32))
        starts = self.chunk.pool(declared.type).find(cells) if declared.is_key else cells.clip(0)
        return JfrValues(self.chunk, declared.type, starts.astype(np.int32))

    def items(self, name: str) -> tuple["JfrValues", Array]:
        """Return the items of an array field, one array after the other, and how many each has."""
        declared = self.type.fields.get(name)
        if declared is None or not declared.is_array or declared.is_key:
            return JfrValues(self.chunk, _UNDECLARED, np.zeros(0, np.int32)), np.zeros(len(self), int)
        counts, firsts = self._decode(KEY_AND_OFFSET, 2, self.cells(name)[:, 0].clip(0)).clip(0).T
        if counts.sum(dtype=float) > len(self.chunk.data):
            raise Damaged
        layout, counts = layout_of(declared.type), counts.copy()
        starts = self.chunk.decoder.items(layout.data, firsts.astype(np.int32).data, counts.data, len(self.chunk.data))
        return JfrValues(self.chunk, declared.type, starts[0]), counts

    def texts(self) -> list[str | None]:
        """Return the strings. A type that only wraps one, as `Symbol` and `GCCause` do, stands for it."""
        strings = self[next(iter(self.type.fields))] if len(self.type.fields) == 1 else self
        if strings.type.name != STRING:
            return [None] * len(self)
        starts = strings.starts.tolist()
        text_at = {at: Cursor(self.chunk.data, at).string(self._pooled) for at in set(starts) - {0}}
        return list(map(text_at.get, starts))

    def _pooled(self, key: int) -> str | None:
        at = int(self.chunk.pool(self.chunk.type_named[STRING]).find(np.array([key]))[0])
        return Cursor(self.chunk.data, at).string() if at else None

    def _decode(self, layout: Array, width: int, starts: Array, stops: Array | None = None) -> Array:
        stops = np.full(len(starts), len(self.chunk.data), np.int32) if stops is None else stops
        starts, stops = np.ascontiguousarray(starts, np.int32), np.ascontiguousarray(stops)
        cells, damaged = self.chunk.decoder.fields(layout.data, width, starts.data, stops.data)
        self.chunk.is_damaged |= damaged > 0
        return cells


def events(chunk: JfrChunk, name: str) -> JfrValues:
    """Return a chunk's events of one of the JDK's types, in the order of the file, which is not that of time."""
    declared = chunk.type_named.get(f"jdk.{name}", _UNDECLARED)
    rows = chunk.records_of(declared)
    return JfrValues(chunk, declared, chunk.record_starts[rows], chunk.record_stops[rows])
