"""What a run's censuses cost it, and the interval between them that would suit it."""

from typing import NamedTuple

from viewer.data.analysis.metadata import main_track, metadata
from viewer.data.analysis.pauses.metrics import program_time
from viewer.data.analysis.pauses.stops import PauseFilter, pauses
from viewer.data.run import Run

_INTERVALS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 60, 120, 300, 600)
_AIMED_SHARE = 1 / 3  # of the run, for censuses
_TOO_COSTLY = 0.5
_ENOUGH_CENSUSES = 10  # An interval that gives these is kept, so that recordings stay comparable.
_AIMED_CENSUSES = 30


class CensusCost(NamedTuple):
    """How many censuses a run took, and how much of its time went into them."""

    censuses: int
    seconds: float  # in the pauses that hold them
    run_seconds: float
    interval: float

    @property
    def share(self) -> float:
        return self.seconds / self.run_seconds

    @property
    def suited_interval(self) -> float:
        """The run's own interval if that did well; else the shortest that gives enough at a bearable cost."""
        if self.share <= _TOO_COSTLY and self.censuses >= _ENOUGH_CENSUSES:
            return self.interval
        # Both their number and their time go with one over the interval.
        own_seconds = max(self.run_seconds - self.seconds, 1e-9)
        affordable = self.interval * self.seconds / own_seconds * (1 - _AIMED_SHARE) / _AIMED_SHARE
        if self.share > _TOO_COSTLY:
            longest_useful = _at_most(self.interval * self.censuses / _ENOUGH_CENSUSES)
            return max(min(_at_least(affordable), longest_useful), self.interval)
        return min(_at_least(max(affordable, self.interval * self.censuses / _AIMED_CENSUSES)), self.interval)


def _at_least(seconds: float) -> float:
    return next((step for step in _INTERVALS if step >= round(seconds, 9)), _INTERVALS[-1])


def _at_most(seconds: float) -> float:
    return max((step for step in _INTERVALS if step <= round(seconds, 9)), default=_INTERVALS[0])


def census_cost(run: Run) -> CensusCost | None:
    """Return it if the run asked for censuses, and has timed pauses."""
    track, interval = main_track(run), metadata(run).values.get("census_interval")
    if not (interval and track and track.pauses and track.clock == "wall" and track.stop > track.start):
        return None
    length, own = track.stop - track.start, program_time(run, PauseFilter(track.id, with_censuses=False))
    return CensusCost(int(pauses(run, track.id)["census"].sum()), length - own, length, float(interval))
