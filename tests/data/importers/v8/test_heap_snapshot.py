"""Heap snapshots: who owns what, how they join, what is refused, and that the program's strings stay in them."""

import json
import lzma
import shutil
import subprocess
import tarfile

import pytest

from tests.support import EXAMPLES, SAMPLES, one, problems, rows
from viewer.data import ProfileError, load
from viewer.data.analysis.selection import Selection, Subject
from viewer.data.findings.ranking import findings
from viewer.data.reading import unpack
from viewer.views.registry import VIEWS

SNAPSHOTS = SAMPLES / "v8/snapshots"
OWNERS = SNAPSHOTS / "owners.heapsnapshot"
BLOCK = 100_000
ALL_TYPES = "SELECT name, objects, size, retained FROM retained_types ORDER BY ALL"


def types_of(path):
    with load(path) as run:
        return rows(run, ALL_TYPES)


def edited(tmp_path, change):
    change(document := json.loads(OWNERS.read_bytes()))
    (path := tmp_path / "edited.heapsnapshot").write_text(json.dumps(document))
    return path


def test_each_block_is_retained_by_its_owner():
    types = {name: (objects, size, retained) for name, objects, size, retained in types_of(OWNERS)}
    blocks = {name: types[name][2] // BLOCK for name in ("Owner", "WeakRef", "Key", "WeakMap", "Left", "Right", "App")}
    assert blocks == {"Owner": 4, "WeakRef": 0, "Key": 6, "WeakMap": 0, "Left": 0, "Right": 0, "App": 16}
    assert types["Array"][1] // BLOCK == 16  # An array's size includes its elements.
    objects, size, retained = types["Link"]
    assert objects == 50
    assert size <= retained < 1.1 * size  # A list counts once.


def test_the_census_has_every_byte_once():
    document = json.loads(OWNERS.read_bytes())
    with load(OWNERS) as run:
        assert one(run, "SELECT sum(size) FROM census") == sum(document["nodes"][3::7])
        assert (one(run, "SELECT format FROM sources"), problems(run)) == ("v8-heapsnapshot", [])


def test_the_layout_comes_from_the_header(tmp_path):
    def reverse_the_fields(document):
        for table in ("node", "edge"):
            fields, numbers = document["snapshot"]["meta"][f"{table}_fields"], document[f"{table}s"]
            starts = range(0, len(numbers), len(fields))
            numbers[:] = [number for at in starts for number in reversed(numbers[at : at + len(fields)])]
            fields.reverse()

    assert types_of(edited(tmp_path, reverse_the_fields)) == types_of(OWNERS)


@pytest.mark.parametrize(("indent", "encoding"), [(None, "utf-8"), (2, "utf-8-sig"), (1, "utf-16")])
def test_it_is_read_in_pieces_however_it_was_saved(tmp_path, monkeypatch, indent, encoding):
    expected, document = types_of(OWNERS), json.loads(OWNERS.read_bytes())
    document["strings"] += ['a "quoted", \\ ] text', "\ud83d", '"nodes":[1]']
    (path := tmp_path / "saved.json").write_text(json.dumps(document, indent=indent), encoding, newline="\r\n")
    monkeypatch.setattr(unpack, "BLOCK_BYTES", 202)
    assert types_of(path) == expected


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda d: d["edges"].__setitem__(5, len(d["nodes"])), "edge 1 points outside the graph"),
        (lambda d: d["edges"].__setitem__(5, 8), "edge 1 points outside the graph"),
        (lambda d: d["edges"].__setitem__(5, -7), "edge 1 points outside the graph"),
        (lambda d: d["nodes"].__setitem__(4, 99), "do not add up: its nodes have"),
        (lambda d: d["snapshot"].update(node_count=10**9), "do not add up: it states 1,000,000,000 nodes"),
        (lambda d: d["snapshot"].update(edge_count=10**12), "than the limit"),
        (lambda d: d["edges"].pop(), "its last edge has 2 of 3 fields"),
        (lambda d: d["nodes"].__setitem__(1, 10**6), "a name points outside"),
        (lambda d: d["nodes"].__setitem__(0, 99), "a type that its header does not list"),
        (lambda d: d["nodes"].__setitem__(3, -1), "`self_size` of some node is out of range"),
        (lambda d: d["nodes"].__setitem__(3, None), "something other than numbers"),
        (lambda d: d["strings"].insert(3, 7), "after the first 3 of its strings"),
        (lambda d: d["snapshot"]["meta"]["node_fields"].remove("id"), "no field `id`"),
        (lambda d: d.pop("strings"), "cut off"),
    ],
)
def test_a_damaged_graph_is_refused_with_its_cause(tmp_path, change, cause):
    with pytest.raises(ProfileError, match=f"edited.heapsnapshot: .*{cause}"):
        load(edited(tmp_path, change))


def unpacked(program, folder, names):
    with tarfile.open(SNAPSHOTS / f"{program}.tar.xz") as archive:
        for member, name in zip(archive.getmembers(), names, strict=True):
            if name:
                (folder / f"{name}.heapsnapshot").write_bytes(archive.extractfile(member).read())
    return folder


def test_renamed_snapshots_are_ordered_by_their_ids_and_a_copy_counts_once(tmp_path):
    unpacked("list", tmp_path, ["warm", "later", "end"])
    (tmp_path / "later.heapsnapshot.xz").write_bytes(lzma.compress((tmp_path / "later.heapsnapshot").read_bytes()))
    with load(tmp_path) as run:
        counts = rows(run, "SELECT sample_label, objects FROM census WHERE name = 'Link' ORDER BY sample")
        assert counts == [("warm", 101), ("later", 201), ("end", 301)]


def test_a_cut_snapshot_leaves_the_rest_of_its_series(tmp_path):
    last = unpacked("list", tmp_path, "abc") / "c.heapsnapshot"
    last.write_bytes(last.read_bytes()[:-20])
    with load(tmp_path) as run:
        assert ["cut off" in message for message in problems(run)] == [True]
        assert [finding.kind for finding in findings(run)] == ["growth"]


def test_nothing_is_called_new_across_processes(tmp_path):
    unpacked("list", tmp_path, ["1", "", ""])
    with load(unpacked("listeners", tmp_path, ["", "2", ""])) as run:
        assert VIEWS["types"].content(run, Selection()).table.column("new_objects") is None
        assert "start anew" in one(run, "FROM notes")


def test_snapshots_stand_on_the_clock_of_their_trace():
    with load(EXAMPLES / "node") as run:
        times = [time for (time,) in rows(run, "SELECT DISTINCT time FROM census ORDER BY time")]
        pauses = [start for (start,) in rows(run, "SELECT start FROM pauses WHERE census")]
        assert [min(abs(time - start) for start in pauses) < 0.1 for time in times] == [True] * 3


def assert_no_secret_gets_out(heapglass, snapshot, folder):
    assert b"secretPassword" in snapshot.read_bytes()
    texts = [heapglass("summary", snapshot)[1], heapglass("summary", snapshot, "--json")[1]]
    assert heapglass("report", snapshot, "-o", folder / "report.html", "--type", "(string)")[0] == 0
    texts.append((folder / "report.html").read_text("utf-8"))
    with load(snapshot) as run:
        texts += [str(rows(run, f"FROM {view}")) for (view,) in rows(run, "SHOW TABLES")]
        for view, name in [
            ("dominators", "Array"),
            ("retained", "Array"),
            ("holders", "Array"),
            ("holders", "(string)"),
        ]:
            table = VIEWS[view].content(run, Selection(subjects=(Subject("type", name),))).exported()
            texts += [str(column.values[row]) for column in table.columns if column.is_text for row in table.rows()]
    endings = ("Password", "word", "@example", "-7f3a9", "Note", "Value", "Pattern")
    assert [text[:200] for text in texts if any(f"secret{ending}" in text for ending in endings)] == []
    assert any("app.owner.held" in text for text in texts)


def test_the_programs_strings_are_in_no_summary_report_export_or_view(heapglass, tmp_path):
    assert_no_secret_gets_out(heapglass, OWNERS, tmp_path)
    assert "text of all the program's strings" in " ".join(
        heapglass("save", OWNERS, "-o", tmp_path / "a.heapglass")[1].split()
    )


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_nor_are_those_of_a_whole_snapshot_from_the_installed_node(heapglass, tmp_path):
    subprocess.run(["node", SNAPSHOTS / "owners.js"], cwd=tmp_path, check=True)
    assert_no_secret_gets_out(heapglass, tmp_path / "owners.heapsnapshot", tmp_path)
