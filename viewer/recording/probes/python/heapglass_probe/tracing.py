"""Trace allocations with tracemalloc, so that a census can tell where its objects were made."""

from __future__ import annotations

import _tracemalloc
from _tracemalloc import _get_object_traceback, _get_traces, is_tracing, start, stop
from ctypes import c_void_p, pythonapi

from .stacks import PROBE_FOLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    Stack = Sequence[tuple[str, int]]  # files and lines, from the innermost

_DEPTH = 24  # frames; enough to get from inside most libraries to their caller
_RAW, _MEMORY, _OBJECTS = range(3)  # Python's allocators
_WATCHED = ("start", "stop", "is_tracing", "get_traced_memory", "_get_object_traceback")
_Allocator = c_void_p * 5  # PyMemAllocatorEx


def _allocators(*domains: int) -> dict[int, object]:
    found: dict[int, object] = {domain: _Allocator() for domain in domains}
    for domain, allocator in found.items():
        pythonapi.PyMem_GetAllocator(domain, allocator)
    return found


def _install(allocators: dict[int, object]) -> None:
    for domain, allocator in allocators.items():
        pythonapi.PyMem_SetAllocator(domain, allocator)


def _is_the_programs(stack: Stack) -> bool:
    return not (stack and stack[0][0].startswith(PROBE_FOLDER))


class Tracer:
    """The probe's use of tracemalloc, which ends for good as soon as the program calls that itself."""

    def __init__(self) -> None:
        self.is_on = False
        self.is_given_up = is_tracing()
        self._plain: dict[int, object] = {}
        self._hooks: dict[int, object] = {}
        self.wrappers = [self._giving_up(getattr(_tracemalloc, name)) for name in _WATCHED]
        vars(_tracemalloc).update(zip(_WATCHED, self.wrappers))

    def _giving_up(self, function: Callable[..., object]) -> Callable[..., object]:
        def call(*arguments: object) -> object:
            self.is_given_up = True
            self.stop()
            return function(*arguments)

        return call

    def start(self) -> None:
        if self.is_given_up or self.is_on:
            return
        raw, self._plain = _allocators(_RAW), _allocators(_MEMORY, _OBJECTS)
        self.is_on = True
        start(_DEPTH)
        self._hooks = _allocators(_MEMORY, _OBJECTS)
        # Threads call the raw allocator without the GIL, and before Python 3.12.9 one that does can crash `stop`.
        _install(raw)

    def stop(self) -> None:
        if self.is_on:
            self.is_on = False
            stop()

    def suspend(self) -> None:
        """Keep the traces and add none, so that the probe's own work is quick. The program must stand still."""
        if self.is_on:
            _install(self._plain)

    def resume(self) -> None:
        if self.is_on:
            _install(self._hooks)

    def stacks_of(self, objects: list[object]) -> Iterable[Stack | None]:
        """Return where each object was made, if that was while tracing."""
        if not self.is_on:
            return [None] * len(objects)
        return (stack if stack and _is_the_programs(stack) else None for stack in map(_get_object_traceback, objects))

    def live_by_stack(self) -> dict[Stack, list[int]]:
        """Return the bytes and the number of the blocks that each stack has allocated, and that are still in use."""
        totals: dict[Stack, list[int]] = {}
        for _, size, stack, *_ in _get_traces():
            total = totals.setdefault(stack, [0, 0])
            total[0] += size
            total[1] += 1
        return {stack: total for stack, total in totals.items() if _is_the_programs(stack)}
