"""The three questions, each on a small GHC program whose header says how it was recorded."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QPlainTextEdit

from tests.support import DEMO, EXAMPLES, SAMPLES, one

VISITS = SAMPLES / "ghc/questions/Visits.hp"
BANNER = EXAMPLES / "ghc-allocation/Banner.hp"
PRICES = EXAMPLES / "ghc-pauses/Prices.eventlog"


def selected_line(table):
    [line] = table.selectionModel().selectedRows()
    assert table.viewport().rect().contains(table.visualRect(line).center())
    return line.data()


def opened_small(app, path):
    user = app(path)
    user.resize(1280, 720)
    return user


def test_what_is_live_is_two_clicks_away(app):
    user = opened_small(app, VISITS)
    assert user.selection.measure == "live"
    user.click_card("Leak suspect: count")
    user.press(user.code, "Source")
    assert selected_line(user.code.table) == "10  count seen visit = Map.insertWith (+) (page visit) visit seen"


def test_who_allocates_is_one_click_away(app):
    user = opened_small(app, BANNER)
    assert user.selection.measure == "allocated"
    [boxes] = user.heap.content.chart.layers
    guilty = list(boxes.labels).index("line.\\")
    assert boxes.x2[guilty] - boxes.x[guilty] > 0.95
    assert isinstance(boxes.colours[guilty], int)  # one of the palette, and no grey
    user.click_card("Top allocator")
    assert "text ++ word number" in selected_line(user.data.table)


def test_why_it_stalls_is_one_click_away(app):
    user = opened_small(app, PRICES)
    assert user.selection.measure == "time"
    user.click_card("A pause of 128 ms")
    assert user.selection.moment.pause == one(user.session.run, "SELECT arg_max(number, duration) FROM pauses")
    assert user.chips == ["Pause at t = 420 ms"]
    assert selected_line(user.code.table) == "major"
    assert user.lines(user.data.table)["Copied"] == {"Value": "160 MB"}


def test_the_measure_sets_the_chart_and_the_ranking_and_back_undoes_it(app):
    user = app(*DEMO)
    user.keys("F")
    shown = []
    for measure in ("Allocated", "Time", "Live"):
        user.press(user.page.bar, measure)
        shown.append((user.heap.content.title, user.names(user.code.table)[0]))
    assert shown == [("Allocation rate", "parseLine"), ("Time", "bump"), ("Live heap", "bump")]
    user.keys("Alt+Left")
    assert user.selection.measure == "time"


def test_enter_on_a_card_switches_to_its_measure(app):
    user = opened_small(app, VISITS)
    card = next(card for card in user.page.findings.closed if card.card.finding.kind == "allocator")
    card.setFocus()
    user.qtbot.keyClick(card, Qt.Key.Key_Return)
    user.settle()
    assert (user.selection.measure, user.chips) == ("allocated", ["page"])


def test_a_measure_that_was_not_recorded_is_disabled_and_says_how_to_record_it(app):
    user = app(VISITS, siblings=False)
    buttons = {button.text(): button for button in user.page.bar.measures.findChildren(QAbstractButton)}
    assert [name for name, button in buttons.items() if button.isEnabled()] == ["Live"]
    assert "+RTS -l" in buttons["Time"].toolTip()
    user.keys("3")
    assert user.selection.measure == "live"


def test_the_command_line_is_one_click_away(app):
    user = opened_small(app, PRICES)
    user.press(user.page.bar, "Command line and flags")
    assert "./Prices +RTS -l -A64m" in user.dialogs()[0].findChild(QPlainTextEdit).toPlainText()
