"""How each key figure changed from one run to another, and whether that can be put down to the code."""

import math
from typing import NamedTuple

from viewer.data import units
from viewer.data.analysis.database import cached
from viewer.data.analysis.key_metrics import key_metrics
from viewer.data.analysis.live.census_cost import census_cost
from viewer.data.analysis.live.focus import main_grouping
from viewer.data.analysis.metadata import main_track, metadata
from viewer.data.analysis.metric import Metric, Quality
from viewer.data.analysis.pauses.metrics import censuses_unmarked
from viewer.data.analysis.pauses.stalls import with_delays
from viewer.data.comparing.endings import losses_beside
from viewer.data.comparing.setups import TUNING, Mismatch, mismatches
from viewer.data.comparing.timing import both_ended_by_themselves, unlike_shares
from viewer.data.findings.adviser import adviser_of
from viewer.data.run import Run

#: The figures that hold the time and the work of censuses.
_WITH_CENSUSES = {
    "wall_time",
    "cpu_time",
    "gc_cpu_time",
    "copied",
    "pause_time",
    "pause_share",
    "pause_p99",
    "pause_max",
}
_RUN_LENGTHS = ("wall_time", "mutator_time", "cpu_time")
#: The figures that a busy machine lengthens, beside the length of the run.
_PAUSE_LENGTHS = {"time", "pause_wait", "sync_time", "stall_time", "own_pause_time", "own_pause_max"} | {
    f"{what}_{figure}" for what in ("pause", "delay") for figure in ("time", "share", "median", "p99", "max")
}
#: The times that add up for as long as a run goes on.
_SUMS_OF_TIME = ("pause_time", "own_pause_time", "delay_time", "stall_time", "gc_cpu_time")
_CENSUSES_MATTER = 0.1  # of a run's time
#: The least relative and absolute change that one run of each can show. Times vary far more than sizes do.
_CLEAR_IN_TIME = 0.2, 0.002
_CLEAR_IN_SIZE = 0.05, 20_000
_CLEAR_IN_SAMPLES = 0.2  # Two short recordings of the same work were seen to differ by a twelfth.
#: Sizes that depend on when collections happen to fall, and so need twice the change.
_MOVED_BY_TIMING = ("peak_residency", "peak_used", "peak_reserved", "peak_rss")
_NEARLY_NOTHING = 0.01  # of the new amount


class FigureChange(NamedTuple):
    """One key figure of two runs."""

    key: str
    old: Metric
    new: Metric
    doubt: str  # as `doubt` returns it

    @property
    def relative(self) -> float:
        rise = self.new.value - self.old.value
        return rise / self.old.value if self.old.value else float("inf") if rise else 0

    @property
    def is_large(self) -> bool:
        """Whether it is more than the noise between two runs."""
        gap, unit = abs(self.new.value - self.old.value), self.new.unit
        is_size = unit in ("bytes", "words", "cells")
        least_share, least_gap = _CLEAR_IN_SIZE if is_size else _CLEAR_IN_TIME
        least_share *= 2 if self.key in _MOVED_BY_TIMING else 1
        if self.key == "allocated" and {self.old.quality, self.new.quality} != {Quality.EXACT}:
            least_share = _CLEAR_IN_SAMPLES
        return abs(self.relative) >= least_share and (units.in_bytes(gap, unit) if is_size else gap) >= least_gap

    @property
    def is_clear(self) -> bool:
        """Whether it is large, and the doing of the code; or of the flags, where only those differ."""
        return self.is_large and not self.doubt


def is_new(old: float, new: float) -> bool:
    """Return whether an amount has risen from nearly nothing, so that a percentage would say nothing."""
    return old < _NEARLY_NOTHING * new


@cached
def compared_metrics(old: Run, new: Run) -> list[dict[str, Metric]]:
    """Return the key metrics of both runs, with delays for both if one has stalls."""
    return with_delays([key_metrics(old), key_metrics(new)])


@cached
def setup_mismatches(old: Run, new: Run) -> list[Mismatch]:
    return mismatches([metadata(run).values for run in (old, new)])


def differ_in_flags_alone(old: Run, new: Run) -> bool:
    """Return whether the runs are tuned differently, and nothing shows that their code or their input differs."""
    differing = setup_mismatches(old, new)
    is_other_code = len(set(executables(old, new))) > 1
    return bool(differing) and all(mismatch.key in TUNING for mismatch in differing) and not is_other_code


def executables(old: Run, new: Run) -> list[str]:
    """Return what identifies the code of both runs, or nothing if that is unknown for either.

    A launcher such as java has only the id of its `record` command, so it is known only where both ids are the same.
    """
    about = [metadata(run).values for run in (old, new)]
    checksums = [values.get("executable", "") for values in about]
    is_launched = any(values.get("launched") for values in about)
    return checksums if all(checksums) and (checksums[0] == checksums[1] or not is_launched) else []


def doubt(old: Run, new: Run, key: str) -> str:
    """Return what else may have changed a figure: the key of a `Mismatch`, or a word of this function."""
    if losses_beside(old, new) or losses_beside(new, old):
        return "loss"
    mismatch = next((mismatch for mismatch in setup_mismatches(old, new) if mismatch.affects(key)), None)
    if mismatch and not differ_in_flags_alone(old, new):
        return mismatch.key
    if len(set(executables(old, new))) == 1 and not setup_mismatches(old, new):
        return "repeat"
    if _is_measured_otherwise(old, new, key):
        return "basis"
    if key in ("wall_time", "cpu_time") and adviser_of(new).slows_the_program:
        return "profiler"
    if key in ("wall_time", "mutator_time") and unlike_shares(old, new, in_pauses=False):
        return "processor"
    if key in _PAUSE_LENGTHS and unlike_shares(old, new, in_pauses=True):
        return "processor"
    if not both_ended_by_themselves(old, new) and _follows_the_length(old, new, key):
        return "ending"
    return "censuses" if key in _WITH_CENSUSES and any(map(_is_slowed_by_censuses, (old, new))) else ""


def _follows_the_length(old: Run, new: Run, key: str) -> bool:
    """Return whether a figure's change may come only from how long each run was left to go on."""
    were_stopped = all("stopped" in metadata(run).values for run in (old, new))
    if key not in _SUMS_OF_TIME and not (were_stopped and key == "allocated"):
        return key in _RUN_LENGTHS
    before, after = compared_metrics(old, new)
    length = next((length for length in _RUN_LENGTHS if length in before and length in after), None)
    if not (length and key in before and key in after and before[key].value and after[key].value):
        return False
    factor = after[key].value / before[key].value
    factor_per_second = factor * before[length].value / (after[length].value or math.nan)
    is_clear_per_second = abs(factor_per_second - 1) >= _CLEAR_IN_TIME[0] and (factor > 1) == (factor_per_second > 1)
    return abs(factor - 1) >= _CLEAR_IN_TIME[0] and not is_clear_per_second


def _is_measured_otherwise(old: Run, new: Run, key: str) -> bool:
    metrics = [side[key] for side in compared_metrics(old, new) if key in side]
    if len(metrics) == 2 and (_may_equal(*metrics) or _may_equal(*reversed(metrics))):
        return True
    if key == "peak_live":
        return len({groups.census.filter for groups in map(main_grouping, (old, new)) if groups}) > 1
    if key in ("allocated", "time"):
        return len({metadata(run).values.get("time_basis") for run in (old, new)}) > 1
    return len({(metric.key, metric.quality is Quality.LOWER_BOUND) for metric in metrics}) > 1


def _may_equal(bound: Metric, other: Metric) -> bool:
    """Return whether a figure is an upper bound whose true value may be that of another, which is no such bound."""
    is_the_only_bound = bound.quality is Quality.UPPER_BOUND and other.quality is not Quality.UPPER_BOUND
    return is_the_only_bound and bound.at_least <= other.value < bound.value


@cached
def _is_slowed_by_censuses(run: Run) -> bool:
    track, cost = main_track(run), census_cost(run)
    return bool(track and censuses_unmarked(run, track)) or bool(cost and cost.share >= _CENSUSES_MATTER)


@cached
def figure_changes(old: Run, new: Run) -> dict[str, FigureChange]:
    """Return the change of each key figure that both runs record in one unit."""
    before, after = compared_metrics(old, new)
    return {
        key: FigureChange(key, metric, after[key], doubt(old, new, key))
        for key, metric in before.items()
        if key in after and after[key].unit == metric.unit
    }
