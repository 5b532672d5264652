"""Much of the run lost to collections."""

from collections.abc import Iterator

from viewer.data import units
from viewer.data.findings.finding import Finding, showing
from viewer.data.findings.own_pauses import censuses_unmarked, own_pauses
from viewer.data.index.about import about
from viewer.data.index.readings import heap_peaks
from viewer.data.index.tracks import Track, main_track
from viewer.data.model.formats import Topic
from viewer.data.model.store import MINOR
from viewer.data.queries.shared.pause_figures import figures
from viewer.data.run import Run

_SHARE = 0.3
_LEAST_SECONDS = 0.1
_SMALL_NURSERY = 5_000_000  # bytes between collections
_MANY_MINORS = 100


def find(run: Run) -> Iterator[Finding]:
    track = main_track(run)
    if track is None or track.clock != "wall" or track.pause_unit != "seconds" or censuses_unmarked(run):
        return
    every, own = (figures(run, track.id, None, None, census_pauses) for census_pauses in (True, False))
    total, lost = (found.get("Total", found.get("GC time", (0,)))[0] for found in (every, own))
    # Time in censuses is neither the program's work nor its pauses.
    length = track.stop - track.start - (total - lost)
    if not (lost >= _LEAST_SECONDS and lost >= _SHARE * length > 0):
        return
    share = min(lost / length, 1)
    text = f"Collections take {units.brief(lost, 'seconds')} of {units.brief(length, 'seconds')}"
    text += ", censuses left out." if total > lost else "."
    topic: Topic = "gc_share"
    if between := _small_nursery(run, track):
        topic, text = "small_nursery", f"{text} Most of that is minor ones, one every {units.brief(between, 'bytes')}."
    advice = about(run).advice(topic, fallback="Allocate less, or keep less alive.")
    yield Finding(
        "gc_time",
        "collections",
        f"{share:.0%} of the time goes to GC",
        text,
        advice,
        1 + share / 2,
        showing(pauses="pauses"),
    )


def _small_nursery(run: Run, track: Track) -> float | None:
    """The bytes between collections, if they are few and minor collections take most of the time."""
    if not (timed := own_pauses(run)) or "allocated" not in heap_peaks(run, track.id):
        return None
    _, found, own = timed
    minor, between = own & (found["kind"] == MINOR), heap_peaks(run, track.id)["allocated"] / track.pauses
    mostly = found["duration"][minor].sum() > found["duration"][own].sum() / 2
    return between if mostly and minor.sum() >= _MANY_MINORS and between < _SMALL_NURSERY else None
