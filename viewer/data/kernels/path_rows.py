"""Puts millions of objects on the rows of their merged paths. All arrays are of 32-bit integers."""

from collections.abc import Callable

import cython
import numpy as np

from viewer.data.arrays import Array

if cython.compiled:
    Ints = cython.typedef(cython.int[::1])
    Table = cython.typedef(cython.int[:, ::1])
else:
    Ints = memoryview
    Table = memoryview

_SLOTS = cython.declare(cython.int, 4093)  # a prime


def rows_of_steps(steps: Array, object_count: int, row_after: Callable[[int, int], int]) -> Array:
    """Return each object's row, or -1; and one more -1, which stands for no object.

    `steps` has a line for each object on a path, holders first: the object, its holder, its field, type and name.
    `row_after` is given a holder's row and a line's number. It is asked once for each holder's row, field, type and
    name.
    """
    result = np.full(object_count + 1, -1, np.int32)
    row_of: Ints = result.data
    lines: Table = steps.data
    moves: dict[tuple[int, int, int, int], int] = {}
    # The latest moves, by a hash of their keys, since making a tuple for each object would take most of the time.
    recent: Table = np.full((_SLOTS, 5), -2, np.int32).data
    line: cython.int
    before: cython.longlong
    field: cython.longlong
    kind: cython.longlong
    name: cython.longlong
    slot: cython.int
    for line in range(len(steps)):
        before = row_of[lines[line, 1]] if lines[line, 1] >= 0 else -1
        field, kind, name = lines[line, 2], lines[line, 3], lines[line, 4]
        slot = (((before + 1) * 61 + field + 1) * 61 + (kind + 1) * 7 + name + 1) % _SLOTS
        is_recent: cython.bint = recent[slot, 0] == before and recent[slot, 1] == field
        if not (is_recent and recent[slot, 2] == kind and recent[slot, 3] == name):
            if (move := (before, field, kind, name)) not in moves:
                moves[move] = row_after(before, line)
            recent[slot, 0], recent[slot, 1], recent[slot, 2], recent[slot, 3] = before, field, kind, name
            recent[slot, 4] = moves[move]
        row_of[lines[line, 0]] = recent[slot, 4]
    return result
