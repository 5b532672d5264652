"""The tables of a report_stats block: cells and words, by procedure and by type."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from viewer.data.importers.mercury.stats_blocks import Block
from viewer.data.reading.text import number

_COUNT = rb"(\d{1,16}+(?:[.,]\d{1,9}+)?(?:e\+0?[01]\d)?)"
_SHARE = _COUNT + rb"/[ \t]*+[\d.,]{1,9}+%[ \t]*+"
_ROW = re.compile(rb"\n[ \t]*+" + _SHARE * 2 + rb"(\S.*)")
_OVERALL = re.compile(rb"\s*(?:\+\s*%b\s+)?%b\s+cells,\s*(?:\+\s*%b\s+)?%b\s+words" % ((_COUNT,) * 4))
_ROWS_OF_A_PERIOD = 10


class Table(NamedTuple):
    names: Sequence[bytes]
    cells: list[float]
    words: list[float]


class Overall(NamedTuple):
    cells: float
    words: float


def is_full_report(block: Block) -> bool:
    if block.closed and block.overall is not None:
        return not block.overall.lstrip().startswith(b"+")
    return any(b"Procedure label" in piece for pieces in block.tables.values() for piece in pieces)


def overall_of(block: Block) -> Overall | None:
    """The allocation of a block's period, or of the run so far in a full report."""
    found = _OVERALL.match(block.overall or b"")
    return Overall(number(found[1] or found[2]), number(found[3] or found[4])) if found else None


def table_of(block: Block, heading: bytes) -> Table:
    rows = _ROW.findall(b"".join(block.tables.get(heading, ())))
    if not rows:
        return Table((), [], [])
    cells, words, names = zip(*rows, strict=True)
    table = Table(names, _numbers(cells), _numbers(words))
    if b"type" in block.tables:
        return table
    # If the second heading is lost, its rows begin where the words rise again.
    end = next((row for row in range(1, len(rows)) if table.words[row] > table.words[row - 1]), len(rows))
    return Table(names[:end], table.cells[:end], table.words[:end])


def adds_up(table: Table, overall: Overall, *, full: bool) -> bool:
    """A period lists its ten largest rows, so only a shorter table must reach the total."""
    cells, words = sum(table.cells) - overall.cells, sum(table.words) - overall.words
    if full or len(table.names) < _ROWS_OF_A_PERIOD:
        cells, words = abs(cells), abs(words)
    return cells <= _rounding(overall.cells) and words <= _rounding(overall.words)


def _rounding(total: float) -> float:
    """Counts have eight significant digits, in the rows and in their total."""
    return 0 if total < 1e8 else total * 1e-7


def _numbers(texts: Sequence[bytes]) -> list[float]:
    try:
        return list(map(float, texts))
    except ValueError:
        return list(map(number, texts))
