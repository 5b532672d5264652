"""Find and read a file of the program's source code."""

import os
import stat
from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from viewer.data.shown.sources import is_source_code, is_source_map

LARGEST_SOURCE = 4 << 20
LARGEST_BUNDLE = 64 << 20  # Generated JavaScript and its source map hold a whole program.
_BUNDLE_ENDINGS = (".js", ".mjs", ".cjs", ".map")
#: The folder of copies, beside a recording's profiles and inside a saved run.
KEPT_SOURCES = "kept-sources"
_LEVELS_UP = 3
_MOST_FOLDERS = 3000  # to look into, since a search may start in the user's home
_PASSED_OVER = (".", "node_modules", KEPT_SOURCES)  # An earlier recording has the sources from before the fix.
_LONGEST_TAIL = 20  # parts of a path


def text_of(path: Path) -> bytes | None:
    """Return a file's bytes. A profile may name anything, so only source code of bounded size is opened."""
    limit = LARGEST_BUNDLE if path.suffix in _BUNDLE_ENDINGS else LARGEST_SOURCE
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode) or not 0 < status.st_size <= limit:
            return None
        if not (is_source_code(path) or is_source_map(path)):
            return None
        with path.open("rb") as file:
            data = file.read(status.st_size)
    except (OSError, ValueError):
        return None
    return None if b"\0" in data else data


def _parts(name: str) -> tuple[str, ...]:
    return PurePosixPath(name.replace("\\", "/")).parts


def kept_path(name: str) -> str:
    """Return where in a run's folder the copy of a file goes. No name can lead out of it, on any system."""
    parts = ("__" if not part.strip(". ") else part.replace(":", "_") for part in _parts(name) if "/" not in part)
    return str(PurePosixPath(KEPT_SOURCES, *parts))


def find_in(name: str, folders: Sequence[Path]) -> Path | None:
    """Return the longest tail of a recorded path that is a text file in one of the folders."""
    parts = _parts(name)
    tails = [Path(*parts[start:]) for start in range(len(parts))][-_LONGEST_TAIL:]
    return next(filter(text_of, (folder / tail for tail in tails for folder in folders)), None)


def folders_holding(file_names: Collection[str], top: Path) -> dict[str, list[Path]]:
    """Return for each name the folders under `top` that have such a file. It enters no hidden folder and no link."""
    found, waiting = defaultdict(list), deque([top])
    for _ in range(_MOST_FOLDERS):
        if not waiting:
            break
        folder = waiting.popleft()
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.name in file_names:
                    found[entry.name].append(folder)
                elif entry.is_dir(follow_symlinks=False) and not entry.name.startswith(_PASSED_OVER):
                    waiting.append(folder / entry.name)
    return found


def folders_near(folder: Path) -> list[Path]:
    """Return where the sources may be of a profile that lies in this folder."""
    return [folder, folder / "src", *folder.parents[:_LEVELS_UP]]
