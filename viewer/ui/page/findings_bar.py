"""The findings, as cards on one line. A click selects the evidence, and opens the figures and the next step."""

from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from viewer.data import units
from viewer.data.analysis.selection import Selection
from viewer.data.findings.finding import Finding
from viewer.data.findings.order import severity
from viewer.ui.parts import theme
from viewer.ui.parts.layouts import GAP, refill, row
from viewer.ui.parts.painting import block, write
from viewer.ui.parts.text import caption, tooltip
from viewer.ui.parts.widgets import CardButton, Hint

LINE_HEIGHT = 24
_NARROWEST_CARD = 290
_MORE_BUTTON = 80
_NARROWEST_TEXT = 110  # pixels. Fewer words would say nothing.


class Card(CardButton):
    def __init__(self, finding: Finding) -> None:
        super().__init__()
        self.finding = finding
        self.setCheckable(True)
        self.setAccessibleName(f"{finding.title}. {finding.text}")
        self.setToolTip(tooltip("\n".join(filter(None, (finding.title, finding.text, *finding.next_step)))))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFont(theme.font(12, bold=True))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self.finding.title[:80]) + 30, LINE_HEIGHT)

    def minimumSizeHint(self) -> QSize:
        return QSize(min(self.sizeHint().width(), _NARROWEST_CARD), LINE_HEIGHT)

    def paintEvent(self, _event: QPaintEvent) -> None:
        highlighted = self.isChecked() or self.hasFocus() or self.underMouse()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.colour("accent" if highlighted else "border"))
            painter.setBrush(theme.colour("selected" if self.isChecked() else "card"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            block(painter, QRectF(9, 6, 4, self.height() - 12), severity(self.finding), 2)
            line = QRectF(20, 0, self.width() - 28, self.height())
            line.setLeft(
                line.left() + 8 + write(painter, line, units.printable(self.finding.title), self.font(), "text")
            )
            if line.width() > _NARROWEST_TEXT:
                write(painter, line, units.printable(self.finding.text), theme.font(12), "quiet")


def _evidence(finding: Finding, selection: Selection) -> Selection:
    """Return the selection that shows a finding, under its own measure."""
    return finding.evidence(selection.measuring(finding.measure) if finding.measure else selection)


class FindingsBar(QWidget):
    proposed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.cards: list[Card] = []
        self.step = Hint()  # It shows the open finding. The page gives it a line of its own.
        self._findings: list[Finding] = []
        self._opened: Finding | None = None
        self._row = row(spacing=GAP)
        self.setLayout(self._row)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(LINE_HEIGHT)

    def show_findings(self, findings: list[Finding], selection: Selection) -> None:
        if findings is not self._findings:
            self._findings, self._opened = findings, None
            self._build()
        # A finding stays open for as long as the selection is its evidence.
        opened = self._opened
        is_selected = opened and _evidence(opened, selection).showing(**vars(selection.display)) == selection
        self._explain(opened if is_selected else None)

    def dismiss(self) -> None:
        self._opened = None
        self._explain(None)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        if len(self.cards) != len(self._findings[: self._cards_that_fit]):
            self._build()

    @property
    def _cards_that_fit(self) -> int:
        return max((self.width() - _MORE_BUTTON) // _NARROWEST_CARD, 1)

    def _choose(self, finding: Finding, *_: object) -> None:
        self._opened = finding
        self._explain(finding)
        self.proposed.emit(partial(_evidence, finding))

    def _explain(self, finding: Finding | None) -> None:
        self.step.say(finding.next_step._replace(text=f"{finding.text} {finding.next_step.text}") if finding else None)
        for card in self.cards:
            card.setChecked(card.finding is finding)

    def _build(self) -> None:
        self.cards = [Card(finding) for finding in self._findings[: self._cards_that_fit]]
        for card in self.cards:
            card.clicked.connect(partial(self._choose, card.finding))
            card.setChecked(card.finding is self._opened and self.step.advice is not None)
        buttons: list[QWidget] = [*self.cards]
        if rest := self._findings[self._cards_that_fit :]:
            buttons.append(more := QPushButton(f"+{len(rest)} more"))
            more.setObjectName("slim")
            more.setFont(theme.font(12))
            more.setFixedHeight(LINE_HEIGHT)
            more.setAccessibleName(f"{len(rest)} more findings")
            more.setMenu(menu := QMenu(more))
            for finding in rest:
                menu.addAction(caption(f"{finding.title}. {finding.text}", 160), partial(self._choose, finding))
        refill(self._row, buttons)
