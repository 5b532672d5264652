"""What else lies on a track's clock: spans, markers, messages and counters. Also the counts by closure."""

from typing import NamedTuple

import numpy as np

from viewer.data.analysis.census import census
from viewer.data.analysis.database import cached, cached_recent, columns, rows, string_id, strings
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.pauses import PauseFilter, counted_pauses, pauses
from viewer.data.analysis.selection import Range
from viewer.data.arrays import Array
from viewer.data.run import Run

_MOST_LEVELS = 3  # in one lane of spans


@cached
def spans(run: Run, track: int) -> dict[str, Array]:
    """Return a track's spans by start, each with a `level` to draw it on. Each lane has levels of its own."""
    table = columns(run, "FROM private.spans WHERE track = ? ORDER BY start, stop DESC", track)
    table["level"], first_level = np.zeros(len(table["start"]), int), 0
    for lane in np.unique(table["lane"]):
        own = np.flatnonzero(table["lane"] == lane)
        table["level"][own] = first_level + np.array(_levels(table["start"][own].tolist(), table["stop"][own].tolist()))
        first_level = table["level"][own].max() + 1
    return table


def _levels(starts: list[float], stops: list[float]) -> list[int]:
    """Put each span on the first level that is free, or else on the one that is free soonest."""
    busy_until, levels = [-np.inf] * _MOST_LEVELS, []
    for start, stop in zip(starts, stops, strict=True):
        level = busy_until.index(next((until for until in busy_until if until <= start), min(busy_until)))
        busy_until[level] = max(busy_until[level], stop)
        levels.append(level)
    return levels


def span_range(run: Run, track: int, span: int) -> Range:
    table = spans(run, track)
    return Range(track, float(table["start"][span]), float(table["stop"][span]), strings(run)[table["name"][span]])


def span_at(run: Run, track: int, time: float) -> Range | None:
    """Return the innermost of the program's own spans at a moment."""
    table = spans(run, track)
    around = (table["start"] <= time) & (time <= table["stop"]) & (table["lane"] == string_id(run, "program"))
    return span_range(run, track, int(np.flatnonzero(around)[-1])) if around.any() else None


def pause_time_by_group(run: Run, wanted: PauseFilter, chosen: Array, group_of_span: Array) -> Array:
    """Return the time of the pauses that start in each group of the chosen spans. Each pause counts once."""
    stops, table = pauses(run, wanted.track), spans(run, wanted.track)
    so_far = np.append(0, np.cumsum(np.nan_to_num(stops["duration"]) * counted_pauses(run, wanted)))
    by_group = np.argsort(group_of_span, kind="stable")  # Within a group they stay in the order of their starts.
    chosen, group = chosen[by_group], group_of_span[by_group]
    first = np.searchsorted(stops.start, table["start"][chosen])
    last = np.searchsorted(stops.start, table["stop"][chosen], "right")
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


@cached
def markers(run: Run, track: int) -> Texts:
    return Texts(*columns(run, "SELECT time, text FROM private.markers WHERE track = ? ORDER BY time", track).values())


@cached
def messages(run: Run, track: int) -> Texts:
    """Return what the program logged, with its markers."""
    query = (
        "SELECT time, text FROM (FROM private.messages UNION ALL FROM private.markers) WHERE track = ? ORDER BY time"
    )
    return Texts(*columns(run, query, track).values())


class CounterValue(NamedTuple):
    topic: str
    name: str
    adds: bool  # Over a range it is then the sum, and else the largest value.
    value: float
    unit: str


@cached_recent
def counter_values(run: Run, track: int, span: Range | None, pause: int | None = None) -> list[CounterValue]:
    """Return each counter's value at one pause, or else over a range or the run, grouped by topic."""
    if "counters" not in metadata(run).filled:
        return []
    condition, parameters = ("time BETWEEN ? AND ?", [span.start, span.stop]) if span else ("true", [])
    if pause is not None:
        condition, parameters = "number = ?", [pause]
    query = f"""SELECT topic, name, adds, if(adds, total, most), coalesce(unit, 'count') FROM (
            SELECT counter, sum(value) AS total, max(value) AS most FROM private.counters
            WHERE track = ? AND {condition} GROUP BY counter
        ) JOIN private.counter_kinds USING (counter) WHERE most IS NOT NULL
        ORDER BY min(counter) OVER (PARTITION BY topic), counter"""
    return [CounterValue(*row) for row in rows(run, query, track, *parameters)]


@cached
def closures(run: Run) -> dict[str, Array]:
    return columns(run, "SELECT name, arguments, COLUMNS('entries|alloc')::DOUBLE FROM private.closures")
