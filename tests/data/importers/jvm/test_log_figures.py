"""What the figures of a unified log are worth: bounds, and losses that no budget may pass over."""

import lzma
import re

import pytest

from tests.support import SAMPLES, findings_of, one, problems, rows
from viewer.data import load
from viewer.data.analysis.key_metrics import key_metrics
from viewer.data.analysis.metric import Quality

FIGURES = SAMPLES / "jvm/figures"
WITHIN, OVER, CANNOT_TELL = range(3)
HEADER = "[0.003s] Using G1\n"


def young(collection, stage="Normal", note=""):
    name = f"Pause Young ({stage}) (G1 Evacuation Pause){note}"
    return f"[{collection + 1}.000s] GC({collection}) {name} 60M->50M(64M) 5.000ms\n"


@pytest.mark.parametrize(("name", "counted", "slack"), [("zgc-25", 606e6, 0.1), ("shenandoah-17", 1_017_045_248, 0.2)])
def test_concurrent_collectors_bound_what_the_jvm_counted(name, counted, slack):
    with load(FIGURES / f"counted-{name}.log.xz") as run:
        allocated = key_metrics(run)["allocated"]
    assert allocated.quality is Quality.UPPER_BOUND
    assert counted / 3 < allocated.at_least < counted < allocated.value < counted * (1 + slack)


def test_allocation_goes_on_after_the_last_collection():
    with load(FIGURES / "counted-g1-17.log.xz") as run:
        assert key_metrics(run)["allocated"].value == pytest.approx(1_016_540_824, rel=0.01)


@pytest.mark.parametrize(("budget", "answer"), [("60MB", OVER), ("100MB", CANNOT_TELL), ("170MB", WITHIN)])
def test_only_a_full_collection_can_break_a_budget_of_live_data(heapglass, budget, answer):
    status, text = heapglass("check", FIGURES / "failed-mixed.log.xz", "--max-live", budget)[:2]
    assert (status, "at most 165 MB" in text) == (answer, True)


def test_a_pinned_region_is_no_lack_of_room(write):
    assert "to_space_exhausted" not in [finding.kind for finding in findings_of(FIGURES / "pinned.log.xz")]
    both = write("gc.log", HEADER + young(0, note=" (Evacuation Failure: Allocation / Pinned)"))
    assert "to_space_exhausted" in [finding.kind for finding in findings_of(both)]


def test_generational_shenandoah_has_whole_reasons_and_an_old_generation():
    with load(FIGURES / "genshen.log.xz") as run:
        assert ("Expedite mixed evacuation",) in rows(run, "SELECT reason FROM pauses")
        assert one(run, "SELECT count(*) FROM pauses WHERE generation = 1") == 8
        assert problems(run) == []  # though seven of its old cycles have no line


def test_dropped_messages_let_no_budget_pass(heapglass):
    with load(log := FIGURES / "async-dropped.log.xz") as run:
        assert any("dropped messages" in problem for problem in problems(run))
    assert heapglass("check", log, "--max-pause", "1s")[0] == CANNOT_TELL


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (HEADER + young(0) + young(3), r"gap.*2 times"),
        (HEADER + young(1) + young(2), "gap"),
        (young(5) + young(7), "gap"),
        (young(0) + "[2.000s] GC(1) Pause Young (Normal) (G1 Evac\n" + young(2) + young(3), "length is missing"),
        (young(0) + young(1).replace("ms", "us") + young(2), "damaged"),
        (young(0) + "[1.500s] Allocation Stall (main) 18\n" + young(1), "damaged"),
        (young(0) + "[1.500s] GC(1) Minor Collection (Timer) 4M(1%)->\n" + young(2), "damaged"),
    ],
)
def test_a_lost_collection_is_a_problem(write, heapglass, text, problem):
    with load(log := write("gc.log", text)) as run:
        [listed] = problems(run)
    assert re.search(problem, listed)
    assert heapglass("check", log, "--max-pause", "1s")[0] == CANNOT_TELL


@pytest.mark.parametrize(
    "text",
    [
        young(5) + young(6),
        young(0, "Concurrent Start") + young(2),
        young(9) + "[10.500s] GC(4) Pause Remark 50M->50M(64M) 1.000ms\n" + young(10),
    ],
)
def test_the_gaps_of_a_healthy_log_are_no_problem(write, text):
    with load(write("gc.log", text)) as run:
        assert problems(run) == []


def test_pacing_is_kept_as_each_threads_sum():
    log = FIGURES / "counted-shenandoah-17.log.xz"
    printed = re.findall(rb"(\d+) of +\d+ ms .*%\): [^<]", lzma.decompress(log.read_bytes()))
    with load(log) as run:
        kept = one(run, "SELECT count(*), sum(duration) FROM private.stalls WHERE is_sum")
    assert kept == pytest.approx((len(printed), sum(map(int, printed)) / 1000))


def test_a_log_with_its_header_starts_at_zero_however_late_its_first_collection():
    with load(FIGURES / "late-first-gc.log.xz") as run:
        metrics = key_metrics(run)
    assert (metrics["wall_time"].value, metrics["pause_share"].value) == pytest.approx((9.86, 0.124), abs=0.002)


def test_one_early_full_collection_does_not_settle_the_live_size(write, heapglass):
    full = "[0.500s] GC(0) Pause Full (System.gc()) 9M->5M(64M) 5.000ms\n"
    log = write("gc.log", HEADER + full + young(1) + young(2))
    answers = [heapglass("check", log, "--max-live", budget)[0] for budget in ("4MB", "20MB", "60MB")]
    assert answers == [OVER, CANNOT_TELL, WITHIN]
