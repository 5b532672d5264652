"""Whole-column forms of what a line-by-line parser keeps in variables, such as "the last header seen".

A mask has a bool for each row. A row index of -1 means "no such row", which `pick` turns into a missing value.
"""

import numpy as np

from viewer.data.arrays import Array, pick, with_first, with_last


def latest(mask: Array) -> Array:
    """Return for each row the last true row at or before it; -1 if there is none."""
    return np.maximum.accumulate(np.where(mask, np.arange(len(mask)), -1))


def earliest(mask: Array) -> Array:
    """Return for each row the first true row at or after it; -1 if there is none."""
    from_end = latest(mask[::-1])[::-1]
    return np.where(from_end < 0, -1, len(mask) - 1 - from_end)


def pick_known(values: Array, rows: Array) -> Array:
    """Return the values at rows that are kept as floats, and NaN where the row is NaN."""
    return pick(values, np.nan_to_num(rows, nan=-1).astype(int))


def rows_of_ids(ids: Array, wanted: Array) -> Array:
    """Return for each wanted id the last row that has it; -1 if there is none."""
    order = np.argsort(ids, kind="stable")
    rows = pick(order, np.searchsorted(ids[order], wanted, "right") - 1, -1)
    return np.where(pick(ids, rows) == wanted, rows, -1)


def in_turns(first: Array | float, second: Array) -> Array:
    """Return a column with two rows for each of theirs, such as the size before and after each collection."""
    return np.column_stack(np.broadcast_arrays(first, second)).ravel()


def previous(values: Array, first: float = np.nan) -> Array:
    """Return for each row the value of the row before, and `first` for the first."""
    return with_first(first, values)[:-1]


def following(values: Array, last: float = np.nan) -> Array:
    """Return for each row the value of the row after, and `last` for the last."""
    return with_last(values, last)[1:]


def skipped_numbers(numbers: Array, first: float) -> Array:
    """Return how many are missing just before each of these rising numbers, which should count up from `first`."""
    return np.asarray(numbers - previous(numbers, first - 1) - 1)


def scatter(size: int, rows: Array, values: Array | float, missing: float = np.nan) -> Array:
    """Return a column that has these values at these rows, and `missing` elsewhere."""
    column = np.full(size, missing)
    column[rows] = values
    return column


def changes(values: Array) -> Array:
    """Return whether each row differs from the one before. The first does."""
    differs = np.ones(len(values), bool)
    differs[1:] = values[1:] != values[:-1]
    return differs


def running_sum(values: Array, restarts: Array) -> Array:
    """Return cumulative sums that start again wherever `restarts` is true, as it must be in the first row."""
    sums = np.cumsum(values)
    return np.asarray(sums - (sums - values)[latest(restarts)])


def any_by_group(groups: Array, mask: Array, size: int = 0) -> Array:
    """Return for each group whether it has a true row. `groups` numbers each row's group from 0."""
    return np.bincount(groups, mask, size) > 0


def rows_by_group(groups: Array) -> dict[int, Array]:
    """Return the rows of each group that has any, with the groups in rising order."""
    order = np.argsort(groups, kind="stable")
    distinct, starts = np.unique(groups[order], return_index=True)
    return dict(zip(distinct.tolist(), np.split(order, starts)[1:], strict=True))
