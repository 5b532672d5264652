"""The page of an open run: the bar, the column of findings, the panes, and a line about its files."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from viewer.data import units
from viewer.ui.page.dashboard import Dashboard
from viewer.ui.page.side_column import SideColumn
from viewer.ui.page.top_bar import TopBar
from viewer.ui.page.tracks_menu import TracksMenu
from viewer.ui.parts.layouts import GAP, column, row
from viewer.ui.parts.tab_order import tab_through
from viewer.ui.parts.text import tooltip
from viewer.ui.parts.widgets import Elided, flat_button, say
from viewer.ui.session.answer import Answer
from viewer.ui.session.bookmarks import BookmarkList
from viewer.ui.session.state import SelectionState


class RunPage(QWidget):
    """A page that shows an `Answer` through its `steps`, and sends what its parts propose to the selection."""

    problems_asked = Signal()
    reload_asked = Signal()

    def __init__(self, state: SelectionState, bookmarks: BookmarkList | None = None) -> None:
        super().__init__()
        self.side, self.dashboard = SideColumn(bookmarks or BookmarkList()), Dashboard()
        self.findings, self.bookmarks = self.side.findings, self.side.bookmarks
        self.bar = TopBar(state, self.side.toggle)
        self.bookmarks.proposed.connect(state.propose)
        self.tracks_menu = TracksMenu(self, state, self.dashboard.stack)
        self.tracks = self.dashboard.tracks_button
        self.tracks.setMenu(self.tracks_menu)
        self._files, self._counts, self.status = Elided(), Elided(least=200), Elided(least=300)
        self.problems = flat_button("", self.problems_asked.emit, "Problems and notes")
        self.reload = flat_button("The files have changed: Reload", self.reload_asked.emit)
        self.reload.setObjectName("alert")
        self.findings.proposed.connect(state.propose)
        self.dashboard.proposed.connect(state.propose)
        body = row(self.side, self.dashboard, margins=(8, GAP, 8, 0), spacing=GAP)
        footer = row(self._files, self.status, self.reload, self._counts, self.problems, margins=(14, 0, 8, 0))
        footer.setStretch(0, 1)
        self.setLayout(layout := column(self.bar, body, footer, spacing=0))
        layout.setStretch(1, 1)
        self.reload.hide()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        parts = self.bar, self.side, *self.dashboard.all_panes()
        return tab_through(self, parts, forwards=forwards)

    def hide_controls(self) -> None:
        """Leave only what a picture needs."""
        for control in (self.tracks, *self.bar.controls):
            control.hide()
        self.findings.hide_controls()
        for pane in self.dashboard.all_panes():
            pane.hide_controls()

    def steps(self) -> list[Callable[[Answer], None]]:
        """Return the steps that draw an answer. Between them the window can respond to the user."""
        panes = [partial(self._show_pane, key) for key in self.dashboard.panes]
        return [self._show_selection, panes[0], self._show_tracks, *panes[1:], self._show_footer]

    def _show_selection(self, answer: Answer) -> None:
        self.bar.show_answer(answer)
        self.findings.show_cards(answer.cards)
        self.bookmarks.show_marks(answer.bookmarks, answer.marks)
        self.tracks_menu.offers = answer.track_offers
        self.tracks.setVisible(bool(answer.track_offers))
        gaps = "\n".join(["Not in these files:", *answer.gaps]) if answer.gaps else ""
        self.findings.record_more.setToolTip(tooltip(gaps))

    def _show_pane(self, key: str, answer: Answer) -> None:
        self.dashboard.hold(answer.panes)
        self.dashboard.show_pane(key, answer.selection)

    def _show_tracks(self, answer: Answer) -> None:
        self.dashboard.hold(answer.panes)
        for key in self.dashboard.stack.tracks:
            self.dashboard.show_pane(key, answer.selection)

    def _show_footer(self, answer: Answer) -> None:
        self.dashboard.share_width([key for key, view in answer.views.items() if view.pane in ("code", "data")])
        metadata = answer.metadata
        self._files.say(answer.inventory[0])
        self._counts.say(" · ".join(filter(None, (*answer.assumptions, answer.inventory[1]))))
        notes = f" · {units.plural(len(metadata.notes), 'note')}" if metadata.notes else ""
        problems = units.plural(len(metadata.problems), "problem") if metadata.problems else "no problems"
        say(self.problems, problems + notes, alert=bool(metadata.problems))
