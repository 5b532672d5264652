"""The cursor, the names and the range in charts, and the columns of tables."""

from PySide6.QtCore import QEvent, QPoint
from PySide6.QtWidgets import QApplication

from tests.support import DEMO, heap_profile
from tests.ui.driver import LEFT
from viewer.ui.parts import theme


def titles(table):
    return [column.title for column in table.lines.columns[1:]]


def test_one_cursor_runs_through_the_charts_and_the_legend_reads_it(app):
    user = app(*DEMO)
    highest = user.lines(user.heap.side)
    user.qtbot.mouseMove(user.pauses.chart.viewport(), user.pauses.chart.pixel(2, 0.05).toPoint())
    user.until(lambda: user.heap.chart.pointed_at is not None)
    assert user.heap.chart.pointed_at == user.pauses.chart.pointed_at
    assert user.heap.side.lines.columns[0].title.startswith("At ")
    assert user.lines(user.heap.side).keys() == highest.keys()
    assert list(user.lines(user.heap.side)["record"].values()) != list(highest["record"].values())
    QApplication.sendEvent(user.pauses.chart, QEvent(QEvent.Type.Leave))
    assert user.lines(user.heap.side) == highest


def test_wide_bands_carry_their_names(app, write):
    user = app(write("a.hp", heap_profile([{"wide": 9000, "thin": 100}] * 4)))
    assert [name for _, name, _ in user.heap.chart.band_names()] == ["wide"]


def test_a_range_dims_the_rest_and_has_handles_and_a_button_to_zoom(app):
    user = app(*DEMO)
    chart = user.heap.chart

    def ink(time):
        return chart.grab().toImage().pixelColor(chart.pixel(time, 1e6).toPoint())

    inside, outside = ink(3), ink(6)
    user.drag(user.heap, 1, 4)
    assert ink(3) == inside
    assert ink(6).lightness() > outside.lightness()
    user.drag(user.heap, 4, 5)  # by the handle
    assert user.chips == ["1.0 – 5.0 s"]
    user.qtbot.mouseClick(chart.viewport(), LEFT, pos=chart.zoom_button().box.center().toPoint())
    user.settle()
    assert 0 < user.pauses.content.chart.x.low <= 1 < 5 <= user.pauses.content.chart.x.high < 6


def test_a_selection_that_is_too_thin_to_see_is_rescaled(app, write):
    user = app(write("a.hp", heap_profile([{"wide": 9300, "narrow": 500, "thin": 200}] * 4)))
    user.click_row(user.heap.side, "narrow")
    assert (user.heap.content.chart.y.high, user.heap.content.chart.notes[0].text) == (10_000, "Peak 10.0 kB")
    user.click_row(user.heap.side, "thin")
    assert user.heap.content.chart.y.high == 200
    assert user.heap.content.chart.notes[0].text == "Highest shown 200 B · rescaled to the selection"


def test_one_figure_is_called_the_peak(app):
    user = app(*DEMO)
    peaks = set()
    for breakdown in user.heap.content.switches[0].choices:
        user.session.state.propose(breakdown.change)
        user.settle()
        texts = [each.text for each in (*user.heap.content.legend, *user.heap.content.chart.notes)]
        peaks |= {" ".join(text.split()[:3]) for text in texts if text.startswith("Peak")}
    assert peaks == {"Peak 26.5 MB"}


def test_each_measure_has_its_own_columns_and_the_header_offers_the_rest(app):
    user = app(*DEMO)
    table = user.code.table
    assert titles(table) == ["Peak live", "Self"]
    user.toggle_column(table, "Entries")
    user.toggle_column(table, "Self")
    assert user.lines(table)["record"] == {"Peak live": "16.9 MB", "Entries": "300,000"}
    user.keys("2")
    assert titles(table) == ["Allocated", "Self"]
    user.keys("3")
    assert titles(table) == ["Time", "Self"]
    user.keys("1")
    assert titles(table) == ["Peak live", "Entries"]


def test_a_bar_fills_its_cell_behind_the_digits(app):
    table = app(*DEMO).code.table
    cell, picture = table.visualRect(table.lines.index(0, 1)), table.viewport().grab().toImage()
    corners = cell.topLeft() + QPoint(6, 3), cell.bottomRight() - QPoint(6, 3)
    assert [picture.pixelColor(corner) for corner in corners] == [theme.colour("fill")] * 2
