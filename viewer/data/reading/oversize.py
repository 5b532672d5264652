"""Refuse a file that is too large to be held whole, before any of it is kept."""

import os
from pathlib import Path

from viewer.data.errors import Unreadable
from viewer.data.reading import limits, unpack

_GZIP_MAGIC = b"\x1f\x8b"


def refuse_if_oversize(path: Path) -> None:
    """Raise `Unreadable` if a file, or what its gzip trailer rightly says it expands to, is past the limit."""
    limit = limits.WHOLE_FILE_BYTES
    stored = path.stat().st_size
    # The last bytes of a cut file could claim any size, so a claim is checked by counting.
    if stored > limit or (_claimed_size(path, stored) > limit and _expands_past(path, limit)):
        raise Unreadable(f"it is larger than the limit of {limit >> 30} GiB for its format.")


def _claimed_size(path: Path, stored: int) -> int:
    """Return the size in the trailer of a gzipped file, and 0 for any other."""
    with path.open("rb") as file:
        if stored < 4 or file.read(2) != _GZIP_MAGIC:
            return 0
        file.seek(-4, os.SEEK_END)
        return int.from_bytes(file.read(4), "little")


def _expands_past(path: Path, limit: int) -> bool:
    size = 0
    for block in unpack.blocks(path, lambda _: None, lambda _: None):
        size += len(block)
        if size > limit:
            return True
    return False
