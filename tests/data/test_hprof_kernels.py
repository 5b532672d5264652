"""The compiled kernels for heap dumps give what their source gives when it is interpreted, whatever the bytes."""

import random
import runpy

import numpy as np
import pytest

from tests.damage import damaged
from tests.heap_dump import shop
from viewer.data import kernels
from viewer.data.arrays import with_first
from viewer.data.kernels import hprof_objects, hprof_records

COMPILED = vars(hprof_records) | vars(hprof_objects)
SOURCES = [source for source in kernels.sources() if source.stem.startswith("hprof")]
INTERPRETED = {name: value for source in SOURCES for name, value in runpy.run_path(source).items()}
HEADER_BYTES = 31


def everything_found(kernel, data, id_bytes):
    framer = kernel["Framer"](id_bytes)
    table, used = framer.frame(data)
    tags, starts, stops = (column.data for column in table)
    classes = kernel["IdIndex"](np.concatenate([np.zeros(12, np.int64), 0x10000 + 8 * np.arange(20)]))
    ids, kinds, lengths = kernel["HeaderReader"](id_bytes).read(data, tags, starts, classes)
    nodes = kernel["IdIndex"](with_first(0, ids))
    reader = kernel["BodyReader"](id_bytes, nodes, with_first(np.int32(0), kinds).data, 1)
    # Each kind has a class, and references in its first two fields.
    fields = (2 * np.arange(33), [0, id_bytes] * 32, np.arange(64), [1] * 32)
    reader.describe_kinds(*(np.array(column, np.int32).data for column in fields))
    edge_counts, hashes = np.zeros(len(ids) + 1, np.int32), np.zeros(len(ids), np.int64)
    reader.write_to(edge_counts.data, hashes.data)
    state = [used, framer.is_damaged, framer.awaits_end, framer.segment_left, framer.body_left]
    return [state, table, ids, kinds, lengths, *reader.read(data, tags, starts, stops), edge_counts, hashes]


@pytest.mark.skipif(not kernels.all_compiled(), reason="the kernels are not compiled")
@pytest.mark.parametrize("id_bytes", [4, 8])
def test_both_builds_agree_on_whole_and_damaged_dumps(id_bytes):
    whole = shop(sessions=20, id_bytes=id_bytes)[HEADER_BYTES:]
    for data in [whole, *(damaged(whole, random.Random(seed)) for seed in range(40))]:
        np.testing.assert_equal(*(everything_found(kernel, data, id_bytes) for kernel in (COMPILED, INTERPRETED)))


@pytest.mark.parametrize("span", [100, 1 << 20, 1 << 62])
def test_ids_are_found_however_they_are_spread(span):
    ids = random.Random(span).sample(range(1, span), 80)
    index = hprof_objects.IdIndex(np.array([0, *ids[:50]], np.int64))
    assert index.places_of(np.array([*ids, 0], np.int64)).tolist() == [*range(1, 51), *[0] * 31]
