import pytest

from tests.support import SAMPLES, one, problems, rows
from viewer.data import load

FLAT = """\
*** profiling memory-words ***

flat profile:
 90.0       9.00     9.00  1280003     0.01     0.01 <function `cord.snoc/2' mode 0 (specialized [#7])> [3]
 10.0      10.00     1.00        1  1000.00  7000.00 <predicate `shop.fill/3' mode 1> [2]
  0.0      10.00     0.00        0     0.00     0.00 <predicate `main/2' mode 0> [1]

alphabetic listing:
"""
GRAPH = (SAMPLES / "mercury/tiny.mprof-c-m.txt").read_text()
SNAPSHOTS = (SAMPLES / "mercury/tiny.mprof-s.txt").read_text()
BRIEF_BY_TYPE = """\
------ [1]  ------
   cells            words         cumul  type / procedure (location)
      30              100                total
      20/ 66.7%        80/ 80.0%  80.0%  shop.item/0
      10/ 33.3%        20/ 20.0% 100.0%  list.list/1
"""
COSTS = "SELECT name, entries, words, total_words FROM private.costs JOIN procedures USING (procedure) ORDER BY 1"


@pytest.mark.parametrize("text", [GRAPH, GRAPH.replace(" (specialized", "\n(specialized")], ids=["as is", "wrapped"])
def test_a_call_graph_gives_costs_calls_and_a_tree(saved, text):
    with load(saved(text)) as run:
        assert rows(run, COSTS) == [
            ("cord.snoc/2", 1_280_003, 9000, 9000),
            ("main/2", 0, 0, 10_000),
            ("shop.fill/3", 1, 1000, 7000),
        ]
        assert one(run, "SELECT count(*), sum(calls) FROM calls") == (4, 1_280_004)
        assert rows(run, "SELECT words FROM tree WHERE name = 'cord.snoc/2' ORDER BY 1") == [(3000,), (6000,)]
        assert problems(run) == []


def test_a_report_of_time_is_in_seconds(saved):
    with load(saved(GRAPH.replace("memory-words", "user-time"))) as run:
        assert one(run, "SELECT sum(seconds), sum(words) FROM tree") == (10, None)


def test_reports_of_two_measures_join(saved):
    cells = FLAT.replace("memory-words", "memory-cells")
    with load(saved(cells, "cells.txt"), saved(GRAPH, "words.txt")) as run:
        assert one(run, "SELECT sum(words), sum(cells) FROM tree") == (10_000, 10_000)
        assert problems(run) == []


def test_a_report_cut_before_its_flat_profile_keeps_the_graph(saved):
    with load(saved(GRAPH[: GRAPH.index("flat profile")])) as run:
        assert one(run, "SELECT sum(words) FROM tree") == 10_000
        assert "cut off" in problems(run)[0]


@pytest.mark.parametrize(("old", "new"), [("9.00  1280003", "8.00  1280003"), ("   2/3           <f", "   5/3  <f")])
def test_rows_are_checked_against_the_totals(saved, old, new):
    with load(saved(GRAPH.replace(old, new))) as run:
        assert "disagree" in problems(run)[0]


def test_snapshots_have_a_band_for_each_site_and_for_the_rest(saved):
    with load(saved(SNAPSHOTS)) as run:
        assert rows(run, "SELECT name, type, src, size, objects FROM census ORDER BY size DESC, name") == [
            ("shop.item/0 in shop.fill/3", "shop.item/0", "shop.m:12", 2000, 500),
            ("cord.cord/1 in cord.snoc/2", "cord.cord/1", "cord.m:40", 1000, 250),
            ("list.list/1 in shop.fill/3", "list.list/1", "shop.m:14", 1000, 250),
            ("(not listed)", None, None, 1, 1),
        ]
        assert one(run, "SELECT DISTINCT sample_label FROM census") == "stock [full]"
        assert problems(run) == []


def test_brief_snapshots_by_type(saved):
    with load(saved(BRIEF_BY_TYPE)) as run:
        assert one(run, "SELECT breakdown FROM series") == "type"
        assert rows(run, "SELECT type, procedure, size FROM census ORDER BY size") == [
            ("list.list/1", None, 20),
            ("shop.item/0", None, 80),
        ]


def test_cut_snapshots_keep_their_total(saved):
    with load(saved(SNAPSHOTS[: SNAPSHOTS.index("snoc")])) as run:
        assert one(run, "SELECT size FROM census WHERE name = '(not listed)'") == 1001
        assert "cut off" in problems(run)[0]
