"""Which bands of a census leak, and the finding that names each."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import rows
from viewer.data.analysis.live.census import Census
from viewer.data.analysis.live.groupings import Grouping
from viewer.data.analysis.live.heap import has_samples, heap_samples
from viewer.data.analysis.metadata import metadata, tracks
from viewer.data.analysis.names import short_source
from viewer.data.analysis.selection import Range
from viewer.data.analysis.stacks.code import procedures
from viewer.data.analysis.stacks.costs import whole_run_allocation
from viewer.data.analysis.stacks.library import by_way_of, likely_caller, one_of, rival_callers
from viewer.data.arrays import Array
from viewer.data.findings.advice import advise
from viewer.data.findings.adviser import adviser_of
from viewer.data.findings.finding import Finding, showing
from viewer.data.findings.growth import Growth, ends_above_its_start, leak_growth
from viewer.data.findings.next_step import Advice, Topic
from viewer.data.run import Run

LEAST_GAIN = 200_000  # bytes
_CANDIDATES = 24
_LEAST_SHARE = 0.01  # of the heap's peak
_LEAST_PASSING_SHARE = 0.2  # for a band that drains again
_LEAST_ADDED = 0.25  # of a band's gain, to the heap as a whole
_TOPICS: dict[str, Topic] = {"procedure": "leak", "type": "leak_type"}


class Blamed(NamedTuple):
    """Whom a finding names for a group of bands."""

    subject: str
    phrase: str  # with short names: "open_session, by way of xmalloc"
    place: str | None


def largest_movers(run: Run, groups: Grouping) -> Iterator[tuple[int, Array]]:
    """Yield the groups whose size changes most, with their curves. Those that are no real name are left out."""
    outline, placeholders = groups.curves.outline, metadata(run).vocabulary.placeholders
    ranked = np.argsort(outline.min(axis=0) - outline.max(axis=0), kind="stable")[:_CANDIDATES].tolist()
    largest = [group for group in ranked if groups.short_name(group) not in placeholders]
    column = np.full(len(groups.names), -1)
    column[largest] = np.arange(len(largest))
    if largest:
        yield from zip(largest, groups.census.curves(column[groups.group_of_band], len(largest)).T, strict=True)


def band_suspects(run: Run, groups: Grouping) -> Iterator[Finding]:
    recorded, lazy = groups.census, adviser_of(run).lazy
    later_times, later_totals = _later_heap_sizes(run, recorded)
    # A census that stops the program stretches the clock where the heap is large, so such censuses are just counted.
    times = np.arange(len(recorded.times)) if tracks(run)[recorded.track].pauses else recorded.times
    for group, sizes in largest_movers(run, groups):
        # No band can be larger than the whole heap is after the last census.
        curve = np.concatenate([sizes, np.minimum(sizes[-1], later_totals)])
        growth = leak_growth(np.concatenate([times, later_times]), curve, may_drain=lazy)
        growth = growth and growth._replace(top=min(growth.top, len(sizes) - 1))
        if growth and _matters(growth, recorded) and exceeds_noise(run, growth, sizes, recorded):
            yield suspect(run, groups, group, sizes, growth)


def _later_heap_sizes(run: Run, recorded: Census) -> tuple[Array, Array]:
    """Return the live heap after the last census, where it is read between censuses and not at collections."""
    track = tracks(run)[recorded.track]
    if track.pauses or not has_samples(run, track, "live"):
        return np.zeros(0), np.zeros(0)
    times, sizes = heap_samples(run, track.id, "live")
    return times[times > recorded.times[-1]], sizes[times > recorded.times[-1]]


def _matters(growth: Growth, recorded: Census) -> bool:
    totals = recorded.totals
    is_large = growth.gain >= (_LEAST_PASSING_SHARE if growth.drains else _LEAST_SHARE) * totals.max()
    # A late or passing rise that adds little to the heap is other bands' data under a new name, as forced thunks are.
    is_brief = growth.drains or growth.start > len(totals) / 2
    only_changes_hands = (
        is_brief and totals[growth.top] - totals[min(growth.start, growth.top)] < _LEAST_ADDED * growth.gain
    )
    return bool(is_large and units.in_bytes(growth.gain, recorded.unit) >= LEAST_GAIN and not only_changes_hands)


def exceeds_noise(run: Run, growth: Growth, sizes: Array, recorded: Census) -> bool:
    """Return whether a rise is more than sampling, or the garbage in a census, could make if nothing grew."""
    if "census_garbage" in metadata(run).values and not ends_above_its_start(sizes):
        return False
    reached = float(sizes[growth.top])
    return growth.gain >= recorded.sampling_noise(reached + max(reached - growth.gain, 0))


def blamed(run: Run, groups: Grouping, group: int) -> Blamed:
    """Return a group's name; for a library routine, that of the program's own code that calls it."""
    recorded, shorten, known = groups.census, metadata(run).vocabulary.shorten, procedures(run)
    name, procedure, routine = groups.short_name(group), groups.subject(group).id, None
    bands = np.flatnonzero(groups.group_of_band == group)
    # A procedure has one source span, but a type is made in many places.
    src = recorded.bands["src"][bands[recorded.band_weights[bands].argmax()]]
    place = short_source(src) if groups.dimension in ("procedure", "band") else None
    if procedure is not None and recorded.records("node"):
        bands = bands[recorded.bands["node"][bands] >= 0]
        routine = by_way_of(run, recorded.bands["node"][bands], recorded.band_weights[bands])
    elif procedure is not None and (caller := likely_caller(run, procedure)) is not None:
        if rivals := rival_callers(run, procedure):
            return Blamed(known.unique_name[caller], f"{one_of(run, rivals)}, by way of {shorten(name)}", None)
        name, routine, place = known.unique_name[caller], name, short_source(known.src[caller])
    return Blamed(name, shorten(name) + (f", by way of {shorten(routine)}" if routine else ""), place)


def suspect(run: Run, groups: Grouping, group: int, sizes: Array, growth: Growth) -> Finding:
    recorded, subject, (name, phrase, place) = groups.census, groups.subject(group), blamed(run, groups, group)
    reached, share = sizes[growth.top], growth.gain / recorded.totals.max()
    what = place or ("What it holds" if recorded.of_holders else "It")
    text = f"{what} grows steadily to {'~' * bool(recorded.sampling_step)}{units.brief(reached, recorded.unit)}"
    if not name[:1].isalnum():  # such as * for any type
        text = f"{metadata(run).explain(name)} {text}".strip()
    allocated = _share_of_allocation(run, subject.id)
    if allocated is not None and allocated < share / 4 and "by way of" not in phrase:
        text += f". It allocates only {allocated:.1%} of all bytes."
    elif growth.drains:
        text += f" by {tracks(run)[recorded.track].when(recorded.times[growth.top])}, and only then drains."
    else:
        text += f", {reached / recorded.totals[growth.top]:.0%} of {recorded.extent} by then, and is not given back."
    # Over the whole run, the Growth column of a leak that drains would be nil or negative.
    start, stop = recorded.times[[min(growth.start, growth.top), growth.top]].tolist()
    rise = Range(recorded.track, start, stop, f"rise of {phrase.partition(', by way')[0]}") if growth.drains else None
    track = recorded.track if _has_several_processes(run) else None
    title = f"Leak suspect: {phrase}" + ("" if track is None else f", in {tracks(run)[track].name}")
    evidence = showing(
        lambda s: replace(s.choose(subject), breakdown=groups.breakdown, range=rise, track=track), heap="heap"
    )
    return Finding(
        kind="leak",
        subject=name,
        title=title,
        text=text,
        next_step=next_step(run, groups, name),
        evidence=evidence,
        share=share,
    )


def _has_several_processes(run: Run) -> bool:
    """Return whether more than one process took censuses. Another execution of the same program does not count."""
    [(count,)] = rows(run, "SELECT count(DISTINCT track) FROM private.series WHERE live AND NOT estimated")
    return bool(count > 1)


def _share_of_allocation(run: Run, procedure: int | None) -> float | None:
    if procedure is None or not (costs := whole_run_allocation(run, "procedure")):
        return None
    return float(costs.self_costs[costs.unit][procedure] / costs.self_costs[costs.unit].sum())


def next_step(run: Run, groups: Grouping, name: str) -> Advice:
    """Return how to find out why a group of this name is live."""
    topic = "leak_holder" if groups.census.of_holders else _TOPICS.get(groups.dimension, "leak_band")
    advice = advise(run, topic, name, census=groups.census)
    return advice if advice.text else advise(run, "leak", name, "Look at what still refers to it.", groups.census)
