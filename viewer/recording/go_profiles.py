"""Save the heap and goroutine profiles of Go programs while they run."""

import gzip
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from viewer.complaints import complain
from viewer.data.errors import ProfileError, Unreadable
from viewer.data.importers.go.pprof_schema import decode
from viewer.data.writing.replacing import PRIVATE_FILE
from viewer.recording.companion import Companion, ProcessTree, cpu_time
from viewer.recording.pprof_port import Endpoint, PortFinder
from viewer.recording.recorder import holds_any

TWO_LINES = """To see which lines fill the heap, add these two, with "net/http" imported:
    import _ "net/http/pprof"
    go http.ListenAndServe("localhost:6060", nil) // at the start of main"""
_SIGN_OF_GO = b"\xff Go buildinf:"
_SIGN_OF_PPROF = b"net/http/pprof."  # The names of functions survive stripping.
_LOST_AFTER_SECONDS = 30  # of failures at a URL, which is longer than a restart takes


def is_go(executable: Path) -> bool:
    return holds_any(executable, [_SIGN_OF_GO])


@cache
def has_pprof(executable: Path) -> bool:
    return is_go(executable) and holds_any(executable, [_SIGN_OF_PPROF])


class ProfileSeries:
    """The profiles of one process, as STEM.heap-PID-NUMBER.pprof and STEM.goroutine-PID-NUMBER.pprof."""

    def __init__(self, stem: Path, pid: int, *, collects: bool) -> None:
        self.files: list[Path] = []
        self._stem, self._pid, self._collects = stem, pid, collects
        self._number = 0
        self._last_total: int | None = None

    def add(self, endpoint: Endpoint) -> None:
        """Save one of each. A heap profile changes only with a collection, and a repeat would pass for a level heap."""
        self._number += 1
        heap = endpoint.profile("heap?gc=1" if self._collects else "heap")
        total = None if self._collects else _sum_of_values(heap)
        if total is None or total != self._last_total:
            self._save("heap", heap)
        self._last_total = total
        self._save("goroutine", endpoint.profile("goroutine"))

    def _save(self, kind: str, profile: bytes) -> None:
        file = Path(f"{self._stem}.{kind}-{self._pid}-{self._number:04}.pprof")
        unfinished = file.with_name(f".{file.name}.part")  # The window may be following the folder.
        try:
            unfinished.touch(PRIVATE_FILE)
            unfinished.write_bytes(profile)
            self.files.append(unfinished.rename(file))
        finally:
            unfinished.unlink(missing_ok=True)


def _sum_of_values(profile: bytes) -> int:
    try:
        return sum(decode("FlatProfile", gzip.decompress(profile)).samples.values)
    except (EOFError, zlib.error, Unreadable) as error:
        raise ProfileError("The program has sent a damaged heap profile.") from error


class ProcessProfiles(Companion):
    """Profiles each process of the recording that has pprof. No other is contacted."""

    def __init__(self, stem: Path, *, collects: bool, finders: Iterable[PortFinder] = ()) -> None:
        self.series: dict[int, ProfileSeries] = {}
        self._stem, self._collects = stem, collects
        self._tree = ProcessTree(None)
        self._finders = {finder.process: finder for finder in finders}

    def start(self, tree: ProcessTree) -> None:
        self._tree = tree

    def take_census(self) -> float | None:
        costs = []
        for process in self._tree.processes():
            # A program that is shutting down closes its port, and one of another user cannot be looked at.
            with suppress(psutil.Error, ConnectionError, PermissionError, FileNotFoundError):
                if has_pprof(Path(process.exe())) and (cost := self._profile(process)) is not None:
                    costs.append(cost)
        return max(costs, default=None)

    def before_stop(self) -> None:
        self.take_census()

    def finish(self) -> None:
        if self._finders and not self.series:
            complain(f"The program has net/http/pprof, but served it at no loopback port. {TWO_LINES}")

    def _profile(self, process: psutil.Process) -> float | None:
        """Save its profiles, and return what that cost it. Return None if it has no port for them yet."""
        if not (endpoint := self._finders.setdefault(process, PortFinder(process)).endpoint()):
            return None
        series = self.series.setdefault(process.pid, ProfileSeries(self._stem, process.pid, collects=self._collects))
        started, cpu_before = time.monotonic(), cpu_time(process)
        series.add(endpoint)
        return min(time.monotonic() - started, cpu_time(process) - cpu_before)  # Waiting for a core is no cost.


class UrlProfiles(Companion):
    """Profiles the program at an address that the user gave."""

    def __init__(self, stem: Path, endpoint: Endpoint, *, collects: bool) -> None:
        self.series = {0: ProfileSeries(stem, pid=0, collects=collects)}
        self._endpoint = endpoint
        self._failing_since: float | None = None

    def take_census(self) -> float | None:
        started = time.monotonic()
        try:
            for series in self.series.values():
                series.add(self._endpoint)
        except OSError:
            self._failing_since = self._failing_since or started
            self.has_lost_the_program = started - self._failing_since > _LOST_AFTER_SECONDS
            raise
        self._failing_since = None
        return time.monotonic() - started

    def before_stop(self) -> None:
        self.take_census()
