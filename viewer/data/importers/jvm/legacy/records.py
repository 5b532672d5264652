"""Take one pause's record apart. It is a bracket with others inside, and may run over many lines.

[GC (Allocation Failure) 0.420: [ParNew (promotion failed): 7423K->7422K(7424K), 0.0081082 secs]0.428: [CMS:
  15894K->16383K(16384K), 0.0191753 secs] 21718K->16709K(23808K), [Metaspace: 2744K->2744K(1056768K)], 0.0273612 secs]
"""

import math
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from viewer.data.importers.jvm import counters
from viewer.data.importers.jvm.counters import Pool
from viewer.data.model.store import MAJOR, MINOR, SLICE, CounterKind
from viewer.data.reading.text import decode, number
from viewer.data.units import BINARY_FACTORS

DECIMAL = rb"\d{1,15}[.,]\d{1,15}"
#: Any flag's output may be glued to the opening, as in `[GCAdaptiveSizePolicy`.
RECORD_START = re.compile(rb"\[(?:(?:Full GC|GC)(?! concurrent| Worker| ref-proc)|Pause (?=[A-Z]))")

_SIZE = rb"(\d{1,15}(?:[.,]\d{1,3})?[BKMG])"
_CAPACITY = rb"\(\d{1,15}(?:[.,]\d{1,3})?[BKMG]\)"
_CHANGE = re.compile(rb"%b(?:%b)?->%b\(%b\)" % (_SIZE, _CAPACITY, _SIZE, _SIZE))
#: The address ranges of a heap summary and the array types of a class histogram open brackets that never close. A
#: region's addresses do close theirs, and are matched whole.
_BRACKET = re.compile(rb"\]|\[0x[\dA-Fa-fx, ]{1,200}+\]|\[(?!0x|\[{0,9}(?:[BCDFIJSZ]\s|L[^\s;]{1,300};))")
_G1_INTERRUPTION = re.compile(
    rb"(?:\d{4}-\d\d-\d\dT[\d:.,]{12}[-+]\d{4}: )?(?:\d{1,9}[.,]\d{3}: )?(?:#\d{1,9}: )?"
    rb"\[GC concurrent-[^\]\n]{1,200}\]\n"
)
_DEEPEST = 8
_DURATION = re.compile(rb", *(%b) *secs\Z" % DECIMAL)
_NAME = re.compile(rb"(?:1 )?([A-Za-z][A-Za-z -]{0,60})")
_CAUSE = re.compile(rb"(?:Full GC|GC pause|GC) ?\((?!young\)|mixed\)|partial\))((?:[\w .]|\(\)){1,80})\)")
_TIMES = re.compile(rb"\[Times: user=(%b) sys=(%b), real=(%b) secs\]" % (DECIMAL, DECIMAL, DECIMAL))
_G1_SIZES = re.compile(
    rb"\[Eden: %b%b->%b%b Survivors: %b->%b Heap: (.{1,80}?)\]" % (_SIZE, _CAPACITY, _SIZE, _CAPACITY, _SIZE, _SIZE)
)
_EARLY_G1_SIZES = re.compile(rb"\n +\[ *(\d.{1,60}?\))\]")
_FAILURE_MARK = re.compile(rb"(?<!-)--(?!-)")
_G1_METASPACE = re.compile(rb"\[(?:Metaspace|Perm): (.{1,80}?)\]")
_G1_PHASE = re.compile(rb"\n( {3}| {6})\[([A-Z][A-Za-z ]{1,40}): +(%b) ms" % DECIMAL)

_POOLS = {
    **dict.fromkeys(("DefNew", "ParNew", "ASParNew", "PSYoungGen"), counters.YOUNG),
    **dict.fromkeys(("Tenured", "CMS", "ASCMS", "ParOldGen", "PSOldGen"), counters.OLD),
    **dict.fromkeys(("Metaspace", "PSPermGen", "CMS Perm", "ASCMS Perm", "Perm"), counters.METASPACE),
}
#: Other words may be glued to a generation's name, as in `[CMSbailing out to foreground collection`.
_POOL_NAME = re.compile(rb"(%b)(?!-)" % "|".join(sorted(_POOLS, key=len, reverse=True)).encode())
_COLLECTORS = {
    "DefNew": "Serial",
    "PSYoungGen": "Parallel",
    **dict.fromkeys(("ParNew", "ASParNew", "CMS", "ASCMS"), "CMS"),
}
_SLICES = {
    b"[GC remark": "Remark",
    b"[GC cleanup": "Cleanup",
    b"CMS Initial Mark": "Initial Mark",
    b"CMS-initial-mark": "Initial Mark",
    b"CMS Final Remark": "Remark",
    b"CMS-remark": "Remark",
}
_FAILURES = {
    b"(to-space ": counters.EVACUATION_FAILURE,
    b"promotion failed": counters.PROMOTION_FAILURE,
    b"concurrent mode failure": counters.CONCURRENT_MODE_FAILURE,
}


class Change(NamedTuple):
    before: float = math.nan
    after: float = math.nan
    capacity: float = math.nan


class Bracket(NamedTuple):
    text: bytes  # without the brackets inside it
    inner: list["Bracket"]


@dataclass
class Pause:
    duration: float
    kind: int = MINOR
    scope: str = "Young"  # as a unified log would name it
    cause: str | None = None
    collector: str | None = None
    heap: Change = field(default_factory=Change)
    pools: dict[Pool, Change] = field(default_factory=dict)
    phases: list[tuple[str, float]] = field(default_factory=list)
    counters: dict[CounterKind, float] = field(default_factory=dict)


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


def parse(record: Bracket, whole: bytes, trailer: bytes) -> Pause | None:
    """Return the pause of a record, given also all its text and what follows that. None if it has no duration."""
    if not (duration := _DURATION.search(record.text[-40:])):
        return None
    pause = Pause(number(duration[1]), heap=first_change(record.text))
    if cause := _CAUSE.match(record.text):
        pause.cause = decode(cause[1])
    parts = {_name(bracket): bracket for bracket in record.inner}
    _classify(pause, record, whole, parts)
    pause.pools = {_POOLS[name]: first_change(bracket.text) for name, bracket in parts.items() if name in _POOLS}
    pause.phases = _phases(record.inner, "")
    pause.counters = {counter: 1 for sign, counter in _FAILURES.items() if sign in whole}
    if _FAILURE_MARK.search(record.text):
        pause.counters[counters.EVACUATION_FAILURE if pause.collector == "G1" else counters.PROMOTION_FAILURE] = 1
    _read_trailer(pause, trailer)
    if (young := pause.pools.get(counters.YOUNG)) and counters.OLD not in pause.pools:
        pause.pools[counters.OLD] = Change(pause.heap.before - young.before, pause.heap.after - young.after)
    return pause


def _classify(pause: Pause, record: Bracket, whole: bytes, parts: dict[str, Bracket]) -> None:
    pause.collector = next((_COLLECTORS[name] for name in parts if name in _COLLECTORS), None)
    if record.text.startswith((b"GC pause", b"GC remark", b"GC cleanup")):
        pause.collector = "G1"
    if name := next((name for sign, name in _SLICES.items() if sign in whole), None):
        pause.kind, pause.scope, pause.collector = SLICE, name, pause.collector or "CMS"
    elif record.text.startswith(b"Full GC") or any(_POOLS.get(name) is counters.OLD for name in parts):
        pause.kind, pause.scope = MAJOR, "Full"
    elif b"(mixed)" in record.text or b"(partial)" in record.text:
        pause.scope = "Young (Mixed)"
    elif b"(initial-mark)" in record.text:
        pause.scope = "Young (Concurrent Start)"
    elif b"K(" in record.text and b"->" not in record.text:  # Old CMS without details does not say which of the two.
        pause.kind, pause.scope, pause.collector = SLICE, "Initial Mark or Remark", "CMS"


def _name(bracket: Bracket) -> str:
    name = _POOL_NAME.match(bracket.text) or _NAME.match(bracket.text)
    return name[1].decode().strip() if name else ""


def _size(printed: bytes) -> float:
    return float(round(number(printed[:-1]) * BINARY_FACTORS[chr(printed[-1])]))


def first_change(text: bytes) -> Change:
    """Return the first `before->after(capacity)` in a text."""
    arrow = text.find(b"->")
    change = _CHANGE.search(text, max(arrow - 40, 0)) if arrow >= 0 else None
    return Change(*map(_size, change.groups())) if change else Change()


def _phases(brackets: list[Bracket], parent: str) -> list[tuple[str, float]]:
    phases = []
    for bracket in brackets:
        if (duration := _DURATION.search(bracket.text[-40:])) and "concurrent" not in (name := _name(bracket)) and name:
            path = parent + {"GC": "Scavenge before remark", "GC ref-proc": "Reference processing"}.get(name, name)
            phases += [(path, number(duration[1])), *_phases(bracket.inner, f"{path}/")]
    return phases


def _read_trailer(pause: Pause, trailer: bytes) -> None:
    """Add what follows the record: the CPU times, and with G1 the phases and the sizes."""
    if b"[GC concurrent-" in trailer.partition(b"[Times:")[0]:  # Only then can it have broken the details.
        trailer = _G1_INTERRUPTION.sub(b"", trailer)
    if (times := _TIMES.search(trailer)) and b"CMS-concurrent" not in trailer[: times.start()]:
        kinds = (counters.USER_TIME, counters.SYSTEM_TIME, counters.REAL_TIME)
        pause.counters |= zip(kinds, map(number, times.groups()), strict=True)
    if pause.collector == "G1" and math.isnan(pause.heap.after) and (early := _EARLY_G1_SIZES.search(trailer)):
        pause.heap = first_change(early[1])
    if not (sizes := _G1_SIZES.search(trailer)):
        return
    eden_before, eden_after, survivors_before, survivors_after = map(_size, sizes.groups()[:4])
    pause.pools[counters.YOUNG] = Change(eden_before + survivors_before, eden_after + survivors_after)
    if math.isnan(pause.heap.after):
        pause.heap = first_change(sizes[5])
    if metaspace := _G1_METASPACE.search(trailer, sizes.end()):
        pause.pools[counters.METASPACE] = first_change(metaspace[1])
    outer = ""
    for indent, name, milliseconds in _G1_PHASE.findall(trailer, 0, sizes.start()):
        outer = name.decode() if len(indent) == 3 else outer
        pause.phases.append((outer if len(indent) == 3 else f"{outer}/{name.decode()}", number(milliseconds) / 1000))
