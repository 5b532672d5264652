"""The column of findings. One is open, the others take two lines each, and notes on the recording are at the foot."""

from functools import partial

from PySide6.QtCore import QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QWidget

from viewer.data.findings.finding import Finding
from viewer.ui.page.open_card import OpenCard
from viewer.ui.parts import theme
from viewer.ui.parts.layouts import column, framed, refill, row
from viewer.ui.parts.painting import block
from viewer.ui.parts.paragraph import Paragraph
from viewer.ui.parts.text import tooltip
from viewer.ui.parts.widgets import CardButton, flat_button, label
from viewer.views.findings.cards import FindingCard
from viewer.views.findings.opening import showing_finding

COLUMN_WIDTH = 312
_INDENT = 27  # of a closed card's text, beside its dot
_LINE_WIDTH = COLUMN_WIDTH - _INDENT - 24  # with room for the scroll bar


class ClosedCard(CardButton):
    """A finding in two lines, or a note at the foot in one. A title that needs more gets more."""

    def __init__(self, card: FindingCard) -> None:
        super().__init__()
        self.card = card
        self.setAccessibleName(f"{card.finding.title}. {card.finding.text}")
        self.setToolTip(tooltip(f"{card.finding.title}\n{card.finding.text}"))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        if card.is_note:
            self.setLayout(column(Paragraph(card.finding.title, role="quiet"), margins=(12, 3, 8, 3)))
            return
        first_line = row(Paragraph(card.title, 13, bold=True), spacing=6)
        first_line.setStretch(0, 1)
        if card.figure:
            first_line.addWidget(label(card.figure), alignment=Qt.AlignmentFlag.AlignTop)
        second_line = [Paragraph(gloss, role="quiet") for gloss in _second_line(card)]
        self.setLayout(column(first_line, *second_line, margins=(_INDENT, 8, 10, 7), spacing=1))

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.hasFocus() or self.underMouse():
                painter.fillRect(self.rect(), theme.colour("selected"))
            if not self.card.is_note:
                painter.fillRect(QRectF(0, 0, self.width(), 1), theme.colour("border"))
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                block(painter, QRectF(12, 12, 8, 8), self.card.severity, 4)


def _second_line(card: FindingCard) -> list[str]:
    """Return the one gloss that fits on a line, if there is one and the title leaves a line for it."""
    width_in_bold, width = (
        QFontMetrics(font).horizontalAdvance for font in (theme.font(13, bold=True), theme.font(12))
    )
    says_all = card.title == card.finding.title and width_in_bold(card.title) > _LINE_WIDTH
    return [] if says_all else [gloss for gloss in card.glosses if width(gloss) <= _LINE_WIDTH][:1]


class FindingsColumn(QFrame):
    """It keeps one finding open, whatever is selected since."""

    proposed = Signal(object)
    editor_asked = Signal(object)
    source_root_asked = Signal()
    record_more_asked = Signal()
    record_again_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.cards: list[FindingCard] = []
        self.opened: OpenCard | None = None
        self.closed: list[ClosedCard] = []
        self.may_record_again = False
        self._selects_first = False
        self._list, self._notes = column(spacing=0), column(spacing=0)
        self.body = framed("", column(self._list, None, spacing=0))
        self.scroll_area = QScrollArea(widgetResizable=True)
        self.scroll_area.setWidget(self.body)
        self.scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.scroll_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.record_more = flat_button("Record more", self.record_more_asked.emit)
        self.record_more.setObjectName("link")
        self._foot = framed("foot", foot := row(self._notes, self.record_more, margins=(0, 4, 7, 4), spacing=0))
        foot.setStretch(0, 1)
        self.setLayout(layout := column(self.scroll_area, self._foot, margins=(1, 1, 1, 1), spacing=0))
        layout.setStretch(0, 1)

    def show_cards(self, cards: list[FindingCard]) -> None:
        """Show a run's findings. When its files are read again, the open one stays open if it is still found."""
        if cards is not self.cards:
            was_open = self.opened and _identity(self.opened.card.finding)
            self.cards = cards
            self._open(next((card for card in cards if _identity(card.finding) == was_open), cards[0]))
            if self._selects_first:
                self._selects_first = False
                self._choose(cards[0])

    def forget_open_card(self) -> None:
        self.opened = None

    def start_anew(self) -> None:
        """Have the first of the next findings opened and selected, whatever is open now."""
        self._selects_first = True

    def hide_controls(self) -> None:
        """Leave only what a picture needs."""
        self.record_more.hide()
        self._foot.setVisible(self._notes.count() > 0)
        if self.opened:
            self.opened.hide_controls()

    def _choose(self, card: FindingCard) -> None:
        before = self.opened and self.opened.card
        if card is not before:
            self._open(card)
        change = partial(showing_finding, card.finding, before.finding if before else None)
        self.proposed.emit(change)

    def _open(self, wanted: FindingCard) -> None:
        had_keyboard = any(closed.hasFocus() for closed in self.closed)
        on_program = [card for card in self.cards if not card.is_note]
        rank = "Show" if wanted.is_note else f"{self.cards.index(wanted) + 1} of {len(on_program)}"
        self.opened = opened = OpenCard(wanted, rank, may_record_again=self.may_record_again)
        opened.evidence_asked.connect(partial(self._choose, wanted))
        opened.editor_asked.connect(self.editor_asked)
        opened.source_root_asked.connect(self.source_root_asked)
        opened.record_again_asked.connect(self.record_again_asked)
        self.closed = []
        listed, notes = list[QWidget](), list[QWidget]()
        for card in self.cards:
            if card is wanted:
                listed.append(opened)
            else:
                self.closed.append(closed := ClosedCard(card))
                closed.clicked.connect(lambda _=False, card=card: self._choose(card))
                (notes if card.is_note else listed).append(closed)
        refill(self._list, listed)
        refill(self._notes, notes)
        if had_keyboard:
            opened.count.setFocus()
        QTimer.singleShot(0, opened, partial(self._scroll_to, opened))  # once it has its height

    def _scroll_to(self, card: OpenCard) -> None:
        """Show all of a card, or if it is too tall for that, its head."""
        overhang = card.geometry().bottom() - self.scroll_area.viewport().height()
        self.scroll_area.verticalScrollBar().setValue(min(card.y(), max(overhang, 0)))


def _identity(finding: Finding) -> tuple[str, str]:
    return finding.kind, finding.subject
