"""Replay a heaptrack file's events, and keep snapshots of what each stack has live and has allocated.

Events have no times of their own: they lie between ticks, about 10 ms apart. The snapshots are taken at ticks, and
thinned out as the run goes on, so that memory follows the stacks and not the events.
"""

from typing import NamedTuple

import numpy as np

from viewer.data.array_types import Amounts, Counts, Identities, Rows, Sizes, Values
from viewer.data.arrays import Interner, count_by, sum_by
from viewer.data.kernels.heaptrack_events import KIND_COLUMNS, STACK_COLUMNS, Ledger

#: What a stack has allocated since the latest snapshot, by the names in the table of costs.
COSTS = ("bytes", "objects", "temporaries")

_TICK = 0.01  # seconds
_SHORTEST_GAP = 0.0095  # between two ticks of the timer, whose times are whole milliseconds
_MOST_SNAPSHOTS, _FEWEST_SNAPSHOTS = 200, 48  # before every other one is dropped
_MOST_CELLS = 500_000  # stacks in all snapshots together
_COST_COLUMNS = np.array([STACK_COLUMNS.index(name) for name in COSTS])


class LiveStacks(NamedTuple):
    """The stacks that have live blocks at one moment."""

    time: float
    stacks: Rows
    sizes: Sizes
    blocks: Counts


class IntervalCosts(NamedTuple):
    """The stacks that have allocated since the snapshot before, with a column for each of `COSTS`."""

    stacks: Rows
    costs: Amounts

    def plus(self, other: "IntervalCosts") -> "IntervalCosts":
        both, costs = np.concatenate([self.stacks, other.stacks]), np.concatenate([self.costs, other.costs])
        stacks = np.flatnonzero(count_by(both))
        return IntervalCosts(stacks, np.stack([sum_by(both, column)[stacks] for column in costs.T], axis=1))


class _GrowingArray:
    """Rows of numbers that are appended to, in one array for the kernel."""

    def __init__(self, columns: tuple[str, ...]) -> None:
        self._columns = columns
        self._room = np.zeros((0, len(columns)))
        self.rows = self._room

    def __getitem__(self, name: str) -> Values:
        return self.rows[:, self._columns.index(name)]

    def extend(self, count: int, **columns: Values) -> None:
        """Add so many rows, which are 0 where no column is given."""
        old, new = len(self.rows), len(self.rows) + count
        if new > len(self._room):
            self._room = np.zeros((2 * new, len(self._columns)))
            self._room[:old] = self.rows
        self.rows = self._room[:new]
        for name, values in columns.items():
            self[name][old:] = values


class History:
    """The heap so far. Only a stack that allocates has a row in `stacks`, and all here go by those rows."""

    def __init__(self) -> None:
        self.ledger = Ledger()
        self.kinds, self.stacks = _GrowingArray(KIND_COLUMNS), _GrowingArray(STACK_COLUMNS)
        self.row_of_stack = Interner[int]()  # by the id in the file
        self.time = 0.0  # of the latest tick
        self.peak_time = 0.0
        self.snapshots: list[LiveStacks] = []
        self.allocations: list[IntervalCosts] = []  # one for each snapshot
        self._interval = _TICK / 2
        self._peak = 0.0  # the ledger's, at the latest tick
        self.is_off_schedule = False  # The latest tick came sooner than the timer gives one.

    def add_kinds(self, sizes: Sizes, stack_ids: Identities) -> None:
        rows = np.fromiter(map(self.row_of_stack.__getitem__, stack_ids.tolist()), int)
        self.stacks.extend(len(self.row_of_stack) - len(self.stacks.rows))
        self.kinds.extend(len(sizes), size=sizes, stack=rows)

    def load(self, letters: Values, numbers: Values) -> None:
        """Give the ledger the next lines, once their kinds have been added."""
        self.ledger.load(letters.data, numbers.data, self.kinds.rows.ravel().data, self.stacks.rows.ravel().data)

    def tick(self, time: float) -> None:
        """Move the clock on, after the events before this time were replayed."""
        self.is_off_schedule = time - self.time < _SHORTEST_GAP
        self._move_to(time)
        if not self.snapshots or self.time >= self.snapshots[-1].time + self._interval:
            self._take_snapshot()
            cells = max(len(self.snapshots[-1].stacks), len(self.allocations[-1].stacks), 1)
            if len(self.snapshots) > np.clip(_MOST_CELLS // cells, _FEWEST_SNAPSHOTS, _MOST_SNAPSHOTS):
                self._thin_out()

    def finish(self, *, ends_with_tick: bool) -> None:
        """Take the last snapshot."""
        self._move_to(self.time if ends_with_tick else self.time + _TICK / 2)
        if not self.snapshots or self.snapshots[-1].time < self.time:
            self._take_snapshot()
            return
        self.snapshots.pop()
        earlier = self.allocations.pop()
        self._take_snapshot()
        self.allocations[-1] = earlier.plus(self.allocations[-1])

    def at_peak(self) -> LiveStacks:
        """Return the heap right after the event that made it largest."""
        has_changed = self.stacks["peak"] == self.ledger.peak
        sizes = np.where(has_changed, self.stacks["peak_live"], self.stacks["live"])
        blocks = np.where(has_changed, self.stacks["peak_blocks"], self.stacks["live_blocks"])
        return _snapshot(self.peak_time, sizes, blocks)

    def _move_to(self, time: float) -> None:
        time = max(time, self.time)
        if self.ledger.peak != self._peak:
            self._peak, self.peak_time = self.ledger.peak, (self.time + time) / 2
        self.time = time

    def _take_snapshot(self) -> None:
        self.snapshots.append(_snapshot(self.time, self.stacks["live"], self.stacks["live_blocks"]))
        stacks = np.flatnonzero(self.stacks["objects"] + self.stacks["temporaries"])
        cells = np.ix_(stacks, _COST_COLUMNS)
        self.allocations.append(IntervalCosts(stacks, self.stacks.rows[cells]))
        self.stacks.rows[cells] = 0

    def _thin_out(self) -> None:
        """Drop every other snapshot, but not the latest."""
        for dropped in range(len(self.snapshots) - 2, 0, -2):
            del self.snapshots[dropped]
            self.allocations[dropped] = self.allocations.pop(dropped).plus(self.allocations[dropped])
        self._interval = (self.time - self.snapshots[0].time) / len(self.snapshots)


def _snapshot(time: float, sizes: Sizes, blocks: Counts) -> LiveStacks:
    stacks = np.flatnonzero(blocks)
    return LiveStacks(time, stacks, sizes[stacks], blocks[stacks])
