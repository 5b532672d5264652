"""Draws a chart's annotations: the shaded range, markers, the cursor and notes."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen, QTransform

from viewer.data import units
from viewer.ui.parts import theme
from viewer.ui.parts.painting import pin, pin_box
from viewer.views.content.charts import Chart, Note, Pin

MARKER_ROOM = 17
_CAP = ((-5, -6), (5, -6), (0, 1))


def draw_shade(
    painter: QPainter, scale: QTransform, frame: QRectF, bounds: tuple[float, float], *, edges: bool
) -> None:
    left, right = (float(np.clip(x * scale.m11() + scale.dx(), frame.left() - 5, frame.right() + 5)) for x in bounds)
    painter.setClipRect(frame.adjusted(-1, 0, 1, 0))
    if edges:
        painter.setPen(QPen(theme.colour("accent"), 1))
        painter.drawLines([QLineF(x, frame.top(), x, frame.bottom()) for x in (left, right)])
    else:
        painter.fillRect(QRectF(left, frame.top(), right - left, frame.height()), theme.faded("accent", 0.09))


def draw_notes(painter: QPainter, scale: QTransform, frame: QRectF, chart: Chart) -> None:
    painter.setClipping(False)
    painter.setFont(theme.font(11))
    metrics, next_label_x = QFontMetricsF(theme.font(11)), 0.0
    painter.setPen(theme.colour("quiet"))
    for time, text in chart.markers:
        x = scale.map(QPointF(time, 0)).x()
        if _within(frame, x):
            painter.drawLine(QLineF(x, frame.top() - 4, x, frame.top()))
            shown = metrics.elidedText(units.printable(text[:200]), Qt.TextElideMode.ElideRight, 150)
            width = metrics.horizontalAdvance(shown)
            start = float(np.clip(x - width / 2, frame.left(), max(frame.right() - width, frame.left())))
            if start >= next_label_x:
                painter.drawText(QPointF(start, frame.top() - 7), shown)
                next_label_x = start + width + 14
    if chart.cursor is not None and _within(frame, x := scale.map(QPointF(chart.cursor, 0)).x()):
        _draw_cursor(painter, frame, x, with_cap=not chart.caption)
    for note in chart.notes:
        _draw_note(painter, scale, frame, note, metrics)


def placed_pins(scale: QTransform, frame: QRectF, chart: Chart) -> list[tuple[Pin, QRectF, float]]:
    """Return each pin that is in view, with its flag and where its range ends. Flags that would meet stand in a row."""
    placed, free = [], frame.left()
    for own in sorted(chart.pins, key=lambda own: own.start):
        left, right = (time * scale.m11() + scale.dx() for time in (own.start, own.stop))
        if right >= frame.left() and max(left, free) <= frame.right():
            flag = pin_box(max(left, free), frame.top(), own.label)
            placed.append((own, flag, min(right, frame.right())))
            free = flag.right() + 1
    return placed


def draw_pins(painter: QPainter, scale: QTransform, frame: QRectF, chart: Chart) -> None:
    placed = placed_pins(scale, frame, chart)
    for _, flag, right in placed:
        painter.fillRect(QRectF(flag.left(), flag.top(), max(right - flag.left(), 0), 2), theme.colour("accent"))
    for own, flag, _ in placed:
        pin(painter, flag.left(), flag.top(), own.label)


def _draw_cursor(painter: QPainter, frame: QRectF, x: float, *, with_cap: bool) -> None:
    """Draw a dashed line under a triangle, which no one takes for a bar."""
    painter.save()
    painter.setPen(QPen(theme.colour("accent"), 1, Qt.PenStyle.DashLine))
    painter.drawLine(QLineF(x - 1, frame.top(), x - 1, frame.bottom()))
    if with_cap:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour("accent"))
        painter.drawPolygon([QPointF(x - 1 + across, frame.top() + down) for across, down in _CAP])
    painter.restore()


def _within(frame: QRectF, x: float) -> bool:
    return frame.left() - 1 <= x <= frame.right() + 1


def _draw_note(painter: QPainter, scale: QTransform, frame: QRectF, note: Note, metrics: QFontMetricsF) -> None:
    at, tint = scale.map(QPointF(note.x, note.y or 0)), theme.colour(note.colour)
    if not _within(frame, at.x()):
        return
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, note.y is not None)
    if note.y is None:
        painter.setPen(QPen(tint, 1, Qt.PenStyle.DotLine))
        painter.drawLine(QLineF(at.x(), frame.top(), at.x(), frame.bottom()))
    else:
        painter.setPen(QPen(theme.colour("card"), 1))
        painter.setBrush(tint)
        painter.drawEllipse(at, 3.5, 3.5)
    if note.text:
        text = metrics.elidedText(units.printable(note.text[:200]), Qt.TextElideMode.ElideMiddle, 280)
        width = metrics.horizontalAdvance(text) + 6
        to_the_left = at.x() + width + 6 > frame.right() or (note.y is None and at.x() - width - 4 > frame.left())
        top = frame.top() + 1 if note.y is None else max(at.y() - 16, frame.top() - 4)
        box = QRectF(at.x() - width - 4 if to_the_left else at.x() + 5, top, width, 14)
        painter.fillRect(box, theme.faded("card", 0.8))
        painter.setPen(tint)
        painter.drawText(box, int(Qt.AlignmentFlag.AlignCenter), text)
