"""`record` of real Node programs, with the probe."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import alone, one, problems, rows
from tests.systems import IS_WINDOWS, is_private, removes_open_files
from viewer.data import load
from viewer.data.saved.repeating import order_to_repeat

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node")

#: It takes a step for each census, however busy the machine is, and never lets a timer fire.
IN_STEPS = """
function inSteps(count, suffix, step) {
  const saved = () => require('fs').readdirSync('out').filter((name) => name.endsWith(suffix)).length;
  for (const giveUp = Date.now() + 60000; saved() < count && Date.now() < giveUp; ) {
    step();
    for (const seen = saved(); saved() === seen && Date.now() < giveUp; ) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
  }
}
"""
LEAKING = """const kept = [];
function remember() {
  for (let i = 0; i < 200; i++) kept.push(new Array(1000).fill(i));
}
"""
ABORTED = 134  # as a shell tells of SIGABRT; on Windows, Node exits with that number
GARBAGE = "for (let i = 0, last; i < 3000; i++) last = new Array(1000).fill(i);"


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def record(*words, **more):
    return alone("record", "-o", "out", "--no-open", *words, **more)


def first_finding(heapglass):
    return json.loads(heapglass("summary", "out", "--json")[1])["findings"][0]


def test_a_leak_in_code_that_never_yields_is_found_and_the_program_is_undisturbed(write, heapglass, tmp_path):
    ending = "process.stdout.write(require('fs').readFileSync(0)); console.error('bye'); process.exit(3);"
    write("app.js", f"{LEAKING}{IN_STEPS}inSteps(10, 'heapprofile', remember); {ending}")
    done = record("--interval", "100ms", "--", "node", "app.js", input=b"echoed")
    assert (done.returncode, done.stdout) == (3, b"echoed")
    assert [line for line in done.stderr.splitlines() if not line.startswith(b"heapglass: ")] == [b"bye"]
    finding = first_finding(heapglass)
    assert (finding["kind"], finding["subject"], finding["place"]) == ("leak", "remember", "app.js:2-4")
    assert finding["next_step"].endswith("--by type")
    assert set(map(is_private, tmp_path.glob("out/Heap.*"))) == {True}
    with load(tmp_path / "out/app.gclog") as run:
        assert one(run, "SELECT count(*) FROM tracks") == 1
        assert one(run, "SELECT count(*) FROM sources WHERE format = 'v8-heapprofile'") >= 10


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
def test_npm_start_records_the_program_and_leaves_the_output_of_its_children_alone(write, tmp_path):
    write("package.json", json.dumps({"scripts": {"start": "node app.js"}}))
    write("child.js", f"{GARBAGE} console.log('from the child');")
    captured = "require('child_process').execFileSync('node', ['child.js']).toString()"
    write("app.js", f"{IN_STEPS}inSteps(2, 'heapprofile', () => {{}}); console.log(process.pid, {captured}.length);")
    done = record("--", "npm", "start", "--silent", "--no-update-notifier")
    pid, length = done.stdout.splitlines()[-1].split()  # Wine's cmd.exe echoes the comment that starts npm.cmd.
    assert (done.returncode, int(length)) == (0, len("from the child\n"))
    with load(tmp_path / "out") as run:
        traced = rows(run, "SELECT name FROM tracks WHERE track IN (SELECT track FROM pauses)")
        assert traced == ([] if IS_WINDOWS else [(f"process {pid.decode()}",)])  # There a launcher's Node is not.
        assert one(run, "SELECT count(*) FROM sources WHERE format = 'v8-heapprofile'") >= 2
    profiles = (json.loads(path.read_bytes()) for path in tmp_path.glob("out/*.heapprofile"))
    scripts = {Path(profile["heapglass"]["script"]).name for profile in profiles}
    assert scripts - {"child.js"} == {"app.js"}  # The child may end before its first profile.


def test_by_type_adds_snapshots(write, tmp_path):
    write(
        "app.js", f"class Order {{}}; globalThis.order = new Order(); {IN_STEPS}inSteps(1, 'heapsnapshot', () => {{}});"
    )
    assert record("--by", "type", "--interval", "300ms", "--", "node", "app.js").returncode == 0
    with load(tmp_path / "out") as run:
        assert one(run, "SELECT count(*) FROM census WHERE type = 'Order'") >= 1


def test_by_none_takes_only_the_trace(write, tmp_path):
    write("app.js", f"{GARBAGE} setTimeout(() => {{}}, 500);")
    assert record("--by", "none", "--", "node", "app.js").stdout == b""
    assert sorted(path.name for path in tmp_path.glob("out/*")) == ["app.gclog", "app.process"]


def test_the_trace_and_the_output_do_not_tear_each_other(write, tmp_path):
    write("app.js", f"for (let line = 0; line < 100; line++) {{ {GARBAGE} console.log(line); }}")
    assert record("--by", "none", "--", "node", "app.js").stdout.split() == [b"%d" % line for line in range(100)]
    with load(tmp_path / "out") as run:
        assert (problems(run), one(run, "SELECT count(*) > 50 FROM pauses")) == ([], True)


def test_a_death_for_lack_of_memory_names_its_cause(write, heapglass):
    write(
        "app.js",
        f"{LEAKING}for (;;) {{ remember(); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5); }}",
    )
    assert record("--", "node", "--max-old-space-size=160", "app.js").returncode == ABORTED
    finding = first_finding(heapglass)
    assert (finding["kind"], finding["subject"]) == ("leak", "remember")
    assert "ran out of memory" in finding["text"]


@pytest.mark.parametrize(
    "script",
    [
        "process.kill(process.pid, 'SIGTERM'); setTimeout(() => {}, 9000);",
        "throw new Error('mine');",
        pytest.param(
            "require('fs').rmSync('out', { recursive: true, force: true }); setTimeout(() => console.log('on'), 500);",
            marks=removes_open_files,
        ),
        "console.log(process.execArgv, Object.keys(globalThis), process.getActiveResourcesInfo());",
    ],
    ids=["killed by itself", "uncaught error", "the probe cannot write", "looks at itself"],
)
def test_a_program_prints_and_returns_what_it_does_alone(write, script):
    write("app.js", script)
    plain = subprocess.run(["node", "app.js"], capture_output=True, check=False)
    done = record("--interval", "50ms", "--", "node", "app.js")
    errors = b"".join(line for line in done.stderr.splitlines(keepends=True) if not line.startswith(b"heapglass: "))
    assert (done.stdout, errors) == (plain.stdout, plain.stderr)
    if plain.returncode:  # Otherwise `record` has a status of its own for a recording that is empty.
        assert done.returncode == (128 - plain.returncode if plain.returncode < 0 else plain.returncode)


def test_a_profile_that_node_saves_at_exit_joins_the_recording(write, tmp_path):
    write("app.js", "let kept = []; for (let i = 0; i < 2e5; i++) kept.push({i}); console.log('done')")
    done = record("--", "node", "--heap-prof", "app.js")
    assert (done.returncode, done.stdout) == (0, b"done\n")
    with load(tmp_path / "out/app.gclog") as run:
        formats = one(run, "SELECT list(format ORDER BY format) FROM sources")
        assert formats == ["heapglass-process", "v8-heapprofile", "v8-trace-gc"]


def test_a_snapshot_that_the_program_saves_joins_the_recording(write, tmp_path):
    others = "Heap.20260101.000000.1.0.001.heapsnapshot"
    write("app.js", f"require('v8').writeHeapSnapshot(); require('fs').writeFileSync('{others}', '')")
    assert record("--", "node", "app.js").returncode == 0
    assert len(list(tmp_path.glob("out/*.heapsnapshot"))) == 1
    assert [path.name for path in tmp_path.glob("*.heapsnapshot")] == [others]


def test_a_running_node_is_left_alone_and_the_user_is_told_what_to_do(heapglass):
    with subprocess.Popen(["node", "-e", "process.stdin.resume()"], stdin=subprocess.PIPE) as node:
        status, _, errors = heapglass("record", "--pid", node.pid)
        assert (status, "Start it anew" in errors, node.poll()) == (2, True, None)


def test_record_again_repeats_the_interval(write):
    write("app.js", GARBAGE)
    record("--interval", "250ms", "--", "node", "app.js")
    with load("out") as run:
        assert order_to_repeat(run, ["out"]).options == ("--interval=0.25s",)
