"""The all-clear stands beside findings on the collector, and never beside one on memory that stays."""

from tests.support import EXAMPLES, SAMPLES, findings_of, gc_log, heap_profile

MB = 1_000_000


def kinds(path):
    return [finding.kind for finding in findings_of(path)]


def test_a_repaired_program_is_cleared_though_its_collector_is_busy(write):
    write("a.gclog", gc_log([(MB, 2 * MB, 0.4, second, 1) for second in range(1, 13)]))
    found = findings_of(write("a.hp", heap_profile([{"Config": 2 * MB}] * 12)))
    assert found[0].is_trouble
    assert found[-1].title == "No leak shows"


def test_a_leak_and_a_log_alone_get_none():
    assert "none" not in kinds(EXAMPLES / "go") + kinds(SAMPLES / "go/small.gctrace.log")
