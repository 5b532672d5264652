"""Cost by line. Go's figures are those of `go tool pprof -list`."""

import json

import numpy as np
import pytest

from tests.support import EXAMPLES, SAMPLES, findings_of, one, rows
from viewer.data import load
from viewer.data.analysis.database import columns
from viewer.data.analysis.live.census import census, series_tracks
from viewer.data.analysis.selection import Folding, Selection
from viewer.data.analysis.stacks.code import procedures
from viewer.data.analysis.stacks.folding import folded
from viewer.data.analysis.stacks.lines import place_of_bands, place_of_frames
from viewer.views.registry import VIEWS

LINES = SAMPLES / "go/lines"


@pytest.fixture(scope="module")
def service():
    with load(LINES / "slice.tar.xz") as run:
        yield run


def procedure_named(run, name):
    return list(procedures(run).name).index(name)


def source_of(run, name, **selected):
    subject = procedures(run).subject(procedure_named(run, name))
    return VIEWS["source"].content(run, Selection(subjects=(subject,), **selected))


def figures(content, line):
    """A line's self and total in the shown measure; a blank is 0."""
    shown = [column for column in content.table.columns if column.shown and not column.is_text]
    return [np.nan_to_num(column.numbers[line - 1]) for column in shown]


def test_a_call_has_its_cost_on_its_own_line(service):
    content = source_of(service, "main.readBody")
    assert content.subtitle.endswith("main.go:51")
    assert content.table.selected == 50
    assert figures(content, 50) == [0, 0]
    assert figures(content, 51) == [0, 72_704_874]
    assert figures(content, 61) == [566_314, 566_314]


def test_the_columns_follow_the_measure(service):
    content = source_of(service, "main.audit", measure="allocated")
    assert content.subtitle.endswith("main.go:68")
    assert [figures(content, line) for line in (68, 69, 79)] == [[1_573_032] * 2, [524_300] * 2, [0, 2_097_332]]


def test_own_code_has_the_cost_of_a_library_on_the_line_that_calls_it(service):
    content = source_of(folded(service, Folding(library=True)), "main.readBody")
    assert figures(content, 51) == [72_704_874, 72_704_874]
    assert figures(content, 76) == [0, 72_704_874]


def test_a_drill_leaves_only_the_lines_of_its_stacks(service):
    subject = procedures(service).subject(procedure_named(service, "main.remember"))
    content = VIEWS["source"].content(service, Selection(drill=(subject,), measure="allocated"))
    assert [figures(content, line)[1] for line in (76, 77)] == [0, 1_664_830]


def test_sql_lists_the_lines_of_a_procedure_that_is_still_one_row(service):
    query = "SELECT line, self, total FROM line_costs WHERE name = 'main.handleOrder' AND measure = 'live' ORDER BY 1"
    assert rows(service, query) == [(76, 0, 72_704_874), (77, 0, 566_314), (81, 0, 12_780_543)]
    assert one(service, "SELECT count(*) FROM tree WHERE name = 'main.handleOrder'") == 1
    by_line = one(service, "SELECT sum(self) FROM line_costs WHERE measure = 'allocated'")
    assert by_line == one(service, "SELECT sum(size) FROM allocations")


def test_a_line_that_recurs_counts_once(write):
    tree = """n1: 100 (heap allocation functions) malloc
 n1: 100 0x1: walk (tree.c:3)
  n1: 100 0x2: walk (tree.c:4)
   n1: 100 0x2: walk (tree.c:4)
    n0: 100 0x3: main (tree.c:9)
"""
    head = "desc: (none)\ncmd: ./tree\ntime_unit: i\n#-----------\nsnapshot=0\n#-----------\ntime=1\n"
    sizes = "mem_heap_B=100\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=peak\n"
    write("tree.c", "code\n" * 9)
    with load(write("massif.out.1", head + sizes + tree)) as run:
        listed = rows(run, "SELECT line, self, total FROM line_costs ORDER BY line")
        assert listed == [(3, 100, 100), (4, 0, 100), (9, 0, 100)]
        assert figures(source_of(run, "walk"), 4) == [0, 100]


def test_the_top_allocator_is_placed_at_the_line_that_allocates():
    [finding] = [finding for finding in findings_of(LINES / "mem.pprof") if finding.kind == "allocator"]
    assert finding.text.startswith(
        "It allocates ~141 MB, 47.3% of all allocation. Its heaviest line is compile.go:164."
    )
    assert finding.place == "compile.go:164"


def test_the_summary_lists_the_top_allocators_though_they_keep_nothing(heapglass):
    listed = json.loads(heapglass("summary", LINES / "mem.pprof", "--json")[1])["procedures"]
    names = [row["Name"] for row in listed]
    assert names[:3] == ["runtime.mallocgc", "syntax.(*compiler).inst", "syntax.(*parser).newRegexp"]
    text = heapglass("summary", LINES / "mem.pprof")[1]
    assert "syntax.(*compiler).inst" in text[text.index("\nFunctions") :]


def test_the_place_of_some_bands_is_the_line_that_leads_to_them(service):
    series = next(iter(series_tracks(service)))
    names, handler = census(service, series).bands["name"], procedure_named(service, "main.handleOrder")
    places = [place_of_bands(service, series, names == leaf, handler) for leaf in ("io.ReadAll", "main.remember")]
    assert [place.rpartition("/")[2] for place in places] == ["main.go:76", "main.go:77"]


def test_a_flight_recording_has_the_lines_of_allocations_and_of_old_objects():
    with load(EXAMPLES / "jvm/shop.jfr") as run:
        query = "SELECT line FROM line_costs WHERE name = 'shop.Sessions.open' AND measure = 'allocated'"
        assert rows(run, f"{query} ORDER BY line") == [(38,), (40,), (41,)]
        frames = columns(run, "SELECT frame FROM private.survivors")["frame"]
        place = place_of_frames(run, frames, np.ones(len(frames)), procedure_named(run, "shop.Shop.serve"))
        assert place == "shop/Shop.java:24"  # Line 25 allocates a hundred times as much, and keeps nothing.
