"""The findings, as cards. A click selects the evidence and shows the next step."""

from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QMenu, QPushButton, QSizePolicy, QWidget

from viewer.data import units
from viewer.data.analysis.findings.finding import Finding
from viewer.data.analysis.selection import Selection
from viewer.ui.parts import theme
from viewer.ui.parts.layouts import column, refill, row
from viewer.ui.parts.painting import Elide, block, write
from viewer.ui.parts.text import caption, tooltip
from viewer.ui.parts.widgets import Hint

_NARROWEST_CARD = 400
_HEIGHT, _FOLDED_HEIGHT = 55, 24
_LONGEST_FLAGS = 36  # on a card


class Card(QAbstractButton):
    def __init__(self, finding: Finding) -> None:
        super().__init__()
        self.finding = finding
        self.setCheckable(True)
        self.setAccessibleName(f"{finding.title}. {finding.text}")
        self.setToolTip(tooltip("\n".join(filter(None, (finding.title, finding.text, *finding.next_step)))))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def sizeHint(self) -> QSize:
        return QSize(200, _HEIGHT)

    def paintEvent(self, _event: QPaintEvent) -> None:
        finding, width, folded = self.finding, self.width() - 36, self.height() < _HEIGHT
        highlighted = self.isChecked() or self.hasFocus() or self.underMouse()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.colour("accent" if highlighted else "border"))
            painter.setBrush(theme.colour("selected" if self.isChecked() else "card"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7)
            inset = 6 if folded else 11
            block(painter, QRectF(11, inset, 4, self.height() - 2 * inset), _tint(finding), 2)
            lines, font = _wrapped(units.printable(finding.text), width + 4)
            line = QRectF(25, 2 if folded else 8 if len(lines) == 1 else 3, width, 20)
            used = write(painter, line, units.printable(finding.title), theme.font(bold=True), "text")
            if folded:
                return
            flags, mono = units.printable(finding.next_step.flags or ""), theme.font(11, mono=True)
            if len(flags) <= _LONGEST_FLAGS and QFontMetrics(mono).horizontalAdvance(flags) + 16 < width - used:
                write(painter, line, flags, mono, "quiet", right=True)
            for at, text in enumerate(lines):
                box = QRectF(25, line.bottom() - len(lines) + 13 * at, width + 4, 20 - 2 * (len(lines) > 1))
                write(painter, box, text, font, "quiet", elide=Elide.ElideRight)


def _wrapped(text: str, width: int) -> tuple[list[str], QFont]:
    """Return the text as one line, or as two in smaller type, broken after a sentence if possible."""
    for size in (12, 11):
        metrics = QFontMetrics(font := theme.font(size))
        if metrics.horizontalAdvance(text) <= width:
            return [text], font
    fitting = metrics.elidedText(text, Elide.ElideRight, width)
    first = fitting[: fitting.rfind(". ") + 1] or fitting.rpartition(" ")[0]
    return [first, text[len(first) :].strip()], font


def _tint(finding: Finding) -> str:
    if finding.kind == "none":
        return "used"
    return "aborted" if finding.strength >= 2 else "warning" if finding.strength >= 1 else "minor"


class FindingsBar(QWidget):
    proposed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.cards: list[Card] = []
        self.step = Hint()
        self.step.hide()
        self._findings: list[Finding] = []
        self._clicked: Finding | None = None
        self._explained: Finding | None = None
        self._buttons: list[QWidget] = []
        self._row = row()
        self.setLayout(column(self._row, self.step, spacing=3))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)

    def show_findings(self, findings: list[Finding], selection: Selection) -> None:
        if findings is not self._findings:
            self._findings, self._clicked = findings, None
            self._build()
        # The next step stays for as long as the selection is its evidence.
        clicked = self._clicked
        is_selected = clicked and clicked.evidence(selection).showing(**vars(selection.display)) == selection
        self._explain(clicked if is_selected else None)

    def dismiss(self) -> None:
        self._clicked = None
        self._explain(None)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        if len(self.cards) != len(self._findings[: self._cards_that_fit]):
            self._build()

    @property
    def _cards_that_fit(self) -> int:
        return max(self.width() // _NARROWEST_CARD, 1)

    def _choose(self, finding: Finding, *_: object) -> None:
        self._clicked = finding
        self._explain(finding)
        self.proposed.emit(finding.evidence)

    def _explain(self, finding: Finding | None) -> None:
        """Show a finding's next step. The cards fold to their titles, so that the panes keep their room."""
        self._explained = finding = finding if finding and finding.next_step.text else None
        self.step.say(finding.next_step._replace(text=f"{finding.text} {finding.next_step.text}") if finding else None)
        for widget in self._buttons:
            widget.setFixedHeight(_FOLDED_HEIGHT if finding else _HEIGHT)
        for card in self.cards:
            card.setChecked(card.finding is finding)

    def _build(self) -> None:
        self.cards = [Card(finding) for finding in self._findings[: self._cards_that_fit]]
        for card in self.cards:
            card.clicked.connect(partial(self._choose, card.finding))
        self._buttons = [*self.cards]
        if rest := self._findings[self._cards_that_fit :]:
            self._buttons.append(more := QPushButton(f"+{len(rest)} more"))
            more.setObjectName("more")
            more.setAccessibleName(f"{len(rest)} more findings")
            more.setMenu(menu := QMenu(more))
            for finding in rest:
                menu.addAction(caption(f"{finding.title}. {finding.text}", 160), partial(self._choose, finding))
        refill(self._row, self._buttons)
        self._explain(self._explained)
