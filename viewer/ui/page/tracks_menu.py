"""The menu that shows and hides tracks."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from viewer.data.analysis.selection import showing_track
from viewer.ui.parts.text import caption
from viewer.ui.session.state import SelectionState


class TracksMenu(QMenu):
    def __init__(self, parent: QWidget, state: SelectionState, shown_tracks: Callable[[], list[str]]) -> None:
        super().__init__("Trac&ks", parent)
        self.offers: dict[str, str] = {}  # each track's label, by its key
        self._state, self._shown_tracks = state, shown_tracks
        self.aboutToShow.connect(self._list_tracks)

    def _list_tracks(self) -> None:
        """List them as the menu opens, since which are shown depends on the room."""
        self.clear()
        for key, label in self.offers.items():
            is_shown = key in self._shown_tracks()
            action = self.addAction(
                caption(label), partial(self._state.propose, showing_track(key, shown=not is_shown))
            )
            action.setCheckable(True)
            action.setChecked(is_shown)
