"""Bookmarks, saving, and coming back to a run."""

import json
import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tests.support import DEMO, FIXED, LEAK, SAVED, SWEEP
from tests.ui.driver import LEFT
from viewer.ui.dialogs.save import SaveDialog
from viewer.ui.parts import settings
from viewer.ui.parts.windows import further_windows
from viewer.ui.welcome import RecentRun


def add_bookmark(user, note, window=None):
    window = window or user.window
    user.activate(window)
    user.qtbot.keyClick(window.focusWidget() or window, Qt.Key.Key_B, Qt.KeyboardModifier.ControlModifier)
    user.qtbot.keyClicks(window.focusWidget(), note)
    user.qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Return)
    user.settle()


def click_bookmark(user, panel, index):
    user.qtbot.mouseClick(panel.list.viewport(), LEFT, pos=panel.list.visualItemRect(panel.list.item(index)).center())
    user.settle()


def notes(panel):
    return [panel.list.item(index).text() for index in range(panel.list.count())]


def save_in_dialog(user, window, target, *, sources=False):
    dialog = window.findChild(SaveDialog)
    dialog.path.setText(str(target))
    if sources:
        user.qtbot.mouseClick(
            dialog.sources, LEFT, pos=dialog.sources.rect().topLeft() + dialog.sources.rect().center() / 20
        )
    listing = dialog.listing.text()
    user.press(dialog, "Save")
    return listing


@pytest.fixture
def own_demo(tmp_path):
    folder = shutil.copytree(LEAK, tmp_path / "leak")
    return [folder / "tally.eventlog", folder / "tally-json.hp"]


def test_two_bookmarks_outlive_the_originals(app, own_demo, tmp_path):
    def shown(user):
        tables = user.code.table, user.data.table, user.heap.side, user.pauses.side
        return user.selection, user.chips, [user.lines(table) for table in tables]

    user = app(*own_demo)
    user.drag(user.heap, 1, 4.6)
    user.click_row(user.code.table, "record")
    user.keys("S")
    add_bookmark(user, "Stats is lazy: see <b>this</b>")
    first = shown(user)
    user.keys("Esc", "2", "F")
    user.click_row(user.code.table, "parseLine")
    add_bookmark(user, "innocent")
    second = shown(user)
    user.keys("Ctrl+S")
    listing = save_in_dialog(user, user.window, tmp_path / "tally", sources=True)
    assert all(part in listing for part in ("tally.eventlog", "Tally.hs", "2 bookmarks"))
    assert user.window.close()
    shutil.rmtree(tmp_path / "leak")

    user = app(tmp_path / "tally.heapglass")
    assert notes(user.page.bookmarks) == ["Stats is lazy: see <b>this</b>", "innocent"]
    assert shown(user) == second
    click_bookmark(user, user.page.bookmarks, 0)
    assert shown(user) == first
    assert any("record" in line for line in user.names(user.code.table))
    user.keys("Esc")
    [(_, flag, _)] = user.heap.chart.pins()
    user.qtbot.mouseClick(user.heap.chart.viewport(), LEFT, pos=flag.center().toPoint())
    user.settle()
    assert shown(user) == first


def test_bookmarks_are_edited_moved_and_deleted_with_undo(app):
    user = app(*DEMO)
    panel = user.page.bookmarks
    assert not panel.isVisible()
    for note in ("one", "two", "three"):
        add_bookmark(user, note)
    user.keys("Ctrl+Up")
    assert notes(panel) == ["one", "three", "two"]
    click_bookmark(user, panel, 0)
    user.keys("Del")
    user.qtbot.mouseClick(panel.note.viewport(), LEFT)
    user.qtbot.keyClicks(panel.note, " times")
    user.keys("Return")
    assert notes(panel) == ["three times", "two"]
    history = []
    for keys in ("Ctrl+Z", "Ctrl+Z", "Ctrl+Z", "Ctrl+Shift+Z"):
        user.keys(keys)
        history.append(" ".join(notes(panel)))
    assert history == ["three two", "one three two", "one two three", "one three two"]


def test_leaving_unsaved_bookmarks_asks(app, own_demo, tmp_path):
    user = app(*own_demo)
    add_bookmark(user, "mine")
    assert not user.window.close()
    user.press(user.dialogs()[0], "Cancel")
    assert not user.window.close()
    user.qtbot.keyClick(user.dialogs()[0], Qt.Key.Key_Escape)
    user.until(lambda: not user.dialogs())
    user.window.commands.open([str(FIXED)])
    user.press(user.dialogs()[0], "Save")
    save_in_dialog(user, user.window, tmp_path / "a.heapglass")
    user.until(lambda: user.session.paths == [str(FIXED)])
    assert (notes(user.page.bookmarks), (tmp_path / "a.heapglass").exists()) == ([], True)
    add_bookmark(user, "other")
    user.window.close()
    user.press(user.dialogs()[0], "Don't Save")
    assert not user.window.isVisible()


def test_a_saved_file_is_saved_again_without_a_question(app, write, heapglass):
    user = app(saved := write("a.heapglass", SAVED.read_bytes()))
    add_bookmark(user, "third")
    user.keys("Ctrl+S")
    assert (user.dialogs(), user.session.bookmarks.is_modified) == ([], False)
    assert json.loads(heapglass("summary", saved, "--json")[1])["bookmarks"][2]["note"] == "third"
    assert "1 source file" in heapglass("save", saved, "-o", saved)[1]


def test_two_windows_that_save_to_one_file_keep_both_notes(app, write, heapglass):
    saved = write("a.heapglass", SAVED.read_bytes())
    first, second = app(saved), app(saved)
    for user, note in (first, "one"), (second, "two"):
        user.session.bookmarks.add({})
        user.session.bookmarks.set_note(2, note)
    for user in first, second, first:
        user.window.saver.save()
        user.until(lambda user=user: user.window.idle)
    in_file = [mark["note"] for mark in json.loads(heapglass("summary", saved, "--json")[1])["bookmarks"]]
    assert in_file[2:] == ["one", "two"]
    assert [mark.note for mark in first.session.bookmarks.items] == in_file
    assert not (first.session.bookmarks.is_modified or second.session.bookmarks.is_modified)


@pytest.mark.parametrize("runs", [[LEAK, FIXED], [SWEEP / name for name in ("A8m", "A64m", "N2-A8m")]])
def test_a_comparison_is_saved_with_its_bookmarks(app, tmp_path, runs):
    if len(runs) == 2:
        user = app(runs[0] / "tally.hp")
        user.keys("Ctrl+D")
        user.choose_file(runs[1] / "tally.hp")
    else:
        user = app()
        user.drop(user.window, *runs)
    [window] = further_windows
    user.until(lambda: window.is_loaded)
    pane, row = ("code", "record") if len(runs) == 2 else ("runs", "-A64m")
    user.press(window.panes[pane], "Tree" if len(runs) == 2 else "Baseline: -N2 -A8m")
    user.click_row(window.panes[pane].table, row)
    add_bookmark(user, "here", window)
    marked = window.state.selection, user.lines(window.panes[pane].table)[row]
    user.qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Escape)
    user.settle()
    user.press(window, "Save…")
    save_in_dialog(user, window, tmp_path / "set")
    assert window.close()

    user.drop(user.window, tmp_path / "set.heapglass")
    again = further_windows[-1]
    user.until(lambda: again.is_loaded)
    assert (type(again), notes(again.panel), again.state.selection.subjects) == (type(window), ["here"], ())
    click_bookmark(user, again.panel, 0)
    assert (again.state.selection, user.lines(again.panes[pane].table)[row]) == marked


def test_a_recent_run_is_named_in_words_and_returns_to_its_selection(app, own_demo):
    user = app(*own_demo)
    user.drag(user.heap, 1, 4.6)
    user.click_row(user.code.table, "record")
    left = user.selection
    user.keys("Ctrl+W")
    [line] = [line for line in user.window.welcome.findChildren(RecentRun) if line.isVisible()]
    assert (line.details.program, line.details.runtime, line.details.headline) == (
        "tally",
        "GHC 9.10.3",
        "Leak suspect: record",
    )
    user.qtbot.mouseClick(line, LEFT)
    user.settle()
    assert user.selection == left
    user.keys("Ctrl+W")
    shutil.copytree(FIXED, own_demo[0].parent, dirs_exist_ok=True)
    assert app(*own_demo).selection.range is None
    settings.store().setValue("recent_runs", "[")
    assert app(*own_demo).chips == []


def test_the_report_and_the_markdown_have_the_bookmarks(app, tmp_path):
    user = app(*DEMO)
    add_bookmark(user, "look here")
    user.keys("Ctrl+Shift+C")
    assert all(part in QApplication.clipboard().text() for part in ("**Leak suspect: record.**", "- look here ("))
    user.keys("Ctrl+E")
    [dialog] = user.dialogs()
    dialog.folder.setText(str(tmp_path))
    dialog.ticks["report"].setChecked(True)
    user.press(dialog, "Export")
    assert "look here<br>" in (tmp_path / "tally-report.html").read_text("utf-8")


def test_a_signal_leaves_unsaved_bookmarks_in_a_new_file(app, own_demo, capsys):
    user = app(*own_demo)
    add_bookmark(user, "mine")
    user.window.saver.rescue()
    user.window.saver.rescue()
    first, second = (line.partition(" are in ")[2] for line in capsys.readouterr().err.splitlines())
    assert (first.endswith("-unsaved-1.heapglass"), second.endswith("-unsaved-2.heapglass")) == (True, True)
    assert notes(app(first).page.bookmarks) == ["mine"]
