"""What any top-level window needs."""

from PySide6.QtCore import QDir, Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QMainWindow

#: The windows that another has opened. They outlive it, and Python must not collect them.
further_windows: list[QMainWindow] = []


def show_window(window: QMainWindow) -> None:
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    further_windows.append(window)
    window.destroyed.connect(lambda: further_windows.remove(window))
    window.show()


def dropped_paths(event: QDropEvent) -> list[str]:
    return [QDir.toNativeSeparators(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
