"""The main window: it joins the session to the pages, and opens the dialogs."""

import time
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from viewer.data.analysis.selection import displaying, setting
from viewer.data.loading.load import Options
from viewer.export.files import inputs_of
from viewer.ui.compare_window import CompareWindow
from viewer.ui.dialogs import small
from viewer.ui.dialogs.console import ConsoleDialog
from viewer.ui.dialogs.export import ExportDialog
from viewer.ui.dialogs.files import ask_for_files, ask_for_folder
from viewer.ui.exporter import Exporter, copy_focused
from viewer.ui.menu_bar import Menus
from viewer.ui.page.drawing import Drawing
from viewer.ui.page.run_page import RunPage
from viewer.ui.parts import settings, theme
from viewer.ui.parts.layouts import column, fit_on_screen, framed
from viewer.ui.parts.text import window_title
from viewer.ui.progress import ProgressStrip
from viewer.ui.recent import recent_runs, remember_run, short_path
from viewer.ui.session.open_run import Session
from viewer.ui.welcome import Recipes, Welcome
from viewer.ui.widgets.pane import Pane
from viewer.views.overview import caption
from viewer.views.panes import VIEWS


class Window(QMainWindow):
    def __init__(self, options: Options) -> None:
        super().__init__()
        self.session = session = Session(options)
        self.welcome, self.page, self.progress = Welcome(), RunPage(session.state), ProgressStrip(session.loader)
        self.console: ConsoleDialog | None = None
        self.comparisons: list[CompareWindow] = []
        self._read: list[str] = []
        self._drawing = Drawing(self.page.steps(), lambda: session.answer)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self.page)
        self.setCentralWidget(framed("", column(self.progress, self._pages, spacing=0)))
        self.menus = Menus(self)
        self.setAcceptDrops(True)
        self.setWindowTitle("heapglass")
        geometry = settings.store().value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            fit_on_screen(self, 1440, 900)
        self._connect()
        self.menus.update()

    def _connect(self) -> None:
        session, page = self.session, self.page
        session.expanded_nodes = page.dashboard.expanded_nodes
        session.opened.connect(self._opened)
        session.answered.connect(self._show_answer)
        session.failed.connect(self._failed)
        session.outdated.connect(page.reload.show)
        self._drawing.finished.connect(self._drawn)
        self.welcome.chosen.connect(session.open)
        self.welcome.open_asked.connect(self.ask_to_open)
        page.problems_asked.connect(self.show_problems)
        page.reload_asked.connect(session.reload)
        page.bar.range_asked.connect(self.ask_for_range)
        page.bar.export_asked.connect(self.export)
        page.dashboard.rearranged.connect(self._show_answer)
        page.dashboard.export_asked.connect(self.export)
        page.dashboard.copy_asked.connect(lambda pane: self._exporter().copy(pane))

    def _opened(self, nodes: dict[int, int] | None) -> None:
        self.page.dashboard.forget_arrangements(nodes)
        self.page.reload.hide()
        added = self.session.paths[len(self._read) :] if nodes is not None else []
        self._read = self.session.paths
        if self.session.options.following:
            self.page.status.say(f"following: read at {time.strftime('%H:%M:%S')}")
        else:
            self.page.status.say(f"added {', '.join(map(short_path, added))}" if added else "")
        self.progress.quiet = self.session.options.following
        self.setWindowTitle(window_title(short_path(self.session.paths[0])))
        if self.console and self.session.run:
            self.console.use(self.session.run)
        remember_run(self.session.paths)

    @property
    def idle(self) -> bool:
        return self.session.idle and self._drawing.idle

    def _show_answer(self) -> None:
        self._drawing.start()
        self.menus.update()

    def _drawn(self) -> None:
        if self.session.answer and self._pages.currentWidget() is not self.page:
            self._pages.setCurrentWidget(self.page)
            self.page.setFocus()
        self.session.release()

    def _failed(self, text: str) -> None:
        if self.session.waiting:
            self.page.status.say(f"following: {text}")
            self.welcome.status.say(f"Waiting for the program to write more. {text}")
            self.progress.quiet = True
        else:
            self.page.status.say("")
            small.message(self, "heapglass", text)

    def close_run(self) -> None:
        self._close_console()
        self.session.close()
        self.progress.quiet = False
        self.welcome.refresh()
        self._pages.setCurrentWidget(self.welcome)
        self.setWindowTitle("heapglass")
        self.menus.update()

    @property
    def _folder(self) -> str:
        """Where a file dialog starts."""
        return next((str(Path(paths[0]).parent) for paths in recent_runs()), "")

    def ask_to_open(self) -> None:
        ask_for_files(self, "Open a Run: Choose Any of Its Files", self._folder, self.session.open)

    def ask_to_add(self) -> None:
        ask_for_files(self, "Add to This Run", self._folder, self.session.add)

    def ask_to_compare(self, *, newer: bool) -> None:
        title = f"Compare With {'a Newer' if newer else 'an Older'} Run: Choose Any of Its Files"
        ask_for_files(self, title, self._folder, partial(self._compare, newer=newer))

    def _compare(self, paths: list[str], *, newer: bool) -> None:
        pair = (self.session.paths, paths) if newer else (paths, self.session.paths)
        self.comparisons.append(other := CompareWindow(*pair, replace(self.session.options, following=False)))
        other.destroyed.connect(lambda: self.comparisons.remove(other))
        other.show()

    def ask_for_source_root(self) -> None:
        ask_for_folder(self, "Folder of the Source Files", self._folder, self._use_source_root)

    def _use_source_root(self, folder: str) -> None:
        settings.store().setValue("source_root", folder)
        self.session.state.propose(displaying(source_root=folder, code="source"))

    def ask_for_range(self) -> None:
        if (answer := self.session.answer) and answer.track:
            small.typed_range(
                self,
                answer.track,
                answer.selection.range,
                lambda chosen: self.session.state.propose(setting(range=chosen, moment=None)),
            )
        else:
            small.message(self, "heapglass", "These files have no time axis.")

    def ask_for_assumptions(self) -> None:
        small.assumptions(
            self, self.session.options, lambda size, rate: self.session.reload(word_size=size, clock_mhz=rate)
        )

    def show_problems(self) -> None:
        if self.session.answer:
            small.problems(self, self.session.answer.about)

    def show_recipes(self) -> None:
        recipes = Recipes()
        recipes.setMinimumWidth(960)
        shown = small.dialog(self, "How to Record a Profile", recipes)
        recipes.chosen.connect(self.session.open)
        recipes.chosen.connect(shown.close)

    def show_console(self) -> None:
        if self.session.run:
            self.console = self.console or ConsoleDialog(self, self.session.run)
            self.console.show()
            self.console.raise_()

    def _close_console(self) -> None:
        if self.console:
            self.console.shut_down()
            self.console.deleteLater()
            self.console = None

    def set_theme(self, mode: str) -> None:
        settings.store().setValue("theme", mode)
        theme.apply(mode)

    def _exporter(self) -> Exporter:
        run, answer = self.session.run, self.session.answer
        assert run is not None and answer is not None
        panes = [pane for key, pane in self.page.dashboard.panes.items() if key != "tracks"]
        exporter = Exporter(self, panes, answer.selection, caption(run, answer.selection))
        more = {view: VIEWS[view].content(run, answer.selection) for view in ("statistics", "findings")}
        exporter.contents |= {view: content for view, content in more.items() if not content.empty}
        return exporter

    def export(self, only: Pane | None = None) -> None:
        if (run := self.session.run) and self.session.answer:
            stem = self.session.answer.headline[0]
            ExportDialog(
                self._exporter(), stem, inputs_of(run), self.session.slow_worker, self.page.status.say, only
            ).open()

    def copy(self) -> None:
        copy_focused(self._exporter())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        """Dropped files join the open run."""
        self.session.add([url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()])

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "menus") and self.isVisible():
            self.welcome.refresh()
            self._show_answer()
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        settings.store().setValue("geometry", self.saveGeometry())
        self._drawing.stop()
        self._close_console()
        self.session.shut_down()
        super().closeEvent(event)
