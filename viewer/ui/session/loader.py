"""Waits for a long job, such as an import in a child process, without holding up the window."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from viewer.data.errors import ProfileError
from viewer.data.loading.job import Job
from viewer.data.loading.load import Options

_POLL_MS = 15


class LongJob(Protocol):
    """Work that goes on outside the UI thread, and that the progress strip can show and cancel."""

    @property
    def progress(self) -> float: ...
    @property
    def status(self) -> str: ...
    @property
    def finished(self) -> bool: ...
    def cancel(self) -> None: ...


AnyJob = TypeVar("AnyJob", bound=LongJob)


class Loader(QObject):
    """Polls one job at a time. A new job cancels the one before."""

    progressed = Signal()
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.job: LongJob | None = None
        self._then: Callable[[Any], None] = lambda _: None
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)

    def start(
        self, paths: list[str], options: Options, then: Callable[[Job], None], earlier: Job | None = None
    ) -> None:
        try:
            self.adopt(Job(paths, options, earlier), then)
        except ProfileError as error:
            self.failed.emit(str(error))

    def adopt(self, job: AnyJob, then: Callable[[AnyJob], None]) -> None:
        """Wait for a job that has started, and pass it to `then` once it has finished."""
        self.cancel()
        self.job, self._then = job, then
        self._timer.start()
        self.progressed.emit()

    def cancel(self) -> None:
        if job := self._release():
            job.cancel()

    def _release(self) -> LongJob | None:
        job, self.job = self.job, None
        self._timer.stop()
        self.progressed.emit()
        return job

    def _poll(self) -> None:
        if self.job and self.job.finished:
            job, then = self._release(), self._then
            then(job)
        else:
            self.progressed.emit()
