"""Charging procedures, modules and library frames to their callers, and folding recursion."""

import numpy as np

from viewer.data.analysis.database import cached, share_results, strings
from viewer.data.analysis.live.heap import heap_samples
from viewer.data.analysis.metadata import metadata, tracks
from viewer.data.analysis.pauses.stops import pauses, phases
from viewer.data.analysis.selection import Folding
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.costs import profiles
from viewer.data.analysis.stacks.folded_run import FoldedRun
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.arrays import Array
from viewer.data.model.tree import Tree, tree_in_preorder
from viewer.data.run import Run

_FOLDINGS_KEPT = 2  # Each has a tree and live sizes of its own.
_SAME_WHEN_FOLDED = (strings, metadata, tracks, profiles, pauses, phases, heap_samples, code.procedures, code.flat_list)


def folded(run: Run, folding: Folding) -> Run:
    """Return the run with these frames folded away. A run without stacks has none to fold."""
    if not folding or isinstance(run, FoldedRun) or not code.call_tree(run):
        return run
    return _recently_folded(run, folding)


def _fold(run: Run, folding: Folding) -> FoldedRun:
    known, tree = code.procedures(run), code.call_tree(run)
    names = zip(known.unique_name, known.module, strict=True)
    charged = np.array([name in folding.procedures or module in folding.modules for name, module in names])
    if folding.library:
        charged |= own_code(run).folded
    folded_run = FoldedRun(run, *fold_tree(tree, charged[tree.procedure], recursion=folding.recursion))
    share_results(run, folded_run, _SAME_WHEN_FOLDED)
    return folded_run


_recently_folded = cached(_fold, _FOLDINGS_KEPT)


def fold_tree(tree: Tree, charged: Array, *, recursion: bool) -> tuple[Tree, Array, Array]:
    """Return the folded tree, where each node went, and the first node that each new one stands for.

    A `charged` node merges into its caller; a root has none, and stays. With `recursion`, a call of a procedure
    that is already on the stack merges into that frame. Calls that then have the same stack become one.
    """
    is_recursive = np.full(len(tree), recursion)
    if recursion:
        is_recursive[tree.outermost_of_groups(tree.procedure, np.arange(len(tree)))] = False
    parents: list[int] = []
    procedures: list[int] = []
    origins: list[int] = []
    moved: list[int] = []
    node_of_call: dict[tuple[int, int], int] = {}

    def frame_on_stack(node: int, procedure: int) -> int:
        while node >= 0 and procedures[node] != procedure:
            node = parents[node]
        return node

    rows = zip(tree.parent.tolist(), tree.procedure.tolist(), charged.tolist(), is_recursive.tolist(), strict=True)
    for old_node, (old_parent, procedure, is_charged, recurs) in enumerate(rows):
        caller = moved[old_parent] if old_parent >= 0 else -1
        if is_charged and caller >= 0:
            moved.append(caller)
            continue
        if (caller, procedure) not in node_of_call:
            node = frame_on_stack(caller, procedure) if recurs else -1
            if node < 0:
                node = len(parents)
                parents.append(caller)
                procedures.append(procedure)
                origins.append(old_node)
            node_of_call[caller, procedure] = node
        moved.append(node_of_call[caller, procedure])
    result, places = tree_in_preorder(parents, procedures)
    return result, places[moved], np.array(origins)[np.argsort(places)]
