"""Opens the window on some files and works it, as a process of its own. Prints its timings as JSON.

Usage: python -m benchmarks.window draw|work|views FILE...
"""

import json
import os
import random
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from typing import TYPE_CHECKING

from viewer.process_setup import prepare_process

if TYPE_CHECKING:
    from viewer.ui.window import Window

_REPEATS = 40
_SEARCHES = ("a", "ar", "e1", "lo", "name12", "s", "spl", "")


def _actions(window: "Window") -> dict[str, Callable[[], object]]:
    from viewer.data.analysis.selection import Range, displaying, setting

    session, panes, chance = window.session, window.page.dashboard.panes, random.Random(1)
    tables = [panes[key].table for key in ("code", "data") if panes[key].content.table is not None]
    track = session.answer.track if session.answer else None

    def some_range() -> Range:
        assert track is not None
        start, stop = sorted(chance.uniform(track.start, track.stop) for _ in range(2))
        return Range(track.id, start, stop)

    def click() -> None:
        lines = chance.choice([table for table in tables if table.lines.rowCount()]).lines
        if change := lines.target(chance.randrange(min(lines.rowCount(), 50))).click:
            session.state.propose(change)

    def sort() -> None:
        table = chance.choice(tables)
        table.sort_by(chance.randrange(table.lines.columnCount()))

    actions: dict[str, Callable[[], object]] = {"row click": click, "sort": sort} if tables else {}
    if tables and tables[0].lines.table.outline:
        actions["expand"] = lambda: tables[0].toggle(chance.randrange(min(tables[0].lines.rowCount(), 5)))
    if track:
        actions["range drag"] = lambda: session.state.propose(setting(range=some_range()))
        actions["zoom"] = lambda: session.state.propose(displaying(zoom=some_range()))
    return actions | {"search": lambda: session.state.propose(setting(search=chance.choice(_SEARCHES)))}


def open_window(paths: list[str], *, following: bool = False) -> "Window":
    """Return a window that is reading the files, started as the command starts it."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    prepare_process()
    from viewer.data.loading.job import Job
    from viewer.data.loading.load import Options
    from viewer.ui.startup import start_qt

    options = Options(following=following)
    job = Job(paths, options)
    application = start_qt()
    from viewer.ui.application import main_window, stay_responsive

    window = main_window(job, options)
    window.resize(1440, 900)
    window.show()
    stay_responsive()
    application.processEvents()
    return window


def wait_until(is_done: Callable[[], bool]) -> None:
    """Run the event loop until something is done, and what it changed has been painted."""
    from PySide6.QtCore import QCoreApplication, QEventLoop

    while not is_done():
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QCoreApplication.processEvents()
    QCoreApplication.processEvents()


def main(mode: str, paths: list[str]) -> None:
    window = open_window(paths)
    from viewer.ui.parts.cycles import collecting_on_this_thread

    with collecting_on_this_thread():
        _print_times(window, mode)


def _print_times(window: "Window", mode: str) -> None:
    from PySide6.QtCore import QTimer

    from viewer.data.analysis.selection import setting
    from viewer.views.panes import view_choices

    beats = [time.perf_counter()]
    heart = QTimer(interval=2)
    heart.timeout.connect(lambda: beats.append(time.perf_counter()))
    heart.start()

    def settle() -> float:
        """Wait until all is drawn, and return the longest that the UI thread was held meanwhile."""
        wait_until(lambda: window.idle)
        beats.append(time.perf_counter())
        return max(later - earlier for earlier, later in pairwise(beats))

    results = {"loading": {"held": settle(), "drawn at": time.time()}}
    for name, action in _actions(window).items() if mode != "draw" else ():
        times, held = [], []
        for _ in range(_REPEATS):
            beats[:] = [time.perf_counter()]
            action()
            held.append(settle())
            times.append(beats[-1] - beats[0])
        results[name] = {"p95": sorted(times)[int(0.95 * _REPEATS) - 1], "held": max(held)}
    if mode == "views" and (run := window.session.run):
        window.session.state.propose(setting(range=None, search=""))
        settle()
        for key, choice in view_choices(run, window.session.state.selection).items():
            beats[:] = [time.perf_counter()]
            window.session.state.propose(choice.change)
            settle()
            results[f"show {key}"] = {"first": beats[-1] - beats[0]}
    print(json.dumps(results))
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as settings:
        os.environ["XDG_CONFIG_HOME"] = settings  # The window would otherwise go back to the last run's selection.
        main(sys.argv[1], sys.argv[2:])
