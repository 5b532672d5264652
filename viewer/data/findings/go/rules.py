"""The findings of a Go trace: why the collector runs too often."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import cached, string_id
from viewer.data.analysis.metadata import main_track
from viewer.data.analysis.pauses.stops import pauses
from viewer.data.analysis.selection import Change, Range, Subject, setting
from viewer.data.analysis.timeline.counters import main_readings
from viewer.data.array_types import Amounts, Durations, Mask, Sizes, Times
from viewer.data.findings.finding import Finding, showing, with_track
from viewer.data.findings.next_step import Advice
from viewer.data.importers.go import terms
from viewer.data.model.store import CounterKind
from viewer.data.model.track import Track
from viewer.data.reading.columns import previous
from viewer.data.run import Run
from viewer.data.units import MIB

_MANY_CYCLES = 20
_TINY_GOAL = 8 * MIB  # twice the least that GOGC=100 allows
_OFTEN = 10  # cycles a second
_LEAST_ROOM = 1.2  # times the live heap; with GOGC=100 the goal is twice that
_ADVISED_ROOM = 2.5  # times the most that was live, which leaves room for the usual goal
_LEAST_LIVE = 10 * MIB  # Below it, rounding to MiB hides the room.
_SQUEEZED_CYCLES = 10
_COSTLY = 0.1  # processors that marking keeps busy
_LARGE_CPU_SHARE = 0.1  # of all processors; the collector's own workers take a quarter while they mark


class _Cycles(NamedTuple):
    """The cycles of the main process."""

    track: Track
    start: Times
    end: Times
    is_forced: Mask
    goal: Sizes
    marked: Sizes
    marking_cpu: Durations  # without that of idle processors, which costs the program nothing
    assist_cpu: Durations
    cpu_share: float  # of all processors, since the start


@cached
def _cycles(run: Run) -> _Cycles | None:
    if not ((track := main_track(run)) and track.pauses):
        return None
    stops = pauses(run, track.id)

    def values(counter: CounterKind) -> Amounts:
        return main_readings(run, counter).values

    is_last = stops["collector"] == string_id(run, terms.LAST_STOP)
    is_forced = stops["reason"][is_last] == string_id(run, terms.FORCED)
    marking_cpu = values(terms.ASSIST) + values(terms.BACKGROUND)
    start, end = stops.start[~is_last], stops.start[is_last]
    sizes, share = (values(terms.GOAL), values(terms.MARKED)), float(values(terms.CPU_SHARE)[-1])
    return _Cycles(track, start, end, is_forced, *sizes, marking_cpu, values(terms.ASSIST), share)


def _showing_goal(span: Range | None = None) -> Change:
    return with_track(showing(setting(range=span), pauses="pauses"), terms.GOAL)


def tiny_heap(run: Run) -> Iterator[Finding]:
    """The goal stays near its floor, so that a program that allocates much collects all the time."""
    if not (cycles := _cycles(run)) or (paced := ~cycles.is_forced).sum() < _MANY_CYCLES:
        return
    goal, seconds = float(np.median(cycles.goal[paced])), cycles.end[paced][-1] - cycles.start[paced][0]
    if goal <= _TINY_GOAL and paced.sum() >= _OFTEN * seconds > 0:
        title = f"{paced.sum() / seconds:,.0f} cycles a second on a tiny heap"
        text = (
            f"The goal is usually {units.brief(goal, 'bytes')}, so little is allocated between cycles. Marking takes "
        )
        text += f"{units.brief(cycles.marking_cpu.sum(), 'seconds')} of CPU in {units.brief(seconds, 'seconds')}."
        advice = Advice(
            "Trade memory for fewer cycles, with the memory that you can spare as the limit:",
            "GOGC=800 GOMEMLIMIT=1GiB",
        )
        yield Finding(
            kind="tiny_heap", subject="heap goal", title=title, text=text, next_step=advice, evidence=_showing_goal()
        )


def tight_limit(run: Run) -> Iterator[Finding]:
    """The goal is hardly above the live heap, so that one cycle follows another."""
    if not (cycles := _cycles(run)):
        return
    live = previous(cycles.marked)
    squeezed = np.flatnonzero(~cycles.is_forced & (live >= _LEAST_LIVE) & (cycles.goal <= _LEAST_ROOM * live))
    if len(squeezed) < _SQUEEZED_CYCLES:
        return
    cpu, seconds = cycles.marking_cpu[squeezed].sum(), (cycles.end - previous(cycles.end))[squeezed].sum()
    if cpu >= _COSTLY * seconds:
        usual_live, usual_goal = (float(np.median(sizes[squeezed])) for sizes in (live, cycles.goal))
        text = (
            f"In {len(squeezed):,} of {len(live):,} cycles the goal is about {units.brief(usual_goal, 'bytes')} with "
        )
        text += f"{units.brief(usual_live, 'bytes')} live, where it is normally double. Marking takes "
        text += f"{units.brief(cpu, 'seconds')} of CPU in {units.brief(seconds, 'seconds')}, though no pause shows it."
        roomy = f"GOMEMLIMIT={_ADVISED_ROOM * live[squeezed].max() / MIB:.0f}MiB"
        advice = Advice("Keep less alive, or raise the limit. If none is set, it is GOGC that is low.", roomy)
        span = Range(cycles.track.id, float(cycles.start[squeezed[0]]), float(cycles.end[squeezed[-1]]))
        title = "The memory limit is too tight"
        yield Finding(
            kind="tight_limit",
            subject="heap goal",
            title=title,
            text=text,
            next_step=advice,
            evidence=_showing_goal(span),
        )


def costly_marking(run: Run) -> Iterator[Finding]:
    """The collector takes much of the processors, though its goal is as usual."""
    if not (cycles := _cycles(run)) or (~cycles.is_forced).sum() < _MANY_CYCLES:
        return
    if cycles.cpu_share >= _LARGE_CPU_SHARE and not any(tiny_heap(run)) and not any(tight_limit(run)):
        marking, assists = (units.brief(cpu.sum(), "seconds") for cpu in (cycles.marking_cpu, cycles.assist_cpu))
        title = f"{cycles.cpu_share:.0%} of the processors' time goes to GC"
        text = f"Marking takes {marking} of CPU, though no pause shows it. Assists delay goroutines for {assists}."
        advice = Advice("Allocate less, or have fewer cycles with a heap of five times what is live:", "GOGC=400")
        evidence = with_track(showing(pauses="pauses"), terms.ASSIST)
        yield Finding(kind="gc_cpu", subject="marking", title=title, text=text, next_step=advice, evidence=evidence)


def describe_forced(run: Run, is_forced: Mask) -> Iterator[Finding]:
    """Word the finding for the cycles that these pauses belong to."""
    if not (cycles := _cycles(run)):
        return
    forced = len(np.unique(pauses(run, cycles.track.id)["collection"][is_forced]))
    cpu = units.brief(cycles.marking_cpu[cycles.is_forced].sum(), "seconds")
    yield Finding(
        kind="forced",
        subject="cycles",
        title=f"{forced:,} of {len(cycles.start):,} cycles are forced",
        text=f"Their marking takes {cpu} of CPU, and the caller waits for each to end.",
        next_step=Advice("Look for runtime.GC() and debug.FreeOSMemory(). Taking a profile with gc=1 also forces one."),
        evidence=showing(setting(pause_filter=Subject("reason", terms.FORCED)), pauses="pauses"),
        measure="time",
    )
