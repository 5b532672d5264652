"""What each capability and each Haskell thread did, from the scheduler's events.

A thread runs from RUN_THREAD to STOP_THREAD, whose status says why it stopped. If it blocked, it stays so until it is
woken, moved or run. A blocked thread keeps its capability, so each capability's events can be read on their own, which
matters since the capabilities write their buffers in no common order.
"""

from collections import defaultdict

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.ghc.eventlog.events import Event, Events
from viewer.data.importers.ghc.eventlog.framing import NO_CAPABILITY
from viewer.data.importers.ghc.eventlog.intervals import UNCOUNTED, Intervals, StateHistory, Transitions, stable_order
from viewer.data.model.recording import Recording
from viewer.data.model.track import Track
from viewer.data.reading.text import decode

_RUNNING, _COLLECTING = 1, 2  # Any other state of a thread is the status with which it blocked.
_BLOCKED, _FINISHED = 4, 5  # A lower status leaves the thread ready to run.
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
_OF_THREADS = (Event.RUN_THREAD, Event.STOP_THREAD, Event.WAKE_THREAD, Event.MIGRATE_THREAD)
_OF_CAPABILITIES = (Event.RUN_THREAD, Event.STOP_THREAD, Event.GC_START, Event.GC_END)
_NO_TRANSITIONS = Transitions(np.zeros(0, np.int64), np.zeros(0, np.uint8), np.zeros(0))


class SchedulerReader:
    def __init__(self) -> None:
        self._threads, self._capabilities = StateHistory(), StateHistory()
        # By capability: the states that have not ended yet.
        self._open_threads: dict[int, Transitions] = defaultdict(lambda: _NO_TRANSITIONS)
        self._open_capabilities: dict[int, Transitions] = defaultdict(lambda: _NO_TRANSITIONS)
        self._labels: dict[int, str] = {}
        self._created: list[Array] = []

    def read(self, events: Events) -> None:
        ours = events.only(*_OF_THREADS, *_OF_CAPABILITIES, Event.CREATE_THREAD, Event.THREAD_LABEL)
        for _, payload in ours.each(Event.THREAD_LABEL):
            self._labels[int.from_bytes(payload[:4])] = decode(payload[4:])
        self._created.append(_thread_ids(ours.only(Event.CREATE_THREAD), Event.CREATE_THREAD))
        if not (self._open_capabilities or (ours.id == Event.RUN_THREAD).any()):
            return  # Without the scheduler's events, a capability that is not collecting would seem to be idle.
        for capability in np.flatnonzero(np.bincount(ours.capability)[:NO_CAPABILITY]).tolist():
            own = ours.where(np.flatnonzero(ours.capability == capability))
            self._read_capability(capability, own.only(*_OF_CAPABILITIES))
            self._read_threads(capability, own.only(*_OF_THREADS))

    def _read_capability(self, capability: int, events: Events) -> None:
        state = _RUNNING * (events.id == Event.RUN_THREAD) + _COLLECTING * (events.id == Event.GC_START)
        new = Transitions(np.full(len(events), capability), state.astype(np.uint8), events.nanoseconds())
        self._open_capabilities[capability] = self._capabilities.add(_joined(self._open_capabilities[capability], new))

    def _read_threads(self, capability: int, events: Events) -> None:
        state = (_RUNNING * (events.id == Event.RUN_THREAD)).astype(np.uint8)
        stops = np.flatnonzero(events.id == Event.STOP_THREAD)
        status = np.nan_to_num(events.where(stops).field(Event.STOP_THREAD, 4, 2)).clip(max=255)
        state[stops] = np.where((status >= _BLOCKED) & (status != _FINISHED), status, UNCOUNTED)
        earlier = self._open_threads[capability]
        both = _joined(earlier, Transitions(_thread_ids(events, Event.RUN_THREAD), state, events.nanoseconds()))
        is_wake = np.append(np.zeros(len(earlier.owner), bool), events.id == Event.WAKE_THREAD)
        order = stable_order(both.owner)
        both, is_wake = both.where(order), is_wake[order]
        # A thread that is running may be told to wake, which changes nothing.
        latest_other = np.maximum.accumulate(np.where(is_wake, 0, np.arange(len(is_wake))))
        is_needless = is_wake & (both.state[latest_other] == _RUNNING) & (both.owner[latest_other] == both.owner)
        self._open_threads[capability] = self._threads.add(both.where(np.flatnonzero(~is_needless)))

    def finish(self, recording: Recording, track: Track, *, exited: bool) -> None:
        """Write the threads and all states. In a log that is cut off, nothing says how long the last states went on."""
        for history, unended in ((self._threads, self._open_threads), (self._capabilities, self._open_capabilities)):
            for last in unended.values() if exited else ():
                both = _joined(last, Transitions(last.owner, 0 * last.state, 0 * last.time + track.stop * 1e9))
                history.add(both.where(stable_order(both.owner)))
        strings, threads, capabilities = (
            recording.store.strings,
            self._threads.intervals(),
            self._capabilities.intervals(),
        )
        if not len(threads.owner):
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
        row, (start, stop) = np.searchsorted(ids, intervals.owner), np.full((2, len(ids)), np.nan)
        np.fmin.at(start, row, intervals.start / 1e9)
        np.fmax.at(stop, row, intervals.stop / 1e9)
        names = [self._labels.get(thread) for thread in ids.tolist()]
        recording.store.add("threads", track=track.id, thread=ids, name=names, start=start, stop=stop)


def _thread_ids(events: Events, kind: int) -> Array:
    """Return the thread that each event is about. All of the scheduler's events start with it, as this `kind` does."""
    return np.nan_to_num(events.field(kind, 0, 4)).astype(np.int64)


def _joined(earlier: Transitions, later: Transitions) -> Transitions:
    return Transitions(*map(np.concatenate, zip(earlier, later, strict=True)))


def _write_intervals(recording: Recording, track: Track, rows: Intervals, **columns: Array) -> None:
    times = {"start": rows.start / 1e9, "stop": rows.stop / 1e9, "seconds": rows.length / 1e9}
    recording.store.add("activity", track=track.id, **times, **columns)
