"""The least share of any window of time that the pauses left to the program."""

import numpy as np

from viewer.data import units
from viewer.data.arrays import Array
from viewer.data.content import Axis, Chart, Column, Content, Layer, Table, Target
from viewer.data.index.cache import cached_recent
from viewer.data.index.pauses import passing, pauses
from viewer.data.queries.shared.focus import nearest, range_on
from viewer.data.queries.statistics import lacking, pause_content
from viewer.data.run import Run
from viewer.data.selection import Range, Selection, Subject

_WINDOWS = 32


def minimum_utilisation(start: Array, stop: Array, low: float, high: float, windows: Array) -> Array:
    """For each length of window within `low` to `high`, the least share that was left to the program.

    Stops must be sorted by start, and may overlap. The worst window begins where a stop begins or ends the run.
    """
    if not len(start):
        return np.ones(len(windows))
    start, stop = start.clip(low, high), np.maximum.accumulate(stop.clip(low, high))
    start = np.maximum(start, np.append(low, stop[:-1]))
    paused = np.cumsum(stop - start)
    before = paused - (stop - start)
    bounds, so_far = np.column_stack([start, stop]).ravel(), np.column_stack([before, paused]).ravel()
    worst = []
    for window in windows:
        fits = int(np.searchsorted(start, high - window, "right"))
        inside = np.interp(start[:fits] + window, bounds, so_far) - before[:fits]
        at_end = paused[-1] - np.interp(high - window, bounds, so_far)
        worst.append(max(float(inside.max(initial=0)), float(at_end)))
    return np.asarray(np.clip(1 - np.array(worst) / windows, 0, 1))


@cached_recent
def _utilisation(run: Run, span: Range, pause_filter: Subject | None, census_pauses: bool) -> tuple[Array, Array]:
    found = pauses(run, span.track)
    inside = found.between(span)
    rows = np.flatnonzero(passing(run, span.track, pause_filter, census_pauses)[inside]) + inside.start
    start, durations = found.start[rows], np.nan_to_num(found["duration"][rows])
    length = span.stop - span.start
    shortest = min(max(durations.max(initial=0), length * 1e-6), length) / 3
    windows = np.geomspace(shortest, length, _WINDOWS)
    return windows, minimum_utilisation(start, start + durations, span.start, span.stop, windows)


def utilisation(run: Run, selection: Selection) -> Content:
    track, content = pause_content(run, selection, "utilisation")
    if track is None:
        return content
    chosen = range_on(selection, track.id) or Range(track.id, track.start, track.stop)
    span = Range(track.id, max(chosen.start, track.start), min(chosen.stop, track.stop))
    if track.clock != "wall" or not pauses(run, track.id).records("duration") or span.stop <= span.start:
        return lacking(content, "place on a clock")
    windows, shares = _utilisation(run, span, selection.pause_filter, selection.census_pauses)
    x = np.log10(windows)
    content.subtitle = "the least share of any window of this length that was left to the program"
    content.chart = Chart(
        Axis(track.pause_unit, x[0], x[-1], "window", log=True),
        Axis("share", 0, 1),
        [Layer("line", "accent", x, shares)],
    )
    content.chart.target = lambda at, *_: Target(
        f"In every window of {units.brief(windows[nearest(x, at)], track.pause_unit)} "
        f"the program had at least {shares[nearest(x, at)]:.1%}"
    )
    content.rows = lambda: Table(
        [Column("Window", track.pause_unit, windows), Column("Minimum utilisation", "share", shares)]
    )
    return content
