"""Text that wraps and is never cut off."""

import math
import re

from PySide6.QtCore import QSize
from PySide6.QtGui import QAbstractTextDocumentLayout, QPainter, QPaintEvent, QPalette, QTextDocument, QTextOption
from PySide6.QtWidgets import QSizePolicy, QWidget

from viewer.ui.parts import theme
from viewer.ui.parts.text import markup

_FIGURE = re.compile(r"~?\d[\d.,]* (?:[kMGT]?B|bytes)\b(?: an? (?:second|minute|hour|day))?")


class Paragraph(QWidget):
    """Plain text in a colour of the theme. Unlike a label, it also breaks a name that is longer than a line."""

    def __init__(
        self, text: str, size: int = 12, role: str = "text", *, bold: bool = False, mono: bool = False
    ) -> None:
        super().__init__()
        self.text, self._role = text, role
        self.setAccessibleName(text)
        self._document = QTextDocument(self)
        self._document.setDocumentMargin(0)
        self._document.setDefaultFont(theme.font(size, bold=bold, mono=mono))
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self._document.setDefaultTextOption(option)
        self._set_markup("<br>".join(map(markup, text.split("\n"))))
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def with_figures_in_bold(self) -> "Paragraph":
        """Stress its sizes and rates, and return it."""
        self._set_markup(_FIGURE.sub(r'<span style="font-weight:600">\g<0></span>', markup(self.text)))
        return self

    def _set_markup(self, text: str) -> None:
        self._document.setHtml(f'<div style="white-space:pre-wrap">{text}</div>')

    def heightForWidth(self, width: int) -> int:
        self._document.setTextWidth(width)
        return math.ceil(self._document.size().height())

    def sizeHint(self) -> QSize:
        self._document.setTextWidth(-1)
        return self._document.size().toSize() + QSize(1, 0)

    def paintEvent(self, _event: QPaintEvent) -> None:
        self._document.setTextWidth(self.width())
        context = QAbstractTextDocumentLayout.PaintContext()
        context.palette.setColor(QPalette.ColorRole.Text, theme.colour(self._role))
        with QPainter(self) as painter:
            self._document.documentLayout().draw(painter, context)
