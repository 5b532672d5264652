"""The header of a table."""

from functools import partial

from PySide6.QtCore import QEvent, QLineF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFontMetricsF, QHelpEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QTableView, QToolTip

from viewer.data import units
from viewer.data.findings.next_step import Advice
from viewer.ui.parts import theme
from viewer.ui.parts.painting import info_mark, write
from viewer.ui.parts.text import caption, tooltip
from viewer.ui.parts.widgets import flat_button
from viewer.ui.widgets.table_model import TableModel
from viewer.ui.widgets.table_paint import AFTER_WIDTH, PADDING
from viewer.views.content.tables import Column, scope_label

SCROLL_BAR = 9  # The columns leave it room even while there is none, so that they stay where they are.
_BUTTON_WIDTH = 10


class Heading(QHeaderView):
    """Draws the columns' titles, and over them their scope and the first words of a caveat. Its menu picks columns."""

    columns_chosen = Signal()

    def __init__(self, model: TableModel, parent: QTableView, *, compact: bool) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self._model, self._view, self._compact = model, parent, compact
        self.caveat: Advice | None = None
        self.setSectionsClickable(not compact)
        self.setMinimumSectionSize(30)
        self.menu_button = flat_button("⋮", self.open_menu, "Choose the columns")
        self.menu_button.setParent(self)
        self.menu_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The keyboard has the rows' context menu.
        self.menu_button.setStyleSheet("padding: 0; border: none")
        self.menu_button.setVisible(not compact)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        right = self._view.contentsRect().width() - SCROLL_BAR
        self.menu_button.setGeometry(right - _BUTTON_WIDTH, self.height() - 21, _BUTTON_WIDTH, 19)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not self._compact:
            self._menu().popup(event.globalPos())

    def open_menu(self) -> None:
        self._menu().popup(self.mapToGlobal(self.menu_button.geometry().bottomLeft()))

    def _menu(self) -> QMenu:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        on_screen = {column.key for column in self._model.columns}
        for column in self._model.rows.offered[1:]:
            if column.title:
                action = menu.addAction(caption(column.title))
                action.setCheckable(True)
                action.setChecked(column.key in on_screen)
                action.toggled.connect(partial(self._choose, column))
        return menu

    def _choose(self, column: Column, is_wanted: bool) -> None:
        self._model.rows.choose(column, is_wanted)
        self.columns_chosen.emit()

    def sizeHint(self) -> QSize:
        return QSize(0, 21 if self._compact else 31)  # A scope or a caveat that comes or goes moves no row.

    def show_caveat(self, caveat: Advice | None) -> None:
        if caveat == self.caveat:
            return
        self.caveat = caveat
        self.setAccessibleDescription(caveat.in_one_line if caveat else "")
        self.viewport().update()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.caveat and self.logicalIndexAt(event.pos()) == 0:
            QToolTip.showText(event.globalPos(), tooltip(self.caveat.in_one_line), self)
            return True
        return super().viewportEvent(event)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        columns, cell = self._model.columns, QRectF(rect)
        if section >= len(columns):
            return
        column, sort = columns[section], self._model.rows.sort
        painter.save()
        painter.fillRect(cell, theme.colour("card"))
        if not self._compact:
            painter.setPen(theme.colour("border"))
            painter.drawLine(QLineF(cell.left(), cell.bottom() - 1, cell.right(), cell.bottom() - 1))
        box = QRectF(cell.left() + (PADDING if section == 0 else 6 * column.is_text), cell.bottom() - 20, 0, 19)
        box.setRight(cell.right() - PADDING)
        arrow = (" ▾" if sort[1] else " ▴") if sort and sort[0] == column.key else ""
        if column.after:  # The title stands over the numbers, as far as it has room to.
            spare = box.width() - QFontMetricsF(theme.font(12)).horizontalAdvance(column.title + arrow) - 1
            box.setRight(box.right() - min(AFTER_WIDTH, max(spare, 0)))
        if len(columns) == 2 and not columns[1].title:  # A legend's heading may run on over its untitled values.
            painter.setClipRect(cell)
            column, box = columns[0], QRectF(PADDING, box.top(), self.width() - 2 * PADDING, box.height())
        if column.title:
            write(
                painter,
                box,
                units.printable(column.title) + arrow,
                theme.font(12),
                "quiet",
                right=not column.is_text,
            )
        if self.caveat and section == 0:
            lead = units.printable(self.caveat.text.partition(":")[0])
            info_mark(painter, line := QRectF(box.left(), cell.top(), box.width(), 13), "text")
            write(painter, line.adjusted(16, 0, 0, 0), lead, theme.font(11), "text")
        if column.scope:
            self._draw_scope(painter, cell, section)
        elif section == 0 and len(columns) > 1 and columns[1].scope:
            self._draw_scope(painter, cell, 1)
        painter.restore()

    def _is_in_view(self, section: int) -> bool:
        return self.sectionViewportPosition(section) + self.sectionSize(section) <= self.viewport().width()

    def _draw_scope(self, painter: QPainter, cell: QRectF, section: int) -> None:
        """Draw this section's part of the label and the line over the columns that share its scope."""
        columns, first, last = self._model.columns, section, section
        scope = columns[section].scope
        while first > 0 and columns[first - 1].scope == scope:
            first -= 1
        while last + 1 < len(columns) and columns[last + 1].scope == scope and self._is_in_view(last + 1):
            last += 1
        left = self.sectionViewportPosition(first) + 8
        right = self.sectionViewportPosition(last) + self.sectionSize(last) - PADDING
        narrowed = scope is not None and scope.kind in ("range", "moment", "nearest", "overlap")
        painter.setClipRect(cell)
        text, font = scope_label(scope), theme.font(10)
        width = QFontMetricsF(font).horizontalAdvance(text)
        start = min((left + right - width) / 2, right - width)
        # Words that are longer than their columns run on over the names, where those are the neighbour.
        start = max(start, left - 8 if first > 1 else self.sectionSize(0) * 0.7)
        write(
            painter, QRectF(start, cell.top() - 1, right - start + 8, 13), text, font, "accent" if narrowed else "quiet"
        )
        painter.setPen(theme.faded("accent", 0.45) if narrowed else theme.colour("muted"))
        painter.drawLine(QLineF(left, cell.top() + 12, right, cell.top() + 12))
