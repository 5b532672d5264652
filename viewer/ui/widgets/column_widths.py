"""The widths of a table's columns: what their cells need, or what the user dragged them to."""

import re

import numpy as np
from PySide6.QtGui import QFontMetrics

from viewer.export.headers import column_name
from viewer.ui.parts import settings, theme
from viewer.ui.widgets.table_model import TableModel
from viewer.ui.widgets.table_paint import PADDING
from viewer.views.content import Column

_NARROWEST_NAME = 170
_ROOMY_NAME = 420
_ROWS_MEASURED = 12
_WIDEST = 320  # unless there is room to spare
_WIDEST_DRAGGED = 4000
_TREND = 112


class ColumnWidths:
    def __init__(self, lines: TableModel, *, compact: bool) -> None:
        self._lines, self._compact = lines, compact
        self._dragged: dict[str, int] = {}
        self.view = ""

    def remember(self, column: Column, width: int) -> None:
        self._dragged[self._key(column)] = width
        settings.store().setValue(self._key(column), width)

    def natural(self) -> int:
        """Return the width at which the table is comfortable to read."""
        table = self._lines.table
        deep = table.outline and not table.outline.headed and len(table) > 9
        names = 600 if table.columns[0].unit == "code" else 330 if deep else 220
        return names + sum(self._user_width(column) or self._needed(column) for column in self._lines.columns[1:])

    def within(self, room: int) -> list[int]:
        """Return the widths that fill `room` pixels. The names get what the other columns leave."""
        columns = self._lines.columns[1:]
        needed = [self._user_width(column) or self._needed(column) for column in columns]
        listing = self._lines.table.columns[0].unit == "code"
        surplus = 0 if self._compact or listing else max(room - sum(needed) - _ROOMY_NAME, 0)
        extra = min(surplus // (2 * len(columns) or 1), 40)  # A wide pane gives its bars more room too.
        widths = [self._user_width(column) or width + extra for column, width in zip(columns, needed, strict=True)]
        if cut := [at for at, column in enumerate(columns) if needed[at] == _WIDEST and not self._user_width(column)]:
            spare = room - sum(widths) - max(self._needed(self._lines.columns[0]), _NARROWEST_NAME)
            for at in cut:
                widths[at] += max(spare, 0) // len(cut)
        return [max(room - sum(widths), 40 if self._compact else _NARROWEST_NAME), *widths]

    def _key(self, column: Column) -> str:
        return f"columns/{self.view}/{column_name(column)}"

    def _user_width(self, column: Column) -> int:
        """Return the width that the user set, or 0."""
        if self._key(column) not in self._dragged:
            stored = "" if self._compact else settings.text(self._key(column))
            is_usable = re.fullmatch("[0-9]{1,4}", stored) and int(stored) <= _WIDEST_DRAGGED
            self._dragged[self._key(column)] = int(stored) if is_usable else 0
        return self._dragged[self._key(column)]

    def _needed(self, column: Column) -> int:
        if column.unit == "trend":
            return _TREND
        rows = [self._lines.source(position) for position in range(min(self._lines.rowCount(), _ROWS_MEASURED))]
        if not column.is_text and len(column.values):
            step = len(column.values) // 50_000 + 1
            rows.append(int(np.nan_to_num(column.numbers[::step]).argmax()) * step)
        cells = max((QFontMetrics(theme.font()).horizontalAdvance(column.text(row)[:200]) for row in rows), default=0)
        title = QFontMetrics(theme.font(12)).horizontalAdvance(column.title + ("" if self._compact else " ▾")) - 8
        least = 56 if self._compact else 84 if column.bar else 70
        return max(min(max(cells, title) + (PADDING + 4 if self._compact else 2 * PADDING), _WIDEST), least)
