"""The runs that were opened last."""

from pathlib import Path

from viewer.bundled import EXAMPLE_RUNS
from viewer.ui.parts import settings
from viewer.ui.parts.text import caption

_MOST_RECENT = 6


def recent_runs() -> list[list[str]]:
    stored = settings.store().value("recent", [], list)
    runs = [str(entry).split("\0") for entry in stored] if isinstance(stored, list) else []
    return [paths for paths in runs if _can_be_reached(paths[0])]


def _can_be_reached(path: str) -> bool:
    try:
        return Path(path).exists()
    except OSError:  # Its folder may not be read, or its disk is gone.
        return False


def remember_run(paths: list[str]) -> None:
    absolute = [str(Path(path).absolute()) for path in paths]
    if "-" not in paths and all(absolute != example.paths for example in EXAMPLE_RUNS):
        runs = [absolute, *(other for other in recent_runs() if _stem(other) != _stem(absolute))]
        settings.store().setValue("recent", ["\0".join(run) for run in runs[:_MOST_RECENT]])


def _stem(paths: list[str]) -> Path:
    """Return what identifies a run: the path of its first file without the suffix, which its siblings share."""
    first = Path(paths[0])
    return first.with_name(first.stem) if first.is_file() else first


def short_path(path: str) -> str:
    """Return a file's name with its folder, since runs of one program differ in nothing else."""
    absolute = Path(path).absolute()
    return absolute.name if absolute.is_dir() else "/".join(absolute.parts[-2:])


def run_caption(paths: list[str]) -> str:
    return caption(paths[0] + (f" and {len(paths) - 1} more" if len(paths) > 1 else ""), 90)
