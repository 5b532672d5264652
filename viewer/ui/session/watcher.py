"""Watches a run's files for change."""

import time
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from viewer.data.loading.job import Fingerprint, Job, fingerprint

_WATCH_MS = 500
_REST = 4  # times the length of the last import, so that following keeps the machine mostly idle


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
        """Start watching the files that a job read, or with `only` just those of them."""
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
