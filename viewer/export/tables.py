"""A table as CSV, as text for the clipboard, or as records for JSON."""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from viewer.data import units
from viewer.data.arrays import Array
from viewer.data.errors import UsageError
from viewer.export.files import replacing
from viewer.export.headers import header, metric_name
from viewer.views.content import Content
from viewer.views.content.tables import Column, Table

_ROWS_AT_ONCE = 50_000
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")  # CSV can hold tabs and line ends.


def as_text(cell: Any) -> Any:
    """Return a cell that no spreadsheet takes for a formula, as it would `=<<`, and no terminal for a command."""
    if not isinstance(cell, str):
        return cell
    text = _CONTROL.sub(lambda control: units.printable(control[0]), cell)
    return f"'{text}" if cell.startswith(tuple("=+-@\t\n\r")) or _CONTROL.match(cell) else text


def write_rows(file: TextIO, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write CSV with plain line ends, for the other tools of a pipe."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(as_text, names))
    writer.writerows(map(as_text, row) for row in rows)


def write_csv(file: TextIO, table: Table, rows: Array | None = None, delimiter: str = ",") -> None:
    writer = csv.writer(file, delimiter=delimiter)
    columns = _exported(table)
    writer.writerow(as_text(header(column)) for column in columns)
    for cells in _batches(columns, table.rows() if rows is None else rows):
        guarded = (
            map(as_text, values) if column.is_text else values for column, values in zip(columns, cells, strict=True)
        )
        writer.writerows(zip(*guarded, strict=True))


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
        return [column.values[row] for row in rows.tolist()]
    numbers = column.numbers[rows]
    numbers = numbers.round(0 if column.unit in ("bytes", "words", "cells", "count") else 9)
    if np.isfinite(numbers).all() and (numbers % 1 == 0).all() and np.abs(numbers).max() < 2**62:
        return list(numbers.astype(np.int64).tolist())
    cells = [None if not math.isfinite(n) else int(n) if n.is_integer() else n for n in numbers.tolist()]
    if column.missing:
        return [column.missing(row) or None if cell is None else cell for cell, row in zip(cells, rows, strict=True)]
    return cells
