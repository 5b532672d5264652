import pytest

from tests.support import SAMPLES, one, problems, rows
from viewer.data import load
from viewer.data.findings.ranking import findings

V8, MIB = SAMPLES / "v8", 1 << 20


def line(end, collector="Scavenge", sizes="4.0 (8.0) -> 2.0 (9.0)", isolate="[7:0x55ec958ca000]", reason="task;"):
    return (
        f"{isolate} {end:8} ms: {collector} {sizes} MB, 1.50 / 0.25 ms  (average mu = 0.9, current mu = 0.8) {reason}\n"
    )


def test_a_line_is_a_pause_that_ends_at_its_time_and_only_a_major_leaves_the_live_size(write):
    log = line(10) + line(
        30, "Mark-Compact (reduce)", "6.0 (9.0) -> 1.0 (3.0)", reason="heap profiler; GC in old space"
    )
    with load(write("log", log)) as run:
        assert rows(run, "SELECT start, duration, kind, reason, census, live FROM pauses ORDER BY number") == [
            (pytest.approx(0.0085), 0.0015, "minor", "task", False, 2 * MIB),
            (pytest.approx(0.0285), 0.0015, "major", "heap profiler", True, MIB),
        ]
        assert one(run, "SELECT size FROM heap WHERE measure = 'live'") == MIB
        assert one(run, "SELECT max(size) FROM heap WHERE measure = 'allocated'") == 8 * MIB


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (
            "[8]  90 ms: Mark-sweep 3.0 (4.0) -> 2.0 (4.0) MB, 1.5 ms (+ 4.3 ms in 2 steps since last GC) [idle] [x].",
            "idle",
        ),
        ("  90 ms: Mark-sweep 3.0 (4.0) -> 2.0 (4.0) MB, 1.5 / 0 ms [last resort gc].", "last resort gc"),
        (line(90, "Mark-sweep", isolate="[8:000001F2A3B4C5D0]", reason="testing GC in old space requested"), "testing"),
    ],
)
def test_older_forms_and_that_of_windows(write, text, reason):
    with load(write("log", text)) as run:
        assert one(run, "SELECT kind, duration, live, reason FROM pauses") == ("major", 0.0015, 2 * MIB, reason)


def test_name_value_pairs_have_exact_sizes_and_phases():
    with load(V8 / "nvp-12-24-26.log") as run:
        majors = rows(run, "SELECT live FROM pauses WHERE kind = 'major' ORDER BY track")
        assert majors == [(15_357_536,), (17_628_336,), (24_237_952,)]
        copying = rows(run, "SELECT duration FROM phases WHERE phase = 'evacuate/copy' ORDER BY track")
        assert [duration for (duration,) in copying] == pytest.approx([0.0087, 0.0036, 0.014811])
        assert not rows(run, "FROM phases WHERE phase SIMILAR TO '(background|incremental).*'")


def test_each_isolate_has_a_track():
    with load(V8 / "workers.log") as run:
        assert rows(run, "SELECT name, count(*) FROM tracks JOIN pauses USING (track) GROUP BY ALL ORDER BY 1") == [
            ("process 12750", 11),
            ("process 12750, worker 1", 11),
            ("process 12750, worker 2", 11),
            ("process 12761", 11),
        ]


def test_a_clock_that_starts_anew_is_another_run(write):
    with load(write("log", line(10) + line(500) + line(12))) as run:
        assert rows(run, "SELECT name FROM tracks") == [("process 7",), ("process 7, run 2",)]


def test_the_last_words_count_once_even_if_they_are_cut_and_run_together(write):
    first, second = line(10, "Mark-sweep"), line(20, "Mark-sweep")
    last_words = f"<--- Last few GCs --->\n\n{first[20:]}{second[:-30]}{line(30, 'Mark-sweep')}"
    with load(write("log", first + second + last_words)) as run:
        assert (one(run, "SELECT count(*), count(DISTINCT track) FROM pauses"), problems(run)) == ((3, 1), [])


@pytest.mark.parametrize(("name", "leaks"), [("oom.log", 1), ("oom-stderr.log", 0)])
def test_running_out_of_memory_is_a_marker_and_the_first_finding_after_a_leak(name, leaks):
    with load(V8 / name) as run:
        assert one(run, "SELECT text FROM markers").endswith("JavaScript heap out of memory")
        assert findings(run)[leaks].title == "It ran out of memory"


def test_it_also_shows_without_standard_error(write):
    with load(write("log", (V8 / "oom.log").read_text().partition("<---")[0])) as run:
        assert findings(run)[1].title == "It is running out of memory"


def test_time_in_scavenges_gets_the_advice_on_the_young_generation():
    with load(V8 / "workers.log") as run:
        [finding] = findings(run)
        assert (finding.kind, "--max-semi-space-size" in finding.next_step.flags) == ("gc_time", True)


@pytest.mark.parametrize("place", [0, 5, 20])
def test_a_fatal_error_ends_its_process_though_it_overtakes_the_trace(write, place):
    lines = [line(100 * number) for number in range(1, 21)]
    lines.insert(place, "FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory\n")
    with load(write("app.gclog", "".join(lines))) as run:
        assert one(run, "SELECT time FROM markers") == 2
