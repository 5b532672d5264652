"""`record` on a real JVM: through a script, at a death for lack of memory, and by its pid."""

import json
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.support import problems, rows
from viewer.data import load
from viewer.recording.companion import ProcessTree
from viewer.recording.jvm.commands import ask, make_listen
from viewer.recording.jvm.companion import JvmCompanion
from viewer.recording.jvm.files import JvmFiles

pytestmark = pytest.mark.skipif(not shutil.which("javac") or sys.platform == "win32", reason="needs a JDK and a shell")

#: It keeps step with its censuses and not with the clock, so that a busy machine gets the same ones.
PROGRAM = """package shop;
import java.nio.file.*;
import java.util.*;
public class Shop {
    static class Order { final byte[] data = new byte[600_000]; }
    static long censusBytes() throws Exception {
        try (var files = Files.list(Path.of("out"))) {
            return files.filter(file -> file.toString().endsWith(".histo")).mapToLong(f -> f.toFile().length()).sum();
        }
    }
    static boolean isStartingTheRecorder() {
        var threads = Thread.getAllStackTraces();
        boolean hasBegun = threads.keySet().stream().anyMatch(each -> each.getName().equals("JFR Periodic Tasks"));
        var calls = threads.values().stream().flatMap(Arrays::stream);
        return !hasBegun || calls.anyMatch(call -> call.getClassName().startsWith("jdk.jfr.internal.dcmd."));
    }
    public static void main(String[] words) throws Exception {
        List<Order> open = new ArrayList<>();
        // The first thread that fails asks for the dump, and that must not be the one that starts the flight recorder.
        for (int i = 0; words[0].equals("die") && isStartingTheRecorder() && i < 30_000; i++) Thread.sleep(10);
        while (words[0].equals("die")) open.add(new Order());
        if (words[0].equals("zip")) {
            Thread zipper = new Thread(() -> {
                byte[] noise = new byte[1 << 20];
                new Random(1).nextBytes(noise);
                for (var deflater = new java.util.zip.Deflater(); ; deflater.reset()) {
                    deflater.setInput(noise);
                    deflater.deflate(noise);
                }
            });
            zipper.setDaemon(true);
            zipper.start();
        }
        if (words[0].equals("end")) {
            for (int i = 0; i < 30; i++) open.add(new Order());
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                System.out.println("ending");
                try { while (System.in.read() >= 0) {} } catch (Exception error) {}
            }));
            System.out.println("ready");
            System.in.read();
            open.clear();
            return;
        }
        if (!words[0].equals("leak")) {
            System.out.println("ready");
            while (System.in.read() >= 0) {}
            return;
        }
        for (int census = 0; census < 10; census++) {
            for (long seen = censusBytes(); seen == censusBytes(); ) Thread.sleep(10);
            for (int i = 0; i < 5; i++) open.add(new Order());
        }
        System.out.println(open.size() + " orders");
    }
}
"""


@pytest.fixture(scope="module")
def java(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    (folder / "Shop.java").write_text(PROGRAM)
    subprocess.run(["javac", "-J-XX:TieredStopAtLevel=1", "-d", folder, folder / "Shop.java"], check=True)
    return ["java", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1", "-Xmx96m", "-cp", str(folder), "shop.Shop"]


@pytest.fixture
def service(java, request):
    """A running JVM, which must have printed nothing more by its end."""
    words = [*java, getattr(request, "param", "wait")]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        yield psutil.Process(process.pid)
        assert (process.communicate()[0], process.returncode) == (b"", 0)


def start_recording(folder, *words, **options):
    driver = "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    driver += "from viewer.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", driver, "record", "--no-open", "-o", "out", *map(str, words)]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def first_finding(heapglass, folder):
    return json.loads(heapglass("summary", folder, "--json")[1])["findings"][0]


def is_left_as_it_was(service):
    logs, recordings = ask(service, "VM.log list"), ask(service, "JFR.check")
    has_its_settings = "stdout all=warning uptime,level,tags" in logs and "MaxHeapFreeRatio=100" not in ask(
        service, "VM.flags"
    )
    return has_its_settings and "gclog" not in logs and "heapglass" not in recordings


def test_a_scripts_jvm_gives_the_line_and_the_holder_of_what_only_main_held(heapglass, java, write, tmp_path):
    script = f'#!/bin/sh\njava -version 2>/dev/null\nread mode\n{" ".join(java)} "$mode"\nexit 3\n'
    write("start.sh", script).chmod(0o755)
    (folder := tmp_path / "a b").mkdir()
    recorder = start_recording(folder, "--interval", "200ms", "--", tmp_path / "start.sh", stdin=subprocess.PIPE)
    output, errors = recorder.communicate("leak\n")
    assert (recorder.returncode, output, "Picked up" in errors) == (3, "50 orders\n", False)
    files = {path.name: path.stat().st_mode & 0o777 for path in (folder / "out").glob("*") if path.is_file()}
    assert files == dict.fromkeys(["start.gclog", "start.jfr", "start.histo", "start.process"], 0o600)
    finding = first_finding(heapglass, folder / "out")
    assert (finding["kind"], finding["subject"], finding["place"]) == ("leak", "shop.Shop$Order", "Shop.java:5")
    assert "Remove each from a local variable" in finding["next_step"]
    with load(folder / "out") as run:
        assert (len(rows(run, "SELECT * FROM tracks")), problems(run)) == (1, [])


@pytest.mark.parametrize("launcher", [[], ["env"]], ids=["itself", "launched"])
def test_a_death_for_lack_of_memory_leaves_a_dump_and_opens_it(heapglass, java, tmp_path, monkeypatch, launcher):
    monkeypatch.setattr("viewer.cli.window.why_no_window", lambda: "No display.")
    status, _, summary = heapglass("record", "-o", tmp_path / "out", "--", *launcher, *java, "die")
    [dump] = (tmp_path / "out").glob("*.hprof")
    assert f"{dump.name} · " in summary
    assert (status, dump.stat().st_mode & 0o777) == (1, 0o600)
    assert "local in Shop.main" in first_finding(heapglass, tmp_path / "out")["held_by"]


def test_a_running_jvm_is_stopped_only_when_asked_and_is_left_as_it_was(heapglass, service, tmp_path):
    recorder = start_recording(tmp_path, "--pid", service.pid)
    while recorder.poll() is None and "Recording Shop until" not in recorder.stderr.readline():
        pass
    while recorder.poll() is None and "heapglass" not in ask(service, "JFR.check"):
        time.sleep(0.1)
    recorder.send_signal(signal.SIGINT)
    recorder.communicate()
    assert (recorder.returncode, is_left_as_it_was(service)) == (0, True)
    with load(tmp_path / "out") as run:
        assert (rows(run, "SELECT * FROM pauses WHERE kind = 'major'"), problems(run)) == ([], [])

    flags = ("--for", "1s", "--by", "type", "--dump", "--no-open", "-o", tmp_path / "more")
    status, _, errors = heapglass("record", "--pid", service.pid, *flags)
    assert (status, errors.count("stops the program"), is_left_as_it_was(service)) == (0, 2, True)
    assert {path.suffix for path in (tmp_path / "more").iterdir()} == {".gclog", ".jfr", ".histo", ".hprof"}


@pytest.mark.parametrize("service", ["zip"], indirect=True)
def test_a_census_whose_collection_was_skipped_is_dropped_and_prints_nothing(service, tmp_path):
    files = JvmFiles(tmp_path / "Shop")
    companion = JvmCompanion(files, takes_censuses=True)
    make_listen(service)
    companion.start(ProcessTree(service.pid))
    companion.start_log(service)
    files.histograms.touch()
    for _ in range(3):
        companion.take_census()
    companion.finish()
    kept = files.histograms.read_text().count("\nTotal")
    assert kept == 3 - files.log.read_text().count("GC locker is held")


def test_a_census_after_main_has_returned_is_dropped(java, tmp_path):
    companion = JvmCompanion(JvmFiles(tmp_path / "Shop"), takes_censuses=True)
    words = [java[0], "-XX:+StartAttachListener", *java[1:], "end"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        companion.start(ProcessTree(process.pid))
        for expected in (b"ready\n", b"ending\n"):
            assert process.stdout.readline() == expected
            companion.take_census()
            process.stdin.write(b"x")
        process.communicate()
    assert companion.files.histograms.read_text().count("\nTotal") == 1


def test_an_error_switches_off_what_was_on(heapglass, service, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError("no such luck")

    monkeypatch.setattr("viewer.recording.jvm.flags.recording_options", lambda *_, **__: fail())
    assert heapglass("record", "--pid", service.pid, "-o", tmp_path / "out")[0] == 2
    assert is_left_as_it_was(service)


def test_a_process_that_is_no_jvm_gets_no_signal(heapglass, tmp_path):
    shutil.copy(shutil.which("cat"), tmp_path / "java")
    with subprocess.Popen(["cat"], executable=tmp_path / "java", stdin=subprocess.PIPE) as other:
        status, _, errors = heapglass("record", "--pid", other.pid, "-o", tmp_path / "out")
    assert (status, "left alone" in errors, other.returncode) == (2, True, 0)
