"""The delegate that draws a table's cells: names with their swatch and indentation, numbers, bars and sparklines."""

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

INDENT = 15
PADDING = 10
_BAR_HEIGHT = 3
AFTER_WIDTH = 32  # for the small print after a number, which also takes the padding


class CellPainter(QStyledItemDelegate):
    def __init__(self, view: QTableView, model: TableModel, indent: Callable[[int], float], *, compact: bool) -> None:
        super().__init__()
        self._view, self._model, self._indent, self._compact = view, model, indent, compact

    @property
    def _font_size(self) -> int:
        return 12 if self._compact else 13

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, position, section = self._model, index.row(), index.column()
        column, row = model.columns[section], model.source(position)
        selected = bool(option.state & QStyle.StateFlag.State_Selected) or model.table.also_selected(row)
        cell = QRectF(option.rect)
        if position > self._view.rowAt(0) and cell.bottom() > self._view.viewport().height():
            return  # A row is shown whole or not at all.
        painter.save()
        if selected:
            painter.fillRect(cell, theme.colour("selected"))
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(QRectF(0, cell.top(), 3, cell.height()), theme.colour("accent"))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        box = cell.adjusted(PADDING if section == 0 else 6, 0, -PADDING, 0)
        if section == 0:
            self._draw_name(painter, box, position, row == model.table.selected)
        elif column.unit == "trend":
            self._draw_trend(painter, box.adjusted(4, 4, 0, -4), column.values[row], model.table.colour(row))
        elif column.unit == "bar":
            length = model.fill(position, section) * box.width()
            block(painter, QRectF(box.left(), box.center().y() - 5, max(length, 1) if length else 0, 10), "ranked", 2)
        elif column.is_text:
            write(painter, box, model.data(index), theme.font(12), "quiet")
        else:
            self._draw_number(painter, box, position, section)
        painter.restore()

    def _draw_number(self, painter: QPainter, box: QRectF, position: int, section: int) -> None:
        """Draw a number, and under its digits its bar. That of the column which ranks the rows stands out."""
        model = self._model
        column, row, sort = model.columns[section], model.source(position), model.rows.sort
        if column.after:
            box.setRight(box.right() - AFTER_WIDTH)
        if column.under:
            box.setBottom(box.bottom() - 11)
            under = QRectF(box.left() - 6, box.bottom() - 4, box.width() + 6, 13)
            write(painter, under, column.under[row], theme.font(10), "quiet", right=True)
        elif column.bar and (length := min(model.fill(position, section), 1) * box.width()) >= 1:
            bar = QRectF(box.right() - length, box.bottom() - _BAR_HEIGHT - 1, length, _BAR_HEIGHT)
            is_ranking = sort and sort[0] == column.key
            block(painter, bar, "better" if row == column.best else "ranked" if is_ranking else "bar", _BAR_HEIGHT / 2)
        is_quiet = not abs(column.values[row]) > 0 or (self._compact and section > 1) or model.table.dimmed(row)
        role = column.judgement(row) or ("quiet" if is_quiet else "text")
        digits = box.adjusted(-6, 0, 0, 0 if self._compact else -2)
        write(painter, digits, column.text(row), theme.font(self._font_size, bold=row == column.best), role, right=True)
        if column.after:
            after = QRectF(digits.right() + 4, digits.top() + 1, AFTER_WIDTH + PADDING, digits.height())
            write(painter, after, column.after[row], theme.font(11), "quiet")

    def _draw_name(self, painter: QPainter, box: QRectF, position: int, is_selected: bool) -> None:
        model, table = self._model, self._model.table
        head, row, names = model.head(position), model.source(position), model.columns[0]
        text = model.data(model.index(position, 0))
        box.setBottom(box.bottom() - (0 if self._compact else 2))  # in line with the digits over their bars
        if names.unit == "code":
            write(painter, box, text, theme.font(12, mono=True), "text")
            return
        if table.outline:
            box.setLeft(self._indent(position))
            if len(model.rows.children(row)):
                self._draw_arrow(painter, QPointF(box.left() + 5, box.center().y()), head in model.rows.state.expanded)
            box.setLeft(box.left() + INDENT + 1)
        if len(chain := model.rows.chain(head)) > 1:
            folded = f"{units.printable(names.values[head] or '')[:24]} +{len(chain) - 2} ›"
            if QFontMetricsF(theme.font(11)).horizontalAdvance(folded + text) + 80 > box.width():
                folded = f"+{len(chain) - 1} ›"
            width = QFontMetricsF(theme.font(11)).horizontalAdvance(folded)
            block(painter, QRectF(box.left(), box.top() + 3, width + 10, box.height() - 6), "track", 4)
            write(painter, QRectF(box.left() + 5, box.top(), width, box.height()), folded, theme.font(11), "quiet")
            box.setLeft(box.left() + width + 16)
        if (tint := table.colour(row)) is not None:
            swatch(painter, box, tint)
        box.setLeft(box.left() + SWATCH_WIDTH * table.has_swatches)
        heading = bool(table.outline and table.outline.headed and not model.rows.depths[position])
        quiet = self._compact and (tint in (None, "muted") or isinstance(tint, Pale))
        font = theme.font(self._font_size, bold=is_selected or heading)
        width = write_name(painter, box, text, font, "quiet" if quiet else "text")
        if (detail := table.detail(row)) and box.width() - width > 50:
            write(painter, box.adjusted(width + 8, 1, 6, 0), units.printable(detail), theme.font(11), "quiet")

    @staticmethod
    def _draw_arrow(painter: QPainter, at: QPointF, expanded: bool) -> None:
        corners = ((-3.5, -2), (3.5, -2), (0, 3)) if expanded else ((-2, -3.5), (-2, 3.5), (3, 0))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour("quiet"))
        painter.drawPolygon([at + QPointF(*corner) for corner in corners])

    @staticmethod
    def _draw_trend(painter: QPainter, box: QRectF, values: Array | None, tint: Colour | None) -> None:
        if values is None or not values.max() > 0:
            return
        tint = "other" if tint is None else tint
        if len(values) > 64:
            values = np.maximum.reduceat(values, np.arange(0, len(values), 2))
        xs, ys = np.linspace(box.left(), box.right(), len(values)), box.bottom() - values / values.max() * box.height()
        line = list(map(QPointF, xs.tolist(), ys.tolist()))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.faded(tint, 0.22))
        painter.drawPolygon(QPolygonF([box.bottomLeft(), *line, box.bottomRight()]))
        painter.setPen(QPen(theme.colour(tint), 1))
        painter.drawPolyline(line)
