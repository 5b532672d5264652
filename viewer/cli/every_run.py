"""Open each of the runs that some files and folders hold, where other commands open only the first."""

import argparse
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from viewer.cli.opening import opened
from viewer.data.analysis.losses import uncovered_files
from viewer.data.analysis.metadata import metadata
from viewer.data.errors import ProfileError, Unreadable
from viewer.data.loading.detect import detect_or_none
from viewer.data.loading.run_folders import by_stem, is_folder_of_runs, profiles_under, runs_in
from viewer.data.reading import archives
from viewer.data.run import Run
from viewer.data.saved.archive import is_saved
from viewer.data.saved.origin import origin


class NamedRun(NamedTuple):
    name: str  # its first file
    run: Run | None  # None if it cannot be read
    error: str = ""


def every_run(paths: Sequence[str], arguments: argparse.Namespace, keep_open: ExitStack) -> list[NamedRun]:
    """Return the run of all the paths together, then those of the files that it does not cover."""
    saved = [path for path in paths if is_saved(Path(path))]
    paths = [path for path in paths if path not in saved]
    runs: list[NamedRun] = []
    folders = [Path(path) for path in paths if Path(path).is_dir()]
    waiting = [[path for path in paths if not is_folder_of_runs(Path(path))]]
    waiting += [[path] for path in runs_in(saved)]
    waiting += [files for folder in folders for files in by_stem(profiles_under(folder))]
    covered: set[Path] = set()
    known_as: dict[str, str] = {}  # files that were unpacked into a temporary folder
    for files in waiting:  # It grows as runs turn out to hold others.
        if not (files := [path for path in files if Path(path).resolve() not in covered]):
            continue
        try:
            run = keep_open.enter_context(opened(files, arguments, in_memory=True))
        except ProfileError as error:
            runs.append(NamedRun(files[0], None, str(error)))
            covered.update(Path(path).resolve() for path in files)
            continue
        about, uncovered = metadata(run), uncovered_files(run)
        others = [path for path, is_another_run in uncovered.items() if is_another_run]
        known_as |= {file.state.path: file.shown for file in origin(run).files if file.state.path in others}
        own = [path for path in about.paths if path not in others]
        unreadable = [problem for problem in about.problems if uncovered.get(problem[0]) is False]
        runs.append(NamedRun(known_as.get(own[0], own[0]), run))
        runs += [NamedRun(path, None, f"{path}: {message}") for path, _, message in unreadable]
        covered.update(Path(path).resolve() for path in (*own, *(path for path, *_ in unreadable)))
        waiting += by_stem(map(Path, others))
    for archive in (Path(path) for path in paths if Path(path).is_file() and archives.is_archive(Path(path))):
        runs += _other_runs_in(archive, covered, arguments, keep_open)
    return runs


def _other_runs_in(
    archive: Path, covered: set[Path], arguments: argparse.Namespace, keep_open: ExitStack
) -> list[NamedRun]:
    """Return the runs of an archive's members that are not `covered`, where a member is known as `run.zip/NAME`."""
    folder, members = Path(keep_open.enter_context(tempfile.TemporaryDirectory(prefix="heapglass-"))), list[Path]()
    with suppress(Unreadable):  # Opening the archive has said why, and has told of any damage.
        members += archives.extract(archive, folder, report=lambda _: None).values()
    others = (m for m in members if (archive / m.relative_to(folder)).resolve() not in covered and detect_or_none(m))
    return [
        named._replace(name=str(archive / Path(named.name).relative_to(folder)))
        for files in by_stem(others)
        for named in every_run(files, arguments, keep_open)
    ]
