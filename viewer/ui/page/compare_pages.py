"""The pages that compare runs. In each, a pane with nothing to show gives its place away."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSplitter, QWidget

from viewer.data import units
from viewer.data.analysis.selection import Selection
from viewer.data.findings.next_step import Advice
from viewer.ui.parts.layouts import CARD_PADDING, GAP, card, column, framed, row, splitter
from viewer.ui.parts.widgets import Elided, Hint, label
from viewer.ui.widgets.fate_list import FateList
from viewer.ui.widgets.pane import Pane
from viewer.ui.widgets.table import ROW_HEIGHT
from viewer.ui.widgets.tiles import TileStrip
from viewer.views.content import Content, Tile
from viewer.views.difference.charts import SIDES
from viewer.views.difference.page import Difference
from viewer.views.runs.page import RunsPage

_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
_CHARTS = ("heap", "pauses")
_LOWEST_CHARTS = 210
_LOWEST_CHART_OF_A_PAIR = 120
_TALLEST_CHARTS = 520


class ComparePage(QFrame):
    """The base of both pages: a bar, warnings, tiles, and named panes that a subclass lays out."""

    proposed = Signal(object, bool)

    def __init__(self, *pane_names: str, interactive: bool = True) -> None:
        super().__init__()
        self.panes = {name: Pane(name.replace("_", " "), interactive=interactive) for name in pane_names}
        self.about, self.status, self.warning, self.tiles = Elided(13), Elided(), Hint(), TileStrip()
        self.controls = row(
            label("Compare", 15, bold=True), self.about, self.status, margins=(14, 6, 10, 7), spacing=12
        )
        self.controls.setStretch(1, 1)
        self.bar = framed("bar", self.controls)
        self._parts = column(self.warning, self.tiles, spacing=GAP)
        self.beside = row(self._parts, margins=(10, 8, 10, 10), spacing=GAP)  # The window adds its bookmarks.
        self.body = framed("", self.beside)
        self.body.hide()
        self.sections = column(self.bar, self.body, None, spacing=0)
        self.sections.setStretch(1, 1000)
        self.setLayout(self.sections)
        self.tiles.proposed.connect(lambda change: self.proposed.emit(change, False))
        for pane in self.panes.values():
            pane.proposed.connect(self.proposed)

    def _show(self, warnings: list[str], tiles: list[Tile], contents: dict[str, Content], selection: Selection) -> None:
        self.body.show()
        self.warning.say(Advice(" ".join(warnings)))
        self.tiles.show_tiles(tiles)
        for name, pane in self.panes.items():
            pane.show_content(contents[name], selection, x_labels=not self._shares_axis_below(name, contents))

    def _shares_axis_below(self, name: str, contents: dict[str, Content]) -> bool:
        if name.startswith("both"):  # These two stand abreast.
            return False
        below = contents[name.replace("_heap", "_pauses")].chart if name.endswith("_heap") else None
        return bool(below and (chart := contents[name].chart) and chart.x == below.x)

    def hide_controls(self) -> None:
        for pane in self.panes.values():
            pane.hide_controls()


class DifferencePage(ComparePage):
    """The page of two runs: the verdict, their charts together or side by side, and the tables of what changed."""

    def __init__(self) -> None:
        super().__init__(*(f"{side}_{view}" for side in ("both", *SIDES) for view in _CHARTS), "code", "data")
        self.verdict = label(size=15, bold=True, wrap=True)
        self.verdict.setContentsMargins(4, 0, 0, 0)
        self.fates = FateList()
        self._of_both = {view: card(self.panes[f"both_{view}"]) for view in _CHARTS}
        self._sides = [card(splitter(_DOWN, *((self.panes[f"{s}_{v}"], 1) for v in _CHARTS), gap=2)) for s in SIDES]
        self._charts = splitter(_ACROSS, *((each, 1) for each in (*self._of_both.values(), *self._sides)))
        self._tables = {name: card(self.panes[name]) for name in ("code", "data")}
        self._rows = splitter(
            _DOWN, (self._charts, 42), (splitter(_ACROSS, *((t, 1) for t in self._tables.values())), 58)
        )
        self._parts.insertWidget(0, self.verdict)
        self._parts.insertWidget(1, self.fates)
        self._parts.addWidget(self._rows, 1)

    def show_difference(self, shown: Difference, selection: Selection) -> None:
        is_first = self.body.isHidden()
        self.verdict.setText(units.printable(shown.verdict))
        self.fates.show_lines(shown.fates)
        self._show(shown.warnings, shown.tiles, shown.panes, selection)
        drawn = [view for view in _CHARTS if any(shown.panes[f"{side}_{view}"].chart for side in SIDES)]
        for name in (f"{side}_{view}" for side in SIDES for view in _CHARTS):
            self.panes[name].setVisible(name.partition("_")[2] in drawn)
        for side in self._sides:
            side.setVisible(shown.is_side_by_side)
        for view, frame in self._of_both.items():
            frame.setVisible(not shown.is_side_by_side and not shown.panes[f"both_{view}"].empty)
        self._charts.setVisible(bool(drawn))
        for name, table in self._tables.items():
            table.setVisible(not shown.panes[name].empty)
        if is_first:
            self._share_height(len(drawn))

    def _share_height(self, charts: int) -> None:
        """Give the tables most of the height, unless they have too few rows to fill it."""
        self.sections.activate()
        self.beside.activate()
        room = self._rows.height()
        needed = max(
            pane.header.height() + pane.table.natural_height(100) for pane in (self.panes["code"], self.panes["data"])
        )
        tables = min(max(needed + 2 * ROW_HEIGHT, room * 0.4), room * (0.58 if charts > 1 else 0.68))
        tables = max(min(tables, room - charts * _LOWEST_CHART_OF_A_PAIR), room * 0.4)
        self._rows.setSizes([int(room - tables), int(tables)])


class RunsTablePage(ComparePage):
    """The page of many runs: their table, over the charts of pauses, of memory and of the trade-off."""

    def __init__(self, *, interactive: bool = True) -> None:
        super().__init__("runs", "pauses", "memory", "trade-off", interactive=interactive)
        self._cards = {name: card(pane) for name, pane in self.panes.items()}
        runs, *charts = self._cards.values()
        self._charts: QWidget = splitter(_ACROSS, *((chart, 1) for chart in charts))
        self._rows: QSplitter = splitter(_DOWN, (runs, 1), (self._charts, 1))
        self._is_user_sized, self._table_height = False, 0
        self._rows.splitterMoved.connect(lambda: setattr(self, "_is_user_sized", True))
        self._parts.addWidget(self._rows, 1)

    def show_runs(self, shown: RunsPage) -> None:
        contents = {content.view: content for content in (shown.runs, *shown.charts)}
        self.about.say(shown.headline)
        self._show([*shown.warnings, *shown.problems], shown.cards, contents, shown.board.selection)
        for name, frame in self._cards.items():
            frame.setVisible(not contents[name].empty or bool(contents[name].switches))
        self._charts.setVisible(not all(content.empty for content in shown.charts))
        runs = self.panes["runs"]
        self._table_height = runs.header.height() + runs.table.natural_height(len(shown.board.standings.rows))
        self._table_height += CARD_PADDING + 10
        self._share_height()

    @property
    def natural_height(self) -> int:
        """The height at which every row shows, over charts of a good size."""
        return (
            self._rows.mapTo(self, self._rows.rect().topLeft()).y()
            + self._table_height
            + 400 * self._charts.isVisibleTo(self)
        )

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._share_height()

    def _share_height(self) -> None:
        """Give the table what its rows need, and the charts the rest."""
        if not self._is_user_sized:
            self.sections.activate()
            self.beside.activate()
            room = self._rows.height() - GAP
            charts = min(max(room - self._table_height, _LOWEST_CHARTS, room // 3), _TALLEST_CHARTS)
            self._rows.setSizes([room - charts, charts])
