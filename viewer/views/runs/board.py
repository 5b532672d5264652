"""What the panes of a table of runs share: its baseline, its selected rows, their colours and their targets."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from viewer.data import units
from viewer.data.analysis.selection import Selection, Subject, displaying
from viewer.data.comparing.runs.standings import FigureColumn, Standings
from viewer.views.content.common import Colour, Target
from viewer.views.content.tables import QUALITY_MARKS
from viewer.views.palette import FAMILY_SIZE

_TITLES = {
    "wall_time": "Wall time",
    "mutator_time": "Mutator time",
    "cpu_time": "CPU time",
    "gc_cpu_time": "GC CPU",
    "pause_time": "Pause time",
    "gc_time": "GC time",
    "pause_share": "In pauses",
    "pause_cpu_share": "GC share",
    "pause_p99": "99th percentile",
    "pause_max": "Longest pause",
    "delay_time": "Pause or stall time",
    "delay_share": "Share of time",
    "delay_p99": "99th percentile",
    "delay_max": "Longest pause or stall",
    "copied": "Copied",
    "allocated": "Allocated",
    "peak_live": "Peak live",
    "peak_residency": "Peak live",
    "peak_memory": "Peak memory",
    "peak_rss": "Peak resident",
}


def figure_title(figure: FigureColumn) -> str:
    return _TITLES[figure.example.key]


def figure_text(figure: FigureColumn, row: int) -> str:
    mark = "" if np.isnan(figure.median[row]) else QUALITY_MARKS[figure.quality[row]]
    return mark + units.brief(figure.median[row], figure.example.unit)


@dataclass
class Board:
    """A row is selected as the subject `run`. Drilling into one opens it, and into two their difference."""

    standings: Standings
    selection: Selection

    @cached_property
    def baseline(self) -> int:
        return self.standings.baseline(self.selection.display.baseline)

    @cached_property
    def selected(self) -> list[int]:
        """At most two rows, the latest last."""
        rows = (self.standings.row_named(subject.name) for subject in self.selection.subjects)
        return [row for row in rows if row is not None]

    @property
    def pair(self) -> tuple[int, int] | None:
        """The rows of a difference: the two that are selected, or the baseline and the one."""
        rows = list(dict.fromkeys([self.baseline, *self.selected] if len(self.selected) == 1 else self.selected))
        if len(rows) != 2 or any(self.standings.rows[row].runs[0].error for row in rows):
            return None
        return rows[0], rows[1]

    def name(self, row: int) -> str:
        return self.standings.rows[row].name

    def colour(self, row: int) -> Colour:
        return "paused" if row == self.baseline else row % (3 * FAMILY_SIZE)

    def target(self, row: int, *figures: str) -> Target:
        """Return what a row, its lines and its point do. `figures` stand in the tooltip in place of all."""
        own, subject = self.standings.rows[row], Subject("run", self.name(row))
        lines = [own.name, *(figures or self._every_figure(row)), units.sentence_case(own.problem)]
        lines.append(f"{own.path} and {units.plural(len(own.runs) - 1, 'repeat')}" if own.runs[1:] else own.path)

        def select(selection: Selection) -> Selection:
            return replace(selection, subjects=(subject,))

        def add(selection: Selection) -> Selection:
            others = tuple(other for other in selection.subjects if other != subject)
            return replace(selection, subjects=others if subject in selection.subjects else (*others[-1:], subject))

        def open_it(selection: Selection) -> Selection:
            is_of_the_pair = len(self.selected) == 2 and row in self.selected and self.pair
            return replace(selection, drill=self.selection.subjects if is_of_the_pair else (subject,))

        target = Target("\n".join(filter(None, lines)), select, add=add)
        if not own.runs[0].error:
            target.open, target.menu = open_it, [("Open This Run", lambda s: replace(s, drill=(subject,)))]
        if row != self.baseline and not own.runs[0].error:
            both = Subject("run", self.name(self.baseline)), subject
            target.menu.append(("Open Its Difference from the Baseline", lambda s: replace(s, drill=both)))
        if row != self.baseline and not own.problem:
            target.menu.append(("Make It the Baseline", displaying(baseline=own.name)))
        return target

    def _every_figure(self, row: int) -> list[str]:
        lines = []
        for figure in (figure for figure in self.standings.figures.values() if not np.isnan(figure.median[row])):
            median, low, high = (
                units.exact(v[row], figure.example.unit) for v in (figure.median, figure.low, figure.high)
            )
            line = f"{figure_title(figure)}: {QUALITY_MARKS[figure.quality[row]]}{median}"
            lines.append(line if low == high else f"{line}, from {low} to {high}")
        return lines
