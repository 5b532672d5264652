"""The slices in the detailed text: one block for each major collection."""

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.spidermonkey.block_grammar import BlockLine, Key
from viewer.data.importers.spidermonkey.terms import LAST_REASONS, MIB, MILLISECOND, is_shutdown, word_id
from viewer.data.model.recording import Recording
from viewer.data.reading.columns import any_in, changes, latest, pick, placed, previous
from viewer.data.reading.shapes import Lines

_ROUNDING = 1e-6  # of each time, in seconds


class Blocks:
    """Public columns have one entry for each slice, in the order of the file. Times are in seconds."""

    def __init__(self, lines: Lines[BlockLine], recording: Recording) -> None:
        self.lines = lines
        self.key = key = lines.each(lambda line: line.key, np.uint8)  # of each line
        # A block whose heading is damaged must not pass for more slices of the one before.
        opens = (key == Key.HEADING) | ((key == Key.INVOCATION) & (previous(key, 0) != Key.HEADING))
        self._block_of_line = np.cumsum(opens, dtype=np.int32)
        self._block_count = int(opens.sum()) + 1
        self._section = latest(opens | (key == Key.SLICE) | (key == Key.TOTALS) | (key == Key.TOTAL_TIME))

        pauses = np.flatnonzero(key == Key.PAUSE)
        timed = ~np.isnan(self._by_block(Key.HEADING))[self._block_of_line[pauses]]
        self.pauses = pauses = pauses[timed]  # the line of each slice
        self.block = self._block_of_line[pauses]
        self.opens = changes(self.block)
        self.closes = np.roll(self.opens, -1)
        self.duration = lines.number(pauses) * MILLISECOND
        self.start = self.of_block(Key.HEADING) + lines.number(pauses, lines.count[pauses] - 1) * MILLISECOND
        self.budget = np.where(self._text_is("ms")[pauses], lines.number(pauses, 1) * MILLISECOND, np.nan)
        self.before = np.where(self.opens, self.of_block(Key.HEAP_SIZE) * MIB, np.nan)

        reasons = self._in_slice(Key.REASON)
        self.reason = pick(
            lines.each(lambda m: word_id(recording, m.text if m.key == Key.REASON else None), float), reasons
        )
        self.last_of_runtime = pick(lines.each(lambda line: line.text in LAST_REASONS, bool), reasons, False)
        ending = lines.each(
            lambda line: line.key in (Key.REASON, Key.INVOCATION) and is_shutdown(line.text.upper()), bool
        )
        self.shutdown = any_in(self._block_of_line, ending, self._block_count)[self.block]
        self.aborted = self._in_slice(Key.RESET) >= 0
        self.finished = ~np.isnan(self.of_block(Key.TOTAL_TIME))
        self._check(recording)

    def __len__(self) -> int:
        return len(self.pauses)

    def of_block(self, key: Key, position: int = 0) -> Array:
        """A number from the line with this key in each slice's block."""
        numbers: Array = self._by_block(key, position)[self.block]
        return numbers

    def of_slice(self, key: Key, position: int = 0) -> Array:
        found = self._in_slice(key)
        return placed(len(self), found >= 0, self.lines.number(found[found >= 0], position))

    def chunk_change(self) -> Array:
        rows = np.flatnonzero(self.key == Key.CHUNKS)
        sign = placed(self._block_count, self._block_of_line[rows], np.where(self._text_is("-")[rows], -1, 1))
        change: Array = sign[self.block] * self.of_block(Key.CHUNKS)
        return change

    def phase_lines(self) -> tuple[Array, Array]:
        """The lines that follow a slice's Pause line, and that slice. The Totals only repeat them."""
        is_phase = (self.key == Key.PHASE) | (self.key == Key.DAMAGED_PHASE)
        rows = np.flatnonzero(is_phase)
        owner = pick(placed(len(self.key), self.pauses, np.arange(len(self)), -1), latest(~is_phase)[rows], -1)
        return rows[owner >= 0], owner[owner >= 0]

    def _text_is(self, text: str) -> Array:
        return self.lines.each(lambda line: line.text == text, bool)

    def _by_block(self, key: Key, position: int = 0) -> Array:
        rows = np.flatnonzero(self.key == int(key))
        return placed(self._block_count, self._block_of_line[rows], self.lines.number(rows, position))

    def _in_slice(self, key: Key) -> Array:
        """The line with this key between each slice's heading and its Pause line; -1 if there is none."""
        rows = np.flatnonzero(self.key == int(key))
        found = pick(rows, np.searchsorted(rows, self.pauses) - 1, -1)
        return np.where(found > np.maximum(self._section[self.pauses], previous(self.pauses, -1)), found, -1)

    def _check(self, recording: Recording) -> None:
        if not len(self.key):
            return
        line, blocks, size = self.lines.line, self._block_of_line, self._block_count
        first_line = line[np.minimum(np.searchsorted(blocks, np.arange(size)), len(line) - 1)]
        headed, total = ~np.isnan(self._by_block(Key.HEADING)), self._by_block(Key.TOTAL_TIME) * MILLISECOND
        headless = ~headed & any_in(blocks, self.key == Key.PAUSE, size)
        recording.problem_at("A collection lacks its heading, and so its time; it is left out.", first_line[headless])
        unfinished = headed & np.isnan(total)
        message = "The file ends inside a collection; its last slices and phases are missing."
        recording.problem_at(message, first_line[-1:][unfinished[-1:]], unfinished=True)
        in_totals = self.key[-1] == Key.TOTAL_TIME or (self.key[-1] == Key.DAMAGED_PHASE and self.lines.ends_open)
        if in_totals and self.lines.open_line and not unfinished[-1]:
            message = (
                "The file ends inside the totals of a collection. Its figures are whole, but later ones are missing."
            )
            recording.problem(message, self.lines.open_line, unfinished=True)
        message = "A collection lacks its totals, so slices of it may be missing."
        recording.problem_at(message, first_line[:-1][unfinished[:-1]])
        gap = abs(total - np.bincount(self.block, self.duration, size))
        differs = headed & (gap > _ROUNDING * (np.bincount(self.block, minlength=size) + 1))
        message = "The slices of a collection do not add up to its Total Time, so one is missing or wrong."
        recording.problem_at(message, first_line[differs])
        lacking = self.finished & (np.isnan(self.reason) | np.isnan(self.of_block(Key.HEAP_SIZE)))
        recording.problem_at(
            "A collection lacks its heap size or a reason.", first_line[np.unique(self.block[lacking])]
        )
        rows, _ = self.phase_lines()
        damaged = rows[(self.key[rows] == Key.DAMAGED_PHASE) & (line[rows] != self.lines.open_line)]
        recording.problem_at("A phase is damaged; it and its parts are missing, but the pause is right.", line[damaged])
        damaged = np.flatnonzero((self.key == Key.DAMAGED_FIGURE) & (line != self.lines.open_line))
        recording.problem_at("A line is damaged; its counter is missing, but the pauses are right.", line[damaged])
        message = "The engine ran out of memory for its statistics; a collection is missing."
        recording.problem_at(message, line[self.key == Key.OUT_OF_MEMORY])
