"""Did my fix work? What `compare` says became of each finding, and when it counts times."""

import json

import pytest

from tests.support import FIXED, LEAK, SAMPLES, heap_profile, report
from viewer.data.comparing.changes import figure_changes
from viewer.data.comparing.timing import unlike_shares
from viewer.data.loading.load import load
from viewer.data.model.process import Process

FIXES = SAMPLES / "fixes"


@pytest.fixture
def compared(heapglass):
    return lambda old, new: json.loads(heapglass("compare", old, new, "--json")[1])


@pytest.fixture
def census(write):
    """Writes a heap profile beside a level band, in which each named band rises to so many megabytes."""

    def written(folder, rising, samples=12):
        steps = [(at + 1) / samples for at in range(samples)]
        bands = [{"Config": 2e6} | {name: top * 1e6 * step for name, top in rising.items()} for step in steps]
        return write(f"{folder}/prog.hp", heap_profile(bands))

    return written


@pytest.fixture
def timed(write):
    """Writes the -s summary of a run, and a process file if its executable is given."""

    def written(folder, cpu, wall, flags="", executable=None, gc_cpu=0.1, gc_wall=0.1, more=(), status=0, **ending):
        lines = [f"./lat +RTS {flags} -s", "1,000 bytes allocated in the heap", "10 MiB total memory in use"]
        lines += [f"GC time {gc_cpu:.3f}s ( {gc_wall:.3f}s elapsed)", f"Total time {cpu:.3f}s ( {wall:.3f}s elapsed)"]
        path = write(f"{folder}/lat.stats", "\n".join([*lines, *more]) + "\n")
        if executable:
            about = {"command": ["./lat"], "date": "2026-12-30T01:30:00+00:00", "executable_sha256": executable}
            used = {"wall_seconds": wall, "cpu_seconds": cpu, "peak_rss": 0, "peak_rss_is_sampled": False}
            Process(**about, **used, **ending, exit_status=status, flags=flags).write(path.with_suffix(".process"))
        return path

    return written


def outcomes(told):
    return [(fate["outcome"], (fate["old"] or fate["new"])["subject"]) for fate in told["findings"]]


def run_time(old, new):
    with load(old) as before, load(new) as after:
        return figure_changes(before, after)["wall_time"]


def test_a_fix_on_a_busy_machine_is_not_mixed(compared):
    told = compared(FIXES / "ghc-before", FIXES / "ghc-after")
    assert told["verdict"].startswith("Better: the leak is gone. Peak live fell")
    assert "pause" not in told["verdict"]
    assert {fate["outcome"] for fate in told["findings"] if fate["old"]["kind"] == "leak"} == {"gone"}
    assert told["warnings"] == ["The runs got 27% and 16% of a core, so their wall times say nothing."]


def test_the_times_of_a_server_that_was_stopped_by_hand_are_not_counted(compared):
    told = compared(FIXES / "service-before.log.xz", FIXES / "service-after.log.xz")
    assert told["verdict"].startswith("Better: the leak is gone.")
    assert "rose" not in told["verdict"]


def test_the_length_of_a_log_alone_says_nothing():
    change = run_time(SAMPLES / "go/roomy.gctrace.log", SAMPLES / "go/fixed/gctrace.log")
    assert (change.is_large, change.doubt) == (True, "ending")


@pytest.mark.parametrize(("top", "outcome"), [(10, "smaller"), (39, "same"), (120, "larger")])
def test_a_leak_that_stays_is_judged_by_its_size(compared, census, top, outcome):
    told = compared(census("old", {"Order": 40}), census("new", {"Order": top}))
    assert outcomes(told) == [(outcome, "Order")]
    assert "gone" not in told["verdict"]


def test_a_leak_is_matched_though_its_lines_move(compared, census):
    told = compared(census("old", {"go (Shop.hs:24:41-74)": 40}), census("new", {"go (Shop.hs:(31,3)-(33,9))": 40}))
    assert [fate["outcome"] for fate in told["findings"]] == ["same"]
    assert told["verdict"].startswith("The leak is still there.")


def test_one_leak_in_place_of_another(compared, census):
    told = compared(census("old", {"Order": 40}), census("new", {"Invoice": 40}))
    assert outcomes(told) == [("gone", "Order"), ("new", "Invoice")]
    assert told["verdict"].startswith("Mixed: the leak is gone and there is a new leak.")


@pytest.mark.parametrize(("samples", "outcome"), [(3, "cannot_tell"), (12, "cannot_tell"), (40, "gone")])
def test_a_leak_is_gone_only_if_the_new_run_would_have_shown_it(compared, census, samples, outcome):
    told = compared(census("old", {"Order": 40}, samples=80), census("new", {}, samples=samples))
    assert outcomes(told) == [(outcome, "Order")]
    assert told["verdict"].startswith("Better") == (outcome == "gone")


def test_the_text_and_the_page_have_the_findings_before_the_figures(heapglass, tmp_path):
    runs = LEAK / "tally.hp", FIXED / "tally.hp"
    assert heapglass("compare", *runs, "-o", tmp_path / "a.html")[0] == 0
    for shown in (heapglass("compare", *runs)[1], (tmp_path / "a.html").read_text("utf-8")):
        assert shown.index("Gone:") < shown.index("Key figures")


@pytest.mark.parametrize(("new_cpu", "doubt"), [(2.2, ""), (1.5, "processor")])
def test_a_run_time_counts_only_with_a_like_share_of_a_processor(timed, new_cpu, doubt):
    assert run_time(timed("old", cpu=4, wall=8), timed("new", cpu=new_cpu, wall=4)).doubt == doubt


@pytest.mark.parametrize(
    ("gc_cpu", "flags", "doubt"), [(0.8, "", "processor"), (0.85, "", ""), (1.3, "", ""), (0.8, "-qn1", "")]
)
def test_fewer_cores_count_as_a_busy_machine_if_the_collector_got_fewer_too(timed, gc_cpu, flags, doubt):
    old = timed("old", cpu=13, wall=7, gc_cpu=1, gc_wall=0.5)
    new = timed("new", cpu=13, wall=13, gc_cpu=gc_cpu, gc_wall=0.5, flags=flags)
    assert run_time(old, new).doubt == doubt


@pytest.mark.parametrize(("cpu", "doubt"), [(11, "processor"), (10.5, "")])
def test_with_no_pauses_to_go_by_fewer_cores_count_only_for_the_same_work(timed, cpu, doubt):
    assert run_time(timed("old", cpu=13, wall=7), timed("new", cpu=cpu, wall=cpu)).doubt == doubt


@pytest.mark.parametrize(("cpu", "doubt"), [(0.95, ""), (1.05, "processor")])
def test_the_share_of_an_idle_program_says_nothing_of_the_machine(timed, cpu, doubt):
    assert run_time(timed("old", cpu=cpu, wall=10), timed("new", cpu=1, wall=20)).doubt == doubt


@pytest.mark.parametrize("gc_wall", [4, 2], ids=["censuses in the wall time", "censuses apart"])
def test_the_time_of_censuses_is_no_wait_for_a_processor(timed, gc_wall):
    more = ["MUT time 9.000s ( 9.000s elapsed)", "PROF time 2.000s ( 2.000s elapsed)"]
    old = timed("old", cpu=13, wall=13, gc_cpu=2, gc_wall=gc_wall, more=more)
    with load(old) as before, load(timed("new", cpu=9, wall=9, gc_cpu=0.4, gc_wall=0.4)) as after:
        assert unlike_shares(before, after, in_pauses=True) is None


@pytest.mark.parametrize(
    ("cpu", "gc_cpu", "said"),
    [(26, 2, "The runs got 2.0 and 1.0 cores"), (13, 0.5, "In their pauses, the runs got 50% and 100% of a core")],
)
def test_a_warning_says_which_share_it_gives(compared, timed, cpu, gc_cpu, said):
    old, new = timed("old", cpu=cpu, wall=13, gc_cpu=gc_cpu, gc_wall=1), timed("new", 9, 9, gc_cpu=0.4, gc_wall=0.4)
    assert compared(old, new)["warnings"][0].startswith(said)


@pytest.mark.parametrize(("status", "doubt"), [(79, ""), (124, "loss")])
def test_the_usual_status_is_an_end_of_its_own_but_a_time_limit_is_none(timed, status, doubt):
    old = timed("old", cpu=8, wall=8, executable="a" * 64, status=status)
    assert run_time(old, timed("new", cpu=4, wall=4, executable="b" * 64, status=status)).doubt == doubt


def test_a_program_that_waits_of_its_own_accord_was_on_no_busy_machine(timed):
    old, new = timed("old", cpu=4, wall=8), timed("new", cpu=1, wall=4, gc_cpu=0.5, gc_wall=0.5)
    assert run_time(old, new).is_clear


@pytest.mark.parametrize(("executable", "is_clear"), [("abc", True), ("other", False)])
def test_what_flags_alone_changed_is_coloured(compared, timed, executable, is_clear):
    old, new = timed("old", 4, 4, executable="abc"), timed("new", 2, 2, flags="-A64m", executable=executable)
    assert run_time(old, new).is_clear == is_clear
    assert compared(old, new)["verdict"].startswith("With the new flags, run time fell") == is_clear


@pytest.mark.parametrize(("was_stopped", "doubt"), [(False, ""), (True, "ending")])
def test_a_server_that_exits_cleanly_on_ctrl_c_did_not_end_by_itself(timed, was_stopped, doubt):
    old, new = timed("old", 4, 4, executable="a"), timed("new", 2, 2, executable="b", was_stopped=was_stopped)
    assert run_time(old, new).doubt == doubt


@pytest.mark.parametrize(("left", "outcome"), [(1, "gone"), (20, "smaller"), (850, "same")])
def test_the_top_allocator_is_looked_up_in_the_new_run(compared, write, left, outcome):
    def profile(folder, megabytes):
        others = [(1, f"step{number}", 4_000_000) for number in range(6)]
        return write(f"{folder}/a.prof", report([(0, "MAIN", 0), (1, "render", megabytes * 1_000_000), *others]))

    assert outcomes(compared(profile("old", 900), profile("new", left))) == [(outcome, "render")]


@pytest.mark.parametrize(("level", "outcome"), [(2e7, "gone"), (2e9, "cannot_tell")])
def test_a_small_leak_is_not_gone_because_a_large_heap_hides_it(compared, census, write, level, outcome):
    new = write("new/prog.hp", heap_profile([{"Config": level}] * 12))
    assert outcomes(compared(census("old", {"Order": 5}), new)) == [(outcome, "Order")]


def test_heap_profiles_alone_do_not_show_that_a_leak_of_goroutines_is_gone(compared):
    told = compared(SAMPLES / "go/waiting/shop.tar.xz", SAMPLES / "go/fixed")
    assert outcomes(told)[0] == ("cannot_tell", "main.audit.func1")
