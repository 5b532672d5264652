"""Write one pane, for a selection, as CSV, PNG, SVG or folded stacks. No display is needed."""

import argparse
from dataclasses import replace
from pathlib import Path

from viewer.cli.opening import add_files, opened, typed
from viewer.cli.terminal import warn_of_problems
from viewer.data import units
from viewer.data.analysis.focus import axis_track
from viewer.data.analysis.lookup import procedure_named, thread_named, type_named
from viewer.data.analysis.measures import recorded_measures
from viewer.data.analysis.metadata import tracks
from viewer.data.analysis.selection import MAIN_MEASURES, Selection
from viewer.data.errors import UsageError
from viewer.data.loading.assume import in_inferred_bytes
from viewer.data.run import Run
from viewer.export.files import inputs_of
from viewer.export.stacks import save_stacks
from viewer.export.tables import save_csv
from viewer.views.chips import checked_range
from viewer.views.content import Content
from viewer.views.overview import caption
from viewer.views.record_more import how_to_record
from viewer.views.registry import VIEWS

EXAMPLES = """examples:
  heapglass export tally.eventlog --view tree -o tree.csv --from 1 --to 4.6
  heapglass export tally.eventlog --view heap -o heap.png --procedure record
  heapglass export tally.eventlog --view flame --measure allocated -o allocated.svg"""
_ROW_WRITERS = {".csv": save_csv, ".folded": save_stacks}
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
    time = typed(units.parse_time)
    parser.add_argument("--from", dest="start", type=time, metavar="T", help="such as 1.5 or 200ms, on the run's axis")
    parser.add_argument("--to", dest="stop", type=time, metavar="T")
    parser.add_argument("--procedure", metavar="NAME", help="select a cost centre or procedure")
    parser.add_argument("--type", metavar="NAME", help="select a type or band")
    parser.add_argument("--thread", metavar="NAME", help="select a thread, by its name or id")
    parser.add_argument("--measure", choices=MAIN_MEASURES, help="what the top chart shows, and the rows are ranked by")
    parser.add_argument("--track", type=int, metavar="N", help="a process or appended run, from the view `tracks`")
    add_files(parser)


def run(arguments: argparse.Namespace) -> None:
    target, view = arguments.output, arguments.view
    form = target.suffix.lower()
    if form not in (_PICTURES if view == "window" else (*_ROW_WRITERS, *_PICTURES)):
        endings = ".png or .svg" if view == "window" else ".csv, .png, .svg or .folded"
        raise UsageError(f"{target}: the name must end in {endings}.")
    with opened(arguments.files, arguments) as profile:
        warn_of_problems(profile)
        selection = _selection(profile, arguments)
        if form in _ROW_WRITERS:
            _ROW_WRITERS[form](_content(profile, view, selection), target, inputs_of(profile))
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


def _selection(profile: Run, arguments: argparse.Namespace) -> Selection:
    if arguments.track is not None and arguments.track not in tracks(profile):
        raise UsageError(
            f"There is no track {arguments.track}; this run has {', '.join(map(str, list(tracks(profile))[:20]))}."
        )
    selection = Selection(track=arguments.track, measure=arguments.measure)
    if arguments.measure and arguments.measure not in recorded_measures(profile):
        raise UsageError(f"--measure {arguments.measure}: {how_to_record(profile, arguments.measure)}")
    if arguments.thread is not None:
        selection = replace(selection, thread=thread_named(profile, arguments.thread))
    if arguments.procedure is not None:
        selection = selection.choose(procedure_named(profile, arguments.procedure))
    if arguments.type is not None:
        selection = selection.choose(type_named(profile, arguments.type))
    if arguments.start is None and arguments.stop is None:
        return selection
    if (track := axis_track(profile, selection)) is None:
        raise UsageError("--from and --to need a time axis, and these files have none.")
    start = track.start if arguments.start is None else arguments.start
    stop = track.stop if arguments.stop is None else arguments.stop
    try:
        return replace(selection, range=checked_range(track, start, stop))
    except ValueError as error:
        raise UsageError(str(error)) from error
