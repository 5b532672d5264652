"""The heads of period blocks: times, collections, and the sizes of heap and stacks."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from viewer.data.importers.mercury.stats_tables import Overall
from viewer.data.model.recording import Recording
from viewer.data.model.track import Clock, Track
from viewer.data.reading.text import number

NUMBER = rb"(\d{1,12}+(?:[.,]\d{1,9}+)?)"
TIMES = rb"\s*\+" + NUMBER + rb"s,\s*" + NUMBER + rb"s"

_CLOCKS = re.compile(TIMES + rb"(?:,?\s*Real\s+time:" + TIMES + rb"|(?=,?\s*(?:[DC]\s+Stack|#GCs|Heap|\])))")
_ERLANG_CLOCK = re.compile(rb"\s*" + NUMBER + rb"s,\s*\+" + NUMBER + rb"s")
_FIELD = re.compile(
    rb"([NDC]D? Stack|Trail|#GCs|total(?: GC time)?|Total used|Heap(?: used since last GC| in use)?|spare):\s*"
    + NUMBER
    + rb"(?:[ks]|,(?!\d))"
)
_COUNTERS = {
    b"D Stack": "stacks",
    b"ND Stack": "stacks",
    b"C Stack": "stacks",
    b"Trail": "stacks",
    b"Heap used since last GC": "allocation",
    b"spare": "heap",
}
_TICK = 0.0025  # times are printed to the millisecond, and a start is the difference of two
_NOTE = "Mercury does not record single pauses, only the number of collections in each period and their time."


class Times(NamedTuple):
    clock: Clock
    start: float
    stop: float
    user: float | None  # the period's processor time, where that is not the clock


def times_of(head: bytes) -> Times | None:
    if found := _CLOCKS.match(head):
        length, stop = map(number, found.group(3, 4) if found[3] else found.group(1, 2))
        times = Times("wall" if found[3] else "cpu", stop - length, stop, number(found[1]) if found[3] else None)
    elif found := _ERLANG_CLOCK.match(head):
        times = Times("cpu", number(found[1]) - number(found[2]), number(found[1]), None)
    else:
        return None
    return times if times.start > -_TICK else None


@dataclass
class _Reached:
    """The running totals after the last block. They are None if that block, or its figure, is lost."""

    time: float = 0.0
    gc_count: float | None = 0.0
    gc_seconds: float | None = 0.0


class Timeline:
    """Writes the periods, on a new track for each run that was appended to the log."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._track: Track | None = None
        self._reached = _Reached()
        self._periods = recording.rows("periods", "track period label start stop cells words gc_count gc_seconds")
        self._heap = recording.rows("heap", "track time used reserved")
        self._counters = recording.rows("counters", "track time counter value")
        self._counter_ids: dict[bytes, int] = {}

    def move_to(self, times: Times) -> bool:
        """Prepare for a period. False if periods are missing before it."""
        reached = self._reached.time
        restarts = times.stop < reached or times.start < _TICK < reached - _TICK
        if self._track is None or restarts or times.clock != self._track.clock:
            name = f"run {len(self._recording.tracks) + 1}" if self._track else "run"
            self._track, self._reached = self._recording.track(name, times.clock, note=_NOTE), _Reached()
        follows = abs(times.start - self._reached.time) < _TICK
        if not follows:
            self._reached = _Reached(max(round(times.start, 6), self._reached.time), None, None)
        return follows

    def add(self, times: Times, head: bytes, label: str | None, overall: Overall | None) -> int:
        track, before = self._track, self._reached
        assert track is not None
        fields = {name: number(value) for name, value in _FIELD.findall(head)}
        count, seconds = fields.get(b"#GCs"), fields.get(b"total GC time")
        period = next(self._recording.store.period_ids)
        rises = _rise(before.gc_count, count), _rise(before.gc_seconds, seconds)
        self._periods.add(track.id, period, label, before.time, times.stop, *(overall or (None, None)), *rises)
        # The runtime prints no GC time while there is none, so the first that it prints starts from 0.
        untimed = seconds is None and count is not None and "gc_seconds" not in track.totals
        self._reached = _Reached(times.stop, count, 0.0 if untimed else seconds)
        track.stop = times.stop
        if count is not None:
            track.totals["gc_count"] = count
        if seconds is not None:
            track.totals["gc_seconds"] = seconds
        self._sizes(track, times, fields)
        return period

    def _sizes(self, track: Track, times: Times, fields: dict[bytes, float]) -> None:
        used, reserved = (
            fields.get(b"Heap", fields.get(b"Heap in use")),
            fields.get(b"Total used", fields.get(b"total")),
        )
        if used is not None or reserved is not None:
            self._heap.add(track.id, times.stop, used and round(used * 1024), reserved and round(reserved * 1024))
        for name, value in fields.items():
            if name in _COUNTERS:
                self._counters.add(track.id, times.stop, self._counter(name), round(value * 1024))
        if times.user is not None:
            self._counters.add(track.id, times.stop, self._counter(b"User time"), times.user)

    def _counter(self, name: bytes) -> int:
        if name not in self._counter_ids:
            unit, topic = ("bytes", _COUNTERS[name]) if name in _COUNTERS else ("seconds", "processor time")
            self._counter_ids[name] = self._recording.counter(name.decode(), unit, topic, adds=unit == "seconds")
        return self._counter_ids[name]


def _rise(before: float | None, after: float | None) -> float | None:
    return None if before is None or after is None or after < before else round(after - before, 6)
