import csv
import io
import json
import os
import struct
import sys

import duckdb
import numpy as np
import pytest

from tests.support import DEMO, EXAMPLES, FIXED, GHC, LEAK, alone, heap_profile, records, report
from viewer.cli.terminal import Terminal
from viewer.export.summary import Section
from viewer.views.content.tables import Column, Table

OLD, NEW = LEAK / "tally.eventlog", FIXED / "tally.eventlog"
ODD = ["<b>", "<*>", "'; --", "%", "_", "\\\\", "=cmd", "+++", "[red]x", "\x07bell\x9b"]


def test_summary(heapglass):
    status, text, errors = heapglass("summary", *DEMO)
    assert (status, errors) == (0, "")
    assert all(part in text for part in ("Leak suspect: record", "26.5 MB", "1,543", "6.07 s", "parseLine", "Request"))
    told = json.loads(heapglass("summary", "--json", *DEMO)[1])
    assert {"kind": "leak", "subject": "record"}.items() <= told["findings"][0].items()
    assert told["figures"]["peak_live"] == {"value": 26_492_088, "unit": "bytes", "quality": "exact"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_the_summary_comes_with_a_line_saying_why():
    done = alone("-", input=(LEAK / "tally.hp").read_bytes())
    assert done.returncode == 0
    assert b"standard input" in done.stdout
    assert b"26.5 MB" in done.stdout
    assert b"no display" in done.stderr


def test_export_holds_exactly_the_selection(heapglass, tmp_path):
    for view in ("tree", "pauses", "heap"):
        assert (
            heapglass(
                "export",
                *DEMO,
                "--view",
                view,
                "-o",
                tmp_path / f"{view}.csv",
                "--from",
                "1",
                "--to",
                "4600ms",
                "--procedure",
                "record",
            )[0]
            == 0
        )
    [record] = [row for row in records(tmp_path / "tree.csv") if row["Name"] == "record"]
    assert record["Path"] == "MAIN > main > ingest > record"
    assert record["Allocated (bytes, with callees, whole run)"] == "140780720"
    assert len(records(tmp_path / "tree.csv")) == 25
    assert len(records(tmp_path / "pauses.csv")) == 1106
    assert {row["cost centre"] for row in records(tmp_path / "heap.csv")} == {"record", "bump"}


@pytest.mark.parametrize("view", ["heap", "window"])
def test_a_picture_needs_no_display(tmp_path, view):
    done = alone("export", *DEMO, "--view", view, "-o", tmp_path / "a.png")
    assert (done.returncode, done.stderr) == (0, b"")
    assert struct.unpack(">I", (tmp_path / "a.png").read_bytes()[16:20])[0] >= 2200


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--view", "tree", "--procedure", "recrod"], "Did you mean record"),
        (["--view", "types", "--type", "Nope"], "no type or band named Nope"),
        (["--view", "pauses", "--from", "5", "--to", "2"], "range is empty"),
        (["--view", "closures"], "-ticky"),
        (["--view", "pauses", "--from", "soon"], "is not a time"),
    ],
)
def test_a_failed_export_leaves_the_file_as_it_was(heapglass, write, words, cause):
    target = write("out.csv", "precious")
    status, _, errors = heapglass("export", *DEMO, "-o", target, *words)
    assert (status, target.read_text()) == (2, "precious")
    assert cause in errors


def test_a_full_disk_leaves_the_file_as_it_was(heapglass, write, monkeypatch):
    def full(file, _):
        file.write("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("viewer.export.tables.write_csv", full)
    target = write("out.csv", "precious")
    assert "no space left" in heapglass("export", OLD, "--view", "tree", "-o", target)[2]
    assert [(path, path.read_text()) for path in target.parent.iterdir()] == [(target, "precious")]


def test_no_export_overwrites_an_input(heapglass, write):
    path = write("profile.csv", text := heap_profile([{"A": 8}]))
    for words in (["export", "--view", "heap"], ["report"]):
        assert heapglass(*words, path, "-o", path)[0] == 2
    assert path.read_text() == text


def test_no_export_overwrites_a_profile_that_is_no_input(heapglass, write):
    first, second = (write(name, heap_profile([{name: 8}])) for name in ("a.hp", "b.hp"))
    status, _, errors = heapglass("report", "-o", first, second)
    assert (status, first.read_text()) == (2, heap_profile([{"a.hp": 8}]))
    assert "a.hp" in errors


@pytest.mark.parametrize(
    ("words", "name"), [(["report"], "a.html"), *((["export", "--view", view], "a.csv") for view in ("tree", "pauses"))]
)
def test_an_export_replaces_an_earlier_one(heapglass, tmp_path, words, name):
    assert [heapglass(*words, OLD, "-o", tmp_path / name)[0] for _ in range(2)] == [0, 0]


def test_two_gc_logs_are_two_runs_and_the_second_lends_the_first_no_finding(heapglass):
    told = json.loads(heapglass("summary", "--json", FIXED / "tally.gclog", LEAK / "tally.gclog")[1])
    assert any(
        "two runs; `heapglass compare`" in note and f"fixed{os.sep}tally.gclog" in note for note in told["notes"]
    )
    assert "leak" not in [finding["kind"] for finding in told["findings"]]


def test_sql_writes_utf8_whatever_the_encoding_of_the_output(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    done = alone("sql", "SELECT DISTINCT label || '←' FROM census", EXAMPLES / "massif/massif.out.leaky")
    assert (done.returncode, done.stderr, "←" in done.stdout.decode()) == (0, b"", True)


def test_sql_spells_out_control_characters(heapglass, write):
    path = write("a.hp", heap_profile([{"a\x1bcb\x07": 8}]))
    assert heapglass("sql", "SELECT name FROM census", path)[1].split() == ["name", "a\\x1bcb\\x07"]


def test_text_stays_text(heapglass, write, tmp_path):
    path = write("odd.hp", heap_profile([dict.fromkeys(ODD, 8)] * 3))
    heapglass("export", path, "--view", "types", "-o", tmp_path / "a.csv")
    assert [row["Type"] for row in records(tmp_path / "a.csv")] == [
        *(f"'{name}" if name[0] in "=+" else name for name in ODD[:-1]),
        "'\\x07bell\\x9b",
    ]
    for name in ODD:
        assert heapglass("export", path, "--view", "heap", "-o", tmp_path / "b.csv", f"--type={name}")[0] == 0
        assert len(records(tmp_path / "b.csv")) == 3
    text = heapglass("summary", path)[1]
    assert all(name in text for name in [*ODD[:-1], "\\x07bell\\x9b"])
    heapglass("report", path, "-o", tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "&lt;b&gt;" in page
    assert "<b>" not in page


def test_sql(heapglass):
    status, text, _ = heapglass(
        "sql", "SELECT kind, count(*) AS n, '=x' AS t FROM pauses GROUP BY kind ORDER BY kind", OLD
    )
    assert (status, list(csv.reader(io.StringIO(text)))) == (
        0,
        [["kind", "n", "t"], ["major", "37", "'=x"], ["minor", "1506", "'=x"]],
    )
    status, _, errors = heapglass("sql", "SELECT nope FROM pauses", OLD)
    assert (status, "nope" in errors, "unforeseen" in errors) == (2, True, False)


def test_dump(heapglass, tmp_path):
    assert heapglass("dump", OLD, "-o", tmp_path / "it's here")[0] == 0
    views = heapglass("sql", "SELECT table_name FROM information_schema.tables WHERE table_schema = 'main'", OLD)[1]
    written = {path.name for path in (tmp_path / "it's here").iterdir()}
    assert written == {f"{view}.parquet" for view in views.split()[1:]}
    assert len(written) >= 26
    assert duckdb.read_parquet(str(tmp_path / "it's here/pauses.parquet")).count("*").fetchall() == [(1543,)]


def test_compare_shows_the_fix_and_who_accounts_for_it(heapglass):
    status, text, _ = heapglass("compare", OLD, NEW)
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert status == 0
    assert "Peak live (census) 26.5 MB 44.4 kB -26.4 MB -99.8%" in lines
    assert "Pause time 6.07 s 79 ms -5.99 s -98.7%" in lines
    told = json.loads(heapglass("compare", OLD, NEW, "--json")[1])
    assert [row["Cost centre"] for row in told["procedures"][:3]] == ["bump", "record", "ingest"]
    assert told["warnings"] == ["The runs got 21% and 27% of a core, so their wall times say nothing."]


def test_compare_matches_by_name_and_never_prints_infinity(heapglass, write):
    old = write("old/a.prof", report([(0, "MAIN", 0), (1, "kept", 100), (1, "dropped", 50)]))
    new = write("new/a.prof", report([(0, "MAIN", 0), (1, "added", 70), (1, "kept", 300)]))
    lines = [" ".join(line.split()) for line in heapglass("compare", old, new)[1].splitlines()]
    assert {"kept 100 B 300 B +200 B +200.0%", "added – 70 B +70 B new", "dropped 50 B – -50 B gone"} <= set(lines)


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [("phases-hy.hp", "phases-hm.hp", "breakdown"), ("phases-hc.prof", "phases-pa.prof", "-pa")],
)
def test_compare_warns_of_what_is_not_comparable(heapglass, old, new, warning):
    assert any(
        warning in text for text in json.loads(heapglass("compare", GHC / old, GHC / new, "--json")[1])["warnings"]
    )


def test_errors_are_a_line_and_never_a_traceback(heapglass, monkeypatch):
    assert heapglass("summary", "gone.hp") == (
        2,
        "",
        "heapglass: gone.hp: cannot be read: no such file or directory.\n",
    )
    monkeypatch.delenv("HEAPGLASS_DEBUG", raising=False)
    monkeypatch.setattr("viewer.cli.summary.print_summary", lambda _: 1 / 0)
    status, _, errors = heapglass("summary", OLD)
    assert (status, errors.count("\n"), "Traceback" in errors) == (2, 1, False)


def test_help_and_version(heapglass):
    assert heapglass("--version")[1].startswith("heapglass 0.")
    assert "heapglass --demo" in heapglass("--help")[1]


def test_an_example_of_the_manual_opens_by_its_name(heapglass, monkeypatch):
    monkeypatch.setattr("viewer.cli.window.why_no_window", lambda: "No display.")
    assert "held by Service.WATCHERS" in heapglass("--example", "jvm-dump")[1]


def test_the_examples_are_not_copied_over_other_files(heapglass, tmp_path):
    assert heapglass("--copy-examples", tmp_path)[0] == 0
    edited = tmp_path / "jvm/Shop.java"
    edited.write_text("mine")
    assert [heapglass("--copy-examples", target)[0] for target in (tmp_path, edited, edited / "below")] == [2, 2, 2]
    assert edited.read_text() == "mine"


def test_a_missing_library_names_its_package():
    from viewer.ui.startup import advice_on_library

    assert "apt-get install libxcb-cursor0 " in advice_on_library("libxcb-cursor.so.0", "xcb")
    assert "apt-get install libdbus-1-3 " in advice_on_library("libdbus-1.so.3", "offscreen")


def test_an_ascii_terminal_gets_plain_signs_and_spelt_out_names(write, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    printed = alone("summary", write("a.hp", heap_profile([{"naïve": 8}] * 3))).stdout.decode()
    assert "GHC - 1 file" in printed
    assert "na\\xefve" in printed


def test_a_summary_counts_the_files_that_are_too_many_to_name(heapglass, tmp_path):
    for letter, path in zip("abcdefghijkl", sorted((EXAMPLES / "go").glob("heap-*")), strict=True):
        (tmp_path / f"{letter}.pb.gz").write_bytes(path.read_bytes())  # Numbered files would be named as one.
    files = heapglass("summary", tmp_path)[1].splitlines()[1].split("  ")[0].split(" · ")
    assert len(files) == 8
    assert files[-2].endswith(" more")


def test_a_mistyped_file_beside_a_good_one_is_named_and_the_rest_is_read(heapglass):
    status, text, _ = heapglass("summary", EXAMPLES / "mercury/Prof.Decl", "logscan.gclog")
    assert (status, "string.append/3" in text) == (0, True)
    assert "logscan.gclog: Left out: cannot be read: no such file or directory." in text


def test_with_no_display_a_saved_pair_prints_its_comparison(heapglass, tmp_path, monkeypatch):
    monkeypatch.setattr("viewer.cli.window.why_no_window", lambda: "No display.")
    pair = tmp_path / "pair.heapglass"
    assert heapglass("save", "--compare", GHC / "phases-hy.hp", GHC / "phases-hm.hp", "-o", pair)[0] == 0
    status, text, _ = heapglass(pair)
    assert (status, text[:5]) == (0, "old: ")
    assert text == heapglass("compare", pair)[1]


@pytest.mark.parametrize(("letters", "line_count"), [(44, 1), (45, 2)])
def test_a_table_wraps_call_paths_between_frames(letters, line_count):
    path = f"{'a' * 45} ← {'b' * letters}"
    table = Table([Column("name", "Call path", "text", [path]), Column("n", "Size", "count", np.ones(1))])
    Terminal(file := io.StringIO()).section(Section("paths", "Paths", table, table.rows()))
    lines = file.getvalue().splitlines()[3:]
    assert len(lines) == line_count
    assert max(map(len, lines)) <= 100
    assert f" ← {'b' * letters}" in lines[-1]
