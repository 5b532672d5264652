"""Saved investigations: what goes in, what comes back, and what damage or a stranger can do."""

import errno
import io
import json
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support import EXAMPLES, FAULTS, FIXED, LEAK, RECORDED, SAMPLES, SAVED, SWEEP, one, problems, report
from tests.systems import needs_symbolic_links
from viewer.bundled import EXAMPLE_RUNS, example_paths
from viewer.data import ProfileError, load
from viewer.data.analysis.selection import Display, Selection
from viewer.data.findings.ranking import findings
from viewer.data.saved.selections import PARTS, restore_selection, store_selection
from viewer.export.saving import writer
from viewer.export.saving.contents import RunToSave, SaveContents
from viewer.views.bookmarks import saved_marks
from viewer.views.panes import panes
from viewer.views.registry import VIEWS


def summary(heapglass, *words):
    status, output, errors = heapglass("summary", *words, "--json")
    assert status == 0, errors
    return json.loads(output)


def repacked(target, change, source=SAVED):
    """Writes a saved file again, with `change` applied to its members by name."""
    with zipfile.ZipFile(source) as old:
        members = {name: old.read(name) for name in old.namelist()}
    change(members)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        for name, data in members.items():
            new.writestr(name, data)
    return target


def with_manifest(target, change):
    def edit(members):
        change(listing := json.loads(members["manifest.json"]))
        members["manifest.json"] = json.dumps(listing)

    return repacked(target, edit)


@pytest.mark.parametrize("paths", [*(example_paths(example) for example in EXAMPLE_RUNS), [RECORDED], [SWEEP / "A8m"]])
def test_a_saved_run_gives_what_its_files_gave(heapglass, tmp_path, paths):
    assert heapglass("save", *paths, "-o", tmp_path / "a.heapglass", "--word-size", "8", "--note", "n")[0] == 0
    before, after = summary(heapglass, *paths, "--word-size", "8"), summary(heapglass, tmp_path / "a.heapglass")
    assert [bookmark["note"] for bookmark in after["bookmarks"]] == ["n"]
    assert [key for key in before if before[key] != after[key]] == ["sources", "bookmarks"]
    with zipfile.ZipFile(tmp_path / "a.heapglass") as packed:
        stored = {packed.read(name) for name in packed.namelist()[2:]}
    assert stored == {Path(source["path"]).read_bytes() for source in before["sources"]}


def test_the_file_of_version_1_opens_whole():
    with load(SAVED) as run:
        assert (problems(run), one(run, "SELECT count(*) FROM tree WHERE name = 'record'")) == ([], 1)
        first, second = saved_marks(run)
        assert first.in_one_line == "Never forced <b>. Really. (0.1 – 0.5 s · record · live · source)"
        assert second.in_one_line == "the drain (› ingest · bump · own code · allocated)"
        assert (first.selection.code.dimension, second.selection.code.dimension) == ("procedure", "node")
        listing = VIEWS["source"].content(run, first.selection)
        assert (listing.subtitle, listing.hint) == ("Tally.hs:28, as kept with the run", None)


def test_every_part_of_a_selection_is_stored():
    stored = {attribute for attribute, _ in PARTS.values()}
    of_comparisons = {"measure", "own_scales", "baseline", "trade_off", "all_frames"}
    assert stored == (set(vars(Selection())) - {"display"}) | {
        f"display.{name}" for name in set(vars(Display())) - of_comparisons - {"source_root"}
    }


@pytest.mark.parametrize(
    "paths", [*(example_paths(example) for example in EXAMPLE_RUNS), [FAULTS / "batches.eventlog"]]
)
def test_what_any_click_selects_comes_back(paths):
    with load(*paths) as run, load(*paths) as again:
        changes = [finding.evidence for finding in findings(run)]
        for measure in ("live", "allocated", "time"):
            contents = [*panes(run, Selection(measure=measure)).values()]
            contents += [view.content(run, Selection()) for view in VIEWS.values() if view.offered(run, Selection())]
            for content in contents:
                tables = [table for table in (content.table, content.side) if table is not None]
                targets = [table.target(row) for table in tables for row in table.rows()[:3]]
                changes += [change for t in targets for change in (t.click, t.open, *(c for _, c in t.menu))]
                changes += [choice.change for switch in content.switches for choice in switch.choices]
                changes += [entry.change for entry in content.legend]
        for selection in {change(Selection()) for change in changes if change}:
            assert restore_selection(again, json.loads(json.dumps(store_selection(run, selection)))) == (selection, [])


def test_sources_go_in_only_when_asked_and_stay_when_saved_again(heapglass, tmp_path):
    def names():
        with zipfile.ZipFile(saved) as packed:
            return [name for name in packed.namelist() if "kept-sources" in name]

    folder, saved = shutil.copytree(LEAK, tmp_path / "leak"), tmp_path / "a.heapglass"
    told = heapglass("save", folder, "-o", saved)[1]
    assert ("tally.eventlog" in told, "Tally.hs" in told, names()) == (True, False, [])
    assert "1 source file" in heapglass("save", folder, "-o", saved, "--with-sources", "--procedure", "record")[1]
    shutil.rmtree(folder)
    assert heapglass("save", saved, "-o", saved, "--note", "second")[0] == 0
    assert names() == ["leak/kept-sources/Tally.hs"]
    assert [bookmark["note"] for bookmark in summary(heapglass, saved)["bookmarks"]] == ["", "second"]


@pytest.mark.parametrize("name", ["secrets.txt", pytest.param("Link.hs", marks=needs_symbolic_links)])
def test_a_profile_cannot_have_a_secret_saved_as_its_source(heapglass, write, tmp_path, name):
    write("secrets.txt", "key")
    if name == "Link.hs":
        (tmp_path / name).symlink_to("secrets.txt")
    profile = write("a.prof", report([(0, "MAIN", 9)]).replace("Main.hs", name))
    assert "source file:" not in heapglass("save", profile, "-o", tmp_path / "a.heapglass", "--with-sources")[1]


@pytest.mark.parametrize("runs", [[LEAK, FIXED], [SWEEP / name for name in ("A8m", "default", "A64m")]])
def test_a_set_is_compared_and_checked_as_its_folders_are(heapglass, tmp_path, runs):
    def figures(*words):
        told = json.loads(heapglass("compare", *words, "--json")[1])
        return told.get("verdict"), told.get("best"), [(run["name"], run["figures"]) for run in told["runs"]]

    saved = tmp_path / "set.heapglass"
    assert heapglass("save", *runs, "-o", saved, "--note", "why")[0] == 0
    assert heapglass("save", saved, "-o", saved, "--note", "more")[0] == 0
    assert figures(saved) == figures(*runs)
    assert [bookmark["note"] for bookmark in summary(heapglass, saved)["bookmarks"]] == ["why", "more"]
    assert summary(heapglass, saved / runs[1].name)["figures"] == summary(heapglass, runs[1])["figures"]
    judged = json.loads(heapglass("check", saved, "--max-alloc", "9GB", "--json")[1])["budgets"]
    assert {Path(line["run"]).relative_to(saved).parts[0] for line in judged} == {run.name for run in runs}
    assert heapglass("report", saved, "-o", tmp_path / "a.html")[0] == 0
    assert "more<br>" in (tmp_path / "a.html").read_text("utf-8")
    assert "other runs too" in heapglass("save", saved / runs[0].name, "-o", saved)[2]


def test_every_prefix_is_refused_clearly(heapglass, write, tmp_path):
    heapglass("save", write("a.prof", report([(0, "MAIN", 9)])), "-o", tmp_path / "a.heapglass")
    whole = (tmp_path / "a.heapglass").read_bytes()
    for length in range(len(whole)):
        with pytest.raises(ProfileError, match=r"cut\.heapglass: " + (".* cut off or damaged" if length > 1 else "")):
            load(write("cut.heapglass", whole[:length]))


@pytest.mark.parametrize("manifest", [None, b"", b"{", b"\xff", b"[" * 99_999, b'{"version": 1, "runs": 3}', b"[]"])
def test_a_damaged_manifest_leaves_the_profiles(tmp_path, manifest):
    def damage(members):
        members.pop("manifest.json")
        members |= {} if manifest is None else {"manifest.json": manifest}

    with load(repacked(tmp_path / "a.heapglass", damage)) as run:
        assert ["manifest of this saved file is damaged" in message for message in problems(run)] == [True]
        assert findings(run)[0].subject == "record"


def test_a_damaged_selection_keeps_its_note_and_its_other_parts(tmp_path):
    def damage(listing):
        listing["bookmarks"][0]["selection"] |= {"range": 3, "thread": {"name": "none"}, "code_view": "?", "new": 1}

    with load(with_manifest(tmp_path / "a.heapglass", damage)) as run:
        mark = saved_marks(run)[0]
        assert mark.description == "record · live · not in these files: range, thread, new"
        assert panes(run, mark.selection)["code"].table is not None


def test_a_newer_version_is_refused(tmp_path):
    with pytest.raises(ProfileError, match=r"a\.heapglass: it was saved by a newer heapglass, in version 2"):
        load(with_manifest(tmp_path / "a.heapglass", lambda listing: listing.update(version=2, runs="other")))


def test_no_name_leaves_the_temporary_folder(tmp_path, monkeypatch):
    def lead_out(members):
        listing = json.loads(members["manifest.json"])
        listing["runs"][0]["name"] = "../../.."
        listing["runs"][0]["sources"] = [{"path": "../escaped.hs"}]
        members |= {name.replace("leak/", "../../../"): data for name, data in members.items()}
        members |= {"manifest.json": json.dumps(listing), "../../../../escaped.hs": b"x"}

    (scratch := tmp_path / "a/b/c/d").mkdir(parents=True)
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    with load(repacked(tmp_path / "a.heapglass", lead_out)) as run:
        assert findings(run)[0].subject == "record"
        assert [path for path in tmp_path.rglob("*.h[ps]") if not path.is_relative_to(run.database.folder)] == []


def test_the_limits_on_archives_apply(tmp_path, monkeypatch):
    monkeypatch.setattr("viewer.data.reading.limits.EXPANDED_BYTES", 1 << 20)
    with pytest.raises(ProfileError, match="limit"):
        load(repacked(tmp_path / "a.heapglass", lambda members: members.update({"leak/tally.hp": bytes(30 << 20)})))


@pytest.mark.parametrize("fault", [writer.Cancelled(), OSError(errno.ENOSPC, "No space left on device")])
def test_a_cancel_or_a_full_disk_leaves_the_earlier_file(demo, write, tmp_path, fault):
    def fail(share):
        if share > 0.5:
            raise fault

    earlier = write("a.heapglass", SAVED.read_bytes())
    with pytest.raises((writer.Cancelled, writer.UsageError)):
        writer.save(SaveContents([RunToSave.of_run(demo, [])]), earlier, fail)
    assert (earlier.read_bytes(), list(tmp_path.iterdir())) == (SAVED.read_bytes(), [earlier])


def test_a_new_note_compresses_no_large_file_again_and_needs_no_original(write, tmp_path, monkeypatch):
    log = write("run/leak.log", (EXAMPLES / "xsb/leak.log").read_bytes() + b"output\n" * 300_000)
    with load(log) as run:
        writer.save(contents := SaveContents([RunToSave.of_run(run, [])]), first := tmp_path / "a.heapglass")
        monkeypatch.setattr(writer, "_compress", None)
        writer.save(contents, first)
        original = log.read_bytes()
        log.unlink()
        writer.save(replace(contents, view={"search": "x"}), tmp_path / "b.heapglass", earlier=first)
    with zipfile.ZipFile(io.BytesIO((tmp_path / "b.heapglass").read_bytes())) as packed:
        assert packed.read("run/leak.log") == original


def test_no_file_of_the_users_is_overwritten(heapglass, write):
    saved, profile = write("a.heapglass", SAVED.read_bytes()), write("a.hp", (LEAK / "tally.hp").read_bytes())
    assert "saved investigation" in heapglass("report", SAMPLES / "massif/massif.out.fixed", "-o", saved)[2]
    assert "never overwritten" in heapglass("save", saved, "-o", profile)[2]


def test_notes_and_sources_are_not_lost_by_saving_over_them(heapglass, tmp_path):
    whole = shutil.copy(SAVED, tmp_path / "whole.heapglass")
    damaged = repacked(tmp_path / "damaged.heapglass", lambda members: members.update({"manifest.json": b"{"}))
    with zipfile.ZipFile(whole) as packed:
        packed.extractall(tmp_path / "unpacked")
    same_run = next((tmp_path / "unpacked").glob("*/*.hp")).parent
    cases = (FIXED, whole, "another run"), (same_run, whole, "1 source file"), (damaged, damaged, "cannot be read")
    shutil.rmtree(same_run / "kept-sources")
    for run, target, lost in cases:
        before = target.read_bytes()
        status, _, complaint = heapglass("save", run, "-o", target)
        assert (status, lost in complaint, target.read_bytes() == before) == (2, True, True)
