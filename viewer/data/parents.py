"""Trees that are given by each row's parent. A root's parent is -1."""

from collections.abc import Callable

import numpy as np

from viewer.data.arrays import Array


def path_to(parent: Array, row: int) -> list[int]:
    """The rows from the root down to this one."""
    rows = []
    while row >= 0:
        rows.append(int(row))
        row = parent[row]
    return rows[::-1]


def children_finder(parent: Array) -> Callable[[int], Array]:
    """Gives the children of any row, in their order; those of -1 are the roots."""
    order = np.argsort(parent, kind="stable")
    starts = np.append(0, np.cumsum(np.bincount(parent + 1, minlength=len(parent) + 1)))
    return lambda row: order[starts[row + 1] : starts[row + 2]]
