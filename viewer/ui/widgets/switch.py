"""A switch: its choices as buttons side by side, and those that do not fit in a menu."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QFrame, QMenu, QToolButton

from viewer.ui.parts import theme
from viewer.ui.parts.layouts import refill, row
from viewer.ui.parts.text import caption, tooltip
from viewer.ui.parts.widgets import flat_button
from viewer.views.content import Switch

_LONGEST_LABEL = 34
_BUTTON_PADDING = 21


class SwitchButtons(QFrame):
    """The widget for a `Switch`. A press only proposes a change, and the next switch shown moves the tick."""

    proposed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("switch")
        self.switch = Switch("", [])
        self._appearance: object = None
        self._row = row(margins=(1, 1, 1, 1), spacing=0)
        self.setLayout(self._row)

    def show_switch(self, switch: Switch) -> None:
        """Buttons look their change up when pressed, so they are made again only if they look different."""
        self.switch = switch
        appearance = switch.name, switch.inline_limit, [(c.label, c.active, c.tip, c.enabled) for c in switch.choices]
        if appearance != self._appearance:
            self._appearance = appearance
            self.setAccessibleName(switch.name)
            refill(self._row, [self._button(text, places) for text, places in _buttons(switch)])

    def _choose(self, place: int) -> None:
        self.proposed.emit(self.switch.choices[place].change)

    def _button(self, text: str, places: list[int]) -> QToolButton:
        choices, is_inline = [self.switch.choices[place] for place in places], places[0] < self.switch.inline_limit
        action = partial(self._choose, places[0]) if is_inline else lambda: None
        button = flat_button(caption(text, _LONGEST_LABEL), action, f"{self.switch.name}: {text}")
        active = next((choice for choice in choices if choice.active), None)
        button.setToolTip(tooltip(choices[0].tip if is_inline else active.tip if active else "More"))
        button.setEnabled(any(choice.enabled for choice in choices))
        button.setCheckable(True)
        button.setChecked(active is not None)
        button.clicked.connect(partial(_keep_checked, button, active is not None))
        if not is_inline:
            menu = QMenu(button)
            for place, choice in zip(places, choices, strict=True):
                entry = menu.addAction(caption(choice.label), partial(self._choose, place))
                entry.setCheckable(True)
                entry.setChecked(choice.active)
            button.setMenu(menu)
            button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return button


def switch_width(switch: Switch) -> int:
    advance = QFontMetrics(theme.font(12)).horizontalAdvance
    return sum(advance(text[:_LONGEST_LABEL]) + _BUTTON_PADDING for text, _ in _buttons(switch)) + 2


def _keep_checked(button: QToolButton, active: bool, *_: object) -> None:
    button.setChecked(active)  # Only the next answer moves the mark.


def _buttons(switch: Switch) -> list[tuple[str, list[int]]]:
    """Return each button's text, with the indices of the choices behind it."""
    inline_count = min(switch.inline_limit, len(switch.choices))
    buttons = [(switch.choices[place].label, [place]) for place in range(inline_count)]
    if rest := list(range(inline_count, len(switch.choices))):
        active = (switch.choices[place].label for place in rest if switch.choices[place].active)
        buttons.append((f"{next(active, '' if inline_count else switch.name)} ▾".strip(), rest))
    return buttons
