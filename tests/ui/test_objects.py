"""Looking at one object of a heap dump or snapshot, as a user does in the window."""

import pytest
from PySide6.QtWidgets import QMessageBox

from tests.heap_dump import REFERENCE, HeapDump, shop
from tests.support import EXAMPLES


@pytest.fixture
def window(app, tmp_path):
    """The window on the dump of a heap that sessions have filled."""
    (tmp_path / "java_pid7.hprof").write_bytes(shop(40, ran_out_of_memory=True, session_bytes=100_000))
    return app(tmp_path / "java_pid7.hprof")


def look_at_first(window, name):
    window.press(window.code, "Instances")
    window.click_row(window.code.table, name, double=True)


def test_the_referrers_of_a_session_are_three_clicks_away(window):
    look_at_first(window, "Session")
    assert window.code.content.title.startswith("Referrers of Session @")
    assert window.names(window.code.table) == [
        *("1 reference to it", "HashMap$Node"),
        *("Its path from the roots, in 4 steps", "Registry", "HashMap", "Object[]", "HashMap$Node"),
    ]
    assert window.lines(window.code.table)["Registry"]["By its field"] == ".SESSIONS"
    assert window.lines(window.data.table)["byte[]"]["Field"] == ".data"


def test_each_row_is_a_link_and_back_retraces_them(window):
    look_at_first(window, "Session")
    titles = ["Instances of Session", window.code.content.title]
    window.click_row(window.code.table, "HashMap$Node", double=True)
    titles.append(window.code.content.title)
    assert window.names(window.data.table) == ["String", "Session"]
    window.click_row(window.data.table, "String", double=True)
    assert window.code.content.title.startswith("Referrers of String")
    for title in reversed(titles):
        window.keys("Alt+Left")
        assert window.code.content.title == title
    assert window.data.content.view == "types"


def test_a_text_is_shown_only_when_asked_for(window):
    look_at_first(window, "Session")
    window.click_row(window.code.table, "HashMap$Node", double=True)
    window.click_row(window.data.table, "String", double=True)
    tables = window.code.content.table, window.data.content.table
    tips = [table.target(row).tip for table in tables for row in range(len(table))]
    assert "secret" not in str([tips, window.lines(window.code.table), window.lines(window.data.table)])
    window.click_row(window.data.table, "Double-click to see its text", double=True)
    [box] = window.window.findChildren(QMessageBox)
    assert box.text() == "Text: secret-0"
    box.close()


def test_a_weak_referrer_is_listed_but_gives_no_path(app, tmp_path):
    dump = HeapDump()
    item = dump.new(dump.new_class("shop/Item", parent=REFERENCE))
    weak = dump.new(dump.new_class("java/lang/ref/WeakReference", superclass=dump.reference), referent=item)
    dump.new_class("shop/Index", statics={"WEAK": weak, "ALL": dump.array(item)})
    dump.new_class("shop/Shelf", statics={"FIRST": item})
    (tmp_path / "heap.hprof").write_bytes(dump.content())
    window = app(tmp_path / "heap.hprof")
    window.pick_from_context_menu(window.data.table, "Item", "Show Instances")
    window.click_row(window.code.table, "Item", double=True)
    assert window.names(window.code.table) == [
        *("3 references to it", "Shelf", "Object[]", "WeakReference"),
        *("Its path from the roots, in 1 step", "Shelf", "Another path, in 2 steps"),
    ]
    assert [window.code.content.table.dimmed(row) for row in (1, 2, 3)] == [False, False, True]


def test_an_object_of_a_snapshot_opens_from_dominators_and_another_view_leaves_it(app):
    window = app(EXAMPLES / "node/server-3.heapsnapshot.xz")
    window.press(window.code, "Dominators")
    window.click_row(window.code.table, "RouteTable", double=True)
    assert window.code.content.title.startswith("Referrers of RouteTable")
    assert ".table" in [line["By its field"] for line in window.lines(window.code.table).values()]
    window.press(window.code, "Holders")
    assert (window.code.content.view, window.data.content.view) == ("holders", "types")
