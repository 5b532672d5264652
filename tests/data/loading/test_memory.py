"""The memory limit, what spills to disk, and tables whose rows come back in another order."""

import json
import weakref
from contextlib import closing

import duckdb
import numpy as np
import pytest

from tests.golden.snapshot import exported_rows
from tests.support import GHC, LEAK, one, rows
from viewer.data import load
from viewer.data.model import column_buffer
from viewer.data.model.store import Store


@pytest.mark.parametrize(("limit", "for_duckdb"), [("10GiB", "2.0 GiB"), ("1MB", "95.3 MiB")])
def test_the_memory_limit_reaches_the_database(heapglass, limit, for_duckdb):
    query = "SELECT current_setting('memory_limit') AS setting"
    assert heapglass("sql", query, LEAK / "tally.hp", "--memory-limit", limit)[1].splitlines()[1] == for_duckdb


def test_a_query_past_the_limit_spills_inside_the_runs_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with load(LEAK / "tally.hp", memory_limit=1_000_000) as run:
        run.sql("CREATE TEMP TABLE large AS SELECT hash(range) AS a, hash(-range) AS b FROM range(10_000_000)")
        assert one(run, "SELECT count(*) FROM large") == 10_000_000
        assert sum(path.stat().st_size for path in tmp_path.glob("*/spill/*")) > 10_000_000
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("path", [GHC / "workers.eventlog", LEAK / "tally.gclog"], ids=lambda path: path.name)
def test_collections_that_wait_on_disk_are_read_alike(path, monkeypatch):
    def tables():
        with load(path, siblings=False) as run:
            return rows(run, "FROM pauses ORDER BY ALL"), rows(run, "FROM heap ORDER BY ALL")

    in_memory = tables()
    monkeypatch.setattr(column_buffer, "_BYTES_IN_MEMORY", 64)
    monkeypatch.setattr(column_buffer, "_ROWS_AT_ONCE", 50)
    assert len(in_memory[0]) > 50
    assert tables() == in_memory


def test_no_figure_relies_on_the_order_in_which_rows_were_written(heapglass, monkeypatch):
    def figures():
        views = [exported_rows(str(LEAK / "tally.eventlog"), view) for view in ("heap", "tree", "pauses", "memory")]
        return json.loads(heapglass("summary", "--json", LEAK / "tally.eventlog")[1])["figures"], views

    def add_backwards(store, table, **columns):
        is_column = list | tuple | range | np.ndarray
        add(store, table, **{name: v[::-1] if isinstance(v, is_column) else v for name, v in columns.items()})

    in_order, add = figures(), Store.add
    monkeypatch.setattr(Store, "add", add_backwards)
    assert figures() == in_order


def test_a_batch_is_freed_once_it_is_written_and_not_only_at_the_end(tmp_path):
    with closing(Store(tmp_path, duckdb.connect())) as store:
        starts = np.arange(5000.0)
        batch = weakref.ref(starts)
        store.add("pauses", track=0, start=starts)
        del starts
        assert store.rows("SELECT count(*) FROM private.pauses") == [(5000,)]
        assert batch() is None
