"""Count, total and percentiles of the pauses in a range."""

import numpy as np

from viewer.data.arrays import Array
from viewer.data.index.about import about
from viewer.data.index.access import recent, words
from viewer.data.index.pauses import counted, passing, pauses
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


@recent
def figures(
    run: Run, track_id: int, chosen: Range | None, pause_filter: Subject | None, census_pauses: bool
) -> Figures:
    track = tracks(run)[track_id]
    if not track.pauses:
        return _from_periods(run, track, chosen) if track.periods else _from_totals(track)
    found, unit = pauses(run, track_id), track.pause_unit
    span = found.between(chosen)
    among = counted(run, track_id, pause_filter, census_pauses)[span]
    result: Figures = {"Pauses": (float(among.sum()), "count")}
    if found.records("duration"):
        durations = found["duration"][span][among]
        durations = durations[~np.isnan(durations)]
        total = float(durations.sum()) if len(durations) or not among.any() else np.nan
        whole = chosen is None and pause_filter is None and (census_pauses or not found["census"].any())
        if whole and track.coarse and track.totals.get("gc_count") == among.sum():
            total = track.totals.get("gc_seconds", total)
        result["Total"] = total, unit
        if track.clock == "wall" and _length(track, chosen) > 0:
            result["Share of time"] = min(total / _length(track, chosen), 1), "share"
        elif (
            track.clock != "wall"
            and whole
            and track.totals.get("total_cpu_seconds")
            and "gc_cpu_seconds" in track.totals
        ):
            result["Share of time"] = track.totals["gc_cpu_seconds"] / track.totals["total_cpu_seconds"], "share"
        result["Median"], result["99th percentile"] = ((percentile(durations, p), unit) for p in (50, 99))
        result["Longest"] = percentile(durations, 100), unit
    for title, name in (("Marked", "live"), ("Reclaimed", "reclaimed")):
        if found.records("reclaimed") and not found.records("duration") and found.records(name):
            result[title] = float(np.nansum(found[name][span][among])), track.size_unit
    passed = passing(run, track_id, pause_filter, census_pauses)[span]
    for title, flag in (("Aborted", "aborted"), ("Nested", "nested")):
        if found.records(flag) and found[flag].any():
            result[title] = float((found[flag][span] & passed).sum()), "count"
    if found.records("wait"):
        result["Waiting to stop"] = float(np.nansum(found["wait"][span], where=among)), unit
    if len(syncs := np.flatnonzero(found["kind"] == SYNC)):
        syncs = syncs[(syncs >= span.start) & (syncs < span.stop)]
        result["Sync pauses"] = float(found["duration"][syncs].sum()), unit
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
    if chosen:
        conditions.append(f"start BETWEEN '{float(chosen.start)!r}'::DOUBLE AND '{float(chosen.stop)!r}'::DOUBLE")
    if pause_filter and pause_filter.facet in ("kind", "reason", "scope", "collector"):
        known = words(run)
        conditions.append(
            f"{pause_filter.facet} = {known.index(pause_filter.name) if pause_filter.name in known else -1}"
        )
    if not census_pauses:
        conditions.append(f"number NOT IN (SELECT number FROM private.census_pauses WHERE track = {track:d})")
    return " AND ".join(conditions)
