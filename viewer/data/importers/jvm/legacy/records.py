"""Take the template of a pause's record apart, to learn what kind of pause it is and where its figures stand.

[GC (Allocation Failure) 0.420: [ParNew (promotion failed): 7423K->7422K(7424K), 0.0081082 secs]0.428: [CMS:
  15894K->16383K(16384K), 0.0191753 secs] 21718K->16709K(23808K), [Metaspace: 2744K->2744K(1056768K)], 0.0273612 secs]
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from viewer.data.importers.jvm import counters
from viewer.data.importers.jvm.counters import Pool
from viewer.data.importers.jvm.legacy.brackets import Bracket
from viewer.data.model.store import MAJOR, MINOR, SLICE, CounterKind
from viewer.data.reading.marked_text import Slot
from viewer.data.reading.text import decode
from viewer.data.units import BINARY_FACTORS, MILLISECOND

#: A number with decimals, in a template `with_positions`. The group is its position.
DECIMAL = rb"\0(\d++)\."

_NUMBER = rb"\0\d++\.?"
_SIZE = rb"(%b[BKMG])" % _NUMBER
_CAPACITY = rb"\(%b[BKMG]\)" % _NUMBER
_CHANGE = re.compile(rb"%b(?:%b)?->%b\(%b\)" % (_SIZE, _CAPACITY, _SIZE, _SIZE))
#: Its stamp is a date, the uptime and the GC id, each of which may be missing.
_G1_INTERRUPTION = re.compile(
    rb"(?:\0\d++-\0\d++-\0\d++T\d\d:[\0\d:.]{1,20}+[-+]\0\d++: )?(?:\0\d++\.: )?(?:#\0\d++: )?"
    rb"\[GC concurrent-[^\]\n]{1,200}\]\n"
)
_DURATION = re.compile(rb", *%b *secs\Z" % DECIMAL)
_NAME = re.compile(rb"(?:\0\d++ )?([A-Za-z][A-Za-z -]{0,60})")
_CAUSE = re.compile(rb"(?:Full GC|GC pause|GC) ?\((?!young\)|mixed\)|partial\))((?:[\w .]|\(\)){1,80})\)")
_TIMES = re.compile(rb"\[Times: user=%b sys=%b, real=%b secs\]" % (DECIMAL, DECIMAL, DECIMAL))
_G1_SIZES = re.compile(
    rb"\[Eden: %b%b->%b%b Survivors: %b->%b Heap: (.{1,80}?)\]" % (_SIZE, _CAPACITY, _SIZE, _CAPACITY, _SIZE, _SIZE)
)
_EARLY_G1_SIZES = re.compile(rb"\n +\[ *(\0.{1,60}?\))\]")
_FAILURE_MARK = re.compile(rb"(?<!-)--(?!-)")
_G1_METASPACE = re.compile(rb"\[(?:Metaspace|Perm): (.{1,80}?)\]")
_G1_PHASE = re.compile(rb"\n( {3}| {6})\[([A-Z][A-Za-z ]{1,40}): +%b ms" % DECIMAL)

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
    """The slots of `before->after(capacity)`."""

    before: Slot = Slot()
    after: Slot = Slot()
    capacity: Slot = Slot()


NO_CHANGE = Change()


@dataclass
class PauseForm:
    """What all the pauses of one template have in common, and the slots of their figures."""

    duration: Slot
    kind: int = MINOR
    scope: str = "Young"  # as a unified log would name it
    cause: str | None = None
    collector: str | None = None
    heap: Change = NO_CHANGE
    pools: dict[Pool, Change] = field(default_factory=dict)
    survivors: Change = NO_CHANGE  # G1 gives them apart from the rest of the young generation.
    phases: list[tuple[str, Slot]] = field(default_factory=list)
    failures: list[CounterKind] = field(default_factory=list)
    cpu_times: dict[CounterKind, Slot] = field(default_factory=dict)


def parse(record: Bracket, whole: bytes, trailer: bytes) -> PauseForm | None:
    """Return the form of a record, given also all its text and what follows that. None if it has no duration."""
    if not (duration := _DURATION.search(record.text[-40:])):
        return None
    pause = PauseForm(_seconds(duration[1]), heap=first_change(record.text))
    if cause := _CAUSE.match(record.text):
        pause.cause = decode(cause[1])
    parts = {_name(bracket): bracket for bracket in record.inner}
    _classify(pause, record, whole, parts)
    pause.pools = {_POOLS[name]: first_change(bracket.text) for name, bracket in parts.items() if name in _POOLS}
    pause.phases = _phases(record.inner, "")
    pause.failures = [counter for sign, counter in _FAILURES.items() if sign in whole]
    marked_failure = counters.EVACUATION_FAILURE if pause.collector == "G1" else counters.PROMOTION_FAILURE
    if _FAILURE_MARK.search(record.text) and marked_failure not in pause.failures:
        pause.failures.append(marked_failure)
    _read_trailer(pause, trailer)
    return pause


def _classify(pause: PauseForm, record: Bracket, whole: bytes, parts: dict[str, Bracket]) -> None:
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


def _size(marked: bytes) -> Slot:
    position, unit = marked[1:-1].removesuffix(b"."), chr(marked[-1])
    return Slot(int(position), BINARY_FACTORS[unit])


def _seconds(position: bytes) -> Slot:
    return Slot(int(position), 1)


def first_change(text: bytes) -> Change:
    """Return the first `before->after(capacity)` in a text."""
    arrow = text.find(b"->")
    change = _CHANGE.search(text, max(arrow - 40, 0)) if arrow >= 0 else None
    return Change(*map(_size, change.groups())) if change else NO_CHANGE


def _phases(brackets: list[Bracket], parent: str) -> list[tuple[str, Slot]]:
    phases = []
    for bracket in brackets:
        if (duration := _DURATION.search(bracket.text[-40:])) and "concurrent" not in (name := _name(bracket)) and name:
            path = parent + {"GC": "Scavenge before remark", "GC ref-proc": "Reference processing"}.get(name, name)
            phases += [(path, _seconds(duration[1])), *_phases(bracket.inner, f"{path}/")]
    return phases


def _read_trailer(pause: PauseForm, trailer: bytes) -> None:
    """Add what follows the record: the CPU times, and with G1 the phases and the sizes."""
    if b"[GC concurrent-" in trailer.partition(b"[Times:")[0]:  # Only then can it have broken the details.
        trailer = _G1_INTERRUPTION.sub(b"", trailer)
    if (times := _TIMES.search(trailer)) and b"CMS-concurrent" not in trailer[: times.start()]:
        kinds = (counters.USER_TIME, counters.SYSTEM_TIME, counters.REAL_TIME)
        pause.cpu_times = dict(zip(kinds, map(_seconds, times.groups()), strict=True))
    if pause.collector == "G1" and pause.heap is NO_CHANGE and (early := _EARLY_G1_SIZES.search(trailer)):
        pause.heap = first_change(early[1])
    if not (sizes := _G1_SIZES.search(trailer)):
        return
    eden_before, eden_after, survivors_before, survivors_after = map(_size, sizes.groups()[:4])
    pause.pools[counters.YOUNG] = Change(eden_before, eden_after)
    pause.survivors = Change(survivors_before, survivors_after)
    if pause.heap is NO_CHANGE:
        pause.heap = first_change(sizes[5])
    if metaspace := _G1_METASPACE.search(trailer, sizes.end()):
        pause.pools[counters.METASPACE] = first_change(metaspace[1])
    outer = ""
    for indent, name, position in _G1_PHASE.findall(trailer, 0, sizes.start()):
        outer = name.decode() if len(indent) == 3 else outer
        path = outer if len(indent) == 3 else f"{outer}/{name.decode()}"
        pause.phases.append((path, Slot(int(position), MILLISECOND)))
