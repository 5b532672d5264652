"""Who holds the memory, as a user finds it in the window."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMessageBox

from tests.support import EXAMPLES, SAMPLES
from tests.ui.driver import LEFT

PATH_TO_SESSIONS = ["global", ".app", ".store", ".sessions", "Session"]


def test_the_holding_path_is_in_view_as_soon_as_a_snapshot_opens(app):
    window = app(EXAMPLES / "node/server-3.heapsnapshot.xz")
    window.resize(1280, 720)
    assert window.names(window.code.table) == PATH_TO_SESSIONS
    assert window.code.content.hint == ("Heaviest path: 4,500 objects by", "global.app.store.sessions → Map → Session")
    assert window.heap.content.view == "retained"
    window.click_row(window.data.table, "RouteTable")
    assert window.names(window.code.table) == ["global", ".app", ".table"]
    window.click_chart(window.heap, 0.1, -4.5)
    assert (window.chips, window.names(window.code.table)) == (["Session"], PATH_TO_SESSIONS)


def test_the_card_of_a_leak_leads_back_to_its_holders(app):
    window = app(EXAMPLES / "node")
    window.press(window.code, "Dominators")
    window.pick_from_context_menu(window.code.table, "RouteTable", "Show Holders of RouteTable")
    assert window.code.content.subtitle == "of RouteTable · snapshot 3 of 3"
    window.click_card("Leak suspect: Session")
    assert window.names(window.code.table) == PATH_TO_SESSIONS


def test_the_text_of_a_string_is_shown_only_when_asked_for(app):
    window = app(SAMPLES / "v8/snapshots/owners.heapsnapshot")
    window.press(window.code, "Dominators")
    window.click_row(window.data.table, "RegExp")
    assert "secret" not in str(window.lines(window.code.table))
    window.pick_from_context_menu(window.code.table, "RegExp", "Show Text")
    [box] = window.window.findChildren(QMessageBox)
    assert box.text() == "Text: secretPattern"
    box.close()


def test_only_a_librarys_steps_fold_and_their_tag_opens_on_a_click_at_its_far_end(app, monkeypatch):
    monkeypatch.setattr("viewer.views.graph.holders._STEPS_IN_VIEW", 3)  # The example's path is a short one.
    window = app(EXAMPLES / "jvm", on_finding=True)
    table = window.code.table
    window.keys("Ctrl+3", "Ctrl+M")
    assert window.names(table) == ["Sessions", ".OPEN", ".value"]
    window.qtbot.mouseClick(table.viewport(), LEFT, pos=QPoint(180, table.rowViewportPosition(2) + 10))
    assert window.names(table) == ["Sessions", ".OPEN", ".table", "LinkedHashMap$Entry", ".value"]
