"""Import class histograms, as `jcmd PID GC.class_histogram` and `jmap -histo:live PID` print them.

     num     #instances         #bytes  class name (module)
    -------------------------------------------------------
       1:         20005        6721320  [J (java.base@21.0.10)
       2:         20000        2240000  shop.Session
    Total         40005        8961320

A line before the header, such as the output of `date`, is the table's label. Sizes are shallow. A class that several
loaders define has a row for each, and these add up to one band. JDK 8 prints no module.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from viewer.data.errors import Unreadable
from viewer.data.importers.jvm.names import class_band, decode_symbol
from viewer.data.importers.jvm.runtime import JVM
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.model.snapshots import BandSize, CensusSnapshot, SnapshotBreakdown, Snapshots
from viewer.data.reading.source import Source
from viewer.data.reading.text import decode

_HEADER = re.compile(rb"num[ \t]+#instances[ \t]+#bytes")
_LINE_START = re.compile(_HEADER.pattern + rb"|\d+:[ \t]+\d+[ \t]+\d+[ \t]|Total[ \t]+\d+[ \t]+\d")
BY_CLASS = SnapshotBreakdown("class", note="shallow sizes")

_ROW = re.compile(rb"(?<!\S)\d{1,9}:[ \t]+(\d{1,18})[ \t]+(\d{1,18})[ \t]+(\S+)")
_TOTAL = re.compile(rb"(?<!\S)Total[ \t]+\d{1,18}[ \t]+(\d{1,18})[ \t]*$")
_NO_LABEL = re.compile(rb"\s*(\d+:|-*)\s*")  # jcmd's process id, or a rule
_LONGEST_LABEL = 80


@dataclass
class Histogram:
    """One printed table of classes. A file may hold several."""

    label: str | None
    first_line: int
    sizes: list[BandSize] = field(default_factory=list)
    total_line: int | None = None  # None if it was cut off


def histograms(source: Source, recording: Recording[Any]) -> Iterator[Histogram]:
    """Yield each table that has rows, whatever stands before its lines or between them."""
    table: Histogram | None = None
    label = None
    band_of = cache(lambda symbol: class_band(decode_symbol(symbol)))
    for number, line in source.lines():
        if _HEADER.search(line):
            yield from _cut_off(table, recording)
            table, label = Histogram(label, number), None
        elif table and (row := _ROW.search(line)) and number != source.open_line:
            table.sizes.append(BandSize(band_of(row[3]), int(row[2]), int(row[1])))
        elif table and (total := _TOTAL.search(line)):
            if sum(size.size or 0 for size in table.sizes) != int(total[1]):
                recording.problem("The rows of a histogram do not add up to its total, so some are lost.", number)
            table.total_line = number
            yield from [table] if table.sizes else []
            table, label = None, None
        elif len(line) <= _LONGEST_LABEL and not _NO_LABEL.fullmatch(line):
            label = decode(line.strip())
    yield from _cut_off(table, recording)


def _cut_off(table: Histogram | None, recording: Recording[Any]) -> Iterator[Histogram]:
    if table and table.sizes:
        message = "A histogram has no Total line, so its smaller classes are missing. Was it cut by `head`?"
        recording.problem(message, table.first_line, unfinished=True)
        yield table


def read(source: Source, recording: Recording[Snapshots]) -> None:
    tables = histograms(source, recording)
    recording.evidence = Snapshots(CensusSnapshot(BY_CLASS, table.sizes, label=table.label) for table in tables)
    if not recording.evidence:
        raise Unreadable("this class histogram is cut off before its first row.")


FORMAT = Format("jvm-class-histogram", JVM, _HEADER.search, read, line_start=_LINE_START, snapshot=True)
