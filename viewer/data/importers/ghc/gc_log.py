"""Import the GC log of -S, and the summaries of -s and -t, amid whatever else went to standard error.

  Alloc    Copied     Live     GC     GC      TOT      TOT  Page Flts
  bytes     bytes     bytes   user   elap     user     elap
4194304    151832    268808  0.001  0.001    0.004    0.005    0    0  (Gen:  0)

`Alloc` is since the collection before. The TOT times are those at the end of the collection. A last row without
`(Gen:` is no collection. Times have two decimals before 7.10, and three since, so the rows may add up to much less than
the summary's total. Rows are flushed one by one, and a killed program's log lacks only its summary.
"""

import re
from functools import partial

import numpy as np

from viewer.data.arrays import Array, with_first
from viewer.data.errors import Unreadable
from viewer.data.importers.ghc import gc_summary
from viewer.data.importers.ghc.command import note_command
from viewer.data.importers.ghc.evidence import GhcCollections, GhcEvidence, GhcFile
from viewer.data.importers.ghc.runtime import GHC
from viewer.data.importers.ghc.siblings import GC_LOG_SIGN
from viewer.data.model.column_buffer import ColumnBuffer
from viewer.data.model.formats import Format
from viewer.data.model.store import MAJOR, MINOR, SYNC
from viewer.data.model.track import Track
from viewer.data.reading.memo import memoized
from viewer.data.reading.numbers import RightToLeft, integers_after, line_ends
from viewer.data.reading.source import Chunk, Source
from viewer.data.reading.text import decode, number

_ROW_END = b"(Gen:"
_RUN_START = re.compile(rb"Alloc\s+Co(?:pied|llect)\s+Live|.*\+RTS ")
_SUMMARY_START = re.compile(rb'bytes allocated in the heap|<<ghc:|\("bytes allocated"')
_SYNC = re.compile(rb"# sync\s+(\d{1,9}[.,]\d{1,9})")
_PART_OF_A_ROW = re.compile(rb"\d[.,]\d\d+ +\d+[.,]\d\d+ +\d+[.,]\d\d|\(Gen")
_IDRIS = re.compile(rb"chunks allocated in the heap|GC called \d")  # Its first two lines are like GHC's.
_SUMMARY_LINES = 500
_LINE_START = re.compile(
    rb"(?=[\dAEGIMPT<\[,])(?:"  # The first letters of what follows, which spare most of a program's own output.
    rb"(?<![\d.,])(?:\d++ ++){3}(?:\d++[.,]\d++ ++){4}\d++ ++\d++ ++\(Gen:"
    rb"|Alloc +Co(?:pied|llect) +Live|(?<![\d.,])\d[\d,]*+ bytes (?:allocated in|copied during|maximum) "
    rb"|Gen +\d+ +\d+ colls|(?:INIT|MUT|GC|EXIT|Total) +time +\d|Productivity +\d"
    rb'|<<ghc:|[\[,]\("\w[\w ]*", ")'
)


class _LoggedExecution:
    """One run of the program; a log may have several appended."""

    def __init__(self, recording: GhcFile) -> None:
        self.rows = recording.store.column_buffer()
        self.count = 0
        self.syncs: list[tuple[int, float]] = []  # how many collections came before each, and its duration
        self.summary: list[bytes] = []
        self.command: bytes | None = None
        self.headed = False


def read(source: Source, recording: GhcFile) -> None:
    recording.evidence = GhcEvidence("log")
    runs = [_LoggedExecution(recording)]
    for chunk in source.chunks():
        _read_chunk(chunk, runs, recording, cut=source.open_line is not None)
    runs = [run for run in runs if run.count or run.summary]
    for index, run in enumerate(runs, 1):
        _keep(recording, run, f"run {index}" if len(runs) > 1 else "run")
    if not recording.sources:
        raise Unreadable("this GC log is cut off before its first whole row or total.")
    if command := runs[-1].command:
        note_command(recording, decode(command).replace("'", "").split())


def _read_chunk(chunk: Chunk, runs: list[_LoggedExecution], recording: GhcFile, *, cut: bool) -> None:
    """Add the rows in bulk, stopping at each other line, since it may start another run."""
    ends = line_ends(chunk.data)
    rows = dict(_rows(chunk.data))
    row_lines = np.searchsorted(ends, rows.pop("at"))
    other = np.diff(ends, prepend=-1) > 1
    other[row_lines] = False
    taken = 0
    for line in [*np.flatnonzero(other).tolist(), len(ends)]:
        if taken < len(row_lines) and row_lines[taken] < line:
            upto = int(np.searchsorted(row_lines, line))
            _add_rows(runs, recording, {name: values[taken:upto] for name, values in rows.items()})
            taken = upto
        if line < len(ends):
            text = chunk.data[ends[line - 1] + 1 if line else 0 : ends[line]][:100_000]
            if _PART_OF_A_ROW.search(text) and not cut:
                recording.problem("A row is damaged; its collection is missing.", chunk.first_line + line)
            else:
                _other_line(text, runs, recording)


@memoized
def _rows(data: bytes) -> dict[str, Array]:
    """Return the rows as columns, read backwards from each `(Gen:`, since other output may start the line."""
    text = np.frombuffer(data + b"     ", np.uint8)
    at = np.flatnonzero(text == _ROW_END[0])
    for offset, letter in enumerate(_ROW_END[1:], 1):
        at = at[text[at + offset] == letter]
    cursor = RightToLeft(data, at)
    cursor.integer(), cursor.integer()  # page faults
    rows = {name: cursor.decimal() for name in ("stop", "cpu", "duration", "gc_cpu")}
    rows |= {name: cursor.integer() for name in ("live", "copied")}
    rows |= {"allocated": cursor.integer(), "generation": integers_after(data, at + len(_ROW_END)), "at": at}
    valid = cursor.valid & (rows["generation"] >= 0) & (rows["generation"] < 100)
    return {name: values[valid] for name, values in rows.items()}


def _add_rows(runs: list[_LoggedExecution], recording: GhcFile, rows: dict[str, Array]) -> None:
    if runs[-1].summary:
        runs.append(_LoggedExecution(recording))
    runs[-1].rows.append(rows)
    runs[-1].count += len(rows["stop"])
    if preview := recording.store.preview:
        is_major = rows["generation"] > 0  # After a minor collection, "live" counts all of the old generation.
        preview.heap.add(rows["stop"][is_major], rows["live"][is_major])
        preview.pauses.add(rows["stop"], rows["duration"])


def _other_line(text: bytes, runs: list[_LoggedExecution], recording: GhcFile) -> None:
    starts_summary = _SUMMARY_START.search(text)
    if start := _RUN_START.search(text[:2000]) if b"Live" in text else _RUN_START.match(text):
        if runs[-1].count or runs[-1].summary:
            runs.append(_LoggedExecution(recording))
        if start[0].endswith(b"+RTS "):
            runs[-1].command = text
        else:
            runs[-1].headed = True
    elif sync := _SYNC.search(text):
        runs[-1].syncs.append((runs[-1].count, number(sync[1])))
    elif starts_summary or 0 < len(runs[-1].summary) < _SUMMARY_LINES:
        if starts_summary and runs[-1].summary:
            runs.append(_LoggedExecution(recording))
        runs[-1].summary.append(text)


def _keep(recording: GhcFile, run: _LoggedExecution, name: str) -> None:
    text = b"\n".join(run.summary)
    form, totals = next(((form, sums) for form, parse in gc_summary.FORMS.items() if (sums := parse(text))), ("", {}))
    if not (run.count or totals):
        return
    if not run.count and _IDRIS.search(text):
        raise Unreadable("this is the summary of an Idris program, not of one that GHC compiled.")
    recording.add_source("ghc-gc-log" if run.count else form)
    track = recording.track(name, "wall", totals=totals, stop=totals.get("total_seconds", 0))
    if earlier := recording.evidence.collections:  # Only the last run can belong with other files.
        earlier.write(recording.tracks[-2])
    recording.evidence.collections = _keep_rows(recording, run, track) if run.count else None
    # Without its heading, a log is whole only if the summary counts as many collections as there are rows.
    track.is_excerpt = bool(run.count) and not run.headed and run.count != totals.get("gc_count")
    if "total_seconds" not in totals:
        message = "The summary is missing or cut, so the program did not finish; later figures are missing."
        recording.problem(message, "the end", unfinished=True)
    if run.count and run.count != totals.get("gc_count", run.count):
        recording.problem(
            f"The log has {run.count:,} rows, but its summary counts {totals['gc_count']:,.0f} collections; "
            "the pause figures cover the rows only."
        )
    elif run.count and not run.headed and not totals:
        recording.problem("The heading is missing, so earlier collections may be too.", 1)


def _keep_rows(recording: GhcFile, run: _LoggedExecution, track: Track) -> GhcCollections:
    rows = run.rows
    rows["start"] = np.maximum(rows["stop"] - rows["duration"], 0).round(6)
    rows["major"] = rows["generation"] == max(rows["generation"].max(), 1)
    # After a minor collection, all older data counts as live.
    rows["live"] = np.where(rows["major"], rows["live"], np.nan)
    rows["collection"] = np.arange(1, run.count + 1)
    rows["number"] = rows["collection"] + np.searchsorted([before for before, _ in run.syncs], rows["collection"])
    rows["shutdown"] = (rows["collection"] == run.count) & bool(track.totals)
    track.coarse = True
    track.note = "This log rounds each pause to the millisecond, so short ones read 0 and percentiles are coarse."
    _check_totals(recording, track, rows)
    rows["mutator"], rows["allocated"] = rows["cpu"] - np.cumsum(rows["gc_cpu"]), np.cumsum(rows["allocated"])
    return GhcCollections(rows, partial(_write, recording, rows, run.syncs))


def _write(recording: GhcFile, rows: ColumnBuffer, syncs: list[tuple[int, float]], track: Track) -> None:
    add = partial(recording.store.add, track=track.id)
    same = ("number", "collection", "start", "duration", "generation", "live", "copied", "shutdown")
    for batch in rows.batches():
        add("pauses", kind=np.where(batch["major"], MAJOR, MINOR), **{name: batch[name] for name in same})
        add("heap", time=batch["stop"], number=batch["number"], live=batch["live"], allocated=batch["allocated"])
    after, durations = np.array(syncs).reshape(-1, 2).T
    starts = with_first(0, rows["stop"])[after.astype(int)]
    numbers = after + np.arange(1, len(after) + 1)
    add("pauses", number=numbers, start=starts, duration=durations, kind=SYNC, is_pause=False)


def _check_totals(recording: GhcFile, track: Track, rows: ColumnBuffer) -> None:
    copied, printed = int(rows["copied"].sum()), track.totals.get("copied_bytes")
    if len(rows) == track.totals.get("gc_count") and printed not in (None, copied):
        recording.problem(f"The rows copy {copied:,} bytes, but the summary says {printed:,.0f}: a row is damaged.")


FORMAT = Format(
    "ghc-gc-log",
    GHC,
    GC_LOG_SIGN.search,
    read,
    clock=re.compile(rb" (\d{1,9}[.,]\d+) +\d+ +\d+ +\(Gen:"),
    line_start=_LINE_START,
)
