"""How every DuckDB file of a run is opened."""

from pathlib import Path

import duckdb

DEFAULT_MEMORY_LIMIT = 2_000_000_000
# The rest of the budget is for parsing, for the arrays behind the panes, and for Qt.
_DUCKDB_SHARE = 0.2
_DUCKDB_MINIMUM = 100_000_000


def connect(folder: Path, memory_limit: int, *, read_only: bool) -> duckdb.DuckDBPyConnection:
    return duckdb.connect(
        folder / "run.duckdb",
        read_only=read_only,
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "memory_limit": f"{max(int(memory_limit * _DUCKDB_SHARE), _DUCKDB_MINIMUM)}B",
            "temp_directory": str(folder / "spill"),
        },
    )
