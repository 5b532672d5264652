"""What both windows that compare runs have: loading with progress, one selection, keys and export."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QMainWindow

from viewer.data.analysis.selection import setting
from viewer.data.loading.load import Options
from viewer.ui.dialogs import small
from viewer.ui.dialogs.export import ExportDialog
from viewer.ui.exporter import Exporter, copy_focused
from viewer.ui.page.compare_pages import ComparePage
from viewer.ui.parts.layouts import fit_on_screen
from viewer.ui.parts.tab_order import tab_through
from viewer.ui.parts.widgets import button
from viewer.ui.progress import ProgressStrip
from viewer.ui.session.loader import Loader
from viewer.ui.session.state import SelectionState
from viewer.ui.session.worker import Worker
from viewer.ui.widgets.pane import Pane


class CompareWindow(QMainWindow):
    def __init__(self, page: ComparePage, options: Options) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.options, self.panes, self._page = options, page.panes, page
        self.state, self.loader, self.worker = SelectionState(), Loader(), Worker()
        self.progress = ProgressStrip(self.loader)
        page.controls.addWidget(button("Export…", self.export))
        page.sections.insertWidget(1, self.progress)
        self.setCentralWidget(page)
        fit_on_screen(self, 1440, 900)
        page.proposed.connect(self.state.propose)
        for pane in self.panes.values():
            pane.copy_asked.connect(lambda pane=pane: self.exporter().copy(pane))
            pane.export_asked.connect(partial(self.export, pane))
        shortcuts: dict[str, Callable[[], object]] = {
            "Ctrl+C": lambda: copy_focused(self.exporter()),
            "Ctrl+E": self.export,
            "Ctrl+W": self.close,
            "Ctrl+Q": QApplication.closeAllWindows,
            "Esc": self.clear_selection,
        }
        for keys, action in shortcuts.items():
            QShortcut(QKeySequence(keys), self, action)
        self.state.changed.connect(self.refresh)
        self.worker.refused.connect(self._refuse)
        self.loader.failed.connect(self._refuse)
        self.progress.cancel.clicked.connect(lambda: self.is_loaded or self.close())

    @property
    def is_loaded(self) -> bool:
        return not self._page.body.isHidden()

    @property
    def idle(self) -> bool:
        return self.loader.job is None and self.worker.idle

    def refresh(self) -> None:
        """Show the selection, if the runs are read."""
        raise NotImplementedError

    def exporter(self) -> Exporter:
        raise NotImplementedError

    def inputs(self) -> list[str]:
        """Return the files of the runs."""
        raise NotImplementedError

    def clear_selection(self) -> None:
        self.state.propose(setting(subjects=(), pause_filter=None))

    def export(self, only: Pane | None = None) -> None:
        if self.is_loaded:
            ExportDialog(self.exporter(), "compare", self.inputs(), self.worker, self._page.status.say, only).open()

    def _refuse(self, text: str) -> None:
        box = small.message(self, "heapglass", text)
        if not self.is_loaded:
            box.finished.connect(self.close)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return tab_through(self, (self._page.bar, self._page.tiles, *self.panes.values()), forwards=forwards)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.isVisible() and self.is_loaded:
            self.refresh()
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.loader.cancel()
        self.worker.stop()
        super().closeEvent(event)
