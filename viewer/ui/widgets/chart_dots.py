"""Draws a chart's dots, each with its label where there is room for one."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen, QTransform

from viewer.data import units
from viewer.ui.parts import theme
from viewer.ui.parts.painting import write
from viewer.views.content.charts import Layer
from viewer.views.dot_labels import Box, place_labels

_RADIUS = 5.5
_WIDEST_LABEL = 160


def draw_dots(painter: QPainter, scale: QTransform, frame: QRectF, layers: list[Layer]) -> None:
    dots = [(layer, at) for layer in layers if layer.kind == "dots" for at in range(len(layer.x))]
    centres = [scale.map(QPointF(layer.x[at], layer.y[at])) for layer, at in dots]
    labels = [units.printable(layer.labels[at][:200]) for layer, at in dots]
    fonts = [theme.font(11, bold=layer.weight == "heavy") for layer, _ in dots]
    widths = [
        min(QFontMetricsF(font).horizontalAdvance(text), _WIDEST_LABEL)
        for font, text in zip(fonts, labels, strict=True)
    ]
    room = Box(frame.left(), 0, frame.right() + 6, frame.bottom())
    boxes = place_labels([(centre.x(), centre.y()) for centre in centres], widths, room)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for (layer, _), centre in reversed(list(zip(dots, centres, strict=True))):  # The first lies on top.
        painter.setPen(QPen(theme.colour("card"), 1))
        painter.setBrush(theme.colour(layer.colour))
        painter.drawEllipse(centre, _RADIUS, _RADIUS)
        if layer.weight == "heavy":
            painter.setPen(QPen(theme.colour("accent"), 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(centre, _RADIUS + 1.5, _RADIUS + 1.5)
    for box, label, font in zip(boxes, labels, fonts, strict=True):
        if box:
            write(painter, QRectF(QPointF(box.left, box.top), QPointF(box.right, box.bottom)), label, font, "text")
