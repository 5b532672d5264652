"""The visible rows of a table, with their order and depth.

A tree is flattened here, and only where it is open, so its size and the width of its nodes cost nothing. A
*chain* is a run of calls that only pass their costs on; it is folded into one line, which shows its last row.
"""

from dataclasses import dataclass, field

import numpy as np

from viewer.data.arrays import Array
from viewer.data.model.tree import path_to
from viewer.views.content.tables import Column, Table
from viewer.views.measure_columns import offered_columns, usual_keys

_SHORTEST_CHAIN = 3
_LONGEST_CHAIN = 100


@dataclass
class TableState:
    """How the user has sorted and expanded one view's table. It is kept when the selection brings a new table."""

    sort: tuple[str, bool] | None = None  # a column's key, and whether it is descending
    expanded: set[int] = field(default_factory=set)
    unfolded: set[int] = field(default_factory=set)  # rows of chains that have a line each
    revealed: object = None  # the `context` in which the tree was last opened on its heaviest row
    measure: str | None = None  # under which it was sorted
    shape: object = None  # what its tree was made from; the rows of another mean other things
    #: The columns that the user has switched on or off, by the measure and the column's key.
    chosen: dict[tuple[str | None, str], bool] = field(default_factory=dict)


class VisibleRows:
    """After `lay_out`, `rows` and `depths` hold the table's row and the depth of each line on screen."""

    def __init__(self, table: Table, state: TableState, *, zero_cost: bool) -> None:
        self.table, self.state = table, state
        self._kept = np.ones(len(table), bool) if table.included is None else table.included.copy()
        if table.zero_cost is not None and not zero_cost:
            self._kept &= ~table.zero_cost
            if table.selected is not None and (table.included is None or table.included[table.selected]):
                self._kept[self._path(table.selected)] = True
        self.offered = offered_columns(table)
        self._children: dict[int, Array] = {}
        self._chains: dict[int, list[int]] = {}
        self.rows: Array = np.zeros(0, int)
        self.depths: Array = np.zeros(0, int)

    @property
    def sort(self) -> tuple[str, bool] | None:
        wanted, default = self.state.sort, self.table.column(self.table.sort) if self.table.sort else None
        if wanted and self.table.sortable and self._column(wanted[0]):
            return wanted
        return (default.key, self.table.falls_by(default)) if default else None

    def columns(self) -> list[Column]:
        """Return the columns on screen: the measure's own, as the user has changed them."""
        usual = usual_keys(self.table, self.offered, self.state.measure)
        names, *others = self.offered
        return [names, *(c for c in others if self.state.chosen.get((self.state.measure, c.key), c.key in usual))]

    def _column(self, key: str) -> Column | None:
        return next((column for column in self.offered if column.key == key), None)

    def choose(self, column: Column, is_wanted: bool) -> None:
        self.state.chosen[self.state.measure, column.key] = is_wanted

    def lay_out(self) -> None:
        if self.table.outline is None:
            self.rows = self._sorted(np.flatnonzero(self._kept))
            self.depths = np.zeros(len(self.rows), int)
            return
        rows, depths = [], []
        expanded = self.state.expanded
        waiting = [(self.children(-1) if self.table.outline.headed else self._sorted(self.children(-1)), 0)]
        while waiting:
            siblings, depth = waiting.pop()
            first_open = next((at for at, row in enumerate(siblings.tolist()) if row in expanded), len(siblings))
            rows.append(shown := siblings[: first_open + 1])
            depths.append(np.full(len(shown), depth))
            if first_open < len(siblings):
                waiting.append((siblings[first_open + 1 :], depth))
                end_of_chain = self.chain(int(shown[-1]))[-1]
                waiting.append((self._sorted(self.children(end_of_chain)), depth + 1))
        self.rows, self.depths = np.concatenate(rows), np.concatenate(depths)

    def children(self, row: int) -> Array:
        if row not in self._children:
            children = self.table.outline.children(row) if self.table.outline else np.zeros(0, int)
            self._children[row] = children[self._kept[children]]
        return self._children[row]

    def chain(self, row: int) -> list[int]:
        """Return the rows that are folded into the line that starts at `row`."""
        if row not in self._chains:
            chain, outline = [row], self.table.outline
            while outline and len(chain) < _LONGEST_CHAIN and chain[-1] not in self.state.unfolded:
                if len(self.children(chain[-1])) != 1 or not outline.passes(chain[-1]):
                    break
                chain.append(int(self.children(chain[-1])[0]))
            self._chains[row] = chain if len(chain) >= _SHORTEST_CHAIN else [row]
        return self._chains[row]

    def unfold(self, row: int) -> None:
        chain = self.chain(row)
        self.state.unfolded.update(chain)
        if row in self.state.expanded:
            self.state.expanded.add(chain[-1])
        self.state.expanded.update(chain[:-1])
        self._chains.clear()

    def reveal(self, row: int) -> int:
        """Open the tree down to a row, and return the row whose line shows it."""
        path = self._path(row)
        tops = set(self.children(-1).tolist())
        at = next((index for index, step in enumerate(path) if step in tops), len(path))
        while at < len(path):
            chain = self.chain(path[at])
            if row in chain[:-1]:
                self.unfold(path[at])
                continue
            if chain[-1] == row:
                return path[at]
            self.state.expanded.add(path[at])
            at += len(chain)
        return row

    def position(self, row: int) -> int | None:
        positions = np.flatnonzero(self.rows == row)
        return int(positions[0]) if len(positions) else None

    def _path(self, row: int) -> list[int]:
        return path_to(self.table.outline.parent, row) if self.table.outline else [row]

    def _sorted(self, rows: Array) -> Array:
        sort = self.sort
        if sort is None or (column := self._column(sort[0])) is None:
            return rows
        # Ties, such as rows with nothing live, are ordered by allocation.
        other = next((c for c in self.table.columns if c.shown and c.bar == "allocated" and c is not column), None)
        return column.sorted(other.sorted(rows, descending=True) if other else rows, descending=sort[1])
