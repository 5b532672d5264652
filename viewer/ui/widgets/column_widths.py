"""The widths of a table's columns: what their cells need, or what the user dragged them to."""

import re

from PySide6.QtGui import QFontMetrics

from viewer.data import units
from viewer.export.headers import column_name
from viewer.ui.parts import settings, theme
from viewer.ui.parts.painting import SWATCH_WIDTH
from viewer.ui.widgets.table_model import TableModel
from viewer.ui.widgets.table_paint import AFTER_WIDTH, PADDING
from viewer.views.content.tables import Column, Table

_NARROWEST_NAME = 170
_ROOMY_NAME = 420
_NAME_BESIDE_BARS = 270
_WIDEST_NAME = 640
_ROWS_MEASURED = 12
_WIDEST = 320  # unless there is room to spare
_WIDEST_DRAGGED = 4000
_TREND = 112
_BAR = 150
_COMPACT_NUMBER = 66


def legend_width(table: Table) -> int:
    """Return the width in which a legend's heading, names and figures are whole."""
    advance, names = QFontMetrics(theme.font(12, bold=True)).horizontalAdvance, table.columns[0]
    widest = max((advance(names.text(row)[:200]) for row in range(len(table))), default=0)
    figures = (_COMPACT_NUMBER + 6) * (len(table.columns) - 1)
    return max(widest + SWATCH_WIDTH * table.has_swatches + figures, advance(names.title)) + 2 * PADDING + 10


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
        has_short_names = self._lines.table.has_short_names
        roomy, widest = (_NARROWEST_NAME, _NARROWEST_NAME) if has_short_names else (_ROOMY_NAME, _WIDEST_NAME)
        surplus = 0 if self._compact or listing else max(room - sum(needed) - roomy, 0)
        extra = min(surplus // (2 * len(columns) or 1), 40)  # A wide pane gives its bars more room too.
        if any(column.after for column in columns):  # Such cells are crowded, so they share all that the names spare.
            extra = max(room - sum(needed) - self._names_with_details(), 0) // len(columns)
        widths = [self._user_width(column) or width + extra for column, width in zip(columns, needed, strict=True)]
        if cut := [at for at, column in enumerate(columns) if needed[at] == _WIDEST and not self._user_width(column)]:
            spare = room - sum(widths) - max(self._needed(self._lines.columns[0]), _NARROWEST_NAME)
            for at in cut:
                widths[at] += max(spare, 0) // len(cut)
        if (bar := self._longest_bar(columns)) is not None:
            names = _NAME_BESIDE_BARS if columns[bar].is_drawing else widest
            widths[bar] += max(room - sum(widths) - names, 0)
        in_view, narrowest = list(widths), self._narrowest_name()
        while in_view and not self._compact and narrowest + sum(in_view) > room:  # No column is cut in half.
            if columns[len(in_view) - 1].is_drawing:
                widths[len(in_view) - 1] = 0
            in_view.pop()
        return [max(room - sum(in_view), narrowest), *widths]

    def _names_with_details(self) -> int:
        table, advance = self._lines.table, QFontMetrics(theme.font(13)).horizontalAdvance
        texts = (f"{table.columns[0].text(row)} {table.detail(row) or ''}"[:200] for row in range(len(table)))
        return min(max(map(advance, texts), default=0) + SWATCH_WIDTH + 4 * PADDING, _WIDEST_NAME)

    def _longest_bar(self, columns: list[Column]) -> int | None:
        """Return the column that takes the room which the names do not need."""
        if self._lines.table.columns[0].unit == "code" or any(column.after for column in columns):
            return None
        has_bars = (at for at, column in enumerate(columns) if column.unit == "bar" or column.bar)
        return next((at for at in has_bars if not self._user_width(columns[at])), None)

    def _narrowest_name(self) -> int:
        table = self._lines.table
        if self._compact:
            return 40
        if table.outline or not table.columns[0].is_text or table.columns[0].unit == "code":
            return _NARROWEST_NAME
        return min(self._needed(table.columns[0]) + SWATCH_WIDTH * table.has_swatches + 6, _NARROWEST_NAME)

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
        if column.is_drawing:
            return _TREND if column.unit == "trend" else _BAR
        rows = [self._lines.source(position) for position in range(min(self._lines.rowCount(), _ROWS_MEASURED))]
        texts = [column.text(row)[:200] for row in rows]
        if not column.is_text and column.unit != "mixed" and not column.brief:
            mark = "≥ " if column.bounds or column.marks else ""
            texts.append(mark + units.in_column(column.largest, column.unit, column.largest, signed=column.signed))
        cells = max(map(QFontMetrics(theme.font(12 if self._compact else 13)).horizontalAdvance, texts), default=0)
        if column.after:
            ranges = map(QFontMetrics(theme.font(10)).horizontalAdvance, column.under or [""])
            cells = max(cells, max(ranges) - 6) + AFTER_WIDTH - 2
        title = QFontMetrics(theme.font(12)).horizontalAdvance(column.title + ("" if self._compact else " ▾")) - 6
        least = _COMPACT_NUMBER if self._compact else 78 if column.bar else 62
        return max(min(max(cells, title) + (PADDING + 4 if self._compact else 2 * PADDING), _WIDEST), least)
