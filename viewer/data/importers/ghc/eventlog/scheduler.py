"""What each capability and each Haskell thread did, from the intervals that the kernel finds."""

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.ghc.eventlog import payloads
from viewer.data.importers.ghc.eventlog.events import Event, Events
from viewer.data.importers.ghc.eventlog.intervals import Intervals, StateHistory
from viewer.data.kernels.eventlog_threads import Scheduler
from viewer.data.model.recording import Recording
from viewer.data.model.track import Track
from viewer.data.reading.text import decode

_RUNNING = 1  # Any other state of a capability is collecting, and of a thread the status with which it blocked.
_LARGEST_THREAD = (1 << 31) - 1  # that the tables hold; only damage gives a larger id
_REASONS = {
    6: "foreign call",
    7: "MVar",
    8: "black hole",
    9: "read",
    10: "write",
    11: "delay",
    12: "STM",
    16: "foreign call",
    17: "foreign call",
    18: "throwTo",
    20: "MVar",
}
#: GHC 7.8.1 and 7.8.2 put a status in at 8, and so moved the later ones.
_REASONS_OF_7_8 = {status + (status > 7): reason for status, reason in _REASONS.items()} | {8: "MVar"}


class SchedulerReader:
    """A reader that feeds batches to the scheduler's kernel, and keeps the history of states that comes back."""

    def __init__(self, size_table: Array) -> None:
        self._scheduler = Scheduler(size_table.data)
        self._threads, self._capabilities = StateHistory(), StateHistory()
        self._timers = (self._scheduler.threads, self._threads), (self._scheduler.capabilities, self._capabilities)
        self._labels: dict[int, str] = {}
        self._created: list[Array] = []

    def read(self, events: Events, rare: Events) -> Array:
        """Read a batch, and return the thread of each of its messages and markers, or -1."""
        for _, payload in rare.each(Event.THREAD_LABEL):
            self._labels[payloads.THREAD.number(payload, "thread")] = decode(payload[payloads.THREAD.rest])
        created = rare.only(Event.CREATE_THREAD).field(Event.CREATE_THREAD, payloads.THREAD["thread"])
        self._created.append(np.nan_to_num(created).astype(np.int64))
        authors = self._scheduler.read(*events.for_a_kernel())
        for timer, history in self._timers:
            history.add(timer.intervals())
            timer.step = history.step
        return authors

    def finish(self, recording: Recording, track: Track, *, exited: bool) -> None:
        """Write the threads and all states. In a log that is cut off, nothing says how long the last states went on."""
        for timer, history in self._timers if exited else ():
            history.add(timer.end_all(track.stop * 1e9))
        strings, threads, capabilities = (
            recording.store.strings,
            self._threads.intervals(),
            self._capabilities.intervals(),
        )
        threads = threads.where(threads.owner <= _LARGEST_THREAD)
        if not len(threads.owner):  # Without the scheduler's events, a capability would seem idle between collections.
            return
        state = np.where(capabilities.state == _RUNNING, strings["running"], strings["collecting"])
        _write_intervals(recording, track, capabilities, processor=capabilities.owner, state=state)
        reasons = _REASONS_OF_7_8 if recording.metadata.get("version") in ("7.8.1", "7.8.2") else _REASONS
        reason_ids = np.full(256, np.nan)
        for status in np.unique(threads.state[threads.state != _RUNNING]).tolist():
            reason_ids[status] = strings[reasons.get(status, "other")]
        state = np.where(threads.state == _RUNNING, strings["running"], strings["blocked"])
        _write_intervals(recording, track, threads, thread=threads.owner, state=state, reason=reason_ids[threads.state])
        self._write_threads(recording, track, threads)

    def _write_threads(self, recording: Recording, track: Track, intervals: Intervals) -> None:
        ids = np.unique(np.concatenate([intervals.owner, *self._created]))
        ids = ids[ids <= _LARGEST_THREAD]
        row, (start, stop) = np.searchsorted(ids, intervals.owner), np.full((2, len(ids)), np.nan)
        np.fmin.at(start, row, intervals.start / 1e9)
        np.fmax.at(stop, row, intervals.stop / 1e9)
        names = [self._labels.get(thread) for thread in ids.tolist()]
        recording.store.add("threads", track=track.id, thread=ids, name=names, start=start, stop=stop)


def _write_intervals(recording: Recording, track: Track, rows: Intervals, **columns: Array) -> None:
    times = {"start": rows.start / 1e9, "stop": rows.stop / 1e9, "seconds": rows.length / 1e9}
    recording.store.add("activity", track=track.id, **times, **columns)
