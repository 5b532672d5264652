"""Running out of memory is one rule for every runtime: by the runtime's word, or by how its log ends."""

import pytest

from tests.heap_dump import REFERENCE, HeapDump, shop
from tests.support import findings_of, finds, load_in_memory, rows
from viewer.data.analysis.pauses.exhaustion import exhaustion, heap_limit
from viewer.data.findings.leaks.full_heap import was_let_go
from viewer.data.findings.shortage import out_of_memory
from viewer.data.model.process import Process

ERROR = "java.lang.OutOfMemoryError: Java heap space"
THROWN = f'Exception in thread "worker-12" {ERROR}\n\tat shop.Shop.main(Shop.java:9)\n'


def v8_trace(count=4, *, left=(61, 61, 61, 61), pause_ms=610, reason="allocation failure", scavenges=0):
    """A trace of major collections a second apart, each of a heap of 100 MB, and then some scavenges."""
    events = [("Mark-Compact", after, pause_ms) for after in left[:count]] + [("Scavenge", 70, 1)] * scavenges
    return "".join(
        f"[7:0x55ec958ca000] {1000 * second:8} ms: {collector} 100.0 (110.0) -> {after:.1f} (110.0) MB, "
        f"{ms:.2f} / 0.00 ms  (average mu = 0.3, current mu = 0.2) {reason};\n"
        for second, (collector, after, ms) in enumerate(events, 1)
    )


@pytest.mark.parametrize(
    ("change", "found"),
    [
        ({}, True),
        ({"count": 3}, False),
        ({"reason": "last resort"}, True),
        ({"reason": "finalize incremental marking via task"}, False),
        ({"reason": "testing"}, False),
        ({"left": (62, 61, 61, 61)}, False),
        ({"left": (59, 59, 59, 59)}, False),
        ({"pause_ms": 590}, False),
        ({"scavenges": 3}, True),
        ({"scavenges": 4}, False),
    ],
)
def test_a_heap_at_its_limit_ends_in_four_dense_majors_that_free_little_and_leave_no_less(write, change, found):
    assert finds(out_of_memory, write("log", v8_trace(**change))) == found


def jvm_log(sizes=((1000, 960),) * 4, *, pause_ms=310, limit=1000, kind="Full (G1 Compaction Pause)", start=0):
    """A log with a pause each second, from the heap's size before and after each. It has a header if it starts at 0."""
    header = f"[0.001s][info][gc] Using G1\n[0.001s][info][gc,init] Heap Max Capacity: {limit}M\n" * (not start)
    return header + "".join(
        f"[{number + 1}.000s][info][gc] GC({number}) Pause {kind} {before}M->{after}M(1000M) {pause_ms}.000ms\n"
        for number, (before, after) in enumerate(sizes, start)
    )


def youngs(count, start=0):
    return jvm_log([(70, 50)] * count, pause_ms=2, kind="Young (Normal) (G1 Evacuation Pause)", start=start)


@pytest.mark.parametrize(
    ("change", "found"),
    [
        ({}, True),
        ({"sizes": [(1000, 960)] * 3}, False),
        ({"sizes": [(1000, 940)] * 4}, False),
        ({"sizes": [(1000, 960)] * 4 + [(1000, 10)]}, True),
        ({"sizes": [(size, size) for size in (900, 920, 930, 940)]}, True),
        ({"sizes": [(size, size) for size in (900, 920, 930, 950)]}, False),
        ({"pause_ms": 290}, False),
        ({"limit": 1590}, True),
        ({"limit": 1610}, False),
    ],
)
def test_a_full_heap_is_running_out_if_neither_collecting_nor_growing_makes_room(write, change, found):
    assert finds(out_of_memory, write("gc.log", jvm_log(**change))) == found


@pytest.mark.parametrize(("later_pauses", "died"), [(10, True), (11, False)])
def test_a_jvm_died_of_its_error_unless_it_went_on_collecting(write, later_pauses, died):
    with load_in_memory(write("gc.log", youngs(3) + THROWN + youngs(later_pauses, start=3))) as run:
        exhausted = exhaustion(run)
        assert (exhausted.time, exhausted.error, exhausted.died, heap_limit(run)) == (3, ERROR, died, 1000 << 20)
        [finding] = out_of_memory(run)
        assert finding.text.startswith(f"It ended with “{ERROR}”." if died else f"It met “{ERROR}” at 3")


@pytest.mark.parametrize(
    ("seconds", "left", "ending", "told"),
    [
        (10, 960, None, "died with its heap still full"),
        (11, 960, None, "ends with a full heap"),
        (11, 960, {"exit_status": 1}, "died with its heap still full"),
        (11, 960, {"exit_status": 137}, "ends with a full heap"),
        (10, 960, {"exit_status": 130, "was_stopped": True}, "ends with a full heap"),
        (10, 865, None, "died with its heap still full"),
        (10, 863, {"exit_status": 1}, "went on"),
    ],
)
def test_a_jvm_that_outlives_one_threads_error_may_still_die_of_it(write, seconds, left, ending, told):
    line = "[{:.3f}s][info][gc] GC({}) Pause Full (G1 Compaction Pause) 1000M->{}M(1000M) 1.000ms\n"
    later = "".join(line.format(4 + seconds * step / 20, 3 + step, left) for step in range(1, 21))
    path = write("gc.log", jvm_log() + THROWN + later)
    if ending:
        used = {"wall_seconds": 4 + seconds, "cpu_seconds": 1, "peak_rss": 0, "peak_rss_is_sampled": False}
        Process(command=["java"], launched="A", date="2027-01-01", **used, **ending).write(path.with_suffix(".process"))
    [finding] = [each for each in findings_of(path) if each.kind == "out_of_memory"]
    assert finding.text.startswith(f"It met “{ERROR}” at 4.00 s, and {told}.")


@pytest.mark.parametrize(("garbage", "is_too_late"), [(5_100_000, True), (4_900_000, False)])
def test_a_dump_that_is_mostly_garbage_came_too_late(write, garbage, is_too_late):
    dump = HeapDump()
    dump.primitives(bytes(garbage))
    kept = dump.new(dump.new_class("shop/Cache", data=REFERENCE), data=dump.primitives(bytes(5_000_000)))
    dump.new_class("shop/Registry", statics={"CACHE": kept})
    dump.thread("worker", (dump.new_class("java/lang/OutOfMemoryError"), "<init>", -1))
    with load_in_memory(write("a.hprof", dump.content())) as run:
        assert was_let_go(run) == is_too_late


def test_the_error_belongs_to_the_execution_before_it(write):
    path = write("gc.log", youngs(3) + THROWN + youngs(9).replace("0.001s", "0.002s").replace(".000s", ".100s"))
    with load_in_memory(path) as run:
        assert rows(run, "SELECT track, time, text FROM markers") == [(0, 3, ERROR)]
    assert findings_of(path)[0].title == "It ran out of memory, in run 1"


def test_an_error_for_lack_of_threads_is_no_full_heap(write):
    text = youngs(3) + "java.lang.OutOfMemoryError: unable to create native thread\n"
    assert not finds(out_of_memory, write("gc.log", text))


def test_the_error_shows_in_a_log_of_jdk_8(write):
    pause = "{}.000: [Full GC (Ergonomics)  990K->980K(1000K), 0.2500000 secs]\n"
    with load_in_memory(write("gc.log", pause.format(1) + pause.format(2) + THROWN)) as run:
        exhausted = exhaustion(run)
        assert (exhausted.time, exhausted.error, exhausted.died) == (2.25, ERROR, True)


@pytest.mark.parametrize("ran_out", [False, True])
def test_a_dump_says_whether_it_was_taken_for_lack_of_memory(write, ran_out):
    titles = [finding.title for finding in findings_of(write("a.hprof", shop(ran_out_of_memory=ran_out)))]
    assert ("It ran out of memory on one huge request, in Registry.serve" in titles) == ran_out
