"""What a file does not list is unknown within bounds, and a comparison colours only what is more than noise."""

import re

import numpy as np
import pytest

from tests.support import EXAMPLES, FAULTS, GHC, SAMPLES, records, titled
from viewer.data import load
from viewer.data.analysis.live.focus import main_grouping
from viewer.data.analysis.metadata import main_track
from viewer.data.analysis.selection import Moment, Range, Selection
from viewer.data.comparing.changes import figure_changes
from viewer.data.comparing.matching import by_cause, by_procedure, by_type
from viewer.views.difference.tables import matched_table
from viewer.views.heap.layers import stacking
from viewer.views.registry import VIEWS

PERIODS = FAULTS / "mercury-periods.txt"


def row_of(table, name):
    return next(row for row in range(len(table)) if table.columns[0].values[row].endswith(name))


def text(table, name, title):
    return titled(table, title).text(row_of(table, name))


@pytest.fixture(scope="module")
def shop():
    with load(EXAMPLES / "jvm") as leaky, load(SAMPLES / "jvm/fixed") as fixed:
        yield leaky, fixed


def test_a_procedure_that_a_period_does_not_list_has_at_most_its_last_row(heapglass, tmp_path):
    heapglass("export", PERIODS, "--view", "flat", "--from", 0, "--to", 1, "-o", tmp_path / "flat.csv")
    words = {
        row["Name"]: [row[f"Words{limit} (in range)"] for limit in ("", " at least", " at most")]
        for row in records(tmp_path / "flat.csv")
    }
    assert words["app.p10/1"] == ["30000", "30000", "30000"]
    assert words["app.p11/1"] == words["app.p12/1"] == ["", "0", "30000"]


def test_a_procedure_that_only_some_periods_list_has_at_least_their_sum(write):
    swapped = PERIODS.read_text().replace("p10_1_0", "p11_1_0", 1)
    with load(write("log.txt", swapped)) as run:
        table = VIEWS["flat"].content(run, Selection(range=Range(main_track(run).id, 0, 2))).table
    assert [text(table, f"p{n}/1", "Words") for n in ("09", 10, 12)] == ["80,000", "≥ 30,000", "≤ 60,000"]
    assert titled(table, "Words").limits(row_of(table, "p10/1")) == (30_000, 60_000)


def test_a_class_below_the_cutoff_has_not_shrunk_to_nothing(shop):
    run, groups = shop[0], main_grouping(shop[0])
    census, last = groups.census, len(groups.census.times) - 1
    first_sizes = groups.curves.at(0)
    dropped = int(np.where(groups.curves.at(last) == 0, first_sizes, 0).argmax())
    cutoff = census.cutoffs[last]
    assert 0.005 * census.totals[last] - 1 <= cutoff <= census.size[census.offsets[last] :].min()
    at_end = VIEWS["types"].content(run, Selection(moment=Moment(census.track, census.times[last]))).table
    assert np.isnan(at_end.column("live_size").values[dropped])
    assert at_end.column("live_size").text(dropped).startswith("≤ ")
    growth = VIEWS["types"].content(run, Selection()).table.column("growth")
    assert growth.limits(dropped) == (-first_sizes[dropped], cutoff - first_sizes[dropped])


def test_a_class_that_the_new_run_does_not_list_is_not_gone(shop):
    with load(FAULTS / "made-by.jfr.xz") as other:
        table = matched_table(shop[0], other, by_type(shop[0], other), "peak_live")
    old, new, change, relative = (titled(table, title) for title in ("Old", "New", "Change", "Relative"))
    row = row_of(table, "shop.Session")
    assert (new.text(row)[0], relative.text(row)) == ("≤", "")
    assert change.limits(row) == (-old.values[row], new.limits(row)[1] - old.values[row])


def test_a_function_under_the_threshold_of_massif_grows_by_at_least_so_much():
    with load(EXAMPLES / "massif") as run:
        table = VIEWS["flat"].content(run, Selection().showing(flat_self=True)).table
    assert (text(table, "serve", "Growth"), text(table, "copy_body", "Growth")) == ("≥ +31.0 kB", "+2.6 MB")


def test_a_sampled_row_keeps_its_mark_and_noise_gets_no_colour():
    with load(FAULTS / "sampled-old.tar.xz") as old, load(FAULTS / "sampled-new.tar.xz") as new:
        table = matched_table(old, new, by_procedure(old, new), "peak_live")
    cache, leak = row_of(table, "products.js.(anonymous)"), row_of(table, "writeHead")
    assert [titled(table, title).text(cache) for title in ("Old", "Relative")] == ["~ 3.1 MB", "~ -66.7%"]
    change = titled(table, "Change")
    assert (change.doubted[cache], change.doubted[leak]) == (True, False)


def test_a_cost_centre_is_one_row_whether_or_not_its_module_is_known(write):
    without_ids = (
        (GHC / "phases-hc.hp")
        .read_text()
        .replace("BEGIN_SAMPLE 0.000000\n", "BEGIN_SAMPLE 0.000000\n(99999)PINNED\t8\n")
    )
    with load(write("phases.hp", without_ids), GHC / "phases-hc.prof") as old, load(GHC / "phases-hc.eventlog") as new:
        matched = by_procedure(old, new)
    assert [name for name in matched.names if "PINNED" in name] == ["PINNED"]


def test_the_rows_of_pause_time_add_up_to_its_tile():
    with load(EXAMPLES / "ghc/tally.eventlog") as old, load(SAMPLES / "ghc/fixed/tally.eventlog") as new:
        matched, tile = by_cause(old, new), figure_changes(old, new)["own_pause_time"]
    assert matched.note == "without censuses"
    assert matched.change("pause_time")[matched.parent < 0].sum() == pytest.approx(tile.new.value - tile.old.value)


def test_a_recording_that_starts_late_is_not_of_the_whole_run(shop):
    with load(SAMPLES / "jvm/jfr/allocation-stall.log.xz") as run:
        late = VIEWS["flat"].content(run, Selection()).table.column("allocated").scope
        inside = Selection(range=Range(main_track(run).id, 20, 30))
        assert VIEWS["flat"].content(run, inside).table.column("allocated").scope.kind == "range"
    assert (late.kind, late.at.startswith("18.1 s to ")) == ("recorded", True)
    assert VIEWS["flat"].content(shop[0], Selection()).table.column("allocated").scope.kind == "run"


@pytest.mark.parametrize(
    ("path", "label"),
    [(FAULTS / "made-by.jfr.xz", "Peak ≤ 135 MB"), (EXAMPLES / "go", "Peak ~ "), (GHC / "workers.hp", r"Peak \d")],
)
def test_a_peak_that_is_not_exact_has_its_mark_in_the_chart(path, label):
    with load(path) as run:
        assert re.match(label, VIEWS["heap"].content(run, Selection()).chart.notes[0].text)


def test_the_chart_marks_the_most_that_a_dropped_class_can_be(shop):
    run, groups = shop[0], main_grouping(shop[0])
    last = len(groups.census.times) - 1
    dropped = groups.names[int(np.where(groups.curves.at(last) == 0, groups.curves.at(0), 0).argmax())]
    selection = Selection(hidden=frozenset(groups.names) - {dropped})
    assert stacking(run, groups, selection).sizes[last, 0] == 0
    [dots] = [layer for layer in VIEWS["heap"].content(run, selection).chart.layers if layer.kind == "points"]
    assert (dots.x[-1], dots.y[-1]) == (groups.census.times[last], groups.census.cutoffs[last])
