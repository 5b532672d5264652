"""Merge millions of frames into a tree with a node for each distinct path from a root."""

import cython
import numpy as np

from viewer.data.arrays import Array

if cython.compiled:  # noqa: SIM108
    Ints = cython.typedef(cython.int[::1])
else:
    Ints = memoryview

#: Odd numbers with well-mixed bits for the hash, small enough to keep it within 63 bits.
SPREAD_NODES = cython.declare(cython.longlong, 0x61C88647)
SPREAD_PROCEDURES = cython.declare(cython.longlong, 0x2545F491)


def merge_stacks(stacks: Array, depths: Array, bounds: Array, inlined: Array, most_nodes: int) -> tuple[Array, ...]:
    """Return each node's parent and procedure, parents first, and the node at which each stack ends.

    `stacks` are locations, outermost first, and `depths` says how many each stack has. Location `n` stands for the
    procedures `inlined[bounds[n] : bounds[n + 1]]`. All are 32-bit integers.
    """
    parent_array, procedure_array = np.empty(most_nodes, np.int32), np.empty(most_nodes, np.int32)
    end_array = np.empty(len(depths), np.int32)
    locations: Ints = stacks.data
    lengths: Ints = depths.data
    first_inlined: Ints = bounds.data
    procedures: Ints = inlined.data
    parent: Ints = parent_array.data
    procedure: Ints = procedure_array.data
    ends: Ints = end_array.data
    # A node's first child comes right after it, unless that was added later. Any other child is in a hash table,
    # which so needs only one entry for each stack.
    table: Ints = np.full(2 << len(depths).bit_length(), -1, np.int32).data
    mask: cython.longlong = len(table) - 1
    count: cython.int = 0
    start: cython.longlong = 0
    stack: cython.int
    at: cython.longlong
    frame: cython.int
    node: cython.int
    called: cython.int
    slot: cython.longlong
    is_new: cython.bint
    with cython.nogil:
        for stack in range(len(lengths)):
            node, is_new = -1, False
            for at in range(start, start + lengths[stack]):
                for frame in range(first_inlined[locations[at]], first_inlined[locations[at] + 1]):
                    called = procedures[frame]
                    if not is_new:
                        if node + 1 < count and parent[node + 1] == node and procedure[node + 1] == called:
                            node += 1
                            continue
                        slot = ((node + 1) * SPREAD_NODES + called * SPREAD_PROCEDURES) >> 8 & mask
                        while table[slot] >= 0 and (parent[table[slot]] != node or procedure[table[slot]] != called):
                            slot = (slot + 1) & mask
                        if table[slot] >= 0:
                            node = table[slot]
                            continue
                        table[slot], is_new = count, True
                    parent[count], procedure[count] = node, called
                    node = count
                    count += 1
            ends[stack] = node
            start += lengths[stack]
    return parent_array[:count], procedure_array[:count], end_array
