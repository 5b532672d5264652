"""What the findings say of heap snapshots. The programs are in tests/samples/v8/snapshots."""

import json

import pytest

from tests.support import EXAMPLES, SAMPLES, findings_of
from viewer.data.findings.ranking import findings
from viewer.data.loading.load import Options, open_run

SNAPSHOTS = SAMPLES / "v8/snapshots"
SESSIONS = [EXAMPLES / f"node/server-{number}.heapsnapshot.xz" for number in (1, 2, 3)]


def test_a_leak_is_named_by_its_class_and_holder():
    [leak] = findings_of(*SESSIONS)
    assert (leak.kind, leak.subject) == ("leak", "Session")
    assert leak.title == "Leak suspect: Session, held by SessionStore.sessions"
    assert leak.text.startswith("It grows by 6.4 MB. Over 3 snapshots, 4,500 objects come to retain 9.5 MB")
    assert "global.app.store.sessions → Map → Session" in leak.text


@pytest.mark.parametrize(
    ("program", "suspects", "advice"),
    [
        ("listeners", {"Bus": "Bus._events.reload"}, "listeners"),
        ("closures", {"previous": "the variable previous"}, "Drop the reference"),
        ("list", {"Link": "Link, held by Queue.head"}, "Drop the reference"),
        ("users", {"User": "User.events"}, "array"),
        ("two", {"Job": "Job, held by the variable jobs"}, "array"),
    ],
)
def test_the_suspect_is_the_most_specific_name(program, suspects, advice):
    leaks = findings_of(SNAPSHOTS / f"{program}.tar.xz")
    assert {leak.subject: leak.title.removeprefix("Leak suspect: ") for leak in leaks} == suspects
    assert advice in leaks[0].next_step.text


@pytest.mark.parametrize(
    ("paths", "own", "suspect"),
    [
        (SESSIONS, ["Server", "Session"], "Session, held by SessionStore.sessions"),
        (SESSIONS, ["Server", "Session", "-SessionStore"], "Session, held by Server.store"),
        ([SNAPSHOTS / "two.tar.xz"], ["Entry"], "Entry, held by the variable jobs"),
    ],
)
def test_own_code_is_named_and_not_the_library_around_it(paths, own, suspect):
    with open_run([str(path) for path in paths], Options(own=own)) as run:
        leak = findings(run)[0]
        assert suspect in leak.title + leak.text


def test_a_collection_is_counted_by_its_items():
    [leak] = findings_of(SNAPSHOTS / "listeners.tar.xz")
    assert "what it holds grows by 1.6 MB, in 200 new items." in leak.text


def test_two_holders_that_grow_together_are_one_finding():
    [leak] = findings_of(SNAPSHOTS / "two.tar.xz")
    assert "With it grows the variable audit" in leak.text
    assert leak.held_by.endswith("Job")


@pytest.mark.parametrize("program", ["fixed", "bounded"])
def test_objects_that_only_replace_others_are_no_leak(heapglass, program):
    [finding] = findings_of(SNAPSHOTS / f"{program}.tar.xz")
    assert (finding.kind, finding.text.partition(".")[0]) == ("none", "Nothing keeps growing over 3 snapshots")
    assert heapglass("check", SNAPSHOTS / f"{program}.tar.xz", "--no-leak")[0] == 0


@pytest.mark.parametrize(
    ("paths", "kind", "subject"),
    [
        (SESSIONS[2:], "holder", "Session"),
        ([SNAPSHOTS / "owners.heapsnapshot"], "holder", "App"),  # No one field of it holds most.
        (SESSIONS[1:], "growth", "Session"),
        ([SNAPSHOTS / "filling.tar.xz"], "growth", "Entry"),
    ],
)
def test_too_few_snapshots_or_slowing_growth_settle_nothing(heapglass, paths, kind, subject):
    assert [(finding.kind, finding.subject) for finding in findings_of(*paths)] == [(kind, subject)]
    assert heapglass("check", *paths, "--no-leak")[0] == 2


def snapshot_text(number, last_size):
    """A heap whose root has a base of 3 MB, and with a `last_size` also a native object."""
    meta = {
        "node_fields": ["type", "name", "id", "self_size", "edge_count"],
        "node_types": [["synthetic", "object", "native"]],
        "edge_fields": ["type", "name_or_index", "to_node"],
        "edge_types": [["property"]],
    }
    children = [(1, 1, 3, 3_000_000), (1, 2, 5 + 2 * number, 8)] + [(2, 3, 99, last_size)] * bool(last_size)
    nodes = [0, 0, 1, 0, len(children), *(field for child in children for field in (*child, 0))]
    edges = [field for row, child in enumerate(children, 1) for field in (0, child[1], 5 * row)]
    header = {"meta": meta, "node_count": len(children) + 1, "edge_count": len(children)}
    return json.dumps({"snapshot": header, "nodes": nodes, "edges": edges, "strings": ["", "Base", "Tick", "zlib"]})


@pytest.mark.parametrize(("size", "kind"), [(900_000, "none"), (1_100_000, "growth")])
def test_what_only_the_last_snapshot_has_in_a_library_may_be_a_request_in_flight(write, tmp_path, size, kind):
    for number, last_size in enumerate([0, 0, size]):
        write(f"{number}.heapsnapshot", snapshot_text(number, last_size))
    assert kind in [finding.kind for finding in findings_of(tmp_path)]
