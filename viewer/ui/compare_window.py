"""Two runs side by side."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QMainWindow, QWidget

from viewer.data.loading.job import Job
from viewer.data.loading.load import Options
from viewer.data.run import Run
from viewer.export.files import inputs_of
from viewer.ui.dialogs import small
from viewer.ui.dialogs.export import ExportDialog
from viewer.ui.exporter import Exporter, copy_focused
from viewer.ui.page.search import SearchField
from viewer.ui.parts.layouts import CARD_PADDING, card, column, fit_on_screen, framed, hold_height, row, splitter
from viewer.ui.parts.tab_order import tab_through
from viewer.ui.parts.text import window_title
from viewer.ui.parts.widgets import Elided, button, label
from viewer.ui.progress import ProgressStrip
from viewer.ui.recent import short_path
from viewer.ui.session.loader import Loader
from viewer.ui.session.state import SelectionState
from viewer.ui.session.worker import Worker
from viewer.ui.widgets.pane import Pane
from viewer.views.compare import comparison
from viewer.views.content import Content

_PANES = ("old_heap", "old_pauses", "new_heap", "new_pauses", "figures", "code", "types")


class CompareWindow(QMainWindow):
    def __init__(self, old: list[str], new: list[str], options: Options) -> None:
        super().__init__()
        self.setWindowTitle(window_title(f"{short_path(old[0])} against {short_path(new[0])}"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.runs: list[Run] = []
        self._paths, self._options = (old, new), options
        self.state, self.loader, self.worker = SelectionState(), Loader(), Worker()
        self.panes = {name: Pane(name.replace("_", " ")) for name in _PANES}
        self._names, self._status = Elided(13), Elided()
        self._names.say(f"old: {short_path(old[0])}    new: {short_path(new[0])}")
        self.search = SearchField(self.state)
        bar = row(
            label("Compare", 15, bold=True),
            self._names,
            self._status,
            self.search,
            button("Export…", self.export),
            margins=(14, 6, 10, 7),
            spacing=12,
        )
        bar.setStretch(1, 1)
        self._body = self._arrange()
        self._body.hide()
        self._bar = framed("bar", bar)
        layout = column(self._bar, ProgressStrip(self.loader), row(self._body, margins=(10, 8, 10, 10)), spacing=0)
        layout.setStretch(2, 1)
        self.setCentralWidget(framed("", layout))
        fit_on_screen(self, 1400, 860)
        for pane in self.panes.values():
            pane.proposed.connect(self.state.propose)
            pane.copy_asked.connect(lambda pane=pane: self._exporter().copy(pane))
            pane.export_asked.connect(partial(self.export, pane))
        shortcuts: dict[str, Callable[[], object]] = {
            "Ctrl+F": self.search.setFocus,
            "Ctrl+E": self.export,
            "Ctrl+W": self.close,
            "Ctrl+Q": QApplication.closeAllWindows,
            "Esc": self.search.clear,
        }
        for keys, action in (shortcuts | {"Ctrl+C": lambda: copy_focused(self._exporter())}).items():
            QShortcut(QKeySequence(keys), self, action)
        self.state.changed.connect(self._refresh)
        self.worker.refused.connect(self._refuse)
        self.loader.failed.connect(self._refuse)
        self._status.say("Comparing…")
        self._load_next()

    def _arrange(self) -> QWidget:
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        sides = [
            card(splitter(down, (self.panes[f"{side}_heap"], 55), (self.panes[f"{side}_pauses"], 45), gap=2))
            for side in ("old", "new")
        ]
        self._changes = {name: card(self.panes[name]) for name in ("code", "types")}
        changes = splitter(down, (self._changes["code"], 55), (self._changes["types"], 45))
        tables = splitter(across, (card(self.panes["figures"]), 1), (changes, 1))
        return splitter(down, (splitter(across, *((side, 1) for side in sides)), 45), (tables, 55))

    def _load_next(self) -> None:
        if len(self.runs) < len(self._paths):
            self.loader.start(self._paths[len(self.runs)], self._options, self._imported)
        else:
            self._refresh()

    def _imported(self, job: Job) -> None:
        self.worker.ask(lambda: self.runs.append(job.result()), lambda _: self._load_next())

    def _refuse(self, text: str) -> None:
        box = small.message(self, "heapglass", text)
        if len(self.runs) < len(self._paths):
            box.finished.connect(self.close)

    def _refresh(self) -> None:
        if len(self.runs) == len(self._paths):
            self.worker.ask(partial(comparison, self.runs[0], self.runs[1], self.state.selection), self._show, "panes")

    def _show(self, contents: dict[str, Content]) -> None:
        if self._body.isHidden():
            self._status.say("")
            self._body.show()
        for name, pane in self.panes.items():
            pane.show_content(contents[name], self.state.selection)
        needs = {name: self.panes[name].needed_height() for name in self._changes}
        for name, needed in needs.items():
            hold_height(self._changes[name], needed + CARD_PADDING if needed and not all(needs.values()) else None)

    def _exporter(self) -> Exporter:
        return Exporter(self, list(self.panes.values()), self.state.selection, (self._names.text(), "Whole runs"))

    def export(self, only: Pane | None = None) -> None:
        if len(self.runs) == len(self._paths):
            ExportDialog(self._exporter(), "compare", inputs_of(*self.runs), self.worker, self._status.say, only).open()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return tab_through(self, (self._bar, *self.panes.values()), forwards=forwards)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "_body"):
            self._refresh()
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.loader.cancel()
        self.worker.stop()
        while self.runs:
            self.runs.pop().close()
        super().closeEvent(event)
