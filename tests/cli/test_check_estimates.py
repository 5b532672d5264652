"""An estimate settles a budget by its real error, and a doubt names a budget that would pass."""

import json
import math
import re
import shutil

import pytest

from tests.cli.test_check_executions import go_trace
from tests.support import EXAMPLES, SAMPLES
from viewer.data import load
from viewer.data.analysis.metric import Metric, Quality
from viewer.data.comparing.budgets.figures import Basis, Bounds, Figure
from viewer.data.comparing.budgets.growth import growth_bounds
from viewer.data.comparing.budgets.verdicts import BudgetOutcome, Verdict
from viewer.views.budgets import verdict_text

GO, GO_FIXED = EXAMPLES / "go", SAMPLES / "go/fixed"
JVM, JVM_FIXED = EXAMPLES / "jvm", SAMPLES / "jvm/fixed"


@pytest.fixture
def line_on(heapglass):
    """Runs `check`, and gives its line on one figure."""

    def line(figure, *words):
        lines = json.loads(heapglass("check", *words, "--json")[1])["budgets"]
        return next(each for each in lines if each["figure"] == figure)

    return line


def estimate(value, **more):
    return Figure(Metric("allocated", value, "bytes", Quality.ESTIMATED), Basis.PROFILE, **more)


def test_errors_by_chance_add_as_squares_and_others_in_full():
    by_chance, one_sided = estimate(100), estimate(100, known_bounds=Bounds(95, 105))
    assert growth_bounds(by_chance, by_chance, allow_partial=False) == pytest.approx((-0.0683, 0.0733), abs=1e-4)
    assert growth_bounds(by_chance, one_sided, allow_partial=False) == pytest.approx((95 / 105 - 1, 105 / 95 - 1))


def test_a_baseline_that_may_be_nothing_sets_no_ceiling():
    tiny = estimate(100, known_bounds=Bounds(0, 220), sampling_step=16)
    assert growth_bounds(tiny, tiny, allow_partial=False) == (-1, math.inf)


@pytest.mark.parametrize(
    ("limit", "answer"), [("484MB", "over"), ("485MB", "cannot_tell"), ("550MB", "cannot_tell"), ("551MB", "within")]
)
def test_a_sampled_total_is_good_to_two_standard_deviations(line_on, limit, answer):
    """517.3 MB, at one sample in 512 KiB, has a deviation of 16.5 MB."""
    line = line_on("allocated", GO / "heap-12.pb.gz", "--max-alloc", limit)
    assert line["answer"] == answer
    assert ("A budget of 560 MB would pass" in line["text"]) == (answer == "cannot_tell")


def test_a_doubt_names_the_least_budget_that_passes_and_asks_for_no_profile(line_on):
    def allocation(percent):
        words = GO_FIXED / "heap-12.pb.gz", "--baseline", GO / "heap-12.pb.gz", "--max-growth", percent
        return line_on("allocated", *words)

    text = allocation("10")["text"]
    enough = int(re.search(r"a budget of (\d+)% would pass", text)[1])
    assert [allocation(str(percent))["answer"] for percent in (enough - 1, enough)] == ["cannot_tell", "within"]
    assert ("memprofilerate" in text, "net/http/pprof" in text) == (True, False)


@pytest.mark.parametrize(("step", "is_advised"), [(4096, False), (4097, True)])
def test_finer_sampling_is_advised_only_if_it_is_finer(step, is_advised):
    with load(GO / "heap-12.pb.gz") as run:
        verdict = Verdict("allocated", BudgetOutcome.CANNOT_TELL, 100, estimate(100, sampling_step=step))
        text = verdict_text(run, verdict, against_baseline=False, allow_partial=False)
    assert ("memprofilerate=4096" in text) == is_advised


def test_a_run_has_not_grown_from_itself(heapglass):
    assert heapglass("check", GO, "--baseline", GO, "--max-growth", "0")[0] == 0


def test_the_trace_settles_a_peak_that_the_samples_cannot(line_on, tmp_path):
    line = line_on("peak_live", shutil.copytree(GO, tmp_path / "again"), "--baseline", GO, "--max-growth", "10")
    assert (line["answer"], "residency" in line["text"]) == ("within", True)


@pytest.mark.parametrize(("limit", "answer"), [("1.24GB", "over"), ("1.5GB", "cannot_tell"), ("1.69GB", "within")])
def test_a_flight_recording_is_as_good_as_it_agrees_with_the_heap_sizes(line_on, limit, answer):
    """Its samples add up to 1,256 MB, and the sizes to 1,664 MB."""
    line = line_on("allocated", JVM, "--max-alloc", limit)
    assert (line["answer"], "StartFlightRecording" in line["text"]) == (answer, False)


def test_the_heap_sizes_settle_a_growth_that_a_thin_flight_recording_cannot(line_on):
    line = line_on("allocated", JVM_FIXED, "--baseline", JVM, "--max-growth", "10")
    assert (line["answer"], "the runtime's count" in line["text"]) == ("within", True)


@pytest.mark.parametrize(
    ("figure", "flag", "limit", "answer"),
    [
        ("peak_live", "--max-live", "1.9MiB", "cannot_tell"),
        ("peak_live", "--max-live", "2MiB", "within"),
        ("allocated", "--max-alloc", "10MiB", "over"),
        ("allocated", "--max-alloc", "12MiB", "cannot_tell"),
        ("allocated", "--max-alloc", "31MiB", "within"),
    ],
)
def test_whole_mib_say_little_of_a_small_heap(line_on, write, figure, flag, limit, answer):
    """Ten cycles add up to 21 MiB, and each may be off by one."""
    assert line_on(figure, write("app.log", go_trace([1] * 10, garbage=2)), flag, limit)["answer"] == answer
