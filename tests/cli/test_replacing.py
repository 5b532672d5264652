"""What commands and SQL may replace, who may read what they write, and what a killed process leaves."""

import os
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import pytest

from tests.support import DEMO, FIXED, LEAK
from tests.systems import needs_modes
from viewer.data import load
from viewer.data.loading.load import Options, open_run
from viewer.data.loading.saved_archive import read_manifest
from viewer.data.model.manifest import Bookmark
from viewer.export.saving import writer
from viewer.export.saving.contents import RunToSave, SaveContents
from viewer.export.saving.earlier import merged_bookmarks

PROFILE = LEAK / "tally.hp"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def notes_in(path):
    return [bookmark.note for bookmark in read_manifest(Path(path)).bookmarks]


@pytest.mark.parametrize(
    ("command", "name", "content"),
    [
        ("export --view heap -o mine.csv", "mine.csv", "Name,Size (bytes)\r\nmy,1\r\n"),
        ("export --view heap -o mine.svg", "mine.svg", '<?xml version="1.0"?><svg/>'),
        ("export --view heap -o mine.png", "mine.png", b"\x89PNG\r\n\x1a\n"),
        ("report -o index.html", "index.html", "<!DOCTYPE html><title>My site</title>"),
        ("dump -o .", "census.parquet", "PAR1 mine PAR1"),
        ("save -o heap.hprof", "heap.hprof", b"JAVA PROFILE 1.0.2\0"),
    ],
)
def test_a_command_replaces_its_own_output_and_no_other_file(qapp, heapglass, write, command, name, content):
    before = (mine := write(name, content)).read_bytes()
    status, _, complaint = heapglass(*command.split(), PROFILE)
    assert (status, "another name" in complaint, mine.read_bytes()) == (2, True, before)
    mine.write_bytes(b"")
    assert heapglass(*command.split(), PROFILE)[0] == 0
    os.utime(mine, (1, 1))  # as after a checkout, which keeps no extended attribute either
    assert heapglass(*command.split(), PROFILE)[0] == 0
    assert mine.stat().st_mtime > 1


def test_a_saved_file_gives_way_only_to_its_own_run_which_may_have_grown(heapglass, write):
    text = PROFILE.read_bytes()
    growing = write("run/a.hp", text[: text.rindex(b"BEGIN_SAMPLE")])
    assert heapglass("save", growing, "-o", "a.heapglass", "--note", "first")[0] == 0
    status, _, complaint = heapglass("save", FIXED, "-o", "a.heapglass")
    assert (status, "holds another run" in complaint) == (2, True)
    growing.write_bytes(text)
    assert heapglass("save", growing, "-o", "a.heapglass", "--note", "second")[0] == 0
    assert notes_in("a.heapglass") == ["first", "second"]


@pytest.mark.parametrize(
    ("ours", "theirs", "merged"), [("abx", "aby", "abxy"), ("b", "aby", "by"), ("abx", "a", "ax"), ("xb", "yb", "xby")]
)
def test_bookmarks_are_merged_with_those_of_another_writer(ours, theirs, merged):
    base, ours, theirs = ([Bookmark(note) for note in notes] for notes in ("ab", ours, theirs))
    assert "".join(each.note for each in merged_bookmarks(base=base, ours=ours, theirs=theirs)) == merged


def test_a_save_that_another_overtakes_keeps_both_notes(demo):
    def save(note, progress=lambda _: None):
        writer.save(SaveContents([RunToSave.of_run(demo, [])], bookmarks=[Bookmark(note)]), target, progress)

    target = Path("a.heapglass")
    save("slow", lambda _: target.exists() or save("quick"))
    assert notes_in(target) == ["slow", "quick"]


@needs_modes
def test_what_holds_the_programs_data_is_for_its_owner_alone(heapglass):
    heapglass("save", PROFILE, "-o", "a.heapglass")
    heapglass("dump", PROFILE, "-o", ".")
    assert {stat.S_IMODE(path.stat().st_mode) for path in Path().iterdir()} == {0o600}


@pytest.mark.parametrize(
    "query",
    [
        "COPY (SELECT 1) TO 'é''s.hp'",
        "SELECT 'é;'; /* to 'new' */ copy (SELECT 1 AS \"to\") -- x\n to 'é''s.hp' (FORMAT parquet)",
        "EXPLAIN ANALYZE COPY census TO './é''s.hp'",
        "PREPARE p AS COPY census TO 'é''s.hp'; EXECUTE p",
        "COPY census TO ('é''s' || '.hp')",
        "COPY census TO '.' (PARTITION_BY series, OVERWRITE)",
        "EXPORT DATABASE '.'",
        "PRAGMA enable_profiling; SET profiling_output = 'é''s.hp'; SELECT 1",
        "SET log_query_path = 'é''s.hp'",
        "ATTACH 'é''s.hp' AS mine (READ_WRITE)",
        "INSTALL './none.duckdb_extension'",
        "FORCE INSTALL './none.duckdb_extension'",
        "SET autoinstall_known_extensions = true",
    ],
)
def test_sql_replaces_no_file_and_installs_nothing(demo, write, query):
    mine = write("é's.hp", "mine")
    with pytest.raises(duckdb.PermissionException):
        demo.sql(query)
    assert (list(mine.parent.iterdir()), mine.read_text()) == ([mine], "mine")


@pytest.mark.parametrize("in_memory", [False, True])
def test_sql_reads_no_python_variable(in_memory):
    with open_run([str(PROFILE)], Options(), in_memory=in_memory) as run, pytest.raises(duckdb.CatalogException):
        run.sql("FROM query")  # the name of the argument


def test_sql_writes_a_new_file_once(heapglass):
    query = "COPY (SELECT 'install' AS logging) TO 'new.csv'"
    assert heapglass("sql", query, PROFILE)[0] == 0
    status, _, complaint = heapglass("sql", query.replace("install", "other"), PROFILE)
    assert (status, "replaces no file" in complaint, Path("new.csv").read_text()) == (2, True, "logging\ninstall\n")


def test_sql_gives_a_date_with_its_time_zone(demo):
    [(date,)] = demo.sql("SELECT '2024-05-01T12:00:00+02:00'::timestamptz").fetchall()
    assert date.timestamp() == 1714557600


def test_the_next_start_removes_what_a_killed_process_left_and_nothing_of_a_live_one(tmp_path, monkeypatch):
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    script = """
from pathlib import Path
from viewer.data.writing.temporary import draft_for, private_folder
(private_folder() / "strings").write_text("secret")
with draft_for(Path("a.heapglass").absolute(), 0o600):
    print(flush=True)
    input()"""
    environment = os.environ | {"TMPDIR": str(temporary), "PYTHONPATH": str(Path(__file__).parents[2])}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], env=environment, **pipes) as owner:
        owner.stdout.readline()
        load(*DEMO).close()
        assert (len(list(temporary.glob("*/strings"))), len(list(tmp_path.glob(".heapglass-*")))) == (1, 1)
        owner.kill()
    load(*DEMO).close()
    assert list(tmp_path.rglob("*")) == [temporary]
