"""A finding, and what several rules look at."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from viewer.data.arrays import Array
from viewer.data.index.about import about
from viewer.data.index.pauses import Pauses, counted, pauses
from viewer.data.index.tracks import Track, main_track
from viewer.data.model.formats import Advice
from viewer.data.run import Run
from viewer.data.selection import Change, Moment, Selection


@dataclass(frozen=True)
class Finding:
    kind: str
    subject: str
    title: str
    text: str  # with its figures
    next_step: Advice
    strength: float  # leaks from 2, other trouble from 1, remarks below
    evidence: Change


def showing(change: Callable[[Selection], Selection] = lambda selection: selection, **display: object) -> Change:
    """Evidence starts from a clean selection, so that no earlier filter hides it."""
    return lambda selection: change(replace(selection.cleared(), track=None)).showing(**display)


def at_pause(found: Pauses, row: int) -> Change:
    moment = Moment(found.track, float(found.start[row]), int(found["number"][row]))
    return showing(lambda selection: replace(selection, moment=moment), pauses="pauses")


def own_pauses(run: Run) -> tuple[Track, Pauses, Array] | None:
    """The main track's timed pauses, and which of them are the program's doing rather than the profiler's."""
    track = main_track(run)
    if not (track and track.pauses and track.pause_unit == "seconds"):
        return None
    found = pauses(run, track.id)
    if not found.records("duration") or censuses_unmarked(run):
        return None
    return track, found, counted(run, track.id, None, False) & (found["duration"] >= 0)


def censuses_unmarked(run: Run) -> bool:
    """The run took censuses, but its files do not say in which pauses."""
    track = main_track(run)
    marked = bool(track and track.pauses and pauses(run, track.id)["census"].any())
    return "takes_censuses" in about(run).facts and not marked
