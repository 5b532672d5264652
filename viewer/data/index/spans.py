"""The spans of a track, stacked in levels."""

import numpy as np

from viewer.data.arrays import Array
from viewer.data.index.access import columns, words
from viewer.data.index.cache import cached
from viewer.data.run import Run
from viewer.data.selection import Range

_MOST_LEVELS = 3


@cached
def spans_of(run: Run, track: int) -> dict[str, Array]:
    """By start. Nested spans get deeper levels, and each lane has levels of its own."""
    found = columns(
        run,
        "FROM private.spans WHERE track = ? ORDER BY start, stop DESC",
        track,
    )
    found["level"], first = np.zeros(len(found["start"]), int), 0
    for lane in np.unique(found["lane"]):
        own = np.flatnonzero(found["lane"] == lane)
        found["level"][own] = first + np.array(_levels(found["start"][own].tolist(), found["stop"][own].tolist()))
        first = found["level"][own].max() + 1
    return found


def _levels(starts: list[float], stops: list[float]) -> list[int]:
    """The first level that is free, or else the one that is free soonest."""
    busy_until, levels = [-np.inf] * _MOST_LEVELS, []
    for start, stop in zip(starts, stops, strict=True):
        level = busy_until.index(next((until for until in busy_until if until <= start), min(busy_until)))
        busy_until[level] = max(busy_until[level], stop)
        levels.append(level)
    return levels


def span_range(run: Run, track: int, span: int) -> Range:
    found = spans_of(run, track)
    return Range(track, float(found["start"][span]), float(found["stop"][span]), words(run)[found["name"][span]])


def span_at(run: Run, track: int, time: float) -> Range | None:
    """The innermost of the program's own spans at a moment."""
    found = spans_of(run, track)
    lane = words(run).index("program") if "program" in words(run) else -1
    around = np.flatnonzero((found["start"] <= time) & (time <= found["stop"]) & (found["lane"] == lane))
    return span_range(run, track, int(around[-1])) if len(around) else None
