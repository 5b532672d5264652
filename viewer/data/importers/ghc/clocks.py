"""Put a census on the pauses' clock: one of the same execution exactly or nearly, one of another by its shape."""

import numpy as np

from viewer.data.array_types import Amounts, Counts, Rows, Shares, Times
from viewer.data.arrays import with_first, with_last
from viewer.data.importers.ghc.evidence import GhcCollections
from viewer.data.model.series import Series

_MOST_CELLS = 20_000_000  # of a matrix of costs
_GRID = 1500  # points at which a curve is compared
_WEIGHT_OF_TIME = 0.1  # against size, when aligning two executions: enough to settle ties
_WORST_MISFIT = 0.1  # of the peak, on average
_PEAKS_DIFFER = 1.5  # times, past which two executions are not aligned
_LEAST_GAP = 0.5  # before the last aligned census, as a share of the mean gap
_LATE = 0.005  # a rounded pause may seem to end before its census


def pauses_holding(times: list[float], collections: GhcCollections) -> Counts:
    """Return the numbers of the major collections in which censuses were taken at these times."""
    number, start, stop = collections.majors("number", "start", "stop")
    moments = np.array(times)
    latest = np.searchsorted(start, moments + 1e-6, "right") - 1
    follows_a_start = latest >= 0
    moments, latest = moments[follows_a_start], latest[follows_a_start]
    is_inside = moments <= stop[latest] + _LATE
    return np.unique(number[latest[is_inside]])


def wall_times(series: Series, collections: GhcCollections, mutator_total: float | None) -> list[float]:
    """Estimate when each sample of a .hp was taken, by finding the major collection that held it."""
    columns, times = collections.columns, np.array(series.times)
    if "mutator" not in columns.names():
        columns["mutator"] = columns["stop"] - np.cumsum(columns["duration"])
    # Shares of the whole, since rounding adds up in a log, and an eventlog has no CPU time at all.
    pause_progress = _shares(np.maximum.accumulate(columns["mutator"]))
    sample_progress = times / max(mutator_total or 0, times[-1], 1e-9)
    start, stop, live = collections.majors("start", "stop", "live")
    can_be_matched = len(times) <= len(start) <= _MOST_CELLS / len(times)
    if not can_be_matched:
        return list(np.interp(sample_progress, pause_progress, columns["stop"]))
    cost = _distances(sample_progress, pause_progress[columns["major"]])
    if not series.filter:  # A filtered census is not the whole live heap.
        cost += _distances(_shares(np.array(series.totals)), _shares(np.nan_to_num(live)))
    middles = (start + stop) / 2
    return list(middles[_cheapest_path(cost, gap=1)])


def aligned_times(
    other: Series, other_mutator: list[float], base: Series, base_mutator: list[float]
) -> list[float] | None:
    """Return the time at which `base` has the total size of each sample of `other`; None if the curves differ."""
    sizes, base_sizes = np.array(other.totals), np.array(base.totals)
    peak = base_sizes.max()
    if len(base_sizes) < 2 or not peak / _PEAKS_DIFFER < sizes.max() < peak * _PEAKS_DIFFER:
        return None
    # Between the samples too, so that a rising curve finds its exact place.
    steps = max(2, min(max(_GRID, len(base_sizes)), _MOST_CELLS // len(sizes)))
    grid = np.linspace(0, len(base_sizes) - 1, steps)
    samples = np.arange(len(base_sizes))
    grid_sizes = np.interp(grid, samples, base_sizes)
    grid_progress = np.interp(grid, samples, _shares(np.array(base_mutator)))
    grid_times = np.interp(grid, samples, base.times)

    misfit = _distances(sizes, grid_sizes) / peak
    progress = _shares(np.array(other_mutator))
    cost = misfit + _WEIGHT_OF_TIME * _distances(progress, grid_progress)
    has_a_point_each = len(sizes) <= steps // 4
    path = _cheapest_path(cost, gap=1 if has_a_point_each else 0)
    misfit_on_path = misfit[np.arange(len(sizes)), path]
    if misfit_on_path.mean() >= _WORST_MISFIT:
        return None
    return list(_with_last_set_apart(grid_times[path], grid_times[-1]))


def times_by_progress(other_mutator: list[float], base: Series, base_mutator: list[float]) -> list[float]:
    """Return the times at which `base` had spent the same shares of its mutator time as these samples of another."""
    base_progress = with_first(0, _shares(np.array(base_mutator)))
    base_times = with_first(min(base.track.start, base.times[0]), np.array(base.times))
    return list(np.interp(_shares(np.array(other_mutator)), base_progress, base_times))


def _with_last_set_apart(times: Times, end: float) -> Times:
    """Return these times with the last one clear of the others, and none after `end`.

    A census at exit may have no like in the other execution. It then lands on its neighbour, where no chart can show
    it, though growth is counted up to it.
    """
    span, interval_count = times[-1] - times[0], max(len(times) - 1, 1)
    gap = _LEAST_GAP * span / interval_count
    if len(times) < 3 or times[-1] - times[-2] >= gap:
        return times
    last = min(times[-2] + 2 * gap, end)
    before_last = last - gap - np.linspace(gap, 0, len(times) - 1)
    return with_last(np.minimum(times[:-1], before_last), last)


def _distances(rows: Amounts, columns: Amounts) -> Amounts:
    """Return a matrix of how far each of the first values is from each of the second."""
    return np.asarray(np.abs(rows[:, None] - columns))


def _shares(values: Amounts) -> Shares:
    shares: Shares = values / max(values.max(), 1e-9)
    return shares


def _cheapest_path(cost: Amounts, gap: int) -> Rows:
    """Return a column for each row, at least `gap` to the right of the one before, at the least total cost."""
    best = cost.copy()
    for row in range(1, len(best)):
        reachable = np.minimum.accumulate(best[row - 1])
        best[row] += np.concatenate([np.full(gap, np.inf), reachable[: len(reachable) - gap]])
    path, limit = np.zeros(len(best), int), best.shape[1]
    for row in reversed(range(len(best))):
        path[row] = np.argmin(best[row, :limit])
        limit = path[row] + 1 - gap
    return path
