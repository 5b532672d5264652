"""The figures that a budget can limit, each with the bounds between which its true value must lie."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.analysis.key_metrics import allocated, census_peak, key_metrics
from viewer.data.analysis.live.census import Census, census, series_tracks
from viewer.data.analysis.live.focus import main_grouping
from viewer.data.analysis.live.groupings import dimensions, grouping
from viewer.data.analysis.live.heap import has_samples, heap_peak, heap_samples
from viewer.data.analysis.metadata import main_track, tracks
from viewer.data.analysis.metric import Metric, Quality
from viewer.data.analysis.pauses.metrics import censuses_unmarked, pause_metrics
from viewer.data.analysis.pauses.stalls import DELAY_KEYS, stall_metrics, stalls
from viewer.data.analysis.pauses.stops import PauseFilter, counted_pauses, pauses
from viewer.data.analysis.stacks.code import flat_list
from viewer.data.analysis.stacks.costs import Costs, whole_run_allocation
from viewer.data.analysis.stacks.folding import knows_callers_of_libraries, on_own_code
from viewer.data.analysis.stacks.library import allocating_routine, charged_grouping
from viewer.data.analysis.work_metrics import peak_memory
from viewer.data.array_types import Amounts
from viewer.data.arrays import with_first
from viewer.data.model.series import FEWEST_SAMPLES
from viewer.data.model.store import MAJOR, MINOR
from viewer.data.model.track import Track
from viewer.data.run import Run

_CULPRITS = 3
_ROUNDING = 0.0005  # seconds, of a pause that is printed in milliseconds
_MARGIN_OF_AN_ESTIMATE = 0.05  # of its value, where nothing better is known
_MARGIN_OF_TWO_COUNTS = 0.01  # Both may miss what was allocated in the last moments.
#: Standard deviations of a sampled total, which hold it 19 times in 20. A peak is the highest of many, and gets more.
_DEVIATIONS = 2
_MIB = 1 << 20


class Basis(StrEnum):
    """Where a figure is taken from. Two runs can be compared only on the same basis."""

    CENSUS = "census"
    RESIDENCY = "residency"
    PROFILE = "profile"
    RUNTIME = "runtime"
    RESIDENT_SIZE = "resident_size"
    OWN_PAUSES = "own_pauses"  # those that hold a census are left out
    PAUSES = "pauses"
    DELAYS = "delays"  # pauses and stalls
    UNMARKED_CENSUSES = "unmarked_censuses"


class Culprit(NamedTuple):
    """Something that accounts for much of a figure, such as a procedure or a type."""

    name: str
    amount: float
    unit: str
    routine: str | None = None  # of a library, which does most of this allocation for it


class Bounds(NamedTuple):
    """The least and the most that a figure's true value can be."""

    low: float
    high: float


@dataclass(frozen=True)
class Figure:
    """A metric that a budget can limit, with how well it is known and what accounts for it."""

    metric: Metric
    basis: Basis
    known_bounds: Bounds | None = None  # where they are known better than the metric's quality says
    distorted_by_censuses: bool = False
    culprits: tuple[Culprit, ...] = ()
    pause: tuple[Track, int] | None = None  # the longest one's track and row
    stall_start: float | None = None  # if the longest delay is a stall
    track: Track | None = None  # that it is of
    doubt: str = ""  # why `known_bounds` are wide
    sampling_step: float = 0  # what one sample stands for, if it is scaled up from random samples
    #: The runtime's own count of the same, which may settle a growth that this figure cannot.
    by_runtime: "Figure | None" = None

    @property
    def errs_by_chance(self) -> bool:
        """Whether its error is as likely up as down, so that those of two runs are seldom both at their worst."""
        whole = self.metric.if_whole or self.metric
        return bool(self.sampling_step) or (whole.quality is Quality.ESTIMATED and self.known_bounds is None)

    def bounds(self, *, allow_partial: bool) -> Bounds:
        """Return the least and the most that it can be. `allow_partial` takes a cut file for the whole run."""
        whole = self.metric.if_whole or self.metric
        bounds = self.known_bounds or _bounds_by_quality(whole)
        if whole is self.metric or allow_partial:
            return bounds
        can_only_rise = self.metric.quality is Quality.LOWER_BOUND or whole.quality is Quality.UPPER_BOUND
        return Bounds(bounds.low if can_only_rise else 0, math.inf)


#: Returns the figures of one execution, which may have one for each of its threads or censuses.
Measure = Callable[[Run], list[Figure]]


def _bounds_by_quality(metric: Metric) -> Bounds:
    if metric.quality is Quality.LOWER_BOUND:
        return Bounds(metric.value, math.inf)
    if metric.quality is Quality.UPPER_BOUND:
        return Bounds(metric.at_least, metric.value)
    margin = metric.value * _MARGIN_OF_AN_ESTIMATE if metric.quality is Quality.ESTIMATED else 0
    return Bounds(metric.value - margin, metric.value + margin)


def largest(names: list[str], amounts: Amounts, unit: str) -> tuple[Culprit, ...]:
    rows = np.argsort(-amounts)[:_CULPRITS]
    return tuple(Culprit(names[row], float(amounts[row]), unit) for row in rows if amounts[row] > 0)


def with_routines(run: Run, allocators: tuple[Culprit, ...]) -> tuple[Culprit, ...]:
    """Return these procedures of own code, each with the library routine by way of which it allocates."""
    if not knows_callers_of_libraries(run):
        return allocators
    return tuple(culprit._replace(routine=allocating_routine(run, culprit.name)) for culprit in allocators)


def peak_live(run: Run) -> list[Figure]:
    """Return the peak of the census; or the runtime's residency, if there is no census of the whole heap.

    A census on an axis of its own may be of any few moments, so it does not outweigh a higher residency.
    """
    figures = census_peaks(run)
    unfiltered = [figure for figure in figures if not is_filtered(figure)]
    if not unfiltered:
        return residency(run) or figures
    with_census, highest = {figure.track for figure in figures}, max(figure.metric.value for figure in unfiltered)
    elsewhere = [figure for figure in residency(run) if figure.track not in with_census]
    return unfiltered + [figure for figure in elsewhere if figure.bounds(allow_partial=True).low > highest]


def is_filtered(figure: Figure) -> bool:
    """Return whether it comes from a census of only a part of the heap."""
    return figure.basis is Basis.CENSUS and (figure.metric.if_whole or figure.metric).quality is Quality.LOWER_BOUND


def census_peaks(run: Run) -> list[Figure]:
    if not (main := main_grouping(run)):
        return []
    figures = []
    for series in (census(run, number) for number in series_tracks(run)):
        if series is main.census or not series.estimated:  # An estimated one is another execution's.
            groups = charged_grouping(run, grouping(run, series.id, dimensions(run, series.id)[0]))
            culprits = largest(groups.names, groups.curves.at(int(series.totals.argmax())), series.unit)
            figure = Figure(census_peak(run, series), Basis.CENSUS, culprits=culprits, track=tracks(run)[series.track])
            figures.append(_allowing_for_sampling(run, figure, series))
    return figures


def _allowing_for_sampling(run: Run, figure: Figure, series: Census) -> Figure:
    if not (noise := series.sampling_noise(figure.metric.value)):
        return figure
    by_runtime = next((each for each in residency(run) if each.track == figure.track), None)
    return replace(_sampled(figure, noise, series.sampling_step), by_runtime=by_runtime)


def _sampled(figure: Figure, noise: float, step: float) -> Figure:
    value = figure.metric.value
    doubt = f"the profile is sampled, and may be off by {units.brief(noise, figure.metric.unit)}"
    bounds = Bounds(max(value - noise, 0), value + noise)
    return replace(figure, known_bounds=bounds, doubt=doubt, sampling_step=step)


def _allowing_for_whole_mib(figure: Figure, *, below: float, above: float) -> Figure:
    """Return an estimate with room for so many MiB, if it is in whole MiB and that is more than the usual margin."""
    whole = figure.metric.if_whole or figure.metric
    is_rounded = whole.quality is Quality.ESTIMATED and whole.unit == "bytes" and whole.value % _MIB == 0
    if not is_rounded or above * _MIB <= whole.value * _MARGIN_OF_AN_ESTIMATE:
        return figure
    bounds = Bounds(max(whole.value - below * _MIB, 0), whole.value + above * _MIB)
    return replace(figure, known_bounds=bounds, doubt="the log gives sizes only in whole MiB")


def residency(run: Run) -> list[Figure]:
    """Return the peak of what major collections found live. One of nothing means that the heap was not seen at all."""
    peaks = [(track, heap_peak(run, track, "live")) for track in tracks(run).values()]
    return [_allowing_for_few_majors(run, track, peak) for track, peak in peaks if peak and peak.value]


def _allowing_for_few_majors(run: Run, track: Track, peak: Metric) -> Figure:
    """Return a residency, with room above it if it was read only a few times and much survived in between."""
    figure = _allowing_for_whole_mib(Figure(peak, Basis.RESIDENCY, track=track), below=0, above=1)
    if not (track.pauses and has_samples(run, track, "live")):
        return figure
    (times, sizes), stops = heap_samples(run, track.id, "live"), pauses(run, track.id)
    if len(times) >= FEWEST_SAMPLES:
        return figure
    minor = stops["kind"] == MINOR
    live_before = with_first(0, sizes)[np.searchsorted(times, stops.start[minor], "right")]
    copied = stops["copied"][minor]
    # Where a log does not say what survived, all that the collection left may be alive.
    most = float(np.nanmax(np.where(np.isnan(copied), stops["live"][minor], live_before + copied), initial=0))
    whole = peak.if_whole or peak
    if most <= peak.value * (1 + _MARGIN_OF_AN_ESTIMATE) or whole.quality not in (Quality.EXACT, Quality.UPPER_BOUND):
        return figure
    doubt = f"it was read at only {units.plural(len(times), 'collection')}, and those in between found more alive"
    return replace(figure, known_bounds=Bounds(_bounds_by_quality(whole).low, most), doubt=doubt)


def unsampled_peak(run: Run, figure: Figure) -> Figure:
    """Return a residency with room up to the heap's size, to set against one that censuses have sampled closely."""
    held = figure.track and heap_peak(run, figure.track, "reserved")
    doubt = "only one of the runs took censuses, so the other may have missed its peak"
    return replace(figure, known_bounds=Bounds(figure.metric.value, held.value if held else math.inf), doubt=doubt)


def memory(run: Run) -> list[Figure]:
    """Return the most memory that the runtime held, and the process's resident size if that was sampled."""
    resident = [Figure(peak, Basis.RESIDENT_SIZE) for peak in _heap_peaks(run, "resident")]
    held = [Figure(peak, Basis.RUNTIME) for peak in _heap_peaks(run, "reserved")]
    nearest = peak_memory(key_metrics(run))
    return held + resident or ([Figure(nearest, Basis.RUNTIME)] if nearest else [])


def _heap_peaks(run: Run, measure: str) -> Iterator[Metric]:
    return filter(None, (heap_peak(run, track, measure) for track in tracks(run).values()))


def allocation(run: Run) -> list[Figure]:
    if not (total := key_metrics(run).get("allocated")):
        return []
    if costs := whole_run_allocation(on_own_code(run), "procedure") or whole_run_allocation(run, "procedure"):
        culprits = largest(flat_list(run, "procedure").names, costs.self_costs[costs.unit], total.unit)
        figure = Figure(total, Basis.PROFILE, culprits=with_routines(run, culprits))
        return [_with_error_of_profile(run, figure, costs)]
    counts = [count for track in tracks(run).values() if (count := allocated(run, track)) and count.unit == total.unit]
    figure = Figure(max([total, *counts], key=lambda count: count.value), Basis.RUNTIME)
    if len(counts) < 2:
        return [_allowing_for_rounded_sums(run, figure)]
    # A worker cannot be told from a restart that got the same pid, as in a container.
    each = [_bounds_by_quality(count.if_whole or count) for count in counts]
    bounds = Bounds(max(low for low, _ in each), sum(high for _, high in each))
    together = units.brief(sum(count.value for count in counts), total.unit)
    doubt = f"that is the most of one thread, and all {len(counts)} together allocate {together}"
    return [replace(figure, known_bounds=bounds, doubt=doubt)]


def _with_error_of_profile(run: Run, figure: Figure, costs: Costs) -> Figure:
    """Return a profile's total of allocation with the error that its kind of sampling has."""
    total = figure.metric.if_whole or figure.metric
    if total.quality is not Quality.ESTIMATED or costs.recorded:
        return figure
    count = _counted_allocation(run, total.unit)
    # A profiler with a fixed step draws allocations at random. Another weighs each sample by a count of bytes.
    if step := max((census(run, number).sampling_step for number in series_tracks(run)), default=0):
        noise = _DEVIATIONS * math.sqrt(total.value * step)
        return replace(_sampled(figure, noise, step), by_runtime=count)
    # The weights miss only what each thread allocated after its last sample, and the log shows how much that is.
    if count is None or count.metric.value < total.value * (1 - _MARGIN_OF_AN_ESTIMATE):
        return figure
    least, most = sorted((total.value, count.metric.value))
    bounds = Bounds(least * (1 - _MARGIN_OF_TWO_COUNTS), most * (1 + _MARGIN_OF_TWO_COUNTS))
    gap = units.brief(most - least, total.unit)
    doubt = f"neither the samples nor the heap's sizes count it exactly, and their sums are {gap} apart"
    return replace(figure, known_bounds=bounds, doubt=doubt, by_runtime=count)


def _counted_allocation(run: Run, unit: str) -> Figure | None:
    """Return the allocation that the readings of the heap add up to."""
    track = main_track(run)
    count = heap_peak(run, track, "allocated") if track else None
    if not (count and count.value and count.unit == unit):
        return None
    return _allowing_for_rounded_sums(run, Figure(replace(count, key="allocated"), Basis.RUNTIME))


def _allowing_for_rounded_sums(run: Run, figure: Figure) -> Figure:
    """In a steady heap each collection is rounded the same way, so the errors add up."""
    track = main_track(run)
    if not (track and has_samples(run, track, "allocated")):
        return figure
    _, sums = heap_samples(run, track.id, "allocated")
    collections = len(np.unique(sums))
    return _allowing_for_whole_mib(figure, below=collections, above=collections)


def longest_pause(run: Run) -> list[Figure]:
    return _pause_figures(run, "pause_max")


def pause_p99(run: Run) -> list[Figure]:
    return _pause_figures(run, "pause_p99")


def gc_share(run: Run) -> list[Figure]:
    return _pause_figures(run, "pause_share") or _pause_figures(run, "pause_cpu_share")


def _pause_figures(run: Run, key: str) -> list[Figure]:
    figures = (_delay_figure(run, track, key) or _pause_figure(run, track, key) for track in tracks(run).values())
    return list(filter(None, figures))


def _delay_figure(run: Run, track: Track, key: str) -> Figure | None:
    """Return a statistic of the pauses and stalls together, if the track has stalls or may have."""
    if not (metric := stall_metrics(run, track.id).get(DELAY_KEYS.get(key, ""))):
        return None
    figure, stalled = Figure(metric, Basis.DELAYS, track=track), stalls(run, track.id)
    if key != "pause_max":
        return figure
    if len(longest := stalled.starts[(stalled.lengths == metric.value) & ~stalled.is_sum]):
        return replace(figure, stall_start=float(longest[0]))
    of_pauses = _pause_figure(run, track, key)
    return replace(figure, pause=of_pauses.pause if of_pauses else None)


def _pause_figure(run: Run, track: Track, key: str) -> Figure | None:
    """Return a statistic of the program's own pauses, as far as they can be told from those that hold a census."""
    own, every = (pause_metrics(run, PauseFilter(track.id, with_censuses=flag)).get(key) for flag in (False, True))
    if every is None or math.isnan(every.value):
        return None
    if own is None or math.isnan(own.value):  # Every pause holds a census.
        own = replace(every, value=0)
    rounding = _rounding(track, every)
    has_censuses = bool(track.pauses and pauses(run, track.id)["census"].any())
    figure = Figure(own, Basis.OWN_PAUSES if has_censuses else Basis.PAUSES, track=track)
    if key == "pause_max" and track.pauses:
        counted = counted_pauses(run, PauseFilter(track.id, with_censuses=False))
        row = int((np.nan_to_num(pauses(run, track.id)["duration"]) * counted).argmax())
        figure = replace(figure, pause=(track, row))
    if censuses_unmarked(run, track):
        least = _longest_without_majors(run, track) if key == "pause_max" else 0
        bounds = Bounds(least - rounding, every.value + rounding)
        return replace(figure, basis=Basis.UNMARKED_CENSUSES, known_bounds=bounds, distorted_by_censuses=True)
    if has_censuses and _censuses_replace_majors(run, track):
        most = max(own.value, every.value) + rounding
        bounds = Bounds(own.value - _rounding(track, own), min(most, 1) if own.unit == "share" else most)
        return replace(figure, known_bounds=bounds, distorted_by_censuses=True)
    if margin := _rounding(track, own):
        return replace(figure, known_bounds=Bounds(own.value - margin, own.value + margin))
    return figure


def _rounding(track: Track, metric: Metric) -> float:
    """Return how far off a statistic can be, if the log rounds each pause."""
    if not track.coarse or (metric.if_whole or metric).quality is not Quality.ESTIMATED:
        return 0
    return _ROUNDING * track.pauses / (track.stop - track.start) if metric.unit == "share" else _ROUNDING


def _longest_without_majors(run: Run, track: Track) -> float:
    """Return the longest pause that cannot hold a census."""
    if not track.pauses:
        return 0
    stops = pauses(run, track.id)
    return float(np.nanmax(stops["duration"], where=stops["is_pause"] & (stops["kind"] != MAJOR), initial=0))


def _censuses_replace_majors(run: Run, track: Track) -> bool:
    """Return whether most major collections hold a census, so that the program had little need of its own."""
    stops = pauses(run, track.id)
    is_plain_major = (stops["kind"] == MAJOR) & ~stops["census"]
    return bool(stops["census"].sum() > is_plain_major.sum())
