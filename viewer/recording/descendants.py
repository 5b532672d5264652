"""Sample the processes that a launcher starts, so that the process file describes the program and not its launcher."""

import threading
import time
from contextlib import suppress

import psutil

from viewer.recording.companion import Companion, ProcessTree
from viewer.recording.watch import ExecutionOutcome, Sampler

_SEARCH_SECONDS = 0.2


class DescendantSampler(Companion):
    """Keeps a sampler on each descendant of the recorded process, on a clock that starts with that descendant."""

    def __init__(self) -> None:
        self._samplers: dict[int, Sampler] = {}
        self._ended = threading.Event()
        self._searcher: threading.Thread | None = None
        self._root_pid = 0

    def start(self, tree: ProcessTree) -> None:
        self._searcher = threading.Thread(target=self._search, args=[tree, time.monotonic()], daemon=True)
        self._searcher.start()

    def finish(self) -> None:
        self._ended.set()
        if self._searcher:
            self._searcher.join()
        for sampler in self._samplers.values():
            sampler.ended.set()
            sampler.join()

    def outcome_of(self, pid: int, whole: ExecutionOutcome) -> ExecutionOutcome:
        """Return the command's outcome with the sizes and times of one process; for pid 0, of the largest."""
        if pid and pid == self._root_pid:
            return whole
        candidates = [sampler for known, sampler in self._samplers.items() if pid in (0, known) and sampler.samples]
        sampler = max(candidates, key=lambda each: each.peak_rss, default=None)
        if sampler is None:  # It was gone before it was seen.
            return whole._replace(samples=[]) if pid else whole
        if not pid and sampler.peak_rss < max((sample.rss for sample in whole.samples), default=0):
            return whole
        return whole._replace(
            wall_seconds=round(sampler.lifetime, 6),
            cpu_seconds=sampler.samples[-1].cpu_seconds,
            peak_rss=sampler.peak_rss,
            peak_rss_is_sampled=True,
            samples=sampler.samples,
        )

    def _search(self, tree: ProcessTree, root_started: float) -> None:
        while processes := tree.processes():
            root, *descendants = processes
            self._root_pid = root.pid
            for process in descendants:
                if process.pid not in self._samplers:
                    with suppress(psutil.Error):
                        # The system's dates of creation may be a second off, but all by the same amount.
                        started = root_started + process.create_time() - root.create_time()
                        self._samplers[process.pid] = sampler = Sampler(process.pid, started)
                        sampler.start()
            if self._ended.wait(_SEARCH_SECONDS):
                return
