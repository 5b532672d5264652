"""The profile rows of a log, each under its header and in the stream of its runtime."""

import numpy as np

from viewer.data.arrays import Array, Interner
from viewer.data.importers.spidermonkey.row_grammar import Layout, RowLine
from viewer.data.importers.spidermonkey.terms import MICROSECOND, MILLISECOND, word_id
from viewer.data.model.recording import Recording
from viewer.data.reading.columns import changes, earliest, latest, pick, previous
from viewer.data.reading.shapes import Lines

_MAJOR_TIMES = ("total", "bgwrk", "evct4m", "waitBG", "prep", "mark", "sweep", "cmpct", "dcmmt")


class Rows:
    """Columns have one entry for each sound row: stream by stream, and within one in the order of the file."""

    def __init__(self, lines: Lines[RowLine], recording: Recording) -> None:
        lines = _without_cut_line(lines, recording)
        is_row, is_totals, is_header = (_is(lines, kind) for kind in ("row", "totals", "header"))
        major = lines.each(lambda line: line.major, bool)
        cells = lines.count - lines.each(lambda line: line.front)
        self.layouts, layout = _layouts(lines, cells, recording)
        sizes, times = (pick(np.array([len(one[part]) for one in self.layouts], int), layout, -9) for part in (0, 1))
        spare = cells - times - np.where(is_row, sizes, 0)
        # One more number is the budget of a slice, or in TOTALS from 88 to 109 the true count of minors.
        sound = (is_row | is_totals) & (layout >= 0) & ((spare == 0) | ((spare == 1) & (major == is_row)))
        message = "A row is torn or damaged, as when processes share a pipe; its pause is missing."
        recording.problem_at(message, lines.line[~sound & ~is_header & ~(is_totals & (layout < 0))])

        order, starts = _streams(lines, sound, is_totals, is_header)
        stream, is_row = np.cumsum(starts) - 1, is_row[order]
        total_at = lines.count - times
        seconds = lines.number(order, total_at[order]) * np.where(major[order], MILLISECOND, MICROSECOND)
        self.streams = lines.only(order[starts])  # the first line of each

        totals = order[~is_row]
        self.totals = lines.only(totals)
        self.totals_stream, self.totals_seconds = stream[~is_row], seconds[~is_row]
        self.totals_count = lines.number(totals, total_at[totals] - 1)

        rows = order[is_row]
        self.lines = lines = lines.only(rows)
        self.stream, self.major, self.layout, self.duration = stream[is_row], major[rows], layout[rows], seconds[is_row]
        self.front = lines.each(lambda line: line.front)
        self.total_at = total_at[rows]
        self.stamp = _stamps(lines)
        self.reason = lines.each(lambda line: word_id(recording, line.reason), float)
        self.budget = np.where(spare[rows] == 1, self.number(self.total_at - 1) * MILLISECOND, np.nan)
        self.closes = self.major & (self.number(self.front - 1) == 0)
        self.from_idle = self.major & (self.number(self.front - 1 - self.major) == 0)
        self.opens = self.major.copy()
        majors = np.flatnonzero(self.major)
        self.opens[majors] = self.from_idle[majors] | changes(self.stream[majors]) | previous(self.closes[majors], True)

    def __len__(self) -> int:
        return len(self.lines)

    def number(self, position: Array) -> Array:
        """One number of each row."""
        return self.lines.number(np.arange(len(self)), position)

    def column(self, *names: str) -> Array:
        """The cells under any of these headings; NaN in rows that have none."""
        column = np.full(len(self), np.nan)
        for index, layout in enumerate(self.layouts):
            for headings, first in ((layout.sizes, self.front), (layout.times, self.total_at)):
                for name in set(names) & set(headings):
                    rows = np.flatnonzero(self.layout == index)
                    column[rows] = self.lines.number(rows, first[rows] + headings.index(name))
        return column


def _is(lines: Lines[RowLine], kind: str) -> Array:
    return lines.each(lambda line: line.kind == kind, bool)


def _without_cut_line(lines: Lines[RowLine], recording: Recording) -> Lines[RowLine]:
    """Cells are aligned to the right, so a last line is whole if it is as long as an earlier one of its kind."""
    if not lines.ends_open:
        return lines
    last, major = lines.meanings[lines.meaning[-1]], lines.each(lambda line: line.major, bool)
    alike = _is(lines, "row") & (major == last.major) & (lines.width == lines.width[-1])
    alike &= (lines.count == lines.count[-1]) | (last.kind == "totals")
    if last.kind in ("row", "totals") and alike[:-1].any():
        return lines
    recording.problem("The file ends inside a row, which is left out.", lines.open_line, unfinished=True)
    return lines.only(np.arange(len(lines) - 1))


def _layouts(lines: Lines[RowLine], cells: Array, recording: Recording) -> tuple[list[Layout], Array]:
    """Each line goes by the last header of its kind, else by the next, else by a guess. -1 if all that fails."""
    layouts = Interner[Layout]()
    declared = lines.each(lambda line: layouts[line.layout] if line.layout else -1)
    chosen = np.full(len(lines), -1)
    is_row, is_major = _is(lines, "row"), lines.each(lambda line: line.major, bool)
    for major in (True, False):
        own = is_major == major
        headers, rows = own & (declared >= 0), own & is_row
        above = latest(headers)
        chosen[own] = pick(declared, np.where(above >= 0, above, earliest(headers)), -1)[own]
        if rows.any() and not headers.any():
            timed = lines.meanings[lines.meaning[rows.argmax()]].timed
            fewest = np.percentile(cells[rows], 1 if major else 50, method="lower")  # so with no budget among them
            if guess := _guess(major, timed, int(fewest)):
                chosen[own] = layouts[guess]
            message = (
                "The header is missing, so earlier rows may be too. Columns are guessed, and phases may be missing."
            )
            recording.problem(message, int(lines.line[rows.argmax()]))
    return list(layouts), chosen


def _guess(major: bool, timed: bool, cells: int) -> Layout | None:
    """The layout of rows with so many cells, where only one version has that many without a budget."""
    if not major:
        sizes = ("OldSz", "NewSz", "Dedup") if timed else ("Size",)
        return Layout(sizes, ("total", *[""] * (cells - len(sizes) - 1))) if cells > len(sizes) else None
    if cells == 12 or (cells == 13 and not timed):
        return Layout((), ("total", *[""] * 11))
    return Layout(("SizeKB", "MllcKB", "Zs", "Cs", "Rs"), _MAJOR_TIMES) if cells in (14, 15) else None


def _stamps(lines: Lines[RowLine]) -> Array:
    """Seconds since the runtime was made: at the end of a slice, and at the start of a minor."""
    position = lines.each(lambda line: line.has_pid + bool(line.runtime))
    return np.where(lines.each(lambda line: line.timed, bool), lines.number(np.arange(len(lines)), position), np.nan)


def _streams(lines: Lines[RowLine], sound: Array, is_totals: Array, is_header: Array) -> tuple[Array, Array]:
    """The sound lines in the order of their streams, and which of them start one."""
    rows = np.flatnonzero(sound)
    kept, runtimes = lines.only(rows), Interner[bytes]({b"": 0})
    runtime = kept.each(lambda line: runtimes[line.runtime])
    pid = np.where(kept.each(lambda line: line.has_pid, bool), lines.number(rows), 0)
    order = np.lexsort((runtime, pid))
    rows, runtime, stamp = rows[order], runtime[order], _stamps(kept)[order]
    # An id is used again by an appended run. Without ids, workers end in mid-run, and only a header tells.
    headers = np.cumsum(is_header)[rows]
    ended = previous(is_totals[rows], False) & ~is_totals[rows] & ((runtime > 0) | changes(headers))
    return rows, changes(runtime) | changes(pid[order]) | ended | (stamp < previous(stamp) - MILLISECOND)
