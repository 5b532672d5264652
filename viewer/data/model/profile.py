"""A profile: one source's rows of the table of costs, and the rule for choosing among profiles.

Several profiles may describe the same bytes, as when a runtime lists them by procedure, by type and by period.
Adding profiles up would count those bytes again and again, so whoever reads costs picks exactly one.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from viewer.data.array_types import Columns, Values

Measure = Literal["allocated", "time", "entries"]

#: What a cost can be attributed to. `type` holds ids from the store's strings; for `frame`, see lines.py.
DIMENSIONS = ("time", "period", "node", "frame", "procedure", "type", "thread")
#: The columns of each measure.
MEASURE_COLUMNS: dict[Measure, tuple[str, ...]] = {
    "allocated": ("bytes", "words", "objects", "temporaries"),
    "time": ("seconds", "ticks"),
    "entries": ("entries", "inner_entries", "caf_entries"),
}

_SAMPLE_COLUMNS = {"time", "node", "frame", "type", "thread", "bytes"}


@dataclass(eq=False)
class Profile:
    """An importer fills `rows`. The loader writes them, and keeps only `dimensions` and `columns`."""

    rows: Columns = field(default_factory=dict)  # equally long columns of private.costs; NaN is NULL
    track: int | None = None  # whose clock `time` is on
    estimated: bool = False
    complete: bool = True  # false if it lists only its largest rows
    id: int = -1
    dimensions: Sequence[str] = ()
    columns: Sequence[str] = ()  # the costs that it records
    process_track: int | None = None  # a track of its execution, if it has no times

    def describe(self) -> None:
        """Set `dimensions` and `columns` from the rows."""
        recorded = [name for name, values in self.rows.items() if _has_values(values)]
        self.dimensions = [name for name in DIMENSIONS if name in recorded]
        self.columns = [name for name in recorded if name not in DIMENSIONS]

    @property
    def table(self) -> str:
        """The private table that has its rows."""
        is_of_samples = "time" in self.dimensions and {*self.dimensions, *self.columns} <= _SAMPLE_COLUMNS
        return "allocation_samples" if is_of_samples else "costs"

    def records(self, measure: Measure) -> bool:
        return any(column in self.columns for column in MEASURE_COLUMNS[measure])

    def has(self, dimension: str) -> bool:
        """Return whether its costs can be told apart by a dimension. A node of the tree implies its procedure."""
        return dimension in self.dimensions or (dimension == "procedure" and "node" in self.dimensions)


def _has_values(column: Values) -> bool:
    return bool(len(column)) and (column.dtype.kind != "f" or not np.isnan(column).all())


def best_profile(profiles: Iterable[Profile], measure: Measure, by: str, wanted: Sequence[str] = ()) -> Profile | None:
    """Return the profile to read a measure from, grouped `by` a dimension.

    It has as many of the `wanted` dimensions as can be had, the earlier ones first. Beyond that the plainest wins,
    since a runtime's own count is exact where a finer split of it is estimated, sampled or cut short.
    """

    def rank(profile: Profile) -> tuple[list[bool], int, bool]:
        lacking = [not profile.has(dimension) for dimension in wanted]
        return lacking, len(profile.dimensions), by not in profile.dimensions

    return min((p for p in profiles if p.records(measure) and p.has(by)), key=rank, default=None)


def public_views(profiles: Sequence[Profile]) -> dict[str, list[Profile]]:
    """Return the profiles that each public SQL view shows."""

    def one_for_each_measure(by: str) -> list[Profile]:
        chosen: list[Profile] = []
        for measure in MEASURE_COLUMNS:
            profile = best_profile(profiles, measure, by)
            if profile and not any(set(profile.columns) & set(other.columns) for other in chosen):
                chosen.append(profile)
        return chosen

    def with_exactly(*dimensions: str) -> list[Profile]:
        return [profile for profile in profiles if tuple(profile.dimensions) == dimensions][:1]

    complete = [profile for profile in profiles if profile.complete and profile.records("allocated")]
    listed = [dimension for dimension in DIMENSIONS if dimension != "frame"]  # `allocations` has no column for it
    most_detailed = sorted(complete, key=lambda p: (-sum(map(p.has, listed)), not p.has("procedure")))
    return {
        "tree": one_for_each_measure("node"),
        "line_costs": one_for_each_measure("frame"),
        "procedure_allocations": with_exactly("procedure"),
        "type_allocations": with_exactly("type"),
        "periods": with_exactly("period"),
        "period_allocations": with_exactly("period", "procedure") + with_exactly("period", "type"),
        "allocations": most_detailed[:1],
    }
