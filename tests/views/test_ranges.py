"""Time in a range is clipped to the range, and a view's CSV holds what the view shows."""

import numpy as np
import pytest

from tests.support import FAULTS, GHC, SAMPLES, cell, titled
from viewer.data import load
from viewer.data.analysis.metadata import main_track
from viewer.data.analysis.pauses.metrics import pause_metrics
from viewer.data.analysis.pauses.stops import PauseFilter, counted_pauses, pauses
from viewer.data.analysis.selection import Range, Selection
from viewer.data.analysis.timeline.counters import counter_values, counters, readings
from viewer.data.analysis.timeline.events import spans
from viewer.views.registry import VIEWS
from viewer.views.tracks.activity import span_rows, thread_rows


@pytest.fixture(scope="module")
def timer():
    """Has pauses from 0 to 0.01 s, from 0.1 to 0.2 s, from 0.3 to 0.32 s and from 0.4 to 0.42 s."""
    with load(FAULTS / "timer.dat") as run:
        yield run


@pytest.fixture(scope="module")
def batches():
    with load(FAULTS / "batches.eventlog") as run:
        yield run


def between(run, start, stop):
    return Selection(range=Range(main_track(run).id, start, stop))


@pytest.mark.parametrize(
    ("start", "stop", "count", "time"),
    [(0.12, 0.18, 1, 0.06), (0.05, 0.11, 1, 0.01), (0.15, 0.31, 2, 0.06), (0.2, 0.29, 0, 0), (0.05, 0.35, 2, 0.12)],
)
def test_pause_time_ends_at_the_edges_of_a_range(timer, start, stop, count, time):
    metrics = pause_metrics(timer, PauseFilter.of(between(timer, start, stop), main_track(timer).id))
    assert metrics["pauses"].value == count
    assert metrics["pause_time"].value == pytest.approx(time)
    assert metrics["pause_share"].value == pytest.approx(time / (stop - start))


def test_all_views_agree_on_a_range_inside_one_pause(timer):
    shown = {view: VIEWS[view].content(timer, between(timer, 0.12, 0.18)) for view in VIEWS}
    assert cell(shown["tree"].table, "API", "Time") == pytest.approx(0.06)
    assert cell(shown["tree"].table, "API", "Longest") == pytest.approx(0.1)
    assert cell(shown["tree"].table, "Mark", "Time") == pytest.approx(0.042)
    assert cell(shown["details"].table, "API", "Value") == pytest.approx(0.06)
    assert cell(shown["details"].table, "Mark", "Value") == pytest.approx(0.042)
    assert len(shown["pause-list"].table.rows()) == 1
    assert shown["utilisation"].exported().column("utilisation").numbers.max() == pytest.approx(0)


def test_a_span_and_its_pauses_take_no_more_than_the_range(batches):
    track = main_track(batches).id
    stops, known = pauses(batches, track), spans(batches, track)
    in_a_span = ((known["start"][:, None] < stops.start) & (stops.start < known["stop"][:, None])).any(axis=0)
    longest = (stops["duration"] * (counted_pauses(batches, PauseFilter(track)) & in_a_span)).argmax()
    start, half = stops.start[longest], stops["duration"][longest] / 2
    table = VIEWS["spans"].content(batches, between(batches, start + half / 2, start + half * 1.5)).table
    assert titled(table, "Pause time").numbers.max() == pytest.approx(half)
    assert titled(table, "Time").numbers == pytest.approx(titled(table, "Count").numbers * half)


def test_a_stall_is_clipped_too():
    with load(SAMPLES / "jvm/jfr/allocation-stall.log.xz") as run:
        track = main_track(run).id
        stall = next(counter for counter in counters(run, track) if "stall" in counter.name.lower())
        starts, lengths = readings(run, track, stall.id)
        start, quarter = starts[0] + lengths[0] / 4, lengths[0] / 4
        values = {
            counter.id: counter.value for counter in counter_values(run, track, Range(track, start, start + quarter))
        }
    stalled_threads = ((starts <= start) & (starts + lengths >= start + quarter)).sum()
    assert values[stall.id] == pytest.approx(stalled_threads * quarter)


@pytest.mark.parametrize(("stop", "mark"), [(1, ""), (0.6, "~ ")])
def test_a_period_that_a_range_cuts_is_an_estimate(stop, mark):
    with load(FAULTS / "mercury-periods.txt") as run:
        table = VIEWS["statistics"].content(run, between(run, 0, stop)).table
    assert titled(table, "Range").text(table.columns[0].values.index("Collections")) == f"{mark}1"


def test_the_timeline_exports_the_phases_that_it_draws(timer):
    table = VIEWS["pauses"].content(timer, between(timer, 0.05, 0.35)).exported()
    assert table.column("phase/Mark").numbers == pytest.approx([0.07, 0.005])


@pytest.mark.parametrize("track_of", [thread_rows, span_rows])
def test_a_search_takes_no_row_from_the_export_of_a_track(batches, track_of):
    plain, searched = (track_of(batches, main_track(batches), Selection(search=text)) for text in ("", "no such name"))
    assert len(searched.exported().rows()) == len(plain.exported().rows()) > 0


def test_the_distributions_export_the_kinds_that_they_colour(batches):
    histogram, points = (VIEWS[view].content(batches, Selection()) for view in ("histogram", "copied"))
    kinds = [entry.text for entry in histogram.legend]
    by_kind = [titled(histogram.exported(), kind).numbers for kind in kinds]
    assert np.sum(by_kind, axis=0).tolist() == histogram.exported().column("pauses").numbers.tolist()
    assert set(points.exported().column("kind").values) == set(kinds)


def test_the_chart_of_time_exports_its_pauses():
    with load(GHC / "workers-timeprof.eventlog") as run:
        content = VIEWS["heap"].content(run, Selection(measure="time"))
        table = content.exported()
    paused = [table.columns[3].values[row] for row in table.rows() if table.columns[2].values[row] == "GC pauses"]
    assert sum(paused) == pytest.approx(cell(content.side, "GC pauses", ""))
