"""`record` of the runtimes that write their trace among the program's output, and of native programs."""

import json
import shutil

import pytest

from tests.support import EXAMPLES, SAMPLES, one
from tests.systems import needs_sh, python_program
from viewer.data import load
from viewer.recording.go import GoRecorder
from viewer.recording.node import NodeRecorder
from viewer.recording.recorder import Request
from viewer.recording.stream_filters import sift_writes, split

#: It writes its trace in pieces, as Go's runtime does.
GO_STAND_IN = """
import os, pathlib
print(os.environ["GODEBUG"], os.environ.get("GOGC"))
os.write(2, b"starting\\n")
for piece in pathlib.Path({trace!r}).read_bytes().replace(b" ", b" \\0").split(b"\\0"):
    os.write(2, piece)
os.write(2, b"no line end")
"""


@pytest.fixture
def go_program(tmp_path, monkeypatch):
    python_program(tmp_path / "shop", GO_STAND_IN.format(trace=str(EXAMPLES / "go/gctrace.log")))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(GoRecorder, "recognises", staticmethod(lambda _: True))
    return "./shop"


def test_the_trace_goes_to_the_recording_and_all_else_passes_through(go_program, tmp_path, capfd, monkeypatch):
    from viewer.cli import main

    monkeypatch.setenv("GODEBUG", "madvdontneed=1")
    assert main(["record", "-o", "out", "--no-open", "--vary=", "--vary=GOGC=200", "--", go_program]) == 0
    output, errors = capfd.readouterr()
    assert output.splitlines() == ["madvdontneed=1,gctrace=1 None", "madvdontneed=1,gctrace=1 200"]
    assert (errors.count("starting\nno line end"), "ms clock" in errors) == (2, False)
    assert (tmp_path / "out/GOGC-200/shop.gclog").read_bytes() == (EXAMPLES / "go/gctrace.log").read_bytes()
    assert json.loads((tmp_path / "out/GOGC-200/shop.process").read_text())["flags"] == "GOGC=200"


def test_without_pprof_it_says_what_to_add_and_profiles_put_into_the_folder_join(go_program, heapglass, tmp_path):
    errors = heapglass("record", "-o", "out", "--no-open", "--", go_program)[2]
    assert 'import _ "net/http/pprof"' in errors
    for number in (1, 2):
        shutil.copy(EXAMPLES / f"go/heap-{number}.pb.gz", tmp_path / "out")
    with load(tmp_path / "out") as run:
        assert one(run, "SELECT count(*) FROM sources") == 4


def test_go_takes_settings_and_no_flags(go_program, heapglass):
    status, _, errors = heapglass("record", "--vary=-A64m", "--", go_program)
    assert (status, "--vary=GOGC=200" in errors) == (2, True)


def test_a_cycle_that_checks_for_goroutine_leaks_goes_to_the_log_alone(tmp_path):
    [stream_filter] = GoRecorder(tmp_path, ["shop"]).launch(Request(tmp_path / "shop", "none", 0, True)).filters
    line = (
        b"gc 1 @0.005s 4% (checking for goroutine leaks): 0.02+0.3+0.01 ms clock, 0.04+0/0.1/0+0.02 ms cpu, "
        b"3->3->1 MB, 4 MB goal, 0 MB stacks, 0 MB globals, 2 P (forced)\n"
    )
    assert split(line, stream_filter) == (line, b"", b"")
    stream_filter.file.write_bytes(line)
    with load(stream_filter.file) as run:
        assert run.sql("SELECT (SELECT count(*) FROM pauses), (SELECT count(*) FROM problems)").fetchall() == [(2, 0)]


def test_output_inside_a_line_of_the_trace_is_not_lost(tmp_path):
    [stream_filter] = GoRecorder(tmp_path, ["shop"]).launch(Request(tmp_path / "shop", "none", 0, True)).filters
    torn = b"gc 3 @0.1s 4%: 0.16job done\n"
    assert split(b"prompt> " + torn + b"gc 4 @", stream_filter) == (torn, b"prompt> " + torn, b"gc 4 @")


def test_output_between_two_blocks_of_a_buffered_trace_is_kept_apart(tmp_path):
    stream_filter = NodeRecorder.through_environment(Request(tmp_path / "app", "none", 0, True), []).filters[0]
    line = b"[748:00C71AA0]  45 ms: Scavenge 3.2 (3.2) -> 2.8 (4.2) MB, 4.68 / 0.00 ms  allocation failure; \r\n"
    writes = [line + line[:5], b"one\n", line[5:] + line[:50], b"two\r\n", line[50:], b"a task\r\n"]
    with (tmp_path / "output").open("wb") as output:
        sift_writes((each for each in writes), stream_filter, stream_filter.file.open("wb"), output.fileno())
    assert stream_filter.file.read_bytes() == line * 3
    assert (tmp_path / "output").read_bytes() == b"one\ntwo\r\na task\r\n"


@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs Valgrind")
def test_a_native_program_runs_under_massif(heapglass, tmp_path):
    assert heapglass("record", "-o", tmp_path / "100%", "--no-open", "--by", "massif", "--", "ls", tmp_path)[0] == 0
    with load(tmp_path / "100%") as run:
        assert one(run, "SELECT max(size) > 0 FROM census")
        assert one(run, "SELECT count(*) FROM heap WHERE measure = 'resident'") == 0


@pytest.mark.skipif(not shutil.which("ls"), reason="needs a native program of a system that Valgrind runs on")
def test_without_valgrind_it_says_so(heapglass, monkeypatch):
    program = shutil.which("ls")
    monkeypatch.setenv("PATH", "")
    status, _, errors = heapglass("record", "--", program)
    assert (status, "Install valgrind" in errors) == (2, True)


@needs_sh
@pytest.mark.parametrize(("seconds", "is_kept"), [("0.000", False), ("900.000", True)])
def test_a_go_tool_that_a_script_runs_briefly_stays_out_of_the_run(write, heapglass, tmp_path, seconds, is_kept):
    cycle = f"gc 1 @{seconds}s 4%: 0.02+0.3+0.01 ms clock, 0.04+0/0.1/0+0.02 ms cpu, 3->3->1 MB, 4 MB goal, 2 P"
    script = write("start.sh", f"#!/bin/sh\necho '{cycle}' >&2\ncat {SAMPLES}/v8/probe-1/thumbnails.gclog\n")
    script.chmod(0o755)
    heapglass("record", "-o", tmp_path / "out", "--no-open", "--", script)
    assert ("golog" in heapglass("check", tmp_path / "out", "--no-leak")[1]) == is_kept
