"""The widths of a table's columns: what their cells need, or what the user dragged them to."""

import re
from collections.abc import Iterable

from PySide6.QtGui import QFont, QFontMetrics

from viewer.data import units
from viewer.data.model.stack_labels import CALLED_BY
from viewer.export.headers import column_name
from viewer.ui.parts import settings, theme
from viewer.ui.parts.painting import SWATCH_WIDTH
from viewer.ui.widgets.table_model import TableModel
from viewer.ui.widgets.table_paint import AFTER_WIDTH, PADDING
from viewer.views.content.tables import Column, Table

# Widths are in pixels. The first column holds the rows' names, and the others are called figures here.
_NARROWEST_NAME = 170
_NARROWEST_PATH = 280  # for a procedure and its caller
_NARROWEST_COMPACT_NAME = 40
_COMFORTABLE_NAME = 420
_NAME_BESIDE_BARS = 270
_WIDEST_NAME = 640
_NATURAL_NAME, _NATURAL_NAME_IN_A_TREE, _NATURAL_SOURCE_LINE = 220, 330, 600

_NARROWEST_NUMBER, _NARROWEST_NUMBER_WITH_BAR, _COMPACT_NUMBER = 62, 78, 58
_WIDEST = 320  # unless there is width to spare
_WIDEST_DRAGGED = 4000
_MOST_SLACK = 40  # that a wide pane adds to each figure
_TREND = 112
_BAR = 150
_OVERHANG = 6  # by which a title or small print may reach into the padding

_ROWS_MEASURED = 12
_LETTERS_MEASURED = 200
_FEW_ROWS = 9  # A tree with more is taken to be deep.


def legend_width(table: Table) -> int:
    """Return the width in which a legend's heading, names and figures are whole."""
    names = table.columns[0]
    font = theme.font(12, bold=True)
    widest_name = _widest((names.text(row)[:_LETTERS_MEASURED] for row in range(len(table))), font)
    figures = (_COMPACT_NUMBER + 14) * (len(table.columns) - 1)
    widest_row = _swatch_width(table) + widest_name + figures
    return max(widest_row, _widest([names.title], font)) + 2 * PADDING + 10


class ColumnWidths:
    """Shares a table's width among its columns, and remembers the widths that the user has dragged."""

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
        if self._is_source_listing:
            names = _NATURAL_SOURCE_LINE
        elif table.outline and not table.outline.headed and len(table) > _FEW_ROWS:
            names = _NATURAL_NAME_IN_A_TREE
        else:
            names = _NATURAL_NAME
        return names + sum(self._wanted(column) for column in self._figures)

    def within(self, available: int) -> list[int]:
        """Return the widths that fill so many pixels. The names get what the figures leave."""
        figures = self._figures
        wanted = [self._wanted(column) for column in figures]
        is_automatic = [not self._user_width(column) for column in figures]
        slack = self._slack_of_each(available - sum(wanted))
        widths = [width + slack if automatic else width for width, automatic in zip(wanted, is_automatic, strict=True)]

        if clipped := [at for at, width in enumerate(wanted) if width == _WIDEST and is_automatic[at]]:
            names = max(self._needed(self._lines.columns[0]), _NARROWEST_NAME)
            spare = max(available - sum(widths) - names, 0)
            for at in clipped:
                widths[at] += spare // len(clipped)
        if (bar := self._stretching_bar()) is not None:
            names = self._names_beside(figures[bar])
            widths[bar] += max(available - sum(widths) - names, 0)
        return self._with_names(widths, available)

    @property
    def _figures(self) -> list[Column]:
        return self._lines.columns[1:]

    @property
    def _is_source_listing(self) -> bool:
        return self._lines.table.columns[0].unit == "code"

    @property
    def _has_call_paths(self) -> bool:
        names = self._lines.table.columns[0]
        if self._compact or names.unit != "text":
            return False
        return any(CALLED_BY in (names.values[row] or "") for row in range(min(len(self._lines.table), _ROWS_MEASURED)))

    @property
    def _has_small_print(self) -> bool:
        return any(column.after for column in self._figures)

    def _slack_of_each(self, left_for_names: int) -> int:
        """Return how much wider than it needs each figure is drawn."""
        count = len(self._figures)
        if self._has_small_print:  # Such cells are crowded, so they share all that the names spare.
            return max(left_for_names - self._names_with_details(), 0) // count
        if self._compact or self._is_source_listing or not count:
            return 0
        names = _NARROWEST_NAME if self._lines.table.has_short_names else _COMFORTABLE_NAME
        surplus = max(left_for_names - names, 0)
        return min(surplus // 2 // count, _MOST_SLACK)

    def _stretching_bar(self) -> int | None:
        """Return which of the figures takes the width that the names do not need."""
        if self._is_source_listing or self._has_small_print:
            return None
        for at, column in enumerate(self._figures):
            if (column.unit == "bar" or column.bar) and not self._user_width(column):
                return at
        return None

    def _names_beside(self, bar: Column) -> int:
        """Return the width that the names keep when a bar stretches."""
        if bar.is_drawing:
            return _NAME_BESIDE_BARS
        return _NARROWEST_NAME if self._lines.table.has_short_names else _WIDEST_NAME

    def _with_names(self, widths: list[int], available: int) -> list[int]:
        """Return the names' width, and then the figures'.

        The names widen so that no figure is cut in half at the edge. A drawing that falls beyond it is hidden.
        """
        narrowest = self._narrowest_name()
        if self._has_call_paths:  # They take the room of a drawing, but not that of a number.
            numbers = sum(width for width, column in zip(widths, self._figures, strict=True) if not column.is_drawing)
            narrowest = max(narrowest, min(_NARROWEST_PATH, available - numbers))
        in_view = len(widths)
        while in_view and not self._compact and narrowest + sum(widths[:in_view]) > available:
            in_view -= 1
            if self._figures[in_view].is_drawing:
                widths[in_view] = 0
        names = max(available - sum(widths[:in_view]), narrowest)
        return [names, *widths]

    def _names_with_details(self) -> int:
        table = self._lines.table
        texts = (f"{table.columns[0].text(row)} {table.detail(row) or ''}" for row in range(len(table)))
        widest = _widest((text[:_LETTERS_MEASURED] for text in texts), theme.font(13))
        return min(widest + SWATCH_WIDTH + 4 * PADDING, _WIDEST_NAME)

    def _narrowest_name(self) -> int:
        table = self._lines.table
        names = table.columns[0]
        if self._compact:
            return _NARROWEST_COMPACT_NAME
        if table.outline or not names.is_text or self._is_source_listing:
            return _NARROWEST_NAME
        return min(self._needed(names) + _swatch_width(table) + 6, _NARROWEST_NAME)

    def _key(self, column: Column) -> str:
        return f"columns/{self.view}/{column_name(column)}"

    def _wanted(self, column: Column) -> int:
        return self._user_width(column) or self._needed(column)

    def _user_width(self, column: Column) -> int:
        """Return the width that the user set, or 0."""
        key = self._key(column)
        if key not in self._dragged:
            stored = "" if self._compact else settings.text(key)
            is_usable = re.fullmatch("[0-9]{1,4}", stored) and int(stored) <= _WIDEST_DRAGGED
            self._dragged[key] = int(stored) if is_usable else 0
        return self._dragged[key]

    def _needed(self, column: Column) -> int:
        """Return the width in which a column's title and cells are whole, within limits."""
        if column.is_drawing:
            return _TREND if column.unit == "trend" else _BAR
        if self._compact:
            title, padding, least = column.title, PADDING + 4, _COMPACT_NUMBER
        else:
            title, padding = f"{column.title} ▾", 2 * PADDING
            least = _NARROWEST_NUMBER_WITH_BAR if column.bar else _NARROWEST_NUMBER
        title_width = _widest([title], theme.font(12)) - _OVERHANG * (not self._compact)
        needed = max(self._widest_cell(column), title_width) + padding
        return max(least, min(needed, _WIDEST))

    def _widest_cell(self, column: Column) -> int:
        """Return the width of the widest among a column's first cells and its largest number."""
        positions = range(min(self._lines.rowCount(), _ROWS_MEASURED))
        texts = [column.text(self._lines.source(position))[:_LETTERS_MEASURED] for position in positions]
        if not column.is_text and column.unit != "mixed" and not column.brief:
            mark = "≥ " if column.bounds or column.marks else ""
            texts.append(mark + units.in_column(column.largest, column.unit, column.largest, signed=column.signed))
        widest = _widest(texts, theme.font(12 if self._compact else 13))
        if not column.after:
            return widest
        under = _widest(column.under or [], theme.font(10)) - _OVERHANG
        return max(widest, under) + AFTER_WIDTH - 2


def _widest(texts: Iterable[str], font: QFont) -> int:
    return max(map(QFontMetrics(font).horizontalAdvance, texts), default=0)


def _swatch_width(table: Table) -> int:
    return SWATCH_WIDTH if table.has_swatches else 0
