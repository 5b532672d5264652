"""Each format with the ways in which its files grow."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.growth import logs, mercury, profiles, python

#: One file, whole or in pieces; or the texts of several by name, of which the first is opened.
Content = bytes | str | Iterable[str] | dict[str, str]

_FIRST_GUESS_BYTES = 200_000


class Case(NamedTuple):
    """One way in which the files of a format grow. `make` is given how many there are of what it has `more` of."""

    format: str
    more: str
    make: Callable[[int], Content]
    fewest: int = 1
    is_refused: bool = False

    @property
    def name(self) -> str:
        return f"{self.format}, more {self.more}"

    def write(self, size: int, folder: Path) -> Path:
        """Write an input of about `size` bytes, or the tiny one for 0, and return the file to open."""
        count = self.fewest
        files = self._files(count)
        for wanted in (min(size, _FIRST_GUESS_BYTES), size // 8, size):
            written = sum(map(len, files.values()))
            if wanted > written:
                count = round(count * wanted / written)
                files = self._files(count)
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            (folder / name).write_bytes(data)
        return folder / next(iter(files))

    def _files(self, count: int) -> dict[str, bytes]:
        content = self.make(count)
        if isinstance(content, dict):
            return {name: text.encode() for name, text in content.items()}
        if isinstance(content, bytes):
            return {"input": content}
        return {"input": (content if isinstance(content, str) else "".join(content)).encode()}


CASES = [
    Case("jvm-class-histogram", "snapshots", partial(profiles.class_histograms, 500), 4),
    Case("jvm-class-histogram", "classes", partial(profiles.class_histograms, snapshots=8), 20),
    Case("go-heap-text", "stacks", profiles.go_heap_text, 20),
    Case("go-heap-text", "snapshots", partial(profiles.go_heap_text, 40), 4),
    Case("go-goroutine-text", "stacks", partial(profiles.goroutine_counts, snapshots=4), 20),
    Case("go-goroutine-text", "snapshots", partial(profiles.goroutine_counts, 10), 4),
    Case("go-goroutine-dump", "goroutines", profiles.goroutine_dump, 10),
    Case("v8-heapprofile", "calls", profiles.v8_heap_profile, 20),
    Case("python-tracemalloc", "blocks", python.tracemalloc_dump, 20),
    Case("python-probe", "objects", python.probe_file, 10),
    Case("valgrind-massif", "snapshots", partial(profiles.massif, 200), 4),
    Case("valgrind-massif", "stacks", profiles.massif, 20),
    Case("xsb-gc", "collections", logs.XSB),
    Case("mercury-report-stats", "periods", logs.MERCURY_STATS),
    Case("mercury-prof-set", "procedures", mercury.prof_set, 20),
    Case("mercury-prof-set", "snapshots", partial(mercury.prof_set, 200), 20),
    Case("mercury-mprof-report", "procedures", mercury.mprof_report, 20),
    Case("mercury-mprof-snapshots", "snapshots", partial(mercury.mprof_snapshots, 100), 4),
    Case("mercury-mprof-snapshots", "sites", partial(mercury.mprof_snapshots, snapshots=4), 100),
    Case("spidermonkey-gc-profile", "collections", logs.PROFILE_ROWS),
    Case("spidermonkey-gctimer-detailed", "collections", logs.DETAILED_TEXT),
    Case("spidermonkey-gctimer-compact", "collections", logs.compact_text, 20, is_refused=True),
    Case("spidermonkey-gctimer-table", "collections", logs.TIMER_TABLE, 5),
    Case("spidermonkey-gctimer-three-numbers", "collections", logs.three_numbers, 20),
    Case("spidermonkey-gcmeter", "dumps", logs.ARENA_TABLES, 2),
    Case("spidermonkey-conservative-roots", "scans", logs.STACK_SCANS),
    Case("spidermonkey-testpilot-csv", "collections", logs.PILOT_CSV, 2),
    Case("spidermonkey-testpilot-json", "collections", logs.pilot_json, 2),
    Case("spidermonkey-census", "snapshots", partial(profiles.spidermonkey_censuses, 100), 4),
    Case("spidermonkey-census", "classes", partial(profiles.spidermonkey_censuses, snapshots=4), 20),
    Case("firefox-profiler-gecko", "markers", logs.firefox_markers),
    Case("firefox-profiler-gecko", "threads", logs.firefox_threads),
]
