"""What happens outside the window: signals, open events, and stored settings that cannot be used."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtGui import QFileOpenEvent

from tests.support import DEMO, FIXED, LEAK
from tests.systems import needs_signals
from viewer.data.analysis.metadata import metadata
from viewer.ui.application import FileOpener
from viewer.ui.parts import settings
from viewer.ui.recent import recent_runs


@needs_signals
@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGHUP"])
def test_a_signal_while_the_window_starts_ends_it_cleanly(qtbot, tmp_path, name):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    env = os.environ | {"TMPDIR": str(scratch), "XDG_CONFIG_HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path)}
    with subprocess.Popen(
        [sys.executable, "-m", "viewer", *DEMO],
        env=env,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(getattr(signal, name), signal.SIG_DFL),  # A background job ignores some.
    ) as process:
        # Not just any file: before the window starts, Python tries the folder with one of its own.
        qtbot.waitUntil(lambda: any(scratch.glob("heapglass-*")), timeout=60_000)
        process.send_signal(getattr(signal, name))
        errors = process.communicate(timeout=60)[1]
    assert (process.returncode, b"Traceback" in errors, list(scratch.iterdir())) == (0, False, [])


def test_a_burst_of_open_events_is_one_run_and_the_arguments_are_none(app, monkeypatch):
    driver = app()
    monkeypatch.setattr(sys, "orig_argv", ["python", str(FIXED / "tally.prof")])
    opener = FileOpener(driver.window)
    for path in (FIXED / "tally.prof", LEAK / "tally.hp", LEAK / "tally-json.hp"):
        opener.eventFilter(driver.window, QFileOpenEvent(str(path)))
    driver.until(lambda: driver.session.run)
    driver.settle()
    paths = [Path(path) for path in metadata(driver.session.run).paths]
    assert {path.parent for path in paths} == {LEAK}
    assert LEAK / "tally-json.hp" in paths


def test_a_recent_file_that_cannot_be_reached_is_left_out(app):
    settings.store().setValue("recent", ["/" + "x" * 5000, str(LEAK / "tally.hp")])
    app()
    assert recent_runs() == [[str(LEAK / "tally.hp")]]


def test_a_huge_stored_column_width_is_ignored(app):
    usual = app(*DEMO).code.table.horizontalHeader().sectionSize(1)
    driver = app(*DEMO)
    table = driver.code.table
    driver.widen(table, 1, 10)
    assert table.horizontalHeader().sectionSize(1) == usual + 10
    keys = [key for key in settings.store().allKeys() if key.startswith("columns/")]
    assert keys
    for key in keys:
        settings.store().setValue(key, 10**12)
    assert app(*DEMO).code.table.horizontalHeader().sectionSize(1) == usual
