"""The leak rule: whether a curve of sizes keeps growing. `python -m benchmarks.leaks` measures how often it errs.

The *floor* at a moment is the least size from then on, which is the memory that is never given back. Spikes and the
teeth of a sawtooth stand above it. A leak is a floor that is still rising late in the run, by more than the noise.
"""

from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array

FEWEST_SAMPLES = 6
_WINDOWS = 12  # Each stands for its samples by their lower quartile, which averages the noise away.
_WARM_UP = 0.3  # of the run: growth before this proves nothing
_LEAST_GROWTH = 0.03  # of the size
_ABOVE_NOISE = 3  # times
_SHORTEST_RISE = 0.13  # of the run, for the middle half of the growth; a shorter one is a single jump
_LATE = 0.7  # of the run: at least a quarter of the growth must come after this
_NEAR_TOP = 0.9  # of its height
_LOW = 0.3  # of its height: below this, a build-up has yet to start or has drained


class Growth(NamedTuple):
    """The samples between which a curve rises."""

    start: int
    top: int
    gain: float
    drains: bool


def leak_growth(times: Array, sizes: Array, *, may_drain: bool) -> Growth | None:
    """Return the rise of a curve that leaks. With `may_drain`, one that builds up and is then released counts too."""
    if len(sizes) < FEWEST_SAMPLES or np.ptp(sizes) == 0:
        return None
    shares = (times - times[0]) / np.ptp(times) if np.ptp(times) else np.linspace(0, 1, len(sizes))
    if _keeps_rising(shares, sizes) or _keeps_doubling(shares, sizes):
        if not _is_being_released(shares, sizes):
            return _rise(sizes, len(sizes) - 1, drains=False)
        return _rise(sizes, int(sizes.argmax()), drains=True) if may_drain else None
    if may_drain and (top := _top_of_build_up(shares, sizes)) is not None:
        return _rise(sizes, top, drains=True)
    return None


def _floor(sizes: Array) -> Array:
    return np.minimum.accumulate(sizes[::-1])[::-1]


def _rise(sizes: Array, top: int, *, drains: bool) -> Growth:
    floor = _floor(sizes[: top + 1])
    gain = float(floor[-1] - floor[0])
    start = int(np.searchsorted(floor, floor[0] + _LEAST_GROWTH * gain, "right")) - 1
    return Growth(start, top, gain, drains)


def _windows(shares: Array, sizes: Array, count: int) -> tuple[Array, Array]:
    """Return the end and the lower quartile of each of so many equal parts of the run. An empty one is left out."""
    if len(sizes) <= count:
        return shares, sizes
    stops = np.append(np.flatnonzero(np.diff(np.minimum((shares * count).astype(int), count - 1))) + 1, len(sizes))
    return shares[stops - 1], np.array(
        [np.quantile(part, 0.25, method="lower") for part in np.split(sizes, stops[:-1])]
    )


def _keeps_rising(shares: Array, sizes: Array) -> bool:
    shares, sizes = _windows(shares, sizes, _WINDOWS)
    floor = _floor(sizes)
    after_warm_up = floor[max(int(np.searchsorted(shares, _WARM_UP, "right")) - 1, 0)]
    gain = floor[-1] - after_warm_up
    if gain <= _LEAST_GROWTH * floor[-1]:
        return False
    # Any heap wanders a little, so the smaller the growth is beside the size, the cleaner it has to be.
    noise = np.quantile(sizes - floor, 0.75, method="lower")
    stands_out = gain / floor[-1] >= _ABOVE_NOISE * noise / gain
    one_quarter, three_quarters = shares[np.searchsorted(floor, after_warm_up + gain * np.array([0.25, 0.75]))]
    return bool(stands_out and three_quarters - one_quarter >= _SHORTEST_RISE and three_quarters >= _LATE)


def _is_being_released(shares: Array, sizes: Array) -> bool:
    """Return whether the very last samples give back most of the growth, as when a program frees its data at exit."""
    floor = _floor(_windows(shares, sizes, _WINDOWS)[1])
    return bool(sizes[-1] < (floor[0] + floor[-1]) / 2)


def _keeps_doubling(shares: Array, sizes: Array) -> bool:
    """Return whether it has grown in three steps, each about twice the last, and the next is not yet overdue."""
    shares, sizes = _windows(shares, sizes, 2 * _WINDOWS)
    floor = _floor(sizes)
    steps = np.diff(floor, prepend=floor[0])
    first, second, third = np.argsort(steps)[-3:]
    doubles = all(
        steps[later] / 3 < steps[earlier] < steps[later] / 1.5 for earlier, later in ((first, second), (second, third))
    )
    are_apart = first < second < third - 1 and steps[first] > _ABOVE_NOISE * np.median(sizes - floor)
    return bool(doubles and are_apart and 1 - shares[third] <= 2 * (shares[third] - shares[second]))


def _top_of_build_up(shares: Array, sizes: Array) -> int | None:
    """Return the sample at which a single arch tops out, if it rises like a leak and lasts until late in the run."""
    ends, levels = _windows(shares, sizes, 2 * _WINDOWS)
    height, peak = levels / max(levels.max(), 1), int(levels.argmax())
    dips = np.append(height[:peak] - _floor(height[:peak]), height[peak:] - np.minimum.accumulate(height[peak:]))
    is_one_arch = max(height[0], dips.max()) <= _LOW
    # The run may end before the drain does.
    lasts_until = ends[peak + np.argmax(height[peak:] <= _LOW)] if height[-1] <= _LOW else ends[peak]
    if not is_one_arch or sizes[-1] >= _NEAR_TOP * levels[peak] or ends[peak] < _SHORTEST_RISE or lasts_until < _LATE:
        return None
    filled, released = np.flatnonzero(sizes >= _NEAR_TOP * levels[peak])[[0, -1]].tolist()
    if released < FEWEST_SAMPLES / 2 or shares[released] == 0:
        return None
    # Thunks stay a while as they are forced, and then go bit by bit. What fills up and is freed at exit goes at once.
    drains_gradually = (sizes[released + 1 :] > _LOW * levels[peak]).sum() >= 2
    stays_briefly = drains_gradually and shares[released] - shares[filled] <= shares[filled]
    one_quarter, three_quarters = ends[np.searchsorted(_floor(height[: peak + 1]), [0.25, 0.75])]
    if stays_briefly and three_quarters - one_quarter > _SHORTEST_RISE * shares[filled]:
        return int(sizes.argmax())
    rises = _keeps_rising(shares[: released + 1] / shares[released], sizes[: released + 1])
    return int(sizes.argmax()) if rises else None
