"""The rules on a JVM's log, each on one that falls just short of one of its thresholds, and on one past it."""

import pytest

from tests.support import finds
from viewer.data.findings import shortage
from viewer.data.findings.forced import forced_collections
from viewer.data.findings.jvm.rules import causes, churn, falling_behind, machine


def log(*collections, every=1.0, collector="G1", last_line=None):
    """A unified log. A collection is one message, or a list of those that share its id and its stamp."""
    lines = [f"[0.000s][info][gc] Using {collector}"]
    for number, collection in enumerate(collections):
        messages = [collection] if isinstance(collection, str) else collection
        lines += [f"[{(number + 1) * every:.3f}s][info][gc] GC({number}) {message}" for message in messages]
    if last_line:
        lines.append(f"[{(len(collections) + 1) * every:.3f}s][info][gc] {last_line}")
    return "\n".join(lines) + "\n"


def young(before=70, after=50, ms=2, cause="G1 Evacuation Pause"):
    return f"Pause Young (Normal) ({cause}) {before}M->{after}M(1000M) {ms:.3f}ms"


def full(before=1000, after=990, ms=900, cause="G1 Compaction Pause"):
    return f"Pause Full ({cause}) {before}M->{after}M(1000M) {ms:.3f}ms"


@pytest.mark.parametrize(
    ("count", "after", "ms", "found"),
    [(5, 751, 450, True), (4, 751, 450, False), (5, 749, 450, False), (5, 751, 440, False)],
)
def test_futile_collections_are_five_that_free_under_a_quarter_in_half_the_time(write, count, after, ms, found):
    assert finds(shortage.full_gc_spiral, write("gc.log", log(*[full(after=after, ms=ms)] * count))) == found


@pytest.mark.parametrize("cause", ["System.gc()", "Heap Dump Initiated GC", "Metadata GC Threshold"])
def test_full_collections_with_another_cause_are_no_lack_of_heap(write, cause):
    path = write("gc.log", log(*[full(cause=cause)] * 9))
    assert not finds(shortage.full_gc_spiral, path)
    assert not finds(shortage.out_of_memory, path)


@pytest.mark.parametrize(("ms", "found"), [(9.9, False), (10.1, True)])
def test_stalls_must_take_10_ms(write, ms, found):
    cycle, stall = "Garbage Collection (Warmup) 90M(9%)->50M(5%)", f"Allocation Stall (main) {ms:.3f}ms"
    text = log(cycle, collector="The Z Garbage Collector", last_line=stall)
    assert finds(shortage.allocation_stalls, write("gc.log", text)) == found


@pytest.mark.parametrize(("pause", "found"), [(young(cause="System.gc()"), False), (full(cause="System.gc()"), True)])
def test_system_gc_counts_only_if_it_forces_a_full_collection(write, pause, found):
    assert finds(forced_collections, write("gc.log", log(young(), pause))) == found


@pytest.mark.parametrize(("before", "found"), [(399, False), (401, True)])
def test_an_evacuation_fails_for_lack_of_room_only_in_a_heap_three_quarters_full(write, before, found):
    text = log(["To-space exhausted", young(before, 350)])
    assert finds(falling_behind.evacuation_failures, write("gc.log", text)) == found


@pytest.mark.parametrize(("collector", "found"), [("Concurrent Mark Sweep", True), ("Serial", False)])
def test_a_full_collection_is_a_failure_only_of_a_concurrent_collector(write, collector, found):
    text = log(full(cause="Allocation Failure"), collector=collector)
    assert finds(falling_behind.concurrent_cycle_failures, write("gc.log", text)) == found


@pytest.mark.parametrize(
    ("humongous", "others", "found"), [(4, 0, False), (5, 0, True), (9, 41, False), (10, 40, True)]
)
def test_humongous_objects_bring_on_five_collections_and_a_fifth_of_all(write, humongous, others, found):
    text = log(*[young(cause="G1 Humongous Allocation")] * humongous, *[young()] * others)
    assert finds(causes.humongous_objects, write("gc.log", text)) == found


@pytest.mark.parametrize(("count", "found"), [(5, False), (6, True)])
def test_metaspace_brings_on_more_than_five_collections(write, count, found):
    assert finds(causes.metaspace, write("gc.log", log(*[young(cause="Metadata GC Threshold")] * count))) == found


def timed(ms, cpu_ms):
    return [young(ms=ms), f"User={cpu_ms / 1000:.2f}s Sys=0.00s Real={ms / 1000:.2f}s"]


@pytest.mark.parametrize(
    ("collections", "found"),
    [
        ([timed(99, 0)], False),
        ([timed(101, 0)], True),
        ([timed(419, 200)], False),
        ([timed(421, 200)], True),
        ([timed(190, 0), timed(810, 810)], False),
        ([timed(210, 0), timed(790, 790)], True),
        ([timed(990, 0), timed(9000, 9000)], False),
        ([timed(1010, 0), timed(9000, 9000)], True),
    ],
)
def test_starved_pauses_lose_a_noticeable_fifth_of_pause_time_or_a_second_at_once(write, collections, found):
    assert finds(machine.starved_of_processors, write("gc.log", log(*collections, every=10))) == found


@pytest.mark.parametrize(
    ("pause", "stop", "found"), [(2, 99, False), (2, 101, True), (800, 399, False), (800, 401, True)]
)
def test_a_long_safepoint_is_noticeable_and_half_the_longest_pause(write, pause, stop, found):
    def safepoint(name, ms):
        return f'Safepoint "{name}", Time since last: 5 ns, Reaching safepoint: 10 ns, Total: {ms * 1_000_000} ns'

    text = log(young(ms=pause), last_line=safepoint("G1CollectForAllocation", pause))
    text += f"[4.000s][info][gc] {safepoint('ThreadDump', stop)}\n"
    assert finds(machine.long_safepoint, write("gc.log", text)) == found


@pytest.mark.parametrize(
    ("count", "megabytes", "found"), [(30, 190, False), (30, 192, True), (10, 500, False), (11, 500, True)]
)
def test_fast_allocation_is_200_mb_a_second_and_ten_heaps_in_all(write, count, megabytes, found):
    text = log(*[young(megabytes + 10, 10)] * count)
    assert finds(churn.allocation_rate, write("gc.log", text)) == found


@pytest.mark.parametrize(
    ("rounds", "promoted", "ms", "found"),
    [(3, 6, 11, True), (2, 6, 11, False), (3, 4, 11, False), (3, 6, 9, False)],
)
def test_early_promotion_is_a_twentieth_that_three_old_collections_free_at_a_cost(write, rounds, promoted, ms, found):
    youngs = [young(150 + promoted * step, 50 + promoted * (step + 1), ms) for step in range(10)]
    one_round = [*youngs, full(50 + promoted * 10, 50, ms)]
    assert finds(churn.early_promotion, write("gc.log", log(*one_round * rounds))) == found
