"""The frames of the program's threads, their variables, and the lines that each function covers."""

from __future__ import annotations

import sys
from itertools import accumulate
from os.path import dirname, sep
from sys import _current_frames, getrefcount
from types import CodeType, FrameType

_HAS_FAST_VARIABLES = 1  # CO_OPTIMIZED, as the code of a function is
_LOOK_AT_VARIABLES = frozenset(("locals", "vars", "exec", "eval"))
_READS_A_COPY = sys.version_info < (3, 13)  # `f_locals` is a dict that stays with the frame
PROBE_FOLDER = dirname(dirname(__file__)) + sep


def thread_stacks() -> dict[int, list[FrameType]]:
    """Return the frames of each thread of the program, from the outermost."""
    stacks = {}
    frame: FrameType | None
    for thread, frame in _current_frames().items():
        frames = []
        while frame is not None:
            if not frame.f_code.co_filename.startswith(PROBE_FOLDER):
                frames.append(frame)
            frame = frame.f_back
        if frames:
            stacks[thread] = frames[::-1]
    return stacks


def is_importing(thread: int) -> bool:
    frame = _current_frames().get(thread)
    while frame is not None and frame.f_code.co_name != "_find_and_load":
        frame = frame.f_back
    return frame is not None


def variables_of_stack(frames: list[FrameType]) -> list[dict[str, object]]:
    """Return the variables of each frame. One that a callee looks at, as a debugger does, is left alone."""
    found, looked_at = [], set()
    for frame in reversed(frames):
        variables = {} if id(frame) in looked_at else variables_of(frame)
        looked_at.update([id(value) for value in variables.values() if type(value) is FrameType])
        found.append(variables)
    return found[::-1]


def variables_of(frame: FrameType) -> dict[str, object]:
    """Return the variables of a function's frame, without making any of their values live longer."""
    code = frame.f_code
    if not code.co_flags & _HAS_FAST_VARIABLES:
        return {}
    if not _READS_A_COPY:
        return dict(frame.f_locals)
    if frame.f_trace is not None or not _LOOK_AT_VARIABLES.isdisjoint(code.co_names):
        return {}
    copy = frame.f_locals
    variables = dict(copy)
    if getrefcount(copy) <= 3:  # the frame, this function and the call
        for name in (*code.co_varnames, *code.co_cellvars, *code.co_freevars):
            copy.pop(name, None)
    return variables


def name_of(code: CodeType) -> str:
    """Return a function's name, with its class from Python 3.11 on."""
    return getattr(code, "co_qualname", code.co_name)


def last_line(code: CodeType) -> int:
    if hasattr(code, "co_lines"):
        return max([line or 0 for _, _, line in code.co_lines()], default=code.co_firstlineno)
    steps = memoryview(code.co_lnotab).cast("b")[1::2]
    return max(accumulate(steps, initial=code.co_firstlineno))
