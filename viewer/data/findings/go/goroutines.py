"""Goroutines as witnesses: the size of their stacks in a trace, and where they wait in goroutine profiles."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from viewer.data import units
from viewer.data.analysis.goroutines import GoroutineCensus, GoroutineGroup, goroutine_census
from viewer.data.analysis.metadata import main_track, metadata, tracks
from viewer.data.analysis.names import short_source
from viewer.data.analysis.timeline.counters import main_readings
from viewer.data.findings.diagnosis import Site
from viewer.data.findings.finding import showing, with_track
from viewer.data.findings.growth import Growth
from viewer.data.findings.leaks.callers import gaining_caller
from viewer.data.findings.leaks.curves import from_to, growth_of, rise_of
from viewer.data.findings.leaks.witness import Covers, Curve, Says, Suspect, Weight, Witness
from viewer.data.findings.next_step import Advice
from viewer.data.importers.go import terms
from viewer.data.model.series import FEWEST_SAMPLES
from viewer.data.run import Run

WHERE_THEY_WAIT = Advice(
    "These are goroutines that never end. To see where they wait, save this beside the other files while it runs:",
    'curl -o goroutine.pprof "http://localhost:6060/debug/pprof/goroutine"',
)
_GOROUTINES = "goroutines"
_LEAST_STACKS = 2 * units.MIB  # A trace rounds them to whole MiB.
_FEWEST_GAINED = 100  # goroutines
_ALIKE = 0.8  # of the largest gain
_BY_STATE = {
    "chan send": "Nobody receives what they send. Give the channel a buffer, or select on a context as well.",
    "chan receive": "Nobody sends what they wait for. Close the channel, or select on a context as well.",
}
#: The standard library's goroutines that last until the program closes something.
_BY_ROUTINE = {
    "(*persistConn).": "Each serves an HTTP connection. Close every response's Body, and share one http.Transport.",
    "(*Rows).awaitDone": "Each watches the rows of a query. Close them on every path.",
    "(*Tx).awaitDone": "Each watches a transaction. Commit it or roll it back on every path.",
    "(*DB).connectionOpener": "Each belongs to a sql.DB. Open one and share it.",
}
_WAY_OUT = "Give each a way to end when its work is called off, such as a context or a timeout."


def goroutine_witnesses(run: Run) -> Iterator[Witness]:
    """Yield one witness for both sources, since they see the same memory."""
    of_trace, counted = _of_trace(run), goroutine_census(run)
    of_profiles = _of_profiles(run, counted) if counted else None
    if counted and of_trace and of_trace.rise and of_profiles and of_profiles.suspect:
        # The trace shows that they keep growing, but it counts only the part of each stack that is in use.
        size = float(_piling_up(counted).stack_sizes[-1])
        rise = replace(of_trace.rise, start=of_trace.rise.track.start, gain=size, reached=size, is_estimate=True)
        sentence = f"{of_profiles.sentence} {of_trace.sentence}"
        yield replace(of_profiles, says=Says.RISES, sentence=sentence, rise=of_profiles.rise or rise)
    elif of_trace:
        yield of_trace
    elif of_profiles and of_profiles.says in (Says.RISES, Says.MAY_RISE):
        yield of_profiles


def _of_trace(run: Run) -> Witness | None:
    """Return a witness if the stacks that the collector scans keep growing."""
    if not ((track := main_track(run)) and track.pauses):
        return None
    readings = main_readings(run, terms.STACKS)
    is_known = ~np.isnan(readings.values)
    curve = Curve(track=track, times=readings.times[is_known], sizes=readings.values[is_known], unit="bytes")
    growth = growth_of(run, curve.times, curve.sizes)
    if not growth or growth.gain < _LEAST_STACKS:
        return None
    rise = rise_of(run, curve, growth)
    evidence = with_track(showing(heap="memory"), terms.STACKS)
    return Witness(
        source="the trace",
        says=Says.RISES,
        weight=Weight.READINGS,
        covers=Covers.STACKS,
        sentence=f"In the trace, what goroutines use of their stacks rises {from_to(rise)}.",
        rise=rise,
        suspect=Suspect(subject=_GOROUTINES, what=_GOROUTINES, next_step=WHERE_THEY_WAIT, evidence=evidence),
    )


def _of_profiles(run: Run, counted: GoroutineCensus) -> Witness:
    """Return a witness for the stack at which goroutines pile up; with one profile, that at which most stand."""
    count = len(counted.labels)
    level = Witness(
        source=units.plural(count, "goroutine profile"), says=Says.LEVEL, weight=Weight.CENSUS, covers=Covers.STACKS
    )
    group = _piling_up(counted)
    if _gained(group) < _FEWEST_GAINED:
        return level
    named = replace(level, says=Says.NOTHING, sentence=_sentence(run, group), suspect=_suspect(run, group))
    track = tracks(run)[counted.track]
    if np.isnan(counted.times).any():  # Only their order is known.
        track = replace(track, clock="count", counts="profile")
    times = np.arange(count) + 1.0 if track.clock == "count" else counted.times
    curve = Curve(track=track, times=times, sizes=group.stack_sizes, unit="bytes")
    if count >= FEWEST_SAMPLES:
        growth, says = growth_of(run, times, group.counts), Says.RISES
    else:
        rises_each_time = count > 1 and (np.diff(group.counts) > 0).all()
        growth, says = Growth(0, count - 1, 0, drains=False) if rises_each_time else None, Says.MAY_RISE
    if not growth:
        return named
    growth = growth._replace(gain=float(curve.sizes[growth.top] - curve.sizes[growth.start]))
    return replace(named, says=says, rise=replace(rise_of(run, curve, growth), is_estimate=True))


def _piling_up(counted: GoroutineCensus) -> GoroutineGroup:
    """Return the group that gains most. One mistake may leave several alike, of which some say more than others."""
    most = max(map(_gained, counted.groups))
    alike = [group for group in counted.groups if _gained(group) >= min(most, _ALIKE * most)]
    return max(alike, key=lambda group: (group.is_own, bool(_known_cause(group)), _gained(group)))


def _known_cause(group: GoroutineGroup) -> str | None:
    return next((advice for routine, advice in _BY_ROUTINE.items() if routine in group.frames[-1].name), None)


def _gained(group: GoroutineGroup) -> float:
    return float(group.counts[-1] - (group.counts[0] if len(group.counts) > 1 else 0))


def _sentence(run: Run, group: GoroutineGroup) -> str:
    shorten = metadata(run).vocabulary.shorten
    sentence = f"{group.counts[-1]:,.0f} goroutines wait in {shorten(group.waits_in.name)}"
    sentence += f", with ~{units.brief(group.stack_sizes[-1], 'bytes')} of stacks."
    if len(group.counts) > 1:
        sentence += f" The first profile has {group.counts[0]:,.0f}."
    if creator := group.created_by:
        place = short_source(creator.place)
        return f"{sentence} {shorten(creator.name)} started them{f' at {place}' if place else ''}."
    if (first := group.frames[-1]).name != group.waits_in.name:
        return f"{sentence} They were started with {shorten(first.name)}."
    return sentence


def _suspect(run: Run, group: GoroutineGroup) -> Suspect:
    """Return where they wait. For a library's own goroutines, return the code that keeps calling that library."""
    name = group.waits_in.name
    wait = Site(procedure=name, src=group.waits_in.place, is_own=group.is_own, is_wait=True)
    started_with = group.frames[-1].name
    caller = None if group.is_own else gaining_caller(run, lambda routine: _package(routine) == _package(started_with))
    return Suspect(
        subject=caller.procedure if caller else name,
        what=_GOROUTINES,
        made=caller or wait,
        next_step=Advice(_known_cause(group) or _BY_STATE.get(group.state or "", _WAY_OUT)),
        evidence=showing(data="goroutines"),
    )


def _package(function: str) -> str:
    return function.rpartition("/")[2].partition(".")[0]
