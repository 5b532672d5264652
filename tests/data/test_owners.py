"""The breakdown of a heap graph by owner."""

import random

import pytest

from tests.heap_dump import REFERENCE, HeapDump
from tests.support import EXAMPLES, cell, names, rows
from viewer.data.analysis.graph.paths import PathStep, path_text
from viewer.data.analysis.live.focus import main_grouping
from viewer.data.analysis.selection import Selection, Subject
from viewer.data.loading.load import Options, load, open_run
from viewer.views.registry import VIEWS

LARGE = 200_000  # bytes; smaller bands of libraries and of several owners are merged
NODE = [EXAMPLES / f"node/server-{number}.heapsnapshot.xz" for number in (1, 3)]


def owners_of(run, type_name):
    return dict(rows(run, f"SELECT owner, objects FROM owners WHERE type = '{type_name}'"))


def items(dump, name, count=10):
    item = dump.new_class(name, data=REFERENCE)
    return [dump.new(item, data=dump.primitives(bytes(LARGE // count))) for _ in range(count)]


def reached(edges, start):
    seen, waiting = {start}, [start]
    while waiting:
        new = set(edges[waiting.pop()]) - seen
        seen |= new
        waiting += new
    return seen


@pytest.mark.parametrize("seed", range(12))
def test_owners_sum_to_the_heap_and_hold_only_what_they_reach(write, seed):
    generator, dump, count = random.Random(seed), HeapDump(), 40
    kinds = [dump.new_class(f"java/util/Kind{number}", a=REFERENCE, b=REFERENCE) for number in range(count)]
    ids = [dump.last_id + (number + 1) * dump.alignment for number in range(count)]
    edges = [generator.sample(range(count), generator.randrange(3)) for _ in range(count)]
    for kind, targets in zip(kinds, edges, strict=True):
        dump.new(kind, **{field: ids[target] for field, target in zip("ab", targets, strict=False)})
    statics = {name: generator.randrange(count) for name in "ABCD"}
    dump.new_class("app/Main", statics={name: ids[target] for name, target in statics.items()})
    with load(write("random.hprof", dump.content())) as run:
        by_type = "SELECT type, sum(size), sum(objects) FROM {} GROUP BY type ORDER BY type"
        assert rows(run, by_type.format("owners")) == rows(run, by_type.format("census"))
        for number in range(count):
            holding = [f"Main.{name}" for name, start in statics.items() if number in reached(edges, start)]
            possible = [*holding, "(several owners)"] if len(holding) > 1 else holding or ["(unreachable)"]
            [owner] = owners_of(run, f"java.util.Kind{number}")
            assert owner in possible


def test_what_two_hold_is_a_band_that_names_both(write):
    dump = HeapDump()
    both, alone = items(dump, "app/Both"), items(dump, "app/Alone")
    dump.new_class("app/Index", statics={"BY_ID": dump.array(*both, *alone), "BY_NAME": dump.array(*both)})
    with load(write("a.hprof", dump.content())) as run:
        assert owners_of(run, "app.Both") == {"Index.BY_ID and Index.BY_NAME": 10}
        assert owners_of(run, "app.Alone") == {"Index.BY_ID": 10}


def test_the_last_field_that_own_code_has_once_is_the_owner(write):
    dump = HeapDump()
    watchers = dump.array(*items(dump, "app/Watcher"))
    listed = dump.new(dump.new_class("java/util/ArrayList", elementData=REFERENCE), elementData=watchers)
    bus = dump.new(dump.new_class("com/google/Bus", all=REFERENCE), all=listed)
    service = dump.new(dump.new_class("app/Service", bus=REFERENCE), bus=bus)
    dump.new_class("app/Main", statics={"SERVICE": service})
    path = write("a.hprof", dump.content())
    with load(path) as run:
        assert owners_of(run, "app.Watcher") == {"Service.bus": 10}
    with open_run([str(path)], Options(own=["+com.google"])) as run:
        assert owners_of(run, "app.Watcher") == {"Bus.all": 10}


@pytest.mark.parametrize(("pages", "owner"), [(1, "Page.rows"), (2, "Engine.TABLES")])
def test_a_field_of_a_library_owns_only_if_there_is_one_of_it(write, pages, owner):
    dump = HeapDump()
    page, list_class = dump.new_class("org/h2/Page", rows=REFERENCE), dump.new_class("java/util/Vector", all=REFERENCE)
    lists = dump.new(list_class, all=dump.array(*items(dump, "app/Row"))), 0
    tables = dump.array(*(dump.new(page, rows=each) for each in lists[:pages]))
    dump.new_class("org/h2/Engine", statics={"TABLES": tables})
    with load(write("a.hprof", dump.content())) as run:
        assert owners_of(run, "app.Row") == {owner: 10}


@pytest.mark.parametrize(("field", "owner"), [("steps", "History.steps"), ("elementData", "Main.HISTORY")])
def test_an_own_array_is_an_owner_and_an_inherited_table_is_none(write, field, owner):
    dump = HeapDump()
    history = dump.new_class("app/History", **{field: REFERENCE})
    dump.new_class("app/Main", statics={"HISTORY": dump.new(history, **{field: dump.array(*items(dump, "app/Step"))})})
    with load(write("a.hprof", dump.content())) as run:
        assert owners_of(run, "app.Step") == {owner: 10}


def test_a_list_that_is_linked_both_ways_is_one_band(write):
    dump, count = HeapDump(), 20
    link = dump.new_class("app/Link", before=REFERENCE, after=REFERENCE, data=REFERENCE)
    data = [dump.primitives(bytes(LARGE // count)) for _ in range(count)]
    ids = [0, *(dump.last_id + (number + 1) * dump.alignment for number in range(count)), 0]
    for number in range(count):
        dump.new(link, before=ids[number], after=ids[number + 2], data=data[number])
    dump.new_class("app/Chain", statics={"HEAD": ids[1], "TAIL": ids[-2]})
    with load(write("a.hprof", dump.content())) as run:
        assert owners_of(run, "app.Link") == {"Chain.HEAD and Chain.TAIL": count}


def test_a_local_owns_only_what_no_field_holds(write):
    dump = HeapDump()
    kept, rows_read = dump.array(*items(dump, "app/Kept")), dump.array(*items(dump, "app/Row"))
    main, library = dump.new_class("app/Main", statics={"KEPT": kept}), dump.new_class("java/util/Arrays")
    dump.thread("main", (library, "copyOf", 1, rows_read, kept), (main, "load", 2))
    with load(write("a.hprof", dump.content())) as run:
        assert owners_of(run, "app.Kept") == {"Main.KEPT": 10}
        assert owners_of(run, "app.Row") == {"a local in Main.load": 10}


def test_a_graph_opens_by_owner_and_an_owner_shows_its_types():
    with load(*NODE) as run:
        groups = main_grouping(run)
        assert groups.names[groups.peaks.argmax()] == "SessionStore.sessions"
        assert groups.census.totals.tolist() == [
            size for (size,) in rows(run, "SELECT sum(size) FROM census GROUP BY sample ORDER BY sample")
        ]
        assert cell(VIEWS["types"].content(run, Selection()).table, "Session", "Main owner") == "SessionStore.sessions"
        selection = Selection().choose(Subject("owner", "SessionStore.sessions"))
        held = VIEWS["types"].content(run, selection)
        assert held.subtitle == "held by SessionStore.sessions"
        assert "Session" in names(held.table)
        assert "RouteTable" not in names(held.table)
        assert VIEWS["holders"].content(run, selection).subtitle.partition(" · ")[0] == "of Session"


def test_compare_names_the_owner(heapglass):
    assert "(most in SessionStore.sessions)" in heapglass("compare", *NODE)[1]


def test_an_abridged_path_keeps_its_start_and_its_own_steps():
    kinds = ["Root", "A", "B", "Mine", "C", "D", "E", "F", "Item"]
    steps = [PathStep("[]", kind, kind, is_specific=True, is_own=kind == "Mine") for kind in kinds]
    assert path_text(steps, 5) == "Root → … → Mine → C → … → Item"
