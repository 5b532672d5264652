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
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from math import nan
from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array, Interner
from viewer.data.model.recording import Recording
from viewer.data.model.unread import report_unread
from viewer.data.reading.source import Chunk, Source
from viewer.data.reading.text import decode
from viewer.data.units import MIB, MILLISECOND

_NUMBER = rb"\d{1,15}+(?:\.\d{1,9}+)?"
_ISOLATE = rb"\[(?P<process>\d{1,10}+)(?::(?P<address>\w{1,20}+))?(?::\d{1,5}+)?\]"
_COLLECTOR = rb"Scavenge|(?:Incremental |Concurrent )?(?:Minor )?Mark-(?i:sweep|compact)"
_KIND = re.compile(rb" ms: (?:(?P<collector>%b)|pause=|GC: \{)" % _COLLECTOR)
#: The last words of Node 6 and older name no isolate.
_START = re.compile(rb"(?:%b[ \t]*+|(?<![\d.]))(?P<end>\d{1,15}+)%b" % (_ISOLATE, _KIND.pattern))
_LONGEST_STAMP = 64  # bytes of isolate and time
_PLAIN = re.compile(
    (
        rb"(?: \([a-z][^)\n]{0,40}+\))*+ (?P<before>%f) \((?P<reserved_before>%f)\)"
        rb" -(?:>|\\u003e) (?P<after>%f) \((?P<reserved>%f)\) MB,(?: pooled: %f MB,)? (?P<pause>%f)(?: / %f)? ms"
        rb"(?: \(\+ (?P<marking>%f) ms in (?P<steps>%f) steps[^)\n]{0,200}+\))?"
        rb"(?: \(average mu = -?%f, current mu = (?P<utilisation>-?%f)\))?"
        # The last words of a process cut each line short, and run the next one on.
        rb"(?P<reason>(?:[^\n\[]++|\[(?!\d))*+)"
    )
    .replace(b"%f", _NUMBER)
    .replace(b" ", rb"[ \t]++")
)
_PAIR = re.compile(rb'([a-z][\w.]{0,80}+)(?:=|":)(-?%b(?:e[-+]\d\d)?|"[^"\n]*+"|[a-z]++)' % _NUMBER)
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


def collection_starts(text: bytes) -> Iterator[re.Match[bytes]]:
    """Yield the start of each collection's line. A search for its literal middle passes over other output quickly."""
    searched = 0
    for kind in _KIND.finditer(text):
        line = max(text.rfind(b"\n", searched, kind.start()), searched, kind.start() - _LONGEST_STAMP)
        if start := _START.search(text, line, searched := kind.end()):
            yield start


def parse(source: Source, recording: Recording) -> TraceLines:
    parser = _Parser(recording)
    tables = [np.zeros((0, len(Collection._fields)))]
    tables += [parser.read(chunk, is_cut=chunk.first_line == source.open_line) for chunk in source.chunks()]
    parser.lines.columns = dict(zip(Collection._fields, np.concatenate(tables).T, strict=True))
    parser.lines.phases = np.concatenate([parser.lines.phases, *parser.phase_tables])
    return parser.lines


class _Parser:
    def __init__(self, recording: Recording) -> None:
        self.lines = TraceLines()
        self.phase_tables: list[Array] = []
        self._recording, self._strings = recording, recording.store.strings
        self._rows = 0
        self._phases: list[tuple[int, int, float]] = []

    def read(self, chunk: Chunk, *, is_cut: bool) -> Array:
        """Return a row for each collection in a chunk. One that `is_cut` is a last line without its end."""
        collections, offsets = [], []
        for start in collection_starts(chunk.data):
            read = self._plain if start["collector"] else self._pairs
            if collection := read(chunk.data, start, is_cut):
                collections.append(collection)
                offsets.append(start.start())
                self._rows += 1
        if is_cut and (len(offsets) < len(_KIND.findall(chunk.data)) or (not offsets and _CUT_START.match(chunk.data))):
            self._recording.problem("A line is cut off; its pause is missing.", chunk.first_line, unfinished=True)
        else:
            excused = [heading.end() for heading in _FIRST_OF_LAST_WORDS.finditer(chunk.data)]
            report_unread(self._recording, chunk, _SIGNS, read=offsets + excused)
        self._note_the_end(chunk.data, np.array(offsets))
        self.phase_tables.append(np.array(self._phases, float).reshape(-1, 3))
        self._phases = []
        return np.array(collections, float).reshape(-1, len(Collection._fields))

    def _note_the_end(self, text: bytes, offsets: Array) -> None:
        def row_after(match: re.Match[bytes]) -> int:
            return self._rows - len(offsets) + int(np.searchsorted(offsets, match.start()))

        self.lines.last_words += map(row_after, re.finditer(_LAST_WORDS, text))
        self.lines.fatal_errors += [(row_after(e), decode(e[0]).strip()) for e in _FATAL_ERROR.finditer(text)]

    def _isolate(self, start: re.Match[bytes]) -> int:
        return self.lines.isolates[IsolateName(int(start["process"]) if start["process"] else None, start["address"])]

    def _reason(self, text: bytes) -> float:
        return self._strings[reason] if (reason := _plain_reason(text)) else nan

    def _plain(self, text: bytes, start: re.Match[bytes], _is_cut: bool) -> Collection | None:
        if not (line := _PLAIN.match(text, start.end())):
            return None
        return Collection(
            isolate=self._isolate(start),
            end=float(start["end"]) * MILLISECOND,
            pause=float(line["pause"]) * MILLISECOND,
            collector=self._strings[start["collector"].decode()],
            reason=self._reason(line["reason"][:200]),
            before=float(line["before"]) * MIB,
            after=float(line["after"]) * MIB,
            reserved_before=float(line["reserved_before"]) * MIB,
            reserved=float(line["reserved"]) * MIB,
            marking=float(line["marking"] or nan) * MILLISECOND,
            steps=float(line["steps"] or nan),
            utilisation=float(line["utilisation"] or nan),
        )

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
                self._phases.append((self._rows, self._strings[path], duration * MILLISECOND))
        return Collection(
            isolate=self._isolate(start),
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
