"""What is remembered for the user from one start to the next."""

from PySide6.QtCore import QSettings

from viewer.ui.parts.migration import migrate


def _opened() -> QSettings:
    return QSettings("heapglass", "heapglass")


def store() -> QSettings:
    stored = _opened()
    migrate(stored)
    return stored


def text(key: str) -> str:
    return str(store().value(key, ""))
