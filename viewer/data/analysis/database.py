"""Reading a run's private tables, and remembering results for as long as the run is open."""

import functools
from collections.abc import Callable, Iterable
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from viewer.data.array_types import Columns, Values
from viewer.data.run import Run

P = ParamSpec("P")
T = TypeVar("T")
_RECENT_RESULTS = 8


def cached(function: Callable[Concatenate[Run, P], T], limit: int | None = None) -> Callable[Concatenate[Run, P], T]:
    """Compute a function once for each run and arguments. With a `limit`, only the latest results stay."""

    @functools.wraps(function)
    def remembering(run: Run, /, *args: P.args, **kwargs: P.kwargs) -> T:
        results: dict[Any, T] = run.results.setdefault(remembering, {})
        key = (args, tuple(kwargs.items()))
        if key in results and not limit:
            return results[key]
        results[key] = result = results.pop(key) if key in results else function(run, *args, **kwargs)
        if limit and len(results) > limit:
            results.pop(next(iter(results)), None)
        return result

    return remembering


def cached_recent(function: Callable[Concatenate[Run, P], T]) -> Callable[Concatenate[Run, P], T]:
    """`cached`, for results that follow the selection and would otherwise pile up."""
    return cached(function, _RECENT_RESULTS)


def cached_last(function: Callable[Concatenate[Run, P], T]) -> Callable[Concatenate[Run, P], T]:
    """`cached`, for a result that is too large to keep more than one of."""
    return cached(function, 1)


def share_results(run: Run, other: Run, functions: Iterable[Callable[..., object]]) -> None:
    """Let two runs over one database compute these cached functions once between them."""
    for function in functions:
        other.results[function] = run.results.setdefault(function, {})


def rows(run: Run, query: str, *parameters: Any) -> list[tuple[Any, ...]]:
    return run.cursors.of_this_thread().execute(query, parameters).fetchall()


def columns(run: Run, query: str, *parameters: Any, order_by: str | None = None) -> Columns:
    """Return a query's columns. NULL becomes NaN, or None in text; numbers with no NULL keep their type.

    `order_by` names a column to sort by. Long tables nearly always arrive in order, which DuckDB would sort anyway.
    """
    fetched = run.cursors.of_this_thread().execute(query, parameters).fetchnumpy()
    result = {name: _without_mask(values) for name, values in fetched.items()}
    if order_by and (result[order_by][1:] < result[order_by][:-1]).any():
        order = np.argsort(result[order_by], kind="stable")
        return {name: values[order] for name, values in result.items()}
    return result


def _without_mask(values: Any) -> Values:
    if not isinstance(values, np.ma.MaskedArray):
        return np.asarray(values)
    is_text = values.dtype == object
    filled: Values = values.data if is_text else values.data.astype(float, copy=False)
    filled[np.ma.getmaskarray(values)] = None if is_text else np.nan
    return filled


@cached
def strings(run: Run) -> list[str]:
    """Return the texts that `string_id` columns stand for."""
    return [text for (text,) in rows(run, "SELECT text FROM private.strings ORDER BY id")]


def string_id(run: Run, text: str) -> int | None:
    return strings(run).index(text) if text in strings(run) else None


@cached
def filled_columns(run: Run, table: str, track: int) -> frozenset[str]:
    """Return the columns of a table that have any value on a track."""
    counts = columns(run, f"SELECT count(COLUMNS(*)) FROM private.{table} WHERE track = ?", track)
    return frozenset(name for name, count in counts.items() if count[0])
