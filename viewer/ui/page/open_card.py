"""The open finding: its size and rate, source lines, the path that holds it, the evidence and the next step."""

from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QLayout, QToolButton, QWidget

from viewer.data import units
from viewer.ui.parts import theme
from viewer.ui.parts.layouts import Part, column, framed, row
from viewer.ui.parts.paragraph import Paragraph
from viewer.ui.parts.text import caption, tooltip
from viewer.ui.parts.widgets import button, copy_button, flat_button, label
from viewer.views.findings.cards import FindingCard
from viewer.views.findings.excerpts import Excerpt, ExcerptLine
from viewer.views.findings.holding import HoldingLine

_STRIPE = 3
_LONGEST_PLACE = 26
_LONGEST_TAG = 40


class OpenCard(QFrame):
    """One whole diagnosis. A click anywhere but on a button selects its evidence again."""

    evidence_asked = Signal()
    editor_asked = Signal(object)
    source_root_asked = Signal()
    record_again_asked = Signal()

    def __init__(self, card: FindingCard, rank: str, *, may_record_again: bool) -> None:
        super().__init__()
        self.card = card
        self.setAccessibleName(f"{card.finding.title}. {card.finding.text}")
        self.count = flat_button(rank, self.evidence_asked.emit, "Select the evidence of this finding")
        self._controls: list[QWidget] = []
        copy = self._copy_link("Copy finding", card.as_text, "Copy this finding as text")
        ink = {"serious": "serious", "warning": "worse", "remark": "quiet"}[card.severity]
        parts = [
            _spread(Paragraph(card.label, 13, ink, bold=True), copy, self.count),
            Paragraph(card.title, 15, bold=True),
            Paragraph(card.summary, 13).with_figures_in_bold(),
            *self._site(),
            *_section("Held by", *([_path(card.path)] if card.path else [])),
            *_section("Evidence", *([Paragraph(card.evidence)] if card.evidence else [])),
            *_section("Next", *self._next_step()),
            *self._buttons(may_record_again=may_record_again),
        ]
        self.setLayout(column(*parts, margins=(13, 7, 10, 9), spacing=3))

    def hide_controls(self) -> None:
        """Leave only what a picture needs."""
        for control in self._controls:
            control.hide()

    def _site(self) -> list[Part]:
        card = self.card
        if not card.place:
            return []
        if card.excerpt:
            action, tip = partial(self.editor_asked.emit, card.excerpt.source), f"Open {card.place} in your editor"
        else:
            action, tip = partial(self.source_root_asked.emit), f"{card.place} was not found. Choose its folder."
        link = flat_button(caption(card.place, _LONGEST_PLACE), action, tip)
        link.setObjectName("link")
        heading = _spread(Paragraph(card.site, role="quiet"), link)
        heading.setContentsMargins(0, 2, 0, 0)
        return [heading, *([_listing(card.excerpt)] if card.excerpt else [])]

    def _next_step(self) -> list[QWidget]:
        text, flags = self.card.finding.next_step
        parts: list[QWidget] = [Paragraph(text, 13)] if text else []
        if flags:
            line = _spread(Paragraph(flags, 11, mono=True), self._copy_link("Copy", flags, "Copy the flags or command"))
            parts.append(framed("listing", column(line, margins=(6, 3, 2, 2))))
        return parts

    def _copy_link(self, words: str, copied: str, name: str) -> QWidget:
        link = copy_button(words, lambda: copied, name)
        link.setObjectName("bare")
        link.setFont(theme.font(12))
        self._controls.append(link)
        return link

    def _buttons(self, *, may_record_again: bool) -> list[QWidget]:
        """Return the line of buttons under the next step, or nothing if there are none."""
        buttons = []
        if excerpt := self.card.excerpt:
            buttons.append(button("Open in editor", partial(self.editor_asked.emit, excerpt.source)))
        if may_record_again:
            buttons.append(button("Record again and compare", self.record_again_asked.emit))
        for each in buttons:
            each.setObjectName("primary" if each is buttons[0] else "slim")
            each.setFont(theme.font(12))
        if not buttons:
            return []
        line = framed("", row(*buttons, None, margins=(0, 3, 0, 0), spacing=5))
        self._controls.append(line)
        return [line]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.evidence_asked.emit()

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(QRectF(0, 0, _STRIPE, self.height()), theme.colour(self.card.severity))


def _spread(text: Paragraph, *at_right: QWidget) -> QLayout:
    """Return a text with some links at the end of its first line."""
    layout = row(text, *at_right, spacing=4)
    layout.setStretch(0, 1)
    for link in at_right:
        link.setFixedHeight(17)
        layout.setAlignment(link, Qt.AlignmentFlag.AlignTop)
    return layout


def _section(heading: str, *body: QWidget) -> list[Part]:
    """Return the parts under their heading, or nothing if there are none."""
    title = label(heading, 12, quiet=True)
    title.setContentsMargins(0, 3, 0, 0)
    return [title, *body] if body else []


def _listing(excerpt: Excerpt) -> QWidget:
    digits = len(str(excerpt.lines[-1].number))
    listing = framed("listing", column(*(_source_line(line, digits) for line in excerpt.lines), spacing=0))
    changed = "The file has changed since the run, so these may be the wrong lines."
    listing.setToolTip(tooltip("\n".join([*(line.text for line in excerpt.lines), changed * excerpt.has_changed])))
    return listing


def _source_line(line: ExcerptLine, digits: int) -> QWidget:
    """Return a numbered line. The one to blame wraps, and its neighbours have one line each."""
    number = label(f"{line.number:>{digits}}", quiet=True)
    number.setFont(theme.font(11, mono=True))
    number.setAlignment(Qt.AlignmentFlag.AlignTop)
    code = Paragraph(line.text.strip(), 11, mono=True) if line.is_blamed else _Neighbour(line.text.strip())
    frame = framed("blamed" if line.is_blamed else "", layout := row(number, code, margins=(6, 2, 4, 2), spacing=7))
    layout.setStretch(1, 1)
    return frame


class _Neighbour(QWidget):
    """A line of code that is there only to help in finding the place."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self._text = units.printable(text)
        self.setFont(theme.font(11, mono=True))

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(theme.colour("quiet"))
            shown = self.fontMetrics().elidedText(self._text, Qt.TextElideMode.ElideRight, self.width())
            painter.drawText(self.rect(), shown)


def _path(lines: list[HoldingLine]) -> QWidget:
    steps = [_folded_steps(line) if line.inside else Paragraph(line.text, 13, bold=line.is_culprit) for line in lines]
    return framed("path", column(*steps, margins=(9, 0, 0, 0), spacing=2))


def _folded_steps(line: HoldingLine) -> QLayout:
    """Return a tag that opens into a library's steps, and closes again."""
    inside = Paragraph("\n".join(line.inside), role="quiet")

    def toggle() -> None:
        inside.setVisible(inside.isHidden())
        tag.setText(f"{'▸' if inside.isHidden() else '▾'} {caption(line.text, _LONGEST_TAG)}")

    tag: QToolButton = flat_button(f"▸ {caption(line.text, _LONGEST_TAG)}", toggle, line.text, 11)
    tag.setObjectName("tag")
    inside.hide()
    return column(row(tag, None), inside, spacing=2)
