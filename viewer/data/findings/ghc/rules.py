"""The findings that only GHC has: what laziness and pinning build up, what its profiler costs, and idle-time GC."""

from collections.abc import Iterator

import numpy as np

from viewer.data import units
from viewer.data.analysis.live.focus import series_with
from viewer.data.analysis.live.heap import has_samples, heap_samples
from viewer.data.analysis.metadata import main_track
from viewer.data.analysis.pauses.metrics import censuses_unmarked, pause_metrics
from viewer.data.analysis.pauses.stops import PauseFilter
from viewer.data.analysis.selection import Selection, setting
from viewer.data.findings.finding import Finding, showing, showing_pause
from viewer.data.findings.ghc.flags import RunFlags, run_flags
from viewer.data.findings.memory import build_up
from viewer.data.findings.next_step import Advice
from viewer.data.findings.pauses import NOTICEABLE, own_pauses
from viewer.data.model.store import MAJOR
from viewer.data.run import Run

_FORCE = "Use foldl' and strict fields."
_PINNED = Advice("Small ByteStrings keep whole blocks alive. Use ShortByteString or Text for those that last.")
_DRAG = Advice("To see who makes the data that is never used again, run with", "+RTS -hc -hbdrag,void")
_NO_CENSUS = Advice(
    "For pauses that no census disturbs, run it without -h, or use", "heapglass record --by none -- PROGRAM"
)
_IDLE_ALLOCATION = 250_000  # bytes since the pause before
_IDLE_SECONDS = 0.1
_FEWEST_IDLE_COLLECTIONS = 3


def _thunk_advice(run: Run, flags: RunFlags) -> Advice:
    if flags.has("-hi") or series_with(run, Selection(), "src"):
        return Advice(f"{_FORCE} Source shows the lines that make them.")
    if flags.version >= (9, 2):
        build = "To find the line, build with -finfo-table-map, which enlarges the executable, and run with"
        return Advice(f"{_FORCE} {build}", "+RTS -hi" + " -l" * (not flags.has("-l.*")))
    return Advice(
        f"{_FORCE} To find who makes them, build with -prof -fprof-auto, which slows it, and run with", "+RTS -hc"
    )


def _idle_advice(flags: RunFlags) -> Advice:
    if flags.has("-I0"):
        return Advice("Idle-time collections are off, so look for calls of performGC.")
    if flags.has("-Iw.*") or flags.is_before(8, 10):
        return Advice(
            "Turn idle-time collections off. Finalisers and deadlock detection then wait for a busy time.", "+RTS -I0"
        )
    return Advice("Space out idle-time collections. Memory is then given back up to a minute later.", "+RTS -Iw60")


def build_ups(run: Run) -> Iterator[Finding]:
    flags = run_flags(run)
    drag = Advice("Drop the references to it sooner.") if flags.has("-hb.+") else _DRAG
    yield from build_up(
        run, "thunk", ["thunk"], "Thunks build up", "Unevaluated expressions reach", _thunk_advice(run, flags)
    )
    yield from build_up(run, "pinned", ["pinned"], "Much memory is pinned", "Pinned blocks reach", _PINNED)
    yield from build_up(
        run, "drag", ["drag", "void"], "Much of the heap is never used again", "Drag and void reach", drag
    )


def profiling_overhead(run: Run) -> Iterator[Finding]:
    """Most pause time is the profiler's doing, or may be."""
    if not (track := main_track(run)):
        return
    every, own = (pause_metrics(run, PauseFilter(track.id, with_censuses=flag)) for flag in (True, False))
    total, rest = (metrics["pause_time"].value if "pause_time" in metrics else 0 for metrics in (every, own))
    if total >= NOTICEABLE and censuses_unmarked(run, track):
        text = f"Pauses take {units.brief(total, 'seconds')}, censuses included: these files do not mark them."
        yield Finding(
            kind="profiling",
            subject="census",
            title="Heap profiling lengthens these pauses",
            text=text,
            next_step=_NO_CENSUS,
            evidence=showing(),
            measure=None,
            is_mild=True,
        )
    elif total >= NOTICEABLE and rest < total / 2:
        held = every["pauses"].value - own["pauses"].value
        text = f"{units.plural(held, 'pause')} {'holds' if held == 1 else 'hold'} a census: "
        text += f"{units.brief(total - rest, 'seconds')} of {units.brief(total, 'seconds')}."
        if own["pauses"].value:
            text += f" The rest have a p99 of {units.brief(own['pause_p99'].value, 'seconds')}."
        evidence = showing(setting(census_pauses=False), pauses="pauses")
        yield Finding(
            kind="profiling",
            subject="census",
            title="Most pause time is heap profiling",
            text=text,
            next_step=_NO_CENSUS,
            evidence=evidence,
            measure=None,
        )


def idle_collections(run: Run) -> Iterator[Finding]:
    """Major collections come while the program is idle, with next to nothing allocated between them."""
    if not (timed := own_pauses(run)) or not has_samples(run, timed.track, "allocated"):
        return
    track, stops, own = timed
    majors = np.flatnonzero((own & (stops["kind"] == MAJOR) & ~stops["shutdown"])[1:]) + 1
    ended, ended_before = (stops.start[rows] + stops["duration"][rows] for rows in (majors, majors - 1))
    times, so_far = heap_samples(run, track.id, "allocated")
    allocated = np.interp(ended, times, so_far) - np.interp(ended_before, times, so_far)
    idle = majors[(allocated < _IDLE_ALLOCATION) & (stops.start[majors] - ended_before >= _IDLE_SECONDS)]
    if len(idle) >= _FEWEST_IDLE_COLLECTIONS:
        total, little = units.brief(stops["duration"][idle].sum(), "seconds"), units.brief(_IDLE_ALLOCATION, "bytes")
        title, text = (
            f"{len(idle):,} major collections while idle",
            f"They take {total}, each after less than {little} of allocation.",
        )
        advice = _idle_advice(run_flags(run))
        yield Finding(
            kind="idle_gc",
            subject="collections",
            title=title,
            text=text,
            next_step=advice,
            evidence=showing_pause(stops, idle[0]),
            measure="time",
        )


RULES = (build_ups, profiling_overhead, idle_collections)
