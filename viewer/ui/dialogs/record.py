"""The dialogs that start a recording: of a command or a running program, or of a run's own command again."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QLineEdit,
    QPlainTextEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from viewer.data import units
from viewer.data.errors import UsageError
from viewer.data.model.recording_order import RecordingOrder, RunningProgram
from viewer.data.shell import joined, split_words
from viewer.ui.dialogs import small
from viewer.ui.dialogs.files import ask_for_folder
from viewer.ui.parts import theme
from viewer.ui.parts.layouts import Part, column, row
from viewer.ui.parts.widgets import button, label, say

_WIDTH = 640
_SHELL_OPERATORS = {"|", "||", "&&", ";", "&", "<", ">", ">>", "2>", "2>&1"}
_Button = QDialogButtonBox.StandardButton


class _OrderForm(QWidget):
    """What both dialogs have: the working folder, and a line that says what is wrong."""

    def __init__(self, directory: Path) -> None:
        super().__init__()
        self.setMinimumWidth(_WIDTH)
        self.directory = QLineEdit(str(directory))
        self.directory.setAccessibleName("Working folder")
        self.hint = label("The recording goes into a new folder there.", quiet=True, wrap=True)

    def order(self) -> RecordingOrder:
        """Return what to record, or raise `UsageError`."""
        raise NotImplementedError

    def _lay_out(self, *parts: Part) -> None:
        choose = button("Choose…", self._ask_for_directory)
        folder = _titled("Working folder", row(self.directory, choose), self.hint)
        self.setLayout(column(*parts, folder, spacing=14))

    def _ask_for_directory(self) -> None:
        ask_for_folder(self, "Working Folder", self.directory.text(), self.directory.setText)

    def _checked_directory(self) -> Path:
        if not (directory := Path(self.directory.text()).expanduser()).is_dir():
            raise UsageError(f"There is no folder {directory}.")
        return directory


class RecordForm(_OrderForm):
    """A command to type, or a running program to pick. Choosing one clears the other."""

    def __init__(self, directory: Path) -> None:
        super().__init__(directory)
        self._listed: list[RunningProgram] = []
        self.command = QLineEdit(placeholderText="java -jar app.jar")
        self.command.setAccessibleName("Command")
        self.command.setFont(theme.font(13, mono=True))
        self.programs = QTreeWidget()
        self.programs.setAccessibleName("Running programs")
        self.programs.setRootIsDecorated(False)
        self.programs.setHeaderLabels(["Program", "Runtime", "Process id", "Resident"])
        self.programs.setColumnWidth(0, _WIDTH // 2)
        self.programs.setFixedHeight(150)
        self._found = label("Looking for JVMs and Go programs…", quiet=True)
        self.censuses = QCheckBox("Also take censuses, which find a leak. Each forces a collection, which stops a JVM.")
        self.censuses.setEnabled(False)
        self.command.textEdited.connect(self.programs.clearSelection)
        self.programs.itemSelectionChanged.connect(self._follow_choice)
        self._lay_out(
            _titled("Run a command", self.command),
            _titled("Or attach to a running program", self.programs, self._found, self.censuses),
        )

    def show_programs(self, programs: list[RunningProgram]) -> None:
        self._listed = programs
        for program in programs:
            size = units.brief(program.resident_bytes, "bytes")
            QTreeWidgetItem(self.programs, [units.printable(program.name), program.runtime, str(program.pid), size])
        self._found.setText(
            "It goes on running afterwards." if programs else "No JVM or Go program of yours is running."
        )

    def order(self) -> RecordingOrder:
        directory = self._checked_directory()
        if program := self._chosen():
            censuses = [f"--by={program.census}"] if self.censuses.isChecked() else []
            return RecordingOrder(name=program.name, directory=directory, options=(f"--pid={program.pid}", *censuses))
        words = _words_of(self.command.text())
        return RecordingOrder(name=Path(words[0]).stem, directory=directory, command=tuple(words))

    def _chosen(self) -> RunningProgram | None:
        return next((self._listed[index.row()] for index in self.programs.selectedIndexes()), None)

    def _follow_choice(self) -> None:
        self.censuses.setEnabled(self._chosen() is not None)
        if self._chosen():
            self.command.clear()


class RepeatForm(_OrderForm):
    """The whole of a run's own command, for the user to agree to."""

    def __init__(self, earlier: RecordingOrder) -> None:
        super().__init__(earlier.directory)
        self._earlier = earlier
        words = ["heapglass", "record", *earlier.options, "--", *earlier.command]
        self.command = text_view("Command", [joined(words)], height=110)
        about = label("Build your fix first. When it ends, the two runs open side by side.", quiet=True)
        self._lay_out(_titled("This command will run", self.command, about))

    def order(self) -> RecordingOrder:
        return replace(self._earlier, directory=self._checked_directory())


def _titled(title: str, *parts: Part) -> Part:
    return column(label(title, bold=True), *parts, spacing=5)


def _words_of(command: str) -> list[str]:
    try:
        words = split_words(command)
    except ValueError as error:
        raise UsageError(f"The command cannot be read: {str(error).lower()}.") from error
    if not words:
        raise UsageError("Type a command, or pick a running program.")
    if operator := next((word for word in words if word in _SHELL_OPERATORS), None):
        raise UsageError(f"No shell reads the command, so {operator} would not work. Write sh -c 'COMMAND'.")
    return words


def text_view(name: str, lines: list[str], *, height: int) -> QPlainTextEdit:
    """Return lines of a command or its output, to read and copy."""
    view = QPlainTextEdit("\n".join(map(units.printable, lines)), readOnly=True, tabChangesFocus=True)
    view.setAccessibleName(name)
    view.setFont(theme.font(12, mono=True))
    view.setMinimumSize(_WIDTH, height)
    return view


def ask_to_record(parent: QWidget, title: str, form: _OrderForm, then: Callable[[RecordingOrder], None]) -> QDialog:
    """Open a form, and pass on its order once that is complete."""

    def is_complete() -> bool:
        try:
            form.order()
        except UsageError as error:
            say(form.hint, str(error), alert=True)
            return False
        return True

    box = small.dialog(parent, title, form, accept=is_complete)
    box.findChildren(QDialogButtonBox)[0].button(_Button.Ok).setText("Record")
    box.accepted.connect(lambda: then(form.order()))
    return box
