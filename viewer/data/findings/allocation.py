"""Findings about who allocates."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import rows
from viewer.data.analysis.key_metrics import key_metrics
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.metric import Quality
from viewer.data.analysis.names import short_source
from viewer.data.analysis.selection import Subject, folding
from viewer.data.analysis.stacks.code import call_tree, procedures
from viewer.data.analysis.stacks.costs import CostFilter, Costs, read_costs, whole_run_allocation
from viewer.data.analysis.stacks.library import by_way_of, library_procedures, one_of, own_callers, rival_callers
from viewer.data.arrays import Array
from viewer.data.findings.advice import advise
from viewer.data.findings.finding import Finding, showing
from viewer.data.findings.next_step import Advice
from viewer.data.run import Run

_DOMINANT_SHARE = 2 / 3
_WORTH_SAYING = 20_000_000  # bytes
_FEWEST_ALLOCATORS = 5  # Among fewer, one always has most.
_CHURN = 20  # times the peak of live data: from here on, allocation costs a program more than what it keeps


class Allocator(NamedTuple):
    subject: Subject
    amount: float
    unit: str
    share: float
    among: int
    routine: str | None = None  # of a library, which does most of this allocation for it
    estimated: bool = False
    shared_routine: int | None = None  # whose cost this is, if it cannot be split between its callers


def _without_doubted(run: Run, costs: Costs, by: str) -> Array:
    """Return the self costs without the samples that may weigh what was allocated before the recording."""
    amounts = costs.self_costs[costs.unit].copy()
    query = "SELECT node, text, bytes FROM private.doubted_allocations LEFT JOIN private.strings ON id = type"
    row_of_type = {name: row for row, name in enumerate(costs.type_names)}
    for node, type_name, size in rows(run, query):
        row = row_of_type.get(type_name) if by == "type" else node if by == "node" else call_tree(run).procedure[node]
        if row is not None and all(subject.name == type_name for subject in costs.followed.types):
            amounts[row] -= size
    return amounts


class Maker(NamedTuple):
    """A procedure, and how much of one type it allocates."""

    name: str
    amount: float


def main_maker(run: Run, type_name: str) -> str | None:
    """Return the procedure of the program's own that allocates most of a type, if both were recorded together."""
    maker = _main_maker(run, type_name)
    return maker.name if maker else None


def _main_maker(run: Run, type_name: str) -> Maker | None:
    costs = read_costs(run, "allocated", "node", CostFilter(types=(Subject("type", type_name),)))
    if not (costs and costs.followed.types):
        return None
    charged = np.bincount(call_tree(run).procedure[own_callers(run)], _without_doubted(run, costs, "node"))
    name = str(procedures(run).unique_name[charged.argmax()])
    is_named = name not in metadata(run).vocabulary.placeholders
    return Maker(name, float(charged.max())) if is_named and charged.max() > charged.sum() / 2 else None


def largest_allocator(run: Run, by: str) -> Allocator | None:
    """Return the type, or the procedure of the program's own, with most allocation."""
    if not (costs := whole_run_allocation(run, by)):
        return None
    amounts, unit = _without_doubted(run, costs, by), "cells" if costs.unit == "objects" else costs.unit
    total, among = amounts.sum(), int((amounts > 0).sum())
    if total <= 0:
        return None
    if by == "type":
        top = int(amounts.argmax())
        return Allocator(
            Subject("type", costs.type_names[top]),
            amounts[top],
            unit,
            amounts[top] / total,
            among,
            estimated=costs.scope.estimated,
        )
    known, by_node = procedures(run), read_costs(run, "allocated", "node")
    if not (by_node and by_node.unit == costs.unit and library_procedures(run).any()):
        top = int(amounts[: len(known)].argmax())
        return Allocator(known.subject(top), amounts[top], unit, amounts[top] / total, among)
    weights, charged_to = _without_doubted(run, by_node, "node"), call_tree(run).procedure[own_callers(run)]
    charged = (
        np.bincount(charged_to, weights)
        * ~np.isin(known.name, list(metadata(run).vocabulary.placeholders))[: charged_to.max() + 1]
    )
    top = int(charged.argmax())
    nodes = np.flatnonzero(charged_to == top)
    routine = by_way_of(run, nodes, weights[nodes])
    heaviest = int(call_tree(run).procedure[nodes[weights[nodes].argmax()]])
    if routine and top in rival_callers(run, heaviest):
        amount = amounts[heaviest]
        return Allocator(known.subject(top), amount, unit, amount / total, among, shared_routine=heaviest)
    return Allocator(
        known.subject(top), charged[top], unit, charged[top] / total, among, routine, by_node.scope.estimated
    )


def top_allocator(run: Run) -> Iterator[Finding]:
    """One procedure or type has most of the allocation, or the program keeps so little that allocation is its cost."""
    named: set[str | None] = set()
    for by in ("procedure", "type"):
        if not (top := largest_allocator(run, by)) or not top.share:
            continue
        if by == "type" and main_maker(run, top.subject.name) in named:  # It would say the same again.
            continue
        is_dominant = top.share >= _DOMINANT_SHARE and top.among >= _FEWEST_ALLOCATORS
        is_worth_saying = units.in_bytes(top.amount / top.share, top.unit) >= _WORTH_SAYING
        if is_worth_saying and (is_dominant or (by == "procedure" and _keeps_little(run, top))):
            named.add(top.subject.name)
            yield _finding(run, top) if top.shared_routine is None else _shared_finding(run, top, top.shared_routine)


def _keeps_little(run: Run, top: Allocator) -> bool:
    """Return whether little is live beside all that was allocated, or nothing is known of what is live."""
    peaks = [peak for key in ("peak_live", "peak_residency") if (peak := key_metrics(run).get(key))]
    whole = [peak for peak in peaks if peak.quality is not Quality.LOWER_BOUND]
    live = max((units.in_bytes(peak.value, peak.unit) for peak in whole), default=0)
    return units.in_bytes(top.amount / top.share, top.unit) >= _CHURN * live


def _all(run: Run) -> str:
    """Return what a share of allocation is of, in words."""
    costs = whole_run_allocation(run, "procedure") or whole_run_allocation(run, "type")
    return f"the allocation from {costs.scope.at}" if costs and costs.scope.kind == "recorded" else "all allocation"


def _shared_finding(run: Run, top: Allocator, routine: int) -> Finding:
    subject = procedures(run).subject(routine)
    name = metadata(run).vocabulary.shorten(subject.name)
    title = f"Top allocator: {one_of(run, rival_callers(run, routine))}, by way of {name}"
    text = f"{name} allocates {units.brief(top.amount, top.unit)}, {top.share:.1%} of {_all(run)}. "
    text += "Only calls were counted, so the profile cannot tell for which caller."
    evidence = showing(lambda selection: selection.choose(subject).showing(code="inverted"))
    advice = advise(run, "allocator", subject.name)
    return Finding(
        kind="allocator",
        subject=top.subject.name,
        title=title,
        text=text,
        next_step=advice,
        evidence=evidence,
        measure="allocated",
        is_trouble=False,
        share=top.share,
    )


def _finding(run: Run, top: Allocator) -> Finding:
    subject, shorten = top.subject, metadata(run).vocabulary.shorten
    name = shorten(subject.name) + (f", by way of {shorten(top.routine)}" if top.routine else "")
    title = f"Top allocator: {name}" if subject.is_code else f"Most allocation is {name}"
    place = short_source(procedures(run).src[subject.id]) if subject.id is not None else None
    amount = "~" * top.estimated + units.brief(top.amount, top.unit)
    lead = f"{place or 'It'} allocates" if subject.is_code else f"All {name} takes"
    text = f"{lead} {amount}, {top.share:.1%} of {_all(run)}. "
    if not subject.is_code and (maker := _main_maker(run, subject.name)):
        made = "~" * top.estimated + units.brief(maker.amount, top.unit)
        text += f"{shorten(maker.name)} makes {made} of that. "
    text += "Allocation costs time even if it dies young."
    advice = advise(run, "allocator" if subject.is_code else "procedures_of_type", subject.name)
    advice = advice if advice.text else Advice("See who calls for it, under Inverted.")
    # Its figure includes the library routines that it calls, so the evidence charges those to it too.
    evidence = showing(lambda selection: folding(library=bool(top.routine))(selection.choose(subject)))
    return Finding(
        kind="allocator",
        subject=subject.name,
        title=title,
        text=text,
        next_step=advice,
        evidence=evidence,
        measure="allocated",
        is_trouble=False,
        share=top.share,
        is_mild=not subject.is_code,
    )
