import struct

import pytest

from tests.support import GHC, LEAK, SAMPLES, eventlog, one, problems, rows
from viewer.data import ProfileError, load
from viewer.data.reading import unpack

PAUSES = "SELECT count(*), sum(duration), max(duration), sum(copied) FROM pauses WHERE kind <> 'sync'"


@pytest.mark.parametrize("name", ["workers", "workers-n4", "workers-nonmoving", "names-hy"])
def test_pause_figures_equal_the_runtimes_own(name):
    with load(GHC / f"{name}.eventlog") as run:
        printed = dict(rows(run, "SELECT name, value FROM totals"))
        count, total, longest, copied = one(run, PAUSES)
        assert problems(run) == []
    assert (count, copied) == (printed["gc_count"], printed["copied_bytes"])
    assert total == pytest.approx(printed["gc_seconds"], abs=0.0011)
    assert longest == pytest.approx(printed["gc_max_seconds"], abs=0.00006)


def test_heap_counters_equal_the_runtimes_own():
    with load(LEAK / "tally.eventlog", siblings=False) as run:
        peaks = dict(rows(run, "SELECT measure, max(size) FROM heap GROUP BY ALL"))
    assert (peaks["live"], peaks["allocated"], peaks["reserved"]) == (41_012_728, 1_636_604_304, 90 << 20)


def test_the_wait_for_other_threads_and_the_syncs_stand_apart_from_the_pauses():
    with load(GHC / "workers.eventlog") as run:
        assert one(run, "SELECT round(sum(wait), 2), round(sum(duration), 2) FROM pauses") == (0.18, 1.34)
    with load(GHC / "workers-nonmoving.eventlog") as run:
        assert one(run, "SELECT count(*) = count(DISTINCT number), count(*) FILTER (kind = 'sync') FROM pauses") == (
            True,
            5,
        )
        assert set(rows(run, "SELECT lane, name FROM spans WHERE lane <> 'program'")) == {
            ("collector", "concurrent mark"),
            ("collector", "concurrent sweep"),
        }


@pytest.mark.parametrize("size", [5003, 40_000])
@pytest.mark.parametrize("name", ["workers", "phases-hi", "names"])
def test_where_the_batches_end_changes_nothing(monkeypatch, name, size):
    queries = [f"FROM {view} ORDER BY ALL" for view in ("pauses", "heap", "census", "tree", "markers", "problems")]
    with load(GHC / f"{name}.eventlog", siblings=False) as run:
        whole = [rows(run, query) for query in queries]
    monkeypatch.setattr(unpack, "BLOCK_BYTES", size)
    with load(GHC / f"{name}.eventlog", siblings=False) as run:
        assert [rows(run, query) for query in queries] == whole


def test_an_eventlog_alone_gives_a_tree():
    with load(LEAK / "tally.eventlog", siblings=False) as run:
        assert one(run, "SELECT sum(ticks) FROM tree") == pytest.approx(669, abs=1)
        assert (
            one(run, "SELECT DISTINCT t.src FROM census JOIN tree t ON t.id = node WHERE t.name = 'record'")
            == "Tally.hs:28:1-48"
        )
        assert one(run, "SELECT count(*) FROM pauses WHERE census") == 33


def test_info_tables_have_their_provenance():
    with load(GHC / "phases-hi.eventlog", siblings=False) as run:
        assert one(
            run, "SELECT count(DISTINCT band), count(DISTINCT band) FILTER (name = '(no provenance)') FROM census"
        ) == (55, 39)
        thunk = "SELECT DISTINCT closure_type, type, module, src FROM census WHERE description = 'lvl14_s419_info'"
        assert one(run, thunk) == ("THUNK_1_0", "Int", "Main", "Phases.hs:31:8-29")


@pytest.mark.on_files
def test_the_environment_is_stored_nowhere(write, tmp_path, monkeypatch):
    path = write("a.eventlog", eventlog((31, 0.1, b"\0\0\0\0TOKEN=hunter2\0"), (58, 0.2, b"a-visible-marker")))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with load(path):
        stored = b"".join(file.read_bytes() for file in tmp_path.glob("heapglass-*/run.*"))
    assert b"a-visible-marker" in stored
    assert b"hunter2" not in stored


def test_messages_pair_into_spans_and_unknown_events_are_stepped_over(write):
    texts = [
        "START load",
        "GHC:started: Parser [A]",
        "GHC:finished: Parser [A]",
        "STOP load",
        "STOP never",
        "START 2 load",
    ]
    events = [(19, time, text.encode()) for time, text in enumerate(texts, 1)]
    with load(write("a.eventlog", eventlog((900, 0.5, b"12345"), *events, (901, 9, b"new"), sizes={900: 5}))) as run:
        assert rows(run, "SELECT name, start, stop FROM spans ORDER BY start") == [
            ("load", 1, 4),
            ("Parser", 2, 3),
            ("load", 6, 9),
        ]
        assert one(run, "SELECT count(*) FROM messages") == 6
        assert problems(run) == []


def test_ticky_samples_are_added_up(write):
    counter = (210, 0, struct.pack(">QH", 7, 1) + b"L\0Main.go\0")
    samples = [(211, time, struct.pack(">4Q", 7, 10, 80, 16)) for time in (1, 2)]
    with load(write("a.eventlog", eventlog(counter, *samples, sizes={211: 32}))) as run:
        assert one(run, "SELECT name, entries, allocates, allocated FROM closures") == ("Main.go", 20, 160, 32)


def test_reading_goes_on_at_the_block_after_a_damaged_event():
    with load(SAMPLES / "reports/lost-sync.eventlog") as run:
        assert one(run, "SELECT (SELECT count(*) FROM pauses), count(DISTINCT sample) FROM census") == (25, 5)
        assert one(run, "SELECT place FROM problems").startswith("offset ")


def test_a_killed_run_keeps_what_is_whole():
    with load(SAMPLES / "ghc/killed/workers.eventlog", siblings=False) as run:
        assert one(run, PAUSES)[::3] == (232, 480_359_688)
        assert "did not finish" in problems(run)[0]


def test_a_transfer_in_text_mode_is_named():
    with pytest.raises(ProfileError, match="text mode"):
        load(SAMPLES / "reports/after-upload.eventlog")


def test_an_event_whose_time_is_damaged_is_left_out(write):
    whole = (GHC / "workers.eventlog").read_bytes()
    at = whole.rindex(b"\x00\x0a\x00\x00\x00\x00")  # the id of a collection's end, and the top of its time
    with load(write("a.eventlog", whole[: at + 3] + b"\x7f" + whole[at + 4 :])) as run:
        assert one(run, "SELECT max(start + duration) FROM pauses") < 10
        assert ["An event is damaged" in message for message in problems(run)] == [True]
