"""Queries run off the UI thread, and an answer that a newer question has overtaken is dropped."""

from collections.abc import Callable
from concurrent import futures
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from viewer.data.errors import ProfileError, UsageError

T = TypeVar("T")


class Worker(QObject):
    """A thread that runs work in the order of asking, and delivers each result on the UI thread."""

    refused = Signal(str)
    _finished = Signal(object, object, object)

    def __init__(self) -> None:
        super().__init__()
        self._thread = ThreadPoolExecutor(1)
        self._latest: dict[object, Future[Any]] = {}
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def idle(self) -> bool:
        return not self._latest

    def ask(
        self,
        work: Callable[[], T],
        then: Callable[[T], object] = lambda _: None,
        topic: object = None,
        if_never_run: Callable[[], object] = lambda: None,
    ) -> None:
        """Run `work` on the thread and pass its result to `then`. Only the latest on a `topic` is delivered.

        Work that is overtaken or forgotten before its turn does not run, and `if_never_run` is called in its place.
        """
        topic = topic or object()
        self.forget(topic)
        self._latest[topic] = future = self._thread.submit(work)
        future.add_done_callback(lambda done: self._finished.emit(topic, done, then))
        future.add_done_callback(lambda done: done.cancelled() and if_never_run())

    def result_of(self, work: Callable[[], T]) -> T:
        """Run `work` on the thread and wait for it, for when no event loop could deliver its result."""
        return self._thread.submit(work).result()

    def forget(self, topic: object) -> None:
        if stale := self._latest.pop(topic, None):
            stale.cancel()

    def wait(self, seconds: float) -> bool:
        """Return whether all that was asked is done within that time."""
        return bool(futures.wait([self._thread.submit(lambda: None)], seconds).done)

    def stop(self) -> None:
        """Wait for what was asked, and deliver nothing more."""
        self._latest.clear()
        self._thread.shutdown()

    def _deliver(self, topic: object, future: Future[Any], then: Callable[[Any], object]) -> None:
        if self._latest.get(topic) is not future:
            return
        del self._latest[topic]
        if isinstance(error := future.exception(), ProfileError | UsageError):
            self.refused.emit(str(error))
        else:
            then(future.result())
