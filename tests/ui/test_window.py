import tempfile
import threading
from functools import partial
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QComboBox, QLabel, QLineEdit, QPlainTextEdit, QWidget

from tests.support import DEMO, EXAMPLES, FIXED, GHC, LEAK, SAMPLES, heap_profile
from tests.systems import IS_WINDOWS
from tests.ui.driver import LEFT, PATIENCE
from viewer.export.sql import example_queries
from viewer.ui.application import show_unforeseen
from viewer.ui.parts import settings, theme
from viewer.ui.parts.widgets import Hint
from viewer.ui.welcome import RecentRun


def test_the_welcome_page_opens_examples_and_recent_runs(app):
    user = app()
    user.press(user.window.welcome, "XSB Prolog")
    user.press(user.window.welcome, "Example: a growing heap")
    assert user.session.answer.metadata.values["runtime"] == "XSB"
    user.session.open([path := str(FIXED / "tally.hp")])
    user.settle()
    user.keys("Ctrl+W")
    [recent] = [button for button in user.window.welcome.findChildren(RecentRun) if button.isVisible()]
    assert "tally.hp" in recent.accessibleName()
    user.qtbot.mouseClick(recent, LEFT)
    user.settle()
    assert user.session.paths == [path]
    user.keys("Ctrl+W")
    next(button for button in user.window.welcome.findChildren(RecentRun) if button.isVisible()).setFocus()
    user.keys("Return")
    assert user.session.answer.metadata.values["program"] == "tally"


def test_a_refusal_is_a_message_and_the_open_run_stays(app):
    user = app(*DEMO)
    user.session.open([str(SAMPLES / "reports/stopped-early.prof")])
    user.settle()
    assert "stopped-early.prof: the file is empty" in user.dialogs()[0].text()
    user.dialogs()[0].accept()
    user.click_row(user.code.table, "record")
    assert user.chips == ["record"]


def test_cancel_ends_the_import(app):
    user = app()
    user.session.open(DEMO)
    assert user.window.progress.isVisible()
    user.press(user.window.progress, "Cancel")
    assert (user.session.run, user.window.progress.isVisible(), user.dialogs()) == (None, False, [])


@pytest.mark.parametrize("is_overtaken", [False, True], ids=["closed", "overtaken"])
def test_an_import_that_is_never_shown_leaves_no_files(app, is_overtaken):
    user = app()
    user.session.worker.ask(partial((busy := threading.Event()).wait, PATIENCE / 1000))
    user.session.open(DEMO)
    user.until(lambda: user.session.loader.job is None)
    if is_overtaken:
        user.session.open([str(FIXED / "tally.hp")])
        user.until(lambda: user.session.loader.job is None)
    else:
        user.session.close()
    busy.set()
    user.settle()
    assert len(list(Path(tempfile.gettempdir()).iterdir())) == is_overtaken


def test_a_dropped_file_joins_the_run(app):
    user = app(DEMO[0])
    user.drop(user.window, DEMO[1])
    assert "Request" in user.names(user.data.table)
    assert user.page.status.text() == "added ghc/tally-json.hp"


def test_empty_panes_give_their_room_away_and_one_button_teaches(app):
    user = app(GHC / "phases-pa.prof")
    assert not user.pauses.isVisible()
    assert [pane.content.empty for pane in user.page.dashboard.all_panes()] == [False] * 3
    user.press(user.page, "Record more")
    flags = [hint.advice.flags for hint in user.dialogs()[0].findChildren(Hint)]
    assert {"+RTS -hc", "+RTS -l", "+RTS -hy"} <= set(flags)


def test_problems_are_listed_from_the_status_bar(app):
    user = app(SAMPLES / "ghc/killed/wide.hp")
    user.press(user.page, "1 problem")
    assert "ends inside a sample" in user.dialogs()[0].findChild(QPlainTextEdit).toPlainText()


def test_following_keeps_the_selection_until_a_new_run_replaces_the_file(app, write):
    def written(count, step=8):
        text = heap_profile([{"A": step * n, "B": 4} for n in range(1, count + 1)])
        return write("a.hp", text[: text.rindex("END_SAMPLE")])

    user = app(write("a.hp", ""), following=True)
    assert user.dialogs() == []
    written(3)
    user.until(lambda: user.session.answer and user.window.idle)
    user.click_row(user.data.table, "A")
    user.drag(user.heap, 0.1, 0.2)
    written(9)
    user.until(lambda: user.session.answer.inventory[1] == "9 censuses" and user.window.idle)
    assert (user.chips, user.page.problems.text()) == (["0.1 – 0.2 s", "A"], "no problems")
    written(5, step=24)
    user.until(lambda: user.session.answer.inventory[1] == "5 censuses" and user.window.idle)
    assert user.chips == []


def test_a_changed_file_offers_reload_which_keeps_the_open_rows(app, write):
    user = app(path := write("a.prof", text := (LEAK / "tally.prof").read_text()))
    user.click_row(user.code.table, "record")
    user.keys("Right")
    # With a row fewer, every later node has another id.
    path.write_text("".join(line for line in text.splitlines(keepends=True) if "Conc.Signal" not in line))
    user.until(user.page.reload.isVisible)
    user.press(user.page, "The files have changed: Reload")
    assert user.chips == ["record"]
    assert user.code.table.currentIndex().data() == "record"
    assert "route" in user.names(user.code.table)


def test_a_word_size_is_applied_and_said_to_be_assumed(app):
    user = app(EXAMPLES / "xsb/leak.log")
    assert user.lines(user.data.table)["list"]["Peak live"].endswith("cells")
    user.menu("Word Size and Clock Rate")
    user.dialogs()[0].findChild(QComboBox).setCurrentIndex(2)
    user.press(user.dialogs()[0], "OK")
    assert user.lines(user.data.table)["list"]["Peak live"].endswith("kB")
    assert "1 note" in user.page.problems.text()


def test_the_sql_console_answers_stops_and_exports(app, tmp_path):
    user = app(*DEMO)
    user.keys("Ctrl+L")
    console = user.window.commands.console

    def ask(query):
        console.editor.setPlainText(query)
        user.press(console, "Run (Ctrl+Enter)")
        user.until(lambda: console.worker.idle)
        return console.status.text()

    assert all(ask(query).split()[1] in ("row", "rows") for query in example_queries(user.session.run).values())
    assert "nope" in ask("SELECT nope")
    console.editor.setPlainText("SELECT count(*) FROM range(1e15::BIGINT) WHERE range % 7 = 3")
    user.press(console, "Run (Ctrl+Enter)")
    user.press(console, "Stop")
    ask("SELECT kind, count(*) AS n FROM pauses GROUP BY kind")
    assert user.lines(console.table) == {"major": {"n": "37"}, "minor": {"n": "1,506"}}
    user.press(console, "Export CSV…")
    user.choose_file(tmp_path / "a")
    user.until(lambda: console.worker.idle)
    assert "major,37" in (tmp_path / "a.csv").read_text()


def test_the_theme_reaches_the_charts_and_is_remembered(app):
    user = app(*DEMO)
    try:
        user.menu("Dark")
        assert user.heap.chart.grab().toImage().pixelColor(3, 3).name() == "#1e222a"
        assert settings.store().value("theme") == "dark"
    finally:
        theme.apply("light")


@pytest.mark.parametrize("paths", [[], DEMO], ids=["welcome", "run"])
def test_every_control_has_a_name(app, paths):
    user = app(*paths)
    controls = [
        w for w in user.window.findChildren(QWidget) if w.isVisible() and w.focusPolicy() & Qt.FocusPolicy.TabFocus
    ]
    controls = [control for control in controls if control.focusProxy() is None]
    assert len(controls) > 5
    unnamed = [
        w for w in controls if not (w.accessibleName() or (not isinstance(w, QLineEdit) and getattr(w, "text", str)()))
    ]
    assert unnamed == []


def test_anything_unforeseen_is_a_short_message_with_its_details_to_copy(app):
    user = app()
    for _ in range(2):
        show_unforeseen(KeyError, KeyError("lost"), None)
    [dialog] = user.dialogs()
    user.press(dialog, "Copy Details")
    assert "KeyError: 'lost'" in QApplication.clipboard().text()


def test_the_selection_outlasts_the_files_that_a_program_writes_at_exit(app, write):
    paths = [write(name, (LEAK / name).read_bytes()) for name in ("tally.hp", "tally.gclog")]
    user = app(paths[0], following=True)
    user.drag(user.heap, 1.0, 4.6)
    write("tally.eventlog", (LEAK / "tally.eventlog").read_bytes())
    user.until(lambda: len(user.session.answer.metadata.paths) == 3 and user.window.idle)
    assert user.lines(user.pauses.side)["Total"] == {"Range": "2.39 s", "Run": "6.07 s"}


def test_tab_goes_in_reading_order(app):
    user = app(*DEMO)
    user.keys("Ctrl+F")
    stops = []
    for _ in range(60):
        user.keys("Tab")
        stops.append(user.window.focusWidget())
    wanted = [
        user.page.bar.export,
        user.page.findings.opened.count,
        user.heap.chart,
        user.pauses.chart,
        user.code.table,
        user.data.table,
    ]
    assert list(dict.fromkeys(stop for stop in stops if stop in wanted)) == wanted


def test_an_export_asks_before_it_replaces_a_file(app, write):
    user, earlier = app(*DEMO), write("tally-tree.csv", "precious")
    user.keys("Ctrl+E")
    [dialog] = user.dialogs()
    dialog.folder.setText(str(earlier.parent))
    user.press(dialog, "Export")
    user.qtbot.keyClick(user.dialogs()[1].focusWidget(), Qt.Key.Key_Return)
    assert earlier.read_text() == "precious"
    user.press(dialog, "Export")
    user.press(user.dialogs()[1], "Replace")
    assert earlier.read_text().startswith("Name,")


def test_an_export_makes_its_folder_or_stays_open_and_says_why(app, write, tmp_path):
    user = app(*DEMO)
    user.keys("Ctrl+E")
    [dialog] = user.dialogs()
    dialog.folder.setText(str(write("a file", "") / "bug"))
    user.press(dialog, "Export")
    cause = "" if IS_WINDOWS else "not a directory"  # Windows words it in the user's language.
    assert any(f"cannot be made: {cause}" in text.text() for text in dialog.findChildren(QLabel))
    dialog.folder.setText(str(tmp_path / "new/bug"))
    user.press(dialog, "Export")
    assert (tmp_path / "new/bug/tally-tree.csv").is_file()


def test_an_export_by_keyboard_from_the_search_field(app, tmp_path):
    user = app(*DEMO)
    user.keys("Ctrl+F", "Ctrl+E")
    [dialog] = user.dialogs()
    user.activate(dialog)
    dialog.folder.setText(str(tmp_path))
    for _ in range(3):  # past Cancel and Export
        user.qtbot.keyClick(dialog.focusWidget(), Qt.Key.Key_Backtab)
    user.qtbot.keyClicks(dialog.stem, "bug")
    user.qtbot.keyClick(dialog.stem, Qt.Key.Key_Return)
    user.settle()
    assert (tmp_path / "bug-tree.csv").is_file()
