"""Write one pane, for a selection, as CSV, PNG, SVG or folded stacks. No display is needed."""

import argparse
from pathlib import Path

from viewer.cli.opening import add_files, opened
from viewer.cli.selecting import add_selection_flags, selection_of
from viewer.cli.terminal import warn_of_problems
from viewer.data.analysis.in_bytes import in_inferred_bytes
from viewer.data.analysis.selection import Selection, folding
from viewer.data.errors import UsageError
from viewer.data.run import Run
from viewer.export.files import inputs_of
from viewer.export.rows import ROW_WRITERS
from viewer.views.content import Content
from viewer.views.overview import caption
from viewer.views.registry import VIEWS

EXAMPLES = """examples:
  heapglass export tally.eventlog --view tree -o tree.csv --from 1 --to 4.6
  heapglass export tally.eventlog --view heap -o heap.png --procedure record
  heapglass export tally.eventlog --view flame --measure allocated -o allocated.svg"""
_PICTURES = (".png", ".svg")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    panes = [*VIEWS, "window"]
    parser.add_argument("--view", required=True, choices=panes, metavar="PANE", help=", ".join(panes))
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=Path,
        metavar="OUT",
        help="a name that ends in .csv, .png, .svg or .folded",
    )
    parser.add_argument("--own-code", action="store_true", help="charge library frames to their callers")
    add_selection_flags(parser)
    add_files(parser)


def run(arguments: argparse.Namespace) -> None:
    target, view = arguments.output, arguments.view
    form = target.suffix.lower()
    if form not in (_PICTURES if view == "window" else (*ROW_WRITERS, *_PICTURES)):
        endings = ".png or .svg" if view == "window" else ".csv, .png, .svg or .folded"
        raise UsageError(f"{target}: the name must end in {endings}.")
    with opened(arguments.files, arguments, in_memory=form in ROW_WRITERS) as profile:
        warn_of_problems(profile)
        selection = selection_of(profile, arguments)
        if arguments.own_code:
            selection = folding(library=True)(selection).showing(library_rows=form in _PICTURES)
        if form in ROW_WRITERS:
            ROW_WRITERS[form](_content(profile, view, selection), target, inputs_of(profile))
        else:
            _save_picture(profile, view, selection, target)


def _content(profile: Run, view: str, selection: Selection) -> Content:
    content = VIEWS[view].content(profile, selection)
    if content.empty:
        raise UsageError(f"There is nothing in the {view} pane. {content.hint.in_one_line if content.hint else ''}")
    return content


def _save_picture(profile: Run, view: str, selection: Selection, target: Path) -> None:
    shown = in_inferred_bytes(profile)
    content = None if view == "window" else _content(shown, view, selection)
    from viewer.ui.startup import start_qt

    start_qt(offscreen=True)
    from viewer.ui import pictures

    if content:
        laid_out = pictures.pane_page(content, caption(shown, selection), selection)
    else:
        laid_out = pictures.window_page(profile, selection)
    with laid_out as page:
        pictures.save(pictures.encoded(page, target.suffix), target, inputs_of(profile))
