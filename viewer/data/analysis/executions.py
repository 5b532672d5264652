"""The executions that a run holds, and the run as it looks with only some of them.

A `NarrowedRun` queries views in place of the tables, so all other analysis works on it unchanged, and none can mix
one execution's figures with another's.
"""

import re
import threading
from collections import defaultdict
from collections.abc import Collection

from viewer.data.analysis.database import cached, rows
from viewer.data.analysis.metadata import main_track, tracks
from viewer.data.analysis.stacks.folded_run import unfolded
from viewer.data.model.store import SCHEMA
from viewer.data.model.track import Track
from viewer.data.run import Run
from viewer.data.run_database import Cursors

_PUBLIC_VIEW = re.compile(r"^CREATE (?:VIEW|MACRO) .*?;$", re.MULTILINE | re.DOTALL)
#: Which rows of a table are shown, by its name or else by the first of these columns that it has.
_CONDITION_BY_TABLE = {
    "execution_parts": "execution IN getvariable('executions')",
    "execution_files": "execution IN getvariable('executions')",
    "holding_paths": "recording IN getvariable('holding_paths')",
}
_CONDITION_BY_COLUMN = {column: f"{column} IN getvariable('{column}')" for column in ("profile", "track", "series")}
_READ_IN_ROW_ORDER = ("costs", "allocation_samples")  # A view has no `rowid` unless it selects it.
_ATTACHING = threading.Lock()


class NarrowedRun(Run):
    """It shares the database of the whole run, and sees only the rows of some executions."""

    def __init__(self, run: Run, executions: Collection[int]) -> None:
        run = unfolded(run)
        whole: Run = run.whole if isinstance(run, NarrowedRun) else run
        super().__init__(whole.database, whole.runtime_named)
        self.whole: Run = whole
        with _ATTACHING:
            _attach_views(whole)
        shown = {"executions": list(executions)}
        for part in ("track", "series", "profile", "holding_paths"):
            shown[part] = [id_ for execution in executions for id_ in _parts(whole)[execution].get(part, ())]
        variables = "".join(f"SET VARIABLE {name} = {ids}::INTEGER[];" for name, ids in shown.items())
        self.cursors = Cursors(whole.database, f"{variables} USE narrowed.public")
        whole.derived_runs.append(self)

    def close(self) -> None:
        """Free what was computed for it. The whole run stays open."""
        self.results.clear()
        self.cursors.close()


@cached
def _attach_views(run: Run) -> None:
    """Attach a database with a view of each table, whose rows each cursor chooses by its variables."""
    [(whole,)] = rows(run, "SELECT current_database()")
    query = """SELECT table_name, list(column_name) FROM duckdb_columns()
        WHERE database_name = current_database() AND schema_name = 'private' GROUP BY table_name"""
    statements = [
        "ATTACH ':memory:' AS narrowed (READ_WRITE);",
        "CREATE SCHEMA narrowed.private; CREATE SCHEMA narrowed.public; USE narrowed.public;",
    ]
    for table, names in rows(run, query):
        by_column = next((condition for name, condition in _CONDITION_BY_COLUMN.items() if name in names), "true")
        condition = _CONDITION_BY_TABLE.get(table, by_column)
        shown = "*, rowid" if table in _READ_IN_ROW_ORDER else "*"
        source = f"SELECT {shown} FROM {whole}.private.{table} WHERE {condition}"
        statements.append(f"CREATE VIEW private.{table} AS {source};")
    statements += _PUBLIC_VIEW.findall(SCHEMA.read_text(encoding="utf-8"))
    with run.database.connection.cursor() as cursor:
        cursor.execute("\n".join(statements))


@cached
def _parts(run: Run) -> dict[int, dict[str, list[int]]]:
    """Return the ids of each execution's tracks, series and profiles. A run of one execution lists none."""
    query = """FROM private.execution_parts UNION ALL
        SELECT execution, 'series', series FROM private.execution_parts JOIN private.series ON id = track
        WHERE part = 'track' ORDER BY ALL"""
    parts: dict[int, dict[str, list[int]]] = defaultdict(dict)
    for execution, part, id_ in rows(run, query):
        parts[execution].setdefault(part, []).append(id_)
    return dict(parts)


def execution_ids(run: Run) -> list[int]:
    """Return the run's executions, in the order of its files and their lines."""
    return list(_parts(run)) or [0]


def execution_name(run: Run, execution: int) -> str:
    """Return the name of its first track, such as `run 2` or `process 4711`. The run must have several executions."""
    return tracks(run)[_parts(run)[execution]["track"][0]].name


def has_several_executions(run: Run) -> bool:
    return len(_parts(run)) > 1


@cached
def execution_alone(run: Run, execution: int) -> Run:
    """Return the run as if it held only this execution."""
    return NarrowedRun(run, [execution]) if has_several_executions(run) else run


def main_execution_id(run: Run) -> int:
    return _execution_id(run, main_track(run))


def _execution_id(run: Run, track: Track | None) -> int:
    return next((number for number, parts in _parts(run).items() if track and track.id in parts["track"]), 0)


def execution_of(run: Run, track: Track | None) -> Run:
    """Return the execution that a track is part of."""
    return execution_alone(run, _execution_id(run, track)) if has_several_executions(run) else run


def main_execution(run: Run) -> Run:
    """Return the execution that the run opens on, which is the busiest."""
    return execution_of(run, main_track(run))


def executions_with_collections(run: Run) -> set[int]:
    """Return those with pauses, periods or readings of the heap."""
    busy = {track.id for track in tracks(run).values() if track.pauses or track.periods or track.heap_samples > 1}
    return {number for number, parts in _parts(run).items() if busy.intersection(parts["track"])}


def executions_with_censuses(run: Run) -> set[int]:
    """Return those with more than one sample in some series."""
    query = "SELECT series FROM private.samples GROUP BY series HAVING count(*) > 1"
    long_series = {series for (series,) in rows(run, query)}
    return {number for number, parts in _parts(run).items() if long_series.intersection(parts.get("series", ()))}


@cached
def files_of_executions(run: Run) -> dict[int, list[str]]:
    """Return the paths of the files that record each execution. A run of one execution lists none."""
    files = defaultdict(list)
    for execution, path in rows(run, "FROM private.execution_files"):
        files[execution].append(path)
    return dict(files)
