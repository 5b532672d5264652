"""The window of two runs, and the table of many."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from tests.support import DEMO, EXAMPLES, FIXED, LEAK, RECORDED, SAMPLES, SWEEP, heap_profile
from viewer.data.loading.load import Options
from viewer.data.saved.comparisons import restore_comparison
from viewer.ui.compare.difference import DifferenceWindow
from viewer.ui.parts.windows import further_windows, show_window

RUNS = [SWEEP / name for name in ("A64m", "A8m", "c", "N2-A8m")]


def difference(app, old, new):
    user = app(old)
    user.keys("Ctrl+D")
    user.choose_file(new)
    [other] = further_windows
    user.until(lambda: other.is_loaded)
    return user, other


@pytest.fixture
def table(app):
    user = app()
    user.drop(user.window, *RUNS)
    [runs] = further_windows
    user.until(lambda: runs.is_loaded)
    user.settle()
    return user, runs


def test_a_difference_has_a_verdict_equal_scales_and_equal_colours(app):
    user, other = difference(app, LEAK / "tally.hp", FIXED / "tally.hp")
    other.resize(1280, 720)
    assert other.page.verdict.text().startswith("Better: the leak is gone. Peak live fell")
    assert other.page.fates.rows[0].accessibleName().startswith("Gone: Leak suspect: ")
    tiles = {button.tile.title: button.tile for button in other.page.tiles.buttons}
    assert (tiles["Peak live (census)"].colour, tiles["Run time"].colour) == ("better", "other")
    assert user.names(other.panes["code"].table)[:3] == ["bump", "record", "ingest"]
    user.press(other.panes["both_heap"], "Side by side")
    old, new = (other.panes[f"{side}_heap"].content for side in ("old", "new"))
    assert (old.chart.x, old.chart.y) == (new.chart.x, new.chart.y)
    colours = [{key.text: key.colour for key in content.legend} for content in (old, new)]
    assert colours[0]["SYSTEM"] == colours[1]["SYSTEM"]
    user.press(other.panes["data"], "Key figures")
    assert user.lines(other.panes["data"].table)["Peak live (census)"]["New"] == "44.4 kB"
    assert user.lines(other.panes["data"].table)["Share of time in pauses"]["Change"].endswith(" pts")
    user.activate(other)
    stops = set()
    for _ in range(20):
        user.qtbot.keyClick(other.focusWidget(), Qt.Key.Key_Tab)
        stops.add(other.focusWidget().accessibleName())
    assert {"Search procedures and types", "View: Tree", "old heap chart", "code table"} <= stops
    user.press(other.panes["code"], "Tree")
    assert user.lines(other.panes["code"].table)["ingest"]["Old"] == "26.5 MB"


def test_a_row_a_band_and_a_box_light_the_same_in_both_charts(app):
    def lit():
        legends = (other.panes[f"{side}_heap"].content.legend for side in ("old", "new"))
        return [{key.text for key in legend if isinstance(key.colour, int)} for legend in legends]

    user, other = difference(app, LEAK / "tally.hp", FIXED / "tally.hp")
    user.press(other.panes["both_heap"], "Side by side")
    user.click_row(other.panes["code"].table, "bump")
    assert lit() == [{"bump"}, {"bump"}]
    user.click_chart(other.panes["old_heap"], 4, 14e6)
    assert other.panes["code"].table.currentIndex().data() == "record"
    user.press(other.panes["code"], "Flame")
    [boxes] = other.panes["code"].content.chart.layers
    box = next(at for at, label in enumerate(boxes.labels) if label == "bump  -16.0 MB")
    assert boxes.colours[box] == "much less"
    user.click_chart(other.panes["code"], (boxes.x[box] + boxes.x2[box]) / 2, boxes.y[box] - 0.5)
    assert lit() == [{"bump"}, {"bump"}]


def test_one_chart_has_both_curves_and_follows_the_selected_row(app):
    def peaks():
        return [round(layer.y.max() / 1e6, 1) for layer in other.panes["both_heap"].content.chart.layers]

    user, other = difference(app, LEAK / "tally.hp", FIXED / "tally.hp")
    assert other.panes["both_heap"].isVisible()
    assert peaks() == [26.5, 0]
    assert round(other.panes["both_pauses"].content.chart.y.high, 3) == 0.083  # as in the tile, without censuses
    user.click_row(other.panes["code"].table, "bump")
    assert (other.panes["both_heap"].content.subtitle, peaks()) == ("of bump", [16, 0])
    other.menus.actions["Back"].trigger()
    user.settle()
    assert peaks() == [26.5, 0]


def test_a_difference_shows_progress_until_it_is_drawn_and_has_its_tree_on_own_code(app):
    user = app()
    show_window(other := DifferenceWindow([str(EXAMPLES / "jvm")], [str(SAMPLES / "jvm/fixed")], Options()))
    shown_while_loading = set()
    user.until(lambda: other.is_loaded or shown_while_loading.add(other.progress.isVisible()))
    assert (shown_while_loading, other.progress.isVisible()) == ({True}, False)
    assert other.page.about.text() == "old: jvm (G1)    new: fixed (G1)"
    code = other.panes["code"]
    user.press(code, "Tree")
    own = set(code.content.table.columns[0].values)
    user.click_row(code.table, user.names(code.table)[0])
    assert restore_comparison(other._stored, tuple(other.runs)).subjects == other.state.selection.subjects
    user.press(code, "All frames")
    assert {name for name in set(code.content.table.columns[0].values) - own if name.startswith("java.")}


def test_a_row_of_runs_names_its_collector(app):
    user = app()
    user.window.commands.compare_runs([str(EXAMPLES / "jvm"), str(SAMPLES / "jvm/fixed")])
    [runs] = further_windows
    user.until(lambda: runs.is_loaded)
    assert {runs.panes["runs"].content.table.detail(row) for row in (0, 1)} == {"G1 · baseline", "G1"}


def test_a_single_census_is_drawn_on_the_other_runs_scale(app, write):
    old, new = write("old/a.hp", heap_profile([{"Map": 2e7}] * 9)), write("new/a.hp", heap_profile([{"Map": 4e5}]))
    _, other = difference(app, old, new)
    charts = [other.panes[f"{side}_heap"].content.chart for side in ("old", "new")]
    assert [(chart.levels, chart.y.high) for chart in charts] == [(None, 2e7)] * 2


def test_a_difference_without_pauses_gives_their_room_away(app):
    _, other = difference(app, EXAMPLES / "massif/massif.out.leaky", SAMPLES / "massif/massif.out.fixed")
    shown = {name for name, pane in other.panes.items() if pane.isVisible()}
    assert shown == {"both_heap", "code", "data"}


def test_a_row_its_lines_and_its_point_share_one_selection(table):
    def stressed(name):
        return {layer.colour for layer in runs.panes[name].content.chart.layers if layer.weight == "heavy"}

    user, runs = table
    view = runs.panes["runs"].table
    assert user.names(view) == ["-N2 -A8m", "-c", "-A8m", "-A64m"]
    user.click_row(view, "-c")
    own = view.lines.table.colour(view.lines.table.selected)
    assert all(own in stressed(name) for name in ("pauses", "memory", "trade-off"))
    user.click_chart(runs.panes["trade-off"], 138.4e6, 0.0755)
    assert view.currentIndex().data() == "-N2 -A8m"
    user.click_chart(runs.panes["memory"], 4.8, 117.4e6)
    assert view.currentIndex().data() == "-A8m"
    user.qtbot.mouseClick(runs.page.tiles.buttons[2], Qt.MouseButton.LeftButton)
    user.settle()
    assert view.currentIndex().data() == "-c"


def test_the_baseline_the_order_and_the_axes_can_be_picked(table):
    user, runs = table
    view = runs.panes["runs"].table
    user.pick_from_context_menu(view, "-c", "Make It the Baseline")
    assert view.lines.table.column("peak_memory").after == ["+100%", "+30%", "", "+53%"]
    header = view.horizontalHeader()
    at = header.rect().center()
    at.setX(header.sectionViewportPosition(1) + 20)
    user.qtbot.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=at)
    assert user.names(view) == ["-c", "-N2 -A8m", "-A64m", "-A8m"]
    user.press(runs.panes["trade-off"], "CPU time")
    assert np.allclose(runs.panes["trade-off"].content.chart.layers[0].y, [2.082])
    user.drop(runs, SWEEP / "G3", SWEEP / "missing")
    assert user.names(view)[-1] == "missing"
    assert runs.page.about.text() == "6 runs of lat · GHC 9.0.2 · against -c"


def test_a_double_click_opens_a_run_and_two_rows_their_difference(table):
    user, runs = table
    view = runs.panes["runs"].table
    user.click_row(view, "-A8m", double=True)
    assert "A8m" in further_windows[-1].session.paths[0]
    user.click_row(view, "-c", holding=Qt.KeyboardModifier.ControlModifier)
    user.press(runs, "Difference")
    assert further_windows[-1].page.about.text() == "old: -A8m    new: -c"
    assert "flags differ" in further_windows[-1].page.warning.advice.text
    tiles = {button.tile.title: button.tile for button in further_windows[-1].page.tiles.buttons}
    assert (tiles["Peak memory in use"].colour, tiles["Allocated"].colour) == ("better", "other")


def test_the_table_is_exported_as_a_page(table, tmp_path):
    user, runs = table
    user.press(runs, "Export…")
    [dialog] = [child for child in runs.children() if hasattr(child, "ticks")]
    dialog.folder.setText(str(tmp_path))
    dialog.ticks["report"].setChecked(True)
    user.press(dialog, "Export")
    assert "Least memory" in (tmp_path / "compare-report.html").read_text("utf-8")
    assert {"compare-runs.csv", "compare-pauses.png", "compare-trade-off.csv"} <= {p.name for p in tmp_path.iterdir()}


def test_resident_size_is_a_line_in_the_heap_chart(app):
    user = app(RECORDED)
    assert user.lines(user.heap.side)["resident size"][""] == "219 MB"
    assert "resident" in {layer.colour for layer in user.heap.content.chart.layers}


def test_files_of_one_run_that_are_dropped_together_are_no_comparison(app):
    user = app()
    user.drop(user.window, *DEMO)
    assert (further_windows, user.session.paths) == ([], DEMO)
