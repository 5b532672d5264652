"""Reads Prof.Snapshots: the live heap by allocation site, and at its end the table that names the sites.

start [1] after parsing
12 1500 6000                                          site, cells, words; `end [1] after parsing` follows the rows
12  mercury__log__parse_2_0  log.m  41  list.list/1  2    in the table: site, label, file, line, type, words

A row with `runtime` or `unknown` for its site gives the words of one cell, and not of all. Recorded words include one
for the profiler and the collector's rounding, so a list cell of two words reads 4. Entry k of the `size_map` line is
what the collector gives for k words, from which the size without profiling follows. Site ids change with each build.
"""

import re
from collections.abc import KeysView, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from viewer.data.array_types import Counts, Sizes
from viewer.data.importers.mercury import sites
from viewer.data.importers.mercury.members import Member
from viewer.data.model.series import Band
from viewer.data.reading.source import Chunk
from viewer.data.reading.text import decode

_BOUND = re.compile(rb"(start|end)[ \t]+\[(\d{1,9})\](.*)")
_ROWS = re.compile(rb"(?>[^\S\n]*(?:\d{1,9}|runtime|unknown)[ \t]+\d{1,15}[ \t]+\d{1,15}[^\S\n]*\n)++")
_LIKE_A_ROW = re.compile(rb"(?:\d|runtime|unknown)|\S{1,20}[ \t]\S{1,20}$|\S{1,20}[ \t]+\d+[ \t]+\d+$")
_SIZE_MAP = re.compile(rb"size_map((?>[ \t]+\d{1,9})*+)")
# The fields are split by tabs, but a file name or a type may hold blanks, and the tabs may have become blanks.
_SITE = re.compile(rb"(\d{1,9})\s+(\S+)\s+(\S.{0,1000}?)\s+(\d{1,9})\s+(\S.{0,1000}?)\s+(\d{1,9})")
_TABBED_SITE = re.compile(rb"(\d{1,9})\t([^\t]+)\t([^\t]*)\t(\d{1,9})\t([^\t]*)\t(\d{1,9})")
_LONGEST_SITE = 3000
_FLOAT_SITE = 2
_RUNTIME_SITE, _UNKNOWN_SITE = -1, -2  # stand for the words `runtime` and `unknown`
_UNNAMED = {_RUNTIME_SITE: sites.RUNTIME, _UNKNOWN_SITE: sites.UNATTRIBUTED}
_NOTE = "Sizes are without the word that profiling adds to each cell, wherever a site's size is fixed."


class _Site(NamedTuple):
    """A row of the table of allocation sites: the procedure, its `file:line`, and the type that it builds."""

    label: str
    src: str
    type: str
    declared: int  # words, or 0 if they vary


class _SiteColumns(NamedTuple):
    """The rows of one snapshot, as columns."""

    site: list[int]
    cells: Counts
    words: Sizes  # of all the cells


@dataclass
class _RawSnapshot:
    """One snapshot, whose rows stay text until they are needed and are then parsed all at once."""

    number: int
    text: str
    printed_rows: list[bytes] = field(default_factory=list)

    @cached_property
    def rows(self) -> _SiteColumns:
        numbers = b"".join(self.printed_rows)
        numbers = numbers.replace(b"runtime", b"%d" % _RUNTIME_SITE).replace(b"unknown", b"%d" % _UNKNOWN_SITE)
        site, cells, words = np.fromstring(numbers, np.int64, sep=" ").reshape(-1, 3).T
        return _SiteColumns(site.tolist(), cells, np.where(site < 0, cells.astype(float) * words, words))


class _SnapshotsParser:
    """A parser that holds every snapshot back until `write`, since the sites are named only at the file's end."""

    def __init__(self, member: Member) -> None:
        self.member = member
        self.snapshots: list[_RawSnapshot] = []
        self.open: _RawSnapshot | None = None
        self.size_map: list[int] | None = None
        self.sites: dict[int, _Site] = {}

    def read(self, chunk: Chunk) -> None:
        """Take a snapshot's rows many at a time, and any other line alone."""
        number, start = chunk.first_line, 0
        while start < len(chunk.data):
            if self.open and (rows := _ROWS.match(chunk.data, start)):
                end = rows.end()
                self.open.printed_rows.append(rows[0])
            else:
                end = chunk.data.index(b"\n", start) + 1
                self._line(number, chunk.data[start:end].strip())
            number += chunk.data.count(b"\n", start, end)
            start = end

    def _line(self, number: int, line: bytes) -> None:
        last = number == self.member.source.open_line
        if bound := _BOUND.match(line):
            self._bound(bound, number)
        elif sizes := _SIZE_MAP.fullmatch(line):
            self.size_map = [int(size) for size in sizes[1].split()]
        elif len(line) < _LONGEST_SITE and (site := _TABBED_SITE.fullmatch(line) or _SITE.fullmatch(line)):
            if not last or self._explains_its_rows(int(site[1]), int(site[6])):
                src = f"{decode(site[3])}:{int(site[4])}"
                self.sites[int(site[1])] = _Site(decode(site[2]), src, decode(site[5]), int(site[6]))
        elif last and self.size_map is not None and line[:1].isdigit():
            self.member.problem("The file is cut off in its table of sites.", number, unfinished=True)
        elif self.open and not last and _LIKE_A_ROW.match(line):
            self.member.problem("A line is damaged; its snapshot adds up to too little.", number)

    def _bound(self, bound: re.Match[bytes], line: int) -> None:
        starts, number = bound[1] == b"start", int(bound[2])
        if self.open and not starts and self.open.number == number:
            self.snapshots.append(self.open)
        elif self.open or not starts:
            self.member.problem("A snapshot lacks its first or last line, and is left out.", line)
        self.open = _RawSnapshot(number, decode(bound[3].strip())) if starts else None

    def _rounded(self, words: int) -> int:
        """Return the words that the collector gives for a request, or 0 if that is unknown."""
        return self.size_map[words - 1] if self.size_map and 0 < words <= len(self.size_map) else 0

    def _explains_its_rows(self, site: int, declared: int) -> bool:
        """Whether a size that may have lost digits is the one that the snapshots recorded, attribution word and all."""
        rows = (row for snapshot in self.snapshots for row in zip(*snapshot.rows, strict=True) if row[0] == site)
        return not declared or all(words == cells * self._rounded(declared + 1) for _, cells, words in rows)

    def _used_sites(self) -> KeysView[int]:
        """Return the sites that have rows, in the order of their first."""
        return dict.fromkeys(chain.from_iterable(snapshot.rows.site for snapshot in self.snapshots)).keys()

    def report_gaps(self, labels: Mapping[str, str]) -> None:
        if self.open and self.size_map is None:
            self.member.problem("The file ends inside a snapshot, which is left out.", "the end", unfinished=True)
        elif self.open:
            self.member.problem("A snapshot lacks its first or last line, and is left out.", "the last snapshot")
        used = self._used_sites() - _UNNAMED.keys()
        if unnamed := used - self.sites.keys():
            self.member.problem(
                f"The table that the program writes at exit lacks {len(unnamed):,} of the {len(used):,} sites. "
                "They go by number, and their sizes include the word that profiling adds to each cell.",
                "the end",
                unfinished=not self.sites,
            )
        if self.sites and self.size_map is None:
            self.member.problem(
                "The size_map line is damaged; sizes include the word that profiling adds to each cell."
            )
        named = {site.label for site in self.sites.values()} - {"unknown"}
        if labels and named and not named & labels.keys():
            self.member.problem("None of its procedures is in Prof.Decl, so it may come from another program.")

    def write(self, labels: Mapping[str, str]) -> None:
        series = sites.new_series(self.member.recording, _NOTE)
        indexes = {site: sites.band_index(series, self._band(site, labels)) for site in self._used_sites()}
        cell_words = {site: self._rounded(entry.declared) for site, entry in self.sites.items()}
        for snapshot in self.snapshots:
            rows = snapshot.rows
            unprofiled = rows.cells * np.array([cell_words.get(site, 0) for site in rows.site], float)
            series.add_sample(
                sites.next_number(series, snapshot.number),
                [indexes[site] for site in rows.site],
                np.where(unprofiled > 0, unprofiled, rows.words),
                rows.cells,
                snapshot.text or None,
            )
        sites.tell_names_apart(series)

    def _band(self, site: int, labels: Mapping[str, str]) -> Band:
        if entry := self.sites.get(site):
            return sites.site_band(self.member.recording, labels.get(entry.label, entry.label), entry.type, entry.src)
        return _UNNAMED.get(site) or Band(f"site {site}")


def read_snapshots(member: Member, labels: Mapping[str, str]) -> int | None:
    """Add the series, and return the word size if it shows. `labels` joins the labels that share an address."""
    reader = _SnapshotsParser(member)
    for chunk in member.source.chunks():
        reader.read(chunk)
    reader.report_gaps(labels)
    if any(snapshot.printed_rows for snapshot in reader.snapshots):
        reader.write(labels)
    float_site = reader.sites.get(_FLOAT_SITE)
    return {1: 8, 2: 4}.get(float_site.declared) if float_site and float_site.type == "float.float/0" else None
