"""A window's panes as pictures and rows, for files and the clipboard."""

from PySide6.QtGui import QImage
from PySide6.QtWidgets import (
    QApplication,
    QWidget,
)

from viewer.data.analysis.selection import Selection
from viewer.ui import pictures
from viewer.ui.widgets.pane import Pane
from viewer.ui.widgets.table import TableView

WINDOW = "window"


class Exporter:
    """The panes of one window, for exactly the selection that they show."""

    def __init__(self, window: QWidget, panes: list[Pane], selection: Selection, words: tuple[str, str]) -> None:
        self.window, self.words, self._selection = window, words, selection
        self.panes = {pane.content.view: pane for pane in panes if not pane.content.empty}
        self.contents = {name: pane.content for name, pane in self.panes.items()}

    def picture(self, name: str) -> QImage:
        if name == WINDOW:
            return pictures.of_widget(self.window)
        content, pane = self.contents[name], self.panes.get(name)
        return pictures.of_pane(
            content, self.words, self._selection, pane.table.arrangements[content.view] if pane else None
        )

    def name_of(self, pane: Pane | None) -> str | None:
        return next((name for name, known in self.panes.items() if known is pane), None)

    def copy(self, pane: Pane) -> None:
        if name := self.name_of(pane):
            QApplication.clipboard().setImage(self.picture(name))


def copy_focused(exporter: Exporter) -> None:
    """The rows of the table that has the keyboard, or else the chart's picture."""
    focused = exporter.window.focusWidget()
    if isinstance(focused, TableView):
        focused.copy()
    elif pane := next(
        (pane for pane in reversed(exporter.panes.values()) if focused and pane.isAncestorOf(focused)), None
    ):
        exporter.copy(pane)
