"""Which of live memory, allocation and time a run records, and which of them a selection is about."""

import heapq
from dataclasses import replace

from viewer.data.analysis.database import cached
from viewer.data.analysis.live.census import series_tracks
from viewer.data.analysis.live.heap import HEAP_LEVELS, allocation_curve, heap_peak
from viewer.data.analysis.metadata import tracks
from viewer.data.analysis.pauses.stops import has_timed_pauses
from viewer.data.analysis.selection import MAIN_MEASURES, MainMeasure, Selection
from viewer.data.analysis.stacks.costs import profiles
from viewer.data.findings.ranking import findings
from viewer.data.run import Run

_MOST_TRACKS = 50  # Each costs a query, and a log may hold thousands of appended runs that are all alike.


@cached
def recorded_measures(run: Run) -> list[MainMeasure]:
    busiest = heapq.nlargest(_MOST_TRACKS, tracks(run).values(), key=lambda t: t.heap_samples + t.pauses + t.periods)
    has_sizes = any(heap_peak(run, track, level) for track in busiest for level in HEAP_LEVELS)
    has_pauses = any(has_timed_pauses(run, track) for track in busiest)
    recorded = {
        "live": bool(series_tracks(run)) or has_sizes,
        "allocated": any(profile.records("allocated") for profile in profiles(run))
        or any(allocation_curve(run, track) for track in busiest),
        "time": has_pauses or any("seconds" in profile.columns for profile in profiles(run)),
    }
    return [measure for measure in MAIN_MEASURES if recorded[measure]]


def opening_measure(run: Run) -> MainMeasure:
    """Return the measure of the strongest finding that has one."""
    wanted = (finding.measure for finding in findings(run) if finding.measure in recorded_measures(run))
    return current_measure(run, Selection(measure=next(wanted, None)))


def current_measure(run: Run, selection: Selection) -> MainMeasure:
    """Return the selection's measure if the run records it, and else the first that it does."""
    recorded = recorded_measures(run)
    return selection.measure if selection.measure in recorded else next(iter(recorded), "live")


def with_measure(run: Run, selection: Selection) -> Selection:
    """Return the selection with a measure that the run has. One without any gets that of the strongest finding."""
    return replace(selection, measure=current_measure(run, selection) if selection.measure else opening_measure(run))
