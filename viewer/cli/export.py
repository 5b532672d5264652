"""Write one pane, for a selection, as CSV or PNG. No display is needed."""

import argparse
from dataclasses import replace
from pathlib import Path

from viewer.cli.opening import add_files, opened, typed
from viewer.cli.terminal import warn_of_problems
from viewer.data import units
from viewer.data.analysis.focus import axis_track
from viewer.data.analysis.lookup import procedure_named, type_named
from viewer.data.analysis.metadata import tracks
from viewer.data.analysis.selection import Selection
from viewer.data.errors import UsageError
from viewer.data.run import Run
from viewer.export.files import inputs_of
from viewer.export.tables import save_csv
from viewer.views.chips import checked_range
from viewer.views.overview import caption
from viewer.views.panes import VIEWS

EXAMPLES = """examples:
  heapglass export tally.eventlog --view tree -o tree.csv --from 1 --to 4.6
  heapglass export tally.eventlog --view heap -o heap.png --procedure record"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    panes = [*VIEWS, "window"]
    parser.add_argument("--view", required=True, choices=panes, metavar="PANE", help=", ".join(panes))
    parser.add_argument(
        "-o", "--output", required=True, type=Path, metavar="OUT", help="a name that ends in .csv or .png"
    )
    time = typed(units.parse_time)
    parser.add_argument("--from", dest="start", type=time, metavar="T", help="such as 1.5 or 200ms, on the run's axis")
    parser.add_argument("--to", dest="stop", type=time, metavar="T")
    parser.add_argument("--procedure", metavar="NAME", help="select a cost centre or procedure")
    parser.add_argument("--type", metavar="NAME", help="select a type or band")
    parser.add_argument("--track", type=int, metavar="N", help="a process or appended run, from the view `tracks`")
    add_files(parser)


def run(arguments: argparse.Namespace) -> None:
    target, view = arguments.output, arguments.view
    form = target.suffix.lower()
    if form not in (".csv", ".png") or (view, form) == ("window", ".csv"):
        raise UsageError(f"{target}: the name must end in {'.png' if view == 'window' else '.csv or .png'}.")
    with opened(arguments.files, arguments) as profile:
        warn_of_problems(profile)
        selection = _selection(profile, arguments)
        content = None if view == "window" else VIEWS[view].content(profile, selection)
        if content and content.empty:
            raise UsageError(f"There is nothing in the {view} pane. {content.hint.in_one_line if content.hint else ''}")
        if content and form == ".csv":
            save_csv(content, target, inputs_of(profile))
            return
        from viewer.ui.startup import start_qt

        start_qt(offscreen=True)
        from viewer.ui import pictures

        image = (
            pictures.of_pane(content, caption(profile, selection), selection)
            if content
            else pictures.of_window(profile, selection)
        )
        pictures.save(image, target, inputs_of(profile))


def _selection(profile: Run, arguments: argparse.Namespace) -> Selection:
    if arguments.track is not None and arguments.track not in tracks(profile):
        raise UsageError(
            f"There is no track {arguments.track}; this run has {', '.join(map(str, list(tracks(profile))[:20]))}."
        )
    selection = Selection(track=arguments.track)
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
