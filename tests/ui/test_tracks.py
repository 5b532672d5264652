"""The list of pauses, and the tracks on the shared axis."""

import pytest
from PySide6.QtCore import QPoint

from tests.support import EXAMPLES, FAULTS, SAMPLES, gc_log, rows
from tests.ui.driver import LEFT
from viewer.ui.parts import theme

PRICES = EXAMPLES / "ghc-pauses/Prices.eventlog"


def shown_tracks(user):
    return [user.track(key).content.title for key in user.page.dashboard.stack.shown_tracks()]


def test_keys_step_through_the_pauses_by_length_and_in_time(app):
    user = app(PRICES)
    longest = [number for (number,) in rows(user.session.run, "SELECT number FROM pauses ORDER BY duration DESC")]
    visited = []
    for key in ("L", "L", "L", "Shift+L", "N", "Shift+N"):
        user.keys(key)
        visited.append(user.selection.moment.pause)
    assert visited == [*longest[:3], longest[1], longest[1] + 1, longest[1]]
    assert user.code.table.currentIndex().row() == 1


def test_the_list_of_pauses_sorts_and_is_linked_to_the_timeline(app, write):
    user = app(write("a.gclog", gc_log([(8, 8, 0.1, 1, 0), (8, 8, 0.5, 3, 1), (8, 8, 0.2, 10, 0)])))
    table = user.code.table

    def starts():
        return [table.model().index(row, 1).data() for row in range(table.model().rowCount())]

    assert starts() == ["2.500 s", "9.800 s", "0.900 s"]
    header = table.horizontalHeader()
    user.qtbot.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(1) + 20, 10))
    assert starts() == ["9.800 s", "2.500 s", "0.900 s"]
    user.click_row(table, "major")
    assert user.pauses.content.chart.cursor == 2.5
    user.drag(user.pauses, 2, 5)
    assert starts() == ["2.500 s"]


def test_a_pause_is_as_wide_as_it_was_long(app, write):
    user = app(write("a.gclog", gc_log([(8, 8, 0.001, 1, 0), (8, 8, 2, 5, 1), (8, 8, 0.001, 10, 0)])))
    chart, picture = user.pauses.chart, user.pauses.chart.grab().toImage()
    y = round(chart.pixel(0, 0.9).y())
    width = [picture.pixelColor(x, y) for x in range(picture.width())].count(theme.colour("major"))
    assert abs(width - (chart.pixel(5, 0).x() - chart.pixel(3, 0).x())) <= 2


def test_spans_lie_in_their_threads_row_and_a_name_selects_the_thread(app):
    user = app(FAULTS / "batches.eventlog")
    user.toggle_track("Threads")
    track = user.track("threads")
    assert [label.name for label in track.content.chart.row_labels][:3] == ["worker-1", "worker-2", "worker-3"]
    user.click_chart(track, 0.53, -2.3)
    query = "SELECT spans.start, spans.stop FROM spans JOIN threads USING (thread) WHERE threads.name = 'worker-3'"
    assert (user.selection.range.start, user.selection.range.stop) in rows(user.session.run, query)
    user.keys("Esc")
    user.click_label("threads", "worker-2")
    user.keys("Shift+T")
    assert user.chips == ["worker-2"]
    assert user.data.table.currentIndex().data() == "worker-2"


def test_a_track_is_hidden_shown_and_resized(app):
    user = app(FAULTS / "batches.eventlog")
    user.toggle_track("Threads")
    assert shown_tracks(user) == ["Threads"]
    user.toggle_track("Capabilities")
    assert shown_tracks(user) == ["Threads", "Capabilities"]
    before, handle = user.track("threads").height(), user.page.dashboard.stack.handle(1)
    user.qtbot.mousePress(handle, LEFT, pos=QPoint(50, 1))
    user.qtbot.mouseMove(handle, QPoint(50, -39))
    user.qtbot.mouseRelease(handle, LEFT, pos=QPoint(50, 1))
    user.click_chart(user.heap, 0.5, 1)
    assert user.track("threads").height() == pytest.approx(before + 40, abs=1)


def test_showing_or_hiding_one_track_leaves_the_others_alone(app):
    user = app(FAULTS / "batches.eventlog")
    user.resize(1280, 720)
    assert shown_tracks(user) == []
    user.toggle_track("Threads")
    user.toggle_track("Capabilities")
    assert shown_tracks(user) == ["Threads", "Capabilities"]
    user.toggle_track("Threads")
    assert shown_tracks(user) == ["Capabilities"]


def test_the_track_scrolls_to_the_selected_thread(app):
    user = app(FAULTS / "batches.eventlog")
    user.resize(1280, 720)
    user.keys("Shift+T")
    user.click_row(user.data.table, "IOManager on cap 0")
    assert shown_tracks(user) == []
    user.click_row(user.data.table, "IOManager on cap 0", double=True)
    assert "IOManager on cap 0" in [label.name for label, _ in user.track("threads").chart.row_labels()]


def test_a_pause_names_the_spans_that_it_interrupted(app):
    user = app(FAULTS / "batches.eventlog")
    user.keys("L", "D")
    assert user.names(user.data.table)[0] == "Spans under way"
    assert "batch, in worker-3" in user.names(user.data.table)


def test_no_counter_is_plotted_unasked_and_any_can_be(app):
    user = app(EXAMPLES / "xsb/leak.log")
    user.resize(1920, 1080)
    assert shown_tracks(user) == []
    user.keys("D")
    assert {"early-reset heap cells", "frozen choice points"} <= set(user.names(user.data.table))
    user.click_row(user.data.table, "references from the local stack", double=True)
    [line, _] = user.track("counter/Roots/references from the local stack").content.chart.layers
    assert line.y.tolist() == [8] * 9
    assert "Roots" in shown_tracks(user)


def test_spidermonkey_offers_its_nursery(app):
    user = app(SAMPLES / "spidermonkey/profile/sm102-two-processes.log")
    user.toggle_track("Nursery")
    assert shown_tracks(user) == ["Nursery"]
