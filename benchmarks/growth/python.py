"""The made-up program as tracemalloc and heapglass's Python probe would record it."""

import json
import pickle
import sys
import tracemalloc
import zlib
from typing import Any

import numpy as np

from benchmarks.growth.program import Call, Program

_TRACED_DEPTH = 25
_GRAPHS = 4
_OBJECTS_PER_CALL = 100
_FIELDS = ["[internal]", "items", "next", "owner"]


def tracemalloc_dump(calls: int) -> bytes:
    program = Program(calls)
    traces = []
    for call in program.calls:
        stack = tuple((sys.intern(_file(each)), each.line) for each in program.stack(call))
        frames = stack[:_TRACED_DEPTH]
        traces += [(0, 32 + 8 * (block % 40), frames, len(stack)) for block in range(call.weight)]
    return pickle.dumps(tracemalloc.Snapshot(traces, _TRACED_DEPTH), pickle.HIGHEST_PROTOCOL)


def probe_file(calls: int) -> bytes:
    """Return a few graphs of a growing heap, whose objects, types and stacks all grow in number with `calls`."""
    program = Program(calls)
    header = {"python": "3.12.1", "pid": 2, "parent": 1, "date": 1.8e9, "mode": "type", "byte_order": "little"}
    pieces = [_line(format="heapglass-python", version=1, **header)]
    for time in range(1, _GRAPHS + 1):
        objects = calls * _OBJECTS_PER_CALL * (_GRAPHS + time) // (2 * _GRAPHS)
        pauses = [[time - 1 + number / calls, 1e-6, number % 3, number] for number in range(calls)]
        packed = zlib.compress(_line(**_tables(program)) + _columns(program, objects), 1)
        edges = 2 * (objects - 1)
        pieces.append(_line(record="pauses", pauses=pauses, bytes=0))
        pieces.append(_line(record="graph", time=time, duration=1e-6, objects=objects, edges=edges, bytes=len(packed)))
        pieces.append(packed)
    return b"".join([*pieces, _line(record="end", time=_GRAPHS + 1, bytes=0)])


def _tables(program: Program) -> dict[str, Any]:
    classes = [(f"Class{call.id}", f"part{call.module}", _file(call), call.line) for call in program.calls]
    return {
        "types": [("(root)", "", None, 0), *classes],
        "fields": _FIELDS,
        "labels": [],
        "stacks": [[each.id for each in program.stack(call)][:_TRACED_DEPTH] for call in program.calls],
        "lines": [(_file(call), call.line) for call in program.calls],
        "functions": [(_file(call), f"step{call.function}", call.line, call.line) for call in program.calls],
        "live": [],
    }


def _columns(program: Program, objects: int) -> bytes:
    """Return a heap in which each object is held by an earlier one, and refers to another that is earlier too."""
    number = np.arange(objects)
    scattered = number * 2_654_435_761 % 2**32 / 2**32
    made_by = (scattered**3 * len(program.calls)).astype(int)
    held = number[1:]
    holder = (held * (1 + 2 * scattered[1:]) / 3).astype(int)
    size = 32 + 8 * (made_by % 40)
    kind = np.where(number, made_by + 1, 0)
    stack = np.where(number % 10 == 1, made_by, -1)
    source, target = np.r_[holder, held], np.r_[held, holder // 2 + 1]
    field = 1 + source % (len(_FIELDS) - 1)
    narrow = np.concatenate([kind, stack, source, target, field])
    return b"".join([size.astype("<i8").tobytes(), narrow.astype("<i4").tobytes()])


def _file(call: Call) -> str:
    return f"/shop/part{call.module}.py"


def _line(**fields: Any) -> bytes:
    return json.dumps(fields, separators=(",", ":")).encode() + b"\n"
