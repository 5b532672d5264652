"""What the user has chosen: one frozen value, from which every pane is derived."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

#: The question that the window answers: what is live, who allocates, or where the time goes.
MainMeasure = Literal["live", "allocated", "time"]
MAIN_MEASURES: tuple[MainMeasure, ...] = ("live", "allocated", "time")
_CODE_DIMENSIONS = ("node", "procedure", "module")
#: The views that take over the two tables while an object is looked at, by pane.
OBJECT_VIEWS = {"code": "referrers", "data": "fields"}


@dataclass(frozen=True)
class Subject:
    """A node of the tree, or a group in a dimension such as `procedure`, `type` or `band`."""

    dimension: str
    name: str
    id: int | None = None  # of a node or a procedure
    without: frozenset[str] = frozenset()  # if any, it is all the groups but these

    @property
    def is_code(self) -> bool:
        return self.dimension in _CODE_DIMENSIONS


class Breakdown(NamedTuple):
    """One way to group the bands of one series."""

    series: int
    dimension: str


class Scope(NamedTuple):
    """What some figures cover, which may be less of the selection than was asked for."""

    #: "run", "range", "moment", "nearest" (a sample outside the range), "last", "periods", "overlap", or "recorded"
    #: (the part of the run or range in which the profiler ran)
    kind: str
    at: str = ""  # the moment, if it is one, or the part that was recorded
    estimated: bool = False
    despite: str = ""  # the things that the selection picks among, if these figures cannot follow it


@dataclass(frozen=True)
class Range:
    """A part of a track's time. It applies only to panes on its track's clock."""

    track: int
    start: float
    stop: float
    name: str | None = None  # of the span or period that it is
    period: int | None = None


@dataclass(frozen=True)
class Moment:
    """A point on a track's clock, with the number of the pause if one was picked."""

    track: int
    time: float
    pause: int | None = None


class InspectedObject(NamedTuple):
    """One object of the heap graph of one sample."""

    series: int
    sample: int
    object: int


@dataclass(frozen=True)
class Folding:
    """The frames that are taken out of the stacks. Their costs go to their callers."""

    procedures: tuple[str, ...] = ()  # by unique name
    modules: tuple[str, ...] = ()
    library: bool = False
    recursion: bool = False
    opened: tuple[str, ...] = ()  # library procedures under which the tree shows every frame, by unique name

    def __bool__(self) -> bool:
        return self != Folding()


@dataclass(frozen=True)
class Display:
    """How the panes show the selection. Back and forward do not step through these."""

    heap: str | None = None  # None is whichever has most to show
    pauses: str = "pauses"
    code: str | None = None
    data: str | None = None
    zoom: Range | None = None
    time_of_day: bool | None = None  # on the axis of a run that has dates; None leaves it to the length of the run
    lines: frozenset[str] = frozenset()  # heap measures drawn over the census
    tree_self: bool = False  # self costs, rather than totals
    flat_self: bool = True
    zero_rows: bool = False
    library_rows: bool = True  # in a tree of own code, for the calls into libraries
    table: Breakdown | None = None  # of the type table
    pause_colours: str | None = None
    measure: str | None = None  # of a comparison
    all_frames: bool = False  # in a comparison's list of procedures, which otherwise is of own code
    own_scales: bool = False  # for the charts of each of two runs
    baseline: str | None = None  # the name of a row, in a table of runs
    trade_off: tuple[str | None, str | None] = (
        None,
        None,
    )  # the keys of the two figures that it sets against each other
    shown_tracks: frozenset[str] = frozenset()  # that a finding or the user has asked for
    hidden_tracks: frozenset[str] = frozenset()
    source_root: str | None = None


@dataclass(frozen=True)
class Selection:
    """The range, the subjects and the settings that the user has chosen."""

    range: Range | None = None
    moment: Moment | None = None
    subjects: tuple[Subject, ...] = ()  # at most one of code and one of data; the latest is last
    drill: tuple[Subject, ...] = ()  # what the panes are narrowed to, outermost first
    breakdown: Breakdown | None = None  # of the heap chart; None follows the subject
    track: int | None = None
    pause_filter: Subject | None = None  # by `kind`, `reason`, `scope`, `collector` or `census`
    phase: str | None = None  # of pauses, by its path such as Sweep/Compact
    census_pauses: bool = True
    hidden: frozenset[str] = frozenset()  # bands of the heap chart
    shaped_like: Subject | None = None
    search: str = ""
    display: Display = field(default_factory=Display)
    measure: MainMeasure | None = None  # None leaves each view to rank by the most telling one that it has
    thread: int | None = None  # an id of private.threads
    folding: Folding = Folding()
    stack_by: str | None = None  # the dimension of the chart of allocation or time; None follows the subject
    inspected: InspectedObject | None = None  # that the user looks at, until another subject or table is chosen

    @property
    def code(self) -> Subject | None:
        return next((subject for subject in self.subjects if subject.is_code), None)

    @property
    def data(self) -> Subject | None:
        return next((subject for subject in self.subjects if not subject.is_code), None)

    @property
    def measures_live(self) -> bool:
        """Whether it is about live memory, as it also is before any measure is chosen."""
        return self.measure in (None, "live")

    @property
    def all_subjects(self) -> tuple[Subject, ...]:
        return (*self.drill, *self.subjects)

    @property
    def code_drill(self) -> tuple[Subject, ...]:
        """The subjects at which the tree is rooted."""
        return tuple(subject for subject in self.drill if subject.is_code and not subject.without)

    @property
    def narrowing(self) -> tuple[Subject, ...]:
        """The subjects that the figures of procedures are narrowed to, where both are recorded together."""
        return tuple(subject for subject in self.all_subjects if not subject.is_code or subject.without)

    def range_on(self, track: int) -> Range | None:
        return self.range if self.range and self.range.track == track else None

    def moment_on(self, track: int) -> Moment | None:
        return self.moment if self.moment and self.moment.track == track else None

    def choose(self, subject: Subject) -> "Selection":
        others = tuple(other for other in self.subjects if other.is_code != subject.is_code)
        return replace(self, subjects=(*others, subject), breakdown=None, stack_by=None, inspected=None)

    def drill_into(self, subject: Subject) -> "Selection":
        drill = self.drill if subject in self.drill else (*self.drill, subject)
        return replace(self, drill=drill, subjects=(), breakdown=None, stack_by=None, inspected=None)

    def showing(self, **changes: Any) -> "Selection":
        leaves_object = any(changes.get(pane, view) != view for pane, view in OBJECT_VIEWS.items())
        inspected = None if leaves_object else self.inspected
        return replace(self, display=replace(self.display, **changes), inspected=inspected)

    def measuring(self, measure: MainMeasure) -> "Selection":
        """Return the selection with this measure. A new one brings its own top chart and right-hand table."""
        return self if measure == self.measure else replace(self.showing(heap=None, data=None), measure=measure)

    def cleared(self) -> "Selection":
        display, frames = replace(self.display, zoom=None), Folding(library=self.folding.library)
        return Selection(measure=self.measure, track=self.track, display=display, folding=frames)


#: What a click does. Views propose changes, and never call each other.
Change = Callable[[Selection], Selection]


@dataclass(frozen=True)
class OwnCodeCorrection:
    """A change that leaves the selection as it is, and has the run read again with these prefixes of own code."""

    prefixes: tuple[str, ...]

    def __call__(self, selection: Selection) -> Selection:
        return selection


def setting(**changes: Any) -> Change:
    return lambda selection: replace(selection, **changes)


def displaying(**changes: Any) -> Change:
    return lambda selection: selection.showing(**changes)


def folding(**changes: Any) -> Change:
    return lambda selection: replace(selection, folding=replace(selection.folding, **changes))


def showing_track(key: str, *, shown: bool) -> Change:
    def change(selection: Selection) -> Selection:
        on, off = selection.display.shown_tracks - {key}, selection.display.hidden_tracks - {key}
        return selection.showing(shown_tracks=on | {key} if shown else on, hidden_tracks=off if shown else off | {key})

    return change


def zoom_to_range(selection: Selection) -> Selection:
    if not (span := selection.range) or span.stop <= span.start:
        return selection
    margin = (span.stop - span.start) / 50
    return selection.showing(zoom=Range(span.track, span.start - margin, span.stop + margin))
