"""Read a file of the program's source code."""

import stat
from pathlib import Path

from viewer.data.shown.sources import is_source_code

LARGEST_SOURCE = 4 << 20


def text_of(path: Path) -> bytes | None:
    """Return a file's bytes. A profile may name anything, so only source code of bounded size is opened."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode) or not 0 < status.st_size <= LARGEST_SOURCE or not is_source_code(path):
            return None
        with path.open("rb") as file:
            data = file.read(LARGEST_SOURCE)
    except (OSError, ValueError):
        return None
    return None if b"\0" in data else data
