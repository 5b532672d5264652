import json

import pytest

from tests.support import GHC, LEAK, SAMPLES, one, problems, report, rows
from viewer.data import ProfileError, load

SUMS = "SELECT count(*), sum(ticks), sum(bytes) FROM tree"
HEADER = """\tTue Jun  1 12:00 1998 Time and Allocation Profiling Report  (Final)

\t   phases +RTS -p -RTS

\ttotal time  =        8.00 secs   (400 ticks @ 20 ms)
\ttotal alloc = 1,000 bytes  (excludes profiling overheads)

"""


def test_exact_costs_add_up_to_the_header():
    with load(LEAK / "tally.prof", siblings=False) as run:
        assert one(run, SUMS) == (25, 669, 947_675_568)
        stored = one(
            run, "SELECT c.src, c.seconds, p.name FROM tree c JOIN tree p ON c.parent = p.id WHERE c.name = 'bump'"
        )
        assert stored == ("Tally.hs:(24,1)-(25,75)", pytest.approx(0.291), "record")


def test_percentages_give_estimates():
    with load(GHC / "phases-hc.prof", siblings=False) as run:
        assert one(run, "SELECT bool_and(estimated), sum(ticks) FROM tree") == (True, None)


@pytest.mark.parametrize(
    "name", ["9.10.3/names.prof", "8.2.2/names-json.prof", "9.0.2/names-json.prof", "9.10.3/names-json.prof"]
)
def test_odd_names_and_paths_arrive_whole(name):
    with load(SAMPLES / "ghc" / name, siblings=False) as run:
        stored = dict(rows(run, "SELECT name, src FROM tree"))
    assert {"\\\\\\", "</>", 'say"hi"', "合計", "12345", "a/b,c"} <= stored.keys()
    assert stored["</>"] == "odd dir/Names.hs:16:1-43"


def test_a_stack_number_fused_with_its_entries():
    with load(SAMPLES / "ghc/8.2.2/spin.prof") as run:
        assert one(run, "SELECT entries, src FROM tree WHERE name = 'turn'") == (10_000_000_123, "Spin.hs:5:32-51")


def test_inner_and_caf_counts_of_the_1990s_are_counts(write):
    table = """COST CENTRE      MODULE      GROUP           scc  %time %alloc    inner  cafs dicts

main             Main        Main              1   25.0   10.0       65     2     0
grow             Main        Main             65   75.0   90.0        0     0     0
"""
    with load(write("old.prof", HEADER + table)) as run:
        stored = rows(run, "SELECT name, entries, inner_entries, caf_entries, seconds, bytes FROM tree ORDER BY id")
    assert stored == [("main", 1, 65, 2, 2, 100), ("grow", 65, 0, 0, 6, 900)]


def test_a_row_after_a_jump_in_depth_hangs_under_the_nearest_shallower_one(write):
    with load(write("a.prof", report([(0, "MAIN", 0), (3, "a", 1), (1, "b", 2), (2, "c", 3)]))) as run:
        assert rows(run, "SELECT parent FROM tree ORDER BY id") == [(None,), (0,), (0,), (2,)]


def test_the_tail_of_an_older_report_is_not_counted():
    with load(SAMPLES / "reports/leftover-tail.prof") as run:
        assert one(run, SUMS) == (17, 1069, 568_121_168)
        assert problems(run) == ["The end of another report follows this one, and is ignored."]


@pytest.mark.parametrize("path", [LEAK / "tally.prof", GHC / "phases-hc.prof"], ids=["-P", "-p"])
def test_a_report_cut_between_rows_says_so(write, path):
    with load(write("cut.prof", b"".join(path.read_bytes().splitlines(keepends=True)[:-7]))) as run:
        assert len(problems(run)) == 1


def test_raw_windows_paths_are_no_escapes():
    with load(SAMPLES / "reports/windows-paths-json.prof") as run:
        assert one(run, "SELECT src FROM tree WHERE name = 'labelCrate'") == "src\\new\\reports\\Totals.hs:36:1-50"


def test_json_that_another_tool_laid_out_again(write):
    original = GHC / "names-json.prof"
    again = write("a.prof", json.dumps(json.loads(original.read_bytes()), indent=1, sort_keys=True))
    with load(original, siblings=False) as before, load(again) as after:
        assert rows(after, "FROM tree ORDER BY id") == rows(before, "FROM tree ORDER BY id")


def chain(depth):
    node = '{"id": 1, "entries": 1, "alloc": 8, "ticks": 1, "children": ['
    centre = '{"id": 1, "label": "go", "module": "M", "src_loc": "M.hs:1:1", "is_caf": false}'
    return f'{{"cost_centres": [{centre}], "profile": {node * depth}{"]}" * depth}}}'


def test_a_tree_twenty_thousand_deep_opens_and_one_past_the_limit_is_refused(write):
    with load(write("deep.prof", chain(20_000))) as run:
        assert one(run, SUMS) == (20_000, 20_000, 160_000)
    with pytest.raises(ProfileError, match="deeper than the limit of 100,000"):
        load(write("deeper.prof", chain(100_001)))
