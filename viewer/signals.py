"""The signals that ask heapglass to stop, and two ways to meet them so that its temporary files are removed."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager


def named_signals(*names: str) -> list[int]:
    """Return the numbers of those that this system has."""
    return [getattr(signal, name) for name in names if hasattr(signal, name)]


_TERMINATIONS = named_signals("SIGTERM", "SIGHUP")


@contextmanager
def handling(numbers: list[int], handler: Callable[[int], object]) -> Iterator[None]:
    heeded = [number for number in numbers if signal.getsignal(number) is not signal.SIG_IGN]  # as under nohup
    previous = {number: signal.signal(number, lambda received, _: handler(received)) for number in heeded}
    try:
        yield
    finally:
        for number, before in previous.items():
            signal.signal(number, before)


def exiting_on_termination() -> AbstractContextManager[None]:
    """Return a context in which SIGTERM and SIGHUP raise an exception, as Ctrl+C does, so that `with` blocks end."""
    return handling(_TERMINATIONS, lambda number: sys.exit(128 + number))


@contextmanager
def noting_stops() -> Iterator[list[int]]:
    """Yield a list to which each such signal is only added. An exception inside Qt or an extension's import crashes."""
    received: list[int] = []
    with handling([signal.SIGINT, *_TERMINATIONS], received.append):
        yield received
