"""The heap profile, .hp."""

import re

import numpy as np

from viewer.data.errors import Unreadable
from viewer.data.importers.ghc.bands import describe_bands, filters_in, flag_breakdown, retainer_key
from viewer.data.importers.ghc.command import note_command
from viewer.data.importers.ghc.evidence import Evidence
from viewer.data.importers.ghc.runtime import GHC
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.reading.source import Chunk, Source
from viewer.data.reading.text import decode, number

_TIME = rb"[ \t]+(\d{1,12}(?:[.,]\d{0,20})?)[ \t]*\n"
_SIGN = re.compile(rb'JOB "|BEGIN_SAMPLE' + _TIME)
_HEADER = re.compile(rb'(?s)JOB "(.{0,100000}?)"\s*\n\s*DATE "([^"\n]*)"')
_BOUND = re.compile(rb"_SAMPLE" + _TIME)
_MARK = re.compile(rb"MARK" + _TIME)
_BAND = re.compile(rb"(?:(.*\S)?[ \t]+)(\d{1,18})[ \t]*")


class _Reader:
    def __init__(self, source: Source, recording: Recording) -> None:
        self.source, self.recording = source, recording
        self.evidence = recording.evidence = Evidence("hp")
        self.track = recording.track("run", "mutator")
        self.series = recording.new_series(self.track, "band", "bytes")
        self.markers = recording.rows("markers", "track time text")
        self.breakdown: str | None = None
        self.bounds = 0
        self.begun: float | None = None
        self.labels: list[bytes] = []
        self.sizes: list[int] = []

    def read(self, chunk: Chunk) -> None:
        data, at = chunk.data, 0
        if not self.bounds and (header := _HEADER.search(data)):
            self._header(header)
        for bound in _BOUND.finditer(data):
            line = data.rfind(b"\n", 0, bound.start()) + 1
            keyword = data[line : bound.start()].strip()
            if keyword in (b"BEGIN", b"END"):
                self._between(chunk, at, line)
                self._bound(keyword == b"BEGIN", number(bound[1]), chunk, line)
                at = bound.end()
        self._between(chunk, at, len(data))

    def _header(self, header: re.Match[bytes]) -> None:
        command = decode(header[1].replace(b'""', b'"'))
        note_command(self.recording, command.split())
        self.recording.facts["date"] = decode(header[2])
        self.breakdown, self.series.filter = flag_breakdown(command), filters_in(command)

    def _between(self, chunk: Chunk, start: int, stop: int) -> None:
        text = chunk.data[start:stop]
        if self.begun is None:
            for mark in _MARK.finditer(text):
                self.markers.add(self.track.id, number(mark[1]), "mark")
        elif not self._tabbed_bands(text):
            self._any_bands(text, chunk, start)

    def _tabbed_bands(self, text: bytes) -> bool:
        """All lines at once, as the runtime writes them: label, tab, number."""
        cells = text.replace(b"\t", b"\n\t").split(b"\n")
        sizes = b"".join(cells[1::2])
        count = len(cells) // 2
        if not len(cells) % 2 or sizes.count(b"\t") != count or sizes.translate(None, b"\t0123456789"):
            return False
        values = np.fromstring(sizes, np.int64, sep="\t")
        if len(values) != count or (count and values.max() >= 10**18):
            return False
        self.labels += cells[0:-1:2]
        self.sizes += values.tolist()
        return True

    def _any_bands(self, text: bytes, chunk: Chunk, start: int) -> None:
        for row, line in enumerate(text.split(b"\n")):
            if len(line) < 100_000 and (band := _BAND.fullmatch(line)):
                self.labels.append((band[1] or b"").lstrip())
                self.sizes.append(int(band[2]))
            elif line.strip() and self.source.open_line is None:
                self._problem("A line in a sample is damaged; its bytes are missing.", chunk, start, row)

    def _bound(self, begins: bool, time: float, chunk: Chunk, offset: int) -> None:
        if begins == (self.begun is not None):
            self._problem("A sample lacks its first or last line, and is left out.", chunk, offset)
        elif self.begun is not None and (self.labels or self.bounds > 1):
            # The empty samples at the start and at exit are no measurements.
            self.evidence.exit_time = None if self.labels else self.begun
            if self.labels:
                self._sample(self.begun, chunk, offset)
        self.begun, self.labels, self.sizes = time if begins else None, [], []
        self.bounds += 1

    def _sample(self, time: float, chunk: Chunk, offset: int) -> None:
        labels, sizes = self.labels, self.sizes
        if self.series.times and time < self.series.times[-1]:
            self._problem("A sample's time runs backwards; it is drawn at the time of the one before.", chunk, offset)
            time = self.series.times[-1]
        if b"" in labels:
            sizes = [size for label, size in zip(labels, sizes, strict=True) if label]
            labels = [label for label in labels if label]
        if self.breakdown == "retainer":
            self.evidence.last_labels = labels
            self.evidence.unlisted.append(sum(s for label, s in zip(labels, sizes, strict=True) if label == b"MANY"))
            labels = [retainer_key(label) for label in labels]
        slots = np.fromiter(map(self.series.slots.__getitem__, labels), np.int32, len(labels))
        self.series.add_sample(time, slots, sizes)

    def _problem(self, message: str, chunk: Chunk, offset: int, lines_on: int = 0) -> None:
        known = message in self.recording.problems
        self.recording.problem(message, None if known else chunk.line_at(offset) + lines_on)


def read(source: Source, recording: Recording) -> None:
    reader = _Reader(source, recording)
    for chunk in source.chunks():
        reader.read(chunk)
    if not reader.bounds and "date" not in recording.facts:
        raise Unreadable("this heap profile is cut off in its header, before any sample.")
    if reader.begun is not None:
        recording.problem("The file ends inside a sample, which is left out.", "the end", unfinished=True)
    elif reader.evidence.exit_time is None:
        message = "The final sample is missing, so the program did not finish; the census ends early."
        recording.problem(message, "the end", unfinished=True)
    if "date" not in recording.facts:
        recording.problem("The header is missing, so earlier samples may be too, and the breakdown is a guess.", 1)
    describe_bands(recording, reader.series, reader.breakdown)


FORMAT = Format("ghc-hp", GHC, _SIGN.search, read)
