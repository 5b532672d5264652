"""Figures that real files once got wrong, with their right values."""

import json
import struct

import pytest

from tests.damage import opens_or_is_refused
from tests.support import (
    EXAMPLES,
    FAULTS,
    SAMPLES,
    eventlog,
    gc_log,
    heap_profile,
    one,
    problems,
    records,
    report,
    rows,
)
from viewer.data import ProfileError, load
from viewer.data.analysis.key_metrics import key_metrics
from viewer.data.analysis.metric import Quality
from viewer.data.analysis.selection import Selection, Subject
from viewer.views.registry import VIEWS

XSB = SAMPLES / "xsb/v5.0"
MERCURY = [EXAMPLES / "mercury/Prof.Decl", EXAMPLES / "mercury/logscan.stderr.txt"]


def figures(*paths):
    with load(*paths) as run:
        return key_metrics(run)


def test_the_share_of_an_excerpt_is_of_its_own_time():
    assert figures(FAULTS / "excerpt.gclog")["pause_share"].value == pytest.approx(3.568 / (6.984 - 2.204), abs=0.005)


def test_samples_that_ran_together_make_no_peak():
    with load(FAULTS / "fused.hp") as run:
        assert key_metrics(run)["peak_live"].value <= 26_492_088
        assert "run together" in problems(run)[0]


def test_spans_pair_within_their_thread_and_count_no_pause_twice():
    with load(FAULTS / "batches.eventlog") as run:
        count, shortest, longest = one(run, "SELECT count(*), min(stop - start), max(stop - start) FROM spans")
        assert (count, shortest >= 0.03, longest < 0.5) == (66, True, True)
        paused = VIEWS["spans"].content(run, Selection()).table.column("pause_time").values
        assert 0 < max(paused) <= key_metrics(run)["pause_time"].value


def test_info_tables_are_matched_by_number():
    names = []
    for system in ("windows", "linux"):
        with load(FAULTS / f"info-tables-{system}.eventlog") as run:
            names.append(rows(run, "SELECT DISTINCT name, src FROM census ORDER BY ALL"))
    assert names[0] == names[1]
    assert not any(name.startswith("0") for name, _ in names[0])


def test_a_comparison_takes_the_word_size(heapglass):
    folders = [EXAMPLES / "mercury", SAMPLES / "mercury/odd-labels"]
    told = json.loads(heapglass("compare", *folders, "--word-size", "8", "--json")[1])
    assert "bytes" in " ".join(told["types"][0])
    assert "words" not in json.dumps([list(told["types"][0]), told["figures"]])


def test_a_log_without_minor_collections_gives_a_lower_bound():
    assert figures(SAMPLES / "spidermonkey/detailed/sm102-leaky.txt")["pause_share"].quality is Quality.LOWER_BOUND


def test_survivors_of_a_type_are_not_shown_beside_all_allocation():
    with load(*MERCURY) as run:
        content = VIEWS["flat"].content(run, Selection().choose(Subject("type", "list.list/1")))
    assert "surviving" in f"{content.title} {content.subtitle}"
    assert not [column.key for column in content.table.columns if column.shown and "alloc" in column.key]


def test_a_compression_bomb_is_refused():
    with pytest.raises(ProfileError, match="blank-lines"):
        load(FAULTS / "blank-lines.hp.zst")


def test_bands_that_come_and_go_keep_their_peaks(write):
    samples = [{f"T{band}": 100 + band + n % 2 for band in range(5 * n, 5 * n + 10)} for n in range(1500)]
    with load(write("a.hp", heap_profile(samples))) as run:
        table = VIEWS["types"].content(run, Selection()).table
        expected = dict(rows(run, "SELECT name, max(size) FROM census GROUP BY name"))
    assert dict(zip(table.columns[0].values, table.column("peak_live").values, strict=True)) == expected


def test_each_appended_run_is_a_track(write):
    with load(write("log", gc_log([(1000, 500, 0.001, n / 10, n % 2) for n in range(1, 4)]) * 50)) as run:
        assert rows(run, "SELECT DISTINCT count(*) FROM pauses GROUP BY track") == [(3,)]
        assert one(run, "SELECT count(*) FROM tracks") == 50


def test_the_path_of_a_deep_node_is_cut_and_its_parent_is_given(heapglass, write, tmp_path):
    path = write("a.prof", report([(depth, f"f{depth}", 8) for depth in range(300)]))
    heapglass("export", path, "--view", "tree", "-o", tmp_path / "a.csv")
    *_, caller, deepest = records(tmp_path / "a.csv")
    assert deepest["Parent"] == caller["Id"]
    assert deepest["Path"].endswith("f298 > f299")
    assert deepest["Path"].count("f") == 100


def test_a_period_whose_totals_are_damaged_still_opens():
    assert opens_or_is_refused(SAMPLES / "mercury/period-without-totals.txt")


def test_a_thread_whose_id_is_damaged_is_left_out(write):
    marker = (18, 0, struct.pack(">IQH", 24 + 2 * 30, 10**10, 0))
    events = [
        event
        for second, thread in ((1, 7), (3, 1 << 31))
        for event in ((1, second, struct.pack(">I", thread)), (2, second + 1, struct.pack(">IH", thread, 3)))
    ]
    with load(write("threads.eventlog", eventlog(marker, *events, sizes={18: 14, 1: 4, 2: 6}))) as run:
        assert rows(run, "SELECT thread, running_seconds FROM threads") == [(7, 1)]
