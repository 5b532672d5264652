"""The files that one execution leaves under one stem."""

import re
from collections.abc import Iterator
from pathlib import Path

from viewer.data.reading.source import has_near_start
from viewer.data.reading.unpack import plain_or_packed, unpacked_name

GC_LOG_SIGN = re.compile(rb'\(Gen: |bytes allocated in the heap|<<ghc:|\("bytes allocated"|Alloc\s+Copied\s+Live')

_USUAL_SUFFIXES = (".eventlog", ".hp", ".prof", ".gclog")
_LOG_SUFFIXES = (".stats", ".stat", ".gc", ".log", ".stderr", ".err", ".txt")


def stem(path: Path) -> Path:
    return path.with_name(unpacked_name(path)).with_suffix("")


def siblings(path: Path) -> Iterator[Path]:
    for suffix in (*_USUAL_SUFFIXES, *_LOG_SUFFIXES):
        sibling = plain_or_packed(Path(f"{stem(path)}{suffix}"))
        if sibling and (suffix in _USUAL_SUFFIXES or has_near_start(sibling, GC_LOG_SIGN)):
            yield sibling
