"""What the tables of 2010 to 2012 share, the GC timer's and Test Pilot's: scanning cells, and writing collections.

Cells may be separated as the engine does it, or as a spreadsheet saves them: by commas, semicolons, bars or tabs.
"""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from viewer.data.arrays import Array
from viewer.data.model.recording import Recording
from viewer.data.model.store import MAJOR
from viewer.data.model.timeline import Timeline
from viewer.data.model.track import Track
from viewer.data.reading.marked_text import NUMBER
from viewer.data.reading.source import Source
from viewer.data.reading.templates import Lines, pattern, scan
from viewer.data.reading.text import decode
from viewer.data.units import MILLISECOND

_INSIDE_SWEEP = "FinObj FinStr FinDbl SwScripts FinScr SwShapes FinShp DisCod DisAnl XPCnct Destroy Destry"
PHASES = {name: name for name in ("Wait", "Mark", "Sweep", "End")}  # the path of each heading
PHASES |= {name: f"Sweep/{name}" for name in _INSIDE_SWEEP.split()}
TIMER_HEADING, PILOT_HEADING = b"apptime", b"elapsed application time"

_CELL = re.compile(rb"""[^\s,;|"']+""")
_HEADER = re.compile(TIMER_HEADING + b"|" + PILOT_HEADING)
_TIGHT_COMMA = re.compile(rb""",["']?[a-z+-]""")
_QUOTED_DECIMAL = re.compile(rb'"( *\d{1,15}),(?=\d{1,15} *")')
_ROW = pattern(rb"""[\s"'|]*%f[\s"']*[,;|\t][\s"']*(?:%f|Glob|Comp)[\s"']*[,;|\t]""")
_TOTAL = re.compile(rb"->TOTAL")
_FEWEST_NUMBERS = 8  # A line with so many is a row, though perhaps a damaged one.


class TableLine(NamedTuple):
    """A line kind: all that a line says apart from its numbers."""

    role: Literal["timer header", "pilot header", "row", "total"]
    texts: tuple[str | None, ...] = ()  # None for a number; for the headings of Test Pilot, the whole line


def read_cells(source: Source) -> Lines[TableLine]:
    """Return the headers, rows and TOTAL lines of a table."""
    tight: bool | None = None  # whether no blank follows a separating comma; None until the first header

    def space_commas(data: bytes) -> bytes:
        """Return the text with blanks after tight commas: there `1,5` is two cells, and a decimal is in quotes."""
        nonlocal tight
        if tight is None and (header := _HEADER.search(data.lower())):
            tight = bool(_TIGHT_COMMA.search(header.string, max(header.start() - 2, 0), header.end() + 3))
        return _QUOTED_DECIMAL.sub(rb'"\1.', data).replace(b",", b", ") if tight else data

    return scan(source, _classify, space_commas)


def _classify(template: bytes) -> tuple[TableLine, int] | None:
    if header := _HEADER.search(template.lower()):
        if header[0] == PILOT_HEADING:
            return TableLine("pilot header", (decode(template).lower(),)), 0
        # Text before AppTime is the program's, unless a spreadsheet has moved columns there.
        moved = template[: header.start()].rstrip(b" \"'").endswith((b",", b";", b"\t"))
        names = tuple(map(decode, _CELL.findall(template.replace(NUMBER, b"#"), 0 if moved else header.start())))
        return (TableLine("timer header", names), 0) if {"apptime", "total"} <= set(map(str.lower, names)) else None
    if total := _TOTAL.search(template):
        return TableLine("total"), total.end()
    if _ROW.match(template) or template.count(NUMBER) >= _FEWEST_NUMBERS:
        texts = tuple(None if cell in (NUMBER, NUMBER + b".") else decode(cell) for cell in _CELL.findall(template))
        return TableLine("row", texts), 0
    return None


def ends_in_fragment(lines: Lines[TableLine]) -> bool:
    """Return whether the file ends in what may be the first few bytes of a row or a header."""
    fragment = lines.open_template.strip(b" \t\"',;-").lower()
    starts_row = fragment.startswith(NUMBER) or TIMER_HEADING.startswith(fragment[: len(TIMER_HEADING)])
    return bool(lines.open_line) and not lines.ends_open and starts_row


def write_collections(
    recording: Recording, tracks: Sequence[Track], run: Array, columns: dict[str, Array], **pause_columns: Array | None
) -> Timeline:
    """Write a pause and its phases for each row. `columns` go by the timer's headings, in each track's own unit."""
    scale = np.array([MILLISECOND if track.pause_unit == "seconds" else 1.0 for track in tracks])[run]
    start = columns["AppTime"] * scale if "AppTime" in columns else np.arange(len(run))
    timeline = Timeline(recording, tracks, run, start)
    timeline.pauses(collection=timeline.number, duration=columns["Total"] * scale, kind=MAJOR, **pause_columns)
    if "XPCnct" in columns and "End" in columns:  # End is timed from before this last part of Sweep.
        columns = columns | {"End": columns["End"] - np.nan_to_num(columns["XPCnct"])}
    for name in filter(PHASES.__contains__, columns):
        timeline.phases(PHASES[name], columns[name] * scale)
    return timeline
