"""The files that one execution leaves under one stem."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from viewer.data.errors import Unreadable
from viewer.data.reading.source import Source
from viewer.data.reading.unpack import SUFFIXES, unpacked_name

GC_LOG_SIGN = re.compile(rb'\(Gen: |bytes allocated in the heap|<<ghc:|\("bytes allocated"|Alloc\s+Copied\s+Live')

_USUAL_SUFFIXES = (".eventlog", ".hp", ".prof", ".gclog")
_LOG_SUFFIXES = (".stats", ".stat", ".gc", ".log", ".stderr", ".err", ".txt")


def stem(path: Path) -> Path:
    return path.with_name(unpacked_name(path)).with_suffix("")


def siblings(path: Path) -> Iterator[Path]:
    for suffix in (*_USUAL_SUFFIXES, *_LOG_SUFFIXES):
        candidates = (Path(f"{stem(path)}{suffix}{packing}") for packing in ("", *SUFFIXES))
        sibling = next(filter(os.path.isfile, candidates), None)  # Path.is_file raises if a name is too long.
        if sibling and (suffix in _USUAL_SUFFIXES or _is_gc_log(sibling)):
            yield sibling


def _is_gc_log(path: Path) -> bool:
    try:
        return bool(GC_LOG_SIGN.search(next(Source([path]).pieces(), b"")))
    except Unreadable:
        return False
