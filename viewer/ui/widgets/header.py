"""A pane's title, legend and switches."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QFontMetrics, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from viewer.ui.parts import theme
from viewer.ui.parts.layouts import refill, row
from viewer.ui.parts.text import caption, tooltip
from viewer.ui.parts.widgets import Elided, add_swatch, flat_button, relabel, swatch_icon
from viewer.ui.widgets.switch import SwitchButtons, switch_width
from viewer.views.content import Content, LegendEntry, Switch

HEADER_HEIGHT = 28
#: Pixels that switches leave to the title and to a chart's legend, whatever those say, so that no switch moves.
_TITLE_RESERVE, _LEGEND_RESERVE = 85, 190
_LONGEST_ENTRY = 36
_MARGINS = 56  # round the title and between the parts


class PaneHeader(QWidget):
    """The title of a pane, with its controls."""

    proposed = Signal(object)

    def __init__(self, *, interactive: bool = True) -> None:
        super().__init__()
        self._interactive = interactive
        self.content = Content("", "")
        self.title, self.subtitle = Elided(14, bold=True, quiet=False, least=130), Elided(11)
        self._legend, self._switch_row = row(spacing=2), row(spacing=6)
        self._switches: list[SwitchButtons] = []
        self._legend_looks: object = None
        self._entry_buttons: list[QToolButton] = []
        self._toggle_maximised: Callable[[], object] = lambda: None
        self._restore = flat_button("Show All Panes", lambda: self._toggle_maximised())
        self._restore.setObjectName("link")
        parts = self.title, self._legend, self.subtitle, self._switch_row, self._restore
        self.setLayout(layout := row(*parts, margins=(10, 2, 6, 1), spacing=8))
        self._restore.hide()
        self._control: QWidget | None = None
        self._row = layout
        layout.setStretch(2, 1)
        self.setFixedHeight(HEADER_HEIGHT)

    def minimumSizeHint(self) -> QSize:
        return QSize(100, HEADER_HEIGHT)

    def show_content(self, content: Content, note: str = "") -> None:
        """`note` stands after the subtitle. A picture has no switches, so there the subtitle names their choices."""
        self.content = content
        active = [c.label for s in content.switches for c in s.choices if c.active]
        active = [label for label in active if not f"{content.title} ".startswith(f"{label} ")]
        self.title.say(content.title)
        self.subtitle.say(" · ".join(filter(None, (*([] if self._interactive else active), content.subtitle, note))))
        self._build()

    def add_control(self, control: QWidget) -> None:
        """Take a button of the page's, and put it after the switches."""
        if control.parentWidget() is not self:
            is_hidden = control.isHidden()
            self._row.addWidget(control)
            control.setHidden(is_hidden)
            self._control = control

    def hide_switches(self) -> None:
        self.content = replace(self.content, switches=[])
        self._build()

    def offer_maximising(self, toggle: Callable[[], object]) -> None:
        self._toggle_maximised, self.title.tip = toggle, "Double-click to maximise this pane, and again to show all"

    def show_maximised(self, maximised: bool) -> None:
        self._restore.setVisible(maximised)
        self._build()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.childAt(event.position().toPoint()) in (None, self.title, self.subtitle):
            self._toggle_maximised()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._build()

    def _build(self) -> None:
        """Make the legend and switches. To fit, choices fold into menus, and then the last entries of the legend."""
        if not self._interactive:  # A picture has its whole legend under the chart.
            return
        room = self.width() - _MARGINS
        room -= 0 if self._restore.isHidden() else self._restore.sizeHint().width() + 10
        if self._control and self._control.isVisibleTo(self) and self._control.parentWidget() is self:
            room -= self._control.sizeHint().width() + 8
        switches = _folded(self.content.switches, room - _TITLE_RESERVE - _LEGEND_RESERVE * bool(self.content.side))
        room -= min(self.title.sizeHint().width(), 180)
        entries = self.content.legend
        inline = _entries_that_fit(entries, room - _switches_width(switches))
        self._show_legend(entries, inline)
        self._show_switches(switches)

    def _show_legend(self, entries: Sequence[LegendEntry], inline: int) -> None:
        """New buttons are slow to style, so they are kept while only their words change, as they do in a drag."""
        swatches = [(entry.colour, entry.on, bool(entry.change)) for entry in entries]
        looks = theme.colour("card").name(), swatches, [entry.text for entry in entries[inline:]]
        if looks != self._legend_looks:  # Buttons look their change up when pressed.
            self._legend_looks = looks
            self._entry_buttons = [self._legend_button(index, entry) for index, entry in enumerate(entries[:inline])]
            more = [self._more_button(inline)] if inline < len(entries) else []
            refill(self._legend, self._entry_buttons + more)
        for button, entry in zip(self._entry_buttons, entries, strict=False):
            relabel(button, caption(entry.text, _LONGEST_ENTRY), entry.tip)

    def _show_switches(self, switches: list[Switch]) -> None:
        """They are counted from the right, so that the switch of views keeps its widget and the keyboard."""
        while len(self._switches) < len(switches):
            self._switches.append(buttons := SwitchButtons())
            buttons.proposed.connect(self.proposed)
            self._switch_row.insertWidget(0, buttons)
        for place, buttons in enumerate(self._switches, 1):
            buttons.setVisible(place <= len(switches))
            if place <= len(switches):
                buttons.show_switch(switches[-place])

    def _choose_entry(self, index: int) -> None:
        self.proposed.emit(self.content.legend[index].change)

    def _more_button(self, first: int) -> QToolButton:
        """Return a button whose menu has the legend's entries from `first` on."""
        rest = self.content.legend[first:]
        button = flat_button(_more(len(rest)), (lambda: None) if any(entry.change for entry in rest) else None)
        button.setToolTip(tooltip("\n".join(entry.text for entry in rest)))
        menu = QMenu(button)
        for index, entry in enumerate(rest, first):
            action = menu.addAction(caption(entry.text), partial(self._choose_entry, index))
            action.setEnabled(entry.change is not None)
            if entry.colour is not None:
                action.setIcon(swatch_icon(theme.colour(entry.colour), hollow=not entry.on))
        button.setMenu(menu)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return button

    def _legend_button(self, index: int, entry: LegendEntry) -> QToolButton:
        action = partial(self._choose_entry, index) if entry.change else None
        button = flat_button("", action)
        if entry.colour is not None:
            add_swatch(button, theme.colour(entry.colour), hollow=not entry.on)
        return button


def _legend_width(texts: list[str]) -> int:
    advance = QFontMetrics(theme.font(12)).horizontalAdvance
    return sum(advance(text[:_LONGEST_ENTRY]) + 36 for text in texts)


def _switches_width(switches: list[Switch]) -> int:
    return sum(switch_width(switch) + 6 for switch in switches)


def _folded(switches: list[Switch], room: int) -> list[Switch]:
    """Return the switches with as many choices in their menus as it takes to fit.

    Only the last one folds by degrees. A selection may change the choice of the others, and a menu that then took its
    label would push the buttons beside it, so they are either all buttons or one menu.
    """
    if not switches:
        return []
    *others, last = switches
    others = [each._replace(inline_limit=len(each.choices)) if each.inline_limit else each for each in others]
    for index, switch in enumerate(others):
        if _switches_width([*others, last]) > room:
            others[index] = switch._replace(inline_limit=0)
    for limit in reversed(range(min(last.inline_limit, len(last.choices)))):
        if _switches_width([*others, last]) > room:
            last = last._replace(inline_limit=limit)
    return [*others, last]


def _more(count: int) -> str:
    return f"+{count} more"


def _entries_that_fit(legend: list[LegendEntry], room: int) -> int:
    """Return how many of a legend's entries have room, beside a button for the others."""
    texts = [entry.text for entry in legend]
    if _legend_width(texts) <= room:
        return len(texts)
    for count in reversed(range(len(texts))):
        more = _more(len(texts) - count)
        if _legend_width([*texts[:count], more]) <= room:
            return count
    return 0
