"""Draws a chart's annotations: markers, the cursors and notes."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen, QTransform

from viewer.data import units
from viewer.ui.parts import theme
from viewer.ui.parts.painting import pin, pin_box
from viewer.views.content.charts import Chart, Note, Pin

_CAP = ((-5, -6), (5, -6), (0, 1))  # the corners of the cursor's triangle
_WIDEST_MARKER, _WIDEST_NOTE = 150, 340
_MARKER_GAP = 14  # between the labels of two markers
_LETTERS_MEASURED = 200


def draw_pointer_line(painter: QPainter, scale: QTransform, frame: QRectF, time: float) -> None:
    """Draw the cursor that follows the pointer through all charts of a clock."""
    if _within(frame, x := _pixel(scale, time)):
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(QPen(theme.colour("text"), 1, Qt.PenStyle.DotLine))
        painter.drawLine(QLineF(x, frame.top(), x, frame.bottom()))


def draw_notes(painter: QPainter, scale: QTransform, frame: QRectF, chart: Chart, taken: QRectF) -> None:
    """Draw the markers, the selected moment and the notes. No marker's label reaches into what is `taken`."""
    painter.setClipping(False)
    painter.setFont(theme.font(11))
    metrics = QFontMetricsF(theme.font(11))
    _draw_markers(painter, scale, frame, chart, metrics, taken)
    if chart.cursor is not None and _within(frame, x := _pixel(scale, chart.cursor)):
        _draw_cursor(painter, frame, x, with_cap=not chart.caption)
    for note in chart.notes:
        _draw_note(painter, scale, frame, note, metrics)


def _draw_markers(
    painter: QPainter, scale: QTransform, frame: QRectF, chart: Chart, metrics: QFontMetricsF, taken: QRectF
) -> None:
    """Draw a tick over the frame for each marker, and its label unless that would meet the one before."""
    painter.setPen(theme.colour("quiet"))
    free_from = 0.0
    for time, text in chart.markers:
        x = _pixel(scale, time)
        if not _within(frame, x):
            continue
        painter.drawLine(QLineF(x, frame.top() - 4, x, frame.top()))
        label = _elided(text, metrics, Qt.TextElideMode.ElideRight, _WIDEST_MARKER)
        width = metrics.horizontalAdvance(label)
        left = _clamp(x - width / 2, frame.left(), frame.right() - width)
        if left >= free_from and not (left < taken.right() and taken.left() < left + width):
            painter.drawText(QPointF(left, frame.top() - 7), label)
            free_from = left + width + _MARKER_GAP


def placed_pins(scale: QTransform, frame: QRectF, chart: Chart) -> list[tuple[Pin, QRectF, float]]:
    """Return each pin that is in view, with its flag and where its range ends. Flags that would meet stand in a row."""
    placed = []
    free_from = frame.left()
    for own in sorted(chart.pins, key=lambda own: own.start):
        left = max(_pixel(scale, own.start), free_from)
        right = _pixel(scale, own.stop)
        if right >= frame.left() and left <= frame.right():
            flag = pin_box(left, frame.top(), own.label)
            placed.append((own, flag, min(right, frame.right())))
            free_from = flag.right() + 1
    return placed


def draw_pins(painter: QPainter, scale: QTransform, frame: QRectF, chart: Chart) -> None:
    placed = placed_pins(scale, frame, chart)
    for _, flag, right in placed:
        painter.fillRect(QRectF(flag.left(), flag.top(), max(right - flag.left(), 0), 2), theme.colour("accent"))
    for own, flag, _ in placed:
        pin(painter, flag.left(), flag.top(), own.label)


def _draw_cursor(painter: QPainter, frame: QRectF, x: float, *, with_cap: bool) -> None:
    """Draw a dashed line under a triangle, which no one takes for a bar."""
    painter.save()
    painter.setPen(QPen(theme.colour("accent"), 1, Qt.PenStyle.DashLine))
    painter.drawLine(QLineF(x - 1, frame.top(), x - 1, frame.bottom()))
    if with_cap:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour("accent"))
        painter.drawPolygon([QPointF(x - 1 + across, frame.top() + down) for across, down in _CAP])
    painter.restore()


def _draw_note(painter: QPainter, scale: QTransform, frame: QRectF, note: Note, metrics: QFontMetricsF) -> None:
    """Draw a dot, or a dotted line for a note that has no height, and the note's text beside that."""
    at = scale.map(QPointF(note.x, note.y or 0))
    if not _within(frame, at.x()):
        return
    tint = theme.colour(note.colour)
    is_line = note.y is None
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, not is_line)
    if is_line:
        painter.setPen(QPen(tint, 1, Qt.PenStyle.DotLine))
        painter.drawLine(QLineF(at.x(), frame.top(), at.x(), frame.bottom()))
    else:
        painter.setPen(QPen(theme.colour("card"), 1))
        painter.setBrush(tint)
        painter.drawEllipse(at, 3.5, 3.5)
    if note.text:
        text = _elided(note.text, metrics, Qt.TextElideMode.ElideMiddle, _WIDEST_NOTE)
        box = _note_box(frame, at, metrics.horizontalAdvance(text) + 6, is_line=is_line)
        painter.fillRect(box, theme.faded("card", 0.8))
        painter.setPen(tint)
        painter.drawText(box, int(Qt.AlignmentFlag.AlignCenter), text)


def _note_box(frame: QRectF, at: QPointF, width: float, *, is_line: bool) -> QRectF:
    """Return the place of a note's text: left of a line and right of a dot, where it fits there."""
    on_the_left, on_the_right = at.x() - width - 4, at.x() + 5
    fits_left = on_the_left > frame.left()
    fits_right = on_the_right + width + 1 <= frame.right()
    goes_left = not fits_right or (is_line and fits_left)
    top = frame.top() + 1 if is_line else max(at.y() - 16, frame.top() - 4)
    return QRectF(on_the_left if goes_left else on_the_right, top, width, 14)


def _pixel(scale: QTransform, time: float) -> float:
    return float(time * scale.m11() + scale.dx())


def _within(frame: QRectF, x: float) -> bool:
    return frame.left() - 1 <= x <= frame.right() + 1


def _clamp(x: float, low: float, high: float) -> float:
    """Return the nearest place from `low` to `high`. If they cross, `low` wins."""
    return max(min(x, high), low)


def _elided(text: str, metrics: QFontMetricsF, mode: Qt.TextElideMode, width: float) -> str:
    return metrics.elidedText(units.printable(text[:_LETTERS_MEASURED]), mode, width)
