"""What a line-by-line parser keeps in variables, done on whole columns."""

import numpy as np

from viewer.data.arrays import Array


def latest(marks: Array) -> Array:
    """For each row, the last marked row at or before it; -1 if there is none."""
    return np.maximum.accumulate(np.where(marks, np.arange(len(marks)), -1))


def earliest(marks: Array) -> Array:
    """For each row, the first marked row at or after it; -1 if there is none."""
    found = latest(marks[::-1])[::-1]
    return np.where(found < 0, -1, len(marks) - 1 - found)


def pick(values: Array, rows: Array, missing: float = np.nan) -> Array:
    """The values at these rows, and `missing` where the row is -1."""
    picked: Array = np.append(values, missing)[rows]
    return picked


def previous(values: Array, first: float = np.nan) -> Array:
    return np.append(first, values)[:-1]


def placed(size: int, rows: Array, values: Array | float, missing: float = np.nan) -> Array:
    """A column that has these values at these rows."""
    column = np.full(size, missing)
    column[rows] = values
    return column


def changes(values: Array) -> Array:
    """Whether each row starts a stretch of equal values."""
    starts = np.ones(len(values), bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def running_sum(values: Array, restarts: Array) -> Array:
    """Sums that start again at each marked row. The first row is marked."""
    sums = np.cumsum(values)
    within: Array = sums - (sums - values)[latest(restarts)]
    return within


def any_in(groups: Array, marks: Array, size: int = 0) -> Array:
    """Whether each group, numbered from 0, has a marked row."""
    return np.bincount(groups, marks, size) > 0
