"""The window of two runs and their difference."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QCloseEvent

from viewer.data.analysis.metadata import metadata
from viewer.data.loading.files import are_of_one_series
from viewer.data.loading.job import Job
from viewer.data.loading.load import Options
from viewer.data.run import Run
from viewer.data.saved.origin import origin
from viewer.export.comparison import difference_html
from viewer.export.files import inputs_of
from viewer.export.saving.contents import RunToSave, SaveContents
from viewer.ui.compare.menus import Command
from viewer.ui.compare.window import CompareWindow
from viewer.ui.dialogs.files import ask_for_files
from viewer.ui.exporter import Exporter
from viewer.ui.page.compare_pages import DifferencePage
from viewer.ui.page.search import SearchField
from viewer.ui.parts import theme
from viewer.ui.parts.text import window_title
from viewer.ui.parts.windows import show_window
from viewer.ui.recent import Details, short_path
from viewer.views.difference.page import Difference, difference
from viewer.views.overview import headline


def _with_collector(name: str, run: Run) -> str:
    collector = metadata(run).values.get("collector")
    return f"{name} ({collector})" if collector else name


class DifferenceWindow(CompareWindow):
    """Reads an old and a new run, and shows what changed."""

    @theme.styled_afterwards()
    def __init__(self, old: list[str], new: list[str], options: Options, names: tuple[str, str] | None = None) -> None:
        self.page = DifferencePage()
        super().__init__(self.page, options)
        old_name, new_name = names or (short_path(old[0]), short_path(new[0]))
        self.setWindowTitle(window_title(f"{old_name} against {new_name}"))
        self.page.about.say(f"old: {old_name}    new: {new_name}")
        self.search = SearchField(self.state)
        self.page.controls.insertWidget(3, self.search)
        self._paths, self._names = (old, new), (old_name, new_name)
        self.add_command("Go", Command("&Search", self.search.setFocus, "Ctrl+F"))
        self.add_command("Compare", Command("The Old Run With &Another…", self._ask_for_another, "Ctrl+D"))
        self.add_command("Compare", Command("&Swap Old and New", self._open_swapped))
        self.runs: list[Run] = []
        options = replace(options, siblings=options.siblings and not are_of_one_series([*old[:1], *new]))
        self._waiting = [Job(old, options), Job(new, options)]  # Both are read at once, and taken in order.
        self._take_next()

    def _take_next(self) -> None:
        if self._waiting:
            self.progress.wait_for("New run" if self.runs else "Old run")
            self.loader.adopt(self._waiting.pop(0), self._imported)
        else:
            self.progress.wait_for("Comparing the runs")
            self.refresh()

    def _ask_for_another(self) -> None:
        old = self._paths[0]
        ask_for_files(
            self,
            "Compare With a Newer Run: Choose Any of Its Files",
            str(Path(old[0]).parent),
            lambda new: show_window(DifferenceWindow(old, new, self.options)),
        )

    def _open_swapped(self) -> None:
        (old, new), (old_name, new_name) = self._paths, self._names
        show_window(DifferenceWindow(new, old, self.options, (new_name, old_name)))

    def _imported(self, job: Job) -> None:
        self.worker.ask(lambda: self.runs.append(job.result()), lambda _: self._take_next())

    def refresh(self) -> None:
        if len(self.runs) == 2:
            old, new = self.runs
            self.ask_for(partial(difference, old, new), self._show, (old, new))

    def _show(self, shown: Difference) -> None:
        is_first = not self.is_loaded
        self.page.show_difference(shown, self.state.selection)
        if self.search.text().strip() != self.state.selection.search:
            self.search.setText(self.state.selection.search)
        if is_first:
            old, new = map(_with_collector, self._names, self.runs)
            self.page.about.say(f"old: {old}    new: {new}")
            self.saver.name = f"{metadata(self.runs[1]).values['program']}-difference"
            self.panes["data" if shown.panes["code"].empty else "code"].setFocus()

    def clear_selection(self) -> None:
        self.search.clear()
        super().clear_selection()

    def exporter(self) -> Exporter:
        about, selection = self.page.about.text(), self.state.selection
        exporter = Exporter(
            self, [pane for pane in self.panes.values() if pane.isVisible()], selection, (about, "Whole runs")
        )
        exporter.html = lambda: difference_html(self.runs[0], self.runs[1], about, selection, self.marks)
        return exporter

    def runs_to_save(self, roots: list[Path]) -> SaveContents:
        return SaveContents([RunToSave.of_run(run, roots) for run in self.runs], "difference")

    def details(self) -> Details:
        program, about = headline(self.runs[1])
        modified = origin(self.runs[1]).files[0].state.modified
        return Details(f"2 runs of {program}", about.partition(" · ")[0], modified, self.page.verdict.text())

    def inputs(self) -> list[str]:
        return inputs_of(*self.runs)

    def closeEvent(self, event: QCloseEvent) -> None:
        super().closeEvent(event)
        while event.isAccepted() and self._waiting:
            self._waiting.pop().cancel()
        while event.isAccepted() and self.runs:
            self.runs.pop().close()
