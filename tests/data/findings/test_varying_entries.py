"""A cache whose entries differ in size may be larger in each of a few snapshots, by chance alone."""

import json

import pytest

from tests.data.findings.test_full_caches import STEPS, buffers, finding_of
from tests.heap_dump import REFERENCE
from tests.support import findings_of

#: Their mean is 30 kB and their deviation 20 kB, so that two sets may differ by 849 kB, or 28%.
SIZES = [10_000, 50_000] * 50


@pytest.mark.parametrize(("growth", "kind"), [(0.26, "growth"), (0.30, "leak")])
def test_without_ids_a_gain_that_may_be_chance_settles_nothing(write, growth, kind):
    def fill(dump, step):
        return {"CACHE": [dump.primitives(bytes(round(size * (1 + growth * step / STEPS)))) for size in SIZES]}

    assert finding_of(write, fill).kind == kind


def test_more_entries_are_a_leak_however_they_vary(write):
    def fill(dump, step):
        return {"CACHE": [dump.primitives(bytes(size)) for size in SIZES + SIZES[: 4 * step]]}

    assert finding_of(write, fill).kind == "leak"


def test_one_huge_entry_excuses_no_gain(write):
    def fill(dump, step):
        return {"CACHE": [*buffers(dump, 20, 10_000), *buffers(dump, 1, 2_000_000 + 300_000 * step)]}

    assert finding_of(write, fill).kind == "leak"


def test_what_grows_inside_a_fixed_set_of_objects_goes_by_their_field(write):
    def fill(dump, step):
        device = dump.new_class("app/Device", history=REFERENCE)
        array_list = dump.new_class("java/util/ArrayList", elementData=REFERENCE)
        arrays = (dump.array(*buffers(dump, 2 + 4 * step, 5_000)) for _ in range(20))
        histories = (dump.new(array_list, elementData=array) for array in arrays)
        return {"FLEET": [dump.new(device, history=history) for history in histories]}

    leak = finding_of(write, fill)
    assert leak.title == "Leak suspect: Device.history"
    assert leak.text.endswith(" → Device.history → ArrayList → byte[].")


def node_snapshot(entries, logged=0):
    """A heap whose `store` has an array of these entries, each an id and the sizes of its parts, and a log."""
    meta = {
        "node_fields": ["type", "name", "id", "self_size", "edge_count"],
        "node_types": [["synthetic", "object"]],
        "edge_fields": ["type", "name_or_index", "to_node"],
        "edge_types": [["property", "element"]],
    }
    nodes = [[0, 0, 1, 0, 1], [1, 1, 3, 16, 2], [1, 2, 5, 16, len(entries)], [1, 2, 7, 16 + logged, 0]]
    edges = [[0, 5, 5], [0, 4, 10], [0, 6, 15]] + [[1, at, 5 * (4 + at)] for at in range(len(entries))]
    nodes += [[1, 3, number, 16, len(parts)] for number, parts in entries]
    for number, parts in entries:
        for at, size in enumerate(parts):
            edges.append([1, at, 5 * len(nodes)])
            nodes.append([1, 3, number + 2 * (at + 1), size, 0])
    return json.dumps(
        {
            "snapshot": {"meta": meta, "node_count": len(nodes), "edge_count": len(edges)},
            "nodes": [field for node in nodes for field in node],
            "edges": [field for edge in edges for field in edge],
            "strings": ["", "Store", "Array", "Object", "cache", "store", "log"],
        }
    )


@pytest.mark.parametrize(
    ("are_replaced", "growth", "kind"), [(True, 0.40, "none"), (True, 0.45, "leak"), (False, 0.08, "leak")]
)
def test_with_ids_entries_that_were_replaced_may_gain_a_tenth_besides(write, tmp_path, are_replaced, growth, kind):
    for step in range(STEPS + 1):
        first_id = 101 + 10_000 * step * are_replaced
        parts = ([size] + [round(size * growth / STEPS)] * step for size in SIZES)
        entries = [(first_id + 10 * at, each) for at, each in enumerate(parts)]
        write(f"{step}.heapsnapshot", node_snapshot(entries))
    assert [finding.kind for finding in findings_of(tmp_path)] == [kind]


def test_a_leak_beside_a_cache_of_the_same_owner_is_still_one(write, tmp_path):
    for step in range(STEPS + 1):
        entries = [(101 + 10_000 * step + 10 * at, [size]) for at, size in enumerate(SIZES)]
        write(f"{step}.heapsnapshot", node_snapshot(entries, logged=150_000 * step))
    [leak] = findings_of(tmp_path)
    assert leak.title == "Leak suspect: Store.log"
