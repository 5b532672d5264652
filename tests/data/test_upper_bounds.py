"""What a budget may conclude from a figure that is an upper bound."""

import math

from tests.support import SAMPLES
from viewer.data import load
from viewer.data.analysis.losses import discounted
from viewer.data.analysis.metric import Metric, Quality
from viewer.data.comparing.budgets.figures import Basis, Figure
from viewer.data.comparing.changes import figure_changes

BOUND = Metric("peak_live", 100, "bytes", Quality.UPPER_BOUND, "it holds garbage", at_least=60)


def test_an_upper_bound_reaches_down_to_what_is_known():
    assert Figure(BOUND, Basis.RESIDENCY).bounds(allow_partial=False) == (60, 100)


def test_an_upper_bound_of_a_cut_file_is_no_lower_bound():
    figure = Figure(discounted(BOUND, "gc.log is cut off"), Basis.RESIDENCY)
    assert figure.metric.quality is Quality.ESTIMATED
    assert figure.bounds(allow_partial=False) == (60, math.inf)
    assert figure.bounds(allow_partial=True) == (60, 100)


def test_a_bound_shows_no_rise_over_a_figure_that_it_may_equal():
    """Both runs are of one program, which allocates 1,017 MB."""
    logs = SAMPLES / "jvm/figures"
    with load(logs / "counted-g1-17.log.xz") as old, load(logs / "counted-shenandoah-17.log.xz") as new:
        assert figure_changes(old, new)["allocated"].doubt == "basis"
