"""The profiles that the Node probe of `record` has stored, which every later release must read."""

import shutil

import pytest

from tests.support import SAMPLES, one
from viewer.data import load

VERSION_1 = SAMPLES / "v8/probe-1"
TIMES = "SELECT list(DISTINCT time ORDER BY time) FROM census"


def test_profiles_lie_at_the_collections_that_they_caused():
    with load(VERSION_1) as run:
        assert one(run, TIMES) == pytest.approx([0.779, 1.109, 1.443, 1.768, 2.096, 2.409, 2.747, 3.071])
        assert (one(run, "SELECT count(*) FROM tracks"), one(run, "SELECT count(*) FROM problems")) == (1, 0)
        assert one(run, "SELECT max(value) FROM counters WHERE name = 'Buffers'") == pytest.approx(30e6, rel=0.1)


def test_without_the_trace_they_tell_their_own_times(tmp_path):
    shutil.copytree(VERSION_1, tmp_path / "out", ignore=shutil.ignore_patterns("*.gclog"))
    with load(tmp_path / "out") as run:
        assert one(run, "SELECT clock FROM tracks") == "wall"
        assert one(run, TIMES)[::7] == pytest.approx([0.897, 3.189], abs=0.001)


def test_one_of_a_later_version_keeps_its_tree(write):
    text = next(VERSION_1.glob("*.009.heapprofile")).read_text().replace('"version":1', '"version":2')
    with load(write("later.heapprofile", text)) as run:
        assert one(run, "SELECT sum(size) FROM census") > 0
        assert one(run, "SELECT count(*) FROM notes WHERE text LIKE '%later probe%'") == 1
