"""Write a file whole or not at all, and never over a profile."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from viewer.data.analysis.metadata import metadata
from viewer.data.errors import UsageError, cause_of
from viewer.data.loading.detect import detect_or_none
from viewer.data.reading.archives import is_archive
from viewer.data.run import Run
from viewer.data.saved.archive import is_saved


def inputs_of(*runs: Run) -> list[str]:
    """Return the runs' files. Those that were left out count too, since they are the user's profiles."""
    return [row[0] for run in runs for row in metadata(run).sources + metadata(run).problems]


def _is_our_page(path: Path) -> bool:
    """A note in a report may quote a log, which makes the report no profile."""
    with path.open("rb") as file:
        return file.read(100).lstrip().startswith(b"<!DOCTYPE html>")


@contextmanager
def replacing(target: Path, inputs: Iterable[str], *, saved_file: bool = False) -> Iterator[Path]:
    """Yield a path to write to, which becomes `target` if all goes well. Only a `saved_file` may replace another."""
    draft = None
    try:
        if target.exists() and any(Path(path).exists() and target.samefile(path) for path in inputs):
            raise UsageError(f"{target} is one of the run's own files; choose another name.")
        if is_saved(target) and not saved_file:
            raise UsageError(f"{target} is a saved investigation, which would be lost; choose another name.")
        may_be_a_profile = target.is_file() and not is_saved(target) and not _is_our_page(target)
        if may_be_a_profile and (detect_or_none(target) or is_archive(target)):
            raise UsageError(f"{target} is a profile or an archive, which is never overwritten; choose another name.")
        if target.exists() and not target.is_file() and not target.is_dir():
            yield target  # A device or a pipe is written to, never replaced.
            return
        final = target.resolve()
        draft = final.with_name(f".heapglass-{os.getpid()}{final.suffix[:10]}")
        draft.touch()
        yield draft
        if final.is_file():
            shutil.copymode(final, draft)
        draft.replace(final)
    except OSError as error:
        raise UsageError(f"{target} cannot be written: {cause_of(error)}.") from error
    except duckdb.IOException as error:
        raise UsageError(f"{target} cannot be written: {error}") from error
    finally:
        if draft and os.path.lexists(draft):
            draft.unlink()
