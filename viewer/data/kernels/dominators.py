"""The dominators of a graph, by the semi-NCA algorithm (Georgiadis, Tarjan and Werneck, 2006), without recursion.

A node dominates another if every path from the root to that one passes through it. The graph is laid out as in
graph_walks.py. Inside this module nodes go by their number in a depth-first search.
"""

import cython
import numpy as np

from viewer.data.arrays import Array

if cython.compiled:
    Ints = cython.typedef(cython.int[::1])
    Flags = cython.typedef(cython.uchar[::1])
else:
    Ints = memoryview
    Flags = memoryview


def immediate_dominators(first_edge: Array, target: Array, is_followed: Array) -> Array:
    """Return the nearest dominator of each node. It is -1 for the root, and for a node that cannot be reached."""
    search = _Search(first_edge.data, target.data, is_followed.view(np.uint8).data)
    search.number_nodes()
    search.find_predecessors()
    search.find_semidominators()
    dominators = np.full(len(first_edge) - 1, -1, np.int32)
    search.find_dominators(dominators.data)
    return dominators


def _zeros(count: int) -> Ints:
    return np.zeros(count, np.int32).data


@cython.final
@cython.cclass
class _Search:
    first_edge: Ints
    target: Ints
    is_followed: Flags
    reached: cython.int  # how many nodes have a number
    number: Ints  # of each node, or -1
    # The rest go by number.
    node: Ints
    parent: Ints  # in the search
    first_predecessor: Ints
    predecessors: Ints
    semi: Ints  # the semidominator
    ancestor: Ints  # in the forest of finished nodes, whose paths are compressed
    least_semi: Ints  # on the path from a node up to, but without, its `ancestor`
    stack: Ints

    def __init__(self, first_edge: Ints, target: Ints, is_followed: Flags) -> None:
        count = len(first_edge) - 1
        self.first_edge, self.target, self.is_followed = first_edge, target, is_followed
        self.number = np.full(count, -1, np.int32).data
        self.node, self.parent, self.semi = _zeros(count), _zeros(count), _zeros(count)
        self.ancestor, self.least_semi, self.stack = _zeros(count), _zeros(count), _zeros(count)
        self.first_predecessor = _zeros(count + 1)

    def number_nodes(self) -> None:
        """Search depth first, and count the edges into each node."""
        next_edge: Ints = self.stack  # of each node on the path from the root
        current: cython.int = 0
        edge: cython.int
        child: cython.int
        self.number[0], self.parent[0], next_edge[0], self.reached = 0, -1, self.first_edge[0], 1
        with cython.nogil:
            while current >= 0:
                edge = next_edge[current]
                if edge == self.first_edge[self.node[current] + 1]:
                    current = self.parent[current]
                    continue
                next_edge[current] = edge + 1
                if not self.is_followed[edge]:
                    continue
                child = self.target[edge]
                if self.number[child] < 0:
                    self.number[child], self.node[self.reached] = self.reached, child
                    self.parent[self.reached], next_edge[self.reached] = current, self.first_edge[child]
                    current = self.reached
                    self.reached += 1
                self.first_predecessor[self.number[child]] += 1

    def find_predecessors(self) -> None:
        """Reverse the edges. Each count becomes the end of a node's list, and its start as that is filled backwards."""
        current: cython.int
        edge: cython.int
        child: cython.int
        for current in range(self.reached):
            self.first_predecessor[current + 1] += self.first_predecessor[current]
        self.predecessors = _zeros(self.first_predecessor[self.reached] + 1)
        with cython.nogil:
            for current in range(self.reached):
                for edge in range(self.first_edge[self.node[current]], self.first_edge[self.node[current] + 1]):
                    if self.is_followed[edge]:
                        child = self.number[self.target[edge]]
                        self.first_predecessor[child] -= 1
                        self.predecessors[self.first_predecessor[child]] = current

    def find_semidominators(self) -> None:
        current: cython.int
        at: cython.int
        candidate: cython.int
        least: cython.int
        with cython.nogil:
            for current in range(self.reached - 1, 0, -1):
                least = self.parent[current]
                for at in range(self.first_predecessor[current], self.first_predecessor[current + 1]):
                    candidate = self.predecessors[at]
                    if candidate > current:
                        candidate = self._least_semi_above(candidate, current)
                    least = min(least, candidate)
                self.semi[current], self.least_semi[current] = least, least
                self.ancestor[current] = self.parent[current]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _least_semi_above(self, start: cython.int, current: cython.int) -> cython.int:
        """Return the least semidominator among a node and its finished ancestors, which are those past `current`."""
        depth: cython.int = 0
        above: cython.int = start
        below: cython.int
        while self.ancestor[above] > current:
            self.stack[depth] = above
            depth += 1
            above = self.ancestor[above]
        while depth:
            depth -= 1
            below = self.stack[depth]
            self.least_semi[below] = min(self.least_semi[below], self.least_semi[above])
            self.ancestor[below] = self.ancestor[above]
            above = below
        return self.least_semi[start]

    def find_dominators(self, dominators: Ints) -> None:
        """A node's dominator is the first of its parent's dominators that is not past its semidominator.

        Beside its dominator each node keeps a longer jump upwards (Myers, 1983), or else a long list whose items are
        also held from elsewhere would take quadratic time.
        """
        dominator: Ints = self.ancestor
        jump: Ints = self.least_semi
        depth: Ints = self.stack
        current: cython.int
        above: cython.int
        dominator[0], jump[0], depth[0] = 0, 0, 0
        with cython.nogil:
            for current in range(1, self.reached):
                above = self.parent[current]
                while above > self.semi[current]:
                    above = jump[above] if jump[above] > self.semi[current] else dominator[above]
                dominator[current], depth[current], jump[current] = above, depth[above] + 1, above
                if depth[above] - depth[jump[above]] == depth[jump[above]] - depth[jump[jump[above]]]:
                    jump[current] = jump[jump[above]]
                dominators[self.node[current]] = self.node[above]
