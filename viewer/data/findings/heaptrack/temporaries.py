"""The finding for a function whose blocks are freed as soon as they are made."""

from collections.abc import Iterator

import numpy as np

from viewer.data.analysis.live.focus import main_grouping
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.selection import folding
from viewer.data.analysis.stacks.code import call_tree, procedures
from viewer.data.analysis.stacks.costs import whole_run_allocation
from viewer.data.analysis.stacks.library import by_way_of, own_callers
from viewer.data.analysis.stacks.lines import place_of_nodes
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.analysis.stacks.places import short_place
from viewer.data.array_types import NodeIds
from viewer.data.arrays import sum_by
from viewer.data.findings.finding import Finding, showing
from viewer.data.findings.next_step import Advice
from viewer.data.run import Run

_FEWEST = 100_000  # temporaries; fewer take under ten milliseconds
_LEAST_SHARE = 0.1  # of all allocations
_MANY_LIVE = 100  # blocks
_ADVICE = "Make the buffer once, outside the loop, or keep it on the stack."
_ADVICE_ON_LIBRARY = "Call that less often, or keep what it makes for the next call."


def many_temporaries(run: Run) -> Iterator[Finding]:
    """One function of the program's own makes a good part of all allocations, only to free them at once."""
    if not (costs := whole_run_allocation(run, "node")):
        return
    counts = costs.self_costs["temporaries"].copy()
    counts[_nodes_with_many_live(run)] = 0
    caller_of_node = call_tree(run).procedure[own_callers(run)]
    by_caller = sum_by(caller_of_node, counts, len(procedures(run))) * own_code(run).procedures
    top = int(by_caller.argmax())
    share = by_caller[top] / costs.self_costs["objects"].sum()
    if by_caller[top] < _FEWEST or share < _LEAST_SHARE:
        return

    subject, shorten = procedures(run).subject(top), metadata(run).vocabulary.shorten
    nodes = np.flatnonzero(caller_of_node == top)
    routine, src = by_way_of(run, nodes, counts[nodes]), place_of_nodes(run, nodes, counts[nodes], top)
    place, fold = short_place(run, src), folding(library=bool(routine))
    text = f"It makes {by_caller[top]:,.0f} blocks that are freed at once, {share:.0%} of all allocations."
    yield Finding(
        kind="temporaries",
        subject=subject.name,
        title=f"Many temporaries: {shorten(subject.name)}" + (f", by way of {shorten(routine)}" if routine else ""),
        text=f"{text} See {place}." if place else text,
        next_step=Advice(_ADVICE_ON_LIBRARY if routine else _ADVICE),
        evidence=showing(lambda selection: fold(selection.choose(subject))),
        measure="allocated",
        place=place,
        src=src,
        share=share,
        is_trouble=False,
    )


def _nodes_with_many_live(run: Run) -> NodeIds:
    """A file does not say which block of a kind is freed, so a queue that takes one and drops one looks temporary."""
    groups = main_grouping(run)
    if not groups or groups.census.objects is None:
        return np.zeros(0, int)
    bands = groups.census.band_index[groups.census.objects >= _MANY_LIVE]
    return np.unique(groups.census.bands["node"][bands])
