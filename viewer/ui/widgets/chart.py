"""The interactive chart: turns mouse and key events on a `Plot` into changes of the selection."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QHelpEvent, QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QToolTip

from viewer.data.analysis.selection import Change, Moment, Range, Selection, displaying, setting, zoom_to_range
from viewer.ui.parts.text import tooltip
from viewer.ui.widgets.menus import is_adding, target_menu
from viewer.ui.widgets.plot import Plot
from viewer.views import ticks
from viewer.views.content.charts import Chart
from viewer.views.content.common import Target

_REACH = 5  # pixels: how far a click may miss, and how far the pointer moves before it drags
_GRIP = 4  # pixels on either side of a range's edge
_ZOOM_STEP = 1.3
_DEEPEST_ZOOM = 1e-7  # of the whole axis
_WHEEL_PER_LEVEL = 60  # eighths of a degree
_KEY_STEPS = 50  # presses of an arrow key that cross the chart


class ChartView(Plot):
    """A `Plot` that can be clicked, dragged and zoomed. It only proposes changes, and is then shown a new chart."""

    proposed = Signal(object, bool)  # a change, and whether it amends the last
    dragged = Signal(object)  # the range so far, or None when the drag ends
    pointed = Signal(object)  # the moment under the pointer, or None when it leaves
    copy_asked = Signal()
    export_asked = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self._pressed: QPointF | None = None
        self._clicked: Target | None = None
        self._anchor = 0.0  # the time at the fixed end of a drag
        self._dragging = self._panning = False
        self._dragged_range: Range | None = None  # in this chart or another

    def show_chart(self, chart: Chart) -> None:
        super().show_chart(chart)
        self.follow_drag(self._dragged_range)  # An answer to an earlier point of the drag must not pull it back.

    def follow_drag(self, span: Range | None) -> None:
        """Shade a range that is being dragged, and drop the cursor, without waiting for the figures."""
        self._dragged_range = span
        if span and self.chart and self.chart.track == span.track:
            self.shade, self.chart.cursor = (span.start, span.stop), None
            self._looks = None
            self.viewport().update()

    def follow_pointer(self, moment: Moment | None) -> None:
        """Put the cursor at a moment, if that is on this chart's clock."""
        time = moment.time if moment and self.chart and self.chart.track == moment.track else None
        if time != self.pointed_at:
            self.pointed_at = time
            self.viewport().update()

    def _moment_at(self, at: QPointF) -> Moment | None:
        frame = self.box.geometry()
        if self.chart and self.chart.track is not None and frame.left() <= at.x() <= frame.right():
            return Moment(self.chart.track, self.data_point(at).x())
        return None

    def leaveEvent(self, _event: QEvent) -> None:
        self.pointed.emit(None)

    def target_at(self, at: QPointF) -> Target | None:
        if (button := self.zoom_button()) and button.box.contains(at):
            return Target(click=zoom_to_range if button.zooms_in else displaying(zoom=None))
        if self._is_in_gutter(at):
            return next((label.target for label, box in self.row_labels() if box.contains(at)), None)
        if not self.chart or (at.x() < self.box.x() - _REACH and not self.chart.y.names):
            return None
        if pinned := next((pin.target for pin, flag, _ in self.pins() if flag.contains(at)), None):
            return pinned
        point = self.data_point(at)
        if at.y() < self.box.y():
            return self.chart.marker_target(point.x())
        reach = self.data_point(at + QPointF(_REACH, 0)).x() - point.x()
        return self.chart.target(point.x(), point.y(), reach)

    def _is_in_gutter(self, at: QPointF) -> bool:
        return bool(at.x() > self.width() - self.gutter)

    def _propose(self, change: Change | None) -> None:
        if change:
            self.proposed.emit(change, False)

    def _edge_near(self, at: QPointF) -> int | None:
        """Return 0 or 1 if the pointer is on the start or the end of the shaded range."""
        for end, time in enumerate(self.shade or ()):
            if abs(self.pixel(time, 0).x() - at.x()) <= _GRIP:
                return end
        return None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() not in (Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton):
            event.ignore()
            return
        self.pointed.emit(None)  # The legend then tells of what is being selected.
        self._pressed, edge = event.position(), self._edge_near(event.position())
        self._panning = event.button() == Qt.MouseButton.MiddleButton or bool(
            event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        )
        self._anchor = self.data_point(event.position()).x()
        if self.chart and not self._panning:
            self._anchor = (
                self.shade[1 - edge] if self.shade and edge is not None else self._snapped(self.chart, self._anchor)
            )

    @staticmethod
    def _snapped(chart: Chart, time: float) -> float:
        return ticks.snapped(min(max(time, chart.x.low), chart.x.high), chart.x)

    def _pointer_shape(self, at: QPointF) -> Qt.CursorShape:
        if (button := self.zoom_button()) and button.box.contains(at):
            return Qt.CursorShape.PointingHandCursor
        return Qt.CursorShape.ArrowCursor if self._edge_near(at) is None else Qt.CursorShape.SizeHorCursor

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at, chart = event.position(), self.chart
        if not (chart and self._pressed is not None and chart.track is not None):
            self.pointed.emit(self._moment_at(at))
            self.viewport().setCursor(self._pointer_shape(at))
            if QToolTip.isVisible():
                self._show_tip(at)
        elif self._panning:
            self._dragging, shift = True, self._anchor - self.data_point(at).x()
            self._zoom(chart, chart.x.low + shift, chart.x.high + shift)
        elif self._dragging or abs(at.x() - self._pressed.x()) > _REACH:
            start, stop = sorted((self._anchor, self._snapped(chart, self.data_point(at).x())))
            if start < stop:
                self.follow_drag(span := Range(chart.track, start, stop))
                self.dragged.emit(span)
                self.proposed.emit(setting(range=span, moment=None), self._dragging)
                self._dragging = True

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None and not self._dragging and not self._panning:
            self._clicked = target = self.target_at(event.position())
            if target:
                self._propose(target.add if target.add and is_adding(event) else target.click)
        self._pressed, self._dragging, self._dragged_range = None, False, None
        self.dragged.emit(None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        # The first click may have rearranged the bands under the pointer.
        target = self._clicked or self.target_at(event.position())
        self._propose(target.open if target else None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        chart, turn = self.chart, event.angleDelta()
        if not (chart and chart.track is not None) or self._is_in_gutter(event.position()):
            self.level_bar.setValue(self.level_bar.value() - round(turn.y() / _WHEEL_PER_LEVEL))
        elif abs(turn.x()) > abs(turn.y()) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            shift = -(turn.x() or turn.y()) / 1200 * (chart.x.high - chart.x.low)
            self._zoom(chart, chart.x.low + shift, chart.x.high + shift)
        else:
            self._zoom_about(chart, self.data_point(event.position()).x(), _ZOOM_STEP ** (-turn.y() / 120))

    def _zoom_about(self, chart: Chart, centre: float, factor: float) -> None:
        self._zoom(chart, centre + (chart.x.low - centre) * factor, centre + (chart.x.high - centre) * factor)

    def _zoom(self, chart: Chart, low: float, high: float) -> None:
        first, last = chart.extent
        narrowest = max((last - first) * _DEEPEST_ZOOM, 2 if chart.x.unit == "count" else 0)
        width = min(max(high - low, narrowest), last - first)
        low = min(max(low, first), last - width)
        chart.x = replace(chart.x, low=low, high=low + width)  # The next notch of the wheel goes on from here.
        assert chart.track is not None
        is_zoomed_in = width < (last - first) * 0.9999
        self._propose(displaying(zoom=Range(chart.track, low, low + width) if is_zoomed_in else None))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        chart, key = self.chart, event.key()
        if key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.level_bar.setValue(self.level_bar.value() + (1 if key == Qt.Key.Key_Down else -1))
        elif not (chart and chart.track is not None):
            event.ignore()
        elif key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus):
            centre = sum(self.shade or (chart.x.low, chart.x.high)) / 2 if chart.cursor is None else chart.cursor
            self._zoom_about(chart, centre, _ZOOM_STEP ** (2 if key == Qt.Key.Key_Minus else -2))
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            extend = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self._propose(self._step(chart, chart.track, 1 if key == Qt.Key.Key_Right else -1, extend=extend))
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and chart.cursor is not None:
            target = chart.target(chart.cursor, 0, (chart.x.high - chart.x.low) / _KEY_STEPS / 2)
            self._propose(target.click if target else None)
        else:
            event.ignore()

    def _step(self, chart: Chart, track: int, direction: int, *, extend: bool) -> Change:
        """Return the change that moves the cursor one step, or with `extend` the end of the range."""
        step = direction * max((chart.x.high - chart.x.low) / _KEY_STEPS, chart.x.unit == "count")

        def change(selection: Selection) -> Selection:
            moment, span = selection.moment, selection.range
            here = moment.time if moment else span.stop if span else max(self._anchor, chart.x.low)
            there = self._snapped(chart, here + step)
            if not extend:
                return replace(selection, moment=Moment(track, there))
            start, stop = sorted((span.start if span and not moment else here, there))
            return replace(selection, range=Range(track, start, stop), moment=None)

        return change

    def _show_tip(self, at: QPointF) -> None:
        target = self.target_at(at)
        QToolTip.showText(self.mapToGlobal(at.toPoint()), tooltip(target.tip) if target else "", self)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            self._show_tip(QPointF(event.pos()))
            return True
        return bool(super().viewportEvent(event))

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.focused_by_key = event.reason() in (
            Qt.FocusReason.TabFocusReason,
            Qt.FocusReason.BacktabFocusReason,
            Qt.FocusReason.ShortcutFocusReason,
        )
        self.viewport().update()

    def focusOutEvent(self, _event: QFocusEvent) -> None:
        self.viewport().update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        target = self.target_at(QPointF(event.pos())) or Target()
        if self.chart and self.chart.track is not None:
            zooms = [("Zoom to Range", zoom_to_range)] if self.chart.range else []
            target = replace(target, menu=[*target.menu, *zooms, ("Reset Zoom", displaying(zoom=None))])
        always = {"Copy Picture": self.copy_asked.emit, "Export…": self.export_asked.emit}
        target_menu(self, target, self._propose, always).popup(event.globalPos())
