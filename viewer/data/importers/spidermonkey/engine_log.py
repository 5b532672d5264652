"""Today's text logs: profile rows and the detailed text. One stream may hold both, so they share a reader."""

import re
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from viewer.data.errors import Unreadable
from viewer.data.importers.spidermonkey.block_grammar import BlockLine, explain_block_line
from viewer.data.importers.spidermonkey.blocks import Blocks
from viewer.data.importers.spidermonkey.pairing import Log
from viewer.data.importers.spidermonkey.row_grammar import RowLine, explain_row_line
from viewer.data.importers.spidermonkey.rows import Rows
from viewer.data.importers.spidermonkey.runtime import SPIDERMONKEY
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.reading.shapes import Lines, scan
from viewer.data.reading.source import Source

T = TypeVar("T", RowLine, BlockLine)

_ROWS_SIGN = re.compile(rb"M(?:aj|in)orGC:[^\n]{0,200}?(?:\d -> \d|\d%|States|PRate)")
_BLOCK_SIGN = re.compile(rb"GC\(T\+[\d.,]{1,20}s\)[ \t]+=|---- Slice \d{1,9} ----")
_COMPACT_SIGN = re.compile(rb"GC\(T\+[\d.,]{1,20}s\) (?:Total|Max Pause|Reason)")
_ROWS_CLOCK = re.compile(rb"orGC:[ \w]{1,40}? (\d{1,9}[.,]\d{6}) ")
_BLOCK_CLOCK = re.compile(rb"GC\(T\+([\d.,]{1,20})s\)")


def read(source: Source, recording: Recording) -> None:
    lines: Lines[RowLine | BlockLine] = scan(source, _explain)
    rows, blocks = Rows(_only(lines, RowLine), recording), Blocks(_only(lines, BlockLine), recording)
    fragment = b"" if lines.ends_open else lines.open_shape
    if fragment and any(start.startswith(fragment[: len(start)]) for start in (b"MajorGC", b"MinorGC", b"GC(T+")):
        recording.problem("The file ends inside a line, which is left out.", lines.open_line, unfinished=True)
    has_rows = bool(len(rows) or (len(rows.totals) and not len(blocks)))
    if not (has_rows or len(blocks)):
        raise Unreadable("this SpiderMonkey log holds no whole pause: it is cut off, or a threshold hid them all.")
    for found, present in ((ROWS_FORMAT, has_rows), (DETAILED_FORMAT, len(blocks))):
        if present:
            recording.add_source(found.name)
    recording.evidence = Log(rows if has_rows else None, blocks if len(blocks) else None)


def _explain(shape: bytes) -> tuple[RowLine | BlockLine, int] | None:
    return explain_row_line(shape) or explain_block_line(shape)


def _only(lines: Lines[Any], kind: type[T]) -> Lines[T]:
    wanted = np.array([isinstance(meaning, kind) for meaning in lines.meanings], bool)
    if wanted.all():
        return lines
    kept = lines.only(wanted[lines.meaning])
    meanings = [meaning for meaning in lines.meanings if isinstance(meaning, kind)]
    return replace(kept, meanings=meanings, meaning=(np.cumsum(wanted, dtype=np.int32) - 1)[kept.meaning])


def _refuse_compact(_source: Source, _recording: Recording) -> None:
    raise Unreadable(
        "this is the compact GC text of Firefox 13 to about 31. It leaves out most slices, and is not supported. "
        "Record with a newer engine."
    )


ROWS_FORMAT = Format("spidermonkey-gc-profile", SPIDERMONKEY, _ROWS_SIGN.search, read, clock=_ROWS_CLOCK)
DETAILED_FORMAT = Format("spidermonkey-gctimer-detailed", SPIDERMONKEY, _BLOCK_SIGN.search, read, clock=_BLOCK_CLOCK)
COMPACT_FORMAT = Format("spidermonkey-gctimer-compact", SPIDERMONKEY, _COMPACT_SIGN.search, _refuse_compact)
