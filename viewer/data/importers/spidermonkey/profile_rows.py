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

from viewer.data.array_types import Amounts, Codes, Counts, Durations, GroupIds, Mask, Rows, Times
from viewer.data.arrays import Interner, pick
from viewer.data.importers.spidermonkey.terms import string_id
from viewer.data.model.recording import Recording
from viewer.data.reading.columns import changes, earliest, latest, previous
from viewer.data.reading.marked_text import NUMBER
from viewer.data.reading.templates import Lines, pattern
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
    rb"M\w+: (?>[\w\s]*?(?:States(?: FSNR)?|PRate))"  # the headings of a row's front
    rb"(?P<sizes>(?: \w+)*?)(?: [bB]udget)? (?:total|Time)\b(?P<phases>[\w\s]*+)"
)
_TORN = "A row is torn or damaged, as when processes share a pipe; its pause is missing."
_NO_HEADER = "The header is missing, so earlier rows may be too. Columns are guessed, and phases may be missing."
_NOT_ACTIVE = 0  # the collector's state between collections


class Headings(NamedTuple):
    """The headings that follow a row's states and flags, or its promotion rate. A slice may have a budget between."""

    sizes: tuple[str, ...]
    times: tuple[str, ...]  # the first is the total


_SLICES_78_TO_102 = Headings(sizes=(), times=("total", *[""] * 11))
_SLICES_FROM_140 = Headings(
    sizes=("SizeKB", "MllcKB", "Zs", "Cs", "Rs"),
    times=("total", "bgwrk", "evct4m", "waitBG", "prep", "mark", "sweep", "cmpct", "dcmmt"),
)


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
    prefixes = list(_PREFIX.finditer(template))
    if not prefixes:
        return None
    start = prefixes[-1].start()
    major = template.startswith(b"Major", start)
    if header := _HEADER.fullmatch(template, start):
        sizes, phases = decode(header["sizes"]).split(), decode(header["phases"]).split()
        return RowLine("header", major, Headings(sizes=tuple(sizes), times=("total", *phases))), start
    row_pattern = _MAJOR_ROW if major else _MINOR_ROW
    match = row_pattern.fullmatch(template, start) or _TOTALS.fullmatch(template, start)
    # Where two writers interleaved their rows, even the second may end in the times of another.
    if not match or len(prefixes) > 1:
        return RowLine("damaged"), len(template)
    parts = match.groupdict(b"")
    kind = RowLine(
        role="row" if "reason" in parts else "totals",
        major=major,
        has_pid=bool(parts["pid"]),
        runtime=parts["runtime"],
        timed=bool(parts.get("time")),
        reason=decode(parts.get("reason", b"")) or None,
        flags=decode(parts.get("flags", b"")),
        sizes_at=template.count(NUMBER, start, match.start("numbers")),
    )
    return kind, start


class Totals(NamedTuple):
    """The TOTALS lines of a log, as columns."""

    lines: Lines[RowLine]
    stream: GroupIds
    pauses: Counts
    seconds: Durations


class _Fit(NamedTuple):
    """How the numbers of each line fit the headings of its layout."""

    total_at: Rows  # among the line's numbers
    has_extra: Mask  # one number more than there are headings, just before the total
    is_valid: Mask


class ProfileRows:
    """The valid rows of a log, as columns. A *stream* is the rows of one runtime in one run; rows are sorted by it.

    `major` tells a slice from a minor collection, and `layout` is an index into `layouts`. Times are in seconds.
    A row's numbers are those of its front, then its sizes from `sizes_at`, perhaps a budget, and its times from
    `total_at`.
    """

    def __init__(self, lines: Lines[RowLine], recording: Recording) -> None:
        lines = _without_cut_line(lines, recording)
        self.layouts, layout = _assign_layouts(lines, recording)
        fit = _fit_to_layouts(lines, self.layouts, layout, recording)
        order, starts_stream = _sort_by_stream(lines, fit.is_valid)
        self.stream_starts = lines.only(order[starts_stream])  # the first line of each stream
        stream = np.cumsum(starts_stream) - 1
        is_row = _has_role(lines, "row")[order]
        rows, totals = order[is_row], order[~is_row]

        self.totals = _totals(lines.only(totals), stream[~is_row], fit.total_at[totals])
        self.lines = lines.only(rows)
        self.stream = stream[is_row]
        self.layout = layout[rows]
        self.major = _is_major(self.lines)
        self.sizes_at = self.lines.each(lambda kind: kind.sizes_at)
        self.total_at = fit.total_at[rows]
        self.duration = _total_seconds(self.lines, self.total_at)
        self.timestamp = _timestamps(self.lines)
        self.reason = self.lines.each(lambda kind: string_id(recording, kind.reason), float)
        before_total = self.number(self.total_at - 1)
        self.budget = np.where(fit.has_extra[rows], before_total * MILLISECOND, np.nan)

        # A slice's two states stand just before its sizes. A minor has only its promotion rate there.
        state_before = self.number(self.sizes_at - np.where(self.major, 2, 1))
        state_after = self.number(self.sizes_at - 1)
        self.leaves_idle = self.major & (state_before == _NOT_ACTIVE)
        self.is_last_slice = self.major & (state_after == _NOT_ACTIVE)
        self.is_first_slice = self._first_slices()

    def _first_slices(self) -> Mask:
        """Return the first listed slice of each collection. Where rows are missing, it need not leave idle."""
        slices = np.flatnonzero(self.major)
        is_first_of_stream = changes(self.stream[slices])
        follows_last_slice = previous(self.is_last_slice[slices], True)
        is_first: Mask = self.leaves_idle.copy()
        is_first[slices] |= is_first_of_stream | follows_last_slice
        return is_first

    def __len__(self) -> int:
        return len(self.lines)

    def number(self, position: Rows) -> Amounts:
        """Return one number of each row."""
        return self.lines.number(slice(None), position)

    def size(self, *headings: str) -> Amounts:
        """Return the size cells under any of these headings; NaN in rows that have none."""
        column = np.full(len(self), np.nan)
        for index, layout in enumerate(self.layouts):
            for heading in set(headings) & set(layout.sizes):
                rows = np.flatnonzero(self.layout == index)
                position = self.sizes_at[rows] + layout.sizes.index(heading)
                column[rows] = self.lines.number(rows, position)
        return column


def _has_role(lines: Lines[RowLine], role: str) -> Mask:
    return lines.mask(lambda kind: kind.role == role)


def _is_major(lines: Lines[RowLine]) -> Mask:
    return lines.mask(lambda kind: kind.major)


def _total_seconds(lines: Lines[RowLine], total_at: Rows) -> Durations:
    unit = np.where(_is_major(lines), MILLISECOND, MICROSECOND)
    return np.asarray(lines.number(slice(None), total_at) * unit)


def _totals(lines: Lines[RowLine], stream: GroupIds, total_at: Rows) -> Totals:
    pauses = lines.number(slice(None), total_at - 1)  # The count stands just before the times.
    return Totals(lines=lines, stream=stream, pauses=pauses, seconds=_total_seconds(lines, total_at))


def _without_cut_line(lines: Lines[RowLine], recording: Recording) -> Lines[RowLine]:
    """Return the lines without a last one that lacks its line end, unless that is whole."""
    if not lines.ends_open or _last_line_is_whole(lines):
        return lines
    recording.problem("The file ends inside a row, which is left out.", lines.open_line, unfinished=True)
    return lines.only(slice(-1))


def _last_line_is_whole(lines: Lines[RowLine]) -> bool:
    """Return whether the last line is as wide as an earlier row of its sort."""
    last = lines.kind(-1)
    if last.role not in ("row", "totals"):
        return False
    is_alike = lines.mask(lambda kind: kind.role == "row" and kind.major == last.major)
    is_alike &= lines.width == lines.width[-1]
    if last.role == "row":
        is_alike &= lines.value_count == lines.value_count[-1]
    return bool(is_alike[:-1].any())


def _assign_layouts(lines: Lines[RowLine], recording: Recording) -> tuple[list[Headings], Codes]:
    """Return the layouts, and the index of each line's: that of the header above, else below, else a guess, else -1."""
    layouts = Interner[Headings]()
    declared = lines.each(lambda kind: layouts[kind.layout] if kind.layout else -1)
    layout = np.full(len(lines), -1)
    for major in (True, False):
        has_prefix = _is_major(lines) == major
        is_header = has_prefix & (declared >= 0)
        is_row = has_prefix & _has_role(lines, "row")
        if is_header.any():
            above, below = latest(is_header), earliest(is_header)
            header = np.where(above >= 0, above, below)
            layout[has_prefix] = declared[header[has_prefix]]
        elif is_row.any():
            first_row = int(is_row.argmax())
            cells = _cells_without_budget(lines, is_row, major=major)
            if guess := _guess_layout(cells, major=major, timed=lines.kind(first_row).timed):
                layout[has_prefix] = layouts[guess]
            recording.problem(_NO_HEADER, int(lines.line[first_row]))
    return list(layouts), layout


def _cells_without_budget(lines: Lines[RowLine], is_row: Mask, *, major: bool) -> int:
    """Return how many numbers follow the front of these rows, whatever a few torn ones have."""
    cells = lines.value_count - lines.each(lambda kind: kind.sizes_at)
    percent = 1 if major else 50  # Most slices may have a budget, but no minor has.
    return int(np.percentile(cells[is_row], percent, method="lower"))


def _guess_layout(cells: int, *, major: bool, timed: bool) -> Headings | None:
    """Return the layout of the versions whose rows have so many cells after their front. Unknown phases get no name."""
    if not major:
        sizes = ("OldSz", "NewSz", "Dedup") if timed else ("Size",)
        phases = cells - len(sizes) - 1
        return Headings(sizes=sizes, times=("total", *[""] * phases)) if phases >= 0 else None
    if cells == 12 or (cells == 13 and not timed):
        return _SLICES_78_TO_102
    return _SLICES_FROM_140 if cells in (14, 15) else None


def _fit_to_layouts(lines: Lines[RowLine], layouts: list[Headings], layout: Codes, recording: Recording) -> _Fit:
    """Return how each line fits its layout, and list a problem for those that do not."""
    is_row, is_totals = _has_role(lines, "row"), _has_role(lines, "totals")
    has_layout = layout >= 0
    sizes_of_layout = np.array([len(headings.sizes) for headings in layouts], int)
    times_of_layout = np.array([len(headings.times) for headings in layouts], int)
    size_count = np.where(is_row, pick(sizes_of_layout, layout, missing=0), 0)  # TOTALS have no sizes.
    time_count = pick(times_of_layout, layout, missing=0)

    sizes_end = lines.each(lambda kind: kind.sizes_at) + size_count
    total_at = lines.value_count - time_count
    has_extra = total_at == sizes_end + 1
    # One more number is a slice's budget, or in the minor TOTALS of Firefox 88 to 109 the true count.
    may_have_extra = np.where(_is_major(lines), is_row, is_totals)
    fits = (total_at == sizes_end) | (has_extra & may_have_extra)
    is_valid = (is_row | is_totals) & has_layout & fits

    is_harmless = _has_role(lines, "header") | (is_totals & ~has_layout)
    recording.problem_at(_TORN, lines.line[~is_valid & ~is_harmless])
    return _Fit(total_at=total_at, has_extra=has_extra, is_valid=is_valid)


def _timestamps(lines: Lines[RowLine]) -> Times:
    """Return the seconds since the runtime was made: at the end of a slice, at the start of a minor, or NaN."""
    position = lines.each(lambda kind: kind.has_pid + bool(kind.runtime))  # The 0 of an address's 0x is a number.
    is_timed = lines.mask(lambda kind: kind.timed)
    return np.where(is_timed, lines.number(slice(None), position), np.nan)


def _sort_by_stream(lines: Lines[RowLine], is_valid: Mask) -> tuple[Rows, Mask]:
    """Return the valid rows of `lines` sorted by process and runtime, and whether each starts a stream."""
    rows = np.flatnonzero(is_valid)
    valid_lines = lines.only(rows)
    runtimes = Interner[bytes]({b"": 0})
    runtime = valid_lines.each(lambda kind: runtimes[kind.runtime])
    has_pid = valid_lines.mask(lambda kind: kind.has_pid)
    pid = np.where(has_pid, lines.number(rows), 0)
    order = np.lexsort((runtime, pid))
    rows, runtime, pid = rows[order], runtime[order], pid[order]

    # TOTALS end a runtime, whose id an appended run may use again. Without ids they may be a worker's, in mid-run,
    # and then only a new header shows a new run.
    is_totals = _has_role(lines, "totals")[rows]
    follows_totals = previous(is_totals, False) & ~is_totals
    headers_so_far = np.cumsum(_has_role(lines, "header"))
    follows_header = changes(headers_so_far[rows])
    has_id = runtime > 0
    restarted = follows_totals & (has_id | follows_header)

    timestamp = _timestamps(valid_lines)[order]
    clock_went_back = timestamp < previous(timestamp) - MILLISECOND
    return rows, changes(runtime) | changes(pid) | restarted | clock_went_back
