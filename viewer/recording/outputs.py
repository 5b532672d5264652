"""The files that a runtime writes while it is recorded: private from the start, and never in place of the user's."""

import itertools
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from viewer.complaints import complain
from viewer.data.errors import UsageError, cause_of
from viewer.data.writing.replacing import PRIVATE_FILE, is_free
from viewer.recording.recorder import Launch

_NEVER_WRITTEN = 0  # as a file's time of change


@contextmanager
def private_outputs(launch: Launch) -> Iterator[None]:
    """Create the outputs for their owner alone. A umask would do so too, but also for the program's own files."""
    for output in launch.outputs:
        if not is_free(output):
            raise UsageError(f"{output} exists, and `record` replaces no file. Name another folder with -o.")
        try:
            _create_private(output)
        except OSError as error:
            raise UsageError(f"{output} cannot be written: {cause_of(error)}.") from error
    try:
        yield
    finally:
        for output in launch.outputs:
            with suppress(OSError):  # The program may have removed it.
                if _was_written(output):
                    output.chmod(PRIVATE_FILE)  # A runtime may have made the file anew.
                else:
                    output.unlink()


@contextmanager
def moving_cwd_outputs(launch: Launch) -> Iterator[None]:
    """Move the files that the runtime writes to the working folder, and put back what stood there before."""
    with ExitStack() as afterwards:
        for path, target in launch.cwd_outputs.items():
            if path.resolve() == target.resolve():
                continue
            _put_back(path)  # A recording that was killed could not.
            if path.is_file() and is_free(path) and not _was_written(path):
                path.unlink()  # It also left this.
            if os.path.lexists(path):
                path.rename(_aside(path))
            afterwards.callback(_put_back, path)
            with suppress(OSError):  # The runtime cannot write there either, and will say so if it tries.
                _create_private(path)
                afterwards.callback(_collect, path, target, path.stat().st_ino)
        yield


def _create_private(path: Path) -> None:
    path.touch(PRIVATE_FILE)
    os.utime(path, (_NEVER_WRITTEN, _NEVER_WRITTEN))


def _was_written(path: Path) -> bool:
    return path.stat().st_mtime != _NEVER_WRITTEN


def _collect(path: Path, target: Path, inode: int) -> None:
    if not path.exists() or path.stat().st_ino != inode:  # Another recording has put the user's file back.
        return
    if _was_written(path):
        shutil.move(path, target)
    else:
        path.unlink()


def _aside(path: Path) -> Path:
    return path.with_name(f".{path.name}.heapglass")


def _put_back(path: Path) -> None:
    """Give a file that was set aside its name again. One that has taken that name gets another."""
    if not os.path.lexists(_aside(path)):
        return
    if not is_free(path):
        names = (path.with_name(f"interrupted-{number}-{path.name}") for number in itertools.count(1))
        moved = path.rename(next(filter(is_free, names)))
        complain(f"An interrupted recording had set your {path} aside. It is put back, and the later one is {moved}.")
    _aside(path).replace(path)
