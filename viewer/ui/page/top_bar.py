"""Back and forward, the run's name, the measure, the selection as chips, search and export."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from viewer.data.analysis.selection import setting
from viewer.ui.page.findings_column import COLUMN_WIDTH
from viewer.ui.page.search import SearchField
from viewer.ui.parts import theme
from viewer.ui.parts.layouts import framed, refill, row
from viewer.ui.parts.text import caption, tooltip
from viewer.ui.parts.widgets import Elided, button, flat_button
from viewer.ui.session.answer import Answer
from viewer.ui.session.state import SelectionState
from viewer.ui.widgets.chip import ChipWidget
from viewer.ui.widgets.switch import SwitchButtons
from viewer.views.chips import Chip
from viewer.views.name_forms import program_name

_LONGEST_NAME = 28


class TopBar(QFrame):
    """The bar over a run's page. Chips that do not fit scroll, so that the last stays in view."""

    range_asked = Signal()
    export_asked = Signal()
    command_line_asked = Signal()

    def __init__(self, state: SelectionState, toggle_column: Callable[[], object]) -> None:
        super().__init__()
        self.setObjectName("bar")
        self._state = state
        self.chips: list[Chip] = []
        self.back = flat_button("‹", state.back, "Back (Alt+Left)", 20)
        self.forward = flat_button("›", state.forward, "Forward (Alt+Right)", 20)
        self.name, self._about = (
            flat_button("", self.command_line_asked.emit, "Command line and flags"),
            Elided(12, least=40),
        )
        self.name.setObjectName("title")
        self.name.setFont(theme.font(15, bold=True))
        self.measures = SwitchButtons()
        self.measures.proposed.connect(state.propose)
        self._chips = row(spacing=6)
        self._appearance: object = None
        self._chip_widgets: list[ChipWidget] = []
        holder = QWidget()
        holder.setLayout(row(self._chips, None))
        self._strip = QScrollArea(widgetResizable=True)
        self._strip.setWidget(holder)
        self._strip.setFixedHeight(27)
        self._strip.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._strip.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._strip.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._strip.horizontalScrollBar().rangeChanged.connect(
            lambda _, end: self._strip.horizontalScrollBar().setValue(end)
        )
        self.search = SearchField(state)
        self.export = button("Export…", self.export_asked.emit)
        self.export.setObjectName("slim")
        self.export.setFixedHeight(27)
        self.column_toggle = flat_button("Findings", toggle_column, "Show or hide the findings (F9)", 13)
        self.controls = self.back, self.forward, self.column_toggle, self.search, self.export
        # The name stands over the column, so that the measure starts where the charts do, unless the name needs more.
        names = row(row(self.back, self.forward, spacing=0), self.name, self._about, spacing=6)
        names.setStretch(2, 1)
        (over_column := framed("", names)).setMinimumWidth(COLUMN_WIDTH)
        parts = over_column, self.measures, self._strip, self.column_toggle, self.search, self.export
        self.setLayout(layout := row(*parts, margins=(6, 2, 8, 4), spacing=8))
        layout.setStretch(2, 1)
        self.back.setFixedHeight(27)
        self.forward.setFixedHeight(27)

    def minimumSizeHint(self) -> QSize:
        return QSize(600, self.sizeHint().height())

    def show_answer(self, answer: Answer) -> None:
        self.name.setText(f"{caption(program_name(answer.headline[0]), _LONGEST_NAME)} ▾")
        self.measures.show_switch(answer.measures)
        self._about.say(answer.headline[1].rpartition(" · ")[0])  # The last line of the page has the files.
        command = answer.metadata.values.get("command", answer.headline[0])
        self.name.setToolTip(tooltip(f"{command}\nClick for the command line and flags"))
        self.back.setEnabled(bool(self._state.past))
        self.forward.setEnabled(bool(self._state.future))
        if self.search.text().strip() != self._state.selection.search:
            self.search.setText(self._state.selection.search)
        self.chips = answer.chips
        if self.chips and self.chips[0].kind == "drill":
            self.chips = [Chip("root", "All", setting(drill=()), click=setting(drill=())), *self.chips]
        appearance = [(chip.kind, chip.colour, bool(chip.click)) for chip in self.chips]
        if appearance != self._appearance:  # New widgets are slow to style, and a drag changes only their words.
            self._appearance = appearance
            self._chip_widgets = [
                ChipWidget(chip, partial(self._press, index)) for index, chip in enumerate(self.chips)
            ]
            refill(self._chips, self._chip_widgets)
        for widget, chip in zip(self._chip_widgets, self.chips, strict=True):
            widget.say(chip)

    def _press(self, index: int, remove: bool) -> None:
        chip = self.chips[index]
        if change := chip.remove if remove else chip.click:
            self._state.propose(change)
        elif chip.kind == "range":
            self.range_asked.emit()
