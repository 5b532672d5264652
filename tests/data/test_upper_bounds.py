"""What a budget may conclude from a figure that is an upper bound."""

import math

from viewer.data.analysis.budgets.figures import Basis, Figure
from viewer.data.analysis.losses import discounted
from viewer.data.analysis.metric import Metric, Quality

BOUND = Metric("peak_live", 100, "bytes", Quality.UPPER_BOUND, "it holds garbage", at_least=60)


def test_an_upper_bound_reaches_down_to_what_is_known():
    assert Figure(BOUND, Basis.RESIDENCY).bounds(allow_partial=False) == (60, 100)


def test_an_upper_bound_of_a_cut_file_is_no_lower_bound():
    figure = Figure(discounted(BOUND, "gc.log is cut off"), Basis.RESIDENCY)
    assert figure.metric.quality is Quality.ESTIMATED
    assert figure.bounds(allow_partial=False) == (60, math.inf)
    assert figure.bounds(allow_partial=True) == (60, 100)
