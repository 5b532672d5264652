"""An imported run: a read-only DuckDB file in a private folder that goes when the run is closed."""

import shutil
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import duckdb

from viewer.data.writing.sql_guard import refuse_harmful_sql

if TYPE_CHECKING:
    from viewer.data.model.runtime import Runtime

DATABASE = "run.duckdb"
DEFAULT_MEMORY_LIMIT = 2_000_000_000
# The rest of the memory limit is for parsing, for the arrays behind the panes, and for Qt.
_DUCKDB_SHARE = 0.2
_DUCKDB_MINIMUM = 100_000_000
# Each column takes a block however few rows it has, and handing a few rows to other threads costs more than it saves.
_FOR_A_SMALL_RUN: dict[str, Any] = {"default_block_size": 16 << 10, "threads": 1}
_SMALL_DATABASE = 8_000_000  # bytes


def connect(
    folder: Path, memory_limit: int, *, read_only: bool, in_memory: bool = False, is_small: bool = False
) -> duckdb.DuckDBPyConnection:
    """Open the database in a run's folder, or one in memory. It spills into the folder, and loads no extension."""
    return duckdb.connect(
        ":memory:" if in_memory else folder / DATABASE,
        read_only=read_only,
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "memory_limit": f"{max(int(memory_limit * _DUCKDB_SHARE), _DUCKDB_MINIMUM)}B",
            "temp_directory": str(folder / "spill"),
            **(_FOR_A_SMALL_RUN if is_small else {}),
        },
    )


class Run:
    """What `load` returns. Query it with `sql`, and close it, or use it in a `with` block."""

    def __init__(
        self,
        _folder: Path,
        _memory_limit: int,
        _runtime_named: Callable[[str], "Runtime"],
        _database: duckdb.DuckDBPyConnection | None = None,
    ) -> None:
        self._folder, self._memory_limit = _folder, _memory_limit
        self._connection = _database or connect(
            _folder, _memory_limit, read_only=True, is_small=(_folder / DATABASE).stat().st_size < _SMALL_DATABASE
        )
        self._copies: list[Run] = []  # made from this run, and closed with it
        self._runtime_named = _runtime_named
        self._cursors: dict[int, duckdb.DuckDBPyConnection] = {}
        self._cache: dict[Any, Any] = {}
        self._discard = weakref.finalize(self, shutil.rmtree, _folder, ignore_errors=True)

    def sql(self, query: str) -> duckdb.DuckDBPyRelation:
        """Run a query on the views. One that would replace a file or install an extension is refused."""
        refuse_harmful_sql(query)
        return self._cursor().sql(query)

    def close(self) -> None:
        """Remove the run's temporary files. Closing twice is harmless."""
        self._cache.clear()
        for copy in self._copies:
            copy.close()
        for connection in [*self._cursors.values(), self._connection]:
            connection.close()
        self._discard()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _cursor(self) -> duckdb.DuckDBPyConnection:
        """Return this thread's cursor, since a cursor serves one thread only."""
        thread = threading.get_ident()
        if thread not in self._cursors:
            self._cursors[thread] = self._connection.cursor()
            self._cursors[thread].execute("SET enable_progress_bar = false")
        return self._cursors[thread]
