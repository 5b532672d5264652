"""The four panes and the tracks. A pane that the run has nothing for is absent, and the others take its room."""

from functools import partial

from PySide6.QtCore import QByteArray, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from viewer.data.analysis.selection import Selection
from viewer.ui.page import heights as page_heights
from viewer.ui.page.track_stack import CHART_GAP, TrackStack
from viewer.ui.parts import settings, theme
from viewer.ui.parts.layouts import CARD_PADDING, GAP, card, column, splitter
from viewer.ui.widgets.pane import NARROWEST_SIDE, Pane
from viewer.views.content import Content

_HORIZONTAL, _VERTICAL = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
_NAMES = {"heap": "Top", "pauses": "GC pauses", "code": "Left", "data": "Right"}
_TABLES = ("code", "data")
_LOWEST_PAUSES = 90
_SIDE = 0.19  # of the window, for the legends
_LEFT_TABLE = (0.48, 0.58)  # its least and most share of the width, so that every view fits either table


class Dashboard(QWidget):
    """The splitters that put the charts over the two tables. It passes the signals of every pane on as its own."""

    proposed = Signal(object, bool)
    dragged = Signal(object)  # from any chart to all of them
    pointed = Signal(object)  # likewise
    copy_asked = Signal(object)
    export_asked = Signal(object)
    editor_asked = Signal(object)
    rearranged = Signal()  # The panes must be drawn again, as a chart that stands alone needs its axis.

    def __init__(self) -> None:
        super().__init__()
        self.panes = panes = {key: self._new_pane(name) for key, name in _NAMES.items()}
        self.stack = TrackStack(panes["heap"], self._new_pane)
        self.maximised: str | None = None
        self.tracks_button = QPushButton("Tracks ▾", self)
        self.tracks_button.setObjectName("slim")
        self.tracks_button.setFont(theme.font(12))
        self.tracks_button.setAccessibleName("Show or hide tracks")
        for key, pane in panes.items():
            pane.header.offer_maximising(partial(self.toggle_maximised, key))
        panes["pauses"].setMinimumHeight(_LOWEST_PAUSES)
        self._cards = {key: card(panes[key]) for key in _TABLES}
        charts = splitter(_VERTICAL, (self.stack, 1), (panes["pauses"], 1), gap=CHART_GAP)
        tables = splitter(_HORIZONTAL, (self._cards["code"], 1), (self._cards["data"], 1))
        self._chart_card = card(charts)
        whole = splitter(_VERTICAL, (self._chart_card, 1), (tables, 1))
        self._splitters = {"all": whole, "charts": charts, "tables": tables}
        self._contents: dict[str, Content] = {}
        self._dragged: dict[str, QByteArray] = {}
        self._left_share = 0.5
        self._drawn_side_width = 0
        self._shared_for: object = None
        for name, divider in self._splitters.items():
            divider.splitterMoved.connect(partial(self._remember, name))
        self.setLayout(column(whole))

    def _new_pane(self, name: str) -> Pane:
        pane = Pane(name)
        pane.proposed.connect(self.proposed)
        pane.chart.dragged.connect(self.dragged)
        self.dragged.connect(pane.chart.follow_drag)
        pane.chart.pointed.connect(self.pointed)
        self.pointed.connect(pane.follow_pointer)
        pane.editor_asked.connect(self.editor_asked)
        pane.copy_asked.connect(partial(self.copy_asked.emit, pane))
        pane.export_asked.connect(partial(self.export_asked.emit, pane))
        return pane

    def all_panes(self) -> list[Pane]:
        """Return the run's panes and the tracks that are shown, in reading order."""
        by_key = self.panes | self.stack.tracks
        keys = ["heap", *self.stack.shown_tracks(), "pauses", *_TABLES]
        return [by_key[key] for key in keys if key in self._contents]

    def hold(self, contents: dict[str, Content]) -> None:
        """Make room for these panes and tracks."""
        if contents is self._contents:
            return
        self._contents = contents
        if self.maximised not in contents:
            self.maximise(None)
        self._show_parts()
        self.panes["heap" if "heap" in contents else "pauses"].header.add_control(self.tracks_button)
        self.stack.hold({key: content for key, content in contents.items() if key not in self.panes})
        self._share_height()

    def show_pane(self, key: str, selection: Selection) -> None:
        content, pane = self._contents.get(key, Content("", "")), (self.panes | self.stack.tracks)[key]
        chart, is_in_levels = content.chart, bool(content.chart and content.chart.levels and not content.chart.caption)
        self._drawn_side_width = self._side_width
        beside = 0 if key in _TABLES or is_in_levels else self._side_width
        pane.chart.is_uppermost = key != "pauses" or not self._is_wanted("heap")
        pane.show_content(content, selection, x_labels=bool(chart) and self._draws_axis(key), beside=beside)

    @property
    def _side_width(self) -> int:
        """The room beside the charts. It does not depend on what they show, so that their axes stay still."""
        return max(int(self.window().width() * _SIDE), NARROWEST_SIDE)

    def _draws_axis(self, key: str) -> bool:
        """Return whether a chart labels its x axis. The timeline does it for all that share its clock."""
        clocks = {name: c.chart.track for name, c in self._contents.items() if c.chart and self._is_wanted(name)}
        if key in self.stack.tracks:
            is_labelled = clocks.get(key) in (clocks.get("heap", -1), clocks.get("pauses", -1))
            return not is_labelled and [key] == self.stack.shown_tracks()[-1:]
        if key == "pauses" and "heap" in clocks and self._have_the_same_columns():
            return False  # Their names take several lines, for which the top chart has more room.
        return key != "heap" or clocks.get(key) is None or clocks[key] != clocks.get("pauses")

    def _have_the_same_columns(self) -> bool:
        top, lower = (self._contents[key].chart for key in ("heap", "pauses"))
        return bool(top and lower and top.x.names_columns and top.x == lower.x)

    def share_width(self, views: object) -> None:
        """Divide the width between the tables by need, once for the `views` that a run offers."""
        if views != self._shared_for:
            left, right = (self.panes[key].natural_width() for key in _TABLES)
            self._shared_for, self._left_share = views, min(max(left / (left + right), _LEFT_TABLE[0]), _LEFT_TABLE[1])
            self._share_height()

    def forget_arrangements(self, nodes: dict[int, int] | None) -> None:
        """Reset the tables for a new run. If it is the same run read again, `nodes` maps old node ids to new."""
        if nodes is None:
            self._shared_for, self._dragged = None, {}
            self.stack.forget_heights()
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
        if key in self._contents:
            if self.maximised:
                self.maximise(key)
            self.panes[key].setFocus(Qt.FocusReason.ShortcutFocusReason)

    def toggle_maximised(self, key: str | None = None) -> None:
        """Maximise a pane, by default the focused one or else the left table; or show all panes again."""
        focused = self.window().focusWidget() or self
        boxes = self.panes | {"heap": self.stack}
        present = [name for name in ("code", *boxes) if name in self._contents]
        if key := key or next(
            (name for name in present if boxes[name].isAncestorOf(focused)), next(iter(present), None)
        ):
            self.maximise(None if self.maximised else key)
            self.panes[key].setFocus()

    def maximise(self, key: str | None) -> None:
        if key != self.maximised:
            self.maximised = key
            for name, pane in self.panes.items():
                pane.header.show_maximised(key == name)
            self._show_parts()
            self._share_height()
            self.rearranged.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_height()
        if self._contents and self._drawn_side_width != self._side_width:
            self.rearranged.emit()

    def _is_wanted(self, key: str) -> bool:
        """Return whether the run has a pane or track, and no other is maximised. Tracks go with the top chart."""
        return key in self._contents and self.maximised in (None, key if key in self.panes else "heap")

    def _show_parts(self) -> None:
        for key, box in (self.panes | self._cards).items():
            box.setVisible(self._is_wanted(key))
        upper = any(self._is_wanted(key) for key in self._contents if key not in ("pauses", *_TABLES))
        self.stack.setVisible(upper)
        self._chart_card.setVisible(upper or self._is_wanted("pauses"))
        self._splitters["tables"].setVisible(any(map(self._is_wanted, _TABLES)))

    def _share_height(self) -> None:
        heights = page_heights.part_heights(
            self.height() - GAP - CARD_PADDING - CHART_GAP,
            top_chart=self._is_wanted("heap"),
            pauses=self._is_wanted("pauses"),
            tables=any(map(self._is_wanted, _TABLES)),
            tracks=self.stack.wanted_height(),
        )
        left = int(self._left_share * (self.width() - GAP))
        sizes = {
            "all": [heights["upper"] + heights["pauses"] + CARD_PADDING + CHART_GAP, heights["tables"]],
            "charts": [heights["upper"], heights["pauses"]],
            "tables": [left, self.width() - GAP - left],
        }
        for name, divider in self._splitters.items():
            stored = settings.store().value(f"splitters/{name}") if self._has_all_panes else None
            if isinstance(state := self._dragged.get(name, stored), QByteArray) and divider.restoreState(state):
                divider.setHandleWidth(CHART_GAP if name == "charts" else GAP)
            else:
                divider.setSizes(sizes[name])

    @property
    def _has_all_panes(self) -> bool:
        """Whether all four panes are shown. Only then do splitter positions mean the same for another run."""
        return all(map(self._is_wanted, self.panes))

    def _remember(self, name: str, *_: int) -> None:
        self._dragged[name] = self._splitters[name].saveState()
        if self._has_all_panes:
            settings.store().setValue(f"splitters/{name}", self._dragged[name])
