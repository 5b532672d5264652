"""Open each of the runs that some files and folders hold, where other commands open only the first.

A folder, an archive, a saved run and a pipe are each opened alone. Files that are named together are first opened
together, since only their runtime's linker knows which are of one execution. If that shows several runs, each is opened
again with its own files, so that no run's figures depend on what else was named. A census that was added to a run is
part of that run, and no run of its own.
"""

import argparse
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from viewer.cli.opening import opened
from viewer.data.analysis.executions import files_of_executions
from viewer.data.analysis.losses import uncovered_files
from viewer.data.analysis.metadata import metadata
from viewer.data.comparing.added_censuses import Joined, is_added_to, joined
from viewer.data.errors import ProfileError, Unreadable
from viewer.data.importers.process import PROCESS
from viewer.data.loading.detect import detect_or_none
from viewer.data.loading.run_folders import added_last, as_recorded, likely_runs, profiles_under, runs_in
from viewer.data.loading.saved_archive import is_saved
from viewer.data.reading import archives, damage
from viewer.data.run import Run
from viewer.data.saved.origin import origin
from viewer.data.writing.temporary import scratch_folder


class NamedRun(NamedTuple):
    """A run that was named, or that lies in something named."""

    name: str  # its first file
    run: Run | None  # None if it cannot be read
    error: str = ""
    found_in: str | None = None  # the named folder, archive or saved file that holds it
    #: A temporary folder in the paths of `run`, and the name by which the user knows it.
    unpacked: tuple[str, str] = ("", "")

    def shown(self, text: str) -> str:
        """Return a path or message of the run without the temporary folder."""
        return text.replace(*self.unpacked)


def every_run(paths: Sequence[str], arguments: argparse.Namespace, keep_open: ExitStack) -> Iterator[NamedRun]:
    """Yield each run once. It stays open until `keep_open` ends, unless the caller closes it sooner."""
    opener, seen = _Opener(arguments, keep_open), set[frozenset[Path]]()
    paths = as_recorded(paths)
    loose_files = [Path(path) for path in added_last(paths) if _is_loose_file(path)]
    for path in dict.fromkeys(paths):
        if not _is_loose_file(path):
            runs = opener.runs_inside(path)
        elif loose_files:
            runs, loose_files = opener.runs_of(loose_files), []
        else:
            continue
        for named in runs:
            own_paths = metadata(named.run).paths if named.run else [named.name]
            if (files := frozenset(Path(own).resolve() for own in own_paths)) not in seen:
                seen.add(files)
                yield named


def _is_loose_file(name: str) -> bool:
    path = Path(name)
    with suppress(OSError):  # Opening it says why.
        return name != "-" and path.is_file() and not is_saved(path) and not archives.is_archive(path)
    return False


class _Opener:
    """Opens runs with the user's options."""

    def __init__(self, arguments: argparse.Namespace, keep_open: ExitStack) -> None:
        self._arguments, self._keep_open = arguments, keep_open

    def runs_inside(self, name: str) -> Iterator[NamedRun]:
        """Yield the runs of a folder, a saved file, an archive or a pipe."""
        path = Path(name)
        if name == "-":
            runs = iter([self._open([name])])
        elif profiles := list(profiles_under(path)):
            runs = self._runs_in_folders(profiles)
        elif is_saved(path) or is_saved(path.parent):
            runs = (named for saved in runs_in([name]) for named in self._runs_saved_as(saved))
        else:
            runs = self._runs_in_archive(path)
        return (named._replace(found_in=name) for named in runs)

    def runs_of(self, files: list[Path], folder: Path | None = None) -> Iterator[NamedRun]:
        """Yield runs until each of the files is in one. The first is that of the `folder`, if they are all it holds."""
        waiting, covered = deque([files]), set[Path]()
        while waiting:
            if not (group := [file for file in waiting.popleft() if file.resolve() not in covered]):
                continue
            named = self._open([str(folder)] if folder else list(map(str, group)))
            parts = _separate_runs(named.run, group) if named.run else []
            in_parts = {file for part in parts for file in part}
            rest, folder = [file for file in group if file not in in_parts], None
            if len(group) == 1:
                rest = []
            added = self._added_to(named.run, rest) if len(parts) == 1 else []
            if added:
                rest = [file for file in rest if file not in added]
                parts = [parts[0] + added]
            if len(group) == 1 or (len(parts) == 1 and not (rest and _takes_from_another_run(named.run))):
                covered.update(map(Path.resolve, _own_files(named.run) + added))
                yield named
            elif named.run:
                named.run.close()
                waiting += parts
            waiting += likely_runs(rest) if parts else [[file] for file in rest]

    def _added_to(self, run: Run | None, others: list[Path]) -> list[Path]:
        """Return those of the files that are of executions which only add a census to the run."""
        if run is None or not _takes_from_another_run(run):
            return []
        added = []
        for group in likely_runs(others):
            if other := self._open(list(map(str, group))).run:
                with other:
                    own = set(map(Path.resolve, _own_files(other))) if is_added_to(joined(run), other) else set()
                added += [file for file in others if file.resolve() in own]
        return list(dict.fromkeys(added))

    def _open(self, paths: list[str]) -> NamedRun:
        try:
            run = self._keep_open.enter_context(opened(paths, self._arguments, in_memory=True))
        except ProfileError as error:
            return NamedRun(name=paths[0], run=None, error=str(error))
        return NamedRun(name=str(next(iter(_own_files(run)), paths[0])), run=run)

    def _runs_in_folders(self, profiles: list[Path]) -> Iterator[NamedRun]:
        for folder, files in groupby(profiles, key=lambda path: path.parent):
            yield from self.runs_of(list(files), folder)

    def _runs_saved_as(self, name: str) -> list[NamedRun]:
        """Return a saved run, and the runs of those of its files that it does not cover."""
        named = self._open([name])
        if named.run is None:
            return [named]
        # The run's own verdict tells of these.
        damaged = {Path(path).name for path, _, text in metadata(named.run).problems if damage.is_of_a_member(text)}
        if not (others := [Path(path) for path in uncovered_files(named.run) if Path(path).name not in damaged]):
            return [named]
        first = origin(named.run).files[0]
        unpacked = str(Path(first.state.path).parent), str(Path(first.shown).parent)
        separate = _not_added_to(joined(named.run), self.runs_of(others))
        return [named, *(_renamed(other, unpacked) for other in separate)]

    def _runs_in_archive(self, archive: Path) -> Iterator[NamedRun]:
        """Yield what the path opens, and if it is an archive, the runs of its other members."""
        named = self._open([str(archive)])
        covered = _own_files(named.run)
        whole = named.run and joined(named.run)  # The caller may close the run.
        yield named
        if not (whole and covered and archive.is_file() and archives.is_archive(archive)):
            return
        folder = Path(self._keep_open.enter_context(scratch_folder()))
        members: list[Path] = []
        with suppress(Unreadable):  # Opening the archive has told of any damage.
            members += archives.extract(archive, folder, report=lambda _: None).values()
        for member in members:
            if archive / member.relative_to(folder) in covered:
                member.unlink(missing_ok=True)
        for other in _not_added_to(whole, self._runs_in_folders(list(profiles_under(folder)))):
            yield _renamed(other, (str(folder), str(archive)))


def _not_added_to(whole: Joined, others: Iterator[NamedRun]) -> Iterator[NamedRun]:
    return (other for other in others if not (other.run and is_added_to(whole, other.run)))


def _renamed(named: NamedRun, unpacked: tuple[str, str]) -> NamedRun:
    named = named._replace(unpacked=unpacked)
    return named._replace(name=named.shown(named.name), error=named.shown(named.error))


def _own_files(run: Run | None) -> list[Path]:
    """Return the files of a run, without those of other runs from which it takes only a census."""
    if run is None:
        return []
    uncovered = uncovered_files(run)
    as_shown = {file.shown for file in origin(run).files if file.state.path in uncovered}
    return [Path(path) for path in metadata(run).paths if path not in uncovered and path not in as_shown]


def _takes_from_another_run(run: Run | None) -> bool:
    return run is not None and len(_own_files(run)) < len(metadata(run).paths)


def _separate_runs(run: Run, files: list[Path]) -> list[list[Path]]:
    """Return those of the files that the run covers, in groups that have no execution in common."""
    own = set(map(Path.resolve, _own_files(run)))
    files = [file for file in files if file.resolve() in own]
    if not files:
        return []
    # Snapshots take nothing from each other, and a folder may have those of a thousand processes.
    if len(files_of_executions(run)) < 2 or all((known := detect_or_none(file)) and known.snapshot for file in files):
        return [files]
    group_of: dict[Path, set[Path]] = {}
    for paths in files_of_executions(run).values():
        resolved = {Path(path).resolve() for path in paths}
        joined = resolved.union(*(group_of.get(path, ()) for path in resolved))
        group_of |= dict.fromkeys(joined, joined)
    groups = defaultdict(list)
    for file in files:
        # The process file is found again beside the profiles that it is of.
        if not ((known := detect_or_none(file)) and known.runtime is PROCESS):
            groups[id(group_of[file.resolve()])].append(file)
    return list(groups.values()) if len(groups) > 1 else [files]
