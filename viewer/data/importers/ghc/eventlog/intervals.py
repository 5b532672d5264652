"""How long each thread or capability spent in each state, in memory that does not follow the number of events."""

from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array
from viewer.data.reading.columns import changes

_MOST_ROWS = 100_000
_FEWEST_STEPS = 50
_SHORTEST_STEP = 1000.0  # nanoseconds


class Intervals(NamedTuple):
    """Between `start` and `stop` the owner was in the state for `length`, which is less if several were merged."""

    owner: Array
    state: Array
    start: Array
    stop: Array
    length: Array

    def where(self, rows: Array) -> "Intervals":
        return Intervals(*(column[rows] for column in self))


class StateHistory:
    """Collects intervals. Once there are many, those of one owner and state that start in one step of time merge."""

    def __init__(self) -> None:
        self.step = 0.0
        self._limit = _MOST_ROWS
        self._intervals = Intervals(np.zeros(0, np.int64), np.zeros(0, np.uint8), *np.zeros((3, 0)))

    def add(self, rows: Array) -> None:
        """Take a row of numbers for each interval."""
        owner, state, *times = rows.T
        new = Intervals(owner.astype(np.int64), state.astype(np.uint8), *times)
        self._intervals = Intervals(*map(np.concatenate, zip(self._intervals, new, strict=True)))
        if len(self._intervals.owner) > self._limit:
            self._coarsen()

    def intervals(self) -> Intervals:
        return self._intervals

    def _coarsen(self) -> None:
        """Double the step until half of the rows are free again, unless the owners are so many that it cannot be."""
        rows = self._intervals
        order = np.lexsort((rows.start, rows.owner, rows.state))
        rows = _merged(rows.where(order), self.step)
        while len(rows.owner) > _MOST_ROWS / 2 and self.step <= rows.start.max() / _FEWEST_STEPS:
            self.step = max(2 * self.step, _SHORTEST_STEP)
            rows = _merged(rows, self.step)
        self._intervals = rows
        self._limit = max(_MOST_ROWS, 2 * len(rows.owner))


def _merged(rows: Intervals, step: float) -> Intervals:
    """Return rows that are sorted by state, owner and start, with those that start in one step joined."""
    if not (step and len(rows.owner)):
        return rows
    steps = np.floor(rows.start / step)
    first = np.flatnonzero(changes(rows.owner) | changes(rows.state) | changes(steps))
    return Intervals(
        owner=rows.owner[first],
        state=rows.state[first],
        start=rows.start[first],
        stop=np.maximum.reduceat(rows.stop, first),
        length=np.add.reduceat(rows.length, first),
    )
