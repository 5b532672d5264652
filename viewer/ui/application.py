"""The event loop, and what happens outside any one window."""

import gc
import signal
import sys
from types import TracebackType

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow

from viewer.data.loading.job import Job
from viewer.data.loading.load import Options
from viewer.ui.compare_window import CompareWindow
from viewer.ui.dialogs import small
from viewer.ui.window import Window

_SWITCH_SECONDS = 0.001  # Hand the interpreter back to the UI thread often while a query runs.


class _FileOpener(QObject):
    """Opens a double-clicked file on macOS, which passes it as an event and not as an argument."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self._window.session.open([event.file()])
        return isinstance(event, QFileOpenEvent)


def show_unforeseen(_kind: type[BaseException], error: BaseException, _trace: TracebackType | None) -> None:
    """Report an uncaught exception, in one dialog at a time, since an error in painting repeats."""
    if not any(
        isinstance(widget, QDialog) and widget.objectName() == "unforeseen" and widget.isVisible()
        for widget in QApplication.topLevelWidgets()
    ):
        small.unforeseen(QApplication.activeWindow(), error).setObjectName("unforeseen")


def stay_responsive() -> None:
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()  # The libraries' objects live for good; searching them for cycles would stall the window.


def run_window(
    application: QApplication, job: Job | None, paths: list[str], options: Options, compare_with: list[str] | None
) -> int:
    window: QMainWindow = CompareWindow(paths, compare_with, options) if compare_with else Window(options)
    if isinstance(window, Window):
        if job:
            window.session.adopt(job)
        if sys.platform == "darwin":
            application.installEventFilter(_FileOpener(window))
    window.show()
    sys.excepthook = show_unforeseen
    stay_responsive()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: application.exit())
    # Python handles signals only while it runs, so it is woken now and then.
    waker = QTimer(interval=200)
    waker.timeout.connect(lambda: None)
    waker.start()
    application.exec()
    for widget in application.topLevelWidgets():
        if isinstance(widget, QMainWindow):
            widget.close()
    return 0
