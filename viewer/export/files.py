"""Write an export whole or not at all. This tells `data.writing.replacing` how to know an earlier one."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb

from viewer.data.analysis.metadata import metadata
from viewer.data.errors import UsageError
from viewer.data.loading.detect import detect_or_none
from viewer.data.loading.saved_archive import is_saved
from viewer.data.reading.archives import is_archive
from viewer.data.run import Run
from viewer.data.writing import replacing as policy

#: Pictures and Parquet files carry this in their metadata.
MADE_BY = "Made by heapglass"
_END_BYTES = 4096
_SIGNS = {
    "page": re.compile(rb'\s*<!DOCTYPE html>.{0,300}<meta name="generator" content="heapglass">', re.DOTALL),
    "svg": re.compile(rb"<\?xml.*<desc>%s</desc>" % MADE_BY.encode(), re.DOTALL),
    "png": re.compile(rb"\x89PNG.*Software\0%s" % MADE_BY.encode(), re.DOTALL),
    "parquet": re.compile(rb"PAR1.*%s" % MADE_BY.encode(), re.DOTALL),
}
_UNIT_AND_SCOPE = re.compile(rb' \([^()]*\)|"')
_STAMP = "user.heapglass"  # an extended attribute, for the formats that have no room for a sign


def inputs_of(*runs: Run) -> list[str]:
    """Return the runs' files. Those that were left out count too, since they are the user's profiles."""
    return [row[0] for run in runs for row in metadata(run).sources + metadata(run).problems]


@dataclass
class Export:
    """A table, picture, page or dump of the runs that were read from `inputs`."""

    inputs: Iterable[str]

    def why_irreplaceable(self, existing: Path) -> str:
        if any(Path(path).exists() and existing.samefile(path) for path in self.inputs):
            return "is one of the run's own files"
        if is_saved(existing):
            return "is a saved investigation, which would be lost"
        # A note in a report may quote a log, which makes the report no profile.
        if not _signed_kind(existing) and (detect_or_none(existing) or is_archive(existing)):
            return "is a profile or an archive, which is never overwritten"
        return ""

    def is_earlier_output(self, existing: Path, draft: Path) -> bool:
        if kind := _signed_kind(draft):
            return kind == _signed_kind(existing)
        return _is_stamped(existing) or _first_row(existing) == _first_row(draft)


@contextmanager
def replacing(target: Path, inputs: Iterable[str], *, private: bool = False) -> Iterator[Path]:
    """Yield a path to write an export to, which becomes `target` if all goes well."""
    try:
        with policy.replacing(target, Export(inputs), private=private) as draft:
            yield draft
            _stamp(draft)
    except duckdb.IOException as error:
        raise UsageError(f"{target} cannot be written: {error}") from error


def _signed_kind(path: Path) -> str | None:
    """Return the kind of a file that says that heapglass wrote it."""
    with path.open("rb") as file:
        start = file.read(_END_BYTES)
        file.seek(max(path.stat().st_size - _END_BYTES, 0))
        ends = start + file.read()
    return next((kind for kind, sign in _SIGNS.items() if sign.match(ends)), None)


def _first_row(path: Path) -> bytes:
    """Return a CSV's column names or the first folded stack, without what changes with the selection."""
    with path.open("rb") as file:
        row = file.readline(1 << 20)
    return _UNIT_AND_SCOPE.sub(b"", row).rstrip(b"0123456789\r\n")


def _stamp_of(path: Path) -> bytes:
    """Return a value that no longer fits once the user has edited the file."""
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}".encode()


def _stamp(path: Path) -> None:
    if hasattr(os, "setxattr"):
        with suppress(OSError):  # Not every file system has extended attributes.
            os.setxattr(path, _STAMP, _stamp_of(path))


def _is_stamped(path: Path) -> bool:
    with suppress(OSError):
        return hasattr(os, "getxattr") and os.getxattr(path, _STAMP) == _stamp_of(path)
    return False
