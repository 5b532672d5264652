"""Holders, Dominators, the flame graph of a snapshot, and what a heap graph adds to the type table."""

from dataclasses import replace

import numpy as np
import pytest

from tests.heap_dump import REFERENCE, HeapDump
from tests.support import EXAMPLES, GHC, SAMPLES, cell, names, records, rows
from viewer.data import load
from viewer.data.analysis.graph.snapshots import snapshot_series
from viewer.data.analysis.selection import Moment, Selection, Subject
from viewer.data.importers.v8.snapshot.importer import FORMAT
from viewer.data.model.holding_paths import ELEMENT, HoldingPath, Step
from viewer.views.registry import VIEWS

SNAPSHOTS = SAMPLES / "v8/snapshots"


@pytest.fixture(scope="module")
def leak():
    with load(EXAMPLES / "node") as run:
        yield run


def of_type(name, **more):
    return Selection(subjects=(Subject("type", name),), **more)


def table_of(run, view, selection=None):
    return VIEWS[view].content(run, selection or Selection()).exported()


def exported(table, key):
    column = next(column for column in table.columns if column.key == key)
    return [column.values[row] for row in table.rows()]


def test_the_type_table_has_objects_retained_size_and_what_is_new(leak):
    table = table_of(leak, "types")
    assert [cell(table, "Session", title) for title in ("Objects", "New")] == [4500, 1500]
    assert cell(table, "RouteTable", "New") == 0
    assert cell(table, "Session", "Retained") > 4500 * 2000 > cell(table, "Session", "Peak live")


@pytest.mark.parametrize(("payload", "first"), [(1000, "Box"), (2000, "Item")])
def test_a_thin_wrapper_of_a_library_does_not_lead_the_types(write, payload, first):
    dump = HeapDump()
    item = dump.new(dump.new_class("app/Item", data=REFERENCE), data=dump.primitives(bytes(payload)))
    box = dump.new(dump.new_class("com/google/Box", item=REFERENCE), item=item)
    dump.new_class("app/Main", statics={"BOX": box})
    with load(write("a.hprof", dump.content())) as run:
        ranked = [name.rpartition(".")[2] for name in exported(table_of(run, "types"), "name")]
    assert next(name for name in ranked if name in ("Box", "Item")) == first


def test_holders_merge_paths_and_add_up_to_the_retained_size(leak):
    for name, objects, retained in rows(leak, "SELECT name, objects, retained FROM retained_types WHERE sample = 2"):
        table = table_of(leak, "holders", of_type(name))
        tops = table.outline.children(-1)
        assert [table.column(key).numbers[tops].sum() for key in ("objects", "retained")] == [objects, retained]
    table = table_of(leak, "holders", of_type("Array"))
    assert names(table) == ["global", ".app", ".store", ".sessions", "Session", ".cart", ".table", ".routes"]
    assert exported(table, "path")[5] == "global.app.store.sessions → Map → Session.cart → Array"


def test_the_views_follow_the_moment_and_the_search(leak):
    [(track, time)] = rows(leak, "SELECT track, min(time) FROM census JOIN series USING (series) GROUP BY ALL")
    first = of_type("Session", moment=Moment(track, time))
    assert cell(table_of(leak, "holders", first), "Session", "Objects") == 1500
    assert "Session × 1,500" in names(table_of(leak, "dominators", first))
    assert table_of(leak, "types", first).column("new_objects") is None
    assert names(table_of(leak, "holders", of_type("Array", search="routes")))[-2:] == [".table", ".routes"]
    assert names(table_of(leak, "dominators", Selection(search="RouteTable"))) == ["global", "Server", "RouteTable"]


def test_a_linked_list_is_one_step():
    with load(SNAPSHOTS / "owners.heapsnapshot") as run:
        table = table_of(run, "holders", of_type("Link"))
        assert (names(table), table.detail(2)) == (["global", ".app", ".chain"], "Link × 50 in a chain")


@pytest.mark.parametrize("view", ["dominators", "retained"])
def test_a_row_retains_at_least_what_its_children_do(leak, view):
    table = table_of(leak, view)
    parents, retained = (
        np.array([int(row or -1) for row in exported(table, "parent")]),
        np.array(exported(table, "retained")),
    )
    under = np.bincount(parents + 1, retained, len(parents) + 1)
    assert under[0] == snapshot_series(leak)[0][-1].heap_size
    assert (under[1:] <= retained).all()
    assert "Session × 4,500" in exported(table, "name")


def test_dominators_open_down_to_single_objects_and_drill_into_a_type(leak):
    table = table_of(leak, "dominators", of_type("Session"))
    assert table.columns[0].values[table.selected] == "Session × 4,500"
    assert len({table.detail(row) for row in table.outline.children(table.selected)}) == 4500
    drilled = table_of(leak, "dominators", Selection(drill=(Subject("type", "RouteTable"),)))
    assert names(drilled) == ["RouteTable", "Array"]


def test_holders_export_like_any_view(heapglass, tmp_path):
    heapglass("export", EXAMPLES / "node", "--view", "holders", "--type", "Session", "-o", tmp_path / "a.csv")
    last = records(tmp_path / "a.csv")[-1]
    assert (last["Path"], last["Objects"]) == ("global.app.store.sessions → Map → Session", "4500")


def test_sampled_chains_are_merged_and_never_scaled_to_bytes(monkeypatch):
    def read(_source, recording):
        root, entry = [Step("", "Thread"), Step(".open", "Table")], Step(".next", "Entry")
        chains = [[*root, *[entry] * length, Step(".value", "Cart")] for length in (1, 2, 9)]
        recording.holding_paths += map(HoldingPath, [*chains, [*root, Step(ELEMENT, "Key")]])

    monkeypatch.setattr("viewer.data.loading.files.detect", lambda _: replace(FORMAT, read=read))
    with load(SNAPSHOTS / "owners.js") as run:
        table = table_of(run, "holders")
        assert dict(zip(names(table), exported(table, "objects"), strict=True)) == {
            "Thread": 4, ".open": 4, ".next": 3, ".value": 3, "Key": 1
        }  # fmt: skip
        assert [column.key for column in table.columns if column.unit == "bytes"] == []
        assert names(table_of(run, "holders", of_type("Key"))) == ["Thread", ".open", "Key"]


def test_retainer_sets_are_holders_too():
    with load(GHC / "phases-hr.hp") as run:
        peak = "sample = (SELECT sample FROM census GROUP BY sample ORDER BY sum(size) DESC LIMIT 1)"
        sizes, table = dict(rows(run, f"SELECT name, size FROM census WHERE {peak}")), table_of(run, "holders")
        assert cell(table, "SYSTEM", "Held") == sum(size for name, size in sizes.items() if "SYSTEM" in name)
        assert cell(table, "with main", "Held") == sizes["SYSTEM,main"]
    with load(GHC / "phases-hy.hp") as run:
        assert not VIEWS["holders"].offered(run, Selection())
