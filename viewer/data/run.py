"""An imported run."""

from collections.abc import Callable
from typing import Any, Self

import duckdb

from viewer.data.model.runtime import Runtime
from viewer.data.run_database import Cursors, RunDatabase
from viewer.data.writing.sql_guard import refuse_harmful_sql


class Run:
    """What `load` returns. Query it with `sql`, and close it, or use it in a `with` block.

    Its attributes are for heapglass's own layers, and may change in any release.
    """

    def __init__(self, database: RunDatabase, runtime_named: Callable[[str], Runtime]) -> None:
        self.database = database
        self.cursors = Cursors(database)
        self.runtime_named = runtime_named
        self.results: dict[Any, dict[Any, Any]] = {}  # of each cached function, by its arguments
        self.derived_runs: list[Run] = []  # made from this one, and closed with it

    def sql(self, query: str) -> duckdb.DuckDBPyRelation:
        """Run a query on the views. One that would replace a file or install an extension is refused."""
        refuse_harmful_sql(query)
        return self.cursors.of_this_thread().sql(query)

    def close(self) -> None:
        """Remove the run's temporary files. Closing twice is harmless."""
        self.results.clear()
        for derived in self.derived_runs:
            derived.close()
        self.cursors.close()
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
