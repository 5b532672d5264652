"""A table's rows as a Qt model."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from viewer.ui.parts.text import tooltip
from viewer.ui.widgets.table_cells import FigureCell, NameCell, figure_cell, name_cell
from viewer.ui.widgets.table_rows import TableState, VisibleRows
from viewer.views.content.common import Target
from viewer.views.content.tables import Column, Table

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_TOP = QModelIndex()
_MOST_CELLS_COMPARED = 1000  # After much scrolling, painting the screen anew is quicker.


class TableModel(QAbstractTableModel):
    """The lines on screen. A *row* indexes the table, a *position* the lines, and a *section* the columns."""

    def __init__(self) -> None:
        super().__init__()
        self.rows = VisibleRows(Table([Column("", "", "text", [])]), TableState(), zero_cost=True)
        self.columns: list[Column] = []
        self._shape: object = None
        self._cells: dict[tuple[int, int], NameCell | FigureCell] = {}  # by position and section, once asked for
        self._longest_bars: dict[int, float] = {}

    @property
    def table(self) -> Table:
        return self.rows.table

    def show(self, rows: VisibleRows) -> None:
        """Take new rows. If they come in the same number under the same headings, only changed lines are repainted."""
        rows.lay_out()
        columns, before = rows.columns(), self._cells
        shape = len(rows.rows), rows.sort, [(c.key, c.title, c.unit, c.scope, bool(c.after)) for c in columns]
        is_reset = shape != self._shape or len(before) > _MOST_CELLS_COMPARED
        if is_reset:
            self.beginResetModel()
        self.rows, self.columns, self._shape = rows, columns, shape
        self._cells, self._longest_bars = {}, {}
        if is_reset:
            self.endResetModel()
            return
        for position in {place[0] for place, cell in before.items() if self.cell(*place) != cell}:
            self.dataChanged.emit(self.index(position, 0), self.index(position, len(columns) - 1))

    def head(self, position: int) -> int:
        """Return the first of the rows that are folded into a line."""
        return int(self.rows.rows[position])

    def source(self, position: int) -> int:
        """Return the table's row whose figures a line shows."""
        return self.rows.chain(self.head(position))[-1] if self.table.outline else self.head(position)

    def target(self, position: int) -> Target:
        return self.table.target(self.source(position))

    def cell(self, position: int, section: int) -> NameCell | FigureCell:
        if (cell := self._cells.get((position, section))) is None:
            if section == 0:
                cell = name_cell(self.rows, position)
            else:
                column, row = self.columns[section], self.source(position)
                cell = figure_cell(self.rows, column, row, longest_bar=self._longest_bar(section))
            self._cells[position, section] = cell
        return cell

    def _longest_bar(self, section: int) -> float:
        """Return the value whose bar fills a cell, which is the largest of the selected rows."""
        column = self.columns[section]
        if not (column.bar or column.unit == "bar") or column.fill is not None:
            return 1
        if section not in self._longest_bars:
            included = True if self.table.included is None else self.table.included
            self._longest_bars[section] = float(np.fmax.reduce(column.numbers, initial=0, where=included)) or 1
        return self._longest_bars[section]

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.rows.rows)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if not index.isValid():
            return None
        if role == Role.DisplayRole:
            column = self.columns[index.column()]
            return "" if column.is_drawing else column.text(self.source(index.row()))
        if role == Role.ToolTipRole:
            chain, column = self.rows.chain(self.head(index.row())), self.columns[index.column()]
            if column.is_text and index.column():
                return tooltip(self.data(index))
            callers = " › ".join(str(self.columns[0].values[row]) for row in chain[:-1])
            return tooltip("\n".join(filter(None, (callers, self.target(index.row()).tip or self.data(index)))))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or not 0 <= section < len(self.columns):
            return None
        if role == Role.ToolTipRole:
            return tooltip(self.columns[section].help)
        return self.columns[section].title if role == Role.DisplayRole else None
