"""Draws a chart's axes: a scale with grid lines, a scale of time, or a name for each level."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QFontMetricsF, QPainter, QTransform

from viewer.data import units
from viewer.ui.parts import theme
from viewer.ui.parts.painting import write, write_name
from viewer.views import ticks
from viewer.views.content.charts import Axis

_PIXELS_PER_TIME_TICK = 85
_NAME_MARGIN = 10
LABEL_LINE_HEIGHT = 13
_LETTER_WIDTH = 5.8  # of an average one in a label


def draw_y_axis(
    painter: QPainter, scale: QTransform, frame: QRectF, marks: Sequence[tuple[float, str]], taken: QRectF
) -> None:
    """Draw the grid lines and their labels, but no label over what is `taken`."""
    for value, text in marks:
        y = scale.map(QPointF(0, value)).y()
        painter.setPen(theme.colour("grid"))
        painter.drawLine(QLineF(frame.left(), y, frame.right(), y))
        box = QRectF(-20, y - 7, frame.left() + 13, 14)
        if not box.adjusted(0, 2, 0, -2).intersects(taken):
            write(painter, box, text, theme.font(11), "quiet", right=True)


def x_labels(axis: Axis, width: float, most_lines: int) -> list[tuple[float, list[str]]]:
    """Return the place of each label of an axis that is so wide, with its lines."""
    marks = ticks.ticks(axis, width / _PIXELS_PER_TIME_TICK)
    if not axis.names_columns:
        return [(value, [text]) for value, text in marks]
    letters = int(width / len(marks) / _LETTER_WIDTH)
    return [(value, ticks.column_label(text, letters, most_lines)) for value, text in marks]


def draw_x_axis(
    painter: QPainter, scale: QTransform, frame: QRectF, axis: Axis, right_edge: int, most_lines: int
) -> None:
    metrics = QFontMetricsF(theme.font(11))
    painter.setFont(theme.font(11))
    painter.setPen(theme.colour("quiet"))
    for value, lines in x_labels(axis, frame.width(), most_lines):
        for at, text in enumerate(lines):
            width = metrics.horizontalAdvance(text)
            x = min(scale.map(QPointF(value, 0)).x() - width / 2, right_edge - width - 1)
            painter.drawText(QPointF(x, frame.bottom() + 15 + at * LABEL_LINE_HEIGHT), text)
    under_the_ticks = QRectF(frame.left(), frame.bottom() + 18, frame.width(), 14)
    painter.drawText(under_the_ticks, int(Qt.AlignmentFlag.AlignCenter), axis.label)


def names_width(names: Sequence[str]) -> int:
    metrics = QFontMetrics(theme.font(12))
    return max(metrics.horizontalAdvance(units.printable(name[:200])) for name in names) + 2 * _NAME_MARGIN + 2


def draw_level_names(painter: QPainter, scale: QTransform, frame: QRectF, names: Sequence[str]) -> None:
    for level, name in enumerate(names):
        top, bottom = (scale.map(QPointF(0, y)).y() for y in (-level, -level - 1))
        if frame.top() < (top + bottom) / 2 < frame.bottom():
            box = QRectF(_NAME_MARGIN, top, frame.left() - 2 * _NAME_MARGIN, bottom - top)
            write_name(painter, box, units.printable(name), theme.font(12), "text")
