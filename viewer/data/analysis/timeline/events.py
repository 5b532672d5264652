"""What else lies on a track's clock: spans, markers and messages. Also the counts by closure."""

from typing import NamedTuple

import numpy as np

from viewer.data.analysis.database import cached, cached_recent, columns, string_id, strings
from viewer.data.analysis.live.census import census
from viewer.data.analysis.pauses.metrics import paused_until
from viewer.data.analysis.pauses.stops import PauseFilter
from viewer.data.analysis.selection import Range
from viewer.data.array_types import Amounts, Columns, Durations, GroupIds, Identities, Names, Rows, Times
from viewer.data.arrays import with_first, with_last
from viewer.data.run import Run

_MOST_LEVELS = 3  # in one lane or thread


@cached
def spans(run: Run, track: int) -> Columns:
    """Return a track's spans by start. A span of no known thread has the thread -1."""
    query = """SELECT * REPLACE (coalesce(thread, -1) AS thread) FROM private.spans WHERE track = ?
        ORDER BY start, stop DESC"""
    return columns(run, query, track)


def span_levels(starts: Times, stops: Times) -> Rows:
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


def pause_time_by_group(run: Run, wanted: PauseFilter, span_rows: Rows, group_of_span: GroupIds) -> Durations:
    """Return the time in pauses during each group of these spans, within the range. Spans that overlap count once."""
    by_group = np.argsort(group_of_span, kind="stable")  # Within a group they stay in the order of their starts.
    span_rows, group = span_rows[by_group], group_of_span[by_group]
    starts, stops = _clipped_spans(run, wanted.track, wanted.range)
    at_start = paused_until(run, wanted.whole_run, starts[span_rows])
    at_stop = paused_until(run, wanted.whole_run, stops[span_rows])
    # The offset keeps the running maximum from reaching into the next group.
    offset = group * (at_stop.max(initial=0) + 1)
    covered = with_first(0, np.maximum.accumulate(at_stop + offset)[:-1]) - offset
    return np.bincount(group, at_stop - np.clip(covered, at_start, at_stop))


def _clipped_spans(run: Run, track: int, within: Range | None) -> tuple[Times, Times]:
    """Return the start and the stop of each span, cut off at the edges of a range."""
    table = spans(run, track)
    low, high = (within.start, within.stop) if within else (-np.inf, np.inf)
    return table["start"].clip(low, high), table["stop"].clip(low, high)


@cached_recent
def span_costs(run: Run, track: int, series: int | None, within: Range | None) -> dict[str, Amounts]:
    """Return for each span's part in a range its `time`, and if a series is given its `peak_live`."""
    start, stop = _clipped_spans(run, track, within)
    costs = {"time": stop - start}
    if series is not None:
        heap = census(run, series)
        first, last = np.searchsorted(heap.times, start), np.searchsorted(heap.times, stop, "right")
        peaks = np.maximum.reduceat(with_last(heap.totals, 0), np.column_stack([first, last]).ravel())[::2]
        costs["peak_live"] = np.where(last > first, peaks, np.nan)
    return costs


class Texts(NamedTuple):
    """Texts at moments of a track, as columns."""

    times: Times
    texts: Names


class Messages(NamedTuple):
    """What a program has logged, as columns."""

    times: Times
    texts: Names
    threads: Identities  # -1 where it is not known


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
def closures(run: Run) -> Columns:
    return columns(run, "SELECT name, arguments, COLUMNS('entries|alloc')::DOUBLE FROM private.closures")
