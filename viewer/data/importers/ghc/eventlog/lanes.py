"""Walk many stretches of an eventlog at once.

An event's place follows only from the one before, which is too slow to do one by one. So each lane guesses an event
near its own start, and all lanes step together. A guess is proved when the walk from the start of the file lands on
it; a wrong one costs time, never an event.
"""

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.ghc.eventlog.events import HEADER, VARIABLE, unaligned

STOP = 0  # the length of an event that lanes leave to the walk
_LANE_BYTES = 2048
_SEARCH_BYTES = 96
_LONGEST_RUN_NS = 1 << 52
_LONGEST_GAP_NS = 1 << 34


class Lanes:
    """`lengths` gives each id's whole length, or VARIABLE, or STOP."""

    def __init__(self, data: bytes, lengths: Array) -> None:
        self._short, self._long = unaligned(data, 2), unaligned(data, 8)
        self._lengths = lengths
        self._edge = len(data) - 2 * HEADER
        starts = self._guess_starts()
        self._steps: list[tuple[Array, Array]] = []
        ends = self._walk(starts)
        #: For each guessed start: its lane, and where that lane stopped.
        self.shortcuts = dict(zip(starts.tolist(), enumerate(ends.tolist()), strict=True))

    def events(self, proved: list[int]) -> list[Array]:
        good = np.zeros(len(self.shortcuts), bool)
        good[proved] = True
        return [at[good.take(lanes)] for lanes, at in self._steps]

    def _next(self, at: Array) -> Array:
        length = self._lengths.take(self._short[at])
        if len(variable := np.flatnonzero(length == VARIABLE)):
            length[variable] = self._short[at[variable] + HEADER].astype(int) + HEADER + 2
        following: Array = at + length
        return following

    def _guess_starts(self) -> Array:
        trying = np.arange(0, max(self._edge - _SEARCH_BYTES, 0), _LANE_BYTES)
        found = [trying[:0]]
        for _ in range(_SEARCH_BYTES):
            if not len(trying):
                break
            second = np.minimum(self._next(trying), self._edge)
            third = np.minimum(self._next(second), self._edge)
            times = [self._long[at + 2].astype(float) for at in (trying, second, third)]
            plausible = (trying < second) & (second < third) & (times[0] < _LONGEST_RUN_NS) & (times[0] > 1 << 16)
            for later in times[1:]:
                plausible &= np.abs(later - times[0]) < np.minimum(times[0] / 2, _LONGEST_GAP_NS)
            found.append(trying[plausible])
            trying = trying[~plausible] + 1
        return np.sort(np.concatenate(found))

    def _walk(self, starts: Array) -> Array:
        ends = starts.copy()
        lanes, at, goal = np.arange(len(starts)), starts, np.append(starts[1:], self._edge)[: len(starts)]
        while len(lanes):
            following = self._next(at)
            moved = (following > at) & (following <= self._edge)
            if not moved.all():
                lanes, at, following, goal = lanes[moved], at[moved], following[moved], goal[moved]
            self._steps.append((lanes, at))
            ends[lanes] = at = following
            going = at < goal
            if not going.all():
                lanes, at, goal = lanes[going], at[going], goal[going]
        return ends
