"""Write cells as CSV a column at a time, since a step of Python for each of millions of cells is most of an export."""

import csv
import io
import re
from collections.abc import Sequence
from typing import Any, TextIO

import msgspec

from viewer.data import units

_CONTROLS = r"\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f"  # CSV can hold tabs and line ends.
_CONTROL = re.compile(f"[{_CONTROLS}]")
_FORMULA_STARTS = tuple("=+-@\t\n\r")
_NOT_PLAIN = re.compile(f'[{_CONTROLS}"\\n\\r]')
#: JSON spells a number as Python does, unless it is very large, very small or not finite.
_SPELLED_OTHERWISE = ("e", "0.0000")
_TRUTH_FIELDS = {True: "True", False: "False", None: ""}


def as_text(cell: Any) -> Any:
    """Return a cell that no spreadsheet takes for a formula, as it would `=<<`, and no terminal for a command."""
    if not isinstance(cell, str):
        return cell
    text = _CONTROL.sub(lambda control: units.printable(control[0]), cell)
    return f"'{text}" if cell.startswith(_FORMULA_STARTS) or _CONTROL.match(cell) else text


def write_columns(file: TextIO, columns: Sequence[Sequence[Any]], delimiter: str = ",", line_end: str = "\r\n") -> None:
    """Write one or more rows, given as columns. None is an empty field."""
    fields = [_fields(column, delimiter) for column in columns]
    if len(fields) == 1:  # An empty line would be no row.
        fields = [[field or '""' for field in fields[0]]]
    file.write(line_end.join(map(delimiter.join, zip(*fields, strict=True))) + line_end)


def _fields(cells: Sequence[Any], delimiter: str) -> list[str]:
    kinds = set(map(type, cells)) - {type(None)}
    if not kinds:
        return [""] * len(cells)
    if kinds == {bool}:
        return list(map(_TRUTH_FIELDS.__getitem__, cells))
    if kinds <= {int, float}:
        return _number_fields(cells)
    if kinds != {str}:
        return ["" if cell is None else _quoted(as_text(cell), delimiter) for cell in cells]
    distinct = set(cells) - {None, ""}
    joined = "".join(distinct)
    is_plain = delimiter not in joined and '"' not in joined and joined.isprintable()  # A pattern is slower.
    if is_plain and not {text[0] for text in distinct}.intersection(_FORMULA_STARTS):
        return [cell or "" for cell in cells]
    field_of = {text: _quoted(as_text(text), delimiter) for text in distinct}
    return [field_of.get(cell, "") for cell in cells]


def _number_fields(cells: Sequence[Any]) -> list[str]:
    text = msgspec.json.encode(cells)[1:-1].decode()
    has_only_finite_numbers = text.count("null") == cells.count(None)
    if has_only_finite_numbers and not any(sign in text for sign in _SPELLED_OTHERWISE):
        return text.replace("null", "").split(",")
    return ["" if cell is None else repr(cell) for cell in cells]


def _quoted(cell: Any, delimiter: str) -> str:
    if isinstance(cell, str) and delimiter not in cell and not _NOT_PLAIN.search(cell):
        return cell
    csv.writer(line := io.StringIO(), delimiter=delimiter).writerow([cell])
    return line.getvalue().removesuffix("\r\n")
