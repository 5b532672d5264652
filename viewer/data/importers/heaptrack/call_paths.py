"""Put a heaptrack file's stacks into one tree of functions, and one of lines."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from viewer.data.array_types import Counts, FrameIds, NodeIds, Rows
from viewer.data.arrays import Interner, sums_from_zero
from viewer.data.importers.heaptrack.own_code import is_foreign_path, is_own
from viewer.data.importers.heaptrack.runtime import LOST_CALLERS
from viewer.data.importers.heaptrack.symbols import Location, NativeFrame
from viewer.data.model.lines import add_frames
from viewer.data.model.native_names import ROOT, shorten
from viewer.data.model.own_code import Code
from viewer.data.model.recording import Recording
from viewer.data.model.series import Band
from viewer.data.model.stack_labels import CALLED_BY, MOST_FRAMES, NO_STACK, is_unnamed
from viewer.data.model.store import Line
from viewer.data.model.tree import tree_of_locations

_MOST_CALLS = 62  # that heaptrack keeps of a stack
_CALLERS_OF_MAIN = ("__libc_start_call_main", "__libc_start_main")  # which show it in a stripped program


class AddressStacks(NamedTuple):
    """The stacks as the file has them. Each is an address and a caller with a lower id; stack 0 stands for none."""

    locations: list[Location]  # by address
    addresses: Rows
    callers: Rows


@dataclass
class CallPaths:
    """The stacks that have allocated. A path is a run of `steps`, which are rows of `locations`, outermost first."""

    locations: list[Location]
    steps: Rows
    depths: Counts
    nodes: NodeIds
    frames: FrameIds

    def locations_of(self, path: int) -> list[int]:
        """Return the locations of a path, innermost first and without the root."""
        root, stop = self._starts[path], self._starts[path + 1]
        outermost_first: list[int] = self.steps[root + 1 : stop].tolist()
        return outermost_first[::-1]

    def band(self, path: int, procedure: int) -> Band:
        steps = self.locations_of(path)
        innermost, own_step = self.locations[steps[0]][0], self.own_steps[path]
        return Band(
            name=innermost.function,
            label=CALLED_BY.join(map(self._labels.__getitem__, steps)),
            node=int(self.nodes[path]),
            frame=int(self.frames[path]),
            procedure=procedure,
            src=_place(innermost),
            own_src=self._own_places[self.steps[own_step]] if own_step >= 0 else _place(innermost),
        )

    @cached_property
    def own_steps(self) -> Rows:
        """The innermost step of each path that has a line of the program's own, or -1."""
        is_own_step = np.array([place is not None for place in self._own_places])[self.steps]
        return np.maximum.reduceat(np.where(is_own_step, np.arange(len(self.steps)), -1), self._starts[:-1])

    @cached_property
    def _starts(self) -> list[int]:
        starts: list[int] = sums_from_zero(self.depths).astype(int).tolist()
        return starts

    @cached_property
    def _labels(self) -> list[str]:
        """The names are short, since those of a whole stack in C++ can take a megabyte."""
        return [CALLED_BY.join(map(_label, location)) for location in self.locations]

    @cached_property
    def _own_places(self) -> list[str | None]:
        return [next((_place(frame) for frame in location if _is_own(frame)), None) for location in self.locations]


def call_paths(recording: Recording, stacks: AddressStacks, wanted: Rows) -> CallPaths:
    """Return a path for each of the `wanted` stacks, and give the recording its tree."""
    locations, steps, depths = _walk(stacks, wanted)
    procedures = _procedures(recording, [frame for location in locations for frame in location])

    def line_id(frame: NativeFrame) -> int:
        return recording.store.lines[Line(procedures[frame], frame.file or None, frame.line if frame.file else 0)]

    inlined = [[procedures[frame] for frame in reversed(location)] for location in locations]
    lines = [[line_id(frame) for frame in reversed(location)] for location in locations]
    recording.tree, nodes = tree_of_locations(steps, depths, inlined)
    line_tree, frames = tree_of_locations(steps, depths, lines)
    return CallPaths(locations, steps, depths, nodes=nodes, frames=frames + add_frames(recording.store, line_tree))


def _walk(stacks: AddressStacks, wanted: Rows) -> tuple[list[Location], Rows, Counts]:
    """Return the `locations`, `steps` and `depths` of some stacks.

    What calls `main` is left out, and a run of frames without symbols in one binary is one step.
    """
    distinct = Interner[Location]()
    root, no_stack, lost = (distinct[(NativeFrame(name, binary=""),)] for name in (ROOT, NO_STACK, LOST_CALLERS))
    location_of_stack = np.array([distinct[location] for location in stacks.locations], np.int32)[stacks.addresses]
    functions = [location[-1].function for location in distinct]
    is_main = np.array([name == "main" for name in functions])[location_of_stack]
    is_main |= np.array([name in _CALLERS_OF_MAIN for name in functions])[location_of_stack][stacks.callers]
    lacks_symbol = np.array([is_unnamed(name) for name in functions])[location_of_stack]
    callers = np.where(is_main, 0, stacks.callers)
    repeats_caller = lacks_symbol & (location_of_stack == location_of_stack[callers]) & (callers > 0)

    levels = [np.where(wanted == 0, no_stack, -1).astype(np.int32)]  # innermost first; -1 is no step
    current, calls, reaches_main = wanted, np.zeros(len(wanted), int), np.zeros(len(wanted), bool)
    while current.any() and len(levels) <= MOST_FRAMES:
        levels.append(np.where((current == 0) | repeats_caller[current], np.int32(-1), location_of_stack[current]))
        calls += current > 0
        reaches_main |= is_main[current]
        current = callers[current]
    levels.append(np.where((calls >= _MOST_CALLS) & ~reaches_main, lost, -1).astype(np.int32))
    levels.append(np.full(len(wanted), root, np.int32))

    table = np.stack(levels[::-1], axis=1)
    steps = table[table >= 0]
    is_used = np.bincount(steps, minlength=len(distinct)) > 0
    used = [location for location, number in distinct.items() if is_used[number]]
    return used, (np.cumsum(is_used, dtype=np.int32) - 1)[steps], (table >= 0).sum(axis=1)


def _procedures(recording: Recording, frames: list[NativeFrame]) -> dict[NativeFrame, int]:
    """Return the procedure of each frame. Its first line is not recorded, so the lowest one seen stands in."""
    functions: dict[tuple[str, str | None], list[NativeFrame]] = {}
    for frame in dict.fromkeys(frames):
        functions.setdefault((frame.function, _module(frame)), []).append(frame)
    procedures: dict[NativeFrame, int] = {}
    for (name, module), calls in functions.items():
        first = min(calls, key=lambda frame: (not _place(frame), frame.line))
        procedures |= dict.fromkeys(calls, recording.procedure(name, module, _place(first)))
    return procedures


def _module(frame: NativeFrame) -> str | None:
    """The sources of a system's library have relative names, so only its binary shows whose they are."""
    if frame.file and not (".so" in frame.binary and is_foreign_path(frame.binary)):
        return PurePosixPath(frame.file).name
    return frame.binary or None


def _is_own(frame: NativeFrame) -> bool:
    return bool(_place(frame)) and is_own(Code(frame.function, _module(frame), _place(frame)))


def _place(frame: NativeFrame) -> str | None:
    return f"{frame.file}:{frame.line}" if frame.file and frame.line else None


def _label(frame: NativeFrame) -> str:
    return f"{shorten(frame.function)}:{frame.line}" if frame.line else shorten(frame.function)
