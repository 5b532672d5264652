"""A pane's title, legend and switches."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QFontMetrics, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from viewer.ui.parts import theme
from viewer.ui.parts.layouts import framed, refill, row
from viewer.ui.parts.text import caption, tooltip
from viewer.ui.parts.widgets import Elided, add_swatch, flat_button
from viewer.views.content import Choice, Content, LegendEntry, Switch

_HEIGHT = 32
_LEGEND_RESERVE = 380  # pixels. A longer one folds no switch, so that switches stay where they are as it changes.


class Header(QWidget):
    proposed = Signal(object)

    def __init__(self, *, interactive: bool = True) -> None:
        super().__init__()
        self._interactive = interactive
        self.content = Content("", "")
        self.title, self.subtitle = Elided(14, bold=True, quiet=False, least=130), Elided(11)
        self._legend, self._switches = row(spacing=2), row(spacing=6)
        self.inset = row()
        self._inset_widget: QWidget | None = None
        self._built: dict[str, object] = {}
        self.setLayout(
            layout := row(
                self.title, self._legend, self.inset, self.subtitle, self._switches, margins=(10, 4, 8, 2), spacing=10
            )
        )
        self._layout = layout
        self._toggle_maximised: Callable[[], object] = lambda: None
        self._restore = flat_button("Show All Panes", lambda: self._toggle_maximised())
        self._restore.setObjectName("link")
        layout.addWidget(self._restore)
        self._restore.hide()
        layout.setStretch(3, 1)
        self.setFixedHeight(_HEIGHT)

    def minimumSizeHint(self) -> QSize:
        return QSize(100, _HEIGHT)

    def show_content(self, content: Content) -> None:
        self.content = content
        active_labels = (
            [c.label for s in content.switches for c in s.choices if c.active and c.label != content.title]
            if not self._interactive
            else []
        )
        self.title.say(content.title)
        self.subtitle.say(" · ".join(filter(None, (*active_labels, content.subtitle))))
        self._build()

    def offer_maximising(self, toggle: Callable[[], object]) -> None:
        self._toggle_maximised, self.title.tip = toggle, "Double-click to maximise this pane, and again to show all"

    def show_maximised(self, maximised: bool) -> None:
        self._restore.setVisible(maximised)
        self._build()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.childAt(event.position().toPoint()) in (None, self.title, self.subtitle):
            self._toggle_maximised()

    def make_room(self, widget: QWidget | None) -> None:
        """Give the place of the subtitle to a widget that was put in `inset`."""
        self._inset_widget = widget
        self.subtitle.setVisible(widget is None)
        self._layout.setStretch(2, int(widget is not None))
        self._layout.activate()
        self._fit_inset()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._build()
        self._fit_inset()

    def _fit_inset(self) -> None:
        needed = (
            self._inset_widget.heightForWidth(max(self._inset_widget.width(), 300)) + 6 if self._inset_widget else 0
        )
        self.setFixedHeight(min(max(needed, _HEIGHT + 4 * bool(self._inset_widget)), 90))

    def _build(self) -> None:
        """Make the legend and switches. To fit, switches fold into menus, then last entries into a tooltip."""
        entries, switches = list(self.content.legend), list(self.content.switches) if self._interactive else []
        metrics = QFontMetrics(theme.font(12))

        def legend_width() -> int:
            return sum(metrics.horizontalAdvance(entry.text[:28]) + 36 for entry in entries)

        def room() -> int:
            labels = [text for switch in switches for text, _ in _switch_buttons(switch)]
            buttons = sum(metrics.horizontalAdvance(text) + 24 for text in labels) + 10 * len(switches)
            buttons += 0 if self._restore.isHidden() else self._restore.sizeHint().width() + 10
            return self.width() - buttons - min(self.title.sizeHint().width(), 180) - 50

        for index in range(len(switches)):
            if min(legend_width(), _LEGEND_RESERVE) > room():
                switches[index] = switches[index]._replace(inline_limit=0)
        for kept in reversed(range(len(entries))):
            if legend_width() > room():
                rest = self.content.legend[kept:]
                entries[kept:] = [LegendEntry(f"+{len(rest)}", None, "\n".join(entry.text for entry in rest))]
        shade = theme.colour("card").name()
        legend_looks = shade, [(entry.text, entry.colour, entry.tip, entry.on, bool(entry.change)) for entry in entries]
        switch_looks = [(s.name, s.inline_limit, [choice[:2] for choice in s.choices]) for s in switches]
        # Buttons look their change up when pressed, so they need not be button again for each selection.
        if self._built.get("entries") != legend_looks:
            refill(self._legend, [self._legend_button(index, entry) for index, entry in enumerate(entries)])
        if self._built.get("switches") != switch_looks:
            refill(self._switches, [self._switch(index, switch) for index, switch in enumerate(switches)])
        self._built = {"entries": legend_looks, "switches": switch_looks}

    def _legend_button(self, index: int, entry: LegendEntry) -> QToolButton:
        button = flat_button(
            caption(entry.text, 28),
            (lambda: self.proposed.emit(self.content.legend[index].change)) if entry.change else None,
        )
        button.setToolTip(tooltip(entry.tip))
        if entry.colour is not None:
            add_swatch(button, theme.colour(entry.colour), hollow=not entry.on)
        return button

    def _choose(self, switch: int, choice: int) -> None:
        self.proposed.emit(self.content.switches[switch].choices[choice].change)

    def _switch(self, index: int, switch: Switch) -> QWidget:
        buttons = []
        for text, places in _switch_buttons(switch):
            choices = [switch.choices[place] for place in places]
            single = places[0] < switch.inline_limit and len(places) == 1
            button = flat_button(
                caption(text, 34),
                partial(self._choose, index, places[0]) if single else lambda: None,
                f"{switch.name}: {text}",
            )
            button.setToolTip("")
            button.setCheckable(True)
            button.setChecked(active := any(choice.active for choice in choices))
            button.clicked.connect(partial(_keep_checked, button, active))
            if not single:
                _add_menu(button, dict(zip(places, choices, strict=True)), partial(self._choose, index))
            buttons.append(button)
        frame = framed("switch", row(*buttons, margins=(1, 1, 1, 1), spacing=0))
        frame.setFocusProxy(next((button for button in buttons if button.isChecked()), buttons[0]))
        return frame


def _keep_checked(button: QToolButton, active: bool, *_: object) -> None:
    button.setChecked(active)  # Only the next answer moves the mark.


def _switch_buttons(switch: Switch) -> list[tuple[str, list[int]]]:
    """Return each button's text, with the indices of the choices behind it."""
    inline_count = min(switch.inline_limit, len(switch.choices))
    buttons = [(switch.choices[place].label, [place]) for place in range(inline_count)]
    if rest := list(range(inline_count, len(switch.choices))):
        active = next(
            (switch.choices[place].label for place in rest if switch.choices[place].active),
            "" if inline_count else switch.name,
        )
        buttons.append((f"{active} ▾".strip(), rest))
    return buttons


def _add_menu(button: QToolButton, choices: dict[int, Choice], choose: Callable[[int], None]) -> None:
    menu = QMenu(button)
    for at, choice in choices.items():
        action = menu.addAction(caption(choice.label), partial(choose, at))
        action.setCheckable(True)
        action.setChecked(choice.active)
    button.setMenu(menu)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
