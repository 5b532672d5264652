"""Lines of a table, with the cells separated as the engine or any spreadsheet does it."""

import re
from typing import Literal, NamedTuple

from viewer.data.reading.shapes import NUMBER, Lines, pattern, scan
from viewer.data.reading.source import Source
from viewer.data.reading.text import decode

TIMER_HEADING, PILOT_HEADING = b"apptime", b"elapsed application time"

_CELL = re.compile(rb"""[^\s,;|"']+""")
_HEADER = re.compile(TIMER_HEADING + b"|" + PILOT_HEADING)
_TIGHT_COMMA = re.compile(rb""",["']?[a-z+-]""")
_QUOTED_DECIMAL = re.compile(rb'"( *\d{1,15}),(?=\d{1,15} *")')
_ROW = pattern(rb"""[\s"'|]*%f[\s"']*[,;|\t][\s"']*(?:%f|Glob|Comp)[\s"']*[,;|\t]""")
_TOTAL = re.compile(rb"->TOTAL")
_FEWEST_NUMBERS = 8


class Cells(NamedTuple):
    kind: Literal["timer header", "pilot header", "row", "total"]
    words: tuple[str | None, ...] = ()  # None for a number; for the headings of Test Pilot, the whole line


def read_cells(source: Source) -> Lines[Cells]:
    tight: bool | None = None  # until the first header

    def space_commas(data: bytes) -> bytes:
        """With no blank after a separating comma, `1,5` is two cells, and a decimal comma is in quotes."""
        nonlocal tight
        if tight is None and (header := _HEADER.search(data.lower())):
            tight = bool(_TIGHT_COMMA.search(header.string, max(header.start() - 2, 0), header.end() + 3))
        return _QUOTED_DECIMAL.sub(rb'"\1.', data).replace(b",", b", ") if tight else data

    return scan(source, _explain, space_commas)


def _explain(shape: bytes) -> tuple[Cells, int] | None:
    if header := _HEADER.search(shape.lower()):
        if header[0] == PILOT_HEADING:
            return Cells("pilot header", (decode(shape).lower(),)), 0
        # Text before AppTime is the program's, unless a spreadsheet has moved columns there.
        moved = shape[: header.start()].rstrip(b" \"'").endswith((b",", b";", b"\t"))
        names = [decode(name) for name in _CELL.findall(shape.replace(NUMBER, b"#"), 0 if moved else header.start())]
        return (Cells("timer header", tuple(names)), 0) if {"apptime", "total"} <= set(map(str.lower, names)) else None
    if total := _TOTAL.search(shape):
        return Cells("total"), total.end()
    if _ROW.match(shape) or shape.count(NUMBER) >= _FEWEST_NUMBERS:
        words = tuple(None if cell in (NUMBER, NUMBER + b".") else decode(cell) for cell in _CELL.findall(shape))
        return Cells("row", words), 0
    return None


def ends_in_fragment(lines: Lines[Cells]) -> bool:
    """Whether the file ends in what may be the first few bytes of a row or a header."""
    fragment = lines.open_shape.strip(b" \t\"',;-").lower()
    starts_row = fragment.startswith(NUMBER) or TIMER_HEADING.startswith(fragment[: len(TIMER_HEADING)])
    return bool(lines.open_line) and not lines.ends_open and starts_row
