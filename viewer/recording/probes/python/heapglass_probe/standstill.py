"""Keep the program's threads from running while the probe refers to their objects.

If they ran, an object would outlive its last use, and so a file would be closed late. A thread that wants the GIL asks
for it after the switch interval that was set when it began to wait, so a long interval keeps it waiting.
"""

from __future__ import annotations

from gc import disable, enable, isenabled
from itertools import chain, islice, repeat
from sys import getswitchinterval, setswitchinterval
from time import perf_counter, sleep

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_ATTEMPTS = 30
_SHORT_INTERVAL = 0.0002  # seconds
_BUSY_STEPS = 500_000  # take a millisecond or two
_SURE_SHARE = 0.75  # of the long interval


class OutOfTime(Exception):
    """The program's threads are about to run again."""


class Standstill:
    """A block in which only this thread runs and nothing is collected, for nearly so many seconds."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._usual_interval = getswitchinterval()

    def __enter__(self) -> Standstill:
        setswitchinterval(_SHORT_INTERVAL)
        for _ in range(_ATTEMPTS):
            if self._others_wait_long():
                break
        setswitchinterval(self._seconds)
        # Any thread that still waits by the short interval takes its turn now, and then waits by the long one.
        settled = perf_counter() + 10 * _SHORT_INTERVAL
        while perf_counter() < settled:
            pass
        self.start = perf_counter()
        self._was_collecting = isenabled()
        disable()
        return self

    def _others_wait_long(self) -> bool:
        """Give up the GIL, and set the long interval on getting it back. Return whether that was soon enough.

        If it was not, this thread loses the GIL, and must not itself wait long for it. So the short interval is set
        again within the same call of a built-in function, which cannot be interrupted.
        """
        times: list[float] = []
        get_gil_anew: Iterator[float] = filter(None, map(sleep, [_SHORT_INTERVAL]))
        let_others_ask = filter(None, repeat(0, _BUSY_STEPS))
        note_time: Iterator[float] = filter(None, map(times.append, islice(iter(perf_counter, None), 1)))
        intervals = chain(get_gil_anew, [self._seconds], let_others_ask, [_SHORT_INTERVAL], note_time)
        list(map(setswitchinterval, intervals))
        return perf_counter() - times[0] < _SHORT_INTERVAL / 2

    def check_time(self) -> None:
        if perf_counter() - self.start > _SURE_SHARE * self._seconds:
            raise OutOfTime

    def __exit__(self, *_: object) -> None:
        if self._was_collecting:
            enable()
        # Python keeps whole microseconds, and rounds down.
        setswitchinterval(self._usual_interval + 1e-7)
