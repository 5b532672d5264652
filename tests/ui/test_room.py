"""The window on a small screen."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QFontMetricsF, QTextDocument
from PySide6.QtWidgets import QAbstractButton, QLabel, QLineEdit

from tests.support import DEMO, EXAMPLES, FAULTS, GHC, LEAK, SAMPLES
from tests.ui.driver import LEFT
from viewer.ui.parts import theme
from viewer.ui.parts.painting import fitted_name
from viewer.ui.parts.text import markup, tooltip
from viewer.ui.widgets.chart_axes import x_labels
from viewer.ui.widgets.table_paint import indent_width
from viewer.views.registry import VIEWS


def small(app, *paths):
    user = app(*paths)
    user.resize(1280, 720)
    return user


def shown_panes(user):
    return [key for key, pane in user.page.dashboard.panes.items() if pane.isVisible()]


def whole_rows(table):
    return table.viewport().height() // table.rowHeight(0)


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


def test_a_card_selects_the_rise_of_a_leak(app):
    user = small(app, *DEMO)
    user.click_card("Leak suspect: record")
    assert user.chips == ["rise of record: 0.2 – 4.5 s", "record"]
    assert user.lines(user.code.table)["record"]["Growth"] == "+13.7 MB"


@pytest.mark.parametrize("paths", [DEMO, [GHC / "workers-nonmoving.eventlog"], [FAULTS / "batches.eventlog"]])
def test_the_plot_and_the_tables_have_their_room(app, paths):
    user = small(app, *paths)
    user.keys("1")
    assert user.heap.chart.box.height() >= 140
    assert min(whole_rows(pane.table) for pane in (user.code, user.data)) >= 7
    assert user.heap.side.verticalScrollBar().maximum() == 0


def test_tracks_line_up_with_the_charts(app):
    user = app(GHC / "workers-nonmoving.eventlog")
    user.toggle_track("Threads")
    user.toggle_track("Heap size")
    charts = [pane.chart for pane in user.page.dashboard.all_panes() if pane.content.chart]
    assert len(charts) >= 4
    assert len({chart.mapTo(user.window, chart.pixel(0.8, 0).toPoint()).x() for chart in charts}) == 1


def test_each_view_has_a_key_and_choosing_one_moves_no_pane(app):
    user = small(app, *DEMO)
    panes = user.heap, user.pauses, user.code, user.data
    before = [(pane.mapTo(user.window, QPoint()), pane.size()) for pane in panes]
    assert len(user.session.answer.views) > 15
    for key, view in user.session.answer.views.items():
        user.keys(VIEWS[key].shortcut)
        assert user.page.dashboard.panes[view.pane].content.view == key
        assert [(pane.mapTo(user.window, QPoint()), pane.size()) for pane in panes] == before, key


def test_a_lone_gc_log_fills_the_window_with_pauses_causes_and_sizes(app):
    user = app(EXAMPLES / "ghc/tally.gclog", siblings=False)
    shown = [pane.content for pane in user.page.dashboard.all_panes()]
    assert {"pauses", "pause-list", "details"} <= {content.view for content in shown}
    assert all(content.chart or content.table is not None for content in shown)
    assert user.heap.isVisible()


def test_a_single_census_is_ranked_bars(app):
    user = app(SAMPLES / "spidermonkey/census/sm102-leaky-class.json", siblings=False)
    assert list(user.heap.content.chart.y.names[:3]) == ["Map", "Object", "Date"]
    assert user.page.findings.cards[0].finding.text == "The largest type is Map, with 5.4 MB."


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("Data.Map.Strict.Internal.insertWith", "…insertWith"),
        ("logscan.report.layout.format_row/2", "…format_row"),
        ("ingest.go/ingest/main.loop/main/Main.CAF", "ingest.go"),
    ],
)
def test_a_name_that_is_too_long_loses_its_module_and_never_its_start(app, name, start):
    app()
    assert fitted_name(name, QFontMetricsF(theme.font(13)), 130).startswith(start)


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
    assert list(user.lines(user.code.table)["MAIN"]) == ["Peak live", "Self"]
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


def test_indentation_shrinks_only_in_a_narrow_listing():
    assert indent_width(32, deep_indent=32, letter=7, room=2000) == 32 * 7
    narrow = [indent_width(columns, deep_indent=32, letter=7, room=200) for columns in (8, 32, 40, 400)]
    assert narrow == pytest.approx([9, 36, 45, 70])


@pytest.mark.parametrize(
    ("text", "last_line"),
    [
        ("heapglass record ./cpphs-binary-name", "./cpphs-binary-name"),
        ("Language.Preprocessor.Cpphs.tokeniseEverything", "tokeniseEverything"),
        ("it grows in server.(*client).parse", "server.(*client).parse"),
    ],
)
def test_a_line_breaks_between_words_and_else_after_a_dot(app, text, last_line):
    app()
    (document := QTextDocument()).setHtml(markup(text))
    document.setDefaultFont(font := theme.font(12, mono=True))
    document.setDocumentMargin(0)
    document.setTextWidth(QFontMetricsF(font).horizontalAdvance("0" * 30))
    document.size()
    start = document.firstBlock().layout().lineAt(1).textStart()
    assert document.toPlainText()[start:].replace("\u2060", "") == last_line


def test_periods_are_named_in_full_and_their_chart_says_what_it_measures(app):
    user = small(app, EXAMPLES / "mercury")
    chart = user.heap.chart
    labels = x_labels(chart.chart.x, chart.box.geometry().width(), most_lines=3)
    assert [" ".join(lines) for _, lines in labels[:3]] == [
        "1: reading settings from logscan.conf",
        "2: scanning access-1.log",
        "3: progress: 67%",
    ]
    assert user.pauses.content.title == "GC time by period"
