"""A figure under a stable key, with what it is worth."""

from dataclasses import dataclass
from enum import StrEnum


class Quality(StrEnum):
    EXACT = "exact"
    ESTIMATED = "estimated"
    LOWER_BOUND = "lower_bound"


@dataclass(frozen=True)
class Metric:
    key: str
    value: float  # NaN if the selection holds nothing to take it from
    unit: str
    quality: Quality = Quality.EXACT
    why: str = ""  # it is not exact
    if_whole: "Metric | None" = None  # of a cut or damaged file: what it is worth for the part that was read


def by_key(*metrics: Metric | None) -> dict[str, Metric]:
    return {metric.key: metric for metric in metrics if metric}
