import re

import pytest
from pytest import approx

from tests.support import SAMPLES, one, problems, rows
from viewer.data import ProfileError, load

FILES = SAMPLES / "spidermonkey"
TIMER = FILES / "gctimer"
LEAKY = TIMER / "2011-06-leaky.dat"
PILOT = FILES / "testpilot"
DUMPS = FILES / "arena" / "js185-gcmeter-three-dumps.txt"
FIGURES = "SELECT count(*), count(DISTINCT track), round(sum(duration), 6), any_value(unit) FROM pauses"
SCAN = "SELECT list(value ORDER BY number) FROM counters WHERE name = 'valid GC things'"


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("gctimer/2011-06-leaky.dat", (11, 1, 2.0269, "seconds")),
        ("gctimer/2011-06-fixed.dat", (11, 1, 0.3401, "seconds")),
        ("gctimer/2011-02-js185-megacycles-leaky.dat", (11, 1, 1877.3, "megacycles")),
        ("gctimer/2011-03-then-2011-06-appended.dat", (6, 2, 0.0169, "seconds")),
        ("gctimer/2011-11-with-total-rows.dat", (20, 2, 0.3399, "seconds")),
        ("gctimer/2011-06-three-numbers-with-output.txt", (9, 1, 0.4582, "seconds")),
        ("testpilot/gcinfo.csv", (32, 1, 0.106258, "seconds")),
        ("testpilot/gcinfo.json", (32, 1, 0.106258, "seconds")),
    ],
)
def test_each_form_gives_its_pauses(name, figures):
    with load(FILES / name) as run:
        assert one(run, FIGURES) == figures
        assert problems(run) == []


def test_a_row_has_its_phases_reason_and_chunks():
    with load(LEAKY) as run:
        assert one(run, "SELECT start, reason, scope FROM pauses WHERE number = 2") == (0.458, "API", "whole runtime")
        assert dict(rows(run, "SELECT phase, duration FROM phases WHERE number = 2")) == approx(
            {"Mark": 0.0533, "Sweep": 0.0409, "Sweep/FinObj": 0.0153, "Sweep/FinStr": 0.0256}
        )
        assert one(run, "SELECT measure, size FROM heap WHERE number = 2") == ("reserved", 27 << 20)
        assert one(run, "SELECT sum(value) FROM counters WHERE name = 'chunks gained'") == 59


@pytest.mark.parametrize("name", ["2011-06-leaky.dat", "2011-02-js185-megacycles-leaky.dat"])
def test_the_shutdown_collection_is_marked_with_or_without_a_reason(name):
    with load(TIMER / name) as run:
        assert one(run, "SELECT number FROM private.pauses WHERE shutdown") == 11


def cells(table):
    return [[cell.strip() for cell in line.split(b",")] for line in table.splitlines()]


def joined(table, separator, cell=bytes):
    return b"".join(separator.join(map(cell, line)) + b"\n" for line in cells(table))


@pytest.mark.parametrize(
    "change",
    [
        lambda table: joined(table, b",").replace(b".0,", b","),
        lambda table: joined(table, b";").replace(b".", b","),
        lambda table: joined(table, b",", lambda cell: b'"%s"' % cell.replace(b".", b",")),
        lambda table: joined(table, b"\t").expandtabs(),
        lambda table: table.replace(b".", b","),
        lambda table: b"".join(b",".join(line[::-1]) + b"\n" for line in cells(table)),
        lambda table: b"My run, 2011\n\n" + table.replace(b"\n", b"\n12 34 56\n") + b"done\n",
        lambda table: (
            table.replace(b"Reason\n", b"Reason, Extra\n").replace(b"I\n", b"I, 7\n").replace(b"C\n", b"C, 7\n")
        ),
        lambda table: table.rstrip(),
    ],
    ids=["commas", "semicolons", "quotes", "spaces", "decimal commas", "moved", "output", "new column", "no line end"],
)
def test_a_table_saved_again_gives_the_same(saved, change):
    with load(saved(change(LEAKY.read_bytes()))) as run:
        assert one(run, FIGURES) == (11, 1, 2.0269, "seconds")
        assert one(run, "SELECT max(size) FROM heap") == 59 << 20
        assert problems(run) == []


def test_a_cut_row_is_left_out(saved):
    with load(saved(LEAKY.read_bytes()[:-3])) as run:
        assert one(run, "SELECT count(*) FROM pauses") == 10
        assert one(run, "SELECT place, message FROM problems") == (
            "line 12",
            "The file ends inside a row, which is left out.",
        )


def test_a_damaged_row_costs_only_itself(saved):
    with load(saved(LEAKY.read_bytes().replace(b"94.2", b"9x.2"))) as run:
        assert one(run, FIGURES) == (10, 1, 1.9327, "seconds")
        assert one(run, "SELECT place FROM problems") == "line 3"


def test_an_excerpt_opens_without_a_heap_size(saved):
    with load(saved(b"".join(LEAKY.read_bytes().splitlines(keepends=True)[3:6]))) as run:
        assert one(run, FIGURES) == (3, 1, 0.4271, "seconds")
        assert rows(run, "FROM heap") == []
        assert "header is missing" in problems(run)[0]


def test_rotated_parts_of_a_table_join(saved):
    lines = LEAKY.read_bytes().splitlines(keepends=True)
    with load(saved(b"".join(lines[5:]), "gc.dat"), saved(b"".join(lines[:5]), "gc.dat.1")) as run:
        assert one(run, FIGURES) == (11, 1, 2.0269, "seconds")
        assert problems(run) == []


def test_rows_are_checked_against_their_total(saved):
    table = re.sub(rb" +127, Glob.*\n", b"", (TIMER / "2011-11-with-total-rows.dat").read_bytes())
    with load(saved(table)) as run:
        assert "do not add up to this TOTAL" in problems(run)[0]


def test_three_numbers_that_are_no_times_are_refused(saved):
    with pytest.raises(ProfileError, match="no heap profile"):
        load(saved(b"0.100000 0.700000 0.200000\n0.300000 0.400000 0.300000\n"))


def test_test_pilot_records_count_once_and_are_lower_bounds():
    with load(PILOT) as run:
        assert one(run, "SELECT count(*), count(*) FILTER (scope = 'compartment') FROM pauses") == (32, 8)
        assert "lower bounds" in one(run, "SELECT note FROM private.tracks")


def test_test_pilot_columns_go_by_their_headings(saved):
    table = b"".join(b";".join(line[::-1]) + b"\n" for line in cells((PILOT / "gcinfo.csv").read_bytes()))
    with load(saved(table.replace(b".", b","))) as run:
        assert one(run, FIGURES) == (32, 1, 0.106258, "seconds")


def test_cut_json_keeps_its_whole_records(saved):
    upload = (PILOT / "gcinfo.json").read_bytes()
    with load(saved(upload[: upload.index(b"[5.267") + 9])) as run:
        assert one(run, FIGURES) == (3, 1, 0.002243, "seconds")
        assert "cut off" in problems(run)[0]


def test_arena_dumps_are_a_census_without_the_empty_last_one():
    with load(DUMPS) as run:
        query = "SELECT time, sum(objects), sum(size) FROM census GROUP BY time ORDER BY time"
        assert rows(run, query) == [(1, 2811, 240504), (2, 5194, 444216)]
        assert one(run, "SELECT size FROM census WHERE time = 2 AND type = 'object_2'") == 1603 * 88
        assert problems(run) == []


@pytest.mark.parametrize("path", [DUMPS, FILES / "arena" / "js185-conservative-roots.txt"])
def test_stack_scans_are_given_for_each_collection_even_where_printed_as_running_sums(path):
    with load(path) as run:
        assert one(run, SCAN) == [172, 172, 0]


def test_a_cut_dump_is_left_out(saved):
    dumps = DUMPS.read_bytes()
    with load(saved(dumps[: dumps.index(b"things: 1603") + 10])) as run:
        assert one(run, "SELECT sum(objects) FROM census") == 2811
        assert any("census is left out" in problem for problem in problems(run))
