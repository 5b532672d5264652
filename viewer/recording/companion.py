"""What runs beside a recorded program: a recorder's companion, and the schedule of its censuses."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

import psutil

from viewer.complaints import complain
from viewer.data.errors import ProfileError, UsageError

_SHORTEST_WAIT = 0.5  # seconds
_RETRY_SECONDS = 0.25
_SHARE_OF_AGE = 0.1  # So a run of ten hours has about a hundred censuses.
_WAIT_PER_COST = 50
#: A verdict needs some censuses however short the run is, so the first ones may take a larger share of the time.
_EARLY_CENSUSES, _EARLY_WAIT_PER_COST = 8, 10


class ProcessTree:
    """The recorded process and its descendants. It has none if the program is known only by a URL."""

    def __init__(self, pid: int | None, *, with_descendants: bool = True) -> None:
        self._with_descendants = with_descendants
        self._root = None
        with suppress(psutil.Error):
            self._root = psutil.Process(pid) if pid else None

    def processes(self) -> list[psutil.Process]:
        """Return those that run now, the root first. Any may end at once, and then raises `psutil.Error`."""
        with suppress(psutil.Error):
            if self._root and self._root.is_running() and self._root.status() != psutil.STATUS_ZOMBIE:
                return [self._root, *(self._root.children(recursive=True) if self._with_descendants else [])]
        return []


def cpu_time(process: psutil.Process) -> float:
    """Return the seconds for which a process has run so far, in user and in system mode."""
    times = process.cpu_times()
    return times.user + times.system


class Companion:
    """A recorder's work while the program runs. No two of its methods run at once, and each needs a timeout.

    One that raises `OSError`, `psutil.Error` or one of our own errors is complained of once, and the program runs on.
    """

    has_lost_the_program = False  # Setting this ends the recording of a running process.

    def start(self, tree: ProcessTree) -> None:
        """Meet the program. If it was running already, this switches things on, and an error ends the command."""

    def take_census(self) -> float | None:
        """Take a census, and return the seconds that it cost the program. Return None to be asked again soon."""
        return 0

    def before_stop(self) -> None:
        """Save what is lost with the program: heapglass is about to pass on a signal that ends it, or to detach."""

    def finish(self) -> None:
        """Switch everything off. It is called whatever has failed, `start` included, and the program may be gone."""


def wait_after_census(censuses: int, age: float, cost: float) -> float:
    """Return the seconds until the next census, given how many were taken, in what time, and the last one's cost."""
    per_cost = _EARLY_WAIT_PER_COST if censuses < _EARLY_CENSUSES else _WAIT_PER_COST
    return max(_SHORTEST_WAIT, age * _SHARE_OF_AGE, cost * per_cost)


class Escort:
    """Calls one companion: for censuses from a thread of its own, at the interval given or else by the schedule."""

    def __init__(self, companion: Companion, interval: float) -> None:
        self._companion, self._interval = companion, interval
        self._turn, self._ended = threading.Lock(), threading.Event()
        self._complaints: set[str] = set()
        self._thread = threading.Thread(target=self._take_censuses, daemon=True)

    def start(self, tree: ProcessTree, *, may_fail: bool) -> None:
        if may_fail:
            self._companion.start(tree)
        else:
            self._call(lambda: self._companion.start(tree))
        self._thread.start()

    def before_stop(self) -> None:
        self._call(self._companion.before_stop)

    def finish(self) -> None:
        self._ended.set()
        with self._turn:
            self._guarded(self._companion.finish)

    def _take_censuses(self) -> None:
        started, censuses, wait = time.monotonic(), 0, min(self._interval or _SHORTEST_WAIT, _SHORTEST_WAIT)
        while not self._ended.wait(wait):
            cost = self._call(self._companion.take_census)
            age = time.monotonic() - started
            if cost is None:
                wait = max(_RETRY_SECONDS, age * _SHARE_OF_AGE / 4)
            else:
                censuses += 1
                wait = self._interval or wait_after_census(censuses, age, cost)

    def _call(self, method: Callable[[], float | None]) -> float | None:
        with self._turn:
            return None if self._ended.is_set() else self._guarded(method)

    def _guarded(self, method: Callable[[], float | None]) -> float | None:
        try:
            return method()
        except psutil.NoSuchProcess:
            return None
        except (OSError, psutil.Error, ProfileError, UsageError) as error:
            if str(error) not in self._complaints:
                self._complaints.add(str(error))
                complain(f"Part of the recording has failed: {error}")
            return None


@contextmanager
def escorting(companions: Sequence[Companion], interval: float) -> Iterator[list[Escort]]:
    """Yield an escort for each companion, to be started, and finish them all afterwards."""
    escorts = [Escort(companion, interval) for companion in companions]
    with ExitStack() as afterwards:
        for escort in escorts:
            afterwards.callback(escort.finish)
        yield escorts
