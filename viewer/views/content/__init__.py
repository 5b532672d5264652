"""What a view returns, and all that the window, the terminal and the exports know: a pane's content as plain data."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from viewer.data.analysis.selection import Change
from viewer.data.findings.next_step import Advice
from viewer.views.content.charts import Chart
from viewer.views.content.common import Colour, Target
from viewer.views.content.tables import Table

NO_MATCH = Advice("Nothing here matches the search.")


class TableHint(Advice):
    """A hint on how to read a table. Its text starts with a few words and a colon."""


class Unrecorded(TableHint):
    """A caveat that another recording would remove."""


class Tile(NamedTuple):
    """One figure or verdict, in a strip above the panes."""

    title: str
    headline: str
    text: str
    colour: Colour
    target: Target
    note: str = ""  # a few words that qualify the headline


class Choice(NamedTuple):
    """One position of a switch, with the change of the selection that picks it."""

    label: str
    active: bool
    change: Change
    tip: str = ""
    enabled: bool = True


class Switch(NamedTuple):
    """A set of alternatives, such as views or measures, that the window shows as a row of buttons."""

    name: str
    choices: list[Choice]
    inline_limit: int = 5  # how many choices stand side by side; the rest are in a menu


class LegendEntry(NamedTuple):
    """An entry of the legend in a pane's header."""

    text: str
    colour: Colour | None
    tip: str = ""
    change: Change | None = None
    on: bool = True


@dataclass
class Content:
    """All that one pane shows."""

    view: str
    title: str
    subtitle: str = ""
    table: Table | None = None
    chart: Chart | None = None
    side: Table | None = None  # a legend or statistics beside the chart
    side_at: Callable[[float], Table] | None = None  # the legend with the cursor at a time; it makes no query
    legend: list[LegendEntry] = field(default_factory=list)
    picture_legend: list[LegendEntry] = field(default_factory=list)  # that the window has in another pane
    switches: list[Switch] = field(default_factory=list)
    toggle: Choice | None = None
    hint: Advice | None = None
    rows: Callable[[], Table] | None = None  # what a chart exports
    stacks: Callable[[], Iterator[tuple[list[str], int]]] | None = None  # of a flame graph: frames, and self cost
    tracks: list["Content"] = field(default_factory=list)  # that a picture shows in place of a chart
    label: str = ""  # of the view, if its pane has several

    @property
    def empty(self) -> bool:
        return self.table is None and self.chart is None and self.side is None and not self.tracks

    def exported(self) -> Table | None:
        return self.rows() if self.rows else self.table if self.table is not None else self.side
