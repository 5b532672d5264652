"""Reading from a run, and remembering the results for as long as it is open."""

import functools
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from viewer.data.arrays import Array
from viewer.data.run import Run

P = ParamSpec("P")
T = TypeVar("T")

_RECENT = 8


def rows(run: Run, query: str, *parameters: Any) -> list[tuple[Any, ...]]:
    return run._cursor().execute(query, parameters).fetchall()


def columns(run: Run, query: str, *parameters: Any) -> dict[str, Array]:
    """NULL becomes NaN, or None in text. A number column with no NULL keeps its type."""
    found = run._cursor().execute(query, parameters).fetchnumpy()
    return {name: _filled(values) for name, values in found.items()}


def _filled(values: Any) -> Array:
    if not isinstance(values, np.ma.MaskedArray):
        return np.asarray(values)
    text = values.dtype == object
    filled: Array = values.data if text else values.data.astype(float, copy=False)
    filled[np.ma.getmaskarray(values)] = None if text else np.nan
    return filled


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


def kept(function: Callable[Concatenate[Run, P], T]) -> Callable[Concatenate[Run, P], T]:
    """Computed once for each run and arguments."""
    return _remembered(None)(function)


def recent(function: Callable[Concatenate[Run, P], T]) -> Callable[Concatenate[Run, P], T]:
    """The same for results that follow the selection, of which only the last few stay."""
    return _remembered(_RECENT)(function)


@kept
def words(run: Run) -> list[str]:
    return [text for (text,) in rows(run, "SELECT text FROM private.words ORDER BY id")]


@kept
def filled_columns(run: Run, table: str, track: int) -> frozenset[str]:
    counts = columns(run, f"SELECT count(COLUMNS(*)) FROM private.{table} WHERE track = ?", track)
    return frozenset(name for name, count in counts.items() if count[0])
