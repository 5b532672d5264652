"""Every budget is judged on each execution alone, and a summary mixes no two."""

import json
import lzma
import shutil

import pytest

from tests.support import EXAMPLES, FIXED, SAMPLES, one, problems, rows
from viewer.data import load
from viewer.data.analysis.selection import Selection
from viewer.data.findings.ranking import findings
from viewer.data.loading import files

MIB = 1 << 20
LEVEL, RISING = [40] * 30, range(40, 280, 20)
SHOP = EXAMPLES / "jvm"


def go_trace(live, garbage=40, pause_ms=0.1):
    """Return the trace of a process whose cycles leave so many MB."""
    times = f"{pause_ms}+0.39+0.010 ms clock, 0.13+0.088/0.22/0+0.007 ms cpu"
    return "".join(
        f"gc {n} @{n}.000s 1%: {times}, {size + garbage}->{size + garbage}->{size} MB, 900 MB goal, 2 P\n"
        for n, size in enumerate(live, 1)
    )


def jvm_log(live, pause_ms=5, first=0):
    """Return a log of full collections, with a header if it starts at the first."""
    header = "" if first else "[0.005s][info][gc] Using Parallel\n"
    return header + "".join(
        f"[{n + 1}.000s][info][gc] GC({n}) Pause Full (Ergonomics) {size + 40}M->{size}M(900M) {pause_ms:.3f}ms\n"
        for n, size in enumerate(live, first)
    )


def v8_trace(live, pause_ms=5, pid=7, isolate="0x1000"):
    return "".join(
        f"[{pid}:{isolate}] {n * 1000:8} ms: Mark-Compact {size + 40}.0 (900.0) -> {size}.0 (900.0) MB, "
        f"{pause_ms:.2f} / 0.00 ms  (average mu = 0.9, current mu = 0.9) allocation failure\n"
        for n, size in enumerate(live, 1)
    )


def process_file(exit_status, seconds):
    about = {"format": "heapglass-process", "version": 1, "command": ["java", "App"], "launched": "App"}
    sizes = {"peak_rss": seconds * MIB, "peak_rss_is_sampled": False, "samples": []}
    times = {"date": "2026-12-30T01:30:00+00:00", "wall_seconds": seconds, "cpu_seconds": 1}
    return json.dumps(about | sizes | times | {"exit_status": exit_status})


@pytest.fixture
def check(heapglass):
    """Runs `check`, and gives its lines."""
    return lambda *words: json.loads(heapglass("check", *words, "--json")[1])["budgets"]


def answers(lines):
    return [line["answer"] for line in lines]


@pytest.mark.parametrize("log", [go_trace, jvm_log, v8_trace])
def test_each_budget_looks_at_the_execution_after_a_restart(check, write, log):
    path = write("app.log", log(LEVEL) + log(RISING, pause_ms=200))
    lines = check(path, "--max-live", "100MB", "--max-pause", "100ms", "--max-gc-share", "5", "--no-leak")
    assert answers(lines) == ["within"] * 4 + ["over"] * 4
    assert len({line["execution"] for line in lines}) == 2


def test_allocation_is_that_of_each_execution(check, write):
    lines = check(write("app.log", go_trace(LEVEL) + go_trace([40] * 8, garbage=800)), "--max-alloc", "5GB")
    assert [(line["answer"], round(line["value"] / MIB)) for line in lines] == [("within", 1240), ("over", 6440)]


def test_an_execution_too_short_to_judge_is_not_cleared_by_another(check, write):
    assert answers(check(write("app.log", go_trace(LEVEL) + go_trace([40, 90])), "--no-leak")) == [
        "within",
        "cannot_tell",
    ]


def test_each_pod_gets_a_line(check, write):
    logs = {"shop-a": jvm_log([40] * 12), "shop-b": jvm_log(RISING)}
    pods = [[f"[pod/{name}/app] {line}" for line in log.splitlines(True)] for name, log in logs.items()]
    lines = check(write("pods.log", "".join(map("".join, zip(*pods, strict=True)))), "--no-leak")
    assert answers(lines) == ["within", "over"]
    assert ["shop-b" in line["execution"] for line in lines] == [False, True]


def test_a_pid_is_an_execution_and_its_worker_is_none(check, write):
    main, worker = v8_trace(LEVEL), v8_trace([10, 10], isolate="0x2000")
    assert answers(check(write("a.log", main + worker + v8_trace(RISING, pid=8)), "--no-leak")) == ["within", "over"]


@pytest.mark.parametrize(("limit", "answer"), [("1GB", "over"), ("2GB", "cannot_tell"), ("3GB", "within")])
def test_the_allocation_of_workers_passes_only_together(check, write, limit, answer):
    path = write("a.log", v8_trace(LEVEL) + v8_trace(LEVEL, isolate="0x2000"))
    assert answers(check(path, "--max-alloc", limit)) == [answer]


@pytest.mark.parametrize("order", [1, -1])
def test_an_answer_does_not_depend_on_what_else_is_named(check, write, order):
    named = [
        write("a/app.log", jvm_log(LEVEL)),
        write("b/app.log", jvm_log(RISING, pause_ms=200)),
        write("c/app.log", jvm_log(LEVEL)).parent,
        write("run1.log", go_trace(LEVEL)),
        write("run2.log", go_trace(RISING)),
        EXAMPLES / "massif/massif.out.leaky",
        FIXED / "tally.hp",
    ]
    write("a/app.process", process_file(exit_status=1, seconds=30))
    write("b/app.process", process_file(exit_status=0, seconds=12))
    budgets = "--max-pause", "100ms", "--max-live", "100MB"
    alone = [line for path in named for line in check(path, *budgets)]
    assert sorted(check(*named[::order], *budgets), key=str) == sorted(alone, key=str)


def test_a_file_that_does_not_record_a_figure_does_not_pass_beside_one_that_does(check, write):
    folder = write("logs/app.log", go_trace(LEVEL)).parent
    shutil.copy(EXAMPLES / "massif/massif.out.leaky", folder)
    assert sorted(answers(check(folder, "--max-pause", "1s"))) == ["cannot_tell", "within"]


def test_in_a_folder_one_kind_of_file_settles_what_another_lacks(check, tmp_path):
    folder = shutil.copytree(SAMPLES / "mercury" / "fixed", tmp_path / "run")
    shutil.copy(SAMPLES / "mercury" / "plain.stderr.txt", folder)  # It has no costs by which it could join the set.
    assert answers(check(folder, "--word-size", "8", "--max-live", "1GB")) == ["within", "not_recorded"]


def test_profiles_stay_one_series_beside_another_runtimes_log(check, write):
    profiles = sorted((EXAMPLES / "go").glob("heap-*"))
    assert answers(check(write("app.log", jvm_log(LEVEL)), *profiles, "--no-leak")) == ["within", "over"]


def test_the_profiles_of_each_process_have_their_own_allocation(check):
    profiles = [EXAMPLES / "go/heap-11.pb.gz", EXAMPLES / "go/heap-12.pb.gz", SAMPLES / "go/fixed/heap-2.pb.gz"]
    assert [line["value"] for line in check(*profiles, "--max-alloc", "1GB")] == [517_268_022, 95_474_064]


def test_each_execution_in_one_flight_recording_is_judged(check, write):
    recordings = [SAMPLES / "jvm/jfr" / name for name in ("25-zgc-default.jfr.xz", "17-g1-default.jfr.xz")]
    both = write("both.jfr", b"".join(lzma.decompress(path.read_bytes()) for path in recordings))
    alone = [line["value"] for path in recordings for line in check(path, "--max-pause", "1s")]
    assert [line["value"] for line in check(both, "--max-pause", "1s")] == alone


def test_a_census_of_unknown_moments_does_not_hide_a_higher_residency(check, write):
    named = write("app.log", jvm_log([800] * 8)), SAMPLES / "jvm/histogram/8-jmap.histo"
    assert answers(check(*named, "--max-live", "500MB")) == ["over"]


def test_each_execution_is_set_against_the_largest_of_the_baseline(check, write):
    old = write("old.log", go_trace(LEVEL) + go_trace([100] * 8))
    lines = check(write("new.log", go_trace([105] * 9) + go_trace([120] * 8)), "--baseline", old, "--max-growth", "10")
    assert answers(line for line in lines if line["figure"] == "peak_live") == ["within", "over"]


def test_a_summary_shows_the_leak_of_a_later_execution(write):
    trace = (SAMPLES / "go/fixed/gctrace.log").read_text() + go_trace(RISING)
    with load(write("app.log", trace), *(SAMPLES / "go/fixed").glob("heap-*")) as run:
        first = findings(run)[0]
        assert (first.kind, first.title.endswith("in run 2"), first.evidence(Selection()).track) == ("leak", True, 1)
        assert "none" not in [finding.kind for finding in findings(run)]


@pytest.mark.parametrize(("third", "kind"), [(LEVEL, "none"), (RISING, "leak")])
def test_a_summary_looks_at_all_of_many_restarts(write, third, kind):
    with load(write("app.log", go_trace([40] * 50) * 2 + go_trace(third) + go_trace(LEVEL) * 2)) as run:
        assert [finding.kind for finding in findings(run)] == [kind]


def test_a_summary_gives_no_execution_the_figures_of_another(heapglass, write):
    def figures(*paths):
        return json.loads(heapglass("summary", *paths, "--json")[1])["figures"]

    failed, busy = write("a/app.log", jvm_log([40] * 8)), write("b/app.log", jvm_log(LEVEL))
    write("a/app.process", process_file(exit_status=1, seconds=8))
    assert figures(failed, busy) == figures(busy)
    longer = write("long.log", jvm_log([40] * 500))
    assert figures(longer, SHOP / "shop.log", SHOP / "shop.jfr") == figures(longer)


@pytest.mark.parametrize(("first_id", "tracks"), [(30, 1), (35, 2)])
def test_parts_in_two_folders_join_only_if_no_collection_is_missing(write, first_id, tracks):
    with load(write("a/gc.log", jvm_log(LEVEL)), write("b/gc.log", jvm_log(LEVEL, first=first_id))) as run:
        assert (one(run, "SELECT count(*) FROM tracks"), problems(run)) == (tracks, [])


def test_the_files_of_one_execution_in_a_folder_join_whatever_their_names(write, tmp_path):
    text = (SHOP / "shop.log").read_text()
    cut = text.rfind("\n", 0, text.index("GC(40) ")) + 1
    write("gc.log.0", text[:cut])
    write("gc.log", text[cut:])
    shutil.copy(SHOP / "shop.jfr", tmp_path / "continuous.jfr")
    shutil.copy(SAMPLES / "jvm/jfr/17-g1-default.jfr.xz", tmp_path / "another.jfr.xz")
    with load(tmp_path) as run:
        assert one(run, "SELECT sum(size), (SELECT count(*) FROM tracks) FROM allocations") == (1_256_000_896, 1)
        assert ("another.jfr.xz is from another execution; open it by its name.",) in rows(run, "FROM notes")
        assert problems(run) == []


def test_each_of_many_rotated_parts_is_detected_once(write, monkeypatch):
    parts = [write(f"gc.log.{n}", jvm_log([40, 40], first=2 * n)) for n in range(20)]
    detected, detect = [], files.detect
    monkeypatch.setattr(files, "detect", lambda path: detected.append(path) or detect(path))
    with load(*parts) as run:
        assert one(run, "SELECT count(*), count(DISTINCT track) FROM pauses") == (40, 1)
    assert detected == parts
