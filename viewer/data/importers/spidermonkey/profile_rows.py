"""Parse the rows that JS_GC_PROFILE and JS_GC_PROFILE_NURSERY print: one for each slice or minor collection.

    MajorGC: PID   Runtime  Timestamp Reason         States FSNR budget total bgwrk ...
    MajorGC: 25591 0x563319  0.235135 ALLOC_TRIGGER  1 -> 3           5    21     0 ...
    MinorGC: 25591 0x563319  0.082714 OUT_OF_NURSERY 99.9%   256   512    1   316 ...
    MajorGC: 25591 0x563319 TOTALS:  36 slices:                           523   194 ...

Times are ms in MajorGC rows, and microseconds in MinorGC rows. The columns differ by version and the budget may be
blank, so a row's front is matched by a regex, and its times are counted from the right, as many as its header names.

Slices are cut to whole ms up to version 140; 153 rounds them, and gives decimals below 1. The header comes again every
200 rows, and starts no run. The states' numbers differ by version, but 0 always means idle. A minor's sizes are the
nursery's capacity, not its use. The variables' value is a threshold, for minors in microseconds up to 88 and in ms from
91. TOTALS are summed before rounding, and count the rows that a threshold hid.
"""

import re
from typing import Literal, NamedTuple

import numpy as np

from viewer.data.arrays import Array, Interner, pick
from viewer.data.importers.spidermonkey.terms import string_id
from viewer.data.model.recording import Recording
from viewer.data.reading.columns import changes, earliest, latest, previous
from viewer.data.reading.templates import NUMBER, Lines, pattern
from viewer.data.reading.text import decode
from viewer.data.units import MICROSECOND, MILLISECOND

_PREFIX = re.compile(rb"M(?:aj|in)orGC(?::| TOTALS)")
_ID = rb"(?:(?P<pid> %d)? %d(?P<runtime>x[0-9a-fA-F]+))?"
_NUMBERS = rb"(?P<numbers>(?: %f)+)\s*"
_FRONT = rb"M\w+:" + _ID + rb"(?P<time> %f)? (?P<reason>[A-Za-z]\w*)"
_MAJOR_ROW = pattern(_FRONT + rb" %d -> %d(?P<flags>(?: [FSNR]+)*)" + _NUMBERS)
_MINOR_ROW = pattern(_FRONT + rb" %f%(?P<flags>)" + _NUMBERS)
_TOTALS = pattern(rb"M\w+:?" + _ID + rb" TOTALS: %d (?:slices|collections):" + _NUMBERS)
_HEADER = pattern(
    rb"M\w+: (?>[\w\s]*?(?:States(?: FSNR)?|PRate))((?: \w+)*?)(?: [bB]udget)? (?:total|Time)\b([\w\s]*+)"
)
_NO_HEADER = "The header is missing, so earlier rows may be too. Columns are guessed, and phases may be missing."
_NOT_ACTIVE = 0  # the collector's state between collections
_RECENT_TIMES = ("total", "bgwrk", "evct4m", "waitBG", "prep", "mark", "sweep", "cmpct", "dcmmt")


class Headings(NamedTuple):
    """The headings that follow a row's states and flags, or its promotion rate. A slice may have a budget between."""

    sizes: tuple[str, ...]
    times: tuple[str, ...]  # the first is the total


class RowLine(NamedTuple):
    """A line kind: all that a line says apart from its numbers."""

    role: Literal["header", "row", "totals", "damaged"]
    major: bool = False
    layout: Headings | None = None  # of a header
    has_pid: bool = False
    runtime: bytes = b""  # its address
    timed: bool = False
    reason: str | None = None
    flags: str = ""
    sizes_at: int = 0  # how many numbers come before those of the layout


def classify_row_line(template: bytes) -> tuple[RowLine, int] | None:
    """Return the kind of a line of this format, and where it starts: the program's own output may come first."""
    if not (prefixes := list(_PREFIX.finditer(template))):
        return None
    start, major = prefixes[-1].start(), prefixes[-1][0].startswith(b"Major")
    if header := _HEADER.fullmatch(template, start):
        layout = Headings(tuple(decode(header[1]).split()), ("total", *decode(header[2]).split()))
        return RowLine("header", major, layout), start
    match = (_MAJOR_ROW if major else _MINOR_ROW).fullmatch(template, start) or _TOTALS.fullmatch(template, start)
    # Where two writers interleaved their rows, even the second may end in the times of another.
    if not match or len(prefixes) > 1:
        return RowLine("damaged"), len(template)
    parts = match.groupdict(b"")
    return RowLine(
        "row" if "reason" in parts else "totals",
        major,
        has_pid=bool(parts["pid"]),
        runtime=parts["runtime"],
        timed=bool(parts.get("time")),
        reason=decode(parts.get("reason", b"")) or None,
        flags=decode(parts.get("flags", b"")),
        sizes_at=template.count(NUMBER, start, match.start("numbers")),
    ), start


class Totals(NamedTuple):
    """The TOTALS lines of a log, as columns."""

    lines: Lines[RowLine]
    stream: Array
    pauses: Array
    seconds: Array


class ProfileRows:
    """The valid rows of a log, as columns. A *stream* is the rows of one runtime in one run; rows are sorted by it.

    `major` tells a slice from a minor collection, and `layout` is an index into `layouts`. Times are in seconds.
    """

    def __init__(self, lines: Lines[RowLine], recording: Recording) -> None:
        lines = _without_cut_line(lines, recording)
        self.layouts, layout = _assign_layouts(lines, recording)
        total_at, extra, valid = _fit_to_layouts(lines, self.layouts, layout, recording)
        order, starts_stream = _sort_by_stream(lines, valid)
        self.stream_starts = lines.only(order[starts_stream])  # the first line of each stream

        stream, is_row = np.cumsum(starts_stream) - 1, _is(lines, "row")[order]
        major = lines.mask(lambda kind: kind.major)
        seconds = lines.number(order, total_at[order]) * np.where(major[order], MILLISECOND, MICROSECOND)
        rows, totals = order[is_row], order[~is_row]
        pause_counts = lines.number(totals, total_at[totals] - 1)
        self.totals = Totals(lines.only(totals), stream[~is_row], pause_counts, seconds[~is_row])

        self.lines = lines = lines.only(rows)
        self.stream, self.major, self.layout, self.duration = stream[is_row], major[rows], layout[rows], seconds[is_row]
        self.sizes_at, self.total_at = lines.each(lambda kind: kind.sizes_at), total_at[rows]  # among a row's numbers
        self.timestamp = _timestamps(lines)
        self.reason = lines.each(lambda kind: string_id(recording, kind.reason), float)
        self.budget = np.where(extra[rows] == 1, self.number(self.total_at - 1) * MILLISECOND, np.nan)

        # A slice's two states stand just before its sizes. A minor has only its promotion rate there.
        state_before, state_after = self.number(self.sizes_at - 1 - self.major), self.number(self.sizes_at - 1)
        self.leaves_idle = self.major & (state_before == _NOT_ACTIVE)
        self.is_last_slice = self.major & (state_after == _NOT_ACTIVE)
        # Where rows are missing, a collection's first listed slice need not leave the idle state.
        self.is_first_slice = self.leaves_idle.copy()
        slices = np.flatnonzero(self.major)
        self.is_first_slice[slices] |= changes(self.stream[slices]) | previous(self.is_last_slice[slices], True)

    def __len__(self) -> int:
        return len(self.lines)

    def number(self, position: Array) -> Array:
        """Return one number of each row."""
        return self.lines.number(slice(None), position)

    def size(self, *headings: str) -> Array:
        """Return the size cells under any of these headings; NaN in rows that have none."""
        column = np.full(len(self), np.nan)
        for index, layout in enumerate(self.layouts):
            for heading in set(headings) & set(layout.sizes):
                rows = np.flatnonzero(self.layout == index)
                column[rows] = self.lines.number(rows, self.sizes_at[rows] + layout.sizes.index(heading))
        return column


def _is(lines: Lines[RowLine], role: str) -> Array:
    return lines.mask(lambda kind: kind.role == role)


def _without_cut_line(lines: Lines[RowLine], recording: Recording) -> Lines[RowLine]:
    """Drop a last line that lacks its line end, unless it is as wide as an earlier row of its sort, and so is whole."""
    if not lines.ends_open:
        return lines
    last = lines.kind(-1)
    alike = lines.mask(lambda kind: kind.role == "row" and kind.major == last.major) & (lines.width == lines.width[-1])
    alike &= (lines.value_count == lines.value_count[-1]) | (last.role == "totals")
    if last.role in ("row", "totals") and alike[:-1].any():
        return lines
    recording.problem("The file ends inside a row, which is left out.", lines.open_line, unfinished=True)
    return lines.only(slice(-1))


def _assign_layouts(lines: Lines[RowLine], recording: Recording) -> tuple[list[Headings], Array]:
    """Return the layouts, and the index of each line's: that of the header above, else below, else a guess, else -1."""
    layouts, layout = Interner[Headings](), np.full(len(lines), -1)
    declared = lines.each(lambda kind: layouts[kind.layout] if kind.layout else -1)
    cell_count = lines.value_count - lines.each(lambda kind: kind.sizes_at)
    for major in (True, False):
        same_prefix = lines.mask(lambda kind: kind.major) == major
        headers, rows = same_prefix & (declared >= 0), same_prefix & _is(lines, "row")
        above = latest(headers)
        layout[same_prefix] = pick(declared, np.where(above >= 0, above, earliest(headers)), -1)[same_prefix]
        if rows.any() and not headers.any():
            first_row = int(rows.argmax())
            without_budget = int(np.percentile(cell_count[rows], 1 if major else 50, method="lower"))
            if guess := _guess_layout(major, lines.kind(first_row).timed, without_budget):
                layout[same_prefix] = layouts[guess]
            recording.problem(_NO_HEADER, int(lines.line[first_row]))
    return list(layouts), layout


def _guess_layout(major: bool, timed: bool, cells: int) -> Headings | None:
    """Return the layout of the versions whose rows have so many cells after their front. Unknown phases get no name."""
    if not major:
        sizes = ("OldSz", "NewSz", "Dedup") if timed else ("Size",)
        return Headings(sizes, ("total", *[""] * (cells - len(sizes) - 1))) if cells > len(sizes) else None
    if cells == 12 or (cells == 13 and not timed):  # Firefox 78 to 102
        return Headings((), ("total", *[""] * 11))
    return Headings(("SizeKB", "MllcKB", "Zs", "Cs", "Rs"), _RECENT_TIMES) if cells in (14, 15) else None  # from 140


def _fit_to_layouts(
    lines: Lines[RowLine], layouts: list[Headings], layout: Array, recording: Recording
) -> tuple[Array, Array, Array]:
    """Return for each line the position of its total, how many more numbers it has than headings, and if it fits."""
    is_row, is_totals, has_layout = _is(lines, "row"), _is(lines, "totals"), layout >= 0
    size_count = pick(np.array([len(one.sizes) for one in layouts], int), layout, 0)
    total_at = lines.value_count - pick(np.array([len(one.times) for one in layouts], int), layout, 0)
    extra = total_at - lines.each(lambda kind: kind.sizes_at) - np.where(is_row, size_count, 0)
    # One more number is a slice's budget, or in the minor TOTALS of Firefox 88 to 109 the true count.
    may_have_extra = np.where(lines.mask(lambda kind: kind.major), is_row, is_totals)
    valid = (is_row | is_totals) & has_layout & ((extra == 0) | ((extra == 1) & may_have_extra))
    harmless = _is(lines, "header") | (is_totals & ~has_layout)
    message = "A row is torn or damaged, as when processes share a pipe; its pause is missing."
    recording.problem_at(message, lines.line[~valid & ~harmless])
    return total_at, extra, valid


def _timestamps(lines: Lines[RowLine]) -> Array:
    """Return the seconds since the runtime was made: at the end of a slice, at the start of a minor, or NaN."""
    position = lines.each(lambda kind: kind.has_pid + bool(kind.runtime))  # The 0 of an address's 0x is a number.
    return np.where(lines.mask(lambda kind: kind.timed), lines.number(slice(None), position), np.nan)


def _sort_by_stream(lines: Lines[RowLine], valid: Array) -> tuple[Array, Array]:
    """Return the valid rows of `lines` sorted by process and runtime, and whether each starts a stream."""
    rows = np.flatnonzero(valid)
    kept, runtimes = lines.only(rows), Interner[bytes]({b"": 0})
    runtime = kept.each(lambda kind: runtimes[kind.runtime])
    pid = np.where(kept.mask(lambda kind: kind.has_pid), lines.number(rows), 0)
    order = np.lexsort((runtime, pid))
    rows, runtime, timestamp = rows[order], runtime[order], _timestamps(kept)[order]
    # TOTALS end a runtime, whose id an appended run may use again. Without ids they may be a worker's, in mid-run,
    # and then only a new header shows a new run.
    is_totals, after_header = _is(lines, "totals")[rows], changes(np.cumsum(_is(lines, "header"))[rows])
    restarted = previous(is_totals, False) & ~is_totals & ((runtime > 0) | after_header)
    clock_went_back = timestamp < previous(timestamp) - MILLISECOND
    return rows, changes(runtime) | changes(pid[order]) | restarted | clock_went_back
