"""The page of an open run: the bar, the findings, the panes, and a line about its files."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from viewer.data import units
from viewer.ui.page.dashboard import Dashboard
from viewer.ui.page.findings_bar import FindingsBar
from viewer.ui.page.top_bar import TopBar
from viewer.ui.parts.layouts import GAP, column, row
from viewer.ui.parts.tab_order import tab_through
from viewer.ui.parts.widgets import Elided, flat_button, say
from viewer.ui.session.answer import Answer
from viewer.ui.session.state import SelectionState


class RunPage(QWidget):
    problems_asked = Signal()
    reload_asked = Signal()

    def __init__(self, state: SelectionState) -> None:
        super().__init__()
        self.bar, self.findings, self.dashboard = TopBar(state), FindingsBar(), Dashboard()
        self._files, self._counts, self.status = Elided(), Elided(least=200), Elided(least=300)
        self.problems = flat_button("", self.problems_asked.emit, "Problems and notes")
        self.reload = flat_button("The files have changed: Reload", self.reload_asked.emit)
        self.reload.setObjectName("alert")
        self.reload.hide()
        self.findings.proposed.connect(state.propose)
        self.dashboard.proposed.connect(state.propose)
        body = column(self.findings, self.dashboard, margins=(10, GAP, 10, 0), spacing=GAP)
        body.setStretch(1, 1000)
        body.addStretch(1)
        footer = row(self._files, self.status, self.reload, self._counts, self.problems, margins=(14, 3, 8, 3))
        footer.setStretch(0, 1)
        self.setLayout(layout := column(self.bar, body, footer, spacing=0))
        layout.setStretch(1, 1)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return tab_through(self, (self.bar, self.findings, *self.dashboard.panes.values()), forwards=forwards)

    def steps(self) -> list[Callable[[Answer], None]]:
        """Return the steps that draw an answer. Between them the window can respond to the user."""
        groups = (("heap", "spans"), ("pauses", "tracks"), ("code",), ("data",))
        return [self._show_selection, *(partial(self._show_panes, keys) for keys in groups), self._show_footer]

    def _show_selection(self, answer: Answer) -> None:
        self.bar.show_answer(answer)
        self.findings.show_findings(answer.findings, answer.selection)

    def _show_panes(self, keys: tuple[str, ...], answer: Answer) -> None:
        for key in keys:
            self.dashboard.show_pane(key, answer.panes, answer.selection)

    def _show_footer(self, answer: Answer) -> None:
        self.dashboard.arrange()
        metadata = answer.metadata
        self._files.say(answer.inventory[0])
        assumed = [
            f"assuming {metadata.values[key]}{suffix}"
            for key, suffix in (("word_size", "-byte words"), ("clock_mhz", " MHz"))
            if key in metadata.values
        ]
        self._counts.say(" · ".join(filter(None, (*assumed, answer.inventory[1]))))
        notes = f" · {units.plural(len(metadata.notes), 'note')}" if metadata.notes else ""
        problems = units.plural(len(metadata.problems), "problem") if metadata.problems else "no problems"
        say(self.problems, problems + notes, alert=bool(metadata.problems))
