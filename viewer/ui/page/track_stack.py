"""The top chart with the tracks under it."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter

from viewer.ui.page import heights as page_heights
from viewer.ui.widgets.pane import Pane
from viewer.views.content import Content

CHART_GAP = 3
_LOWEST_TRACK = 17
_LOWEST_TOP_CHART = 90


class TrackStack(QSplitter):
    """A splitter that makes and drops a pane for each track, and remembers the heights that the user drags."""

    def __init__(self, top_chart: Pane, new_pane: Callable[[str], Pane]) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=CHART_GAP)
        self.tracks: dict[str, Pane] = {}
        self._top_chart, self._new_pane = top_chart, new_pane
        self._contents: dict[str, Content] = {}
        self._dragged_to: dict[str, int] = {}
        top_chart.setMinimumHeight(_LOWEST_TOP_CHART)
        self.addWidget(top_chart)
        self.splitterMoved.connect(self._remember_heights)

    def hold(self, contents: dict[str, Content]) -> None:
        """Have a pane for each of these tracks, in their order."""
        self._contents = contents
        for key in self.tracks.keys() - contents.keys():
            self.tracks[key].setParent(None)
            self.tracks.pop(key).deleteLater()
        for place, (key, content) in enumerate(contents.items(), 1):
            if key not in self.tracks:
                self.tracks[key] = self._new_pane(f"{content.title} track")
            if self.indexOf(self.tracks[key]) != place:
                self.insertWidget(place, self.tracks[key])
        self.share_height()

    def shown_tracks(self) -> list[str]:
        return list(self._contents)

    def wanted_height(self) -> int:
        return sum(need.wanted + CHART_GAP for need in self._needs().values())

    def forget_heights(self) -> None:
        self._dragged_to.clear()

    def share_height(self) -> None:
        needs, has_top_chart = self._needs(), not self._top_chart.isHidden()
        heights = page_heights.track_heights(
            needs, page_heights.height_for_tracks(self.height(), top_chart=has_top_chart), CHART_GAP
        )
        for key, pane in self.tracks.items():
            pane.setMinimumHeight(_LOWEST_TRACK if key in self._dragged_to else needs[key].least)
            pane.show()
        rest = self.height() - sum(heights.values()) - CHART_GAP * len(heights)
        self.setSizes([max(rest, _LOWEST_TOP_CHART), *(heights[key] for key in self._contents)])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.share_height()

    def _needs(self) -> dict[str, page_heights.TrackNeed]:
        return {
            key: page_heights.track_need(content, self._dragged_to.get(key)) for key, content in self._contents.items()
        }

    def _remember_heights(self) -> None:
        self._dragged_to |= {key: self.tracks[key].height() for key in self.shown_tracks()}
