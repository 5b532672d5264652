"""The window of many runs: their table, cards and charts."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QPushButton

from viewer.data.analysis.selection import displaying
from viewer.data.comparing.runs.digest import Digest
from viewer.data.comparing.runs.digest_job import DigestJob
from viewer.data.comparing.runs.standings import Standings
from viewer.data.loading.load import Options
from viewer.data.loading.run_folders import runs_in
from viewer.data.model.origin import Origin
from viewer.export.comparison import runs_html
from viewer.export.saving.contents import RunToSave, SaveContents
from viewer.ui.compare.difference import DifferenceWindow
from viewer.ui.compare.menus import Command
from viewer.ui.compare.window import CompareWindow
from viewer.ui.dialogs.files import ask_for_files, ask_for_folder
from viewer.ui.exporter import Exporter
from viewer.ui.page.compare_pages import RunsTablePage
from viewer.ui.parts.text import tooltip, window_title
from viewer.ui.parts.widgets import button
from viewer.ui.parts.windows import dropped_paths, show_window
from viewer.ui.recent import Details
from viewer.views.runs.page import RunsPage, runs_page

#: Returns a window that opens these files.
RunOpener = Callable[[list[str], Options], QMainWindow]


class RunsWindow(CompareWindow):
    """A window that ranks runs by their digests. It opens one, or the difference of two, in another window."""

    def __init__(self, options: Options, window_of_run: RunOpener, baseline: str | None = None) -> None:
        self.page = RunsTablePage()
        super().__init__(self.page, options)
        self.setWindowTitle(window_title("Runs"))
        self.setAcceptDrops(True)
        self.standings: Standings | None = None
        self.shown: RunsPage | None = None
        self._window_of_run, self._wanted_baseline = window_of_run, baseline
        self.difference = button("Difference", self._open_selected_pair)
        self.difference.setToolTip(tooltip("Of the selected run from the baseline. Ctrl+click selects two runs."))
        self.difference.setEnabled(False)
        add = QPushButton("Add Runs ▾")
        add.setMenu(menu := QMenu(add))
        menu.addAction("A Folder of Runs…", self._ask_for_folder)
        menu.addAction("Files…", self._ask_for_files)
        self.add_command("Compare", Command("Add a &Folder of Runs…", self._ask_for_folder))
        self.add_command("Compare", Command("&Add Runs…", self._ask_for_files, "Ctrl+Shift+O"))
        self.add_command("Compare", Command("Open the &Difference", self._open_selected_pair, "Ctrl+D"))
        for control in (add, self.difference):
            self.page.controls.insertWidget(3, control)

    @property
    def _folder(self) -> str:
        return str(Path(self.standings.runs[0].path).absolute().parent) if self.standings else ""

    def _ask_for_folder(self) -> None:
        ask_for_folder(self, "Add Runs", self._folder, lambda folder: self.add([folder]))

    def _ask_for_files(self) -> None:
        ask_for_files(self, "Add Runs: Choose a File of Each", self._folder, self.add)

    def add(self, paths: list[str]) -> None:
        """Read more runs. Those that are still being read start again with them."""
        being_read = self.loader.job.paths if isinstance(self.loader.job, DigestJob) else []
        self.worker.ask(partial(runs_in, paths), lambda runs: self._read([*being_read, *runs]))

    def _read(self, paths: list[str]) -> None:
        self.loader.adopt(DigestJob(paths, self.options), lambda job: self.add_digests(job.result()))

    def add_digests(self, runs: list[Digest]) -> None:
        every_run = [*(self.standings.runs if self.standings else []), *runs]
        self.worker.ask(partial(Standings, every_run), self._adopt)

    def _adopt(self, standings: Standings) -> None:
        """Keep the selected rows and the baseline, whose names may change as other flags come to differ."""
        old, selection, self.standings = self.standings, self.state.selection, standings
        renamed = {row.name: standings.row_of(row.runs[0]).name for row in old.rows} if old else {}
        subjects = tuple(
            replace(subject, name=renamed.get(subject.name, subject.name)) for subject in selection.subjects
        )
        self.state.reset(
            replace(selection, subjects=subjects).showing(baseline=renamed.get(selection.display.baseline or ""))
        )
        self.refresh()
        if wanted := self._wanted_baseline:
            self._wanted_baseline = None
            self.worker.ask(
                partial(standings.name_of_row, wanted), lambda name: self.state.propose(displaying(baseline=name))
            )

    def refresh(self) -> None:
        if not (standings := self.standings):
            return
        if asked := self.state.selection.drill:
            self.state.reset(replace(self.state.selection, drill=()))
            self._open([row for subject in asked if (row := standings.row_named(subject.name)) is not None])
        self.ask_for(partial(runs_page, standings), self._show, None)

    def _show(self, shown: RunsPage) -> None:
        is_first, self.shown = not self.is_loaded, shown
        self.page.show_runs(shown)
        self.setWindowTitle(window_title(shown.headline.partition(" · ")[0]))
        self.difference.setEnabled(shown.board.pair is not None)
        if is_first:
            self.panes["runs"].setFocus()

    def _open_selected_pair(self) -> None:
        if self.shown and (pair := self.shown.board.pair):
            self._open(list(pair))
        else:
            self.page.status.say("For a difference, select a run other than the baseline.")

    def _open(self, rows: list[int]) -> None:
        """Open one row's run, or the difference of two. Of repeats it takes the one in the middle."""
        assert self.standings and self.shown
        baseline = self.shown.board.baseline
        own = [self.standings.rows[row] for row in sorted(rows, key=lambda row: row != baseline)]
        paths = [[row.typical_run.path] for row in own]
        if len(own) == 2:
            show_window(DifferenceWindow(paths[0], paths[1], self.options, (own[0].name, own[1].name)))
        else:
            show_window(self._window_of_run(paths[0], self.options))

    def exporter(self) -> Exporter:
        exporter = Exporter(self, list(self.panes.values()), self.state.selection, (self.page.about.text(), "All runs"))
        exporter.html = partial(runs_html, self.shown, self.marks) if self.shown else None
        return exporter

    def runs_to_save(self, roots: list[Path]) -> SaveContents:
        assert self.standings is not None
        return SaveContents(RunToSave.of_digests(self.standings.runs, roots), "table")

    def details(self) -> Details:
        assert self.shown is not None
        runs, runtime = self.shown.headline.split(" · ")[:2]
        first = next(run for run in self.shown.board.standings.runs if run.origin)
        best = next((f"{card.title}: {card.headline}" for card in self.shown.cards), "")
        return Details(runs, runtime, Origin.from_text(first.origin).files[0].state.modified, best)

    def inputs(self) -> list[str]:
        return self.standings.files if self.standings else []

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        self.add(dropped_paths(event))
