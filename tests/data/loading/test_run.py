"""The public surface, which later releases must keep."""

import duckdb
import pytest

import viewer.data
from tests.support import EXAMPLES, LEAK, SAMPLES, one, rows
from viewer.data import load
from viewer.data.loading.load import Options, open_run

CONTRACT = {
    "sources": "path format",
    "problems": "path place message",
    "tracks": "track name clock",
    "totals": "track name value",
    "procedures": "procedure name label module src",
    "tree": "id parent procedure name module src entries ticks seconds bytes words cells estimated",
    "calls": "caller callee calls",
    "procedure_allocations": "procedure name cells words",
    "type_allocations": "name cells words",
    "periods": "period label start stop cells words gc_count gc_seconds",
    "period_allocations": "period procedure type name cells words",
    "series": "series track path breakdown filter clock estimated",
    "census": "series sample time sample_label band name label node procedure type src size objects unit",
    "heap": "track time number measure size unit",
    "pauses": "track number collection start duration unit kind generation reason census nested aborted "
    "live copied size_unit",
    "phases": "track number phase duration",
    "counters": "track number time name value unit",
    "markers": "track time text",
}


def test_every_view_exists_with_its_columns_even_when_empty():
    assert viewer.data.__all__ == ["ProfileError", "Run", "load"]
    with load(SAMPLES / "reports/no-samples.hp") as run:
        for view, columns in CONTRACT.items():
            assert set(columns.split()) <= set(run.sql(f"FROM {view}").columns)


def test_a_run_is_read_only_and_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with load(LEAK / "tally.hp") as run:
        assert len(list(tmp_path.iterdir())) == 1
        assert one(run, "SELECT current_setting('autoinstall_known_extensions')") is False
        with pytest.raises(duckdb.Error, match="read-only"):
            run.sql("DELETE FROM private.pauses")
    assert list(tmp_path.iterdir()) == []


def test_an_interrupted_import_leaves_nothing_behind(tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(KeyboardInterrupt):
        open_run([str(LEAK / "tally.eventlog")], Options(), interrupt)
    assert list(tmp_path.iterdir()) == []


def test_progress_rises_to_one():
    shares = []
    open_run([str(LEAK / "tally.eventlog")], Options(), shares.append).close()
    assert shares == sorted(shares)
    assert len(shares) > 4
    assert shares[-1] == 1


def test_an_unfinished_end_is_no_problem_while_following():
    with open_run([str(SAMPLES / "ghc/killed/workers.hp")], Options(following=True)) as run:
        assert rows(run, "FROM problems") == []


def test_a_word_size_turns_cells_into_bytes_and_says_so():
    query = "SELECT sum(size), any_value(unit), (SELECT sum(live) FROM pauses) FROM census"
    with load(EXAMPLES / "xsb/leak.log") as cells, load(EXAMPLES / "xsb/leak.log", word_size=8) as assumed:
        size, unit, live = one(cells, query)
        assert unit == "cells"
        assert one(assumed, query) == (8 * size, "bytes", 8 * live)
        assert one(assumed, "SELECT count(*) FROM notes WHERE text LIKE '%assume a word of 8 bytes%'") == 1


def test_a_clock_rate_turns_megacycles_into_seconds():
    path = SAMPLES / "spidermonkey/gctimer/2011-02-js185-megacycles-leaky.dat"
    query = "SELECT sum(duration), max(start), (SELECT sum(duration) FROM phases) FROM pauses"
    with load(path) as cycles, load(path, clock_mhz=2000) as assumed:
        assert one(assumed, query) == pytest.approx([value / 2000 for value in one(cycles, query)])
        assert one(assumed, "SELECT DISTINCT unit FROM pauses") == "seconds"
