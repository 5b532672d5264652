"""The GC timer's short form: total, mark and sweep, one line for each collection."""

import re

import numpy as np

from viewer.data.errors import Unreadable
from viewer.data.importers.spidermonkey.early_columns import looks_like_shutdown, write_collections
from viewer.data.importers.spidermonkey.runtime import SPIDERMONKEY
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.reading.columns import placed
from viewer.data.reading.shapes import NUMBER, pattern, scan
from viewer.data.reading.source import Source
from viewer.data.reading.text import number

_TIME = rb"(\d{1,9}[.,]\d{6})"
_SIGN = re.compile(rb"(?m)(?<![\d.,-])" + rb"[ \t]{1,16}".join([_TIME] * 3) + rb"[ \t]*$")
_QUICK_SIGN = re.compile(rb"[.,]\d{6}[ \t]")
_ROW = pattern(rb"%f %f %f\s*$")
_PLACES = 6
_ROUNDING = 1e-5
_NOTE = (
    "This form gives no unit and no clock. Times are taken as ms; engines before March 2011 print megacycles. "
    "From Firefox 13 on, a line covers all slices of a collection, and so is longer than any one pause."
)


def recognise(text: bytes) -> bool:
    """Any program may print three numbers, so most lines must have a total that holds the other two."""
    if not _QUICK_SIGN.search(text):
        return False
    rows = [[number(time) for time in row] for row in _SIGN.findall(text)[:100]]
    return 4 * sum(mark + sweep <= total + _ROUNDING for total, mark, sweep in rows) > 3 * len(rows)


def read(source: Source, recording: Recording) -> None:
    lines = scan(source, _explain)
    precise = np.append(0, np.cumsum(lines.places == _PLACES))
    times = precise[lines.first + lines.count] - precise[lines.first]
    rows = np.flatnonzero(lines.each(bool, bool) & (times == 3))
    rows = rows[lines.number(rows, 1) + lines.number(rows, 2) <= lines.number(rows) + _ROUNDING]
    if not len(rows):
        raise Unreadable("this GC timer output has no whole line.")
    lost = lines.line[placed(len(lines), rows, False, True) & (times > 0)]
    recording.problem_at("A line is damaged; its collection is missing.", lost[lost != lines.open_line])
    if NUMBER in lines.open_shape[-3:] and lines.line[rows[-1]] != lines.open_line:
        recording.problem("The file ends inside a line, which is left out.", lines.open_line, unfinished=True)
    columns = {name: lines.number(rows, position) for position, name in enumerate(("Total", "Mark", "Sweep"))}
    run = np.zeros(len(rows), np.int32)
    track = recording.track("run", "count", note=_NOTE)
    write_collections(recording, [track], run, columns, shutdown=looks_like_shutdown(run, columns))


def _explain(shape: bytes) -> tuple[bool, int] | None:
    """True for a line that ends in three numbers, False for what may be the remains of one."""
    if row := _ROW.search(shape):
        return True, row.start()
    return (False, 0) if shape.count(NUMBER + b".") >= 2 or shape.startswith(NUMBER + b". " + NUMBER) else None


FORMAT = Format("spidermonkey-gctimer-three-numbers", SPIDERMONKEY, recognise, read)
