"""The shortcuts that large runs take give the figures of the plain way."""

import numpy as np
import pytest

from tests.support import EXAMPLES, one
from viewer.data import load
from viewer.data.analysis.live.census import census, series_tracks
from viewer.data.analysis.metadata import tracks
from viewer.data.analysis.selection import Range
from viewer.data.analysis.stacks import time_blocks
from viewer.data.analysis.stacks.costs import CostFilter, read_costs
from viewer.data.model.tree import Tree


def test_sums_by_block_of_time_equal_those_of_the_samples(monkeypatch):
    monkeypatch.setattr(time_blocks, "FEWEST_SAMPLES", 1)
    with load(EXAMPLES / "jvm") as run:
        [track] = tracks(run).values()
        times = sorted(time for (time,) in run.sql("SELECT time FROM allocations").fetchall())
        edges = [-1, times[0], times[7], 1, 1.001, 2, times[-9], times[-1], track.stop + 1]
        for start, stop in ((start, stop) for start in edges for stop in edges if start <= stop):
            costs = read_costs(run, "allocated", "type", CostFilter(Range(track.id, start, stop)))
            query = f"SELECT sum(size) FROM allocations WHERE time >= '{start!r}' AND time < '{stop!r}'"
            assert costs.self_costs["bytes"].sum() == (one(run, query) or 0)
        assert time_blocks.block_length(run, costs.profile) < (times[-1] - times[0]) / 50


@pytest.mark.parametrize("rest", [-1, 0, 2])
def test_the_curves_of_a_few_bands_and_the_rest_equal_plain_sums(rest):
    with load(EXAMPLES / "ghc/tally.eventlog") as run:
        recorded = max((census(run, series) for series in series_tracks(run)), key=lambda each: each.band_count)
        groups = np.full(recorded.band_count, rest)
        groups[np.argsort(np.bincount(recorded.band_index))[:3]] = -1, 1, 0
        assert np.array_equal(recorded.curves_of_few(groups, 3), recorded.curves(groups, 3))


@pytest.mark.parametrize(
    ("marked", "under", "over"),
    [([], [], []), ([0], [0, 1, 2, 3], [0]), ([1, 2, 3], [1, 2, 3], [0, 1, 2, 3]), ([2, 5], [2, 5], [0, 1, 2, 4, 5])],
)
def test_the_nodes_under_and_over_some_of_a_tree(marked, under, over):
    tree = Tree(np.array([-1, 0, 1, 0, -1, 4]), np.zeros(6, int))
    is_marked = np.isin(np.arange(6), marked)
    assert np.flatnonzero(tree.under(is_marked)).tolist() == under
    assert np.flatnonzero(tree.over(is_marked)).tolist() == over
