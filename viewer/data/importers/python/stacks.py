"""The stacks that tracemalloc records. A frame has only a file and a line, so its function is found by the line."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from viewer.data.arrays import Interner
from viewer.data.importers.python import names
from viewer.data.model.lines import add_stacks_of_lines
from viewer.data.model.recording import Recording
from viewer.data.model.series import Band, Series
from viewer.data.model.stack_labels import CALLED_BY, MOST_FRAMES, NO_STACK
from viewer.data.model.store import Line
from viewer.data.model.track import Track
from viewer.data.model.tree import tree_of_stacks

Stack = tuple[tuple[str, int], ...]  # files and lines, from the innermost
StackSizes = Sequence[tuple[Stack, int, int]]  # with the bytes and the blocks that are in use; a stack may repeat

_LARGEST_SOURCE = 2_000_000  # bytes
_COMPREHENSIONS = ("<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>", "<lambda>", names.MODULE_CODE)


class Function(NamedTuple):
    """A function and the lines that it covers."""

    first: int
    last: int
    name: str


class StackEnds(NamedTuple):
    """Where each stack ends in the tree of functions, and in that of lines."""

    node: list[int]
    frame: list[int]


class StackTreeBuilder:
    """Numbers the stacks of a recording, and in the end writes them as its tree."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self.numbers = Interner[Stack]()
        self._functions = defaultdict[str, set[Function]](set)  # by file
        self._without_source: set[str] = set()

    def add_functions(self, functions: Iterable[tuple[str, str, int, int]]) -> None:
        """Learn of functions by their file, name, first and last line. An expression is a part of its function."""
        for file, name, first, last in functions:
            if not name.endswith(_COMPREHENSIONS):
                self._functions[file].add(Function(first, last, name))

    def read_functions(self, stacks: Iterable[Stack], near: Path) -> None:
        """Learn of the functions in these stacks from their sources, where those are still at hand."""
        for file in {file for stack in stacks for file, _ in stack} - self._functions.keys():
            module = _parsed(near / file) or _parsed(near / PureWindowsPath(file).name)
            self._functions[file] = set(_functions_in(module, "")) if module else set()
            if module is None:
                self._without_source.add(file)

    def finish(self, series: Series | None) -> StackEnds:
        """Write the tree, and describe the bands of a series whose keys are the numbers of stacks."""
        line_of = {frame: self._line(*frame) for frame in dict.fromkeys(f for stack in self.numbers for f in stack)}
        nowhere = [Line(self._recording.procedure(NO_STACK), None, 0)] if () in self.numbers else []
        stacks = [_without_repeats([line_of[frame] for frame in reversed(stack)]) or nowhere for stack in self.numbers]
        if not stacks:
            return StackEnds([], [])
        self._recording.tree, nodes = tree_of_stacks([line.procedure for line in stack] for stack in stacks)
        frames = add_stacks_of_lines(self._recording.store, stacks)
        if series:
            procedures = [procedure.name for procedure in self._recording.store.procedures]
            for number in (key for key in series.band_indexes if isinstance(key, int)):
                called = [procedures[line.procedure] for line in stacks[number][::-1][:MOST_FRAMES]]
                procedure, label = stacks[number][-1].procedure, CALLED_BY.join(called)
                series.bands.append(Band(called[0], label, nodes[number], procedure, frame=frames[number]))
        return StackEnds(nodes, frames)

    def _line(self, file: str, number: int) -> Line:
        around = [function for function in self._functions[file] if function.first <= number <= function.last]
        module = names.module_of(file)
        outside = f"{module} (line {number})" if file in self._without_source else names.MODULE_CODE
        first, _, name = max(around, default=Function(number if file in self._without_source else 1, 0, outside))
        return Line(self._recording.procedure(name, module, f"{file}:{first}"), file, max(number, 0))


def _without_repeats(lines: list[Line]) -> list[Line]:
    """Return a stack without the frames that comprehensions have of their own before Python 3.12."""
    return [line for at, line in enumerate(lines) if not at or line != lines[at - 1]]


def _parsed(path: Path) -> ast.Module | None:
    try:
        if path.suffix != ".py" or not path.is_file() or path.stat().st_size > _LARGEST_SOURCE:
            return None
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(path.read_bytes())
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _functions_in(node: ast.AST, prefix: str) -> Iterator[Function]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            yield Function(child.lineno, child.end_lineno or child.lineno, prefix + child.name)
            yield from _functions_in(child, f"{prefix}{child.name}.<locals>.")
        elif isinstance(child, ast.ClassDef):
            yield from _functions_in(child, f"{prefix}{child.name}.")
        elif not isinstance(child, ast.expr):
            yield from _functions_in(child, prefix)


def new_stack_series(recording: Recording, track: Track) -> Series:
    return recording.new_series(track, "call stack", "bytes", of_stacks=True)


def add_stack_sample(
    series: Series, stacks: StackTreeBuilder, time: float, live: StackSizes, label: str | None = None
) -> None:
    bands = [series.band_indexes[stacks.numbers[stack]] for stack, _, _ in live]
    series.add_sample(time, bands, [size for _, size, _ in live], [blocks for _, _, blocks in live], label)
