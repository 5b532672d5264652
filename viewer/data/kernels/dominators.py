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
    search.find_semidominators()
    return search.find_dominators()


def _zeros(count: int) -> Ints:
    return np.zeros(count, np.int32).data


@cython.final
@cython.cclass
class _Search:
    """The state of the three steps. Fresh memory costs as much as a step, so each reuses what the last is done with."""

    first_edge: Ints
    target: Ints
    is_followed: Flags
    reached: cython.int  # how many nodes have a number
    number: Ints  # of each node, or -1
    # These go by number.
    node: Ints
    parent: Ints  # in the search
    last_link: Ints  # into the node, or 0
    semi: Ints  # the semidominator
    ancestor: Ints  # in the forest of finished nodes, whose paths are compressed
    least_semi: Ints  # on the path from a node up to, but without, its `ancestor`
    # A link is an edge that is not in the search's tree. They count from 1.
    link_source: Ints
    link_before: Ints  # into the same node, or 0
    stack: Ints

    def __init__(self, first_edge: Ints, target: Ints, is_followed: Flags) -> None:
        count = len(first_edge) - 1
        self.first_edge, self.target, self.is_followed = first_edge, target, is_followed
        self.number = np.full(count, -1, np.int32).data
        self.node, self.parent, self.last_link = _zeros(count), _zeros(count), _zeros(count)
        self.ancestor, self.least_semi, self.stack = _zeros(count), _zeros(count), _zeros(count)
        self.link_source, self.link_before = _zeros(len(target) + 1), _zeros(len(target) + 1)

    def number_nodes(self) -> None:
        """Search depth first, and list the links into each node."""
        next_edge: Ints = self.stack  # of each node on the path from the root
        current: cython.int = 0
        depth: cython.int = 0
        links: cython.int = 0
        edge: cython.int = self.first_edge[0]
        stop: cython.int = self.first_edge[1]
        child: cython.int
        self.number[0], self.parent[0], self.reached = 0, -1, 1
        with cython.nogil:
            while edge < stop or depth:
                if edge == stop:
                    current, depth = self.parent[current], depth - 1
                    edge, stop = next_edge[depth], self.first_edge[self.node[current] + 1]
                    continue
                child = self.target[edge]
                edge += 1
                if not self.is_followed[edge - 1]:
                    continue
                if self.number[child] >= 0:
                    links += 1
                    self.link_source[links], self.link_before[links] = current, self.last_link[self.number[child]]
                    self.last_link[self.number[child]] = links
                    continue
                self.number[child], self.node[self.reached], self.parent[self.reached] = self.reached, child, current
                next_edge[depth] = edge
                current, depth = self.reached, depth + 1
                edge, stop = self.first_edge[child], self.first_edge[child + 1]
                self.reached += 1

    def find_semidominators(self) -> None:
        self.semi = self.number
        current: cython.int
        link: cython.int
        candidate: cython.int
        least: cython.int
        with cython.nogil:
            for current in range(self.reached - 1, 0, -1):
                least, link = self.parent[current], self.last_link[current]
                while link:
                    candidate, link = self.link_source[link], self.link_before[link]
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

    def find_dominators(self) -> Array:
        """Return each node's dominator: the first of its parent's dominators that is not past its semidominator.

        Beside its dominator each node keeps a longer jump upwards (Myers, 1983), or else a long list whose items are
        also held from elsewhere would take quadratic time.
        """
        result = np.asarray(self.last_link)
        result.fill(-1)
        dominators: Ints = result.data  # by node
        dominator: Ints = self.ancestor
        jump: Ints = self.least_semi
        depth: Ints = self.parent  # A node's parent is read before its depth is written.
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
        return result
