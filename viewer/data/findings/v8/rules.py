"""What a V8 trace shows: a heap that ran out, or was about to; and which collector takes the time."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import rows, string_id
from viewer.data.analysis.metadata import tracks
from viewer.data.analysis.pauses.stops import Pauses, pauses
from viewer.data.analysis.selection import Range, setting
from viewer.data.arrays import Array
from viewer.data.findings.finding import Finding, showing
from viewer.data.findings.next_step import Advice
from viewer.data.findings.pauses import own_pauses
from viewer.data.model.store import MAJOR, MINOR
from viewer.data.run import Run

_OUT_OF_MEMORY = re.compile(r"Allocation failed|out of memory")
_LAST_MAJORS = 4
_THRASHING_SHARE = 0.6  # of the time, from the first of those to the last
_LITTLE_FREED = 0.4  # of the heap
_CALLED_BY_THE_PROGRAM = "testing"  # the reason of gc()
_RAISE_THE_LIMIT = Advice(
    "A higher --max-old-space-size helps only if the size would level off. To see who holds the memory, have Node "
    "save snapshots near the limit, which stops it and needs as much memory again:",
    "node --heapsnapshot-near-heap-limit=2 app.js",
)
_LARGER_YOUNG_GENERATION = Advice(
    "Most of that is scavenges, which copy what is briefly alive. Allocate less, or give objects more time to die:",
    "node --min-semi-space-size=128 --max-semi-space-size=128 app.js",
)


def out_of_memory(run: Run) -> Iterator[Finding]:
    """A process died at its heap limit; or its trace ends as such a one does, without the last words."""
    died = {track for track, text in rows(run, "SELECT track, text FROM markers") if _OUT_OF_MEMORY.search(text)}
    with_majors = {track for (track,) in rows(run, f"SELECT DISTINCT track FROM private.pauses WHERE kind = {MAJOR}")}
    for track in map(tracks(run).__getitem__, sorted(died | with_majors)):
        stops = pauses(run, track.id)
        is_own = ~stops["census"] & (stops["reason"] != string_id(run, _CALLED_BY_THE_PROGRAM))
        last = np.flatnonzero((stops["kind"] == MAJOR) & is_own)[-_LAST_MAJORS:]
        if track.id not in died and not _is_thrashing(stops, last):
            continue
        title = "It ran out of memory" if track.id in died else "It is running out of memory"
        title += f": {track.name}" * (sum(bool(other.pauses) for other in tracks(run).values()) > 1)
        span = Range(track.id, float(stops.start[last[0]]), track.stop) if len(last) > 1 else None
        evidence = showing(setting(track=track.id, range=span), heap="memory", pauses="pauses")
        finding = Finding(
            kind="out_of_memory",
            subject="heap",
            title=title,
            text=_last_majors(stops, last),
            next_step=_RAISE_THE_LIMIT,
            evidence=evidence,
        )
        yield replace(finding, suggests_leak=True)
        return


def _share_of_time(stops: Pauses, last: Array) -> float:
    """Return the share of pauses in the time from the end of the first of these collections to that of the last."""
    ends = stops.start[last] + stops["duration"][last]
    paused = stops["duration"][last[0] + 1 : last[-1] + 1].sum()
    return float(min(paused / (ends[-1] - ends[0]), 1)) if ends[-1] > ends[0] else 1


def _share_freed(stops: Pauses, last: Array) -> float:
    return max(1 - float(stops["live"][last].sum() / max(stops["before"][last].sum(), 1)), 0)


def _is_thrashing(stops: Pauses, last: Array) -> bool:
    """Return whether the trace ends with major collections that come back to back, free little and leave ever more."""
    if len(last) < _LAST_MAJORS or len(stops) - last[-1] > _LAST_MAJORS:
        return False
    # A heap that is merely growing is marked incrementally. At its limit V8 collects because an allocation failed.
    reason = stops.text("reason", last[-1]) or ""
    is_forced = reason.startswith(("allocation failure", "last resort"))
    keeps_rising = stops["live"][last[-1]] >= stops["live"][last[0]]
    frees_little = _share_freed(stops, last) < _LITTLE_FREED
    return bool(is_forced and keeps_rising and frees_little and _share_of_time(stops, last) >= _THRASHING_SHARE)


def _last_majors(stops: Pauses, last: Array) -> str:
    if not len(last):
        return f"The heap had {units.brief(stops['live'][-1], 'bytes')} in use after its last collection."
    live = units.brief(stops["live"][last[-1]], "bytes")
    if len(last) == 1:
        return f"The last major collection left {live} live."
    text = f"The last {len(last)} major collections freed {_share_freed(stops, last):.0%} of the heap, and left {live} "
    return text + f"live. Pauses took {_share_of_time(stops, last):.0%} of the time by then."


def advice_on_scavenges(run: Run) -> Advice | None:
    """Return the advice for a run whose minor collections take most of the time of its pauses."""
    if not (timed := own_pauses(run)):
        return None
    durations, is_minor = timed.stops["duration"][timed.own], timed.stops["kind"][timed.own] == MINOR
    return _LARGER_YOUNG_GENERATION if durations[is_minor].sum() > durations.sum() / 2 else None
