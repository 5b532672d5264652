import re

import pytest
from pytest import approx

from tests.support import EXAMPLES, SAMPLES, one, problems, rows
from viewer.data import ProfileError, load

FILES = SAMPLES / "spidermonkey"
DETAILED = FILES / "detailed" / "sm102-timeslices.txt"
ROWS = FILES / "profile" / "sm102-timeslices.log"
FIGURES = "SELECT count(*), count(DISTINCT track), count(*) FILTER (nested), round(sum(duration), 6) FROM pauses"
SOUND = {DETAILED: (36, 1, 0, 0.52331), ROWS: (40, 1, 3, 0.508472)}


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("detailed/sm102-timeslices.txt", SOUND[DETAILED]),
        ("detailed/sm102-leaky.txt", (11, 1, 0, 1.532159)),
        ("detailed/sm102-fixed.txt", (11, 1, 0, 0.227444)),
        ("detailed/sm102-appended-two-runs.txt", (6, 2, 0, 0.036505)),
        ("profile/sm102-timeslices.log", SOUND[ROWS]),
        ("profile/sm102-leaky.log", (112, 1, 11, 2.629235)),
        ("profile/sm78-timeslices.log", (34, 1, 7, 0.39957)),
        ("profile/ff153-browser.log", (114, 7, 22, 0.511842)),
        ("profile/sm102-threshold-major.log", (2, 1, 0, 0.036)),
    ],
)
def test_each_version_gives_its_pauses_and_no_phases_beyond_them(name, figures):
    with load(FILES / name) as run:
        assert one(run, FIGURES) == figures
        stacked = "SELECT track, number, sum(duration) AS parts FROM phases WHERE phase NOT LIKE '%/%' GROUP BY ALL"
        assert one(run, f"SELECT max(parts - duration) FROM pauses JOIN ({stacked}) USING (track, number)") < 0.001
        assert problems(run) == []


def test_a_slice_has_its_start_budget_and_nested_phases():
    with load(DETAILED) as run:
        query = "SELECT collection, kind, reason, scope, start, duration, budget FROM pauses WHERE number = 2"
        assert one(run, query) == (1, "slice", "ALLOC_TRIGGER", "some zones", approx(0.240871), approx(0.021485), 0.005)
        phases = dict(rows(run, "SELECT phase, duration FROM phases WHERE number = 2"))
        assert phases["Mark/Mark Roots"] == approx(0.000026)
        assert phases["Evict Nursery For Major GC/Mark Roots"] == approx(0.000032)


def test_the_leak_example_grows_until_its_shutdown():
    with load(EXAMPLES / "spidermonkey" / "leaky.log") as run:
        query = (
            "SELECT list(size >> 20 ORDER BY number) FROM heap JOIN private.pauses USING (number) WHERE NOT shutdown"
        )
        assert one(run, query) == [9, 19, 29, 39, 48, 58, 68, 77, 87, 97]


def test_rows_group_slices_and_put_a_nested_minor_inside_its_slice():
    with load(ROWS) as run:
        assert rows(run, "SELECT kind, collection, nested, budget FROM pauses WHERE number <= 4 ORDER BY number") == [
            ("minor", None, False, None),
            ("slice", 1, False, 0.005),
            ("slice", 1, False, 0.005),
            ("minor", None, True, None),
        ]
        assert one(run, "SELECT value FROM totals WHERE name = 'minor_count'") == 4  # 102 prints it in another place


def test_rows_without_timestamps_are_counted_not_timed():
    with load(FILES / "profile" / "sm78-timeslices.log") as run:
        assert one(run, "SELECT clock, (SELECT max(start) FROM pauses) FROM tracks") == ("count", 34)


def test_a_threshold_makes_counts_lower_bounds():
    with load(FILES / "profile" / "sm102-threshold-major.log") as run:
        assert "lower bounds" in one(run, "SELECT note FROM private.tracks")
        assert one(run, "SELECT value FROM totals WHERE name = 'gc_count'") == 37


def test_slices_in_both_formats_of_one_stream_count_once_with_the_finer_time():
    with load(FILES / "profile" / "sm102-both-kinds-one-stream.log") as run:
        assert one(run, "SELECT count(*), round(sum(duration), 5) FROM pauses WHERE kind <> 'minor'") == (104, 0.85464)
        assert one(run, "SELECT count(DISTINCT format) FROM sources") == 2
        assert problems(run) == []


def test_two_files_are_paired_only_if_they_are_of_one_run():
    with load(DETAILED, ROWS) as run:
        assert one(run, FIGURES) == (40, 1, 3, 0.523782)
    with load(FILES / "detailed" / "sm102-fixed.txt", FILES / "profile" / "sm102-leaky.log") as run:
        assert one(run, FIGURES)[:2] == (123, 2)


def test_torn_rows_are_reported():
    with load(FILES / "profile" / "sm102-two-processes.log") as run:
        assert rows(run, "SELECT name FROM tracks ORDER BY track") == [("pid 25710",), ("pid 25709",)]
        assert "torn" in problems(run)[0]


@pytest.mark.parametrize("path", SOUND, ids=["detailed", "rows"])
@pytest.mark.parametrize(
    "change",
    [
        lambda log: re.sub(rb"(\d)\.(\d)", rb"\1,\2", log),
        lambda log: log.replace(b"\n", b"\n\nwarning: slow, Total Time: 9999.000ms\n"),
        lambda log: re.sub(rb"(?m)^(?=[GM])", b"saving 3 files... ", log),
        lambda log: re.sub(rb"(?m)^(?=.)", b"2024-05-14T09:15:58.002995498Z ", log),
        lambda log: log.replace(b" " * 8, b"\t"),
        lambda log: log.rstrip() if log.startswith(b"GC") else log[:-1],
    ],
    ids=["decimal commas", "output between", "output before", "stamps", "tabs", "no line end"],
)
def test_harmless_changes_change_nothing(saved, path, change):
    log = change(path.read_bytes())
    with load(saved(log)) as run:
        assert one(run, FIGURES) == SOUND[path]
        assert problems(run) == []


@pytest.mark.parametrize("path", SOUND, ids=["detailed", "rows"])
def test_appended_runs_get_a_track_each(saved, path):
    with load(saved(path.read_bytes() * 3)) as run:
        assert one(run, FIGURES)[:2] == (3 * SOUND[path][0], 3)
        assert problems(run) == []


@pytest.mark.parametrize("path", SOUND, ids=["detailed", "rows"])
def test_rotated_parts_join(saved, path):
    lines = path.read_bytes().splitlines(keepends=True)
    with load(saved(b"".join(lines[20:]), "gc.log"), saved(b"".join(lines[:20]), "gc.log.1")) as run:
        assert one(run, FIGURES) == SOUND[path]
        assert problems(run) == []


@pytest.mark.parametrize(("path", "ending", "count"), [(DETAILED, b"Pause: 11.7", 2), (ROWS, b"0.247882 ALLOC", 4)])
def test_a_cut_keeps_the_whole_pauses(saved, path, ending, count):
    log = path.read_bytes()
    with load(saved(log[: log.index(ending) + len(ending)])) as run:
        assert one(run, "SELECT count(*) FROM pauses") == count
        assert "The file ends inside" in problems(run)[0]


@pytest.mark.parametrize(("path", "line", "count"), [(DETAILED, b"Pause: 11.738ms", 35), (ROWS, b"0.247882", 39)])
def test_a_lost_line_is_found_by_the_totals(saved, path, line, count):
    log = b"".join(kept for kept in path.read_bytes().splitlines(keepends=True) if line not in kept)
    with load(saved(log)) as run:
        assert one(run, "SELECT count(*) FROM pauses") == count
        assert "do not add up" in problems(run)[0]


def test_rows_open_without_their_header(saved):
    with load(saved(b"".join(ROWS.read_bytes().splitlines(keepends=True)[2:]))) as run:
        assert one(run, FIGURES) == SOUND[ROWS]
        assert "header is missing" in problems(run)[0]


def test_the_compact_text_is_refused_by_name(saved):
    with pytest.raises(ProfileError, match="compact GC text"):
        load(saved(b"GC(T+0.731s) Total Time: 39.2ms, Max Pause: 15.5ms, Allocated: 3MB\n"))
