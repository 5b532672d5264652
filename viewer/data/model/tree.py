"""A tree of stacks or call paths, held as each node's parent. It carries no costs: those are in profiles."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from viewer.data.array_types import Amounts, Counts, GroupIds, Mask, NodeIds, ProcedureIds, Rows
from viewer.data.arrays import Interner, count_by, pick, sums_from_zero, with_first, with_last
from viewer.data.errors import Unreadable
from viewer.data.reading.limits import TREE_DEPTH


@dataclass(eq=False)
class Tree:
    """Nodes in preorder, so a subtree is the nodes from its root to `last`. A root's parent is -1."""

    parent: NodeIds
    procedure: ProcedureIds

    def __len__(self) -> int:
        return len(self.parent)

    @cached_property
    def last(self) -> NodeIds:
        """The last descendant of each node, found by following last children with ever longer jumps."""
        last = np.arange(len(self))
        children = np.flatnonzero(self.parent >= 0)
        np.maximum.at(last, self.parent[children], children)
        while not np.array_equal(further := last[last], last):
            last = further
        return last

    @cached_property
    def depth(self) -> Counts:
        """How many ancestors each node has: the nodes before it, less those whose subtree has ended."""
        ended_before = sums_from_zero(count_by(self.last, len(self)))[:-1]
        return np.asarray(np.arange(len(self)) - ended_before)

    @cached_property
    def children(self) -> Callable[[int], NodeIds]:
        return children_finder(self.parent)

    @cached_property
    def roots(self) -> NodeIds:
        return np.flatnonzero(self.parent < 0)

    def path(self, node: int) -> list[int]:
        """Return the nodes from the root down to this one."""
        return path_to(self.parent, node)

    def totals(self, self_costs: Amounts) -> Amounts:
        """Return each node's cost with that of its descendants: a difference of two running sums."""
        running = np.cumsum(self_costs)
        totals: Amounts = running[self.last] - running + self_costs
        # Differences of large running sums leave dust, which must not pass for a cost.
        return totals.round(9, out=totals) if totals.dtype == float else totals

    def under(self, marked: Mask) -> Mask:
        """Return which nodes lie at or under any of the marked ones."""
        tops = self.outermost(marked)
        # Runs of nodes outside a subtree and inside one take turns.
        edges = np.column_stack([tops, self.last[tops] + 1]).ravel()
        lengths = np.diff(edges, prepend=0, append=len(self))
        return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)

    def over(self, marked: Mask) -> Mask:
        """Return which nodes lie at or over any of the marked ones."""
        marked_so_far = np.cumsum(marked, dtype=np.int32)
        return np.asarray(marked | (marked_so_far.take(self.last) > marked_so_far))

    def outermost(self, marked: Mask) -> NodeIds:
        """Return the marked nodes that have no marked ancestor."""
        nodes = np.flatnonzero(marked)
        covered_until = with_first(-1, np.maximum.accumulate(self.last[nodes]))[:-1]
        return np.asarray(nodes[nodes > covered_until])

    def outermost_of_groups(self, group_of_node: GroupIds, nodes: NodeIds) -> NodeIds:
        """Return, sorted by group, those nodes with no ancestor in their own group: recursion must not count twice."""
        nodes = nodes[np.argsort(group_of_node[nodes], kind="stable")]
        offset = group_of_node[nodes].astype(np.int64) * len(self)  # keeps each group clear of the one before
        covered_until = with_first(-1, np.maximum.accumulate(self.last[nodes] + offset))[:-1]
        return np.asarray(nodes[nodes + offset > covered_until])


def path_to(parent: Rows, row: int) -> list[int]:
    """Return the rows from the root down to this one."""
    rows = []
    while row >= 0:
        rows.append(int(row))
        row = parent[row]
    return rows[::-1]


def children_finder(parent: Rows) -> Callable[[int], Rows]:
    """Return a function that gives the children of any row, in their order; those of -1 are the roots."""
    order = np.argsort(parent, kind="stable")
    root_count = int(np.count_nonzero(parent < 0))
    starts = root_count + sums_from_zero(count_by(parent, len(parent)))  # In `order`, the roots come first.
    return lambda row: order[:root_count] if row < 0 else order[starts[row] : starts[row + 1]]


def parents_from_depths(depths: Counts) -> Rows:
    """Return the parent of each row of an indented list: the nearest shallower row above it."""
    if len(depths) and depths.max() > TREE_DEPTH:
        raise Unreadable(f"its tree is deeper than the limit of {TREE_DEPTH:,} levels.")
    # Start at the row above, and jump to that row's candidate until it is shallower.
    parent = np.arange(len(depths)) - 1
    padded = with_last(depths, -1)
    searching = np.arange(len(depths))
    while len(searching := searching[padded[parent[searching]] >= depths[searching]]):
        parent[searching] = parent[parent[searching]]
    return parent


def tree_in_preorder(parents: Sequence[int], procedures: Sequence[int]) -> tuple[Tree, NodeIds]:
    """Return the tree of nodes that are listed parents first, and the place of each node in it."""
    size = [1] * (len(parents) + 1)  # The last entry stands for -1.
    for node in reversed(range(len(parents))):
        size[parents[node]] += size[node]
    next_free, places = [0] * len(size), []
    for node, parent in enumerate(parents):
        places.append(next_free[parent])
        next_free[node] = next_free[parent] + 1
        next_free[parent] += size[node]
    order = np.argsort(places)
    place_of_parent = np.array([*places, -1])[list(parents)]
    return Tree(place_of_parent[order], np.array(procedures)[order]), np.array(places)


def tree_of_stacks(stacks: Iterable[Sequence[int]]) -> tuple[Tree, list[int]]:
    """Return the smallest tree that holds these stacks of procedures (outermost first), and the node of each.

    Siblings are in the order of their procedures, whatever that of the stacks.
    """
    paths = [tuple(stack) for stack in stacks]
    distinct = sorted(set(paths))
    tree, nodes = tree_of_frames(np.fromiter(chain.from_iterable(distinct), int), np.fromiter(map(len, distinct), int))
    node_of_path = dict(zip(distinct, nodes.tolist(), strict=True))
    return tree, [node_of_path[path] for path in paths]


def tree_of_frames(frames: ProcedureIds, depths: Counts) -> tuple[Tree, NodeIds]:
    """Return such a tree for stacks that stand one after the other in an array, with siblings as they come.

    No stack may be empty.
    """
    if depths.max(initial=0) > TREE_DEPTH:
        raise Unreadable(f"its tree is deeper than the limit of {TREE_DEPTH:,} levels.")
    return tree_of_locations(frames, depths, [[procedure] for procedure in range(frames.max(initial=-1) + 1)])


def tree_of_locations(stacks: Rows, depths: Counts, inlined: Sequence[Sequence[int]]) -> tuple[Tree, NodeIds]:
    """Return the same for stacks of locations, each of which stands for its `inlined` procedures, outermost first."""
    from viewer.data.kernels import forests, stack_merging  # Interpreted, they import Cython, which is slow.

    lengths = np.array([len(procedures) for procedures in inlined], np.int32)
    frames = int(lengths[stacks].sum())
    columns = stacks, depths, sums_from_zero(lengths), list(chain.from_iterable(inlined))
    stacks, depths, bounds, procedures = (np.ascontiguousarray(column, np.int32) for column in columns)
    parent, procedure, nodes = stack_merging.merge_stacks(stacks, depths, bounds, procedures, frames)
    place, subtree_size = forests.preorder(parent)
    order = np.empty_like(place)
    order[place] = np.arange(len(place), dtype=np.int32)
    tree = Tree(pick(place, parent[order], missing=np.int32(-1)), procedure[order])
    tree.last = (place + subtree_size - 1)[order]
    return tree, place[nodes]


def merge_trees(trees: Sequence[Tree]) -> tuple[Tree, list[NodeIds]]:
    """Return one tree with a node for each distinct path of procedures, and for each tree where its nodes went."""
    paths = Interner[tuple[int, int]]()  # by parent and procedure
    moves = []
    for tree in trees:
        moved: list[int] = []
        for parent, procedure in zip(tree.parent.tolist(), tree.procedure.tolist(), strict=True):
            moved.append(paths[moved[parent] if parent >= 0 else -1, procedure])
        moves.append(moved)
    merged, places = tree_in_preorder([parent for parent, _ in paths], [procedure for _, procedure in paths])
    return merged, [places[moved] for moved in moves]
