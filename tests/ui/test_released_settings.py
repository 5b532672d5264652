"""Settings that a release stored keep their effect."""

import json
from pathlib import Path

from PySide6.QtCore import QSettings

from tests.support import LEAK, SAMPLES
from tests.systems import moved_settings
from viewer.ui.dialogs.export import ExportDialog
from viewer.ui.parts import settings, theme
from viewer.ui.recent import details_of, recent_runs
from viewer.ui.window import Window


def test_the_settings_of_3f16e98_keep_their_effect(app, write, tmp_path, monkeypatch):
    profile = write("leak/tally.eventlog", (LEAK / "tally.eventlog").read_bytes())
    write("leak/tally.prof", (LEAK / "tally.prof").read_bytes())
    write("src/Tally.hs", "-- from the source root\n" * 50)
    stored = moved_settings((SAMPLES / "released/3f16e98.conf").read_text(), "/srv/app", tmp_path)
    Path(settings.store().fileName()).write_text(stored)
    assert recent_runs() == [[str(profile)]]

    # Qt ignores a geometry that was saved on a far wider screen than the offscreen one, so only its arrival shows.
    restored = []
    monkeypatch.setattr(Window, "restoreGeometry", lambda _, geometry: restored.append(bytes(geometry.data())))
    try:
        theme.apply(settings.text("theme"))
        user = app(profile)
        assert [geometry[:4] for geometry in restored] == [b"\x01\xd9\xd0\xcb"]
        assert user.heap.chart.grab().toImage().pixelColor(3, 3).name() == "#1e222a"
    finally:
        theme.apply("light")

    user.keys("2")
    titles = list(user.lines(user.code.table)["MAIN"])
    assert user.code.table.columnWidth(titles.index("Allocated") + 1) == 150
    user.press(user.code, "Source")
    assert "from the source root" in user.names(user.code.table)[0]
    user.keys("Ctrl+E")
    assert user.window.findChild(ExportDialog).folder.text() == str(tmp_path / "out")


def test_old_settings_are_rewritten_once(app, write):
    profile = write("leak/tally.hp", "")
    details = json.dumps({str(profile.with_suffix("")): {"program": "shop"}})
    old = QSettings(settings.store().fileName(), QSettings.Format.IniFormat)
    for key, value in {"recent": [str(profile)], "recent_details": details, "columns/types/Likeness": 90}.items():
        old.setValue(key, value)
    old.sync()
    assert details_of([str(profile)]).program == "shop"
    assert settings.text("columns/types/Correlation") == "90"
    assert {"recent", "recent_details", "columns/types/Likeness"}.isdisjoint(settings.store().allKeys())
