"""The window of two runs and their difference."""

from functools import partial

from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut

from viewer.data.loading.job import Job
from viewer.data.loading.load import Options
from viewer.data.run import Run
from viewer.export.comparison import difference_html
from viewer.export.files import inputs_of
from viewer.ui.compare.window import CompareWindow
from viewer.ui.exporter import Exporter
from viewer.ui.page.compare_pages import DifferencePage
from viewer.ui.page.search import SearchField
from viewer.ui.parts.text import window_title
from viewer.ui.recent import short_path
from viewer.views.difference.page import Difference, difference


class DifferenceWindow(CompareWindow):
    def __init__(self, old: list[str], new: list[str], options: Options, names: tuple[str, str] | None = None) -> None:
        self.page = DifferencePage()
        super().__init__(self.page, options)
        old_name, new_name = names or (short_path(old[0]), short_path(new[0]))
        self.setWindowTitle(window_title(f"{old_name} against {new_name}"))
        self.page.about.say(f"old: {old_name}    new: {new_name}")
        self.search = SearchField(self.state)
        self.page.controls.insertWidget(self.page.controls.count() - 1, self.search)
        QShortcut(QKeySequence("Ctrl+F"), self, self.search.setFocus)
        self.runs: list[Run] = []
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
            self.worker.ask(partial(difference, self.runs[0], self.runs[1], self.state.selection), self._show, "panes")

    def _show(self, shown: Difference) -> None:
        is_first = not self.is_loaded
        self.page.show_difference(shown, self.state.selection)
        if is_first:
            self.panes["data" if shown.panes["code"].empty else "code"].setFocus()

    def clear_selection(self) -> None:
        self.search.clear()
        super().clear_selection()

    def exporter(self) -> Exporter:
        about, selection = self.page.about.text(), self.state.selection
        exporter = Exporter(self, list(self.panes.values()), selection, (about, "Whole runs"))
        exporter.html = lambda: difference_html(self.runs[0], self.runs[1], about, selection)
        return exporter

    def inputs(self) -> list[str]:
        return inputs_of(*self.runs)

    def closeEvent(self, event: QCloseEvent) -> None:
        super().closeEvent(event)
        while self._waiting:
            self._waiting.pop().cancel()
        while self.runs:
            self.runs.pop().close()
