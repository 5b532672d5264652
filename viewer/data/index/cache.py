"""Remembering results for as long as their run is open."""

import functools
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from viewer.data.run import Run

P = ParamSpec("P")
T = TypeVar("T")
_RECENT = 8


def _remembered(limit: int | None) -> Callable[[Callable[Concatenate[Run, P], T]], Callable[Concatenate[Run, P], T]]:
    def decorate(function: Callable[Concatenate[Run, P], T]) -> Callable[Concatenate[Run, P], T]:
        @functools.wraps(function)
        def remembering(run: Run, /, *args: P.args, **kwargs: P.kwargs) -> T:
            known: dict[Any, T] = run._cache.setdefault(function, {})
            key = (args, tuple(kwargs.items()))
            if key in known and not limit:
                return known[key]
            known[key] = result = known.pop(key) if key in known else function(run, *args, **kwargs)
            if limit and len(known) > limit:
                known.pop(next(iter(known)), None)
            return result

        return remembering

    return decorate


def cached(function: Callable[Concatenate[Run, P], T]) -> Callable[Concatenate[Run, P], T]:
    """Computed once for each run and arguments."""
    return _remembered(None)(function)


def cached_recent(function: Callable[Concatenate[Run, P], T]) -> Callable[Concatenate[Run, P], T]:
    """The same for results that follow the selection, of which only the last few stay."""
    return _remembered(_RECENT)(function)
