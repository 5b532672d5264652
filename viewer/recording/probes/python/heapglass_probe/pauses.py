"""Time the collector's pauses, without running any Python code in the program's threads.

A callback that is written in Python would run the handler of any signal that came during the pause, and the collector
would swallow what that raises, such as KeyboardInterrupt. So the callbacks are put together from built-in functions.
"""

from __future__ import annotations

import gc
from _functools import partial  # type: ignore[import-not-found]
from _operator import itemgetter
from array import array
from itertools import repeat
from time import perf_counter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NUMBERS_PER_PAUSE = 4


class PauseLog:
    """For each collection: when it started and stopped, its generation, and how many objects it freed."""

    def __init__(self) -> None:
        self._numbers = array("d")
        latest: dict[str, Any] = {}  # what the callbacks were last given, by phase
        clock = iter(perf_counter, None)
        starts = map(latest.__setitem__, repeat("time"), clock)

        def latest_of(key: str) -> map[Any]:
            return map(latest.__getitem__, repeat(key))

        generations, freed = (map(itemgetter(key), latest_of("stop")) for key in ("generation", "collected"))
        stops = map(self._numbers.extend, zip(latest_of("time"), clock, generations, freed))
        # The second callback comes down to `getattr(phases, phase, info)`, which advances that phase's iterator.
        steps = {"start": property(partial(next, starts)), "stop": property(partial(next, stops))}
        phases = type("Phases", (), steps)()
        gc.callbacks.extend([latest.__setitem__, partial(getattr, phases)])

    def take(self, since: float) -> list[tuple[float, float, int, int]]:
        """Return and forget the pauses so far: the start in seconds `since` then, duration, generation and freed."""
        numbers = self._numbers[:]
        del self._numbers[: len(numbers)]
        rows = zip(*[iter(numbers)] * _NUMBERS_PER_PAUSE)
        return [
            (round(start - since, 6), round(stop - start, 7), int(generation), int(freed))
            for start, stop, generation, freed in rows
        ]
