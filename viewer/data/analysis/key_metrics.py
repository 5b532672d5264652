"""A run's key figures, as the summary, the report, a comparison and a budget use them."""

import math
from dataclasses import replace

from viewer.data.analysis.caveats import caveats
from viewer.data.analysis.database import cached
from viewer.data.analysis.executions import has_several_executions, main_execution
from viewer.data.analysis.live.census import Census
from viewer.data.analysis.live.focus import main_grouping
from viewer.data.analysis.live.heap import has_samples, heap_peak
from viewer.data.analysis.losses import discounted, interruption, loss
from viewer.data.analysis.metadata import main_track, tracks
from viewer.data.analysis.metric import Metric, Quality
from viewer.data.analysis.pauses.metrics import pause_metrics
from viewer.data.analysis.pauses.stalls import stall_metrics
from viewer.data.analysis.pauses.stops import PauseFilter
from viewer.data.analysis.stacks.costs import whole_run_allocation
from viewer.data.analysis.work_metrics import copied, cpu_time, gc_cpu_time
from viewer.data.model.caveats import Caveat
from viewer.data.model.track import Track
from viewer.data.run import Run

#: Each public key, with the pause metrics that can stand for it. A runtime records one of them at most.
_PAUSE_KEYS = {
    "pauses": ("pauses", "collections"),
    "pause_time": ("pause_time", "gc_time"),
    "pause_share": ("pause_share", "pause_cpu_share"),
    **{key: (key,) for key in ("pause_median", "pause_p99", "pause_max", "aborted", "pause_wait", "sync_time")},
}
_HEAP_KEYS = {"peak_residency": "live", "peak_used": "used", "peak_reserved": "reserved", "peak_rss": "resident"}


@cached
def key_metrics(run: Run) -> dict[str, Metric]:
    """Return the figures by their public keys, which are the same for every runtime. What is unknown is absent."""
    if has_several_executions(run):
        return key_metrics(main_execution(run))
    track = main_track(run)
    metrics: dict[str, Metric | None] = {}
    if track and track.clock in ("wall", "mutator") and track.stop > track.start:
        length = Metric(f"{track.clock}_time", track.stop - track.start, track.time_unit)
        metrics[length.key] = discounted(length, loss(run, "track", track.id))
    metrics["cpu_time"] = cpu_time(track) if track else None
    metrics["peak_live"] = census_peak(run, groups.census) if (groups := main_grouping(run)) else None
    for key, measure in _HEAP_KEYS.items():
        peak = heap_peak(run, track, measure) if track else None
        metrics[key] = peak and replace(peak, key=key)
    metrics["allocated"] = allocated(run, track)
    metrics |= _pauses(run, track) | stall_metrics(run, track.id) if track else {}
    metrics |= {"gc_cpu_time": gc_cpu_time(run, track), "copied": copied(run, track)} if track else {}
    known = {key: metric for key, metric in metrics.items() if metric and not math.isnan(metric.value)}
    # A total that was printed at the end is whole even where rows are lost, but not if the program was cut short.
    why = interruption(run)
    return {key: metric if metric.if_whole else discounted(metric, why) for key, metric in known.items()}


def census_peak(run: Run, census: Census) -> Metric:
    """Return the largest total of any of its samples, or of the readings between them."""
    peak, track = Metric("peak_live", float(census.totals.max()), census.unit), tracks(run)[census.track]
    if is_read_between_samples(run, census) and (reading := heap_peak(run, track, "live")):
        peak = replace(peak, value=max(peak.value, reading.value))
    if why := caveats(run).get(Caveat.ESTIMATED_CENSUS):
        peak = replace(peak, quality=Quality.ESTIMATED, why=why)
    if why := caveats(run).get(Caveat.CENSUS_GARBAGE):
        peak = replace(peak, quality=Quality.UPPER_BOUND, why=why, at_least=min(_surely_live(run, census), peak.value))
    if census.sampling_step:
        peak = replace(peak, quality=Quality.ESTIMATED, why="the profile samples allocations")
    if census.filter:
        peak = replace(peak, quality=Quality.LOWER_BOUND, why=f"the census is filtered by {census.filter}")
    return discounted(peak, loss(run, "series", census.id))


def is_read_between_samples(run: Run, census: Census) -> bool:
    """Return whether a census's total is also known at more moments, as from massif's snapshots without a tree."""
    track = tracks(run)[census.track]
    has_more_readings = has_samples(run, track, "live") and track.heap_samples > len(census.times)
    return has_more_readings and not track.pauses and track.size_unit == census.unit


def allocated(run: Run, track: Track | None) -> Metric | None:
    """Return all that was allocated on a track.

    A profile's total leaves out the profiler's own allocation, so it is preferred to the runtime's, unless it
    is of only a part of the run.
    """
    if track and "profile_bytes" in track.totals:
        return Metric("allocated", track.totals["profile_bytes"], "bytes")
    costs = whole_run_allocation(run, "procedure")
    if costs and not (costs.recorded and track and has_samples(run, track, "allocated")):
        total = Metric("allocated", costs.whole[costs.unit], "cells" if costs.unit == "objects" else costs.unit)
        if costs.scope.estimated:
            total = replace(total, quality=Quality.ESTIMATED, why="the profile estimates it")
        if costs.recorded:
            total = replace(total, quality=Quality.LOWER_BOUND, why=f"it was recorded only from {costs.recorded}")
        return discounted(total, loss(run, "profile", costs.profile.id))
    if track is None:
        return None
    if track.periods and (in_periods := pause_metrics(run, PauseFilter(track.id)).get("allocated")):
        return in_periods
    sampled = heap_peak(run, track, "allocated")
    if "allocated_bytes" in track.totals or not sampled:
        total = Metric("allocated", track.totals.get("allocated_bytes", 0), track.size_unit)
    else:
        total = replace(sampled.if_whole or sampled, key="allocated")
    return discounted(total, loss(run, "track", track.id)) if total.value else None


def _surely_live(run: Run, census: Census) -> float:
    """Return the most that a full collection found alive on a census's track."""
    if not (residency := heap_peak(run, tracks(run)[census.track], "live")):
        return 0
    whole = residency.if_whole or residency
    return whole.at_least if whole.quality is Quality.UPPER_BOUND else whole.value


def _pauses(run: Run, track: Track) -> dict[str, Metric | None]:
    every, own = (pause_metrics(run, PauseFilter(track.id, with_censuses=flag)) for flag in (True, False))
    metrics = {key: next(filter(None, map(every.get, sources)), None) for key, sources in _PAUSE_KEYS.items()}
    if "pause_time" in own and own.get("pauses") != every.get("pauses"):
        metrics |= {f"own_{key}": replace(own[key], key=f"own_{key}") for key in ("pause_time", "pause_max")}
    return metrics
