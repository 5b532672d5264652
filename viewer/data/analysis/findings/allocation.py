"""Findings about who allocates, and what is said when no rule finds anything."""

from collections.abc import Iterator
from typing import NamedTuple

from viewer.data import units
from viewer.data.analysis.census import series_tracks
from viewer.data.analysis.code import procedures
from viewer.data.analysis.costs import whole_run_allocation
from viewer.data.analysis.findings.finding import Finding, showing, showing_subject
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.selection import Subject
from viewer.data.model.runtime import Advice
from viewer.data.run import Run

_DOMINANT_SHARE = 2 / 3
_WORTH_SAYING = 20_000_000  # bytes
_FEWEST_ALLOCATORS = 5  # Among fewer, one always has most.


class Allocator(NamedTuple):
    subject: Subject
    amount: float
    unit: str
    share: float
    among: int


def _largest_allocator(run: Run, by: str) -> Allocator | None:
    if not (costs := whole_run_allocation(run, by)):
        return None
    amounts = costs.self_costs[costs.unit]
    top = int(amounts.argmax())
    subject = Subject("type", costs.type_names[top]) if by == "type" else procedures(run).subject(top)
    unit = "cells" if costs.unit == "objects" else costs.unit
    return Allocator(subject, amounts[top], unit, amounts[top] / amounts.sum(), int((amounts > 0).sum()))


def dominant_allocator(run: Run) -> Iterator[Finding]:
    """One procedure or type has most of the allocation."""
    for subject, amount, unit, share, among in filter(
        None, (_largest_allocator(run, by) for by in ("procedure", "type"))
    ):
        if share >= _DOMINANT_SHARE and units.in_bytes(amount, unit) >= _WORTH_SAYING and among >= _FEWEST_ALLOCATORS:
            title = f"{subject.name} does most allocation" if subject.is_code else f"Most allocation is {subject.name}"
            text = f"{units.brief(amount, unit)}, {share:.1%} of all. Allocation costs time even if it dies young."
            topic_advice = metadata(run).advice("allocator" if subject.is_code else "procedures_of_type", subject.name)
            advice = topic_advice if topic_advice.text else Advice("See who calls for it, under Callers.")
            strength = share if subject.is_code else share / 2
            evidence = showing_subject(subject)
            yield Finding("allocator", subject.name, title, text, advice, strength, evidence, "allocated")


def nothing_stands_out(run: Run) -> Finding:
    name, text, evidence = "", "No rule found trouble in what these files record.", showing()
    if largest := _largest_allocator(run, "procedure"):
        name, evidence = largest.subject.name, showing_subject(largest.subject)
        text = (
            f"The largest allocator is {name}, with {units.brief(largest.amount, largest.unit)} ({largest.share:.0%})."
        )
    if series_tracks(run) or "heap" in metadata(run).filled:
        return Finding("none", name, "Nothing stands out", text, Advice(""), 0, evidence)
    title = "Nothing stands out, but a leak would not show in these files"
    return Finding("none", name, title, text, metadata(run).advice("no_census"), 0, evidence)
