"""A table as CSV, as text for the clipboard, or as records for JSON."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from viewer.data.arrays import Array
from viewer.data.errors import UsageError
from viewer.export.csv_fields import write_columns
from viewer.export.files import replacing
from viewer.export.headers import header, metric_name
from viewer.views.content import Content
from viewer.views.content.common import cells_of_rows
from viewer.views.content.tables import Column, Table

_ROWS_AT_ONCE = 20_000
_TUPLES_AT_ONCE = 2000  # More would not stay in the processor's cache.


def write_rows(file: TextIO, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write CSV with plain line ends, for the other tools of a pipe."""
    write_columns(file, [[name] for name in names], line_end="\n")
    remaining = iter(rows)
    while batch := list(islice(remaining, _TUPLES_AT_ONCE)):
        write_columns(file, list(zip(*batch, strict=True)), line_end="\n")


def write_csv(file: TextIO, table: Table, rows: Array | None = None, delimiter: str = ",") -> None:
    columns = _exported(table)
    write_columns(file, [[header(column)] for column in columns], delimiter=delimiter)
    for cells in _batches(columns, table.rows() if rows is None else rows):
        write_columns(file, cells, delimiter=delimiter)


def records(table: Table, rows: Array) -> list[dict[str, Any]]:
    columns = _exported(table)
    names = [header(column) for column in columns]
    return [dict(zip(names, row, strict=True)) for cells in _batches(columns, rows) for row in zip(*cells, strict=True)]


def save_csv(content: Content, target: Path, inputs: Iterable[str]) -> None:
    if (table := content.exported()) is None:
        raise UsageError(f"{content.title} has no rows to export.")
    with replacing(target, inputs) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, table)


def _exported(table: Table) -> list[Column]:
    columns = [column for column in table.columns if not column.is_drawing and column.unit != "code"]
    if mixed := next((column for column in columns if column.unit == "mixed"), None):
        columns.append(Column("unit", "", "text", ["fraction" if unit == "share" else unit for unit in mixed.units]))
    return columns + [limit for column in columns for limit in _limit_columns(column)]


def _limit_columns(column: Column) -> list[Column]:
    """Return the least and the most that each row can be, if the column has rows that are known only so."""
    if column.bounds is None:
        return []
    limits = {"at least": column.bounds.low, "at most": column.bounds.high}
    return [
        replace(column, key=f"{column.key} {words}", values=values, missing=None) for words, values in limits.items()
    ]


def _batches(columns: list[Column], rows: Array) -> Iterator[list[list[Any]]]:
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        yield [_plain(column, rows[first : first + _ROWS_AT_ONCE]) for column in columns]


def _plain(column: Column, rows: Array) -> list[Any]:
    """Return cells as text or as bare numbers, whole ones without a decimal point."""
    if column.cell_keys:
        return [metric_name(column.cell_keys[row]) for row in rows.tolist()]
    if column.is_text:
        return cells_of_rows(column.values, rows)
    numbers = column.numbers[rows]
    numbers = numbers.round(0 if column.unit in ("bytes", "words", "cells", "count") else 9)
    is_known = np.isfinite(numbers)
    is_whole = (numbers == numbers.round()) & (np.abs(numbers) < 2**62)
    if is_whole.all():
        return list(numbers.astype(np.int64).tolist())
    mixed = numbers.astype(object)
    mixed[is_whole] = numbers[is_whole].astype(np.int64)
    mixed[~is_known] = None
    cells = list(mixed.tolist())
    if column.missing:
        return [column.missing(row) or None if cell is None else cell for cell, row in zip(cells, rows, strict=True)]
    return cells
