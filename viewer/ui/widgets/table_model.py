"""A table's rows as a Qt model."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from viewer.ui.parts.text import tooltip
from viewer.ui.widgets.table_rows import TableState, VisibleRows
from viewer.views.content.common import Target
from viewer.views.content.tables import Column, Table

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_TOP = QModelIndex()


class TableModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows = VisibleRows(Table([Column("", "", "text", [])]), TableState(), zero_cost=True)
        self.columns: list[Column] = []
        self._largest: dict[int, float] = {}

    @property
    def table(self) -> Table:
        return self.rows.table

    def show(self, rows: VisibleRows) -> None:
        self.beginResetModel()
        self.rows, self._largest = rows, {}
        self.columns = rows.columns()
        rows.lay_out()
        self.endResetModel()

    def head(self, position: int) -> int:
        """Return the first of the rows that are folded into a line."""
        return int(self.rows.rows[position])

    def source(self, position: int) -> int:
        """Return the table's row whose figures a line shows."""
        return self.rows.chain(self.head(position))[-1] if self.table.outline else self.head(position)

    def target(self, position: int) -> Target:
        return self.table.target(self.source(position))

    def fill(self, position: int, section: int) -> float:
        """Return the length of a cell's bar, from 0 to 1."""
        column, row = self.columns[section], self.source(position)
        if column.fill is not None:
            return float(np.nan_to_num(column.fill[row]))
        if section not in self._largest:
            values = column.numbers if self.table.included is None else column.numbers[self.table.included]
            self._largest[section] = float(np.fmax.reduce(values, initial=0)) or 1
        return float(np.nan_to_num(column.values[row])) / self._largest[section]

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
