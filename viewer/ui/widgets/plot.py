"""Draws a `Chart`. `chart.ChartView` adds the mouse and the keys."""

from dataclasses import replace

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QResizeEvent, QTransform
from PySide6.QtWidgets import QScrollBar

from viewer.data import units
from viewer.ui.parts import theme
from viewer.ui.widgets import (
    chart_axes,
    chart_boxes,
    chart_dots,
    chart_items,
    chart_marks,
    chart_names,
    chart_range,
    track_labels,
)
from viewer.ui.widgets.chart_looks import looks_of
from viewer.views import ticks
from viewer.views.content.charts import Axis, Chart, Layer, Pin

AXIS_WIDTH = 70
_MARGIN = 8
_NOTE_HEIGHT = 14
_TALLEST_LEVEL = 40
_LOWEST_WITH_TICKS = 60
_LOWEST_WITH_THREE_LINES = 90
_SCROLL_BAR = 9


def _selected_level(chart: Chart | None) -> int | None:
    return next((label.level for label in chart.row_labels if label.selected), None) if chart else None


class Plot(pg.GraphicsView):  # type: ignore[misc]
    """One ViewBox of curves. Axes and labels are painted round it, at fixed margins, so that charts line up.

    A chart of levels, such as a flame graph, shows as many whole levels as fit, and scrolls to the others.
    """

    def __init__(self) -> None:
        self.chart: Chart | None = None
        super().__init__(background=None)
        self.setCacheMode(self.CacheModeFlag.CacheNone)  # A cached background would go into an SVG as a bitmap.
        self.shade: tuple[float, float] | None = None
        self.pointed_at: float | None = None  # the time under the pointer, in this chart or another
        self.is_uppermost = True  # of the charts of its clock; the bar of a range stands over it
        self.x_labels, self.focused_by_key = True, False
        self.gutter = 0  # pixels at the right, for the labels of a track
        self._y = Axis("count", 0, 1)
        self._looks: object = None  # of what is on screen, or None if it has been drawn over since
        self.box = pg.ViewBox(enableMouse=False, enableMenu=False, defaultPadding=0)
        self.box.disableAutoRange()
        self.box.setZValue(0)
        self.scene().addItem(self.box)
        self._curves: list[pg.GraphicsObject] = []
        self._painted = [
            chart_items.Painted(self.box, self._draw_under_curves, -1),
            chart_items.Painted(self.box, self._draw_over_curves, 1),
        ]
        for item in self._painted:
            self.scene().addItem(item)
        self.level_bar = QScrollBar(Qt.Orientation.Vertical, self)
        self.level_bar.setAccessibleName("Scroll the rows")
        self.level_bar.valueChanged.connect(self._show_range)
        self.level_bar.hide()
        self.setMinimumWidth(120)

    def show_chart(self, chart: Chart) -> None:
        was_selected, self.chart = _selected_level(self.chart), chart
        self.shade = (chart.range.start, chart.range.stop) if chart.range else None
        looks = looks_of(chart), theme.colour("card").name(), self.x_labels, self.gutter, self.is_uppermost
        if looks == self._looks:
            return
        self._looks = looks
        self.setBackground(theme.colour("card"))
        self._lay_out()
        if _selected_level(chart) != was_selected:
            self._scroll_to_selected()

    def _scroll_to_selected(self) -> None:
        level, bar = _selected_level(self.chart), self.level_bar
        if level is not None and not 0 <= level - bar.value() < bar.pageStep():
            bar.setValue(level)

    def data_point(self, at: QPointF) -> QPointF:
        self.box.prepareForPaint()
        return QPointF(self.box.mapSceneToView(at))

    def pixel(self, x: float, y: float) -> QPointF:
        self.box.prepareForPaint()
        return QPointF(self.box.mapViewToScene(QPointF(x, y)))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self.chart:
            self._lay_out()
            self._scroll_to_selected()

    def row_labels(self) -> list[track_labels.PlacedLabel]:
        """Return a track's labels that are in view, each with its place in the gutter."""
        if not self.chart:
            return []
        frame = self.box.geometry()
        gutter = QRectF(self.width() - self.gutter, frame.top(), self.gutter, frame.height())
        return track_labels.placed(self.chart, gutter, self.level_bar.value(), self.level_bar.pageStep())

    def _scale(self) -> QTransform:
        self.box.prepareForPaint()
        return QTransform(self.box.childGroup.sceneTransform())

    def zoom_button(self) -> chart_range.ZoomButton | None:
        """Return the button on the bar of the range, if this chart has that bar."""
        if not (self.chart and self.shade and self._has_range_bar(self.chart)):
            return None
        return chart_range.zoom_button(self._scale(), self.box.geometry(), self.shade, self.chart.x)

    def band_names(self) -> list[tuple[Layer, str, QRectF]]:
        """Return the names that are written on the bands. They keep within the range, unless it is narrow."""
        room = QRectF(self.box.geometry())
        if self.shade:
            left, right = (self.pixel(time, 0).x() for time in self.shade)
            inside = room.intersected(QRectF(left, room.top(), right - left, room.height()))
            room = inside if inside.width() > room.width() / 3 else room
        return chart_names.placed_names(self._scale(), room, self.chart.layers) if self.chart else []

    def _has_range_bar(self, chart: Chart) -> bool:
        return self.is_uppermost and chart.track is not None and not (chart.caption or chart.levels)

    def pins(self) -> list[tuple[Pin, QRectF, float]]:
        return chart_marks.placed_pins(self._scale(), self.box.geometry(), self.chart) if self.chart else []

    @property
    def _has_x_axis(self) -> bool:
        """Whether the x axis is labelled. That of a flame graph is not."""
        return bool(self.x_labels and self.chart and (self.chart.levels is None or self.chart.track is not None))

    @property
    def _y_ticks(self) -> float:
        return min(max(self.box.height() / 30, 2.5), 6)

    def _frame(self, chart: Chart) -> QRectF:
        """Return the room for the data, inside the axes and labels."""
        if chart.caption:
            top, bottom = (2, 1) if chart.levels else (7, 7)
        else:
            over = chart_range.BAR_HEIGHT if chart.markers or self._has_range_bar(chart) else 8
            top, bottom = (0, 0) if chart.levels else (over, 5)
        bottom = 20 + 13 * bool(chart.x.label) if self._has_x_axis else bottom
        left = AXIS_WIDTH if chart.caption or chart.levels is None else 10
        if chart.y.names:
            left = min(chart_axes.names_width(chart.y.names), self.width() * 2 // 5)
        width, height = self.width() - left - _MARGIN - self.gutter, self.height() - top - bottom
        if self._has_x_axis and chart.x.names_columns:
            labels = chart_axes.x_labels(chart.x, width, self._most_label_lines)
            height -= (max(len(lines) for _, lines in labels) - 1) * chart_axes.LABEL_LINE_HEIGHT
        return QRectF(left, top, max(width, 10), max(height, 10))

    @property
    def _most_label_lines(self) -> int:
        return 3 if self.height() >= _LOWEST_WITH_THREE_LINES else 2

    def _lay_out(self) -> None:
        if not (chart := self.chart):
            return
        frame, levels = self._frame(chart), chart.levels or 1
        shown = min(levels, max(int(frame.height() // chart.level_height), 1))
        if chart.levels:
            frame.setHeight(min(frame.height() // shown, _TALLEST_LEVEL) * shown)
        self.box.setGeometry(frame)
        self.level_bar.setGeometry(self.width() - _SCROLL_BAR, 0, _SCROLL_BAR, self.height())
        self.level_bar.setPageStep(shown)
        self.level_bar.setMaximum(levels - shown)
        self.level_bar.setVisible(shown < levels)
        for item in self._curves:
            self.box.removeItem(item)  # `clear` would leave it in the scene until Python frees it.
        self._curves = list(chart_items.curve_items(chart.layers))
        for item in self._curves:
            self.box.addItem(item, ignoreBounds=True)
        self._show_range()

    def _show_range(self) -> None:
        if not (chart := self.chart):
            return
        if chart.levels:
            first = self.level_bar.value()
            self._y = replace(chart.y, low=-first - self.level_bar.pageStep(), high=-first)
        else:
            # The label of a peak must not lie over the data.
            headroom = 1 + _NOTE_HEIGHT / self.box.height() * any(note.y is not None for note in chart.notes)
            self._y = replace(chart.y, high=max(ticks.rounded_up(chart.y, self._y_ticks), chart.y.high * headroom))
        self.box.setRange(xRange=(chart.x.low, chart.x.high), yRange=(self._y.low, self._y.high), padding=0)
        self.viewport().update()

    def _draw_under_curves(self, painter: QPainter, scale: QTransform, frame: QRectF) -> None:
        if not (chart := self.chart):
            return
        if self.shade and self._has_range_bar(chart):
            chart_range.draw_bar(painter, scale, frame, self.shade)
        caption = track_labels.draw_caption(painter, frame, chart.caption, self.width()) if chart.caption else QRectF()
        track_labels.draw_labels(painter, self.row_labels(), self.pointed_at)
        if chart.y.names:
            chart_axes.draw_level_names(painter, scale, frame, chart.y.names)
        elif chart.levels is None:
            marks = ticks.ticks(self._y, self._y_ticks * 1.3)
            if chart.caption and frame.height() < _LOWEST_WITH_TICKS:  # The caption stands where the others would.
                marks = [(0, "0"), (chart.y.high, units.brief(chart.y.high, chart.y.unit))]
            chart_axes.draw_y_axis(painter, scale, frame, marks, caption)
        if self._has_x_axis:
            chart_axes.draw_x_axis(painter, scale, frame, chart.x, self.width(), self._most_label_lines)
        if areas := [layer for layer in chart.layers if layer.kind == "area" and len(layer.x)]:
            chart_items.draw_areas(painter, scale, frame, areas)
        chart_boxes.draw_rectangles(painter, scale, frame, chart.layers)

    def _draw_over_curves(self, painter: QPainter, scale: QTransform, frame: QRectF) -> None:
        if self.chart:
            chart_names.draw_names(painter, self.band_names())
            if self.shade:
                chart_range.draw_veil(painter, scale, frame, self.shade)
            button = self.zoom_button()
            chart_marks.draw_notes(painter, scale, frame, self.chart, button.box if button else QRectF())
            if button and self.shade:
                chart_range.draw_controls(painter, scale, frame, self.shade, button)
            if self.pointed_at is not None:
                chart_marks.draw_pointer_line(painter, scale, frame, self.pointed_at)
            chart_marks.draw_pins(painter, scale, frame, self.chart)
            chart_dots.draw_dots(painter, scale, frame, self.chart.layers)
            if self.hasFocus() and self.focused_by_key:
                painter.setPen(theme.colour("accent"))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(frame)
