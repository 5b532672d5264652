"""A figure under a stable key, with what it is worth."""

from dataclasses import dataclass
from enum import StrEnum


class Quality(StrEnum):
    """How a figure stands to the true value."""

    EXACT = "exact"
    ESTIMATED = "estimated"
    LOWER_BOUND = "lower_bound"  # can be over a budget, but never within it
    UPPER_BOUND = "upper_bound"  # can be within a budget, but never over it

    @property
    def is_bound(self) -> bool:
        return self in (Quality.LOWER_BOUND, Quality.UPPER_BOUND)


@dataclass(frozen=True)
class Metric:
    """One figure of a run, such as the longest pause, and how far it can be trusted."""

    key: str
    value: float  # NaN if the selection holds nothing to take it from
    unit: str
    quality: Quality = Quality.EXACT
    why: str = ""  # it is not exact
    if_whole: "Metric | None" = None  # of a cut or damaged file: what it is worth for the part that was read
    at_least: float = 0  # of an upper bound: what the true value is known to reach


def by_key(*metrics: Metric | None) -> dict[str, Metric]:
    return {metric.key: metric for metric in metrics if metric}
