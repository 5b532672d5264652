"""A long column that is built a block at a time."""

import numpy as np
from numpy.typing import DTypeLike

from viewer.data.arrays import Array


class GrowingArray:
    """It grows in place. A list of parts would take the memory twice when joined, and malloc would keep the parts'."""

    def __init__(self, kind: DTypeLike) -> None:
        self._kind, self._bytes = kind, bytearray()

    def extend(self, values: Array) -> None:
        self._bytes += np.ascontiguousarray(values, self._kind).data

    def prepend(self, values: Array) -> None:
        self._bytes[:0] = np.ascontiguousarray(values, self._kind).tobytes()

    def whole(self) -> Array:
        """Return the values, without a copy. Nothing can be added afterwards."""
        return np.frombuffer(self._bytes, self._kind)
