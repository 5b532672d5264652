"""The runs that were opened last, each with a few words about it and its last selection."""

import json
import time
from pathlib import Path

import msgspec

from viewer.bundled import EXAMPLE_RUNS, example_paths
from viewer.data.loading.saved_archive import is_saved
from viewer.data.model.manifest import StoredSelection
from viewer.ui.parts import settings
from viewer.ui.parts.text import caption

_MOST_RECENT = 6


class Details(msgspec.Struct):
    """Stored in the settings, by the run's stem. A run that an earlier release opened has none."""

    program: str = ""
    runtime: str = ""
    modified: int = 0  # of its first file
    headline: str = ""
    files: list[int] = []  # a checksum of each, so that a new execution starts afresh
    view: StoredSelection = {}

    @property
    def date(self) -> str:
        return time.strftime("%Y-%m-%d %H:%M", time.localtime(self.modified)) if 0 < self.modified < 2**33 else ""


def recent_runs() -> list[list[str]]:
    stored = settings.store().value("recent", [], list)
    runs = [str(entry).split("\0") for entry in stored] if isinstance(stored, list) else []
    return [paths for paths in runs if _can_be_reached(paths[0])]


def _can_be_reached(path: str) -> bool:
    try:
        return Path(path).exists()
    except OSError:  # Its folder may not be read, or its disk is gone.
        return False


def _all_details() -> dict[str, Details]:
    try:
        return msgspec.convert(json.loads(settings.text("recent_details")), dict[str, Details])
    except (ValueError, msgspec.ValidationError):
        return {}


def details_of(paths: list[str]) -> Details:
    return _all_details().get(_stem(paths)) or Details(short_path(paths[0]))


def remember_run(paths: list[str], details: Details) -> None:
    absolute = [str(Path(path).absolute()) for path in paths]
    if (
        "-" in paths
        or not _can_be_reached(paths[0])
        or any(absolute == example_paths(example) for example in EXAMPLE_RUNS)
    ):
        return
    runs = [absolute, *(other for other in recent_runs() if _stem(other) != _stem(absolute))][:_MOST_RECENT]
    known = _all_details() | {_stem(absolute): details}
    kept = {stem: known[stem] for stem in map(_stem, runs) if stem in known}
    settings.store().setValue("recent", ["\0".join(run) for run in runs])
    settings.store().setValue("recent_details", json.dumps(msgspec.to_builtins(kept)))


def _stem(paths: list[str]) -> str:
    """Return what identifies a run: the path of its first file without the suffix, which its siblings share."""
    first = Path(paths[0]).absolute()
    return str(first.with_name(first.stem) if first.is_file() and not is_saved(first) else first)


def short_path(path: str) -> str:
    """Return a file's name with its folder, since runs of one program differ in nothing else."""
    absolute = Path(path).absolute()
    return absolute.name if absolute.is_dir() else "/".join(absolute.parts[-2:])


def run_caption(paths: list[str]) -> str:
    """Return a run in one line, for a menu."""
    details = details_of(paths)
    parts = dict.fromkeys([details.program, details.runtime, details.date, details.headline, short_path(paths[0])])
    return caption(" · ".join(filter(None, parts)), 130)
