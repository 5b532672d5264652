"""What the program said of itself: spans, messages, and counts by closure."""

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import cached_recent, strings
from viewer.data.analysis.live.census import census
from viewer.data.analysis.live.focus import offered_breakdowns
from viewer.data.analysis.metadata import current_track, thread_names
from viewer.data.analysis.names import matches
from viewer.data.analysis.pauses.stops import PauseFilter
from viewer.data.analysis.selection import Moment, Scope, Selection, setting
from viewer.data.analysis.timeline import events
from viewer.data.arrays import Array, nearest
from viewer.data.findings.advice import advise
from viewer.data.run import Run
from viewer.views.content import Content
from viewer.views.content.common import Target
from viewer.views.content.tables import Column, Table
from viewer.views.cost_columns import row_tip, zero_cost_rows


def spans(run: Run, selection: Selection) -> Content:
    """Return the spans added up by name."""
    track = current_track(run, selection)
    if not (track and len((recorded := events.spans(run, track.id))["start"])):
        return Content("spans", "Spans", hint=advise(run, "no_events", fallback="No spans were recorded."))
    series = next(
        (b.series for b in offered_breakdowns(run, selection) if census(run, b.series).track == track.id), None
    )
    inside, scope = np.arange(len(recorded["start"])), Scope("run")
    # A span that is the range would leave itself as the only row, and nothing to go on to.
    span = chosen if (chosen := selection.range_on(track.id)) and not chosen.name else None
    costs = events.span_costs(run, track.id, series, span)
    if span:
        inside, scope = inside[(recorded["stop"] >= span.start) & (recorded["start"] <= span.stop)], Scope("overlap")
    if selection.thread is not None:
        inside = inside[recorded["thread"][inside] == selection.thread]
    ids, row_of_span = np.unique(recorded["name"][inside], return_inverse=True)
    names, counts = [strings(run)[id_] for id_ in ids], np.bincount(row_of_span).astype(float)
    table = Table(
        [Column("span", "Span", "text", names), Column("count", "Count", "count", counts, scope)], sort="time"
    )
    total_times = np.bincount(row_of_span, costs["time"][inside], len(names)).astype(float)
    table.columns.append(Column("time", "Time", "seconds", total_times, scope, "time"))
    if track.pauses and len(inside):
        wanted = PauseFilter(track.id, span, with_censuses=selection.census_pauses)
        paused = events.pause_time_by_group(run, wanted, inside, row_of_span).astype(float)
        table.columns.append(Column("pause_time", "Pause time", "seconds", paused, scope, "time"))
    if series is not None:
        np.fmax.at(peaks := np.full(len(names), np.nan), row_of_span, costs["peak_live"][inside])
        table.columns.append(Column("peak_live", "Peak live", census(run, series).unit, peaks, scope, "live"))
        table.sort = "time" if selection.measure == "time" else "peak_live"

    def target(row: int) -> Target:
        own = inside[row_of_span == row]
        time = costs["time"][own]
        size = np.nan_to_num(costs["peak_live"][own] if "peak_live" in costs else time)
        largest = own[np.lexsort((-time, -size))[0]]  # Of equal sizes, it is the longest.
        tip = row_tip(run, table, row, names[row]) + "\nClick to select its largest span"
        return Target(tip, setting(range=events.span_range(run, track.id, int(largest)), moment=None))

    table.target, table.included = target, matches(names, selection.search)
    table.selected = names.index(selection.range.name) if selection.range and selection.range.name in names else None
    return Content("spans", "Spans", table=table)


@cached_recent
def _matching_messages(run: Run, track: int, search: str) -> Array:
    return matches(events.messages(run, track).texts, search)


def messages(run: Run, selection: Selection) -> Content:
    track = current_track(run, selection)
    if not (track and len(events.messages(run, track.id).times)):
        return Content("messages", "Messages", hint=advise(run, "no_events", fallback="No messages were recorded."))
    (times, texts, threads), names = events.messages(run, track.id), thread_names(run)
    span, moment = selection.range_on(track.id), selection.moment_on(track.id)
    table = Table([Column("message", "Message", "text", texts), Column("time", "Time", track.time_unit, times)])
    table.included = _matching_messages(run, track.id, selection.search)
    if span:
        table.included = table.included & (times >= span.start) & (times <= span.stop)
    if selection.thread is not None:
        table.included = table.included & (threads == selection.thread)
    table.detail = lambda row: names.get(threads[row])
    table.selected = nearest(times, moment.time) if moment else None
    table.target = lambda row: Target(
        f"{texts[row]}\n{units.exact(times[row], track.time_unit)}", setting(moment=Moment(track.id, float(times[row])))
    )
    return Content("messages", "Messages", "in range" if span else "", table)


def closures(run: Run, selection: Selection) -> Content:
    counts, scope = events.closures(run), Scope("run")
    if not len(counts["name"]):
        return Content("closures", "Closures", hint=advise(run, "no_closures", fallback="No closures were counted."))
    columns = [
        Column("closure", "Closure", "text", counts["name"]),
        Column("arguments", "Arguments", "text", counts["arguments"], shown=False),
        Column("entries", "Entries", "count", counts["entries"], scope, "time"),
        Column(
            "allocates", "Allocates", "bytes", counts["allocates"], scope, "allocated", help="What its code allocated."
        ),
        Column(
            "allocated",
            "Allocated",
            "bytes",
            counts["allocated"],
            scope,
            "live",
            help="What was allocated of this closure.",
        ),
    ]
    table = Table(
        columns, matches(counts["name"], selection.search), zero_cost_rows(columns, len(counts["name"])), "allocates"
    )
    table.target = lambda row: Target(row_tip(run, table, row, counts["name"][row]))
    return Content("closures", "Closures", table=table)
