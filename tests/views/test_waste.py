"""What a heap dump could do without, by owner."""

import pytest

from tests.heap_dump import REFERENCE, HeapDump
from tests.support import SAMPLES
from viewer.data import load
from viewer.data.analysis.selection import Selection
from viewer.views.registry import VIEWS


def savings(path):
    """The objects and the bytes of each kind of waste, by its owner and its name."""
    with load(path) as run:
        table = VIEWS["waste"].content(run, Selection()).table
    if table is None:
        return {}
    names, objects, sizes = (table.column(key).values for key in ("name", "wasteful_objects", "saving"))
    parents = enumerate(table.outline.parent)
    return {(names[parent], names[row]): (objects[row], sizes[row]) for row, parent in parents if parent >= 0}


def savings_of(dump, folder, **statics):
    dump.new_class("shop/Store", statics=statics)
    (folder / "heap.hprof").write_bytes(dump.content())
    return savings(folder / "heap.hprof")


def test_copies_of_a_string_count_once_each_and_shared_characters_not_at_all(tmp_path):
    dump = HeapDump()
    characters = dump.primitives(b"Paris")
    sharing = [dump.new(dump.string, value=characters) for _ in range(3)]
    copies = [dump.text("London") for _ in range(4)]
    dump.text("London")  # garbage
    found = savings_of(dump, tmp_path, SHARING=dump.array(*sharing), COPIES=dump.array(*copies, dump.text("Rome")))
    assert found == {
        ("Store.SHARING", "Duplicate strings"): (2, 2 * 24),
        ("Store.COPIES", "Duplicate strings"): (3, 3 * (24 + 24)),
    }


def test_an_empty_collection_saves_itself_and_only_an_array_of_its_own(tmp_path):
    dump = HeapDump()
    kind, shared = dump.new_class("java/util/ArrayList", elementData=REFERENCE), dump.array()
    new = dump.array(*(dump.new(kind, elementData=shared) for _ in range(3)))
    assert savings_of(dump, tmp_path, NEW=new, CLEARED=dump.new(kind, elementData=dump.array(*[0] * 100))) == {
        ("Store.NEW", "Empty ArrayList"): (3, 3 * 16),
        ("Store.CLEARED", "Empty ArrayList"): (1, 16 + 416),
    }


@pytest.mark.parametrize(("filled", "reference", "saving"), [(24, 4, 52 * 4), (24, 8, 52 * 8), (25, 4, None)])
def test_a_collection_is_sparse_below_a_quarter(tmp_path, filled, reference, saving):
    dump = HeapDump(reference=reference)
    table = dump.array(*(dump.new(dump.object) for _ in range(filled)), *[0] * (100 - filled))
    found = savings_of(dump, tmp_path, MAP=dump.new(dump.new_class("java/util/HashMap", table=REFERENCE), table=table))
    assert found == ({("Store.MAP", "Sparse HashMap"): (1, saving)} if saving else {})


def test_the_copies_in_a_real_dump():
    assert (999, 999 * 80) in savings(SAMPLES / "jvm/hprof/shapes-8.hprof.xz").values()
