import re

import pytest

from tests.support import EXAMPLES, SAMPLES, one, problems, rows
from viewer.data import load
from viewer.data.reading import unpack

LOG = (EXAMPLES / "mercury" / "logscan.stderr.txt").read_text()
VIEWS = ("periods", "period_allocations", "procedure_allocations", "type_allocations", "heap", "counters", "problems")


def content(path):
    with load(path) as run:
        return [rows(run, f"FROM {view} ORDER BY ALL") for view in VIEWS]


def test_periods_have_their_own_allocation_and_collections(saved):
    with load(saved(LOG)) as run:
        periods = rows(
            run, "SELECT label, start, stop, cells, words, gc_count, gc_seconds FROM periods ORDER BY period"
        )
        assert periods[1] == ("logscan: scanning access-1.log", 0.006, 0.91, 2_925_655, 6_549_234, 1, None)
        assert periods[5] == (None, 1.373, 1.38, 0, 0, 1, 0)
        assert periods[6] == ("logscan: wrote 38400 rows", 1.38, 3.951, 960_000, 4_794_777_600, 587, 1.01)
        assert rows(run, "SELECT name, words FROM period_allocations WHERE period = 7 AND words > 1e9 ORDER BY 1") == [
            ("string.append/3", 4_792_550_400),
            ("string.string/0", 4_793_625_600),
        ]
        assert rows(run, "SELECT name, value FROM totals ORDER BY name") == [("gc_count", 593), ("gc_seconds", 1.02)]
        assert one(run, "SELECT DISTINCT measure, size FROM heap") == ("reserved", 100_925_440)
        assert one(run, "SELECT max(value) FROM counters WHERE name = 'D Stack'") == 2080
        assert one(run, "SELECT count(*), sum(words) FROM type_allocations") == (27, 4_815_020_777)
        assert problems(run) == []


def test_a_log_without_profiling_still_has_a_timeline():
    with load(SAMPLES / "mercury" / "plain.stderr.txt") as run:
        query = "SELECT count(*), sum(gc_count), sum(gc_seconds), sum(words) FROM periods"
        assert one(run, query) == (7, 2171, None, None)
        assert problems(run) == []


@pytest.mark.parametrize(
    ("block", "clock", "heap"),
    [
        ("[Time: +0.500s, 0.500s, D Stack: 1.000k, ND Stack: 0.000k,\nHeap: 2.000k]", "cpu", [("used", 2048)]),
        ("[Time: 0.500s, +0.500s, Total used: 3.000k]", "cpu", [("reserved", 3072)]),
        ("[User time: +0.10s, 0.10s Real time: +0.50s, 0.50s]", "wall", []),
    ],
)
def test_other_grades(saved, block, clock, heap):
    with load(saved(block)) as run:
        assert one(run, "SELECT clock, start, stop FROM periods JOIN tracks USING (track)") == (clock, 0, 0.5)
        assert rows(run, "SELECT measure, size FROM heap") == heap
        assert problems(run) == []


@pytest.mark.parametrize(
    "change",
    [
        lambda text: re.sub(r"(?<=\d)\.(?=\d)", ",", text).replace("3,5%", "3.5%"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace("by type\n", "by type\nworker [3]: 12/ 40 done\n"),
        lambda text: f"$ ./logscan\n{text}exit 0",
    ],
)
def test_harmless_changes(saved, change):
    assert content(saved(change(LOG))) == content(saved(LOG))


def test_blocks_may_span_chunks(saved, monkeypatch):
    whole = content(saved(LOG))
    monkeypatch.setattr(unpack, "BLOCK_BYTES", 512)
    assert content(saved(LOG)) == whole


def test_appended_runs_have_a_track_each(saved):
    with load(saved(LOG * 2)) as run:
        assert rows(run, "SELECT count(*), sum(gc_count) FROM periods GROUP BY track") == [(7, 593)] * 2
        assert one(run, "SELECT sum(words) FROM procedure_allocations") == 4_815_020_819
        assert problems(run) == []


def test_rotated_parts_join(saved):
    middle = LOG.index("logscan: scanning access-3")
    with load(saved(LOG[middle:], "err.log"), saved(LOG[:middle], "err.log.1")) as run:
        assert one(run, "SELECT count(*), count(DISTINCT track) FROM periods") == (7, 1)
        assert problems(run) == []


def test_an_excerpt_does_not_claim_earlier_collections(saved):
    with load(saved(LOG[LOG.index("logscan: wrote") :])) as run:
        assert one(run, "SELECT start, gc_count, gc_seconds FROM periods") == (1.38, None, None)
        assert "blocks are missing" in problems(run)[0]


def test_a_cut_block_keeps_its_whole_rows(saved):
    with load(saved(LOG[: LOG.index("tree234__set3_4_0")])) as run:
        assert one(run, "SELECT stop, words FROM periods") == (0.006, None)
        assert one(run, "SELECT name, words FROM period_allocations") == ("io.text_read.read_line_as_string_2/6", 722)
        assert one(run, "SELECT place FROM problems") == "line 2"


def test_a_cut_full_report_yields_to_a_whole_one(saved):
    full = LOG[LOG.rindex("Memory profile by procedure") :]
    with load(saved(LOG + full[:400])) as run:
        assert one(run, "SELECT count(*) FROM procedure_allocations") == 37
        assert problems(run) == ["A full report is cut off; the one before it is shown."]


@pytest.mark.parametrize(
    ("old", "new"),
    [("3733132/57.0%", "37331?2/57.0%"), ("11263270/", "11363270/"), ("by type", "by tipe"), ("Real time", "Re?l")],
)
def test_damage_is_reported_and_types_never_pass_for_procedures(saved, old, new):
    with load(saved(LOG.replace(old, new, 1))) as run:
        assert problems(run)
        assert one(run, "SELECT count(*) FROM procedure_allocations") == 37
        assert one(run, "SELECT count(*) FROM procedures WHERE name = 'list.list/1'") == 0
