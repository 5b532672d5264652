"""Parse a massif file: three header lines, and snapshots of the heap, some with a tree of the calls that allocated it.

A snapshot is lines such as `snapshot=3`, `time=8120`, `mem_heap_B=4000` and `heap_tree=detailed`, and then its tree:
    n1: 4000 (heap allocation functions) malloc/new/new[], --alloc-fns, etc.
     n1: 4000 0x109155: xmalloc (util.c:7)
      n0: 4000 0x1091A2: main (main.c:21)

heaptrack writes fractions of seconds as times, and its version 1.4 puts the header last.
"""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from viewer.data.model.recording import Recording
from viewer.data.reading.source import Source
from viewer.data.reading.text import decode

OVERHEAD, SMALL_CALLERS, STACKS, UNATTRIBUTED = "(allocator overhead)", "(small callers)", "(stacks)", "(unattributed)"

_HEADER = re.compile(r"(desc|cmd|time_unit): *(.*)")
_FIELD = re.compile(
    r"(snapshot|mem_\w+_B)=([0-9]{1,18})|(heap_tree)=(empty|detailed|peak)"
    r"|(time)=([0-9]{1,18}(?:\.[0-9]+)?(?:e[-+]?[0-9]{1,2})?)"
)
_NODE = re.compile(r"n([0-9]{1,9}): ([0-9]{1,18}) (.*)")
_FRAME = re.compile(r"0x[0-9A-Fa-f]+: (.*?)(?: \((?:in ([^()]*)|([^()]*):([0-9]+))\))?")
#: The roots of the snapshots of --xtree-memory that hold other measures than the bytes now allocated (curB).
_OTHER_MEASURE = re.compile(r"(curBk|totB|totBk|totFdB|totFdBk) : ")
_SIZE_FIELDS = ("mem_heap_B", "mem_heap_extra_B", "mem_stacks_B")
_LONGEST_LINE = 100_000


class MassifFrame(NamedTuple):
    """One call in the tree of a snapshot."""

    function: str
    file: str | None = None  # or the library, if there is no debugging information
    line: str | None = None


#: Innermost first.
Stack = tuple[MassifFrame, ...]


class MassifHeader(NamedTuple):
    """The lines before the first snapshot."""

    desc: str = ""  # massif's own flags
    cmd: str = ""
    time_unit: str = "i"


class MassifSnapshot(NamedTuple):
    """The heap at one moment."""

    time: float
    total: int  # heap, overhead and stacks
    stacks: list[tuple[Stack, int]]  # none if it has no tree


class MassifFile(NamedTuple):
    """A parsed file, before any of it is written to the model."""

    header: MassifHeader
    snapshots: list[MassifSnapshot]


@dataclass
class _SnapshotLines:
    """The lines of one snapshot as they are gathered, with its tree still a flat list."""

    first_line: int
    fields: dict[str, str] = field(default_factory=dict)
    nodes: list[tuple[int, int, str]] = field(default_factory=list)  # children, bytes and text, in preorder


def parse(source: Source, recording: Recording) -> MassifFile:
    """Return the header and the whole snapshots. The others become problems of the recording."""
    header, blocks = _split(source)
    snapshots, frame_of = [], cache(_frame)
    for block in blocks:
        if block.nodes and _OTHER_MEASURE.match(block.nodes[0][2]):
            continue
        if snapshot := _snapshot(block, _stacks(block, frame_of)):
            snapshots.append(snapshot)
        else:
            message = "A snapshot is cut off or damaged, and is left out."
            recording.problem(message, block.first_line, unfinished=block is blocks[-1])
    return MassifFile(header, snapshots)


def _split(source: Source) -> tuple[MassifHeader, list[_SnapshotLines]]:
    header, blocks = dict[str, str](), list[_SnapshotLines]()
    for number, raw in source.lines():
        line = decode(raw[:_LONGEST_LINE]).strip()
        if node := _NODE.fullmatch(line):
            is_cut = number == source.open_line and not line.endswith(")")
            if blocks and not is_cut:
                blocks[-1].nodes.append((int(node[1]), int(node[2]), sys.intern(node[3])))
        elif assignment := _FIELD.fullmatch(line):
            name, value = (part for part in assignment.groups() if part is not None)
            if name == "snapshot" or not blocks or name in blocks[-1].fields:
                blocks.append(_SnapshotLines(number))
            blocks[-1].fields[name] = value
        elif setting := _HEADER.fullmatch(line):
            header.setdefault(setting[1], setting[2])
    return MassifHeader(**header), blocks


def _snapshot(block: _SnapshotLines, stacks: list[tuple[Stack, int]] | None) -> MassifSnapshot | None:
    if stacks is None or not {"time", *_SIZE_FIELDS} <= block.fields.keys():
        return None
    useful, overhead, stack_bytes = (int(block.fields[name]) for name in _SIZE_FIELDS)
    if stacks:
        stacks += [((MassifFrame(OVERHEAD),), overhead), ((MassifFrame(STACKS),), stack_bytes)]
    with_bytes = [(stack, size) for stack, size in stacks if size]
    return MassifSnapshot(float(block.fields["time"]), useful + overhead + stack_bytes, with_bytes)


def _stacks(block: _SnapshotLines, frame_of: Callable[[str], MassifFrame]) -> list[tuple[Stack, int]] | None:
    """Return each stack with the bytes that no caller explains, or None if the tree is damaged."""
    if block.fields.get("heap_tree") == "empty":
        return []
    stacks: list[Stack] = []
    self_bytes: list[int] = []
    waiting: list[int] = []  # a node, once for each child that is still to come
    for children, size, text in block.nodes:
        if waiting:
            parent = waiting.pop()
            self_bytes[parent] -= size
            stacks.append((*stacks[parent], frame_of(text)))
        elif stacks:
            return None
        else:
            stacks.append(())
        self_bytes.append(size)
        if len(waiting) + children > len(block.nodes):
            return None
        waiting += [len(stacks) - 1] * children
    if waiting or not stacks or min(self_bytes) < 0 or str(sum(self_bytes)) != block.fields.get("mem_heap_B"):
        return None
    return [(stack or (MassifFrame(UNATTRIBUTED),), size) for stack, size in zip(stacks, self_bytes, strict=True)]


def _frame(text: str) -> MassifFrame:
    frame = _FRAME.fullmatch(text)
    return MassifFrame(frame[1], frame[2] or frame[3], frame[4]) if frame else MassifFrame(SMALL_CALLERS)
