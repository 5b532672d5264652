"""The source files that a run names: finding them, and keeping copies that outlast the next edit."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace

from viewer.data.model.origin import FileState, Origin
from viewer.data.model.process import SUFFIX as PROCESS_SUFFIX
from viewer.data.reading.source_code import find_in, folders_near, kept_path, text_of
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


def find_original(origin: Origin, name: str, search: Search) -> Path | None:
    """Return the file itself, from the search's roots or from near the profile."""
    near = Path(origin.investigation.archive if origin.investigation else origin.files[0].shown).absolute().parent
    return (search.locate or find_in)(name, [*search.roots, *folders_near(near)])


def real_file_name(origin: Origin, name: str, search: Search) -> str:
    """Return `Shop.java` for `shop/Sessions.java`, if that class is declared there, or was when the run was saved."""
    if origin.investigation and name in origin.investigation.file_names:
        return origin.investigation.file_names[name]
    path = find_original(origin, name, search)
    return path.name if path else PurePosixPath(name).name


def file_names_to_keep(origin: Origin, names: Iterable[str], search: Search) -> dict[str, str]:
    """Return the real names of those source files that are not called what a runtime's classes suggest."""
    if not search.locate:
        return {}
    real_names = {name: real_file_name(origin, name, search) for name in names}
    return {name: real for name, real in real_names.items() if real != PurePosixPath(name).name}


def find_source(origin: Origin, name: str, search: Search) -> SourceFile | None:
    """Return the copy of a file that was kept with the run, or else the file itself."""
    folders = [Path(origin.files[0].state.path).parent]
    if saved := origin.investigation:
        folders += _recordings_beside(origin, Path(saved.archive), saved.name)
    if copy := next(filter(text_of, (folder / kept_path(name) for folder in folders)), None):
        return SourceFile(copy, is_kept=True)
    path = find_original(origin, name, search)
    return SourceFile(path, is_kept=False) if path else None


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


def sources_to_keep(origin: Origin, names: Iterable[str], search: Search) -> dict[str, FileState]:
    """Return those of these source files that can be found, by their paths in a run's folder."""
    kept = dict(origin.investigation.sources) if origin.investigation else {}
    for name in names:
        if kept_path(name) not in kept and (source := find_source(origin, name, search)):
            kept[kept_path(name)] = FileState.of(source.path)
    return kept


def copy_sources(sources: dict[str, FileState], folder: Path) -> None:
    """Copy them with their times of change, which tell whether they were edited after the run."""
    for path, state in sources.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(state.path, folder / path)
