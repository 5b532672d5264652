"""The GC timer's table, gcTimer.dat, in all its column sets."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from viewer.data.arrays import Array
from viewer.data.errors import Unreadable
from viewer.data.importers.spidermonkey.cells import Cells, ends_in_fragment, read_cells
from viewer.data.importers.spidermonkey.early_columns import PHASES, looks_like_shutdown, write_collections
from viewer.data.importers.spidermonkey.runtime import SPIDERMONKEY
from viewer.data.importers.spidermonkey.terms import (
    COMPARTMENT,
    KIB,
    MIB,
    MILLISECOND,
    WHOLE_RUNTIME,
    Stops,
    is_shutdown,
    word_id,
)
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.model.timeline import Timeline, run_names
from viewer.data.model.track import Track
from viewer.data.reading.columns import any_in, changes, latest, pick, placed, previous, running_sum
from viewer.data.reading.shapes import NUMBER, Lines
from viewer.data.reading.source import Source

_HEADER_SIGN = re.compile(rb"apptime[^\n]{1,300}\btotal\b|total\b[^\n]{1,300}apptime")
_ROW_SIGN = re.compile(rb"\.\d, {1,9}\d{1,9}, {1,9}\d{1,9}(?:, [GC], +\w+|, +[A-Z]\w+| )\n")
_CLOCK = re.compile(rb"(?m)^ *(\d{1,12}(?:\.\d)?),")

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


@dataclass
class _Table:
    rows: Array  # the sound ones, as indices of the lines
    header: Array  # the index of each one's header line; -1 if it has none
    decimal: Array  # whether its AppTime has a decimal
    columns: dict[str, Array]
    facts: dict[str, Array]


def read(source: Source, recording: Recording) -> None:
    lines = _without_cut_line(read_cells(source), recording)
    table = _sound_rows(lines, recording)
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
    decimal = table.decimal & np.isnan(columns.get("Wait", np.nan))
    tracks = [
        recording.track(name, "wall", pause_unit="megacycles" if in_cycles else "seconds")
        for name, in_cycles in zip(run_names(run[-1] + 1), any_in(run, decimal).tolist(), strict=True)
    ]
    facts = table.facts
    facts["shutdown"] = np.where(np.isnan(facts["reason"]), looks_like_shutdown(run, columns), facts["shutdown"])
    timeline = write_collections(recording, tracks, run, columns, **facts)
    if {"+Chu", "-Chu"} <= columns.keys():
        chunk = pick(lines.each(_chunk_bytes, float), header)
        held = running_sum(np.nan_to_num(columns["+Chu"] - columns["-Chu"]), starts)
        timeline.heap(reserved=np.where(held >= 0, held * chunk, np.nan))
    else:
        recording.notes.append("The table lacks its columns +Chu and -Chu, so the heap size is unknown.")
    _write_counters(timeline, columns)
    _check_totals(lines, table, run, tracks, recording)
    recording.evidence = Stops(columns["Total"] * MILLISECOND, _ROUNDING_MS * MILLISECOND, rank=1)


def _without_cut_line(lines: Lines[Cells], recording: Recording) -> Lines[Cells]:
    cut = lines.ends_open and not _is_whole(lines)
    if cut or ends_in_fragment(lines):
        recording.problem("The file ends inside a row, which is left out.", lines.open_line, unfinished=True)
    return lines.only(np.arange(len(lines) - 1)) if cut else lines


def _is_whole(lines: Lines[Cells]) -> bool:
    """Whether the last line, which lacks its line end, cannot have gone on."""
    last, before = lines.meanings[lines.meaning[-1]], lines.meanings[lines.meaning[max(len(lines) - 2, 0)]]
    if last.kind != "row":
        return last.kind == "total" and bool(lines.count[-1] > 1)
    if before.kind == "row" and len(last.words) < len(before.words):
        return False
    if last.words[-1] is None:  # A count of chunks, which is aligned to the right or closed by a blank or a quote.
        aligned = len(lines) > 1 and lines.width[-1] == lines.width[-2] and lines.open_shape.startswith(b"  ")
        return aligned or not lines.open_shape.endswith(NUMBER)
    return last.words[-1] in _REASONS.split() or bool((lines.meaning[:-1] == lines.meaning[-1]).any())


def _sound_rows(lines: Lines[Cells], recording: Recording) -> _Table:
    rows = np.flatnonzero(lines.each(lambda cells: cells.kind == "row", bool))
    header = latest(lines.each(lambda cells: cells.kind == "timer header", bool))[rows]
    # Rows that have the same words under the same header are read together.
    key = (pick(lines.meaning, header, -1) + 1).astype(np.int64) << 32 | lines.meaning[rows]
    order = np.argsort(key, kind="stable")
    columns: dict[str, Array] = defaultdict(lambda: np.full(len(rows), np.nan))
    facts = {name: np.full(len(rows), np.nan) for name in ("reason", "scope", "shutdown")}
    sound, decimal = np.zeros((2, len(rows)), bool)
    for group in np.split(order, np.flatnonzero(changes(key[order])))[1:]:
        words, above = lines.meanings[lines.meaning[rows[group[0]]]].words, header[group[0]]
        heading = lines.meanings[lines.meaning[above]].words if above >= 0 else _GUESSES.get(len(words), ())
        names = [_NAMES.get(name.lower(), name) for name in heading if name]
        if names[len(words) :] == ["Reason"]:  # An empty last cell.
            names.pop()
        if not _fits(names, words):
            continue
        sound[group] = True
        first = lines.first[rows[group]]
        numeric = [name for name, word in zip(names, words, strict=True) if word is None]
        for position, name in enumerate(numeric):
            columns[name][group] = lines.values.take(first + position)
        decimal[group] = lines.places.take(first + numeric.index("AppTime")) > 0
        named = dict(zip(names, words, strict=True))
        facts["reason"][group] = word_id(recording, named.get("Reason"))
        facts["scope"][group] = word_id(recording, _SCOPES.get(named.get("T") or ""))
        facts["shutdown"][group] = is_shutdown(named.get("Reason"))
    recording.problem_at("A row is damaged; its pause and its chunks are missing.", lines.line[rows[~sound]])
    columns, facts = ({name: values[sound] for name, values in part.items()} for part in (columns, facts))
    return _Table(rows[sound], header[sound], decimal[sound], columns, facts)


def _fits(names: list[str], words: tuple[str | None, ...]) -> bool:
    return len(names) == len(words) and all(
        word is None or not (_is_known_number(name) or "\0" in word) for name, word in zip(names, words, strict=True)
    )


def _is_known_number(name: str) -> bool:
    return name in PHASES or name in ("AppTime", "Total", "+Chu", "-Chu")


def _chunk_bytes(header: Cells) -> float:
    """Unknown for the second half of 2010, when it changed."""
    return 64 * KIB if "FinDbl" in header.words else np.nan if "newChunks" in header.words else MIB


def _write_counters(timeline: Timeline, columns: dict[str, Array]) -> None:
    chunks = {"+Chu": "chunks gained", "-Chu": "chunks lost"}
    for name, values in columns.items():
        if name in chunks:
            timeline.counter(chunks[name], None, "Chunks", values, adds=True)
        elif not _is_known_number(name):
            timeline.counter(name, None, "Other columns", values, adds=False)


def _check_totals(lines: Lines[Cells], table: _Table, run: Array, tracks: list[Track], recording: Recording) -> None:
    totals = np.flatnonzero(lines.each(lambda cells: cells.kind == "total", bool) & (lines.count > 0))
    above = np.searchsorted(table.rows, totals) - 1
    totals, closed = totals[above >= 0], run[above[above >= 0]]
    printed = lines.number(totals)
    for index, total in zip(closed.tolist(), printed.tolist(), strict=True):
        tracks[index].totals["gc_seconds"] = total * MILLISECOND
    gap = placed(len(tracks), closed, printed) - np.bincount(run, table.columns["Total"])
    differs = abs(gap) > _ROUNDING_MS * (np.bincount(run) + 1) + 1e-9
    message = "The rows do not add up to this TOTAL line, so collections are missing or a time is wrong."
    recording.problem_at(message, lines.line[totals[differs[closed]]])


FORMAT = Format(
    "spidermonkey-gctimer-table",
    SPIDERMONKEY,
    lambda text: _HEADER_SIGN.search(text.lower()) or _ROW_SIGN.search(text),
    read,
    clock=_CLOCK,
)
