"""The SQL console's first query, its list of views and its highlighting."""

import pytest
from PySide6.QtCore import Qt

from tests.support import DEMO, EXAMPLES
from viewer.ui.parts import theme


def opened_console(user):
    user.keys("Ctrl+L")
    console = user.window.commands.console
    user.until(lambda: console.worker.idle and console.views.topLevelItemCount())
    return console


@pytest.mark.parametrize(
    ("path", "first_cell"),
    [("massif/massif.out.leaky", "copy_body"), ("spidermonkey/leaky.log", ""), ("mercury/logscan.stderr.txt", "")],
)
def test_the_first_query_has_rows_whatever_the_run_records(app, path, first_cell):
    user = app(EXAMPLES / path)
    assert user.names(opened_console(user).table)[0].startswith(first_cell)


def test_a_view_shows_its_rows_and_a_column_goes_into_the_highlighted_query(app):
    user = app(*DEMO)
    console = opened_console(user)

    def pick(item):
        console.views.setCurrentItem(item)
        user.qtbot.keyClick(console.views, Qt.Key.Key_Return)
        user.until(lambda: console.worker.idle)

    [pauses] = console.views.findItems("pauses", Qt.MatchFlag.MatchExactly)
    pick(pauses)
    assert console.status.text().startswith("100 rows")
    console.editor.setPlainText("SELECT 'from', ")
    console.editor.moveCursor(console.editor.textCursor().MoveOperation.End)
    pick(next(child for child in map(pauses.child, range(pauses.childCount())) if child.text(0) == "kind"))
    assert console.editor.toPlainText() == "SELECT 'from', kind"
    parts = console.editor.document().firstBlock().layout().formats()
    coloured = [(part.start, part.length, part.format.foreground().color()) for part in parts]
    assert coloured == [(0, 6, theme.colour("accent")), (7, 6, theme.colour("better"))]
