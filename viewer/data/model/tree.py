"""A tree of stacks or call paths, in columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from viewer.data.arrays import Array
from viewer.data.errors import Unreadable
from viewer.data.parents import path_to
from viewer.data.reading.limits import TREE_DEPTH


@dataclass(eq=False)
class Tree:
    """Nodes in preorder. A root's parent is -1; there may be several roots."""

    parent: Array
    procedure: Array
    costs: dict[str, Array] = field(default_factory=dict)  # own costs, under the column names of private.nodes
    estimated: bool = False

    def __len__(self) -> int:
        return len(self.parent)

    @cached_property
    def last(self) -> Array:
        """The last descendant of each node, by following last children with ever longer jumps."""
        last = np.arange(len(self))
        children = np.flatnonzero(self.parent >= 0)
        np.maximum.at(last, self.parent[children], children)
        while not np.array_equal(further := last[last], last):
            last = further
        return last

    def path(self, node: int) -> list[int]:
        """The procedures from the node up to its root."""
        return [int(self.procedure[step]) for step in reversed(path_to(self.parent, node))]


def parents_from_depths(depths: Array) -> Array:
    """Hang each row under the nearest shallower row above it."""
    if len(depths) and depths.max() > TREE_DEPTH:
        raise Unreadable(f"its tree is deeper than the limit of {TREE_DEPTH:,} levels.")
    # Start at the row above, and jump to that row's candidate until it is shallower.
    parent = np.arange(len(depths)) - 1
    padded = np.append(depths, -1)
    searching = np.arange(len(depths))
    while len(searching := searching[padded[parent[searching]] >= depths[searching]]):
        parent[searching] = parent[parent[searching]]
    return parent


def tree_of_stacks(stacks: Iterable[Sequence[int]]) -> tuple[Tree, list[int]]:
    """The smallest tree that holds these stacks of procedures (outermost first), and the node of each."""
    paths = [tuple(stack) for stack in stacks]
    depths: list[int] = []
    procedures: list[int] = []
    nodes: dict[tuple[int, ...], int] = {}
    previous: tuple[int, ...] = ()
    for path in sorted(set(paths)):
        shared = next((i for i, (a, b) in enumerate(zip(path, previous, strict=False)) if a != b), len(previous))
        depths += range(shared, len(path))
        procedures += path[shared:]
        nodes[path], previous = len(procedures) - 1, path
    return Tree(parents_from_depths(np.array(depths, int)), np.array(procedures, int)), [nodes[p] for p in paths]
