"""The legend under a chart in a picture: every entry, on as many lines as it takes."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from viewer.data import units
from viewer.ui.parts import theme
from viewer.ui.parts.painting import SWATCH_WIDTH, swatch, write
from viewer.ui.widgets.plot import AXIS_WIDTH
from viewer.views.content import LegendEntry

_LINE_HEIGHT = 20
_GAP = 18


class Legend(QWidget):
    """A row of swatches and names that wraps, so its height depends on its width."""

    def __init__(self, entries: list[LegendEntry]) -> None:
        super().__init__()
        # An entry that is switched off stands for nothing in the picture, so it keeps only its figure.
        self.entries = [
            entry._replace(text=units.printable(entry.text), colour=entry.colour if entry.on else None)
            for entry in entries
        ]

    def heightForWidth(self, width: int) -> int:
        return int(max((box.bottom() for box in self._boxes(width)), default=0))

    def _boxes(self, width: int) -> list[QRectF]:
        boxes, x, y = [], float(AXIS_WIDTH), 0
        for entry in self.entries:
            needed = QFontMetricsF(theme.font(12)).horizontalAdvance(entry.text) + SWATCH_WIDTH * (
                entry.colour is not None
            )
            if x > AXIS_WIDTH and x + needed > width:
                x, y = AXIS_WIDTH, y + _LINE_HEIGHT
            boxes.append(QRectF(x, y, needed + 2, _LINE_HEIGHT))
            x += needed + _GAP
        return boxes

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for entry, box in zip(self.entries, self._boxes(self.width()), strict=True):
                if entry.colour is not None:
                    swatch(painter, box, entry.colour)
                    box.setLeft(box.left() + SWATCH_WIDTH)
                write(painter, box, entry.text, theme.font(12), "quiet")
