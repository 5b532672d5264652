"""The columns of live memory, time, allocation and entries, which the tree and the tables share."""

from collections.abc import Mapping

import numpy as np

from viewer.data import units
from viewer.data.analysis.bounds import RowBounds
from viewer.data.analysis.live.by_row import LiveSizes
from viewer.data.analysis.live.census import Census
from viewer.data.analysis.live.focus import Samples
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.selection import MAIN_MEASURES, MainMeasure, Scope
from viewer.data.analysis.stacks.costs import CostColumns
from viewer.data.arrays import Array, ratio
from viewer.data.run import Run
from viewer.views.content.tables import Column, Table
from viewer.views.glossary import GLOSSARY

PART_LABELS = {"self": "self", "total": "total, with callees"}
#: The title and the help of each column.
_WORDS = {
    "peak_live": ("Peak live", GLOSSARY["peak live"] + " It says who made that, and not who holds it."),
    "live_size": ("Live", "What was live at the nearest census."),
    "growth": ("Growth", GLOSSARY["growth"]),
    "time": ("Time", "Share of the time that was sampled."),
    "sampled_time": ("Sampled time", ""),
    "allocated": ("Allocated", GLOSSARY["allocated"]),
    "allocated_words": ("Words", "All words ever allocated, however soon they died."),
    "allocated_objects": ("Cells", "The number of allocations."),
    "temporaries": ("Temporary", "The allocations that were freed before anything else was allocated or freed."),
    "words_per_object": ("Words/cell", ""),
    "entries": ("{entries}", "How often it was called. Its callees' calls are never included."),
    "inner_entries": ("Inner", ""),
    "caf_entries": ("CAFs", ""),
}
_COST_OF_COLUMN = {"allocated": "bytes", "allocated_words": "words", "allocated_objects": "objects"}


def _column(key: str, unit: str, values: Array, scope: Scope, bar: str | None = None, *, shown: bool = True) -> Column:
    return Column(
        key, _WORDS[key][0], unit, values, scope, bar, shown=shown, help=_WORDS[key][1], signed=key == "growth"
    )


def in_runtime_words(run: Run, columns: list[Column]) -> None:
    """Put the runtime's own words into the titles and the help of these columns."""
    about = metadata(run)
    terms = {"census": about.term("census"), "entries": units.sentence_case(about.term("entries"))}
    for column in (column for column in columns if _WORDS.get(column.key) == (column.title, column.help)):
        column.title, column.help = column.title.format(**terms), column.help.replace("census", terms["census"])
        if column.key == "allocated_objects":
            column.title = units.sentence_case(about.term("cells"))


def live_at_moment(sizes: Array, unit: str, scope: Scope) -> Column:
    return _column("live_size", unit, sizes, scope, "live")


def live_columns(live: LiveSizes, recorded: Census, samples: Samples, *, of_many_bands: bool = False) -> list[Column]:
    """Return the size at a moment, or else the peak and the growth. A row `of_many_bands` may hide any number."""
    span, scope = samples.span, samples.scope._replace(estimated=bool(recorded.sampling_step))
    cutoffs = np.where(recorded.cutoffs > 0, np.inf, 0) if of_many_bands else recorded.cutoffs

    def column(key: str, bounds: RowBounds, bar: str | None = None, *, shown: bool = True) -> Column:
        made = _column(key, recorded.unit, bounds.low, scope, bar, shown=shown)
        made.set_bounds(bounds)
        return made

    if scope.kind == "moment":
        return [column("live_size", live.bounds_at(span.start, cutoffs), "live")]
    peak = column("peak_live", live.bounds_of_peaks(span, cutoffs), "live")
    if len(recorded.times) == 1:
        return [peak]
    # Over a whole run that has drained again, growth is nil or negative, which would seem to deny a leak.
    drained = scope.kind == "run" and recorded.totals[-1] < recorded.totals.max() / 2
    return [peak, column("growth", live.bounds_of_growth(span, cutoffs), shown=not drained)]


def cost_columns(
    costs: CostColumns, scope: Scope, whole: dict[str, float], bounds: Mapping[str, RowBounds] | None = None
) -> list[Column]:
    """Return the columns of any measure. Bytes are shown where they are known or assumed, and else words."""
    columns = []
    if "seconds" in costs:
        share = np.fmax(ratio(costs["seconds"], whole["seconds"]), 0)  # unknown counts as none
        columns.append(_column("time", "share", share, scope, "time"))
        columns.append(_column("sampled_time", "seconds", costs["seconds"], scope, shown=False))
    if "bytes" in costs:
        columns.append(_column("allocated", "bytes", costs["bytes"], scope, "allocated"))
    if "words" in costs:
        columns.append(_column("allocated_words", "count", costs["words"], scope, "allocated", shown=not columns))
    if "objects" in costs:
        columns.append(_column("allocated_objects", "count", costs["objects"], scope, None if columns else "allocated"))
    if "temporaries" in costs:
        columns.append(_column("temporaries", "count", costs["temporaries"], scope))
    if "words" in costs and "objects" in costs:
        columns.append(_column("words_per_object", "ratio", ratio(costs["words"], costs["objects"]), scope))
    for column in columns:
        if bounds and column.key in _COST_OF_COLUMN:
            column.set_bounds(bounds[_COST_OF_COLUMN[column.key]])
    return columns + [_column(key, "count", costs[key], scope) for key in costs if key.endswith("entries")]


def self_and_total(self_columns: list[Column], total_columns: list[Column], show_self: bool) -> list[Column]:
    """Return both kinds, of which one is shown, and both are exported."""
    for column in self_columns:
        column.part, column.shown = "self", column.shown and show_self
    for column in total_columns:
        column.part, column.shown = "total", column.shown and not show_self
    return self_columns + total_columns if show_self else total_columns + self_columns


def hide_growth_if_crowded(table: Table) -> None:
    """Words and cells, or a correlation, leave no room for growth, which is then only exported."""
    if (table.column("words_per_object") or table.column("correlation")) and (growth := table.column("growth")):
        growth.shown = False


def main_cost(columns: list[Column], measure: MainMeasure | None = None) -> Column | None:
    """Return what the rows fall by: the measure if it is there, else live memory, allocation or time."""
    with_bars = {column.bar: column for column in reversed(columns) if column.bar and column.shown}
    candidates = (with_bars[role] for role in (measure or "live", *MAIN_MEASURES) if role in with_bars)
    return next((column for column in candidates if (column.numbers > 0).any()), None)


def sort_key(columns: list[Column], measure: MainMeasure | None = None) -> str | None:
    return column.key if (column := main_cost(columns, measure)) else None


def zero_cost_rows(columns: list[Column], count: int) -> Array:
    """Return the rows with nothing in any bar. If all are so, none is hidden."""
    costly = np.zeros(count, bool)
    for column in columns:
        if column.bar and column.shown:
            costly |= column.numbers > 0
    return ~costly if costly.any() else costly


def row_tip(run: Run, table: Table, row: int, *heading: str | None) -> str:
    """Return a row's tooltip: the heading's lines, what the glossary says of its name, and every exact figure."""
    lines = list(filter(None, (*heading, metadata(run).explain(table.columns[0].values[row] or ""))))
    for column in table.columns:
        name = f"{column.title} ({PART_LABELS[column.part]})" if column.part else column.title
        if limits := column.limits(row):
            low, high = (units.exact(limit, column.unit) for limit in limits)
            between = f"from {low} to {high}" if np.isfinite(limits).all() else "unknown"
            lines.append(f"{name}: {between}, since only the largest rows were recorded")
        elif not column.is_text and not column.is_drawing and not np.isnan(column.values[row]):
            lines.append(f"{name}: {units.exact(column.values[row], column.unit_at(row))}")
    return "\n".join(lines)
