import gzip
import shutil

import pytest

from tests.support import EXAMPLES, SAMPLES, one, problems, rows
from viewer.data import ProfileError, load
from viewer.data.importers.mercury.members import role_of

EXAMPLE = EXAMPLES / "mercury"
SETS = SAMPLES / "mercury"
ALLOCATION = "SELECT count(*), sum(words), sum(cells) FROM procedure_allocations"
WHOLE = (37, 4_815_020_819, 9_967_224)


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


@pytest.mark.parametrize("role", ["Decl", "CallPair", "MemoryWords", "MemoryCells", "Snapshots"])
def test_any_file_opens_the_set(role):
    with load(EXAMPLE / f"Prof.{role}", siblings=False) as run:
        assert one(run, ALLOCATION) == WHOLE
        assert one(run, "SELECT count(*), sum(calls) FROM calls") == (86, 11_427_490)
        assert one(run, "SELECT count(*) FROM sources") == 5
        assert problems(run) == []


def test_the_tree_splits_a_procedure_over_its_paths_by_calls():
    with load(EXAMPLE / "Prof.Decl") as run:
        query = "SELECT entries, words, estimated FROM tree WHERE name = 'string.append/3' ORDER BY words"
        assert rows(run, query) == [(38_400, 1_597_516_800, True), (76_800, 3_195_033_600, True)]
        assert one(run, "SELECT sum(words), sum(cells), sum(entries) FROM tree") == (*WHOLE[1:], 11_427_490)


def test_snapshots_cross_procedure_type_and_line():
    with load(EXAMPLE / "Prof.Snapshots") as run:
        assert rows(run, "SELECT time, sample_label, sum(size) FROM census GROUP BY ALL ORDER BY time") == [
            (1, "after config", 107_610),
            (2, "after ingest", 372_774),
            (3, "end of aggregation [pass 1]", 410_900),
            (4, "report written", 658_552),
        ]
        assert one(
            run,
            """SELECT a.name, src, size, objects FROM census JOIN procedure_allocations a USING (procedure)
            WHERE type = 'logscan.parse.event/0' AND time = 2""",
        ) == ("logscan.parse.parse_line/2", "logscan.parse.m:425", 67_032, 11_172)


def test_time_and_word_size_of_a_32_bit_program():
    with load(SETS / "32bit-profall") as run:
        assert one(run, "SELECT sum(seconds) FROM tree") == pytest.approx(0.65)
        assert one(run, "SELECT count(*) FROM notes WHERE text LIKE '%32-bit%4 bytes%'") == 1


def test_shared_and_undeclared_addresses_count_once():
    with load(SETS / "odd-labels") as run:
        assert one(run, ALLOCATION) == (35, 647_291, 201_191)
        assert one(run, "SELECT words FROM procedure_allocations WHERE name = 'unknown__4610272'") == 4800
        assert one(run, "SELECT name FROM procedures WHERE label LIKE '% or %'") == (
            "logscan.index.visit_key/0 or logscan.index.host_key/0"
        )
        assert "Prof.Decl lacks 2" in problems(run)[0]


@pytest.mark.parametrize("name", ["", "Prof.CallPair.total"])
def test_total_copies_are_not_added(name):
    with load(SETS / "merged" / name) as run:
        assert one(run, "SELECT count(*), sum(calls) FROM calls") == (85, 21_212_482)
        assert problems(run) == []


def test_a_killed_run_keeps_its_whole_snapshots():
    with load(SETS / "killed") as run:
        assert one(run, "SELECT count(DISTINCT sample), sum(size) FROM census") == (13, 1_909_120)
        assert "ends inside a snapshot" in problems(run)[0]


def test_names_alone_are_refused(tmp_path):
    shutil.copy(EXAMPLE / "Prof.Decl", tmp_path)
    with pytest.raises(ProfileError, match="let the program exit"):
        load(tmp_path)


def test_compressed_and_renamed_members(folder):
    for path in list(folder.iterdir()):
        path.with_name(f"old-{path.name}.gz").write_bytes(gzip.compress(path.read_bytes().expandtabs()))
        path.write_text("")
    with load(folder / "old-Prof.Decl.gz") as run:
        assert one(run, ALLOCATION) == WHOLE
        assert one(run, "SELECT sum(size) FROM census") == 1_549_836
        assert problems(run) == []


def test_a_stale_file_is_left_out(folder):
    shutil.copy(SETS / "merged" / "Prof.Counts", folder)
    with load(folder) as run:
        assert one(run, "SELECT sum(seconds) FROM tree") is None
        assert "from another run" in one(run, "SELECT message FROM problems WHERE path LIKE '%Prof.Counts'")


def test_the_oldest_header_of_counts(folder):
    (folder / "Prof.Counts").write_text("100 5\n139893825272032 30\n")
    with load(folder / "Prof.Counts") as run:
        assert one(run, "SELECT sum(seconds) FROM tree") == pytest.approx(1.5)
        assert problems(run) == []


def test_a_damaged_row_is_reported_and_reading_goes_on(folder):
    edit(folder / "Prof.MemoryWords", "94355123909248 1152", "94355123909248 11?2")
    with load(folder) as run:
        assert one(run, "SELECT sum(words) FROM procedure_allocations") == WHOLE[1] - 1152
        assert one(run, "SELECT place FROM problems WHERE message LIKE '%damaged%'") == "line 3"


def test_a_cut_number_does_not_count(folder):
    (folder / "Prof.MemoryWords").write_text("memory-words 0.001000 kilowords\n94355123911536 7\n94355123909248 11")
    with load(folder) as run:
        assert one(run, "SELECT sum(words) FROM procedure_allocations") == 7
        assert "cut off" in problems(run)[0]


@pytest.mark.parametrize("name", ["Prof.Decl", "Prof.Snapshots"])
def test_an_evidently_whole_last_line_needs_no_line_end(folder, name):
    (folder / name).write_text((folder / name).read_text().rstrip())
    with load(folder) as run:
        assert problems(run) == []


@pytest.mark.parametrize(
    "row",
    [
        lambda n: f"{n} {n * n} {n % 7}",
        lambda n: f"{1_700_000_000 + 60 * n} {1_700_000_060 + 60 * n} {n}",
        lambda n: f"{20_240_100 + n % 5} {500_000 + n} {n}",
        lambda n: f"{1_700_000_000 + n} {n}",
    ],
)
def test_tables_of_numbers_are_not_claimed(row):
    assert role_of("".join(f"{row(n)}\n" for n in range(200)).encode()) is None
