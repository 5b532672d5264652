"""From what the user named to the files of the run: folders, archives, pipes, rotated logs, sets and siblings."""

import re
import shutil
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from viewer.data.errors import Unreadable, cause_of
from viewer.data.importers.process import PROCESS, process_file_beside
from viewer.data.loading.detect import detect, detect_or_none
from viewer.data.loading.run_folders import as_recorded, is_folder_of_runs
from viewer.data.loading.saved_archive import is_saved, unpack_run
from viewer.data.model.formats import Format
from viewer.data.model.manifest import DamagedManifest
from viewer.data.model.origin import FileState, Investigation
from viewer.data.reading import archives, damage
from viewer.data.reading.source import Source
from viewer.data.reading.text import number, path_text
from viewer.data.reading.unpack import SUFFIXES, starts_damaged, unpacked_name

_END_OF_A_PIECE = 64 << 10  # bytes
_LAST_ROWS = 3


@dataclass
class Input:
    """One thing to import. `error` says why it cannot be."""

    shown: str
    parts: list[Path]
    format: Format | None = None
    named: bool = True
    error: str | None = None
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    archive: tuple[Path, str] | None = None  # the folder that it was unpacked into, and the archive's name
    investigation: Investigation | None = None
    notices: list[str] = field(default_factory=list)  # problems that leave its figures whole
    is_a_guess: bool = False  # It only lies in the same folder, and stays if the linker finds it to be of the run.

    @property
    def files(self) -> list[Path]:
        members = self.format.members(self.parts[0]) if self.format else ()
        return list(dict.fromkeys([*self.parts, *members]))


def find_inputs(paths: Sequence[str], scratch: Path, *, siblings: bool) -> list[Input]:
    """Return all that is to be imported for these paths, once each. Pipes and archives go into `scratch`."""
    inputs = _join_rotated(_distinct([given for path in as_recorded(paths) for given in _named(path, scratch)]))
    if siblings:
        inputs = _distinct(inputs + _siblings(inputs))
        inputs += _damaged_relatives(inputs)
    return inputs


def _damaged_relatives(inputs: list[Input]) -> list[Input]:
    """Return the files that are named like several of the run's, but too damaged to be known by their content."""
    paths = {path for given in inputs for path in given.files}
    families = {family for family, count in Counter(map(_family, paths)).items() if count > 1}
    folders = {folder for folder, _ in families}
    packed = {path for folder in folders for suffix in SUFFIXES for path in folder.glob(f"*{suffix}")}
    relatives = (path for path in sorted(packed - paths) if _family(path) in families and path.is_file())
    damaged = (path for path in relatives if starts_damaged(path) and not detect_or_none(path))
    return [Input(str(path), [path], named=False, error=damage.BEFORE_ANY_DATA) for path in damaged]


def _family(path: Path) -> tuple[Path, str]:
    """Return what is the same for files whose names differ only by a number."""
    return path.parent, re.sub(r"[-._]?\d+|\.old$", "", unpacked_name(path))


def are_of_one_series(paths: Sequence[str]) -> bool:
    """Return whether the first path is a snapshot that would open one of the others too, as its sibling."""
    first, *others = (Path(path).absolute() for path in paths)
    known = detect_or_none(first) if others else None
    return bool(known and known.snapshot and set(known.runtime.linker.siblings(first)) & set(others))


def _siblings(inputs: list[Input]) -> list[Input]:
    """Return the files beside these that may be of their executions, each detected once."""
    found: list[Input] = []
    known = {given.parts[0] for given in inputs}
    # Siblings of one format have the same siblings, so one of a thousand rotated parts is asked for all.
    answered: set[tuple[str, Path]] = set()
    for given in inputs:
        if not given.format or given.is_a_guess:
            continue
        first, runtime = given.parts[0], given.format.runtime
        beside = [] if (given.format.name, first) in answered else list(runtime.linker.siblings(first))
        answered.update((given.format.name, path) for path in beside)
        beside += [] if runtime is PROCESS else process_file_beside(first)
        # A process file says little alone, so it stands for the profiles of its execution.
        new = [_input(path, named=runtime is PROCESS) for path in dict.fromkeys(beside) if path not in known]
        known.update(beside)
        found += [sibling for sibling in new if sibling.format or not sibling.named]
    return found


def _named(name: str, scratch: Path) -> list[Input]:
    path = Path(name)
    try:
        if name != "-" and path.is_dir():
            return _folder(path)
        if name == "-" or path.is_fifo():
            # A pipe can be read only once, and detection reads first.
            copy = scratch / f"piped-{len(list(scratch.glob('piped-*')))}"
            with copy.open("wb") as target, sys.stdin.buffer if name == "-" else path.open("rb") as pipe:
                shutil.copyfileobj(pipe, target)
            path, name = copy, "standard input" if name == "-" else name
        else:
            name = str(path)
        if saved := next(filter(is_saved, (path, path.parent)), None):
            return _saved(saved, None if saved == path else path.name, name if saved == path else str(saved), scratch)
        if path.exists() and not path.is_file():
            return [Input(name, [path], error="it is a device or socket, not a file.")]
    except OSError as error:
        return [Input(name, [path], error=f"cannot be read: {cause_of(error)}.")]
    return _archive(path, name, scratch) if archives.is_archive(path) else [_input(path, shown=name)]


def _place_to_unpack(archive: Path, scratch: Path) -> Path:
    top = scratch / f"unpacked-{len(list(scratch.glob('unpacked-*')))}" / (_stem(archive) or "archive")
    top.mkdir(parents=True)
    return top


def _saved(archive: Path, run_name: str | None, shown: str, scratch: Path) -> list[Input]:
    """Return a run of a saved investigation. With a damaged manifest, that is only an archive of profiles."""
    top = _place_to_unpack(archive, scratch)
    try:
        listing, run, files, sources, problems = unpack_run(archive, run_name, top)
    except Unreadable as error:
        return [Input(shown, [archive], error=str(error))]
    except DamagedManifest as error:
        inputs = _archive(archive, shown, scratch)
        lost = "Its bookmarks, assumptions and last view are lost."
        inputs[0].notices.append(f"The manifest of this saved file is damaged ({error}). {lost}")
        return inputs
    inputs = [_input(path, named=file.named) for path, file in files.items()]
    for given in inputs:
        given.archive = top, shown
    kept = {file.path: FileState.of(path) for path, file in sources.items()}
    about = str(archive.absolute()), run.name, listing.is_a_set, kept, run.assumptions, listing.bookmarks, listing.view
    inputs[0].investigation = Investigation(*about, run.file_names)
    _assign_damage(problems, inputs, top)
    if listing.is_a_set and run_name is None:
        others = f"Name another as in {shown}/{listing.runs[1].name}, or use `heapglass compare`."
        inputs[0].notes.append(f"This is the first of {len(listing.runs)} runs that were saved together. {others}")
    return inputs


def _archive(archive: Path, shown: str, scratch: Path) -> list[Input]:
    """Return the run that an archive holds: that of its topmost folder with a profile."""
    top = _place_to_unpack(archive, scratch)
    problems: list[str] = []
    try:
        files = sorted(set(archives.extract(archive, top, _is_no_resource_fork, problems.append).values()))
    except Unreadable as error:
        return [Input(shown, [archive], error=str(error))]
    profiles_in = Counter(path.parent for path in files if detect_or_none(path))
    if profiles_in:
        folder = min(profiles_in, key=lambda folder: (len(folder.parts), -profiles_in[folder]))
        inputs = _folder(folder)
        if elsewhere := profiles_in.total() - profiles_in[folder]:
            inputs[0].notes.append(f"The archive holds {elsewhere} more profiles in other folders; unpack it.")
    elif len(files) == 1 and not problems:
        inputs = [_input(files[0])]
    else:
        cause = "this archive is cut off or damaged before any" if problems else "this archive holds no"
        return [Input(shown, [archive], error=f"{cause} profile.")]
    known = {path for given in inputs for path in given.files}
    damaged = (path for path in files if damage.in_member(path.relative_to(top).as_posix()) in problems)
    inputs += [Input(str(path), [path], named=False, error=damage.MEMBER) for path in damaged if path not in known]
    _assign_damage(problems, inputs, top)
    for given in inputs:
        given.archive = top, shown
    return inputs


def _assign_damage(problems: list[str], inputs: list[Input], top: Path) -> None:
    """Give each problem of an archive that was unpacked into `top` to the member that it names, or to the first."""
    members = {damage.in_member(given.parts[0].relative_to(top).as_posix()): given for given in inputs}
    given = inputs[0]
    for problem in problems:
        if problem != damage.ALTERED:  # That belongs with the one before it.
            given = members.get(problem, inputs[0])
        given.problems.append(problem)
        if given.error and problem in members:
            given.error = damage.MEMBER


def _is_no_resource_fork(member: str) -> bool:
    """macOS adds a `._NAME` for each file that it packs."""
    return not member.rpartition("/")[2].startswith("._")


def as_named(text: str, inputs: Sequence[Input]) -> str:
    """Return a path or message with each unpacked folder called by its archive's name: `run.zip/tally.hp`."""
    for folder, name in {given.archive for given in inputs if given.archive}:
        text = text.replace(path_text(str(folder)), path_text(name))
    return text


def _input(path: Path, *, shown: str | None = None, named: bool = True) -> Input:
    given = Input(shown or str(path), [path], named=named)
    try:
        given.format = detect(path)
    except Unreadable as error:
        given.error = damage.BEFORE_ANY_DATA if starts_damaged(path) else str(error)
    return given


def _folder(folder: Path) -> list[Input]:
    """Return the run with most files in a folder, or the newest of them."""
    formats = {path: known for path in sorted(folder.iterdir()) if (known := detect_or_none(path))}
    if not formats and is_folder_of_runs(folder):
        cause = "its profiles are in the folders inside it. Name one of those, or use `heapglass compare` for all."
        return [Input(str(folder), [folder], error=cause)]
    if not formats:
        return [Input(str(folder), [folder], error="there is no profile in this folder. Name the file itself.")]
    files_of_stem = Counter(_stem(path) for path in formats)
    profiles = [path for path in formats if formats[path].runtime is not PROCESS] or list(formats)
    main = max(profiles, key=lambda path: (files_of_stem[_stem(path)], -len(_stem(path)), path.stat().st_mtime))
    stem, series = _stem(main), _snapshots_with_their_log(formats, main)
    members = [path for path in formats if _stem(path) == stem]
    others = (path for path in formats if _stem(path) != stem)
    members += [path for path in others if path.name.startswith(f"{stem}-") or path in series]
    members = sorted(members) if series else members  # Which file of a series is the newest is no matter.
    inputs = [Input(str(path), [path], formats[path]) for path in members]
    own = {path: formats[path].name for path in members}
    rest = {path: known.name for path, known in formats.items() if path not in own}
    guesses = formats[main].runtime.linker.possible_parts(own, rest)
    inputs += [Input(str(path), [path], formats[path], named=False, is_a_guess=True) for path in guesses]
    if len(inputs) < len(formats):
        inputs[0].notes.append(f"The folder holds {len(formats) - len(inputs)} more profiles; open them by name.")
    return inputs


def _snapshots_with_their_log(formats: dict[Path, Format], main: Path) -> set[Path]:
    """Return a folder's snapshots of the main file's runtime, and its other files unless they are of several runs."""
    own = {path: known for path, known in formats.items() if known.runtime is formats[main].runtime}
    snapshots = {path for path, known in own.items() if known.snapshot}
    if snapshots and len({_stem(path) for path in own.keys() - snapshots}) <= 1:
        stems = set(map(_stem, own))
        process_files = {path for path, known in formats.items() if known.runtime is PROCESS}
        lacks_log = own.keys() == snapshots and len(process_files) == 1
        return set(own) | {path for path in process_files if lacks_log or _stem(path) in stems}
    return snapshots if main in snapshots else set()


def _stem(path: Path) -> str:
    return path.name.split(".")[0]


def _distinct(inputs: list[Input]) -> list[Input]:
    seen: set[Path] = set()
    kept = []
    for candidate in sorted(inputs, key=lambda given: given.is_a_guess):
        if candidate.parts[0].resolve() not in seen:
            kept.append(candidate)
            seen.update(path.resolve() for path in candidate.files)
    return kept


def _join_rotated(inputs: list[Input]) -> list[Input]:
    """Logs whose names differ only by a number are parts of one, in the order of their first rows."""
    families: dict[tuple[Path, str], list[Input]] = {}
    for given in inputs:
        families.setdefault(_family(given.parts[0]), []).append(given)
    joined = []
    for family in families.values():
        log = next((given.format for given in family if given.format and given.format.clock), None)
        if not (log and len(family) > 1):
            joined += family
            continue
        parts = [_log_part(given, log) for given in family]
        for first, *later in _logs_of([part for part in parts if part]):
            paths = [part.given.parts[0] for part in (first, *later)]
            joined.append(replace(first.given, parts=paths, format=log, error=None) if later else first.given)
        joined += [given for given, part in zip(family, parts, strict=True) if not part]
    return joined


class _LogPart(NamedTuple):
    """A file of a log that may be rotated, with what the first piece of its text says of its clock."""

    given: Input
    start: float
    reached: float  # the least of the last few readings, since several processes may share the file


def _logs_of(parts: list[_LogPart]) -> list[list[_LogPart]]:
    """Return the parts of each log in order. One whose clock starts again, as that of `run2.log` does, is another."""
    logs: list[list[_LogPart]] = []
    for part in sorted(parts, key=lambda part: part.start):
        starts_again = bool(logs and part.given.format and part.start < logs[-1][-1].reached / 2)
        if starts_again or not logs:
            logs.append([])
        logs[-1].append(part)
    return logs


def _log_part(given: Input, log: Format) -> _LogPart | None:
    if log.clock is None or given.format not in (log, None):
        return None
    try:
        text = next(Source(given.parts, line_start=log.line_start).pieces(), b"")
        if not (first_row := log.clock.search(text)):
            return None
        last_rows = list(log.clock.finditer(text, max(len(text) - _END_OF_A_PIECE, 0)))[-_LAST_ROWS:]
        reached = min((number(row[1]) for row in last_rows), default=0)
        return _LogPart(given=given, start=number(first_row[1]), reached=reached)
    except (Unreadable, ValueError):
        return None
