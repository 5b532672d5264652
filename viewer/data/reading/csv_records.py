"""Read the records of a log collector from a CSV export."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from viewer.data.reading import text
from viewer.data.reading.records import (
    DAMAGED,
    MESSAGES,
    TIMES,
    WRITERS,
    Keys,
    Record,
    Report,
    key_of,
    record_of,
)

_DELIMITERS = ",;\t"
_GLANCE_LINES = 200
_TITLE_ROWS = 5  # may stand above the header of a table


class CsvLayout(NamedTuple):
    """The layout of a CSV export."""

    delimiter: str
    keys: list[str]  # of each column
    rows_before: int  # titles and the header


def table_layout(glance: bytes) -> CsvLayout | None:
    """Return the layout of a table whose header names a message, or else of one whose rows all hold a quoted text."""
    decoded = [line.decode(errors="replace") for line in glance.split(b"\n", _GLANCE_LINES)[:_GLANCE_LINES]]
    for delimiter in _DELIMITERS:
        try:
            for number, line in enumerate(decoded[:_TITLE_ROWS], 1):
                names = next(csv.reader([line], delimiter=delimiter), [])
                keys = list(map(key_of, names))
                has_more_known = not set(keys).isdisjoint(TIMES + WRITERS)
                is_header = not set(keys).isdisjoint(MESSAGES) and (has_more_known or (number, len(keys)) == (1, 1))
                if is_header and not any(re.search(r"[\d{]\d|[{:]", name) for name in names):
                    return CsvLayout(delimiter, keys, rows_before=number)
            if table := _unnamed_layout(decoded, delimiter):
                return table
        except csv.Error:
            continue
    return None


def _unnamed_layout(lines: list[str], delimiter: str) -> CsvLayout | None:
    quoted_text = re.compile(rf'(?:^|{delimiter})"[^" ]*+ [^"]*+"(?:$|{delimiter})')
    if lines[0].lstrip().startswith("{") or not any(quoted_text.search(line) for line in lines[1:] if '"' in line):
        return None
    rows = [row for row in csv.reader(lines[:-1], delimiter=delimiter, strict=False) if row]
    if len({len(row) for row in rows}) != 1:
        return None
    if len(rows[0]) == 1 and not all(line.startswith('"') for line in lines[1:-1]):
        return None
    blanks = [sum(cell.count(" ") for cell in column) for column in zip(*rows, strict=True)]
    keys = list(map(key_of, rows[0]))
    keys[blanks.index(max(blanks))] = MESSAGES[0]
    return CsvLayout(delimiter, keys, rows_before=0)


def csv_records(lines: Iterator[bytes], table: CsvLayout, report: Report) -> Iterator[Record]:
    keys, rest = Keys(), islice(lines, table.rows_before, None)
    reader = csv.reader((text.decode(line) + "\n" for line in rest), delimiter=table.delimiter, strict=True)
    while True:
        line = table.rows_before + reader.line_num + 1
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error:
            report(DAMAGED, line)
            continue
        if record := record_of(line, dict(zip(table.keys, row, strict=False)), keys, None):
            yield record
        elif any(map(str.strip, row)):
            report(DAMAGED, line)
