"""Draws a chart's rectangles: the bars of pauses, boxes with labels, and plain strips."""

from typing import NamedTuple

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
_THICKEST_BAR, _THICKEST_STACKED_BAR = 5, 14
_BAR_SHARE = 0.7  # of the distance between close neighbours
_CLOSE_PERCENTILE = 20  # of the distances between neighbours
_NARROWEST_WITH_GAP, _LOWEST_WITH_GAP = 4, 8  # A smaller box would vanish if it gave up a pixel.
_OVERHANG = 20  # by which a rectangle may reach past the frame


class _Rectangles(NamedTuple):
    """The edges of a layer's rectangles, in pixels."""

    left: Array
    right: Array
    top: Array
    bottom: Array


def draw_rectangles(painter: QPainter, scale: QTransform, frame: QRectF, layers: list[Layer]) -> None:
    painter.setClipRect(frame)
    for layer in layers:
        if layer.kind == "boxes":
            _draw_boxes(painter, scale, frame, layer)
        elif layer.kind == "strips":
            _fill(painter, layer, _rectangles(scale, frame, layer))
    _draw_bars(painter, scale, frame, [layer for layer in layers if layer.kind == "bars"])


def _rectangles(scale: QTransform, frame: QRectF, layer: Layer) -> _Rectangles:
    def across(x: Array) -> Array:
        pixels = x * scale.m11() + scale.dx()
        return np.asarray(np.clip(pixels, frame.left() - _OVERHANG, frame.right() + _OVERHANG))

    def down(y: Array) -> Array:
        return y * scale.m22() + scale.dy()

    x2 = layer.x if layer.x2 is None else layer.x2
    base = np.zeros(len(layer.y)) if layer.base is None else layer.base
    return _Rectangles(left=across(layer.x), right=across(x2), top=down(layer.y), bottom=down(base))


def _fill(painter: QPainter, layer: Layer, rectangles: _Rectangles) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(layer.colour))
    left, right, top, bottom = rectangles
    shapes = np.column_stack([left, top, right - left, bottom - top])
    shapes = shapes[bottom > top]
    if len(shapes):
        painter.drawRects(list(map(QRectF, *shapes.T.tolist())))


def _draw_bars(painter: QPainter, scale: QTransform, frame: QRectF, bars: list[Layer]) -> None:
    """Draw bars at their true width, or a pixel wide. Those that take no time are as wide as their spacing allows."""
    stacked = any(layer.base is not None for layer in bars)
    take_time = any(layer.x2 is not None and (layer.x2 > layer.x).any() for layer in bars)
    thickness = _thickness(scale, bars, stacked=stacked)
    back_to_front = bars if stacked else sorted(bars, key=lambda layer: -len(layer.x))
    for layer in back_to_front:
        left, right, top, bottom = _rectangles(scale, frame, layer)
        if take_time:
            width = np.maximum(np.rint(right - left), 1)
            left = np.floor(left)
        else:
            width = thickness if len(layer.x) <= _MOST_THICK_BARS else 1
            left = np.floor(left - width // 2)
        stands_on_the_axis = not stacked or layer is bars[0]
        if stands_on_the_axis:
            top = np.minimum(top, bottom - _SHORTEST_BAR)
        _fill(painter, layer, _Rectangles(left=left, right=left + width, top=top, bottom=bottom))


def _thickness(scale: QTransform, bars: list[Layer], *, stacked: bool) -> int:
    """Return the width in pixels at which few bars touch their neighbours."""
    thick = [layer.x for layer in bars if stacked or len(layer.x) <= _MOST_THICK_BARS]
    if not thick:
        return _THICKEST_BAR
    places = np.sort(np.concatenate(thick))
    distances = np.diff(places) * scale.m11()
    distances = distances[distances != 0]
    if not len(distances):
        return _THICKEST_BAR
    wanted = np.percentile(distances, _CLOSE_PERCENTILE) * _BAR_SHARE
    return int(np.clip(wanted, 1, _THICKEST_STACKED_BAR if stacked else _THICKEST_BAR))


def _draw_boxes(painter: QPainter, scale: QTransform, frame: QRectF, layer: Layer) -> None:
    """Draw rectangles with gaps between them, each with its label inside it or beside it."""
    font = theme.font(11)
    metrics = QFontMetricsF(font)
    rectangles = _rectangles(scale, frame, layer)
    is_in_view = (rectangles.bottom > frame.top()) & (rectangles.top < frame.bottom())
    edges = np.column_stack(rectangles)
    for box in np.flatnonzero(is_in_view).tolist():
        shape = _with_gaps(*edges[box].tolist())
        fill = theme.colour(layer.colours[box] if layer.colours else layer.colour)
        painter.fillRect(shape, fill)
        if layer.labels_beside:
            left = shape.right() + 6
            beside = QRectF(left, shape.top(), frame.right() - left, shape.height())
            write(painter, beside, layer.labels[box], font, "quiet")
        elif len(layer.labels) and (inside := shape.intersected(frame)).width() > _NARROWEST_LABELLED:
            label = units.printable(layer.labels[box] or "")[:300]
            text = fitted_name(label, metrics, inside.width() - 7)
            painter.setFont(font)
            painter.setPen(theme.text_on(fill))
            painter.drawText(inside.adjusted(4, -3, 0, 3), int(Qt.AlignmentFlag.AlignVCenter), text)


def _with_gaps(left: float, right: float, top: float, bottom: float) -> QRectF:
    """Return a box that leaves a pixel free to its right and below it, if it can spare one."""
    width, height = right - left, bottom - top
    if width > _NARROWEST_WITH_GAP:
        width -= 1
    if height > _LOWEST_WITH_GAP:
        height -= 1
    return QRectF(left, top, max(width, 1), height)
