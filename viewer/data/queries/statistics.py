"""Count, total and percentiles of the pauses, for the range and the run."""

import numpy as np

from viewer.data import units
from viewer.data.arrays import Array
from viewer.data.content import Choice, Column, Content, Table, Target
from viewer.data.index.about import Track, about, tracks
from viewer.data.index.access import recent
from viewer.data.index.pauses import counted, passing, pauses, periods, periods_in
from viewer.data.model.store import SYNC
from viewer.data.queries.focus import current_track, range_on
from viewer.data.run import Run
from viewer.data.selection import Range, Selection, Subject, setting

#: A figure's name, and its value and unit.
Figures = dict[str, tuple[float, str]]

_HELP = {
    "Share of time": "Pause time over the length of the range or run.",
    "Median": "Half of the pauses are this long or shorter.",
    "99th percentile": "99% of the pauses are this long or shorter.",
    "Waiting to stop": "Time between asking for a collection and all threads having stopped. It is not in the total.",
    "Sync pauses": "Stops of the non-moving collector, which are no collections. They are not in the total.",
    "Work balance": "How evenly parallel collections shared their copying: 0% is one thread, 100% is perfect.",
    "Nested": "Minor collections inside another pause. Their time is already in that pause.",
}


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


def statistics_table(run: Run, track: Track, selection: Selection) -> Table | None:
    chosen = range_on(selection, track.id)
    scopes = {"Range": chosen, "Run": None} if chosen else {"Run": None}
    found = {
        title: figures(run, track.id, scope, selection.pause_filter, selection.census_pauses)
        for title, scope in scopes.items()
    }
    names = list(found["Run"])
    kinds = [unit for _, unit in found["Run"].values()]
    values = {title: np.array([part.get(name, (np.nan,))[0] for name in names]) for title, part in found.items()}

    def target(row: int) -> Target:
        lines = [f"{title}: {units.exact(column[row], kinds[row])}" for title, column in values.items()]
        return Target("\n".join([*lines, _HELP.get(names[row], "")]).strip())

    columns = [Column(title, "mixed", column, units=kinds) for title, column in values.items()]
    return Table([Column("", "text", names), *columns], target=target) if names else None


def census_toggle(run: Run, track: Track, selection: Selection) -> Choice | None:
    if not (track.pauses and pauses(run, track.id)["census"].any()):
        return None
    return Choice("census pauses", selection.census_pauses, setting(census_pauses=not selection.census_pauses))


def statistics(run: Run, selection: Selection) -> Content:
    track = current_track(run, selection)
    table = statistics_table(run, track, selection) if track else None
    return Content(
        "statistics", "Pause statistics", table=table, hint=None if table else about(run).advice("no_pauses")
    )
