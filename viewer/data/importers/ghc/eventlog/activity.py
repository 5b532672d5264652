"""What the program said it was doing, what the non-moving collector did meanwhile, and ticky counters."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import NamedTuple

from viewer.data.arrays import Array
from viewer.data.importers.ghc.eventlog import payloads
from viewer.data.importers.ghc.eventlog.events import Event, Events
from viewer.data.model.recording import Recording
from viewer.data.model.track import Track
from viewer.data.reading.text import decode

_BRACKET = re.compile(r"(?s)(?:(START |GHC:started: ?)|STOP |GHC:finished: ?)(.+)")
# The compiler names a pass and then the module; `START 3 work` numbers one of several at a time.
_DETAIL = re.compile(r"^\d+ (?=\S)| *\[[^][]*\]$")
_CONCURRENT = {
    "concurrent mark": (Event.MARK_BEGIN, Event.MARK_END),
    "concurrent sweep": (Event.SWEEP_BEGIN, Event.SWEEP_END),
    "sync": (Event.SYNC_BEGIN, Event.SYNC_END),
}


class _Bracket(NamedTuple):
    """A message that starts or stops a span."""

    time: float
    starts: bool
    text: str
    thread: int | None


class ActivityReader:
    """A reader that writes markers and messages batch by batch, and keeps spans and ticky counts for `finish`."""

    def __init__(self, recording: Recording, track: Track) -> None:
        self._recording, self._track = recording, track
        self._markers = recording.rows("markers", "track time text thread")
        self._messages = recording.rows("messages", "track time text thread")
        self._brackets: list[_Bracket] = []
        self._phases: dict[str, list[tuple[float, int]]] = defaultdict(list)
        self._closures: dict[bytes, tuple[str, str]] = {}
        self._counts: dict[bytes, list[int]] = defaultdict(lambda: [0, 0, 0])

    def read(self, events: Events, threads: Array) -> None:
        """Read a batch. `threads` has the thread of each of its messages and markers, or -1."""
        kinds_of_texts = events.only(Event.MARKER, Event.MESSAGE).id
        for kind, rows in ((Event.MARKER, self._markers), (Event.MESSAGE, self._messages)):
            for (time, payload), thread in zip(
                events.each(kind), threads[kinds_of_texts == kind].tolist(), strict=True
            ):
                known_thread = None if thread < 0 else thread
                rows.add(self._track.id, time, text := decode(payload), known_thread)
                if bracket := _BRACKET.match(text):
                    self._brackets.append(_Bracket(time, bool(bracket[1]), bracket[2].strip(), known_thread))
        for name, (begin, end) in _CONCURRENT.items():
            self._phases[name] += [(time, step) for e, step in ((begin, 1), (end, -1)) for time, _ in events.each(e)]
        self._read_ticky_counters(events)

    def _read_ticky_counters(self, events: Events) -> None:
        counter, sample = payloads.TICKY_COUNTER, payloads.TICKY_SAMPLE
        for _, payload in events.each(Event.TICKY_COUNTER):
            kinds, _end, after_kinds = payload[counter.rest].partition(b"\0")
            name = after_kinds.partition(b"\0")[0]
            self._closures[payload[counter["id"]]] = decode(name), decode(kinds)
        closure, deltas = sample["id"], [sample["entries"], sample["allocated"], sample["allocated_as"]]
        for _, payload in events.each(Event.TICKY_SAMPLE):
            whole = payload.ljust(sample.rest.start, b"\0")
            counts = self._counts[payload[closure]]
            for index, delta in enumerate(deltas):
                counts[index] += int.from_bytes(whole[delta])

    def finish(self, stop: float) -> list[tuple[float, float]]:
        """Write spans and counters, and return the syncs, which are pauses."""
        spans = self._recording.rows("spans", "track lane name detail start stop thread")
        # Many threads may use one label at a time. Only what is left over can be a span that one hands to another.
        in_one_thread, unpaired = _pair(self._brackets, lambda bracket: (bracket.text, bracket.thread))
        across_threads, unpaired = _pair(unpaired, lambda bracket: bracket.text)
        for start, end in in_one_thread + across_threads:
            name = _DETAIL.sub("", start.text)
            spans.add(self._track.id, "program", name, start.text, start.time, end.time, start.thread)
        for start in (bracket for bracket in unpaired if bracket.starts):
            name, detail = _DETAIL.sub("", start.text), f"{start.text} (never stopped)"
            spans.add(self._track.id, "program", name, detail, start.time, stop, start.thread)
        syncs = _outermost(self._phases.pop("sync", []))
        for name, steps in self._phases.items():
            for interval in _outermost(steps):
                spans.add(self._track.id, "collector", name, f"{name}: the program runs meanwhile", *interval, None)
        closures = self._recording.rows("closures", "track name arguments entries allocates allocated")
        for key, (name, kinds) in self._closures.items():
            closures.add(self._track.id, name, kinds, *self._counts[key])
        return syncs


def _pair(
    brackets: list[_Bracket], key: Callable[[_Bracket], Hashable]
) -> tuple[list[tuple[_Bracket, _Bracket]], list[_Bracket]]:
    """Return each stop with the latest open start of the same key, and the brackets that are left over."""
    pairs, unpaired = [], []
    begun: dict[Hashable, list[_Bracket]] = defaultdict(list)
    for bracket in sorted(brackets, key=lambda bracket: bracket.time):
        if bracket.starts:
            begun[key(bracket)].append(bracket)
        elif begun[key(bracket)]:
            pairs.append((begun[key(bracket)].pop(), bracket))
        else:
            unpaired.append(bracket)
    return pairs, unpaired + [start for starts in begun.values() for start in starts]


def _outermost(steps: list[tuple[float, int]]) -> list[tuple[float, float]]:
    """Return the intervals that no other contains. The runtime writes each bound of a sync twice."""
    intervals, depth, start = [], 0, 0.0
    for time, step in sorted(steps, key=lambda timed: timed[0]):
        if depth == 0 and step > 0:
            start = time
        elif depth == 1 and step < 0:
            intervals.append((start, time))
        depth = max(depth + step, 0)
    return intervals
