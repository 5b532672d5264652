"""Parse the detailed text that MOZ_GCTIMER gives in today's engines: a block for each major collection.

    GC(T+0.240s) ======================================
      HeapSize: 40.758 MiB
      ---- Slice 1 ----
        Pause: 21.485ms of 5ms budget (@ 0.871ms)
          Mark: 21.102ms
      ---- Totals ----

A pause is one slice. It starts at T+ plus @, and its phases follow it, indented by their depth.

A phase includes its children. HeapSize is that before the collection. A block may have blank lines inside, and may have
many slices though it says `Incremental: no`. It is written when its collection ends, by all runtimes into one file and
with no id, so T+ may step back.
"""

from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array, pick
from viewer.data.importers.spidermonkey.terms import LAST_REASONS, is_shutdown, string_id
from viewer.data.model.recording import Recording
from viewer.data.reading.columns import any_by_group, changes, latest, previous, scatter
from viewer.data.reading.templates import Lines, pattern
from viewer.data.reading.text import decode
from viewer.data.units import MIB, MILLISECOND


class Key(IntEnum):
    """The kinds of line in a block, most of them told by the words before the colon."""

    HEADING = auto()
    INVOCATION = auto()
    REASON = auto()
    ZONES = auto()
    MINORS = auto()
    OVERFLOWS = auto()
    MMU = auto()
    HEAP_SIZE = auto()
    CHUNKS = auto()
    SLICE = auto()
    TRIGGER = auto()
    RESET = auto()
    FAULTS = auto()
    PAUSE = auto()
    TOTALS = auto()
    TOTAL_TIME = auto()
    PHASE = auto()
    DAMAGED_PHASE = auto()
    DAMAGED_FIGURE = auto()
    OUT_OF_MEMORY = auto()


class DetailedLine(NamedTuple):
    """A line kind: all that a line says apart from its numbers."""

    key: Key
    text: str = ""  # a reason, a phase, a sign or a unit
    indent: int = 0


_HEADING = pattern(rb"GC\(T\+%fs\) =")
_KEYS = [
    (pattern(text + rb"\s*"), key)
    for text, key in {
        rb"Invocation Kind: (\w+)": Key.INVOCATION,
        rb"Reason: (\w+)": Key.REASON,
        rb"Zones Collected: %d of %d(?: .*)?": Key.ZONES,
        rb"MinorGCs since last GC: %d": Key.MINORS,
        rb"Store Buffer Overflows: %d": Key.OVERFLOWS,
        rb"MMU %dms:%f%; %dms:%f%": Key.MMU,
        rb"HeapSize: %f MiB": Key.HEAP_SIZE,
        rb"Chunk Delta \(magnitude\): ([+-]?)%d \(%d\)": Key.CHUNKS,
        rb"-+ Slice %d -+": Key.SLICE,
        rb"Trigger: %f MiB of %f MiB threshold": Key.TRIGGER,
        rb"Reset: yes.*": Key.RESET,
        rb"Page Faults: %d": Key.FAULTS,
        rb"Pause: %fms(?: of (?:[^\x00]*%f(ms))?.*)? \(@ %fms\)": Key.PAUSE,
        rb"-+ Totals -+": Key.TOTALS,
        rb"Total Time: %fms": Key.TOTAL_TIME,
        rb"(?:Zones Collected|MinorGCs since last GC|Trigger(?!: n/a)|Page Faults):.*": Key.DAMAGED_FIGURE,
        rb"(?:Store Buffer Overflows:|MMU |Chunk Delta).*": Key.DAMAGED_FIGURE,
        rb"OOM during GC statistics.*": Key.OUT_OF_MEMORY,
    }.items()
]
_PHASE = pattern(rb"(?!Max Pause)([A-Za-z][^:\x00]*): %fms\s*")
_PHASE_INDENT = 6
_DEEPEST_INDENT = 40
_ROUNDING = 1e-6  # of each time, in seconds
_CUT_IN_TOTALS = "The file ends inside the totals of a collection. Its figures are whole, but later ones are missing."


def classify_detailed_line(template: bytes) -> tuple[DetailedLine, int] | None:
    """Return the kind of a line of this format, and where it starts. Any other indented `Name: 1.5ms` is a phase."""
    if heading := _HEADING.search(template):  # On standard output it may follow the program's text.
        return DetailedLine(Key.HEADING), heading.start()
    text = template.lstrip()
    for regex, key in _KEYS:
        if match := regex.fullmatch(text):
            return DetailedLine(key, decode(b"".join(match.groups(b"")))), 0
    indent = len(template.removesuffix(text).expandtabs())
    if not (text and 0 < indent <= _DEEPEST_INDENT):
        return None
    if phase := _PHASE.fullmatch(text):
        return DetailedLine(Key.PHASE, decode(b" ".join(phase[1].split())).replace("/", " or "), indent), 0
    return (DetailedLine(Key.DAMAGED_PHASE, "", indent), 0) if indent >= _PHASE_INDENT else None


class DetailedSlices:
    """The slices of a log, as columns in the order of the file. Times are in seconds."""

    def __init__(self, lines: Lines[DetailedLine], recording: Recording) -> None:
        self.lines = lines
        self.key = key = lines.each(lambda kind: kind.key, np.uint8)  # of each line
        # A block whose heading is damaged must not pass for more slices of the one before.
        starts_block = (key == Key.HEADING) | ((key == Key.INVOCATION) & (previous(key, 0) != Key.HEADING))
        self._block_of_line = np.cumsum(starts_block, dtype=np.int32)
        self._block_count = int(starts_block.sum()) + 1
        self._section_start = latest(starts_block | (key == Key.SLICE) | (key == Key.TOTALS) | (key == Key.TOTAL_TIME))

        pauses = np.flatnonzero(key == Key.PAUSE)
        has_heading = ~np.isnan(self._by_block(Key.HEADING))[self._block_of_line[pauses]]
        self.pause_row = pauses = pauses[has_heading]  # in `lines`
        self.block = self._block_of_line[pauses]
        self.is_first_slice = changes(self.block)
        self.is_last_slice = np.roll(self.is_first_slice, -1)
        self.duration = lines.number(pauses) * MILLISECOND
        self.start = self.of_block(Key.HEADING) + lines.number(pauses, lines.value_count[pauses] - 1) * MILLISECOND
        has_budget = lines.mask(lambda kind: kind.text == "ms")[pauses]
        self.budget = np.where(has_budget, lines.number(pauses, 1) * MILLISECOND, np.nan)
        self.heap_before = np.where(self.is_first_slice, self.of_block(Key.HEAP_SIZE) * MIB, np.nan)

        reason_ids = lines.each(lambda kind: string_id(recording, kind.text if kind.key == Key.REASON else None), float)
        reason_row = self._row_in_slice(Key.REASON)
        self.reason = pick(reason_ids, reason_row)
        self.ends_runtime = pick(lines.mask(lambda kind: kind.text in LAST_REASONS), reason_row, False)
        shutdown = lines.mask(lambda kind: kind.key in (Key.REASON, Key.INVOCATION) and is_shutdown(kind.text.upper()))
        self.shutdown = any_by_group(self._block_of_line, shutdown, self._block_count)[self.block]
        self.aborted = self._row_in_slice(Key.RESET) >= 0
        self.has_totals = ~np.isnan(self.of_block(Key.TOTAL_TIME))
        if len(lines):
            self._report_damage(recording)

    def __len__(self) -> int:
        return len(self.pause_row)

    def of_block(self, key: Key, position: int = 0) -> Array:
        """Return for each slice a number from its block's line with this key; NaN if there is none."""
        return self._by_block(key, position).take(self.block)

    def of_slice(self, key: Key, position: int = 0) -> Array:
        """Return for each slice a number from its own line with this key; NaN if there is none."""
        row = self._row_in_slice(key)
        return scatter(len(self), row >= 0, self.lines.number(row[row >= 0], position))

    def chunk_change(self) -> Array:
        """Return for each slice the net change in chunks over its collection. A sign is text, not part of a number."""
        is_negative = any_by_group(self._block_of_line, self.lines.mask(lambda kind: kind.text == "-"))
        return np.where(is_negative[self.block], -self.of_block(Key.CHUNKS), self.of_block(Key.CHUNKS))

    def phase_rows(self) -> tuple[Array, Array]:
        """Return the rows of the phases under a Pause line, and the slice of each. The Totals only repeat them."""
        is_phase = (self.key == Key.PHASE) | (self.key == Key.DAMAGED_PHASE)
        rows, slice_of_row = np.flatnonzero(is_phase), scatter(len(self.key), self.pause_row, np.arange(len(self)), -1)
        owner = pick(slice_of_row, latest(~is_phase)[rows], -1)
        return rows[owner >= 0], owner[owner >= 0]

    def _by_block(self, key: Key, position: int = 0) -> Array:
        rows = np.flatnonzero(self.key == int(key))
        return scatter(self._block_count, self._block_of_line[rows], self.lines.number(rows, position))

    def _row_in_slice(self, key: Key) -> Array:
        """Return the row with this key between each slice's heading and its Pause line; -1 if there is none."""
        rows = np.flatnonzero(self.key == int(key))
        last_before = pick(rows, np.searchsorted(rows, self.pause_row) - 1, -1)
        slice_start = np.maximum(self._section_start[self.pause_row], previous(self.pause_row, -1))
        return np.where(last_before > slice_start, last_before, -1)

    def _report_damage(self, recording: Recording) -> None:
        line, blocks, size = self.lines.line, self._block_of_line, self._block_count
        block_line = line.take(np.searchsorted(blocks, np.arange(size)), mode="clip")
        headed, total = ~np.isnan(self._by_block(Key.HEADING)), self._by_block(Key.TOTAL_TIME) * MILLISECOND
        headless = ~headed & any_by_group(blocks, self.key == Key.PAUSE, size)
        recording.problem_at("A collection lacks its heading, and so its time; it is left out.", block_line[headless])
        unfinished = headed & np.isnan(total)
        message = "The file ends inside a collection; its last slices and phases are missing."
        recording.problem_at(message, block_line[-1:][unfinished[-1:]], unfinished=True)
        in_totals = self.key[-1] == Key.TOTAL_TIME or (self.key[-1] == Key.DAMAGED_PHASE and self.lines.ends_open)
        if in_totals and self.lines.open_line and not unfinished[-1]:
            recording.problem(_CUT_IN_TOTALS, self.lines.open_line, unfinished=True)
        message = "A collection lacks its totals, so slices of it may be missing."
        recording.problem_at(message, block_line[:-1][unfinished[:-1]])

        gap = abs(total - np.bincount(self.block, self.duration, size))
        differs = headed & (gap > _ROUNDING * (np.bincount(self.block, minlength=size) + 1))
        message = "The slices of a collection do not add up to its Total Time, so one is missing or wrong."
        recording.problem_at(message, block_line[differs])
        lacking = self.block[self.has_totals & (np.isnan(self.reason) | np.isnan(self.of_block(Key.HEAP_SIZE)))]
        recording.problem_at("A collection lacks its heap size or a reason.", block_line[np.unique(lacking)])

        phases, _ = self.phase_rows()
        damaged = phases[(self.key[phases] == Key.DAMAGED_PHASE) & (line[phases] != self.lines.open_line)]
        message = "A phase is damaged; it and its parts are missing, but the pause is right."
        recording.problem_at(message, line[damaged], harmless=True)
        damaged = np.flatnonzero((self.key == Key.DAMAGED_FIGURE) & (line != self.lines.open_line))
        message = "A line is damaged; its counter is missing, but the pauses are right."
        recording.problem_at(message, line[damaged], harmless=True)
        message = "The engine ran out of memory for its statistics; a collection is missing."
        recording.problem_at(message, line[self.key == Key.OUT_OF_MEMORY])
