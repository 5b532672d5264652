"""What both windows that compare runs have: loading with progress, one selection, bookmarks, saving and export."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from viewer.data.analysis.selection import Selection, setting
from viewer.data.loading.load import Options
from viewer.data.model.manifest import Manifest, StoredSelection
from viewer.data.saved.comparisons import Pair, restore_comparison, store_comparison
from viewer.export.saving.contents import SaveContents
from viewer.ui.compare.menus import Command, CompareMenus
from viewer.ui.dialogs import small
from viewer.ui.dialogs.export import ExportDialog
from viewer.ui.dialogs.palette import Palette
from viewer.ui.exporter import Exporter, copy_focused
from viewer.ui.page.bookmark_panel import BookmarkPanel
from viewer.ui.page.compare_pages import ComparePage
from viewer.ui.parts.layouts import fit_on_screen
from viewer.ui.parts.tab_order import tab_through
from viewer.ui.parts.theme_menu import add_theme_menu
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
    """The base of the windows of a difference and of many runs.

    A subclass gives the page, and fills it in `refresh`.
    """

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
        self.menus = CompareMenus(self.menuBar(), self._commands())
        add_theme_menu(self.menus.menus["View"])
        self.progress.wait_for("Reading the runs")
        self.state.changed.connect(self.refresh)
        self.bookmarks.changed.connect(self.refresh)
        self.panel.proposed.connect(self.state.propose)
        self.panel.save_asked.connect(self.saver.save)
        self.saver.gatherer = lambda: partial(self._contents, self._stored) if self.is_loaded else None
        self.saver.saved.connect(self._saved)
        self.worker.refused.connect(self._refuse)
        self.loader.failed.connect(self._refuse)
        self.progress.cancel.clicked.connect(lambda: self.is_loaded or self.close())

    def _commands(self) -> dict[str, list[Command | None]]:
        """Return the menus that both windows have. Each adds its own commands under Compare."""
        return {
            "&File": [
                Command("&Save", self.saver.save, "Ctrl+S"),
                Command("Sa&ve As…", self.saver.save_as, "Ctrl+Shift+S"),
                Command("&Export…", self.export, "Ctrl+E"),
                Command("Co&py Rows or Chart", lambda: copy_focused(self.exporter()), "Ctrl+C"),
                None,
                Command("&Close", self.close, "Ctrl+W", needs_runs=False),
                Command("&Quit", QApplication.closeAllWindows, "Ctrl+Q", needs_runs=False),
            ],
            "&View": [Command("Find &a Command…", lambda: Palette(self.menuBar()).open(), "Ctrl+K", needs_runs=False)],
            "&Go": [
                Command("&Back", self.state.back, "Alt+Left"),
                Command("&Forward", self.state.forward, "Alt+Right"),
                Command("&Clear Selection", self.clear_selection, "Esc"),
            ],
            "&Bookmarks": [
                Command("&Add a Bookmark", self.add_bookmark, "Ctrl+B"),
                Command("&Show or Hide the Bookmarks", self.panel.toggle, "Ctrl+Shift+B"),
                Command("&Undo", self.bookmarks.undo, "Ctrl+Z"),
                Command("&Redo", self.bookmarks.redo, "Ctrl+Shift+Z"),
            ],
            "&Compare": [],
            "&Help": [
                Command("Mouse and &Keys", partial(small.keys, self), "F1", needs_runs=False),
                Command("&Glossary", partial(small.glossary, self), needs_runs=False),
                Command("&About heapglass", partial(small.about, self), needs_runs=False),
            ],
        }

    def add_command(self, menu: str, command: Command) -> None:
        self.menus.add(self.menus.menus[menu], command)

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
            self.progress.wait_for("")
            self.menus.enable()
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
        self.progress.wait_for("")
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
