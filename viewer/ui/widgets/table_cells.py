"""All that a table's cells show, as plain values. Two equal cells look the same, so only others are painted again."""

import math
from typing import Literal, NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.arrays import Array
from viewer.ui.widgets.table_rows import VisibleRows
from viewer.views.content.common import Colour
from viewer.views.content.tables import Column

_MOST_TREND_POINTS = 64


class NameCell(NamedTuple):
    """The first cell of a line."""

    text: str
    is_lit: bool  # It stands for the selected subject.
    is_bold: bool
    detail: str
    colour: Colour | None
    has_swatch_room: bool
    depth: int | None  # in a tree
    branch: Literal["open", "closed"] | None
    folded_callers: int
    outermost_caller: str


class FigureCell(NamedTuple):
    """Any other cell: a number, a text, a bar or a sparkline."""

    text: str
    is_lit: bool
    ink: Colour = "quiet"
    is_best: bool = False
    bar: float = 0  # its length, from 0 to 1
    after: str | None = None
    under: str | None = None
    trend: tuple[float, ...] = ()  # heights from 0 to 1
    trend_colour: Colour = "other"


def name_cell(lines: VisibleRows, position: int) -> NameCell:
    table, names = lines.table, lines.offered[0]
    head = int(lines.rows[position])
    *callers, row = lines.chain(head)
    depth = int(lines.depths[position]) if table.outline else None
    is_heading = bool(table.outline and table.outline.headed and depth == 0)
    branch: Literal["open", "closed"] | None = None
    if table.outline and len(lines.children(row)):
        branch = "open" if head in lines.state.expanded else "closed"
    return NameCell(
        text=names.text(row),
        is_lit=table.also_selected(row),
        is_bold=row == table.selected or is_heading,
        detail=units.printable(table.detail(row) or ""),
        colour=table.colour(row),
        has_swatch_room=table.has_swatches,
        depth=depth,
        branch=branch,
        folded_callers=len(callers),
        outermost_caller=units.printable(names.values[callers[0]] or "") if callers else "",
    )


def figure_cell(lines: VisibleRows, column: Column, row: int, *, longest_bar: float) -> FigureCell:
    """`longest_bar` is the value whose bar fills the cell."""
    table, is_lit = lines.table, lines.table.also_selected(row)
    if column.unit == "trend":
        colour = table.colour(row)
        heights = _heights(column.values[row])
        return FigureCell("", is_lit, trend=heights, trend_colour="other" if colour is None else colour)
    if column.unit == "bar":
        return FigureCell("", is_lit, bar=_bar(column, row, longest_bar))
    if column.is_text:
        return FigureCell(column.text(row), is_lit)
    is_zero_or_unknown = not abs(column.values[row]) > 0
    return FigureCell(
        text=column.text(row),
        is_lit=is_lit,
        ink=column.judgement(row) or ("quiet" if is_zero_or_unknown or table.dimmed(row) else "text"),
        is_best=row == column.best,
        bar=_bar(column, row, longest_bar) if column.bar else 0,
        after=column.after[row] if column.after else None,
        under=column.under[row] if column.under else None,
    )


def _bar(column: Column, row: int, longest: float) -> float:
    share = float(column.values[row] / longest if column.fill is None else column.fill[row])
    return 0 if math.isnan(share) else min(max(share, 0), 1)


def _heights(values: Array | None) -> tuple[float, ...]:
    if values is None or not (highest := values.max()) > 0:
        return ()
    if len(values) > _MOST_TREND_POINTS:
        values = np.maximum.reduceat(values, np.arange(0, len(values), 2))
    return tuple((values / highest).tolist())
