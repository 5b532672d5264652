"""The import, from start to finish."""

import errno
import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import duckdb

from viewer.data.database import DEFAULT_MEMORY_LIMIT
from viewer.data.errors import ProfileError, Unreadable, cause_of
from viewer.data.loading.files import Input, find_inputs
from viewer.data.loading.finish import write_tables
from viewer.data.loading.options import Options
from viewer.data.model.formats import Runtime
from viewer.data.model.recording import Recording
from viewer.data.model.store import Store
from viewer.data.reading.source import Source
from viewer.data.reading.text import path_text
from viewer.data.run import Run

Progress = Callable[[float], None]
_SHARE_OF_READING = 0.9


def load(
    *paths: str | os.PathLike[str],
    siblings: bool = True,
    word_size: int | None = None,
    clock_mhz: float | None = None,
    memory_limit: int = DEFAULT_MEMORY_LIMIT,
) -> Run:
    """Import files or folders as one run. Raises `ProfileError` if nothing could be read."""
    return open_run([os.fspath(path) for path in paths], Options(siblings, word_size, clock_mhz, memory_limit))


def open_run(paths: Sequence[str], options: Options, progress: Progress = lambda _: None) -> Run:
    folder = new_folder()
    try:
        import_into(folder, paths, options, progress)
        return Run(folder, options.memory_limit)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def new_folder() -> Path:
    try:
        return Path(tempfile.mkdtemp(prefix="heapglass-"))
    except OSError as error:
        raise ProfileError(
            f"No temporary folder can be made: {cause_of(error)}. Set TMPDIR to another place."
        ) from error


def import_into(folder: Path, paths: Sequence[str], options: Options, progress: Progress) -> None:
    if not paths:
        raise ProfileError("No file was named.")
    try:
        inputs = find_inputs(paths, folder, siblings=options.siblings)
        runtime = next((given.format.runtime for given in inputs if given.format), None)
        if runtime is None:
            raise _refusal(inputs)
        with closing(Store(folder, options.memory_limit)) as store:
            advance = _meter(inputs, progress)
            recordings = [_read(given, runtime, store, advance) for given in inputs]
            if all(given.refusal for given in inputs if given.named):
                raise _refusal(inputs)
            runtime.link([recording for recording in recordings if recording.sources])
            write_tables(store, runtime, recordings, options)
            store.commit()
        progress(1.0)
    except (MemoryError, duckdb.OutOfMemoryException) as error:
        raise ProfileError(f"{paths[0]}: there is not enough memory to open it. Try another --memory-limit.") from error
    except (OSError, duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        full = getattr(error, "errno", None) == errno.ENOSPC or "No space left" in str(error)
        cause = "the disk is full" if full else str(error)
        raise ProfileError(
            f"{paths[0]}: it cannot be imported into {folder.parent}: {cause}. Free some space, or set TMPDIR."
        ) from error


def _read(given: Input, runtime: Runtime, store: Store, advance: Callable[[int], None]) -> Recording:
    recording = Recording(store, path_text(given.shown), named=given.named)
    recording.notes += given.notes
    if given.format and given.format.runtime is not runtime:
        given.refusal = f"it comes from {given.format.runtime.name}, and this run from {runtime.name}."
    elif given.format:
        try:
            given.format.read(Source(given.parts, advance, recording.problem), recording)
            if not recording.sources:
                recording.add_source(given.format.name)
            for part in given.parts[1:]:
                recording.add_source(recording.sources[0][1], part)
            recording.sources = [(path_text(path), name) for path, name in recording.sources]
        except Unreadable as error:
            given.refusal = str(error)
        recording.flush()
    if given.refusal:
        recording.leave_out(given.refusal)
        if given.parts[0].is_file() and not given.parts[0].stat().st_size:
            for problem in recording.problems.values():
                problem.unfinished = True
    return recording


def _meter(inputs: list[Input], progress: Progress) -> Callable[[int], None]:
    total = sum(path.stat().st_size for given in inputs if given.format for path in given.parts) or 1
    done = 0

    def advance(size: int) -> None:
        nonlocal done
        done += size
        progress(_SHARE_OF_READING * min(done / total, 1))

    return advance


def _refusal(inputs: list[Input]) -> ProfileError:
    return ProfileError("\n".join(f"{path_text(given.shown)}: {given.refusal}" for given in inputs if given.named))
