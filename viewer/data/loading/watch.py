"""Notice that a run's files have changed."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

Fingerprint = dict[Path, tuple[int, int, int]]
_EXPORTS = (".csv", ".png", ".html", ".parquet")


def fingerprint(paths: Iterable[str]) -> Fingerprint:
    """Of the files, of those in a folder, and of those with the same stem, which may yet join the run."""
    found = {}
    for path in map(Path, paths):
        stem = path.name.split(".")[0] + "."
        with contextlib.suppress(OSError):
            beside = path.iterdir() if path.is_dir() else (p for p in path.parent.iterdir() if p.name.startswith(stem))
            for file in (path, *(other for other in beside if other.suffix not in _EXPORTS)):
                with contextlib.suppress(OSError):
                    if file.is_file():
                        status = file.stat()
                        found[file] = status.st_size, status.st_mtime_ns, status.st_ino
    return found
