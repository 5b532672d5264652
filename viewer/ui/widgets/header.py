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
_SURE_LEGEND = 380  # pixels. A longer one folds no switch, so that switches stay where they are as it changes.


class Header(QWidget):
    proposed = Signal(object)

    def __init__(self, *, interactive: bool = True) -> None:
        super().__init__()
        self._interactive = interactive
        self.content = Content("", "")
        self.title, self.subtitle = Elided(14, bold=True, quiet=False, least=130), Elided(11)
        self._keys, self._switches = row(spacing=2), row(spacing=6)
        self.inset = row()
        self._guest: QWidget | None = None
        self._built: dict[str, object] = {}
        self.setLayout(
            layout := row(
                self.title, self._keys, self.inset, self.subtitle, self._switches, margins=(10, 4, 8, 2), spacing=10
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
        chosen = (
            [c.label for s in content.switches for c in s.choices if c.active and c.label != content.title]
            if not self._interactive
            else []
        )
        self.title.say(content.title)
        self.subtitle.say(" · ".join(filter(None, (*chosen, content.subtitle))))
        self._build()

    def offer_maximising(self, toggle: Callable[[], object]) -> None:
        self._toggle_maximised, self.title.tip = toggle, "Double-click to maximise this pane, and again to show all"

    def show_maximised(self, maximised: bool) -> None:
        self._restore.setVisible(maximised)
        self._build()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.childAt(event.position().toPoint()) in (None, self.title, self.subtitle):
            self._toggle_maximised()

    def make_room(self, guest: QWidget | None) -> None:
        """For a widget that was put in `inset`, in place of the subtitle."""
        self._guest = guest
        self.subtitle.setVisible(guest is None)
        self._layout.setStretch(2, int(guest is not None))
        self._layout.activate()
        self._fit_guest()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._build()
        self._fit_guest()

    def _fit_guest(self) -> None:
        needed = self._guest.heightForWidth(max(self._guest.width(), 300)) + 6 if self._guest else 0
        self.setFixedHeight(min(max(needed, _HEIGHT + 4 * bool(self._guest)), 90))

    def _build(self) -> None:
        """Where room is short, switches fold into menus, and then the legend's last entries go into a tooltip."""
        keys, switches = list(self.content.legend), list(self.content.switches) if self._interactive else []
        metrics = QFontMetrics(theme.font(12))

        def legend() -> int:
            return sum(metrics.horizontalAdvance(key.text[:28]) + 36 for key in keys)

        def room() -> int:
            labels = [text for switch in switches for text, _ in _seating(switch)]
            buttons = sum(metrics.horizontalAdvance(text) + 24 for text in labels) + 10 * len(switches)
            buttons += 0 if self._restore.isHidden() else self._restore.sizeHint().width() + 10
            return self.width() - buttons - min(self.title.sizeHint().width(), 180) - 50

        for index in range(len(switches)):
            if min(legend(), _SURE_LEGEND) > room():
                switches[index] = switches[index]._replace(inline_limit=0)
        for kept in reversed(range(len(keys))):
            if legend() > room():
                rest = self.content.legend[kept:]
                keys[kept:] = [LegendEntry(f"+{len(rest)}", None, "\n".join(key.text for key in rest))]
        shade = theme.colour("card").name()
        key_looks = shade, [(key.text, key.colour, key.tip, key.on, bool(key.change)) for key in keys]
        switch_looks = [(s.name, s.inline_limit, [choice[:2] for choice in s.choices]) for s in switches]
        # Buttons look their change up when pressed, so they need not be made again for each selection.
        if self._built.get("keys") != key_looks:
            refill(self._keys, [self._key(index, key) for index, key in enumerate(keys)])
        if self._built.get("switches") != switch_looks:
            refill(self._switches, [self._switch(index, switch) for index, switch in enumerate(switches)])
        self._built = {"keys": key_looks, "switches": switch_looks}

    def _key(self, index: int, key: LegendEntry) -> QToolButton:
        made = flat_button(
            caption(key.text, 28),
            (lambda: self.proposed.emit(self.content.legend[index].change)) if key.change else None,
        )
        made.setToolTip(tooltip(key.tip))
        if key.colour is not None:
            add_swatch(made, theme.colour(key.colour), hollow=not key.on)
        return made

    def _choose(self, switch: int, choice: int) -> None:
        self.proposed.emit(self.content.switches[switch].choices[choice].change)

    def _switch(self, index: int, switch: Switch) -> QWidget:
        buttons = []
        for text, places in _seating(switch):
            choices = [switch.choices[place] for place in places]
            single = places[0] < switch.inline_limit and len(places) == 1
            made = flat_button(
                caption(text, 34),
                partial(self._choose, index, places[0]) if single else lambda: None,
                f"{switch.name}: {text}",
            )
            made.setToolTip("")
            made.setCheckable(True)
            made.setChecked(active := any(choice.active for choice in choices))
            made.clicked.connect(partial(_keep_checked, made, active))
            if not single:
                _add_menu(made, dict(zip(places, choices, strict=True)), partial(self._choose, index))
            buttons.append(made)
        frame = framed("switch", row(*buttons, margins=(1, 1, 1, 1), spacing=0))
        frame.setFocusProxy(next((made for made in buttons if made.isChecked()), buttons[0]))
        return frame


def _keep_checked(made: QToolButton, active: bool, *_: object) -> None:
    made.setChecked(active)  # Only the next answer moves the mark.


def _seating(switch: Switch) -> list[tuple[str, list[int]]]:
    """Each button's text, and the choices behind it."""
    seats = min(switch.inline_limit, len(switch.choices))
    seated = [(switch.choices[place].label, [place]) for place in range(seats)]
    if rest := list(range(seats, len(switch.choices))):
        active = next(
            (switch.choices[place].label for place in rest if switch.choices[place].active),
            "" if seats else switch.name,
        )
        seated.append((f"{active} ▾".strip(), rest))
    return seated


def _add_menu(made: QToolButton, choices: dict[int, Choice], choose: Callable[[int], None]) -> None:
    menu = QMenu(made)
    for at, choice in choices.items():
        action = menu.addAction(caption(choice.label), partial(choose, at))
        action.setCheckable(True)
        action.setChecked(choice.active)
    made.setMenu(menu)
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
