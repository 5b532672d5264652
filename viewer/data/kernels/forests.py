"""Sums and searches in a forest of millions of nodes, which may be one long chain.

A forest is each node's `parent`, as 32-bit integers. A parent comes before its children, and a root has -1.
"""

import cython
import numpy as np

from viewer.data.arrays import Array

if cython.compiled:
    Ints = cython.typedef(cython.int[::1])
    Longs = cython.typedef(cython.longlong[::1])
    Flags = cython.typedef(cython.uchar[::1])
else:
    Flags = memoryview
    Ints = memoryview
    Longs = memoryview


def subtree_sums(parent: Array, values: Array) -> Array:
    """Return each node's value with those of all its descendants."""
    result = values.astype(np.int64)
    parents: Ints = parent.data
    sums: Longs = result.data
    node: cython.int
    with cython.nogil:
        for node in range(len(parents) - 1, -1, -1):
            if parents[node] >= 0:
                sums[parents[node]] += sums[node]
    return result


def nearest_marked(parent: Array, is_marked: Array) -> Array:
    """Return each node itself if it is marked, or else its nearest marked ancestor, or -1."""
    result = is_marked.astype(np.int32)
    parents: Ints = parent.data
    nearest: Ints = result.data
    node: cython.int
    with cython.nogil:
        for node in range(len(parents)):
            if nearest[node]:
                nearest[node] = node
            else:
                nearest[node] = nearest[parents[node]] if parents[node] >= 0 else -1
    return result


def preorder(parent: Array) -> tuple[Array, Array]:
    """Return the place of each node in preorder, and the number of nodes in its subtree."""
    result, subtree = np.zeros(len(parent), np.int32), subtree_sums(parent, np.ones(len(parent), np.int8))
    parents: Ints = parent.data
    sizes: Longs = subtree.data
    place: Ints = result.data
    next_free: Ints = np.zeros(len(parent) + 1, np.int32).data  # under each node, after that among the roots
    node: cython.int
    with cython.nogil:
        for node in range(len(parents)):
            place[node] = next_free[parents[node] + 1]
            next_free[parents[node] + 1] += sizes[node]
            next_free[node + 1] = place[node] + 1
    return result, subtree


def outermost_of_groups(parent: Array, group: Array) -> Array:
    """Return which nodes have no ancestor in their own group. Those of group -1 are in none, and are not returned."""
    places, subtree = preorder(parent)
    nodes, result = np.zeros(len(parent), np.int32), np.zeros(len(parent), np.uint8)
    place_of: Ints = places.data
    in_preorder: Ints = nodes.data
    sizes: Longs = subtree.data
    groups: Ints = group.data
    is_outermost: Flags = result.data
    covered_until: Longs = np.zeros(group.max(initial=0) + 1, np.int64).data
    place: cython.int
    node: cython.int
    with cython.nogil:
        for node in range(len(place_of)):
            in_preorder[place_of[node]] = node
        for place in range(len(in_preorder)):
            node = in_preorder[place]
            if groups[node] >= 0 and place >= covered_until[groups[node]]:
                is_outermost[node], covered_until[groups[node]] = 1, place + sizes[node]
    return result.view(bool)
