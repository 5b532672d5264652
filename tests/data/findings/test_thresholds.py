"""The shared rules and GHC's, each on a file that falls just short of one of its thresholds, and on one past it."""

import pytest

from tests.support import GHC, SAMPLES, findings_of, finds, gc_log, heap_profile, report
from viewer.data.findings import allocation, memory, pauses
from viewer.data.findings.ghc import rules as ghc
from viewer.data.findings.spidermonkey.rules import slices_over_budget
from viewer.data.model.process import Process, Sample

MB = 1_000_000


def steady(count, pause, every):
    return [(10 * MB, MB, pause, every * number, 0) for number in range(1, count + 1)]


@pytest.mark.parametrize(
    ("count", "pause", "every", "found"),
    [(10, 0.29, 1, False), (10, 0.31, 1, True), (9, 0.01, 0.02, False), (11, 0.01, 0.02, True)],
)
def test_time_in_gc_must_be_three_tenths_and_noticeable(write, count, pause, every, found):
    assert finds(pauses.much_time_in_gc, write("log", gc_log(steady(count, pause, every)))) == found


@pytest.mark.parametrize(
    ("usual", "longest", "found"),
    [(0.05, 0.49, False), (0.05, 0.51, True), (0.001, 0.099, False), (0.001, 0.101, True)],
)
def test_a_long_pause_must_be_ten_times_the_median_and_noticeable(write, usual, longest, found):
    log = gc_log([*steady(20, usual, 1), (10 * MB, MB, longest, 22, 1), (10 * MB, MB, usual, 23, 0)])
    assert finds(pauses.long_pause, write("log", log)) == found


@pytest.mark.parametrize(
    ("count", "allocated", "every", "found"),
    [(3, 240_000, 0.14, True), (2, 240_000, 0.14, False), (3, 260_000, 0.14, False), (3, 240_000, 0.12, False)],
)
def test_idle_collections_are_three_after_a_wait_with_little_allocation(write, count, allocated, every, found):
    majors = [(allocated, MB, 0.03, 1 + every * number, 1) for number in range(count + 1)]
    assert finds(ghc.idle_collections, write("log", gc_log([*majors, (MB, MB, 0.001, 3, 0)]))) == found


@pytest.mark.parametrize(("band", "rule"), [("STACK", memory.stack_builds_up), ("THUNK", ghc.build_ups)])
@pytest.mark.parametrize(
    ("size", "rest", "found"),
    [(29 * MB, 71 * MB, False), (31 * MB, 69 * MB, True), (0.9 * MB, 1, False), (1.1 * MB, 1, True)],
)
def test_a_build_up_must_be_three_tenths_of_the_heap_and_a_megabyte(write, band, rule, size, rest, found):
    assert finds(rule, write("a.hp", heap_profile([{band: size, "ARR_WORDS": rest}] * 8, "-hT"))) == found


@pytest.mark.parametrize(
    ("peak", "share", "usual", "found"),
    [(11, 0.41, 0.49, True), (9, 0.41, 0.49, False), (11, 0.39, 0.49, False), (11, 0.41, 0.51, False)],
)
def test_a_band_must_be_two_fifths_of_a_peak_that_doubles_the_heap(write, peak, share, usual, found):
    others = dict.fromkeys("BC", peak * MB * (1 - share) / 2)
    calm = [dict.fromkeys("BC", peak * MB * usual / 2)] * 5
    profile = heap_profile([*calm, {"A": peak * MB * share, **others}, *calm])
    assert finds(memory.largest_at_peak, write("a.hp", profile)) == found


def statistics(live_bytes, held_mib):
    text = (GHC / "names-hy.stats").read_text()
    return text.replace("9,421,504", f"{live_bytes:,}").replace("31 MiB", f"{held_mib} MiB")


@pytest.mark.parametrize(
    ("live", "held", "found"), [(100, 381, False), (100, 382, True), (1, 48, False), (1, 49, True)]
)
def test_an_oversized_heap_is_four_times_its_live_data_and_50_mb_more(write, live, held, found):
    assert finds(memory.oversized_heap, write("a.stats", statistics(live * MB, held))) == found


@pytest.mark.parametrize(
    ("held", "resident", "found"), [(1000, 1570, False), (1000, 1575, True), (20, 70, False), (20, 72, True)]
)
def test_memory_outside_the_heap_is_half_as_much_again_and_50_mb(write, tmp_path, held, resident, found):
    process = Process(
        command=["./names"],
        date="2026-12-25T10:48:00+00:00",
        exit_status=0,
        wall_seconds=1,
        cpu_seconds=1,
        peak_rss=resident * MB,
        peak_rss_is_sampled=False,
    )
    process.write(tmp_path / "names.process")
    files = write("names.stats", statistics(MB, held)), tmp_path / "names.process"
    assert finds(memory.outside_the_heap, *files) == found


@pytest.mark.parametrize(("seconds", "kind"), [(1.9, "outside_heap"), (2.2, "leak")])
def test_a_process_leaks_outside_the_heap_if_it_grows_for_two_seconds(write, tmp_path, seconds, kind):
    process = Process(
        command=["./names"],
        date="2026-12-25T10:48:00+00:00",
        exit_status=0,
        wall_seconds=seconds,
        cpu_seconds=seconds,
        peak_rss=400 * MB,
        peak_rss_is_sampled=False,
        samples=[Sample(seconds * step / 100, (100 + 3 * step) * MB, seconds * step / 100) for step in range(101)],
    )
    process.write(tmp_path / "names.process")
    totals = f"1,000 bytes allocated in the heap\n 2 MiB total memory in use\nTotal time 1s ( {seconds}s elapsed)\n"
    files = write("names.gclog", "./names\n" + totals), tmp_path / "names.process"
    assert findings_of(*files)[0].kind == kind


def allocating(*megabytes):
    return report([(0, "MAIN", 0), *((1, f"f{number}", int(size * MB)) for number, size in enumerate(megabytes))])


@pytest.mark.parametrize(("total", "found"), [(19.9, False), (20.1, True)])
def test_an_allocator_is_named_from_20_mb_in_all(write, total, found):
    assert finds(allocation.top_allocator, write("prog.prof", allocating(total / 2, total / 2))) == found


@pytest.mark.parametrize(
    ("sizes", "live", "found"),
    [
        ((68, 8, 8, 8, 8), 50, True),
        ((66, 10, 8, 8, 8), 50, False),
        ((76, 8, 8, 8), 50, False),
        ((50, 50), 4.9, True),
        ((50, 50), 5.1, False),
    ],
)
def test_an_allocator_has_two_thirds_among_five_or_little_stays_live(write, sizes, live, found):
    census = heap_profile([{"T": live * MB}] * 8, "-P")
    assert finds(allocation.top_allocator, write("prog.prof", allocating(*sizes)), write("prog.hp", census)) == found


def slices(count, pause="1.000ms of 10ms", reset="no"):
    """A SpiderMonkey log of so many collections of one slice each."""
    whole = (SAMPLES / "spidermonkey/detailed/sm102-leaky.txt").read_text()
    lines = whole[: whole.index("GC(T+", whole.index("GC(T+") + 1)].splitlines()
    changed = {"Pause": f"{pause} budget (@ 0.000ms)", "Reset": reset}
    body = [
        f"    {key}: {changed[key]}" if (key := line.split(":")[0].strip()) in changed else line for line in lines[1:]
    ]
    return "".join("\n".join([f"GC(T+{second}.000s) {'=' * 65}", *body, ""]) for second in range(1, count + 1))


@pytest.mark.parametrize(
    ("pause", "found"),
    [("19.900ms of 10ms", False), ("20.100ms of 10ms", True), ("6.900ms of 2ms", False), ("7.100ms of 2ms", True)],
)
def test_a_slice_over_budget_takes_twice_as_long_and_5_ms_more(write, pause, found):
    assert finds(slices_over_budget, write("log", slices(1, pause=pause))) == found


@pytest.mark.parametrize(("count", "found"), [(1, False), (2, True)])
def test_one_aborted_collection_is_no_finding(write, count, found):
    assert finds(pauses.aborted_collections, write("log", slices(count, reset="yes - AbortRequested"))) == found
