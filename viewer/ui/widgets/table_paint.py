"""Draws a table's cells: names with their swatch and indentation, numbers, bars and sparklines."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from viewer.ui.parts import theme
from viewer.ui.parts.painting import SWATCH_WIDTH, block, fitted_name, swatch, write, write_name
from viewer.ui.widgets.table_cells import FigureCell, NameCell
from viewer.ui.widgets.table_model import Index, TableModel
from viewer.views.content.common import Colour, Pale

# Sizes are in pixels.
INDENT = 15  # for each level of a tree
PADDING = 10  # before a name, and after every cell
AFTER_WIDTH = 32  # for the small print after a number, which also takes the padding
_GAP = 6  # before every cell but the name
_FOCUS_MARK = 3
_UNDER_HEIGHT = 11  # for the small print under a number
_BAR_HEIGHT = 10  # in a column that has only bars
_TAG_PADDING = 5
_NARROWEST_DETAIL = 50

_LETTERS_IN_A_TAG = 24
#: The shares of a listing's width that the indentation of a deep line takes at most, and that of any line.
_DEEP_INDENT_SHARE, _WIDEST_INDENT_SHARE = 0.18, 0.35
_OPEN_ARROW = QPolygonF([QPointF(-3.5, -2), QPointF(3.5, -2), QPointF(0, 3)])
_CLOSED_ARROW = QPolygonF([QPointF(-2, -3.5), QPointF(-2, 3.5), QPointF(3, 0)])


class CellPainter(QStyledItemDelegate):
    """The delegate of a `TableView`."""

    def __init__(self, view: QTableView, model: TableModel, indent: Callable[[int], float], *, compact: bool) -> None:
        """`indent` returns the x at which a position's arrow starts. A `compact` table is a legend."""
        super().__init__()
        self._view = view
        self._model = model
        self._indent = indent
        self._compact = compact
        self._font_size = 12 if compact else 13

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        position, section = index.row(), index.column()
        box, state = QRectF(option.rect), option.state
        if box.bottom() > self._view.viewport().height() and position > self._view.rowAt(0):
            return  # A row is shown whole or not at all.
        cell = self._model.cell(position, section)
        painter.save()
        if cell.is_lit or QStyle.StateFlag.State_Selected in state:
            painter.fillRect(box, theme.colour("selected"))
        if QStyle.StateFlag.State_HasFocus in state:
            painter.fillRect(QRectF(0, box.top(), _FOCUS_MARK, box.height()), theme.colour("accent"))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if isinstance(cell, NameCell):
            self._draw_name(painter, box.adjusted(PADDING, 0, -PADDING, 0), cell, position)
        else:
            self._draw_figure(painter, box.adjusted(_GAP, 0, -PADDING, 0), cell, section)
        painter.restore()

    def tag_span(self, position: int) -> tuple[float, float]:
        """Return the x at which a line's tag of folded callers starts and ends. Both are 0 if it has none."""
        cell = self._model.cell(position, 0)
        if not (isinstance(cell, NameCell) and cell.folded_callers):
            return 0, 0
        start = self._indent(position) + INDENT + 1 + SWATCH_WIDTH * cell.has_swatch_room
        room = self._view.columnViewportPosition(0) + self._view.columnWidth(0) - PADDING - start
        name, tag = self._name_and_tag(cell, room)
        left = start + QFontMetricsF(self._name_font(cell)).horizontalAdvance(name) + _GAP
        return left, left + _tag_width(tag)

    def _name_font(self, cell: NameCell) -> QFont:
        return theme.font(self._font_size, bold=cell.is_bold)

    def _name_and_tag(self, cell: NameCell, room: float) -> tuple[str, str]:
        """Return a name and the words for the callers that are folded into its line, as they fit side by side."""
        metrics = QFontMetricsF(self._name_font(cell))
        count, spare = cell.folded_callers, room - _GAP - metrics.horizontalAdvance(cell.text[:400])
        tags = f"via {cell.outermost_caller[:_LETTERS_IN_A_TAG]} +{count - 1}", f"via {count} more"
        tag = next((each for each in tags if _tag_width(each) <= spare), f"+{count}")
        return fitted_name(cell.text[:400], metrics, room - _GAP - _tag_width(tag)), tag

    def _draw_name(self, painter: QPainter, box: QRectF, cell: NameCell, position: int) -> None:
        """Draw, from the left, an arrow, a swatch, the name and a tag of folded callers. Each takes room from `box`."""
        if self._model.columns[0].unit == "code":
            _draw_source_line(painter, box, cell.text, self._model.columns[0].deep_indent)
            return

        if cell.depth is not None:
            box.setLeft(self._indent(position))
            if cell.branch:
                _draw_arrow(painter, box, is_open=cell.branch == "open")
            box.setLeft(box.left() + INDENT + 1)
        if cell.colour is not None:
            swatch(painter, box, cell.colour)
        if cell.has_swatch_room:
            box.setLeft(box.left() + SWATCH_WIDTH)

        # In a legend, only the names of bands in full colour are dark.
        is_quiet = self._compact and (cell.colour in (None, "muted") or isinstance(cell.colour, Pale))
        name, tag = self._name_and_tag(cell, box.width()) if cell.folded_callers else (cell.text, "")
        name_width = write_name(painter, box, name, self._name_font(cell), "quiet" if is_quiet else "text")
        if tag:
            name_width = _draw_tag(painter, box.adjusted(name_width + _GAP, 0, 0, 0), tag) - box.left()
        if cell.detail and box.width() - name_width > _NARROWEST_DETAIL:
            write(painter, box.adjusted(name_width + 8, 1, _GAP, 0), cell.detail, theme.font(11), "quiet")

    def _draw_figure(self, painter: QPainter, box: QRectF, cell: FigureCell, section: int) -> None:
        column = self._model.columns[section]
        if column.unit == "trend":
            _draw_trend(painter, box.adjusted(4, 4, 0, -4), cell.trend, cell.trend_colour)
        elif column.unit == "bar":
            _draw_lone_bar(painter, box, cell.bar)
        elif column.is_text:
            write(painter, box, cell.text, theme.font(12), "quiet")
        else:
            self._draw_number(painter, box, cell, section)

    def _draw_number(self, painter: QPainter, box: QRectF, cell: FigureCell, section: int) -> None:
        """Draw a number, with its small print after or under it, and its bar behind it."""
        if cell.after is not None:
            box.setRight(box.right() - AFTER_WIDTH)
        if cell.under is not None:
            box.setBottom(box.bottom() - _UNDER_HEIGHT)
            under = QRectF(box.left() - _GAP, box.bottom() - 4, box.width() + _GAP, 13)
            write(painter, under, cell.under, theme.font(10), "quiet", right=True)
        elif cell.bar:
            _draw_bar_behind(painter, box, cell.bar, "best fill" if cell.is_best else self._bar_colour(section))

        is_for_reference = self._compact and section > 1  # such as the run's figure beside the range's
        digits = box.adjusted(-_GAP, 0, 0, 0)
        font = theme.font(self._font_size, bold=cell.is_best)
        write(painter, digits, cell.text, font, "quiet" if is_for_reference else cell.ink, right=True)
        if cell.after:
            after = QRectF(digits.right() + 4, digits.top() + 1, AFTER_WIDTH + PADDING, digits.height())
            write(painter, after, cell.after, theme.font(11), "quiet")

    def _bar_colour(self, section: int) -> Colour:
        """Return the fill of a column's bars. Those of the column that ranks the rows stand out."""
        sort = self._model.rows.sort
        return "fill" if sort is None or sort[0] == self._model.columns[section].key else "faint fill"


def indent_width(columns: int, deep_indent: int, letter: float, room: float) -> float:
    """Return the pixels for so many columns of indentation. A narrow pane shrinks that of all lines alike."""
    per_column = min(letter, _DEEP_INDENT_SHARE * room / max(deep_indent, 1))
    return min(columns * per_column, _WIDEST_INDENT_SHARE * room)


def _draw_source_line(painter: QPainter, box: QRectF, line: str, deep_indent: int) -> None:
    font = theme.font(12, mono=True)
    letter = QFontMetricsF(font).horizontalAdvance("0")
    _, gap, rest = line.lstrip().partition("  ")
    number = line.removesuffix(gap + rest)
    code = rest.lstrip(" ")
    box.setLeft(box.left() + write(painter, box, number, font, "quiet") + letter)
    box.setLeft(box.left() + indent_width(len(rest) - len(code), deep_indent, letter, box.width()))
    write(painter, box, code, font, "text")


def _draw_arrow(painter: QPainter, box: QRectF, *, is_open: bool) -> None:
    arrow = _OPEN_ARROW if is_open else _CLOSED_ARROW
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour("quiet"))
    painter.drawPolygon(arrow.translated(box.left() + 5, box.center().y()))


def _tag_width(text: str) -> float:
    return QFontMetricsF(theme.font(11)).horizontalAdvance(text) + 2 * _TAG_PADDING


def _draw_tag(painter: QPainter, box: QRectF, text: str) -> float:
    """Draw a tag at the start of a box, and return the x at which it ends."""
    width = _tag_width(text)
    tag = QRectF(box.left(), box.top() + 3, width, box.height() - 6)
    block(painter, tag, "track", radius=4)
    write(painter, tag.adjusted(_TAG_PADDING, -3, -_TAG_PADDING, 3), text, theme.font(11), "quiet")
    return tag.right()


def _draw_bar_behind(painter: QPainter, digits: QRectF, share: float, colour: Colour) -> None:
    """Fill a share of a cell from the right, where its digits are."""
    bar = digits.adjusted(-2, 2, PADDING - 4, -2)
    length = share * bar.width()
    if length >= 1:
        bar.setLeft(bar.right() - length)
        painter.fillRect(bar, theme.colour(colour))


def _draw_lone_bar(painter: QPainter, box: QRectF, share: float) -> None:
    if share > 0:
        length = max(share * box.width(), 1)
        block(painter, QRectF(box.left(), box.center().y() - _BAR_HEIGHT / 2, length, _BAR_HEIGHT), "ranked", radius=2)


def _draw_trend(painter: QPainter, box: QRectF, heights: tuple[float, ...], colour: Colour) -> None:
    if not heights:
        return
    left, bottom, height = box.left(), box.bottom(), box.height()
    step = box.width() / max(len(heights) - 1, 1)
    line = [QPointF(left + at * step, bottom - share * height) for at, share in enumerate(heights)]
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.faded(colour, 0.22))
    painter.drawPolygon(QPolygonF([box.bottomLeft(), *line, box.bottomRight()]))
    painter.setPen(QPen(theme.colour(colour), 1))
    painter.drawPolyline(line)
