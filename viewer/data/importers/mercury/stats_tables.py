"""The tables of report_stats blocks: cells and words, by procedure and by type. Many blocks are read at once."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.mercury.stats_blocks import StatsBlock
from viewer.data.reading.text import number

_COUNT = rb"(\d{1,16}+(?:[.,]\d{1,9}+|)(?:e\+0?[01]\d|))"
_SHARE = _COUNT + rb"/[ \t]*+[\d.,]{1,9}+%[ \t]*+"
_ROW = re.compile(rb"\n[ \t]*+" + _SHARE * 2 + rb"(\S.*)")
_OVERALL = re.compile(rb"\s*(?:\+\s*%b\s+)?%b\s+cells,\s*(?:\+\s*%b\s+)?%b\s+words" % ((_COUNT,) * 4))
# Splitting a table at `_ROW` gives four parts for each row: the text before it, and then its groups.
_PARTS_OF_A_ROW = 4
_CELLS, _WORDS, _NAMES = (slice(group, None, _PARTS_OF_A_ROW) for group in (1, 2, 3))
_ROWS_OF_A_PERIOD = 10


class Overall(NamedTuple):
    """For each block, the allocation of its period, or of the run so far in a full report. NaN if it has none."""

    cells: Array
    words: Array


class StatsTable(NamedTuple):
    """The rows of one kind of table, from all the blocks of a log."""

    block: Array  # the index of each row's block
    names: list[bytes]
    cells: Array
    words: Array

    def disagrees(self, overall: Overall, *, full: bool) -> Array:
        """For each block, whether its rows miss its total. A period lists ten rows at most, which may fall short."""
        blocks = len(overall.words)
        complete = full | (np.bincount(self.block, minlength=blocks) < _ROWS_OF_A_PERIOD)
        wrong = np.zeros(blocks, bool)
        for rows, total in zip((self.cells, self.words), overall, strict=True):
            excess = np.bincount(self.block, rows, blocks) - total
            rounding = np.where(total < 1e8, 0, total * 1e-7)  # counts have eight significant digits
            wrong |= np.where(complete, np.abs(excess), excess) > rounding
        return wrong


def numbers(texts: Sequence[bytes]) -> Array:
    """Parse numbers that have a decimal point or comma."""
    try:
        return np.fromiter(map(float, texts), float, len(texts))
    except ValueError:
        return np.fromiter(map(number, texts), float, len(texts))


def overall_of(blocks: Sequence[StatsBlock]) -> Overall:
    matches = [block.overall and _OVERALL.match(block.overall) for block in blocks]
    cells = numbers([match[1] or match[2] if match else b"nan" for match in matches])
    words = numbers([match[3] or match[4] if match else b"nan" for match in matches])
    return Overall(cells, words)


def table_of(blocks: Sequence[StatsBlock], heading: bytes) -> StatsTable:
    parts: list[bytes] = []
    lengths = []
    for block in blocks:
        fields = _ROW.split(b"".join(block.tables[heading])) if heading in block.tables else []
        del fields[-1:]
        if fields and b"type" not in block.tables:
            fields = fields[: _PARTS_OF_A_ROW * _rows_before_types(numbers(fields[_WORDS]))]
        parts += fields
        lengths.append(len(fields) // _PARTS_OF_A_ROW)
    block_of_row = np.repeat(np.arange(len(blocks)), lengths)
    return StatsTable(block_of_row, parts[_NAMES], numbers(parts[_CELLS]), numbers(parts[_WORDS]))


def _rows_before_types(words: Array) -> int:
    """Count the procedures' rows where the types' heading is lost: the types begin where the words rise again."""
    return int(np.argmax(np.diff(words, append=np.inf) > 0)) + 1
