"""The leak rule: whether a curve of sizes keeps growing. `python -m benchmarks.leaks` measures how often it errs.

The *floor* at a moment is the least size from then on, which is the memory that is never given back. Spikes and the
teeth of a sawtooth stand above it. A leak is a floor that is still rising late in the run, by more than the noise.
`progress` is the time of each sample as a fraction of the run, from 0 to 1.
"""

from typing import NamedTuple

import numpy as np

from viewer.data.array_types import Shares, Sizes, Times
from viewer.data.arrays import with_last
from viewer.data.model.series import FEWEST_SAMPLES

_WINDOWS = 12  # Each stands for its samples by their lower quartile, which averages the noise away.
_WARM_UP = 0.3  # of the run: growth before this proves nothing
LEAST_GROWTH = 0.03  # of the size
_ABOVE_NOISE = 3  # times
_SHORTEST_RISE = 0.13  # of the run, for the middle half of the growth; a shorter one is a single jump
_LATE = 0.7  # of the run: at least a quarter of the growth must come after this
_LEVEL = 0.0001  # of the growth: a smaller change is none
_PLATEAU_SAMPLES = 3
_SHORTEST_PLATEAU = 0.2  # of the run
_EARLIEST_PEAK = 0.13  # of the run: an earlier peak belongs to the start-up
_RISE_BEGUN = 0.03  # of the growth: the rise is said to start where the floor has made this much of it
_NEAR_TOP = 0.9  # of its height
_LOW = 0.3  # of its height: below this, a build-up has yet to start or has drained
_EMPTIED = 0.25  # of its last floor
_LONGEST_TEARDOWN = 0.15  # of the run: memory that is freed earlier is given back while the program works
_FEWEST_SLOW_STEPS = 6
_LEAST_SLOW_GROWTH = 0.01  # of the size
_DYING_DOWN = 1 / 3  # the later half's gain beside the earlier half's
_SHORTEST_CLIMB = 0.2  # of the run, for the middle half of a climb to the limit
_LEAST_CLIMB = 1 / 3  # of the size
_LEAST_LATE_CLIMB = 0.1  # likewise, for what it gains after the warm-up
_KNEE = 0.12  # of the growth: how far above a straight rise the end of a warm-up stands
_STEEPER = 2.3  # times as fast as the leak after it, for a warm-up


class Growth(NamedTuple):
    """The samples between which a curve rises."""

    start: int
    top: int
    gain: float
    drains: bool


def leak_growth(times: Times, sizes: Sizes, *, may_drain: bool) -> Growth | None:
    """Return the rise of a curve that leaks. With `may_drain`, one that builds up and is then released counts too."""
    if len(sizes) < FEWEST_SAMPLES or np.ptp(sizes) == 0:
        return None
    progress = (times - times[0]) / np.ptp(times) if np.ptp(times) else np.linspace(0, 1, len(sizes))
    if _empties_and_refills(progress, sizes):
        return None
    if _keeps_rising(progress, sizes) or _keeps_doubling(progress, sizes):
        if not _is_being_released(progress, sizes):
            return _rise(sizes, len(sizes) - 1, drains=False)
        return _rise(sizes, int(sizes.argmax()), drains=True) if may_drain else None
    if may_drain and _is_build_up(progress, sizes):
        return _rise(sizes, int(sizes.argmax()), drains=True)
    return None


def growth_until_exit(times: Times, sizes: Sizes) -> Growth | None:
    """Return the rise of a curve that leaks until the program's teardown frees it, as a container in C++ does."""
    if len(sizes) < FEWEST_SAMPLES or sizes[-1] >= _NEAR_TOP * sizes.max():
        return None
    top = len(sizes) - 1 - int(sizes[::-1].argmax())
    if times[-1] - times[top] > _LONGEST_TEARDOWN * np.ptp(times):
        return None
    growth = leak_growth(times[: top + 1], sizes[: top + 1], may_drain=False)
    return growth._replace(drains=True) if growth else None


def gain_at_late_rate(times: Times, sizes: Sizes) -> float:
    """Return what a curve would have gained, had its floor risen throughout as it does after the warm-up."""
    first = max(int(np.searchsorted(times, times[0] + _WARM_UP * np.ptp(times), "right")) - 1, 0)
    return float(sizes[-1] - sizes[first:].min()) / (1 - _WARM_UP)


def slow_growth(times: Times, sizes: Sizes) -> Growth | None:
    """Return a rise that is too slight for `leak_growth`, but shows at every one of the later samples.

    Only exact sizes can be judged so.
    """
    if len(sizes) <= _FEWEST_SLOW_STEPS:
        return None
    steps = np.diff(sizes)
    is_slow_step = (steps > 0) & (steps < LEAST_GROWTH * sizes[-1])
    start = len(steps) - int(with_last(is_slow_step[::-1], False).argmin())
    gain, halfway = float(sizes[-1] - sizes[start]), (times[start] + times[-1]) / 2
    later_gain = sizes[-1] - np.interp(halfway, times, sizes)
    lasts = len(steps) - start >= _FEWEST_SLOW_STEPS and times[-1] - times[start] >= np.ptp(times) / 2
    goes_on = later_gain >= _DYING_DOWN * (gain - later_gain)
    is_leak = lasts and goes_on and gain >= _LEAST_SLOW_GROWTH * sizes[-1]
    return Growth(start, len(sizes) - 1, gain, drains=False) if is_leak else None


def climb_to_limit(times: Times, sizes: Sizes) -> Growth | None:
    """Return the rise of a heap that ran out, if it filled bit by bit. At its limit any curve levels off."""
    if len(sizes) < FEWEST_SAMPLES:
        return None
    top = int(np.flatnonzero(sizes >= _NEAR_TOP * sizes.max())[-1])
    times, floor = times[: top + 1], _floor(sizes[: top + 1])
    warmed_up = int(np.searchsorted(times, times[0] + _WARM_UP * np.ptp(times), "right")) - 1

    def climbs_from(start: int, least_share: float) -> bool:
        gain = floor[-1] - floor[start]
        quarters = np.searchsorted(floor, floor[start] + gain * np.array([0.25, 0.75]))
        is_gradual = np.ptp(times[quarters]) >= _SHORTEST_CLIMB * np.ptp(times) and np.ptp(quarters) > 1
        return bool(is_gradual and gain >= least_share * floor[-1])

    is_climb = climbs_from(0, _LEAST_CLIMB) or climbs_from(warmed_up, _LEAST_LATE_CLIMB)
    return _rise(sizes, top, drains=False) if is_climb else None


def end_of_warm_up(times: Times, sizes: Sizes, growth: Growth) -> int:
    """Return the sample from which a rise is the leak's alone: where a steeper start ends, if it has one."""
    times, floor = times[growth.start : growth.top + 1], _floor(sizes[growth.start : growth.top + 1])
    if np.ptp(times) == 0 or np.ptp(floor) == 0:
        return growth.start
    progress, height = (times - times[0]) / np.ptp(times), (floor - floor[0]) / np.ptp(floor)
    knee = int((height - progress).argmax())
    stands_out = height[knee] - progress[knee] >= _KNEE and progress[knee] < _LATE
    is_steeper = height[knee] * (1 - progress[knee]) >= _STEEPER * (1 - height[knee]) * progress[knee]
    return growth.start + knee if stands_out and is_steeper and height[knee] < 1 else growth.start


def ends_above_its_start(sizes: Sizes) -> bool:
    """Return whether the whole last third lies above the median of the first half, as a dip and its recovery do not."""
    return bool(sizes[len(sizes) * 2 // 3 :].min() > np.median(sizes[: len(sizes) // 2]))


def _floor(sizes: Sizes) -> Sizes:
    return np.minimum.accumulate(sizes[::-1])[::-1]


def _rise(sizes: Sizes, top: int, *, drains: bool) -> Growth:
    floor = _floor(sizes[: top + 1])
    gain = float(floor[-1] - floor[0])
    start = int(np.searchsorted(floor, floor[0] + _RISE_BEGUN * gain, "right")) - 1
    return Growth(start, top, gain, drains)


def _windows(progress: Shares, sizes: Sizes, count: int) -> tuple[Shares, Sizes]:
    """Return the end and the lower quartile of each of so many equal parts of the run. An empty one is left out."""
    if len(sizes) <= count:
        return progress, sizes
    stops = with_last(np.flatnonzero(np.diff(np.minimum((progress * count).astype(int), count - 1))) + 1, len(sizes))
    quartiles = [np.sort(part)[(len(part) - 1) // 4] for part in np.split(sizes, stops[:-1])]
    return progress[stops - 1], np.array(quartiles)


def _has_levelled_off(progress: Shares, sizes: Sizes) -> bool:
    """Return whether it rose at every sample and then stood still. With few samples, that end says most."""
    is_level = np.abs(np.diff(sizes)) <= _LEVEL * np.ptp(sizes)
    first = int(is_level.argmax())
    is_long_enough = len(sizes) - first >= _PLATEAU_SAMPLES and 1 - progress[first] >= _SHORTEST_PLATEAU
    return bool(is_level[first:].all() and is_long_enough)


def _empties_and_refills(progress: Shares, sizes: Sizes) -> bool:
    """Return whether it is given back late in the run and taken again, so that only chance can make its floor rise."""
    last_floor = _windows(progress, sizes, _WINDOWS)[1][-1]
    last_full = int(np.flatnonzero(sizes >= last_floor)[-1])
    late = sizes[:last_full][progress[:last_full] >= 1 - _SHORTEST_RISE]
    return bool((late < _EMPTIED * last_floor).any())


def _keeps_rising(progress: Shares, sizes: Sizes) -> bool:
    if _has_levelled_off(progress, sizes):
        return False
    progress, sizes = _windows(progress, sizes, _WINDOWS)
    floor = _floor(sizes)
    after_warm_up = floor[max(int(np.searchsorted(progress, _WARM_UP, "right")) - 1, 0)]
    gain = floor[-1] - after_warm_up
    if gain <= LEAST_GROWTH * floor[-1]:
        return False
    # Any heap wanders a little, so the smaller the growth is beside the size, the cleaner it has to be.
    noise = np.quantile(sizes - floor, 0.75, method="lower")
    growth_beside_size, noise_beside_growth = gain / floor[-1], noise / gain
    stands_out = growth_beside_size >= _ABOVE_NOISE * noise_beside_growth
    one_quarter, three_quarters = progress[np.searchsorted(floor, after_warm_up + gain * np.array([0.25, 0.75]))]
    return bool(stands_out and three_quarters - one_quarter >= _SHORTEST_RISE and three_quarters >= _LATE)


def _is_being_released(progress: Shares, sizes: Sizes) -> bool:
    """Return whether the very last samples give back most of the growth, as when a program frees its data at exit."""
    floor = _floor(_windows(progress, sizes, _WINDOWS)[1])
    return bool(sizes[-1] < (floor[0] + floor[-1]) / 2)


def _keeps_doubling(progress: Shares, sizes: Sizes) -> bool:
    """Return whether it has grown in three steps, each about twice the last, and the next is not yet overdue."""
    progress, sizes = _windows(progress, sizes, 2 * _WINDOWS)
    if len(sizes) < 3:  # All samples lie in a few bursts.
        return False
    floor = _floor(sizes)
    steps = np.diff(floor, prepend=floor[0])
    first, second, third = np.argsort(steps)[-3:]
    doubles = all(
        steps[later] / 3 < steps[earlier] < steps[later] / 1.5 for earlier, later in ((first, second), (second, third))
    )
    # An array doubles ever more rarely, so its last two steps are not neighbours, as those of a smooth rise would be.
    come_in_order = first < second < third - 1
    stands_out = steps[first] > _ABOVE_NOISE * np.median(sizes - floor)
    next_is_overdue = 1 - progress[third] > 2 * (progress[third] - progress[second])
    return bool(doubles and come_in_order and stands_out and not next_is_overdue)


def _is_build_up(progress: Shares, sizes: Sizes) -> bool:
    """Return whether the curve is one arch that rises as a leak does, as unevaluated thunks do until they are forced.

    The samples `filled` and `released` are the first and the last that are near its top.
    """
    window_ends, levels = _windows(progress, sizes, 2 * _WINDOWS)
    heights, peak, near_top = levels / max(levels.max(), 1), int(levels.argmax()), _NEAR_TOP * levels.max()
    if sizes[-1] >= near_top or not _is_one_arch(heights) or not _spans_most_of_the_run(window_ends, heights):
        return False
    filled, released = np.flatnonzero(sizes >= near_top)[[0, -1]].tolist()
    if released < FEWEST_SAMPLES / 2 or progress[released] == 0:  # Too few samples show the rise.
        return False
    # Thunks stay a while as they are forced, and then go bit by bit. What fills up and is freed at exit goes at once.
    drains_gradually = (sizes[released + 1 :] > _LOW * levels[peak]).sum() >= 2
    filling_time, time_at_top = progress[filled], progress[released] - progress[filled]
    one_quarter, three_quarters = window_ends[np.searchsorted(_floor(heights[: peak + 1]), [0.25, 0.75])]
    fills_gradually = three_quarters - one_quarter > _SHORTEST_RISE * filling_time
    if fills_gradually and time_at_top <= filling_time and drains_gradually:
        return True
    # Any other arch counts only if it was still rising when it was released.
    is_still_rising = _keeps_rising(progress[: released + 1] / progress[released], sizes[: released + 1])
    # Among few samples, the one after the top is so large a part of the run that it hides the rise.
    top = int(sizes.argmax())
    falls_at_once = released == top + 1 and top >= FEWEST_SAMPLES / 2 and progress[top] > 0
    return is_still_rising or (falls_at_once and _keeps_rising(progress[: top + 1] / progress[top], sizes[: top + 1]))


def _is_one_arch(heights: Shares) -> bool:
    """Return whether it starts low, and has no deep dip on the way up and no second hump on the way down."""
    peak = int(heights.argmax())
    dips = heights[:peak] - _floor(heights[:peak])
    humps = heights[peak:] - np.minimum.accumulate(heights[peak:])
    return bool(max(heights[0], dips.max(initial=0), humps.max()) <= _LOW)


def _spans_most_of_the_run(window_ends: Shares, heights: Shares) -> bool:
    """Return whether an arch peaks after the start-up and is still there late in the run, which may end first."""
    peak = int(heights.argmax())
    drained = peak + int(np.argmax(heights[peak:] <= _LOW)) if heights[-1] <= _LOW else peak
    return bool(window_ends[peak] >= _EARLIEST_PEAK and window_ends[drained] >= _LATE)
