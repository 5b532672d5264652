"""A leak in an installed Node tool, which a launcher such as npx has started."""

import json

import pytest

from viewer.data import load
from viewer.data.analysis.metadata import metadata
from viewer.data.comparing.fates import Outcome, fates
from viewer.data.findings.leaks.verdict import leak_suspects
from viewer.views.difference.verdict import warnings

TOOL, LIBRARY = "/app/node_modules/@acme/mock", "/app/node_modules/lodash/lodash.js"


def node(name, url, megabytes, *children):
    frame = {"functionName": name, "url": url, "lineNumber": 4, "columnNumber": 0}
    return {"callFrame": frame, "selfSize": int(megabytes * 1_000_000), "children": children}


@pytest.fixture
def recorded(write, tmp_path):
    def make(folder, script, pid=7, size=5, in_list=0):
        for step in range(1, 9):
            leak = node("list", f"{TOOL}/router.js", in_list, node("clone", LIBRARY, size * step))
            notes = {"version": 1, "seconds": step, "samplingStep": 131072, "script": script}
            profile = {"head": node("(root)", "", 0, leak), "heapglass": notes}
            write(f"{folder}/Heap.20270101.12000{step}.{pid}.0.00{step}.heapprofile", json.dumps(profile))
        return tmp_path / folder

    return make


def test_the_package_that_the_largest_process_ran_is_own(recorded):
    recorded("out", "/app/node_modules/cross-env/bin.js", pid=6, size=0.01)
    with load(recorded("out", f"{TOOL}/bin.js")) as run:
        assert metadata(run).values["program"] == "@acme/mock"
        assert leak_suspects(run)[0].place == "router.js:5"


def test_a_leak_is_neither_gone_nor_new_because_other_code_is_taken_as_own(recorded):
    with load(recorded("old", "")) as old, load(recorded("new", f"{TOOL}/bin.js", in_list=1)) as new:
        assert [leak_suspects(run)[0].subject for run in (old, new)] == ["clone", "list"]
        assert {fate.outcome for fate in fates(old, new)} == {Outcome.CANNOT_TELL}
        assert any("--own" in line for line in warnings(old, new))
        assert not any("--own" in line for line in warnings(new, new))


def test_a_function_that_keeps_as_much_through_a_library_is_not_said_to_have_none(recorded, write, tmp_path):
    for step in range(1, 9):
        kept = node("list", f"{TOOL}/router.js", 0, node("clone", LIBRARY, 40))
        head = node("(root)", "", 0, kept, node("log", f"{TOOL}/log.js", 5 * step))
        notes = {"version": 1, "seconds": step, "script": f"{TOOL}/bin.js"}
        write(f"new/{step}.heapprofile", json.dumps({"head": head, "heapglass": notes}))
    with load(recorded("old", f"{TOOL}/bin.js", in_list=5)) as old, load(tmp_path / "new") as new:
        assert [fate.outcome for fate in fates(old, new)] == [Outcome.CANNOT_TELL, Outcome.NEW]
