"""Stalls, in which one thread waits for the collector while the others go on, and their figures.

A delay is a pause or a stall. Latency is judged by delays, since a thread cannot tell the two apart.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from viewer.data.analysis.caveats import caveats
from viewer.data.analysis.database import cached, columns
from viewer.data.analysis.losses import discounted, loss
from viewer.data.analysis.metadata import tracks
from viewer.data.analysis.metric import Metric, Quality, by_key
from viewer.data.analysis.pauses.metrics import percentile, program_time
from viewer.data.analysis.pauses.stops import PauseFilter, counted_pauses, pauses
from viewer.data.array_types import Durations, Mask, StringIds, Times
from viewer.data.model.caveats import Caveat
from viewer.data.model.track import Track
from viewer.data.reading.columns import previous
from viewer.data.run import Run

#: Each figure of pauses, with the one that counts stalls too.
DELAY_KEYS = {
    "pause_time": "delay_time",
    "pause_share": "delay_share",
    "pause_p99": "delay_p99",
    "pause_max": "delay_max",
}
_SUMMED = "the log gives only the sum of each thread's stalls in a cycle"


class Stalls(NamedTuple):
    """The stalls of a track in the order of their starts. Lengths are in seconds."""

    starts: Times
    lengths: Durations
    kinds: StringIds  # ids of strings, such as `Allocation stall`
    is_sum: Mask  # of many short stalls of one thread, which lie anywhere before its end


@cached
def stalls(run: Run, track: int) -> Stalls:
    query = "SELECT start, duration, kind, is_sum FROM private.stalls WHERE track = ? AND duration > 0"
    table = columns(run, query, track, order_by="start")
    return Stalls(table["start"], table["duration"], table["kind"], table["is_sum"].astype(bool))


@cached
def stall_metrics(run: Run, track_id: int) -> dict[str, Metric]:
    """Return the figures of a track's stalls and delays, or none if its pauses are all that holds the program up.

    An importer says with `Caveat.UNDERSTATED_DELAYS` why pauses or stalls of any length may be missing.
    """
    track, stalled = tracks(run)[track_id], stalls(run, track_id)
    unseen = caveats(run).get(Caveat.UNDERSTATED_DELAYS)
    if not (len(stalled.starts) or (unseen and track.pauses)):
        return {}
    delays = _of_delays(run, track, stalled)
    if unseen:
        delays = [_as_lower_bound(metric, unseen) for metric in delays]
    lost = loss(run, "track", track_id)
    return by_key(*(discounted(metric, lost) for metric in [*_of_stalls(stalled), *delays]))


def _of_stalls(stalled: Stalls) -> list[Metric]:
    if not len(stalled.starts):
        return []
    total = Metric("stall_time", float(stalled.lengths.sum()), "seconds")
    return [total] if stalled.is_sum.any() else [Metric("stalls", float(len(stalled.starts)), "count"), total]


def _of_delays(run: Run, track: Track, stalled: Stalls) -> list[Metric]:
    """Pauses that hold a census are left out."""
    own = PauseFilter(track.id, with_censuses=False)
    pause_starts = pause_lengths = np.zeros(0)
    if track.pauses:
        stops, counted = pauses(run, track.id), counted_pauses(run, own)
        pause_starts, pause_lengths = stops.start[counted], np.nan_to_num(stops["duration"][counted])
    single = np.concatenate([pause_lengths, stalled.lengths[~stalled.is_sum]])
    # Many brief stalls must not make the pauses look better than they do alone.
    p99 = np.fmax.reduce([percentile(single, 99), percentile(pause_lengths, 99), 0])
    largest_sum = float(stalled.lengths[stalled.is_sum].max(initial=0))
    metrics = [
        _allowing_for_sums(Metric("delay_p99", float(p99), "seconds"), largest_sum),
        _allowing_for_sums(Metric("delay_max", float(single.max(initial=0)), "seconds"), largest_sum),
    ]
    if track.clock != "wall" or (length := program_time(run, own)) <= 0:
        return metrics
    covered = _time_covered(
        np.concatenate([pause_starts, stalled.starts]), np.concatenate([pause_lengths, stalled.lengths])
    )
    total = Metric("delay_time", covered, "seconds")
    if largest_sum:
        total = replace(total, quality=Quality.ESTIMATED, why=_SUMMED)
    return [total, replace(total, key="delay_share", value=min(covered / length, 1), unit="share"), *metrics]


def _time_covered(starts: Times, lengths: Durations) -> float:
    """Return the time in which at least one of these intervals lasts."""
    order = np.argsort(starts)
    starts, ends = starts[order], (starts + lengths)[order]
    covered_until = np.maximum.accumulate(ends)
    newly_covered_from = np.maximum(starts, previous(covered_until, -np.inf))
    return float((covered_until - newly_covered_from).sum())


def _allowing_for_sums(length: Metric, largest_sum: float) -> Metric:
    """A thread's short stalls may follow each other at once, so it may have been held up for their whole sum."""
    if largest_sum <= length.value:
        return length
    return replace(length, value=largest_sum, quality=Quality.UPPER_BOUND, why=_SUMMED, at_least=length.value)


def _as_lower_bound(metric: Metric, why: str) -> Metric:
    least = metric.at_least if metric.quality is Quality.UPPER_BOUND else metric.value
    return replace(metric, value=least, quality=Quality.LOWER_BOUND, why=why)


def with_delays(runs: Sequence[dict[str, Metric]]) -> list[dict[str, Metric]]:
    """Return the key metrics of runs that are compared. If one has stalls, the others' pauses are their delays."""
    wanted = {key: delay for key, delay in DELAY_KEYS.items() if any(delay in metrics for metrics in runs)}

    def pauses_as_delays(metrics: dict[str, Metric]) -> dict[str, Metric]:
        own = {delay: metrics.get(f"own_{key}") or metrics.get(key) for key, delay in wanted.items()}
        return {delay: replace(metric, key=delay) for delay, metric in own.items() if metric and delay not in metrics}

    return [metrics | pauses_as_delays(metrics) for metrics in runs]
