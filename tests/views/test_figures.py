"""The quick ways to a figure against the slow, obvious ones."""

import json
import math
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import LEAK, RECORDED, SAMPLES, heap_profile, rows
from viewer.data import load, units
from viewer.data.analysis.key_metrics import key_metrics
from viewer.data.analysis.live.groupings import grouping
from viewer.data.analysis.pauses.metrics import minimum_utilisation, percentile
from viewer.data.analysis.selection import Range, Selection
from viewer.data.model.tree import Tree, parents_from_depths
from viewer.views.registry import VIEWS
from viewer.views.time_axis import PIXEL_COLUMNS, tallest


@given(st.lists(st.floats(0, 1e3), min_size=1), st.sampled_from([50, 99, 100]))
def test_percentiles(values, percent):
    ordered, place = sorted(values), (len(values) - 1) * percent / 100
    low, high = ordered[math.floor(place)], ordered[math.ceil(place)]
    assert percentile(np.array(values), percent) == pytest.approx(low + (high - low) * (place % 1))


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 60), st.integers(0, 15)), max_size=12), st.integers(1, 60))
def test_minimum_utilisation(pauses, window):
    stopped = [any(start <= moment < start + length for start, length in pauses) for moment in range(60)]
    expected = min(1 - sum(stopped[at : at + window]) / window for at in range(61 - window))
    start, length = np.array(sorted(pauses), float).reshape(-1, 2).T
    assert minimum_utilisation(start, start + length, 0, 60, np.array([window]))[0] == pytest.approx(expected)


@given(st.lists(st.integers(0, 6), min_size=1, max_size=40))
def test_parents_and_last_descendants(depths):
    parents = [next((up for up in reversed(range(row)) if depths[up] < depth), -1) for row, depth in enumerate(depths)]
    ends = [
        next((on for on in range(row + 1, len(depths)) if depths[on] <= depth), len(depths)) - 1
        for row, depth in enumerate(depths)
    ]
    tree = Tree(parents_from_depths(np.array(depths)), np.zeros(len(depths)))
    assert (tree.parent.tolist(), tree.last.tolist()) == (parents, ends)


@pytest.fixture(scope="module")
def noisy(tmp_path_factory):
    sizes = np.random.default_rng(1).integers(1, 1000, (700, 3))
    path = tmp_path_factory.mktemp("noisy") / "a.hp"
    path.write_text(heap_profile([dict(zip("ABC", row, strict=True)) for row in sizes]))
    with load(path) as run:
        yield grouping(run, 0, "type").curves, sizes


@given(st.integers(0, 699), st.integers(1, 700))
def test_peaks_of_any_range(noisy, first, length):
    curves, sizes = noisy
    assert curves.peaks(first, min(first + length, 700)).tolist() == sizes[first : first + length].max(axis=0).tolist()


@settings(max_examples=10)
@given(st.floats(0.2, 8), st.floats(0.6, 5))
def test_inherited_peaks_are_peaks_of_sums(demo, start, length):
    expected = rows(
        demo,
        f"""WITH RECURSIVE under(top, id) AS (
            SELECT id, id FROM tree UNION ALL SELECT top, tree.id FROM tree JOIN under ON parent = under.id
        )
        SELECT top, max(size) FROM (SELECT top, sum(size) AS size FROM census JOIN under ON id = node
            WHERE time BETWEEN {start} AND {start + length} AND top > 0 GROUP BY top, sample) GROUP BY top""",
    )
    peaks = VIEWS["tree"].content(demo, Selection(Range(0, start, start + length))).table.column("peak_live").values
    assert {node: peak for node, peak in enumerate(peaks) if node and peak} == dict(expected)


def test_no_spike_vanishes_when_a_chart_is_reduced():
    values = np.ones(1_000_000)
    values[[3, 500_001, 999_999]] = 9
    drawn = tallest(np.arange(1e6), values, 0, 999_999)
    assert {3, 500_001, 999_999} <= set(drawn)
    assert len(drawn) <= PIXEL_COLUMNS + 2


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [(14_412_000, "bytes", "14.4 MB"), (999_700, "bytes", "1.0 MB"), (3.9e-5, "seconds", "39 µs"),
     (2.486, "seconds", "2.49 s"), (1543, "count", "1,543"), (4.8e9, "words", "4.8G words"), (math.nan, "bytes", "–")],
)  # fmt: skip
def test_figures_read_as_people_say_them(value, unit, text):
    assert units.brief(value, unit) == text


def test_figures_are_read_as_people_type_them():
    assert [units.parse_size(text) for text in ("50MB", "1.5 GiB", "4096", "2k")] == [5e7, 1.5 * 2**30, 4096, 2000]
    assert [units.parse_time(text) for text in ("100ms", "2.5 s", "3", "40us")] == [0.1, 2.5, 3, 4e-5]


def test_a_run_lasts_to_the_end_of_a_pause_that_has_another_inside_it():
    with load(SAMPLES / "spidermonkey/profile/sm102-leaky.log") as run:
        assert key_metrics(run)["wall_time"].value == pytest.approx(4.133, abs=0.001)


def test_a_line_that_is_drawn_is_named_before_those_that_a_narrow_header_may_cut(tmp_path):
    shutil.copy(LEAK / "tally.eventlog", tmp_path)
    process = json.loads((RECORDED / "cache.process").read_text())
    process |= {
        "command": ["./tally"],
        "wall_seconds": 9,
        "peak_rss": 4 * 10**7,
        "samples": [[1, 10**7, 1], [8, 3 * 10**7, 2]],
    }
    (tmp_path / "tally.process").write_text(json.dumps(process))
    with load(tmp_path) as run:
        legend = VIEWS["heap"].content(run, Selection()).legend
    assert [entry.colour for entry in legend[:2]] == [None, "resident"]
    assert len(legend) > 2


@pytest.mark.parametrize(
    ("value", "unit", "lower", "upper"),
    [
        (0.3657, "share", "36.5%", "36.6%"),
        (0.365, "share", "36.5%", "36.5%"),
        (0.0001, "share", "0.0%", "0.1%"),
        (14_460_000, "bytes", "14.4 MB", "14.5 MB"),
        (999_700, "bytes", "999 kB", "1.0 MB"),
        (1.526, "seconds", "1.52 s", "1.53 s"),
        (0.0123, "seconds", "12 ms", "13 ms"),
        (815_600, "cells", "815k cells", "816k cells"),
        (1543, "count", "1,543", "1,543"),
        (0, "bytes", "0 B", "0 B"),
    ],
)
def test_a_bound_is_rounded_so_that_it_stays_true(value, unit, lower, upper):
    assert (units.at_least(value, unit), units.at_most(value, unit)) == (lower, upper)
