"""The end of a run in which a server has no work, as between the end of its load and Ctrl+C. No leak grows then."""

from dataclasses import replace

import numpy as np

from viewer.data.analysis.live.census import Census
from viewer.data.analysis.live.groupings import Grouping
from viewer.data.analysis.live.heap import allocation_curve
from viewer.data.analysis.metadata import metadata, tracks
from viewer.data.model.series import FEWEST_SAMPLES
from viewer.data.run import Run

_IDLE_RATE = 0.2  # of the rate of allocation until then. The profiler itself allocates about half of that.
_LEAST_WORK = 1 / 3  # of the censuses' time. Less is a start-up, after which a light load may look idle.


def while_at_work(run: Run, groups: Grouping) -> Grouping | None:
    """Return a grouping without the censuses of an idle end, or None if the run has no such end."""
    recorded = groups.census
    track, about = tracks(run)[recorded.track], metadata(run).values
    waits_for_work = "stopped" in about or (track.is_excerpt and "exit_status" not in about)
    if not (waits_for_work and track.pauses and (allocation := allocation_curve(run, track))):
        return None
    times = recorded.times
    if allocation.times[-1] < times[-2]:  # Its log ends early, so nothing is known of the end.
        return None
    highest_from = np.maximum.accumulate(allocation.rates(times)[::-1])[::-1]
    for last in range(FEWEST_SAMPLES - 1, len(times) - 1):
        worked = times[last] - times[0]
        is_idle = highest_from[last] * worked < _IDLE_RATE * allocation.between(times[0], times[last])
        if is_idle:
            is_a_start_up = worked < _LEAST_WORK * np.ptp(times)
            return None if is_a_start_up else replace(groups, census=_first_samples(recorded, last + 1))
    return None


def _first_samples(recorded: Census, count: int) -> Census:
    end = recorded.offsets[count]
    return replace(
        recorded,
        times=recorded.times[:count],
        labels=recorded.labels[:count],
        cutoffs=recorded.cutoffs[:count],
        offsets=recorded.offsets[: count + 1],
        band_index=recorded.band_index[:end],
        size=recorded.size[:end],
        objects=None if recorded.objects is None else recorded.objects[:end],
    )
