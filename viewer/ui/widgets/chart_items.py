"""Draws a chart's layers: lines, points and bars as pyqtgraph items, and areas and boxes with a QPainter."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QImage, QPainter, QPen, QTransform

from viewer.data import units
from viewer.data.arrays import Array
from viewer.ui.parts import theme
from viewer.views.content import Layer

_SMOOTH_POINTS = 100  # Beyond this, antialiasing costs much and shows nothing.
_MOST_THICK_BARS = 250  # A layer with more is drawn one pixel wide.

Drawing = Callable[[QPainter, QTransform, QRectF], None]


class Painted(pg.GraphicsObject):  # type: ignore[misc]
    """A scene item that calls `draw` in pixel coordinates, so that text keeps its size under any zoom."""

    def __init__(self, view: Any, draw: Drawing, depth: int) -> None:
        super().__init__()
        self._view, self._draw = view, draw
        self.setZValue(depth)

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, 20_000, 20_000)

    def paint(self, painter: QPainter, *_: object) -> None:
        self._view.prepareForPaint()
        self._draw(painter, self._view.childGroup.sceneTransform(), self._view.mapRectToScene(self._view.rect()))


class Curve(pg.PlotCurveItem):  # type: ignore[misc]
    """A curve whose pen is in logical pixels. pyqtgraph's are in device pixels, and so thin on a HiDPI screen."""

    def __init__(self, x: Array, y: Array, pen: QPen, **options: object) -> None:
        super().__init__(x, y, pen=pen, **options)
        self._width = pen.widthF()

    def paint(self, painter: QPainter, *arguments: object) -> None:
        self.opts["pen"].setWidthF(self._width * _pixel_ratio(painter))
        super().paint(painter, *arguments)


def _pixel_ratio(painter: QPainter) -> float:
    return painter.paintEngine().paintDevice().devicePixelRatioF()


def _is_dense(layer: Layer) -> bool:
    return len(layer.x) > _SMOOTH_POINTS


def draw_areas(painter: QPainter, scale: QTransform, frame: QRectF, areas: list[Layer]) -> None:
    """Draw stacked areas. Filling each down to the axis, tallest first, is far quicker than filling between curves."""
    if _is_dense(areas[0]):
        _draw_dense_areas(painter, scale, frame, areas)
        return
    painter.save()
    painter.setClipRect(frame)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for layer in reversed(areas):
        x, y = layer.x * scale.m11() + scale.dx(), layer.y * scale.m22() + scale.dy()
        outline = pg.arrayToQPath(np.r_[x[0], x, x[-1]], np.r_[scale.dy(), y, scale.dy()], finiteCheck=False)
        painter.fillPath(outline, theme.colour(layer.colour))
        if len(areas) > 1:
            painter.strokePath(pg.arrayToQPath(x, y, finiteCheck=False), pg.mkPen(theme.colour("card")))
    painter.restore()


def _draw_dense_areas(painter: QPainter, scale: QTransform, frame: QRectF, areas: list[Layer]) -> None:
    """Draw stacked areas as one indexed image, since filling polygons of a thousand jagged edges is slow."""
    density = _pixel_ratio(painter)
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
    """Return the pyqtgraph items for bars, lines and points. `height` is the top of the y axis."""
    items = []
    bars = [layer for layer in layers if layer.kind == "bars"]
    stacked = any(layer.base is not None for layer in bars)
    thick_positions = [layer.x for layer in bars if stacked or len(layer.x) <= _MOST_THICK_BARS]
    gaps = np.diff(np.unique(np.concatenate([np.zeros(0), *thick_positions]))) * pixels_per_unit
    thickness = int(np.clip(np.percentile(gaps, 20) * 0.7, 2, 14 if stacked else 5)) if len(gaps) else 5
    for layer in bars if stacked else sorted(bars, key=lambda layer: -len(layer.x)):
        pen = pg.mkPen(theme.colour(layer.colour), width=thickness if len(layer.x) <= _MOST_THICK_BARS else 1)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        base = np.zeros(len(layer.x)) if layer.base is None else layer.base
        # Even the shortest pause shows as a speck.
        top = layer.y if stacked else np.maximum(layer.y, height / 70)
        items.append(Curve(np.repeat(layer.x, 2), np.column_stack([base, top]).ravel(), pen=pen, connect="pairs"))
    for layer in layers:
        tint, smooth = theme.colour(layer.colour), not _is_dense(layer)
        if layer.kind == "line":
            items.append(Curve(layer.x, layer.y, pen=pg.mkPen(tint, width=1.7 if smooth else 1), antialias=smooth))
        elif layer.kind in ("points", "crosses"):
            symbol, size = ("o", 5) if layer.kind == "points" else ("x", 11)
            items.append(
                pg.ScatterPlotItem(layer.x, layer.y, pen=None, brush=tint, symbol=symbol, size=size, antialias=True)
            )
    return items


def draw_boxes(painter: QPainter, scale: QTransform, frame: QRectF, layer: Layer) -> None:
    """Draw a layer of rectangles, each with its label inside it, or over it if it is too low."""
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
