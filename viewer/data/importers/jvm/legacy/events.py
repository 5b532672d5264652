"""Scan a legacy log into events: pauses, concurrent phases, safepoints and headers, each with its line and stamp."""

import math
import re
from array import array
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.jvm import counters
from viewer.data.importers.jvm.causes import HEAP_ERROR
from viewer.data.importers.jvm.legacy import shenandoah
from viewer.data.importers.jvm.legacy.records import (
    DECIMAL,
    RECORD_START,
    Bracket,
    Change,
    Pause,
    first_change,
    match_brackets,
    parse,
)
from viewer.data.importers.jvm.rotation import LogFile
from viewer.data.model.unread import UNREAD, report_unread
from viewer.data.reading.source import Chunk, Source
from viewer.data.reading.text import decode, number
from viewer.data.units import MILLISECOND

POOLS = (counters.YOUNG, counters.OLD, counters.METASPACE)

_LONGEST_RECORD = 1 << 20  # bytes, with the details that follow it
_LONGEST_STAMP = 64
_STAMP = re.compile(
    rb"(?=[\d#])(?:(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[.,]\d{3}[-+]\d{4}): )?"
    rb"(?:(\d{1,9}[.,]\d{3}): )?(?:#(\d{1,9}): )?\s*\Z"
)
_CMS_PHASE = re.compile(rb"\[(?:AS)?CMS-concurrent-([a-z-]{1,40}): %b/(%b) secs\]" % (DECIMAL, DECIMAL))
_G1_PHASE = re.compile(rb"\[GC concurrent-([a-z-]{1,40})-end, (%b) secs?\]" % DECIMAL)
_SAFEPOINT = re.compile(
    rb"Total time for which application threads were stopped: (%b) seconds(?:, Stopping threads took: (%b) s)?"
    % (DECIMAL, DECIMAL)
)
_VERSION = re.compile(rb" VM \(.{1,200} JRE .{0,200}?\((1\.\d\.\d[^()\s]{0,80})\)")
_FLAGS = re.compile(rb"CommandLine flags: (.*)")
_HEAP_ERROR = re.compile(HEAP_ERROR.encode())
_NEW_PART = b"GC log file created"
_ENDS_WHOLE = re.compile(rb"(?:secs\]| ms\]|seconds|-start\]|K|\)|\}|Saved as .*)\s*\Z")
#: What tells a record of the JVM from the program's own text in brackets, such as `[GC monitor]`, if no stamp does.
_JVM_WORDS = re.compile(
    rb"\A\[(?:Full GC|GC ?(?:[(\d\[\n]|--|pause|remark|cleanup)|Pause (?:Init|Final|Full|Degen))|\d[BKMG]->|\d secs"
)
#: The end of a record. Between records, it is that of one whose opening is damaged or unknown.
_RECORD_END = re.compile(rb",(?<=[KMG)\]],) %b secs\]" % DECIMAL)


class LegacyEvent(IntEnum):
    PAUSE = auto()
    CONCURRENT_PHASE = auto()
    SAFEPOINT = auto()
    MEMORY_ERROR = auto()
    HEADER = auto()  # of a new execution, and not merely of a rotated log's next part


class Stamp(NamedTuple):
    uptime: float = math.nan
    date: float = math.nan
    utc_offset: float = math.nan
    collection: float = math.nan

    @property
    def is_timed(self) -> bool:
        return not (math.isnan(self.uptime) and math.isnan(self.date))

    def later(self, seconds: float) -> "Stamp":
        return self._replace(uptime=self.uptime + seconds, date=self.date + seconds)


class LegacyRows:
    """Rows of floats, which take a tenth of the memory that tuples would."""

    def __init__(self, *names: str) -> None:
        self._names, self._values = names, array("d")

    def __len__(self) -> int:
        return len(self._values) // len(self._names)

    def add(self, *values: float) -> None:
        self._values.extend(values)

    def columns(self) -> dict[str, Array]:
        return dict(zip(self._names, np.asarray(self._values).reshape(-1, len(self._names)).T, strict=True))


class LegacyEvents:
    """The events of a file, not in its order. Text is an id from the store's strings."""

    def __init__(self, recording: LogFile) -> None:
        self._recording, self._strings = recording, recording.store.strings
        #: `name` is that of a pause or a concurrent phase. `pause` is a row of `pauses`, and `heap` of `phase_heaps`.
        self.events = LegacyRows("line", "event", *Stamp._fields, "duration", "name", "wait", "pause", "heap")
        self.phase_heaps = LegacyRows(*Change._fields)
        self.pauses = LegacyRows(
            "kind", "reason", *Change._fields, *(counter.name for pool in POOLS for counter in pool)
        )
        self.phases = LegacyRows("pause", "phase", "duration")
        self.counters = LegacyRows("pause", "counter", "value")
        self.metadata: list[tuple[int, str, str]] = []  # a line, a name and a value
        self._collector: str | None = None
        self._announces = False  # Shenandoah's pauses and phases, and so stamps their records as they end
        self._announced_line: int | None = None  # of the pause that has begun and not ended

    def scan(self, source: Source) -> None:
        unread = Chunk(b"", 1)  # the last record, whose end or details may be in the next chunk
        for chunk in source.chunks():
            self._read_lines(chunk)
            if not unread.data:  # Else the chunk starts with the rest of that record.
                opening = RECORD_START.search(chunk.data)
                self._check_between_records(
                    Chunk(chunk.data[: opening.start()], chunk.first_line) if opening else chunk
                )
            unread = self._read_records(Chunk(unread.data + chunk.data, unread.first_line), is_last=False)
            if source.open_line and not _ENDS_WHOLE.search(chunk.data[-300:]):
                self._report_cut(source.open_line)
        self._read_records(unread, is_last=True)
        if self._announced_line:
            self._report_cut(self._announced_line)

    def _report_cut(self, line: int) -> None:
        if not any(problem.unfinished for problem in self._recording.problems.values()):
            self._recording.problem("The log is cut off, so later collections are missing.", line, unfinished=True)

    def _add(self, line: int, event: LegacyEvent, stamp: Stamp, duration: float, **others: float) -> None:
        rest = (others.get(name, math.nan) for name in ("name", "wait", "pause", "heap"))
        self.events.add(line, event, *stamp, duration, *rest)

    def _read_lines(self, chunk: Chunk) -> None:
        """Add all that lies within a line. Other threads may write it into the middle of a pause's record."""
        for pattern in (_CMS_PHASE, _G1_PHASE):
            for line, match in _matches(pattern, chunk):
                name = self._strings[f"Concurrent {match[1].decode().replace('-', ' ')}"]
                self._add(
                    line, LegacyEvent.CONCURRENT_PHASE, _stamp(chunk.data, match.start()), number(match[2]), name=name
                )
        self._read_shenandoah_phases(chunk)
        for line, match in _matches(_SAFEPOINT, chunk):
            wait = number(match[2]) if match[2] else math.nan
            self._add(line, LegacyEvent.SAFEPOINT, _stamp(chunk.data, match.start()), number(match[1]), wait=wait)
        for line, match in _matches(_HEAP_ERROR, chunk):
            self._add(line, LegacyEvent.MEMORY_ERROR, Stamp(), math.nan, name=self._strings[decode(match[0])])
        for line, match in _matches(_VERSION, chunk):
            self.metadata.append((line, "version", decode(match[1])))
            two_lines = chunk.data[max(match.start() - 1000, 0) : match.start()].split(b"\n")[-2:]
            if _NEW_PART not in two_lines[0]:
                self._add(line, LegacyEvent.HEADER, Stamp(), math.nan)
        self.metadata += [(line, "flags", decode(match[1]).strip()) for line, match in _matches(_FLAGS, chunk)]

    def _read_shenandoah_phases(self, chunk: Chunk) -> None:
        self._announces |= shenandoah.ANNOUNCEMENT in chunk.data
        for line, match in _matches(shenandoah.PHASE, chunk):
            name, duration = self._strings[decode(match[1])], number(match[3]) * MILLISECOND
            stamp = _stamp(chunk.data, match.start()).later(0 if self._announces else duration)
            self._add(line, LegacyEvent.CONCURRENT_PHASE, stamp, duration, name=name, heap=len(self.phase_heaps))
            self.phase_heaps.add(*first_change(match[2]))

    def _read_records(self, chunk: Chunk, *, is_last: bool) -> Chunk:
        """Add the pauses, and return the text that must wait for more."""
        text, line, counted = chunk.data, chunk.first_line, 0
        opening, end = RECORD_START.search(text), 0
        while opening:
            start, previous_end = opening.start(), end
            line, counted = line + text.count(b"\n", counted, start), start
            record, end = match_brackets(text, start, start + _LONGEST_RECORD)
            opening = RECORD_START.search(text, end)
            if not (opening or is_last) and len(text) - start < _LONGEST_RECORD:
                kept = max(start - _LONGEST_STAMP, previous_end)
                return Chunk(text[kept:], line - text.count(b"\n", kept, start))
            stamp, whole = _stamp(text, start), text[start:end]
            trailer = text[end : opening.start() if opening else len(text)]
            is_read = record and self._read_record(line, stamp, record, whole, trailer[:_LONGEST_RECORD])
            if is_read or not (stamp.is_timed or _JVM_WORDS.search(whole)):
                self._check_between_records(Chunk(trailer, line + whole.count(b"\n")))
            elif record or opening:
                self._recording.problem(UNREAD, line)
            else:
                self._report_cut(line)
        return Chunk(b"", line + text.count(b"\n", counted))

    def _read_record(self, line: int, stamp: Stamp, record: Bracket, whole: bytes, trailer: bytes) -> bool:
        """Add a record's pause, and return whether the record was understood."""
        if not whole.startswith(b"[Pause"):
            pause = parse(record, whole, trailer)
        elif whole.endswith(shenandoah.ANNOUNCEMENT):
            if self._announced_line:
                self._recording.problem(UNREAD, self._announced_line)
            self._announced_line = line
            return True
        else:
            pause = shenandoah.parse_pause(record)
            if pause and self._announces:
                stamp = stamp.later(-pause.duration)
            self._announced_line = None
        if pause:
            self._add_pause(line, stamp, pause)
        return pause is not None

    def _check_between_records(self, between: Chunk) -> None:
        """List a problem for what is left there of any record whose opening was not found."""
        report_unread(self._recording, between, [_RECORD_END], read=[])

    def _add_pause(self, line: int, stamp: Stamp, pause: Pause) -> None:
        row, strings = len(self.pauses), self._strings
        self._add(line, LegacyEvent.PAUSE, stamp, pause.duration, name=strings[pause.scope], pause=row)
        pool_sizes = (size for pool in POOLS for size in pause.pools.get(pool, Change())[:2])
        self.pauses.add(pause.kind, strings[pause.cause] if pause.cause else math.nan, *pause.heap, *pool_sizes)
        for path, duration in pause.phases:
            if duration:
                self.phases.add(row, strings[path], duration)
        for counter, value in pause.counters.items():
            self.counters.add(row, self._recording.store.counter_kinds[counter], value)
        if pause.collector and pause.collector != self._collector:
            self._collector = pause.collector
            self.metadata.append((line, "collector", pause.collector))


def _matches(pattern: re.Pattern[bytes], chunk: Chunk) -> Iterator[tuple[int, re.Match[bytes]]]:
    """Yield each match with the number of its line."""
    line, counted = chunk.first_line, 0
    for match in pattern.finditer(chunk.data):
        line, counted = line + chunk.data.count(b"\n", counted, match.start()), match.start()
        yield line, match


def _stamp(text: bytes, end: int) -> Stamp:
    """Return the stamp that ends here: any of a date, the uptime and the GC id."""
    if not (stamp := _STAMP.search(text, max(end - _LONGEST_STAMP, 0), end)):
        return Stamp()
    date = utc_offset = math.nan
    if stamp[1]:
        with suppress(ValueError):
            moment = datetime.fromisoformat(stamp[1].decode())
            date, utc_offset = moment.timestamp(), (moment.utcoffset() or timedelta()).total_seconds()
    return Stamp(number(stamp[2]) if stamp[2] else math.nan, date, utc_offset, int(stamp[3]) if stamp[3] else math.nan)
