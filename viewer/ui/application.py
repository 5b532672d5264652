"""The event loop, and what happens outside any one window."""

import gc
import os
import sys
from collections.abc import Callable
from types import TracebackType

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow

from viewer.data.loading.job import Job
from viewer.data.loading.load import Options
from viewer.ui.dialogs import small
from viewer.ui.parts.cycles import collecting_on_this_thread
from viewer.ui.saver import Saver
from viewer.ui.window import Window

_BURST_MILLISECONDS = 100  # Files whose events come this close together were opened together, as one run.
_SWITCH_SECONDS = 0.001  # Hand the interpreter back to the UI thread often while a query runs.


class FileOpener(QObject):
    """Opens double-clicked files on macOS, which passes each as an event and not as an argument."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._paths = window, list[str]()
        # Started from a terminal, Cocoa also sends each word of the command line, the script's own path included.
        self._arguments = {os.path.realpath(word) for word in sys.orig_argv}
        self._burst = QTimer(self, singleShot=True, interval=_BURST_MILLISECONDS)
        self._burst.timeout.connect(self._open)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent):
            return False
        if (path := os.path.realpath(event.file())) in self._arguments:
            self._arguments.remove(path)  # Only once, so that a later double-click on it works.
        else:
            self._paths.append(event.file())
            self._burst.start()
        return True

    def _open(self) -> None:
        paths, self._paths = self._paths, []
        self._window.commands.open(paths)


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


def main_window(job: Job | None, options: Options) -> Window:
    window = Window(options)
    if job:
        window.session.adopt(job)
    if sys.platform == "darwin" and (application := QApplication.instance()):
        application.installEventFilter(FileOpener(window))
    return window


def run_window(application: QApplication, make_window: Callable[[], QMainWindow], stops: list[int]) -> int:
    """Show a window until all are closed, or until a signal is added to `stops`."""
    with collecting_on_this_thread():
        window = make_window()
        window.show()
        sys.excepthook = show_unforeseen
        stay_responsive()
        # Python handles signals only while it runs, so it is woken now and then.
        waker = QTimer(interval=200)
        waker.timeout.connect(lambda: application.exit() if stops else None)
        waker.start()
        application.exec()
        _close_windows(application, was_stopped=bool(stops))
    return 0


def _close_windows(application: QApplication, *, was_stopped: bool) -> None:
    for widget in application.topLevelWidgets():
        if isinstance(widget, QMainWindow) and (saver := widget.findChild(Saver)):
            if was_stopped and widget.isVisible():
                saver.rescue()
            saver.close_anyway()
