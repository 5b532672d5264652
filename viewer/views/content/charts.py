"""A chart as plain data: its axes, its layers, and what is marked on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from viewer.data.analysis.selection import Range
from viewer.data.arrays import Array
from viewer.views.content.common import Cells, Colour, Target


@dataclass
class Layer:
    """`y` is the top, and `base` the bottom, of areas, bars and boxes. They reach from `x` to `x2`, if that is given.

    Boxes have gaps between them and may have labels. Strips have neither, and are quick to draw in thousands.
    Dots are large points, with labels wherever there is room for them.
    """

    kind: Literal["area", "line", "points", "crosses", "dots", "bars", "boxes", "strips"]
    colour: Colour
    x: Array
    y: Array
    base: Array | None = None
    x2: Array | None = None
    labels: Cells = ()  # of boxes or dots
    colours: Sequence[Colour] = ()  # of boxes, if they differ
    weight: Literal["light", "plain", "heavy"] | None = None  # of a line or of dots, among many
    labels_beside: bool = False  # to the right of the boxes, rather than inside them
    name: str = ""  # of an area, which carries it where there is room


@dataclass
class Axis:
    """The span of values that one side of a chart shows, and how it is labelled."""

    unit: str
    low: float
    high: float
    label: str = ""
    log: bool = False  # positions are then the logarithms of the values
    names: Sequence[str] | None = None  # of the levels from the top, in place of a scale
    ticks: Sequence[tuple[float, str]] = ()  # in place of round values
    zero_date: datetime | None = None  # given it, the ticks of an axis of seconds are times of day
    names_columns: bool = False  # the ticks then name columns of equal width, and wrap to that width


class Note(NamedTuple):
    """A labelled point, or with no `y` a vertical line."""

    x: float
    y: float | None
    text: str
    colour: Colour


class Pin(NamedTuple):
    """A bookmark on a time axis. That of a moment stops where it starts."""

    start: float
    stop: float
    label: str
    target: Target


class RowLabel(NamedTuple):
    """What stands beside a row or a line of a track: its name, and figures with their colours."""

    name: str
    figures: Sequence[tuple[Colour | None, str]]
    target: Target
    level: int
    colour: Colour | None = None
    selected: bool = False
    reading: Callable[[float], str] | None = None  # returns the figure at a time, for the cursor


@dataclass
class Chart:
    """Layers over two axes, in the units of the data. The window and the SVG export each turn it into pixels."""

    x: Axis
    y: Axis
    layers: list[Layer]
    track: int | None = None  # set if x is that track's clock, on which ranges are dragged and zoomed
    extent: tuple[float, float] = (0, 1)  # how far the clock runs
    range: Range | None = None
    cursor: float | None = None  # the selected moment
    notes: list[Note] = field(default_factory=list)
    pins: Sequence[Pin] = ()
    markers: list[tuple[float, str]] = field(default_factory=list)
    marker_target: Callable[[float], Target | None] = lambda _: None
    target: Callable[[float, float, float], Target | None] = lambda x, y, reach: None  # reach: a few pixels in x
    levels: int | None = None  # how many rows of boxes it has, if it is a track of rows, a flame graph or a ranking
    level_height: int = 19  # pixels, at least
    row_labels: list[RowLabel] = field(default_factory=list)  # of a track, in place of a legend
    caption: str = ""  # of a track, in place of a header
