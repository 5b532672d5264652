"""Walks over a graph of millions of nodes.

Node 0 is the root. The edges of node `n` are those from `first_edge[n]` up to `first_edge[n + 1]`, and each leads to
its `target`. Both arrays are of 32-bit integers, and the caller has checked that they stay inside the graph.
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

NO_RANK = cython.declare(cython.int, 255)
UNOWNED = cython.declare(cython.int, -1)
SHARED = cython.declare(cython.int, -2)


def shortest_paths(first_edge: Array, target: Array, rank: Array, last_rank: cython.int) -> tuple[Array, Array, Array]:
    """Search breadth first. Return the nodes as they are reached, and by node the one before it and the edge between.

    The search goes as far as the edges of rank 0 lead, then also takes those of rank 1, and so on up to `last_rank`.
    The root, and a node that is not reached, have -1 before them.
    """
    count = len(first_edge) - 1
    order, parents, edges = np.zeros(count, np.int32), np.full(count, -1, np.int32), np.full(count, -1, np.int32)
    starts: Ints = first_edge.data
    targets: Ints = target.data
    ranks: Flags = rank.data
    queue: Ints = order.data
    parent: Ints = parents.data
    edge_to: Ints = edges.data
    next_rank: Flags = np.zeros(count, np.uint8).data  # by place in the queue: the best of the edges it has yet to take
    reached: cython.int = 1
    node: cython.int
    allowed: cython.int
    at: cython.int
    edge: cython.int
    child: cython.int
    with cython.nogil:
        for allowed in range(last_rank + 1):
            at = 0
            while at < reached:
                if next_rank[at] <= allowed:
                    node, next_rank[at] = queue[at], NO_RANK
                    for edge in range(starts[node], starts[node + 1]):
                        child = targets[edge]
                        if ranks[edge] > allowed:
                            next_rank[at] = min(next_rank[at], ranks[edge])
                        elif child and parent[child] < 0:
                            parent[child], edge_to[child], queue[reached] = node, edge, child
                            reached += 1
                at += 1
    return order[:reached], parents, edges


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
