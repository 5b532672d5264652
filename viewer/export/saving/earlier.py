"""The saved file that a save would replace: whether it holds the same runs, and what of it must be kept."""

import json
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from viewer.data import units
from viewer.data.loading.saved_archive import is_saved, manifest_or_none
from viewer.data.model.manifest import Bookmark, SavedFile, SavedRun
from viewer.data.model.origin import FileState
from viewer.export.saving.contents import RunToSave, SaveContents


@dataclass
class SavedOutput:
    """A saved file as an output. It replaces only a saved file whose profiles it holds too."""

    contents: SaveContents

    def why_irreplaceable(self, existing: Path) -> str:
        if not is_saved(existing):
            return "is no saved investigation, and so is never overwritten"
        if (listing := manifest_or_none(existing)) is None:
            return "is a saved investigation that cannot be read here, and would be lost"
        sizes = _member_sizes(existing)
        others = [run for run in listing.runs if not _same_run(run, sizes, self.contents.runs)]
        if len(others) == len(listing.runs):
            return "holds another run, or files that this one lacks, which would be lost"
        return "holds other runs too, which would be lost" if others else ""

    def is_earlier_output(self, existing: Path, draft: Path) -> bool:
        return is_saved(existing)


def lost_sources(contents: SaveContents, target: Path) -> str:
    """Return how many sources only the saved file at `target` holds, such as "3 source files", or nothing."""
    kept = {state.checksum_of_ends for run in contents.runs for state in contents.sources_of(run).values()}
    earlier = manifest_or_none(target)
    count = sum(file.checksum_of_ends not in kept for run in earlier.runs for file in run.sources) if earlier else 0
    return units.plural(count, "source file") if count else ""


def keep_sources_of(target: Path, contents: SaveContents) -> None:
    """Add the sources that only the saved file at `target` holds. The writer copies them from there."""
    if earlier := manifest_or_none(target):
        sizes = _member_sizes(target)
        for saved in earlier.runs:
            if run := _same_run(saved, sizes, contents.runs):
                theirs = {
                    file.path: _state(file, sizes[member], str(target / member))
                    for file in saved.sources
                    if (member := saved.member(file)) in sizes
                }
                run.sources = theirs | run.sources


def merged_bookmarks(
    *, base: Sequence[Bookmark], ours: Sequence[Bookmark], theirs: Sequence[Bookmark]
) -> list[Bookmark]:
    """Return our bookmarks, with those that another writer has added and removed since we both had `base`.

    An edit is a removal and an addition, so a note that both have edited stays in both versions.
    """
    removed = set(map(_key, base)) - set(map(_key, theirs))
    known = set(map(_key, [*base, *ours]))
    kept = [bookmark for bookmark in ours if _key(bookmark) not in removed]
    added = [bookmark for bookmark in theirs if _key(bookmark) not in known]
    return kept + added


def _key(bookmark: Bookmark) -> str:
    """Return what is equal for a bookmark and for its copy that was read back from a file."""
    return json.dumps(msgspec.to_builtins(bookmark), sort_keys=True)


def _member_sizes(archive: Path) -> dict[str, int]:
    with zipfile.ZipFile(archive) as packed:
        return {entry.filename: entry.file_size for entry in packed.infolist()}


def _state(file: SavedFile, size: int, path: str) -> FileState:
    return FileState(path=path, size=size, modified=file.modified or 0, checksum_of_ends=file.checksum_of_ends or 0)


def _same_run(saved: SavedRun, sizes: dict[str, int], runs: Sequence[RunToSave]) -> RunToSave | None:
    """Return the run that has every profile of a saved one."""
    profiles = {file: sizes[saved.member(file)] for file in saved.files if saved.member(file) in sizes}
    return next((run for run in runs if _holds_all(run, profiles)), None)


def _holds_all(run: RunToSave, profiles: dict[SavedFile, int]) -> bool:
    """Return whether a run has each of these files of these sizes, as it was or as it has grown since."""
    states = [file.state for file in run.origin.files]
    unchanged = {(state.size, state.checksum_of_ends) for state in states}
    return all(
        (size, file.checksum_of_ends) in unchanged
        or any(state.size > size and _state(file, size, state.path).is_still_there() for state in states)
        for file, size in profiles.items()
    )
