"""A run's DuckDB database, in a private folder that goes when it is closed."""

import shutil
import threading
import weakref
from pathlib import Path
from typing import Any

import duckdb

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


class RunDatabase:
    """An open database and its folder. `connection` is given for one that lies in memory."""

    def __init__(self, folder: Path, memory_limit: int, connection: duckdb.DuckDBPyConnection | None = None) -> None:
        self.folder = folder
        self.memory_limit = memory_limit
        if connection is None:
            is_small = (folder / DATABASE).stat().st_size < _SMALL_DATABASE
            connection = connect(folder, memory_limit, read_only=True, is_small=is_small)
        self.connection = connection
        self._remove_folder = weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)

    def close(self) -> None:
        self.connection.close()
        self._remove_folder()


class Cursors:
    """A cursor for each thread that asks, since one serves one thread only. Each runs `settings` first."""

    def __init__(self, database: RunDatabase, settings: str = "") -> None:
        self._database = database
        self._settings = f"SET enable_progress_bar = false; {settings}"
        self._by_thread: dict[int, duckdb.DuckDBPyConnection] = {}

    def of_this_thread(self) -> duckdb.DuckDBPyConnection:
        thread = threading.get_ident()
        if thread not in self._by_thread:
            self._by_thread[thread] = self._database.connection.cursor().execute(self._settings)
        return self._by_thread[thread]

    def close(self) -> None:
        while self._by_thread:
            self._by_thread.popitem()[1].close()
