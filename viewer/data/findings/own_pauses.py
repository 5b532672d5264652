"""Which pauses are the program's doing, and not the profiler's."""

from viewer.data.arrays import Array
from viewer.data.index.about import about
from viewer.data.index.pauses import Pauses, counted, pauses
from viewer.data.index.tracks import Track, main_track
from viewer.data.run import Run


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
    return "takes_censuses" in about(run).metadata and not marked
