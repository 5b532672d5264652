"""Count, total and percentiles of the pauses in a range."""

import numpy as np

from viewer.data.arrays import Array
from viewer.data.index.about import about
from viewer.data.index.access import words
from viewer.data.index.cache import cached_recent
from viewer.data.index.pauses import FACETS, Pauses, counted, passing, pauses
from viewer.data.index.periods import periods, periods_in
from viewer.data.index.tracks import Track, tracks
from viewer.data.model.store import SYNC
from viewer.data.run import Run
from viewer.data.selection import Range, Subject

#: A figure's name, and its value and unit.
Figures = dict[str, tuple[float, str]]


def percentile(values: Array, percent: int) -> float:
    """Interpolated between the two nearest ranks, as NumPy and DuckDB's quantile_cont do."""
    if not len(values):
        return np.nan
    return float(values.max() if percent == 100 else np.percentile(values, percent))


@cached_recent
def figures(
    run: Run, track_id: int, chosen: Range | None, pause_filter: Subject | None, census_pauses: bool
) -> Figures:
    track = tracks(run)[track_id]
    if not track.pauses:
        return _from_periods(run, track, chosen) if track.periods else _from_totals(track)
    found = pauses(run, track_id)
    span = found.between(chosen)
    among = counted(run, track_id, pause_filter, census_pauses)[span]
    result: Figures = {"Pauses": (float(among.sum()), "count")}
    if found.records("duration"):
        whole = chosen is None and pause_filter is None and (census_pauses or not found["census"].any())
        # With censuses left out, their time is neither the program's work nor its pauses.
        profiling = 0 if census_pauses else np.nansum(found["duration"][span], where=found["census"][span])
        result |= _times(track, found["duration"][span][among], _length(track, chosen) - profiling, whole=whole)
    elif found.records("reclaimed"):
        for title, name in (("Marked", "live"), ("Reclaimed", "reclaimed")):
            if found.records(name):
                result[title] = float(np.nansum(found[name][span][among])), track.size_unit
    passed = passing(run, track_id, pause_filter, census_pauses)[span]
    for title, flag in (("Aborted", "aborted"), ("Nested", "nested")):
        if found.records(flag) and found[flag].any():
            result[title] = float((found[flag][span] & passed).sum()), "count"
    return result | _of_threads(found, span, among, track.pause_unit)


def _times(track: Track, durations: Array, length: float, *, whole: bool) -> Figures:
    """Only if these are all the pauses of the `whole` run can the runtime's own totals stand for them."""
    known, printed, unit = durations[~np.isnan(durations)], track.totals if whole else {}, track.pause_unit
    total = float(known.sum()) if len(known) or not len(durations) else np.nan
    if track.coarse and printed.get("gc_count") == len(durations):
        total = printed.get("gc_seconds", total)
    result: Figures = {"Total": (total, unit)}
    if track.clock == "wall" and length > 0:
        result["Share of time"] = min(total / length, 1), "share"
    elif track.clock != "wall" and printed.get("total_cpu_seconds") and "gc_cpu_seconds" in printed:
        result["Share of CPU time"] = printed["gc_cpu_seconds"] / printed["total_cpu_seconds"], "share"
    ranks = {"Median": 50, "99th percentile": 99, "Longest": 100}
    return result | {title: (percentile(known, percent), unit) for title, percent in ranks.items()}


def _of_threads(found: Pauses, span: slice, among: Array, unit: str) -> Figures:
    """What a parallel or concurrent collector adds."""
    result: Figures = {}
    if found.records("wait"):
        result["Waiting to stop"] = float(np.nansum(found["wait"][span], where=among)), unit
    if (syncs := found["kind"] == SYNC).any():
        result["Sync pauses"] = float(found["duration"][span][syncs[span]].sum()), unit
    if found.records("balance"):
        parallel = np.flatnonzero(~np.isnan(found["balance"][span]) & among)
        weights = found["copied"][span][parallel]
        balance = (found["balance"][span][parallel] * weights).sum() / weights.sum() if weights.sum() else np.nan
        result["Work balance"] = float(balance), "share"
    return result


def _length(track: Track, chosen: Range | None) -> float:
    return min(chosen.stop, track.stop) - max(chosen.start, track.start) if chosen else track.stop - track.start


def _from_totals(track: Track) -> Figures:
    totals = dict(track.totals)
    if "gc_seconds" in totals and totals.get("total_seconds"):
        totals["share"] = totals["gc_seconds"] / totals["total_seconds"]
    named = {
        "Pauses": ("gc_count", "count"),
        "Total": ("gc_seconds", "seconds"),
        "Share of time": ("share", "share"),
        "Longest": ("gc_max_seconds", "seconds"),
        "Copied": ("copied_bytes", "bytes"),
        "Allocated": ("allocated_bytes", "bytes"),
    }
    return {title: (totals[name], unit) for title, (name, unit) in named.items() if name in totals}


def _from_periods(run: Run, track: Track, chosen: Range | None) -> Figures:
    found = periods(run, track.id)
    among = periods_in(run, chosen) if chosen else np.ones(len(found["period"]), bool)
    result: Figures = {"Periods": (float(among.sum()), "count")}
    named = {
        "Collections": ("gc_count", "count"),
        "GC time": ("gc_seconds", "seconds"),
        "Allocated": ("words", "words"),
        "Cells": ("cells", "count"),
    }
    for title, (name, unit) in named.items():
        if not np.isnan(found[name]).all():
            values = found[name][among]
            result[title] = about(run).sized(np.nan if np.isnan(values).all() else float(np.nansum(values)), unit)
    return result


def pause_condition(
    run: Run, track: int, chosen: Range | None, pause_filter: Subject | None, census_pauses: bool
) -> str:
    """SQL for the pauses that the statistics count. It holds numbers only, never a profile's text."""
    conditions = [f"track = {track:d}", "nested IS NOT TRUE"]
    with_census = f"(SELECT number FROM private.census_pauses WHERE track = {track:d})"
    if chosen:
        conditions.append(f"start BETWEEN '{float(chosen.start)!r}'::DOUBLE AND '{float(chosen.stop)!r}'::DOUBLE")
    if pause_filter and pause_filter.facet in FACETS:
        known = words(run)
        conditions.append(
            f"{pause_filter.facet} = {known.index(pause_filter.name) if pause_filter.name in known else -1}"
        )
    elif pause_filter:
        conditions.append(f"number IN {with_census}")
    if not census_pauses:
        conditions.append(f"number NOT IN {with_census}")
    return " AND ".join(conditions)
