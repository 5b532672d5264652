"""Leak suspects: bands that grow steadily, or with no census, a heap that does."""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.analysis.costs import whole_run_allocation
from viewer.data.analysis.database import cached, columns
from viewer.data.analysis.findings.finding import Finding, showing
from viewer.data.analysis.findings.growth import FEWEST_SAMPLES, Growth, steady_growth
from viewer.data.analysis.focus import main_grouping, offered_breakdowns
from viewer.data.analysis.groupings import Grouping, grouping
from viewer.data.analysis.heap import sampled_levels
from viewer.data.analysis.metadata import main_track, metadata, tracks
from viewer.data.analysis.names import short_source
from viewer.data.analysis.selection import Range, Selection
from viewer.data.arrays import Array
from viewer.data.model.runtime import Advice, Topic
from viewer.data.model.store import MINOR
from viewer.data.run import Run

_CANDIDATES = 24
_MOST_SUSPECTS = 2
_LEAST_GAIN = 200_000  # bytes
_REAL_SHARE = 0.1  # of the heap's peak
_SLOW_SHARE = 0.01  # enough if it grows through the whole run
_SLOW_LENGTH = 0.75
_SHORT = 0.5  # of the run
_LEAST_ADDED = 0.25  # of a band's gain
_LATE = 0.65  # of the run
_LEAST_TREND = 0.2  # of the peak, for a heap as a whole
_FEWEST_COLLECTIONS = 5  # Their times follow the heap, so a few say less than as many censuses.
_TOPICS: dict[str, Topic] = {"procedure": "leak", "type": "leak_type"}


class Answer(Enum):
    LEAK = "leak"
    NONE = "none"
    CANNOT_TELL = "cannot tell"


class LeakVerdict(NamedTuple):
    answer: Answer
    why: str  # one or more sentences: what grows, what was checked, or what is missing
    next_step: Advice  # for `CANNOT_TELL`, what to record
    suspects: list[Finding]


def leak_verdict(run: Run) -> LeakVerdict:
    """Return whether the run leaks, or that its files cannot tell."""
    if suspects := leak_suspects(run):
        return LeakVerdict(Answer.LEAK, f"{suspects[0].title}. {suspects[0].text}", suspects[0].next_step, suspects)
    groups = main_grouping(run)
    if groups and len(groups.census.times) >= FEWEST_SAMPLES:
        return LeakVerdict(Answer.NONE, "Nothing in the censuses keeps growing.", Advice(""), [])
    advice = metadata(run).advice("few_censuses" if groups else "no_census")
    return LeakVerdict(Answer.CANNOT_TELL, "There are too few censuses to show a leak.", advice, [])


@cached
def leak_suspects(run: Run) -> list[Finding]:
    judged = set()
    for series, dimension in offered_breakdowns(run, Selection()):
        groups = grouping(run, series, dimension)
        if series in judged or groups.census.ordering or len(groups.census.times) < FEWEST_SAMPLES:
            continue
        judged.add(series)
        if suspects := sorted(_suspects(run, groups), key=lambda finding: -finding.strength):
            return suspects[:_MOST_SUSPECTS]
    return [] if judged else list(_trend(run))


def _suspects(run: Run, groups: Grouping) -> Iterator[Finding]:
    recorded = groups.census
    outline = groups.curves.outline
    largest = np.argsort(outline.min(axis=0) - outline.max(axis=0), kind="stable")[:_CANDIDATES]
    column = np.full(len(groups.names), -1)
    column[largest] = np.arange(len(largest))
    curves = recorded.curves(column[groups.group_of_band], len(largest))
    for group, sizes in zip(largest.tolist(), curves.T, strict=True):
        growth = steady_growth(sizes)
        if growth and units.in_bytes(growth.gain, recorded.unit) >= _LEAST_GAIN:
            share = growth.gain / recorded.totals.max()
            if growth.lasts:
                enough = share >= (_SLOW_SHARE if growth.length >= _SLOW_LENGTH else _REAL_SHARE)
            else:  # What drains again is only a phase of the program, unless the whole heap grows until late.
                enough = share >= 2 * _REAL_SHARE and _grows_until_late(recorded.totals)
            if enough and not _changes_hands(growth, recorded.totals):
                yield _suspect(run, groups, group, growth, float(sizes.max()), share)


def _changes_hands(growth: Growth, totals: Array) -> bool:
    """A short rise that adds little to the heap is other bands' data under a new name, as when thunks are forced."""
    return growth.length < _SHORT and totals[growth.peak] - totals[growth.start] < _LEAST_ADDED * growth.gain


def _grows_until_late(sizes: Array) -> bool:
    growth = steady_growth(sizes)
    return bool(growth and growth.end >= _LATE * len(sizes))


def _suspect(run: Run, groups: Grouping, group: int, growth: Growth, peak: float, share: float) -> Finding:
    recorded, subject = groups.census, groups.subject(group)
    # A procedure has one source span, but a type is made in many places.
    place = short_source(groups.attribute("src")[group]) if groups.dimension in ("procedure", "band") else None
    name = groups.short_name(group)
    what = place or ("What it holds" if recorded.of_holders else "It")
    text = f"{what} grows steadily to {units.brief(peak, recorded.unit)}"
    if not name[:1].isalnum():  # such as * for any type
        text = f"{metadata(run).explain(name)} {text}".strip()
    costs = whole_run_allocation(run, "procedure") if subject.id is not None else None
    allocated = costs.self_costs[costs.unit][subject.id] / costs.self_costs[costs.unit].sum() if costs else None
    if allocated is not None and allocated < share / 4:
        text += f". It allocates only {allocated:.1%} of all bytes."
    elif growth.last_high < len(recorded.times) - 1:
        text += f", and stays there until {tracks(run)[recorded.track].when(recorded.times[growth.last_high])}."
    else:
        text += f", {peak / recorded.totals.max():.0%} of the heap's peak, and does not fall."
    # Over the whole run, the Growth column of a leak that drains would be nil or negative.
    start, stop = recorded.times[[growth.start, growth.reached]].tolist()
    rise = None if growth.lasts else Range(recorded.track, start, stop, f"rise of {name}")
    evidence = showing(lambda s: replace(s.choose(subject), breakdown=groups.breakdown, range=rise), heap="heap")
    return Finding(
        "leak", name, f"Leak suspect: {name}", text, next_step(run, groups, name), 2 + share * growth.length, evidence
    )


def next_step(run: Run, groups: Grouping, name: str) -> Advice:
    recorded, about = groups.census, metadata(run)
    if recorded.records("procedure") and not recorded.records("type"):
        topic: Topic = "leak"
    else:
        topic = "leak_holder" if recorded.of_holders else _TOPICS.get(groups.dimension, "leak_band")
    advice = about.advice(topic, name)
    if recorded.of_holders and about.explain(name):  # It is the runtime's, and no place to look in.
        return Advice(about.explain(name))
    for breakdown in offered_breakdowns(run, Selection()):
        holders = grouping(run, *breakdown)
        if holders.census.of_holders and holders.census.filtered_as(advice.flags):  # That step has been taken.
            holder = holders.names[int(holders.peaks.argmax())]
            return Advice(
                f"Its largest {holders.census.breakdown} is {holder}. {about.advice('leak_holder', holder).text}"
            )
    return advice if advice.text else about.advice("leak", name, "Look at what still refers to it.")


def _trend(run: Run) -> Iterator[Finding]:
    track = main_track(run)
    measure = next((m for m in ("live", "used", "reserved") if track and m in sampled_levels(run, track)), None)
    # Memory held from the system seldom shrinks, so without collections to go by its growth says nothing.
    if track is None or measure is None or not track.pauses:
        return
    query = f"""SELECT time, h.{measure}::DOUBLE AS size FROM private.heap h JOIN private.pauses p USING (track, number)
        WHERE track = ? AND h.{measure} IS NOT NULL AND shutdown IS NOT TRUE
            AND is_pause AND kind IS DISTINCT FROM {MINOR} ORDER BY time, number"""
    times, sizes = columns(run, query, track.id).values()
    growth = steady_growth(sizes)
    if not growth or growth.peak - growth.start + 1 < _FEWEST_COLLECTIONS:
        return
    # A collector that waits for the heap to double sees a steady leak for the last time about halfway through.
    if times[growth.end] - track.start < (0.4 if growth.lasts else _LATE) * (track.stop - track.start):
        return
    if units.in_bytes(growth.gain, track.size_unit) < _LEAST_GAIN:
        return
    if growth.gain >= (_SLOW_SHARE * 5 if growth.length >= _SLOW_LENGTH else _LEAST_TREND) * sizes.max():
        word = metadata(run).term(measure)
        low, high = (units.brief(sizes[at], track.size_unit) for at in (growth.start, growth.peak))
        over = units.plural(growth.peak - growth.start + 1, "collection")
        what = "Live data" if word == "live" else units.sentence_case(word)
        text = f"{what} grows steadily from {low} to {high} over {over}."
        advice = metadata(run).advice("leak_trend", fallback="Take a census to see what grows.")
        if offered_breakdowns(run, Selection()) and (more := metadata(run).advice("few_censuses")).text:
            advice = more._replace(text=f"There are too few censuses to show what grows. {more.text}")
        yield Finding("leak", word, "Leak suspect: the heap keeps growing", text, advice, 2, showing(heap="memory"))
