import pytest

from tests.support import EXAMPLES, SAMPLES, one, problems, rows
from viewer.data import load
from viewer.data.findings.ranking import findings

MIB = 1 << 20


def cycle(number, start, sizes="40->44->41", goal=80, share=3, end=", 0 MB stacks, 0 MB globals, 2 P"):
    times = "1.1+19+0.008 ms clock, 2.2+3.1/7.2/20+0.017 ms cpu"
    return f"gc {number} @{start:.3f}s {share}%: {times}, {sizes} MB, {goal} MB goal{end}\n"


def test_a_cycle_is_two_stops_with_its_sizes_and_counters(write):
    with load(write("log", cycle(1, 0.643))) as run:
        assert rows(run, "SELECT collection, start, duration, kind, live FROM pauses ORDER BY number") == [
            (1, 0.643, pytest.approx(0.0011), "slice", None),
            (1, pytest.approx(0.6631), pytest.approx(0.000008), "slice", 41 * MIB),
        ]
        assert rows(run, "SELECT size FROM heap WHERE measure = 'used' ORDER BY time") == [(40 * MIB,), (44 * MIB,)]
        counters = dict(rows(run, "SELECT name, value FROM counters"))
        assert (counters["goal"], counters["assist"], counters["marking"]) == pytest.approx((80 * MIB, 0.0031, 0.019))


def test_go_1_5_has_five_times_of_which_the_outer_two_are_stops(write):
    line = "gc 1 @0.166s 0%: 0.22+2+0.5+1+0.56 ms clock, 0.4+2+0+0.5/0.5/0+1 ms cpu, 5->5->1 MB, 4 MB goal, 4 P"
    with load(write("log", line + "\n")) as run:
        assert one(run, "SELECT max(start), sum(duration) FROM pauses") == pytest.approx((0.16972, 0.00078))


def test_the_reasons_of_cycles(write):
    log = cycle(1, 1) + "GC forced\n" + cycle(2, 121) + cycle(3, 122, end=", 2 P (forced)")
    with load(write("log", log)) as run:
        reasons = rows(run, "SELECT DISTINCT collection, reason FROM pauses ORDER BY 1")
        assert reasons == [(1, "heap goal"), (2, "periodic"), (3, "forced")]


def test_a_restart_and_a_child_process_get_tracks_of_their_own(write):
    numbers_and_starts = [(1, 1), (2, 2), (3, 3), (1, 0.1), (4, 4), (2, 0.2), (1, 0.5)]
    with load(write("log", "".join(cycle(*pair) for pair in numbers_and_starts))) as run:
        assert rows(run, "SELECT max(collection) FROM pauses GROUP BY track ORDER BY track") == [(4,), (2,), (1,)]
        assert not problems(run)


@pytest.mark.parametrize("torn", [2, 3])
def test_a_line_that_output_has_torn_gives_no_wrong_figure(write, torn):
    lines = [cycle(number, number) for number in (1, 2, 3)]
    lines[torn - 1] = lines[torn - 1].replace("1.1+", "1.12026/01/02 job done\n+")
    with load(write("log", "".join(lines))) as run:
        assert one(run, "SELECT count(*), max(duration) FROM pauses") == (4, pytest.approx(0.0011))
        assert len(problems(run)) == 1


@pytest.mark.parametrize(
    ("path", "kinds"),
    [
        (SAMPLES / "go/limit.gctrace.log", ["tight_limit"]),
        (SAMPLES / "go/small.gctrace.log", ["tiny_heap"]),
        (SAMPLES / "go/roomy.gctrace.log", ["none"]),
        (SAMPLES / "go/fixed/gctrace.log", ["none"]),
        (EXAMPLES / "go/gctrace.log", ["leak", "forced"]),
    ],
)
def test_the_findings_of_a_trace(path, kinds):
    with load(path) as run:
        assert [finding.kind for finding in findings(run)] == kinds


def test_costly_marking_and_running_out_of_memory_are_findings(write):
    log = "".join(cycle(number, number / 20, share=24) for number in range(1, 31))
    with load(write("log", log + "fatal error: runtime: out of memory\n")) as run:
        assert [finding.kind for finding in findings(run)] == ["out_of_memory", "gc_cpu"]
