"""Names for the NumPy arrays that pass between the layers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def spread(starts: Array, lengths: Array) -> Array:
    """All the indices of several ranges, one after the other."""
    before = np.cumsum(lengths) - lengths
    indices: Array = np.repeat(starts - before, lengths) + np.arange(int(lengths.sum()))
    return indices


def ratio(part: Array, whole: Array | float) -> Array:
    """part / whole, and unknown where the whole is not positive."""
    shares: Array = np.divide(part, whole, out=np.full(np.shape(part), np.nan), where=np.asarray(whole) > 0)
    return shares
