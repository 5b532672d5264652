"""A key figure that the files give only roughly, or only in part, says so."""

import pytest

from tests.support import SAMPLES
from viewer.data import load
from viewer.data.analysis.key_metrics import key_metrics
from viewer.data.analysis.metric import Quality

GO_CYCLE = "gc 1 @2.475s 0%: 1+50+1 ms clock, 2+0/1000/2000+2 ms cpu, 67->68->{} MB, 70 MB goal, 2 P\n"


def figures(*paths):
    with load(*paths) as run:
        return key_metrics(run)


@pytest.mark.parametrize(("marked", "quality"), [(19, Quality.ESTIMATED), (20, Quality.EXACT)])
def test_a_small_go_heap_is_an_estimate(write, marked, quality):
    assert figures(write("gc.log", GO_CYCLE.format(marked)))["peak_used"].quality is quality


@pytest.mark.parametrize(
    ("log", "quality"), [("hoard-indirection-ve.log", Quality.LOWER_BOUND), ("churn-sliding-e.log", Quality.EXACT)]
)
def test_pause_time_without_the_aborted_collections_is_a_lower_bound(log, quality):
    assert figures(SAMPLES / "xsb/v5.0" / log)["pause_time"].quality is quality
