"""Reads the report of `mprof -s`: snapshots by procedure and type, or by type and procedure.

Each has a title such as `------ [1] after parsing ------` and a total, and then groups (`*`) with their sites:
    *   2000/ 80.0%    4000/ 66.7%  66.7%  <predicate `log.parse/2' mode 0>
        1500/ 60.0%    3000/ 50.0%         list.list/1 (log.m:41)
"""

import re
from dataclasses import dataclass, field
from functools import cache, partial

from viewer.data.errors import Unreadable
from viewer.data.importers.mercury import sites
from viewer.data.importers.mercury.evidence import FileKind, MercuryEvidence, MercuryFile
from viewer.data.importers.mercury.names import name_program
from viewer.data.importers.mercury.runtime import MERCURY
from viewer.data.model.formats import Format
from viewer.data.model.series import Band
from viewer.data.reading.source import Source
from viewer.data.reading.text import decode, number

_PERCENT = rb"(\d{1,3}[.,]\d)%\s+"
_CELLS_AND_WORDS = rb"(\d{1,15})/\s*" + _PERCENT + rb"(\d{1,15})/\s*" + _PERCENT
_COLUMNS = re.compile(rb"cumul[ \t]+(procedure / type|type / procedure) \(location\)")
_TITLE = re.compile(rb"------ \[(\d{1,9})\](.*)------")
_TOTAL = re.compile(rb"(\d{1,15})\s+(\d{1,15})\s+total")
_GROUP = re.compile(rb"(\*)?\s*" + _CELLS_AND_WORDS + _PERCENT + rb"(.+)")
_SITE = re.compile(rb"(?:" + _CELLS_AND_WORDS + rb")?(.+) \((.*:\d{1,9})\)")
_LIKE_A_ROW = re.compile(rb"\*|\d+/|\d+$|------ \[|.{0,40}\d%.{0,40}\d%")
_LONGEST_LINE = 3000
_NOT_LISTED = "(not listed)"
_NOTE = (
    "As mprof prints them: without the runtime's own objects unless it was given -r, "
    "and with one object of each size for those and for unattributed memory."
)
_LINE_START = re.compile(rb"------ \[\d|cells +words +cumul")


@dataclass
class _Group:
    """The row of a procedure or type, with the sites under it. It is `detailed` if a `*` announces such sites."""

    name: str
    cells: int
    words: int
    detailed: bool
    sites: list[tuple[str, str, int, int]] = field(default_factory=list)  # name, src, cells, words
    listed_words: int = 0


@dataclass
class _ListedSnapshot:
    """One snapshot as the report prints it, where the groups may add up to less than the total."""

    number: int
    text: str
    line: int
    total: tuple[int, int] | None = None  # cells, words
    groups: list[_Group] = field(default_factory=list)
    listed_words: int = 0


class _ListingParser:
    """A parser that takes the report a line at a time. The heading of the columns tells how it is grouped."""

    def __init__(self, source: Source, recording: MercuryFile) -> None:
        self.source, self.recording = source, recording
        self.snapshots: list[_ListedSnapshot] = []
        self.by_type = False
        self._site_band = cache(partial(sites.site_band, recording))

    def read(self, place: int, line: bytes) -> None:
        cut = place == self.source.open_line and not line.endswith((b")", b">", b"total"))
        if title := _TITLE.fullmatch(line):
            self.snapshots.append(_ListedSnapshot(int(title[1]), decode(title[2].strip()), place))
        elif columns := _COLUMNS.search(line):
            self.by_type = columns[1].startswith(b"type")
        elif total := _TOTAL.fullmatch(line):
            if not self.snapshots or self.snapshots[-1].total or self.snapshots[-1].groups:
                self.recording.problem(
                    "A snapshot's title is missing or damaged, so it has no name.", place, harmless=True
                )
                self.snapshots.append(_ListedSnapshot(1, "", place))
            self.snapshots[-1].total = int(total[1]), int(total[2])
        elif cut and (_LIKE_A_ROW.match(line) or self._lacks_sites()):
            self.recording.problem("The report is cut off; the rest is not listed.", place, unfinished=True)
        elif not (self.snapshots and self._row(self.snapshots[-1], line, place)) and _LIKE_A_ROW.match(line):
            self.recording.problem("A line is damaged, or outside any snapshot; its memory is not listed.", place)

    def _lacks_sites(self) -> bool:
        groups = self.snapshots[-1].groups if self.snapshots else []
        return bool(groups) and groups[-1].detailed and not groups[-1].sites

    def _row(self, snapshot: _ListedSnapshot, line: bytes, place: int) -> bool:
        if group := _GROUP.fullmatch(line):
            star, all_cells, _percent_of_cells, all_words, percent, running_percent, name = group.groups()
            snapshot.groups.append(_Group(decode(name), int(all_cells), int(all_words), detailed=bool(star)))
            self._check_running_total(snapshot, number(percent), number(running_percent), place)
            return True
        site = _SITE.fullmatch(line)
        if not site or not snapshot.groups or not (site[1] or self._lacks_sites()):
            return False
        last = snapshot.groups[-1]
        # A group's only site has no figures of its own.
        cells, words = (int(site[1]), int(site[3])) if site[1] else (last.cells, last.words)
        exceeds_group = last.listed_words + words > last.words
        if exceeds_group or (not site[1] and _LIKE_A_ROW.match(line)):
            return False
        last.sites.append((decode(site[5].strip()), decode(site[6]), cells, words))
        last.listed_words += words
        return True

    def _check_running_total(self, snapshot: _ListedSnapshot, percent: float, running: float, place: int) -> None:
        snapshot.listed_words += snapshot.groups[-1].words
        total = snapshot.total[1] if snapshot.total else 0
        # Groups below 0.1% may follow ones that mprof counts but does not print.
        if total and percent > 0.1 and abs(100 * snapshot.listed_words / total - running) > 0.1:
            self.recording.problem("The rows disagree with mprof's running total; one is lost or wrong.", place)
            snapshot.listed_words = round(running * total / 100)

    def rows(self, snapshot: _ListedSnapshot) -> list[tuple[Band, int, int]]:
        """Return the bands with their cells and words. What mprof leaves out is a band too."""
        rows = []
        for group in snapshot.groups:
            rows += [(self._band(group.name, name, src), cells, words) for name, src, cells, words in group.sites]
            cells, words = group.cells - sum(s[2] for s in group.sites), group.words - group.listed_words
            if cells > 0 or words > 0:
                rows.append((self._band(group.name, None, None), max(cells, 0), words))
        if snapshot.total is None:
            message = "A snapshot has no total, so only its listed rows count."
            self.recording.problem(message, snapshot.line, unfinished=snapshot is self.snapshots[-1])
            return rows
        cells, words = snapshot.total[0] - sum(r[1] for r in rows), snapshot.total[1] - sum(r[2] for r in rows)
        if cells < 0 or words < 0:
            self.recording.problem("A snapshot's rows add up to more than its total; the rows count.", snapshot.line)
        elif cells or words:
            rows.append((Band(_NOT_LISTED), cells, words))
            # mprof lists groups down to 0.1%, so a list that stops above 1% with more than that to go is cut.
            last_group_words = snapshot.groups[-1].words if snapshot.groups else words
            if 100 * min(words, last_group_words) > snapshot.total[1]:
                message = "A snapshot's list stops early. Its total is right, but much of it is not listed."
                self.recording.problem(message, snapshot.line, unfinished=snapshot is self.snapshots[-1])
        return rows

    def _band(self, group: str, other: str | None, src: str | None) -> Band:
        label, type_name = (other, group) if self.by_type else (group, other)
        if type_name and type_name.startswith(("runtime struct (", "unknown (")):
            return sites.RUNTIME if type_name.startswith("runtime") else sites.UNATTRIBUTED
        return self._site_band(label, type_name, src)


def read(source: Source, recording: MercuryFile) -> None:
    reader = _ListingParser(source, recording)
    for place, line in source.lines():
        if line := line[:_LONGEST_LINE].strip():
            reader.read(place, line)
    series = sites.new_series(recording, _NOTE)
    for snapshot in reader.snapshots:
        if rows := reader.rows(snapshot):
            bands, cells, words = zip(*rows, strict=True)
            indexes = [sites.band_index(series, band) for band in bands]
            series.add_sample(sites.next_number(series, snapshot.number), indexes, words, cells, snapshot.text or None)
            series.note_cutoff(words[-1] if bands[-1].name == _NOT_LISTED else 0)
    if not series.times:
        raise Unreadable("this report of mprof -s ends before its first figures. Run mprof again.")
    if not any(group.detailed for snapshot in reader.snapshots for group in snapshot.groups):
        series.breakdown = "type" if reader.by_type else "procedure"
    sites.tell_names_apart(series)
    recording.evidence = MercuryEvidence(FileKind.REPORT)
    name_program(recording)


FORMAT = Format("mercury-mprof-snapshots", MERCURY, _COLUMNS.search, read, line_start=_LINE_START)
