"""Draws what names a track: its caption at the left, and the labels of its rows or lines at the right."""

from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from viewer.data import units
from viewer.ui.parts import theme
from viewer.ui.parts.painting import SWATCH_WIDTH, swatch, write, write_name
from viewer.views.content.charts import Chart, RowLabel
from viewer.views.content.common import Target

LINE_HEIGHT = 14
_LEFT, _RIGHT = 14, 12  # margins that line the labels up with a legend's
_FIGURE_WIDTH = 102  # of one that has a swatch, so that those of all rows line up


class PlacedLabel(NamedTuple):
    """A label with the box in which it is drawn, in pixels."""

    label: RowLabel
    box: QRectF


def gutter_width(chart: Chart) -> int:
    """Return the width in which all of a track's labels are whole."""
    advance = QFontMetricsF(theme.font(11)).horizontalAdvance
    widths = [
        advance(label.name[:200])
        + SWATCH_WIDTH * (label.colour is not None)
        + sum(advance(text) + 10 if colour is None else _FIGURE_WIDTH for colour, text in label.figures)
        for label in chart.row_labels
    ]
    return int(max(widths, default=0)) + _LEFT + _RIGHT + 4


def placed(chart: Chart, gutter: QRectF, first_level: int, levels: int) -> list[PlacedLabel]:
    """Return the labels beside the levels that are in view; for a track of lines, as many as fit."""
    labels, top = chart.row_labels, gutter.top()
    if chart.levels:
        height = gutter.height() / levels
    else:
        height, top, levels = LINE_HEIGHT, top - 6, max(int((gutter.height() + 12) // LINE_HEIGHT), 2)
        if len(labels) > levels:
            rest = labels[levels - 1 :]
            tip = "\n".join(f"{label.name}: {label.figures[0][1]}" for label in rest)
            labels = [*labels[: levels - 1], RowLabel(f"and {len(rest)} more", [], Target(tip), levels - 1)]
    return [
        PlacedLabel(label, QRectF(gutter.left(), top + (label.level - first_level) * height, gutter.width(), height))
        for label in labels
        if first_level <= label.level < first_level + levels
    ]


def draw_labels(painter: QPainter, labels: list[PlacedLabel], time: float | None) -> None:
    """Draw the labels. With the cursor at a `time`, a line has its reading there in place of its usual figure."""
    font = theme.font(11)
    for label, whole in labels:
        if label.selected:
            painter.fillRect(whole.adjusted(4, 0, -2, 0), theme.colour("selected"))
        box = whole.adjusted(_LEFT, 0, -_RIGHT, 0)
        figures = [(None, label.reading(time))] if label.reading and time is not None else label.figures
        for colour, text in reversed(figures):
            if colour is None:
                box.setRight(box.right() - write(painter, box, text, font, "quiet", right=True) - 10)
            else:
                box.setRight(box.right() - _FIGURE_WIDTH)
                figure = QRectF(box.right() + 4, box.top(), _FIGURE_WIDTH + 8, box.height())
                swatch(painter, figure, colour, size=8)
                write(painter, figure.adjusted(11, 0, 0, 0), text, font, "quiet")
        if label.colour is not None:
            swatch(painter, box, label.colour)
            box.setLeft(box.left() + SWATCH_WIDTH)
        write_name(painter, box, units.printable(label.name), theme.font(11, bold=label.selected), "text")


def draw_caption(painter: QPainter, frame: QRectF, caption: str, width: int) -> QRectF:
    """Draw a line over the track and its caption beside it, and return the room that the caption takes."""
    painter.setPen(theme.colour("grid"))
    painter.drawLine(QLineF(10, 0, width - 10, 0))
    font, room = theme.font(10, bold=True), QRectF(10, 0, frame.left() - 10, frame.bottom() + frame.top())
    flags = int(Qt.AlignmentFlag.AlignVCenter) | int(Qt.TextFlag.TextWordWrap)
    metrics = QFontMetricsF(font)
    words = [metrics.elidedText(word, Qt.TextElideMode.ElideRight, room.width()) for word in caption.split()]
    while len(words) > 1 and metrics.boundingRect(room, flags, " ".join(words)).height() > room.height():
        words.pop()
    painter.setFont(font)
    painter.setPen(theme.colour("text"))
    painter.drawText(room, flags, text := units.printable(" ".join(words)))
    return metrics.boundingRect(room, flags, text)
