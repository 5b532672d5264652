"""Imports in a child process, and watches the files for change."""

import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from viewer.data.errors import ProfileError
from viewer.data.loading.job import Job
from viewer.data.loading.options import Options
from viewer.data.loading.watch import Fingerprint, fingerprint

_POLL_MS = 15
_WATCH_MS = 500
_REST = 4  # times the length of the last import, so that following keeps the machine mostly idle


class Loader(QObject):
    progressed = Signal()
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.job: Job | None = None
        self._then: Callable[[Job], None] = lambda _: None
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)

    def start(self, paths: list[str], options: Options, then: Callable[[Job], None]) -> None:
        try:
            self.adopt(Job(paths, options), then)
        except ProfileError as error:
            self.failed.emit(str(error))

    def adopt(self, job: Job, then: Callable[[Job], None]) -> None:
        """`then` gets the job once it has finished."""
        self.cancel()
        self.job, self._then = job, then
        self._timer.start()
        self.progressed.emit()

    def cancel(self) -> None:
        if job := self._release():
            job.cancel()

    def _release(self) -> Job | None:
        job, self.job = self.job, None
        self._timer.stop()
        self.progressed.emit()
        return job

    def _poll(self) -> None:
        if self.job and self.job.finished:
            self._then(self.job)
            self._release()
        else:
            self.progressed.emit()


class Watcher(QObject):
    """Says when the files differ from what was last read, but rests after each reading."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._paths: list[str] = []
        self.read: Fingerprint = {}
        self._only: set[Path] | None = None
        self._rest_until = 0.0
        self._timer = QTimer(self, interval=_WATCH_MS)
        self._timer.timeout.connect(self._look)

    def watch(self, job: Job, only: list[str] | None) -> None:
        """With `only`, other files that appear or change beside those do not count."""
        self._only = None if only is None else set(map(Path, only))
        now = time.monotonic()
        self._paths, self.read, self._rest_until = job.paths, job.fingerprint, now + _REST * (now - job.started)
        self._timer.start()

    def stop(self) -> None:
        self._timer.stop()

    def _look(self) -> None:
        if time.monotonic() >= self._rest_until:
            changed = {path for path, _ in fingerprint(self._paths).items() - self.read.items()}
            if changed and (self._only is None or changed & self._only):
                self.changed.emit()
