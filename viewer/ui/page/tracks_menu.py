"""The menu that shows and hides tracks."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from viewer.data.analysis.selection import Selection, showing_track
from viewer.ui.page.track_stack import TrackStack
from viewer.ui.parts.text import caption
from viewer.ui.session.state import SelectionState


class TracksMenu(QMenu):
    def __init__(self, parent: QWidget, state: SelectionState, stack: TrackStack) -> None:
        super().__init__("Trac&ks", parent)
        self.offers: dict[str, str] = {}  # each track's label, by its key
        self._state, self._stack = state, stack
        self.aboutToShow.connect(self._list_tracks)

    def _list_tracks(self) -> None:
        """List them as the menu opens, since which are shown depends on the room."""
        self.clear()
        shown = self._stack.shown_tracks()
        for key, label in self.offers.items():
            # The others stay as they are, or else one would take the room that another leaves.
            wanted = {other: other in shown for other in self._stack.tracks} | {key: key not in shown}
            action = self.addAction(caption(label), partial(self._state.propose, partial(_showing_tracks, wanted)))
            action.setCheckable(True)
            action.setChecked(key in shown)


def _showing_tracks(wanted: dict[str, bool], selection: Selection) -> Selection:
    for key, is_wanted in wanted.items():
        selection = showing_track(key, shown=is_wanted)(selection)
    return selection
