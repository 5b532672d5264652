"""Lends in-memory databases that have their schema already. Making one takes longer than a small import into it."""

from dataclasses import dataclass
from pathlib import Path

import duckdb

from viewer.data import run_database
from viewer.data.loading.load import import_into
from viewer.data.model.store import SCHEMA

_FILLED_TABLES = "SELECT sql FROM duckdb_tables() WHERE estimated_size > 0 AND database_name = 'memory'"


@dataclass
class _Lent:
    """A database, and the folder of the run that has it. A run removes its folder when it is closed."""

    database: duckdb.DuckDBPyConnection
    folder: Path


_lent: list[_Lent] = []


def connect_or_lend(folder, memory_limit, *, read_only, in_memory=False, is_small=False):
    """Does as `run_database.connect`, but gives a small run in memory the emptied database of a closed one."""
    if not (in_memory and is_small and memory_limit == run_database.DEFAULT_MEMORY_LIMIT):
        return run_database.connect(folder, memory_limit, read_only=read_only, in_memory=in_memory, is_small=is_small)
    if free := next((each for each in _lent if not each.folder.exists()), None):
        free.folder = folder
        _empty(free.database, folder)
        return free.database.cursor()
    database = run_database.connect(folder, memory_limit, read_only=False, in_memory=True, is_small=True)
    _lent.append(_Lent(database.execute(SCHEMA.read_text(encoding="utf-8")), folder))
    return database.cursor()


def _empty(database, folder):
    database.execute("DETACH DATABASE IF EXISTS narrowed; SET preserve_insertion_order = true")
    database.execute("SET temp_directory = '{}'".format(str(folder / "spill").replace("'", "''")))
    filled = database.execute(_FILLED_TABLES).fetchall()
    # After DELETE, the ids of rows would not start from 0.
    renewals = "".join(creation.replace("CREATE", "CREATE OR REPLACE", 1) for (creation,) in filled)
    database.execute(f"BEGIN; {renewals} COMMIT")


def import_in_memory(*arguments, **options):
    """Imports as `summary` does, for the tests that only ask what was read."""
    return import_into(*arguments, **options | {"in_memory": True})
