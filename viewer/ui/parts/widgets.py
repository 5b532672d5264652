"""Small parts that many widgets use. All of them show a profile's words as plain text."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QAbstractButton, QApplication, QFrame, QLabel, QPushButton, QSizePolicy, QToolButton

from viewer.data import units
from viewer.data.findings.next_step import Advice
from viewer.ui.parts import theme
from viewer.ui.parts.layouts import row
from viewer.ui.parts.painting import info_mark
from viewer.ui.parts.text import markup, tooltip

_MOST_OF_A_TEXT = 2 / 3
_SHORT_FLAGS = 40  # stay on one line


def label(text: str = "", size: int = 13, *, bold: bool = False, quiet: bool = False, wrap: bool = False) -> QLabel:
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setFont(theme.font(size, bold=bold))
    widget.setObjectName("quiet" if quiet else "")
    widget.setWordWrap(wrap)
    return widget


def say(widget: QLabel | QToolButton, text: str, *, alert: bool = False) -> None:
    """Set a widget's text, in grey or in the colour of an alert."""
    widget.setText(text)
    if (look := "alert" if alert else "quiet") != widget.objectName():
        widget.setObjectName(look)
        widget.style().unpolish(widget)  # Qt then matches the style sheet again.
        widget.style().polish(widget)


def button(text: str, action: Callable[[], object]) -> QPushButton:
    widget = QPushButton(text)
    widget.setAutoDefault(False)
    widget.clicked.connect(lambda: action())
    return widget


def copy_button(text: str, copied: Callable[[], str], name: str) -> QPushButton:
    """Return a button that puts some text on the clipboard, and for a moment says so."""

    def copy() -> None:
        QApplication.clipboard().setText(copied())
        widget.setMinimumWidth(widget.width())
        widget.setText("Copied")
        QTimer.singleShot(1500, widget, lambda: widget.setText(text))

    widget = button(text, copy)
    widget.setAccessibleName(name)
    widget.setToolTip(tooltip(name))
    return widget


def flat_button(text: str, action: Callable[[], object] | None, name: str = "", size: int = 12) -> QToolButton:
    widget = QToolButton()
    widget.setText(text)
    widget.setFont(theme.font(size))
    widget.setAccessibleName(name or text)
    widget.setToolTip(tooltip(name))
    widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus if action else Qt.FocusPolicy.NoFocus)
    widget.setProperty("inert", action is None)
    if action:
        widget.setCursor(Qt.CursorShape.PointingHandCursor)
        widget.clicked.connect(lambda: action())
    return widget


def relabel(widget: QToolButton, text: str, tip: str) -> None:
    widget.setText(text)
    widget.setAccessibleName(text)
    widget.setToolTip(tooltip(tip))


def swatch_icon(fill: QColor, *, hollow: bool = False) -> QIcon:
    pixmap = QPixmap(56, 40)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(4, 4)
        painter.setPen(fill)
        painter.setBrush(Qt.BrushStyle.NoBrush if hollow else fill)
        painter.drawRoundedRect(QRectF(2.5, 0.5, 9, 9), 2, 2)
    return QIcon(pixmap)


def add_swatch(widget: QToolButton, fill: QColor, *, hollow: bool = False) -> None:
    widget.setIcon(swatch_icon(fill, hollow=hollow))
    widget.setIconSize(QSize(14, 10))
    widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)


class CardButton(QAbstractButton):
    """A button that paints itself, and that Enter presses as Space does."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)


def _without_a_stump(text: str, elided: str) -> str:
    """Return an elided text if most of it shows, and else the clauses that are whole, of which there may be none."""
    if len(elided) > max(_MOST_OF_A_TEXT * len(text), 20):
        return elided
    end = max(elided.rfind(", "), elided.rfind(" · "), elided.rfind(": "))
    return f"{elided[:end]} …" if end > 0 else ""


class Elided(QLabel):
    """A label of one line that is elided when there is no room, and shown whole on hover."""

    def __init__(self, size: int = 12, *, bold: bool = False, quiet: bool = True, least: int = 0) -> None:
        super().__init__()
        self._role, self._least = "quiet" if quiet else "text", least
        self.tip = ""  # shown on hover after the whole text
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setFont(theme.font(size, bold=bold))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def say(self, text: str) -> None:
        self.setText(units.printable(text))
        self.setToolTip(tooltip(f"{text}\n{self.tip}".strip()))

    def minimumSizeHint(self) -> QSize:
        return QSize(min(self._least, self.sizeHint().width()), self.sizeHint().height())

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(theme.colour(self._role))
            shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
            if shown != self.text() and not self._least:
                shown = _without_a_stump(self.text(), shown)
            if shown == self.text() or len(shown) > (8 if self._least else 12):
                painter.drawText(self.rect(), self.alignment(), shown)
            else:  # A few letters would say nothing.
                info_mark(painter, QRectF(self.rect()), self._role)


class Hint(QFrame):
    """A sentence, and flags that are ready to copy."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("hint")
        self.advice: Advice | None = None
        self._text = label(size=12, quiet=True, wrap=True)
        self._text.setTextFormat(Qt.TextFormat.RichText)
        self.copy = copy_button("Copy", lambda: (self.advice and self.advice.flags) or "", "Copy these flags")
        self.copy.setFont(theme.font(12))
        self.setLayout(layout := row(self._text, self.copy, margins=(10, 2, 3, 2)))
        layout.setStretch(0, 1)
        self.setMinimumHeight(28)

    def say(self, advice: Advice | None) -> None:
        self.advice = advice if advice and (advice.text or advice.flags) else None
        self.setVisible(self.advice is not None)
        if advice:
            family, ink = theme.font(mono=True).family(), theme.colour("text").name()
            style = f"white-space:pre-wrap; font-family:'{family}'; color:{ink}"
            flags = "<br>".join(map(markup, (advice.flags or "")[:300].split("\n")))
            flags = flags.replace(" ", "&nbsp;") if len(advice.flags or "") < _SHORT_FLAGS else flags
            self._text.setText(f'{markup(advice.text[:600])} <span style="{style}">{flags}</span>'.strip())
            self._text.setAccessibleName(f"{advice.text} {advice.flags or ''}")
            self.copy.setVisible(bool(advice.flags))
