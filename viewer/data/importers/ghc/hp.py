"""Import a heap profile, .hp: a header, then a sample for each census, with a label and a size on each line.

BEGIN_SAMPLE 0.035412
(358)parseLine/ingest/main    48120
END_SAMPLE 0.035412

The first and the last sample are empty, and only mark start and exit. The last one's time is unreliable: with -s, 9.10
adds the censuses to it. Up to 7.10 times have two decimals, so samples go by position and may share a time. A label may
occur twice in a sample, and then its sizes add up. Only a profiling build puts its flags in JOB, and nothing else in
the file names the breakdown.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array, with_first, with_last
from viewer.data.errors import Unreadable
from viewer.data.importers.ghc.bands import describe_bands, filters_in, flag_breakdown, retainer_key
from viewer.data.importers.ghc.command import note_command
from viewer.data.importers.ghc.evidence import GhcEvidence, GhcFile
from viewer.data.importers.ghc.runtime import GHC
from viewer.data.model.formats import Format
from viewer.data.reading.labels import Labels
from viewer.data.reading.memo import memoized
from viewer.data.reading.numbers import RightToLeft, line_ends
from viewer.data.reading.prefetch import prefetched
from viewer.data.reading.source import Chunk, Source
from viewer.data.reading.text import decode, number

_TIME = rb"[ \t]+(\d{1,12}(?:[.,]\d{0,20})?)[ \t]*\n"
_SIGN = re.compile(rb'JOB "|BEGIN_SAMPLE' + _TIME)
_HEADER = re.compile(rb'(?s)JOB "(.{0,100000}?)"\s{1,100}DATE "([^"\n]*)"')
_START = re.compile(rb'JOB "[^\n]{0,60000}+\s{1,100}DATE "')
_KEYWORD = re.compile(rb"[ \t]*(BEGIN_SAMPLE|END_SAMPLE|MARK)" + _TIME)
_SAME_TIME = 1e-9  # The runtime writes one reading of its clock at both ends of a sample.
_NO_BAND, _KEYWORD_LINE = -1, -2
_LINE_START = re.compile(rb'JOB "|DATE "|(?:SAMPLE|VALUE)_UNIT "|BEGIN_SAMPLE\s|END_SAMPLE\s')


class _BandLines(NamedTuple):
    """A chunk's lines, as if each were a band: a label, blanks, and a number."""

    chunk: Chunk
    starts: Array
    label_ends: Array
    ends: Array
    sizes: Array
    is_band: Array
    cut: bool


def _lines(source: Source) -> Iterator[_BandLines]:
    for chunk in source.chunks():
        yield _BandLines(chunk, *_split_lines(chunk.data), cut=source.open_line is not None)


@memoized
def _split_lines(data: bytes) -> tuple[Array, Array, Array, Array, Array]:
    """Return the columns of `_BandLines`."""
    ends = line_ends(data)
    cursor, starts = RightToLeft(data, ends), with_first(0, ends[:-1] + 1)
    sizes, number_start = cursor.integer(), cursor.at.copy()
    cursor.skip_blanks()
    is_band = cursor.valid & (cursor.at < number_start)
    label_ends = np.maximum(cursor.at + 1, starts)
    return starts, label_ends, ends, sizes, is_band


class _HpParser:
    """Takes the few keyword lines one by one, and the band lines between them as columns."""

    def __init__(self, recording: GhcFile) -> None:
        self.recording = recording
        self.evidence = recording.evidence = GhcEvidence("hp")
        self.track = recording.track("run", "mutator")
        self.series = recording.new_series(self.track, "band", "bytes")
        self.markers = recording.rows("markers", "track time text")
        self.breakdown: str | None = None
        self.labels = Labels()
        self.band_of_label: Array = np.zeros(0, np.int32)
        self.bounds = 0  # BEGIN_SAMPLE and END_SAMPLE lines so far
        self.begun: float | None = None  # the time of the open sample
        self.parts: list[tuple[Array, Array]] = []  # its labels and sizes, from each chunk

    def read(self, lines: _BandLines) -> None:
        data = lines.chunk.data
        if not self.bounds and (header := _HEADER.search(data)):
            self._header(header)
        labels, known = np.zeros(len(lines.ends), np.int32), len(self.labels.texts)
        bands = np.flatnonzero(lines.is_band)
        labels[bands] = self.labels.ids(data, lines.starts[bands], lines.label_ends[bands])
        roles = [_role(text) for text in self.labels.texts[known:]]
        self.band_of_label = np.concatenate([self.band_of_label, np.array(roles, np.int32)])
        ordinary = lines.is_band & (with_last(self.band_of_label, 0).take(labels) != _KEYWORD_LINE)
        taken = 0
        for row in np.flatnonzero(~ordinary & (lines.ends > lines.starts)).tolist():
            self._bands(lines, labels, ordinary, slice(taken, row))
            taken, line = row + 1, data[lines.starts[row] : lines.ends[row] + 1]
            if keyword := _KEYWORD.fullmatch(line):
                self._keyword(keyword[1], number(keyword[2]), lines.chunk.first_line + row)
            elif self.begun is not None and line.strip() and not lines.cut:
                self.recording.problem(
                    "A line in a sample is damaged; its bytes are missing.", lines.chunk.first_line + row
                )
        self._bands(lines, labels, ordinary, slice(taken, None))

    def _header(self, header: re.Match[bytes]) -> None:
        command = decode(header[1].replace(b'""', b'"'))
        note_command(self.recording, command.split())
        self.recording.metadata["date"] = decode(header[2])
        self.breakdown, self.series.filter = flag_breakdown(command), filters_in(command)

    def _bands(self, lines: _BandLines, labels: Array, ordinary: Array, rows: slice) -> None:
        if self.begun is not None:
            self.parts.append((labels[rows][ordinary[rows]], lines.sizes[rows][ordinary[rows]]))

    def _keyword(self, keyword: bytes, time: float, line: int) -> None:
        if keyword == b"MARK":
            self.markers.add(self.track.id, time, "mark")
            return
        begins = keyword == b"BEGIN_SAMPLE"
        if begins == (self.begun is not None):
            self.recording.problem("A sample lacks its first or last line, and is left out.", line)
        elif self.begun is not None and abs(time - self.begun) > _SAME_TIME:
            message = "Two samples have run together, since the lines between them are lost. Both are left out."
            self.recording.problem(message, line)
        elif self.begun is not None:
            self._sample(self.begun, line)
        self.begun, self.parts = time if begins else None, []
        self.bounds += 1

    def _sample(self, time: float, line: int) -> None:
        labels, sizes = self.parts[0] if len(self.parts) == 1 else map(np.concatenate, zip(*self.parts, strict=True))
        if not len(labels):  # The empty samples at the start and at exit are no measurements.
            self.evidence.exit_time = time if self.bounds > 1 else None
            return
        self.evidence.exit_time = None
        if self.series.times and time < self.series.times[-1]:
            message = "A sample's time runs backwards; it is drawn at the time of the one before."
            self.recording.problem(message, line, harmless=True)
            time = self.series.times[-1]
        if self.breakdown == "retainer":
            texts = self.evidence.last_labels = [self.labels.texts[label].strip() for label in labels]
            self.evidence.unlisted.append(sizes[[text == b"MANY" for text in texts]].sum())
        if (bands := self.band_of_label.take(labels)).min() < 0:
            bands = self._new_bands(labels)
            bands, sizes = bands[bands >= 0], sizes[bands >= 0]
        self.series.add_sample(time, bands, sizes)
        if preview := self.recording.store.preview:
            preview.heap.add(np.array([time]), sizes.sum(keepdims=True))

    def _new_bands(self, labels: Array) -> Array:
        """Return the band index of each label, numbering new ones. An empty label repeats a line, and gets none."""
        for label in labels[self.band_of_label[labels] < 0].tolist():
            if text := self.labels.texts[label].strip():
                key = retainer_key(text) if self.breakdown == "retainer" else text
                self.band_of_label[label] = self.series.band_indexes[key]
        return self.band_of_label.take(labels)


def _role(label: bytes) -> int:
    """Return what a new label stands for. A time without decimals makes a sample's bound look like a band."""
    return _KEYWORD_LINE if label.strip() in (b"BEGIN_SAMPLE", b"END_SAMPLE") else _NO_BAND


def read(source: Source, recording: GhcFile) -> None:
    reader = _HpParser(recording)
    for lines in prefetched(_lines(source)):
        reader.read(lines)
    if not reader.bounds and "date" not in recording.metadata:
        raise Unreadable("this heap profile is cut off in its header, before any sample.")
    if reader.begun is not None:
        recording.problem("The file ends inside a sample, which is left out.", "the end", unfinished=True)
    elif reader.evidence.exit_time is None:
        message = "The final sample is missing, so the program did not finish; the census ends early."
        recording.problem(message, "the end", unfinished=True)
    if "date" not in recording.metadata:
        recording.problem("The header is missing, so earlier samples may be too, and the breakdown is a guess.", 1)
    reader.evidence.censuses = reader.bounds // 2 - 2  # The first and the last sample only mark start and exit.
    describe_bands(recording, reader.series, reader.breakdown)


FORMAT = Format("ghc-hp", GHC, _SIGN.search, read, line_start=_LINE_START, header=_START)
