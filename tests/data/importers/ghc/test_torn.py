"""Without -threaded, GHC's timer can write a time sample into the middle of another event."""

import struct

import pytest

from tests.support import LEAK, one, problems, rows
from viewer.data import load
from viewer.data.importers.ghc.eventlog.header import read_header

WHOLE = (LEAK / "tally.eventlog").read_bytes()
BLOCK, BAND, TICK = 18, 163, 167
FIGURES = "SELECT count(DISTINCT sample), max(time), (SELECT count(*) FROM pauses), max(size) FROM census"


def events():
    sizes, at = read_header(WHOLE)
    while (event := int.from_bytes(WHOLE[at : at + 2])) != 0xFFFF:
        size = 10 + (sizes[event] if sizes[event] != 0xFFFF else 2 + int.from_bytes(WHOLE[at + 10 : at + 12]))
        yield event, at, size
        at += size


EVENTS = list(events())
VICTIM = [at for event, at, _ in EVENTS if event == BAND][100]


def torn(offset):
    tick = next(WHOLE[at : at + size] for event, at, size in EVENTS if event == TICK and at > VICTIM)
    block = max(at for event, at, _ in EVENTS if event == BLOCK and at < VICTIM)
    data = bytearray(WHOLE[: VICTIM + offset] + tick + WHOLE[VICTIM + offset :])
    struct.pack_into(">I", data, block + 10, int.from_bytes(WHOLE[block + 10 : block + 14]) + len(tick))
    return bytes(data)


@pytest.mark.parametrize("offset", range(1, 22))
def test_a_tear_costs_two_events_and_no_more(write, demo, offset):
    with load(write("a.eventlog", torn(offset))) as run:
        assert one(run, FIGURES) == one(demo, f"{FIGURES} WHERE series = 0")
        assert one(demo, "SELECT count(*) FROM census WHERE series = 0") - one(run, "SELECT count(*) FROM census") <= 2
        assert one(run, "SELECT stop FROM private.tracks") == one(demo, "SELECT max(stop) FROM private.tracks")
        assert [problem.split(",")[0] for problem in problems(run)] == ["Two events are written into each other"]


def test_the_hp_beside_it_makes_the_census_whole(write, demo):
    for name in ("tally.hp", "tally.prof"):
        write(name, (LEAK / name).read_bytes())
    totals = "SELECT time, sum(size) FROM census WHERE series = (SELECT min(series) FROM census) GROUP BY 1 ORDER BY 1"
    with load(write("tally.eventlog", torn(13))) as run:
        assert (rows(run, totals), problems(run)) == (rows(demo, totals), [])
        assert "tore an event" in one(run, "FROM notes")
