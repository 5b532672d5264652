"""The block that statistics/0 prints."""

from collections.abc import Sequence

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.xsb.grammar import AREAS, Line
from viewer.data.importers.xsb.grouping import Collections
from viewer.data.model.recording import Recording
from viewer.data.model.timeline import Timeline
from viewer.data.model.track import Track
from viewer.data.reading.columns import placed

_TOPIC = "Memory in use at statistics/0"
_COLLECTED = (Line.STATISTICS, Line.OLD_STATISTICS)


def write_statistics(
    log: Collections, tracks: Sequence[Track], timeline: Timeline, reclaimed: Array, recording: Recording
) -> None:
    """Each block goes with the collection before it. Its totals count only if no collection of the run follows."""
    for position, area in enumerate(AREAS):
        rows = log.rows(Line.AREA + position)
        after = _collection_before(log, rows)
        timeline.counter(area, "bytes", _TOPIC, log.lines.number(rows, 1)[after >= 0], after[after >= 0], adds=False)

    if log.kind[-1] >= Line.AREA:
        message = "The last block of statistics is cut off; XSB's own totals are missing."
        recording.problem(message, int(log.lines.line[-1]), unfinished=True)

    rows = log.rows(*_COLLECTED)
    after = _collection_before(log, rows)
    ends_run = np.append(log.starts_run[1:], True)
    final = (after >= 0) & ends_run[after] & (log.lines.number(rows) >= log.number[after])
    rows, after = rows[final], after[final]
    run = log.run[after]
    for index, totals in zip(run.tolist(), _totals(log, rows), strict=True):
        tracks[index].totals = totals

    count, line = log.lines.number(rows), log.lines.line[rows]
    message = "XSB counts more collections than the log lists: lines are lost, or the flags were turned off."
    recording.problem_at(message, line[count > log.number[after]])
    differs = abs(np.bincount(log.run, reclaimed)[run] - _cells(log, rows)) > 0
    message = "The cells reclaimed do not add up to XSB's own total, so a figure of this run is wrong."
    recording.problem_at(message, line[differs & (count == np.bincount(log.run)[run])])


def write_statistics_alone(log: Collections, recording: Recording) -> None:
    """The last block of a log that lists no collection."""
    note = "Profiling was off, or nothing was collected: the log holds only the totals of statistics/0."
    [totals] = _totals(log, log.rows(*_COLLECTED)[-1:])
    track = recording.track("run", "count", size_unit="cells", note=note, totals=totals)
    recording.notes.append(note)
    for position, area in enumerate(AREAS):
        if len(rows := log.rows(Line.AREA + position)[-1:]):
            counter = recording.counter(area, "bytes", _TOPIC, adds=False)
            recording.store.add("counters", track=track.id, counter=counter, value=log.lines.number(rows, 1))


def has_statistics(log: Collections) -> bool:
    return bool(len(log.rows(*_COLLECTED)))


def _collection_before(log: Collections, rows: Array) -> Array:
    return np.searchsorted(log.line, log.lines.line[rows]) - 1


def _cells(log: Collections, rows: Array) -> Array:
    return log.lines.number(rows, log.lines.count[rows] - 2)


def _totals(log: Collections, rows: Array) -> list[dict[str, float]]:
    """The figures of the blocks that have their line on collections at these rows."""
    lines, kind = log.lines, np.append(log.kind, 0)
    seconds = np.where(kind[rows] == Line.STATISTICS, lines.number(rows, lines.count[rows] - 1), np.nan)
    timed = np.flatnonzero(kind[rows + 1] == Line.TIME)
    columns = {
        "gc_count": lines.number(rows),
        "gc_seconds": seconds,
        "gc_cpu_seconds": seconds,  # XSB has no other clock for its collections.
        "reclaimed_cells": _cells(log, rows),
        "total_cpu_seconds": placed(len(rows), timed, lines.number(rows[timed] + 1)),
        "total_seconds": placed(len(rows), timed, lines.number(rows[timed] + 1, 1)),
    }
    table = np.column_stack(list(columns.values())).tolist()
    return [{name: value for name, value in zip(columns, row, strict=True) if value >= 0} for row in table]
