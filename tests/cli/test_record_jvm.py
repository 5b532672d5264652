"""`record` against a stand-in that answers as a JDK's launcher does, and writes the leak example's files."""

import json
import re
import shutil
from types import SimpleNamespace

import pytest

from tests.support import EXAMPLES, problems, rows
from tests.systems import python_program
from viewer.data import load
from viewer.data.importers.process import decode

STAND_IN = r"""
import json, re, shutil, sys
words = sys.argv[1:]
if "-version" in words:
    if "-XX:Pass=hunter2" in words:
        sys.exit("Unrecognized VM option 'Pass=hunter2'")
    if "-XX:+Bogus" in words:
        sys.exit("Unrecognized VM option 'Bogus'")
    print("jdk.jfr@1")
    sys.exit(print('openjdk version "{version}"', file=sys.stderr))
with open("calls", "a") as calls:
    print(json.dumps(words), file=calls)
for path in re.findall(r'(?:file=|filename=|-Xloggc:)"?((?:\w:)?[^:, "]+)', " ".join(words)):
    with open({example!r} + "/shop." + path[-3:], "rb") as source, open(path, "wb") as target:
        shutil.copyfileobj(source, target)
"""


@pytest.fixture
def record(heapglass, tmp_path, monkeypatch):
    """Records on a JDK of some version, and gives the status, the errors, and the words of each execution."""
    monkeypatch.chdir(tmp_path)

    def recorded(version, *words):
        python_program(tmp_path / "java", STAND_IN.format(version=version, example=str(EXAMPLES / "jvm")))
        status, _, errors = heapglass("record", "--no-open", "-o", "out", *words)
        return status, errors, [json.loads(line) for line in (tmp_path / "calls").read_text().splitlines()]

    return recorded


@pytest.mark.parametrize(
    ("version", "log_flag", "sets_events"),
    [
        ("1.8.0_472", "-Xloggc:", False),
        ("11.0.30", "-Xlog:gc*,safepoint:", False),
        ("25", "-Xlog:gc*,safepoint:", True),
    ],
)
def test_the_flags_suit_the_jdk_and_stand_before_the_program(record, tmp_path, version, log_flag, sets_events):
    status, _, [words] = record(version, "--", "./java", "-cp", "lib", "shop.Shop", "-Xmx1g")
    assert (status, words[:2], words[-2:]) == (0, ["-cp", "lib"], ["shop.Shop", "-Xmx1g"])
    assert words[2].startswith(log_flag)
    [recording] = [word for word in words if word.startswith("-XX:StartFlightRecording")]
    assert ("#enabled=" in recording) == sets_events
    assert {path.name for path in (tmp_path / "out").glob("Shop.*")} == {"Shop.gclog", "Shop.jfr", "Shop.process"}


@pytest.mark.parametrize(
    ("flags", "own", "free", "dumps"),
    [
        ((), (), 1 << 31, True),
        ((), (), 1 << 29, False),
        (("--by", "none"), (), 1 << 31, False),
        ((), ("-XX:HeapDumpPath=mine",), 1 << 31, False),
    ],
)
def test_a_dump_at_death_needs_room_and_yields_to_the_users_flags(record, monkeypatch, flags, own, free, dumps):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free))
    [words] = record("21", *flags, "--", "./java", *own, "shop.Shop")[2]
    assert ("-XX:+HeapDumpOnOutOfMemoryError" in words) == dumps


def test_a_varied_collector_replaces_the_commands_own(record):
    flags = ("--vary=", "--vary=-XX:+UseZGC", "--vary=-XX:+Bogus")
    status, errors, calls = record("21.0.1", *flags, "--", "./java", "-XX:+UseG1GC", "-jar", "app.jar")
    assert [re.findall(r"(?<=\+)Use\w+GC|FlightRecording", " ".join(words)) for words in calls] == [
        ["UseG1GC"],
        ["UseZGC"],
    ]
    assert (status, "the JVM says: Unrecognized VM option 'Bogus'" in errors) == (2, True)


@pytest.mark.skipif(not shutil.which("javac"), reason="no JDK is installed")
def test_a_real_jdk_gives_one_joined_run(heapglass, tmp_path):
    (source := tmp_path / "Tiny.java").write_text("class Tiny { public static void main(String[] a) { System.gc(); } }")
    assert heapglass("record", "--no-open", "-o", tmp_path / "a, b: c", "--", "java", "-Xmx64m", source)[0] == 0
    with load(tmp_path / "a, b: c") as run:
        formats = {name for (name,) in rows(run, "SELECT format FROM sources")}
        assert (formats - {"jvm-class-histogram"}, problems(run)) == (
            {"jvm-gc-log", "jvm-jfr", "heapglass-process"},
            [],
        )
        assert rows(run, "SELECT kind FROM pauses WHERE reason = 'System.gc()'") == [("major",)]


def test_the_same_launcher_does_not_make_two_recordings_repeats(record, tmp_path):
    record("21", "--repeat", "2", "--", "./java", "shop.Shop")
    record("21", "--", "./java", "shop.Shop")
    one, repeat, later = (
        decode((tmp_path / folder / "Shop.process").read_bytes()).code_identity
        for folder in ("out/default-1", "out/default-2", "out-2")
    )
    assert one == repeat != later


def test_jdk_8s_own_log_keeps_its_lines_and_gets_the_new_ones(record, write, monkeypatch):
    monkeypatch.setitem(globals(), "STAND_IN", STAND_IN.replace('" ".join(words))', '" ".join(words[1:]))'))
    own = write("own.log", "earlier\n")
    record("1.8.0_472", "--", "./java", "-Xloggc:own.log", "shop.Shop")
    assert own.read_bytes() == b"earlier\n" + (EXAMPLES / "jvm/shop.log").read_bytes()


def test_the_chunks_of_a_killed_jvm_become_its_recording(record, tmp_path, monkeypatch):
    killed = """
import pathlib
options = dict(re.findall(r'(filename|repository)="?([^, "]+)', " ".join(words)))
(folder := pathlib.Path(options["repository"], "2027_1")).mkdir(parents=True)
shutil.move(options["filename"], folder / "chunk.jfr")
"""
    monkeypatch.setitem(globals(), "STAND_IN", STAND_IN + killed)
    record("21", "--", "./java", "shop.Shop")
    assert (tmp_path / "out/Shop.jfr").read_bytes() == (EXAMPLES / "jvm/shop.jfr").read_bytes()
    assert not list(tmp_path.glob("out/*chunks"))


def test_the_table_hides_what_may_be_secret_in_refused_flags(record):
    errors = record("21", "--vary=", "--vary=-XX:Pass=hunter2", "--", "./java", "shop.Shop")[1]
    assert "-XX:Pass=[hidden]" in errors.partition("shows them again.")[2]
    assert "hunter2" not in errors


def test_a_log_that_the_program_starts_in_the_folder_stays_its_own(record, tmp_path, monkeypatch):
    monkeypatch.setitem(globals(), "STAND_IN", STAND_IN + 'print("mine", file=open("out/Shop.log", "a"))')
    record("21", "--", "./java", "shop.Shop")
    assert (tmp_path / "out/Shop.log").read_text() == "mine\n"


@pytest.mark.parametrize("version", ["17.0.15", "25"])
def test_the_flight_recording_leaves_out_the_environment_and_other_processes(record, version):
    _, _, [words] = record(version, "--", "./java", "shop.Shop")
    [recording] = [word for word in words if word.startswith("-XX:StartFlightRecording")]
    switched_off = set(re.findall(r"jdk\.(\w+)#enabled=false", recording))
    assert switched_off >= {
        *("InitialEnvironmentVariable", "InitialSystemProperty", "InitialSecurityProperty"),
        *("SecurityPropertyModification", "SystemProcess", "ProcessStart", "JavaAgent", "NativeAgent", "StringFlag"),
    }


def test_the_printed_command_names_the_added_flags_by_their_purpose(record):
    errors = record("21", "--by", "none", "--vary=-Xmx1g", "--", "./java", "-Dpw=hunter2", "shop.Shop")[1]
    assert "./java -Dpw=[hidden] -Xmx1g shop.Shop, with flags for a GC log\n" in errors
