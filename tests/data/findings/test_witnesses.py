"""Every source is heard, and one finding names the program's own line."""

import json

import numpy as np
import pytest

from tests.support import EXAMPLES, SAMPLES, findings_of, gc_log, heap_profile, unpacked
from viewer.data import load
from viewer.data.findings.growth import climb_to_limit, slow_growth
from viewer.data.findings.leaks.verdict import LeakOutcome, leak_verdict
from viewer.data.findings.ranking import findings

MB = 1_000_000
LEAKS = SAMPLES / "leaks"
WAITING = SAMPLES / "go/waiting"


def judged(*paths):
    with load(*paths, siblings=False) as run:
        found = findings(run)
        assert all(finding.next_step.text for finding in found)
        return leak_verdict(run), found


def only_leak(*paths):
    verdict, found = judged(*paths)
    assert (verdict.answer, [finding.kind for finding in found].count("leak")) == (LeakOutcome.LEAK, 1)
    assert found[0].kind == "leak"
    return found[0]


def test_size_line_and_holder_each_come_from_the_witness_that_knows_them():
    leak = only_leak(LEAKS / "library-leak.jfr.xz")
    assert (leak.subject, leak.place) == ("acme.Service$PriceWatcher", "Service.java:32")
    assert (leak.size, leak.rate) == (pytest.approx(50 * MB, rel=0.1), pytest.approx(1.9 * MB, rel=0.1))
    assert "268 MB are full in" in leak.text
    assert (leak.diagnosis.holder, leak.diagnosis.made.procedure) == ("Service.BUS", "acme.Service.watch")
    assert [step.type for step in leak.diagnosis.path if step.is_own] == ["acme.Service", leak.subject]


def test_the_summary_has_place_size_rate_and_holder_or_nulls(heapglass):
    leak, *_, other = json.loads(heapglass("summary", EXAMPLES / "jvm", "--json")[1])["findings"]
    assert leak["place"] == "Shop.java:40"
    assert leak["held_by"].startswith("Sessions.OPEN → ")
    assert leak["size"] > 50 * MB
    assert leak["rate"] > 0
    assert (other["rate"], other["held_by"]) == (None, None)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("oom-parallel.log.xz", "filled the heap"),
        ("oom.jfr.xz", "204 byte[]"),
        ("node-oom.tar.xz", "ended the program"),
        ("node-oom3.tar.xz", "ended the program"),
    ],
)
def test_a_heap_that_fills_bit_by_bit_is_a_leak_and_gets_no_tuning(name, said):
    _, found = judged(LEAKS / name)
    assert (found[0].kind, said in found[0].text) == ("leak", True)
    advice = " ".join(finding.next_step.in_one_line for finding in found)
    assert not [word for word in ("-Xmx", "jcmd", "space-size", "gc()") if word in advice]


def test_a_heap_that_fills_at_a_stroke_is_no_climb():
    times = np.arange(20.0)
    assert climb_to_limit(times, np.minimum(times, 15) * MB)
    assert not climb_to_limit(times, np.where(times < 15, 2, 15) * MB)


@pytest.mark.parametrize("name", ["mixed-1.log.xz", "mixed-2.log.xz"])
def test_what_mixed_collections_leave_is_garbage(name):
    verdict, _ = judged(LEAKS / name)
    assert verdict.answer is LeakOutcome.NONE
    assert "leave that much garbage. A leak under 25.2 MB would not show." in verdict.why


def test_a_full_cache_that_replaces_its_entries_is_no_suspect():
    assert not {finding.kind for finding in judged(LEAKS / "full-cache.jfr.xz")[1]} & {"leak", "survivors", "growth"}


def test_a_slow_leak_shows_at_every_exact_census_and_the_cache_is_not_blamed():
    leak = only_leak(LEAKS / "slow-leak.jfr.xz")
    assert leak.rate * 3600 == pytest.approx(400 * MB, rel=0.2)
    assert "MB an hour" in leak.text
    assert "PRODUCTS" not in leak.text
    assert "path-to-gc-roots" not in leak.next_step.in_one_line  # It has the paths.


def test_a_cache_whose_survivors_are_all_young_is_not_blamed():
    """The threads that held the leak had ended when the samples were written."""
    leak = only_leak(LEAKS / "young-cache.jfr.xz")
    assert (leak.subject, leak.place, leak.held_by) == ("byte[]", None, None)


def test_slow_growth_must_never_pause_or_die_down():
    times = np.arange(10.0)
    assert slow_growth(times, 100 + times / 5)
    assert not slow_growth(times, 100 + times / 50)
    assert not slow_growth(times, 100 + np.minimum(times, 8) / 5)
    assert not slow_growth(times, 102 - 2 / 2**times)


def test_goroutines_leak_by_the_trace_and_their_profile_says_where():
    alone = only_leak(WAITING / "orders.tar.xz")
    assert (alone.subject, "pprof/goroutine" in alone.next_step.flags) == ("goroutines", True)
    leak = only_leak(WAITING / "orders.tar.xz", WAITING / "orders.goroutine.pb.gz")
    assert "25,600 goroutines wait in main.audit.func1, with ~52." in leak.text
    assert (leak.subject, leak.place.partition(":")[0], leak.next_step.flags) == ("main.audit.func1", "main.go", None)


@pytest.mark.parametrize("kept", [(0, 6), (0, 2, 3, 5, 6)])
def test_too_few_profiles_still_say_what_grew(tmp_path, kept):
    profiles = [path for path in unpacked(SAMPLES / "go/lines/slice.tar.xz", tmp_path) if "log" not in path.name]
    verdict, (grown, *_) = judged(*(profiles[number] for number in kept))
    assert (verdict.answer, grown.kind, grown.place) == (LeakOutcome.CANNOT_TELL, "growth", "main.go:51")
    assert grown.size == pytest.approx(40 * MB, rel=0.05)
    assert f"With only {len(kept)} heap profiles" in grown.text


def test_optimised_code_is_blamed_on_its_own_line():
    leak = only_leak(SAMPLES / "own-code/cppO2.tar.xz")
    assert (leak.subject, leak.place) == ("open_session(int)", "leak.cpp:7")


def test_a_container_that_the_teardown_frees_is_a_suspect():
    leak = only_leak(LEAKS / "gateway.massif.xz")
    assert (leak.place, "freed at exit" in leak.text) == ("gateway.cpp:25", True)


def test_code_without_symbols_is_named_by_its_caller_and_only_said_to_grow():
    leak = only_leak(SAMPLES / "own-code/sqm.tar.xz")
    assert (leak.subject, leak.place) == ("sqlite3BtreeInsert", None)
    assert "Debug symbols are missing" in leak.text
    assert "given back" not in leak.text


def test_massif_does_not_judge_a_runtime_with_a_heap_of_its_own():
    verdict, _ = judged(LEAKS / "python.tar.xz")
    assert (verdict.answer, "Python keeps its objects" in verdict.why) == (LeakOutcome.CANNOT_TELL, True)


def test_buffers_leak_outside_the_heap_but_node_itself_does_not():
    leak = only_leak(LEAKS / "node-buf.tar.xz")
    assert (leak.size > 150 * MB, "Buffers" in leak.next_step.text) == (True, True)
    assert [finding.kind for finding in judged(LEAKS / "node-eslint.tar.xz")[1]] == ["cannot_tell"]


def test_bands_that_grow_together_are_one_finding_named_for_what_keeps_them():
    leak = only_leak(LEAKS / "ingest.tar.xz")
    assert (leak.subject, leak.place) == ("recordTotals", "Ingest.hs:66-67")
    assert leak.size == pytest.approx(6 * MB, rel=0.1)
    assert "With it grows parseJSON" in leak.text


def test_the_size_leaves_out_a_cache_that_fills_first(write):
    sizes = [min(n, 10) * 3 * MB + n * MB for n in range(31)]
    [leak] = findings_of(write("a.hp", heap_profile([{"T": size} for size in sizes])))
    assert (leak.size, leak.rate) == (20 * MB, pytest.approx(10 * MB))


def test_only_a_census_that_would_have_seen_a_rise_explains_it(write):
    log = write("a.gclog", gc_log([(MB, (10 + n) * MB, 0.001, n / 10, 1) for n in range(1, 31)]))
    verdict, _ = judged(log, write("a.hp", heap_profile([{"T": 10 * MB}] * 30)))
    assert (verdict.answer, "That is garbage or overhead" in verdict.why) == (LeakOutcome.NONE, True)
    assert judged(log, write("a.hp", heap_profile([{"T": 10 * MB}] * 30, "-hy -hcparse")))[0].answer is LeakOutcome.LEAK


@pytest.mark.parametrize(("late_gain", "answer"), [(0.1, LeakOutcome.NONE), (0.4, LeakOutcome.LEAK)])
def test_censuses_that_stand_still_after_one_jump_explain_a_rise_of_the_readings(write, late_gain, answer):
    censuses = [{"T": (100 + 4 * (step > 8) + late_gain * (step > 30)) * MB} for step in range(1, 41)]
    collections = [(MB, int((100 + step / 8) * MB), 0.001, step / 10, 1) for step in range(1, 41)]
    files = write("prog.hp", heap_profile(censuses)), write("prog.gclog", gc_log(collections))
    assert judged(*files)[0].answer is answer
