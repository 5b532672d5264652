"""Import the GC timer of 2010 to 2012: its table, gcTimer.dat, and the short form that it prints to a terminal.

    AppTime,  Total,   Wait,   Mark,  Sweep, FinObj, ..., +Chu, -Chu, T, Reason
        458,   94.2,    0.0,   53.3,   40.9,   15.3, ...,    4,    0, G,   API
    29.516000 16.002000 13.498000                      the short form: total, mark and sweep

A row is a collection, and each header starts a run. The columns differ by version, so they go by their headings.

Times are megacycles before March 2011 and ms since, under the same header. AppTime counts from the first collection,
and from version 10 on from the runtime's creation. The finer phases lie inside Sweep. The chunk columns are changes
since the row before. The TOTAL line of version 10 does not line up with the header, so only its first number is read.
"""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array, pick, sums_from_zero, with_last
from viewer.data.errors import Unreadable
from viewer.data.importers.spidermonkey import terms
from viewer.data.importers.spidermonkey.early_tables import (
    PHASES,
    TableLine,
    ends_in_fragment,
    read_cells,
    write_collections,
)
from viewer.data.importers.spidermonkey.runtime import SPIDERMONKEY
from viewer.data.importers.spidermonkey.terms import COMPARTMENT, WHOLE_RUNTIME
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.model.timeline import Timeline, run_names
from viewer.data.model.track import Track
from viewer.data.reading.columns import any_by_group, changes, latest, previous, running_sum, scatter
from viewer.data.reading.marked_text import NUMBER
from viewer.data.reading.source import Source
from viewer.data.reading.templates import Lines, pattern, scan
from viewer.data.reading.text import number
from viewer.data.units import KIB, MIB, MILLISECOND

_HEADER_SIGN = re.compile(rb"apptime[^\n]{1,300}\btotal\b|total\b[^\n]{1,300}apptime")
_ROW_SIGN = re.compile(rb"\.\d, {1,9}\d{1,9}, {1,9}\d{1,9}(?:, [GC], +\w+|, +[A-Z]\w+| )\n")
_CLOCK = re.compile(rb"(?m)^ *(\d{1,12}(?:\.\d)?),")

#: The usual name of each heading, in whatever case and version.
_NAMES = {name.lower(): name for name in ("AppTime", "Total", "T", "Reason", "+Chu", "-Chu", *PHASES)}
_NAMES |= {"type": "T"} | dict.fromkeys(("+chunks", "newchunks"), "+Chu")
_NAMES |= dict.fromkeys(("-chunks", "destoychunks", "destroychunks"), "-Chu")
_SCOPES = {"G": WHOLE_RUNTIME, "Glob": WHOLE_RUNTIME, "C": COMPARTMENT, "Comp": COMPARTMENT}
_REASONS = "API Maybe LastC DestC Compa LastD Malloc Mallc Alloc Chunk Shape Refil None"
#: For an excerpt that lacks its header, by the number of cells.
_GUESSES = {
    len(names := tuple(f"AppTime {header}".split())): names
    for header in (
        "Total Mark Sweep FinObj FinStr SwShapes Destroy +Chu -Chu",
        "Total Wait Mark Sweep FinObj FinStr SwShapes Destroy End +Chu -Chu",
        "Total Wait Mark Sweep FinObj FinStr SwShapes Destroy End +Chu -Chu T Reason",
        "Total Wait Mark Sweep FinObj FinStr FinScr FinShp Destry End +Chu -Chu T Reason",
        "T Total Wait Mark Sweep FinObj FinStr FinScr FinShp DisCod DisAnl XPCnct Destry End +Chu -Chu Reason",
    )
}
_ROUNDING_MS = 0.05
_MARK_SHARE_AT_SHUTDOWN = 0.1  # at most, since nearly everything is dead by then

_SHORT_DECIMALS, _SHORT_ROUNDING = 6, 1e-5
_SHORT_SIGN = re.compile(rb"(?m)(?<![\d.,-])" + rb"[ \t]{1,16}".join([rb"(\d{1,9}[.,]\d{6})"] * 3) + rb"[ \t]*$")
_SHORT_QUICK_SIGN = re.compile(rb"[.,]\d{6}[ \t]")
_SHORT_ROW = pattern(rb"%f %f %f\s*$")
_SHORT_NOTE = (
    "This form gives no unit and no clock. Times are taken as ms; engines before March 2011 print megacycles. "
    "From Firefox 13 on, a line covers all slices of a collection, and so is longer than any one pause."
)
_LINE_START = re.compile(rb"AppTime,|(?<![\d.,])\d++(?:\.\d)?, ++(?:(?:Glob|Comp|[GC]), ++)?(?:\d++\.\d, ++){6}")


class _TimerColumns(NamedTuple):
    """The valid rows of a file, as columns."""

    rows: Array  # as indices of the lines
    header: Array  # the index of each one's header line; -1 if it has none
    has_decimal: Array  # in its AppTime
    columns: dict[str, Array]  # the numbers, by heading
    pause_columns: dict[str, Array]  # reason, scope and shutdown


def read_table(source: Source, recording: Recording) -> None:
    lines = read_cells(source)
    is_cut = lines.ends_open and not _last_line_is_whole(lines)
    if is_cut or ends_in_fragment(lines):
        recording.problem("The file ends inside a row, which is left out.", lines.open_line, unfinished=True)
    lines = lines.only(slice(-1)) if is_cut else lines
    table = _valid_rows(lines, recording)
    if not len(table.rows):
        raise Unreadable("this GC timer table has no whole row: one with a cell under each heading.")
    columns, header = table.columns, table.header
    backwards = ~changes(header) & (columns["AppTime"] < previous(columns["AppTime"]))
    message = "AppTime runs backwards with no header between; the rows from here on are shown as another run."
    recording.problem_at(message, lines.line[table.rows[backwards]])
    message = "The header is missing, so earlier collections may be too. Columns are guessed; the heap size is unknown."
    recording.problem_at(message, lines.line[table.rows[header < 0][:1]])

    starts = changes(header) | backwards
    run = np.cumsum(starts) - 1
    # Only AppTime tells the unit: it has a decimal in megacycles, and none in milliseconds.
    in_cycles = any_by_group(run, table.has_decimal & np.isnan(columns.get("Wait", np.nan)))
    tracks = [
        recording.track(name, "wall", pause_unit="megacycles" if cycles else "seconds")
        for name, cycles in zip(run_names(len(in_cycles)), in_cycles.tolist(), strict=True)
    ]
    no_reason = np.isnan(table.pause_columns["reason"])
    table.pause_columns["shutdown"][no_reason] = _looks_like_shutdown(run, columns)[no_reason]
    timeline = write_collections(recording, tracks, run, columns, **table.pause_columns)
    if {"+Chu", "-Chu"} <= columns.keys():
        chunk_bytes = pick(lines.each(_chunk_bytes, float), header)
        held = running_sum(np.nan_to_num(columns["+Chu"] - columns["-Chu"]), starts)
        timeline.heap(reserved=np.where(held >= 0, held * chunk_bytes, np.nan))
    else:
        recording.notes.append("The table lacks its columns +Chu and -Chu, so the heap size is unknown.")
    _write_counters(timeline, columns)
    _check_totals(lines, table, run, tracks, recording)
    recording.evidence = terms.MajorPauses(columns["Total"] * MILLISECOND, _ROUNDING_MS * MILLISECOND, rank=1)


def _last_line_is_whole(lines: Lines[TableLine]) -> bool:
    """Return whether the last line, which lacks its line end, cannot have gone on."""
    last, before = lines.kind(-1), lines.kind(max(len(lines) - 2, 0))
    if last.role != "row":
        return last.role == "total" and bool(lines.value_count[-1] > 1)
    if before.role == "row" and len(last.texts) < len(before.texts):
        return False
    if last.texts[-1] is None:  # A count of chunks, which is aligned to the right or closed by a blank or a quote.
        aligned = len(lines) > 1 and lines.width[-1] == lines.width[-2] and lines.open_template.startswith(b"  ")
        return aligned or not lines.open_template.endswith(NUMBER)
    has_earlier_twin = bool((lines.kind_index[:-1] == lines.kind_index[-1]).any())
    return has_earlier_twin or last.texts[-1] in _REASONS.split()


def _valid_rows(lines: Lines[TableLine], recording: Recording) -> _TimerColumns:
    """Return the rows that fit their header, and report the others."""
    rows = np.flatnonzero(lines.mask(lambda cells: cells.role == "row"))
    header = latest(lines.mask(lambda cells: cells.role == "timer header"))[rows]
    # Rows of one kind under one kind of header are read together. The two kinds are packed into one sort key.
    key = (pick(lines.kind_index, header, -1) + 1).astype(np.int64) << 32 | lines.kind_index[rows]
    order = np.argsort(key, kind="stable")
    columns: dict[str, Array] = defaultdict(lambda: np.full(len(rows), np.nan))
    reason, scope, shutdown = np.full((3, len(rows)), np.nan)
    valid, has_decimal = np.zeros((2, len(rows)), bool)
    for group in np.split(order, np.flatnonzero(changes(key[order])))[1:]:
        texts, above = lines.kind(rows[group[0]]).texts, header[group[0]]
        if not (cells := _by_heading(lines.kind(above).texts if above >= 0 else _GUESSES.get(len(texts), ()), texts)):
            continue
        valid[group] = True
        first, numeric = lines.first_value[rows[group]], [name for name, text in cells if text is None]
        for position, name in enumerate(numeric):
            columns[name][group] = lines.values.take(first + position)
        has_decimal[group] = lines.decimals.take(first + numeric.index("AppTime")) > 0
        reason[group] = terms.string_id(recording, dict(cells).get("Reason"))
        scope[group] = terms.string_id(recording, _SCOPES.get(dict(cells).get("T") or ""))
        shutdown[group] = terms.is_shutdown(dict(cells).get("Reason"))
    recording.problem_at("A row is damaged; its pause and its chunks are missing.", lines.line[rows[~valid]])
    columns = {name: values[valid] for name, values in columns.items()}
    pause_columns = {"reason": reason[valid], "scope": scope[valid], "shutdown": shutdown[valid]}
    return _TimerColumns(rows[valid], header[valid], has_decimal[valid], columns, pause_columns)


def _by_heading(headings: tuple[str | None, ...], texts: tuple[str | None, ...]) -> list[tuple[str, str | None]]:
    """Return each cell's heading and its text, which is None for a number. Return nothing if the row does not fit."""
    names = [_NAMES.get(name.lower(), name) for name in headings if name]
    if names[len(texts) :] == ["Reason"]:  # An empty last cell.
        names.pop()
    cells = list(zip(names, texts, strict=False))
    has_damaged_number = any(_is_known_number(name) or "\0" in text for name, text in cells if text is not None)
    return [] if len(names) != len(texts) or has_damaged_number else cells


def _is_known_number(name: str) -> bool:
    return name in PHASES or name in ("AppTime", "Total", "+Chu", "-Chu")


def _chunk_bytes(header: TableLine) -> float:
    """Return the size of a chunk in the version that prints this header; NaN for late 2010, when it changed."""
    return 64 * KIB if "FinDbl" in header.texts else np.nan if "newChunks" in header.texts else MIB


def _write_counters(timeline: Timeline, columns: dict[str, Array]) -> None:
    chunks = {"+Chu": "chunks gained", "-Chu": "chunks lost"}
    for name, values in columns.items():
        if name in chunks:
            timeline.counter(chunks[name], None, "Chunks", values, adds=True)
        elif not _is_known_number(name):
            timeline.counter(name, None, "Other columns", values, adds=False)


def _check_totals(
    lines: Lines[TableLine], table: _TimerColumns, run: Array, tracks: list[Track], recording: Recording
) -> None:
    """Keep the time of each TOTAL line as its run's total, and check the run's rows against it."""
    totals = np.flatnonzero(lines.mask(lambda cells: cells.role == "total") & (lines.value_count > 0))
    above = np.searchsorted(table.rows, totals) - 1
    totals, closed = totals[above >= 0], run[above[above >= 0]]
    printed = lines.number(totals)
    for index, total in zip(closed.tolist(), printed.tolist(), strict=True):
        tracks[index].totals["gc_seconds"] = total * MILLISECOND
    gap = scatter(len(tracks), closed, printed) - np.bincount(run, table.columns["Total"])
    differs = abs(gap) > _ROUNDING_MS * (np.bincount(run) + 1) + 1e-9
    message = "The rows do not add up to this TOTAL line, so collections are missing or a time is wrong."
    recording.problem_at(message, lines.line[totals[differs[closed]]])


def read_short_form(source: Source, recording: Recording) -> None:
    lines = scan(source, _classify_short_line)
    times_so_far = sums_from_zero(lines.decimals == _SHORT_DECIMALS)
    time_count = times_so_far[lines.first_value + lines.value_count] - times_so_far[lines.first_value]
    rows = np.flatnonzero(lines.mask(bool) & (time_count == 3))
    rows = rows[lines.number(rows, 1) + lines.number(rows, 2) <= lines.number(rows) + _SHORT_ROUNDING]
    if not len(rows):
        raise Unreadable("this GC timer output has no whole line.")
    lost = lines.line[scatter(len(lines), rows, False, True) & (time_count > 0)]
    recording.problem_at("A line is damaged; its collection is missing.", lost[lost != lines.open_line])
    if NUMBER in lines.open_template[-3:] and lines.line[rows[-1]] != lines.open_line:
        recording.problem("The file ends inside a line, which is left out.", lines.open_line, unfinished=True)
    columns = {name: lines.number(rows, position) for position, name in enumerate(("Total", "Mark", "Sweep"))}
    run, track = np.zeros(len(rows), np.int32), recording.track("run", "count", note=_SHORT_NOTE)
    write_collections(recording, [track], run, columns, shutdown=_looks_like_shutdown(run, columns))


def _classify_short_line(template: bytes) -> tuple[bool, int] | None:
    """Return the kind True for a line that ends in three numbers, and False for what may be the remains of one."""
    if row := _SHORT_ROW.search(template):
        return True, row.start()
    return (False, 0) if template.count(NUMBER + b".") >= 2 or template.startswith(NUMBER + b". " + NUMBER) else None


def _looks_like_shutdown(run: Array, columns: dict[str, Array]) -> Array:
    """Return which rows are the last of their run and found next to nothing to mark. For rows that give no reason."""
    is_last = with_last(run[1:] != run[:-1], True)
    return np.asarray(is_last & (columns.get("Mark", np.nan) < _MARK_SHARE_AT_SHUTDOWN * columns["Total"]))


def _is_short_form(text: bytes) -> bool:
    """Return whether most lines of three numbers have a total that holds the other two: any program may print three."""
    if not _SHORT_QUICK_SIGN.search(text):
        return False
    rows = [[number(time) for time in row] for row in _SHORT_SIGN.findall(text)[:100]]
    return sum(mark + sweep <= total + _SHORT_ROUNDING for total, mark, sweep in rows) > 0.75 * len(rows)


def _is_table(text: bytes) -> bool:
    return bool(_HEADER_SIGN.search(text.lower()) or _ROW_SIGN.search(text))


TABLE_FORMAT = Format(
    "spidermonkey-gctimer-table", SPIDERMONKEY, _is_table, read_table, clock=_CLOCK, line_start=_LINE_START
)
SHORT_FORMAT = Format(
    "spidermonkey-gctimer-three-numbers", SPIDERMONKEY, _is_short_form, read_short_form, line_start=_SHORT_SIGN
)
