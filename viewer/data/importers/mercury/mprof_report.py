"""Reads the report of mprof: a flat profile of one measure, and with -c the call graph.

It opens with a banner such as `*** profiling memory-words ***`. A flat row, and a call graph's entry with one callee:
    61.2   812.40   812.40    20000    40.62    40.62 <predicate `string.append/3' mode 2> [4]
    [3]    70.0   116.80   929.20    20000    <predicate `log.parse/2' mode 0> [3]
                  812.40   812.40    20000/20000    <predicate `string.append/3' mode 2> [4]

Costs are in thousands of words or cells. Unlike gprof's, the column of descendants includes the self cost. It is not
read, since `call_graph` computes the same. The flat profile's calls include self-recursion, which an entry prints
apart, after a `+`. A long count may touch the name, and a name may hold brackets, so the index is read from the end.
"""

import re
from collections import Counter
from typing import NamedTuple

from viewer.data.errors import Unreadable
from viewer.data.importers.mercury.evidence import FileKind, MercuryEvidence, MercuryFile
from viewer.data.importers.mercury.names import demangle, name_program
from viewer.data.importers.mercury.runtime import MERCURY
from viewer.data.model.formats import Format
from viewer.data.reading.source import Source
from viewer.data.reading.text import decode, number

_DECIMAL = rb"(\d{1,15}[.,]\d{1,3})\s+"
_COUNT = rb"(\d{1,18}+)"
_NAME = rb"(\S.*)\[(\d{1,9})\]"
_BANNER = re.compile(rb"\*\*\* profiling (memory-words|memory-cells|user-plus-system-time|user-time|real-time) \*\*\*")
# gprof has much the same columns, so only those of memory tell an excerpt without the banner.
_MEMORY_COLUMNS = (re.compile(rb"/call[ \t]+(wds|cls)/call"), re.compile(rb"%(mem|cells)[ \t]+self[ \t]+descend"))
_MEASURES = {b"memory-words": "words", b"wds": "words", b"mem": "words"}
_MEASURES |= dict.fromkeys((b"memory-cells", b"cls", b"cells"), "cells")
_FLAT = re.compile(_DECIMAL * 3 + _COUNT + rb"\s+\S+\s+\S+\s+" + _NAME)
_PRIMARY = re.compile(rb"\[\d{1,9}\]\s*" + _DECIMAL * 3 + _COUNT + rb"(?:\+" + _COUNT + rb")?\s*" + _NAME)
_ARC = re.compile(rb"(?:" + _DECIMAL * 2 + rb")?" + _COUNT + rb"(?:/\d++\s*|\s+)" + _NAME)
_CYCLE = re.compile(rb"<cycle \d+>$")
_ROW_START = re.compile(rb"\[\d+\]\s*\d|\d+[.,]\d+\s+\d|\d+\s+(?:<|\w+_\d)")
_ROW_END = re.compile(rb"\[\d+\]$")
_LONGEST_LINE = 3000
_ROUNDING_ERROR = 0.005  # figures have two decimals
_LINE_START = re.compile(rb"\*\*\* profiling |(?:call graph|flat) profile:|alphabetic listing:|-{40}|% +cumulative ")


class _Entry(NamedTuple):
    """A procedure's own figures in the report, without those of its callees."""

    self_cost: float  # as printed: thousands of words or cells, or seconds
    calls: int


class _ReportParser:
    """A parser that takes the report a line at a time. Procedures are keyed by the index that mprof prints."""

    def __init__(self, recording: MercuryFile) -> None:
        self.recording = recording
        self.measure: str | None = None
        self.labels: dict[int, bytes] = {}
        self.entries: dict[int, _Entry] = {}
        self.calls: dict[tuple[int, int], int] = {}
        self.caller: int | None = None
        self.flat: list[float] = []
        self.cumulative = 0.0
        self.ended = False
        self.unfinished: tuple[int, bytes] | None = None  # the start of a row that mail may have wrapped

    def read(self, place: int, line: bytes) -> None:
        if self.unfinished:
            (start, half), self.unfinished = self.unfinished, None
            if not _ROW_START.match(line) and self._row(half + b" " + line):
                return
            self._damaged(start)
        if self._row(line):
            return
        if line.startswith(b"-----"):
            self.caller = None
        elif line.startswith(b"alphabetic listing"):
            self.ended = True
        elif heading := _measure_heading(line):
            self.measure = self.measure or _MEASURES.get(heading[1], "seconds")
        elif _ROW_START.match(line):
            self.unfinished = place, line
        elif _ROW_END.search(line[-12:]) and self.measure:
            self._damaged(place)

    def _damaged(self, place: int) -> None:
        self.recording.problem("A line is damaged; a procedure's cost or its calls may be missing.", place)

    def _row(self, line: bytes) -> bool:
        if row := _PRIMARY.fullmatch(line):
            self.caller = self._index(row)
            _percent, self_cost, _in_callees, calls, recursive_calls, *_ = row.groups()
            self.entries[self.caller] = _Entry(number(self_cost), int(calls) + int(recursive_calls or 0))
        elif row := _FLAT.fullmatch(line):
            _percent, cumulative, self_cost, calls, *_ = row.groups()
            self.entries[self._index(row)] = _Entry(number(self_cost), int(calls))
            self.flat.append(number(self_cost))
            self.caller, self.cumulative = None, number(cumulative)
        elif (row := _ARC.fullmatch(line)) and self.caller is not None:
            # Every edge is printed twice: above its callee's line, and below its caller's.
            _self_cost, _in_callees, calls, *_ = row.groups()
            self.calls.setdefault((self.caller, self._index(row)), int(calls))
        return row is not None

    def _index(self, row: re.Match[bytes]) -> int:
        *_, name, index = row.groups()
        self.labels.setdefault(int(index), b" ".join(_CYCLE.sub(b"", name.rstrip()).split()))
        return int(index)

    def check(self) -> None:
        if not self.ended:
            message = "The report is cut off, so procedures and calls may be missing, and totals too low."
            self.recording.problem(message, self.unfinished[0] if self.unfinished else "the end", unfinished=True)
            return
        if abs(sum(self.flat) - self.cumulative) > _ROUNDING_ERROR * (len(self.flat) + 1):
            self.recording.problem("The flat profile's rows disagree with its running total; one is lost or wrong.")
        received: Counter[int] = Counter()
        for (_, callee), count in self.calls.items():
            received[callee] += count
        if self.calls and received != Counter({index: entry.calls for index, entry in self.entries.items()}):
            self.recording.problem("The call graph disagrees with the counts of calls; inherited costs may be off.")

    def evidence(self, measure: str) -> MercuryEvidence:
        uses, ids = Counter(self.labels.values()), {}
        for index, label in sorted(self.labels.items()):
            # Old versions of mprof print the specialisations of a procedure alike.
            name, suffix = demangle(decode(label)), f" [{index}]" if uses[label] > 1 else ""
            ids[index] = self.recording.procedure(name.short, name.module, label=decode(label) + suffix)
        evidence = MercuryEvidence(FileKind.REPORT)
        evidence.calls.update({(ids[caller], ids[callee]): count for (caller, callee), count in self.calls.items()})
        for index, entry in self.entries.items():
            cost = entry.self_cost if measure == "seconds" else round(entry.self_cost * 1000)
            evidence.add(measure, ids[index], cost)
            evidence.add("entries", ids[index], entry.calls)
        return evidence


def _measure_heading(text: bytes) -> re.Match[bytes] | None:
    return next(filter(None, (pattern.search(text) for pattern in (_BANNER, *_MEMORY_COLUMNS))), None)


def read(source: Source, recording: MercuryFile) -> None:
    reader = _ReportParser(recording)
    for place, line in source.lines():
        line = line[:_LONGEST_LINE].strip()
        if reader.ended and _BANNER.search(line):
            recording.problem("A second report follows, and is left out. Save each report to a file of its own.", place)
            break
        if line and not reader.ended:
            reader.read(place, line)
    if not reader.entries or not reader.measure:
        raise Unreadable("this report of mprof ends before its first figures. Run mprof again.")
    reader.check()
    recording.evidence = reader.evidence(reader.measure)
    if reader.measure != "seconds":
        recording.notes.append(f"mprof rounds each procedure to 10 {reader.measure}. The Prof.* files are exact.")
    name_program(recording)


FORMAT = Format("mercury-mprof-report", MERCURY, _measure_heading, read, line_start=_LINE_START)
