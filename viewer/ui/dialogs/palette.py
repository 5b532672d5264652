"""The command palette: type a few letters of any action or view, and press Enter."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QHeaderView,
    QLineEdit,
    QMenu,
    QMenuBar,
    QTreeWidget,
    QTreeWidgetItem,
)

from viewer.ui.parts import theme
from viewer.ui.parts.layouts import column

_ROWS_IN_VIEW = 15
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


def _plain(text: str) -> str:
    """Return a menu's text without the marks of its shortcuts."""
    return "&".join(part.replace("&", "") for part in text.split("&&"))


def _actions(menu: QMenu | QMenuBar, submenus: dict[QAction, QMenu], place: str = "") -> Iterator[tuple[str, QAction]]:
    """Yield each action that can be used now, with the name of its menu."""
    for action in filter(QAction.isEnabled, menu.actions()):
        if submenu := submenus.get(action):
            submenu.aboutToShow.emit()  # Some menus are filled only then.
            yield from _actions(submenu, submenus, _plain(action.text()))
        elif action.isVisible() and not action.isSeparator():
            yield place, action


class Palette(QDialog):
    """A search field over the list of all that a menu bar offers."""

    def __init__(self, bar: QMenuBar) -> None:
        super().__init__(bar.window())
        self.setWindowTitle("Find a Command or View")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        # Not `action.menu()`, after which PySide 6.8 deletes the menu with the action's wrapper.
        submenus = {menu.menuAction(): menu for menu in bar.window().findChildren(QMenu)}
        self._actions = list(_actions(bar, submenus))
        self._listed: list[QAction] = []
        self.field = QLineEdit(placeholderText="Type a command or a view")
        self.field.setAccessibleName("Command or view")
        self.list = QTreeWidget(columnCount=3)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setAccessibleName("Matching commands")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.field.textChanged.connect(self._list_matches)
        self.field.returnPressed.connect(self._run)
        self.list.itemClicked.connect(self._run)
        self.setLayout(column(self.field, self.list, margins=(10, 10, 10, 10)))
        self._list_matches("")
        self.list.setFixedSize(540, _ROWS_IN_VIEW * self.list.sizeHintForRow(0) + 2 * self.list.frameWidth())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _LIST_KEYS:
            QApplication.sendEvent(self.list, event)
        else:
            super().keyPressEvent(event)

    def _list_matches(self, typed: str) -> None:
        """List the actions that have every typed word, first those whose names start with what was typed."""
        words, wanted = typed.lower().split(), typed.strip().lower()
        named = [(_plain(action.text()), place, action) for place, action in self._actions]
        matches = [match for match in named if all(word in f"{match[0]} {match[1]}".lower() for word in words)]
        matches.sort(key=lambda match: (not match[0].lower().startswith(wanted), match[0].lower() != wanted))
        self._listed = [action for *_, action in matches]
        self.list.clear()
        for name, place, action in matches:
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            item = QTreeWidgetItem(self.list, [f"{name}  ✓" if action.isChecked() else name, place, keys])
            for section in (1, 2):
                item.setForeground(section, theme.colour("quiet"))
        self.list.setCurrentIndex(self.list.model().index(0, 0))

    def _run(self) -> None:
        if (row := self.list.currentIndex().row()) >= 0:
            self.accept()
            self._listed[row].trigger()
