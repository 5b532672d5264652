"""Draws a chart's rectangles: the bars of pauses, boxes with labels, and plain strips."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QTransform

from viewer.data import units
from viewer.data.arrays import Array
from viewer.ui.parts import theme
from viewer.ui.parts.painting import fitted_name, write
from viewer.views.content.charts import Layer

_MOST_THICK_BARS = 250  # A layer with more is drawn one pixel wide.
_SHORTEST_BAR = 1.5  # pixels, so that even the shortest pause shows as a speck
_NARROWEST_LABELLED = 28


def draw_rectangles(painter: QPainter, scale: QTransform, frame: QRectF, layers: list[Layer]) -> None:
    painter.setClipRect(frame)
    for layer in layers:
        if layer.kind == "boxes":
            _draw_boxes(painter, scale, frame, layer)
        elif layer.kind == "strips":
            _fill(painter, layer, *_edges(scale, frame, layer))
    _draw_bars(painter, scale, frame, [layer for layer in layers if layer.kind == "bars"])


def _edges(scale: QTransform, frame: QRectF, layer: Layer) -> tuple[Array, Array, Array, Array]:
    """Return the left, right, top and bottom of a layer's rectangles, in pixels."""
    left, right = (
        np.clip(x * scale.m11() + scale.dx(), frame.left() - 20, frame.right() + 20)
        for x in (layer.x, layer.x if layer.x2 is None else layer.x2)
    )
    top, bottom = (y * scale.m22() + scale.dy() for y in (layer.y, 0 * layer.y if layer.base is None else layer.base))
    return left, right, top, bottom


def _fill(painter: QPainter, layer: Layer, left: Array, right: Array, top: Array, bottom: Array) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(layer.colour))
    shapes = np.column_stack([left, top, right - left, bottom - top])
    if len(shapes := shapes[bottom > top]):
        painter.drawRects(list(map(QRectF, *shapes.T.tolist())))


def _draw_bars(painter: QPainter, scale: QTransform, frame: QRectF, bars: list[Layer]) -> None:
    """Draw bars at their true width, or a pixel wide. Those that take no time are as wide as their spacing allows."""
    stacked = any(layer.base is not None for layer in bars)
    take_time = any(layer.x2 is not None and (layer.x2 > layer.x).any() for layer in bars)
    sparse = [layer.x for layer in bars if stacked or len(layer.x) <= _MOST_THICK_BARS]
    gaps = np.diff(np.sort(np.concatenate([np.zeros(0), *sparse]))) * scale.m11()
    gaps = gaps[gaps != 0]
    thickness = int(np.clip(np.percentile(gaps, 20) * 0.7, 1, 14 if stacked else 5)) if len(gaps) else 5
    for layer in bars if stacked else sorted(bars, key=lambda layer: -len(layer.x)):
        left, right, top, bottom = _edges(scale, frame, layer)
        if take_time:
            left, right = np.floor(left), np.floor(left) + np.maximum(np.rint(right - left), 1)
        else:
            width = thickness if len(layer.x) <= _MOST_THICK_BARS else 1
            left, right = np.floor(left - width // 2), np.floor(left - width // 2) + width
        if not stacked or layer is bars[0]:
            top = np.minimum(top, bottom - _SHORTEST_BAR)
        _fill(painter, layer, left, right, top, bottom)


def _draw_boxes(painter: QPainter, scale: QTransform, frame: QRectF, layer: Layer) -> None:
    """Draw rectangles with gaps between them, each with its label inside it or beside it."""
    font = theme.font(11)
    metrics, edges = QFontMetricsF(font), np.column_stack(_edges(scale, frame, layer))
    for box in np.flatnonzero((edges[:, 3] > frame.top()) & (edges[:, 2] < frame.bottom())).tolist():
        left, right, top, bottom = edges[box].tolist()
        fill = theme.colour(layer.colours[box] if layer.colours else layer.colour)
        shape = QRectF(left, top, max(right - left - (right - left > 4), 1), bottom - top - (bottom - top > 8))
        painter.fillRect(shape, fill)
        if layer.labels_beside:
            beside = QRectF(shape.right() + 6, top, frame.right() - shape.right() - 6, shape.height())
            write(painter, beside, layer.labels[box], font, "quiet")
        elif len(layer.labels) and (inside := shape.intersected(frame)).width() > _NARROWEST_LABELLED:
            text = fitted_name(units.printable(layer.labels[box] or "")[:300], metrics, inside.width() - 7)
            painter.setFont(font)
            painter.setPen(theme.text_on(fill))
            painter.drawText(inside.adjusted(4, -3, 0, 3), int(Qt.AlignmentFlag.AlignVCenter), text)
