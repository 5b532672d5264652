"""The widget for any `Table`, flat or a tree. A *row* indexes the table, and a *position* the lines on screen."""

import io
from collections import defaultdict

import numpy as np
from PySide6.QtCore import QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QInputEvent, QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QHeaderView, QTableView

from viewer.data.analysis.selection import Change, Selection
from viewer.export.tables import write_csv
from viewer.ui.widgets.column_widths import ColumnWidths
from viewer.ui.widgets.menus import is_adding, show_confidential, target_menu
from viewer.ui.widgets.table_heading import SCROLL_BAR, Heading
from viewer.ui.widgets.table_model import TableModel
from viewer.ui.widgets.table_paint import INDENT, PADDING, CellPainter
from viewer.ui.widgets.table_rows import TableState, VisibleRows
from viewer.views.content import Content
from viewer.views.content.common import Target
from viewer.views.content.tables import Table

ROW_HEIGHT = 22
_COMPACT_ROW_HEIGHT, _ROOMY_ROW_HEIGHT, _TWO_LINE_ROW_HEIGHT = 17, 27, 34
_ROOM_FOR_A_NAME = 150


def _row_height(table: Table) -> int:
    if any(column.under for column in table.columns):
        return _TWO_LINE_ROW_HEIGHT
    return _ROOMY_ROW_HEIGHT if any(column.after for column in table.columns) else ROW_HEIGHT


class TableView(QTableView):
    """A view that shows one table after another, and keeps for each view's name how the user arranged it."""

    proposed = Signal(object)
    export_asked = Signal()
    editor_asked = Signal(object)

    def __init__(self, name: str, *, compact: bool = False) -> None:
        super().__init__()
        self.arrangements: dict[str, TableState] = defaultdict(TableState)
        self.lines = TableModel()
        self.widths = ColumnWidths(self.lines, compact=compact)
        self._compact, self._fitting, self._dropped_levels = compact, False, 0
        self._kept_in_view: tuple[int, int] | None = None  # a position, and the one that was at the top
        self.setModel(self.lines)
        self.setAccessibleName(name)
        self._painter = CellPainter(self, self.lines, self._indent, compact=compact)
        self.setItemDelegate(self._painter)
        self.heading = Heading(self.lines, self, compact=compact)
        self.setHorizontalHeader(self.heading)
        self.heading.columns_chosen.connect(self._rearrange)
        self.horizontalHeader().sectionClicked.connect(self.sort_by)
        self.horizontalHeader().sectionResized.connect(self._remember_width)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(10)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(_COMPACT_ROW_HEIGHT if compact else ROW_HEIGHT)
        self.verticalScrollBar().valueChanged.connect(self._keep_names_in_view)
        self.verticalScrollBar().actionTriggered.connect(lambda: setattr(self, "_kept_in_view", None))
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setMinimumHeight(10 if compact else 40)

    def show_for(self, content: Content, selection: Selection) -> None:
        """Show a view's table. A new measure ranks it anew, and folded frames make it another tree."""
        assert content.table is not None
        state, shape = self.arrangements[content.view], (selection.folding, content.table.numbering)
        if state.measure != selection.measure:
            state.sort, state.measure = None, selection.measure
        if state.shape not in (None, shape):
            state.expanded, state.unfolded = set(), set()
        state.shape, context = shape, (selection.search, selection.drill, selection.measure, shape, content.title)
        self.show_table(content.view, content.table, zero_cost=selection.display.zero_rows, context=context)

    def show_table(self, view: str, table: Table, *, zero_cost: bool = False, context: object = None) -> None:
        """Show a table, keeping the scroll position. When `context` changes, a tree opens again on its heaviest row."""
        same = view == self.widths.view and context == self.arrangements[view].revealed
        old = self.lines.table
        scrolled = self.verticalScrollBar().value() if same else 0
        current = self.lines.head(self.currentIndex().row()) if same and self.currentIndex().isValid() else None
        self.widths.view, state = view, self.arrangements[view]
        rows, to_reveal = VisibleRows(table, state, zero_cost=zero_cost), None
        if table.outline and table.outline.headed:
            state.expanded |= set(table.outline.children(-1).tolist())
        elif table.outline and table.outline.opened and (state.revealed != context or not state.expanded):
            to_reveal, *_ = map(rows.reveal, table.outline.opened)
        state.revealed = context
        selection_moved = not same or table.selected != old.selected
        selected = None
        if table.selected is not None:
            selected = rows.reveal(table.selected) if selection_moved else self._line_of(rows, table.selected)
        self._kept_in_view = self._kept_in_view if same else None
        if not self._compact and _row_height(table) != self.verticalHeader().defaultSectionSize():
            self.verticalHeader().setDefaultSectionSize(_row_height(table))
        self.lines.show(rows)
        self.selectionModel().clear()
        self._fit()
        self.verticalScrollBar().setValue(scrolled)
        if (position := rows.position(current) if current is not None else None) is not None:
            self._put_cursor(position, select=False)
        if selected is not None and (position := rows.position(selected)) is not None:
            self._put_cursor(position, select=True)
            to_reveal = selected if selection_moved else None
        if to_reveal is not None and (position := rows.position(to_reveal)) is not None:
            self._bring_into_view(position, scrolled)
        self._keep_names_in_view()

    @staticmethod
    def _line_of(rows: VisibleRows, row: int) -> int:
        """Return the row whose line shows `row`, without opening a branch that the user has closed."""
        expanded = set(rows.state.expanded)
        line = rows.reveal(row)
        rows.state.expanded &= expanded
        return line

    def natural_height(self, most_rows: int) -> int:
        return (
            self.horizontalHeader().sizeHint().height()
            + self.verticalHeader().defaultSectionSize() * min(self.lines.rowCount(), most_rows)
            + 2
        )

    def copy(self) -> None:
        """Copy the selected rows, or else all that are shown, as tab-separated text."""
        ranges = self.selectionModel().selection()
        blocks = [ranges.at(index) for index in range(ranges.count())]
        selected = {position for block in blocks for position in range(block.top(), block.bottom() + 1)}
        positions = sorted(selected) or range(self.lines.rowCount())
        rows = [self.lines.source(position) for position in positions]
        write_csv(text := io.StringIO(), self.lines.table, np.array(rows, int), "\t")
        QApplication.clipboard().setText(text.getvalue())

    def _put_cursor(self, position: int, *, select: bool) -> None:
        flag = QItemSelectionModel.SelectionFlag
        self.setAutoScroll(False)
        self.selectionModel().setCurrentIndex(
            self.lines.index(position, 0), flag.ClearAndSelect | flag.Rows if select else flag.NoUpdate
        )
        self.setAutoScroll(True)

    def _bring_into_view(self, position: int, first: int) -> None:
        """Scroll from the row `first` as little as it takes, so that the callers above stay in view."""
        self._kept_in_view, room = (position, first), max(self.viewport().height() // self.rowHeight(position), 1)
        if not first <= position < first + room:
            near = self.lines.table.outline and first < position < first + 2 * room
            first = position - room + 2 if near else position - room // 2
        elif not self.lines.table.sortable and position > first + room // 2:  # Source is read on both sides.
            first = position - room // 2
        self.verticalScrollBar().setValue(min(first, position))

    def _indent(self, position: int) -> float:
        return (
            self.columnViewportPosition(0)
            + PADDING
            + INDENT * max(int(self.lines.rows.depths[position]) - self._dropped_levels, 0)
        )

    def _keep_names_in_view(self) -> None:
        """Drop leading levels of indentation where the rows on screen are too deep for their names to fit."""
        first = max(self.rowAt(0), 0)
        depths = self.lines.rows.depths[first : first + self.viewport().height() // ROW_HEIGHT + 1]
        levels_that_fit = max((self.columnWidth(0) - _ROOM_FOR_A_NAME) // INDENT, 3)
        shift = max(int(depths.max(initial=0)) - levels_that_fit, 0)
        if shift != self._dropped_levels:
            self._dropped_levels = shift
            self.viewport().update()

    def _fit(self) -> None:
        self._fitting = True
        for section, width in enumerate(self.widths.within(self.contentsRect().width() - SCROLL_BAR)):
            self.setColumnHidden(section, not width)
            self.setColumnWidth(section, width)
        self.updateGeometries()
        self._fitting = False

    def _remember_width(self, section: int, _old: int, width: int) -> None:
        if section and not self._fitting and self.horizontalHeader().underMouse():
            self.widths.remember(self.lines.columns[section], width)

    def _rearrange(self, row: int | None = None) -> None:
        scrolled, self._kept_in_view = self.verticalScrollBar().value(), None
        if row is None and self.currentIndex().isValid():
            row = self.lines.head(self.currentIndex().row())
        self.lines.show(self.lines.rows)
        self._fit()
        self.verticalScrollBar().setValue(scrolled)
        self._highlight_selected()
        if row is not None and (position := self.lines.rows.position(row)) is not None:
            self._put_cursor(position, select=False)
        self._keep_names_in_view()

    def _highlight_selected(self) -> None:
        self.clearSelection()
        selected, rows = self.lines.table.selected, self.lines.rows
        if selected is not None and (position := rows.position(self._line_of(rows, selected))) is not None:
            self._put_cursor(position, select=True)

    def sort_by(self, section: int) -> None:
        column, sort = self.lines.columns[section], self.lines.rows.sort
        descending = not sort[1] if sort and sort[0] == column.key else self.lines.table.falls_by(column)
        self.lines.rows.state.sort = column.key, descending
        self._rearrange()
        self.scrollToTop()

    def toggle(self, position: int) -> None:
        self.lines.rows.state.expanded ^= {row := self.lines.head(position)}
        self._rearrange(row)

    def _unfold(self, position: int) -> None:
        self.lines.rows.unfold(row := self.lines.head(position))
        self._rearrange(row)

    def _propose(self, change: Change | None) -> None:
        if change:
            self.proposed.emit(change)

    def _open(self, target: Target, otherwise: Change | None = None) -> None:
        if target.source:
            self.editor_asked.emit(target.source)
        elif target.confidential and not target.open:
            show_confidential(self, target.confidential())
        else:
            self._propose(target.open or otherwise)

    def _handles_tree_click(self, event: QMouseEvent) -> bool:
        position = self.rowAt(int(event.position().y()))
        if position < 0 or not self.lines.table.outline or event.button() != Qt.MouseButton.LeftButton:
            return False
        offset = event.position().x() - self._indent(position)
        tag_start, tag_end = self._painter.tag_span(position)
        if -4 <= offset < INDENT and len(self.lines.rows.children(self.lines.source(position))):
            self.toggle(position)
        elif tag_start <= event.position().x() < tag_end:
            self._unfold(position)
        else:
            return False
        return True

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton or self._handles_tree_click(event):
            return
        super().mousePressEvent(event)
        position = self.rowAt(int(event.position().y()))
        if position >= 0 and event.button() == Qt.MouseButton.LeftButton:
            self._select(position, event)

    def _select(self, position: int, event: QInputEvent) -> None:
        target = self.lines.target(position)
        self._propose(target.add if is_adding(event) else target.click)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        position = self.rowAt(int(event.position().y()))
        if not self._handles_tree_click(event) and position >= 0:
            self._open(self.lines.target(position))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        position, key, rows = self.currentIndex().row(), event.key(), self.lines.rows
        if position >= 0 and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            target = self.lines.target(position)
            if key == Qt.Key.Key_Space:
                self._select(position, event)
            else:
                self._open(target, target.click)
            return
        if position >= 0 and self.lines.table.outline and key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            row = self.lines.head(position)
            is_open = row in rows.state.expanded and len(rows.children(self.lines.source(position))) > 0
            if key == Qt.Key.Key_Right and len(rows.chain(row)) > 1:
                self._unfold(position)
            elif is_open == (key == Qt.Key.Key_Left) and len(rows.children(self.lines.source(position))):
                self.toggle(position)
            elif key == Qt.Key.Key_Left and len(
                above := np.flatnonzero(rows.depths[:position] < rows.depths[position])
            ):
                self.selectRow(int(above[-1]))
                self._propose(self.lines.target(int(above[-1])).click)
            return
        super().keyPressEvent(event)
        if (moved_to := self.currentIndex().row()) != position:
            target = self.lines.target(moved_to)
            self._propose(target.add if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else target.click)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_key = event.reason() == QContextMenuEvent.Reason.Keyboard
        position = self.currentIndex().row() if by_key else self.rowAt(event.pos().y())
        target = self.lines.target(position) if position >= 0 else None
        menu = target_menu(
            self, target, self.proposed.emit, {"Copy Rows": self.copy, "Export…": self.export_asked.emit}
        )
        if not self._compact:
            menu.addAction("Choose Columns…", self.heading.open_menu)
        if target and target.source:
            menu.addAction("Open in Editor", lambda: self._open(target))
        if target and (read_text := target.confidential):
            menu.addAction("Show Text", lambda: show_confidential(self, read_text()))
        if position >= 0 and len(self.lines.rows.chain(self.lines.head(position))) > 1:
            menu.addAction("Unfold Callers", lambda: self._unfold(position))
        if position >= 0 and not self.selectionModel().isRowSelected(position):
            self._put_cursor(position, select=True)  # only for as long as the menu is open
            menu.destroyed.connect(self._highlight_selected)
        menu.popup(event.globalPos())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if not self._fitting:
            self._fit()
            self._keep_names_in_view()
        # The row that was brought into view stays there while the panes settle.
        if self._kept_in_view and self._kept_in_view[0] < self.lines.rowCount():
            self._bring_into_view(*self._kept_in_view)
