"""A status alone does not show that a run was cut short. Nor does it show the opposite, so no budget passes on it."""

import json

import pytest

from tests.support import heap_profile
from viewer.data import load
from viewer.data.analysis.key_metrics import key_metrics
from viewer.data.analysis.metric import Quality
from viewer.data.comparing.runs.digest import digest
from viewer.data.comparing.runs.rows import rows_of
from viewer.data.findings.leaks.verdict import LeakOutcome, leak_verdict
from viewer.data.model.process import Process
from viewer.recording.executions import _is_worth_running_again

CENSUSES = heap_profile([{"Config": 2e6}] * 12)
HEAP_AT_EXIT = "[12.500s][info][gc,heap,exit] Heap\n"
ERROR = "java.lang.OutOfMemoryError: Java heap space\n"


def jvm_log(last_fulls=0):
    kinds = ["Young (Normal) (G1 Evacuation Pause)"] * (12 - last_fulls) + ["Full (G1 Compaction Pause)"] * last_fulls
    lines = (f"[{n + 1}.000s][info][gc] GC({n}) Pause {kind} 70M->50M(100M) 2.000ms\n" for n, kind in enumerate(kinds))
    return "[0.001s][info][gc] Using G1\n" + "".join(lines)


@pytest.fixture
def recorded(write):
    """Writes a profile with its process file, and gives their folder."""

    def written(status, seconds=13, name="run/prog.hp", text=CENSUSES):
        path = write(name, text)
        used = {"wall_seconds": seconds, "cpu_seconds": 1, "peak_rss": 9e6, "peak_rss_is_sampled": False}
        process = Process(command=["./prog"], launched="prog", date="2027-01-01", exit_status=status, **used)
        process.write(path.with_suffix(".process"))
        return path.parent

    return written


@pytest.mark.parametrize(
    ("status", "seconds", "is_exact", "is_clear"),
    [
        (97, 13, True, True),
        (1, 2, True, True),
        (1, 1.9, True, False),
        (0, 1.9, True, True),
        (124, 13, False, True),  # `timeout` stopped it.
        (127, 13, True, True),
        (128, 13, False, False),
        (192, 13, False, False),
        (193, 13, True, True),
        (250, 13, True, True),
        (251, 13, False, False),
        (0xC0000005, 13, False, False),
    ],
)
def test_figures_and_verdict_follow_how_it_ended(recorded, status, seconds, is_exact, is_clear):
    with load(recorded(status, seconds)) as run:
        exact = {key_metrics(run)[key].quality is Quality.EXACT for key in ("peak_live", "peak_rss")}
        verdict = leak_verdict(run)
        assert (exact, verdict.answer is LeakOutcome.NONE) == ({is_exact}, is_clear)
        assert (f"exit status {status}" in verdict.why) == bool(status)


@pytest.mark.parametrize(
    ("log", "is_exact"),
    [
        (jvm_log() + HEAP_AT_EXIT, True),
        (jvm_log(), False),
        (jvm_log() + ERROR + HEAP_AT_EXIT, False),
        (jvm_log(last_fulls=1) + HEAP_AT_EXIT, True),
        (jvm_log(last_fulls=2) + HEAP_AT_EXIT, False),
    ],
    ids=["whole", "no end", "error", "one full", "two full"],
)
def test_the_files_may_show_a_crash_behind_a_plain_status(recorded, log, is_exact):
    with load(recorded(1, name="run/prog.gclog", text=log)) as run:
        assert (key_metrics(run)["pause_max"].quality is Quality.EXACT) == is_exact


@pytest.mark.parametrize("budget", ["--no-leak", "--max-live=9MB", "--max-memory=99MB", "--max-growth=5%"])
def test_a_budget_passes_a_run_with_a_status_only_if_asked(heapglass, recorded, budget):
    baseline = ["--baseline", recorded(0, name="old/prog.hp")] if "growth" in budget else []
    words = ["check", recorded(1), budget, *baseline]
    assert (heapglass(*words)[0], heapglass(*words, "--allow-partial")[0]) == (2, 0)


def test_the_advice_on_a_status_can_be_added_to_the_command(heapglass, recorded):
    words = ["check", recorded(1), "--no-leak"]
    advised = heapglass(*words)[1].rpartition(": ")[2].split()
    assert heapglass(*words, *advised)[0] == 0


@pytest.mark.parametrize(("seconds", "outcome"), [(2, "gone"), (1.9, "cannot_tell")])
def test_a_run_that_fails_at_once_proves_no_fix(heapglass, recorded, seconds, outcome):
    leaking = heap_profile([{"Config": 2e6 + 3e6 * step} for step in range(12)])
    runs = recorded(1, seconds=3, name="old/prog.hp", text=leaking), recorded(1, seconds)
    assert json.loads(heapglass("compare", *runs, "--json")[1])["findings"][0]["outcome"] == outcome


@pytest.mark.parametrize(
    ("status", "seconds", "goes_on"),
    [(0, 0.1, True), (97, 2, True), (97, 1.9, False), (124, 9, False), (137, 9, False)],
)
def test_further_breakdowns_are_recorded_unless_the_program_failed(status, seconds, goes_on):
    used = {"wall_seconds": seconds, "cpu_seconds": 1, "peak_rss": 0, "peak_rss_is_sampled": False}
    assert _is_worth_running_again(Process(command=["a"], date="2027-01-01", exit_status=status, **used)) == goes_on


def test_a_table_sets_apart_the_run_that_crashed_with_the_usual_status(recorded):
    digests = []
    for name, log in (("whole", jvm_log() + HEAP_AT_EXIT), ("killed", jvm_log())):
        with load(recorded(1, name=f"{name}/prog.gclog", text=log)) as run:
            digests.append(digest(run, name))
    assert [row.problem for row in rows_of(digests)] == ["", "the program ended with exit status 1"]
