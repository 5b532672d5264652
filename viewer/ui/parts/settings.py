"""What is remembered for the user from one start to the next."""

from PySide6.QtCore import QSettings


def store() -> QSettings:
    return QSettings("heapglass", "heapglass")


def text(key: str) -> str:
    return str(store().value(key, ""))
