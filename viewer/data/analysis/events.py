"""What else lies on a track's clock: spans, markers and messages. Also the counts by closure."""

from typing import NamedTuple

import numpy as np

from viewer.data.analysis.census import census
from viewer.data.analysis.database import cached, cached_recent, columns, string_id, strings
from viewer.data.analysis.pauses import PauseFilter, counted_pauses, pauses
from viewer.data.analysis.selection import Range
from viewer.data.arrays import Array
from viewer.data.run import Run

_MOST_LEVELS = 3  # in one lane or thread


@cached
def spans(run: Run, track: int) -> dict[str, Array]:
    """Return a track's spans by start. A span of no known thread has the thread -1."""
    query = """SELECT * REPLACE (coalesce(thread, -1) AS thread) FROM private.spans WHERE track = ?
        ORDER BY start, stop DESC"""
    return columns(run, query, track)


def span_levels(starts: Array, stops: Array) -> Array:
    """Put each span on the first level that is free, or else on the one that is free soonest."""
    busy_until, levels = [-np.inf] * _MOST_LEVELS, []
    for start, stop in zip(starts.tolist(), stops.tolist(), strict=True):
        level = busy_until.index(next((until for until in busy_until if until <= start), min(busy_until)))
        busy_until[level] = max(busy_until[level], stop)
        levels.append(level)
    return np.array(levels, int)


def span_range(run: Run, track: int, span: int) -> Range:
    table = spans(run, track)
    return Range(track, float(table["start"][span]), float(table["stop"][span]), strings(run)[table["name"][span]])


def spans_at(run: Run, track: int, time: float) -> list[int]:
    """Return the program's own spans that are under way at a moment, the latest first."""
    table = spans(run, track)
    around = (table["start"] <= time) & (time <= table["stop"]) & (table["lane"] == string_id(run, "program"))
    return list(np.flatnonzero(around)[::-1].tolist())


def span_at(run: Run, track: int, time: float) -> Range | None:
    """Return the innermost of the program's own spans at a moment."""
    return next((span_range(run, track, span) for span in spans_at(run, track, time)), None)


def pause_time_by_group(run: Run, wanted: PauseFilter, span_rows: Array, group_of_span: Array) -> Array:
    """Return the time of the pauses that start in each group of these spans. Each pause counts once."""
    stops, table = pauses(run, wanted.track), spans(run, wanted.track)
    so_far = np.append(0, np.cumsum(np.nan_to_num(stops["duration"]) * counted_pauses(run, wanted)))
    by_group = np.argsort(group_of_span, kind="stable")  # Within a group they stay in the order of their starts.
    span_rows, group = span_rows[by_group], group_of_span[by_group]
    first = np.searchsorted(stops.start, table["start"][span_rows])
    last = np.searchsorted(stops.start, table["stop"][span_rows], "right")
    # The offset keeps the running maximum from reaching into the next group.
    offset = group * len(so_far)
    covered = np.append(0, np.maximum.accumulate(last + offset)[:-1]) - offset
    return np.bincount(group, so_far[last] - so_far[np.clip(covered, first, last)])


@cached_recent
def span_costs(run: Run, track: int, series: int | None) -> dict[str, Array]:
    """Return for each span its `time`, and if a series is given its `peak_live`."""
    start, stop = (spans(run, track)[name] for name in ("start", "stop"))
    costs = {"time": stop - start}
    if series is not None:
        heap = census(run, series)
        first, last = np.searchsorted(heap.times, start), np.searchsorted(heap.times, stop, "right")
        peaks = np.maximum.reduceat(np.append(heap.totals, 0), np.column_stack([first, last]).ravel())[::2]
        costs["peak_live"] = np.where(last > first, peaks, np.nan)
    return costs


class Texts(NamedTuple):
    times: Array
    texts: Array


class Messages(NamedTuple):
    times: Array
    texts: Array
    threads: Array  # -1 where it is not known


@cached
def markers(run: Run, track: int) -> Texts:
    return Texts(*columns(run, "SELECT time, text FROM private.markers WHERE track = ? ORDER BY time", track).values())


@cached
def messages(run: Run, track: int) -> Messages:
    """Return what the program logged, with its markers."""
    query = """SELECT time, text, coalesce(thread, -1) AS thread
        FROM (FROM private.messages UNION ALL FROM private.markers) WHERE track = ? ORDER BY time"""
    return Messages(*columns(run, query, track).values())


@cached
def closures(run: Run) -> dict[str, Array]:
    return columns(run, "SELECT name, arguments, COLUMNS('entries|alloc')::DOUBLE FROM private.closures")
