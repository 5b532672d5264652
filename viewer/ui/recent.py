"""The runs that were opened last, each with a few words about it and its last selection."""

import json
import time
from pathlib import Path
from typing import Annotated

import msgspec

from viewer.bundled import EXAMPLE_RUNS, example_paths
from viewer.data.loading.saved_archive import is_saved
from viewer.data.model.manifest import StoredSelection
from viewer.ui.parts import settings
from viewer.ui.parts.text import caption

_MOST_RECENT = 6


class Details(msgspec.Struct):
    """What the list says of a run, and what is restored when it is opened again."""

    program: str = ""
    runtime: str = ""
    modified: int = 0  # of its first file
    headline: str = ""
    files: list[int] = []  # a checksum of each, so that a new execution starts afresh
    view: StoredSelection = {}

    @property
    def date(self) -> str:
        return time.strftime("%Y-%m-%d %H:%M", time.localtime(self.modified)) if 0 < self.modified < 2**33 else ""


class _Remembered(msgspec.Struct):
    """One run of the list in the settings."""

    paths: Annotated[list[str], msgspec.Meta(min_length=1)]
    details: Details | None = None


def _remembered() -> list[_Remembered]:
    try:
        runs = msgspec.convert(json.loads(settings.text("recent_runs")), list[_Remembered])
    except (ValueError, msgspec.ValidationError):
        return []
    return [run for run in runs if _can_be_reached(run.paths[0])]


def recent_runs() -> list[list[str]]:
    return [run.paths for run in _remembered()]


def _can_be_reached(path: str) -> bool:
    try:
        return Path(path).exists()
    except OSError:  # Its folder may not be read, or its disk is gone.
        return False


def details_of(paths: list[str]) -> Details:
    known = (run.details for run in _remembered() if _stem(run.paths) == _stem(paths))
    return next(known, None) or Details(short_path(paths[0]))


def remember_run(paths: list[str], details: Details) -> None:
    absolute = [str(Path(path).absolute()) for path in paths]
    if (
        "-" in paths
        or not _can_be_reached(paths[0])
        or any(absolute == example_paths(example) for example in EXAMPLE_RUNS)
    ):
        return
    others = [run for run in _remembered() if _stem(run.paths) != _stem(absolute)]
    runs = [_Remembered(paths=absolute, details=details), *others][:_MOST_RECENT]
    settings.store().setValue("recent_runs", json.dumps(msgspec.to_builtins(runs)))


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
