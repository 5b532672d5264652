"""Text and rounded boxes, for widgets that paint themselves."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from viewer.ui.parts import theme
from viewer.views.content.common import Colour
from viewer.views.name_forms import shorter_forms

_AT_THE_END = Qt.TextElideMode.ElideRight
SWATCH_WIDTH = 16  # with the gap after it
_LEFT = int(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
_RIGHT = int(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)


def write(
    painter: QPainter,
    box: QRectF,
    text: str,
    font: QFont,
    role: Colour,
    *,
    right: bool = False,
) -> float:
    """Draw text, elided to fit, and return its width."""
    metrics = QFontMetricsF(font)
    text = text if len(text) < 400 else f"{text[:200]}…{text[-200:]}"
    width = metrics.horizontalAdvance(text)
    if width > box.width() + 0.5:
        text = metrics.elidedText(text, _AT_THE_END, box.width() + 0.5)
        width = metrics.horizontalAdvance(text)
    painter.setFont(font)
    painter.setPen(theme.colour(role))
    painter.drawText(box, _RIGHT if right else _LEFT, text)
    return width


def block(painter: QPainter, box: QRectF, fill: Colour, radius: float = 2.5) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(fill))
    painter.drawRoundedRect(box, radius, radius)


def swatch(painter: QPainter, line: QRectF, fill: Colour, size: int = 10) -> None:
    """Draw a square of colour at the start of a line."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    block(painter, QRectF(line.left(), round(line.center().y() - size / 2), size, size), fill)
    painter.restore()


def pin(painter: QPainter, left: float, top: float, number: str) -> QRectF:
    """Draw a bookmark's number on a small flag, and return the flag."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    block(painter, flag := pin_box(left, top, number), "accent", 3)
    painter.setFont(theme.font(10, bold=True))
    painter.setPen(theme.colour("card"))
    painter.drawText(flag, int(Qt.AlignmentFlag.AlignCenter), number)
    painter.restore()
    return flag


def pin_box(left: float, top: float, number: str) -> QRectF:
    return QRectF(left, top, 9 + 6 * len(number), 14)


def info_mark(painter: QPainter, line: QRectF, role: Colour) -> None:
    """Draw an i in a ring at the start of a line: a sign that there is something to hover over."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(theme.colour(role))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(ring := QRectF(line.left() + 0.5, line.center().y() - 5.5, 11, 11))
    painter.setFont(theme.font(9, bold=True))
    painter.drawText(ring, int(Qt.AlignmentFlag.AlignCenter), "i")
    painter.restore()


def fitted_name(name: str, metrics: QFontMetricsF, width: float) -> str:
    """Return a name that fits a width. It loses its module first and then its end, and shows only one cut."""
    if metrics.horizontalAdvance(name) <= width:
        return name
    forms = shorter_forms(name)
    fitting = (form for form in forms if metrics.horizontalAdvance(form) <= width)
    return next(fitting, None) or metrics.elidedText(forms[-1], _AT_THE_END, width)


def write_name(painter: QPainter, box: QRectF, name: str, font: QFont, role: Colour) -> float:
    """Draw a name, shortened to fit, and return its width."""
    return write(painter, box, fitted_name(name[:400], QFontMetricsF(font), box.width() + 0.5), font, role)
