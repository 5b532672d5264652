"""Import today's two text logs, which one file may mix. They are parsed here, and written by the linker.

    MajorGC: 25591 0x563319  0.235135 ALLOC_TRIGGER  1 -> 3  5  21 ...     a profile row (JS_GC_PROFILE)
    GC(T+0.240s) ===========                                               detailed text (MOZ_GCTIMER)

The compact text of older engines, `GC(T+0.731s) Total Time: 39.2ms, ...`, is recognised only to be refused.
"""

import re
from dataclasses import replace
from itertools import compress
from typing import Any, TypeVar

import numpy as np

from viewer.data.errors import Unreadable
from viewer.data.importers.spidermonkey.detailed_text import DetailedLine, DetailedSlices, classify_detailed_line
from viewer.data.importers.spidermonkey.link import EngineLog
from viewer.data.importers.spidermonkey.profile_rows import ProfileRows, RowLine, classify_row_line
from viewer.data.importers.spidermonkey.runtime import SPIDERMONKEY
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.reading.source import Source
from viewer.data.reading.templates import Lines, scan

T = TypeVar("T", RowLine, DetailedLine)

_ROWS_SIGN = re.compile(rb"M(?:aj|in)orGC:[^\n]{0,200}?(?:\d -> \d|\d%|States|PRate)")
_TEXT_SIGN = re.compile(rb"GC\(T\+[\d.,]{1,20}s\)[ \t]+=|---- Slice \d{1,9} ----")
_COMPACT_SIGN = re.compile(rb"GC\(T\+[\d.,]{1,20}s\) (?:Total|Max Pause|Reason)")
_ROWS_CLOCK = re.compile(rb"orGC:[ \w]{1,40}? (\d{1,9}[.,]\d{6}) ")
_EVENT = re.compile(_ROWS_CLOCK.pattern + rb".*(?:->|%)|orGC: +\d+ 0x.* TOTALS: ")
_TEXT_CLOCK = re.compile(rb"GC\(T\+([\d.,]{1,20})s\)")
_LINE_START = re.compile(
    rb"M(?:aj|in)orGC:|GC\(T\+\d|Invocation Kind: |Zones Collected: |---- (?:Slice \d+|Totals) ----"
)
_SHORT_ADDRESS = re.compile(rb" 0x +(?=[0-9a-f])")


def _classify(template: bytes) -> tuple[Any, int] | None:
    return classify_row_line(template) or classify_detailed_line(template)


def _with_whole_addresses(text: bytes) -> bytes:
    """Return the text with zeros for the blanks that pad a short address, as in `0x    1809f460`."""
    return _SHORT_ADDRESS.sub(lambda padded: b" 0x".ljust(len(padded[0]), b"0"), text) if b"0x " in text else text


def read(source: Source, recording: Recording) -> None:
    lines: Lines[Any] = scan(source, _classify, _with_whole_addresses)
    rows, slices = ProfileRows(_only(lines, RowLine), recording), DetailedSlices(_only(lines, DetailedLine), recording)
    fragment = b"" if lines.ends_open else lines.open_template
    may_start_a_line = any(start.startswith(fragment[: len(start)]) for start in (b"MajorGC", b"MinorGC", b"GC(T+"))
    if fragment and may_start_a_line:
        recording.problem("The file ends inside a line, which is left out.", lines.open_line, unfinished=True)
    has_rows = bool(len(rows) or (len(rows.totals.lines) and not len(slices)))
    if not (has_rows or len(slices)):
        raise Unreadable("this SpiderMonkey log holds no whole pause: it is cut off, or a threshold hid them all.")
    for log_format, present in ((ROWS_FORMAT, has_rows), (DETAILED_FORMAT, len(slices))):
        if present:
            recording.add_source(log_format.name)
    recording.evidence = EngineLog(recording, rows if has_rows else None, slices if len(slices) else None)


def _only(lines: Lines[Any], kind_class: type[T]) -> Lines[T]:
    """Return the lines of one of the two formats."""
    wanted = np.array([isinstance(kind, kind_class) for kind in lines.kinds], bool)
    if wanted.all():
        return lines
    kept, new_index = lines.only(wanted[lines.kind_index]), np.cumsum(wanted, dtype=np.int32) - 1
    return replace(kept, kinds=list(compress(lines.kinds, wanted)), kind_index=new_index[kept.kind_index])


def _refuse_compact(_source: Source, _recording: Recording) -> None:
    raise Unreadable(
        "this is the compact GC text of Firefox 13 to about 31. It leaves out most slices, and is not supported. "
        "Record with a newer engine."
    )


ROWS_FORMAT = Format(
    "spidermonkey-gc-profile",
    SPIDERMONKEY,
    _ROWS_SIGN.search,
    read,
    clock=_ROWS_CLOCK,
    event=_EVENT,
    line_start=_LINE_START,
)
DETAILED_FORMAT = Format(
    "spidermonkey-gctimer-detailed", SPIDERMONKEY, _TEXT_SIGN.search, read, clock=_TEXT_CLOCK, line_start=_LINE_START
)
COMPACT_FORMAT = Format("spidermonkey-gctimer-compact", SPIDERMONKEY, _COMPACT_SIGN.search, _refuse_compact)
