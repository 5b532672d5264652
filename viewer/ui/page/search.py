"""The search field."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit

from viewer.data.analysis.selection import setting
from viewer.ui.session.state import SelectionState

#: With Ctrl these are the window's shortcuts, though on X11 a field takes them for editing.
_WINDOW_KEYS = (Qt.Key.Key_D, Qt.Key.Key_E, Qt.Key.Key_K, Qt.Key.Key_L)


class SearchField(QLineEdit):
    """A field that sets the selection's search at each key, and leaves some Ctrl shortcuts to the window."""

    def __init__(self, state: SelectionState) -> None:
        super().__init__(placeholderText="Search   Ctrl+F", clearButtonEnabled=True)
        self.setAccessibleName("Search procedures and types")
        self.setFixedSize(180, 27)
        self.textChanged.connect(lambda text: state.propose(setting(search=text.strip())))

    def event(self, event: QEvent) -> bool:
        shortcut = event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and event
        if shortcut and shortcut.key() in _WINDOW_KEYS and shortcut.modifiers() & Qt.KeyboardModifier.ControlModifier:
            return False
        return super().event(event)
