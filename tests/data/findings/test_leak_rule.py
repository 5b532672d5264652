"""The leak rule keeps its error rates, and its verdicts on real files."""

import pytest

from benchmarks.leaks.__main__ import error_rates, on_curves
from benchmarks.leaks.curves import HELD_OUT, TUNING
from tests.support import EXAMPLES, FAULTS, SAMPLES, SWEEP, findings_of, gc_log, heap_profile, massif

MB = 1_000_000


def suspects(*paths):
    return [finding.subject for finding in findings_of(*paths) if finding.kind == "leak"]


@pytest.mark.parametrize("shapes", [TUNING, HELD_OUT], ids=["tuning", "held out"])
def test_it_misses_at_most_a_twentieth_and_wrongly_suspects_a_fiftieth(shapes):
    missed, false_alarms = error_rates(list(on_curves(shapes, range(100, 106))))
    assert (missed <= 0.05, false_alarms <= 0.02) == (True, True)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (FAULTS / "early-spike.hp", ["Entry"]),
        (FAULTS / "wrapper.massif", ["open_session"]),
        (FAULTS / "freed.massif", ["main"]),
        (SWEEP / "G3", []),
    ],
    ids=["early spike", "wrapper", "freed", "bounded"],
)
def test_real_files(path, expected):
    assert suspects(path) == expected


def test_a_wrapper_is_charged_to_its_caller():
    assert findings_of(FAULTS / "wrapper.massif")[0].title == "Leak suspect: open_session, by way of xmalloc"


@pytest.mark.parametrize("drain", [[30, 20, 10, 1], [15]], ids=["drained", "being freed"])
def test_what_rises_until_the_end_is_a_suspect_though_it_is_then_released(write, drain):
    sizes = [size * MB for size in [*range(1, 41), *drain]]
    assert suspects(write("a.hp", heap_profile([{"T": size} for size in sizes]))) == ["T"]
    freed, kept = (findings_of(write(f"massif.{end}", massif(sizes[:end])))[0] for end in (None, 40))
    assert (freed.subject, "freed at exit" in freed.text) == ("load", True)
    assert (kept.subject, "freed at exit" in kept.text) == ("load", False)


def test_what_is_given_back_while_the_program_works_is_a_suspect_only_under_lazy_evaluation(write):
    sizes = [size * MB for size in [*range(1, 41), *range(39, 0, -2)]]
    assert suspects(write("a.hp", heap_profile([{"T": size} for size in sizes]))) == ["T"]
    assert suspects(write("massif.out", massif(sizes))) == []


def test_what_fills_once_and_is_freed_at_exit_is_no_build_up(write):
    sizes = [*range(1, 31), *[30] * 28, 1]
    assert suspects(write("a.hp", heap_profile([{"T": size * MB} for size in sizes]))) == []


def test_massif_that_saw_nothing_says_why(write):
    first = findings_of(write("massif.out", massif([0] * 3)))[0]
    assert (first.kind, "statically linked" in first.text) == ("no_allocation", True)


def test_no_all_clear_without_evidence(write):
    single = write("a.hp", heap_profile([{"T": 1000}]))
    for path in (single, SAMPLES / "xsb/v5.0/deep-sliding-vec.log", EXAMPLES / "mercury/Prof.Decl"):
        assert "none" not in [finding.kind for finding in findings_of(path)]


def test_a_filtered_census_that_is_level_does_not_hide_a_growing_heap(write):
    log = write("a.gclog", gc_log([(MB, n * MB, 0.001, n / 10, 1) for n in range(1, 31)]))
    level = write("a.hp", heap_profile([{"T": 1000}] * 30, "-hy -hcparse"))
    first = findings_of(level, log)[0]
    assert (first.kind, "outside the filter -hcparse" in first.next_step.text) == ("leak", True)


def test_a_build_up_that_drains_between_two_of_few_censuses_is_a_suspect(write):
    assert suspects(write("a.hp", heap_profile([{"T": size * MB} for size in [10, 20, 30, 40, 50, 1]]))) == ["T"]


@pytest.mark.parametrize(("trough", "expected"), [(0.9, []), (1.1, ["T"])])
def test_a_buffer_that_is_emptied_and_filled_to_the_end_is_no_leak(write, trough, expected):
    sizes = [1 + 3 * min(step / 110, 1) for step in range(120)]
    sizes[112] = trough
    assert suspects(write("a.hp", heap_profile([{"T": int(size * MB)} for size in sizes]))) == expected
