"""How long each thread or capability spent in each state, in memory that does not follow the number of events."""

from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array

UNCOUNTED = 0  # the state whose time is not kept
_MOST_ROWS = 100_000
_FEWEST_STEPS = 50
_SHORTEST_STEP = 1000.0  # nanoseconds


class Transitions(NamedTuple):
    """Moments, in nanoseconds, at which an owner enters a state. It stays there until its next transition."""

    owner: Array
    state: Array
    time: Array

    def where(self, chosen: Array) -> "Transitions":
        return Transitions(*(column[chosen] for column in self))


class Intervals(NamedTuple):
    """Between `start` and `stop` the owner was in the state for `length`, which is less if several were merged."""

    owner: Array
    state: Array
    start: Array
    stop: Array
    length: Array

    def where(self, chosen: Array) -> "Intervals":
        return Intervals(*(column[chosen] for column in self))


def stable_order(keys: Array) -> Array:
    """Return the order of whole numbers. NumPy sorts those of 16 bits by radix, many times faster."""
    offsets = keys - keys.min() if len(keys) else keys
    return np.argsort(offsets.astype(np.min_scalar_type(offsets.max(initial=0))), kind="stable")


class StateHistory:
    """Collects intervals. Once there are many, those of one owner and state that start in one step of time merge."""

    def __init__(self) -> None:
        self._step, self._limit = 0.0, _MOST_ROWS
        self._intervals = Intervals(np.zeros(0, np.int64), np.zeros(0, np.uint8), *np.zeros((3, 0)))

    def add(self, transitions: Transitions) -> Transitions:
        """Take transitions that are sorted by owner and then by time. Return those that no later one has ended."""
        owner, state, time = transitions
        is_last = np.append(owner[1:] != owner[:-1], True)[: len(owner)]
        ended = np.flatnonzero(~is_last & (state != UNCOUNTED))
        ended = ended[stable_order(state[ended])]
        start, stop = time[ended], np.maximum(time[ended + 1], time[ended])
        new = _merged(Intervals(owner[ended], state[ended], start, stop, stop - start), self._step)
        self._intervals = Intervals(*map(np.concatenate, zip(self._intervals, new, strict=True)))
        if len(self._intervals.owner) > self._limit:
            self._coarsen()
        return transitions.where(np.flatnonzero(is_last & (state != UNCOUNTED)))

    def intervals(self) -> Intervals:
        return self._intervals

    def _coarsen(self) -> None:
        """Double the step until half of the rows are free again, unless the owners are so many that it cannot be."""
        rows = self._intervals
        rows = _merged(rows.where(np.lexsort((rows.start, rows.owner, rows.state))), self._step)
        while len(rows.owner) > _MOST_ROWS / 2 and self._step <= rows.start.max() / _FEWEST_STEPS:
            self._step = max(2 * self._step, _SHORTEST_STEP)
            rows = _merged(rows, self._step)
        self._intervals, self._limit = rows, max(_MOST_ROWS, 2 * len(rows.owner))


def _merged(rows: Intervals, step: float) -> Intervals:
    """Return rows that are sorted by state, owner and start, with those that start in one step joined."""
    if not (step and len(rows.owner)):
        return rows
    steps = np.floor(rows.start / step)
    differs = (rows.owner[1:] != rows.owner[:-1]) | (rows.state[1:] != rows.state[:-1]) | (steps[1:] != steps[:-1])
    first = np.flatnonzero(np.append(True, differs))
    stop, length = np.maximum.reduceat(rows.stop, first), np.add.reduceat(rows.length, first)
    return Intervals(rows.owner[first], rows.state[first], rows.start[first], stop, length)
