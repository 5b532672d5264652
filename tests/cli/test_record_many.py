"""`record` with a stand-in for a GHC program whose log has its own command line, run time and memory."""

import hashlib
import json
import os
import re
import signal
import subprocess
import sys
import time
from datetime import datetime

import pytest

from tests.support import RECORDED, alone, one, problems
from tests.systems import needs_one_process, needs_signals, python_program
from tests.warm import warm_python
from viewer.data import load
from viewer.data.analysis.live.census_cost import CensusCost
from viewer.recording.watch import Sampler

STAND_IN = r"""
import re, signal, sys, time
words, started = sys.argv[1:], time.monotonic()
if "--info" in words:
    print(*(f"unknown RTS option: {word}" for word in words if word in ("-l", "-G0")), end="", file=sys.stderr)
    sys.exit(print('[("GHC RTS", "YES"), ("GHC version", "9.4.8"), ("RTS way", "rts_v")]'))
if "count" in words:
    print(len(sys.stdin.read()))
if "wait" in words:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1):
        signal.signal(number, lambda number, _: sys.exit(number))
    print("waiting", flush=True)
    for _ in range(600):  # A signal that comes just before a sleep is handled only after it.
        time.sleep(0.1)
held = b"x" * (400_000_000 if "large" in words else 0)
time.sleep(0.05 + (time.monotonic() - started) * ("large" in words))
megabytes = sum(int(word[2:-1]) for word in words if re.fullmatch(r"-A\d+m", word)) + 2
with open(next(word[2:] for word in words if word.startswith("-S")), "w") as log:
    print("./lat", *words, file=log)
    print(f"1,000 bytes allocated in the heap\n {megabytes} MiB total memory in use", file=log)
    print(f"Total time 0.050s ( {time.monotonic() - started:.3f}s elapsed)", file=log)
sys.exit(251 if "-M1m" in words else 0)
"""
DRIVER = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # A test run in the background would ignore it.
from viewer.ui import startup
startup.why_no_window = lambda: "There is no display."  # Windows and macOS always have one.
from viewer.cli import main
from viewer.recording.ghc import GhcRecorder
GhcRecorder.recognises = staticmethod(lambda _: True)
sys.exit(main())
"""


@pytest.fixture
def record(tmp_path):
    """Starts `record` in a process and a session of its own, with no display."""
    python_program(tmp_path / "lat", STAND_IN)
    env = {key: value for key, value in os.environ.items() if "DISPLAY" not in key and key != "QT_QPA_PLATFORM"}

    def start(*words, stdin=subprocess.DEVNULL, prelude="", into="-o"):
        python = sys.executable if "wait" in words else warm_python()  # One that waits is sent a signal.
        command = [python, "-c", prelude + DRIVER, "record", into, "out", *words]
        pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, cwd=tmp_path, env=env, encoding="utf-8", start_new_session=True, **pipes)

    return start


def test_variants_take_turns_get_the_same_input_and_end_in_the_table(record, tmp_path):
    flags = ["--vary=", "--vary=+RTS -A64m -RTS", "--vary=-M1m", "--vary=-G0"]
    recorder = record(*flags, "--repeat", "2", "--", "./lat", "count", stdin=subprocess.PIPE)
    output, errors = recorder.communicate("x" * 200_000)
    assert (recorder.returncode, output.split()) == (251, ["200000"] * 6)
    folders = re.findall(r"\./lat \+RTS .*out[\\/]([\w-]+)", errors)
    assert folders == ["default-1", "A64m-1", "M1m-1", "default-2", "A64m-2", "M1m-2"]
    assert " -h" not in errors
    assert "Run 8 of 8" in errors
    assert "-M1m: the program ended with exit status 251." in errors
    assert "-G0: the runtime says: unknown RTS option: -G0." in errors
    told = json.loads(alone("compare", tmp_path / "out", "--json").stdout)
    rows = {row["name"]: (len(row["paths"]), row["figures"]["peak_memory"]["median"]) for row in told["rows"]}
    assert rows == {"(defaults)": (2, 2 << 20), "-A64m": (2, 66 << 20), "-M1m": (2, 2 << 20)}
    crashed, whole = tmp_path / "out/M1m-1", tmp_path / "out/default-1"
    assert b"Cannot tell which figures are better" in alone("compare", whole, crashed).stdout
    assert [
        alone("check", run, "--max-memory", "1GB", "--max-alloc", "1GB").returncode for run in (whole, crashed)
    ] == [0, 2]
    assert json.loads(alone("compare", crashed, tmp_path / "out/M1m-2", "--baseline", crashed, "--json").stdout)[
        "rows"
    ][0]["problem"]


def test_a_file_as_input_is_read_from_its_start_each_time(record, write):
    with write("input", "12345").open() as given:
        assert record("--repeat", "2", "--", "./lat", "count", stdin=given).communicate()[0].split() == ["5", "5"]


def test_an_input_that_never_ends_holds_nothing_up(record):
    recorder = record("--repeat", "2", "--", "./lat", stdin=subprocess.PIPE)
    assert recorder.wait(60) == 0
    recorder.communicate()


@needs_signals
@pytest.mark.parametrize(
    ("sender", "name"), [("kill", "SIGTERM"), ("kill", "SIGUSR1"), ("kill", "SIGINT"), ("killpg", "SIGINT")]
)
def test_a_signal_reaches_the_program_whose_status_is_kept(record, tmp_path, sender, name):
    send, number = getattr(os, sender), getattr(signal, name)
    recorder = record("--by", "none", "--", "./lat", "wait")
    assert recorder.stdout.readline() == "waiting\n"
    send(recorder.pid, number)
    assert "Traceback" not in recorder.communicate(timeout=30)[1]
    assert recorder.returncode == json.loads((tmp_path / "out/lat.process").read_text())["exit_status"] == number


SIGNAL_ON_ANOTHER_THREAD = """
import os, signal, threading, time
def take_the_signal():
    while not os.path.exists("now"):
        time.sleep(0.3)
    signal.pthread_kill(threading.get_ident(), signal.SIGTERM)
threading.Thread(target=take_the_signal, daemon=True).start()
"""


@needs_signals
def test_a_signal_that_the_system_hands_to_another_thread_reaches_the_program(record, tmp_path):
    recorder = record("--by", "none", "--", "./lat", "wait", prelude=SIGNAL_ON_ANOTHER_THREAD)
    assert recorder.stdout.readline() == "waiting\n"
    (tmp_path / "now").touch()
    recorder.communicate(timeout=30)
    assert recorder.returncode == signal.SIGTERM


@needs_signals
def test_ctrl_c_ends_the_sweep_and_not_only_its_run(record, tmp_path):
    recorder = record("--vary=-A1m", "--vary=-A2m", "--", "./lat", "wait")
    assert recorder.stdout.readline() == "waiting\n"
    os.killpg(recorder.pid, signal.SIGINT)
    recorder.communicate(timeout=30)
    assert [folder.name for folder in (tmp_path / "out").iterdir()] == ["A1m"]


@needs_one_process
def test_memory_outside_the_heap_is_measured_and_found(record, tmp_path):
    errors = record("--by", "none", "--", "./lat", "large").communicate()[1]
    assert "MB lie outside the heap" in errors
    figures = json.loads(alone("summary", tmp_path / "out/lat.gclog", "--json").stdout)["figures"]
    assert 400e6 < figures["peak_rss"]["value"] < 450e6
    assert alone("check", tmp_path / "out", "--max-memory", "100MB").returncode == 1


def test_the_interval_that_suited_an_earlier_recording_is_used(record, write):
    earlier = json.loads((RECORDED / "cache.process").read_text()) | {"command": ["./lat"], "suited_interval": 2}
    write("before/lat.process", json.dumps(earlier))
    write("other/lat.process", json.dumps(earlier | {"command": ["./lat", "x"], "suited_interval": 5, "date": "3"}))
    assert " -i2 " in record("--no-open", "--", "./lat").communicate()[1]


def test_an_added_census_gets_the_interval_that_suited_its_recording(record, write, tmp_path):
    checksum = hashlib.sha256(next(tmp_path.glob("lat*")).read_bytes()).hexdigest()
    learnt = {"command": ["./lat"], "executable_sha256": checksum, "suited_interval": 2}
    write("out/lat.process", json.dumps(json.loads((RECORDED / "cache.process").read_text()) | learnt))
    assert " -i2 " in record("--no-open", "--", "./lat", "+RTS", "-hT", into="--add-to").communicate()[1]


@pytest.mark.parametrize(
    ("cost", "suited"),
    [
        (CensusCost(1000, 78, 99, 0.02), 0.2),  # They took most of the run.
        (CensusCost(20, 3, 4, 0.05), 0.1),  # They did too, but ten must be left.
        (CensusCost(19, 3, 4, 0.05), 0.05),
        (CensusCost(17, 2.3, 5.5, 0.1), 0.1),
        (CensusCost(3, 0.003, 0.3, 0.1), 0.01),  # too few, and cheap
        (CensusCost(3, 0.25, 0.55, 0.1), 0.1),  # too few, but more would cost too much
    ],
)
def test_the_interval_that_suits_a_program(cost, suited):
    assert cost.suited_interval == suited


@pytest.mark.parametrize("name", ["", "cache.gclog", "cache.process"])
def test_a_process_file_of_version_1_opens(name):
    with load(RECORDED / name) as run:
        assert problems(run) == []
        assert one(run, "SELECT count(*) FROM pauses") == 99
        assert one(run, "SELECT value FROM totals WHERE name = 'max_resident_bytes'") == 219_168_768
        assert one(run, "SELECT min(size), max(time) <= 0.441 FROM heap WHERE measure = 'resident'") == (630_784, True)


@pytest.mark.parametrize(("written_after", "is_joined"), [(-5, False), (90, True), (95, False)])
def test_a_program_that_is_slow_to_start_keeps_its_process_file(write, written_after, is_joined):
    text = (RECORDED / "cache.process").read_text().replace('"wall_seconds":0.', '"wall_seconds":90.')
    write("cache.process", text)
    log = write("cache.gclog", (RECORDED / "cache.gclog").read_bytes())
    written = datetime.fromisoformat(json.loads(text)["date"]).timestamp() + written_after
    os.utime(log, (written, written))
    with load(log) as run:
        assert (problems(run) == []) == is_joined


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda text: text.replace('"version":1', '"version":2'), "from a later heapglass"),
        (lambda text: text[:500], "cut off or damaged"),
        (lambda text: text.replace('"wall_seconds":0.', '"wall_seconds":90.'), "their run times differ"),
        (lambda text: text.replace("./cache", "./other"), "the programs differ"),
    ],
)
def test_a_process_file_that_does_not_fit_is_left_out(write, change, problem):
    write("cache.process", change((RECORDED / "cache.process").read_text()))
    with load(write("cache.gclog", (RECORDED / "cache.gclog").read_bytes())) as run:
        assert [problem in message for message in problems(run)] == [True]
        assert one(run, "SELECT count(*) FROM heap WHERE measure = 'resident'") == 0


def test_no_sample_comes_before_a_start_that_the_system_has_rounded_up():
    sampler = Sampler(os.getpid(), time.monotonic() + 60)
    sampler.start()
    while not sampler.samples:
        time.sleep(0.01)
    sampler.ended.set()
    sampler.join()
    assert 0 <= sampler.samples[0].time <= sampler.lifetime + 0.001
