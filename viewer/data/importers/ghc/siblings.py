"""The files that one execution leaves under one stem."""

import re
from collections.abc import Iterator
from pathlib import Path

from viewer.data.errors import Unreadable
from viewer.data.reading.source import Source
from viewer.data.reading.unpack import SUFFIXES, unpacked_name

GC_LOG_SIGN = re.compile(rb'\(Gen: |bytes allocated in the heap|<<ghc:|\("bytes allocated"|Alloc\s+Copied\s+Live')

_OURS = (".eventlog", ".hp", ".prof", ".gclog")
_PERHAPS = (".stats", ".stat", ".gc", ".log", ".stderr", ".err", ".txt")


def stem(path: Path) -> Path:
    return path.with_name(unpacked_name(path)).with_suffix("")


def siblings(path: Path) -> Iterator[Path]:
    for suffix in (*_OURS, *_PERHAPS):
        candidates = (Path(f"{stem(path)}{suffix}{packing}") for packing in ("", *SUFFIXES))
        found = next(filter(_is_file, candidates), None)
        if found and (suffix in _OURS or _is_gc_log(found)):
            yield found


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # The name has grown too long.
        return False


def _is_gc_log(path: Path) -> bool:
    try:
        return bool(GC_LOG_SIGN.search(next(Source([path]).pieces(), b"")))
    except Unreadable:
        return False
