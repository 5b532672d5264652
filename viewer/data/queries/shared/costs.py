"""The columns that the tree and the tables share."""

import numpy as np

from viewer.data import units
from viewer.data.arrays import Array, ratio
from viewer.data.content import Column, Table
from viewer.data.index.about import about
from viewer.data.index.census import Census
from viewer.data.index.live import Live
from viewer.data.queries.shared.focus import Samples
from viewer.data.run import Run

WHOLE_RUN = "whole run"
_HELP = {
    "Peak live": "The most that was live at one census: who made what survives, not who holds it.",
    "Live": "What was live at the nearest census.",
    "Growth": "The last census less the first.",
    "Time": "Share of the time that was sampled.",
    "Allocated": "All that was ever allocated, however soon it died.",
    "Words": "All words ever allocated, however soon they died.",
    "Cells": "The number of allocations.",
    "Entries": "How often it was entered. Callees are never included.",
}


def live_columns(live: Live, found: Census, samples: Samples) -> list[Column]:
    if samples.moment:
        return [Column("Live", found.unit, live.at(samples.span.start), samples.heading, "live", help=_HELP["Live"])]
    peak = Column("Peak live", found.unit, live.peaks(samples.span), samples.heading, "live", help=_HELP["Peak live"])
    if len(found.times) == 1:
        return [peak]
    growth = Column("Growth", found.unit, live.growth(samples.span), samples.heading, signed=True, help=_HELP["Growth"])
    # Over a whole run that has drained again it is nil or negative, which would seem to deny a leak.
    growth.shown = samples.heading != WHOLE_RUN or found.totals[-1] >= found.totals.max() / 2
    return [peak, growth]


def time_columns(seconds: Array, whole: float, group: str) -> list[Column]:
    share = Column(
        "Time", "share", seconds / whole if whole else np.zeros(len(seconds)), group, "time", help=_HELP["Time"]
    )
    return [share, Column("Sampled time", "seconds", seconds, group, shown=False)]


def allocation_columns(run: Run, costs: dict[str, Array], group: str) -> list[Column]:
    """Bytes where they are known or assumed; words and cells where those were counted."""
    columns = []
    if "words" in costs:
        amounts, unit = about(run).sized(costs["words"], "words")
        costs = costs | {unit: amounts}
    if "bytes" in costs:
        columns.append(Column("Allocated", "bytes", costs["bytes"], group, "allocated", help=_HELP["Allocated"]))
    if "words" in costs:
        columns.append(
            Column("Words", "count", costs["words"], group, "allocated", shown=not columns, help=_HELP["Words"])
        )
    if "cells" in costs:
        columns.append(
            Column("Cells", "count", costs["cells"], group, None if columns else "allocated", help=_HELP["Cells"])
        )
    if "words" in costs and "cells" in costs:
        columns.append(Column("Words/cell", "ratio", ratio(costs["words"], costs["cells"]), group))
    return columns


def count_columns(costs: dict[str, Array], group: str) -> list[Column]:
    titles = {"entries": "Entries", "inner_entries": "Inner", "caf_entries": "CAFs"}
    return [
        Column(t, "count", costs[name], group, help=_HELP.get(t, "")) for name, t in titles.items() if name in costs
    ]


def own_and_inherited(own: list[Column], inherited: list[Column], show_own: bool) -> list[Column]:
    """One kind is shown, and both are exported, each under its own name."""
    for columns, suffix, shown in ((own, "own", show_own), (inherited, "with callees", not show_own)):
        for column in columns:
            column.qualifier, column.shown = suffix, column.shown and shown
    return own + inherited if show_own else inherited + own


def make_room(table: Table) -> None:
    """Words and cells, or a likeness, leave no room for growth, which is then only exported."""
    if (table.column("Words/cell") or table.column("Likeness")) and (growth := table.column("Growth")):
        growth.shown = False


def main_cost(columns: list[Column]) -> Column | None:
    """What the rows fall by: live memory if there is any, else allocation, else time."""
    with_bars = {column.bar: column for column in reversed(columns) if column.bar and column.shown}
    found = (with_bars[role] for role in ("live", "allocated", "time") if role in with_bars)
    return next((column for column in found if np.nansum(column.numbers) > 0), None)


def without_cost(columns: list[Column], count: int) -> Array:
    costly = np.zeros(count, bool)
    for column in columns:
        if column.bar and column.shown:
            costly |= column.numbers > 0
    return ~costly if costly.any() else costly


def row_tip(run: Run, table: Table, row: int, *heading: str | None) -> str:
    lines = [line for line in heading if line]
    lines += filter(None, [about(run).explain(table.columns[0].values[row] or "")])
    for column in table.columns:
        if not column.is_text and column.unit != "trend" and not np.isnan(column.values[row]):
            name = f"{column.title} ({column.qualifier})" if column.qualifier else column.title
            lines.append(f"{name}: {units.exact(column.values[row], column.unit_at(row))}")
    return "\n".join(lines)
