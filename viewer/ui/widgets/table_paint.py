"""The delegate that draws a table's cells: names with their swatch and indentation, numbers, bars and sparklines."""

import re
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from viewer.data import units
from viewer.data.arrays import Array
from viewer.ui.parts import theme
from viewer.ui.parts.painting import Elide, block, write
from viewer.ui.widgets.table_model import Index, TableModel
from viewer.views.content import Colour

INDENT = 15
PADDING = 10
_QUALIFIED = re.compile(r"(\w+\.)+\w+'*(/\d+)?")  # Such a name is elided on the left, since its end says most.


class CellPainter(QStyledItemDelegate):
    def __init__(self, model: TableModel, indent: Callable[[int], float], *, compact: bool) -> None:
        super().__init__()
        self._model, self._indent, self._compact = model, indent, compact

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, position, section = self._model, index.row(), index.column()
        column, row = model.columns[section], model.source(position)
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        cell = QRectF(option.rect)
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
        elif column.is_text:
            write(painter, box, model.data(index), theme.font(12), "quiet")
        else:
            if column.bar and (width := min(model.fill(position, section), 1) * (box.width() + 3)) >= 1:
                block(
                    painter,
                    QRectF(box.right() + 4 - width, box.top() + 3, width, box.height() - 6),
                    f"{column.bar} bar",
                )
            value = column.values[row]
            role = "quiet" if not abs(value) > 0 or (self._compact and section > 1) else "text"
            role = ("worse" if value > 0 else "better") if column.verdict and abs(value) > 0 else role
            write(painter, box.adjusted(-6, 0, 0, 0), model.data(index), theme.font(), role, right=True)
        painter.restore()

    def _draw_name(self, painter: QPainter, box: QRectF, position: int, is_selected: bool) -> None:
        model, table = self._model, self._model.table
        head, row, names = model.head(position), model.source(position), model.columns[0]
        text = model.data(model.index(position, 0))
        if names.unit == "code":
            write(painter, box, text, theme.font(12, mono=True), "text", elide=Elide.ElideRight)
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
            block(painter, QRectF(box.left(), box.center().y() - 5, 10, 10), tint)
            box.setLeft(box.left() + 16)
        heading = bool(table.outline and table.outline.headed and not model.rows.depths[position])
        quiet = self._compact and tint in (None, "muted")
        elide = Elide.ElideLeft if _QUALIFIED.fullmatch(text[:400]) else Elide.ElideMiddle
        width = write(
            painter, box, text, theme.font(bold=is_selected or heading), "quiet" if quiet else "text", elide=elide
        )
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
