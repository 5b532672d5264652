"""Find the separate runs that folders hold, as `record --vary` leaves them."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from viewer.data.loading.detect import detect_or_none
from viewer.data.loading.saved_archive import is_saved, run_paths, saved_set
from viewer.data.model.process import SUFFIX
from viewer.data.reading.source_code import KEPT_SOURCES


def profiles_under(folder: Path) -> Iterator[Path]:
    """Return the profiles of a folder and of the folders in it."""
    try:
        entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    except OSError:  # Opening the folder says why.
        return
    yield from filter(detect_or_none, entries)
    for entry in entries:
        if entry.is_dir() and not entry.is_symlink():
            yield from profiles_under(entry)


def holds_profiles(folder: Path) -> bool:
    """Return whether a folder has a profile of its own, or is one that `record --vary` has filled."""
    return any(map(detect_or_none, folder.iterdir())) or any(folder.glob(f"*/*{SUFFIX}"))


def is_folder_of_runs(path: Path) -> bool:
    """Return whether it is a folder whose profiles all lie in other folders."""
    first = next(profiles_under(path), None) if os.path.isdir(path) else None  # noqa: PTH112
    return first is not None and first.parent != path


def by_stem(paths: Iterable[Path]) -> list[list[str]]:
    def stem(path: Path) -> tuple[Path, str]:
        return path.parent, path.name.split(".")[0]

    return [list(map(str, group)) for _, group in groupby(sorted(paths, key=stem), key=stem)]


def as_recorded(paths: Sequence[str]) -> list[str]:
    """Return what a shell makes of a recording's `FOLDER/*` as the folder would open, and other paths as they are."""
    kept_sources = {Path(path).with_name(KEPT_SOURCES) for path in paths if Path(path).suffix == SUFFIX}
    if not kept_sources:
        return list(paths)
    return added_last([path for path in paths if Path(path) not in kept_sources])


def added_last(paths: Sequence[str]) -> list[str]:
    """Return the paths with `app-retainer.hp` after `app.hp`. A shell sorts it first, and the first leads a run."""
    stems = {(path.parent, path.stem) for path in map(Path, paths)}

    def is_added(name: str) -> bool:
        path = Path(name)
        return any((path.parent, path.name[:at]) in stems for at, sign in enumerate(path.name) if at and sign == "-")

    return sorted(paths, key=is_added)


def likely_runs(files: Iterable[Path]) -> list[list[Path]]:
    """Return files in groups that may each be one run: a runtime's snapshots and its logs, or else a stem.

    Process files come last, since each is found beside the profiles of its execution.
    """
    formats = {file: detect_or_none(file) for file in files}
    with_snapshots = {known.runtime for known in formats.values() if known and known.snapshot}
    groups: dict[object, list[Path]] = defaultdict(list)
    for file, known in sorted(formats.items(), key=lambda item: item[0].name.endswith(SUFFIX)):
        if known and known.runtime in with_snapshots:
            groups[known.runtime].append(file)
        else:
            groups[known and known.runtime, file.parent, file.name.split(".")[0]].append(file)
    return list(groups.values())


def _run_folders(folder: Path) -> list[Path]:
    """Return the folders under it that hold a run, and those directly in it that ought to."""
    with_profiles = {profile.parent for profile in profiles_under(folder)}
    on_the_way = with_profiles | {parent for own in with_profiles for parent in own.parents}
    without = {
        entry for entry in folder.iterdir() if entry.is_dir() and entry not in on_the_way and entry.name[0] != "."
    }
    return sorted(with_profiles | without)


def runs_in(paths: Sequence[str]) -> list[str]:
    """Return a path for each run that these hold. A lone folder of files holds a run for each stem."""
    runs: list[str] = []
    for path in paths:
        if listing := saved_set([path]):
            runs += run_paths(path, listing)
        elif is_folder_of_runs(Path(path)):
            runs += map(str, _run_folders(Path(path)))
        elif len(paths) == 1 and os.path.isdir(path):  # noqa: PTH112
            runs += [files[0] for files in by_stem(profiles_under(Path(path)))] or [path]
        else:
            runs.append(path)
    return runs


def are_several_runs(paths: Sequence[str]) -> bool:
    """Return whether paths that are given together are runs to compare, and not the files of one run."""
    folders = [path for path in map(Path, paths) if path.is_dir()]
    has_namesakes = len({Path(path).name for path in paths}) < len(set(paths))
    has_saved_runs = sum(map(is_saved, map(Path, paths))) > 1 or bool(saved_set(list(paths)))
    return len(folders) > 1 or has_saved_runs or has_namesakes or any(map(is_folder_of_runs, folders))
