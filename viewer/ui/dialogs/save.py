"""The dialog that says what a saved file will hold, and asks where it goes."""

import os
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QLineEdit, QWidget

from viewer.data import units
from viewer.data.errors import UsageError
from viewer.data.model.manifest import SUFFIX
from viewer.data.writing.replacing import refuse_if_irreplaceable
from viewer.export.saving.contents import SaveContents, confidentiality_warnings, describe
from viewer.export.saving.earlier import SavedOutput, lost_sources
from viewer.ui.dialogs.files import ask_for_new_file
from viewer.ui.dialogs.small import confirm, message
from viewer.ui.parts.layouts import column, row
from viewer.ui.parts.widgets import button, label


class SaveDialog(QDialog):
    """A dialog that warns of what is confidential, and hands the chosen path to `then`. It writes nothing itself."""

    def __init__(self, parent: QWidget, contents: SaveContents, suggested: Path, then: Callable[[Path], None]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Save")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._contents, self._then = contents, then
        self._agreed_to_replace: Path | None = None
        self.listing, has_sources = label(wrap=True), any(run.sources for run in contents.runs)
        self.sources = QCheckBox("Include the source files, so that costs stay on the right lines after a fix")
        if not has_sources:
            self.sources.setText("No source file of this profile was found")
        self.sources.setEnabled(has_sources)
        self.sources.setChecked(has_sources and contents.with_sources)
        self.sources.toggled.connect(self._describe)
        self.path = QLineEdit(str(suggested))
        self.path.setAccessibleName("File")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self._check)
        buttons.rejected.connect(self.reject)
        parts = (
            label("The file will hold", bold=True),
            self.listing,
            self.sources,
            label(" ".join(confidentiality_warnings(contents)), 12, quiet=True, wrap=True),
            row(label("File"), self.path, button("Choose…", self._browse)),
        )
        self.setLayout(layout := column(*parts, buttons, margins=(18, 16, 18, 16), spacing=12))
        layout.setSizeConstraint(layout.SizeConstraint.SetFixedSize)
        self.listing.setFixedWidth(600)
        self.path.setFocus()
        self._describe()

    @property
    def _target(self) -> Path:
        typed = self.path.text().strip()
        return Path(os.path.expanduser(typed if typed.lower().endswith(SUFFIX) else typed + SUFFIX))  # noqa: PTH111

    def _describe(self) -> None:
        self._contents.with_sources = self.sources.isChecked()
        self.listing.setText("\n".join(f"• {units.printable(line)}" for line in describe(self._contents)))

    def _browse(self) -> None:
        def picked(path: str) -> None:
            self._agreed_to_replace = Path(path)  # The file dialog has asked.
            self.path.setText(path)

        ask_for_new_file(self, "Save As", self._target, picked)

    def _check(self) -> None:
        try:
            refuse_if_irreplaceable(self._target, SavedOutput(self._contents))
        except (UsageError, OSError) as error:
            message(self, "Not Saved", str(error))
            return
        lost = lost_sources(self._contents, self._target)
        if lost or (os.path.exists(self._target) and self._target != self._agreed_to_replace):  # noqa: PTH110
            text = f"{self._target.name} will be replaced, and keeps its bookmarks." + f" That loses {lost}." * bool(
                lost
            )
            confirm(self, "Replace the File?", text, "Replace", self._finish)
        else:
            self._finish()

    def _finish(self) -> None:
        self.accept()
        self._then(self._target.absolute())
