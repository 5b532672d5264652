"""`record` on C programs that are built for the test."""

import shutil
import subprocess

import pytest

from tests.support import findings_of, one, problems
from viewer.data import load
from viewer.data.reading.unpack import zstd
from viewer.recording.heaptrack.interpreting import interpret
from viewer.recording.heaptrack.preloading import find_heaptrack

needs_heaptrack = pytest.mark.skipif(not (find_heaptrack() and shutil.which("cc")), reason="needs heaptrack and cc")
PROGRAM = """#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
int main(int count, char **words) {
    for (int i = 0; i < 5000; i++) free(malloc(77));
    for (int i = 0; i < 500; i++) malloc(1001);
    if (count > 1) raise(SIGKILL);
    if (fork() == 0) return malloc(5000000) == 0;
    return 3;
}
"""


@pytest.fixture
def built(tmp_path):
    def build(*flags):
        (tmp_path / "app.c").write_text(PROGRAM)
        subprocess.run(["cc", "-g", "-w", *flags, "app.c", "-o", "app"], cwd=tmp_path, check=True)
        return tmp_path / "app"

    return build


@needs_heaptrack
def test_a_native_program_runs_under_heaptrack(heapglass, built, tmp_path):
    out = tmp_path / "a $$ b"
    assert heapglass("record", "-o", out, "--no-open", "--", built())[0] == 3
    files = {path.name: path.stat().st_mode & 0o777 for path in out.iterdir() if path.is_file()}
    assert files == {"app.heaptrack.gz": 0o600, "app.process": 0o600}
    with load(out) as run:
        assert one(run, "SELECT sum(size) FROM allocations WHERE procedure_name = 'main'") == 5000 * 77 + 500 * 1001
        assert problems(run) == []
    assert ("app.c:6", 500 * 1001) in [(each.place, each.size) for each in findings_of(out)]


@needs_heaptrack
def test_a_killed_program_keeps_what_it_wrote(heapglass, built, tmp_path):
    assert heapglass("record", "-o", tmp_path / "out", "--no-open", "--", built(), "die")[0] == 137
    with load(tmp_path / "out") as run:
        assert one(run, "SELECT sum(objects) FROM allocations") > 5000
        assert one(run, "SELECT count(*) FROM census WHERE sample_label = 'at exit'") == 0


@needs_heaptrack
@pytest.mark.parametrize(
    ("flags", "words", "cause"),
    [
        (["-static"], ["--by", "heaptrack"], "linked statically"),
        ([], ["--by", "heaptrack", "--by", "massif"], "either"),
        ([], ["--by", "heaptrack", "--vary=--stacks=yes"], "Valgrind's"),
    ],
)
def test_what_heaptrack_cannot_record_is_refused(heapglass, built, tmp_path, flags, words, cause):
    status, _, errors = heapglass("record", "-o", tmp_path / "out", *words, "--", built(*flags))
    assert (status, cause in errors) == (2, True)


@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs Valgrind")
def test_without_heaptrack_it_is_massif(heapglass, tmp_path, monkeypatch):
    monkeypatch.setattr("viewer.recording.native.find_heaptrack", lambda: None)
    errors = heapglass("record", "-o", tmp_path / "out", "--no-open", "--", "true")[2]
    assert "install heaptrack" in errors
    assert (tmp_path / "out/true.massif").exists()


@needs_heaptrack
def test_the_raw_events_stay_if_the_interpreter_fails(tmp_path, capsys):
    (raw := tmp_path / "app.raw.zst").write_bytes(zstd.compress(b"v 10400 3\nt 7f89 0\n+ 10 1 55c1\n"))
    interpret(shutil.which("false"), raw, tmp_path / "app.heaptrack.gz")
    assert list(tmp_path.iterdir()) == [raw]
    assert str(raw) in capsys.readouterr().err


@pytest.mark.skipif(not shutil.which("cc"), reason="needs cc")
@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_a_sanitizer_build_is_refused_before_it_runs(heapglass, built, tmp_path, sanitizer):
    try:
        program = built(f"-fsanitize={sanitizer}")
    except subprocess.CalledProcessError:
        pytest.skip("needs the sanitizer's library")
    status, _, errors = heapglass("record", "-o", tmp_path / "out", "--no-open", "--", program)
    assert (status, "Build it without -fsanitize." in errors) == (2, True)
    assert not (tmp_path / "out").exists()


@needs_heaptrack
@pytest.mark.parametrize(("allocations", "times_said"), [(9, 0), (100, 1)])
def test_the_wait_is_announced_by_the_number_of_events(tmp_path, capsys, monkeypatch, allocations, times_said):
    monkeypatch.setattr("viewer.recording.heaptrack.interpreting._WORTH_SAYING", 10)
    monkeypatch.setattr("viewer.recording.heaptrack.interpreting._BLOCK_BYTES", 64)
    (raw := tmp_path / "app.raw.zst").write_bytes(zstd.compress(b"v 10400 3\n" + b"+ 10 1 55c1\n" * allocations))
    interpret(shutil.which("cat"), raw, tmp_path / "app.heaptrack.gz")
    assert capsys.readouterr().err.count("The program has ended.") == times_said
