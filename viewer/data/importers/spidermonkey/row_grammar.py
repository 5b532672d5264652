"""The lines that JS_GC_PROFILE and JS_GC_PROFILE_NURSERY print."""

import re
from typing import Literal, NamedTuple

from viewer.data.reading.shapes import NUMBER, pattern
from viewer.data.reading.text import decode


class Layout(NamedTuple):
    """The columns that follow a row's states and flags, or its promotion rate. A slice may have a budget between."""

    sizes: tuple[str, ...]
    times: tuple[str, ...]  # the first is the total


class RowLine(NamedTuple):
    kind: Literal["header", "row", "totals", "damaged"]
    major: bool = False
    layout: Layout | None = None  # of a header
    has_pid: bool = False
    runtime: bytes = b""
    timed: bool = False
    reason: str | None = None
    flags: str = ""
    front: int = 0  # how many numbers come before those of the layout


_PREFIX = re.compile(rb"M(?:aj|in)orGC(?::| TOTALS)")
_ID = rb"(?:(?P<pid> %d)? %d(?P<runtime>x[0-9a-fA-F]+))?"
_NUMBERS = rb"(?P<numbers>(?: %f)+)\s*"
_FRONT = rb"M\w+:" + _ID + rb"(?P<time> %f)? (?P<reason>[A-Za-z]\w*)"
_MAJOR_ROW = pattern(_FRONT + rb" %d -> %d(?P<flags>(?: [FSNR]+)*)" + _NUMBERS)
_MINOR_ROW = pattern(_FRONT + rb" %f%(?P<flags>)" + _NUMBERS)
_TOTALS = pattern(rb"M\w+:?" + _ID + rb" TOTALS: %d (?:slices|collections):" + _NUMBERS)
_HEADER = pattern(
    rb"M\w+: (?>[\w\s]*?(?:States(?: FSNR)?|PRate))((?: \w+)*?)(?: [bB]udget)? (?:total|Time)\b([\w\s]*+)"
)
_DAMAGED = RowLine("damaged")


def explain_row_line(shape: bytes) -> tuple[RowLine, int] | None:
    prefixes = list(_PREFIX.finditer(shape))
    if not prefixes:
        return None
    at, major = prefixes[-1].start(), prefixes[-1][0].startswith(b"Major")
    if header := _HEADER.fullmatch(shape, at):
        layout = Layout(tuple(decode(header[1]).split()), ("total", *decode(header[2]).split()))
        return RowLine("header", major, layout), at
    # Where two writers spliced their rows, even the second may end in the times of another.
    found = len(prefixes) == 1 and (
        (_MAJOR_ROW if major else _MINOR_ROW).fullmatch(shape, at) or _TOTALS.fullmatch(shape, at)
    )
    if not found:
        return _DAMAGED, len(shape)
    parts = found.groupdict(b"")
    return RowLine(
        "row" if "reason" in parts else "totals",
        major,
        has_pid=bool(parts["pid"]),
        runtime=parts["runtime"],
        timed=bool(parts.get("time")),
        reason=decode(parts.get("reason", b"")) or None,
        flags=decode(parts.get("flags", b"")),
        front=shape.count(NUMBER, at, found.start("numbers")),
    ), at
