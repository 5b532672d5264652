"""Draws a `Chart`. `chart.ChartView` adds the mouse and the keys."""

from collections.abc import Sequence
from dataclasses import replace

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QResizeEvent, QTransform

from viewer.data import units
from viewer.ui.parts import theme
from viewer.ui.widgets import chart_items, chart_marks
from viewer.views import ticks
from viewer.views.content import Axis, Chart

AXIS_WIDTH = 70
_RIGHT_MARGIN = 8
_NOTE_ROOM = 14


class Plot(pg.GraphicsView):  # type: ignore[misc]
    """One ViewBox of curves. Axes and labels are painted round it, at fixed margins, so that charts line up."""

    def __init__(self) -> None:
        self.chart: Chart | None = None
        super().__init__(background=None)
        self.shade: tuple[float, float] | None = None
        self.x_labels, self.focused_by_key = True, False
        self.axis_width = AXIS_WIDTH
        self._x, self._y = Axis("count", 0, 1), Axis("count", 0, 1)
        self.box = pg.ViewBox(enableMouse=False, enableMenu=False, defaultPadding=0)
        self.box.disableAutoRange()
        self.box.setZValue(0)
        self.scene().addItem(self.box)
        self._painted = [
            chart_items.Painted(self.box, self._draw_under_curves, -1),
            chart_items.Painted(self.box, self._draw_over_curves, 1),
        ]
        for item in self._painted:
            self.scene().addItem(item)
        self.setMinimumWidth(120)

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        self.shade = (chart.range.start, chart.range.stop) if chart.range else None
        self.setBackground(theme.colour("card"))
        self._lay_out()

    def data_point(self, at: QPointF) -> QPointF:
        self.box.prepareForPaint()
        return QPointF(self.box.mapSceneToView(at))

    def pixel(self, x: float, y: float) -> QPointF:
        self.box.prepareForPaint()
        return QPointF(self.box.mapViewToScene(QPointF(x, y)))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def _lay_out(self) -> None:
        if not (chart := self.chart):
            return
        in_levels = chart.height is not None
        top = 0 if in_levels else chart_marks.MARKER_ROOM if chart.markers else 8
        bottom = 22 + 13 * bool(chart.x.label) if self._has_x_axis else 0 if in_levels else 7
        left = self.axis_width
        height = max(self.height() - top - bottom, 10)
        height = min(height - 2, chart.level_height * chart.height) if chart.height else height
        self.box.setGeometry(QRectF(left, top, max(self.width() - left - _RIGHT_MARGIN, 10), height))
        self._x = chart.x
        # The label of a peak must not lie over the data.
        headroom = 1 + _NOTE_ROOM / height * any(note.y is not None for note in chart.notes)
        high = max(ticks.rounded_up(chart.y, self._y_ticks), chart.y.high * headroom)
        self._y = chart.y if in_levels else replace(chart.y, high=high)
        self.box.clear()
        for item in chart_items.curve_items(
            chart.layers, self.box.width() / (chart.x.high - chart.x.low or 1), self._y.high
        ):
            self.box.addItem(item, ignoreBounds=True)
        self.box.setRange(xRange=(chart.x.low, chart.x.high), yRange=(self._y.low, self._y.high), padding=0)
        self.viewport().update()

    @property
    def _has_x_axis(self) -> bool:
        """Whether the x axis is labelled. That of a flame graph is not."""
        return bool(self.x_labels and self.chart and (self.chart.height is None or self.chart.track is not None))

    @property
    def _y_ticks(self) -> float:
        return min(max(self.box.height() / 30, 2.5), 6)

    def _draw_under_curves(self, painter: QPainter, scale: QTransform, frame: QRectF) -> None:
        if not self.chart:
            return
        if self.shade:
            chart_marks.draw_shade(painter, scale, frame, self.shade, edges=False)
            painter.setClipping(False)
        painter.setFont(theme.font(11))
        if self.chart.height is None:
            self._draw_y_axis(painter, scale, frame)
        if self._has_x_axis:
            self._draw_x_axis(painter, scale, frame)
        if areas := [layer for layer in self.chart.layers if layer.kind == "area" and len(layer.x)]:
            chart_items.draw_areas(painter, scale, frame, areas)
        for layer in self.chart.layers:
            if layer.kind == "boxes":
                chart_items.draw_boxes(painter, scale, frame, layer)

    def _draw_over_curves(self, painter: QPainter, scale: QTransform, frame: QRectF) -> None:
        if self.chart:
            if self.shade:
                chart_marks.draw_shade(painter, scale, frame, self.shade, edges=True)
            chart_marks.draw_notes(painter, scale, frame, self.chart)
            if self.hasFocus() and self.focused_by_key:
                painter.setPen(theme.colour("accent"))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(frame)

    def _draw_y_axis(self, painter: QPainter, scale: QTransform, frame: QRectF) -> None:
        right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        for value, text in ticks.ticks(self._y, self._y_ticks * 1.3):
            y = scale.map(QPointF(0, value)).y()
            painter.setPen(theme.colour("grid"))
            painter.drawLine(QLineF(frame.left(), y, frame.right(), y))
            painter.setPen(theme.colour("quiet"))
            painter.drawText(QRectF(-20, y - 8, frame.left() + 13, 16), int(right), text)

    def _draw_x_axis(self, painter: QPainter, scale: QTransform, frame: QRectF) -> None:
        axis, metrics = self._x, QFontMetricsF(theme.font(11))
        painter.setPen(theme.colour("quiet"))
        marks: Sequence[tuple[float, str]] = ticks.ticks(axis, frame.width() / 85)
        if axis.names is not None:
            room = frame.width() / max(len(axis.names), 1)
            every = 1 if room >= 40 else int(60 // room) + 1
            marks = list(enumerate(_shortened(axis.names, metrics, room * every - 4)))[::every]
        for value, text in marks:
            width = metrics.horizontalAdvance(text)
            x = min(scale.map(QPointF(value, 0)).x() - width / 2, self.width() - width - 1)
            painter.drawText(QPointF(x, frame.bottom() + 16), text)
        painter.drawText(
            QRectF(frame.left(), frame.bottom() + 20, frame.width(), 14), int(Qt.AlignmentFlag.AlignCenter), axis.label
        )


def _shortened(names: Sequence[str], metrics: QFontMetricsF, width: float) -> list[str]:
    """Return the names elided to a width: at the end, or in the middle if that keeps them apart."""
    for mode in (Qt.TextElideMode.ElideRight, Qt.TextElideMode.ElideMiddle):
        short = [metrics.elidedText(units.printable(name), mode, width) for name in names]
        if len(set(short)) == len(short):
            break
    return short
