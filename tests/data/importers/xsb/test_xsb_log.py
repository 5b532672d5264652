import re

import pytest
from pytest import approx

from tests.support import EXAMPLES, SAMPLES, one, problems, rows
from viewer.data import ProfileError, load

XSB = SAMPLES / "xsb"
HOARD = XSB / "v5.0" / "hoard-indirection-ve.log"
LEAK = XSB / "v5.0" / "leak-indirection-vec.log"
FIGURES = "SELECT count(*), sum(live), round(sum(duration), 6), (SELECT sum(size) FROM census) FROM pauses"


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("v5.0/hoard-indirection-ve.log", (8, 4320302, 0.024668, 10463900)),
        ("v5.0/leak-indirection-vec.log", (9, 419138, 0.009302, 1579986)),
        ("v5.0/fixed-indirection-vec.log", (7, 6230, 0.001292, 909012)),
        ("v5.0/bigheap-copying-v.log", (23, 36441513, 0.424198, None)),
        ("v5.0/switch-sliding-vec.log", (5, 36039, 0.002153, 943126)),
        ("v5.0/churn-sliding-e.log", (9, 107185, None, 1267916)),
        ("v3.2/hoard-indirection-ve.log", (9, 4385074, 0.019144, 10592381)),
        ("v2.5/chatty-indirection-v.log", (13, 52494, None, None)),
        ("v2.5/churn-copying-v-noverboseness.log", (15, None, None, None)),
    ],
)
def test_each_era_gives_its_collections_in_true_units(name, figures):
    with load(XSB / name) as run:
        assert one(run, FIGURES) == figures
        assert one(run, "SELECT name, clock FROM tracks") == ("run", "count")
        assert problems(run) == []


def test_an_aborted_collection_has_no_time_and_reclaims_nothing():
    with load(HOARD) as run:
        assert one(run, "SELECT count(*), count(duration), sum(reclaimed) FROM pauses WHERE aborted") == (4, 0, 0)
        assert one(run, "SELECT sum(reclaimed) FROM pauses") == 1801496


def test_a_collection_has_its_phases_heap_and_counters():
    with load(EXAMPLES / "xsb" / "leak.log") as run:
        ninth = "WHERE number = 9"
        assert dict(rows(run, f"SELECT phase, duration FROM phases {ninth}")) == approx(
            {"Mark": 0.000459, "Slide": 0.00045}
        )
        heap = dict(rows(run, f"SELECT measure, size FROM heap {ninth}"))
        assert (heap["live"], heap["used"], heap["reserved"]) == (74386, 128984, 130991)
        counters = dict(rows(run, f"SELECT name, value FROM counters {ninth}"))
        assert (counters["chain[0]"], counters["chain[1]"], counters["trail"]) == (10, 8, 21)
        assert counters["current generation"] == approx(74332 / 128929)
        assert counters["glob/loc space"] == 673064
        assert "active choice points" not in counters


def test_only_the_census_after_a_collection_is_the_live_heap():
    with load(LEAK) as run:
        lists = "FROM census JOIN series USING (series) WHERE time = 9 AND type = 'list' ORDER BY series"
        assert rows(run, f"SELECT breakdown, live, size {lists}") == [
            ("cell tag", True, 32223),
            ("cell tag before GC", False, 59341),
        ]


def test_the_collector_can_change_in_mid_run():
    with load(XSB / "v5.0" / "switch-sliding-vec.log") as run:
        collectors = one(run, "SELECT list(collector ORDER BY number) FROM pauses")
        assert collectors == ["sliding", "indirection", "indirection", "copying", "copying"]


def test_windows_prints_copying_times_in_seconds(saved):
    log = (
        b"{GC} Heap gc - used = 900 - left = 100 - #gc = 1\n"
        b"{GC} Heap gc - marking finished - #marked = 50 - start compact\n"
        b"{GC} Heap gc end - mark time = 0.015000; copy_time = 0.031000; total = 0.046000\n"
    )
    with load(saved(log)) as run:
        assert one(run, "SELECT duration FROM pauses") == 0.046


def test_a_log_that_starts_late_keeps_its_numbers():
    with load(XSB / "v5.0" / "late-indirection-ve.log") as run:
        assert one(run, "SELECT list(start ORDER BY number) FROM pauses") == [4, 5]
        assert one(run, "SELECT value FROM totals WHERE name = 'gc_count'") == 5
        assert problems(run) == []


def test_statistics_alone_give_totals_and_say_why():
    with load(XSB / "v5.0" / "churn-indirection-off.log") as run:
        assert one(run, "SELECT value FROM totals WHERE name = 'reclaimed_cells'") == 1053420
        assert "Profiling was off" in one(run, "SELECT text FROM notes")


def test_a_word_size_turns_cells_into_bytes():
    with load(LEAK, word_size=8) as run:
        assert one(run, "SELECT live, size_unit FROM pauses WHERE number = 9") == (595088, "bytes")


def test_appended_runs_of_different_eras_get_a_track_each(saved):
    old = (XSB / "v2.5" / "churn-copying-v-noverboseness.log").read_bytes()
    with load(saved(old + old + LEAK.read_bytes() + HOARD.read_bytes())) as run:
        query = "SELECT count(*), count(duration) FROM pauses GROUP BY track ORDER BY track"
        assert rows(run, query) == [(15, 0), (15, 0), (9, 9), (8, 4)]
        assert problems(run) == []


def test_rotated_parts_join_in_order(saved):
    log = LEAK.read_bytes()
    middle = log.index(b"{GC} Heap Garbage Collection #5")
    with load(saved(log[middle:], "gc.log"), saved(log[:middle], "gc.log.1")) as run:
        assert one(run, FIGURES) == (9, 419138, 0.009302, 1579986)
        assert problems(run) == []


@pytest.mark.parametrize(
    "change",
    [
        lambda log: re.sub(rb"(\d)\.(\d)", rb"\1,\2", log),
        lambda log: log.replace(b"\n", b"\nworking on 12 of 80\n\n"),
        lambda log: log.replace(b"{GC} ", b"step 1.2.3... {GC}\t"),
        lambda log: log[: log.index(b"\n\nMemory (total)")],
    ],
    ids=["decimal commas", "output between", "output before", "no last line end"],
)
def test_harmless_changes_change_nothing(saved, change):
    with load(saved(change(LEAK.read_bytes()))) as run:
        assert one(run, FIGURES) == (9, 419138, 0.009302, 1579986)
        assert problems(run) == []


@pytest.mark.parametrize(
    ("ending", "collections", "censuses"),
    [(b"#marked = 74386", 8, 16), (b"total = 0.0101", 8, 16), (b"total = 0.010171", 9, 17), (b"32223 list", 9, 17)],
)
def test_a_cut_keeps_what_is_whole(saved, ending, collections, censuses):
    log = LEAK.read_bytes()
    with load(saved(log[: log.index(ending) + len(ending)])) as run:
        assert one(run, "SELECT count(*) FROM pauses") == collections
        assert one(run, "SELECT count(DISTINCT (series, sample)) FROM census") == censuses
        assert problems(run)


@pytest.mark.parametrize(
    ("sound", "damaged", "message"),
    [
        (b"32223 list", b"32224 list", "census does not add up"),
        (b"32223 list", b"3?223 list", "census"),
        (b"#marked = 74386", b"#marked = " + b"9" * 5000, "lacks some of its lines"),
        (b"used = 128984 - left = 2007 - #gc = 9", b"used = 128000 - left = 2007 - #gc = 9", "XSB's own total"),
        (b"   9 heap (", b"  11 heap (", "counts more collections"),
    ],
    ids=["tag count", "tag line", "huge number", "heap size", "collection count"],
)
def test_damage_is_reported_and_reading_goes_on(saved, sound, damaged, message):
    with load(saved(LEAK.read_bytes().replace(sound, damaged))) as run:
        assert one(run, "SELECT count(*) FROM pauses") == 9
        assert any(message in problem for problem in problems(run))


def test_lost_lines_do_not_merge_two_collections(saved):
    log = LEAK.read_bytes()
    hole = slice(log.index(b"\n", log.index(b"#gc = 3")) + 1, log.index(b"{GC} Heap Garbage Collection #5"))
    with load(saved(log[: hole.start] + log[hole.stop :])) as run:
        assert one(run, "SELECT list(number ORDER BY number) FROM pauses") == [1, 2, 5, 6, 7, 8, 9]
        assert any("Collections are missing" in problem for problem in problems(run))


def test_a_log_with_no_whole_collection_is_refused(saved):
    with pytest.raises(ProfileError, match="no whole collection"):
        load(saved(LEAK.read_bytes()[:300]))
