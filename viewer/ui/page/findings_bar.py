"""The findings, as cards. A click selects the evidence and shows the next step."""

from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QMenu, QPushButton, QSizePolicy, QWidget

from viewer.data import units
from viewer.data.findings.finding import Finding
from viewer.data.selection import Selection
from viewer.ui.parts import theme
from viewer.ui.parts.layouts import column, refill, row
from viewer.ui.parts.painting import block, write
from viewer.ui.parts.text import caption, tooltip
from viewer.ui.parts.widgets import Hint

_NARROWEST_CARD = 400
_HEIGHT = 52


class Card(QAbstractButton):
    def __init__(self, finding: Finding) -> None:
        super().__init__()
        self.finding = finding
        self.setAccessibleName(f"{finding.title}. {finding.text}")
        self.setToolTip(tooltip("\n".join(filter(None, (finding.title, finding.text, finding.next_step.in_one_line)))))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def sizeHint(self) -> QSize:
        return QSize(200, _HEIGHT)

    def paintEvent(self, _event: QPaintEvent) -> None:
        finding, width = self.finding, self.width() - 36
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.colour("accent" if self.hasFocus() or self.underMouse() else "border"))
            painter.setBrush(theme.colour("card"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7)
            tint = (
                "aborted"
                if finding.strength >= 2
                else "warning"
                if finding.strength >= 1
                else "used"
                if finding.kind == "none"
                else "minor"
            )
            block(painter, QRectF(11, 11, 4, _HEIGHT - 22), tint, 2)
            fits = QFontMetrics(theme.font(12)).horizontalAdvance(finding.text) <= width
            size = theme.font(12 if fits else 11)
            used = write(
                painter, QRectF(25, 7, width, 20), units.printable(finding.title), theme.font(bold=True), "text"
            )
            write(
                painter,
                QRectF(25, 26, width + 4, 20),
                units.printable(finding.text),
                size,
                "quiet",
                middle=False,
            )
            flags = units.printable(finding.next_step.flags or "")
            if 0 < len(flags) <= 36 and 6.7 * len(flags) + 16 < width - used:
                write(
                    painter,
                    QRectF(25 + used, 7, width - used, 20),
                    flags,
                    theme.font(11, mono=True),
                    "quiet",
                    right=True,
                )


class FindingsBar(QWidget):
    proposed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.cards: list[Card] = []
        self.step = Hint()
        self.step.hide()
        self._findings: list[Finding] = []
        self._chosen: Finding | None = None
        self._row = row()
        self.setLayout(column(self._row, self.step, spacing=6))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)

    def show_findings(self, findings: list[Finding], selection: Selection) -> None:
        if findings is not self._findings:
            self._findings, self._chosen = findings, None
            self._build()
        # The next step stays for as long as the selection is its evidence.
        chosen = self._chosen
        still = chosen and chosen.evidence(selection).showing(**vars(selection.display)) == selection
        self.step.say(
            chosen.next_step._replace(text=f"Next: {chosen.next_step.text}")
            if chosen and still and chosen.next_step.text
            else None
        )

    def dismiss(self) -> None:
        self._chosen = None
        self.step.say(None)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        if len(self.cards) != len(self._findings[: self._room]):
            self._build()

    @property
    def _room(self) -> int:
        return max(self.width() // _NARROWEST_CARD, 1)

    def _choose(self, finding: Finding, *_: object) -> None:
        self._chosen = finding
        self.step.say(
            finding.next_step._replace(text=f"Next: {finding.next_step.text}") if finding.next_step.text else None
        )
        self.proposed.emit(finding.evidence)

    def _build(self) -> None:
        self.cards = [Card(finding) for finding in self._findings[: self._room]]
        for made in self.cards:
            made.clicked.connect(partial(self._choose, made.finding))
        widgets: list[QWidget] = [*self.cards]
        if rest := self._findings[self._room :]:
            widgets.append(more := QPushButton(f"+{len(rest)}"))
            more.setAccessibleName(f"{len(rest)} more findings")
            more.setFixedHeight(_HEIGHT)
            more.setMenu(menu := QMenu(more))
            for finding in rest:
                menu.addAction(caption(f"{finding.title}. {finding.text}", 160), partial(self._choose, finding))
        refill(self._row, widgets)
