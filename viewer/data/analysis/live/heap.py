"""The heap as a whole: its sizes over time, their peaks, and how much has been allocated so far."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from viewer.data.analysis.caveats import caveats
from viewer.data.analysis.database import cached, columns, filled_columns
from viewer.data.analysis.losses import discounted, interruption, loss
from viewer.data.analysis.metadata import metadata, tracks
from viewer.data.analysis.metric import Metric, Quality
from viewer.data.analysis.stacks.costs import periods
from viewer.data.array_types import Amounts, Columns, Sizes, Times
from viewer.data.arrays import ratio, sums_from_zero, with_first
from viewer.data.model.caveats import Caveat
from viewer.data.model.track import Track
from viewer.data.run import Run

#: The measures that are levels. `allocated` is the one other, and is a running total.
HEAP_LEVELS = ("live", "used", "reserved", "resident", "slop", "fragmentation", "returned")
#: The total under which a runtime prints each measure's peak.
_PRINTED = {measure: f"max_{measure}_bytes" for measure in HEAP_LEVELS} | {"fragmentation": "fragmentation_bytes"}
#: These can be highest during a collection, when nothing is sampled.
_PEAK_BETWEEN_SAMPLES = ("reserved", "resident")
#: Why a measure is only an upper bound, where its samples come with a smaller lower one.
_OVERSTATED = {
    "live": "it was read after a collection that leaves some garbage",
    "allocated": "the heap's sizes also count the collector's own copies and partly filled pages",
}
_QUALITY_UNDER_CAVEAT = {
    ("live", Caveat.ESTIMATED_LIVE): Quality.ESTIMATED,
    ("used", Caveat.ESTIMATED_USED): Quality.ESTIMATED,
    ("allocated", Caveat.ESTIMATED_ALLOCATED): Quality.ESTIMATED,
    ("allocated", Caveat.UNDERSTATED_ALLOCATED): Quality.LOWER_BOUND,
    ("resident", Caveat.OVERSTATED_RESIDENT): Quality.UPPER_BOUND,
}


class HeapSamples(NamedTuple):
    """One measure of the heap's size over time."""

    times: Times
    sizes: Sizes


def has_samples(run: Run, track: Track, measure: str) -> bool:
    return bool(track.heap_samples) and measure in filled_columns(run, "heap", track.id)


def sampled_levels(run: Run, track: Track | None) -> list[str]:
    return [measure for measure in HEAP_LEVELS if track and has_samples(run, track, measure)]


@cached
def heap_samples(run: Run, track: int, measure: str) -> HeapSamples:
    """Return one measure of the heap, in time order."""
    query = f"""SELECT time, {measure}::DOUBLE AS size FROM private.heap
        WHERE track = ? AND {measure} IS NOT NULL AND time IS NOT NULL"""
    return HeapSamples(*columns(run, query, track, order_by="time").values())


@cached
def _sampled_peaks(run: Run, track: int) -> Columns:
    return columns(run, "SELECT max(COLUMNS(* EXCLUDE (track, time, number))) FROM private.heap WHERE track = ?", track)


def heap_peak(run: Run, track: Track, measure: str) -> Metric | None:
    """Return the peak of a measure's samples, or the one that was printed where that knows more.

    An importer marks a measure as inexact with a `Caveat`.
    """
    peak = track.totals.get(_PRINTED.get(measure, ""))
    if has_samples(run, track, measure):
        sampled = float(_sampled_peaks(run, track.id)[measure][0])
        peak = max(sampled, peak or 0) if measure in _PEAK_BETWEEN_SAMPLES else sampled
    if peak is None:
        return None
    metric = Metric(f"peak_{measure}", peak, track.size_unit)
    for caveat, why in caveats(run).items():
        if quality := _QUALITY_UNDER_CAVEAT.get((measure, caveat)):
            metric = replace(metric, quality=quality, why=why)
    if measure in _OVERSTATED and has_samples(run, track, f"{measure}_at_least"):
        least = float(_sampled_peaks(run, track.id)[f"{measure}_at_least"][0])
        if least < peak:
            metric = replace(metric, quality=Quality.UPPER_BOUND, why=_OVERSTATED[measure], at_least=least)
    if measure != "resident":
        return discounted(metric, loss(run, "track", track.id))
    if metadata(run).values.get("peak_rss") == "sampled" and metric.quality is not Quality.UPPER_BOUND:
        metric = replace(metric, quality=Quality.ESTIMATED, why="it was sampled, and a brief peak may lie in between")
    return discounted(metric, interruption(run))  # The recorder saw it to the end, whatever a file has lost.


class AllocationCurve(NamedTuple):
    """How much had been allocated by each of some moments."""

    times: Times
    so_far: Sizes
    unit: str

    def between(self, start: float, stop: float) -> float:
        return float(np.diff(np.interp([start, stop], self.times, self.so_far))[0])

    def rates(self, edges: Times) -> Amounts:
        """Return the mean rate from each of these moments to the next."""
        return np.nan_to_num(ratio(np.diff(np.interp(edges, self.times, self.so_far)), np.diff(edges)))


def allocation_curve(run: Run, track: Track | None) -> AllocationCurve | None:
    """Return the running total from the heap's samples or from periods, if it has a clock and more than one step."""
    return _allocation_curve(run, track.id) if track and track.time_unit == "seconds" else None


@cached
def _allocation_curve(run: Run, track_id: int) -> AllocationCurve | None:
    track = tracks(run)[track_id]
    if has_samples(run, track, "allocated") and track.heap_samples > 1:
        times, sizes = heap_samples(run, track.id, "allocated")
        # What was allocated before an excerpt begins is no part of it.
        at_start = sizes[0] if track.start else 0
        return AllocationCurve(with_first(track.start, times), with_first(at_start, sizes), track.size_unit)
    if track.periods > 1:
        table = periods(run, track.id)
        unit = "bytes" if "bytes" in table else "words"
        if (known := ~np.isnan(table[unit])).sum() > 1:
            return AllocationCurve(with_first(0, table["stop"][known]), sums_from_zero(table[unit][known]), unit)
    return None
