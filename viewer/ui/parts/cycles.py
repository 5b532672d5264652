"""Python's search for garbage cycles, kept on the thread that owns the Qt objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from pyqtgraph.util.garbage_collector import GarbageCollector

_SECONDS_BETWEEN_LOOKS = 0.2


@contextmanager
def collecting_on_this_thread() -> Iterator[None]:
    """Collect cycles from this thread's event loop, and not on whichever thread happens to allocate.

    A worker that destroys a QObject holds a lock of Qt's while it waits for the interpreter. If the window then
    connects a signal, it holds the interpreter while it waits for that lock, and both stand still for good.
    """
    collector = GarbageCollector(_SECONDS_BETWEEN_LOOKS)
    try:
        yield
    finally:
        # A collection that is due must not start inside Qt, which holds that lock while it disconnects the timer.
        collector.check()
        collector.timer.stop()
        del collector
        gc.enable()
