"""A table as plain data: its columns, their text and order, and the outline that makes it a tree."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from viewer.data import units
from viewer.data.analysis.bounds import RowBounds
from viewer.data.analysis.metric import Quality
from viewer.data.analysis.selection import Scope
from viewer.data.arrays import Array
from viewer.views.content.common import Cells, Colour, Target

#: The words over a group of columns, by the kind of their scope. In a comparison, that is the measure.
SCOPE_LABELS = {
    "run": "whole run",
    "range": "in range",
    "moment": "at {}",
    "nearest": "~ nearest, at {}",
    "last": "last snapshot",
    "periods": "listed in periods",
    "overlap": "overlapping the range",
    "recorded": "{}",
    "peak_live": "Peak live",
    "allocated": "Allocated",
    "objects": "Cells",
    "time": "Time",
    "pause_time": "Pause time",
    "pauses": "Pauses",
}
QUALITY_MARKS = {Quality.EXACT: "", Quality.ESTIMATED: "~ ", Quality.LOWER_BOUND: "≥ ", Quality.UPPER_BOUND: "≤ "}


def scope_label(scope: Scope | None, labels: dict[str, str] = SCOPE_LABELS) -> str:
    if scope is None:
        return ""
    return "~ " * scope.estimated + labels[scope.kind].format(scope.at) + f", all {scope.despite}" * bool(scope.despite)


@dataclass
class Column:
    """Numbers are a float array, with NaN for what was not recorded. Whatever looks a column up goes by `key`."""

    key: str  # export/headers.py turns it into the header of a file
    title: str
    unit: str  # of `units`, or "text", "code" (a listing, only to be shown), "trend" (a curve), "bar" or "mixed"
    values: Cells
    scope: Scope | None = None
    bar: str | None = None  # the measure that an in-cell bar shows
    fill: Array | None = None  # the bar's length from 0 to 1, if not the share of the largest value
    signed: bool = False
    part: Literal["self", "total"] | None = None  # of a cost that has both
    shown: bool = True  # else it is only exported
    units: Sequence[str] = ()  # by row, if the unit is "mixed"
    help: str = ""
    rank: Callable[[], Array] | None = None  # what to sort by, if not the values
    missing: Callable[[int], str] | None = None  # what stands for an unknown value, if not a dash
    verdict: bool = False  # a rise is worse and a fall is better
    header: str | None = None  # in files, for a column that is named by the run and not by its key
    cell_keys: Sequence[str] = ()  # of a column of titles: what each stands for
    shorten: Callable[[str], str] = str  # a text, for the eye alone
    marks: Sequence[str] = ()  # by row: what stands before a number that is not exact
    bounds: RowBounds | None = None  # if some rows are known only within limits; see `set_bounds`
    after: Sequence[str] = ()  # by row: small print after a number, such as its change
    under: Sequence[str] = ()  # by row: small print under a number, in place of its bar
    best: int | None = None  # the row that stands out
    doubted: Array | None = None  # the rows whose rise or fall gets no colour, though the column has a `verdict`
    in_words: Callable[[int], str | None] = lambda _: None  # what is shown in place of a number
    brief: bool = False  # Each number takes the unit that suits it, and not the one that suits the largest.
    keeps_order: bool = False  # It outlasts the selection, so its rows are sorted only once.
    deep_indent: int = 0  # of a listing: the columns by which its deep lines are indented
    _orders: dict[bool, Array] = field(default_factory=dict)
    _last_sorted: dict[bool, tuple[Array, Array]] = field(default_factory=dict)

    @property
    def is_text(self) -> bool:
        return self.unit in ("text", "code")

    @property
    def numbers(self) -> Array:
        return np.asarray(self.values, float)

    @property
    def is_drawing(self) -> bool:
        """Whether it is only for the eye, and has neither text nor a place in a file."""
        return self.unit in ("trend", "bar")

    @cached_property
    def largest(self) -> float:
        """The size of its largest number, which sets the format and the width of them all."""
        return float(max(np.fmax.reduce(self.numbers, initial=0), -np.fmin.reduce(self.numbers, initial=0)))

    @cached_property
    def _keys(self) -> Array:
        if self.rank:
            return self.rank()
        if self.is_text:
            texts = [(self.values[row] or "").lower() for row in range(len(self.values))]
            return np.argsort(sorted(range(len(texts)), key=texts.__getitem__))
        return self.numbers

    def sorted(self, rows: Array, *, descending: bool) -> Array:
        """Return the rows in this column's order. Unknown values come last either way."""
        if not self.keeps_order:
            return np.asarray(rows[_order(self._keys[rows], descending=descending)])
        if descending not in self._orders:
            self._orders[descending] = _order(self._keys, descending=descending).astype(np.int32)
        if len(rows) == len(self.values):
            return self._orders[descending]
        # The worker sorts the rows first, so that the window finds them sorted.
        given, result = self._last_sorted.get(descending, (None, rows))
        if given is None or not np.array_equal(given, rows):
            wanted = np.zeros(len(self.values), bool)
            wanted[rows] = True
            result = np.compress(wanted.take(self._orders[descending]), self._orders[descending])
            self._last_sorted[descending] = rows, result
        return result

    def set_bounds(self, bounds: RowBounds) -> None:
        """Give the rows these limits. Each one's value is then what it is sure to reach, or else unknown."""
        self.values, self.bounds = bounds.sure_values, None if bounds.are_all_known else bounds

    def limits(self, row: int) -> tuple[float, float] | None:
        """Return the least and the most that a row can be, if those differ."""
        if self.bounds is None or self.bounds.low[row] == self.bounds.high[row]:
            return None
        return float(self.bounds.low[row]), float(self.bounds.high[row])

    def unit_at(self, row: int) -> str:
        return self.units[row] if self.unit == "mixed" else self.unit

    def judgement(self, row: int) -> Literal["better", "worse"] | None:
        value = self.values[row]
        if not (self.verdict and abs(value) > 0) or (self.doubted is not None and self.doubted[row]):
            return None
        return "worse" if value > 0 else "better"

    def text(self, row: int) -> str:
        """Return a cell as the window, the terminal and the report show it."""
        value = self.values[row]
        if self.is_text:
            return units.printable(self.shorten(value)) if value else ""
        if limits := self.limits(row):
            return self._bound_text(row, *limits)
        if self.missing and math.isnan(value):
            return self.missing(row)
        if words := self.in_words(row):
            return words
        mark = self.marks[row] if self.marks and not math.isnan(value) else ""
        return mark + self._number(row, value, signed=self.signed)

    def _bound_text(self, row: int, low: float, high: float) -> str:
        if low > 0:
            mark, bound = "≥ ", low
        elif low == 0 or high <= 0:
            mark, bound = "≤ ", high
        else:
            mark, bound = "± ", max(-low, high)
        text = self._number(row, bound, signed=self.signed and mark != "± ")
        return mark + text if math.isfinite(bound) else text

    def _number(self, row: int, value: float, *, signed: bool) -> str:
        if self.unit == "mixed" or self.brief:
            return units.brief(value, self.unit_at(row), signed=signed)
        return units.in_column(value, self.unit, self.largest, signed=signed)


def _order(keys: Array, *, descending: bool) -> Array:
    return np.argsort(-keys if descending else keys, kind="stable")


@dataclass
class Outline:
    """Makes a table a tree. Rows are in preorder."""

    parent: Array
    children: Callable[[int], Array]  # -1 gives the top level
    opened: Sequence[int] = ()  # at first the tree is open down to these rows, and the first is in view
    passes: Callable[[int], bool] = lambda _: False  # it only passes costs on, so a chain of such may fold
    headed: bool = False  # the top level is headings, which stay open and in their order


def _no_colour(_row: int) -> None:
    return None


@dataclass
class Table:
    """The first column names the rows."""

    columns: list[Column]
    included: Array | None = None  # false for rows outside the selection
    zero_cost: Array | None = None  # true for rows without cost, which are exported but not shown
    sort: str | None = None  # the key of the column that rows fall by at first
    outline: Outline | None = None
    selected: int | None = None
    also_selected: Callable[[int], bool] = lambda _: False  # a row that stands for the same subject as `selected`
    dimmed: Callable[[int], bool] = lambda _: False  # a row whose figures are not to be relied on
    sortable: bool = True
    colour: Callable[[int], Colour | None] = _no_colour
    detail: Callable[[int], str | None] = lambda _: None  # small print after the name
    target: Callable[[int], Target] = lambda _: Target()
    has_short_names: bool = False  # Spare width then goes to the figures.
    least_first: bool = False  # Numbers are sorted so at first, since less is better.
    numbering: Hashable = None  # of a tree whose rows are numbered anew for a drill or the like: what they go by
    order: Array | None = None  # the rows to export, if the window has arranged them

    def __len__(self) -> int:
        return len(self.columns[0].values)

    @property
    def has_swatches(self) -> bool:
        return self.colour is not _no_colour

    def column(self, key: str) -> Column | None:
        """Return the shown column with this key."""
        return next((column for column in self.columns if column.key == key and column.shown), None)

    def rows(self, *, zero_cost: bool = True) -> Array:
        """Return the rows of the selection, in the order that they are exported."""
        if self.order is not None:
            return self.order
        kept = np.ones(len(self), bool) if self.included is None else self.included
        rows = np.flatnonzero(kept if zero_cost or self.zero_cost is None else kept & ~self.zero_cost)
        column = self.column(self.sort) if self.sort and not self.outline else None
        return column.sorted(rows, descending=self.falls_by(column)) if column else rows

    def falls_by(self, column: Column) -> bool:
        """Return whether sorting by a column starts with its largest."""
        return not (column.is_text or self.least_first)
