"""What both windows that compare runs have: loading with progress, one selection, bookmarks, saving and export."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QMainWindow

from viewer.data.analysis.selection import Selection, setting
from viewer.data.loading.load import Options
from viewer.data.model.manifest import Manifest, StoredSelection
from viewer.data.saved.comparisons import Pair, restore_comparison, store_comparison
from viewer.export.saving.contents import SaveContents
from viewer.ui.dialogs import small
from viewer.ui.dialogs.export import ExportDialog
from viewer.ui.exporter import Exporter, copy_focused
from viewer.ui.page.bookmark_panel import BookmarkPanel
from viewer.ui.page.compare_pages import ComparePage
from viewer.ui.parts.layouts import fit_on_screen
from viewer.ui.parts.tab_order import tab_through
from viewer.ui.parts.widgets import button
from viewer.ui.progress import ProgressStrip
from viewer.ui.recent import Details, remember_run
from viewer.ui.saver import Saver
from viewer.ui.session.bookmarks import BookmarkList
from viewer.ui.session.loader import Loader
from viewer.ui.session.state import SelectionState
from viewer.ui.session.worker import Worker
from viewer.ui.widgets.pane import Pane
from viewer.views.bookmarks import Mark, mark_of_comparison

T = TypeVar("T")


class CompareWindow(QMainWindow):
    def __init__(self, page: ComparePage, options: Options) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.options, self.panes, self._page = options, page.panes, page
        self.state, self.loader, self.worker = SelectionState(), Loader(), Worker()
        self.progress = ProgressStrip(self.loader)
        self.bookmarks = BookmarkList()
        self.panel, self.saver = BookmarkPanel(self.bookmarks), Saver(self, self.bookmarks, self.worker)
        self._first_view: StoredSelection | None = None
        self._stored: StoredSelection = {}
        self.marks: list[Mark] = []
        for text, action in {
            "Bookmark": self.add_bookmark,
            "Save…": self.saver.save_as,
            "Export…": self.export,
        }.items():
            page.controls.addWidget(button(text, action))
        page.sections.insertWidget(1, self.progress)
        page.sections.insertWidget(2, self.saver.progress)
        page.beside.addWidget(self.panel)
        self.setCentralWidget(page)
        fit_on_screen(self, 1440, 900)
        page.proposed.connect(self.state.propose)
        for pane in self.panes.values():
            pane.copy_asked.connect(lambda pane=pane: self.exporter().copy(pane))
            pane.export_asked.connect(partial(self.export, pane))
        shortcuts: dict[str, Callable[[], object]] = {
            "Ctrl+C": lambda: copy_focused(self.exporter()),
            "Ctrl+E": self.export,
            "Ctrl+B": self.add_bookmark,
            "Ctrl+Shift+B": self.panel.toggle,
            "Ctrl+Z": self.bookmarks.undo,
            "Ctrl+Shift+Z": self.bookmarks.redo,
            "Ctrl+S": self.saver.save,
            "Ctrl+Shift+S": self.saver.save_as,
            "Ctrl+W": self.close,
            "Ctrl+Q": QApplication.closeAllWindows,
            "Esc": self.clear_selection,
        }
        for keys, command in shortcuts.items():
            QShortcut(QKeySequence(keys), self, command)
        self.state.changed.connect(self.refresh)
        self.bookmarks.changed.connect(self.refresh)
        self.panel.proposed.connect(self.state.propose)
        self.panel.save_asked.connect(self.saver.save)
        self.saver.gatherer = lambda: partial(self._contents, self._stored) if self.is_loaded else None
        self.saver.saved.connect(self._saved)
        self.worker.refused.connect(self._refuse)
        self.loader.failed.connect(self._refuse)
        self.progress.cancel.clicked.connect(lambda: self.is_loaded or self.close())

    @property
    def is_loaded(self) -> bool:
        return not self._page.body.isHidden()

    @property
    def idle(self) -> bool:
        return self.loader.job is None and self.saver.loader.job is None and self.worker.idle

    def refresh(self) -> None:
        """Show the selection, if the runs are read."""
        raise NotImplementedError

    def runs_to_save(self, roots: list[Path]) -> SaveContents:
        raise NotImplementedError

    def details(self) -> Details:
        """Return how the list of recent files names a saved file of these runs."""
        raise NotImplementedError

    def exporter(self) -> Exporter:
        raise NotImplementedError

    def inputs(self) -> list[str]:
        """Return the files of the runs."""
        raise NotImplementedError

    def take_saved(self, file: Path, listing: Manifest) -> None:
        """Take the bookmarks and the view of the saved file that the runs are being read from."""
        self.bookmarks.reset(listing.bookmarks)
        self.saver.reset(file, file.stem)
        self.panel.show_if_filled()
        self._first_view = listing.view

    def ask_for(self, contents: Callable[[Selection], T], then: Callable[[T], None], pair: Pair | None) -> None:
        """Work out the `contents` of the selection on the worker's thread, and with them the bookmarks."""
        selection, view, bookmarks = self.state.selection, self._first_view, self.bookmarks.items

        def work() -> tuple[Selection, T, StoredSelection, list[Mark]]:
            shown = selection if view is None else restore_comparison(view, pair)
            marks = [mark_of_comparison(bookmark, pair) for bookmark in bookmarks]
            return shown, contents(shown), store_comparison(shown, pair), marks

        def show(answer: tuple[Selection, T, StoredSelection, list[Mark]]) -> None:
            shown, result, self._stored, self.marks = answer
            if view is not None:
                self._first_view = None
                self.state.reset(shown)
            self.panel.show_marks(bookmarks, self.marks)
            then(result)
            if view is not None and self.saver.target:
                remember_run([str(self.saver.target)], self.details())

        self.worker.ask(work, show, "panes")

    def add_bookmark(self) -> None:
        if self.is_loaded:
            self.bookmarks.add(self._stored)

    def _contents(self, view: StoredSelection, roots: list[Path]) -> SaveContents:
        return replace(self.runs_to_save(roots), view=view)

    def _saved(self, target: Path) -> None:
        self._page.status.say(f"saved to {target.name}")
        self.panel.refresh()
        remember_run([str(target)], self.details())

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
        return tab_through(
            self, (self._page.bar, self._page.tiles, *self.panes.values(), self.panel), forwards=forwards
        )

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.isVisible() and self.is_loaded:
            self.refresh()
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.saver.may_close())
        if event.isAccepted():
            self.loader.cancel()
            self.worker.stop()
