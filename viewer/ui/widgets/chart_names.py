"""Writes the names of a chart's bands on those that have room for them."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QTransform

from viewer.data import units
from viewer.data.arrays import Array
from viewer.ui.parts import theme
from viewer.ui.parts.painting import fitted_name
from viewer.views.content.charts import Layer
from viewer.views.name_forms import shorter_forms

_HEIGHT = 15
_WIDEST = 220
_STEP = 4  # pixels between the places at which a band is measured
_MARGIN = 6
_CLEARANCE = 1  # over and under a name
_ROOMY = 0.8  # of the greatest height: any such place will do


def placed_names(scale: QTransform, room: QRectF, layers: list[Layer]) -> list[tuple[Layer, str, QRectF]]:
    """Return each band that can hold its name within `room`, with the name as it is written and its place."""
    metrics = QFontMetricsF(theme.font(12, bold=True))
    pixels = np.arange(room.left(), room.right(), _STEP)
    times = (pixels - scale.dx()) / scale.m11()
    placed = []
    for layer in layers:
        if not (layer.name and layer.kind == "area" and layer.base is not None and len(layer.x)):
            continue
        tops, bases = (
            np.interp(times, layer.x, edge, left=0, right=0) * scale.m22() + scale.dy()
            for edge in (layer.y, layer.base)
        )
        if (bases - tops).max(initial=0) < _HEIGHT:
            continue
        name = units.printable(layer.name[:400])
        for text in dict.fromkeys(fitted_name(form, metrics, _WIDEST) for form in (name, shorter_forms(name)[0])):
            if box := _place(metrics.horizontalAdvance(text), pixels, tops, bases):
                placed.append((layer, text, box))
                break
    return placed


def _place(width: float, pixels: Array, tops: Array, bases: Array) -> QRectF | None:
    """Return a box for a text that keeps clear of a band's edges, if the band has room for one."""
    steps = math.ceil((width + 2 * _MARGIN) / _STEP) + 1
    if steps > len(pixels):
        return None
    ceilings = sliding_window_view(tops, steps).max(axis=1)
    heights = sliding_window_view(bases, steps).min(axis=1) - ceilings
    least = _HEIGHT + 2 * _CLEARANCE
    if not heights.max() >= least:
        return None
    roomy = np.flatnonzero(heights >= max(least, _ROOMY * heights.max()))
    at = roomy[len(roomy) // 2]
    top = ceilings[at] + (heights[at] - _HEIGHT) / 2
    return QRectF(pixels[at], top, (steps - 1) * _STEP, _HEIGHT)


def draw_names(painter: QPainter, names: list[tuple[Layer, str, QRectF]]) -> None:
    painter.setFont(theme.font(12, bold=True))
    for layer, text, box in names:
        painter.setPen(theme.text_on(theme.colour(layer.colour)))
        painter.drawText(box, int(Qt.AlignmentFlag.AlignCenter), text)
