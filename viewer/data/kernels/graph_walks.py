"""Walks over a graph of millions of nodes.

Node 0 is the root. The edges of node `n` are those from `first_edge[n]` up to `first_edge[n + 1]`, and each leads to
its `target`. Both arrays are of 32-bit integers, and the caller has checked that they stay inside the graph.
"""

from typing import NamedTuple

import cython
import numpy as np

from viewer.data.arrays import Array

if cython.compiled:
    Ints = cython.typedef(cython.int[::1])
    Flags = cython.typedef(cython.uchar[::1])
else:
    Ints = memoryview
    Flags = memoryview

NO_RANK = cython.declare(cython.int, 255)
UNOWNED = cython.declare(cython.int, -1)
SHARED = cython.declare(cython.int, -2)


class ShortestPaths(NamedTuple):
    """What a search has found. A node's *place* is its turn in the search. Those that it does not reach come last."""

    reached: int  # how many
    place: Array  # by node
    node: Array  # by place
    parent: Array  # by place: that of the node before it. The root has -1, and a node that is not reached has 0.
    edge_into: Array  # from its parent, for each reached place after the root's
    # The edges that are on no shortest path, with the places of their ends.
    other_edge: Array
    other_source: Array
    other_target: Array


def shortest_paths(
    first_edge: Array, target: Array, rank: Array, last_rank: cython.int, last_other_rank: cython.int
) -> ShortestPaths:
    """Search breadth first, as far as the edges of rank 0 lead, then also by those of rank 1, and so on to `last_rank`.

    Other edges are listed up to `last_other_rank`, unless they leave the root or their target's parent.
    """
    count = len(first_edge) - 1
    places = np.full(count, -1, np.int32)
    nodes, parents, edges = np.zeros(count, np.int32), np.zeros(count, np.int32), np.zeros(count, np.int32)
    others = np.empty((3, len(target)), np.int32)  # Only the part that is filled takes memory.
    starts: Ints = first_edge.data
    targets: Ints = target.data
    ranks: Flags = rank.data
    place: Ints = places.data
    queue: Ints = nodes.data
    parent: Ints = parents.data
    edge_into: Ints = edges.data
    other_edge: Ints = others[0].data
    other_source: Ints = others[1].data
    other_target: Ints = others[2].data
    next_rank: Flags = np.zeros(count, np.uint8).data  # by place: the best of the edges that it has yet to take
    reached: cython.int = 1
    listed: cython.int = 0
    allowed: cython.int
    untaken: cython.int
    at: cython.int
    edge: cython.int
    child: cython.int
    place[0], parent[0] = 0, -1
    with cython.nogil:
        for allowed in range(last_rank + 1):
            at = 0
            while at < reached:
                if next_rank[at] <= allowed:
                    untaken, next_rank[at] = next_rank[at], NO_RANK
                    for edge in range(starts[queue[at]], starts[queue[at] + 1]):
                        child = targets[edge]
                        if ranks[edge] > allowed:
                            next_rank[at] = min(next_rank[at], ranks[edge])
                        elif place[child] < 0:
                            place[child], queue[reached], parent[reached], edge_into[reached] = reached, child, at, edge
                            reached += 1
                        elif at and untaken <= ranks[edge] <= last_other_rank and parent[place[child]] != at:
                            other_edge[listed], other_source[listed], other_target[listed] = edge, at, place[child]
                            listed += 1
                at += 1
    nodes[reached:] = np.flatnonzero(places < 0)
    places[nodes[reached:]] = np.arange(reached, count)
    return ShortestPaths(
        reached=reached,
        place=places,
        node=nodes,
        parent=parents,
        edge_into=edges[1:reached],
        other_edge=others[0, :listed],
        other_source=others[1, :listed],
        other_target=others[2, :listed],
    )


def sole_owners(first_edge: Array, target: Array, is_followed: Array, is_part: Array) -> Array:
    """Return for each part the only other node that reaches it through parts alone, or a negative number.

    A node that is no part owns itself.
    """
    owners = np.where(is_part, UNOWNED, np.arange(len(is_part), dtype=np.int32)).astype(np.int32)
    starts: Ints = first_edge.data
    targets: Ints = target.data
    follows: Flags = is_followed.view(np.uint8).data
    parts: Flags = is_part.view(np.uint8).data
    owner: Ints = owners.data
    stack: Ints = np.empty(2 * len(owners) + 1, np.int32).data  # A part is visited when owned, and again when shared.
    depth: cython.longlong
    whole: cython.int
    node: cython.int
    edge: cython.int
    child: cython.int
    with cython.nogil:
        for whole in range(len(owner)):
            stack[0], depth = whole, 0 if parts[whole] else 1
            while depth:
                depth -= 1
                node = stack[depth]
                for edge in range(starts[node], starts[node + 1]):
                    child = targets[edge]
                    if follows[edge] and parts[child] and owner[child] != owner[node] and owner[child] != SHARED:
                        owner[child] = owner[node] if owner[child] == UNOWNED else SHARED
                        stack[depth] = child
                        depth += 1
    return owners
