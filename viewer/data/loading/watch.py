"""Notice that a run's files have changed."""

import os
from collections.abc import Collection
from pathlib import Path

from viewer.data.importers import FORMATS

Fingerprint = dict[str, tuple[int, int, int]]


def fingerprint(paths: Collection[str]) -> Fingerprint:
    """Of the files, of those in a folder, and of any that would be opened with them."""
    files: set[Path] = set()
    found = {}
    for path in map(Path, paths):
        try:
            files |= set(path.iterdir()) if path.is_dir() else {path}
            if path.is_file():
                files.update(other for runtime in {f.runtime for f in FORMATS} for other in runtime.siblings(path))
                files.update(other for kind in FORMATS for other in kind.members(path))
        except OSError:
            continue
    for file in files:
        try:
            status = file.stat()
        except OSError:
            continue
        if file.suffix not in (".csv", ".png", ".html", ".parquet") or str(file) in paths:  # Not our own exports.
            found[os.fspath(file)] = status.st_size, status.st_mtime_ns, status.st_ino
    return found
