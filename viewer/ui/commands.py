"""What the menus and buttons do that needs a dialog or another window."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget

from viewer.data.analysis.selection import displaying, setting
from viewer.data.loading.saved_archive import saved_set
from viewer.data.model.manifest import Assumptions
from viewer.data.run import Run
from viewer.data.saved.origin import origin
from viewer.export.files import inputs_of
from viewer.export.markdown import markdown
from viewer.export.report import report_html
from viewer.export.saving.contents import RunToSave, SaveContents
from viewer.ui.compare.difference import DifferenceWindow
from viewer.ui.compare.runs import RunOpener, RunsWindow
from viewer.ui.compare.saved import window_of_saved_set
from viewer.ui.dialogs import editor, recording, small
from viewer.ui.dialogs.console import ConsoleDialog
from viewer.ui.dialogs.export import ExportDialog
from viewer.ui.dialogs.files import ask_for_files, ask_for_folder
from viewer.ui.exporter import Exporter, copy_focused
from viewer.ui.page.run_page import RunPage
from viewer.ui.parts import settings
from viewer.ui.parts.windows import show_window
from viewer.ui.recent import recent_runs
from viewer.ui.saver import Gatherer, Saver
from viewer.ui.session.answer import Answer
from viewer.ui.session.open_run import Session
from viewer.ui.welcome import Recipes
from viewer.ui.widgets.pane import Pane
from viewer.views.content import Content
from viewer.views.content.common import SourceLine
from viewer.views.overview import caption, command_line
from viewer.views.panes import panes
from viewer.views.registry import VIEWS


class Commands:
    """The actions of the main window, apart from the menus and buttons that set them off."""

    def __init__(
        self, window: QWidget, session: Session, page: RunPage, saver: Saver, window_of_run: RunOpener
    ) -> None:
        self._window, self.session, self.page = window, session, page
        self.console: ConsoleDialog | None = None
        self.saver, self._window_of_run = saver, window_of_run

    @property
    def _folder(self) -> str:
        """The folder in which a file dialog starts."""
        return next((str(Path(paths[0]).parent) for paths in recent_runs()), "")

    def open(self, paths: list[str]) -> None:
        """Open a run in place of this one, or a saved set of runs in a window of its own."""
        if listing := saved_set(paths):
            options = replace(self.session.options, following=False)
            show_window(window_of_saved_set(paths[0], listing, options, self._window_of_run))
        else:
            self.saver.before_leaving(partial(self.session.open, paths))

    def add_bookmark(self) -> None:
        if answer := self.session.answer:
            self.session.bookmarks.add(answer.stored)

    def gatherer(self) -> Gatherer | None:
        run, answer = self.session.run, self.session.answer
        return (
            (lambda roots: SaveContents([RunToSave.of_run(run, roots)], view=answer.stored)) if run and answer else None
        )

    def copy_as_markdown(self) -> None:
        def put_on_clipboard(text: str) -> None:
            QApplication.clipboard().setText(text)
            self.page.status.say("copied as Markdown")

        if answer := self.session.answer:
            self.session.worker.ask(partial(markdown, answer.run, answer.marks), put_on_clipboard)

    def ask_to_open(self) -> None:
        ask_for_files(self._window, "Open a Run: Choose Any of Its Files", self._folder, self.open)

    def ask_to_add(self) -> None:
        ask_for_files(self._window, "Add to This Run", self._folder, self.session.add)

    def ask_to_compare(self, *, newer: bool) -> None:
        title = f"Compare With {'a Newer' if newer else 'an Older'} Run: Choose Any of Its Files"
        ask_for_files(self._window, title, self._folder, partial(self._compare, newer=newer))

    def _compare(self, paths: list[str], *, newer: bool) -> None:
        pair = (self.session.paths, paths) if newer else (paths, self.session.paths)
        show_window(DifferenceWindow(*pair, replace(self.session.options, following=False)))

    def ask_for_runs(self) -> None:
        ask_for_files(self._window, "Compare Runs: Choose a File of Each", self._folder, self._compare_with_open_run)

    def _compare_with_open_run(self, paths: list[str]) -> None:
        self.compare_runs([*self.session.paths[:1], *paths] if len(paths) == 1 else paths)

    def ask_for_folder_of_runs(self) -> None:
        ask_for_folder(
            self._window, "Compare the Runs in a Folder", self._folder, lambda path: self.compare_runs([path])
        )

    def compare_runs(self, paths: list[str]) -> None:
        show_window(table := RunsWindow(replace(self.session.options, following=False), self._window_of_run))
        table.add(paths)

    def ask_for_source_root(self) -> None:
        ask_for_folder(self._window, "Folder of the Source Files", self._folder, self._use_source_root)

    def _use_source_root(self, folder: str) -> None:
        settings.store().setValue("source_root", folder)
        self.session.state.propose(displaying(source_root=folder, code="source"))

    def ask_for_range(self) -> None:
        if (answer := self.session.answer) and answer.track:
            small.typed_range(
                self._window,
                answer.track,
                answer.selection,
                lambda typed: self.session.state.propose(setting(range=typed, moment=None)),
            )
        else:
            small.message(self._window, "heapglass", "These files have no time axis.")

    def ask_for_assumptions(self) -> None:
        assumed = origin(self.session.run).assumptions if self.session.run else Assumptions()
        small.assumptions(self._window, assumed, lambda size, rate: self.session.reload(word_size=size, clock_mhz=rate))

    def show_problems(self) -> None:
        if self.session.answer:
            small.problems(self._window, self.session.answer.metadata)

    def show_gaps(self) -> None:
        if self.session.answer:
            recording.record_more(self._window, self.session.answer.gaps)

    def show_command_line(self) -> None:
        if self.session.answer:
            recording.command_line(self._window, command_line(self.session.answer.run))

    def edit(self, source: SourceLine) -> None:
        editor.open_in_editor(self._window, source)

    def edit_selected(self) -> None:
        """Open the line that the Source view has, or would have, for the selection."""
        if answer := self.session.answer:
            self.session.worker.ask(partial(VIEWS["source"].content, answer.run, answer.selection), self._edit_listing)

    def _edit_listing(self, listing: Content) -> None:
        table = listing.table
        if table is not None and table.selected is not None and (source := table.target(table.selected).source):
            self.edit(source)
        elif listing.hint:
            small.message(self._window, "heapglass", listing.hint.text)

    def choose_editor(self) -> None:
        editor.choose_editor(self._window)

    def show_recipes(self) -> None:
        recipes = Recipes()
        recipes.setMinimumWidth(960)
        shown = small.dialog(self._window, "How to Record a Profile", recipes)
        recipes.example_picked.connect(self.open)
        recipes.example_picked.connect(shown.close)

    def show_console(self) -> None:
        if self.session.run:
            self.console = self.console or ConsoleDialog(self._window, self.session.run)
            self.console.show()
            self.console.raise_()

    def close_console(self) -> None:
        if self.console:
            self.console.shut_down()
            self.console.deleteLater()
            self.console = None

    def exporter(self) -> Exporter:
        """Return the panes as they are shown, which is all that copying needs."""
        answer = self.session.answer
        assert answer is not None
        shown = self.page.dashboard.all_panes()
        return Exporter(self._window, shown, answer.selection, caption(answer.run, answer.selection))

    def _exporter_for_files(self, run: Run, answer: Answer) -> Exporter:
        """Return the panes and the views that are only exported, with rows in the units that `run` records."""
        exporter, selection = self.exporter(), answer.selection
        more = {view: VIEWS[view].content(answer.run, selection) for view in ("statistics", "counters", "findings")}
        exporter.contents |= {view: content for view, content in more.items() if not content.empty}

        @cache
        def recorded_panes() -> dict[str, Content]:
            return {content.view: content for content in panes(run, selection).values()}

        exporter.html = partial(report_html, answer.run, selection, answer.marks)
        if answer.run is not run:
            exporter.as_recorded = lambda name: recorded_panes().get(name) or VIEWS[name].content(run, selection)
        return exporter

    def export(self, only: Pane | None = None) -> None:
        if (run := self.session.run) and (answer := self.session.answer):
            exporter, stem = self._exporter_for_files(run, answer), answer.headline[0]
            ExportDialog(exporter, stem, inputs_of(run), self.session.slow_worker, self.page.status.say, only).open()

    def copy(self) -> None:
        copy_focused(self.exporter())
