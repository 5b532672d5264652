"""The export dialog, and writing what it asks for."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QLineEdit

from viewer.bundled import RESOURCES
from viewer.data import units
from viewer.data.errors import cause_of
from viewer.data.loading.saved_archive import is_saved
from viewer.data.writing.replacing import agree_to_replace
from viewer.export.pages import save_page
from viewer.export.rows import ROW_WRITERS
from viewer.ui import pictures
from viewer.ui.dialogs.files import ask_for_folder
from viewer.ui.dialogs.small import confirm
from viewer.ui.exporter import REPORT, WINDOW, Exporter
from viewer.ui.parts import settings
from viewer.ui.parts.layouts import column, row
from viewer.ui.parts.text import caption
from viewer.ui.parts.widgets import button, label, say
from viewer.ui.session.worker import Worker
from viewer.ui.widgets.pane import Pane
from viewer.views.content import Content

_OF_IT_ALL = {WINDOW: ".png", REPORT: ".html"}  # These are no panes, and have one form each.


def _label(content: Content) -> str:
    return content.title if content.label in ("", content.title) else f"{content.title}: {content.label.lower()}"


def first_folder(inputs: list[str]) -> Path:
    """Return the folder to offer: that of the profiles, since after a double-click the working folder is anywhere."""
    files = [Path(path).absolute() for path in inputs]
    files = [file for file in (next(filter(is_saved, file.parents), file) for file in files) if file.is_file()]
    folders = [folder for folder in files[0].parents if all(f.is_relative_to(folder) for f in files)] if files else []
    usable = folders and os.access(folders[0], os.W_OK) and not folders[0].is_relative_to(RESOURCES)
    return folders[0] if usable else Path.cwd()


class ExportDialog(QDialog):
    """A dialog that ticks views and formats, and writes a file for each pair that makes sense."""

    def __init__(
        self,
        exporter: Exporter,
        stem: str,
        inputs: list[str],
        worker: Worker,
        done: Callable[[str], None],
        only: Pane | None,
    ) -> None:
        super().__init__(exporter.window)
        self.setWindowTitle("Export")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._exporter, self._inputs, self._worker, self._done = exporter, inputs, worker, done
        self.ticks = {name: QCheckBox(caption(_label(content))) for name, content in exporter.contents.items()}
        for name, tick in self.ticks.items():
            tick.setChecked(name == exporter.name_of(only) if only else name in exporter.panes)
        self.ticks[WINDOW] = QCheckBox("The whole window (PNG)")
        if exporter.html:
            self.ticks[REPORT] = QCheckBox("A report to share (HTML)")
        self.forms = {
            ".csv": QCheckBox("CSV: every row, in plain numbers"),
            ".png": QCheckBox("PNG: a picture with title and legend"),
            ".svg": QCheckBox("SVG: charts as drawings that scale"),
            ".folded": QCheckBox("Folded stacks: a flame graph, for other tools"),
        }
        for suffix, tick in self.forms.items():
            tick.setChecked(suffix in (".csv", ".png"))
            tick.setEnabled(any(self._can_write(name, suffix) for name in exporter.contents))
        self.folder = QLineEdit(settings.text("export_folder") or str(first_folder(inputs)))
        self.stem = QLineEdit(re.sub(r"[^\w.-]+", "_", stem))
        self.folder.setAccessibleName("Folder")
        self.stem.setAccessibleName("Start of the file names")
        self._preview = label(size=12, quiet=True, wrap=True)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.confirm = self.buttons.addButton("Export", QDialogButtonBox.ButtonRole.AcceptRole)
        self.buttons.accepted.connect(self._check)
        self.buttons.rejected.connect(self.reject)
        for tick in (*self.ticks.values(), *self.forms.values()):
            tick.toggled.connect(self._describe)
        self.stem.textChanged.connect(self._describe)
        choices = row(
            column(label("Panes", bold=True), *self.ticks.values(), None),
            column(label("As", bold=True), *self.forms.values(), None),
            spacing=30,
        )
        place = row(label("Folder"), self.folder, button("Choose…", self._browse))
        self.setLayout(
            column(
                label(exporter.caption[1], quiet=True, wrap=True),
                choices,
                place,
                row(label("Name "), self.stem),
                self._preview,
                self.buttons,
                margins=(18, 16, 18, 16),
                spacing=12,
            )
        )
        self.confirm.setDefault(True)  # The dialog returns to it only if it is set once the button is inside.
        self.setMinimumWidth(560)
        self._describe()

    @property
    def _folder(self) -> Path:
        return Path(self.folder.text()).expanduser()

    def _targets(self) -> dict[Path, str]:
        forms = [form for form, tick in self.forms.items() if tick.isChecked()]
        return {
            self._folder / f"{self.stem.text()}-{name}{form}": name
            for name, tick in self.ticks.items()
            for form in ([_OF_IT_ALL[name]] if name in _OF_IT_ALL else forms)
            if tick.isChecked() and (name in _OF_IT_ALL or self._can_write(name, form))
        }

    def _can_write(self, name: str, suffix: str) -> bool:
        content = self._exporter.contents[name]
        return {".svg": bool(content.chart or content.tracks), ".folded": bool(content.stacks)}.get(suffix, True)

    def _job(self, name: str, target: Path) -> Callable[[], None]:
        """Return what writes a file. A picture is taken now, since only the window's thread can draw."""
        exporter, inputs = self._exporter, self._inputs
        if name == REPORT and (html := exporter.html):
            return lambda: save_page(html(), target, inputs)
        if save := ROW_WRITERS.get(target.suffix):
            return lambda: save(exporter.rows(name), target, inputs)
        with exporter.page(name) as page:
            return partial(pictures.save, pictures.encoded(page, target.suffix), target, inputs)

    def _describe(self) -> None:
        names = [target.name for target in self._targets()]
        say(self._preview, ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else ""))
        self.confirm.setEnabled(bool(names))

    def _browse(self) -> None:
        ask_for_folder(self, "Export To", self.folder.text(), self.folder.setText)

    def _check(self) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            say(self._preview, f"That folder cannot be made: {cause_of(error)}.", alert=True)
            return
        if existing := [target.name for target in self._targets() if target.exists()]:
            confirm(self, "Replace Files?", f"{', '.join(existing)} will be replaced.", "Replace", self._replace)
        else:
            self._write()

    def _replace(self) -> None:
        for target in self._targets():
            agree_to_replace(target)
        self._write()

    def _write(self) -> None:
        targets, done = self._targets(), self._done
        settings.store().setValue("export_folder", self.folder.text())
        jobs = [self._job(name, target) for target, name in targets.items()]
        report = f"{units.plural(len(targets), 'file')} written to {next(iter(targets)).parent}"
        done("Exporting…")
        self._worker.ask(lambda: [job() for job in jobs], lambda _: done(report))
        self.accept()
