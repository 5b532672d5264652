"""The import, from start to finish: find the files, read each, link them, and write the tables."""

import errno
import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from viewer.data import kernels
from viewer.data.errors import ProfileError, cause_of
from viewer.data.importers import process, runtime_named
from viewer.data.loading import origins
from viewer.data.loading.assume import apply_assumptions
from viewer.data.loading.executions import write_executions
from viewer.data.loading.files import Input, as_named, find_inputs
from viewer.data.loading.owners.table import write_owners
from viewer.data.loading.read import link_by_process, read_inputs
from viewer.data.loading.tables import write_tables
from viewer.data.model.preview import Preview
from viewer.data.model.recording import Recording
from viewer.data.model.runtime import Runtime
from viewer.data.model.store import Store
from viewer.data.reading.text import path_text
from viewer.data.reading.unpack import likely_size
from viewer.data.run import Run
from viewer.data.run_database import DEFAULT_MEMORY_LIMIT, RunDatabase, connect
from viewer.data.writing.temporary import private_folder

Progress = Callable[[float], None]
Warn = Callable[[str], None]
_SHARE_OF_READING = 0.9  # of the progress bar
_SMALL = 2_000_000  # bytes of input
_SHARE_IN_MEMORY = 0.2  # of the memory limit; the tables of larger files would spill, which is slower than a file


@dataclass(frozen=True)
class Options:
    """What the user can ask of an import."""

    siblings: bool = True
    word_size: int | None = None
    clock_mhz: float | None = None
    memory_limit: int = DEFAULT_MEMORY_LIMIT
    following: bool = False  # the program still runs, so an unfinished end is no problem
    own: Sequence[str] | None = None  # corrects what is taken as own code; None keeps a saved file's correction

    def __post_init__(self) -> None:
        for name in ("word_size", "clock_mhz", "memory_limit"):
            value = getattr(self, name)
            if value is not None and not value > 0:
                raise ValueError(f"{name} must be positive, not {value}")


def load(
    *paths: str | os.PathLike[str],
    siblings: bool = True,
    word_size: int | None = None,
    clock_mhz: float | None = None,
    memory_limit: int = DEFAULT_MEMORY_LIMIT,
) -> Run:
    """Import files or folders as one run. Raises `ProfileError` if nothing could be read."""
    return open_run([os.fspath(path) for path in paths], Options(siblings, word_size, clock_mhz, memory_limit))


def open_run(
    paths: Sequence[str],
    options: Options,
    progress: Progress = lambda _: None,
    *,
    in_memory: bool = False,
    warn: Warn = lambda _: None,
) -> Run:
    """Import in this process. `progress` hears the share that is done, and `warn` of a long wait before it starts.

    A run `in_memory` is spared writing its database and reading it back. It is not read-only, so it must not meet a
    user's SQL, and it has no file to copy for the window. Files too large for that get a database on disk anyway.
    """
    folder = new_folder()
    try:
        database = import_into(folder, paths, options, progress, in_memory=in_memory, warn=warn)
        return Run(RunDatabase(folder, options.memory_limit, database), runtime_named)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def new_folder() -> Path:
    try:
        return private_folder()
    except OSError as error:
        raise ProfileError(
            f"No temporary folder can be made: {cause_of(error)}. Set TMPDIR to another place."
        ) from error


def import_into(
    folder: Path,
    paths: Sequence[str],
    options: Options,
    progress: Progress,
    preview: Preview | None = None,
    *,
    in_memory: bool = False,
    warn: Warn = lambda _: None,
) -> duckdb.DuckDBPyConnection | None:
    """Write the run's database into a folder, or return it if it is kept `in_memory`.

    The first file that is recognised decides the runtime.
    """
    if not paths:
        raise ProfileError("No file was named.")
    try:
        inputs = find_inputs(paths, folder, siblings=options.siblings)
        inputs.sort(key=_is_process_file)  # It comes last, since the runtime's own files know better.
        runtime = next((given.format.runtime for given in inputs if given.format), None)
        if runtime is None:
            raise _nothing_readable(inputs)
        size = sum(path.stat().st_size for given in inputs if given.format for path in given.parts)
        if _is_slow_without_compiler(inputs):
            warn(kernels.LONG_WAIT)
        in_memory = in_memory and size < _SHARE_IN_MEMORY * options.memory_limit
        database = connect(folder, options.memory_limit, read_only=False, in_memory=in_memory, is_small=size < _SMALL)
        with closing(Store(folder, database.cursor() if in_memory else database, preview)) as store:
            advance = _meter(size, progress)
            files = [origins.file_states(given, inputs) for given in inputs]
            read = read_inputs(inputs, runtime, store, advance)
            recordings = [recording for processes in read for recording in processes.values()]
            if all(given.error for given in inputs if given.named):
                raise _nothing_readable(inputs)
            _link(runtime, inputs, read)
            _name_by_archive(recordings, inputs)
            write_tables(store, runtime, recordings, following=options.following)
            write_executions(store, recordings)
            assumptions = origins.assumptions_for(inputs, options.word_size, options.clock_mhz, options.own)
            apply_assumptions(store, assumptions.word_size, assumptions.clock_mhz)
            write_owners(store, runtime.vocabulary, assumptions.own)
            firsts = [next(iter(processes.values())) for processes in read]
            store.add("origin", text=origins.origin_of(inputs, files, firsts, assumptions).as_text())
            store.commit(in_memory=in_memory)
        progress(1.0)
        return database if in_memory else None
    except (MemoryError, duckdb.OutOfMemoryException) as error:
        raise ProfileError(f"{paths[0]}: there is not enough memory to open it. Try another --memory-limit.") from error
    except (OSError, duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        full = getattr(error, "errno", None) == errno.ENOSPC or "No space left" in str(error)
        cause = "the disk is full" if full else str(error)
        raise ProfileError(
            f"{paths[0]}: it cannot be imported into {folder.parent}: {cause}. Free some space, or set TMPDIR."
        ) from error


def _is_slow_without_compiler(inputs: list[Input]) -> bool:
    parts = (path for given in inputs if given.format and given.format.has_kernel for path in given.parts)
    return sum(map(likely_size, parts)) > kernels.LARGE_FILE_BYTES and not kernels.all_compiled()


def _is_process_file(given: Input) -> bool:
    return given.format is process.FORMAT


def _link(runtime: Runtime, inputs: list[Input], read: list[dict[str, Recording[Any]]]) -> None:
    profiles, process_files = [], list[Recording[Any]]()
    for given, processes in zip(inputs, read, strict=True):
        readable = {name: recording for name, recording in processes.items() if recording.sources}
        if _is_process_file(given):
            process_files += readable.values()
        else:
            profiles.append(readable)
    link_by_process(runtime.linker.link, profiles)
    recordings = [recording for processes in profiles for recording in processes.values()]
    process.join(process_files, recordings)
    for file in process_files:
        if file.sources:  # One of another execution has been left out.
            runtime.linker.link_process(file.evidence, recordings)


def _name_by_archive(recordings: list[Recording], inputs: list[Input]) -> None:
    """Take the temporary folders of archives out of all that the user sees."""
    if not any(given.archive for given in inputs):
        return
    shown = partial(as_named, inputs=list({given.archive: given for given in inputs}.values()))
    for recording in recordings:
        recording.sources = [(shown(path), name) for path, name in recording.sources]
        recording.notes = [shown(note) for note in recording.notes]
        recording.problems = {shown(message): problem for message, problem in recording.problems.items()}
        for problem in recording.problems.values():
            problem.path = shown(problem.path)
        for series in recording.series:
            series.path = shown(series.path)


def _meter(total: int, progress: Progress) -> Callable[[int], None]:
    """Return a function that hears of bytes read, and reports their share of all inputs."""
    done = 0

    def advance(size: int) -> None:
        nonlocal done
        done += size
        progress(_SHARE_OF_READING * min(done / max(total, 1), 1))

    return advance


def _nothing_readable(inputs: list[Input]) -> ProfileError:
    causes = "\n".join(f"{path_text(given.shown)}: {given.error}" for given in inputs if given.named)
    return ProfileError(as_named(causes, inputs))
