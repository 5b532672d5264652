"""Draws a chart's selected range: a veil over what lies outside it, its edges, and a bar with handles over it."""

from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QTransform

from viewer.data import units
from viewer.ui.parts import theme
from viewer.ui.parts.painting import block
from viewer.views.content.charts import Axis

BAR_HEIGHT = 17
HANDLE_WIDTH = 6
_VEIL = 0.6  # its opacity
_BUTTON_PADDING = 6
_FILLS_THE_CHART = 0.95  # A range with this share of the axis has been zoomed to.


class ZoomButton(NamedTuple):
    """The range's length, and what a click on it does."""

    text: str
    box: QRectF
    zooms_in: bool


def _edges(scale: QTransform, frame: QRectF, bounds: tuple[float, float]) -> tuple[float, float]:
    """Return the pixels of a range's ends. One that is out of view lies just beyond the frame."""
    least, most = frame.left() - HANDLE_WIDTH, frame.right() + HANDLE_WIDTH
    left, right = (min(max(time * scale.m11() + scale.dx(), least), most) for time in bounds)
    return left, right


def _in_view(frame: QRectF, edges: tuple[float, float]) -> list[float]:
    return [x for x in edges if frame.left() - 1 <= x <= frame.right() + 1]


def zoom_button(scale: QTransform, frame: QRectF, bounds: tuple[float, float], axis: Axis) -> ZoomButton:
    """Return the button in the middle of the bar, or beside a bar that is too short for it."""
    length = bounds[1] - bounds[0]
    zooms_in = length < _FILLS_THE_CHART * (axis.high - axis.low)
    text = f"{units.brief(length, axis.unit)} · Zoom {'in' if zooms_in else 'out'}"
    width = QFontMetricsF(theme.font(11)).horizontalAdvance(text) + 2 * _BUTTON_PADDING
    left, right = _edges(scale, frame, bounds)
    if right - left >= width + 2 * HANDLE_WIDTH:
        start = (left + right - width) / 2
    elif right + HANDLE_WIDTH + width <= frame.right():
        start = right + HANDLE_WIDTH
    else:
        start = left - HANDLE_WIDTH - width
    return ZoomButton(text, QRectF(start, frame.top() - BAR_HEIGHT, width, BAR_HEIGHT), zooms_in)


def draw_veil(painter: QPainter, scale: QTransform, frame: QRectF, bounds: tuple[float, float]) -> None:
    """Dim what lies outside a range, and draw its edges."""
    left, right = edges = _edges(scale, frame, bounds)
    for start, stop in ((frame.left(), left), (right, frame.right())):
        if start < stop:
            outside = QRectF(start, frame.top(), stop - start, frame.height())
            painter.fillRect(outside.intersected(frame), theme.faded("card", _VEIL))
    painter.setPen(theme.colour("accent"))
    for x in _in_view(frame, edges):
        painter.drawLine(QLineF(x, frame.top(), x, frame.bottom()))


def draw_bar(painter: QPainter, scale: QTransform, frame: QRectF, bounds: tuple[float, float]) -> None:
    """Draw the bar over the frame. Markers are written on it, and `draw_controls` comes last."""
    left, right = _edges(scale, frame, bounds)
    left, right = max(left, frame.left()), min(right, frame.right())
    if left < right:
        painter.fillRect(QRectF(left, frame.top() - BAR_HEIGHT, right - left, BAR_HEIGHT), theme.colour("selected"))


def draw_controls(
    painter: QPainter, scale: QTransform, frame: QRectF, bounds: tuple[float, float], button: ZoomButton
) -> None:
    """Draw the handles at the ends of the bar, and the button."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    block(painter, button.box, "selected")
    for x in _in_view(frame, _edges(scale, frame, bounds)):
        block(painter, QRectF(x - HANDLE_WIDTH / 2, frame.top() - BAR_HEIGHT, HANDLE_WIDTH, BAR_HEIGHT), "accent", 2)
    painter.setFont(theme.font(11))
    painter.setPen(theme.colour("accent"))
    painter.drawText(button.box, int(Qt.AlignmentFlag.AlignCenter), button.text)
