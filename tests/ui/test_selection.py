import random

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QImage, QWheelEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu

from tests.support import DEMO, EXAMPLES, GHC, SAMPLES, heap_profile, records, report
from tests.ui.driver import LEFT
from viewer.ui import pictures
from viewer.ui.parts import theme
from viewer.ui.session.answer import answer
from viewer.ui.widgets.table import TableView
from viewer.views.measure_columns import offered_columns

MERCURY = (EXAMPLES / "mercury/Prof.Decl", EXAMPLES / "mercury/logscan.stderr.txt")
WALKING_KEYS = ["Alt+Left", "Alt+Right", "Alt+Up", "Alt+Down", "Esc", "Ctrl+=", "Down", "Right", "Left", *"123OLN"]


def test_the_demo_from_drag_and_click_to_export(app, tmp_path):
    user = app(*DEMO)
    assert user.heap.content.chart and user.pauses.content.chart
    assert "Request" in user.names(user.data.table)
    user.drag(user.heap, 1.0, 4.6)
    user.click_row(user.code.table, "record")
    assert user.chips == ["1.0 – 4.6 s", "record"]
    figures = user.lines(user.pauses.side)
    assert figures["Pauses"] == {"Range": "1,106", "Run": "1,543"}
    assert figures["Total"] == {"Range": "2.39 s", "Run": "6.07 s"}
    assert figures["99th percentile"] == {"Range": "124 ms", "Run": "161 ms"}
    assert user.lines(user.code.table)["record"] == {"Peak live": "14.4 MB", "Growth": "+10.9 MB"}

    user.press(user.page.bar, "Export…")
    [dialog] = user.dialogs()
    dialog.folder.setText(str(tmp_path))
    for name in ("statistics", "window"):
        user.qtbot.mouseClick(dialog.ticks[name], LEFT, pos=QPoint(6, dialog.ticks[name].height() // 2))
    user.press(dialog, "Export")
    pauses = records(tmp_path / "tally-pauses.csv")
    assert (len(pauses), round(sum(float(row["duration (seconds)"]) for row in pauses), 2)) == (1106, 2.57)
    assert records(tmp_path / "tally-statistics.csv")[0] == {
        "Name": "Pauses",
        "Range": "1106",
        "Run": "1543",
        "Unit": "count",
    }
    [record] = [row for row in records(tmp_path / "tally-tree.csv") if row["Name"] == "record"]
    assert record["Allocated (bytes, with callees, whole run)"] == "140780720"
    assert round(int(record["Peak live (bytes, with callees, in range)"]) / 1e6, 1) == 14.4
    assert QImage(str(tmp_path / "tally-window.png")).width() == 2 * user.window.width()
    assert len(list(tmp_path.iterdir())) == 11


def test_the_guilty_line_is_one_click_away_in_the_source(app):
    user = app(*DEMO, on_finding=True)
    user.press(user.code, "Source")
    [line] = user.code.table.selectionModel().selectedRows()
    assert line.data() == "28  record m q = M.alter (Just . bump q) (route q) m"
    assert user.code.table.viewport().rect().contains(user.code.table.visualRect(line).center())
    user.press(user.page.findings.opened, "Copy")
    assert QApplication.clipboard().text() == "+RTS -hr -hcrecord"


def test_drill_down_breadcrumb_history_and_escape(app):
    user = app(*DEMO)
    user.click_row(user.code.table, "record", double=True)
    assert (user.chips, user.names(user.code.table)[0]) == (["All", "› record"], "record")
    user.press(user.page.bar, "All")
    assert user.names(user.code.table)[0] == "MAIN"
    user.keys("Alt+Left")
    assert user.chips == ["All", "› record"]
    user.keys("Alt+Right")
    user.click_chart(user.heap, 3, 3e6)
    assert user.chips == ["ingest"]
    user.drag(user.pauses, 2, 3)
    user.press(user.page.bar, "Remove ingest")
    assert user.chips == ["2.0 – 3.0 s"]
    user.keys("Esc")
    assert user.chips == []


def test_a_pause_and_the_census_switch(app):
    user = app(*DEMO)
    user.qtbot.mouseClick(user.pauses.toggle, LEFT, pos=QPoint(6, 8))
    user.settle()
    assert user.lines(user.pauses.side)["Pauses"] == {"Run": "1,510"}
    user.keys("Esc")
    user.click_chart(user.pauses, 5.793, 0.1)
    assert user.lines(user.pauses.side)["Pause"] == {"": "296 ms"}
    assert "Live" in user.lines(user.code.table)["MAIN"]


def test_everything_works_by_keyboard(app):
    user = app(*DEMO)
    user.keys("Ctrl+3", "Down")
    assert user.chips == ["main"]
    user.keys("Left")
    assert "ingest" not in user.names(user.code.table)
    user.keys("Right", "Down", "Ctrl+C")
    assert "MAIN > main > ingest\t" in QApplication.clipboard().text()
    user.keys("Return")
    assert user.chips == ["All", "› ingest"]
    user.keys("Esc", "Ctrl+1", "Right", "Shift+Right", "Shift+Right", "Ctrl+C")
    assert user.chips == ["0.2 – 0.6 s"]
    assert QApplication.clipboard().image().width() == 2200
    user.keys("Ctrl+T")
    user.qtbot.keyClicks(field := user.dialogs()[0].findChild(QLineEdit), "200 - 1500 ms")
    user.qtbot.keyClick(field, Qt.Key.Key_Return)
    user.keys("Ctrl+F")
    assert user.chips == ["0.2 – 1.5 s"]
    user.qtbot.keyClicks(user.window.focusWidget(), "number")
    user.settle()
    assert user.names(user.code.table).count("number") == 2
    assert "record" not in user.names(user.code.table)


def test_the_wheel_zooms_and_pans_both_charts(app):
    user = app(*DEMO)

    def turn(modifiers):
        at = user.heap.chart.pixel(4, 1e7)
        event = QWheelEvent(
            at,
            QPointF(),
            QPoint(),
            QPoint(0, 360),
            Qt.MouseButton.NoButton,
            modifiers,
            Qt.ScrollPhase.NoScrollPhase,
            False,
        )
        QApplication.sendEvent(user.heap.chart.viewport(), event)
        user.settle()
        assert user.heap.content.chart.x == user.pauses.content.chart.x
        return user.pauses.content.chart.x

    zoomed = turn(Qt.KeyboardModifier.NoModifier)
    assert 2 < zoomed.low < 4 < zoomed.high < 7
    assert turn(Qt.KeyboardModifier.ShiftModifier).low < zoomed.low


def test_markers_lines_breakdowns_and_sorting(app):
    user = app(*DEMO)
    user.qtbot.mouseClick(user.heap.chart.viewport(), LEFT, pos=QPoint(int(user.heap.chart.pixel(0.5, 0).x()), 5))
    user.settle()
    assert user.chips[0].startswith("hour 1: ")
    user.press(user.heap, "Residency 41.0 MB")
    assert user.heap.content.chart.y.high == 41_012_728
    user.keys("Esc")
    user.press(user.heap, "By type ~")
    assert user.names(user.heap.side)[0] == "Int"
    header = user.data.table.horizontalHeader()
    user.qtbot.mouseClick(header.viewport(), LEFT, pos=QPoint(30, header.height() - 8))
    assert user.names(user.data.table) == sorted(user.names(user.data.table), key=str.lower)


def test_a_chain_of_single_callers_folds_and_opens(app, write):
    stacks = [(0, "MAIN", 0), (1, "other", 8), (1, "a", 0), (2, "b", 0), (3, "c", 0), (4, "work", 800)]
    user = app(write("a.prof", report([*stacks, (1, "idle", 0)])))
    assert user.names(user.code.table) == ["MAIN", "work", "other"]
    user.click_row(user.code.table, "work")
    user.keys("Right")
    user.menu("Show Rows Without Cost")
    assert user.names(user.code.table) == ["MAIN", "a", "b", "c", "work", "other", "idle"]


def test_info_tables_narrow_both_ways(app):
    user = app(GHC / "phases-hi.eventlog")
    user.click_row(user.data.table, "Tree")
    assert user.names(user.code.table) == ["grow"]
    user.keys("Esc")
    user.click_row(user.code.table, "grow")
    assert user.names(user.data.table) == ["Tree"]


def test_mercury_from_allocator_to_callers_and_from_type_to_procedures(app):
    user = app(*MERCURY)
    user.keys("O")
    assert user.names(user.code.table)[0] == "string.append/3"
    assert user.lines(user.code.table)["string.append/3"]["Allocated"] == "38.3 GB"
    user.click_row(user.code.table, "string.append/3")
    user.press(user.code, "Callers")
    assert user.names(user.code.table)[:2] == ["Callers of string.append/3", "string.++/2"]
    user.keys("Esc")
    user.press(user.code, "Tree")
    user.click_row(user.data.table, "calendar.date/0")
    assert user.names(user.code.table) == ["logscan.parse.parse_timestamp/3"]


def test_aborted_collections_are_plain_to_see(app):
    user = app(SAMPLES / "xsb/v5.0/hoard-indirection-ve.log")
    assert "4 of 8 collections were aborted" in [card.finding.title for card in user.page.findings.cards]
    [crosses] = [layer for layer in user.pauses.content.chart.layers if layer.colour == "aborted"]
    picture = user.pauses.chart.grab().toImage()
    assert [
        picture.pixelColor(user.pauses.chart.pixel(x, y).toPoint()).name()
        for x, y in zip(crosses.x, crosses.y, strict=True)
    ] == [theme.colour("aborted").name()] * 4


def test_each_pause_shows_its_phases_and_reason(app):
    user = app(SAMPLES / "spidermonkey/gctimer/2011-06-leaky.dat")
    for middle, recorded in user.session.run.sql("SELECT start + duration / 2, reason FROM pauses").fetchall():
        reason = user.session.answer.metadata.vocabulary.shorten(recorded)
        user.click_chart(user.pauses, middle, 0.01)
        assert {reason, "Pause", "Sweep"} <= user.lines(user.pauses.side).keys()
        assert reason in user.data.header.subtitle.text()
        assert user.names(user.data.table)[0] == "Phases"
    user.click_row(user.data.table, "Sweep")
    user.keys("Right")
    assert "FinObj" in user.names(user.data.table)
    user.keys("Esc")
    user.press(user.code, "Causes")
    user.click_row(user.code.table, "Last context")
    assert user.lines(user.pauses.side)["Pauses"] == {"Run": "1"}


def test_a_row_chooses_its_process(app):
    user = app(SAMPLES / "spidermonkey/profile/ff153-browser.log")
    user.toggle_track("Processes")
    user.click_label("processes", "pid 587")
    assert user.session.answer.track.name == "pid 587"


def test_markup_in_a_name_is_searched_and_shown_as_text(app, write):
    user = app(write("a.hp", heap_profile([{"<b>x&y": 8, "50%_": 16, "plain": 4}] * 3)))
    assert "&lt;b&gt;x&amp;y" in user.data.table.model().index(1, 0).data(Qt.ItemDataRole.ToolTipRole)
    user.qtbot.keyClicks(user.page.bar.search, "%")
    user.settle()
    assert user.names(user.data.table) == ["50%_"]


def test_the_model_passes_qts_tester(app, qtmodeltester):
    user = app(*DEMO)
    for view in ("Tree", "Flat", "Callers", "Source"):
        user.press(user.code, view)
        qtmodeltester.check(user.code.table.model())
    for table in user.window.findChildren(TableView):
        qtmodeltester.check(table.model())
    assert user.code.content.view == "source"


@pytest.mark.parametrize(
    "paths",
    [
        DEMO,
        MERCURY,
        [GHC / "phases-hi.eventlog"],
        [EXAMPLES / "xsb/leak.log"],
        [SAMPLES / "spidermonkey/profile/ff153-browser.log"],
    ],
    ids=["demo", "mercury", "info tables", "xsb", "spidermonkey"],
)
def test_a_random_walk_leaves_every_pane_agreeing_with_the_selection(app, paths):
    user, chance = app(*paths), random.Random(7)
    for _ in range(80):
        pane = chance.choice(user.page.dashboard.all_panes())
        chart, tables = (
            pane.content.chart,
            [view for view in (pane.table, pane.side) if view.isVisible() and view.model().rowCount()],
        )
        step = chance.randrange(20)
        if step < 6 and tables:
            user.click_row(table := chance.choice(tables), chance.choice(user.names(table)), double=step < 2)
        elif step < 9 and chart:
            user.click_chart(
                pane,
                chance.uniform(chart.x.low, chart.x.high),
                chance.uniform(chart.y.low, chart.y.high),
                double=step < 7,
            )
        elif step < 11 and chart:
            user.drag(pane, *(chance.uniform(chart.x.low, chart.x.high) for _ in range(2)))
        elif step < 16 and pane.content.switches:
            user.session.state.propose(chance.choice(chance.choice(pane.content.switches).choices).change)
        elif step < 19:
            user.keys(chance.choice(WALKING_KEYS))
        elif chance.random() < 0.7:
            user.keys("Ctrl+R")
        else:
            user.keys("Ctrl+W")
            user.session.open([str(path) for path in paths])
        user.settle()
        for key, expected in answer(user.session.run, user.selection).panes.items():
            shown = (user.page.dashboard.panes | user.page.dashboard.stack.tracks)[key]
            assert (shown.content.view, shown.content.subtitle) == (expected.view, expected.subtitle)
            assert not expected.chart or (shown.chart.chart.range, shown.chart.chart.x) == (
                expected.chart.range,
                expected.chart.x,
            )
            for view, table in ((shown.table, expected.table), (shown.side, expected.side)):
                for line in range(view.model().rowCount()) if table is not None else ():
                    column = next(c for c in offered_columns(table) if c.key == view.lines.columns[1].key)
                    assert view.model().index(line, 1).data() == column.text(view.model().source(line))


def test_each_entry_of_the_pause_legend_shows_only_its_own(app):
    user = app(*DEMO)
    for entry, count in (("major", "4"), ("with census", "33"), ("minor", "1,506")):
        user.press(user.pauses, entry)
        assert user.lines(user.pauses.side)["Pauses"] == {"Run": count}
        user.press(user.pauses, entry)
        assert user.chips == []


def test_a_heap_that_has_drained_shows_growth_only_in_a_range(app):
    user = app(*DEMO)
    assert "Growth" not in user.lines(user.code.table)["record"]
    user.drag(user.heap, 1.0, 4.6)
    assert user.lines(user.code.table)["record"]["Growth"] == "+10.9 MB"


def test_the_arrows_go_on_from_a_click(app):
    user = app(*DEMO)
    user.click_chart(user.heap, 3, 3e6)
    user.keys("Right")
    assert user.chips == ["At t = 3.20 s", "ingest"]


def test_a_drill_opens_its_root(app, write):
    user = app(write("a.prof", report([(0, "MAIN", 0), (1, "heavy", 800), (2, "light", 80), (1, "other", 8)])))
    user.click_row(user.code.table, "heavy", double=True)
    assert user.names(user.code.table) == ["heavy", "light"]


def test_a_context_menu_marks_its_row_while_it_is_open(app):
    user = app(*DEMO)
    table = user.code.table
    user.click_row(table, "record")
    at = user.point_of(table, "ingest")
    QApplication.sendEvent(
        table.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, table.mapToGlobal(at))
    )
    menu = table.findChild(QMenu)
    copy = next(action for action in menu.actions() if action.text() == "Copy Rows")
    user.qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(copy).center())
    assert [line.split("\t")[0] for line in QApplication.clipboard().text().splitlines()] == ["Name", "ingest"]
    user.until(lambda: [row.data() for row in table.selectionModel().selectedRows()] == ["record"])


def test_a_picture_has_bars_as_wide_as_on_the_screen(app):
    user = app(*DEMO)
    at = user.pauses.chart.pixel(5.793, 0.2).toPoint()
    widths = []
    for picture, scale in (
        (user.pauses.chart.grab().toImage(), 1),
        (pictures.of_widget(user.pauses.chart.parent()), 2),
    ):
        row = [picture.pixelColor(x, at.y() * scale - 9) for x in range((at.x() - 8) * scale, (at.x() + 8) * scale)]
        widths.append(row.count(theme.colour("census")) / scale)
    assert widths[0] == widths[1] > 1
