"""The lines of the detailed text that MOZ_GCTIMER gives in today's engines."""

from enum import IntEnum, auto
from typing import NamedTuple

from viewer.data.reading.shapes import pattern
from viewer.data.reading.text import decode


class Key(IntEnum):
    HEADING = auto()
    INVOCATION = auto()
    REASON = auto()
    ZONES = auto()
    MINORS = auto()
    OVERFLOWS = auto()
    MMU = auto()
    HEAP_SIZE = auto()
    CHUNKS = auto()
    SLICE = auto()
    TRIGGER = auto()
    RESET = auto()
    FAULTS = auto()
    PAUSE = auto()
    TOTALS = auto()
    TOTAL_TIME = auto()
    PHASE = auto()
    DAMAGED_PHASE = auto()
    DAMAGED_FIGURE = auto()
    OUT_OF_MEMORY = auto()


class BlockLine(NamedTuple):
    key: Key
    text: str = ""  # a reason, a phase, a sign or a unit
    indent: int = 0


_HEADING = pattern(rb"GC\(T\+%fs\) =")
_KEYS = [
    (pattern(text + rb"\s*"), key)
    for text, key in {
        rb"Invocation Kind: (\w+)": Key.INVOCATION,
        rb"Reason: (\w+)": Key.REASON,
        rb"Zones Collected: %d of %d(?: .*)?": Key.ZONES,
        rb"MinorGCs since last GC: %d": Key.MINORS,
        rb"Store Buffer Overflows: %d": Key.OVERFLOWS,
        rb"MMU %dms:%f%; %dms:%f%": Key.MMU,
        rb"HeapSize: %f MiB": Key.HEAP_SIZE,
        rb"Chunk Delta \(magnitude\): ([+-]?)%d \(%d\)": Key.CHUNKS,
        rb"-+ Slice %d -+": Key.SLICE,
        rb"Trigger: %f MiB of %f MiB threshold": Key.TRIGGER,
        rb"Reset: yes.*": Key.RESET,
        rb"Page Faults: %d": Key.FAULTS,
        rb"Pause: %fms(?: of (?:[^\x00]*%f(ms))?.*)? \(@ %fms\)": Key.PAUSE,
        rb"-+ Totals -+": Key.TOTALS,
        rb"Total Time: %fms": Key.TOTAL_TIME,
        rb"(?:Zones Collected|MinorGCs since last GC|Trigger(?!: n/a)|Page Faults):.*": Key.DAMAGED_FIGURE,
        rb"(?:Store Buffer Overflows:|MMU |Chunk Delta).*": Key.DAMAGED_FIGURE,
        rb"OOM during GC statistics.*": Key.OUT_OF_MEMORY,
    }.items()
]
_PHASE = pattern(rb"(?!Max Pause)([A-Za-z][^:\x00]*): %fms\s*")
_PHASE_INDENT = 6
_DEEPEST_INDENT = 40


def explain_block_line(shape: bytes) -> tuple[BlockLine, int] | None:
    if heading := _HEADING.search(shape):  # On standard output it may follow the program's text.
        return BlockLine(Key.HEADING), heading.start()
    text = shape.lstrip()
    for printed, key in _KEYS:
        if found := printed.fullmatch(text):
            return BlockLine(key, decode(b"".join(found.groups(b"")))), 0
    indent = len(shape[: len(shape) - len(text)].expandtabs())
    if not (text and 0 < indent <= _DEEPEST_INDENT):
        return None
    if phase := _PHASE.fullmatch(text):
        return BlockLine(Key.PHASE, decode(b" ".join(phase[1].split())).replace("/", " or "), indent), 0
    return (BlockLine(Key.DAMAGED_PHASE, "", indent), 0) if indent >= _PHASE_INDENT else None
