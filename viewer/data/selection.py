"""What the user has chosen: one frozen value, from which every pane is derived."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

_CODE_FACETS = ("node", "procedure", "module")


@dataclass(frozen=True)
class Subject:
    """A node of the tree, or a group under a facet such as `procedure`, `type` or `band`."""

    facet: str
    name: str
    id: int | None = None  # of a node or a procedure
    without: frozenset[str] = frozenset()  # if any, it is all the groups but these

    @property
    def is_code(self) -> bool:
        return self.facet in _CODE_FACETS


@dataclass(frozen=True)
class Range:
    """It applies only to panes on its track's clock."""

    track: int
    start: float
    stop: float
    name: str | None = None  # of the span or period that it is
    period: int | None = None


@dataclass(frozen=True)
class Moment:
    track: int
    time: float
    pause: int | None = None


@dataclass(frozen=True)
class Display:
    """How the panes show the selection. Back and forward do not step through these."""

    heap: str = "heap"
    pauses: str = "pauses"
    code: str | None = None  # None is whichever has most to show
    data: str | None = None
    zoom: Range | None = None
    lines: frozenset[str] = frozenset()  # heap measures drawn over the census
    tree_own: bool = False  # own costs, rather than with callees
    flat_own: bool = True
    zero_rows: bool = False
    table: tuple[int, str] | None = None  # series and facet of the type table
    pause_colours: str | None = None
    measure: str | None = None  # of the flame graph
    topic: str | None = None  # of the details chart
    source_root: str | None = None


@dataclass(frozen=True)
class Selection:
    range: Range | None = None
    moment: Moment | None = None
    subjects: tuple[Subject, ...] = ()  # at most one of code and one of data; the latest is last
    drill: tuple[Subject, ...] = ()
    breakdown: tuple[int, str] | None = None  # series and facet of the heap chart; None follows the subject
    track: int | None = None
    pause_filter: Subject | None = None  # by `kind`, `reason`, `scope`, `collector` or `census`
    census_pauses: bool = True
    hidden: frozenset[str] = frozenset()
    shaped_like: Subject | None = None
    search: str = ""
    display: Display = field(default_factory=Display)

    @property
    def code(self) -> Subject | None:
        return next((subject for subject in self.subjects if subject.is_code), None)

    @property
    def data(self) -> Subject | None:
        return next((subject for subject in self.subjects if not subject.is_code), None)

    def choose(self, subject: Subject) -> "Selection":
        others = tuple(other for other in self.subjects if other.is_code != subject.is_code)
        return replace(self, subjects=(*others, subject), breakdown=None)

    def drill_into(self, subject: Subject) -> "Selection":
        drill = self.drill if subject in self.drill else (*self.drill, subject)
        return replace(self, drill=drill, subjects=(), breakdown=None)

    def showing(self, **changes: Any) -> "Selection":
        return replace(self, display=replace(self.display, **changes))

    def cleared(self) -> "Selection":
        return Selection(track=self.track, display=replace(self.display, zoom=None))


Change = Callable[[Selection], Selection]


def setting(**changes: Any) -> Change:
    return lambda selection: replace(selection, **changes)


def displaying(**changes: Any) -> Change:
    return lambda selection: selection.showing(**changes)


def zoom_to_range(selection: Selection) -> Selection:
    if not (chosen := selection.range) or chosen.stop <= chosen.start:
        return selection
    margin = (chosen.stop - chosen.start) / 50
    return selection.showing(zoom=Range(chosen.track, chosen.start - margin, chosen.stop + margin))
