"""An import that uses what the last one has kept gives exactly what a fresh one does."""

import lzma
import shutil
from contextlib import ExitStack

import psutil
import pytest

from tests.support import EXAMPLES, GHC, LEAK, SAMPLES, one
from viewer.data import ProfileError
from viewer.data.importers.jvm.unified import lines
from viewer.data.loading import read
from viewer.data.loading.job import Job
from viewer.data.loading.load import Options, open_run
from viewer.data.reading import unpack
from viewer.data.reading.memo import Memo

FOLLOWING = Options(following=True)
JVM_LOG = EXAMPLES / "jvm/shop.log"
LOGS = [
    JVM_LOG,
    LEAK / "tally.hp",
    GHC / "workers-nonmoving.gclog",
    EXAMPLES / "go/gctrace.log",
    EXAMPLES / "node/trace-gc.log",
    SAMPLES / "jvm/legacy/8-cms-details.log",
    EXAMPLES / "xsb/leak.log",
    EXAMPLES / "spidermonkey/leaky.log",
]


def contents(run):
    """Return every row of a run, and every column of its graphs."""
    tables = run.sql("SELECT table_name FROM duckdb_tables() WHERE schema_name = 'private' AND estimated_size")
    rows = {name: repr(run.sql(f"FROM private.{name}").fetchall()) for (name,) in tables.fetchall()}
    return rows | {file.name: file.read_bytes() for file in run.database.folder.glob("graph-*")}


class Follower:
    """Imports a path again and again. As in the window, a run is closed once the next one is there."""

    def __init__(self, path):
        self.paths, self.memo, self.open = [str(path)], Memo(), ExitStack()

    def again(self):
        with self.memo.in_use(), self.open.pop_all():
            return self.open.enter_context(open_run(self.paths, FOLLOWING, in_memory=True))

    def agrees_with_a_fresh_import(self):
        with open_run(self.paths, FOLLOWING, in_memory=True) as fresh:
            assert contents(self.again()) == contents(fresh)


@pytest.fixture
def follow():
    followers = []
    yield lambda path: followers.append(Follower(path)) or followers[-1]
    for follower in followers:
        follower.open.close()


@pytest.fixture
def files_read(monkeypatch):
    """The names of the files that were given to an importer while following."""
    names, read_log = [], read._read_log

    def noting(known, log, recording):
        names.extend([log.path.name] if Memo.current else [])
        read_log(known, log, recording)

    monkeypatch.setattr(read, "_read_log", noting)
    return names


def in_eighths(text, monkeypatch):
    monkeypatch.setattr(unpack, "BLOCK_BYTES", len(text) // 8)
    return text


@pytest.mark.parametrize("sample", LOGS, ids=lambda path: path.name)
def test_a_log_that_grows_from_a_cut_line_and_is_then_truncated(sample, follow, write, monkeypatch):
    text = in_eighths(sample.read_bytes()[:200_000], monkeypatch)
    follower = follow(write("a.log", text[: text.index(b"\n", len(text) // 2) - 3]))
    follower.again()
    for later in (text, text[: len(text) * 3 // 4]):
        write("a.log", later)
        follower.agrees_with_a_fresh_import()


def test_a_log_that_is_rewritten_rotated_and_replaced(follow, write, monkeypatch):
    text = in_eighths(JVM_LOG.read_bytes(), monkeypatch)
    middle = text.index(b"\n", len(text) // 2) + 1
    follower = follow(path := write("gc.log", text))
    follower.again()
    write("gc.log", rewritten := text[:middle] + text[middle:].replace(b"Pause Young", b"Pause Yxung", 2))
    assert (len(rewritten), rewritten != text) == (len(text), True)
    follower.agrees_with_a_fresh_import()
    write("gc.log.0", text[:middle])
    write("gc.log", text[middle:])
    follower.agrees_with_a_fresh_import()
    write("new", lzma.decompress((SAMPLES / "jvm/unified/11-serial.log.xz").read_bytes())).replace(path)
    follower.agrees_with_a_fresh_import()


def test_only_the_new_end_of_a_log_is_scanned(follow, write, monkeypatch):
    text, scanned, splitter = in_eighths(JVM_LOG.read_bytes(), monkeypatch), [], lines.jvm_log_lines.Splitter
    follower = follow(write("gc.log", text[: len(text) * 15 // 16]))
    follower.again()
    write("gc.log", text)
    monkeypatch.setattr(lines.jvm_log_lines, "Splitter", lambda data: scanned.append(data) or splitter(data))
    follower.again()
    assert text.endswith(b"".join(sorted(scanned, key=text.rindex)))
    assert 0 < sum(map(len, scanned)) < len(text) / 6


@pytest.mark.parametrize(
    "samples",
    [
        [EXAMPLES / f"go/heap-{number}.pb.gz" for number in (1, 2, 3)],
        [EXAMPLES / f"node/server-{number}.heapsnapshot.xz" for number in (1, 2)],
        [SAMPLES / f"v8/leak-sampled/heap-{number}.heapprofile.gz" for number in (1, 2)],
        [SAMPLES / f"python/dumps/heap-{number}.tracemalloc" for number in (1, 2)],
        [EXAMPLES / "jvm/shop.jfr", JVM_LOG],
    ],
    ids=lambda samples: samples[0].name,
)
def test_only_the_new_file_of_a_folder_is_read(samples, follow, files_read, tmp_path):
    *earlier, last = samples
    for sample in earlier:
        shutil.copy(sample, tmp_path)
    (follower := follow(tmp_path)).again()
    shutil.copy(last, tmp_path)
    files_read.clear()
    follower.agrees_with_a_fresh_import()
    assert files_read == [last.name]


@pytest.mark.parametrize(
    "sample",
    [
        "jvm/hprof/tiny.hprof",
        "jvm/histogram/8-jmap.histo",
        "go/hog.heap.txt",
        "go/waiting/counts.txt",
        "go/waiting/stacks.txt",
        "spidermonkey/census/sm102-leaky-nested.json",
    ],
)
def test_a_snapshot_is_kept_through_several_imports(sample, follow, files_read, tmp_path):
    follower = follow(shutil.copy(SAMPLES / sample, tmp_path))
    follower.again()
    follower.again()
    follower.agrees_with_a_fresh_import()
    assert len(files_read) == 1


def test_a_series_whose_files_are_removed_and_replaced(follow, tmp_path):
    for number in (1, 2, 3):
        shutil.copy(SAMPLES / f"v8/leak-sampled/heap-{number}.heapprofile.gz", tmp_path)
    (follower := follow(tmp_path)).again()
    (tmp_path / "heap-1.heapprofile.gz").unlink()
    follower.agrees_with_a_fresh_import()
    shutil.copy(SAMPLES / "v8/leak-sampled/heap-9.heapprofile.gz", tmp_path / "heap-3.heapprofile.gz")
    follower.agrees_with_a_fresh_import()


def test_a_profile_is_read_again_when_its_source_map_arrives(follow, tmp_path):
    sample = SAMPLES / "v8/mapped-profile"
    follower, mapped = (
        follow(shutil.copy(sample / "app.heapprofile", tmp_path)),
        "SELECT count(*) FROM private.named_files",
    )
    assert one(follower.again(), mapped) == 0
    shutil.copytree(sample / "out", tmp_path / "out")
    assert one(follower.again(), mapped) > 0


def test_one_child_does_every_import_unless_it_dies(write):
    def children():
        return set(psutil.Process().children()) - others

    def pauses(job):
        with job.result() as run:
            return one(run, "SELECT count(*) FROM pauses")

    others, paths = set(psutil.Process().children()), [str(write("gc.log", ""))]
    job = Job(paths, FOLLOWING)
    try:
        with pytest.raises(ProfileError):
            job.result()
        [child] = children()
        write("gc.log", JVM_LOG.read_bytes())
        count = pauses(job := Job(paths, FOLLOWING, earlier=job))
        assert (count > 0, children()) == (True, {child})
        child.kill()
        child.wait()
        job = Job(paths, FOLLOWING, earlier=job)
        assert pauses(job) == count
    finally:
        job.cancel()
    assert children() == set()
