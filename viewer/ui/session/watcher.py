"""Watches a run's files for change."""

import time
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from viewer.data.loading.job import Fingerprint, Job, fingerprint

_WATCH_MS = 500
_FOLLOW_MS = 50
#: Following must leave the machine to the program. So once readings have run ahead by so many seconds, each is followed
#: by a rest as long as itself.
_BURST_SECONDS = 10


class Watcher(QObject):
    """Says when the files differ from what was last read, but rests between readings that keep coming."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._paths: list[str] = []
        self.read: Fingerprint = {}
        self._only: set[Path] | None = None
        self._rest_until = 0.0
        self._rest_before = 0.0  # its value when the last job started
        self._started = 0.0
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._look)

    def watch(self, job: Job, only: list[str] | None) -> None:
        """Start watching the files that a job read, or with `only` just those of them."""
        self._only = None if only is None else set(map(Path, only))
        self._paths, self.read = job.paths, job.fingerprint
        if job.started != self._started:  # A job is watched when it ends, and again when its run is shown.
            self._started, self._rest_before = job.started, max(self._rest_until, job.started - _BURST_SECONDS)
        self._rest_until = self._rest_before + 2 * (time.monotonic() - job.started)
        self._timer.start(_FOLLOW_MS if job.options.following else _WATCH_MS)

    def stop(self) -> None:
        self._timer.stop()

    def _look(self) -> None:
        if time.monotonic() >= self._rest_until:
            changed = {path for path, _ in fingerprint(self._paths).items() - self.read.items()}
            if changed and (self._only is None or changed & self._only):
                self.changed.emit()
