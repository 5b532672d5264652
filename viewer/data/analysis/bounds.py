"""Figures that are known only to lie between two limits, as those of the rows that a list of the largest leaves out."""

from dataclasses import dataclass

import numpy as np

from viewer.data.array_types import Amounts, Mask, Sizes


@dataclass(frozen=True)
class RowBounds:
    """The least and the most that each row can be. The two are equal where it is known."""

    low: Amounts
    high: Amounts

    @staticmethod
    def exactly(values: Amounts) -> "RowBounds":
        return RowBounds(values, values)

    @staticmethod
    def joined(parts: list["RowBounds"]) -> "RowBounds":
        """Return the rows of all parts, one after the other."""
        return RowBounds(np.concatenate([part.low for part in parts]), np.concatenate([part.high for part in parts]))

    @staticmethod
    def of_listed(sizes: Sizes, cutoff: float) -> "RowBounds":
        """Return the bounds of a list in which a size of 0 means only that the row is no larger than the cutoff."""
        return RowBounds(sizes, np.where(sizes > 0, sizes, cutoff) if cutoff else sizes)

    @property
    def are_all_known(self) -> bool:
        return self.low is self.high or bool(self.is_known.all())

    @property
    def is_known(self) -> Mask:
        return np.asarray(self.low == self.high)

    @property
    def sure_values(self) -> Amounts:
        """The bound that is nearer to 0, which each row is sure to reach. NaN where 0 is only one possibility."""
        if self.are_all_known:
            return self.low
        may_be_nothing = (self.low <= 0) & (self.high >= 0) & ~self.is_known
        return np.where(may_be_nothing, np.nan, np.where(self.low > 0, self.low, self.high))

    def __sub__(self, other: "RowBounds") -> "RowBounds":
        if self.are_all_known and other.are_all_known:
            return RowBounds.exactly(self.low - other.low)
        return RowBounds(self.low - other.high, self.high - other.low)
