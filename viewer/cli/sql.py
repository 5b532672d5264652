"""Run an SQL query on a run's views. A terminal gets a table; a pipe or a file gets CSV."""

import argparse
import io
import sys
from itertools import islice

from viewer.cli.opening import add_files, opened
from viewer.cli.terminal import Terminal, warn_of_problems
from viewer.export.sql import answer
from viewer.export.tables import write_rows

EXAMPLES = """examples:
  heapglass sql "SHOW TABLES" tally.eventlog
  heapglass sql "SELECT kind, count(*), max(duration) FROM pauses GROUP BY kind" tally.eventlog"""
_MOST_IN_A_TABLE = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY")
    add_files(parser)


def run(arguments: argparse.Namespace) -> None:
    with opened(arguments.files, arguments) as profile:
        warn_of_problems(profile)
        names, rows = answer(profile, arguments.query)
        if not sys.stdout.isatty():
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8")
            write_rows(sys.stdout, names, rows)
            return
        shown, terminal = list(islice(rows, _MOST_IN_A_TABLE)), Terminal()
        numeric = [not any(isinstance(row[at], str) for row in shown) for at in range(len(names))]
        terminal.table(names, numeric, [["NULL" if cell is None else str(cell) for cell in row] for row in shown])
        if next(rows, None):
            terminal.line(f"These are the first {_MOST_IN_A_TABLE:,} rows; redirect to a file for all.", "dim")
