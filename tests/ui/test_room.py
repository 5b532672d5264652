"""The window on a small screen."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QAbstractButton, QLabel, QLineEdit

from tests.support import DEMO, GHC, LEAK
from tests.ui.driver import LEFT
from viewer.ui.parts import theme
from viewer.ui.parts.text import tooltip


def small(app, *paths):
    user = app(*paths)
    user.window.resize(1264, 672)
    user.settle()
    return user


def shown_panes(user):
    return [key for key, pane in user.page.dashboard.panes.items() if pane.isVisible()]


def test_a_pane_is_maximised_by_its_title_or_by_keys_and_then_restored(app):
    user = small(app, *DEMO)
    before = [pane.geometry() for pane in (user.heap, user.pauses, user.code, user.data)]
    user.qtbot.mouseDClick(user.code.header, LEFT, pos=user.code.header.title.geometry().center())
    user.settle()
    assert shown_panes(user) == ["code"]
    assert user.code.height() > 2 * before[2].height()
    user.keys("Ctrl+1")
    assert (shown_panes(user), user.heap.chart.x_labels) == (["heap"], True)
    user.press(user.heap, "Show All Panes")
    assert [pane.geometry() for pane in (user.heap, user.pauses, user.code, user.data)] == before
    user.keys("Ctrl+4", "Ctrl+M")
    assert shown_panes(user) == ["data"]
    user.keys("Ctrl+M")
    assert len(shown_panes(user)) == 4


def test_a_card_selects_the_rise_of_a_leak_that_drains_and_moves_no_pane(app):
    user = small(app, *DEMO)
    before = user.page.dashboard.geometry()
    user.qtbot.mouseClick(user.page.findings.cards[0], LEFT)
    user.settle()
    assert user.chips == ["rise of record: 0.2 – 4.5 s", "record"]
    assert user.lines(user.code.table)["record"]["Growth"] == "+13.7 MB"
    assert user.page.findings.step.isVisible()
    assert user.page.dashboard.geometry() == before


def test_lanes_line_up_with_the_charts_and_leave_the_tables_their_rows(app):
    user = small(app, GHC / "workers-nonmoving.eventlog")
    charts = [pane.chart for pane in (user.heap, user.page.dashboard.panes["spans"], user.pauses)]
    assert len({chart.mapTo(user.window, chart.pixel(0.8, 0).toPoint()).x() for chart in charts}) == 1
    assert user.heap.side.verticalScrollBar().maximum() == 0
    assert user.data.table.viewport().height() >= 3 * user.data.table.rowHeight(0)
    assert user.code.table.indexAt(QPoint(5, 5)).data() == "minor"


def test_a_tooltip_wraps_only_between_words(app):
    app()
    text = "For a tree of cost centres, build with " + "-prof -fprof-auto " * 9
    (document := QTextDocument()).setHtml(tooltip(text))
    lines = document.toPlainText().splitlines()
    assert len(lines) > 1
    assert " ".join(lines).split() == text.split()


def test_the_file_dialog_has_light_arrows_in_the_dark(app):
    user = app()
    try:
        user.menu("Dark")
        user.keys("Ctrl+O")
        arrow = user.dialogs()[0].findChild(QAbstractButton, "toParentButton").icon().pixmap(32).toImage()
        assert arrow.pixelColor(arrow.rect().center()) == theme.colour("text")
        user.qtbot.keyClick(user.dialogs()[0], Qt.Key.Key_Escape)
    finally:
        theme.apply("light")


@pytest.mark.parametrize("view", ["Source", "Flame"])
def test_the_pane_whose_switch_was_clicked_is_the_one_to_maximise(app, view):
    user = small(app, *DEMO)
    user.click_chart(user.pauses, 3, 0.1)
    user.press(user.code, view)
    user.keys("Ctrl+M")
    assert shown_panes(user) == ["code"]


def test_a_tree_that_arrives_late_gets_room_for_its_columns(app, write):
    paths = [write(name, (LEAK / name).read_bytes()) for name in ("tally.hp", "tally.gclog")]
    user = small(app, paths[0])
    write("tally.prof", (LEAK / "tally.prof").read_bytes())
    user.keys("Ctrl+R")
    assert "Entries" in user.lines(user.code.table)["MAIN"]
    assert user.code.table.horizontalScrollBar().maximum() == 0


def test_a_range_beyond_the_run_is_refused(app):
    user = small(app, *DEMO)
    user.keys("Ctrl+T")
    user.qtbot.keyClicks(field := user.dialogs()[0].findChild(QLineEdit), "20 - 30 s")
    user.qtbot.keyClick(field, Qt.Key.Key_Return)
    assert (len(user.dialogs()), user.selection.range) == (1, None)
    hint = user.dialogs()[0].findChild(QLabel)
    assert hint.text() == "The range is empty: the run goes from 0 s to 8.84 s."
    assert hint.palette().windowText().color() == theme.colour("worse")
