"""The source files that a run names: finding them, and keeping copies that outlast the next edit."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace

from viewer.data.model.origin import FileState, Origin
from viewer.data.model.process import SUFFIX as PROCESS_SUFFIX
from viewer.data.reading.source_code import find_in, folders_holding, folders_near, kept_path, text_of
from viewer.data.reading.text import decode

_COPYING_SECONDS = 10  # Files that were copied together differ by a moment.


class Search(NamedTuple):
    """Where to look for sources before the profile's own surroundings, and how, if the runtime has a way of its own."""

    roots: Sequence[Path]
    locate: Callable[[str, Sequence[Path]], Path | None] | None


class SourceFile(NamedTuple):
    """A source file that a run names, as it was found."""

    path: Path
    is_kept: bool  # it is a copy that was made for this run

    def lines(self) -> list[str]:
        lines = decode(text_of(self.path) or b"").removesuffix("\n").split("\n")
        return [line.rstrip("\r").expandtabs() for line in lines]


class SourcesToKeep(NamedTuple):
    """The source files that can go with a run."""

    files: dict[str, FileState]  # by their paths in the run's folder
    file_names: dict[str, str]  # the real names of those that are not called what a runtime's classes suggest


def find_original(origin: Origin, name: str, search: Search) -> Path | None:
    """Return the file itself, from the search's roots or from near the profile."""
    near = Path(origin.investigation.archive if origin.investigation else origin.files[0].shown).absolute().parent
    return (search.locate or find_in)(name, [*search.roots, *folders_near(near)])


def real_file_name(origin: Origin, name: str, search: Search) -> str:
    """Return `Shop.java` for `shop/Sessions.java`, if that class is declared there, or was when the run was saved."""
    return _saved_file_name(origin, name) or (find_original(origin, name, search) or PurePosixPath(name)).name


def _saved_file_name(origin: Origin, name: str) -> str | None:
    return origin.investigation.file_names.get(name) if origin.investigation else None


def find_source(origin: Origin, name: str, search: Search) -> SourceFile | None:
    """Return the copy of a file that was kept with the run, or else the file itself."""
    if copy := _kept_copy(origin, name):
        return SourceFile(copy, is_kept=True)
    path = find_original(origin, name, search)
    return SourceFile(path, is_kept=False) if path else None


def file_to_edit(origin: Origin, name: str, search: Search, found: SourceFile) -> Path:
    """Return the file itself if it is at hand, since an edit belongs there and not in a kept copy."""
    original = find_original(origin, name, search) if found.is_kept else None
    return original or found.path


def _kept_copy(origin: Origin, name: str) -> Path | None:
    folders = [Path(origin.files[0].state.path).parent]
    if saved := origin.investigation:
        folders += _recordings_beside(origin, Path(saved.archive), saved.name)
    return next(filter(text_of, (folder / kept_path(name) for folder in folders)), None)


def _recordings_beside(origin: Origin, archive: Path, run_name: str) -> list[Path]:
    """Return the folders near a saved file in which its run was recorded, and which may have kept its sources."""
    first = origin.files[0].state
    name = Path(first.path).name
    candidates = [archive.parent, archive.parent / run_name]
    # Another recording of the program has files of the same names, and perhaps the sources after the fix.
    own = [folder for folder in candidates if replace(first, path=str(folder / name)).is_still_there()]
    has_a_recording = any(archive.parent.glob(f"*{PROCESS_SUFFIX}"))
    return own if has_a_recording else [*own, archive.parent]


def is_in_saved_file(origin: Origin, name: str) -> bool:
    """Return whether a source file came inside a saved run, whose author chose to share it."""
    return bool(origin.investigation and kept_path(name) in origin.investigation.sources)


def changed_since_run(origin: Origin, modified: float) -> bool:
    return modified > origin.files[0].state.modified + _COPYING_SECONDS


def sources_to_keep(origin: Origin, names: Iterable[str], search: Search) -> SourcesToKeep:
    """Return what can be found of these source files. Each is searched for once at most."""
    files = dict(origin.investigation.sources) if origin.investigation else {}
    file_names = {}
    for name in names:
        copy = _kept_copy(origin, name)
        # Only the original tells its real name, which may differ where the runtime locates its files.
        original = find_original(origin, name, search) if search.locate or not copy else None
        if kept_path(name) not in files and (path := copy or original):
            files[kept_path(name)] = FileState.of(path)
        real_name = _saved_file_name(origin, name) or (original.name if original else None)
        if search.locate and real_name and real_name != PurePosixPath(name).name:
            file_names[name] = real_name
    return SourcesToKeep(files, file_names)


def sources_under(top: Path, names: Sequence[str], search: Search) -> dict[str, FileState]:
    """Return the files that lie in one version anywhere under a folder, if the runtime can recognise them."""
    if not search.locate:
        return {}
    files, folders = {}, folders_holding({PurePosixPath(name).name for name in names}, top)
    for name in names:
        located = {search.locate(name, [folder]) for folder in folders.get(PurePosixPath(name).name, [])}
        if path := sole_version(filter(None, located)):
            files[kept_path(name)] = FileState.of(path)
    return files


def sole_version(copies: Iterable[Path]) -> Path | None:
    """Return one of these files, if they all have the same text."""
    paths = sorted(copies)
    return paths[0] if len({text_of(path) for path in paths}) == 1 else None


def copy_sources(sources: dict[str, FileState], folder: Path) -> None:
    """Copy them with their times of change, which tell whether they were edited after the run."""
    for path, state in sources.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(state.path, folder / path)
