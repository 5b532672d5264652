"""The dialogs on how a run was recorded, and on how to record more."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QLayout, QPlainTextEdit, QWidget

from viewer.data import units
from viewer.data.findings.next_step import Advice
from viewer.ui.dialogs.small import dialog
from viewer.ui.parts import theme
from viewer.ui.parts.layouts import column
from viewer.ui.parts.widgets import Hint, button, label

_WIDTH = 720


def record_more(parent: QWidget, gaps: dict[str, Advice]) -> QDialog:
    """Open the list of what the files lack, each with the flags that record it."""
    parts: list[QLayout | QWidget] = []
    for title, advice in gaps.items():
        (hint := Hint()).setFixedWidth(_WIDTH)
        parts.append(column(label(units.printable(title), bold=True), hint, spacing=3))
        hint.say(advice)
    return dialog(parent, "Record More", *(parts or [label("Every pane has data. Cards say what else to record.")]))


def command_line(parent: QWidget, facts: dict[str, str]) -> QDialog:
    """Open what is known of how the program was run."""
    lines = [f"{title}\n  {units.printable(text)}" for title, text in facts.items()]
    lines += ["", "These files do not record the command line."] * ("Command line" not in facts)
    view = QPlainTextEdit("\n".join(lines), readOnly=True, tabChangesFocus=True)
    view.setAccessibleName("Command line and flags")
    view.setFont(theme.font(12, mono=True))
    view.setMinimumSize(_WIDTH, 240)
    view.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    copy = button("Copy Command Line", lambda: QApplication.clipboard().setText(facts["Command line"]))
    copy.setEnabled("Command line" in facts)
    shown = dialog(parent, "Command Line and Flags", view)
    shown.findChildren(QDialogButtonBox)[0].addButton(copy, QDialogButtonBox.ButtonRole.ActionRole)
    return shown
