"""A selection that is made in any pane reaches every other, or that pane says why it cannot follow."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from tests.support import DEMO, EXAMPLES, FAULTS
from tests.ui.driver import LEFT
from viewer.bundled import EXAMPLE_RUNS, example_paths
from viewer.data.analysis.stacks.code import UNLISTED

EXAMPLE_PATHS = {example.name: example_paths(example) for example in EXAMPLE_RUNS}


def figures(table):
    if table is None:
        return None
    rows, columns = list(table.rows())[:20], [each for each in table.columns if each.shown and each.unit != "trend"]
    return table.selected, [[str(column.values[row]) for row in rows] for column in columns]


def drawn(content):
    chart = content.chart
    marks = chart and ([(each.colour, each.colours, np.nansum(each.y)) for each in chart.layers], chart.cursor)
    return figures(content.table), figures(content.side), marks


def words(content):
    return content.subtitle, content.hint


def select_in(user, pane):
    """Click the last entry of a legend or a table that selects something. The first might stand for the whole run."""
    view = pane.table if pane.content.table is not None else pane.side
    before = user.selection
    for name in reversed(user.names(view)[:6]):
        user.click_row(view, name)
        if user.selection != before:
            return True
    entries = [entry for entry in pane.content.legend if entry.change]
    if pane is user.pauses and entries:
        user.press(pane, entries[0].text)
    return user.selection != before


@pytest.mark.parametrize("name", EXAMPLE_PATHS)
def test_every_other_pane_follows_or_says_why_not(app, name):
    user = app(*EXAMPLE_PATHS[name])
    user.resize(1920, 1080)
    silent, clicks = [], 0
    for key, measure in enumerate(user.session.answer.measures.choices, 1):
        if not measure.enabled:
            continue
        user.keys(str(key))
        start = user.selection
        panes = {key: pane for key, pane in user.page.dashboard.panes.items() if pane.isVisible()}
        for source, pane in panes.items():
            before = {key: each.content for key, each in panes.items() if key != source}
            if not select_in(user, pane):
                continue
            clicks += 1
            assert user.selection.measure == start.measure
            for other, old in before.items():
                new = panes[other].content
                assert new.view == old.view
                says_why = any(words(new)) and words(new) != words(old)
                is_of_it_already = any(subject.name in new.title for subject in user.selection.subjects)
                if drawn(new) == drawn(old) and not (says_why or is_of_it_already):
                    silent.append(f"{measure.label}: {other} after {user.chips} in {source}")
            user.session.state.propose(lambda _, start=start: start)
            user.settle()
    assert clicks >= 3
    assert silent == []


def test_a_phase_is_selected_in_the_legend_the_details_and_the_list_alike(app):
    user = app(*EXAMPLE_PATHS["spidermonkey"])
    user.click_row(user.data.table, "Mark")
    assert user.chips == ["phase Mark"]
    assert user.lines(user.pauses.side)["In Mark"]["Run"] == user.lines(user.data.table)["Mark"]["Value"]
    assert user.code.content.table.sort == "phase/Mark"
    user.press(user.pauses, "Mark")
    assert user.chips == []


def test_go_has_no_slices(app):
    user = app(EXAMPLES / "go/gctrace.log")
    user.keys("P")
    assert set(user.names(user.code.table)) == {"stop the world"}


def test_mercurys_allocation_by_type_stays_allocation_and_says_that_it_cannot_follow(app):
    user = app(*EXAMPLE_PATHS["mercury"])
    before = user.lines(user.data.table)
    user.click_row(user.code.table, "logscan.report.format_row/2")
    assert user.lines(user.data.table) == before
    assert user.data.content.hint.text.startswith("Showing all types")


def test_a_jvms_census_sends_a_method_to_the_allocation_which_follows_it(app):
    user = app(*EXAMPLE_PATHS["jvm"])
    user.click_row(user.code.table, "Shop.serve")
    assert "Under Allocated" in user.data.content.hint.text
    user.keys("2")
    assert user.data.content.hint is None


def test_stacks_are_not_offered_as_types(app):
    user = app(EXAMPLES / "ghc-allocation/Banner.hp")
    user.keys("1")
    assert user.session.answer.views["types"].label == "Stacks"
    assert (user.data.content.hint.text[:22], user.data.content.hint.flags) == ("No types were recorded", "+RTS -hy")


def test_periods_have_equal_labelled_widths_and_ctrl_selects_several(app):
    user = app(*EXAMPLE_PATHS["mercury"])
    chart = user.heap.content.chart
    assert {width for layer in chart.layers for width in layer.x2 - layer.x} == {1}
    assert len({text for _, text in chart.x.ticks}) == 7
    user.click_chart(user.heap, 0.5, chart.y.high / 2)
    first, chart = user.selection.range, user.heap.content.chart
    assert chart.y.high < 1e5  # The first period allocates 16 kB, and the last 38 GB.
    at = user.heap.chart.pixel(2.5, chart.y.high / 2)
    user.qtbot.mouseClick(
        user.heap.chart.viewport(), LEFT, Qt.KeyboardModifier.ControlModifier, QPoint(int(at.x()), int(at.y()))
    )
    user.settle()
    assert user.selection.range.start == first.start
    assert user.lines(user.pauses.side)["Periods"]["Range"] == "3"


def test_the_unlisted_rest_has_one_name_in_the_chart_and_the_table(app):
    user = app(FAULTS / "mercury-periods.txt")
    user.keys("2")
    user.click_chart(user.heap, 0.5, user.heap.content.chart.y.high / 2)
    assert user.lines(user.heap.side)[UNLISTED][""] == "30,000 words"
    assert user.lines(user.code.table)[UNLISTED]["Words"] == "30,000"


def test_a_key_that_does_nothing_says_why_until_the_selection_changes(app):
    user = app(*DEMO)
    said = {}
    for key in ("Shift+W", "Alt+Down", "Alt+Left", "2", "Z", "1"):
        user.keys(key)
        said[key] = user.page.status.text()
    assert said == {
        "Shift+W": "Dominators needs a heap dump or snapshot.",
        "Alt+Down": "To drill down, first select a row or a band.",
        "Alt+Left": "There is no earlier selection.",
        "2": "",
        "Z": "Heap size shows live memory. Press 1 for that measure.",
        "1": "",
    }
    user = app(EXAMPLES / "massif/massif.out.leaky")
    user.keys("N")
    assert user.page.status.text() == "This run records no single pauses."
