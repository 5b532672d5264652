"""Find where a record ends. It is a bracket with others inside, and may run over many lines."""

import re
from typing import NamedTuple

#: Any flag's output may be glued to the opening, as in `[GCAdaptiveSizePolicy`.
RECORD_START = re.compile(rb"\[(?:(?:Full GC|GC)(?! concurrent| Worker| ref-proc)|Pause (?=[A-Z]))")

#: The address ranges of a heap summary and the array types of a class histogram open brackets that never close. A
#: region's addresses do close theirs, and are matched whole. This fits a record's text and its template alike.
_BRACKET = re.compile(
    rb"\]|\[(?:0|\0\d++)x[\0\dA-Fa-fx,. ]{1,200}+\]|\[(?!(?:0|\0\d++)x|\[{0,9}(?:[BCDFIJSZ]\s|L[^\s;]{1,300};))"
)
_DEEPEST = 8


class Bracket(NamedTuple):
    """What stands between a bracket and its match."""

    text: bytes  # without the brackets inside it
    inner: list["Bracket"]


def match_brackets(text: bytes, start: int, limit: int) -> tuple[Bracket | None, int]:
    """Return the record at `start` and where it ends; or None, and where to look for the next, if it never closes."""
    open_brackets: list[tuple[list[bytes], list[Bracket]]] = []
    position, has_scavenge = start, False
    for bracket in _BRACKET.finditer(text, start, limit):
        if len(bracket[0]) > 1:
            continue
        if open_brackets:
            open_brackets[-1][0].append(text[position : bracket.start()])
        position = bracket.end()
        if bracket[0] == b"]":
            pieces, inner = open_brackets.pop()
            closed = Bracket(b" ".join(pieces), inner)
            if not open_brackets:
                return closed, position
            open_brackets[-1][1].append(closed)
            continue
        if open_brackets and RECORD_START.match(text, bracket.start()):
            # Only CMS's remark holds another collection, with -XX:+CMSScavengeBeforeRemark.
            if has_scavenge or not re.search(rb"YG occupancy|CMS Final Remark", text[start:position]):
                return None, bracket.start()
            has_scavenge = True
        if len(open_brackets) >= _DEEPEST:
            return None, position
        open_brackets.append(([], []))
    return None, limit
