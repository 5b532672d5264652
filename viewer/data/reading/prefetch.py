"""Use a second core for work that comes in batches."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
_AT_ONCE = 2


def prefetched(batches: Iterator[T]) -> Iterator[T]:
    """Yield the batches, making each on another thread while the one before is used. It must release the GIL."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = thread.submit(next, batches, None)
            yield batch


def in_parallel(tasks: Iterable[Callable[[], T]]) -> Iterator[T]:
    """Yield the results of the tasks in order, with two at work at a time. They must mostly release the GIL."""
    with ThreadPoolExecutor(_AT_ONCE) as threads:
        started = deque[Future[T]]()
        for task in tasks:
            started.append(threads.submit(task))
            if len(started) > _AT_ONCE:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
