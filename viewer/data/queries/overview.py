"""A run's key figures, as the summary, the report, a comparison and a budget use them."""

import math
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from viewer.data import units
from viewer.data.index.about import about
from viewer.data.index.cache import cached
from viewer.data.index.census import Census, census, series_tracks
from viewer.data.index.procedure_costs import own_allocation
from viewer.data.index.readings import heap_peaks
from viewer.data.index.tracks import main_track, tracks
from viewer.data.index.tree import tree_index
from viewer.data.queries.shared.focus import offered_breakdowns
from viewer.data.queries.shared.pause_figures import figures
from viewer.data.run import Run
from viewer.data.selection import Selection

_PAUSE_FIGURES = {
    "Pauses": ("pauses", "Pauses"),
    "Collections": ("pauses", "Collections"),
    "Total": ("pause_time", "Pause time"),
    "GC time": ("pause_time", "GC time"),
    "Share of time": ("pause_share", "Share of time in pauses"),
    "Share of CPU time": ("pause_share", "Share of CPU time in pauses"),
    "Median": ("pause_median", "Median pause"),
    "99th percentile": ("pause_p99", "99th percentile pause"),
    "Longest": ("pause_max", "Longest pause"),
    "Aborted": ("aborted", "Aborted collections"),
    "Waiting to stop": ("pause_wait", "Waiting for threads to stop"),
    "Sync pauses": ("sync_time", "Sync pauses"),
}


class Figure(NamedTuple):
    title: str
    value: float
    unit: str


def main_census(run: Run) -> Census | None:
    return next((census(run, series) for series, _ in offered_breakdowns(run, Selection())), None)


def measure_peak(run: Run, measure: str) -> float | None:
    """From the readings, or else from what the runtime printed."""
    track = main_track(run)
    printed = "allocated_bytes" if measure == "allocated" else f"max_{measure}_bytes"
    if track is None:
        return None
    read = heap_peaks(run, track.id).get(measure) if track.readings else None
    return track.totals.get(printed, read) if measure == "allocated" or read is None else read


def _allocated(run: Run) -> Figure | None:
    """A profile's total leaves out the profiler's own allocation, so it is preferred."""
    tree, track = tree_index(run), main_track(run)
    if track and "profile_bytes" in track.totals:
        return Figure("Allocated", track.totals["profile_bytes"], "bytes")
    if own := own_allocation(run):
        total = tree.total["bytes"][tree.roots] if tree and own[1] == "bytes" else own[0]
        return Figure("Allocated", float(total.sum()), own[1])
    if track and track.periods and (listed := figures(run, track.id, None, None, True).get("Allocated")):
        return Figure("Allocated", *listed)
    total_read = measure_peak(run, "allocated")
    return Figure("Allocated", total_read, track.size_unit) if track and total_read else None


@cached
def key_figures(run: Run) -> dict[str, Figure]:
    """By a name that is the same for every runtime. What was not recorded is absent."""
    track, found, result = main_track(run), main_census(run), {}
    if track and track.clock in ("wall", "mutator") and track.stop > track.start:
        title = "Run time" if track.clock == "wall" else "Mutator time"
        result[f"{track.clock}_time"] = Figure(title, track.stop - track.start, track.time_unit)
    if found:
        result["peak_live"] = Figure("Peak live (census)", float(found.totals.max()), found.unit)
    for measure, name in (("live", "peak_residency"), ("used", "peak_used"), ("reserved", "peak_reserved")):
        if track and (peak := measure_peak(run, measure)) is not None:
            result[name] = Figure(f"Peak {about(run).measure_word(measure)}", peak, track.size_unit)
    if allocated := _allocated(run):
        result["allocated"] = Figure("Allocated", *about(run).sized(allocated.value, allocated.unit))
    if track:
        every, own = (figures(run, track.id, None, None, census_pauses) for census_pauses in (True, False))
        result |= {name: Figure(title, *every[key]) for key, (name, title) in _PAUSE_FIGURES.items() if key in every}
        if own.get("Pauses") != every.get("Pauses") and "Total" in own:
            result["own_pause_time"] = Figure("Pause time without censuses", *own["Total"])
            result["own_pause_max"] = Figure("Longest pause without a census", *own["Longest"])
    return {name: figure for name, figure in result.items() if not math.isnan(figure.value)}


def headline(run: Run) -> tuple[str, str]:
    """The program's name, and a line about the run."""
    facts, timed = about(run).metadata, key_figures(run).get("wall_time")
    parts = [f"{facts['runtime']} {facts.get('version', '')}".strip()]
    parts += [units.brief(timed.value, timed.unit)] if timed else []
    return facts["program"], " · ".join([*parts, units.plural(len(about(run).paths), "file")])


def inventory(run: Run) -> tuple[str, str]:
    """The files, and what they hold."""
    counts = {
        "census": len(found.times) if series_tracks(run) and (found := main_census(run)) else 0,
        "pause": sum(track.pauses for track in tracks(run).values()),
        "period": sum(track.periods for track in tracks(run).values()),
    }
    held = " · ".join(units.plural(count, noun) for noun, count in counts.items() if count)
    paths = [Path(path) for path in about(run).paths]
    uses = Counter(path.name for path in paths)
    return " · ".join("/".join(path.parts[-2:]) if uses[path.name] > 1 else path.name for path in paths), held
