"""Walk many stretches of an eventlog at once.

An event's place follows only from the one before, which is too slow to do one by one. So each lane guesses an event
near its own start, and all lanes step together. A guess is proved when the walk from the start of the file lands on
it; a wrong one costs time, never an event.
"""

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.ghc.eventlog.events import HEADER, NEVER, VARIABLE, unaligned

STOP = 0  # the length of an event that lanes leave to the walk
_LANE_BYTES = 2048
_SEARCH_BYTES = 96
_ROUNDS = 3
_SHORTEST_RUN_NS = 1 << 16
_LONGEST_GAP_NS = 1 << 30


class Lanes:
    """`lengths` gives each id's whole length, or VARIABLE, or STOP."""

    def __init__(self, data: bytes, lengths: Array) -> None:
        self._short, self._long = unaligned(data, 2), unaligned(data, 8)
        self._lengths = lengths
        self._edge = len(data) - 2 * HEADER
        self._steps: list[tuple[Array, Array]] = []
        #: For each place where a lane starts: its number, and where it stopped.
        self.shortcuts: dict[int, tuple[int, int]] = {}
        starts = guesses = self._guess_starts()
        goals = np.append(guesses, self._edge)
        for _ in range(_ROUNDS):
            first = len(self.shortcuts)
            ends = self._walk(starts, goals[np.searchsorted(guesses, starts, "right")], first)
            self.shortcuts |= zip(starts.tolist(), enumerate(ends.tolist(), first), strict=True)
            # A lane that stepped over the next guess shows it to be wrong, and goes on in its place.
            starts = np.array(sorted(set(ends[ends < self._edge].tolist()) - self.shortcuts.keys()), int)

    def events(self, proved: list[int]) -> list[Array]:
        good = np.zeros(len(self.shortcuts), bool)
        good[proved] = True
        lanes, at = (np.concatenate([np.zeros(0, int), *(step[part] for step in self._steps)]) for part in (0, 1))
        return [at[good.take(lanes)]]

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
            time = self._long[trying + 2]
            at = trying[(time < NEVER) & (time > _SHORTEST_RUN_NS) & (self._lengths.take(self._short[trying]) > 0)]
            second = np.minimum(self._next(at), self._edge)
            third = np.minimum(self._next(second), self._edge)
            times = [self._long[each + 2].astype(float) for each in (at, second, third)]
            plausible = second < third
            for later in times[1:]:
                plausible &= np.abs(later - times[0]) < np.minimum(times[0] / 2, _LONGEST_GAP_NS)
            found.append(at[plausible])
            trying = np.delete(trying, np.searchsorted(trying, found[-1])) + 1
        return np.sort(np.concatenate(found))

    def _walk(self, starts: Array, goal: Array, first: int) -> Array:
        ends = starts.copy()
        lanes, at = np.arange(len(starts)), starts
        while len(lanes):
            following = self._next(at)
            moved = (following > at) & (following <= self._edge)
            if not moved.all():
                lanes, at, following, goal = lanes[moved], at[moved], following[moved], goal[moved]
            self._steps.append((lanes + first, at))
            ends[lanes] = at = following
            going = at < goal
            if not going.all():
                lanes, at, goal = lanes[going], at[going], goal[going]
        return ends
