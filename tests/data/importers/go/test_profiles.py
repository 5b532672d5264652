import gzip
import shutil

import pytest

from tests.support import EXAMPLES, SAMPLES, one, problems, rows
from viewer.data import ProfileError, load
from viewer.data.analysis.selection import Range
from viewer.data.analysis.stacks.costs import CostFilter, read_costs
from viewer.data.findings.ranking import findings
from viewer.data.importers.go import names

GO, LEAK = SAMPLES / "go", EXAMPLES / "go"
STEP = 512 << 10
TOTALS = "SELECT (SELECT sum(bytes) FROM tree), (SELECT sum(size) FROM census), (SELECT sum(objects) FROM census)"


def text_profile(samples, second):
    """The text of a heap profile in which one function has so many live samples, of 1 kB each."""
    counts = f"{samples}: {samples * 1024} [{100 * second}: {102400 * second}]"
    return (
        f"heap profile: {counts} @ heap/{2 * STEP}\n{counts} @ 0x1 0x2\n#\t0x1\tmain.keep+0x1\tmain.go:9\n\n"
        f"# runtime.MemStats\n# LastGC = {1_800_000_000 + second}000000000\n"
    )


@pytest.fixture(scope="module")
def leak():
    with load(LEAK) as run:
        yield run


@pytest.mark.parametrize("files", [["hog.pb"], ["hog.heap.txt"], ["hog.pb", "hog.heap.txt"]])
def test_protobuf_and_text_give_the_totals_of_go_tool_pprof_and_count_once(files):
    with load(*(GO / name for name in files)) as run:
        assert one(run, TOTALS) == (362_861_342, 2_208_941, 1093)
        assert one(run, "SELECT estimated FROM series")
        assert one(run, "SELECT module FROM procedures WHERE name = 'main.größe'") == "main"


def test_an_inlined_function_is_a_frame_of_its_own():
    with load(GO / "hog.pb") as run:
        caller = "SELECT DISTINCT p.name FROM tree c JOIN tree p ON p.id = c.parent WHERE c.name = 'main.newRow'"
        assert one(run, caller) == "main.work.func1"


def test_a_delta_has_allocation_and_no_census():
    with load(GO / "delta.pb.gz") as run:
        assert one(run, TOTALS) == (85_459_845, None, None)


def test_a_folder_is_one_run_on_the_clock_of_its_trace(leak):
    labels = rows(leak, "SELECT sample_label FROM census GROUP BY ALL ORDER BY min(time)")
    assert labels == [(f"heap-{number}.pb.gz",) for number in range(1, 13)]
    # The program forces a cycle just before each profile.
    delays = """SELECT max(time - start), bool_and(reason = 'forced')
        FROM (SELECT DISTINCT time FROM census) ASOF JOIN pauses ON time >= start"""
    assert one(leak, delays) == (pytest.approx(0, abs=0.02), True)
    assert one(leak, "SELECT sum(size), count(DISTINCT time) FROM allocations") == (517_268_022, 12)
    assert one(leak, "SELECT sum(ticks), (SELECT count(*) FROM tracks) FROM tree") == (52, 1)


def test_a_range_between_two_profiles_has_what_was_allocated_between_them(leak):
    (first, _), (second, rise) = rows(leak, "SELECT time, sum(size) FROM allocations GROUP BY ALL ORDER BY 1 LIMIT 2")
    assert read_costs(leak, "allocated", "procedure", CostFilter(Range(0, first, second))).whole["bytes"] == rise


def test_the_leak_is_named_and_its_fix_is_not(leak):
    assert [(f.kind, f.subject) for f in findings(leak)] == [
        ("leak", "main.(*Store).remember"),
        ("allocator", "main.decodeRequest"),
    ]
    with load(GO / "fixed") as run:
        assert [finding.kind for finding in findings(run)] == ["allocator", "none"]
        assert "under 4.7 MB would not show" in findings(run)[-1].text


def test_goroutines_that_never_end_are_named():
    with load(GO / "goroutines") as run:
        assert "goroutines that never end" in findings(run)[0].next_step.text


@pytest.mark.parametrize(("samples_a_second", "leaks"), [(1, False), (4, True)])
def test_a_rise_must_be_more_than_sampling_could_make(write, tmp_path, samples_a_second, leaks):
    for second in range(1, 9):
        write(f"heap{second}.txt", text_profile(10 + samples_a_second * second, second))
    with load(tmp_path) as run:
        assert any(finding.kind == "leak" for finding in findings(run)) == leaks


def test_allocation_that_falls_is_another_process():
    with load(LEAK / "heap-11.pb.gz", LEAK / "heap-12.pb.gz", GO / "fixed/heap-2.pb.gz") as run:
        assert one(run, "SELECT count(*), (SELECT sum(bytes) FROM tree) FROM series") == (2, 517_268_022)


@pytest.mark.parametrize(("allocated", "processes"), [("[200: 204800]", 1), ("[199: 203776]", 2)])
def test_a_fall_in_one_call_paths_allocation_alone_tells_two_processes_apart(write, tmp_path, allocated, processes):
    write("heap1.txt", text_profile(10, 2))
    write("heap2.txt", text_profile(11, 3).replace("[300: 307200]", allocated))
    with load(tmp_path) as run:
        assert one(run, "SELECT count(*) FROM series") == processes


def test_profiles_that_match_no_trace_keep_their_own_axis():
    with load(*LEAK.glob("heap-*"), GO / "small.gctrace.log") as run:
        assert one(run, "SELECT count(*) FROM series JOIN pauses USING (track)") == 0
        assert "match no process" in one(run, "FROM notes")


def test_other_kinds_are_refused_by_name_and_passed_over_in_a_folder(tmp_path):
    with pytest.raises(ProfileError, match="contention"):
        load(shutil.copy(GO / "mutex.pb.gz", tmp_path))
    shutil.copy(GO / "hog.pb", tmp_path)
    with load(tmp_path) as run:
        assert (one(run, "SELECT count(*) FROM sources"), problems(run)) == (1, [])


def test_a_cut_profile_says_so(write):
    with pytest.raises(ProfileError, match="cut off"):
        load(write("cut", gzip.compress((GO / "hog.pb").read_bytes()[:900])))
    with load(write("cut", (GO / "hog.heap.txt").read_bytes()[:9000])) as run:
        assert "do not add up" in problems(run)[0]


@pytest.mark.parametrize(
    ("label", "short", "package", "is_library"),
    [
        ("encoding/json.(*Decoder).Decode", "json.(*Decoder).Decode", "encoding/json", True),
        ("shop/store.Open.func1", "store.Open.func1", "shop/store", False),
        ("gopkg.in/yaml%2ev2.Unmarshal", "yaml.v2.Unmarshal", "gopkg.in/yaml%2ev2", False),
        ("main.(*Ring[go.shape.*net/url.URL]).Push", "main.(*Ring[…]).Push", "main", False),
        ("0x420cef", "0x420cef", None, False),
    ],
)
def test_names(label, short, package, is_library):
    name, module = names.split(label)
    assert (names.shorten(name), module, names.is_library(name, module)) == (short, package, is_library)
