"""A key figure that the files give only roughly, or only in part, says so."""

import json

import pytest

from tests.support import EXAMPLES, RECORDED, SAMPLES, massif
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
    ("log", "quality"),
    [("hoard-indirection-ve.log", Quality.LOWER_BOUND), ("fixed-indirection-vec.log", Quality.EXACT)],
)
def test_pause_time_without_the_aborted_collections_is_a_lower_bound(log, quality):
    assert figures(SAMPLES / "xsb/v5.0" / log)["pause_time"].quality is quality


@pytest.mark.parametrize(
    ("cpu_seconds", "expected"), [(3.5, (3.004, Quality.ESTIMATED)), (2.5, (2.5, Quality.UPPER_BOUND))]
)
def test_the_gc_cpu_time_of_go_is_no_more_than_that_of_its_process(write, cpu_seconds, expected):
    process = json.loads((RECORDED / "cache.process").read_text())
    write("app.process", json.dumps(process | {"cpu_seconds": cpu_seconds, "wall_seconds": 3, "samples": []}))
    metric = figures(write("app.gclog", GO_CYCLE.format(30)).parent)["gc_cpu_time"]
    assert (metric.value, metric.quality) == expected


def test_the_peak_of_massif_may_be_a_snapshot_without_a_tree(write, heapglass):
    path = write("massif.out.1", massif([1000, 2000, 9000]).rpartition("heap_tree=")[0] + "heap_tree=empty\n")
    assert figures(path)["peak_live"].value == 9000
    assert heapglass("check", path, "--max-live", "5kB")[0] == 1


def test_a_census_without_its_small_classes_is_not_exact():
    assert figures(EXAMPLES / "jvm")["peak_live"].quality is not Quality.EXACT


def test_the_allocation_of_a_run_is_not_that_of_a_recording_which_starts_late():
    total = figures(SAMPLES / "jvm/jfr/allocation-stall.log.xz")["allocated"]
    assert (total.quality, total.why) == (Quality.LOWER_BOUND, "it was recorded only from 18.1 s to 34.0 s")
