"""Findings about pauses. Those that hold a census are the profiler's doing, and never count against the program."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.analysis.live.heap import heap_peak
from viewer.data.analysis.metadata import main_track, metadata
from viewer.data.analysis.pauses.metrics import censuses_unmarked, pause_metrics, percentile, program_time
from viewer.data.analysis.pauses.stops import PauseFilter, Pauses, counted_pauses, pauses
from viewer.data.array_types import Mask
from viewer.data.findings.advice import advise
from viewer.data.findings.finding import Finding, showing, showing_pause
from viewer.data.findings.next_step import Advice, Topic
from viewer.data.model.store import MINOR
from viewer.data.model.track import Track
from viewer.data.run import Run

NOTICEABLE = 0.1  # seconds
_LARGE_SHARE = 0.3  # of the time
_OUTLYING = 10  # times the median
_SMALL_NURSERY = 5_000_000  # bytes between collections
_MANY_MINORS = 100
_SLOWEST_COPYING = 20_000_000  # bytes a second; any collector that has the processor copies faster


class OwnPauses(NamedTuple):
    """A track's stops, with those marked that count against the program."""

    track: Track
    stops: Pauses
    own: Mask  # which of them are timed, and are the program's doing


def own_pauses(run: Run) -> OwnPauses | None:
    """Return the main track's pauses, if they are timed and the profiler's can be told from the program's."""
    track = main_track(run)
    if not (track and track.pauses and track.pause_unit == "seconds") or censuses_unmarked(run, track):
        return None
    stops, counted = pauses(run, track.id), counted_pauses(run, PauseFilter(track.id, with_censuses=False))
    return OwnPauses(track, stops, counted & (stops["duration"] >= 0)) if stops.records("duration") else None


def much_time_in_gc(run: Run) -> Iterator[Finding]:
    track = main_track(run)
    if track is None or track.clock != "wall" or track.pause_unit != "seconds" or censuses_unmarked(run, track):
        return
    without_censuses = PauseFilter(track.id, with_censuses=False)
    metrics, length = pause_metrics(run, without_censuses), program_time(run, without_censuses)
    lost = metrics.get("pause_time") or metrics.get("gc_time")
    if not (lost and lost.value >= NOTICEABLE and lost.value >= _LARGE_SHARE * length > 0):
        return
    share = min(lost.value / length, 1)
    text = f"Collections take {units.brief(lost.value, 'seconds')} of {units.brief(length, 'seconds')}"
    text += ", censuses left out." if length < track.stop - track.start else "."
    topic: Topic = "gc_share"
    if between := _small_nursery(run):
        topic, text = "small_nursery", f"{text} Most of that is minor ones, one every {units.brief(between, 'bytes')}."
    title = f"{share:.0%} of the time goes to GC"
    if track.unlisted:
        whole_percent = math.floor(round(100 * share, 6))  # A lower bound is not rounded up.
        title = f"At least {whole_percent}% of the time goes to GC"
        text += f" {units.sentence_case(track.unlisted)}."
    elif lost.if_whole:
        text += f" That is of the part that was read: {lost.why}."
    advice = advise(run, topic, fallback="Allocate less, or keep less alive.")
    yield Finding(
        kind="gc_time",
        subject="collections",
        title=title,
        text=text,
        next_step=advice,
        evidence=showing(pauses="pauses"),
        measure="time",
        share=share,
    )


def _small_nursery(run: Run) -> float | None:
    """Return the bytes between collections, if they are few and minor collections take most of the time."""
    if not (timed := own_pauses(run)) or not (allocated := heap_peak(run, timed.track, "allocated")):
        return None
    minor, between = timed.own & _of_nursery(timed.stops), allocated.value / timed.track.pauses
    mostly_minor = timed.stops["duration"][minor].sum() > timed.stops["duration"][timed.own].sum() / 2
    return between if mostly_minor and minor.sum() >= _MANY_MINORS and between < _SMALL_NURSERY else None


def _of_nursery(stops: Pauses) -> Mask:
    """Return which pauses collect only the youngest generation. That of a middle one is minor too, but no such."""
    return np.asarray((stops["kind"] == MINOR) & ~(stops["generation"] > 0))


def long_pause(run: Run) -> Iterator[Finding]:
    """A pause is far longer than the usual one, and long enough to notice."""
    if not (timed := own_pauses(run)):
        return
    track, stops, own = timed
    durations = np.where(own & ~stops["shutdown"], stops["duration"], 0)
    row, median = int(durations.argmax()), percentile(stops["duration"][own], 50)
    if durations[row] < NOTICEABLE or not durations[row] >= _OUTLYING * median:
        return
    is_of_nursery, kind = _of_nursery(stops)[row], stops.text("kind", row) or "pause"
    if stops["kind"][row] == MINOR and not is_of_nursery:
        kind = f"a collection of generation {stops['generation'][row]:.0f}"
    text = f"{units.sentence_case(kind)} at {track.when(stops.start[row])}"
    if reason := stops.text("reason", row):
        text += f", for {metadata(run).vocabulary.shorten(reason)}"
    if stops["copied"][row] > 0:
        text += f", copying {units.brief(stops['copied'][row], track.size_unit)}"
    if stops["wait"][row] > durations[row] / 10:
        text += f", after {units.brief(stops['wait'][row], 'seconds')} of waiting for threads"
    text += f". The median is {units.brief(median, 'seconds') if median else 'too short for this log to show'}."
    advice = advise(run, "long_minor_pause" if is_of_nursery else "long_pause", fallback="Look at its details.")
    if is_of_nursery and stops["copied"][row] < _SLOWEST_COPYING * durations[row]:
        advice = Advice("It moves too little data to take so long, which points to a busy machine.")
    title = f"A pause of {units.brief(durations[row], 'seconds')}"
    yield Finding(
        kind="long_pause",
        subject="pause",
        title=title,
        text=text,
        next_step=advice,
        evidence=showing_pause(stops, row),
        measure="time",
    )


def aborted_collections(run: Run) -> Iterator[Finding]:
    """Collections gave up more than once."""
    track = main_track(run)
    if track and track.pauses and len(aborted := np.flatnonzero((stops := pauses(run, track.id))["aborted"])) > 1:
        title = f"{len(aborted):,} of {len(stops):,} collections were aborted"
        text = f"They gave up and freed nothing; the first is at {track.when(stops.start[aborted[0]])}."
        advice = advise(run, "aborted")
        yield Finding(
            kind="aborted",
            subject="collections",
            title=title,
            text=text,
            next_step=advice,
            evidence=showing_pause(stops, aborted[0]),
            measure="time",
        )
