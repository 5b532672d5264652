"""The list of what became of each finding, at the top of a comparison."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from viewer.data import units
from viewer.ui.parts import theme
from viewer.ui.parts.layouts import column, refill
from viewer.ui.parts.painting import write
from viewer.ui.parts.text import tooltip
from viewer.views.difference.fates import FateLine

_LINE_HEIGHT, _WORD_WIDTH, _SPACE = 21, 86, 12
_TITLE_SHARE = 0.55  # of the line, at most
_MOST_LINES = 4


class FateRow(QWidget):
    """One line, which is elided where there is no room and shown whole on hover."""

    def __init__(self, line: FateLine) -> None:
        super().__init__()
        self.line = line
        self.setFixedHeight(_LINE_HEIGHT)
        self.setAccessibleName(f"{line.word}: {line.title}. {line.text}")
        self.setToolTip(tooltip(f"{line.title}\n{line.text}"))

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            box = QRectF(self.rect())
            write(painter, box, self.line.word, theme.font(13, bold=True), self.line.colour)
            box.setLeft(_WORD_WIDTH)
            title_box = QRectF(box.left(), 0, box.width() * _TITLE_SHARE, box.height())
            width = write(painter, title_box, units.printable(self.line.title), theme.font(13), "text")
            box.setLeft(box.left() + width + _SPACE)
            write(painter, box, units.printable(self.line.text), theme.font(12), "quiet")


class FateList(QFrame):
    """A card with a row for each of the first few findings, and one for all the rest."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.rows: list[FateRow] = []
        self._column = column(margins=(12, 4, 12, 4), spacing=0)
        self.setLayout(self._column)

    def show_lines(self, lines: list[FateLine]) -> None:
        if len(lines) > _MOST_LINES:
            rest = lines[_MOST_LINES - 1 :]
            listed = " ".join(f"{line.word}: {line.title}." for line in rest)
            lines = [*lines[: _MOST_LINES - 1], FateLine(f"{len(rest)} more", "quiet", "", listed)]
        self.setVisible(bool(lines))
        self.rows = [FateRow(line) for line in lines]
        refill(self._column, self.rows)
