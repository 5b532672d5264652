"""The NumPy arrays that pass between the layers, and small helpers for building them."""

from collections.abc import Hashable
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Key = TypeVar("Key", bound=Hashable)


def spread(starts: Array, lengths: Array) -> Array:
    """Return all the indices of several ranges, one after the other."""
    before = np.cumsum(lengths) - lengths
    indices: Array = np.repeat(starts - before, lengths) + np.arange(int(lengths.sum()))
    return indices


def ratio(part: Array, whole: Array | float) -> Array:
    """Return part / whole, and NaN where the whole is not positive."""
    shares: Array = np.divide(part, whole, out=np.full(np.shape(part), np.nan), where=np.asarray(whole) > 0)
    return shares


class Interner(dict[Key, int], Generic[Key]):
    """A dict that numbers its keys from 0 as they are first looked up."""

    def __missing__(self, key: Key) -> int:
        self[key] = number = len(self)
        return number
