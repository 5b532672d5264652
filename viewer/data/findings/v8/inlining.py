"""Give an inlined function its allocations back. V8's sampled stacks put them down to its caller."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from viewer.data.analysis.live.census import Census
from viewer.data.analysis.live.groupings import Grouping, group_bands
from viewer.data.analysis.stacks.code import call_tree, procedures
from viewer.data.analysis.stacks.library import library_entries, own_callers
from viewer.data.array_types import Rows
from viewer.data.run import Run


def undo_inlining(run: Run, groups: Grouping) -> Grouping:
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
