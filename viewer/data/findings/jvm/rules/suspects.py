"""Name a leak by the program's own class, method and field.

Sizes by class are shallow, so what grows most is nearly always an array or a part of a collection. Old-object samples
add where the survivors were allocated, and their chains say who holds them.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import cached, columns
from viewer.data.analysis.graph.holders import recorded_paths
from viewer.data.analysis.live.focus import main_grouping
from viewer.data.analysis.live.heap import heap_samples
from viewer.data.analysis.metadata import main_track
from viewer.data.analysis.selection import Selection, Subject
from viewer.data.analysis.stacks.code import call_tree, procedures
from viewer.data.analysis.stacks.library import library_procedures, own_callers
from viewer.data.findings.advice import advise
from viewer.data.findings.allocation import main_maker
from viewer.data.findings.finding import Finding, showing, showing_subject
from viewer.data.findings.growth import leak_growth
from viewer.data.findings.leak import leak_suspects
from viewer.data.findings.next_step import Advice
from viewer.data.importers.jvm.names import FILLERS, TRUNCATED, is_library, shorten
from viewer.data.model.holding_paths import ELEMENT, Step
from viewer.data.model.series import FEWEST_SAMPLES
from viewer.data.model.stack_labels import NO_STACK
from viewer.data.run import Run

#: The part of the recording from which survivors count. Earlier ones are a warm cache, and later ones may be garbage.
_MIDDLE = 0.1, 0.6
_FEWEST_SURVIVORS = 5
_FEWEST_WITHOUT_A_FLOOR = 15  # where no rising floor backs them up
_LEAST_MIDDLE_SHARE = 0.25  # of all survivors; those of a queue or a bounded cache are nearly all recent
_CANDIDATES = 24  # of the program's own classes


class Survivor(NamedTuple):
    type: str | None
    maker: str | None  # the nearest method of the program's own


@cached
def _survivors(run: Run) -> tuple[list[Survivor], list[Survivor]]:
    """Return the sampled objects that survive from the middle of the recording, and all that survive."""
    query = """SELECT allocated_at, type, coalesce(node, -1) AS node, recorded_since AS start, stop
        FROM private.survivors JOIN private.tracks USING (track)"""
    table = columns(run, query)
    with np.errstate(all="ignore"):
        progress = (table["allocated_at"] - table["start"]) / (table["stop"] - table["start"])
    rows = np.flatnonzero((progress >= _MIDDLE[0]) & (progress <= _MIDDLE[1]))
    every = [Survivor(name, _own_method(run, node)) for name, node in zip(table["type"], table["node"], strict=True)]
    return [every[row] for row in rows], every


def _own_method(run: Run, node: int) -> str | None:
    if node < 0:
        return None
    procedure = call_tree(run).procedure[own_callers(run)[node]]
    name = str(procedures(run).name[procedure])
    return None if library_procedures(run)[procedure] or name in (NO_STACK, TRUNCATED) else name


def _most_of(names: Sequence[str | None]) -> str | None:
    """Return the name that more than half have, if there are enough to tell."""
    name, count = next(iter(Counter(names).most_common(1)), (None, 0))
    return name if count >= max(_FEWEST_SURVIVORS, len(names) / 2) else None


def _holding_field(steps: Sequence[Step]) -> str | None:
    """Return the last field of the program's own before a chain enters a collection, such as `Sessions.OPEN`."""
    field = None
    for owner, step in pairwise(steps):
        is_inside_collection = step.field == ELEMENT or step.type == owner.type or is_library(owner.type)
        if is_inside_collection and field:
            break
        if step.field.startswith(".") and not is_library(owner.type):
            field = shorten(owner.type) + step.field
    return field


def _holder_sentence(run: Run, types: set[str]) -> str:
    chains = [path.steps for path in recorded_paths(run) if not types or path.steps[-1].type in types]
    fields = list(map(_holding_field, chains))
    field = _most_of(fields)
    how_many = "all" if fields.count(field) == len(fields) else f"{fields.count(field)} of the"
    return f"{field} holds {how_many} {len(fields)} sampled objects." if field else ""


def _growing_own_class(run: Run) -> str | None:
    """Return the class of the program's own that keeps growing and gains most, however small it is."""
    if not (groups := main_grouping(run)):
        return None
    last = len(groups.census.times) - 1
    is_own = np.array([not is_library(name) and name not in FILLERS for name in groups.names], bool)
    gains = (groups.curves.at(last) - groups.curves.at(0)) * is_own
    for group in np.argsort(-gains, kind="stable")[:_CANDIDATES].tolist():
        sizes = groups.census.curve(groups.group_of_band == group)
        if gains[group] > 0 and leak_growth(np.arange(len(sizes)), sizes, may_drain=False):
            return str(groups.names[group])
    return None


def _peak_of(run: Run, name: str) -> str:
    groups = main_grouping(run)
    return units.brief(groups.peaks[groups.index[name]], "bytes") if groups and name in groups.index else "more"


def name_suspects(run: Run, suspects: list[Finding]) -> list[Finding]:
    """Return one finding for all the library's classes that grow and the first of the program's own, then the rest."""
    groups = main_grouping(run)
    of_types = [suspect for suspect in suspects if groups and suspect.subject in groups.index]
    own = [suspect for suspect in of_types if not is_library(suspect.subject)]
    library = [suspect for suspect in of_types if is_library(suspect.subject)]
    leader, types = (own or suspects)[0], {suspect.subject for suspect in [*own[:1], *library]}
    survivors, every = ([one for one in part if not types or one.type in types] for part in _survivors(run))
    if types and len(survivors) < _FEWEST_SURVIVORS:  # The census has shown that these types grow, whatever their age.
        survivors = every
    maker = _most_of([survivor.maker for survivor in survivors]) or (main_maker(run, leader.subject) if own else None)

    sentences, subject = [leader.text], leader.subject
    if own and library:
        sentences.append(f"{shorten(library[0].subject)} also grows, to {_peak_of(run, library[0].subject)}.")
    elif library and (small := _growing_own_class(run)):
        sentences.append(f"Of the program's own classes, {shorten(small)} grows most, to {_peak_of(run, small)}.")
    elif not of_types and (common := _commonest_type(survivors)):
        subject = common
        sentences.append(f"{_survive(survivors, common)}.")
    sentences.append(holder := _holder_sentence(run, types))
    named = shorten(subject) if of_types or subject != leader.subject else None
    title = f"Leak suspect: {_phrase(named, maker)}" if named or maker else leader.title
    finding = replace(
        leader,
        subject=maker if maker and (named is None or is_library(subject)) else subject,
        title=title,
        text=" ".join(filter(None, sentences)),
        share=suspects[0].share,
        next_step=Advice("Remove them from that field when the program is done with them, or give it a limit.")
        if holder
        else leader.next_step,
    )
    return [_with_holders(finding, subject) if holder and named else finding, *own[1:]]


def _with_holders(finding: Finding, type_name: str) -> Finding:
    def evidence(selection: Selection) -> Selection:
        shown = finding.evidence(selection)
        return (shown if shown.data else shown.choose(Subject("type", type_name))).showing(code="holders")

    return replace(finding, evidence=evidence)


def _commonest_type(survivors: list[Survivor]) -> str | None:
    """Return the type of most survivors.

    A class of the program's own goes first, if enough of its objects were sampled.
    """
    counts = Counter(survivor.type for survivor in survivors).most_common()
    frequent = [name for name, count in counts if name and count >= _FEWEST_SURVIVORS]
    return min(frequent, key=is_library, default=None)


def _survive(survivors: list[Survivor], type_name: str) -> str:
    count = sum(survivor.type == type_name for survivor in survivors)
    how_many = "All" if count == len(survivors) else f"{count} of the"
    return f"{how_many} {len(survivors)} sampled survivors from the middle of the run are {shorten(type_name)}"


def _phrase(type_name: str | None, maker: str | None) -> str:
    if type_name and maker:
        return f"{type_name}, made by {shorten(maker)}"
    return type_name or f"what {shorten(maker or '')} makes"


def old_survivors(run: Run) -> Iterator[Finding]:
    """Objects of all ages survive, but the old generation was collected too seldom to show whether they are garbage."""
    (survivors, every), track, groups = _survivors(run), main_track(run), main_grouping(run)
    if track is None or len(survivors) < max(_FEWEST_WITHOUT_A_FLOOR, _LEAST_MIDDLE_SHARE * len(every)):
        return
    readings = max(len(heap_samples(run, track.id, "live").times), len(groups.census.times) if groups else 0)
    if readings >= FEWEST_SAMPLES or leak_suspects(run) or not (common := _commonest_type(survivors)):
        return
    maker, holder = _most_of([survivor.maker for survivor in survivors]), _holder_sentence(run, set())
    title = f"May leak: {_phrase(shorten(common), maker)}"
    doubt = "Too few collections of the old generation show whether the heap levels off."
    text = " ".join(filter(None, (f"{_survive(survivors, common)}.", holder, doubt)))
    evidence = showing_subject(Subject("type", common), code="holders") if holder else showing(heap="memory")
    yield Finding(
        kind="survivors",
        subject=common,
        title=title,
        text=text,
        next_step=advise(run, "few_censuses"),
        evidence=evidence,
        suggests_leak=True,
    )
