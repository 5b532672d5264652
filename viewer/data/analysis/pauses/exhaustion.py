"""Whether a program ran out of memory: by its runtime's own word, or by how its last collections went."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np

from viewer.data.analysis.database import cached, rows
from viewer.data.analysis.losses import exit_status, was_stopped
from viewer.data.analysis.metadata import metadata, tracks
from viewer.data.analysis.pauses.causes import causes, full_for_lack_of_room, is_degenerated
from viewer.data.analysis.pauses.stops import Pauses, pauses
from viewer.data.array_types import Rows
from viewer.data.model.causes import Cause
from viewer.data.model.process import is_status_of_a_crash
from viewer.data.model.store import MAJOR
from viewer.data.model.track import Track
from viewer.data.run import Run

_LAST_MAJORS = 4
_LAST_PAUSES = 4  # among which the last major collection must be
_THRASHING_SHARE = 0.6  # of the time, from the first of the last majors to the last
_STUCK_SHARE = 0.3  # likewise. It is lower, since a heap dump may stop the program between them, in no pause.
_LITTLE_FREED = 0.4  # of the heap, at its limit
_NEXT_TO_NOTHING = 0.05  # of the heap: freed, or gained in live data, where the heap may not be at its limit
_NEAR_THE_LIMIT = 0.6  # of it. A collector with generations can fill only two thirds with old objects.
_PAUSES_WHILE_DYING = 10  # A program that collects more often after its error has outlived it.
_STILL_FULL = 0.9  # of what was live at the error
_SECONDS_WHILE_DYING = 10  # from the error, for which other threads may struggle on in a full heap


@dataclass(frozen=True, kw_only=True)
class Exhaustion:
    """A track's heap ran out, or its log ends as that of one that is about to."""

    track: Track
    time: float  # on the track's clock
    error: str | None  # the runtime's words; None if only the collections show it
    died: bool  # The runtime reported the error, and the program did not get over it.
    stays_full: bool  # It outlived the error, as when that strikes one thread, but its heap is as full at the end.
    last_majors: Rows  # the rows in `pauses` of the few major collections that led up to it, if it has any


@cached
def exhaustion(run: Run) -> Exhaustion | None:
    """Return how the first track that ran out of memory did so, or None if none did."""
    errors = _last_errors(run)
    for track_id in sorted(errors.keys() | _tracks_short_of_room(run)):
        track, stops = tracks(run)[track_id], pauses(run, track_id)
        time, error = errors.get(track_id, (track.stop, None))
        last_majors = _last_majors(stops, until=time)
        if error or _is_thrashing(stops, last_majors):
            outlived_it = int((stops.start > time).sum()) > _PAUSES_WHILE_DYING
            stays_full = outlived_it and _ends_as_full(stops, time)
            died = error is not None and (not outlived_it or (stays_full and _gave_up(run, track, time)))
            return Exhaustion(
                track=track, time=time, error=error, died=died, stays_full=stays_full, last_majors=last_majors
            )
    return None


def heap_limit(run: Run) -> float | None:
    """Return the most bytes that the heap was allowed, if the files say so."""
    limit = metadata(run).values.get("max_heap")
    return float(limit) if limit else None


def share_of_time(stops: Pauses, majors: Rows) -> float:
    """Return the share of pauses in the time from the end of the first of these collections to that of the last."""
    ends = stops.start[majors] + stops["duration"][majors]
    elapsed = ends[-1] - ends[0]
    paused = stops["duration"][majors[0] + 1 : majors[-1] + 1].sum()
    return float(min(paused / elapsed, 1)) if elapsed > 0 else 1


def share_freed(stops: Pauses, majors: Rows) -> float:
    """Return how much of the heap these collections freed, on average."""
    before, after = stops["before"][majors].sum(), stops["live"][majors].sum()
    return max(1 - float(after / max(before, 1)), 0)


def _tracks_short_of_room(run: Run) -> set[int]:
    """Return the tracks with a major collection for lack of room. A log may have thousands of others."""
    query = f"""SELECT DISTINCT track, coalesce(text, '') FROM private.pauses LEFT JOIN private.strings ON id = reason
        WHERE kind = {MAJOR}"""
    cause_of = cache(metadata(run).vocabulary.cause_of)
    return {track for track, reason in rows(run, query) if cause_of(reason) in (Cause.FULL_HEAP, Cause.HEAP_LIMIT)}


def _last_errors(run: Run) -> dict[int, tuple[float, str]]:
    """Return the time and the words of each track's last error for lack of memory."""
    if not (pattern := metadata(run).vocabulary.memory_error):
        return {}
    markers = rows(run, "SELECT track, time, text FROM private.markers ORDER BY time, length(text)")
    return {track: (time, text) for track, time, text in markers if re.search(pattern, text)}


def _last_majors(stops: Pauses, until: float) -> Rows:
    """Return the rows of the last major collections that the heap itself brought on."""
    cause = causes(stops.run, stops.track)
    was_asked_for = stops["census"] | (cause == Cause.PROGRAM) | (cause == Cause.OUTSIDE)
    is_major = (stops["kind"] == MAJOR) & ~is_degenerated(stops.run, stops.track)
    majors = np.flatnonzero(is_major & ~was_asked_for & (stops.start <= until))
    # As the error unwinds the stack, a last collection may find the program's data dead.
    if len(majors) > 1:
        live_before, live_at_last = stops["live"][majors[-2:]]
        has_unwound = live_at_last < live_before / 2
        if has_unwound and cause[majors[-1]] == Cause.FULL_HEAP:
            majors = majors[:-1]
    return majors[-_LAST_MAJORS:]


def _ends_as_full(stops: Pauses, time: float) -> bool:
    """Return whether one of the last collections left the heap near its limit, and as full as it was at a time."""
    is_major = stops["kind"] == MAJOR
    # Other pauses leave garbage, but a concurrent collector may have no others.
    live = np.nan_to_num(np.where(is_major | ~is_major.any(), stops["live"], 0))
    then = live[stops.start <= time][-_PAUSES_WHILE_DYING:].max(initial=0)
    at_the_end = live[-_PAUSES_WHILE_DYING:].max()
    is_near_limit = at_the_end >= _NEAR_THE_LIMIT * (heap_limit(stops.run) or 0)
    return bool(then and at_the_end >= _STILL_FULL * then and is_near_limit)


def _gave_up(run: Run, track: Track, time: float) -> bool:
    """Return whether a program ended soon after a time, or failed by itself. Its log may only have been copied."""
    if was_stopped(run):
        return False
    has_failed = bool(exit_status(run)) and not is_status_of_a_crash(exit_status(run))
    return has_failed or (track.clock == "wall" and track.stop - time <= _SECONDS_WHILE_DYING)


def _is_thrashing(stops: Pauses, majors: Rows) -> bool:
    """Return whether a log ends with major collections that come back to back, and cannot make room."""
    if len(majors) < _LAST_MAJORS or len(stops) - majors[-1] > _LAST_PAUSES:
        return False
    return _rises_at_its_limit(stops, majors) or _is_stuck_full(stops, majors)


def _rises_at_its_limit(stops: Pauses, majors: Rows) -> bool:
    """Return whether the runtime says that the heap is at its limit, and ever more stays live."""
    is_at_limit = causes(stops.run, stops.track)[majors[-1]] == Cause.HEAP_LIMIT
    keeps_rising = stops["live"][majors[-1]] >= stops["live"][majors[0]]
    frees_little = share_freed(stops, majors) < _LITTLE_FREED
    come_back_to_back = share_of_time(stops, majors) >= _THRASHING_SHARE
    return bool(is_at_limit and keeps_rising and frees_little and come_back_to_back)


def _is_stuck_full(stops: Pauses, majors: Rows) -> bool:
    """Return whether the heap is full each time, and neither a collection nor its own growth makes any room."""
    live = stops["live"][majors]
    is_full = full_for_lack_of_room(stops.run, stops.track)[majors].all()
    frees_nothing = share_freed(stops, majors) < _NEXT_TO_NOTHING
    has_stopped_growing = live[-1] <= (1 + _NEXT_TO_NOTHING) * live[0]
    is_near_limit = live[-1] >= _NEAR_THE_LIMIT * (heap_limit(stops.run) or 0)
    come_back_to_back = share_of_time(stops, majors) >= _STUCK_SHARE
    return bool(is_full and frees_nothing and has_stopped_growing and is_near_limit and come_back_to_back)
