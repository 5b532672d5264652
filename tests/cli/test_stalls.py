"""A stall counts wherever latency is judged."""

import json

import pytest

from tests.support import SAMPLES, findings_of
from viewer.data import load
from viewer.data.analysis.key_metrics import key_metrics
from viewer.data.comparing.setups import mismatches

FIGURES = SAMPLES / "jvm/figures"
ZGC, G1 = FIGURES / "stalled-zgc.log.xz", FIGURES / "failed-mixed.log.xz"
PACED = FIGURES / "counted-shenandoah-17.log.xz"
WITHIN, OVER, CANNOT_TELL = range(3)


@pytest.mark.parametrize(
    ("log", "flag", "budget", "answer"),
    [
        (ZGC, "--max-pause", "1.8s", OVER),
        (ZGC, "--max-pause", "1.9s", WITHIN),
        (ZGC, "--max-p99", "10ms", OVER),
        (ZGC, "--max-gc-share", "1", OVER),
        (SAMPLES / "jvm/jfr/allocation-stall.jfr.xz", "--max-pause", "10ms", OVER),
        (SAMPLES / "jvm/unified/17-zgc-plain.log", "--max-pause", "10ms", OVER),
        # Its longest pause takes 25 ms, and a thread is paced for 99 ms in one cycle.
        (PACED, "--max-pause", "20ms", OVER),
        (PACED, "--max-pause", "50ms", CANNOT_TELL),
        (PACED, "--max-pause", "100ms", WITHIN),
        (PACED, "--max-gc-share", "20", OVER),
        (FIGURES / "counted-shenandoah-17-plain.log.xz", "--max-gc-share", "20", CANNOT_TELL),
    ],
)
def test_budgets(heapglass, log, flag, budget, answer):
    assert heapglass("check", log, flag, budget)[0] == answer


def test_stalls_that_overlap_count_once_in_the_share_of_time(write):
    lines = [
        "[0.010s] Using The Z Garbage Collector",
        "[1.000s] GC(0) Pause Mark Start 100.000ms",
        "[3.000s] Allocation Stall (one) 1000.000ms",
        "[3.500s] Allocation Stall (two) 1000.000ms",
        "[10.000s] Heap\n",
    ]
    with load(write("gc.log", "\n".join(lines))) as run:
        values = {key: metric.value for key, metric in key_metrics(run).items()}
    expected = {"stalls": 2, "stall_time": 2, "delay_time": 1.6, "delay_share": 0.16, "delay_max": 1, "pause_max": 0.1}
    assert {key: values[key] for key in expected} == pytest.approx(expected)


def test_a_run_that_stalls_does_not_win_on_latency(heapglass):
    runs = ZGC, G1, FIGURES / "pinned.log.xz"
    table = json.loads(heapglass("compare", *runs, "--json")[1])
    longest = [row["figures"]["pause_max"]["median"] for row in table["rows"]]
    assert max(longest) == pytest.approx(1.819, abs=0.001)
    assert "Longest pause or stall" in heapglass("compare", *runs)[1]


def test_a_difference_sets_stalls_against_the_other_runs_pauses(heapglass):
    longest = json.loads(heapglass("compare", G1, ZGC, "--json")[1])["figures"]["delay_max"]
    assert longest["old"] < 0.5 < longest["new"]


def test_pacing_is_a_finding():
    [paced] = [finding for finding in findings_of(PACED) if finding.kind == "allocation_stall"]
    assert "1.05 s in all" in paced.text


def test_logs_that_were_recorded_with_other_flags_are_no_repeats():
    default, zgc = {"executable": "a"}, {"executable": "a", "varied_flags": "-XX:+UseZGC"}
    assert [mismatch.key for mismatch in mismatches([default, zgc])] == ["flags"]
    assert mismatches([default, default]) == []
