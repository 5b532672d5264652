"""The run's SQL views for the user: their own queries, and every view as a Parquet file."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from viewer.data.analysis.metadata import metadata
from viewer.data.errors import UsageError, cause_of
from viewer.data.run import Run
from viewer.data.writing.sql_guard import refuse_harmful_sql
from viewer.export.files import MADE_BY, inputs_of, replacing
from viewer.export.tables import write_rows
from viewer.views.content.tables import Column, Table

_EXAMPLES = {
    "Largest bands": """SELECT name, breakdown, max(size) AS peak
FROM (SELECT series, name, sum(size) AS size FROM census GROUP BY series, sample, name) JOIN series USING (series)
GROUP BY ALL ORDER BY peak DESC LIMIT 20""",
    "Longest pauses": """SELECT kind, start, duration, reason, copied
FROM pauses WHERE NOT census ORDER BY duration DESC LIMIT 20""",
    "Pause time by kind": """SELECT kind, count(*) AS pauses, sum(duration) AS total, max(duration) AS longest
FROM pauses WHERE NOT nested GROUP BY kind""",
    "Allocation by module": """SELECT module, sum(bytes) AS bytes, sum(words) AS words
FROM tree GROUP BY module ORDER BY bytes DESC, words DESC""",
}
#: The example that the console opens on, by the first of these views that has rows.
_FIRST_EXAMPLES = {"series": "Largest bands", "pauses": "Longest pauses", "tree": "Allocation by module"}
_ROWS_AT_ONCE = 10_000
_ROWS_FETCHED = 2048


def example_queries(run: Run) -> dict[str, str]:
    return {**_EXAMPLES, **metadata(run).vocabulary.example_queries}


def first_query(run: Run) -> str:
    """Return the example that says most about what this run records."""
    for view, title in _FIRST_EXAMPLES.items():
        if run.sql(f"FROM {view} LIMIT 1").fetchall():
            return _EXAMPLES[title]
    return "SELECT * FROM sources"


def sql_views(run: Run) -> dict[str, dict[str, str]]:
    """Return the public views in order of name, each with its columns and their types."""
    return {
        view: {name: sql_type for name, sql_type, *_ in run.sql(f"DESCRIBE {quoted(view)}").fetchall()}
        for (view,) in run.sql("SHOW TABLES").fetchall()
    }


@cache
def sql_keywords() -> frozenset[str]:
    """Return the words that DuckDB does not take for a name, and those that only ever go with one of them."""
    with duckdb.connect() as connection:
        query = "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category IN ('reserved', 'type_function')"
        return frozenset(word for (word,) in connection.execute(query).fetchall()) | {"by", "between", "over"}


def quoted(name: str) -> str:
    """Return the name of a view or column as it is written in a query."""
    is_plain = name.isidentifier() and name.lower() not in sql_keywords()
    return name if is_plain else '"' + name.replace('"', '""') + '"'


def dump(run: Run, folder: Path) -> list[Path]:
    """Write every public view as a Parquet file, and return their paths."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"The folder {folder} cannot be made: {cause_of(error)}.") from error
    targets = {view: folder / f"{view}.parquet" for (view,) in run.sql("SHOW TABLES").fetchall()}
    # Keeping the order of millions of rows would hold them all in memory.
    run.sql("SET preserve_insertion_order = false")
    try:
        for view, target in targets.items():
            with replacing(target, inputs_of(run), private=True) as draft:
                options = f"FORMAT parquet, USE_TMP_FILE false, KV_METADATA {{software: '{MADE_BY}'}}"
                run.cursors.of_this_thread().execute(f"COPY {view} TO ? ({options})", [str(draft)])
    finally:
        run.sql("SET preserve_insertion_order = true")
    return list(targets.values())


def answer(run: Run, query: str) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
    """Return the names of the columns, and the rows as they come."""
    try:
        refuse_harmful_sql(query)
        cursor = run.cursors.of_this_thread().execute(query)
    except duckdb.Error as error:
        raise UsageError(str(error)) from error
    if cursor is None or not cursor.description:
        raise UsageError("The query is empty.")

    def rows() -> Iterator[tuple[Any, ...]]:
        try:
            while batch := cursor.fetchmany(_ROWS_FETCHED):
                yield from batch
        except duckdb.Error as error:
            raise UsageError(str(error)) from error

    return [column[0] for column in cursor.description], rows()


class Console:
    """Queries that another thread can stop."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._running: duckdb.DuckDBPyConnection | None = None

    def first_rows(self, query: str) -> tuple[Table, bool]:
        """Return the table, and whether there are more rows."""
        with self._stoppable():
            names, rows = answer(self.run, query)
            return _as_table(names, list(islice(rows, _ROWS_AT_ONCE))), next(rows, None) is not None

    def save(self, query: str, target: Path) -> None:
        with (
            replacing(target, inputs_of(self.run), private=True) as draft,
            draft.open("w", encoding="utf-8", newline="") as file,
            self._stoppable(),
        ):
            write_rows(file, *answer(self.run, query))

    def interrupt(self) -> None:
        if running := self._running:
            running.interrupt()

    @contextmanager
    def _stoppable(self) -> Iterator[None]:
        self._running = self.run.cursors.of_this_thread()
        try:
            yield
        finally:
            self._running = None


def _as_table(names: list[str], rows: list[tuple[Any, ...]]) -> Table:
    """Values are shown as they are, since their units are not known."""
    columns = []
    for index, name in enumerate(names):
        values = [row[index] for row in rows]
        if index and all(isinstance(v, int | float | Decimal | None) and not isinstance(v, bool) for v in values):
            columns.append(Column(str(index), name, "plain", np.array(values, float), header=name))
        else:
            columns.append(
                Column(str(index), name, "text", [None if v is None else str(v) for v in values], header=name)
            )
    return Table(columns)
