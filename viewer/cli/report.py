"""Write one self-contained HTML page about a run, with no scripts and no need for a network."""

import argparse
from pathlib import Path

from viewer.cli.opening import add_files, opened
from viewer.data.errors import UsageError
from viewer.data.run import Run
from viewer.export.files import inputs_of, replacing
from viewer.export.report import page

EXAMPLES = """example:
  heapglass report tally.eventlog -o tally.html"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="OUT.html")
    add_files(parser)


def run(arguments: argparse.Namespace) -> None:
    with opened(arguments.files, arguments) as profile, replacing(arguments.output, inputs_of(profile)) as draft:
        draft.write_text(page(profile, *_charts(profile)), encoding="utf-8")


def _charts(profile: Run) -> tuple[dict[str, bytes], list[str]]:
    from viewer.ui.startup import start_qt

    try:
        start_qt(offscreen=True)
    except UsageError as error:  # A server may lack Qt's libraries; the figures are still worth having.
        return {}, [f"The charts are left out. {error}"]
    from viewer.export.report import report_charts
    from viewer.ui.pictures import as_png_files

    return as_png_files(report_charts(profile)), []
