"""Writes columns into the run's DuckDB file."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import duckdb
import numpy as np

from viewer.data.array_types import Columns, Values
from viewer.data.arrays import Interner, concatenated
from viewer.data.model.column_buffer import ColumnBuffer
from viewer.data.model.preview import Preview
from viewer.data.shown.names import LONGEST_NAME, shortened_in_sql

T = TypeVar("T")

#: These strings have fixed ids, so that pause kinds can be computed in columns.
PAUSE_KINDS = ("minor", "major", "slice", "sync")
MINOR, MAJOR, SLICE, SYNC = range(4)

SCHEMA = Path(__file__).with_name("schema.sql")
_STRING_COLUMNS = {
    "pauses": {"kind", "reason", "scope", "collector"},
    "phases": {"phase"},
    "spans": {"lane", "name"},
    "activity": {"state", "reason"},
}
_TABLES_OF_JSON = ("texts", "origin")  # The text in all others is shown, so it is shortened.
_WRITES_IN_FLIGHT = 8
_FEW_ROWS = 1000
_LONGEST_CHARACTER = 4  # bytes
_MOST_GATHERED = 200  # parts of a few rows each


class Procedure(NamedTuple):
    """A function, method or cost centre. Those that are equal in all fields are one."""

    name: str
    label: str
    module: str | None
    src: str | None


class Line(NamedTuple):
    """A line of source in a procedure. Its number counts from 1, and is 0 if it was not recorded."""

    procedure: int
    file: str | None
    number: int


class CounterKind(NamedTuple):
    """What a counter measures. If it `adds`, its value over a range is the sum of its readings."""

    name: str
    unit: str | None
    topic: str
    adds: bool


class Store:
    """The run while it is imported. DuckDB works on a thread of its own, so writing overlaps parsing."""

    def __init__(self, folder: Path, database: duckdb.DuckDBPyConnection, preview: Preview | None = None) -> None:
        """The store closes `database` when it is closed itself. Buffers and the objects of graphs go into `folder`."""
        self.preview = preview  # for importers to add to, if a window is waiting
        self.strings = Interner[str]((kind, number) for number, kind in enumerate(PAUSE_KINDS))
        self.procedures = Interner[Procedure]()
        self.lines = Interner[Line]()
        self.frame_count = 0
        self.counter_kinds = Interner[CounterKind]()
        self.track_ids, self.series_ids, self.period_ids = count(), count(), count(1)
        self.graph_ids = count()
        self.folder, self._buffers = folder, list[ColumnBuffer]()
        self._connection = database
        self.filled_tables: set[str] = set()
        self._usual_threads = 1
        self._thread = ThreadPoolExecutor(1)
        self._pending: list[Future[Any]] = []
        self._gathered: dict[str, list[Columns]] = {}
        self._types: dict[tuple[str, str], str] = {}
        self._journal: list[tuple[str, dict[str, Any]]] | None = None
        self._submit(self._create)

    @property
    def interners(self) -> list[Interner[Any]]:
        return [self.strings, self.procedures, self.lines, self.counter_kinds]

    @property
    def next_ids(self) -> tuple[int, ...]:
        """Those of the next frame, track, series, period and graph."""
        ids = self.frame_count, *map(next, (self.track_ids, self.series_ids, self.period_ids, self.graph_ids))
        self.next_ids = ids  # A `count` cannot be read without advancing it.
        return ids

    @next_ids.setter
    def next_ids(self, ids: tuple[int, ...]) -> None:
        self.frame_count = ids[0]
        self.track_ids, self.series_ids, self.period_ids, self.graph_ids = map(count, ids[1:])

    @contextmanager
    def journal(self) -> Iterator[list[tuple[str, dict[str, Any]]]]:
        """Give a list that gains the table and the columns of each `add`."""
        self._journal = []
        try:
            yield self._journal
        finally:
            self._journal = None

    def add(self, table: str, **columns: Any) -> None:
        """Append rows to a private table.

        A column is an array, a list, or one value for all rows. None, NaN and a column left out are NULL, and so is
        a number too large for its column. A `string_id` column takes text, or ids from `strings`. Arrays must not
        be changed afterwards.
        """
        self.filled_tables.add(table)
        arrays, constants = {}, {}
        for name, values in columns.items():
            if name in _STRING_COLUMNS.get(table, ()):
                values = self._string_ids(values)
            if isinstance(values, list | tuple | range | np.ndarray):
                arrays[name] = _as_array(values)
            elif values is not None:
                constants[name] = values.item() if isinstance(values, np.generic) else values
        if self._journal is not None:
            self._journal.append((table, arrays | constants))
        length = min(map(len, arrays.values()), default=None)
        if length and length < _FEW_ROWS and all(isinstance(value, int | float) for value in constants.values()):
            self._gather(table, arrays | {name: np.full(length, value) for name, value in constants.items()})
        elif length != 0:
            self._write_gathered(table)
            self._submit(lambda: self._insert(table, arrays, constants))

    def add_in_any_order(self, table: str, **columns: Any) -> None:
        """Do as `add`, on all cores. The rows stay in runs of thousands, but those may change places."""
        self._submit(lambda: self._connection.execute(f"SET threads = {self._usual_threads}"))
        self.execute("SET preserve_insertion_order = false")
        self.add(table, **columns)
        self.execute("SET threads = 1; RESET preserve_insertion_order")

    def execute(self, statement: str, *parameters: Any) -> None:
        self._write_gathered(*self._gathered)
        self._submit(lambda: self._connection.execute(statement, parameters))

    def rows(self, query: str, *parameters: Any) -> list[tuple[Any, ...]]:
        return self._wait(lambda: self._connection.execute(query, parameters).fetchall())

    def column_buffer(self) -> ColumnBuffer:
        """Return new columns that wait in the run's folder, and are closed with the store."""
        self._buffers.append(buffer := ColumnBuffer(self.folder))
        return buffer

    def commit(self, *, in_memory: bool = False) -> None:
        """Wait for every write, and raise what any of them raised. A checkpoint `in_memory` would only copy rows."""
        ending = "COMMIT" if in_memory else "COMMIT; CHECKPOINT"
        self._wait(lambda: self._connection.execute(f"SET threads = {self._usual_threads}; {ending}"))

    def close(self) -> None:
        self._connection.interrupt()
        self._thread.shutdown(cancel_futures=True)
        self._connection.close()
        for buffer in self._buffers:
            buffer.close()

    def _gather(self, table: str, part: Columns) -> None:
        """Keep a few rows to write with the next ones, since each INSERT takes milliseconds however short it is."""
        earlier = self._gathered.get(table, [])
        if earlier and (len(earlier) >= _MOST_GATHERED or _layout(earlier[0]) != _layout(part)):
            self._write_gathered(table)
        self._gathered.setdefault(table, []).append(part)

    def _write_gathered(self, *tables: str) -> None:
        for table in tables:
            if parts := self._gathered.pop(table, None):
                arrays = concatenated(parts)
                self._submit(partial(self._insert, table, arrays, {}))

    def _string_ids(self, values: Any) -> Any:
        if isinstance(values, str):
            return self.strings[values]
        if isinstance(values, list | tuple):
            return [self.strings[value] if isinstance(value, str) else value for value in values]
        return values

    def _create(self) -> None:
        # The file lives for one viewing, so time spent on compressing it is wasted. An array of objects is always text,
        # so DuckDB need not sample it, which would try to import pandas for each value.
        self._connection.execute("SET force_compression = 'uncompressed'; SET pandas_analyze_sample = 0")
        # Reading a Python variable takes half the time of registering it. No other connection is allowed to.
        self._connection.execute("SET SESSION python_enable_replacements = true")
        # Keeping the rows in order doubles the work of an insert on several threads, and parsing needs a core too.
        [(self._usual_threads,)] = self._connection.execute("SELECT current_setting('threads')").fetchall()
        self._connection.execute("SET threads = 1; SET enable_progress_bar = false; BEGIN")
        if not self._connection.execute("FROM duckdb_schemas() WHERE schema_name = 'private'").fetchall():
            self._connection.execute(SCHEMA.read_text(encoding="utf-8"))

    def _insert(self, table: str, arrays: Columns, constants: dict[str, Any]) -> None:
        if not any(known == table for known, _ in self._types):
            empty = self._connection.table(f"private.{table}")
            self._types |= {(table, name): str(kind) for name, kind in zip(empty.columns, empty.types, strict=True)}
        values = {name: f'"{name}"' for name in arrays} | dict.fromkeys(constants, "?")
        casts = ", ".join(
            f'TRY_CAST({value} AS {self._types[table, name]}) AS "{name}"' for name, value in values.items()
        )
        incoming = dict(arrays)  # DuckDB finds this variable by its name.
        rows = f"SELECT {casts} {'FROM incoming' if arrays else ''}"
        given = arrays | {name: [value] for name, value in constants.items()}
        texts = [f'"{name}"' for name in values if self._types[table, name] == "VARCHAR" and _may_be_long(given[name])]
        if texts and table not in _TABLES_OF_JSON:
            shortened = ", ".join(f"{shortened_in_sql(text)} AS {text}" for text in texts)
            rows = f"SELECT * REPLACE ({shortened}) FROM ({rows})"
        self._connection.execute(f"INSERT INTO private.{table} BY NAME {rows}", list(constants.values()))
        incoming.clear()  # DuckDB keeps the dict until the transaction ends, and so would keep every batch.

    def _submit(self, work: Callable[[], T]) -> Future[T]:
        while len(self._pending) > _WRITES_IN_FLIGHT:
            self._pending.pop(0).result()
        self._pending.append(future := self._thread.submit(work))
        return future

    def _wait(self, work: Callable[[], T]) -> T:
        self._write_gathered(*self._gathered)
        future = self._submit(work)
        while self._pending:
            self._pending.pop(0).result()
        return future.result()


def _layout(part: Columns) -> list[tuple[str, str]]:
    return [(name, values.dtype.kind) for name, values in part.items()]


def _may_be_long(texts: Values | list[Any]) -> bool:
    """Return whether a text may need shortening. The SQL for that takes longer to plan than a few rows to look at."""
    return len(texts) >= _FEW_ROWS or any(len(str(text)) * _LONGEST_CHARACTER > LONGEST_NAME for text in texts)


def _as_array(values: Any) -> Values:
    if isinstance(values, np.ndarray):
        return values if values.flags.c_contiguous else values.copy()
    if isinstance(next((value for value in values if value is not None), None), str):
        return np.array(values, object)
    try:
        return np.array(values, float)
    except OverflowError:
        return np.array([value if value is None or abs(value) < 1e300 else None for value in values], float)
