"""Draws a table's cells: names with their swatch and indentation, numbers, bars and sparklines."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from viewer.data import units
from viewer.data.arrays import Array
from viewer.ui.parts import theme
from viewer.ui.parts.painting import SWATCH_WIDTH, block, swatch, write, write_name
from viewer.ui.widgets.table_model import Index, TableModel
from viewer.views.content.common import Colour, Pale
from viewer.views.content.tables import Column

# Sizes are in pixels.
INDENT = 15  # for each level of a tree
PADDING = 10  # before a name, and after every cell
AFTER_WIDTH = 32  # for the small print after a number, which also takes the padding
_GAP = 6  # before every cell but the name
_FOCUS_MARK = 3
_UNDER_HEIGHT = 11  # for the small print under a number
_BAR_HEIGHT = 10  # in a column that has only bars
_TAG_PADDING = 5
_ROOM_BESIDE_A_TAG = 80  # A tag drops its caller's name unless the line has this much to spare.
_NARROWEST_DETAIL = 50

_LETTERS_IN_A_TAG = 24
_MOST_TREND_POINTS = 64
_OPEN_ARROW = QPolygonF([QPointF(-3.5, -2), QPointF(3.5, -2), QPointF(0, 3)])
_CLOSED_ARROW = QPolygonF([QPointF(-2, -3.5), QPointF(-2, 3.5), QPointF(3, 0)])


class CellPainter(QStyledItemDelegate):
    """The delegate of a `TableView`. A *row* indexes the table, and a *position* the lines on screen."""

    def __init__(self, view: QTableView, model: TableModel, indent: Callable[[int], float], *, compact: bool) -> None:
        """`indent` returns the x at which a position's arrow starts. A `compact` table is a legend."""
        super().__init__()
        self._view = view
        self._model = model
        self._indent = indent
        self._compact = compact
        self._font_size = 12 if compact else 13

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        position = index.row()
        cell = QRectF(option.rect)
        if cell.bottom() > self._view.viewport().height() and position > self._view.rowAt(0):
            return  # A row is shown whole or not at all.
        painter.save()
        self._draw_background(painter, cell, position, option.state)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if index.column() == 0:
            self._draw_first_cell(painter, cell.adjusted(PADDING, 0, -PADDING, 0), position)
        else:
            self._draw_other_cell(painter, cell.adjusted(_GAP, 0, -PADDING, 0), position, index.column())
        painter.restore()

    def _draw_background(self, painter: QPainter, cell: QRectF, position: int, state: QStyle.StateFlag) -> None:
        row = self._model.source(position)
        if state & QStyle.StateFlag.State_Selected or self._model.table.also_selected(row):
            painter.fillRect(cell, theme.colour("selected"))
        if state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(QRectF(0, cell.top(), _FOCUS_MARK, cell.height()), theme.colour("accent"))

    def _draw_first_cell(self, painter: QPainter, box: QRectF, position: int) -> None:
        """Draw, from the left, an arrow, a tag of folded callers, a swatch and the name. Each takes room from `box`."""
        table = self._model.table
        row = self._model.source(position)
        names = self._model.columns[0]
        name = names.text(row)
        if names.unit == "code":
            write(painter, box, name, theme.font(12, mono=True), "text")
            return

        if table.outline:
            box.setLeft(self._indent(position))
            if len(self._model.rows.children(row)):
                _draw_arrow(painter, box, is_open=self._model.head(position) in self._model.rows.state.expanded)
            box.setLeft(box.left() + INDENT + 1)
        if tag := self._tag(position, name, box.width()):
            box.setLeft(_draw_tag(painter, box, tag) + _GAP)
        if table.has_swatches:
            if (colour := table.colour(row)) is not None:
                swatch(painter, box, colour)
            box.setLeft(box.left() + SWATCH_WIDTH)

        font = theme.font(self._font_size, bold=row == table.selected or self._is_heading(position))
        name_width = write_name(painter, box, name, font, self._name_ink(row))
        if box.width() - name_width > _NARROWEST_DETAIL and (detail := table.detail(row)):
            after_the_name = box.adjusted(name_width + 8, 1, _GAP, 0)
            write(painter, after_the_name, units.printable(detail), theme.font(11), "quiet")

    def _tag(self, position: int, name: str, room: float) -> str:
        """Return the words for the callers that are folded into a line, or "" if there are none."""
        *callers, _ = self._model.rows.chain(self._model.head(position))
        if not callers:
            return ""
        outermost = units.printable(self._model.columns[0].values[callers[0]] or "")
        with_name = f"{outermost[:_LETTERS_IN_A_TAG]} +{len(callers) - 1} ›"
        needed = QFontMetricsF(theme.font(11)).horizontalAdvance(with_name + name) + _ROOM_BESIDE_A_TAG
        return with_name if needed <= room else f"+{len(callers)} ›"

    def _is_heading(self, position: int) -> bool:
        outline = self._model.table.outline
        return bool(outline and outline.headed and self._model.rows.depths[position] == 0)

    def _name_ink(self, row: int) -> Colour:
        """Return the colour of a name. In a legend only those of bands in full colour are dark."""
        if not self._compact:
            return "text"
        colour = self._model.table.colour(row)
        return "quiet" if colour in (None, "muted") or isinstance(colour, Pale) else "text"

    def _draw_other_cell(self, painter: QPainter, box: QRectF, position: int, section: int) -> None:
        column = self._model.columns[section]
        row = self._model.source(position)
        if column.unit == "trend":
            _draw_trend(painter, box.adjusted(4, 4, 0, -4), column.values[row], self._model.table.colour(row))
        elif column.unit == "bar":
            _draw_lone_bar(painter, box, self._model.fill(position, section))
        elif column.is_text:
            write(painter, box, column.text(row), theme.font(12), "quiet")
        else:
            self._draw_number(painter, box, position, section)

    def _draw_number(self, painter: QPainter, box: QRectF, position: int, section: int) -> None:
        """Draw a number, with its small print after or under it, and its bar behind it."""
        column = self._model.columns[section]
        row = self._model.source(position)
        if column.after:
            box.setRight(box.right() - AFTER_WIDTH)
        if column.under:
            box.setBottom(box.bottom() - _UNDER_HEIGHT)
            under = QRectF(box.left() - _GAP, box.bottom() - 4, box.width() + _GAP, 13)
            write(painter, under, column.under[row], theme.font(10), "quiet", right=True)
        elif column.bar:
            _draw_bar_behind(painter, box, self._model.fill(position, section), self._bar_colour(column, row))

        digits = box.adjusted(-_GAP, 0, 0, 0)
        font = theme.font(self._font_size, bold=row == column.best)
        write(painter, digits, column.text(row), font, self._number_ink(section, row), right=True)
        if column.after:
            after = QRectF(digits.right() + 4, digits.top() + 1, AFTER_WIDTH + PADDING, digits.height())
            write(painter, after, column.after[row], theme.font(11), "quiet")

    def _bar_colour(self, column: Column, row: int) -> Colour:
        """Return the fill of a bar. Those of the column that ranks the rows stand out."""
        if row == column.best:
            return "best fill"
        sort = self._model.rows.sort
        return "fill" if sort is None or sort[0] == column.key else "faint fill"

    def _number_ink(self, section: int, row: int) -> Colour:
        column = self._model.columns[section]
        if judgement := column.judgement(row):
            return judgement
        is_zero_or_unknown = not abs(column.values[row]) > 0
        is_for_reference = self._compact and section > 1  # such as the run's figure beside the range's
        return "quiet" if is_zero_or_unknown or is_for_reference or self._model.table.dimmed(row) else "text"


def _draw_arrow(painter: QPainter, box: QRectF, *, is_open: bool) -> None:
    arrow = _OPEN_ARROW if is_open else _CLOSED_ARROW
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour("quiet"))
    painter.drawPolygon(arrow.translated(box.left() + 5, box.center().y()))


def _draw_tag(painter: QPainter, box: QRectF, text: str) -> float:
    """Draw a tag at the start of a box, and return the x at which it ends."""
    width = QFontMetricsF(theme.font(11)).horizontalAdvance(text) + 2 * _TAG_PADDING
    tag = QRectF(box.left(), box.top() + 3, width, box.height() - 6)
    block(painter, tag, "track", radius=4)
    write(painter, tag.adjusted(_TAG_PADDING, -3, -_TAG_PADDING, 3), text, theme.font(11), "quiet")
    return tag.right()


def _draw_bar_behind(painter: QPainter, digits: QRectF, share: float, colour: Colour) -> None:
    """Fill a share of a cell from the right, where its digits are."""
    bar = digits.adjusted(-2, 2, PADDING - 4, -2)
    length = min(share, 1) * bar.width()
    if length >= 1:
        bar.setLeft(bar.right() - length)
        painter.fillRect(bar, theme.colour(colour))


def _draw_lone_bar(painter: QPainter, box: QRectF, share: float) -> None:
    if share > 0:
        length = max(share * box.width(), 1)
        block(painter, QRectF(box.left(), box.center().y() - _BAR_HEIGHT / 2, length, _BAR_HEIGHT), "ranked", radius=2)


def _draw_trend(painter: QPainter, box: QRectF, values: Array | None, colour: Colour | None) -> None:
    """Draw a sparkline whose highest value reaches the top of the box."""
    if values is None or not values.max() > 0:
        return
    if colour is None:
        colour = "other"
    if len(values) > _MOST_TREND_POINTS:
        values = np.maximum.reduceat(values, np.arange(0, len(values), 2))
    xs = np.linspace(box.left(), box.right(), len(values))
    ys = box.bottom() - values / values.max() * box.height()
    line = list(map(QPointF, xs.tolist(), ys.tolist()))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.faded(colour, 0.22))
    painter.drawPolygon(QPolygonF([box.bottomLeft(), *line, box.bottomRight()]))
    painter.setPen(QPen(theme.colour(colour), 1))
    painter.drawPolyline(line)
