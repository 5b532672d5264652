"""Answers for the keys that would otherwise do nothing."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QShortcut
from PySide6.QtWidgets import QWidget

from viewer.ui.parts.widgets import Elided
from viewer.ui.session.state import SelectionState


class IdleKeys:
    """Says in the window's last line why a key did nothing, until the selection changes."""

    def __init__(self, window: QWidget, status: Elided, state: SelectionState) -> None:
        self._window, self._status, self._state = window, status, state
        self._said = ""
        state.changed.connect(self._take_back)

    def say(self, reason: str) -> None:
        self._status.say(reason)
        self._said = self._status.text()

    def while_disabled(self, action: QAction, explain: Callable[[], object]) -> None:
        """Have an action's key call `explain` whenever the action is disabled."""
        shortcut = QShortcut(action.shortcut(), self._window, explain)
        shortcut.setEnabled(not action.isEnabled())
        action.enabledChanged.connect(lambda is_enabled: shortcut.setEnabled(not is_enabled))

    def or_saying(self, command: Callable[[], object], reason: str) -> Callable[[], None]:
        """Return the command, made to give this reason if it leaves the selection as it is."""
        return partial(self._run, command, reason)

    def _run(self, command: Callable[[], object], reason: str) -> None:
        before = self._state.selection
        command()
        if self._state.selection == before:
            self.say(reason)

    def _take_back(self) -> None:
        if self._status.text() == self._said:
            self._status.say("")
