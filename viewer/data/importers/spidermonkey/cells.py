"""Lines of a table, with the cells separated as the engine or any spreadsheet does it."""

import re
from typing import Literal, NamedTuple

from viewer.data.importers.xsb.shapes import NUMBER, Lines, pattern, scan
from viewer.data.reading.source import Source
from viewer.data.reading.text import decode

TIMER_HEADING, PILOT_HEADING = b"AppTime", b"Elapsed application time"

_CELL = re.compile(rb"""[^\s,;|"']+""")
_HEADER = re.compile(rb"(?:AppTime|Elapsed application time)(?=[\s,;|\"'])")
_TIGHT_HEADER = re.compile(rb"""(?:AppTime|Elapsed application time)["']?,["']?\w""")
_QUOTED_DECIMAL = re.compile(rb'"( *\d{1,15}),(?=\d{1,15} *")')
_ROW = pattern(rb"""[\s"'|]*%f[\s"']*[,;|\t][\s"']*(?:%f|Glob|Comp)[\s"']*[,;|\t]""")
_TOTAL = re.compile(rb"->TOTAL")
_FEWEST_NUMBERS = 8


class Cells(NamedTuple):
    kind: Literal["timer header", "pilot header", "row", "total"]
    words: tuple[str | None, ...] = ()  # None for a number


def read_cells(source: Source) -> Lines[Cells]:
    tight = False

    def space_commas(data: bytes) -> bytes:
        """With no blank after a separating comma, `1,5` is two cells, and a decimal comma is in quotes."""
        nonlocal tight
        tight = tight or bool(_TIGHT_HEADER.search(data))
        return _QUOTED_DECIMAL.sub(rb'"\1.', data).replace(b",", b", ") if tight else data

    return scan(source, _explain, space_commas)


def _explain(shape: bytes) -> tuple[Cells, int] | None:
    if header := _HEADER.search(shape):
        if header[0] == PILOT_HEADING:
            return Cells("pilot header"), 0
        names = _CELL.findall(shape.replace(NUMBER, b"#"), header.start())
        return (Cells("timer header", tuple(map(decode, names))), 0) if b"Total" in names else None
    if total := _TOTAL.search(shape):
        return Cells("total"), total.end()
    if _ROW.match(shape) or shape.count(NUMBER) >= _FEWEST_NUMBERS:
        words = tuple(None if cell in (NUMBER, NUMBER + b".") else decode(cell) for cell in _CELL.findall(shape))
        return Cells("row", words), 0
    return None


def ends_in_fragment(lines: Lines[Cells]) -> bool:
    """Whether the file ends in what may be the first few bytes of a row or a header."""
    fragment = lines.open_shape.strip(b" \t\"',;-")
    starts_row = fragment.startswith(NUMBER) or TIMER_HEADING.startswith(fragment[: len(TIMER_HEADING)])
    return bool(lines.open_line) and not lines.ends_open and starts_row
