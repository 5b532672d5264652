"""Scan a legacy log into events: pauses, concurrent phases, safepoints and headers, each with its line and stamp."""

import re
from collections.abc import Iterable
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from viewer.data.array_types import Columns, LineNumbers, Rows, StringIds, Values
from viewer.data.arrays import Interner
from viewer.data.importers.jvm.causes import HEAP_ERROR
from viewer.data.importers.jvm.execution import FloatTable
from viewer.data.importers.jvm.legacy import shenandoah
from viewer.data.importers.jvm.legacy.brackets import RECORD_START
from viewer.data.importers.jvm.legacy.forms import (
    ANNOUNCEMENT,
    CUT_OFF,
    DAMAGED,
    RECORD_END,
    Doubt,
    Forms,
    MatchedRecords,
)
from viewer.data.importers.jvm.legacy.pauses import LegacyPauses, sizes_of
from viewer.data.importers.jvm.legacy.records import first_change
from viewer.data.importers.jvm.legacy.stamps import stamps_before
from viewer.data.importers.jvm.rotation import LogFile
from viewer.data.model.unread import UNREAD, report_unread
from viewer.data.reading.columns import changes, rows_by_group
from viewer.data.reading.marked_text import MarkedText, mark_numbers, with_positions
from viewer.data.reading.memo import memoized
from viewer.data.reading.source import Chunk, Source
from viewer.data.reading.text import decode
from viewer.data.units import MILLISECOND

_DECIMAL = rb"\d{1,15}[.,]\d{1,15}"
_CMS_PHASE = re.compile(rb"\[(?:AS)?CMS-concurrent-([a-z-]{1,40}): %b/(%b) secs\]" % (_DECIMAL, _DECIMAL))
_G1_PHASE = re.compile(rb"\[GC concurrent-([a-z-]{1,40})-end, (%b) secs?\]" % _DECIMAL)
_SAFEPOINT = re.compile(
    rb"Total time for which application threads were stopped: (%b) seconds(?:, Stopping threads took: (%b) s)?"
    % (_DECIMAL, _DECIMAL)
)
_VERSION = re.compile(rb" VM \(.{1,200} JRE .{0,200}?\((1\.\d\.\d[^()\s]{0,80})\)")
_FLAGS = re.compile(rb"CommandLine flags: (.*)")
_HEAP_ERROR = re.compile(HEAP_ERROR.encode())
_NEW_PART = b"GC log file created"
_LOOK_BACK = 1000  # bytes, which take in the line before that of the version
_ENDS_WHOLE = re.compile(rb"(?:secs\]| ms\]|seconds|-start\]|K|\)|\}|Saved as .*)\s*\Z")
#: What tells a record of the JVM from the program's own text in brackets, such as `[GC monitor]`, if no stamp does.
_JVM_WORDS = re.compile(
    rb"\A\[(?:Full GC|GC ?(?:[(\d\[\n]|--|pause|remark|cleanup)|Pause (?:Init|Final|Full|Degen))|\d[BKMG]->|\d secs"
)

_Matches = list[re.Match[bytes]]


class LegacyEvent(IntEnum):
    """The kinds of event."""

    PAUSE = auto()
    CONCURRENT_PHASE = auto()
    SAFEPOINT = auto()
    MEMORY_ERROR = auto()
    HEADER = auto()  # of a new execution, and not merely of a rotated log's next part


_marked = memoized(mark_numbers)


class _Window(NamedTuple):
    """A chunk, after what was left over from the one before."""

    chunk: Chunk
    text: MarkedText
    new_from: int  # where the left-over part ends

    def matches(self, pattern: re.Pattern[bytes], sign: bytes = b"") -> _Matches:
        """Return the matches in the new part. Each holds `sign`, which is quicker to rule out than the pattern."""
        data = self.chunk.data
        return list(pattern.finditer(data, self.new_from)) if sign in data else []

    def lines(self, offsets: Rows) -> LineNumbers:
        return self.chunk.first_line + np.searchsorted(self.text.line_ends, offsets)

    def line(self, offset: int) -> int:
        return int(self.lines(np.asarray(offset)))

    def stamps(self, offsets: Rows) -> Columns:
        """Return the line and the stamp of what starts at each offset."""
        return stamps_before(self.chunk.data, self.text, offsets) | {"line": self.lines(offsets)}

    def values(self, matches: _Matches, group: int) -> Values:
        return self.text.values_at(_starts(matches, group))


class LegacyEvents:
    """The events of a file, not in its order. Text is an id from the store's strings."""

    def __init__(self, recording: LogFile) -> None:
        self._recording, self._strings = recording, recording.store.strings
        #: `name` is that of a pause or a concurrent phase. `pause` numbers the pauses, and `heap` is a row of
        #: `phase_heaps`.
        self.events = FloatTable("line event uptime date utc_offset collection duration name wait pause heap")
        self.phase_heaps = FloatTable("before after capacity")
        self.pauses = LegacyPauses(recording.store)
        self.metadata: list[tuple[int, str, str]] = []  # a line, a name and a value
        self._forms = Forms()
        self._pause_count = 0
        self._announces = False  # Shenandoah's pauses and phases, and so stamps their records as they end
        self._announced_line: int | None = None  # of the pause that has begun and not ended

    def scan(self, source: Source) -> None:
        unread = Chunk(b"", 1)  # the last record, whose end or details may be in the next chunk
        for chunk in source.chunks():
            if not unread.data:  # Else the chunk starts with the rest of that record.
                opening = RECORD_START.search(chunk.data)
                self._check_between_records(Chunk(chunk.data[: opening.start() if opening else None], chunk.first_line))
            unread = self._read(unread, chunk.data)
            if source.open_line and not _ENDS_WHOLE.search(chunk.data[-300:]):
                self._report_cut(source.open_line)
        if unread.data:
            self._read(unread, b"")
        if self._announced_line:
            self._report_cut(self._announced_line)
        self.pauses.sort()

    def _read(self, unread: Chunk, more: bytes) -> Chunk:
        """Add the events of more text, of which there is none at the end, and return what must wait for the next."""
        data = unread.data + more
        window = _Window(Chunk(data, unread.first_line), _marked(data), new_from=len(unread.data))
        self._announces |= shenandoah.ANNOUNCEMENT in more
        self._read_lines(window)
        self._read_headers(window)
        records = self._forms.records(data, window.text, is_last=not more)
        self._add_pauses(window, records)
        self._report_doubts(window, records.doubts)
        if self._announces:
            self._pair_announcements(window, records)
        return Chunk(data[records.rest :], window.line(records.rest))

    def _read_lines(self, window: _Window) -> None:
        """Add all that lies within a line. Other threads may write it into the middle of a pause's record."""
        for pattern, sign in ((_CMS_PHASE, b"CMS-concurrent-"), (_G1_PHASE, b"[GC concurrent-")):
            phases = window.matches(pattern, sign)
            self.events.append(
                event=LegacyEvent.CONCURRENT_PHASE,
                name=self._ids(b"Concurrent " + match[1].replace(b"-", b" ") for match in phases),
                duration=window.values(phases, 2),
                **window.stamps(_starts(phases)),
            )
        self._read_shenandoah_phases(window)
        safepoints = window.matches(_SAFEPOINT)
        self.events.append(
            event=LegacyEvent.SAFEPOINT,
            duration=window.values(safepoints, 1),
            wait=window.values(safepoints, 2),
            **window.stamps(_starts(safepoints)),
        )
        errors = window.matches(_HEAP_ERROR)
        self.events.append(
            event=LegacyEvent.MEMORY_ERROR,
            line=window.lines(_starts(errors)),
            name=self._ids(match[0] for match in errors),
        )

    def _read_headers(self, window: _Window) -> None:
        for match in window.matches(_VERSION, b" JRE "):
            line = window.line(match.start())
            self.metadata.append((line, "version", decode(match[1])))
            text_before = window.chunk.data[max(match.start() - _LOOK_BACK, 0) : match.start()]
            line_before, *_ = text_before.split(b"\n")[-2:]
            if _NEW_PART not in line_before:
                self.events.append(event=LegacyEvent.HEADER, line=line)
        for match in window.matches(_FLAGS):
            self.metadata.append((window.line(match.start()), "flags", decode(match[1]).strip()))

    def _read_shenandoah_phases(self, window: _Window) -> None:
        phases, text = window.matches(shenandoah.PHASE), window.text
        templates = Interner[bytes]()
        template_of_phase = np.array([templates[text.template(*match.span(2))] for match in phases], int)
        first_numbers, heap_rows = text.numbers_before(_starts(phases, 2)), np.zeros(len(phases))
        for template, rows in zip(templates, rows_by_group(template_of_phase).values(), strict=True):
            heap_rows[rows] = len(self.phase_heaps) + np.arange(len(rows))
            self.phase_heaps.append(**sizes_of(first_change(with_positions(template)), text, first_numbers[rows]))
        durations = window.values(phases, 3) * MILLISECOND
        self.events.append(
            event=LegacyEvent.CONCURRENT_PHASE,
            name=self._ids(match[1] for match in phases),
            duration=durations,
            heap=heap_rows,
            **_later(window.stamps(_starts(phases)), 0 if self._announces else durations),
        )

    def _add_pauses(self, window: _Window, records: MatchedRecords) -> None:
        is_pause = records.forms >= 0
        starts, form_of_pause = records.starts[is_pause], records.forms[is_pause]
        numbers = self._pause_count + np.arange(len(starts))
        self._pause_count += len(starts)
        first_numbers = window.text.numbers_before(starts)
        durations, names, collectors = np.zeros(len(starts)), np.zeros(len(starts)), np.full(len(starts), "", object)
        for form_number, rows in rows_by_group(form_of_pause).items():
            form = self._forms.known[form_number]
            self.pauses.add(form, numbers[rows], window.text, first_numbers[rows])
            durations[rows] = window.text.figures(first_numbers[rows], form.duration)
            names[rows], collectors[rows] = self._strings[form.scope], form.collector or ""
        is_stamped_at_end = self._announces & (collectors == shenandoah.COLLECTOR)
        stamps = _later(window.stamps(starts), -durations * is_stamped_at_end)
        self.events.append(event=LegacyEvent.PAUSE, duration=durations, name=names, pause=numbers, **stamps)
        telling = np.flatnonzero(collectors != "")
        for row in telling[changes(collectors[telling])].tolist():
            self.metadata.append((int(stamps["line"][row]), "collector", collectors[row]))

    def _report_doubts(self, window: _Window, doubts: list[Doubt]) -> None:
        data, stamps = window.chunk.data, window.stamps(np.array([doubt.start for doubt in doubts], int))
        is_timed = ~(np.isnan(stamps["uptime"]) & np.isnan(stamps["date"]))
        for doubt, line, has_stamp in zip(doubts, stamps["line"].tolist(), is_timed, strict=True):
            is_of_the_jvm = has_stamp or _JVM_WORDS.search(data[doubt.start : doubt.end])
            if is_of_the_jvm and doubt.form == DAMAGED:
                self._recording.problem(UNREAD, line)
            elif is_of_the_jvm and doubt.form == CUT_OFF:
                self._report_cut(line)
            else:
                self._check_between_records(Chunk(data[doubt.end : doubt.next_start], window.line(doubt.end)))

    def _pair_announcements(self, window: _Window, records: MatchedRecords) -> None:
        """List a problem for each announced pause whose own record does not come next."""
        for line, form in zip(window.lines(records.starts).tolist(), records.forms.tolist(), strict=True):
            if form == ANNOUNCEMENT and self._announced_line:
                self._recording.problem(UNREAD, self._announced_line)
            self._announced_line = line if form == ANNOUNCEMENT else None

    def _check_between_records(self, between: Chunk) -> None:
        """List a problem for what is left there of any record whose opening was not found."""
        report_unread(self._recording, between, [RECORD_END], read=[])

    def _report_cut(self, line: int) -> None:
        if not any(problem.unfinished for problem in self._recording.problems.values()):
            self._recording.problem("The log is cut off, so later collections are missing.", line, unfinished=True)

    def _ids(self, texts: Iterable[bytes]) -> StringIds:
        return np.array([self._strings[decode(text)] for text in texts], int)


def _starts(matches: _Matches, group: int = 0) -> Rows:
    return np.array([match.start(group) for match in matches], int)


def _later(stamps: Columns, seconds: Values | float) -> Columns:
    return stamps | {name: stamps[name] + seconds for name in ("uptime", "date")}
