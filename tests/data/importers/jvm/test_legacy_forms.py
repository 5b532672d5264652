"""The forms that older JDKs, rarer flags and Shenandoah give the records of a legacy log."""

import pytest

from tests.support import SAMPLES, load_in_memory, one, problems, rows
from viewer.data import ProfileError
from viewer.data.model.unread import UNREAD

FORMS = SAMPLES / "jvm/legacy-forms"
YOUNG = "{}.000: [GC (Allocation Failure)  9000K->1000K(20000K), 0.0010000 secs]\n"


def amid_young_pauses(text):
    return YOUNG.format(1) + text + "\n" + YOUNG.format(3)


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("jdk6-adaptive-cms.log.xz", (6, 5, 1, 0.4248078)),
        ("jdk6-g1-details.log.xz", (5, 5, 0, 0.170345)),
        ("jdk7-adaptive.log.xz", (8, 8, 0, 0.1554284)),
        ("jdk7-mode-failure.log.xz", (14, 13, 1, 3.2812296)),
        ("jdk7-tenuring.log.xz", (9, 9, 0, 0.3023443)),
        ("jdk8-shenandoah.log.xz", (17, 0, 1, 0.152872)),
        ("remembered-sets.log.xz", (6, 6, 0, 0.1659925)),
        ("one-pasted-record.txt", (1, 1, 0, 0.0130888)),
    ],
)
def test_every_pause_is_read_with_its_kind(name, figures):
    with load_in_memory(FORMS / name) as run:
        kinds = "count(*), countif(kind = 'minor'), countif(kind = 'major'), sum(duration)"
        assert one(run, f"SELECT {kinds} FROM pauses") == pytest.approx(figures)
        assert problems(run) == []


def test_sizes_count_though_a_concurrent_line_lands_in_their_bracket():
    with load_in_memory(FORMS / "jdk6-g1-details.log.xz") as run:
        assert one(run, "SELECT last(live ORDER BY start) FROM pauses") == 126 << 20


@pytest.mark.parametrize(("announcement", "start"), [("", 2.0), ("1.500: [Pause Full, start]\n", 1.5)])
def test_shenandoah_stamps_a_record_as_it_ends_only_with_details(saved, announcement, start):
    log = f"{announcement}2.000: [Pause Full 9M->1M(20M), 500.000 ms]\n"
    with load_in_memory(saved(log + "3.000: [Concurrent cleanup 12M->2M(20M), 0.098 ms]\n")) as run:
        assert one(run, "SELECT start, duration FROM pauses") == (start, 0.5)
        used = rows(run, "SELECT size / 2**20 FROM heap WHERE measure = 'used' ORDER BY time")
        assert used == [(9,), (1,), (12,), (2,)]


def test_a_word_glued_to_the_old_generation_leaves_the_collection_full(saved):
    record = (
        "2.000: [GC 2.000: [CMSbailing out to foreground collection\n: 9K->1K(20K), 1.0 secs] 9K->1K(30K), 1.1 secs]"
    )
    with load_in_memory(saved(amid_young_pauses(record))) as run:
        assert one(run, "SELECT kind FROM pauses WHERE duration = 1.1") == "major"


@pytest.mark.parametrize(
    "record",
    [
        "2.000: [Full GC (System.gc()) stray] 9000K->1000K(20000K), 2.0000000 secs]",
        "2.000: [GC in a form of its own, 2000 millis]",
        "[GC pause (young), 2 minutes]",
        "2.000: [Train 9000K->1000K(20000K), 2.0000000 secs]",
        "2.500: [Pause Init Mark, start]\n2.500: [Pause Init Mark, ? ms]",
    ],
)
def test_a_record_that_is_not_understood_keeps_a_budget_from_passing(saved, heapglass, record):
    path = saved(amid_young_pauses(record))
    with load_in_memory(path) as run:
        assert (one(run, "SELECT count(*) FROM pauses"), problems(run)) == (2, [UNREAD])
    assert heapglass("check", path, "--max-pause", "1s")[0] != 0


@pytest.mark.parametrize(
    "text", ["[GC monitor] started", "[GCS] uploading", "[GCThread-1 is idle", "[Pause Menu] shown"]
)
def test_the_programs_own_brackets_are_no_problem(saved, heapglass, text):
    path = saved(amid_young_pauses(text))
    with load_in_memory(path) as run:
        assert (one(run, "SELECT count(*) FROM pauses"), problems(run)) == (2, [])
    assert heapglass("check", path, "--max-pause", "1s")[0] == 0


def test_a_log_of_only_unknown_records_is_refused_as_such(saved):
    with pytest.raises(ProfileError, match="of an unknown form"):
        load_in_memory(saved("2.000: [GC (Allocation Failure) took 2 s]\n"))
