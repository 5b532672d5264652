"""Draws a chart's curves: lines and points as pyqtgraph items, and areas with a QPainter."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPaintEngine, QPainter, QPen, QTransform

from viewer.data.arrays import Array
from viewer.ui.parts import theme
from viewer.views.content.charts import Layer

_SMOOTH_POINTS = 100  # Beyond this, antialiasing costs much and shows nothing.
_WEIGHTS = {"light": (1.0, 0.55), "plain": (1.2, 0.9), "heavy": (2.6, 1.0)}  # a line's width and opacity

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


class CurveItem(pg.PlotCurveItem):  # type: ignore[misc]
    """A curve whose pen is in logical pixels. pyqtgraph's are in device pixels, and so thin on a HiDPI screen."""

    def __init__(self, x: Array, y: Array, pen: QPen, **options: object) -> None:
        super().__init__(x, y, pen=pen, **options)
        self._width = pen.widthF()

    def paint(self, painter: QPainter, *arguments: object) -> None:
        self.opts["pen"].setWidthF(self._width * _pixel_ratio(painter))
        super().paint(painter, *arguments)


class Points(pg.ScatterPlotItem):  # type: ignore[misc]
    """Points that are shapes in an SVG. Elsewhere they are copies of one bitmap, which is quicker."""

    def paint(self, painter: QPainter, *arguments: object) -> None:
        self.opts["useCache"] = not _is_svg(painter)
        super().paint(painter, *arguments)


def _is_svg(painter: QPainter) -> bool:
    return painter.paintEngine().type() == QPaintEngine.Type.SVG


def _pixel_ratio(painter: QPainter) -> float:
    return painter.paintEngine().paintDevice().devicePixelRatioF()


def _is_dense(layer: Layer) -> bool:
    return len(layer.x) > _SMOOTH_POINTS


def draw_areas(painter: QPainter, scale: QTransform, frame: QRectF, areas: list[Layer]) -> None:
    """Draw stacked areas. Filling each down to the axis, tallest first, is far quicker than filling between curves."""
    if _is_dense(areas[0]) and not _is_svg(painter):
        _draw_dense_areas(painter, scale, frame, areas)
        return
    painter.save()
    painter.setClipRect(frame)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for layer in reversed(areas):
        x, y = layer.x * scale.m11() + scale.dx(), layer.y * scale.m22() + scale.dy()
        outline = pg.arrayToQPath(np.r_[x[0], x, x[-1]], np.r_[scale.dy(), y, scale.dy()], finiteCheck=False)
        painter.fillPath(outline, theme.colour(layer.colour))
        if len(areas) > 1 and not _is_dense(layer):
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


def curve_items(layers: list[Layer]) -> list[Any]:
    """Return the pyqtgraph items for lines and points."""
    items = []
    for layer in layers:
        tint, smooth = theme.colour(layer.colour), not _is_dense(layer)
        if layer.kind == "line" and layer.weight:
            width, opacity = _WEIGHTS[layer.weight]
            pen = pg.mkPen(theme.faded(layer.colour, opacity), width=width)
            items.append(CurveItem(layer.x, layer.y, pen=pen, antialias=True))
        elif layer.kind == "line":
            items.append(CurveItem(layer.x, layer.y, pen=pg.mkPen(tint, width=1.7 if smooth else 1), antialias=smooth))
        elif layer.kind in ("points", "crosses"):
            symbol, size = ("o", 5) if layer.kind == "points" else ("x", 11)
            items.append(Points(layer.x, layer.y, pen=None, brush=tint, symbol=symbol, size=size, antialias=True))
    return items
