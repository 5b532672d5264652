"""The window of two runs and their difference."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut

from viewer.data.analysis.metadata import metadata
from viewer.data.loading.files import are_of_one_series
from viewer.data.loading.job import Job
from viewer.data.loading.load import Options
from viewer.data.run import Run
from viewer.data.saved.origin import origin
from viewer.export.comparison import difference_html
from viewer.export.files import inputs_of
from viewer.export.saving.contents import RunToSave, SaveContents
from viewer.ui.compare.window import CompareWindow
from viewer.ui.exporter import Exporter
from viewer.ui.page.compare_pages import DifferencePage
from viewer.ui.page.search import SearchField
from viewer.ui.parts.text import window_title
from viewer.ui.recent import Details, short_path
from viewer.views.difference.page import Difference, difference
from viewer.views.overview import headline


class DifferenceWindow(CompareWindow):
    def __init__(self, old: list[str], new: list[str], options: Options, names: tuple[str, str] | None = None) -> None:
        self.page = DifferencePage()
        super().__init__(self.page, options)
        old_name, new_name = names or (short_path(old[0]), short_path(new[0]))
        self.setWindowTitle(window_title(f"{old_name} against {new_name}"))
        self.page.about.say(f"old: {old_name}    new: {new_name}")
        self.search = SearchField(self.state)
        self.page.controls.insertWidget(3, self.search)
        QShortcut(QKeySequence("Ctrl+F"), self, self.search.setFocus)
        self.runs: list[Run] = []
        options = replace(options, siblings=options.siblings and not are_of_one_series([*old[:1], *new]))
        self._waiting = [Job(old, options), Job(new, options)]  # Both are read at once, and taken in order.
        self._take_next()

    def _take_next(self) -> None:
        if self._waiting:
            self.loader.adopt(self._waiting.pop(0), self._imported)
        else:
            self.refresh()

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
            self.saver.name = f"{metadata(self.runs[1]).values['program']}-difference"
            self.panes["data" if shown.panes["code"].empty else "code"].setFocus()

    def clear_selection(self) -> None:
        self.search.clear()
        super().clear_selection()

    def exporter(self) -> Exporter:
        about, selection = self.page.about.text(), self.state.selection
        exporter = Exporter(self, list(self.panes.values()), selection, (about, "Whole runs"))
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
