"""Write every SQL view of a run as a Parquet file, for DuckDB, pandas or Spark."""

import argparse
from pathlib import Path

from viewer.cli.opening import add_files, opened
from viewer.cli.terminal import warn_of_problems
from viewer.export.sql import dump

EXAMPLES = """example:
  heapglass dump tally.eventlog -o tally-tables"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FOLDER")
    add_files(parser)


def run(arguments: argparse.Namespace) -> None:
    with opened(arguments.files, arguments) as profile:
        warn_of_problems(profile)
        print(f"{len(dump(profile, arguments.output))} files written to {arguments.output}")
