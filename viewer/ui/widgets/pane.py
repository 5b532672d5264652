"""One pane: whatever a view's `Content` holds, under its header."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QScrollArea, QSizePolicy, QWidget

from viewer.data.analysis.selection import Selection
from viewer.ui.parts import theme
from viewer.ui.parts.layouts import column, row
from viewer.ui.parts.widgets import Hint
from viewer.ui.widgets.chart import ChartView
from viewer.ui.widgets.header import Header
from viewer.ui.widgets.plot import AXIS_WIDTH
from viewer.ui.widgets.table import TableView
from viewer.views.content import Content

SIDE_WIDTH = 272
_THIN_ROW = 14  # the least that holds a label


class Pane(QWidget):
    proposed = Signal(object, bool)
    copy_asked = Signal()
    export_asked = Signal()

    def __init__(self, name: str, *, is_strip: bool = False, interactive: bool = True) -> None:
        """A strip is a pane under a chart, with no header and only the height of its rows."""
        super().__init__()
        self.content = Content("", "")
        self._is_strip, self._interactive = is_strip, interactive
        self.header, self.hint = Header(interactive=interactive), Hint()
        self.chart, self.table = ChartView(f"{name} chart"), TableView(f"{name} table")
        self.side = TableView(f"{name} figures", compact=True)
        self.toggle = QCheckBox(self.side.horizontalHeader())
        self.toggle.setFont(theme.font(12))
        self.toggle.move(10, 3)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setWidget(self.chart)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setMinimumHeight(10)
        self._scroll.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.table.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.side.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._beside = QWidget()
        self._beside.setFixedWidth(SIDE_WIDTH)
        self._beside.setLayout(column(self.side, margins=(4, 0 if is_strip else 5, 2, 0)))
        self._body = row(self.table, self._scroll, spacing=0)
        self._body.setStretch(0, 6)
        self._body.setStretch(1, 5)
        self._below = row(self.hint)
        self._main = column(self.header, self._body, self._below, None, spacing=0)
        self.setLayout(row(self._main, self._beside, spacing=0))
        self.header.setVisible(not is_strip)
        self.side.horizontalHeader().setVisible(not is_strip)
        self.header.proposed.connect(self._take_keyboard)
        self.chart.proposed.connect(self.proposed)
        self.chart.copy_asked.connect(self.copy_asked)
        self.toggle.clicked.connect(self._toggled)
        for part in (self.header, self.table, self.side):
            part.proposed.connect(lambda change: self.proposed.emit(change, False))
        for view in (self.chart, self.table, self.side):
            view.export_asked.connect(self.export_asked)

    def add_under_chart(self, strip: "Pane") -> None:
        """Put a strip under the chart, so that the legend stands beside both."""
        self._main.addWidget(strip)

    def fit_strip(self, *, thin: bool) -> int:
        """Take the height that a strip's rows need, and return it."""
        if not (chart := self.content.chart):
            return 0
        level = min(chart.level_height, _THIN_ROW) if thin else chart.level_height
        self.side.verticalHeader().setDefaultSectionSize(level)
        self.setFixedHeight(height := level * (chart.height or 1) + 2)
        return height

    @property
    def _has_keyboard(self) -> bool:
        focused = self.window().focusWidget()
        return focused is not None and self.isAncestorOf(focused)

    def _take_keyboard(self) -> None:
        """Take the focus after a click on a switch, since keys act on the pane that was used last."""
        if not self._has_keyboard:
            self.setFocus()

    def _toggled(self) -> None:
        if self.content.toggle:
            self.proposed.emit(self.content.toggle.change, False)

    def show_content(
        self, content: Content, selection: Selection, *, x_labels: bool = True, margin: bool = False
    ) -> None:
        """Draw a content. `margin` keeps the room of an absent legend, so that charts on one axis line up."""
        in_body = self.window().focusWidget() in (self, self.table, self.chart)
        self.content = content
        self.header.show_content(content)
        # Only a table has room for a hint under it; elsewhere the hint stands beside the title.
        below = content.table is not None or not self._interactive
        (self._below if below else self.header.inset).addWidget(self.hint)
        self.hint.say(content.hint)
        self.hint.copy.setVisible(self._interactive and bool(content.hint and content.hint.flags))
        self.header.make_room(None if below or not self.hint.advice else self.hint)
        self._below.setContentsMargins(*((10, 4, 10, 4) if below and self.hint.advice else (0, 0, 0, 0)))
        self._scroll.setVisible(content.chart is not None)
        self.table.setVisible(content.table is not None)
        self.side.setVisible(content.side is not None)
        self._beside.setVisible(content.side is not None or margin)
        filled = content.chart is not None or content.table is not None
        self._main.setStretch(1, int(filled))
        self._main.setStretch(3, int(not filled))
        if chart := content.chart:
            self.chart.x_labels = x_labels
            self.chart.axis_width = 10 if chart.height and not self._is_strip else AXIS_WIDTH
            self.chart.setMinimumHeight(1 if self._is_strip else chart.level_height * (chart.height or 0) + 2)
            self.chart.show_chart(chart)
        if content.table is not None:
            context = (selection.search, selection.drill, content.title)
            self.table.show_table(content.view, content.table, zero_cost=selection.display.zero_rows, context=context)
        if content.side is not None:
            self.side.show_table(content.view, content.side)
        self.toggle.setVisible(content.toggle is not None)
        if content.toggle:
            self.toggle.setText(content.toggle.label)
            self.toggle.setChecked(content.toggle.active)
            self.toggle.adjustSize()
        body = self.table if content.table is not None else self.chart if content.chart else None
        self.setFocusProxy(body)  # type: ignore[arg-type]
        if in_body and not (self.table.hasFocus() or self.chart.hasFocus()):
            self.setFocus()

    def natural_width(self) -> int:
        table = self.table.widths.natural() if self.content.table is not None else 0
        return max(table + 320 * (self.content.chart is not None), 400)

    def needed_height(self) -> int | None:
        """Return the height of a pane that has no chart or table, and None for one that can use any."""
        content = self.content
        if content.chart or content.table is not None:
            return None
        side = self.side.natural_height(10) + 12 if content.side is not None else 0
        return max(self.header.height() + 2, side)
