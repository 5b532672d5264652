"""Time every command and view through the command line, Python and the window, and list the worst first.

A command's target is twice `summary` of the same files, and so is that of loading them and reading one SQL view in
Python. The target of an action in the window is 50 ms, and a view that is shown for the first time gets a second.
"""

import json
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import once
from viewer.data import load
from viewer.data.analysis.selection import Selection
from viewer.views.panes import view_choices
from viewer.views.registry import VIEWS

_TIMES_SUMMARY = 2
_ACTION_SECONDS = 0.05
_FIRST_SHOWING_SECONDS = 1
_HEAPGLASS = [sys.executable, "-m", "viewer"]
_CHECK_STATUSES = (0, 1, 2)  # within the budget, over it, and cannot tell

Files = Sequence[Path]


class Timing(NamedTuple):
    """One piece of work on one input."""

    input: str
    door: str
    work: str
    seconds: float
    target: float

    @property
    def over_target(self) -> float:
        return self.seconds / self.target


def timings(name: str, files: Files, scratch: Path) -> Iterator[Timing]:
    """Yield the timings of one input, for which `scratch` is an empty folder."""
    target = _TIMES_SUMMARY * once([*_HEAPGLASS, "summary", *files]).seconds
    views = []
    for work, seconds, view in _in_python(files):
        views += [view] if view else []
        yield Timing(name, "Python", work, seconds, target)
    for work, words in _commands(files, views, scratch).items():
        seconds = once([*_HEAPGLASS, *words], statuses=_CHECK_STATUSES if work == "check" else (0,)).seconds
        yield Timing(name, "command", work, seconds, target)
    results = json.loads(once([sys.executable, "-m", "benchmarks.window", "views", *files]).output)
    for work, result in results.items():
        if "p95" in result:
            yield Timing(name, "window", work, result["p95"], _ACTION_SECONDS)
        elif "first" in result:
            yield Timing(name, "window", work, result["first"], _FIRST_SHOWING_SECONDS)


def _commands(files: Files, views: list[str], scratch: Path) -> dict[str, list[str | Path]]:
    commands: dict[str, list[str | Path]] = {
        "check": ["check", *files, "--no-leak"],
        "report": ["report", *files, "-o", scratch / "report.html"],
        "save": ["save", *files, "-o", scratch / "saved.heapglass"],
        "summary of the saved file": ["summary", scratch / "saved.heapglass"],
        "dump": ["dump", *files, "-o", scratch / "tables"],
        "sql": ["sql", "FROM pauses", *files],
        "compare": ["compare", files[0], files[0]],
        "export window": ["export", *files, "--view", "window", "-o", scratch / "window.png"],
    }
    for view in views:
        commands[f"export {view}"] = ["export", *files, "--view", view, "-o", scratch / f"{view}.csv"]
    return commands


def _in_python(files: Files) -> Iterator[tuple[str, float, str | None]]:
    """Yield each piece of work with its time, that of loading included; and the view, if it is one that has rows."""
    started = time.perf_counter()
    with load(*files) as run:
        loading = time.perf_counter() - started
        for (sql_view,) in run.sql("SHOW TABLES").fetchall():
            started = time.perf_counter()
            run.sql(f"FROM {sql_view}").fetchnumpy()
            yield f"FROM {sql_view}", loading + time.perf_counter() - started, None
        for view in view_choices(run, Selection()):
            started = time.perf_counter()
            content = VIEWS[view].content(run, Selection())
            seconds = loading + time.perf_counter() - started
            has_rows = not content.empty and content.exported() is not None
            yield f"view {view}", seconds, view if has_rows else None
