"""Put the leak rule to a curve of a run, and measure the rise that it finds."""

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import cached
from viewer.data.analysis.pauses.stops import has_timed_pauses, pauses
from viewer.data.array_types import Sizes, Times
from viewer.data.arrays import sums_from_zero
from viewer.data.findings.adviser import adviser_of
from viewer.data.findings.diagnosis import Ending, Rise
from viewer.data.findings.growth import Growth, end_of_warm_up, growth_until_exit, leak_growth
from viewer.data.findings.leaks.witness import Curve
from viewer.data.model.track import Track
from viewer.data.run import Run


def running_time(run: Run, track: Track, times: Times) -> Times:
    """Return the times less the pauses before each, since those stretch the clock just where the heap is large."""
    if track.clock != "wall" or not has_timed_pauses(run, track):
        return times
    middles, paused_before = _time_in_pauses(run, track.id)
    return np.maximum.accumulate(times - paused_before[np.searchsorted(middles, times)])


@cached
def _time_in_pauses(run: Run, track: int) -> tuple[Times, Times]:
    """Return the middle of each stop, and the time in pauses before each and then in all."""
    stops = pauses(run, track)
    durations = np.nan_to_num(stops["duration"]) * ~stops["nested"]
    return stops.start + durations / 2, sums_from_zero(durations)


def growth_of(run: Run, times: Times, sizes: Sizes) -> Growth | None:
    """Return how a curve leaks, by what is usual for the run's runtime."""
    if adviser_of(run).lazy:
        return leak_growth(times, sizes, may_drain=True)
    return leak_growth(times, sizes, may_drain=False) or growth_until_exit(times, sizes)


def rise_of(run: Run, curve: Curve, growth: Growth, *, is_whole: bool = False) -> Rise:
    """Return the part of a growth that follows the warm-up; all of it, if it is known to have none."""
    start = growth.start if is_whole else end_of_warm_up(curve.times, curve.sizes, growth)
    reached = float(curve.sizes[growth.top])
    released = Ending.DRAINS if adviser_of(run).lazy else Ending.FREED_AT_EXIT
    return Rise(
        track=curve.track,
        start=float(curve.times[start]),
        stop=float(curve.times[growth.top]),
        gain=growth.gain if start == growth.start else reached - float(curve.sizes[start : growth.top + 1].min()),
        reached=reached,
        unit=curve.unit,
        ending=released if growth.drains else Ending.STAYS,
        is_estimate=bool(curve.noise),
    )


def from_to(rise: Rise) -> str:
    """Return `from 62.5 MB to 117 MB`."""
    low, high = (units.brief(size, rise.unit) for size in (rise.reached - rise.gain, rise.reached))
    mark = "~" if rise.is_estimate else ""
    return f"from {mark}{low} to {mark}{high}"
