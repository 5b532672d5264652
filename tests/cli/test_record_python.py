"""`record` of real Python programs, and the probe on its own."""

import json
import os
import signal
import subprocess
import sys
import venv
import zlib
from pathlib import Path

import pytest

from tests.support import alone, findings_of, one, problems, rows
from tests.systems import is_private, needs_sh, needs_signals, needs_windows, python_program
from viewer.data import load
from viewer.data.analysis.source_names import source_names_to_keep
from viewer.data.analysis.stacks.code import source_names
from viewer.recording.probes.python.heapglass_probe.budget import Budget
from viewer.recording.python import PythonRecorder
from viewer.recording.recorder import Request

#: It takes a step for each snapshot, however busy the machine is.
STEPS = """
import os, time

def snapshots():
    files = [name for name in os.listdir("out") if name.endswith(f"-{os.getpid()}.pyheap")]
    if not files:
        return 0
    graphs = 0
    # It skips the payloads, which would show in a snapshot as memory that grows.
    with open(f"out/{files[0]}", "rb", buffering=512) as file:
        size = os.fstat(file.fileno()).st_size
        file.readline()
        while file.tell() < size and (line := file.readline()).endswith(b"}\\n"):
            end = file.seek(int(line.rpartition(b":")[2][:-2]), os.SEEK_CUR)
            graphs += end <= size and line.startswith(b'{"record":"graph"')
    return graphs

def steps(count):
    count += snapshots()
    give_up = time.monotonic() + 100
    while (taken := snapshots()) < count and time.monotonic() < give_up:
        yield taken
        while snapshots() == taken and time.monotonic() < give_up:
            time.sleep(0.01)
"""
HOLDERS = """
import asyncio, functools, os, threading
from steps import steps

def payload():
    return bytearray(300_000)

class Pricer:
    @functools.cache
    def quote(self):
        return payload()

class Bus:
    __slots__ = ("handlers",)

bus = Bus()
bus.handlers = []

def subscribe():
    data = payload()
    bus.handlers.append(lambda: data)

def collect(seen=[]):
    seen.append(payload())

def work():
    batch = [payload(), payload()]
    threading.Event().wait()

async def main():
    history = []
    for _ in steps(2):
        history.append(payload())
        Pricer().quote(), subscribe(), subscribe(), collect()
    os._exit(0)  # A snapshot after its return would lack `history`.

threading.Thread(target=work, daemon=True).start()
asyncio.run(main())
"""


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch, write):
    monkeypatch.chdir(tmp_path)
    write("steps.py", STEPS)


def record(*words, **more):
    return alone("record", "-o", "out", "--no-open", *words, **more)


def probed(*words, by="type", interval=0.05):
    """Runs Python as `record` would, but without waiting for heapglass to start and to open the result."""
    Path("out").mkdir()
    recorder = PythonRecorder(Path(sys.executable), [sys.executable, *words])
    launch = recorder.launch(Request(Path("out/app"), by, interval, first=True, environment=os.environ))
    done = subprocess.run(launch.words, env=os.environ | launch.environment, capture_output=True, text=True)
    launch.afterwards()
    return done


def test_a_leak_is_named_and_the_program_is_undisturbed(write, heapglass, tmp_path):
    program = """import sys
from steps import steps
kept = []
def fill():
    return bytearray(1_000_000)
class Page:
    __slots__ = ("data",)
for _ in steps(4):
    kept.append(Page())
    kept[-1].data = fill()
print(sys.stdin.read(), end="")
sys.exit("bye")
"""
    write("app.py", program)
    done = record("--by", "line", "--interval", "50ms", "--", sys.executable, "app.py", input=b"echoed")
    assert (done.returncode, done.stdout) == (1, b"echoed")
    assert [line for line in done.stderr.splitlines() if not line.startswith(b"heapglass: ")] == [b"bye"]
    finding = json.loads(heapglass("summary", "out", "--json")[1])["findings"][0]
    assert (finding["kind"], finding["place"]) == ("leak", "app.py:9")
    assert "It is made at app.py:5. It is held at app.py:9." in finding["text"]
    assert finding["held_by"] == "kept → list → Page"
    assert "Each Page itself comes from <module>, at app.py:9." in finding["text"]
    assert is_private(tmp_path / "out/app.pyheap")


@needs_sh
@pytest.mark.parametrize("first_line", ["#!/bin/sh\n{python} tool.py", "#!{python} -E\nexec(open('tool.py').read())"])
def test_a_script_that_starts_python_is_recorded(write, first_line):
    write("tool.py", "from steps import steps\nlist(steps(1))")
    write("start", first_line.format(python=sys.executable)).chmod(0o755)
    assert record("--", "./start").returncode == 0
    with load("out") as run:
        assert (problems(run), one(run, "SELECT count(*) FROM retained_types WHERE name = 'module'") > 0) == ([], True)


@needs_windows
@pytest.mark.parametrize("command", [["tool"], ["env/Scripts/python", "tool.py"]])
def test_the_size_is_that_of_python_and_not_of_the_executable_that_starts_it(write, tmp_path, command):
    source = "from steps import steps\nkept = b'x' * 100_000_000\nlist(steps(2))"
    write("tool.py", source)
    python_program(tmp_path / "tool", f"import sys\nsys.path.append('.')\n{source}", flags="")
    venv.create("env")
    assert record("--", *command).returncode == 0
    with load("out") as run:
        assert one(run, "SELECT max(size) FROM heap WHERE measure = 'resident'") > 100e6


def test_the_application_of_a_server_is_own_code_with_the_line_that_stores(write, heapglass, tmp_path, monkeypatch):
    server = """import importlib, sys
from steps import steps
application = importlib.import_module(sys.argv[-1].partition(":")[0]).app
for _ in steps(4):
    application()
"""
    files = {
        "serve.py": server,
        "shop/__init__.py": "from .views import *",
        "shop/state.py": "RECENT = []",
        "shop/views.py": "from .state import RECENT\ndef app():\n    page = [bytes(10**6)]\n    RECENT.append(page)",
    }
    (tmp_path / "site-packages/shop").mkdir(parents=True)
    for name, text in files.items():
        write(f"site-packages/{name}", text)
    Path("steps.py").rename("site-packages/steps.py")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site-packages"))
    record("--interval", "50ms", "--", sys.executable, "-m", "serve", "shop:app")
    finding = json.loads(heapglass("summary", "out", "--json")[1])["findings"][0]
    assert (finding["kind"], finding["subject"], finding["place"]) == ("leak", "RECENT in state.py", "views.py:4")
    assert finding["next_step"].startswith("Items are added to this list")
    assert "collected on purpose" in finding["next_step"]


def test_the_variables_of_two_packages_are_two_owners(write, tmp_path):
    for package in ("orders", "prices"):
        (tmp_path / package).mkdir()
    write("orders/__init__.py", "KEPT = []\ndef add():\n    page = bytes(10**6)\n    KEPT.append(page)")
    write("prices/__init__.py", "KEPT = [bytes(10**7)]\ndef add():\n    KEPT.append(0)")
    write("app.py", "import prices, orders, random\nfrom steps import steps\nfor _ in steps(4):\n    orders.add()")
    probed("app.py")
    leak = findings_of("out")[0]
    assert (leak.subject, leak.place) == ("KEPT in orders/__init__.py", "orders/__init__.py:4")
    with load("out") as run:
        kept = [Path(name) for name in source_names_to_keep(run)]
        assert "random.py" in [Path(name).name for name in source_names(run)]
    assert tmp_path / "prices/__init__.py" in kept  # It has an owner, and none of its functions has run.
    assert "random.py" not in [path.name for path in kept]  # It is named only as the place of a class.


def test_each_kind_of_holder_is_an_owner(write):
    write("app.py", HOLDERS)
    assert probed("app.py").stderr == ""
    with load("out") as run:
        last = one(run, "SELECT max(sample) FROM owners")
        owners = rows(run, f"SELECT owner FROM owners WHERE type = 'bytearray' AND size > 3e5 AND sample = {last}")
    assert sorted(name for (name,) in owners) == [
        "Bus.handlers",
        "Pricer.quote",
        "batch in app.py",
        "collect.__defaults__",
        "history in app.py",
    ]


@pytest.mark.parametrize("words", [["show.py"], ["-m", "show"], ["-E", "show.py"], ["-Em", "show"], ["-I", "show.py"]])
def test_the_program_sees_what_it_would_without_the_probe(write, monkeypatch, words):
    write("site/sitecustomize.py", "print('customised')")
    monkeypatch.setenv("PYTHONPATH", str(Path("site").absolute()))
    write("array.py", "")
    shown = "sys.argv, sys.path, __name__, __file__, array.__spec__.origin, threading.active_count()"
    write("show.py", f"import array, sys, threading\nprint({shown})")
    plain = subprocess.run([sys.executable, *words, "-x"], capture_output=True, text=True, check=True)
    done = probed(*words, "-x", by="none")
    assert (done.returncode, done.stdout, done.stderr) == (0, plain.stdout, "")
    assert Path("out/app.pyheap").exists()


def test_no_code_of_the_program_is_run_and_no_object_lives_longer(write):
    program = """import gc, sys
from steps import steps
def shout(*_):
    print("called")
class Meta(type):
    __eq__ = __hash__ = __getattr__ = shout
class Nosy(metaclass=Meta):
    __getattribute__ = __sizeof__ = __len__ = __iter__ = __eq__ = __bool__ = __repr__ = shout
    __dict__ = __class__ = property(shout)
class Table(dict):
    keys = values = items = __iter__ = __len__ = shout
class Loud:
    def __del__(self):
        print("freed")
def main():
    gc.disable()
    garbage = Loud()
    garbage.me = garbage
    del garbage
    kept, held = [Nosy(), Table(a=1)], Loud()
    list(steps(2))
    del held
    print("after", gc.isenabled(), sys.getswitchinterval())
main()
"""
    write("app.py", program)
    assert probed("app.py").stdout.split("\n")[:2] == ["freed", "after False 0.005"]
    with load("out") as run:
        assert one(run, "SELECT max(objects) FROM retained_types WHERE name = 'Loud'") == 1


def test_a_signal_that_comes_during_a_collection_is_not_swallowed(write):
    program = """import _thread, gc, signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job starts with it ignored.
gc.collect()
class Late:
    __del__ = _thread.interrupt_main
cycle = Late()
cycle.me = cycle
del cycle
try:
    gc.collect()
    print("swallowed")
except KeyboardInterrupt:
    print("interrupted")
"""
    write("app.py", program)
    assert probed("app.py", by="none").stdout == "interrupted\n"
    with load("out") as run:
        assert one(run, "SELECT count(*) FROM pauses WHERE generation = 2") == 2


def test_the_file_holds_no_value_of_the_program(write):
    program = """import sys, threading, types
from steps import steps
secret = sys.argv[1]
table, bag = {secret: [secret]}, types.SimpleNamespace(**{secret: [1]})
globals()[secret] = [2]
threading.current_thread().name = secret
list(steps(2))
"""
    write("app.py", program)
    probed("app.py", "hunter2")
    with Path("out/app.pyheap").open("rb") as file:
        parts = [
            line + (zlib.decompress(file.read(n)) if (n := json.loads(line).get("bytes")) else b"") for line in file
        ]
    assert (b"SimpleNamespace" in b"".join(parts), b"hunter2" in b"".join(parts)) == (True, False)


@needs_signals
def test_a_forked_child_has_a_track_and_sigterm_loses_nothing(write):
    program = """import os, signal
from steps import steps
if not os.fork():
    list(steps(1))
    os._exit(0)
os.wait()
list(steps(1))
os.kill(os.getpid(), signal.SIGTERM)
"""
    write("app.py", program)
    done = probed("app.py", interval=0.3)
    assert (done.returncode, done.stderr) == (-signal.SIGTERM, "")
    with load("out/app.pyheap") as run:
        assert one(run, "SELECT count(DISTINCT track) FROM series") == 2


def test_the_programs_own_tracemalloc_is_left_to_it(write):
    program = """import tracemalloc
from steps import steps
print(tracemalloc.is_tracing())
tracemalloc.start(3)
kept = bytearray(1_000_000)
list(steps(1))
print(tracemalloc.get_traceback_limit(), tracemalloc.get_traced_memory()[0] > 1_000_000)
"""
    write("app.py", program)
    assert probed("app.py", by="line").stdout == "False\n3 True\n"


def test_a_probe_that_cannot_write_leaves_the_program_running(write):
    write("app.py", "import shutil, time\nshutil.move('out', 'gone')\ntime.sleep(0.3)\nprint('done')")
    Path("out").mkdir()
    launch = PythonRecorder.through_environment(Request(Path("out/app"), "type", 0.05, first=True), [])
    done = subprocess.run([sys.executable, "app.py"], env=os.environ | launch.environment, capture_output=True)
    assert (done.returncode, done.stdout.splitlines(), done.stderr) == (0, [b"done"], b"")


@pytest.mark.parametrize("slowdown", [1, 4])
@pytest.mark.parametrize(("own_time", "is_allowed"), [(4.3, False), (4.6, True)])
def test_snapshots_take_under_half_of_the_programs_time_however_busy_the_machine(slowdown, own_time, is_allowed):
    budget = Budget()
    budget.add_census(cpu=1, wall=slowdown, blocks=1000)
    wall, queued = (own_time + 1) * slowdown, own_time * (slowdown - 1)
    assert budget.allows_census(wall=wall, queued=queued, blocks=1000) is is_allowed


@pytest.mark.parametrize(("bytes_more", "is_leak"), [(2_000, False), (5_000, True)])
def test_a_full_cache_leaks_only_if_its_entries_grow_by_a_tenth(write, bytes_more, is_leak):
    program = f"""from steps import steps
cache = [bytes(100_000) for _ in range(100)]
for step in steps(4):
    cache[:] = [bytes(100_000 + step * {bytes_more}) for _ in cache]
"""
    write("app.py", program)
    probed("app.py", interval=0.3)
    assert ("leak" in [finding.kind for finding in findings_of("out")]) == is_leak


@pytest.mark.parametrize(("blocks_a_second", "seconds"), [(150_000, [2, 5]), (3_000_000, []), (0, [])])
def test_a_heap_that_outruns_the_budget_gets_two_snapshots_out_of_turn(blocks_a_second, seconds):
    budget, taken = Budget(), []
    budget.tracing_cpu = 100  # The budget allows none.
    for second in range(1, 20):
        blocks = 100_000 + blocks_a_second * second
        if budget.allows_census(wall=100 + second, queued=0, blocks=blocks):
            budget.add_census(cpu=1, wall=0, blocks=blocks)
            taken.append(second)
    assert taken == seconds


def test_the_blocks_are_counted(write):
    write("app.py", "from steps import steps\nkept = [[] for _ in range(100_000)]\nlist(steps(1))")
    probed("app.py")
    with load("out") as run:
        assert one(run, "SELECT max(value) FROM counters WHERE name = 'allocated blocks'") > 100_000
