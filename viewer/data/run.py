"""An imported run: a read-only DuckDB file in a private folder that goes when the run is closed."""

import shutil
import threading
import weakref
from pathlib import Path
from typing import Any, Self

import duckdb

from viewer.data.database import connect


class Run:
    """What `load` returns. Query it with `sql`, and close it, or use it in a `with` block."""

    def __init__(self, _folder: Path, _memory_limit: int) -> None:
        self._connection = connect(_folder, _memory_limit, read_only=True)
        self._cursors: dict[int, duckdb.DuckDBPyConnection] = {}
        self._cache: dict[Any, Any] = {}
        self._discard = weakref.finalize(self, shutil.rmtree, _folder, ignore_errors=True)

    def sql(self, query: str) -> duckdb.DuckDBPyRelation:
        """Run a query on the views."""
        return self._cursor().sql(query)

    def close(self) -> None:
        """Remove the run's temporary files. Closing twice is harmless."""
        self._cache.clear()
        for connection in [*self._cursors.values(), self._connection]:
            connection.close()
        self._discard()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _cursor(self) -> duckdb.DuckDBPyConnection:
        """A cursor serves one thread only."""
        thread = threading.get_ident()
        if thread not in self._cursors:
            self._cursors[thread] = self._connection.cursor()
            self._cursors[thread].execute("SET enable_progress_bar = false")
        return self._cursors[thread]
