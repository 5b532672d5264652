"""Figures about a set of pauses: count, total and percentiles, their causes, and how they are spread."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from viewer.data.analysis.database import cached, cached_recent, strings
from viewer.data.analysis.losses import discounted, loss
from viewer.data.analysis.metadata import metadata, tracks
from viewer.data.analysis.metric import Metric, Quality, by_key
from viewer.data.analysis.pauses.stops import (
    PauseFilter,
    Pauses,
    counted_pauses,
    durations_in_range,
    pauses,
    phases,
    shares_in_range,
    shown_pauses,
    time_cut_off,
    time_in_phase,
)
from viewer.data.analysis.stacks.costs import cuts_a_period, periods, periods_in
from viewer.data.array_types import Amounts, Codes, Durations, Mask, Rows, Shares, Times
from viewer.data.arrays import count_by, running_total, sum_by, with_first
from viewer.data.model.store import SLICE
from viewer.data.model.track import Track
from viewer.data.run import Run

_PERCENTILES = {"pause_median": 50, "pause_p99": 99, "pause_max": 100}
_UTILISATION_WINDOWS = 32
_CUT_PERIOD = "the range cuts a period, which counts whole if its middle is inside, and else not at all"


def percentile(values: Amounts, percent: int) -> float:
    """Return it interpolated between the two nearest ranks, as NumPy and DuckDB's quantile_cont do."""
    return _percentile_of_sorted(np.sort(values), percent)  # A partition is slower where many are equal.


def _percentile_of_sorted(values: Amounts, percent: int) -> float:
    if not len(values):
        return np.nan
    rank = (len(values) - 1) * percent / 100
    below, above = values[int(rank)], values[min(int(rank) + 1, len(values) - 1)]
    return float(below + (above - below) * (rank - int(rank)))


@cached_recent
def pause_metrics(run: Run, wanted: PauseFilter) -> dict[str, Metric]:
    """Return the statistics of single pauses, or failing that of periods, or failing that the runtime's own."""
    track = tracks(run)[wanted.track]
    if track.pauses:
        metrics = _of_pauses(run, track, wanted)
    else:
        metrics = _of_periods(run, wanted) if track.periods else _of_printed_totals(track)
    if track.unlisted:
        sums = metrics.keys() & {"pauses", "pause_time", "pause_share"}
        metrics |= {key: replace(metrics[key], quality=Quality.LOWER_BOUND, why=track.unlisted) for key in sums}
    why = "" if wanted.range else loss(run, "track", track.id)
    return {key: discounted(metric, why) for key, metric in metrics.items()}


def _of_pauses(run: Run, track: Track, wanted: PauseFilter) -> dict[str, Metric]:
    stops, counted, shown = pauses(run, track.id), counted_pauses(run, wanted), shown_pauses(run, wanted)
    metrics = [Metric("pauses", float(np.count_nonzero(counted)), "count")]
    if stops.records("duration"):
        metrics += _times(run, wanted, counted)
    elif stops.records("reclaimed"):
        sizes = {key: name for key, name in (("marked", "live"), ("reclaimed", "reclaimed")) if stops.records(name)}
        metrics += [Metric(key, float(np.nansum(stops[name][counted])), track.size_unit) for key, name in sizes.items()]
    flags = (flag for flag in ("aborted", "nested") if stops[flag].any())
    metrics += [Metric(flag, float((stops[flag] & shown).sum()), "count") for flag in flags]
    return by_key(*metrics, *_of_threads(run, stops, wanted, track.pause_unit))


def program_time(run: Run, wanted: PauseFilter) -> float:
    """Return the length of the range or run. Censuses that are left out count as neither work nor pauses."""
    track, span = tracks(run)[wanted.track], wanted.range
    length = min(span.stop, track.stop) - max(span.start, track.start) if span else track.stop - track.start
    if wanted.with_censuses or not track.pauses:
        return length
    stops = pauses(run, track.id)
    censuses = shown_pauses(run, PauseFilter(track.id, span)) & stops["census"]
    return length - float(np.nansum(durations_in_range(run, track.id, span)[censuses]))


def censuses_unmarked(run: Run, track: Track) -> bool:
    """Return whether the run took censuses, but its files do not say in which pauses."""
    marked = bool(track.pauses and pauses(run, track.id)["census"].any())
    return "takes_censuses" in metadata(run).values and not marked


def _times(run: Run, wanted: PauseFilter, counted: Mask) -> list[Metric]:
    """Return the total, which ends at the edges of a range, and the percentiles, which are of whole pauses."""
    track, durations = tracks(run)[wanted.track], pauses(run, wanted.track)["duration"][counted]
    is_unknown = np.isnan(durations)
    known = durations[~is_unknown] if is_unknown.any() else durations
    paused = float(known.sum()) - time_cut_off(run, track.id, wanted.range, counted)
    # The runtime's own totals can stand only for all the pauses of the run.
    leaves_censuses_out = not wanted.with_censuses and pauses(run, track.id)["census"].any()
    printed = {} if wanted.range or wanted.only or wanted.phase or leaves_censuses_out else track.totals
    quality = (Quality.ESTIMATED, "the log rounds each pause") if track.coarse else (Quality.EXACT, "")
    total = Metric("pause_time", paused if len(known) or not len(durations) else np.nan, track.pause_unit, *quality)
    if track.coarse and printed.get("gc_count") == len(durations) and "gc_seconds" in printed:
        total = Metric("pause_time", printed["gc_seconds"], track.pause_unit)
    elif 0 < len(known) < len(durations):
        total = replace(total, quality=Quality.LOWER_BOUND, why="some pauses have no recorded time")
    metrics = [total]
    if wanted.phase:
        in_phase = time_in_phase(run, track.id, wanted.phase) * shares_in_range(run, track.id, wanted.range)
        metrics.insert(0, Metric("phase_time", float(in_phase[counted].sum()), track.pause_unit, *quality))
    if track.clock == "wall" and (length := program_time(run, wanted)) > 0:
        metrics.append(Metric("pause_share", min(total.value / length, 1), "share", total.quality, total.why))
    elif track.clock != "wall":
        metrics += _of_cpu_time(printed)
    known.sort()
    for key, rank in _PERCENTILES.items():
        metrics.append(Metric(key, _percentile_of_sorted(known, rank), track.pause_unit, *quality))
    return metrics


def _of_cpu_time(printed: dict[str, float]) -> list[Metric]:
    """Return the collector's share of the CPU time with that time itself, which may hold more than the pauses."""
    if not (printed.get("total_cpu_seconds") and "gc_cpu_seconds" in printed):
        return []
    share = printed["gc_cpu_seconds"] / printed["total_cpu_seconds"]
    return [Metric("gc_cpu_time", printed["gc_cpu_seconds"], "seconds"), Metric("pause_cpu_share", share, "share")]


def _of_threads(run: Run, stops: Pauses, wanted: PauseFilter, unit: str) -> list[Metric]:
    """Return what a parallel or concurrent collector adds."""
    counted, metrics = counted_pauses(run, wanted), []
    if stops.records("wait"):
        metrics.append(Metric("pause_wait", _waiting_time(run, stops, wanted), unit))
    if not stops["is_pause"].all():
        other_stops = shown_pauses(run, PauseFilter(wanted.track, wanted.range)) & ~stops["is_pause"]
        durations = durations_in_range(run, wanted.track, wanted.range)
        metrics.append(Metric("sync_time", float(durations[other_stops].sum()), unit))
    if stops.records("balance"):
        rows, *amounts = _parallel_copying(run, wanted.track)
        copied, balanced = (each.sum(where=counted[rows]) for each in amounts)
        metrics.append(Metric("work_balance", float(balanced / copied) if copied else np.nan, "share"))
    return metrics


@cached
def _parallel_copying(run: Run, track: int) -> tuple[Rows, Amounts, Amounts]:
    """Return the stops that copied in parallel, the bytes of each, and those of them that were evenly shared."""
    stops = pauses(run, track)
    rows = np.flatnonzero(~np.isnan(stops["balance"]))
    copied = stops["copied"][rows].astype(float)
    return rows, copied, stops["balance"][rows] * copied


def _waiting_time(run: Run, stops: Pauses, wanted: PauseFilter) -> float:
    """Return the time in which threads were waited for. Each wait ends where its pause starts."""
    if not wanted.range or tracks(run)[wanted.track].clock != "wall":
        return float(np.nansum(stops["wait"][counted_pauses(run, wanted)]))
    moments, waited = _time_so_far(run, wanted.whole_run, "wait")
    before, until_stop = np.interp([wanted.range.start, wanted.range.stop], moments, waited)
    return float(until_stop - before)


def _of_printed_totals(track: Track) -> dict[str, Metric]:
    totals = dict(track.totals)
    if track.clock == "wall" and "gc_seconds" in totals and totals.get("total_seconds"):
        totals["gc_share"] = totals["gc_seconds"] / totals["total_seconds"]
    sources = {
        "pauses": ("gc_count", "count"),
        "pause_time": ("gc_seconds", "seconds"),
        "pause_share": ("gc_share", "share"),
        "pause_max": ("gc_max_seconds", "seconds"),
        "copied": ("copied_bytes", "bytes"),
        "allocated": ("allocated_bytes", "bytes"),
    }
    printed = [Metric(key, totals[name], unit) for key, (name, unit) in sources.items() if name in totals]
    return by_key(*printed, *(_of_cpu_time(totals) if track.clock == "count" else ()))


def _of_periods(run: Run, wanted: PauseFilter) -> dict[str, Metric]:
    table, inside = periods(run, wanted.track), periods_in(run, wanted.track, wanted.range)
    size = "bytes" if "bytes" in table else "words"
    sources = {
        "collections": ("gc_count", "count"),
        "gc_time": ("gc_seconds", "seconds"),
        "allocated": (size, size),
        "objects": ("objects", "count"),
    }
    metrics = [Metric("periods", float(inside.sum()), "count")]
    is_cut = cuts_a_period(run, wanted.track, wanted.range)
    quality = (Quality.ESTIMATED, _CUT_PERIOD) if is_cut else (Quality.EXACT, "")
    for key, (name, unit) in sources.items():
        if not np.isnan(table[name]).all():
            values = table[name][inside]
            total = np.nan if np.isnan(values).all() else float(np.nansum(values))
            metrics.append(Metric(key, total, unit, *quality))
    return by_key(*metrics)


class PauseCost(NamedTuple):
    """The total time, the number and the longest of the pauses that have one cause, or of one of their phases."""

    time: float
    pauses: float
    longest: float


@cached_recent
def time_by_cause(run: Run, wanted: PauseFilter, dimension: str) -> dict[tuple[str, ...], PauseCost]:
    """Return the cost of each reason, collector or kind, and under it of each phase, by their path."""
    stops, parts, texts = pauses(run, wanted.track), phases(run, wanted.track), strings(run)
    shown, causes = shown_pauses(run, wanted) & ~stops["nested"], [*texts, "aborted", "not recorded"]
    # A slice of a concurrent cycle may have no cause of its own, and then goes by its name.
    cause = np.where((stops[dimension] < 0) & (stops["kind"] == SLICE), stops["scope"], stops[dimension])
    cause[cause < 0] = len(causes) - 1
    cause[stops["aborted"]] = len(texts)
    shares = shares_in_range(run, wanted.track, wanted.range)

    of_causes = _costs(np.where(shown, cause, -1), stops["duration"], shares)
    by_path: dict[tuple[str, ...], PauseCost] = {(causes[code],): cost for code, cost in of_causes.items()}
    inside = shown[parts.pause]
    pause = parts.pause[inside]
    keys = cause[pause].astype(np.int64) << 32 | parts.phase[inside]
    distinct = np.unique(keys)
    row = np.searchsorted(distinct, keys)  # With few causes, this is quicker than the sort of `return_inverse`.
    for key, cost in zip(distinct.tolist(), _costs(row, parts.duration[inside], shares[pause]).values(), strict=True):
        by_path[causes[key >> 32], *texts[key & 0xFFFFFFFF].split("/")] = cost
    return by_path


def _costs(codes: Codes, durations: Durations, shares: Shares) -> dict[int, PauseCost]:
    """Return the cost of each code that occurs, in rising order. Code -1 is left out."""
    counts = count_by(codes)
    longest = np.full(len(counts) + 1, np.nan)  # The last entry stands for -1.
    np.fmax.at(longest, codes, durations)
    times = np.nan_to_num(durations * shares, copy=False)
    time = np.where(np.isnan(longest[:-1]), np.nan, sum_by(codes, times, len(counts)))
    return {code: PauseCost(time[code], counts[code], longest[code]) for code in np.flatnonzero(counts).tolist()}


def paused_between(run: Run, wanted: PauseFilter, edges: Times) -> Durations:
    """Return the time in pauses from each of these moments on the wall clock to the next."""
    return np.asarray(np.diff(paused_until(run, wanted, edges)))


def paused_until(run: Run, wanted: PauseFilter, moments: Times) -> Durations:
    """Return the time in pauses up to each of these moments on the wall clock."""
    bounds, paused = _time_so_far(run, wanted, "duration")
    return np.asarray(np.interp(moments, bounds, paused))


@cached_recent
def _time_so_far(run: Run, wanted: PauseFilter, column: Literal["duration", "wait"]) -> tuple[Times, Durations]:
    """Return moments, and the time up to each that was spent in the pauses, or in the waits that precede them."""
    stops, counted = pauses(run, wanted.track), counted_pauses(run, wanted)
    start, length = stops.start[counted], np.nan_to_num(stops[column][counted])
    if column == "wait":
        return running_total(start - length, start, length)
    return running_total(start, start + length, length)


def minimum_utilisation(start: Times, stop: Times, low: float, high: float, windows: Durations) -> Shares:
    """Return, for each length of window within `low` to `high`, the least share that was left to the program.

    Stops must be sorted by start, and may overlap. The worst window begins where a stop begins or ends the run.
    """
    if not len(start):
        return np.ones(len(windows))
    start, stop = start.clip(low, high), np.maximum.accumulate(stop.clip(low, high))
    start = np.maximum(start, with_first(low, stop[:-1]))
    bounds, so_far = running_total(start, stop, stop - start)
    before = so_far[::2]  # each stop
    worst = []
    for window in windows:
        fits = int(np.searchsorted(start, high - window, "right"))
        inside = np.interp(start[:fits] + window, bounds, so_far) - before[:fits]
        at_end = so_far[-1] - np.interp(high - window, bounds, so_far)
        worst.append(max(float(inside.max(initial=0)), float(at_end)))
    return np.asarray(np.clip(1 - np.array(worst) / windows, 0, 1))


@cached_recent
def utilisation_curve(run: Run, wanted: PauseFilter) -> tuple[Durations, Shares] | None:
    """Return some lengths of window and the minimum utilisation of each, if the pauses are on the wall clock."""
    track, stops, span = tracks(run)[wanted.track], pauses(run, wanted.track), wanted.range
    low, high = (max(span.start, track.start), min(span.stop, track.stop)) if span else (track.start, track.stop)
    if track.clock != "wall" or not stops.records("duration") or high <= low:
        return None
    shown = shown_pauses(run, wanted)
    start, durations = stops.start[shown], np.nan_to_num(stops["duration"][shown])
    shortest = min(max(durations.max(initial=0), (high - low) * 1e-6), high - low) / 3
    windows = np.geomspace(shortest, high - low, _UTILISATION_WINDOWS)
    return windows, minimum_utilisation(start, start + durations, low, high, windows)
