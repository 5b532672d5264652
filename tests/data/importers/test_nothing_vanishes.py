"""In every log, a record that opens like a collection gives a pause or a problem."""

import re
import struct

import pytest

from tests.support import GHC, SAMPLES, eventlog, load_in_memory, one, problems

MONKEY = SAMPLES / "spidermonkey"
COUNT = "SELECT count(duration) + (SELECT count(*) FROM periods) FROM pauses"
GC_START, GC_END, GC_STATS = 9, 10, 53


@pytest.mark.parametrize("place", [0, -1], ids=["first", "last"])
@pytest.mark.parametrize(
    ("path", "word"),
    [
        (SAMPLES / "v8/workers.log", rb"Scavenge"),
        (SAMPLES / "v8/workers.log", rb"\d+(?= ms: Scavenge)"),
        (SAMPLES / "v8/nvp-12-24-26.log", rb"pause(?==|\":)"),
        (SAMPLES / "go/small.gctrace.log", rb"(?<=@)[\d.]+"),
        (SAMPLES / "go/small.gctrace.log", rb"clock"),
        (SAMPLES / "jvm/legacy/8-g1-plain.log", rb"GC(?= pause)"),
        (SAMPLES / "jvm/legacy/8-g1-plain.log", rb"(?<=K\), )[\d.]+"),
        (GHC / "workers.gclog", rb"Gen(?=:)"),
        (MONKEY / "profile/sm102-timeslices.log", rb"(?<=\d )->"),
        (MONKEY / "detailed/sm102-timeslices.txt", rb"(?<=    )Pause(?=:.*@)"),
        (SAMPLES / "xsb/v5.0/leak-indirection-vec.log", rb"(?<=Heap gc )end"),
        (SAMPLES / "mercury/plain.stderr.txt", rb"(?<=\[User time: )\S+"),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_a_record_with_an_unknown_word_is_a_problem(saved, path, word, place):
    text = path.read_bytes()
    start, stop = list(re.finditer(word, text))[place].span()
    with load_in_memory(path) as whole, load_in_memory(saved(text[:start] + b"Unheard" + text[stop:])) as changed:
        assert problems(whole) == []
        assert problems(changed)
        assert one(changed, COUNT) >= one(whole, COUNT) - 2


def test_the_first_of_v8s_last_words_may_lack_its_start(saved):
    trace = (SAMPLES / "v8/workers.log").read_bytes()
    fragment = b"<--- Last few GCs --->\n\nvenge 28.5 (48.3) -> 24.0 (82.3) MB, 35.91 / 0.00 ms\n"
    with load_in_memory(saved(trace + fragment)) as run:
        assert problems(run) == []


def collection(second, *, without=None):
    events = [(GC_START, second, b""), (GC_STATS, second, struct.pack(">IH", 0, 0)), (GC_END, second + 0.5, b"")]
    return [event for event in events if event[0] != without]


@pytest.mark.parametrize("without", [GC_START, GC_END, GC_STATS])
def test_an_eventlogs_collection_that_lacks_an_event_is_a_problem(saved, without):
    with load_in_memory(saved(eventlog(*collection(1), *collection(2)))) as run:
        assert (one(run, COUNT), problems(run)) == (2, [])
    with load_in_memory(saved(eventlog(*collection(1), *collection(2, without=without)))) as run:
        assert one(run, COUNT) == 1
        assert "their pauses are missing" in problems(run)[0]


def test_an_eventlog_of_only_unknown_events_is_a_problem(saved):
    with load_in_memory(saved(eventlog((900, 1, b"new")))) as run:
        assert "None of its events" in problems(run)[0]
