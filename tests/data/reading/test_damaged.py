"""Whatever happens to a file, the result is a part of the truth or a clear refusal."""

import random
from collections import Counter
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.damage import EVERY_SAMPLE, damaged, opens_or_is_refused
from tests.support import load_in_memory, rows
from viewer.data import ProfileError

IS_A_DUMP = "EXISTS (FROM sources WHERE format = 'jvm-hprof')"
IS_REPLAYED = "EXISTS (FROM sources WHERE format = 'heaptrack')"
# Without its last table, a Mercury snapshot has other names and unadjusted words, so its cells are compared.
PARTS = (
    "SELECT duration, copied FROM pauses",
    "SELECT coalesce(objects, size) FROM census WHERE name <> '(not listed)' AND (type IS NOT NULL OR objects IS NULL)"
    f" AND NOT {IS_A_DUMP} AND NOT {IS_REPLAYED}",
    # A cut heap dump has some of the objects of each class.
    f"SELECT unnest(repeat([name], objects)) FROM census WHERE {IS_A_DUMP}",
    # A cut mprof report knows a procedure's sum before its parts, so there each object is compared, not each row.
    "SELECT sample, unnest(repeat([p.name], objects)) FROM census JOIN procedures p USING (procedure) WHERE objects"
    f" AND NOT {IS_REPLAYED}",
    # The snapshots of replayed events are spread over as much of the run as there is, so each allocation is compared.
    f"SELECT unnest(repeat([procedure_name], objects)) FROM allocations WHERE {IS_REPLAYED}",
    "SELECT name, entries, ticks, bytes FROM tree WHERE entries IS NOT NULL AND words IS NULL AND NOT estimated",
    "SELECT calls FROM calls",
    "SELECT words FROM periods WHERE words IS NOT NULL",
    "SELECT time, text FROM markers",
)
every_sample = pytest.mark.parametrize("sample", EVERY_SAMPLE, ids=lambda path: path.name)


def parts(path):
    with load_in_memory(path) as run:
        return [Counter(rows(run, query)) for query in PARTS]


whole = cache(parts)


@every_sample
@settings(max_examples=5)
@given(seed=st.integers(0))
def test_a_prefix_gives_a_part_of_the_rows(tmp_path_factory, sample, seed):
    data = sample.read_bytes()
    (path := tmp_path_factory.mktemp("cut") / sample.name).write_bytes(
        data[: random.Random(f"{sample.name}{seed}").randrange(len(data))]
    )
    try:
        kept = parts(path)
    except ProfileError as error:
        assert str(error).startswith(f"{path}: ")
    else:
        assert [part - everything for part, everything in zip(kept, whole(sample), strict=True)] == [Counter()] * len(
            PARTS
        )


@every_sample
@settings(max_examples=5)
@given(seed=st.integers(0))
def test_changed_bytes_give_a_result_or_a_refusal(tmp_path_factory, sample, seed):
    (path := tmp_path_factory.mktemp("changed") / sample.name).write_bytes(
        damaged(sample.read_bytes(), random.Random(f"{sample.name}{seed}"))
    )
    before = path.read_bytes()
    opens_or_is_refused(path)
    assert [(file, file.read_bytes()) for file in path.parent.iterdir()] == [(path, before)]
