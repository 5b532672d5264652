"""The page of an open run: the bar, the findings, the panes, and a line about its files."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from viewer.data import units
from viewer.ui.page.bookmark_panel import BookmarkPanel
from viewer.ui.page.dashboard import Dashboard
from viewer.ui.page.findings_bar import LINE_HEIGHT, FindingsBar
from viewer.ui.page.top_bar import TopBar
from viewer.ui.page.tracks_menu import TracksMenu
from viewer.ui.parts import theme
from viewer.ui.parts.layouts import GAP, column, row
from viewer.ui.parts.tab_order import tab_through
from viewer.ui.parts.text import tooltip
from viewer.ui.parts.widgets import Elided, button, flat_button, say
from viewer.ui.session.answer import Answer
from viewer.ui.session.bookmarks import BookmarkList
from viewer.ui.session.state import SelectionState


class RunPage(QWidget):
    problems_asked = Signal()
    reload_asked = Signal()
    record_more_asked = Signal()

    def __init__(self, state: SelectionState, bookmarks: BookmarkList | None = None) -> None:
        super().__init__()
        self.bar, self.findings, self.dashboard = TopBar(state), FindingsBar(), Dashboard()
        self.bookmarks = BookmarkPanel(bookmarks or BookmarkList())
        self.bookmarks.proposed.connect(state.propose)
        self.tracks_menu = TracksMenu(self, state, self.dashboard.stack)
        self.tracks, self.record_more = QPushButton("Tracks ▾"), button("Record more", self.record_more_asked.emit)
        self.tracks.setMenu(self.tracks_menu)
        self.tracks.setAccessibleName("Show or hide tracks")
        for slim in (self.tracks, self.record_more):
            slim.setObjectName("slim")
            slim.setFont(theme.font(12))
            slim.setFixedHeight(LINE_HEIGHT)
        self._files, self._counts, self.status = Elided(), Elided(least=200), Elided(least=300)
        self.problems = flat_button("", self.problems_asked.emit, "Problems and notes")
        self.reload = flat_button("The files have changed: Reload", self.reload_asked.emit)
        self.reload.setObjectName("alert")
        self.findings.proposed.connect(state.propose)
        self.dashboard.proposed.connect(state.propose)
        self._line = QWidget()
        self._line.setLayout(line := row(self.findings, self.tracks, self.record_more, spacing=GAP))
        line.setStretch(0, 1)
        panes = row(self.dashboard, self.bookmarks, spacing=GAP)
        body = column(self._line, self.findings.step, panes, margins=(8, GAP - 1, 8, 0), spacing=GAP - 1)
        body.setStretch(2, 1)
        footer = row(self._files, self.status, self.reload, self._counts, self.problems, margins=(14, 0, 8, 0))
        footer.setStretch(0, 1)
        self.setLayout(layout := column(self.bar, body, footer, spacing=0))
        layout.setStretch(1, 1)
        self.reload.hide()
        self.findings.step.hide()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        parts = self.bar, self._line, self.findings.step, *self.dashboard.all_panes(), self.bookmarks
        return tab_through(self, parts, forwards=forwards)

    def hide_controls(self) -> None:
        """Leave only what a picture needs."""
        for control in (self.tracks, self.record_more, *self.bar.controls):
            control.hide()
        for pane in self.dashboard.all_panes():
            pane.hide_controls()

    def steps(self) -> list[Callable[[Answer], None]]:
        """Return the steps that draw an answer. Between them the window can respond to the user."""
        panes = [partial(self._show_pane, key) for key in self.dashboard.panes]
        return [self._show_selection, panes[0], self._show_tracks, *panes[1:], self._show_footer]

    def _show_selection(self, answer: Answer) -> None:
        self.bar.show_answer(answer)
        self.findings.show_findings(answer.findings, answer.selection)
        self.bookmarks.show_marks(answer.bookmarks, answer.marks)
        self.tracks_menu.offers = answer.track_offers
        self.tracks.setVisible(bool(answer.track_offers))
        self.record_more.setToolTip(tooltip("\n".join(["Not in these files:", *answer.gaps]) if answer.gaps else ""))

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
