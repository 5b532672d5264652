"""What findings add to V8's sampled profiles: the lines of a function, a name for it, and Buffers."""

import json
import re

import pytest

from tests.support import SAMPLES
from viewer.data import load
from viewer.data.findings.leaks.verdict import leak_suspects
from viewer.data.findings.v8.sites import function_lines

PROBED = SAMPLES / "v8/probe-1"


def leaks_of(folder):
    with load(folder) as run:
        return leak_suspects(run)


@pytest.mark.parametrize(
    ("source", "count"),
    [
        ("rows.map((row) => ({ row }));\nnext();", 1),
        ("function f(\n  a,\n) {\n  return a;\n}\nnext();", 5),
        ("}).then((x) => {\n  keep(x);\n});\nnext();", 3),
        ("const f = (x) =>\n  g(x);\nnext();", 2),
        ('function f() { // }\n  g(\'}\', "\\"}", `\n}`, /[}]/); /* }\n */\n}\nnext();', 5),
        ("function f() {\n  neverClosed();", 0),
    ],
)
def test_a_function_ends_where_its_brackets_close(source, count):
    assert len(function_lines(source.split("\n"))) == count


@pytest.mark.parametrize(("filler", "place"), [(2, "app.js:2-6"), (20, "app.js:23")])
def test_an_anonymous_function_gets_its_caller_and_its_lines(write, tmp_path, filler, place):
    script = write(
        "app.js", "function load() {\n  ids.forEach((id) => {\n" + "step();\n" * filler + "a.join();\n});\n}"
    )

    def node(name, line, size, *children):
        frame = {"functionName": name, "url": str(script) if line >= 0 else "", "lineNumber": line, "columnNumber": 9}
        return {"callFrame": frame, "selfSize": size, "children": children}

    for number in range(1, 9):
        head = node("(root)", -1, 0, node("load", 0, 0, node("", 1, 0, node("join", -1, number * 9_000_000))))
        write(f"{number}.heapprofile", json.dumps({"head": head}))
    [leak] = leaks_of(tmp_path)
    assert (leak.place, leak.title) == (place, "Leak suspect: (anonymous), under load, by way of join")


def test_buffers_that_pile_up_are_a_leak_of_their_maker():
    [leak] = leaks_of(PROBED)
    assert (leak.title, leak.place) == ("Leak suspect: Buffers, made by render", "thumbnails.js:4")
    assert leak.size == pytest.approx(25e6, rel=0.2)


@pytest.mark.parametrize(("step", "is_leak"), [(200_000, False), (400_000, True)])
def test_buffers_must_gain_two_megabytes(write, tmp_path, step, is_leak):
    for number, path in enumerate(sorted(PROBED.glob("Heap.*"))):
        write(path.name, re.sub(r'(?<="bufferBytes":)\d+', str(number * step), path.read_text()))
    assert bool(leaks_of(tmp_path)) == is_leak


def test_an_inlined_function_neither_makes_its_caller_a_suspect_nor_loses_its_name(write, tmp_path):
    def node(name, line, megabytes, *children):
        frame = {"functionName": name, "url": "/app/app.js", "lineNumber": line, "columnNumber": 0}
        return {"callFrame": frame, "selfSize": megabytes * 1_000_000, "children": children}

    for step in range(1, 9):
        cache = node("drawChart", 10, 80 - 10 * step)
        before_inlining, after_inlining = node("collect", 20, 0, node("", 21, 2)), node("", 21, 6 * step)
        report = node("report", 0, 10 * step, cache, before_inlining, after_inlining)
        write(f"{step}.heapprofile", json.dumps({"head": {**node("(root)", -1, 0), "children": [report]}}))
    [leak] = leaks_of(tmp_path)
    assert (leak.title, leak.size) == ("Leak suspect: (anonymous), under collect", 42_000_000)


@pytest.mark.parametrize(("first_direct_call", "culprit"), [(4, "validate"), (1, "handle")])
def test_a_leak_stays_with_its_function_when_that_is_inlined(write, tmp_path, first_direct_call, culprit):
    def node(name, line, megabytes, *children):
        url = "/app/node_modules/ajv/core.js" if name == "compile" else "/app/app.js"
        frame = {"functionName": name, "url": url, "lineNumber": line, "columnNumber": 0}
        return {"callFrame": frame, "selfSize": megabytes * 1_000_000, "children": children}

    for step in range(1, 13):
        through_validate = node("validate", 8, 0, node("compile", 1, 5 * min(step, 3)))
        direct = [node("compile", 1, 5 * (step - first_direct_call + 1))] * (step >= first_direct_call)
        handle = node("handle", 12, 0, through_validate, *direct)
        write(f"{step:02}.heapprofile", json.dumps({"head": {**node("(root)", -1, 0), "children": [handle]}}))
    assert [leak.title for leak in leaks_of(tmp_path)] == [f"Leak suspect: {culprit}, by way of compile"]
