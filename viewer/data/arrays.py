"""The NumPy arrays that pass between the layers, and small helpers for building them."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Key = TypeVar("Key", bound=Hashable)


def with_first(first: float | np.generic, values: ArrayLike) -> Array:
    """Return the values with one more before them."""
    return np.concatenate([[first], values])


def with_last(values: ArrayLike, last: float | np.generic) -> Array:
    """Return the values with one more after them."""
    return np.concatenate([values, [last]])


def sums_from_zero(amounts: ArrayLike) -> Array:
    """Return the sum of the amounts before each place, and then that of them all."""
    return with_first(0, np.cumsum(amounts))


def pick(values: ArrayLike, rows: ArrayLike, missing: float | np.generic = np.nan) -> Array:
    """Return the value in each of these rows, and `missing` for a row that is -1 or just past the last."""
    return np.asarray(with_last(values, missing)[np.asarray(rows)])


def sum_by(group: Array, amounts: ArrayLike, group_count: int = 0) -> Array:
    """Return the sum of the amounts in each group, for `group_count` groups or more. Group -1 is left out."""
    return _without_none(group, np.asarray(amounts), group_count).astype(float, copy=False)


def count_by(group: Array, group_count: int = 0) -> Array:
    """Return how many rows are in each group, for `group_count` groups or more. Group -1 is left out."""
    return _without_none(group, None, group_count)


def _without_none(group: Array, weights: Array | None, group_count: int) -> Array:
    # `bincount` takes no negative number, so -1 gets bin 0, which is then dropped. It would make this copy anyway.
    bins = np.add(group, 1, dtype=np.intp)
    return np.bincount(bins, weights, minlength=group_count + 1)[1:]


def spread(starts: Array, lengths: Array) -> Array:
    """Return all the indices of several ranges, one after the other."""
    before = np.cumsum(lengths) - lengths
    indices: Array = np.repeat(starts - before, lengths) + np.arange(int(lengths.sum()))
    return indices


def concatenated(parts: Sequence[Mapping[str, Array]]) -> dict[str, Array]:
    """Return the columns of several tables as one. There is at least one table, and all have the same columns."""
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def ratio(part: Array, whole: Array | float) -> Array:
    """Return part / whole, and NaN where the whole is not positive."""
    shares: Array = np.divide(part, whole, out=np.full(np.shape(part), np.nan), where=np.asarray(whole) > 0)
    return shares


def narrowed(values: Array) -> Array:
    """Return whole numbers that are not negative in the smallest type that holds them."""
    return values.astype(np.min_scalar_type(int(values.max(initial=0))))


def nearest(times: Array, time: float) -> int:
    """Return the index of the nearest of these sorted times."""
    after = int(np.searchsorted(times, time))
    before = after - 1
    if after == len(times):
        return before
    if after == 0:
        return after
    return before if time - times[before] <= times[after] - time else after


def between(times: Array, start: float, stop: float) -> slice:
    """Return the part of these sorted times that lies from `start` to `stop`, both included."""
    return slice(int(np.searchsorted(times, start)), int(np.searchsorted(times, stop, "right")))


def running_total(start: Array, stop: Array, amounts: Array) -> tuple[Array, Array]:
    """Return moments, and how much had accrued by each, of amounts that accrue evenly over intervals in time order."""
    if not len(start):
        return np.zeros(1), np.zeros(1)
    after = np.cumsum(amounts)
    moments = np.maximum.accumulate(np.column_stack([start, stop]).ravel())
    return moments, np.column_stack([after - amounts, after]).ravel()


class Interner(dict[Key, int], Generic[Key]):
    """A dict that numbers its keys from 0 as they are first looked up."""

    def __missing__(self, key: Key) -> int:
        self[key] = number = len(self)
        return number
