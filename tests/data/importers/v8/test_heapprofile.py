import json

import pytest

from tests.support import SAMPLES, one, rows
from viewer.data import ProfileError, load
from viewer.data.findings.ranking import findings
from viewer.data.importers.v8.names import shorten

V8 = SAMPLES / "v8"
PROFILE = (V8 / "server.heapprofile").read_text()


def self_sizes(node):
    return node["selfSize"] + sum(map(self_sizes, node["children"]))


@pytest.mark.parametrize(
    "text",
    [PROFILE, json.dumps({"profile": json.loads(PROFILE)}, indent=1), PROFILE[:-40]],
    ids=["plain", "answer", "cut"],
)
def test_it_is_a_census_and_no_allocation(write, text):
    with load(write("profile", text)) as run:
        assert one(run, "SELECT sum(size) FROM census") == self_sizes(json.loads(PROFILE)["head"])
        assert one(run, "SELECT sum(bytes), (SELECT estimated FROM series) FROM tree") == (None, True)
        assert one(run, "SELECT src FROM procedures WHERE name = 'remember'").endswith("server.js:11")


def test_one_that_is_cut_in_its_tree_is_refused(write):
    with pytest.raises(ProfileError, match="cut off"):
        load(write("profile", PROFILE[:900]))


def test_a_series_is_on_the_clock_of_its_trace_and_names_the_leak():
    with load(V8 / "leak-sampled") as run:
        samples = rows(run, "SELECT DISTINCT time, sample_label FROM census ORDER BY 1")
        ends = rows(run, "SELECT start + duration FROM pauses WHERE census ORDER BY 1")
        assert samples == [(pytest.approx(end), f"heap-{n}.heapprofile.gz") for n, (end,) in enumerate(ends, 1)]
        assert [(finding.kind, finding.subject) for finding in findings(run)] == [("leak", "remember")]
    with load(V8 / "fixed-sampled") as run:
        assert [finding.kind for finding in findings(run)] == ["none"]


def test_a_file_that_node_named_opens_its_series_and_trace_but_is_compared_alone(write, heapglass):
    def saved(process, sequence, text=PROFILE):
        return write(f"Heap.20261226.103015.{process}.0.00{sequence}.heapprofile", text)

    first, second, _ = (
        saved(12750, 1),
        saved(12750, 2, PROFILE.replace('"selfSize":0', '"selfSize":99999')),
        saved(9, 1),
    )
    write("trace.log", (V8 / "workers.log").read_bytes())
    with load(first) as run:
        assert one(run, "SELECT count(*), (SELECT count(DISTINCT sample) FROM census) FROM sources") == (3, 2)
    old, new = json.loads(heapglass("compare", "--json", first, second)[1])["runs"]
    assert old["figures"]["peak_live"] != new["figures"]["peak_live"]


@pytest.mark.parametrize(
    ("name", "short"),
    [
        ("/srv/app.js.(anonymous) (/srv/app.js:7)", "(anonymous) in app.js:7"),
        ("node:internal/timers.insert", "insert in timers"),
        ("/srv/index.js.module.exports", "module.exports in index.js"),
        ("exports.sleep", "exports.sleep"),
        ("(anonymous)", "(anonymous)"),
    ],
)
def test_short_names(name, short):
    assert shorten(name) == short
