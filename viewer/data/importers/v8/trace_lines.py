"""Parse the lines of `--trace-gc`, one for each pause, in the plain form and in both forms of `--trace-gc-nvp`.

    [7739:0x55ec958ca000]  17 ms: Scavenge 1.6 (2.3) -> 0.9 (3.3) MB, 1.59 / 0.00 ms (average mu = ...) task;
    [7739:0x55ec958ca000]  31 ms: pause=5.5 mutator=16.9 gc=s ... total_size_before=1664592 total_size_after=902328
    [7739:0x55ec958ca000:0]  355 ms: GC: {"pause":17.442,"gc":"mc","start_object_size":25502960, ...}

The time is that of the pause's end. The plain sizes are used (reserved), in MiB.

In the plain form the pause is the number before the slash. The one after it is the embedder's, and is not added. In the
other two, `ms` is a major collection and `mms` a minor one, sizes are bytes and changed their names in Node 24, and
Node 26 writes JSON. Their `mutator` is not read, as it can exceed the time between two lines a thousandfold.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import starmap
from math import nan
from typing import NamedTuple

import numpy as np

from viewer.data.array_types import Rows
from viewer.data.arrays import Array, Interner
from viewer.data.model.recording import Recording
from viewer.data.model.unread import report_unread
from viewer.data.reading.alike_lines import ANY_NUMBER, AlikeLines, Occurrences
from viewer.data.reading.columns import changes
from viewer.data.reading.memo import memoized
from viewer.data.reading.source import Chunk, Source
from viewer.data.reading.text import decode
from viewer.data.units import MIB, MILLISECOND

_ISOLATE = rb"\[(?P<process>\d{1,15}+)(?::(?P<address>(?P<digits>\d{1,20}+)?\w{0,20}+))?(?::\d{1,15}+)?\]"
_COLLECTOR = rb"Scavenge|(?:Incremental |Concurrent )?(?:Minor )?Mark-(?i:sweep|compact)"
_KIND = re.compile(rb" ms: (?:(?P<collector>%b)|pause=|GC: \{)" % _COLLECTOR)
#: The last words of Node 6 and older name no isolate.
_START = re.compile(rb"(?:%b[ \t]*+|(?<![\d.]))(?P<end>\d{1,15}+)%b" % (_ISOLATE, _KIND.pattern))
_LONGEST_STAMP = 64  # bytes of isolate and time
_PLAIN = re.compile(
    (
        rb"(?> \([a-z][^)\n]{0,40}+\))*+ (?P<before>%f) \((?P<reserved_before>%f)\)"
        rb" -(?:>|\\u003e) (?P<after>%f) \((?P<reserved>%f)\) MB,(?: pooled: %f MB,)? (?P<pause>%f)(?: / %f)? ms"
        rb"(?: \(\+ (?P<marking>%f) ms in (?P<steps>%f) steps[^)\n]{0,200}+\))?"
        rb"(?: \(average mu = -?%f, current mu = (?P<minus>-)?(?P<utilisation>%f)\))?"
        # The last words of a process cut each line short, and run the next one on.
        rb"(?P<reason>(?>[^\n\[]++|\[(?!\d))*+)"
    )
    .replace(b"%f", ANY_NUMBER)
    .replace(b" ", rb"[ \t]++")
)
_PAIR = re.compile(rb'([a-z][\w.]{0,80}+)(?:=|":)(-?%b(?:e[-+]\d\d)?|"[^"\n]*+"|[a-z]++)' % ANY_NUMBER)
#: A collection's line has one of these, also if its stamp is damaged or its collector is a new one.
_SIGNS = (_KIND, re.compile(rb"\) -> [\d.]++ \([\d.]++\) MB,"), re.compile(rb'mutator(?:=|":)[^ ,]++[ ,]"?gc'))
_LAST_WORDS = b"<--- Last few GCs --->"
#: The last words come from a ring buffer, so their first line may lack its start. It repeats a line of the trace.
_FIRST_OF_LAST_WORDS = re.compile(_LAST_WORDS + rb"\s*+")
_CUT_START = re.compile(rb"\[\d+(?::0x\w*)?(?:\] *\d*(?: m.*)?)?$")
_FATAL_ERROR = re.compile(rb"FATAL ERROR: [^\n]{1,200}")

_COLLECTORS = {
    b"s": "Scavenge",
    b"mms": "Minor Mark-Sweep",
    b"mmc": "Minor Mark-Compact",
    b"ms": "Mark-sweep",
    b"mc": "Mark-Compact",
}
#: Why V8 picked the collector. It follows the reason, with only a blank between them up to Node 16.
_CHOICE_OF_COLLECTOR = re.compile(
    r";|\]|GC in old space|scavenge might not|promotion limit|Incremental marking needs|GC in new space"
)
_PHASES_WITHOUT_A_DOT = {b"scavenge", b"mark", b"clear", b"evacuate", b"sweep", b"finish", b"prologue", b"epilogue"}
_OUTSIDE_THE_PAUSE = (b"background", b"incremental")


class Collection(NamedTuple):
    """One line, in seconds and bytes. A text is an id from the store's strings, and what is unknown is NaN."""

    isolate: int  # its number in `TraceLines.isolates`
    end: float
    pause: float
    collector: int
    reason: float
    before: float
    after: float
    reserved_before: float = nan
    reserved: float = nan
    marking: float = nan  # in small steps before the pause
    steps: float = nan
    utilisation: float = nan  # the share of time that was left to the program since the major collection before
    promoted: float = nan
    survived: float = nan  # in the young generation
    wait: float = nan


class IsolateName(NamedTuple):
    """A process id and an isolate's address, either of which a line may lack."""

    process: int | None
    address: bytes | None


@dataclass
class TraceLines:
    """All that a trace holds. A *row* is the place of a collection among those of the file."""

    columns: dict[str, Array] = field(default_factory=dict)  # the fields of `Collection`
    isolates: Interner[IsolateName] = field(default_factory=Interner)
    phases: Array = field(default_factory=lambda: np.zeros((0, 3)))  # a row, a path's string id and a duration
    last_words: list[int] = field(default_factory=list)  # the row that follows each heading of them
    fatal_errors: list[tuple[int, str]] = field(default_factory=list)  # each with the row that follows it


def collection_starts(text: bytes, begin: int = 0, end: int = sys.maxsize) -> Iterator[re.Match[bytes]]:
    """Yield the start of each collection's line. A search for its literal middle passes over other output quickly."""
    searched = begin
    for kind in _KIND.finditer(text, begin, end):
        line = max(text.rfind(b"\n", searched, kind.start()), searched, kind.start() - _LONGEST_STAMP)
        if start := _START.search(text, line, searched := kind.end()):
            yield start


_alike_lines = memoized(AlikeLines)


def parse(source: Source, recording: Recording) -> TraceLines:
    parser = _Parser(recording)
    tables = [np.zeros((0, len(Collection._fields)))]
    tables += [parser.read(chunk, is_cut=chunk.first_line == source.open_line) for chunk in source.chunks()]
    parser.lines.columns = dict(zip(Collection._fields, np.concatenate(tables).T, strict=True))
    parser.lines.phases = np.concatenate([parser.lines.phases, *parser.phase_tables])
    return parser.lines


class _Parser:
    """A parser that takes a trace a chunk at a time, and numbers its collections across the chunks."""

    def __init__(self, recording: Recording) -> None:
        self.lines = TraceLines()
        self.phase_tables: list[Array] = []
        self._recording, self._strings = recording, recording.store.strings
        self._rows = 0
        self._phases: list[tuple[int, int, float]] = []  # of the present chunk, each by the offset of its line

    def read(self, chunk: Chunk, *, is_cut: bool) -> Array:
        """Return a row for each collection in a chunk. One that `is_cut` is a last line without its end."""
        plain, plain_offsets = self._plain_rows(chunk.data)
        paired, paired_offsets = self._paired_rows(chunk.data, is_cut)
        unordered = np.concatenate([plain_offsets, paired_offsets])
        order = np.argsort(unordered, kind="stable")
        offsets = unordered[order]
        phases = np.array(self._phases, float).reshape(-1, 3)
        phases[:, 0] = self._rows + np.searchsorted(offsets, phases[:, 0])
        self.phase_tables.append(phases)
        self._phases = []
        self._rows += len(offsets)
        if is_cut and _lacks_a_collection(chunk.data, read_count=len(offsets)):
            self._recording.problem("A line is cut off; its pause is missing.", chunk.first_line, unfinished=True)
        else:
            excused = [heading.end() for heading in _FIRST_OF_LAST_WORDS.finditer(chunk.data)]
            report_unread(self._recording, chunk, _SIGNS, read=np.concatenate([offsets, excused]))
        self._note_the_end(chunk.data, offsets)
        return np.concatenate([plain, paired])[order]

    def _note_the_end(self, text: bytes, offsets: Array) -> None:
        def row_after(match: re.Match[bytes]) -> int:
            return self._rows - len(offsets) + int(np.searchsorted(offsets, match.start()))

        self.lines.last_words += map(row_after, re.finditer(_LAST_WORDS, text))
        self.lines.fatal_errors += [(row_after(e), decode(e[0]).strip()) for e in _FATAL_ERROR.finditer(text)]

    def _isolate(self, start: re.Match[bytes], process: float, digits: float) -> int:
        """Return an isolate's number. Its `process`, and the `digits` that its address starts with, may be NaN."""
        address = start["address"]
        if start["digits"]:
            address = b"%d%b" % (digits, address.removeprefix(start["digits"]))
        return self.lines.isolates[IsolateName(int(process) if start["process"] else None, address)]

    def _reason(self, text: bytes) -> float:
        return self._strings[reason] if (reason := _plain_reason(text)) else nan

    def _plain_rows(self, data: bytes) -> tuple[Array, Rows]:
        """Return a row for each collection in the plain form, and an offset in its line."""
        table, offsets = np.zeros((0, len(Collection._fields))), np.zeros(0, int)
        if b"MB," not in data:
            return table, offsets
        alike = _alike_lines(data)
        starts, lines = [], []
        for span in alike.examples(b"MB,"):
            for start in collection_starts(data, *span):
                if start["collector"] and (line := _PLAIN.match(data, start.end())):
                    starts.append(start)
                    lines.append(line)
        found = alike.occurrences(starts)
        sizes = ("before", "after", "reserved_before", "reserved")
        columns = {name: found.numbers(lines, name) * MIB for name in sizes}
        columns |= {name: found.numbers(lines, name) * MILLISECOND for name in ("pause", "marking")}
        signs = np.array([-1 if line["minus"] else 1 for line in lines])
        columns |= {
            "isolate": self._isolates(starts, found),
            "end": found.numbers(starts, "end") * MILLISECOND,
            "collector": np.array([self._strings[start["collector"].decode()] for start in starts])[found.example],
            "reason": np.array([self._reason(line["reason"][:200]) for line in lines])[found.example],
            "steps": found.numbers(lines, "steps"),
            "utilisation": found.numbers(lines, "utilisation") * signs[found.example],
        }
        unknown = np.full(len(found.offsets), nan)
        return np.column_stack([columns.get(name, unknown) for name in Collection._fields]), found.offsets

    def _isolates(self, starts: list[re.Match[bytes]], found: Occurrences) -> Array:
        """Return the isolate of each occurrence. It is looked up only where it may differ from the one before."""
        process, digits = (np.nan_to_num(found.numbers(starts, group)) for group in ("process", "digits"))
        firsts = np.flatnonzero(changes(found.example) | changes(process) | changes(digits))
        names = zip(found.example[firsts].tolist(), process[firsts].tolist(), digits[firsts].tolist(), strict=True)
        isolate_of = cache(lambda example, process, digits: self._isolate(starts[example], process, digits))
        return np.repeat(list(starmap(isolate_of, names)), np.diff(firsts, append=len(process)))

    def _paired_rows(self, data: bytes, is_cut: bool) -> tuple[Array, Rows]:
        """Return a row for each collection in the other two forms, and the offset of its start."""
        collections, offsets = [], []
        for start in collection_starts(data) if b"pause" in data else ():
            if not start["collector"] and (collection := self._pairs(data, start, is_cut)):
                collections.append(collection)
                offsets.append(start.start())
        return np.array(collections, float).reshape(-1, len(Collection._fields)), np.array(offsets, int)

    def _pairs(self, text: bytes, start: re.Match[bytes], is_cut: bool) -> Collection | None:
        line = text[start.end("end") : start.end() + 10_000].partition(b"\n")[0]
        if following := next(collection_starts(line), None):
            line = line[: following.start()]
        values = dict(_PAIR.findall(line))
        # JSON ends in a brace. In the other form the ratios follow all that is read.
        if is_cut and not (line.rstrip().endswith(b"}") or b" promotion_ratio=" in line):
            return None

        def number(*names: bytes) -> float:
            value = next((values[name] for name in names if name in values), b"")
            return float(value) if value[:1].isdigit() else nan

        collector = _COLLECTORS.get(values.get(b"gc", b"").strip(b'"'))
        pause, after = number(b"pause"), number(b"end_object_size", b"total_size_after")
        if not (collector and pause >= 0 and after >= 0):
            return None
        for name, path in _phase_paths(tuple(values)):
            if (duration := number(name)) > 0:
                self._phases.append((start.start(), self._strings[path], duration * MILLISECOND))
        return Collection(
            isolate=self._isolate(start, float(start["process"] or nan), float(start["digits"] or nan)),
            end=float(start["end"]) * MILLISECOND,
            pause=pause * MILLISECOND,
            collector=self._strings[collector],
            reason=self._reason(values.get(b"reason", b"").strip(b'"')),
            before=number(b"start_object_size", b"total_size_before"),
            after=after,
            reserved_before=number(b"start_memory_size"),
            reserved=number(b"end_memory_size"),
            marking=number(b"incremental") * MILLISECOND,
            steps=number(b"incremental_steps_count"),
            promoted=number(b"promoted"),
            survived=number(b"new_space_survived", b"semi_space_copied"),
            wait=number(b"time_to_safepoint") * MILLISECOND,
        )


def _lacks_a_collection(cut_line: bytes, read_count: int) -> bool:
    has_only_a_stamp = not read_count and _CUT_START.match(cut_line)
    return bool(has_only_a_stamp or read_count < len(_KIND.findall(cut_line)))


@lru_cache(1024)
def _plain_reason(text: bytes) -> str:
    """Return `allocation failure` for ` allocation failure; scavenge might not succeed` or ` [allocation failure].`"""
    reason = _CHOICE_OF_COLLECTOR.split(decode(text).strip().removeprefix("["))[0].strip()
    return reason if re.fullmatch(r"[A-Za-z][\w -]*", reason) else ""


@lru_cache(64)
def _phase_paths(names: tuple[bytes, ...]) -> list[tuple[bytes, str]]:
    """Return those of a line's names that are parts of the pause, each with a path such as `evacuate/copy`."""
    paths: dict[bytes, str] = {}
    for name in sorted(names):
        if (b"." in name or name in _PHASES_WITHOUT_A_DOT) and not name.startswith(_OUTSIDE_THE_PAUSE):
            parent = name.rpartition(b".")[0]
            while parent and parent not in paths:
                parent = parent.rpartition(b".")[0]
            own = name.removeprefix(parent).decode().replace(".", " ").replace("_", " ").strip()
            paths[name] = f"{paths[parent]}/{own}" if parent else own
    return list(paths.items())
