"""Paths from the roots, merged into a tree, and how a path is written: `global.store.sessions → Map → Session`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from viewer.data.array_types import Counts, Rows, Sizes
from viewer.data.arrays import with_first, with_last
from viewer.data.kernels.forests import preorder, subtree_sums
from viewer.data.model.holding_paths import ELEMENT, KEY
from viewer.data.model.owners import LOCAL_FIELD
from viewer.data.model.tree import path_to

ARROW = " → "
_GAP = "…"
_FEWEST_FOLDED = 5  # steps inside a library; a few may still tell something, such as the name of an event
_LONGEST_CYCLE = 32  # steps; a search further back would make a deep path cost its square


class PathStep(NamedTuple):
    """One reference on a path from the roots, and the object that it leads to."""

    field: str  # as in model/holding_paths.py
    type: str
    name: str  # of a function or a root; else the type
    is_specific: bool  # Its type is no array, map or other that every program uses.
    is_root: bool = False  # It stands for one kind of the runtime's roots, such as the stack.
    repeats: bool = False  # One such object leads to the next, as in a linked list, and all count as this step.
    is_own: bool = False  # It is an object, class or function of the program's own code.

    @property
    def is_variable(self) -> bool:
        return bool(self.field) and not self.field.startswith((".", "["))


class PathMerger:
    """Numbers the distinct paths, as they are built a step at a time. A path is a row, and -1 is the empty one.

    A path that runs in a cycle returns to the row where the cycle began, so a list of any length takes one row.
    """

    def __init__(self) -> None:
        self.parent: list[int] = []
        self.steps: list[PathStep] = []
        self.repeating: set[int] = set()
        self._rows: dict[tuple[int, PathStep], int] = {}

    def extended(self, row: int, step: PathStep) -> int:
        """Return the row of a path with one more step."""
        if row < 0 and not step.is_variable:
            step = step._replace(field="")
        if (row, step) not in self._rows:
            if (start := self._start_of_cycle(row, step)) is not None:
                self.repeating.add(start)
            else:
                self.parent.append(row)
                self.steps.append(step)
            self._rows[row, step] = len(self.steps) - 1 if start is None else start
        return self._rows[row, step]

    def _start_of_cycle(self, row: int, step: PathStep) -> int | None:
        """Return the earlier row to which this step comes back, if there is one.

        A specific class starts a cycle by coming again. Arrays and the like must come after the same step again.
        """
        earlier = row
        for _ in range(_LONGEST_CYCLE):
            if earlier < 0:
                break
            before = self.parent[earlier]
            same_class = step.is_specific and self.steps[earlier].type == step.type
            if same_class or (self.steps[earlier] == step and before >= 0 and self.steps[before] == self.steps[row]):
                return earlier
            earlier = before
        return None


@dataclass(eq=False)
class Paths:
    """A tree of merged paths to some objects. Rows are in preorder, with the heaviest of siblings first."""

    parent: Rows
    steps: list[PathStep]
    own_objects: Counts  # at the end of exactly this path
    own_size: Sizes | None  # None for sampled objects
    objects: Counts  # with those further down
    size: Sizes | None
    passing: Counts  # how many objects this step stands for

    @staticmethod
    def of(merger: PathMerger, objects: Counts, size: Sizes | None, passing: Counts) -> "Paths":
        """Return a merger's paths, given those figures for each of its rows."""
        parent = np.array(merger.parent, np.int32)
        heaviest_first = np.argsort(-subtree_sums(parent, objects if size is None else size), kind="stable")
        order = heaviest_first[np.argsort(preorder(reordered(parent, heaviest_first))[0])]
        steps = [merger.steps[row]._replace(repeats=row in merger.repeating) for row in order.tolist()]
        parent, objects, size = reordered(parent, order), objects[order], None if size is None else size[order]
        total_size = None if size is None else subtree_sums(parent, size)
        return Paths(parent, steps, objects, size, subtree_sums(parent, objects), total_size, passing[order])

    @property
    def heaviest(self) -> int:
        """The row of the one path that holds most."""
        return int((self.own_objects if self.own_size is None else self.own_size).argmax())

    @property
    def end_of_trunk(self) -> int:
        """The last row on the heaviest branch through which at least half of all is held."""
        weights = self.objects if self.size is None else self.size
        is_first_child = self.parent == np.arange(len(weights)) - 1
        holds_half = 2 * weights >= weights[self.parent < 0].sum()
        first_off_trunk = int(with_last(is_first_child & holds_half, False).argmin())
        return max(first_off_trunk - 1, 0)

    def steps_to(self, row: int) -> list[PathStep]:
        return [self.steps[step] for step in path_to(self.parent, row)]

    def widest_step(self, row: int) -> int | None:
        """Return the row on a path at which few objects lead to many, as a collection does; None if there is none."""
        rows = path_to(self.parent, row)
        counts = np.maximum(self.passing[rows], 1)
        widening = counts / with_first(1, counts[:-1])
        return rows[int(widening.argmax())] if widening.max() > 1 else None


def reordered(parent: Rows, order: Rows) -> Rows:
    """Return the parents of a forest's nodes once those are put in this order."""
    place = np.full(len(parent) + 1, -1, np.int32)  # The last entry stands for -1.
    place[order] = np.arange(len(order), dtype=np.int32)
    return np.asarray(place[parent[order]])


def path_text(steps: Sequence[PathStep], most_pieces: int | None = None) -> str:
    """Return a path as a programmer would write it. An arrow stands wherever a field's name does not lead on.

    With more than `most_pieces` between its arrows it loses some, but never its start, its end or one in own code.
    """
    pieces: list[str] = []
    own_pieces = set[int]()
    unnamed = None  # the last object, if only the field that leads to it has been written
    for at, step in enumerate(steps):
        if pieces and step.field not in ("", ELEMENT) and not step.is_variable:
            pieces[-1] += step.field
            unnamed = step.name
        else:
            pieces += filter(None, (unnamed, step.field if step.is_variable else step.name))
            unnamed = step.name if step.is_variable else None
        if unnamed == f"{step.field.lstrip('.')}()":  # A function is mostly called as its field is.
            pieces[-1], unnamed = f"{pieces[-1]}()", None
        if step.field.startswith(LOCAL_FIELD) and unnamed:  # A local has no name, so its class must say what it is.
            pieces, unnamed = [*pieces, unnamed], None
        if step.repeats and unnamed and at + 1 < len(steps):
            pieces, unnamed = [*pieces, _GAP, unnamed], None
        if is_in_own_code(steps, at):
            own_pieces.add(len(pieces) - 1)
        if step.is_own and unnamed:
            own_pieces.add(len(pieces))
    pieces += filter(None, [unnamed])
    return ARROW.join(_abridged(pieces, own_pieces, most_pieces) if most_pieces else pieces)


def is_in_own_code(steps: Sequence[PathStep], at: int) -> bool:
    """Return whether a step leads to an object of the program's own, or leaves one."""
    return steps[at].is_own or (at > 0 and steps[at - 1].is_own)


def _abridged(pieces: list[str], kept: set[int], most: int) -> list[str]:
    """Return the pieces with a gap in place of the earliest that can be spared."""
    if len(pieces) <= most:
        return pieces
    spare = [at for at in range(1, len(pieces) - 1) if at not in kept]
    left_out = set(spare[: len(pieces) - most + 1])
    marked = (_GAP if at in left_out else piece for at, piece in enumerate(pieces))
    return [piece for key, alike in groupby(marked) for piece in ([_GAP] if key == _GAP else alike)]


def short_path_text(steps: Sequence[PathStep], shorten: Callable[[str], str], most_pieces: int) -> str:
    """Return a path for the eye, with short names and without the insides of libraries."""
    return path_text([step._replace(name=shorten(step.name)) for step in _through_libraries(steps)], most_pieces)


def _through_libraries(steps: Sequence[PathStep]) -> list[PathStep]:
    """Return a path on which a library's object that lies between two own ones has a gap in place of its insides."""
    own, folded = [at for at, step in enumerate(steps) if step.is_own], list(steps)
    for before, after in reversed(list(pairwise(own))):
        inside = steps[before + 1 : after]
        if len(inside) >= _FEWEST_FOLDED and inside[0].is_specific and inside[-1].is_specific:
            gap = PathStep(field=ELEMENT, type=_GAP, name=_GAP, is_specific=False)
            folded[before + 1 : after + 1] = (
                inside[0]._replace(repeats=False),
                gap,
                steps[after]._replace(field=ELEMENT),
            )
    return folded


class Holder(NamedTuple):
    """The end of a path, from the last class or variable that the program's author would know."""

    owner: str  # that class, or else the variable with its fields
    text: str  # such as `SessionStore.sessions`, or `the variable cache`
    is_library_class: bool = False


def holder_of(steps: Sequence[PathStep]) -> Holder:
    """Return who holds the objects at the end of a path."""
    fields = ""
    for step, before in zip(steps[::-1], [*steps[-2::-1], None], strict=True):
        if step.is_variable:
            return Holder(step.field + fields, f"the variable {step.field}{fields}")
        if before is None or step.is_root:
            return Holder(step.name + fields, step.name + fields)
        if fields or step.field not in (ELEMENT, KEY):
            fields = step.field + fields
        if before.is_specific:
            return Holder(before.name, before.name + fields, is_library_class=not before.is_own)
    raise ValueError("A path has at least one step.")
