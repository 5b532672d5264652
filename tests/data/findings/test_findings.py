import pytest

from tests.support import EXAMPLES, FIXED, GHC, LEAK, SAMPLES, findings_of, gc_log, heap_profile
from viewer.data.analysis.metadata import metadata
from viewer.data.findings.ranking import findings

MB = 1_000_000
MONKEY = SAMPLES / "spidermonkey"


def kinds(*paths, **options):
    return [finding.kind for finding in findings_of(*paths, **options)]


def test_the_leak_comes_first_and_the_busy_allocator_is_no_suspect(demo):
    assert [(f.kind, f.subject) for f in findings(demo)] == [
        ("leak", "record"),
        ("profiling", "census"),
        ("allocator", "parseLine"),
    ]
    assert "With it grows ingest" in findings(demo)[0].text
    assert findings(demo)[0].next_step.flags == "+RTS -hr -hcrecord"


def test_a_healthy_run_leads_with_its_largest_allocator_and_says_what_was_checked():
    allocator, calm = findings_of(FIXED)
    assert [(f.kind, f.subject) for f in (allocator, calm)] == [("allocator", "parseLine"), ("none", "")]
    assert calm.text.startswith("Nothing keeps growing over 29 censuses. A leak under 200 kB would not show. The")


@pytest.mark.parametrize(
    ("leaky", "fixed"),
    [
        *((LEAK / name, FIXED / name) for name in ("tally.hp", "tally.gclog", "tally-json.hp")),
        (SAMPLES / "xsb/v5.0/leak-indirection-vec.log", SAMPLES / "xsb/v5.0/fixed-indirection-vec.log"),
        (MONKEY / "gctimer/2011-06-leaky.dat", MONKEY / "gctimer/2011-06-fixed.dat"),
        (MONKEY / "detailed/sm102-leaky.txt", MONKEY / "detailed/sm102-fixed.txt"),
    ],
    ids=lambda path: path.name,
)
def test_twins_are_told_apart(leaky, fixed):
    assert kinds(leaky, siblings=False)[0] == "leak"
    assert "leak" not in kinds(fixed, siblings=False)


SHAPES = {
    "steady": (True, lambda n: n * MB),
    "drains before exit": (True, lambda n: n * MB if n < 50 else (59 - n) * 5 * MB),
    "drains for the whole second half": (True, lambda n: min(n, 60 - n) * MB),
    "drains far more slowly": (True, lambda n: n * 6 * MB if n < 9 else (60 - n) * MB),
    "under a sawtooth": (True, lambda n: n * MB // 2 + n % 7 * 4 * MB),
    "starts late": (True, lambda n: max(n - 35, 0) * MB),
    "level": (False, lambda n: 30 * MB),
    "fills once": (False, lambda n: min(n, 12) * 3 * MB),
    "fills slowly and stays": (False, lambda n: min(n, 28) * MB),
    "one step": (False, lambda n: MB + 30 * MB * (n > 40)),
    "sawtooth": (False, lambda n: n % 10 * 3 * MB),
    "slow cycle": (False, lambda n: n % 25 * MB),
    "a passing phase": (False, lambda n: n * MB if n < 25 else MB),
    "a few kilobytes": (False, lambda n: n * 300),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_what_counts_as_a_leak(write, shape):
    leaks, size = SHAPES[shape]
    assert ("leak" in kinds(write("a.hp", heap_profile([{"T": size(n), "base": 1000} for n in range(60)])))) == leaks


def test_a_slow_leak_under_a_large_level_band(write):
    path = write("a.hp", heap_profile([{"cache": 200 * MB, "slow": n * 100_000} for n in range(60)]))
    assert [(f.kind, f.subject) for f in findings_of(path)] == [("leak", "slow")]


@pytest.mark.parametrize(
    ("band", "kind"), [("THUNK_2_0", "thunk"), ("STACK", "stack"), ("PINNED", "pinned"), ("DRAG", "drag")]
)
def test_build_ups(write, band, kind):
    assert kinds(write("a.hp", heap_profile([{band: 5 * MB, "USE": MB}] * 6, "-hT"))) == [kind]
    assert kinds(write("b.hp", heap_profile([{band: MB, "USE": 50 * MB}] * 6, "-hT"))) == ["none"]


def test_causes_of_lost_time(write):
    busy = [(MB, MB, 0.005, 0.01 * n, 0) for n in range(1, 200)]
    [nursery] = findings_of(write("busy", gc_log(busy)))
    assert (nursery.title, nursery.next_step.flags) == ("50% of the time goes to GC", "+RTS -A64m")
    assert "one every 1.0 MB" in nursery.text
    assert kinds(write("idle", gc_log([(2000, MB, 0.03, n, 1) for n in range(1, 9)]))) == ["idle_gc"]
    calm = [(MB, MB, 0.001, 0.1 * n, 0) for n in range(1, 50)]
    assert kinds(write("calm", gc_log(calm))) == ["cannot_tell"]  # Minor collections do not say what is live.
    assert [f.title for f in findings_of(write("spike", gc_log([*calm, (MB, MB, 0.4, 6, 1)])))] == ["A pause of 400 ms"]


def test_pauses_with_a_census_are_never_blamed_on_the_program():
    assert kinds(LEAK / "tally.gclog", siblings=False) == ["leak", "profiling"]


def test_a_heap_far_above_its_live_data(write):
    summary = (GHC / "names-hy.stats").read_text().replace("31 MiB", "931 MiB")
    assert "heap_overhead" in kinds(write("a.stats", summary))


def test_causes_that_other_runtimes_record():
    assert "over_budget" in kinds(MONKEY / "detailed/sm102-timeslices.txt")
    assert "aborted" in kinds(SAMPLES / "xsb/v5.0/hoard-indirection-ve.log")
    assert [(f.kind, f.subject) for f in findings_of(EXAMPLES / "mercury/Prof.Decl")] == [
        ("allocator", "logscan.report.format_row/2"),
        ("few_censuses", "logscan.report.format_row/2"),
    ]


def test_callers_that_share_a_routine_are_alternatives_where_only_calls_were_counted():
    allocator = findings_of(EXAMPLES / "mercury/Prof.Decl")[0]
    callers = "logscan.report.format_row/2 or logscan.report.render_rows/4"
    assert allocator.title == f"Top allocator: {callers}, by way of string.append/3"
    assert "cannot tell for which caller" in allocator.text


def test_a_heap_that_is_loaded_and_then_stands_still_is_no_leak(write):
    live = {0.01: 1.5, 0.04: 5.3, 0.1: 16, 0.29: 45, 0.67: 84, 1.0: 131, 1.7: 200, 1.96: 200, 2.22: 200}
    for last, leaks in ((200, False), (260, True)):
        readings = live | {1.96: (200 + last) / 2, 2.22: last}
        log = gc_log([(10**6, int(size * 10**6), 0.001, time, 1) for time, size in readings.items()])
        assert ("leak" in kinds(write(f"{last}.gclog", log))) == leaks


def test_the_glossary_knows_the_runtimes_words(demo):
    assert all(
        metadata(demo).explain(term)
        for term in ("PAP", "ARR_WORDS", "THUNK_2_0", "Main.CAF", "DRAG", "census", "live", "reserved")
    )
    assert metadata(demo).explain("record") == ""


def test_too_few_censuses_are_no_all_clear(write):
    [few] = findings_of(write("a.hp", heap_profile([{"A": 9 * MB, "B": MB}] * 2)))
    assert (few.kind, few.subject, few.next_step.flags) == ("few_censuses", "A", "+RTS -i0.01")
    assert kinds(write("b.hp", heap_profile([{"A": 9 * MB}] * 6))) == ["none"]


def test_a_retainer_run_answers_the_question_of_the_card(write):
    growing = [{"(1)ingest": n * MB, "(2)SYSTEM": 100} for n in range(1, 13)]
    holders = write("held.hp", heap_profile(growing, "-hr -hcrecord").replace('"prog ', '"tally '))
    alone, joined = findings_of(holders)[0], findings_of(LEAK / "tally.eventlog", holders)
    assert "what ingest holds rises to 12.0 MB" in alone.text
    assert alone.next_step.text.startswith("Look in ingest ")
    assert joined[0].next_step.text.startswith("Its largest retainer is ingest.")


def test_a_leak_shows_in_seven_censuses(write):
    sizes = [12, 21, 32, 43, 37, 28, 0.01]
    assert kinds(write("a.hp", heap_profile([{"A": size * MB} for size in sizes]))) == ["leak"]


def test_data_that_only_changes_hands_is_no_second_suspect(write):
    samples = [{"A": min(n, 2 * (60 - n)) * MB, "forced": max(n - 40, 0) * MB} for n in range(60)]
    assert [f.subject for f in findings_of(write("a.hp", heap_profile(samples)))] == ["A"]


def test_a_profile_without_sizes_is_no_all_clear():
    assert kinds(LEAK / "tally.prof", siblings=False) == ["allocator", "cannot_tell"]
    assert findings_of(GHC / "phases-pa.prof")[-1].next_step.flags == "+RTS -hc"


def test_a_peak_that_is_no_leak_still_leads_to_its_holders(write):
    sizes = [MB] * 20 + [80 * MB] * 5 + [MB] * 20
    peak, verdict = findings_of(write("a.hp", heap_profile([{"(7)load/main": size} for size in sizes], "-hc")))
    assert verdict.title == "No leak shows"
    assert (peak.kind, peak.subject, peak.next_step.flags) == ("peak", "load", "+RTS -hr -hcload")


def test_a_growing_heap_is_named_by_few_censuses_and_else_asks_for_more(write):
    write("a.gclog", gc_log([(MB, n * 5 * MB, 0.001, n / 10, 1) for n in range(1, 11)]))
    first = findings_of(write("a.hp", heap_profile([{"A": 5 * MB}, {"A": 40 * MB}])))[0]
    assert (first.kind, first.subject) == ("leak", "A")
    first = findings_of(write("a.hp", heap_profile([{"A": 5 * MB}])))[0]
    assert (first.kind, first.next_step.flags) == ("leak", "+RTS -i0.01")


def test_mercury_speaks_of_large_cells_only_where_they_are_large():
    assert "large strings" in findings_of(EXAMPLES / "mercury")[0].next_step.text
    small_cells = findings_of(SAMPLES / "mercury" / "fixed")[0]
    assert (small_cells.kind, "large" in small_cells.next_step.text) == ("allocator", False)


def test_a_gain_that_several_bands_share_is_not_said_of_one():
    assert findings_of(EXAMPLES / "xsb")[0].text.startswith("Live data grows by 62.5k cells. Over 9 censuses, integer")
    assert findings_of(EXAMPLES / "massif")[0].text.startswith("It grows by 2.5 MB.")


@pytest.mark.parametrize(("in_band", "opening"), [(2, "Live data grows by 45.0 MB"), (3, "It grows by 27.0 MB")])
def test_the_heaps_gain_is_not_said_of_a_band_that_has_under_half_of_it(write, in_band, opening):
    write("a.gclog", gc_log([(MB, n * 5 * MB, 0.001, n / 10, 1) for n in range(1, 11)]))
    first = findings_of(write("a.hp", heap_profile([{"A": n * in_band * MB} for n in range(1, 11)])))[0]
    assert (first.subject, first.text.partition(",")[0]) == ("A", opening)
