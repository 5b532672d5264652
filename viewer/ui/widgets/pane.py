"""One pane: whatever a view's `Content` holds, under its header."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QWidget

from viewer.data.analysis.selection import Moment, Selection
from viewer.ui.parts import theme
from viewer.ui.parts.layouts import column, row
from viewer.ui.parts.widgets import Hint
from viewer.ui.widgets import track_labels
from viewer.ui.widgets.chart import ChartView
from viewer.ui.widgets.column_widths import legend_width
from viewer.ui.widgets.header import PaneHeader
from viewer.ui.widgets.table import TableView
from viewer.views.content import Content, TableHint

NARROWEST_SIDE = 236


def side_width(content: Content) -> int:
    """Return the width that the legend, the statistics or a track's labels need beside the chart."""
    if content.side is not None:
        return max(legend_width(content.side) + 8, NARROWEST_SIDE)
    return track_labels.gutter_width(content.chart) if content.chart and content.chart.caption else 0


class Pane(QWidget):
    """A header, a chart, a table, side figures and a hint, of which it shows those that its content has."""

    proposed = Signal(object, bool)
    copy_asked = Signal()
    export_asked = Signal()
    editor_asked = Signal(object)

    def __init__(self, name: str, *, interactive: bool = True) -> None:
        super().__init__()
        self.content = Content("", "")
        self._interactive = interactive
        self.setAccessibleName(name)
        self.header, self.hint = PaneHeader(interactive=interactive), Hint()
        self.chart, self.table = ChartView(f"{name} chart"), TableView(f"{name} table")
        self.table.heading.menu_button.setVisible(interactive)
        self.side = TableView(f"{name} figures", compact=True)
        self.toggle = QCheckBox(self.side.horizontalHeader())
        self.toggle.setFont(theme.font(12))
        self.toggle.move(10, 1)
        self._beside = QWidget()
        self._beside.setLayout(column(self.side, margins=(4, 1, 2, 0)))
        self._below = row(self.hint)
        self._main = column(self.header, row(self.table, self.chart, spacing=0), self._below, None, spacing=0)
        self.setLayout(row(self._main, self._beside, spacing=0))
        self.header.proposed.connect(self._take_keyboard)
        self.chart.proposed.connect(self.proposed)
        self.chart.copy_asked.connect(self.copy_asked)
        self.table.editor_asked.connect(self.editor_asked)
        self.toggle.clicked.connect(self._toggled)
        for part in (self.header, self.table, self.side):
            part.proposed.connect(lambda change: self.proposed.emit(change, False))
        for view in (self.chart, self.table, self.side):
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            view.export_asked.connect(self.export_asked)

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
        self, content: Content, selection: Selection, *, x_labels: bool = True, beside: int | None = None
    ) -> None:
        """Draw a content. Charts on one axis line up if they have the same room `beside` them."""
        in_body = self.window().focusWidget() in (self, self.table, self.chart)
        is_new_view, self.content = content.view != self.content.view, content
        is_track = bool(content.chart and content.chart.caption)
        beside = side_width(content) if beside is None else beside
        self.header.setVisible(not is_track)
        self._show_hint()
        self.chart.setVisible(content.chart is not None)
        self.table.setVisible(content.table is not None)
        self.side.setVisible(content.side is not None)
        self._beside.setFixedWidth(beside)
        self._beside.setVisible(bool(beside) and not is_track)
        filled = content.chart is not None or content.table is not None
        self._main.setStretch(1, int(filled))
        self._main.setStretch(3, int(not filled))
        if content.chart:
            self.chart.x_labels, self.chart.gutter = x_labels, beside * is_track
            if is_new_view:
                self.chart.level_bar.setValue(0)
            self.chart.show_chart(content.chart)
        if content.table is not None:
            self.table.show_for(content, selection)
        self._show_side()
        self._show_toggle()
        body = self.table if content.table is not None else self.chart if content.chart else None
        self.setFocusProxy(body)  # type: ignore[arg-type]
        if in_body and not (self.table.hasFocus() or self.chart.hasFocus()):
            self.setFocus()

    def follow_pointer(self, moment: Moment | None) -> None:
        """Move the cursor to a moment, and give the legend the values there."""
        before = self.chart.pointed_at
        self.chart.follow_pointer(moment)
        if self.content.side_at and self.chart.pointed_at != before:
            self._show_side()

    def _show_side(self) -> None:
        content, time = self.content, self.chart.pointed_at
        if content.side is not None:
            side = content.side_at(time) if content.side_at and time is not None else content.side
            self.side.show_table(content.view, side)

    def _show_hint(self) -> None:
        """A hint takes no room from data: a table has a caveat in its heading, and a chart its hint in the header."""
        content, hint = self.content, self.content.hint
        in_heading = self._interactive and content.table is not None and isinstance(hint, TableHint)
        in_header = self._interactive and content.chart is not None
        self.table.heading.show_caveat(hint if in_heading else None)
        self.header.show_content(content, hint.in_one_line if hint and in_header else "")
        self.hint.say(None if in_heading or in_header else hint)
        self.hint.copy.setVisible(self._interactive and bool(hint and hint.flags))
        self._below.setContentsMargins(*((10, 4, 10, 4) if self.hint.advice else (0, 0, 0, 0)))

    def _show_toggle(self) -> None:
        toggle = self.content.toggle if self._interactive else None
        self.toggle.setVisible(toggle is not None)
        if toggle:
            self.toggle.setText(toggle.label)
            self.toggle.setChecked(toggle.active)
            self.toggle.adjustSize()

    def hide_controls(self) -> None:
        self.toggle.hide()
        self.table.heading.menu_button.hide()
        self.header.hide_switches()

    def natural_width(self) -> int:
        return max(self.table.widths.natural() if self.content.table is not None else 0, 400)
