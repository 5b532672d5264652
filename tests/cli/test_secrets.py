"""Secrets are planted in command lines, the environment, keys and strings, and nothing made to be shared has one."""

import json
import re
import shutil

import pytest

from tests.imported import runs_kept_open
from tests.support import EXAMPLES, SAMPLES, alone, rows
from viewer.data import load
from viewer.data.analysis.selection import Selection, Subject
from viewer.export.report import report_html
from viewer.views.bookmarks import Mark
from viewer.views.registry import VIEWS

#: Each secret has this in it. It reads as a word, so its spelling does not give it away.
MARK = "tangerine"
ARGUMENTS = [f"--api-key={MARK}1", "--token", f"{MARK}2", f"postgres://app:{MARK}3@db/x", f"-p{MARK}", f"--{MARK}"]
NODE_PROGRAM = """
const secret = process.env.API_TOKEN;
class Sessions {}
class Item { constructor() { this.payload = new Array(400).fill(1.5); this.note = secret + "Note"; } }
global.sessions = new Sessions();
const [byAddress, bySymbol] = [{}, {}];
sessions[secret] = { byAddress, bySymbol };
const lists = [byAddress[secret + "@example.com"] = [], bySymbol[Symbol(secret)] = [], sessions[secret + "Key"] = []];
lists.forEach((list) => { for (let count = 0; count < 800; count++) list.push(new Item()); });
lists.length = 0;
require("v8").writeHeapSnapshot();
"""
JAVA_PROGRAM = "public class App { public static void main(String[] words) { System.gc(); } }"


@pytest.fixture
def shared_texts(heapglass, tmp_path):
    """Runs every command that writes something to share, and gives all that they print and write."""

    def run(one, other):
        (out := tmp_path / "shared").mkdir()
        commands = [
            *(["summary", one, *form] for form in ([], ["--json"], ["--markdown"])),
            *(["compare", one, other, *form] for form in ([], ["--json"])),
            ["compare", one, other, "-o", out / "compare.html"],
            ["check", one, "--max-live", "1TB"],
            ["compare", one, other, one, "-o", out / "runs.csv"],
            ["report", one, "--baseline", other, "-o", out / "report.html"],
            ["export", one, "--view", "window", "-o", out / "window.svg"],
            ["dump", one, "-o", out / "dump"],
        ]
        texts = []
        with runs_kept_open():
            for command in commands:
                status, output, errors = heapglass(*command)
                assert status == 0 or command[0] == "check", errors
                texts += [output, errors]
        with load(one) as opened:
            texts += [str(rows(opened, f"FROM {view}")) for (view,) in rows(opened, "SHOW TABLES")]
            for selection in (Selection(), Selection(subjects=(Subject("type", "Item"),))):
                contents = [
                    view.content(opened, selection) for view in VIEWS.values() if view.offered(opened, selection)
                ]
                for table in filter(None, (content.exported() for content in contents if not content.empty)):
                    columns = [column for column in table.columns if column.is_text]
                    texts += [str(column.values[row]) for column in columns for row in table.rows()]
        return "\n".join(texts + [path.read_text(errors="replace") for path in out.rglob("*") if path.is_file()])

    return run


@pytest.fixture(autouse=True)
def secret_in_the_environment(monkeypatch):
    monkeypatch.setenv("API_TOKEN", MARK)


def report_and_difference(heapglass, one, other):
    """Gives the two texts that have a command line, and all that is stored of it for any other."""
    page = one.parent / "report.html"
    assert heapglass("report", one, "-o", page)[0] == 0
    query = "FROM private.metadata UNION ALL SELECT name, value FROM private.track_metadata"
    stored = heapglass("sql", query, one)[1]
    return page.read_text(encoding="utf-8") + stored + heapglass("compare", one, other, "--json")[1]


def leaks(text):
    return re.findall(rf".{{0,60}}{MARK}.{{0,20}}", text)


def recorded(folder, *words):
    done = alone("record", "-o", "run", "--no-open", *words, cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder / "run"


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_nothing_of_a_node_program_gets_out(shared_texts, write, tmp_path):
    write("server.js", NODE_PROGRAM)
    run = recorded(tmp_path, "--", "node", "--max-old-space-size=200", f"--title={MARK}", "server.js", *ARGUMENTS)
    assert MARK in next(run.glob("*.heapsnapshot")).read_text()
    text = shared_texts(run, run / "server.gclog")
    assert leaks(text) == []
    assert "node --max-old-space-size=200 --title=[hidden] server.js" in text
    assert "global.sessions[key]" in text


@pytest.mark.skipif(not shutil.which("javac"), reason="No JDK is installed")
def test_nothing_of_a_java_program_gets_out(heapglass, write, tmp_path):
    write("App.java", JAVA_PROGRAM)
    options = ["-Xmx64m", f"-Ddb.pw={MARK}", f"-XX:OnError=mail {MARK}"]
    run = recorded(tmp_path, "--", "java", *options, "App.java", *ARGUMENTS)
    text = report_and_difference(heapglass, run, SAMPLES / "jvm/unified/17-zgc-plain.log")
    assert leaks(text) == []
    assert "java -Xmx64m -Ddb.pw=[hidden] -XX:OnError=[hidden] App.java" in text
    warning = " ".join(heapglass("save", run, "-o", tmp_path / "run.heapglass")[1].split())
    assert "whole command line, with the values of -D" in warning
    recording = next(run.glob("*.jfr")).read_bytes()
    assert (b"-Ddb.pw" in recording, b"API_TOKEN" in recording, b"keystore.type" in recording) == (True, False, False)


@pytest.mark.parametrize(
    ("sample", "pattern", "planted", "kept"),
    [
        (
            SAMPLES / "ghc/9.10.3/phases-hc.hp",
            r'(?<=JOB ")\S+',
            rf"\g<0> {{}} +RTS -A8m -S{MARK} -RTS -hd{MARK}",
            "-A8m",
        ),
        (SAMPLES / "ghc/9.10.3/phases-hc.prof", r"\+RTS", r"{} +RTS -A8m", "-A8m"),
        (SAMPLES / "ghc/9.10.3/workers.gclog", r"\+RTS", r"{} +RTS -A8m", "-A8m"),
        (EXAMPLES / "massif/massif.out.leaky", r"desc: .*\n(cmd: .*)", rf"desc: --depth=9 --x={MARK}\n\1 {{}}", "=9"),
        (SAMPLES / "jvm/legacy/8-g1-plain.log", "flags: ", r"flags: -XX:NewRatio=7 -XX:OnError=mail {} ", "Ratio=7"),
    ],
)
def test_nor_does_the_command_line_in_a_profile(heapglass, write, sample, pattern, planted, kept):
    edited = re.sub(pattern, planted.format(" ".join(ARGUMENTS)), sample.read_text(), count=1)
    assert MARK in edited
    text = report_and_difference(heapglass, write(f"one/{sample.name}", edited), sample)
    assert leaks(text) == []
    assert kept in text


def test_runs_that_differ_in_a_hidden_argument_are_no_repeats(heapglass, write):
    profile = (SAMPLES / "ghc/9.10.3/phases-hc.hp").read_text()
    paths = [write(f"{n}/a.hp", re.sub(r'(?<=JOB ")\S+', rf"\g<0> {MARK}{n}", profile, count=1)) for n in (1, 2)]
    assert json.loads(heapglass("compare", *paths, "--json")[1])["warnings"][0].startswith("The arguments differ.")


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_a_varied_secret_names_no_folder_and_no_row(heapglass, write, tmp_path):
    write("app.js", "gc();")
    run = recorded(tmp_path, f"--vary=DB_KEY={MARK}1", f"--vary=DB_KEY={MARK}2", "--", "node", "--expose-gc", "app.js")
    table = heapglass("compare", run, "--json")[1]
    assert leaks(table) == []
    assert len(json.loads(table)["rows"]) == 2


def test_a_report_has_local_source_only_if_asked():
    with load(EXAMPLES / "ghc") as run:
        selection = Selection(subjects=(Subject("procedure", "record"),)).showing(code="source")
        marks = [Mark("", selection, "")]
        assert "M.alter" in report_html(run, Selection(), marks, with_sources=True)
        assert "M.alter" not in report_html(run, Selection(), marks)
