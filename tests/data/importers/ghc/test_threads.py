"""Threads and capabilities, from the scheduler's events."""

import pytest

from tests.support import FAULTS, one, rows
from viewer.data import load
from viewer.data.importers.ghc.eventlog import intervals

BATCHES = FAULTS / "batches.eventlog"
#: Nanoseconds from each `running thread` to its `stopping thread`, as `ghc-events show` prints them.
RUNNING = {"TimerManager": 11_792_949, "worker-1": 3_818_857, "worker-2": 5_601_482, "worker-3": 1_548_291}


def test_threads_have_their_labels_and_their_time_by_state():
    with load(BATCHES) as run:
        running = dict(rows(run, "SELECT name, round(running_seconds * 1e9) FROM threads"))
        assert {name: running[name] for name in RUNNING} == RUNNING
        blocked = "SELECT reason, round(seconds * 1e9) FROM thread_states WHERE state = 'blocked' AND thread = "
        assert one(run, blocked + "8") == ("MVar", 1_103_718_636)
        assert one(run, blocked + "4") == ("foreign call", 1_158_106_646)
        assert one(run, "SELECT count(*) FROM threads WHERE running_seconds + blocked_seconds > stop - start") == 0


def test_spans_belong_to_their_threads():
    with load(BATCHES) as run:
        query = "SELECT DISTINCT threads.name FROM spans JOIN threads USING (track, thread) ORDER BY 1"
        assert rows(run, query) == [("worker-1",), ("worker-2",), ("worker-3",)]


def test_merging_intervals_keeps_the_totals(monkeypatch):
    totals = "SELECT list(seconds ORDER BY thread, state, reason) FROM thread_states"
    count = "SELECT count(*) FROM private.activity"
    with load(BATCHES) as run:
        exact, every = one(run, totals), one(run, count)
    monkeypatch.setattr(intervals, "_MOST_ROWS", 20)
    with load(BATCHES) as run:
        assert one(run, count) < 0.8 * every
        assert one(run, totals) == pytest.approx(exact)
