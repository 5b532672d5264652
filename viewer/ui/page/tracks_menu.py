"""The menu that shows and hides tracks."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from viewer.data.analysis.selection import showing_track
from viewer.ui.page.track_stack import TrackStack
from viewer.ui.parts.text import caption
from viewer.ui.session.state import SelectionState


class TracksMenu(QMenu):
    """A menu with a tick for each of `offers`, which is filled anew each time it opens."""

    def __init__(self, parent: QWidget, state: SelectionState, stack: TrackStack) -> None:
        super().__init__("Trac&ks", parent)
        self.offers: dict[str, str] = {}  # each track's label, by its key
        self._state, self._stack = state, stack
        self.aboutToShow.connect(self._list_tracks)

    def _list_tracks(self) -> None:
        self.clear()
        shown = self._stack.shown_tracks()
        for key, label in self.offers.items():
            toggle = showing_track(key, shown=key not in shown)
            action = self.addAction(caption(label), partial(self._state.propose, toggle))
            action.setCheckable(True)
            action.setChecked(key in shown)
