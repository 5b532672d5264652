"""The four panes, arranged so that an empty one gives its room away."""

from functools import partial

from PySide6.QtCore import QByteArray, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from viewer.data.content import Content
from viewer.data.selection import Selection
from viewer.ui.parts import settings
from viewer.ui.parts.layouts import card, column, framed, splitter
from viewer.ui.views.pane import UNLIMITED, Pane

_LEAST_HEIGHTS = (110, 140)  # of the heap and the pauses, which keep room for their statistics
_NAMES = {
    "heap": "Live heap",
    "spans": "Spans",
    "pauses": "GC pauses",
    "tracks": "Lanes",
    "code": "Procedures",
    "data": "Types",
}


class Dashboard(QWidget):
    proposed = Signal(object, bool)
    copy_asked = Signal(object)
    export_asked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.panes = {
            key: Pane(name, on_axis=key not in ("code", "data"), lanes=key in ("spans", "tracks"))
            for key, name in _NAMES.items()
        }
        for pane in self.panes.values():
            pane.proposed.connect(self.proposed)
            pane.copy_asked.connect(partial(self.copy_asked.emit, pane))
            pane.export_asked.connect(partial(self.export_asked.emit, pane))
        self._groups: dict[QWidget, list[Pane]] = {}
        heap, pauses = (self._group(QWidget(), *keys) for keys in (("heap", "spans"), ("pauses", "tracks")))
        code, data = (self._group(framed("card", column()), key) for key in ("code", "data"))
        self._shares = {"charts": (57, 43), "tables": (60, 40), "all": (59, 41)}
        charts = splitter(Qt.Orientation.Vertical, (heap, 1), (pauses, 1), gap=2)
        tables = splitter(Qt.Orientation.Horizontal, (code, 1), (data, 1))
        whole = splitter(Qt.Orientation.Vertical, (card(charts), 1), (tables, 1))
        self._splitters = {"charts": charts, "tables": tables, "all": whole}
        self._heights: list[int | None] = []
        self._sized_for: list[int | None] = []
        self._views: list[str] = []
        for name, each in self._splitters.items():
            each.splitterMoved.connect(partial(self._remember, name))
        self.setLayout(column(whole))

    def _group(self, widget: QWidget, *keys: str) -> QWidget:
        self._groups[widget] = panes = [self.panes[key] for key in keys]
        if layout := widget.layout():
            layout.setContentsMargins(1, 3, 1, 4)
            layout.addWidget(panes[0])
        else:
            widget.setLayout(column(*panes, spacing=0))
        return widget

    def show_pane(self, key: str, contents: dict[str, Content], selection: Selection) -> None:
        heap, pauses = contents["heap"].chart, contents["pauses"].chart
        shared_axis = bool(heap and pauses and heap.track == pauses.track)
        self.panes[key].setVisible(key not in ("spans", "tracks") or not contents[key].empty)
        self.panes[key].show_content(contents[key], selection, x_labels=key != "heap" or not shared_axis)

    def arrange(self) -> None:
        contents = {key: pane.content for key, pane in self.panes.items()}
        views = [contents["data"].title, contents["data"].view, str(contents["code"].view == "source")]
        if views != self._views:
            self._views, self._heights = views, []
            code, data = (self.panes[key].natural_width() for key in ("code", "data"))
            share = min(max(100 * code // (code + data), 35), 62)
            self._shares["tables"] = share, 100 - share
            self._shares["all"] = (53, 47) if contents["pauses"].empty else (59, 41)
        self._share_room()

    def forget_arrangements(self, nodes: dict[int, int] | None) -> None:
        """For a new run; `nodes` tells where the expanded ones went if it is the same run, read again."""
        self._views = [] if nodes is None else self._views
        for pane in self.panes.values():
            for view, arrangement in list(pane.table.arrangements.items()):
                if nodes is None:
                    del pane.table.arrangements[view]
                elif view == "tree" and nodes:
                    arrangement.expanded = {nodes[node] for node in arrangement.expanded if node in nodes}
                    arrangement.unfolded = {nodes[node] for node in arrangement.unfolded if node in nodes}

    def expanded_nodes(self) -> list[int]:
        arrangement = self.panes["code"].table.arrangements["tree"]
        return list(arrangement.expanded | arrangement.unfolded)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_room()

    def _share_room(self) -> None:
        needs = {pane: pane.needed_height() if not pane.isHidden() else 0 for pane in self.panes.values()}
        heights = [_total([needs[pane] for pane in panes]) for panes in self._groups.values()]
        for key in ("spans", "tracks"):
            self.panes[key].setFixedHeight(needs[self.panes[key]] or 0)
        if heights == self._heights:
            return
        self._heights = heights
        heap, pauses, code, data = (height and height + 9 * (index > 1) for index, height in enumerate(heights))
        tables, whole = self._splitters["tables"], self._splitters["all"]
        # One empty table becomes a strip beside the other, in place of half the width.
        tables.setOrientation(
            Qt.Orientation.Vertical if (code is None) != (data is None) else Qt.Orientation.Horizontal
        )
        limits = dict(zip(self._groups, (heap, pauses, code, data), strict=True))
        if code and data:
            limits |= dict.fromkeys([tables, *list(self._groups)[2:]], max(code, data))
        else:
            limits[tables] = None
        limits[whole.widget(0) or whole] = heap + pauses + 12 if heap and pauses else None
        lanes = (needs[self.panes[key]] or 0 for key in ("spans", "tracks"))
        least = {group: h + more for group, h, more in zip(self._groups, _LEAST_HEIGHTS, lanes, strict=False)}
        for widget, height in limits.items():
            widget.setMinimumHeight(height or least.get(widget, 0))
            widget.setMaximumHeight(height or UNLIMITED)
        self.setMaximumHeight(heap + pauses + max(code, data) + 20 if heap and pauses and code and data else UNLIMITED)
        for name, each in self._splitters.items():
            if name == "tables" or heights != self._sized_for:
                each.setSizes([share * 100 for share in self._shares[name]])
            saved = settings.store().value(f"splitters/{name}")
            if isinstance(saved, QByteArray) and not any(heights):
                each.restoreState(saved)
        self._sized_for = heights

    def _remember(self, name: str, *_: int) -> None:
        if not any(self._heights):
            settings.store().setValue(f"splitters/{name}", self._splitters[name].saveState())


def _total(heights: list[int | None]) -> int | None:
    return None if None in heights else sum(filter(None, heights))
