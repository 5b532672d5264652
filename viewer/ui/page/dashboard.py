"""The four panes, arranged so that an empty one gives its room away."""

from functools import partial

from PySide6.QtCore import QByteArray, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from viewer.data.analysis.selection import Selection
from viewer.ui.parts import settings
from viewer.ui.parts.layouts import CARD_PADDING, GAP, UNLIMITED, card, column, framed, hold_height, splitter
from viewer.ui.widgets.pane import Pane
from viewer.views.content import Content

_HORIZONTAL, _VERTICAL = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
_CHART_GAP = 2
_MIN_HEIGHTS = {"heap": 110, "pauses": 140}  # with room for the legend and the statistics
_NOTICEABLE = 40  # pixels that a table must lack before the other gives way
_SHORT = 640  # pixels, under which the strips are drawn thinner
_NAMES = {
    "heap": "Live heap",
    "spans": "Spans",
    "pauses": "GC pauses",
    "tracks": "Tracks",
    "code": "Procedures",
    "data": "Types",
}
#: The strip of thin rows under divider chart: spans under the heap, and processes under the pauses.
_STRIPS = {"heap": "spans", "pauses": "tracks"}

#: For divider of the four panes, the height that it needs if it is empty; None if it can use any.
Heights = dict[str, int | None]


class Dashboard(QWidget):
    proposed = Signal(object, bool)
    copy_asked = Signal(object)
    export_asked = Signal(object)
    rearranged = Signal()  # A chart that stands alone needs its axis drawn.

    def __init__(self) -> None:
        super().__init__()
        self.panes = panes = {key: Pane(name, is_strip=key in _STRIPS.values()) for key, name in _NAMES.items()}
        self.maximised: str | None = None
        for key, pane in panes.items():
            pane.proposed.connect(self.proposed)
            pane.copy_asked.connect(partial(self.copy_asked.emit, pane))
            pane.export_asked.connect(partial(self.export_asked.emit, pane))
            pane.header.offer_maximising(partial(self.toggle_maximised, key))
        panes["heap"].add_under_chart(panes["spans"])
        self._boxes = boxes = {
            "heap": panes["heap"],
            "pauses": framed("", column(panes["pauses"], panes["tracks"], spacing=0)),
            "code": card(panes["code"]),
            "data": card(panes["data"]),
        }
        charts = splitter(_VERTICAL, (boxes["heap"], 1), (boxes["pauses"], 1), gap=_CHART_GAP)
        tables = splitter(_HORIZONTAL, (boxes["code"], 1), (boxes["data"], 1))
        self._chart_card = card(charts)
        whole = splitter(_VERTICAL, (self._chart_card, 1), (tables, 1))
        self._splitters = {"charts": charts, "tables": tables, "all": whole}
        self._shares = {"charts": 57, "tables": 60, "all": 59}  # in percent, of divider splitter's first part
        self._heights: Heights = {}
        self._arranged_for: object = None
        self._new_run = True
        for name, divider in self._splitters.items():
            divider.splitterMoved.connect(partial(self._remember, name))
        self.setLayout(column(whole))

    def show_pane(self, key: str, contents: dict[str, Content], selection: Selection) -> None:
        heap, pauses = contents["heap"].chart, contents["pauses"].chart
        shared_axis = bool(heap and pauses and heap.track == pauses.track) and not self.maximised
        on_axis = key in _STRIPS and any(contents[part].chart for part in (key, _STRIPS[key]))
        if key in _STRIPS.values():
            self.panes[key].setVisible(not contents[key].empty)
        x_labels = key not in _STRIPS.values() and not (key == "heap" and shared_axis)
        self.panes[key].show_content(contents[key], selection, x_labels=x_labels, margin=on_axis)

    def arrange(self) -> None:
        if not self.maximised:
            self._share_width()
        self._share_room()

    def _share_width(self) -> None:
        """Divide the width between the tables by need. After a run's first answer, only a cramped table gains."""
        code, data = (self.panes[key].natural_width() for key in ("code", "data"))
        width = max(self.width() - GAP, 1)
        current = self._shares["tables"] * width // 100
        if self._new_run:
            self._shares["all"] = 53 if self.panes["pauses"].content.empty else 59
            wanted = code * width // (code + data)
        else:
            low, high = sorted((code, width - data))
            wanted = min(max(current, low), high)
        if self._new_run or abs(wanted - current) > _NOTICEABLE:
            self._new_run, self._shares["tables"] = False, min(max(100 * wanted // width, 35), 62)
            self._apply_share("tables")

    def forget_arrangements(self, nodes: dict[int, int] | None) -> None:
        """Reset the tables for a new run. If it is the same run read again, `nodes` maps old node ids to new."""
        if nodes is None:
            self._new_run, self._arranged_for = True, None
            self.maximise(None)
            for pane in self.panes.values():
                pane.table.arrangements.clear()
        elif nodes:
            tree = self.panes["code"].table.arrangements["tree"]
            tree.expanded = {nodes[node] for node in tree.expanded if node in nodes}
            tree.unfolded = {nodes[node] for node in tree.unfolded if node in nodes}

    def expanded_nodes(self) -> list[int]:
        tree = self.panes["code"].table.arrangements["tree"]
        return list(tree.expanded | tree.unfolded)

    def go_to(self, key: str) -> None:
        if self.maximised:
            self.maximise(key)
        self.panes[key].setFocus(Qt.FocusReason.ShortcutFocusReason)

    def toggle_maximised(self, key: str | None = None) -> None:
        """Maximise a pane, by default the focused one or else the procedures; or show all panes again."""
        focused = self.window().focusWidget() or self
        key = key or next((key for key, box in self._boxes.items() if box.isAncestorOf(focused)), "code")
        self.maximise(None if self.maximised else key)
        self.panes[key].setFocus()

    def maximise(self, key: str | None) -> None:
        if key == self.maximised:
            return
        self.maximised = key
        for name, box in self._boxes.items():
            box.setVisible(key in (None, name))
            self.panes[name].header.show_maximised(key == name)
        self._chart_card.setVisible(key is None or key in _STRIPS)
        self._splitters["tables"].setVisible(key not in _STRIPS)
        self._share_room()
        self.rearranged.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_room()

    def _share_room(self) -> None:
        strips = {key: self.panes[under].fit_strip(thin=self.height() < _SHORT) for key, under in _STRIPS.items()}
        heights: Heights = dict.fromkeys(self._boxes)
        for key in () if self.maximised else heights:
            if needed := self.panes[key].needed_height():
                heights[key] = needed + strips.get(key, CARD_PADDING)
        if (heights, strips) != self._arranged_for:
            self._heights, self._arranged_for = heights, (heights, strips)
            self._limit(heights, {key: least + strips[key] for key, least in _MIN_HEIGHTS.items()})
            for name in self._splitters:
                self._apply_share(name)

    def _limit(self, heights: Heights, least: dict[str, int]) -> None:
        heap, pauses, code, data = heights.values()
        charts = heap + pauses + _CHART_GAP + CARD_PADDING if heap and pauses else None
        tables = max(code, data) if code and data else None
        # One empty table becomes a strip beside the other, in place of half the width.
        self._splitters["tables"].setOrientation(_VERTICAL if (code is None) != (data is None) else _HORIZONTAL)
        for key, box in self._boxes.items():
            hold_height(box, heights[key] if key in _STRIPS else tables or heights[key], least.get(key, 0))
        hold_height(self._chart_card, charts)
        hold_height(self._splitters["tables"], tables)
        self.setMaximumHeight(charts + tables + GAP if charts and tables else UNLIMITED)

    @property
    def _all_filled(self) -> bool:
        """Whether all four panes have data. Only then do splitter positions mean the same for another run."""
        return not self.maximised and not any(self._heights.values())

    def _apply_share(self, name: str) -> None:
        self._splitters[name].setSizes([100 * self._shares[name], 100 * (100 - self._shares[name])])
        saved = settings.store().value(f"splitters/{name}")
        if isinstance(saved, QByteArray) and self._all_filled:
            self._splitters[name].restoreState(saved)

    def _remember(self, name: str, *_: int) -> None:
        if self._all_filled:
            settings.store().setValue(f"splitters/{name}", self._splitters[name].saveState())
