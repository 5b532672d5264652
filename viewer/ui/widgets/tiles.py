"""A strip of tiles: the best run for each goal, or the change of each main figure."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from viewer.data import units
from viewer.ui.parts import theme
from viewer.ui.parts.layouts import GAP, refill, row
from viewer.ui.parts.painting import block, write
from viewer.ui.parts.text import tooltip
from viewer.ui.parts.widgets import CardButton
from viewer.views.content import Tile

_INDENT, _RIGHT_MARGIN, _SPACE = 22, 10, 10
_HEIGHT, _LINE = 54, 17


class TileButton(CardButton):
    """A card that paints one `Tile`. It takes the focus only if a click on it does something."""

    def __init__(self, tile: Tile) -> None:
        super().__init__()
        self.tile = tile
        self.setAccessibleName(f"{tile.title}: {tile.headline}, {tile.text}")
        self.setToolTip(tooltip(tile.target.tip))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if tile.target.click else Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        if tile.target.click:
            self.setCursor(Qt.CursorShape.PointingHandCursor)

    @property
    def one_line_width(self) -> int:
        """The width at which the text fits beside the headline."""
        headline = QFontMetrics(theme.font(17, bold=True)).horizontalAdvance(self.tile.headline)
        return (
            _INDENT + headline + _SPACE + QFontMetrics(theme.font(12)).horizontalAdvance(self.tile.text) + _RIGHT_MARGIN
        )

    def paintEvent(self, _event: QPaintEvent) -> None:
        title, headline, text = (units.printable(words) for words in self.tile[:3])
        ink = self.tile.colour if self.tile.colour in ("better", "worse") else "text"
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.colour("accent" if self.hasFocus() else "border"))
            painter.setBrush(theme.colour("card"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
            block(painter, QRectF(9, 9, 4, self.height() - 18), self.tile.colour, 2)
            line = QRectF(_INDENT, 6, self.width() - _INDENT - _RIGHT_MARGIN, _LINE)
            write(painter, line, title, theme.font(12), "quiet")
            width = write(painter, line.adjusted(0, _LINE, 0, 24), headline, theme.font(17, bold=True), ink)
            beside = line.adjusted(width + _SPACE, _LINE + 3, 0, 25)
            write(painter, beside, self.tile.note, theme.font(11), "quiet")
            is_under = self.height() > _HEIGHT
            place = line.translated(0, 41) if is_under else beside
            write(painter, place, text, theme.font(12), "text")


class TileStrip(QWidget):
    """It grows by a line where a tile's text has no room beside its headline."""

    proposed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.buttons: list[TileButton] = []
        self._row = row(spacing=GAP)
        self.setLayout(self._row)

    def show_tiles(self, tiles: list[Tile]) -> None:
        self.setVisible(bool(tiles))
        self.buttons = [TileButton(tile) for tile in tiles]
        for button in self.buttons:
            if change := button.tile.target.click:
                button.clicked.connect(lambda _=False, change=change: self.proposed.emit(change))
        refill(self._row, self.buttons)
        self._fit()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        room = (self.width() + GAP) / max(len(self.buttons), 1) - GAP
        self.setFixedHeight(
            _HEIGHT + _LINE * any(button.tile.note or button.one_line_width > room for button in self.buttons)
        )
