"""Where a recording's files go."""

import itertools
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from viewer.complaints import complain
from viewer.data.errors import UsageError, cause_of
from viewer.data.loading.run_folders import holds_profiles
from viewer.data.reading.source_code import KEPT_SOURCES
from viewer.data.shown.command_lines import shown_variation
from viewer.data.writing.replacing import PRIVATE_FOLDER, is_free
from viewer.recording.recorder import Recorder

_LONGEST_NAME = 60


def new_folder(wanted: Path, files_in: Callable[[Path], Iterable[Path]]) -> Path:
    """Make the folder. If it holds a recording, or has a name taken that this one needs, make one with a number."""
    try:
        for number in itertools.count(1):
            folder = wanted if number == 1 else wanted.resolve().with_name(f"{wanted.resolve().name}-{number}")
            if not folder.exists() or (folder.is_dir() and _has_room(folder, files_in(folder))):
                break
        folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"The folder {wanted} cannot be made: {cause_of(error)}.") from error
    return folder.absolute()


def unused_stem(wanted: Path) -> Path:
    """Return the stem, with a number if files in its folder have it already."""
    numbered = (wanted.with_name(f"{wanted.name}-{number}") for number in itertools.count(2))
    taken = {path.with_suffix("") for path in wanted.parent.iterdir()}
    return next(stem for stem in itertools.chain([wanted], numbered) if stem not in taken)


def _has_room(folder: Path, files: Iterable[Path]) -> bool:
    return all(map(is_free, [*files, folder / KEPT_SOURCES])) and not holds_profiles(folder)


def variant_names(variants: Sequence[Sequence[str]]) -> list[str]:
    """Return a folder's name for each set of flags: `N2-A8m` for `-N2 -A8m`. They differ in more than case.

    A table of runs shows these names, so they have only what may be shown of the flags.
    """
    names: list[str] = []
    for flags in variants:
        shown = " ".join(shown_variation(flags))
        plain = re.sub(r"[^A-Za-z0-9.]+", "-", shown).strip("-.")[:_LONGEST_NAME] or "default"
        candidates = (plain if number == 1 else f"{plain}_{number}" for number in itertools.count(1))
        names.append(next(name for name in candidates if name.lower() not in map(str.lower, names)))
    return names


@contextmanager
def exclusive_lock(recorder: Recorder) -> Iterator[None]:
    """Lock the executable, if two recordings at once would write to the same file in the working folder."""
    if sys.platform == "win32" or not recorder.shares_its_files:
        yield
        return
    import fcntl

    with recorder.executable.open("rb") as executable:
        try:
            fcntl.flock(executable, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            complain(f"Waiting for another recording of {recorder.name} to end.")
            fcntl.flock(executable, fcntl.LOCK_EX)
        except OSError:  # This file system has no locks.
            pass
        yield
