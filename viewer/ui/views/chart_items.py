"""A chart's layers, and what is written over them, as pyqtgraph items."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QImage, QPainter, QPen, QTransform

from viewer.data import units
from viewer.data.content import Chart, Layer, Note
from viewer.ui.parts import theme

_SMOOTH_POINTS = 100  # Beyond this, antialiasing costs much and shows nothing.
_THIN_STICKS = 250
MARKER_ROOM = 18

Drawing = Callable[[QPainter, QTransform, QRectF], None]


class Painted(pg.GraphicsObject):  # type: ignore[misc]
    """Draws in pixels, so that text and corners keep their size under any zoom."""

    def __init__(self, view: Any, draw: Drawing, depth: int) -> None:
        super().__init__()
        self._view, self._draw = view, draw
        self.setZValue(depth)

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, 20_000, 20_000)

    def paint(self, painter: QPainter, *_: object) -> None:
        self._view.prepareForPaint()
        self._draw(painter, self._view.childGroup.sceneTransform(), self._view.mapRectToScene(self._view.rect()))


def is_dense(layer: Layer) -> bool:
    return len(layer.x) > _SMOOTH_POINTS


def draw_dense_areas(painter: QPainter, scale: QTransform, frame: QRectF, areas: list[Layer]) -> None:
    """A column of pixels at a time, since filling a thousand jagged edges as polygons is slow."""
    density = painter.device().devicePixelRatioF()
    width, height = max(int(frame.width() * density), 1), max(int(frame.height() * density), 1)
    x = (areas[0].x * scale.m11() + scale.dx() - frame.left()) * density
    columns, inside = np.arange(width), (x >= 0) & (x < width)
    # The index of each pixel's layer is the number of tops at or under it.
    steps = np.zeros((height + 1, width), np.uint8)
    for layer in areas:
        top = np.interp(columns + 0.5, x, layer.y, left=0, right=0)
        np.maximum.at(top, x[inside].astype(int), layer.y[inside])
        steps[np.clip(np.rint(top * -scale.m22() * density), 0, height).astype(int), columns] += 1
    for level in range(1, height):
        steps[level] += steps[level - 1]
    pixels = steps[height - 1 :: -1].copy()
    image = QImage(pixels.data, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable([*(theme.colour(layer.colour).rgba() for layer in areas), 0])
    painter.drawImage(frame, image)


def curve_items(layers: list[Layer], pixels_per_unit: float, height: float) -> list[Any]:
    items = []
    # Each area is filled down to the axis, the tallest first, which is far quicker than filling between curves.
    areas = [layer for layer in layers if layer.kind == "area" and len(layer.x) and not is_dense(layer)]
    for layer in reversed(areas):
        # As one closed outline: down to a level, pyqtgraph fills in strips, whose seams show.
        x, y, fill = np.pad(layer.x, 1, "edge"), np.pad(layer.y, 1), theme.colour(layer.colour)
        items.append(pg.PlotCurveItem(x, y, pen=None, fillLevel="enclosed", brush=fill, antialias=True))
        if len(areas) > 1:
            items.append(pg.PlotCurveItem(layer.x, layer.y, pen=pg.mkPen(theme.colour("card")), antialias=True))
    sticks = [layer for layer in layers if layer.kind == "sticks"]
    stacked = any(layer.base is not None for layer in sticks)
    few = [layer.x for layer in sticks if stacked or len(layer.x) <= _THIN_STICKS]
    gaps = np.diff(np.unique(np.concatenate([np.zeros(0), *few]))) * pixels_per_unit
    thick = int(np.clip(np.percentile(gaps, 20) * 0.7, 2, 14 if stacked else 5)) if len(gaps) else 5
    for layer in sticks if stacked else sorted(sticks, key=lambda layer: -len(layer.x)):
        pen = pg.mkPen(theme.colour(layer.colour), width=thick if len(layer.x) <= _THIN_STICKS else 1)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        base = np.zeros(len(layer.x)) if layer.base is None else layer.base
        # Even the shortest pause shows as a speck.
        top = layer.y if stacked else np.maximum(layer.y, height / 70)
        items.append(
            pg.PlotCurveItem(np.repeat(layer.x, 2), np.column_stack([base, top]).ravel(), pen=pen, connect="pairs")
        )
    for layer in layers:
        tint, smooth = theme.colour(layer.colour), not is_dense(layer)
        if layer.kind == "line":
            items.append(
                pg.PlotCurveItem(layer.x, layer.y, pen=pg.mkPen(tint, width=1.7 if smooth else 1), antialias=smooth)
            )
        elif layer.kind in ("points", "crosses"):
            symbol, size = ("o", 5) if layer.kind == "points" else ("x", 11)
            items.append(
                pg.ScatterPlotItem(layer.x, layer.y, pen=None, brush=tint, symbol=symbol, size=size, antialias=True)
            )
    return items


def draw_boxes(painter: QPainter, scale: QTransform, frame: QRectF, layer: Layer) -> None:
    assert layer.x2 is not None and layer.base is not None
    left, right = (
        np.clip(x * scale.m11() + scale.dx(), frame.left() - 2, frame.right() + 2) for x in (layer.x, layer.x2)
    )
    top, bottom = (y * scale.m22() + scale.dy() for y in (layer.y, layer.base))
    font = theme.font(11)
    metrics = QFontMetricsF(font)
    painter.setClipRect(frame)
    painter.setFont(font)
    for box, (x, x2, y, y2) in enumerate(np.column_stack([left, right, top, bottom]).tolist()):
        fill = theme.colour(layer.colours[box] if layer.colours else layer.colour)
        gap = 1 if x2 - x > 4 else 0
        shape = QRectF(x, min(y, y2 - bool(len(layer.labels)) * 2), max(x2 - x - gap, 1), 0)
        shape.setBottom(y2 - (y2 - y > 8))
        painter.fillRect(shape, fill)
        if len(layer.labels) and shape.width() > 28:
            text = metrics.elidedText(
                units.printable(layer.labels[box] or "")[:300], Qt.TextElideMode.ElideRight, shape.width() - 7
            )
            inside = shape.height() >= 13
            painter.setPen(theme.text_on(fill) if inside else theme.colour("quiet"))
            line = QRectF(
                x + 4,
                shape.top() if inside else shape.top() - 16,
                shape.width(),
                min(shape.height(), 20) if inside else 16,
            )
            painter.drawText(line, int(Qt.AlignmentFlag.AlignVCenter), text)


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
    metrics, free = QFontMetricsF(theme.font(11)), 0.0
    painter.setPen(theme.colour("quiet"))
    for time, text in chart.markers:
        x = scale.map(QPointF(time, 0)).x()
        if frame.left() - 1 <= x <= frame.right() + 1:
            painter.drawLine(QLineF(x, frame.top() - 4, x, frame.top()))
            shown = metrics.elidedText(units.printable(text[:200]), Qt.TextElideMode.ElideRight, 150)
            width = metrics.horizontalAdvance(shown)
            start = float(np.clip(x - width / 2, frame.left(), max(frame.right() - width, frame.left())))
            if start >= free:
                painter.drawText(QPointF(start, frame.top() - 7), shown)
                free = start + width + 14
    if (
        chart.cursor is not None
        and frame.left() - 1 <= (x := scale.map(QPointF(chart.cursor, 0)).x()) <= frame.right() + 1
    ):
        painter.setPen(theme.colour("accent"))
        painter.drawLine(QLineF(x, frame.top(), x, frame.bottom()))
    for note in chart.notes:
        _draw_note(painter, scale, frame, note, metrics)


def _draw_note(painter: QPainter, scale: QTransform, frame: QRectF, note: Note, metrics: QFontMetricsF) -> None:
    at, tint = scale.map(QPointF(note.x, note.y or 0)), theme.colour(note.colour)
    if not frame.left() - 1 <= at.x() <= frame.right() + 1:
        return
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, note.y is not None)
    if note.y is None:
        painter.setPen(QPen(tint, 1, Qt.PenStyle.DashLine))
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
