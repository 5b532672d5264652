"""The runs that were opened last."""

from pathlib import Path

from viewer.bundled import EXAMPLE_RUNS
from viewer.ui.parts import settings
from viewer.ui.parts.text import caption

_MOST_RECENT = 6


def recent_runs() -> list[list[str]]:
    stored = settings.store().value("recent", [], list)
    runs = [str(entry).split("\0") for entry in stored] if isinstance(stored, list) else []
    return [paths for paths in runs if Path(paths[0]).exists()]


def remember_run(paths: list[str]) -> None:
    whole = [str(Path(path).absolute()) for path in paths]
    if "-" not in paths and all(whole != example.paths for example in EXAMPLE_RUNS):
        runs = [whole, *(other for other in recent_runs() if _stem(other) != _stem(whole))]
        settings.store().setValue("recent", ["\0".join(run) for run in runs[:_MOST_RECENT]])


def _stem(paths: list[str]) -> Path:
    """Any file of a run opens the others, and files that were added leave it the same run."""
    first = Path(paths[0])
    return first.with_name(first.stem) if first.is_file() else first


def short_path(path: str) -> str:
    """With its folder, since runs of one program differ in nothing else."""
    whole = Path(path).absolute()
    return whole.name if whole.is_dir() else "/".join(whole.parts[-2:])


def run_caption(paths: list[str]) -> str:
    return caption(paths[0] + (f" and {len(paths) - 1} more" if len(paths) > 1 else ""), 90)
