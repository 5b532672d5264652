"""Text and rounded boxes, for widgets that paint themselves."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from viewer.ui.parts import theme
from viewer.views.content import Colour

Elide = Qt.TextElideMode
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def write(
    painter: QPainter,
    box: QRectF,
    text: str,
    font: QFont,
    role: Colour,
    *,
    right: bool = False,
    elide: Elide = Elide.ElideMiddle,
) -> float:
    """Draw text, elided to fit, and return its width."""
    font = font if box.height() > 16 or font.pixelSize() <= 11 else theme.font(11, bold=font.bold())
    metrics = QFontMetricsF(font)
    text = text if len(text) < 400 else f"{text[:200]}…{text[-200:]}"
    shown = metrics.elidedText(text, elide, box.width() + 0.5)
    painter.setFont(font)
    painter.setPen(theme.colour(role))
    painter.drawText(box, int(_RIGHT if right else _LEFT), shown)
    return metrics.horizontalAdvance(shown)


def block(painter: QPainter, box: QRectF, fill: Colour, radius: float = 2.5) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(fill))
    painter.drawRoundedRect(box, radius, radius)
