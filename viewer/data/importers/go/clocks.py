"""Put the heap profiles of a process on the clock of its trace.

A trace counts from the start of the process, and a profile has only the date. A text profile names its cycle. Any
others are shifted together until their totals, of live and of allocated bytes, best match those of the cycles.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array, with_first
from viewer.data.importers.go.evidence import ALLOCATED_BYTES, LIVE_BYTES, Cycles, StackProfile
from viewer.data.model.track import Track

_MOST_CYCLES_TRIED, _MOST_PROFILES_TRIED = 2000, 16
_MOST_PROCESSES_TRIED = 8
_OUTLINE_CYCLES = 32  # of each process, by which those are chosen
_JUST_AFTER = 1e-6  # seconds
_LONE_PROFILE_SECONDS = 0.001  # stands in for the spacing, so that any later cycle is late
_SLACK = 4 << 20  # bytes that mean nothing: a trace rounds down to MiB, and a profile is sampled
_WORST_MISMATCH = 0.5  # Those of one process differ by a tenth or two.
_LATE_AFTER_FORCED = 0.5  # what it adds to the mismatch if the profiles come long after the forced cycles


class Placed(NamedTuple):
    """The times of some profiles on the track of one process, and how well they fit there."""

    track: Track
    times: Array
    mismatch: float
    is_exact: bool


class TracedProcesses:
    """The processes of a run's traces, each of which can take the profiles of one process."""

    def __init__(self, processes: Sequence[Cycles]) -> None:
        self._processes = processes
        self._is_taken = np.zeros(len(processes), bool)
        self._is_excerpt = np.array([cycles.track.is_excerpt for cycles in processes], bool)
        outlines = [np.linspace(0, len(cycles.end) - 1, _OUTLINE_CYCLES).round().astype(int) for cycles in processes]
        self._marked = np.array([cycles.marked[rows] for cycles, rows in zip(processes, outlines, strict=True)])
        self._allocated = np.array([cycles.allocated[rows] for cycles, rows in zip(processes, outlines, strict=True)])

    def place(self, profiles: Sequence[StackProfile]) -> Placed | None:
        """Return the times of the profiles in the process that they match best, or None if they match none."""
        fits: dict[int, Placed] = {}
        for index in self._likeliest(profiles[-1]):
            cycles = self._processes[index]
            fit = _by_cycle_numbers(profiles, cycles) or _by_shift(profiles, cycles)
            if fit and fit.mismatch <= _WORST_MISMATCH:
                fits[index] = fit
        if not fits:
            return None
        best = min(fits, key=lambda index: fits[index].mismatch)
        self._is_taken[best] = True
        return fits[best]

    def _likeliest(self, profile: StackProfile) -> list[int]:
        """Return the few free processes that come nearest to a profile's totals, since a whole fit is costly."""
        free = np.flatnonzero(~self._is_taken)
        if len(free) > _MOST_PROCESSES_TRIED:
            live = _difference(np.array(profile.total(LIVE_BYTES)), self._marked[free].reshape(-1, 1))
            allocated = _difference(np.array(profile.total(ALLOCATED_BYTES)), self._allocated[free].reshape(-1, 1))
            distances = live + allocated * ~self._is_excerpt[free].repeat(_OUTLINE_CYCLES)
            nearest = distances.reshape(len(free), -1).min(axis=1)
            free = np.sort(free[np.argsort(nearest, kind="stable")[:_MOST_PROCESSES_TRIED]])
        return [int(index) for index in free]


def _by_cycle_numbers(profiles: Sequence[StackProfile], cycles: Cycles) -> Placed | None:
    numbers = [profile.memory_statistics.get("NumGC", -1) for profile in profiles]
    if not np.isin(numbers, cycles.number).all():
        return None
    rows = np.searchsorted(cycles.number, numbers)
    mismatch = float(_mismatch(profiles, cycles, rows[None])[0])
    return Placed(cycles.track, np.maximum.accumulate(cycles.end[rows]), mismatch, is_exact=True)


def _by_shift(profiles: Sequence[StackProfile], cycles: Cycles) -> Placed | None:
    if len(profiles) > 1 and not all(profile.date for profile in profiles):
        return None
    offsets = np.array([profile.date - profiles[0].date for profile in profiles])
    tried = _spread_over(len(profiles), _MOST_PROFILES_TRIED)
    ends = cycles.end[np.union1d(_spread_over(len(cycles.end), _MOST_CYCLES_TRIED), _forced_rows(cycles))]
    # Each shift puts one profile just after one cycle.
    shifts = (ends[:, None] - offsets[tried] + _JUST_AFTER).ravel()
    if not len(shifts := shifts[shifts >= 0]):
        return None
    times = shifts[:, None] + offsets[tried]
    rows = (np.searchsorted(cycles.end, times) - 1).clip(0)
    mismatches = _mismatch([profiles[index] for index in tried], cycles, rows)
    best = int((mismatches + _LATE_AFTER_FORCED * _lateness(times, cycles, offsets)).argmin())
    return Placed(cycles.track, offsets + shifts[best], float(mismatches[best]), is_exact=False)


def _lateness(times: Array, cycles: Cycles, offsets: Array) -> Array | float:
    """Return for each row of times, from 0 to 1, how long after a forced cycle they are beside the profiles' spacing.

    Programs usually collect just before each profile. With too few forced cycles for that, no time is late.
    """
    forced = with_first(-np.inf, cycles.end[cycles.is_forced])
    if len(forced) <= len(offsets):
        return 0
    spacing = offsets[-1] / (len(offsets) - 1) if offsets[-1] else _LONE_PROFILE_SECONDS
    last_forced = forced[np.searchsorted(forced, times) - 1]
    delays = (times - last_forced) / spacing
    return np.asarray(delays.clip(max=1).mean(axis=1))


def _spread_over(count: int, most: int) -> Array:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def _forced_rows(cycles: Cycles) -> Array:
    forced = np.flatnonzero(cycles.is_forced)
    return np.asarray(forced[_spread_over(len(forced), _MOST_CYCLES_TRIED)])


def _mismatch(profiles: Sequence[StackProfile], cycles: Cycles, rows: Array) -> Array:
    """Return how ill the profiles match each row of cycles: the mean of their relative differences from those."""
    live = np.array([profile.total(LIVE_BYTES) for profile in profiles])
    allocated = np.array([profile.total(ALLOCATED_BYTES) for profile in profiles])
    traced = cycles.allocated[rows]
    if cycles.track.is_excerpt:  # It does not know what was allocated before it.
        allocated, traced = allocated - allocated[0], traced - traced[:, :1]
    return np.asarray(_difference(live, cycles.marked[rows]) + _difference(allocated, traced))


def _difference(profiled: Array, traced: Array) -> Array:
    return np.asarray(abs(profiled - traced).mean(axis=1) / (np.maximum(profiled, traced).mean(axis=1) + _SLACK))
