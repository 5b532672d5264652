"""A text record of all that the public surface says about a sample: its SQL views, JSON and CSV files.

It is made with `viewer.data.load` and the `heapglass` command, so it outlives any change of the private code.
After an intended change, renew the records with `scripts/renew-golden`, and read their diff.
"""

import contextlib
import csv
import hashlib
import io
import json
import re
import tempfile
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from tests.imported import import_once
from viewer.cli import main
from viewer.data import load

ROOT = Path(__file__).parent.parent.parent
RECORDS = Path(__file__).parent / "records"
ROWS_SPELT_OUT = 3  # The rest of a table is held by its digest, which keeps the records small.


class Case(NamedTuple):
    files: str
    twin: str  # what `compare` sets it against
    selections: tuple[str, ...] = ()  # each is applied to the SELECTED_VIEWS


SELECTED_VIEWS = ("heap", "pauses", "statistics", "tree", "flat", "callers", "flame", "types", "details")
NODE_FILES = ("server-1.heapsnapshot.xz", "server-2.heapsnapshot.xz", "server-3.heapsnapshot.xz", "trace-gc.log")
CASES = {
    "ghc": Case(
        "resources/examples/ghc/tally.eventlog resources/examples/ghc/tally-json.hp",
        "tests/samples/ghc/fixed/tally.eventlog",
        ("--from 1 --to 4.6 --procedure record", "--type Request"),
    ),
    "ghc-info-tables": Case(
        "tests/samples/ghc/9.10.3/phases-hi.eventlog", "tests/samples/ghc/9.10.3/phases-hy.hp", ("--type Tree",)
    ),
    "ghc-nonmoving": Case(
        "tests/samples/ghc/9.10.3/workers-nonmoving.eventlog", "tests/samples/ghc/9.10.3/workers-n4.eventlog"
    ),
    "mercury": Case(
        "resources/examples/mercury/Prof.Decl resources/examples/mercury/logscan.stderr.txt",
        "tests/samples/mercury/32bit-profall",
        ("--from 0.2 --to 0.9 --word-size 8", "--type list.list/1"),
    ),
    "node-snapshots": Case(
        " ".join(f"resources/examples/node/{name}" for name in NODE_FILES),
        "tests/samples/v8/snapshots/fixed.tar.xz",
        ("--type Array",),
    ),
    "node-trace": Case("tests/samples/v8/oom.log", "tests/samples/v8/workers.log", ("--from 0.2 --to 0.4",)),
    "jvm": Case("resources/examples/jvm", "tests/samples/jvm/fixed", ("--from 2 --to 5",)),
    "go": Case("resources/examples/go", "tests/samples/go/fixed", ("--from 0.5 --to 1.2",)),
    "python": Case("resources/examples/python/pricing.pyheap", "tests/samples/python/fixed.pyheap", ("--type Quote",)),
    "xsb": Case(
        "resources/examples/xsb/leak.log", "tests/samples/xsb/v5.0/fixed-indirection-vec.log", ("--from 2 --to 5",)
    ),
    "spidermonkey": Case(
        "tests/samples/spidermonkey/detailed/sm102-leaky.txt",
        "tests/samples/spidermonkey/detailed/sm102-fixed.txt",
        ("--from 0.2 --to 0.6",),
    ),
    "heaptrack": Case(
        "resources/examples/heaptrack/heaptrack.tickets.zst",
        "tests/samples/heaptrack/tickets-fixed.zst",
        ("--from 1 --to 2",),
    ),
    "massif": Case("resources/examples/massif/massif.out.leaky", "tests/samples/massif/massif.out.fixed"),
}


def heapglass(*words):
    """Return the exit status and the output of a command."""
    output = io.StringIO()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(io.StringIO()):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
    return status, output.getvalue()


def view_names():
    usage = " ".join(heapglass("export", "--help")[1].split())
    return re.search(r"--view \w+ ((?:[a-z-]+, )+[a-z-]+)", usage)[1].split(", ")


def exported_rows(files, view, selection=""):
    """Return the rows of a view's CSV, header first, or None if the run has nothing for that view."""
    with tempfile.TemporaryDirectory() as folder:
        target = Path(folder) / "view.csv"
        if heapglass("export", *files.split(), "--view", view, "-o", target, *selection.split())[0]:
            return None
        with target.open(newline="", encoding="utf-8") as file:
            return list(csv.reader(file))


def normalised(text):
    """Cut decimals to nine digits, since the last ones depend on the order of additions, and give paths slashes."""
    text = re.sub(r"\b(?:resources|tests)(?:(?:/|\\+)[\w.-]+)+", lambda path: re.sub(r"\\+", "/", path[0]), text)
    return re.sub(r"\d+\.\d{6,}(?:e-?\d+)?", lambda number: f"{float(number[0]):.9g}", text)


def table_record(title, header, rows):
    lines = [normalised(" | ".join(map(str, row))) for row in rows]
    digest = hashlib.sha256("\n".join(lines).encode()).hexdigest()[:12]
    first_lines = [line[:240] for line in lines[:ROWS_SPELT_OUT]]
    return [f"== {title}: {len(lines)} rows, digest {digest}", " | ".join(header), *first_lines]


def json_record(title, text):
    lines = [f"== {title}"]
    for key, value in json.loads(text).items():
        members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
        lines += [f"{key}.{name}: {json.dumps(member)}" for name, member in members] or [f"{key}: {json.dumps(value)}"]
    return [normalised(line) for line in lines]


def snapshot(case):
    lines = []
    with contextlib.chdir(ROOT), mock.patch("viewer.data.loading.load.import_into", import_once):
        with load(*case.files.split()) as run:
            for (view,) in run.sql("SHOW TABLES").fetchall():
                relation = run.sql(f"FROM {view} ORDER BY ALL")
                lines += table_record(f"sql {view}", relation.columns, relation.fetchall())
        lines += json_record("summary", heapglass("summary", *case.files.split(), "--json")[1])
        lines += json_record("compare", heapglass("compare", case.files.split()[0], case.twin, "--json")[1])
        exports = [(view, "") for view in view_names()]
        exports += [(view, selection) for selection in case.selections for view in SELECTED_VIEWS]
        for view, selection in exports:
            if rows := exported_rows(case.files, view, selection):
                lines += table_record(f"csv {view} {selection}".strip(), rows[0], rows[1:])
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    RECORDS.mkdir(exist_ok=True)
    for name, case in CASES.items():
        (RECORDS / f"{name}.txt").write_text(snapshot(case), encoding="utf-8")
