"""Write what XSB's statistics/0 prints: the memory areas as counters, and the totals of the run so far.

    trail/cp space            2097152 bytes:            1280 in use,         2095872 free
    9 heap (  1 string) garbage collections by sliding: collected 1053555 cells in 0.002733 secs
    Time: 0.014 sec. cputime,  0.050 sec. elapsetime

A log may hold many such blocks, and a build without GC profiling prints nothing else.

Unlike the {GC} lines it is in bytes. Its count and time run from the start of the process, and include aborted
collections and those that were not logged. `by sliding` names only the latest collector, and covers indirection too.
"""

from collections.abc import Sequence

import numpy as np

from viewer.data.arrays import Array, with_last
from viewer.data.errors import Unreadable
from viewer.data.importers.xsb.parser import AREAS, LineKind, XsbCollections
from viewer.data.model.recording import Recording
from viewer.data.model.timeline import Timeline
from viewer.data.model.track import Track
from viewer.data.reading.columns import scatter

_TOPIC = "Memory in use at statistics/0"
_GC_LINES = (LineKind.STATISTICS, LineKind.OLD_STATISTICS)


def write_statistics(
    log: XsbCollections, tracks: Sequence[Track], timeline: Timeline, reclaimed: Array, recording: Recording
) -> None:
    """Write each block at the collection before it. Its totals count only if no collection of the run follows."""
    for position, area in enumerate(AREAS):
        rows, collection = _after_a_collection(log, LineKind.AREA + position)
        timeline.counter(area, "bytes", _TOPIC, log.lines.number(rows, 1), collection, adds=False)

    if log.kind[-1] >= LineKind.AREA:
        message = "The last block of statistics is cut off; XSB's own totals are missing."
        recording.problem(message, int(log.lines.line[-1]), unfinished=True)

    rows, collection = _after_a_collection(log, *_GC_LINES)
    ends_run = with_last(log.starts_run[1:], True)
    is_final = ends_run[collection] & (log.lines.number(rows) >= log.number[collection])
    rows, collection = rows[is_final], collection[is_final]
    run = log.run[collection]
    for index, totals in zip(run.tolist(), _totals(log, rows), strict=True):
        tracks[index].totals = totals

    count, line = log.lines.number(rows), log.lines.line[rows]
    message = "XSB counts more collections than the log lists: lines are lost, or the flags were turned off."
    recording.problem_at(message, line[count > log.number[collection]])
    differs = abs(np.bincount(log.run, reclaimed)[run] - _cells_collected(log, rows)) > 0
    all_listed = count == np.bincount(log.run)[run]
    message = "The cells reclaimed do not add up to XSB's own total, so a figure of this run is wrong."
    recording.problem_at(message, line[differs & all_listed])


def write_statistics_alone(log: XsbCollections, recording: Recording) -> None:
    """Write the last block of a log that lists no collection."""
    if not len(rows := log.rows(*_GC_LINES)[-1:]):
        raise Unreadable("this XSB log holds no whole collection: it is cut off or damaged.")
    note = "Profiling was off, or nothing was collected: the log holds only the totals of statistics/0."
    track = recording.track("run", "count", size_unit="cells", note=note, totals=_totals(log, rows)[0])
    recording.notes.append(note)
    for position, area in enumerate(AREAS):
        if len(rows := log.rows(LineKind.AREA + position)[-1:]):
            counter = recording.counter(area, "bytes", _TOPIC, adds=False)
            recording.store.add("counters", track=track.id, counter=counter, value=log.lines.number(rows, 1))


def _after_a_collection(log: XsbCollections, *kinds: int) -> tuple[Array, Array]:
    """Return the rows of these kinds that come after some collection, and the last collection before each."""
    rows = log.rows(*kinds)
    collection = np.searchsorted(log.line, log.lines.line[rows]) - 1
    return rows[collection >= 0], collection[collection >= 0]


def _cells_collected(log: XsbCollections, rows: Array) -> Array:
    return log.lines.number(rows, log.lines.value_count[rows] - 2)


def _totals(log: XsbCollections, rows: Array) -> list[dict[str, float]]:
    """Return the totals of each block whose `garbage collections` line is at one of these rows."""
    lines, kind = log.lines, with_last(log.kind, 0)
    seconds = np.where(kind[rows] == LineKind.STATISTICS, lines.number(rows, lines.value_count[rows] - 1), np.nan)
    timed = np.flatnonzero(kind[rows + 1] == LineKind.TIME)
    columns = {
        "gc_count": lines.number(rows),
        "gc_seconds": seconds,
        "gc_cpu_seconds": seconds,  # XSB has no other clock for its collections.
        "reclaimed_cells": _cells_collected(log, rows),
        "total_cpu_seconds": scatter(len(rows), timed, lines.number(rows[timed] + 1)),
        "total_seconds": scatter(len(rows), timed, lines.number(rows[timed] + 1, 1)),
    }
    table = np.column_stack(list(columns.values())).tolist()
    return [{name: value for name, value in zip(columns, row, strict=True) if value >= 0} for row in table]
