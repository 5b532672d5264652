"""Give an inlined function its allocations back. V8's sampled stacks put them down to its caller."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from viewer.data.analysis.live.census import Census
from viewer.data.analysis.live.groupings import Grouping, group_bands
from viewer.data.analysis.stacks.code import call_tree, procedures
from viewer.data.analysis.stacks.library import library_entries, own_callers
from viewer.data.array_types import Rows, Sizes
from viewer.data.findings.adviser import Inlining
from viewer.data.run import Run


def _regroup(run: Run, groups: Grouping) -> Grouping:
    """Return the grouping with a band under the function that has been inlined into its maker, where that shows.

    It shows when the maker begins to call a library routine that it had reached only through that one function.
    """
    recorded = groups.census
    if groups.dimension != "procedure" or not recorded.records("node"):
        return groups
    tree, makers = call_tree(run), own_callers(run)
    is_in_library = makers != np.arange(len(tree))
    entries = library_entries(run)
    bands = np.flatnonzero((recorded.bands["node"] >= 0) & is_in_library[recorded.bands["node"]])
    calls = defaultdict(list)  # the bands by their maker and the routine that it calls
    for band, node in zip(bands.tolist(), recorded.bands["node"][bands].tolist(), strict=True):
        calls[int(tree.procedure[makers[node]]), int(tree.procedure[entries[node]])].append(band)

    go_betweens, first_samples = _go_betweens(run), _first_samples(recorded)
    procedure, src = recorded.bands["procedure"].copy(), recorded.bands["src"].copy()
    for call, of_call in calls.items():
        if len(callees := go_betweens.get(call, set())) != 1:
            continue
        [callee] = callees
        seen_before = first_samples[recorded.bands["procedure"] == callee] < first_samples[of_call].min()
        if seen_before.any():
            procedure[of_call], src[of_call] = callee, procedures(run).src[callee]
    return group_bands(
        run, replace(recorded, bands={**recorded.bands, "procedure": procedure, "src": src}), "procedure"
    )


def _taken_from_callees(run: Run, groups: Grouping, group: int) -> Sizes | float:
    """Return what the functions that a group calls have lost since their peaks, at most the group's own size.

    Once a function is inlined, what it allocates is put down to its caller, which then seems to grow as it shrinks.
    """
    recorded, caller = groups.census, groups.subject(group).id
    if groups.dimension != "procedure" or caller is None or not recorded.records("node"):
        return 0
    tree, nodes = call_tree(run), recorded.bands["node"]
    makers = own_callers(run)[nodes]
    is_of_callee = (nodes >= 0) & (makers > 0) & (tree.procedure[own_callers(run)[tree.parent[makers]]] == caller)
    callees = np.setdiff1d(groups.group_of_band[is_of_callee], [group, -1])
    column = np.full(len(groups.names), -1)
    column[[group, *callees]] = np.arange(len(callees) + 1)
    own, *of_callees = recorded.curves(column[groups.group_of_band], len(callees) + 1).T
    lost = sum(np.maximum.accumulate(sizes) - sizes for sizes in of_callees)
    return np.asarray(np.minimum(lost, own))


def _go_betweens(run: Run) -> dict[tuple[int, int], set[int]]:
    """Return, for an own function and a library routine, the own functions through which it reaches that routine."""
    tree, makers = call_tree(run), own_callers(run)
    nodes = np.flatnonzero((makers != np.arange(len(tree))) & (tree.parent[makers] >= 0))
    callers = makers[tree.parent[makers[nodes]]]
    triples = np.unique(tree.procedure[np.stack([callers, nodes, makers[nodes]], axis=1)], axis=0)
    found = defaultdict(set)
    for caller, routine, callee in triples.tolist():
        if callee != caller:
            found[caller, routine].add(callee)
    return found


def _first_samples(recorded: Census) -> Rows:
    """Return for each band the first sample that has it."""
    first = np.full(recorded.band_count, len(recorded.times))
    samples = np.repeat(np.arange(len(recorded.times)), np.diff(recorded.offsets))
    np.minimum.at(first, recorded.band_index[recorded.size > 0], samples[recorded.size > 0])
    return first


INLINING = Inlining(regroup=_regroup, taken_from_callees=_taken_from_callees)
