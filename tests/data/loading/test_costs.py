"""The one table of costs: each byte is counted once, whichever dimensions are asked for."""

import numpy as np
import pytest

from tests.support import EXAMPLES, FIXED, LEAK, SAMPLES, one, rows
from viewer.data import load
from viewer.data.analysis.lookup import procedure_named
from viewer.data.analysis.selection import Range, Subject
from viewer.data.analysis.stacks.costs import CostFilter, read_costs
from viewer.data.importers.massif.runtime import VALGRIND
from viewer.data.loading import detect
from viewer.data.model.formats import Format
from viewer.data.model.profile import Profile
from viewer.data.model.tree import tree_of_stacks

MERCURY = (EXAMPLES / "mercury/Prof.Decl", EXAMPLES / "mercury/logscan.stderr.txt")


def test_allocations_are_those_of_the_profile(demo):
    assert one(demo, "SELECT sum(size) FROM allocations") == 947_675_568
    query = "SELECT procedure_name FROM allocations GROUP BY ALL ORDER BY sum(size) DESC LIMIT 1"
    assert one(demo, query) == "parseLine"


def test_bytes_that_are_listed_by_procedure_type_and_period_count_once():
    with load(*MERCURY) as in_words, load(*MERCURY, word_size=8) as in_bytes:
        words, cells = one(in_words, "SELECT sum(words), sum(cells) FROM procedure_allocations")
        assert one(in_words, "SELECT sum(size), sum(objects) FROM allocations") == (None, cells)
        assert one(in_bytes, "SELECT sum(size) FROM allocations") == 8 * words


@pytest.mark.parametrize("name", ["tally.eventlog", "tally.gclog"])
def test_with_no_profile_allocations_follow_the_runtimes_own_count(name):
    with load(FIXED / name, siblings=False) as run:
        total = one(run, "SELECT value FROM totals WHERE name = 'allocated_bytes'")
        assert one(run, "SELECT sum(size), count(procedure), count(time) > 1000 FROM allocations") == (total, 0, True)


@pytest.mark.parametrize("path", [LEAK / "tally.hp", EXAMPLES / "xsb/leak.log"], ids=["census", "lower bound"])
def test_without_a_complete_source_there_are_no_allocations(path):
    with load(path, siblings=False) as run:
        assert rows(run, "FROM allocations") == []


def test_the_stacks_of_several_files_merge():
    files = EXAMPLES / "massif/massif.out.leaky", SAMPLES / "massif/massif.out.stacks"
    paths = """WITH RECURSIVE paths(id, path) AS (
            SELECT id, name FROM tree WHERE parent IS NULL
            UNION ALL SELECT tree.id, path || '/' || name FROM tree JOIN paths ON parent = paths.id
        ) SELECT DISTINCT label, path FROM census JOIN paths ON node = id"""
    expected = set()
    for file in files:
        with load(file) as alone:
            expected |= set(rows(alone, paths))
    with load(*files) as both:
        assert set(rows(both, paths)) == expected
        assert one(both, "SELECT count(*) FROM tree WHERE parent IS NULL") == 1


def test_costs_cross_time_stack_and_type(write, monkeypatch):
    def read(_source, recording):
        main, load_, save = (recording.procedure(name) for name in ("main", "load", "save"))
        recording.tree, (in_load, in_save) = tree_of_stacks([[main, load_], [main, save]])
        text, array = (recording.store.strings[name] for name in ("Text", "Array"))
        samples = {"time": [1, 2, 3, 4], "node": [in_load, in_load, in_save, in_load], "bytes": [1, 10, 100, 1000]}
        samples["type"] = [text, array, text, text]
        track = recording.track("run", "wall", stop=5)
        recording.profiles.append(Profile({name: np.array(values) for name, values in samples.items()}, track.id))

    samples_format = Format("samples", VALGRIND, bool, read)
    monkeypatch.setattr(detect, "formats_with_signs_in", lambda *_, **__: iter([samples_format]))
    with load(write("samples", "four of them")) as run:
        early, loading = Range(0, 0, 3.5), procedure_named(run, "load")
        by_type = read_costs(run, "allocated", "type", CostFilter(early, code=(loading,)))
        assert dict(zip(by_type.type_names, by_type.self_costs["bytes"], strict=True)) == {"Text": 1, "Array": 10}
        by_procedure = read_costs(run, "allocated", "procedure", CostFilter(early, types=(Subject("type", "Text"),)))
        assert by_procedure.totals["bytes"].tolist() == [101, 1, 100, 0]
        assert one(run, "SELECT sum(size) FROM allocations WHERE type = 'Text' AND procedure_name = 'load'") == 1001
        assert rows(run, "SELECT name, bytes FROM tree WHERE bytes > 0") == [("load", 1011), ("save", 100)]
        assert read_costs(run, "time", "procedure") is None
