"""Find the sources of a program that has just been recorded, wherever in its project they lie."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.names import parse_source
from viewer.data.analysis.source_names import own_source_names, source_names_to_keep
from viewer.data.analysis.sources import Search, sole_version, sources_to_keep, sources_under
from viewer.data.analysis.stacks.code import procedures, source_names
from viewer.data.model.origin import FileState
from viewer.data.reading.source_code import folders_holding, kept_path, text_of
from viewer.data.run import Run
from viewer.data.saved.origin import origin

_USUAL_SOURCE_FOLDERS = ("src", "app")
_BUILD_FOLDERS = ("dist-newstyle", ".stack-work")  # cabal and stack make them at a project's top.


class Definition(NamedTuple):
    """A procedure's name, and the line of its file on which it starts."""

    name: str
    line: int


class _Fit(NamedTuple):
    """The evidence that a file is the one that a run names. The greater is the better."""

    definitions: int  # that stand on their recorded lines
    neighbours: int  # other files of the run that lie in the same package


def project_sources(run: Run, working_folder: Path, executable: Path) -> dict[str, FileState]:
    """Return the files to keep with a run, by their paths in its folder."""
    vocabulary = metadata(run).vocabulary
    roots = [working_folder, executable.parent]
    roots += [root / name for root in roots for name in _USUAL_SOURCE_FOLDERS]
    search = Search(roots, vocabulary.locate_source)
    if not vocabulary.paths_start_at_package:
        near = sources_to_keep(origin(run), source_names_to_keep(run), search).files
        # A library's source that merely lies under this folder may be of any version.
        return sources_under(working_folder, own_source_names(run), search) | near
    names = source_names(run)  # Which are own depends on which are found.
    near = sources_to_keep(origin(run), names, search).files
    projects = [folder.parent for folder in executable.resolve().parents if folder.name in _BUILD_FOLDERS]
    return near | sources_in_packages([working_folder, *projects], names, _definitions(run), near)


def sources_in_packages(
    tops: Sequence[Path], names: Sequence[str], definitions: dict[str, list[Definition]], near: dict[str, FileState]
) -> dict[str, FileState]:
    """Return the files whose paths start at some folder under the tops, unless those found `near` fit as well."""
    packages = _packages_holding(names, tops)
    file_counts = Counter(package for holding in packages.values() for package in holding)
    files = {}
    for name, holding in packages.items():
        expected = definitions.get(name, [])
        fits = {each / name: _Fit(_in_place(expected, each / name), file_counts[each] - 1) for each in holding}
        best = max(fits.values())
        rival = near.get(kept_path(name))
        if not any(best) or (rival and _in_place(expected, Path(rival.path)) >= best.definitions):
            continue
        if path := sole_version(path for path, fit in fits.items() if fit == best):
            files[kept_path(name)] = FileState.of(path)
    return files


def _packages_holding(names: Sequence[str], tops: Sequence[Path]) -> dict[str, set[Path]]:
    """Return for each name the folders from which it is the path of a source file."""
    paths = {name: PurePosixPath(name.replace("\\", "/")) for name in names}
    packages = defaultdict(set)
    for top in dict.fromkeys(tops):
        folders = folders_holding({path.name for path in paths.values()}, top)
        for name, path in paths.items():
            for file in (folder / path.name for folder in folders.get(path.name, [])):
                if not path.is_absolute() and file.parts[-len(path.parts) :] == path.parts and text_of(file):
                    packages[name].add(file.parents[len(path.parts) - 1])
    return packages


def _definitions(run: Run) -> dict[str, list[Definition]]:
    known, by_file = procedures(run), defaultdict(list)
    for name, src in zip(known.name, known.src, strict=True):
        if name and (span := parse_source(src)):
            innermost = re.sub(r"^(?:[\w']+[.:])+(?=.)", "", name)  # `go` of `parse.go`, and `table` of `CAF:table`
            by_file[span.file].append(Definition(innermost, span.first_line))
    return by_file


def _in_place(definitions: Sequence[Definition], file: Path) -> int:
    """Return how many of these a file has on their lines."""
    lines = dict(enumerate((text_of(file) or b"").decode(errors="replace").split("\n"), 1))
    return sum(bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", lines.get(line, ""))) for name, line in definitions)
