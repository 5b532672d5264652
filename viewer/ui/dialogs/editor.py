"""Opens a line of source in the user's editor."""

import os
import re
import shutil
from pathlib import Path

from PySide6.QtCore import QProcess
from PySide6.QtWidgets import QComboBox, QWidget

from viewer.data.shell import BATCH_SUFFIXES, find_program
from viewer.ui.dialogs import small
from viewer.ui.parts import settings
from viewer.ui.parts.widgets import label, say
from viewer.views.content.common import SourceLine

#: How editors with a window of their own are told of a line. Most others take `+LINE FILE`.
_ARGUMENTS = {
    "code": "--goto {file}:{line}",
    "codium": "--goto {file}:{line}",
    "zed": "{file}:{line}",
    "subl": "{file}:{line}",
    "idea": "--line {line} {file}",
    "kate": "--line {line} {file}",
    "gedit": "+{line} {file}",
    "emacs": "+{line} {file}",
    "gvim": "+{line} {file}",
}
_NEED_A_TERMINAL = ("vi", "vim", "nvim", "nano", "pico", "micro", "hx", "kak", "joe", "ed")
_TERMINALS = ("x-terminal-emulator", "konsole", "xterm")
_READ_BY_CMD = re.compile(r'[&|<>^%!"]')  # It reads the words of a batch file, and would run what follows one of these.


def _command() -> str:
    """Return the command that the user chose, or else one for $VISUAL or $EDITOR. It is empty if there is none."""
    if stored := settings.text("editor"):
        return stored
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ""
    if not (words := QProcess.splitCommand(editor)):
        return ""
    command = f"{editor} {_ARGUMENTS.get(Path(words[0]).stem, '+{line} {file}')}"
    if Path(words[0]).stem not in _NEED_A_TERMINAL:
        return command
    return next((f"{terminal} -e {command}" for terminal in _TERMINALS if shutil.which(terminal)), "")


def _start(command: str, source: SourceLine) -> bool:
    """The command is split before the path goes in, and no shell runs, since the path comes from a profile."""
    words = QProcess.splitCommand(command if "{file}" in command else f"{command} {{file}}")
    program, *arguments = (
        word.replace("{line}", str(source.line)).replace("{file}", str(source.file)) for word in words
    )
    found = find_program(program)
    if found and found.suffix.lower() in BATCH_SUFFIXES:  # as `code` is on Windows
        if _READ_BY_CMD.search(str(source.file)):
            return False
        program = str(found)
    return "{file}" not in words[0] and QProcess.startDetached(program, arguments)[0]


def open_in_editor(parent: QWidget, source: SourceLine) -> None:
    if not _start(_command(), source):
        choose_editor(parent, source)


def choose_editor(parent: QWidget, then_open: SourceLine | None = None) -> None:
    field = QComboBox(editable=True)
    field.setAccessibleName("Command of the editor")
    installed = [f"{name} {arguments}" for name, arguments in _ARGUMENTS.items() if shutil.which(name)]
    field.addItems(list(dict.fromkeys(filter(None, [_command(), *installed]))))
    hint = label("The command that opens {file} at {line}, such as: code --goto {file}:{line}", quiet=True)

    def accept() -> bool:
        command = field.currentText().strip()
        if then_open and not _start(command, then_open):
            say(hint, "That command could not be started. Is its program installed?", alert=True)
            return False
        settings.store().setValue("editor", command)
        return True

    small.dialog(parent, "Choose Your Editor", field, hint, accept=accept)
