"""What tables and charts both have: colours, cells, and the targets of the pointer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from viewer.data.analysis.selection import Change, Selection, Subject
from viewer.data.array_types import Codes, Identities, Rows
from viewer.data.arrays import Array


@dataclass(frozen=True)
class Pale:
    """A name's own colour, faded because something else is selected."""

    colour: "Colour"


#: A palette index, a place from 0 to 1 on the sequential scale, or a role such as "muted" or "major".
Colour = int | float | str | Pale


class Cells(Protocol):
    """Values that can be counted and indexed by row: a list, an array, or cells that are made on demand."""

    def __len__(self) -> int: ...
    def __getitem__(self, row: int, /) -> Any: ...


@dataclass(frozen=True)
class Lazy:
    """Cells that are made when they are asked for, since a table may have millions."""

    size: int
    cell: Callable[[int], Any]
    cells: Callable[[Rows], list[Any]] | None = None  # makes many at once, where that is quicker

    @classmethod
    def in_batches(cls, size: int, cells: Callable[[Rows], list[Any]]) -> "Lazy":
        """Return cells that one function makes, whether one is asked for or many."""
        return cls(size, lambda row: cells(np.array([row]))[0], cells)

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, row: int, /) -> Any:
        if row >= self.size:
            raise IndexError(row)
        return self.cell(row)


def coded(texts: Sequence[Any] | Array, codes: Codes) -> Lazy:
    """Return the cells of a column with few different texts. `codes` are indices into them, and -1 is unknown."""

    def cells(rows: Rows) -> list[Any]:
        return list(map([*texts, None].__getitem__, codes[rows].tolist()))

    return Lazy(len(codes), lambda row: texts[codes[row]] if codes[row] >= 0 else None, cells)


def numerals(ids: Identities) -> Lazy:
    """Return ids as cells of text, so that they get no separators or unit. -1 is unknown."""

    def cells(rows: Rows) -> list[Any]:
        return [str(id_) if id_ >= 0 else None for id_ in ids[rows].tolist()]

    return Lazy.in_batches(len(ids), cells)


def row_numerals(count: int) -> Lazy:
    """Return the numbers of the rows themselves in the same way."""
    return Lazy.in_batches(count, lambda rows: list(map(str, rows.tolist())))


def cells_of_rows(values: Cells, rows: Rows) -> list[Any]:
    """Return the cells of many rows."""
    if isinstance(values, Lazy):
        return values.cells(rows) if values.cells else list(map(values.cell, rows.tolist()))
    return list(map(values.__getitem__, rows.tolist()))


class SourceLine(NamedTuple):
    """A line of a source file that was found on this machine, for an editor to open."""

    file: Path
    line: int


@dataclass
class Target:
    """What the pointer is on: its tooltip, and what a click, a double-click and the context menu do."""

    tip: str = ""
    click: Change | None = None
    open: Change | None = None
    menu: list[tuple[str, Change]] = field(default_factory=list)
    source: SourceLine | None = None  # that the user's editor can open
    add: Change | None = None  # what a click with Ctrl or Shift does, where two things can be selected
    #: Returns the program's own data, such as a string's text. Only the window calls it, when the user asks.
    confidential: Callable[[], str] | None = None


def subject_target(subject: Subject, tip: str, *menu: tuple[str, Change]) -> Target:
    """Return a target that a click selects and a double-click drills into."""

    def drill(selection: Selection) -> Selection:
        return selection.drill_into(subject)

    return Target(tip, lambda selection: selection.choose(subject), drill, [("Drill Down", drill), *menu])
