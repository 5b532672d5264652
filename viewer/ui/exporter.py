"""Gives the export dialog and the clipboard the contents and pictures of a window's panes."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from PySide6.QtWidgets import QApplication, QWidget

from viewer.data.analysis.selection import Selection
from viewer.ui import pictures
from viewer.ui.widgets.pane import Pane
from viewer.ui.widgets.table import TableView
from viewer.ui.widgets.table_rows import VisibleRows
from viewer.views.content import Content

WINDOW = "window"
REPORT = "report"


class Exporter:
    """The panes of one window, for exactly the selection that they show."""

    def __init__(self, window: QWidget, panes: list[Pane], selection: Selection, caption: tuple[str, str]) -> None:
        self.window, self.caption, self._selection = window, caption, selection
        self.panes = {pane.content.view: pane for pane in panes if not pane.content.empty}
        self.contents = {name: pane.content for name, pane in self.panes.items()}
        self._table_states = {name: pane.table.arrangements[name] for name, pane in self.panes.items()}
        #: Returns a content in the units that the files record, as rows are exported. It may query the run.
        self.as_recorded: Callable[[str], Content] = self.contents.__getitem__
        self.html: Callable[[], str] | None = None  # returns one page of it all, and may query the run

    def rows(self, name: str) -> Content:
        """Return a content to write as rows. Those of a list are in the order that they have on screen."""
        content, state = self.as_recorded(name), self._table_states.get(name)
        table = content.exported() if content.table is not None else None
        if state is None or table is None or table.outline:
            return content
        lines = VisibleRows(table, state, zero_cost=True)
        lines.lay_out()
        return replace(content, rows=lambda: replace(table, order=lines.rows))

    def page(self, name: str) -> AbstractContextManager[QWidget]:
        """Return the widget that a picture is taken of."""
        if name == WINDOW:
            return nullcontext(self.window)
        return pictures.pane_page(self.contents[name], self.caption, self._selection, self._table_states.get(name))

    def name_of(self, pane: Pane | None) -> str | None:
        return next((name for name, known in self.panes.items() if known is pane), None)

    def copy(self, pane: Pane) -> None:
        if name := self.name_of(pane):
            with self.page(name) as page:
                QApplication.clipboard().setImage(pictures.of_widget(page))


def copy_focused(exporter: Exporter) -> None:
    """Copy the rows of the table that has the focus, or else the picture of the pane that has it."""
    focused = exporter.window.focusWidget()
    if isinstance(focused, TableView):
        focused.copy()
    elif pane := next(
        (pane for pane in reversed(exporter.panes.values()) if focused and pane.isAncestorOf(focused)), None
    ):
        exporter.copy(pane)
