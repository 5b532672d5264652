import gzip
import shutil

import numpy as np
import pytest

from tests.support import FIXED, GHC, LEAK, SAMPLES, heap_profile, one, problems, rows
from viewer.data import load

SUFFIXES = ("eventlog", "hp", "prof", "gclog")
CURVE = "SELECT any_value(time), sum(size) FROM census WHERE series = {} GROUP BY sample ORDER BY sample"


def gather(folder, **origins):
    for suffix, origin in origins.items():
        shutil.copy(origin / f"tally.{suffix}", folder)
    return folder


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_any_one_file_opens_the_run_and_nothing_counts_twice(suffix):
    with load(LEAK / f"tally.{suffix}") as run:
        assert one(run, "SELECT count(*) FROM sources") == 4
        assert one(run, "SELECT count(*), round(sum(duration), 2) FROM pauses") == (1543, 6.07)
        assert one(run, "SELECT count(*), any_value(clock) FROM series") == (1, "wall")
        assert one(run, "SELECT count(*), sum(bytes) FROM tree") == (25, 947_675_568)
        assert one(run, "SELECT count(*) FROM tracks") == 1
        assert rows(run, "SELECT DISTINCT name FROM census WHERE node IS NULL") == [("SYSTEM",)]
        assert problems(run) == []


@pytest.mark.parametrize(
    ("opened", "kept"),
    [("hp", ["ghc-hp"]), ("eventlog", ["ghc-eventlog", "ghc-prof"]), ("prof", ["ghc-eventlog", "ghc-prof"])],
)
def test_a_stale_file_is_left_out_with_a_notice(tmp_path, opened, kept):
    with load(gather(tmp_path, hp=LEAK, prof=FIXED, eventlog=FIXED) / f"tally.{opened}") as run:
        assert [name for (name,) in rows(run, "SELECT format FROM sources ORDER BY 1")] == kept
        assert len(problems(run)) == 3 - len(kept)
        assert all("another execution" in problem for problem in problems(run))
        assert (one(run, "SELECT max(size) FROM census") > 1e7) == (opened == "hp")


def test_a_label_cut_short_gets_its_whole_stack_from_the_report():
    with load(SAMPLES / "ghc/9.0.2/phases-hc.hp") as run:
        cut = rows(run, "SELECT DISTINCT label, description FROM census WHERE label LIKE '%...'")
    assert cut
    assert all(whole.startswith(label.partition(")")[2][:-3]) and "..." not in whole for label, whole in cut)


def test_with_only_a_log_the_censuses_find_their_collections(tmp_path, demo):
    with load(gather(tmp_path, hp=LEAK, gclog=LEAK) / "tally.hp") as run:
        assert one(run, "SELECT clock, estimated FROM series") == ("wall", True)
        query = "SELECT number FROM pauses WHERE census ORDER BY 1"
        assert len(set(rows(run, query)) & set(rows(demo, query))) >= 31


def test_a_second_execution_brings_only_its_census_aligned_by_size(demo):
    (first,), (second,) = rows(demo, "SELECT series FROM series ORDER BY estimated")
    base, other = (np.array(rows(demo, CURVE.format(series)), float) for series in (first, second))
    assert one(demo, f"SELECT breakdown, estimated, clock FROM series WHERE series = {second}") == (
        "type",
        True,
        "wall",
    )
    assert (np.diff(other[:, 0]) > 0).all()
    assert np.abs(np.interp(other[:, 0], *base.T) - other[:, 1]).max() < 0.03 * base[:, 1].max()
    assert one(demo, "SELECT sum(ticks) FROM tree") == 669


def test_a_second_execution_of_another_shape_stays_on_its_own_clock():
    with load(LEAK / "tally.eventlog", FIXED / "tally-json.hp") as run:
        assert one(run, "SELECT clock FROM series WHERE breakdown = 'type'") == "mutator"
        assert "does not match" in one(run, "FROM notes")


def test_the_hp_has_the_times_that_a_biography_filter_takes_from_the_eventlog():
    with load(GHC / "phases-hc-drag.eventlog") as run:
        assert one(run, "SELECT count(DISTINCT time), max(time) - min(time) > 1 FROM census") == (20, True)
    with load(GHC / "phases-hc-drag.eventlog", siblings=False) as run:
        assert one(run, "SELECT clock FROM series") == "count"


def test_a_damaged_sibling_or_a_compressed_copy_does_no_harm(tmp_path):
    gather(tmp_path, hp=LEAK)
    (tmp_path / "tally.prof").touch()
    (tmp_path / "tally.eventlog").write_bytes(b"hdrbhetb junk")
    (copy := tmp_path / "tally.hp.gz").write_bytes(gzip.compress((LEAK / "tally.hp").read_bytes()))
    with load(copy) as run:
        assert one(run, "SELECT count(DISTINCT (series, sample)) FROM census") == 33
        assert len(problems(run)) == 2


def test_a_folder_opens_its_run_with_the_second_census():
    with load(FIXED) as run:
        assert rows(run, "SELECT breakdown FROM series ORDER BY estimated") == [("cost-centre stack",), ("type",)]
        assert problems(run) == []


def test_a_retainer_census_that_a_filter_left_empty_still_counts_for_its_prof(write):
    write("a.prof", "Retainer Profiling: 0, at 0.1 seconds\n" * 3 + "\nSET 1 = {<Main.f>}\n")
    with load(write("a.hp", heap_profile([{"(1)f": 8}, {"(1)f": 16}, {}], "-hr -hcg"))) as run:
        assert (one(run, "SELECT count(*) FROM sources"), problems(run)) == (2, [])
