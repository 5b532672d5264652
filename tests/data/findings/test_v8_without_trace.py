"""Recordings of a Node whose trace went elsewhere, or was lost with the process."""

import json

import pytest

from tests.support import findings_of, problems
from viewer.data import load
from viewer.data.findings.leaks.verdict import LeakOutcome, leak_verdict
from viewer.data.model.process import Process, Sample

MB = 1_000_000
FATAL = "FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory\r\n"
FIRST = "Heap.20270101.120001.7.0.001.heapprofile"


@pytest.fixture
def recorded(write, tmp_path):
    def make(megabytes, status):
        frame = {"functionName": "remember", "url": "/app/app.js", "lineNumber": 1, "columnNumber": 0}
        for step, size in enumerate(megabytes, 1):
            head = {"callFrame": frame, "selfSize": size * MB, "children": []}
            profile = {"head": head, "heapglass": {"version": 1, "seconds": step}}
            write(f"Heap.20270101.12000{step}.7.0.00{step}.heapprofile", json.dumps(profile))
        seconds = len(megabytes)
        samples = [Sample(half / 2, (40 + megabytes[(half - 1) // 2]) * MB, 0) for half in range(1, 2 * seconds + 1)]
        figures = {"wall_seconds": seconds, "cpu_seconds": 1, "peak_rss": 0, "peak_rss_is_sampled": True}
        about = {"command": ["npm", "start"], "launched": "npm", "date": "2027-01-01T12:00:00+00:00"}
        Process(**about, **figures, exit_status=status, samples=samples).write(tmp_path / "npm.process")

    return make


@pytest.mark.parametrize("name", ["", FIRST, "npm.v8log"])
def test_the_fatal_error_alone_tells_of_the_death(recorded, write, tmp_path, name):
    recorded([30, 60, 90, 120, 150], status=134)
    write("npm.v8log", FATAL)
    leak, death, *_ = findings_of(tmp_path / name)
    assert (leak.kind, leak.subject, death.kind) == ("leak", "remember", "out_of_memory")


@pytest.mark.parametrize("name", ["", FIRST])
@pytest.mark.parametrize(("status", "answer"), [(0, LeakOutcome.NONE), (137, LeakOutcome.CANNOT_TELL)])
def test_a_killed_process_is_not_cleared(recorded, tmp_path, name, status, answer):
    recorded([30] * 9, status)
    with load(tmp_path / name) as run:
        assert leak_verdict(run).answer is answer


def test_with_no_profile_the_fatal_error_is_a_problem_that_names_it(write):
    with load(write("error.txt", FATAL)) as run:
        assert "Node ran out of memory" in str(problems(run))
