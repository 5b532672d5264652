"""The legend of a chart while the cursor is in it."""

from dataclasses import replace

import numpy as np

from viewer.data import units
from viewer.data.arrays import Array
from viewer.views.content.tables import Column, Table


def legend_at(legend: Table, when: str, figures: Column, total: float | None = None) -> Table:
    """Return the same rows with their figures at one moment, under a heading with that moment and their total."""
    names = replace(legend.columns[0], title=f"At {when}")
    heading = "" if total is None else units.brief(total, figures.unit)
    return replace(legend, columns=[names, replace(figures, title=heading)])


def stacked_legend_at(legend: Table, when: str, unit: str, by_name: dict[str, float]) -> Table:
    """Return `legend_at` for layers that add up. A row that is not among them is unknown."""
    names = legend.columns[0].values
    values: Array = np.array([by_name.get(names[row], np.nan) for row in range(len(legend))], float)
    return legend_at(legend, when, Column("size", "", unit, values), sum(by_name.values()))


def step_at(edges: Array, time: float) -> int:
    """Return the step between these edges that a time lies in, or else the nearest."""
    return min(max(int(np.searchsorted(edges, time)) - 1, 0), len(edges) - 2)
