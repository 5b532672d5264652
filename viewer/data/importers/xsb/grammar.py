"""The lines of an XSB log."""

from enum import IntEnum, auto

import numpy as np

from viewer.data.model.recording import Recording
from viewer.data.reading.shapes import Lines, pattern, scan
from viewer.data.reading.source import Source

PREFIX = b"{GC}"
#: The ten lines of a census, in order. None marks the one that counts no cells of the heap.
CENSUS = {
    b"variables": "variable",
    b"reference cells": "reference",
    b"references from the local stack": None,
    b"atom cells": "atom",
    b"integer cells": "integer",
    b"float cells": "float",
    b"list cells": "list",
    b"structure cells": "structure",
    b"functor cells": "functor",
    b"attributed variable cells": "attributed variable",
}
AREAS = (
    "permanent space",
    "glob/loc space",
    "trail/cp space",
    "SLG unific. space",
    "SLG completion",
    "SLG table space",
)


class Line(IntEnum):
    DAMAGED = 0
    PRIOR = auto()
    TRAVERSED = auto()
    START = auto()
    OLD_START = auto()  # with an arity, as before October 2012
    MARK = auto()
    QUIT = auto()
    INDIRECTION = auto()
    SLIDE_END = auto()
    COPY_END = auto()
    POST = auto()
    CHAIN = auto()
    CHOICE_POINTS = auto()
    LOCAL_STACK = auto()
    CHOICE_STACK = auto()
    TRAIL_STACK = auto()
    CURRENT = auto()
    DEEP = auto()
    TOTAL = auto()
    STATISTICS = auto()
    OLD_STATISTICS = auto()  # in "millisecs", as before December 2005
    TIME = auto()
    EXIT = auto()
    TAG = 100  # and one more for each further line of CENSUS
    AREA = 200  # and so for AREAS


_END = rb"Heap gc end - mark time = %f; WHAT = %f; total = %f(?:;.*)?"
_SHARE = rb": %d / %d = %d / %d"
_PREFIXED = {
    rb"Prior to GC:": Line.PRIOR,
    rb"%d heap cells traversed\.": Line.TRAVERSED,
    rb"Heap gc - used = %d - left = %d - #gc = %d(?: - .*)?": Line.START,
    rb"Heap gc - arity = %d - used = %d - left = %d - #gc = %d(?: - .*)?": Line.OLD_START,
    rb"Heap gc - marking finished - #marked = %d - (?:.* - )?start compact(?: - .*)?": Line.MARK,
    rb"Heap gc - marked too much - quitting gc": Line.QUIT,
    rb"(?:Using|Giving up) Fast-Slide scheme\.": Line.INDIRECTION,
    _END.replace(b"WHAT", b"slide time"): Line.SLIDE_END,
    _END.replace(b"WHAT", b"copy_time"): Line.COPY_END,
    rb"Heap Garbage Collection #%d": Line.POST,
    rb"chain\[%d\]=%d": Line.CHAIN,
    rb"Active Choice-points: %d": Line.CHOICE_POINTS,
    rb"Local stack size: %d": Line.LOCAL_STACK,
    rb"CP stack size: %d": Line.CHOICE_STACK,
    rb"Trail stack size: %d": Line.TRAIL_STACK,
    rb"Cells marked on current generation" + _SHARE: Line.CURRENT,
    rb"Cells marked on deep generations" + _SHARE: Line.DEEP,
    rb"Total cells marked" + _SHARE: Line.TOTAL,
    **{rb"%d " + label + rb"\.": Line.TAG + position for position, label in enumerate(CENSUS)},
    # Headings, dead counters, and a time that is junk in every version.
    rb"Cells visited:|Reference Chains:|Frozen Choice-points: %d|Sorting took %f ms\.": None,
    rb"(?:Heap|Local) early reset reclaimed %d cells\.": None,
}
_COLLECTED = rb"%d heap (?:\(\s*%d string\) )?garbage collections by \w+: collected %d cells in %f "
_PLAIN = {
    _COLLECTED + b"secs": Line.STATISTICS,
    _COLLECTED + b"millisecs": Line.OLD_STATISTICS,
    rb"Time: %f sec\. cputime, %f sec\. elapsetime": Line.TIME,
    rb"End XSB \(cputime": Line.EXIT,
    **{area.encode() + rb":? %d bytes: %d in use, %d free": Line.AREA + i for i, area in enumerate(AREAS)},
}
_PREFIXED_PATTERNS = [(pattern(rb"\s*(?:" + text + rb")\s*"), kind) for text, kind in _PREFIXED.items()]
_PLAIN_PATTERNS = [(pattern(text), kind) for text, kind in _PLAIN.items()]
_ANY_PLAIN = pattern(rb"heap|bytes:|cputime")
_TIME_PLACES = 6


def read_lines(source: Source, recording: Recording) -> Lines[int]:
    """The sound lines of a log, each with its `Line` as meaning."""
    lines = scan(source, _explain)
    damaged = lines.each(int) == Line.DAMAGED
    if lines.ends_open and not _is_whole(lines):
        recording.problem("The file ends inside a line, which is left out.", lines.open_line, unfinished=True)
        lines, damaged = lines.only(np.arange(len(lines) - 1)), damaged[:-1]
    recording.problem_at("A {GC} line is damaged or unknown; its figures are missing.", lines.line[damaged])
    return lines.only(~damaged) if damaged.any() else lines


def _explain(shape: bytes) -> tuple[int, int] | None:
    # Old versions print after unfinished text, so the prefix may stand anywhere.
    at = shape.rfind(PREFIX)
    if at >= 0:
        for printed, kind in _PREFIXED_PATTERNS:
            if printed.fullmatch(shape, at + len(PREFIX)):
                return None if kind is None else (kind, at)
    if _ANY_PLAIN.search(shape):
        for printed, kind in _PLAIN_PATTERNS:
            if found := printed.search(shape):
                return kind, found.start()
    if at >= 0 or (shape and PREFIX.startswith(shape) and shape != b"{"):
        return Line.DAMAGED, len(shape)
    return None


def _is_whole(lines: Lines[int]) -> bool:
    """Whether the last line cannot have gone on."""
    kind, last = lines.meanings[lines.meaning[-1]], lines.first[-1] + lines.count[-1] - 1
    if kind in (Line.SLIDE_END, Line.COPY_END):
        return bool(lines.places[last] == _TIME_PLACES)
    if kind in (Line.CURRENT, Line.DEEP, Line.TOTAL):
        return bool(lines.values[last] == 100)
    return kind != Line.DAMAGED and not lines.open_shape.endswith(b"\0")
