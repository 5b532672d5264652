"""The main window: it shows the welcome page or the page of the open run, and connects them to the session."""

import time
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from viewer.data.analysis.metadata import metadata
from viewer.data.loading.job import Job
from viewer.data.loading.load import Options
from viewer.data.loading.run_folders import are_several_runs
from viewer.data.loading.saved_archive import is_saved
from viewer.data.model.preview import Preview
from viewer.data.saved.origin import checksums, origin
from viewer.ui.commands import Commands
from viewer.ui.dialogs import small
from viewer.ui.menu_bar import Menus
from viewer.ui.page.drawing import Drawing
from viewer.ui.page.run_page import RunPage
from viewer.ui.parts import settings, theme
from viewer.ui.parts.layouts import column, fit_on_screen, framed
from viewer.ui.parts.text import window_title
from viewer.ui.parts.windows import dropped_paths
from viewer.ui.preview import PreviewPage
from viewer.ui.progress import ProgressStrip
from viewer.ui.recent import Details, remember_run, short_path
from viewer.ui.recorder import RecordingBar
from viewer.ui.saver import Saver
from viewer.ui.session.open_run import Session
from viewer.ui.welcome import Welcome


class Window(QMainWindow):
    """The window of one run at a time, which owns its `Session`."""

    @theme.styled_afterwards()
    def __init__(self, options: Options) -> None:
        super().__init__()
        self.session = session = Session(options)
        self.welcome, self.page, self.progress = (
            Welcome(),
            RunPage(session.state, session.bookmarks),
            ProgressStrip(session.loader),
        )
        self.saver = Saver(self, session.bookmarks, session.slow_worker)
        self.commands = Commands(self, session, self.page, self.saver, window_of_run)
        self.recorder = RecordingBar(self, session, self.saver, self.page.findings, self.close_run)
        self._opened_paths: list[str] = []
        self._is_remembered = False
        self._drawing = Drawing(self.page.steps(), lambda: session.answer)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self.page)
        self.preview: PreviewPage | None = None  # made when it is first needed, for a quicker start
        self._previewed: Preview | None = None
        self.setCentralWidget(
            framed("", column(self.recorder, self.progress, self.saver.progress, self._pages, spacing=0))
        )
        self.menus = Menus(
            self.menuBar(), self.commands, self.recorder, lambda: self.saver.before_leaving(self.close_run)
        )
        self.setAcceptDrops(True)
        self.setWindowTitle("heapglass")
        geometry = settings.store().value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            fit_on_screen(self, 1440, 900)
        self._connect()
        self.menus.update()

    def _connect(self) -> None:
        session, page, commands = self.session, self.page, self.commands
        session.expanded_nodes = page.dashboard.expanded_nodes
        session.opened.connect(self._opened)
        session.answered.connect(self._show_answer)
        session.failed.connect(self._failed)
        session.loader.progressed.connect(self._show_preview)
        session.outdated.connect(page.reload.show)
        self._drawing.finished.connect(self._drawn)
        session.replaced.connect(self._replaced)
        session.leaving.connect(self._remember)
        self.saver.gatherer = commands.gatherer
        self.saver.saved.connect(self._saved)
        page.bookmarks.save_asked.connect(self.saver.save)
        self.welcome.run_picked.connect(commands.open)
        self.welcome.open_asked.connect(commands.ask_to_open)
        self.welcome.record_asked.connect(self.recorder.ask)
        page.problems_asked.connect(commands.show_problems)
        page.reload_asked.connect(session.reload)
        page.bar.range_asked.connect(commands.ask_for_range)
        page.bar.export_asked.connect(commands.export)
        page.bar.command_line_asked.connect(commands.show_command_line)
        page.findings.record_more_asked.connect(commands.show_gaps)
        page.findings.editor_asked.connect(commands.edit)
        page.findings.source_root_asked.connect(commands.ask_for_source_root)
        page.dashboard.editor_asked.connect(commands.edit)
        page.dashboard.rearranged.connect(self._show_answer)
        page.dashboard.export_asked.connect(commands.export)
        page.dashboard.copy_asked.connect(lambda pane: commands.exporter().copy(pane))

    def _show_preview(self) -> None:
        """Draw what a long import has read so far, unless another run is open."""
        job = self.session.loader.job
        if self.session.run or self.progress.quiet or not isinstance(job, Job):
            if self._previewed:  # By the next event a finished import is being opened.
                self._previewed = None
                QTimer.singleShot(0, self, self._leave_preview)
        elif job.preview and job.preview is not self._previewed:
            self._previewed = job.preview
            if self.preview is None:
                self.preview = PreviewPage()
                self._pages.addWidget(self.preview)
            if self.preview.show_preview(job.preview):
                self._pages.setCurrentWidget(self.preview)

    def _leave_preview(self) -> None:
        if self.session.idle and not self.session.run:  # It was cancelled.
            self._pages.setCurrentWidget(self.welcome)

    def _opened(self, nodes: dict[int, int] | None) -> None:
        self.page.dashboard.forget_arrangements(nodes)
        self.page.reload.hide()
        added = self.session.paths[len(self._opened_paths) :] if nodes is not None else []
        self._opened_paths = self.session.paths
        if self.session.options.following:
            self.page.status.say(f"following: read at {time.strftime('%H:%M:%S')}")
        else:
            self.page.status.say(f"added {', '.join(map(short_path, added))}" if added else "")
        self.progress.quiet = self.session.options.following
        self.setWindowTitle(window_title(short_path(self.session.paths[0])))
        if self.commands.console and self.session.run:
            self.commands.console.use(self.session.run)

    def _replaced(self) -> None:
        assert self.session.run is not None
        saved = origin(self.session.run).own_investigation
        self.saver.reset(Path(saved.archive) if saved else None, metadata(self.session.run).values["program"])
        self.page.side.show_for_new_run()
        self._is_remembered = False

    def _remember(self, paths: list[str] | None = None) -> None:
        """Put the run among the recent ones, with what it shows now."""
        if (run := self.session.run) and (answer := self.session.answer):
            program, runtime = answer.headline[0], answer.headline[1].partition(" · ")[0]
            modified, headline = origin(run).files[0].state.modified, answer.findings[0].title
            remember_run(
                paths or self.session.paths,
                Details(program, runtime, modified, headline, checksums(run), answer.stored),
            )

    def _saved(self, target: Path) -> None:
        self.page.status.say(f"saved to {short_path(str(target))}")
        self.page.bookmarks.refresh()
        self._remember([str(target)])

    @property
    def idle(self) -> bool:
        return self.session.idle and self._drawing.idle and self.saver.loader.job is None

    def _show_answer(self) -> None:
        if not self._is_remembered:
            self._is_remembered = True
            self._remember()
        self._drawing.start()
        self.menus.update()

    def _drawn(self) -> None:
        if self.session.answer and self._pages.currentWidget() is not self.page:
            self._pages.setCurrentWidget(self.page)
            self.page.setFocus()
        self.session.release()

    def _failed(self, text: str) -> None:
        if not self.session.run:
            self._pages.setCurrentWidget(self.welcome)
        if self.session.waiting:
            self.page.status.say(f"following: {text}")
            self.welcome.status.say(f"Waiting for the program to write more. {text}")
            self.progress.quiet = True
        else:
            self.page.status.say("")
            small.message(self, "heapglass", text)

    def close_run(self) -> None:
        self.commands.close_console()
        self.session.close()
        self.progress.quiet = False
        self.welcome.refresh()
        self._pages.setCurrentWidget(self.welcome)
        self.setWindowTitle("heapglass")
        self.menus.update()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        """Add the dropped files to the open run, unless they are a saved file or several runs."""
        paths = dropped_paths(event)
        if len(paths) == 1 and is_saved(Path(paths[0])):
            self.commands.open(paths)
        elif are_several_runs(paths):
            self.commands.compare_runs(paths)
        else:
            self.session.add(paths)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "menus") and self.isVisible():
            self.welcome.refresh()
            self._show_answer()
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (self.recorder.may_close() and self.saver.may_close()):
            event.ignore()
            return
        settings.store().setValue("geometry", self.saveGeometry())
        self._drawing.stop()
        self.commands.close_console()
        self.session.shut_down()
        super().closeEvent(event)


def window_of_run(paths: list[str], options: Options) -> Window:
    window = Window(options)
    window.session.open(paths)
    return window
