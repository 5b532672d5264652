"""Reads Valgrind's massif files: snapshots of a C or C++ heap, some with a tree of the calls that allocated it.

A snapshot is lines such as `snapshot=3`, `time=8120`, `mem_heap_B=4000` and `heap_tree=detailed`, and then its tree:
    n1: 4000 (heap allocation functions) malloc/new/new[], --alloc-fns, etc.
     n1: 4000 0x109155: xmalloc (util.c:7)
      n0: 4000 0x1091A2: main (main.c:21)
"""

import re
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import cast

from viewer.data.errors import Unreadable
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.model.runtime import Advice, Runtime
from viewer.data.model.series import Band, Series
from viewer.data.model.tree import tree_of_stacks
from viewer.data.reading.source import Source
from viewer.data.reading.text import decode

_SIGNATURE = re.compile(rb"time_unit: (?:i|ms|B)\s|mem_heap_extra_B=\d")
_FIELD = re.compile(r"(cmd|time_unit): *(.*)|(snapshot|time|mem_\w+_B)=([0-9]{1,18})|(heap_tree)=(empty|detailed|peak)")
_NODE = re.compile(r"n([0-9]{1,9}): ([0-9]{1,18}) (.*)")
_FRAME = re.compile(r"0x[0-9A-Fa-f]+: (.*?)(?: \((?:in ([^()]*)|([^()]*):([0-9]+))\))?")
_SIZE_FIELDS = ("mem_heap_B", "mem_heap_extra_B", "mem_stacks_B")
_COUNTED_UNITS = {"i": "instruction", "B": "allocated byte"}
_MORE_TREES = Advice("No snapshot has a tree. For one in each, run", "valgrind --tool=massif --detailed-freq=1")

VALGRIND = Runtime(
    "Valgrind massif",
    terms={"procedure": "function", "live": "total"},
    advice={
        "no_census": _MORE_TREES,
        "no_tree": _MORE_TREES,
        "no_pauses": Advice("Massif measures programs that free their own memory, so there are no pauses."),
        "no_types": Advice("Massif records who allocated a block, never its type."),
        "leak": Advice("To see whether these blocks are lost or still held, run", "valgrind --leak-check=full"),
    },
    glossary={
        r"\(allocator overhead\)": "Book-keeping and alignment: what ms_print calls extra-heap.",
        r"\(small callers\)": "Callers that each hold less than massif's --threshold.",
        "census": "The snapshots that have a tree.",
        "live": "Heap, overhead and stacks at every snapshot: the total of ms_print.",
    },
)

#: A function, its file or library, and the line.
Frame = tuple[str, str | None, str | None]
_LINE_START = re.compile(rb"time_unit: |snapshot=\d|mem_(?:heap|heap_extra|stacks)_B=|heap_tree=")


@dataclass
class _Snapshot:
    line: int
    fields: dict[str, str] = field(default_factory=dict)
    nodes: list[tuple[int, int, str]] = field(default_factory=list)  # children, bytes and text, in preorder


def read(source: Source, recording: Recording) -> None:
    header, snapshots = _Snapshot(0), list[_Snapshot]()
    for number, raw in source.lines():
        line, current = decode(raw[:10_000]).strip(), snapshots[-1] if snapshots else header
        if node := _NODE.fullmatch(line):
            if number != source.open_line or line.endswith(")"):
                current.nodes.append((int(node[1]), int(node[2]), node[3]))
        elif assignment := _FIELD.fullmatch(line):
            name, value = (part for part in assignment.groups() if part is not None)
            if name == "snapshot" or (snapshots and name in current.fields):
                snapshots.append(current := _Snapshot(number))
            current.fields[name] = value
    unit = header.fields.get("time_unit", "i")
    counted = _COUNTED_UNITS.get(unit, "step")
    track = recording.track("run", "wall") if unit == "ms" else recording.track("run", "count", counts=counted)
    series = recording.new_series(track, "call stack", "bytes", of_stacks=True)
    heap = recording.rows("heap", "track time live")
    valid_snapshots = 0
    for snapshot in snapshots:
        stacks = _stacks(snapshot)
        if stacks is None or not {"time", *_SIZE_FIELDS} <= snapshot.fields.keys():
            message = "A snapshot is cut off or damaged, and is left out."
            recording.problem(message, snapshot.line, unfinished=snapshot is snapshots[-1])
            continue
        time = int(snapshot.fields["time"]) / (1000 if unit == "ms" else 1)
        useful, overhead, stack_bytes = (int(snapshot.fields[name]) for name in _SIZE_FIELDS)
        heap.add(track.id, time, useful + overhead + stack_bytes)
        valid_snapshots += 1
        if stacks:
            stacks += [(_lone_frame("(allocator overhead)"), overhead), (_lone_frame("(stacks)"), stack_bytes)]
            indexes = [series.band_indexes[stack] for stack, size in stacks if size]
            series.add_sample(max([time, *series.times[-1:]]), indexes, [size for _, size in stacks if size])
    if not valid_snapshots:
        raise Unreadable("this massif file has no whole snapshot.")
    if command := header.fields.get("cmd", "").split():
        recording.metadata |= {"program": PurePath(command[0]).name, "command": " ".join(command)}
    _add_tree_and_bands(recording, series)


def _stacks(snapshot: _Snapshot) -> list[tuple[tuple[Frame, ...], int]] | None:
    """Return each stack, innermost first, with the bytes that no caller explains; None if the tree is damaged."""
    if snapshot.fields.get("heap_tree") == "empty":
        return []
    stacks: list[tuple[Frame, ...]] = []
    self_bytes: list[int] = []
    waiting: list[int] = []  # a node, once for each child that is still to come
    for children, size, text in snapshot.nodes:
        if stacks and not waiting:
            return None
        if parent := waiting[-1:]:
            self_bytes[waiting.pop()] -= size
        stacks.append((*stacks[parent[0]], _frame(text)) if parent else ())
        self_bytes.append(size)
        waiting += [len(stacks) - 1] * min(children, len(snapshot.nodes))
    if waiting or not stacks or min(self_bytes) < 0 or str(sum(self_bytes)) != snapshot.fields.get("mem_heap_B"):
        return None
    return [(stack or _lone_frame("(unattributed)"), size) for stack, size in zip(stacks, self_bytes, strict=True)]


def _lone_frame(name: str) -> tuple[Frame, ...]:
    return ((name, None, None),)


def _frame(text: str) -> Frame:
    frame = _FRAME.fullmatch(text)
    return (frame[1], frame[2] or frame[3], frame[4]) if frame else ("(small callers)", None, None)


def _add_tree_and_bands(recording: Recording, series: Series) -> None:
    stacks = cast(list[tuple[Frame, ...]], list(series.band_indexes))
    if not stacks:
        return
    root = recording.procedure("(all)")
    paths = [[root, *(recording.procedure(name, file) for name, file, _ in reversed(stack))] for stack in stacks]
    recording.tree, nodes = tree_of_stacks(paths)
    for stack, path, node in zip(stacks, paths, nodes, strict=True):
        name, file, line = stack[0]
        label = " ← ".join(f"{function}:{at}" if at else function for function, _, at in stack)
        kind = "stack" if name == "(stacks)" else None
        series.bands.append(Band(name, label, node, path[-1], src=f"{file}:{line}" if line else None, kind=kind))


FORMAT = Format("valgrind-massif", VALGRIND, _SIGNATURE.search, read, line_start=_LINE_START)
