"""One part of the selection, with a button that removes it."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from viewer.ui.parts import theme
from viewer.ui.parts.layouts import row
from viewer.ui.parts.text import caption, tooltip
from viewer.ui.parts.widgets import add_swatch, flat_button, relabel
from viewer.views.chips import Chip

_LONGEST_TEXT = 40


class ChipWidget(QFrame):
    """`pressed` is told whether it was the cross that was pressed."""

    def __init__(self, chip: Chip, pressed: Callable[[bool], object]) -> None:
        super().__init__()
        self.setObjectName("chip")
        self.setFixedHeight(25)
        is_pressable = chip.click or chip.kind == "range"
        self._text = flat_button("", (lambda: pressed(False)) if is_pressable else None, size=13)
        if chip.colour is not None:
            add_swatch(self._text, theme.colour(chip.colour))
        self._crosses = [] if chip.kind == "root" else [flat_button("×", lambda: pressed(True), size=13)]
        self.setLayout(row(self._text, *self._crosses, margins=(7, 0, 5, 0), spacing=0))

    def say(self, chip: Chip) -> None:
        """Show the words of a chip of the same kind."""
        tip = "Click to type a range" if chip.kind == "range" else chip.text
        relabel(self._text, caption(chip.text, _LONGEST_TEXT), tip)
        for cross in self._crosses:
            cross.setAccessibleName(f"Remove {chip.text}")
            cross.setToolTip(tooltip(f"Remove {chip.text}"))
