"""Text for a terminal. A profile's words are never taken for markup or escape codes."""

import codecs
import json
import re
import sys
from typing import Any, TextIO

from viewer.complaints import complain
from viewer.data import units
from viewer.data.analysis.metadata import metadata
from viewer.data.arrays import Array
from viewer.data.model.stack_labels import CALLED_BY
from viewer.data.run import Run
from viewer.export.summary import Section
from viewer.views.content.tables import Column

_PIPED_WIDTH = 200
_WIDTH_WITH_PATHS = 100  # of a table of call paths, which would take any width
_GAP = 2  # before each column
_JOINT_OF_A_PATH = re.compile(f"(?={CALLED_BY})|(?<=,)(?= by way of )")
_IN_ASCII = str.maketrans("·–µ›…×≈→", "--u>.x~>")


def _nearest_ascii(error: UnicodeError) -> tuple[str, int]:
    """Replace the signs that a terminal lacks, and spell other characters out, so that names stay apart."""
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(_IN_ASCII)
    return text.encode("ascii", "backslashreplace").decode(), error.end


codecs.register_error("nearest_ascii", _nearest_ascii)


def warn_of_problems(run: Run) -> None:
    """Print the run's problems to standard error, for a command whose output has no place for them."""
    for line in metadata(run).problem_lines:
        complain(line)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def _aligned(column: Column, rows: Array) -> list[str]:
    """Return a column's title and cells. The numbers line up, whatever small print stands after them."""
    parts = [[column.text(row) for row in rows]]
    parts.append([f"[{column.under[row]}]" * bool(column.under[row]) for row in rows] if column.under else [])
    parts.append([column.after[row] for row in rows] if column.after else [])
    padded = [[text.ljust(max(map(len, part))) for text in part] for part in parts[1:] if any(part)]
    cells = [column.title, *(" ".join(texts) for texts in zip(parts[0], *padded, strict=True))]
    return cells if column.is_text else [cell.rjust(max(map(len, cells))) for cell in cells]


def _lines_of_path(path: str, width: int) -> list[str]:
    """Return a call path on as many lines as it takes. It breaks between frames, and goes on indented."""
    first, *others = _JOINT_OF_A_PATH.split(path)
    lines = [first]
    for part in others:
        if len(lines[-1] + part) <= width or part == f"{CALLED_BY}…":
            lines[-1] += part
        else:
            lines.append(f" {part}")
    return lines


def _with_paths_wrapped(titles: list[str], rows: list[list[str]], width: int) -> list[list[str]]:
    """Return the rows, with further ones for the rest of each call path that would pass the table's width."""
    if not any(CALLED_BY in row[0] for row in rows):
        return rows
    _, *figures = zip(titles, *rows, strict=True)
    room = width - _GAP - sum(max(map(len, cells)) + _GAP for cells in figures)
    wrapped = []
    for name, *cells in rows:
        first, *others = _lines_of_path(name, room)
        wrapped.append([first, *cells])
        wrapped += [[line, *[""] * len(cells)] for line in others]
    return wrapped


class Terminal:
    """A console for lines and tables. It has a fixed width when piped, and spells in ASCII what it cannot encode."""

    def __init__(self, file: TextIO | None = None, *, widest: int | None = None) -> None:
        from rich.console import Console

        class PipeAwareConsole(Console):
            """A console that leaves a closed pipe, as after `| head`, to the command's own handler."""

            def on_broken_pipe(self) -> None:  # rich would exit with status 1
                raise BrokenPipeError

        file = file or sys.stdout
        if hasattr(file, "reconfigure"):
            file.reconfigure(errors="nearest_ascii")
        self._console: Console = PipeAwareConsole(
            file=file, width=None if file.isatty() else _PIPED_WIDTH, markup=False, highlight=False, emoji=False
        )
        if widest:
            self._console.width = min(self._console.width, widest)

    def line(self, text: str = "", style: str = "") -> None:
        self._console.print(units.printable(text), style=style, soft_wrap=True)

    def lines(self, title: str, texts: list[str]) -> None:
        if texts:
            self.line()
            self.line(title, "bold")
            for text in texts:
                self.line(f"  {text}")

    def section(self, section: Section) -> None:
        self.line()
        self.line(section.title, "bold")
        rows = _with_paths_wrapped(section.titles, section.cells, min(self._console.width, _WIDTH_WITH_PATHS))
        self.table(section.titles, [not column.is_text for column in section.columns], rows)

    def wide_section(self, section: Section) -> None:
        """Print a section with its small print, in as many blocks of columns as the terminal needs."""
        self.line()
        self.line(section.title, "bold")
        names, *figures = (_aligned(column, section.rows) for column in section.columns)
        blocks, room = [[names]], self._console.width
        for cells in figures:
            if len(blocks[-1]) > 1 and sum(max(map(len, own)) + 2 for own in (*blocks[-1], cells)) > room:
                blocks.append([names])
            blocks[-1].append(cells)
        for block in blocks:
            titles, *rows = map(list, zip(*block, strict=True))
            if block is not blocks[0]:
                self.line()
            self.table(titles, [False] * len(block), rows)

    def table(self, titles: list[str], numeric: list[bool], rows: list[list[str]]) -> None:
        from rich.table import Table
        from rich.text import Text

        table = Table(box=None, show_header=any(titles), header_style="dim", padding=(0, 0, 0, _GAP))
        for title, right in zip(titles, numeric, strict=True):
            table.add_column(
                Text(units.printable(title)), justify="right" if right else "left", no_wrap=right, overflow="fold"
            )
        for row in rows:
            table.add_row(*(Text(units.printable(cell)) for cell in row))
        self._console.print(table)
