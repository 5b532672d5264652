"""The flags that make a selection, for the commands that take one."""

import argparse
from dataclasses import replace

from viewer.cli.opening import typed
from viewer.data import time_of_day, units
from viewer.data.analysis.live.focus import axis_track
from viewer.data.analysis.lookup import procedure_named, thread_named, type_named
from viewer.data.analysis.metadata import tracks
from viewer.data.analysis.selection import MAIN_MEASURES, Selection
from viewer.data.errors import UsageError
from viewer.data.findings.measures import recorded_measures
from viewer.data.run import Run
from viewer.views.chips import typed_bounds
from viewer.views.record_more import how_to_record

_PARTS = ("start", "stop", "procedure", "type", "thread", "measure", "track")


def _time(text: str) -> str:
    """Return a time as it was typed, once it is seen to be one. Only the run can place a time of day."""
    if not time_of_day.is_time_of_day(text):
        typed(units.parse_time)(text)
    return text


def add_selection_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("selection")
    forms = "such as 1.5 or 200ms on the run's axis; or 14:05:30 or 2026-12-26T14:05, if its files have dates"
    group.add_argument("--from", dest="start", type=_time, metavar="T", help=forms)
    group.add_argument("--to", dest="stop", type=_time, metavar="T")
    group.add_argument("--procedure", metavar="NAME", help="select a cost centre or procedure")
    group.add_argument("--type", metavar="NAME", help="select a type or band")
    group.add_argument("--thread", metavar="NAME", help="select a thread, by its name or id")
    group.add_argument("--measure", choices=MAIN_MEASURES, help="what the top chart shows, and the rows are ranked by")
    group.add_argument("--track", type=int, metavar="N", help="a process or appended run, from the view `tracks`")


def has_selection(arguments: argparse.Namespace) -> bool:
    return any(vars(arguments)[part] is not None for part in _PARTS)


def selection_of(profile: Run, arguments: argparse.Namespace) -> Selection:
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
    if any(time_of_day.is_time_of_day(bound or "") for bound in (arguments.start, arguments.stop)):
        selection = selection.showing(time_of_day=True)
    try:
        return replace(selection, range=typed_bounds(track, arguments.start, arguments.stop))
    except ValueError as error:
        raise UsageError(str(error)) from error
