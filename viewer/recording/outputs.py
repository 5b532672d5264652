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
def collecting_strays(launch: Launch) -> Iterator[None]:
    """Move the files that the runtime writes to the working folder, and put back what stood there before."""
    with ExitStack() as afterwards:
        for stray, target in launch.strays.items():
            if stray.resolve() == target.resolve():
                continue
            _put_back(stray)  # A recording that was killed could not.
            if stray.is_file() and is_free(stray) and not _was_written(stray):
                stray.unlink()  # It also left this.
            if os.path.lexists(stray):
                stray.rename(_aside(stray))
            afterwards.callback(_put_back, stray)
            with suppress(OSError):  # The runtime cannot write there either, and will say so if it tries.
                _create_private(stray)
                afterwards.callback(_collect, stray, target, stray.stat().st_ino)
        yield


def _create_private(path: Path) -> None:
    path.touch(PRIVATE_FILE)
    os.utime(path, (_NEVER_WRITTEN, _NEVER_WRITTEN))


def _was_written(path: Path) -> bool:
    return path.stat().st_mtime != _NEVER_WRITTEN


def _collect(stray: Path, target: Path, inode: int) -> None:
    if not stray.exists() or stray.stat().st_ino != inode:  # Another recording has put the user's file back.
        return
    if _was_written(stray):
        shutil.move(stray, target)
    else:
        stray.unlink()


def _aside(stray: Path) -> Path:
    return stray.with_name(f".{stray.name}.heapglass")


def _put_back(stray: Path) -> None:
    """Give a file that was set aside its name again. One that has taken that name gets another."""
    if not os.path.lexists(_aside(stray)):
        return
    if not is_free(stray):
        names = (stray.with_name(f"interrupted-{number}-{stray.name}") for number in itertools.count(1))
        moved = stray.rename(next(filter(is_free, names)))
        complain(f"An interrupted recording had set your {stray} aside. It is put back, and the later one is {moved}.")
    _aside(stray).replace(stray)
