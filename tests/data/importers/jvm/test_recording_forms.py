"""Flight recordings of other versions and settings. The figures are those of the JDK's own `jfr print`."""

import pytest

from tests.flight_recording import POOLS, TYPES, allocation, chunk, numbers, record, string, type_id
from tests.support import SAMPLES, load_in_memory, one, problems, rows
from viewer.data import ProfileError

JFR = SAMPLES / "jvm/jfr"
GC_TYPES = TYPES | {
    "jdk.GarbageCollection": "startTime:long duration:long gcId:long sumOfPauses:long longestPause:long "
    "name:java.lang.String",
    "jdk.GCPhasePause": "startTime:long duration:long gcId:long name:java.lang.String",
    "vendor.Collection": "startTime:long duration:long",
}


def gc_event(kind, *milliseconds_and_ids, name):
    return record(type_id(kind, GC_TYPES), numbers(*milliseconds_and_ids) + string(name))


@pytest.mark.parametrize(
    ("name", "pauses", "seconds", "ticks"),
    [
        ("jdk9-names", 10, 0.298102076, 2),
        ("collections-only", 11, 0.557356206, None),
        ("late-jvm-information", 10, 0.043510113, 6),
        ("cpu-time-samples", 0, None, 38),
    ],
)
def test_pauses_and_samples_are_found_under_any_of_their_events(name, pauses, seconds, ticks):
    with load_in_memory(JFR / f"{name}.jfr.xz") as run:
        assert one(run, "SELECT count(*), sum(duration) FROM pauses") == pytest.approx((pauses, seconds))
        assert one(run, "SELECT sum(ticks) FROM tree") == ticks
        assert problems(run) == []


def test_a_collection_stands_in_only_for_a_pause_that_is_missing(saved):
    events = [
        gc_event("jdk.GarbageCollection", 1000, 31, 1, 30, 30, name="DefNew"),
        gc_event("jdk.GCPhasePause", 1000, 30, 1, name="GC Pause"),
        gc_event("jdk.GarbageCollection", 2000, 6, 2, 5, 5, name="DefNew"),
        gc_event("jdk.GarbageCollection", 3000, 500, 3, 500, 500, name="DefNew"),
        gc_event("jdk.GarbageCollection", 3000, 500, 4, 500, 500, name="SerialOld"),  # inside the one before
    ]
    with load_in_memory(saved(chunk(*events, types=GC_TYPES))) as run:
        pauses = rows(run, "SELECT kind, duration FROM pauses ORDER BY start")
        assert (pauses, problems(run)) == ([("minor", 0.03), ("minor", 0.005), ("major", 0.5)], [])


def test_a_cycle_without_its_pauses_gives_its_longest_and_a_problem(saved):
    cycle = gc_event("jdk.GarbageCollection", 1000, 900, 1, 30, 20, name="G1Old")
    with load_in_memory(saved(chunk(cycle, types=GC_TYPES))) as run:
        assert one(run, "SELECT kind, duration FROM pauses") == ("slice", 0.02)
        assert "only the longest pause" in problems(run)[0]


def test_a_recording_of_only_unknown_events_has_a_problem_and_passes_no_budget(saved, heapglass):
    path = saved(chunk(record(type_id("vendor.Collection", GC_TYPES), numbers(1000, 2000)), types=GC_TYPES))
    with load_in_memory(path) as run:
        assert "None of its events" in problems(run)[0]
    assert heapglass("check", path, "--max-pause", "1s")[0] != 0


def test_a_stack_past_the_limit_is_refused(saved):
    deep = {1: numbers(150_000) + numbers(7, 1) * 150_000 + numbers(0)}
    with pytest.raises(ProfileError, match="a stack has 150,000 frames"):
        load_in_memory(saved(chunk(allocation(100), pools=POOLS | {"jdk.types.StackTrace": deep})))
