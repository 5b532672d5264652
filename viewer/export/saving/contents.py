"""What goes into a saved file, under which names, and how to tell the user before it does."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from viewer.data import units
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.source_names import source_names_to_keep
from viewer.data.analysis.sources import Search, changed_since_run, sources_to_keep
from viewer.data.comparing.runs.digest import Digest
from viewer.data.comparing.runs.rows import short_paths
from viewer.data.errors import UsageError
from viewer.data.importers import runtime_named
from viewer.data.model import manifest
from viewer.data.model.manifest import Bookmark, Manifest, SavedFile, SavedRun, Shows, StoredSelection
from viewer.data.model.origin import FileState, Origin
from viewer.data.reading import damage
from viewer.data.reading.source_code import KEPT_SOURCES
from viewer.data.reading.text import path_text
from viewer.data.run import Run
from viewer.data.saved.origin import origin

_NAMES_LISTED = 12


@dataclass
class RunToSave:
    """The files of one run that a saved file would hold."""

    origin: Origin
    sources: dict[str, FileState]  # that can be found, by their paths in the run's folder
    file_names: dict[str, str]
    name: str = ""  # in a set

    @staticmethod
    def _with_sources(own: Origin, names: Sequence[str], search: Search, name: str = "") -> "RunToSave":
        found = sources_to_keep(own, names, search)
        return RunToSave(own, found.files, found.file_names, name)

    @staticmethod
    def of_run(run: Run, roots: Sequence[Path]) -> "RunToSave":
        if any(damage.is_of_a_member(message) for *_, message in metadata(run).problems):
            raise UsageError(
                "This run comes from a damaged archive, and a saved copy would pass for whole. "
                "Export a report to keep the figures and the bookmarks."
            )
        search = Search(roots, metadata(run).vocabulary.locate_source)
        return RunToSave._with_sources(origin(run), source_names_to_keep(run), search)

    @staticmethod
    def of_digests(runs: Sequence[Digest], roots: Sequence[Path]) -> "list[RunToSave]":
        """Return the readable runs of a table, each execution once."""
        readable = list({run.identity: run for run in runs if not run.error}.values())
        runs_to_save = []
        for run, name in zip(readable, short_paths([run.path for run in readable]), strict=True):
            own = Origin.from_text(run.origin)
            search = Search(roots, runtime_named(run.about["runtime"]).vocabulary.locate_source)
            name_in_set = "" if own.investigation else name
            runs_to_save.append(RunToSave._with_sources(own, run.source_names, search, name_in_set))
        return runs_to_save


@dataclass
class SaveContents:
    """All that one saved file would hold."""

    runs: list[RunToSave]
    shows: Shows = "run"
    bookmarks: Sequence[Bookmark] = ()
    view: StoredSelection = field(default_factory=dict)
    with_sources: bool = False
    #: The bookmarks that the target had when it was last read or written here. Any others in it are someone else's.
    known_bookmarks: Sequence[Bookmark] = ()
    keeps_target_sources: bool = False  # those too that another window has put in

    @property
    def opened_from(self) -> list[Path]:
        """The saved files that its runs were opened from."""
        return [Path(own.archive) for run in self.runs if (own := run.origin.investigation)]

    @property
    def has_saved_sources(self) -> bool:
        """Whether it comes from a saved file with sources, which saving again keeps."""
        return any(run.origin.investigation and run.origin.investigation.sources for run in self.runs)

    def sources_of(self, run: RunToSave) -> dict[str, FileState]:
        return run.sources if self.with_sources else {}

    def keep_only_saved_sources(self) -> None:
        """Keep the sources that were agreed to when the runs were last saved, and add no others."""
        self.with_sources = self.keeps_target_sources = True
        for run in self.runs:
            run.sources = run.origin.investigation.sources if run.origin.investigation else {}


def describe(contents: SaveContents) -> list[str]:
    """Return what the file would hold, in a line for each kind, since any of it may be confidential."""
    files = [file for run in contents.runs for file in run.origin.files]
    size = units.brief(sum(file.state.size for file in files), "bytes")
    of_runs = f" of {len(contents.runs)} runs" * (len(contents.runs) > 1)
    if of_runs:
        of_runs += f" ({_listed([run.name or _folder_name(run.origin) for run in contents.runs])})"
    names = _listed([Path(file.shown).name for file in files])
    lines = [f"{units.plural(len(files), 'profile')}{of_runs}, unchanged ({size}): {names}"]
    sources = [(run, *source) for run in contents.runs for source in contents.sources_of(run).items()]
    names_of_sources = {
        (path.removeprefix(f"{KEPT_SOURCES}/") if KEPT_SOURCES in Path(state.path).parts else state.path)
        + " (changed since the run)" * changed_since_run(run.origin, state.modified): None
        for run, path, state in sources
    }
    if names_of_sources:
        versions = len({(path, state.size, state.checksum_of_ends) for _, path, state in sources})
        in_versions = f" in {versions} versions" * (versions > len(names_of_sources))
        lines.append(
            f"{units.plural(len(names_of_sources), 'source file')}{in_versions}: {_listed(list(names_of_sources))}"
        )
    marks = f"{units.plural(len(contents.bookmarks), 'bookmark')} with notes, and t" if contents.bookmarks else "T"
    return [*lines, f"{marks}he last view"]


def confidentiality_warnings(contents: SaveContents) -> list[str]:
    usual = "Profiles hold the names in your code, and often the whole command line, which a report would mask."
    return [usual, *dict.fromkeys(file.warning for run in contents.runs for file in run.origin.files if file.warning)]


def _listed(names: Sequence[str]) -> str:
    names = list(dict.fromkeys(map(path_text, names)))
    rest = len(names) - _NAMES_LISTED
    return ", ".join(names[:_NAMES_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")


def lay_out(contents: SaveContents) -> tuple[Manifest, dict[str, FileState]]:
    """Return the manifest, and the file behind each further member of the archive."""
    taken, runs, members = {manifest.TYPE_MEMBER, manifest.MANIFEST_MEMBER}, [], dict[str, FileState]()
    for run in contents.runs:
        profiles = _profiles(run.origin)
        sources = {_saved_file(path, state): state for path, state in contents.sources_of(run).items()}
        name = _unique(run.name or _folder_name(run.origin), taken)
        runs.append(saved := SavedRun(name, list(profiles), list(sources), run.origin.assumptions, run.file_names))
        members |= {saved.member(file): state for file, state in (profiles | sources).items()}
    written_by, bookmarks = f"heapglass {version('heapglass')}", list(contents.bookmarks)
    listing = Manifest(written_by=written_by, shows=contents.shows, runs=runs, bookmarks=bookmarks, view=contents.view)
    return listing, members


def _saved_file(path: str, state: FileState, *, named: bool = True) -> SavedFile:
    return SavedFile(path, state.modified, state.checksum_of_ends, named)


def _folder_name(own: Origin) -> str:
    """Return the name of a run's folder, which is often all that tells it from other runs of its program."""
    return own.investigation.name if own.investigation else Path(own.files[0].shown).absolute().parent.name


def _profiles(own: Origin) -> dict[SavedFile, FileState]:
    """Files that were neighbours stay so, under their own names, since that is how they find each other."""
    main_folder = Path(own.files[0].state.path).parent
    prefixes, taken, profiles = {main_folder: ""}, {main_folder: {KEPT_SOURCES}}, {}
    for file in own.files:
        if (folder := Path(file.state.path).parent) not in prefixes:
            prefixes[folder], taken[folder] = f"{_unique(folder.name, taken[main_folder])}/", set()
        path = prefixes[folder] + _unique(Path(file.shown).name, taken[folder])
        profiles[_saved_file(path, file.state, named=file.named)] = file.state
    return profiles


def _unique(name: str, taken: set[str]) -> str:
    """Return a name that any system can give a file, and that is new even where case is ignored."""
    name = plain = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", path_text(name)).rstrip(". ") or "run"
    count = 1
    while name.lower() in taken:
        count += 1
        name = f"{count}-{plain}"
    taken.add(name.lower())
    return name
