"""The column of findings, and the window as it opens on the first of them."""

import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import QApplication

from tests.support import DEMO, EXAMPLES
from viewer.ui.parts.paragraph import Paragraph


def opened_small(app, *paths):
    user = app(*paths, on_finding=True)
    user.resize(1280, 720)
    return user


def readable(user):
    """The paragraphs of the column that are whole on screen."""
    viewport = user.page.findings.scroll_area.viewport()
    return [
        paragraph.text
        for paragraph in viewport.findChildren(Paragraph)
        if paragraph.isVisible()
        and paragraph.height() >= paragraph.heightForWidth(paragraph.width())
        and viewport.rect().contains(QRect(paragraph.mapTo(viewport, QPoint()), paragraph.size()))
    ]


def rows_in_view(user, table):
    first = table.rowAt(0)
    return user.names(table)[first : first + table.viewport().height() // table.rowHeight(0)]


@pytest.mark.parametrize(
    ("paths", "to_fix", "row"),
    [
        (DEMO, "record m q = M.alter (Just . bump q) (route q) m", "record"),
        ([EXAMPLES / "go"], "s.sessions[id] = &Session{string(user), make([]byte, 700)}", "main.(*Store).remember"),
        ([EXAMPLES / "jvm"], "session.basket = new long[40];", ".OPEN"),
        ([EXAMPLES / "jvm-dump"], "Service.WATCHERS", ".WATCHERS"),
    ],
    ids=["ghc", "go", "jvm", "dump"],
)
def test_the_line_or_field_to_fix_is_readable_with_no_click_on_a_small_screen(app, paths, to_fix, row):
    user = opened_small(app, *paths)
    assert to_fix in readable(user)
    assert user.page.findings.cards[0].finding.next_step.text in readable(user)
    assert row in rows_in_view(user, user.code.table)
    assert user.heap.chart.box.height() >= 170
    for pane in (user.code, user.data):
        assert pane.table.viewport().height() >= 8 * pane.table.verticalHeader().defaultSectionSize()


def test_opening_another_finding_or_hiding_the_column_and_showing_it_moves_no_pane(app):
    user = opened_small(app, *DEMO)

    def places():
        return [QRect(pane.mapTo(user.window, QPoint()), pane.size()) for pane in (user.heap, user.code, user.data)]

    before = places()
    user.click_card("Top allocator")
    assert (user.page.findings.opened.card.label, user.selection.measure) == ("Top allocator", "allocated")
    assert places() == before
    user.keys("F9")
    assert not user.page.findings.isVisible()
    assert user.heap.width() > before[0].width() + 300
    user.keys("F9")
    assert places() == before


def test_a_finding_is_copied_as_text(app):
    user = opened_small(app, EXAMPLES / "jvm-dump")
    user.press(user.page.findings.opened, "Copy finding")
    assert QApplication.clipboard().text().startswith("Leak suspect: PriceWatcher, held by Service.WATCHERS\n")


def test_the_steps_inside_a_library_open_on_a_click_on_their_tag(app):
    user = opened_small(app, EXAMPLES / "jvm")
    inside = "LinkedHashMap.table\nHashMap$Node[]\nLinkedHashMap$Entry.value"
    assert "Sessions.OPEN" in readable(user)
    assert inside not in readable(user)
    user.press(user.page.findings.opened, "LinkedHashMap · 3 steps")
    assert inside in readable(user)


def test_the_tree_opens_on_the_maker_of_the_selected_leak(app):
    user = opened_small(app, EXAMPLES / "jvm")
    user.press(user.code, "Tree")
    assert "Sessions.open" in rows_in_view(user, user.code.table)
