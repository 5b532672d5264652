"""What tables and charts both have: colours, cells, and the targets of the pointer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from viewer.data.analysis.selection import Change, Selection, Subject


@dataclass(frozen=True)
class Pale:
    """A name's own colour, faded because something else is selected."""

    colour: "Colour"


#: A palette index, a place from 0 to 1 on the sequential scale, or a role such as "muted" or "major".
Colour = int | float | str | Pale


class Cells(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, row: int, /) -> Any: ...


@dataclass(frozen=True)
class Lazy:
    """Cells that are made when they are asked for, since a table may have millions."""

    size: int
    cell: Callable[[int], Any]

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, row: int, /) -> Any:
        if row >= self.size:
            raise IndexError(row)
        return self.cell(row)


class SourceLine(NamedTuple):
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
