"""Put a census on the pauses' clock: one of the same execution exactly or nearly, one of another by its shape."""

import numpy as np

from viewer.data.arrays import Array, with_last
from viewer.data.importers.ghc.evidence import GhcCollections
from viewer.data.model.series import Series

_MOST_CELLS = 20_000_000  # of a matrix of costs
_GRID = 1500  # points at which a curve is compared
_WEIGHT_OF_TIME = 0.1  # against size, when aligning two executions: enough to settle ties
_WORST_MISFIT = 0.1  # of the peak, on average
_PEAKS_DIFFER = 1.5  # times, past which two executions are not aligned
_LEAST_GAP = 0.5  # before the last aligned census, as a share of the mean gap
_LATE = 0.005  # a rounded pause may seem to end before its census


def pauses_holding(times: list[float], collections: GhcCollections) -> Array:
    """Return the numbers of the major collections in which censuses were taken at these times."""
    number, start, stop = collections.majors("number", "start", "stop")
    moments = np.array(times)
    latest = np.searchsorted(start, moments + 1e-6, "right") - 1
    moments, latest = moments[latest >= 0], latest[latest >= 0]
    return np.unique(number[latest[moments <= stop[latest] + _LATE]])


def wall_times(series: Series, collections: GhcCollections, mutator_total: float | None) -> list[float]:
    """Estimate when each sample of a .hp was taken, by finding the major collection that held it."""
    columns, times = collections.columns, np.array(series.times)
    if "mutator" not in columns.names():
        columns["mutator"] = columns["stop"] - np.cumsum(columns["duration"])
    # Shares of the whole, since rounding adds up in a log, and an eventlog has no CPU time at all.
    run, samples = _shares(np.maximum.accumulate(columns["mutator"])), times / max(mutator_total or 0, times[-1], 1e-9)
    start, stop, live = collections.majors("start", "stop", "live")
    if not len(times) <= len(start) <= _MOST_CELLS / len(times):
        return list(np.interp(samples, run, columns["stop"]))
    cost = np.abs(samples[:, None] - run[columns["major"]])
    if not series.filter:
        cost += np.abs(_shares(np.array(series.totals))[:, None] - _shares(np.nan_to_num(live)))
    return list(((start + stop) / 2)[_cheapest_path(cost, gap=1)])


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
    curve, shares, times = (
        np.interp(grid, np.arange(len(base_sizes)), values)
        for values in (base_sizes, _shares(np.array(base_mutator)), base.times)
    )
    misfit = np.abs(sizes[:, None] - curve) / peak
    cost = misfit + _WEIGHT_OF_TIME * np.abs(_shares(np.array(other_mutator))[:, None] - shares)
    path = _cheapest_path(cost, gap=int(len(sizes) <= steps // 4))
    if misfit[np.arange(len(sizes)), path].mean() >= _WORST_MISFIT:
        return None
    return list(_with_room_for_the_last(times[path], times[-1]))


def _with_room_for_the_last(times: Array, end: float) -> Array:
    """Return these times with the last one clear of the others, and none after `end`.

    A census at exit may have no like in the other execution. It then lands on its neighbour, where no chart can show
    it, though growth is counted up to it.
    """
    gap = _LEAST_GAP * (times[-1] - times[0]) / max(len(times) - 1, 1)
    if len(times) < 3 or times[-1] - times[-2] >= gap:
        return times
    last = min(times[-2] + 2 * gap, end)
    before_last = last - gap - np.linspace(gap, 0, len(times) - 1)
    return with_last(np.minimum(times[:-1], before_last), last)


def _shares(values: Array) -> Array:
    shares: Array = values / max(values.max(), 1e-9)
    return shares


def _cheapest_path(cost: Array, gap: int) -> Array:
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
