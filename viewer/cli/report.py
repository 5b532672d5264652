"""Write one self-contained HTML page about a run, with no scripts and no need for a network."""

import argparse
from contextlib import ExitStack
from pathlib import Path

from viewer.cli.compare import print_or_write
from viewer.cli.opening import add_files, opened
from viewer.cli.selecting import add_selection_flags, has_selection, selection_of
from viewer.cli.terminal import warn_of_problems
from viewer.data.loading.saved_archive import saved_set
from viewer.export.files import inputs_of
from viewer.export.pages import save_page
from viewer.export.report import report_html
from viewer.views.bookmarks import saved_marks

EXAMPLES = """examples:
  heapglass report tally.eventlog -o tally.html --from 1 --to 4.6 --procedure record
  heapglass report after -o fix.html --baseline before
  heapglass report leak.heapglass -o leak.html"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="OUT.html")
    parser.add_argument("--baseline", metavar="OLD", help="an earlier run to show the changes from")
    parser.add_argument(
        "--with-sources", action="store_true", help="include the source lines of findings and bookmarks"
    )
    add_selection_flags(parser)
    add_files(parser)


def run(arguments: argparse.Namespace) -> None:
    if saved_set(arguments.files) and not (arguments.baseline or has_selection(arguments)):
        print_or_write(arguments.files, arguments, arguments.output)
        return
    with ExitStack() as keep_open:
        profile = keep_open.enter_context(opened(arguments.files, arguments))
        baseline = keep_open.enter_context(opened([arguments.baseline], arguments)) if arguments.baseline else None
        if baseline:
            warn_of_problems(baseline)
        selection, marks = selection_of(profile, arguments), saved_marks(profile)
        page = report_html(profile, selection, marks, baseline, with_sources=arguments.with_sources)
        save_page(page, arguments.output, inputs_of(profile, *filter(None, [baseline])))
