"""Charging procedures, modules and library frames to their callers, and folding recursion."""

from dataclasses import replace

import numpy as np

from viewer.data.analysis.database import cached, share_results, strings
from viewer.data.analysis.live.heap import heap_samples
from viewer.data.analysis.metadata import metadata, tracks
from viewer.data.analysis.pauses.stops import pauses, phases
from viewer.data.analysis.selection import Folding
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.costs import profiles
from viewer.data.analysis.stacks.folded_run import FoldedRun, unfolded
from viewer.data.analysis.stacks.library import nearest_marked
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.array_types import Mask, NodeIds
from viewer.data.arrays import pick
from viewer.data.model.tree import Tree
from viewer.data.run import Run

_FOLDINGS_KEPT = 2  # Each has a tree and live sizes of its own.
_SAME_WHEN_FOLDED = (strings, metadata, tracks, profiles, pauses, phases, heap_samples, code.procedures, code.flat_list)


def folded(run: Run, folding: Folding) -> Run:
    """Return the run with these frames folded away. A run without stacks has none to fold."""
    if not folding or isinstance(run, FoldedRun) or not code.call_tree(run):
        return run
    folding = replace(folding, library=folding.library and has_library_frames(run), opened=())
    return _recently_folded(run, folding) if folding else run


@cached
def has_library_frames(run: Run) -> bool:
    """Return whether folding the library would change any stack."""
    tree = code.call_tree(run)
    return bool(tree) and bool((own_code(run).folded[tree.procedure] & (tree.parent >= 0)).any())


def opening_folding(run: Run) -> Folding:
    """Return the folding that the window opens with: own code, if the run has both that and library frames."""
    return Folding(library=has_library_frames(unfolded(run)))


def knows_callers_of_libraries(run: Run) -> bool:
    """Return whether its stacks tell who called a library. A tree that is made from counts of calls only guesses."""
    return "calls" not in metadata(run).filled and has_library_frames(unfolded(run))


def on_own_code(run: Run) -> Run:
    """Return the run with library frames charged to their callers, if that takes no estimate."""
    return folded(run, Folding(library=knows_callers_of_libraries(run)))


def charged_by_name(run: Run, folding: Folding) -> Mask:
    """Return which procedures the user has charged to their callers, by their own names or their modules'."""
    known = code.procedures(run)
    names = zip(known.unique_name, known.module, strict=True)
    return np.array([name in folding.procedures or module in folding.modules for name, module in names])


@cached
def library_nodes(run: Run) -> Mask:
    """Return which nodes own code folds away. The outermost frame of a stack that has no own frame stays."""
    tree = code.call_tree(run)
    is_library = own_code(run).folded[tree.procedure]
    names, synthetic_names = code.procedures(run).name, metadata(run).vocabulary.synthetic_names
    # A root such as `(all)` is no frame, so the outermost ones are its children.
    stand_ins = [root for root in tree.roots if is_library[root] and names[tree.procedure[root]] in synthetic_names]
    stays = tree.parent < 0
    if stand_ins:
        is_leaf = tree.last == np.arange(len(tree))
        ends_foreign_stack = is_leaf & ~tree.under(~is_library)
        stays |= np.isin(tree.parent, stand_ins) & tree.over(ends_foreign_stack)
    return np.asarray(is_library & ~stays)


@cached
def folded_away(run: Run) -> Mask:
    """Return which procedures own code leaves no node of."""
    is_gone = own_code(run).folded.copy()
    is_gone[code.call_tree(run).procedure[~library_nodes(run)]] = False
    return is_gone


def with_nodes_charged(run: Run, charged: Mask, *, recursion: bool) -> FoldedRun:
    """Return the run with these nodes merged into their callers."""
    folded_run = FoldedRun(run, *fold_tree(code.call_tree(run), charged, recursion=recursion))
    share_results(run, folded_run, _SAME_WHEN_FOLDED)
    return folded_run


def _fold(run: Run, folding: Folding) -> FoldedRun:
    charged = charged_by_name(run, folding)[code.call_tree(run).procedure]
    if folding.library:
        charged |= library_nodes(run)
    return with_nodes_charged(run, charged, recursion=folding.recursion)


_recently_folded = cached(_fold, _FOLDINGS_KEPT)


def fold_tree(tree: Tree, charged: Mask, *, recursion: bool) -> tuple[Tree, NodeIds, NodeIds]:
    """Return the folded tree, where each node went, and the first node that each new one stands for.

    A `charged` node merges into its caller; a root has none, and stays. With `recursion`, a call of a procedure
    that is already on the stack merges into that frame. Calls that then have the same stack become one.
    """
    from viewer.data.kernels import forests  # Interpreted, it imports Cython, which is slow.

    keeper = nearest_marked(tree, ~charged)
    is_kept = keeper == np.arange(len(tree))
    kept = np.flatnonzero(is_kept)
    row_of_node = (np.cumsum(is_kept) - 1)[keeper]
    pruned = Tree(pick(row_of_node, tree.parent[kept], missing=-1), tree.procedure[kept])

    merged, parents = _merge_calls(pruned, recursion=recursion)
    stays = merged == np.arange(len(pruned))
    new_node = (np.cumsum(stays) - 1)[merged]
    new_parents = pick(new_node, parents[stays], missing=-1)

    place, subtree_size = forests.preorder(new_parents.astype(np.int32))
    place = place.astype(int)
    order = np.empty_like(place)
    order[place] = np.arange(len(place))
    result = Tree(pick(place, new_parents[order], missing=-1), pruned.procedure[stays][order])
    result.last = (place + subtree_size - 1)[order]
    return result, place[new_node[row_of_node]], kept[stays][order]


def _merge_calls(tree: Tree, *, recursion: bool) -> tuple[NodeIds, NodeIds]:
    """Return the node that each merges into, which may be itself, and the parent that each then has."""
    is_recursive = np.full(len(tree), recursion)
    if recursion:
        is_recursive[tree.outermost_of_groups(tree.procedure, np.arange(len(tree)))] = False
    # Without recursion, only siblings of one procedure merge, and then what lies under them.
    nodes = np.arange(len(tree)) if is_recursive.any() else np.flatnonzero(_under_twins(tree))

    merged_nodes, parent_nodes = np.arange(len(tree)), tree.parent.copy()
    # A memoryview gives plain integers, which are quicker in a loop than NumPy's.
    merged, parents, procedures = merged_nodes.data, parent_nodes.data, tree.procedure.data
    node_of_call: dict[tuple[int, int], int] = {}

    def frame_on_stack(node: int, procedure: int) -> int:
        while node >= 0 and procedures[node] != procedure:
            node = parents[node]
        return node

    for node, recurs in zip(nodes.tolist(), is_recursive[nodes].tolist(), strict=True):
        caller = parents[node] = merged[parents[node]] if parents[node] >= 0 else -1
        call = caller, procedures[node]
        if call not in node_of_call:
            earlier = frame_on_stack(*call) if recurs else -1
            node_of_call[call] = node if earlier < 0 else earlier
        merged[node] = node_of_call[call]
    return merged_nodes, parent_nodes


def _under_twins(tree: Tree) -> Mask:
    """Return which nodes lie at or under a node that has a sibling of the same procedure."""
    has_sibling = np.bincount(tree.parent + 1)[tree.parent + 1] > 1
    calls = (tree.parent[has_sibling] + 1) * (int(tree.procedure.max()) + 1) + tree.procedure[has_sibling]
    _, call_of_node, counts = np.unique(calls, return_inverse=True, return_counts=True)
    is_twin = np.zeros(len(tree), bool)
    is_twin[has_sibling] = counts[call_of_node] > 1
    return tree.under(is_twin) if is_twin.any() else is_twin
