"""A log and a recording of one execution are one run, in which each pause counts once."""

import lzma
import re
import shutil

import pytest

from tests.support import EXAMPLES, SAMPLES, one, problems, rows
from viewer.data import load

SHOP = EXAMPLES / "jvm"
LOG = (SHOP / "shop.log").read_text()
PAUSES = "SELECT collection, start, duration FROM pauses ORDER BY start"
FORMATS = "SELECT format FROM sources ORDER BY 1"


@pytest.fixture(scope="module")
def logged():
    with load(SHOP / "shop.log", siblings=False) as run:
        return rows(run, PAUSES)


@pytest.fixture
def beside(tmp_path):
    """Opens the example's recording with this text as its log."""

    def opened(text):
        (tmp_path / "shop.log").write_text(text)
        return load(shutil.copy(SHOP / "shop.jfr", tmp_path))

    return opened


@pytest.mark.parametrize("name", ["shop.log", "shop.jfr"])
def test_either_file_opens_both_with_the_logs_pauses_and_the_recordings_sizes(name, logged):
    with load(SHOP / name) as run:
        assert rows(run, PAUSES) == logged
        assert one(run, "SELECT count(*) FROM tracks") == 1
        assert one(run, "SELECT sum(size) FROM allocations") == 1_256_000_896
        assert one(run, "SELECT countif(live % 1048576 > 0) > 0.9 * count(live) FROM pauses")
        # The recording's clock is shifted, so each census falls into its pause, as nearly as the log's stamps tell.
        outside = "NOT EXISTS (FROM pauses WHERE census AND time BETWEEN start - 0.002 AND start + duration + 0.002)"
        assert one(run, f"SELECT countif({outside}), count(*) > 0 FROM census") == (0, True)
        assert problems(run) == []


def test_the_recording_adds_the_pauses_that_were_rotated_away(beside, logged):
    with beside(LOG[LOG.rfind("\n", 0, LOG.index("GC(40) ")) + 1 :]) as run:
        joined = [pause for pause in rows(run, PAUSES) if pause[0] > 2]
    expected = [pause for pause in logged if pause[0] > 2]
    assert [pause[0] for pause in joined] == [pause[0] for pause in expected]
    assert [pause[1] for pause in joined] == pytest.approx([pause[1] for pause in expected], abs=0.01)


def test_a_legacy_log_without_ids_is_matched_by_its_durations(beside, logged):
    lines = (
        f"{start + 5:.3f}: [GC (Allocation Failure) 900K->100K(2000K), {length:.7f} secs]\n"
        for _, start, length in logged
    )
    with beside("".join(lines)) as run:
        assert (one(run, "SELECT count(*) FROM pauses"), problems(run)) == (len(logged), [])
        assert one(run, "SELECT min(time) FROM allocations") > 5


def test_a_log_without_times_adds_no_pause_twice(beside):
    with load(SHOP / "shop.jfr", siblings=False) as alone, beside(re.sub(r"(?m)^(\[.*?\]){2}", "", LOG)) as run:
        assert (rows(run, PAUSES), problems(run)) == (rows(alone, PAUSES), [])


def test_plain_zgc_gets_its_pauses_from_the_recording(write):
    recording = SAMPLES / "jvm/jfr/allocation-stall.jfr.xz"
    lines = lzma.decompress(recording.with_name("allocation-stall.log.xz").read_bytes()).decode().splitlines(True)
    with load(
        write("plain.log", "".join(line for line in lines if "][gc]" in line.replace(" ", ""))), recording
    ) as run:
        assert (one(run, "SELECT count(*), count(DISTINCT track) FROM pauses"), problems(run)) == ((24, 1), [])


@pytest.mark.parametrize("first", [0, 1])
def test_of_two_executions_the_first_named_stays(first):
    files = [SHOP / "shop.jfr", SAMPLES / "jvm/fixed/shop.log.xz"]
    with load(files[first], files[1 - first], siblings=False) as run:
        assert rows(run, FORMATS) == [[("jvm-jfr",)], [("jvm-gc-log",)]][first]
        assert ["another execution" in problem for problem in problems(run)] == [True]


def test_equal_pauses_on_another_day_are_another_execution(beside):
    with beside(LOG.replace("[2026-", "[2027-")) as run:
        assert rows(run, FORMATS) == [("jvm-jfr",)]


def test_the_programs_own_log_is_no_sibling_and_histograms_get_their_own_axis(beside, tmp_path):
    shutil.copy(SAMPLES / "jvm/histogram/8-jmap.histo", tmp_path / "shop.histo")
    with beside("INFO started\n") as run:
        assert (rows(run, "SELECT clock FROM series ORDER BY 1"), problems(run)) == ([("count",), ("wall",)], [])
