"""Folding frames, the command palette, the editor and the forms of export."""

import sys

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QComboBox

from tests.support import DEMO, EXAMPLES, LEAK, records, report
from tests.ui.driver import LEFT

MERCURY = (EXAMPLES / "mercury/Prof.Decl", EXAMPLES / "mercury/logscan.stderr.txt")


def test_charging_a_procedure_to_its_callers_is_a_chip(app, write):
    stacks = [(0, "MAIN", 0), (1, "load", 10), (2, "append", 700), (1, "save", 20), (2, "append", 200)]
    user = app(write("a.prof", report(stacks).replace("Main.hs:5:", "Main.hs:3:")))
    flat = user.data.table

    def self_costs():
        return {name: line["Allocated"] for name, line in user.lines(flat).items() if name != "MAIN"}

    user.pick_from_context_menu(flat, "append", "Charge append to Its Callers")
    assert user.chips == ["append charged to callers"]
    assert self_costs() == {"load": "710 B", "save": "220 B"}
    user.press(user.page.bar, "Remove append charged to callers")
    assert self_costs() == {"append": "900 B", "load": "10 B", "save": "20 B"}


def test_mercury_opens_on_own_code_in_the_table_and_in_the_periods(app):
    user = app(*MERCURY)
    guilty = "logscan.report.format_row/2"
    assert user.names(user.code.table)[0] == user.names(user.heap.side)[0] == guilty
    assert user.lines(user.code.table)[guilty]["Allocated"] == user.lines(user.heap.side)[guilty][""] == "25.6 GB"
    assert "~" in user.heap.content.subtitle


def test_inferred_bytes_are_shown_and_recorded_words_are_exported(app, tmp_path):
    user = app(*MERCURY)
    user.keys("O")
    assert user.lines(user.code.table)["string.append/3"]["Allocated"] == "38.3 GB"
    assert user.session.answer.assumptions[1:] == ["bytes from 8-byte words, inferred"]
    user.keys("Ctrl+E")
    [dialog] = user.dialogs()
    dialog.folder.setText(str(tmp_path))
    user.press(dialog, "Export")
    assert records(tmp_path / "logscan-flat.csv")[0]["Words (own, whole run)"] == "4792550400"


def test_the_palette_reaches_every_view_and_the_actions(app):
    user = app(*DEMO)

    def run(typed):
        user.keys("Ctrl+K")
        [palette] = user.dialogs()
        user.qtbot.keyClicks(palette.field, typed)
        user.qtbot.keyClick(palette.field, Qt.Key.Key_Return)
        user.settle()

    for key, view in user.session.answer.views.items():
        run(view.label)
        assert user.page.dashboard.panes[view.pane].content.view == key
    run("fold rec")
    assert user.chips == ["recursion folded"]


def test_source_opens_in_the_editor_that_the_user_names(app, write, monkeypatch):
    monkeypatch.delenv("VISUAL", raising=False)
    monkeypatch.delenv("EDITOR", raising=False)
    opened = write("opened", "")
    editor = write("editor.py", f"import sys; open({str(opened)!r}, 'w').write(' '.join(sys.argv[1:]))")
    user = app(*DEMO)
    user.click_row(user.code.table, "record")
    user.keys("E")
    [dialog] = user.dialogs()
    dialog.findChild(QComboBox).setEditText(f'"{sys.executable}" "{editor}" +{{line}} {{file}}')
    user.press(dialog, "OK")
    user.until(opened.read_text)
    assert opened.read_text() == f"+28 {next(LEAK.rglob('Tally.hs'))}"
    user.keys("S")
    user.click_row(user.code.table, user.names(user.code.table)[8], double=True)
    user.until(lambda: opened.read_text().startswith("+9 "))


def test_the_dialog_writes_svg_for_charts_and_stacks_for_the_flame_graph(app, tmp_path):
    user = app(*DEMO)
    user.keys("G", "Ctrl+E")
    [dialog] = user.dialogs()
    dialog.folder.setText(str(tmp_path))
    for tick in dialog.forms.values():
        user.qtbot.mouseClick(tick, LEFT, pos=QPoint(6, tick.height() // 2))
    user.press(dialog, "Export")
    written = {path.name.removeprefix("tally-") for path in tmp_path.iterdir()}
    assert written == {"heap.svg", "pauses.svg", "flame.svg", "flame.folded"}
