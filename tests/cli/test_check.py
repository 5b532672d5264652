"""`check` answers within (0), over (1) or cannot tell (2), and never passes what the files cannot show."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.support import EXAMPLES, FAULTS, FIXED, GHC, LEAK, SAMPLES, SWEEP, alone, gc_log, massif

OLD, NEW = LEAK / "tally.eventlog", FIXED / "tally.eventlog"


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ([OLD, "--max-live", "1MB"], 1, "Largest: bump 15.8 MB, ingest"),
        ([NEW, "--max-live", "1MB"], 0, "the census"),
        ([GHC / "workers-n4.stats", "--max-live", "1.5 GiB"], 0, "residency"),
        ([OLD, "--max-pause", "100ms"], 2, "record --by none"),
        ([OLD, "--max-pause", "1s"], 0, "83 ms (census pauses left out"),
        ([NEW, "--max-pause", "100ms"], 0, "7.2 ms"),
        ([OLD, "--max-pause", "50ms", "--max-alloc", "1GB"], 1, "major at"),
        ([OLD, "--baseline", NEW, "--max-growth", "10%"], 1, "Grew most: bump"),
        ([NEW, "--baseline", OLD, "--max-growth", "10"], 0, "-99.8%"),
        ([GHC / "phases-hy.hp", "--max-pause", "1s"], 2, "do not record"),
        ([GHC / "phases-pa.prof", "--max-live", "1GB"], 2, "do not record"),
        ([EXAMPLES / "xsb/leak.log", "--max-live", "1GB"], 2, "--word-size"),
        ([EXAMPLES / "xsb/leak.log", "--max-live", "1GB", "--word-size", "8"], 0, "peak live"),
        ([OLD], 2, "Give a budget"),
        ([OLD, "--max-live", "lots"], 2, "is not a size"),
    ],
)
def test_each_budget_says_which_figure_it_used(heapglass, words, status, said):
    answer, text, errors = heapglass("check", *words)
    assert answer == status
    assert said in text + errors


@pytest.mark.parametrize("name", ["only-start.hp", "first-rows.gclog", "first-part.eventlog"])
def test_a_lower_bound_can_be_over_but_never_within(heapglass, name):
    path = FAULTS / "cut" / name
    status, text, _ = heapglass("check", path, "--max-live", "100MB")
    assert (status, "CANNOT TELL" in text, "cut off" in text) == (2, True, True)
    assert heapglass("check", path, "--max-live", "1kB")[0] == 1
    assert heapglass("check", path, "--max-live", "100MB", "--allow-partial")[0] == 0


def test_a_named_file_that_is_missing_is_no_pass(heapglass):
    status, text, errors = heapglass("check", FIXED / "tally.hp", "absent.hp", "--max-live", "1MB")
    assert (status, "absent.hp" in text + errors) == (2, True)


def test_every_named_run_counts(heapglass):
    status, text, _ = heapglass("check", NEW, OLD, "--max-live", "1MB")
    assert (status, [line.split()[0] for line in text.splitlines()]) == (1, ["ok", "OVER"])


@pytest.mark.parametrize("packed", [False, True], ids=["folder", "archive"])
def test_every_run_in_a_folder_counts(heapglass, tmp_path, packed):
    runs = tmp_path / "runs"
    runs.mkdir()
    for source, name in ((FIXED / "tally.hp", "a.hp"), (FIXED / "tally.prof", "a.prof"), (LEAK / "tally.hp", "b.hp")):
        shutil.copy(source, runs / name)
    named = shutil.make_archive(tmp_path / "packed", "zip", runs) if packed else runs
    status, text, _ = heapglass("check", named, "--max-live", "1MB")
    assert (status, len(text.splitlines())) == (1, 2)
    assert f"OVER  {Path(named, 'b.hp')}: " in text


def test_growth_falls_back_on_residency_where_the_census_is_filtered(heapglass):
    status, text, _ = heapglass("check", FAULTS / "holders", "--baseline", FIXED, "--max-growth", "10")
    assert (status, "residency" in text) == (1, True)


def test_censuses_that_replace_the_major_collections_hide_their_pauses(heapglass):
    status, text, _ = heapglass("check", FAULTS / "census-every-major.eventlog.xz", "--max-pause", "20ms")
    assert (status, "record --by none" in text) == (2, True)


def test_an_exceeded_budget_fails_when_nobody_reads_the_output():
    reading, writing = os.pipe()
    os.close(reading)
    done = alone("check", LEAK / "tally.hp", "--max-live", "1MB", stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.parametrize(
    ("path", "status"), [(OLD, 1), (NEW, 0), (FAULTS / "info-tables-linux.eventlog", 2)], ids=["leak", "fixed", "short"]
)
def test_no_leak(heapglass, path, status):
    assert heapglass("check", path, "--no-leak")[0] == status


def test_json_has_a_line_for_each_budget(heapglass):
    budgets = ["--max-memory", "1GB", "--max-p99", "1ms", "--max-gc-share", "90%"]
    status, text, _ = heapglass("check", SWEEP / "A64m", *budgets, "--json")
    told = json.loads(text)
    assert (status, told["answer"]) == (1, "over")
    assert [(line["figure"], line["answer"]) for line in told["budgets"]] == [
        ("peak_memory", "within"),
        ("pause_p99", "over"),
        ("pause_share", "within"),
    ]


def test_pause_growth(heapglass):
    assert heapglass("check", SWEEP / "A64m", "--baseline", SWEEP / "A8m", "--max-pause-growth", "25")[0] == 1
    assert heapglass("check", SWEEP / "A8m", "--baseline", SWEEP / "A8m", "--max-pause-growth", "0")[0] == 0


def test_a_run_in_a_folder_below_another_run_counts(heapglass, tmp_path):
    shutil.copy(FIXED / "tally.hp", tmp_path)
    (tmp_path / "nightly").mkdir()
    shutil.copy(LEAK / "tally.hp", tmp_path / "nightly")
    assert heapglass("check", tmp_path, "--max-live", "1MB")[0] == 1


def test_a_residency_from_few_major_collections_is_a_lower_bound(heapglass, write):
    minors = [(10**6, 30 * 10**6, 0.001, second, 0) for second in range(2, 9)]
    log = write("a.gclog", gc_log([(10**6, 10**6, 0.001, 1, 1), *minors, (10**6, 10**6, 0.001, 9, 1)]))
    status, text, _ = heapglass("check", log, "--max-live", "10MB", "--allow-partial")
    assert (status, "read at only 2 collections" in text) == (2, True)
    assert heapglass("check", log, "--max-live", "100MB", "--allow-partial")[0] == 0


def test_a_massif_file_that_saw_no_allocation_is_no_pass(heapglass, write):
    assert heapglass("check", write("massif.out", massif([0] * 9)), "--max-live", "1MB")[0] == 2


@pytest.mark.parametrize("order", [1, -1])
def test_each_of_several_massif_files_is_judged_and_named(heapglass, write, order):
    level = write("level.out", massif([10**6] * 20))
    rising = write("rising.out", massif([n * 10**6 for n in range(1, 21)]))
    status, text, _ = heapglass("check", *[level, rising][::order], "--max-live", "5MB", "--no-leak")
    assert status == 1
    assert [("rising.out" in line) for line in text.splitlines() if line.startswith("OVER")] == [True, True]


def test_a_figure_that_the_runtime_never_records_says_so(heapglass):
    status, text, _ = heapglass("check", EXAMPLES / "massif/massif.out.leaky", "--max-pause", "1s")
    assert (status, "never records" in text) == (2, True)


def test_allocation_that_backtracking_hides_passes_only_against_a_baseline(heapglass):
    log = EXAMPLES / "xsb/leak.log"
    status, text, _ = heapglass("check", log, "--word-size", "8", "--max-alloc", "1GB")
    assert (status, "at least 6.5 MB" in text, "backtracking" in text) == (2, True, True)
    assert heapglass("check", log, "--word-size", "8", "--max-alloc", "1MB")[0] == 1
    assert heapglass("check", log, "--baseline", log, "--max-growth", "10")[0] == 0


def test_a_run_that_is_judged_by_itself_is_not_said_to_be_left_out(heapglass):
    sets = [SAMPLES / "mercury" / name for name in ("32bit-profall", "odd-labels")]
    _, text, errors = heapglass("check", *sets, "--max-alloc", "1GB")
    assert "the files suggest is 4" in text
    assert "the files suggest is 8" in text
    assert "Its costs are left out" not in errors


def test_a_fall_to_a_little_is_not_rounded_to_all(heapglass, write):
    old, new = write("old.massif", massif([0, 9_000_000])), write("new.massif", massif([0, 1_000]))
    assert "-99.99%" in heapglass("check", new, "--baseline", old, "--max-growth", "10")[1]
