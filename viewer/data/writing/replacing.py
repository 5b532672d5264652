"""What may be replaced. Every command and dialog asks here, `record` and SQL included.

A name is free if nothing with content has it. A file gives way only to an output of its own kind, or if the user has
agreed in a dialog. Whatever its writer calls irreplaceable, such as a profile, stays even then.
"""

import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Protocol

from viewer.data.errors import UsageError, cause_of
from viewer.data.writing.temporary import draft_for

#: The modes of what holds a program's data or command line.
PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700
_ORDINARY_FILE = 0o666  # less the umask


class OutputRules(Protocol):
    """What a writer knows about the file that it would replace."""

    def why_irreplaceable(self, existing: Path) -> str:
        """Return why a file must stay whatever the user has agreed to, as in `is a profile`; or nothing."""

    def is_earlier_output(self, existing: Path, draft: Path) -> bool:
        """Return whether heapglass wrote a file, as an output of the same kind as the draft."""


class Edit:
    """An output that was made from the file which it replaces, and keeps all that is the user's in it."""

    def why_irreplaceable(self, existing: Path) -> str:
        return ""

    def is_earlier_output(self, existing: Path, draft: Path) -> bool:
        return True


class ChangedMeanwhile(UsageError):
    """Another process wrote the file while its replacement was being written."""


class _FileIdentity(NamedTuple):
    """What tells a file from the one that had its name a moment ago."""

    inode: int
    size: int
    modified: int


_agreed: dict[Path, _FileIdentity | None] = {}


def agree_to_replace(target: Path) -> None:
    """Note that the user has confirmed in a dialog that this file, as it is now, may go."""
    _agreed[target.resolve()] = _version(target)


def is_free(target: Path) -> bool:
    """Return whether writing there loses nothing: it is missing, empty, a device or a pipe."""
    try:
        status = target.stat()
        if stat.S_ISDIR(status.st_mode):
            return not any(target.iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:
        return False
    return not (stat.S_ISREG(status.st_mode) and status.st_size)


def refuse_if_irreplaceable(target: Path, output: OutputRules) -> None:
    """Raise `UsageError` if there is a file that this output can never replace."""
    if is_free(target) or not os.path.isfile(target):  # noqa: PTH113 (Path.is_file raises if a name is too long.)
        return
    if why := output.why_irreplaceable(target):
        raise UsageError(f"{target} {why}. Choose another name.")
    if not os.access(target, os.W_OK):
        raise UsageError(f"{target} is read-only. Choose another name.")


@contextmanager
def replacing(target: Path, output: OutputRules, *, private: bool = False) -> Iterator[Path]:
    """Yield a path to write to, which becomes `target` if all goes well. A `private` file is for its owner alone."""
    try:
        if target.exists() and not target.is_file() and not target.is_dir():
            yield target  # A device or a pipe is written to, never replaced.
            return
        final = target.resolve()
        version = _version(final)
        refuse_if_irreplaceable(target, output)
        with draft_for(final, PRIVATE_FILE if private else _ORDINARY_FILE) as draft:
            yield draft
            with _locked(final.parent):
                if _version(final) != version:
                    raise ChangedMeanwhile(f"{target} was changed by another program meanwhile, and stays as it is.")
                if final.is_file():
                    _refuse_unless_superseded(target, draft, output)
                    if not private:
                        shutil.copymode(final, draft)
                draft.replace(final)
    except OSError as error:
        raise UsageError(f"{target} cannot be written: {cause_of(error)}.") from error


def _refuse_unless_superseded(target: Path, draft: Path, output: OutputRules) -> None:
    is_agreed = _agreed.pop(target.resolve(), None) == _version(target)
    if not (is_agreed or is_free(target) or output.is_earlier_output(target, draft)):
        raise UsageError(f"{target} exists, and is no earlier output of this kind. Choose another name, or delete it.")


def _version(path: Path) -> _FileIdentity | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return _FileIdentity(inode=status.st_ino, size=status.st_size, modified=status.st_mtime_ns)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Keep another heapglass from renaming a file between the last look at it and its replacement."""
    if sys.platform == "win32" or not os.access(folder, os.R_OK):
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # This file system has no locks.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
