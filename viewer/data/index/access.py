"""Reading a run's tables as rows or as arrays."""

from typing import Any

import numpy as np

from viewer.data.arrays import Array
from viewer.data.index.cache import cached
from viewer.data.run import Run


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


@cached
def words(run: Run) -> list[str]:
    return [text for (text,) in rows(run, "SELECT text FROM private.strings ORDER BY id")]


@cached
def filled_columns(run: Run, table: str, track: int) -> frozenset[str]:
    counts = columns(run, f"SELECT count(COLUMNS(*)) FROM private.{table} WHERE track = ?", track)
    return frozenset(name for name, count in counts.items() if count[0])
