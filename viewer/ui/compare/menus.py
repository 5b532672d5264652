"""The menu bar of the windows that compare runs."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar


class Command(NamedTuple):
    """An entry of a menu."""

    text: str
    run: Callable[[], object]
    keys: str = ""
    needs_runs: bool = True  # It is disabled until they are read.


class CompareMenus:
    """Menus by their titles, in which None is a separator."""

    def __init__(self, bar: QMenuBar, commands: Mapping[str, list[Command | None]]) -> None:
        self.actions: dict[str, QAction] = {}
        self.menus = {title.replace("&", ""): bar.addMenu(title) for title in commands}
        self._need_runs: list[QAction] = []
        for menu, entries in zip(self.menus.values(), commands.values(), strict=True):
            for command in entries:
                if command:
                    self.add(menu, command)
                else:
                    menu.addSeparator()

    def add(self, menu: QMenu, command: Command) -> QAction:
        action = self.actions[command.text.replace("&", "").rstrip("…")] = menu.addAction(command.text)
        action.setShortcut(QKeySequence(command.keys))
        action.triggered.connect(lambda: command.run())
        if command.needs_runs:
            action.setEnabled(False)
            self._need_runs.append(action)
        return action

    def enable(self) -> None:
        """Enable the commands that waited for the runs."""
        while self._need_runs:
            self._need_runs.pop().setEnabled(True)
