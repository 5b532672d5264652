"""The tracks of threads, of processors, and of the spans that lie in no thread's row."""

from dataclasses import replace

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import cached, cached_recent, strings
from viewer.data.analysis.metadata import metadata, thread_names
from viewer.data.analysis.selection import Range, Selection, setting
from viewer.data.analysis.timeline import events
from viewer.data.analysis.timeline.threads import activity, has_activity, state_shares, state_times
from viewer.data.arrays import Array
from viewer.data.model.track import Track
from viewer.data.run import Run
from viewer.views import events as event_views
from viewer.views.content import Content
from viewer.views.content.charts import RowLabel
from viewer.views.content.common import Colour, Target
from viewer.views.content.tables import Column, Table
from viewer.views.threads import threads
from viewer.views.time_axis import visible
from viewer.views.tracks.rows import STATE_COLOURS, RowChart, state_boxes

_MOST_THREADS = 16
_MOST_PROCESSORS = 64
_STEPS = 500
_STRIP_UNDER_SPANS = 0.25  # of a level
_ABOUT_COLLECTING = (
    "Its GC time includes waiting for the others to stop and to go on, so it may exceed the total of pauses."
)
_VERBS = {"running": "ran", "collecting": "GC", "blocked": "blocked"}


@cached
def busy_threads(run: Run, track: int) -> list[int]:
    """Return the threads that get a row: those with spans, and then those that ran most."""
    if not has_activity(run, track, "thread"):
        return []
    ids = activity(run, track, "thread").ids
    running = state_times(run, track, "thread", None).total("running", len(ids))
    has_spans = np.isin(ids, events.spans(run, track)["thread"])
    ranked = np.lexsort((-running, ~has_spans))[:_MOST_THREADS]
    shown, shown_has_spans = ids[ranked], has_spans[ranked]
    return [*sorted(shown[shown_has_spans].tolist()), *shown[~shown_has_spans].tolist()]


@cached_recent
def _thread_spans(run: Run, track: int, thread: int) -> tuple[Array, Array]:
    """Return a thread's spans, and the level of each."""
    table = events.spans(run, track)
    own = np.flatnonzero(table["thread"] == thread)
    return own, events.span_levels(table["start"][own], table["stop"][own])


@cached
def _rows_of_spans(run: Run, track: int) -> dict[int, tuple[Array, Array]]:
    return {thread: _thread_spans(run, track, thread) for thread in busy_threads(run, track)}


def has_spans_in_threads(run: Run, track: int) -> bool:
    return any(len(spans) for spans, _ in _rows_of_spans(run, track).values())


@cached
def other_spans(run: Run, track: int) -> dict[str, tuple[Array, Array]]:
    """Return by lane the spans that are in no thread's row, and the level of each."""
    table, lanes = events.spans(run, track), {}
    left = ~np.isin(table["thread"], busy_threads(run, track))
    for lane in np.unique(table["lane"][left]).tolist():
        own = np.flatnonzero(left & (table["lane"] == lane))
        lanes[strings(run)[lane]] = own, events.span_levels(table["start"][own], table["stop"][own])
    return lanes


def _unsearched(selection: Selection) -> Selection:
    """Return the selection that a track exports. A search takes no row from a track, as it does from a table."""
    return replace(selection, search="")


def span_rows(run: Run, track: Track, selection: Selection) -> Content:
    rows = RowChart(run, track, selection)
    for lane, (spans, levels) in other_spans(run, track.id).items():
        count = units.plural(len(spans), "span")
        rows.labels.append(RowLabel(lane, [(None, count)], Target(f"{lane}: {count}"), rows.levels))
        rows.add_spans(spans, levels)
    nothing = Table([Column("span", "", "text", [])])
    return Content(
        "lanes",
        "Spans",
        chart=rows.chart("Spans"),
        rows=lambda: event_views.spans(run, _unsearched(selection)).table or nothing,
    )


def thread_rows(run: Run, track: Track, selection: Selection) -> Content:
    ids, span = activity(run, track.id, "thread").ids, Range(track.id, *visible(track, selection))
    shown = busy_threads(run, track.id)
    if selection.thread is not None and selection.thread in ids and selection.thread not in shown:
        shown = [selection.thread, *shown]
    owners, edges = np.searchsorted(ids, shown).tolist(), np.linspace(span.start, span.stop, _STEPS + 1)
    times, rows = state_times(run, track.id, "thread", selection.range_on(track.id)), RowChart(run, track, selection)
    totals = {state: times.total(state, len(ids)) for state in ("running", "blocked")}
    for thread, owner, shares in zip(
        shown, owners, state_shares(run, track.id, "thread", tuple(owners), span, _STEPS), strict=True
    ):
        name = thread_names(run)[thread]
        lines = [
            f"{' on '.join(filter(None, state))}: {units.brief(seconds[owner], 'seconds')}"
            for state, seconds in times.seconds.items()
            if seconds[owner]
        ]
        target = Target("\n".join([name, *lines]), setting(thread=thread))
        figures = _figures({state: seconds[owner] for state, seconds in totals.items()})
        rows.labels.append(RowLabel(name, figures, target, rows.levels, selected=thread == selection.thread))
        spans, levels = _rows_of_spans(run, track.id).get(thread) or _thread_spans(run, track.id, thread)
        if len(spans):
            rows.add_spans(spans, levels, gap=_STRIP_UNDER_SPANS)
        else:
            rows.levels += 1
        rows.layers += state_boxes(shares, edges, 0.07 - rows.levels, _STRIP_UNDER_SPANS if len(spans) else 0.8)
    nothing = Table([Column("thread", "", "text", [])])
    return Content(
        "thread-rows",
        "Threads",
        chart=rows.chart("Threads"),
        rows=lambda: threads(run, _unsearched(selection)).table or nothing,
    )


def processor_rows(run: Run, track: Track, selection: Selection) -> Content:
    ids, noun = activity(run, track.id, "processor").ids, metadata(run).term("processor")
    span, selected = Range(track.id, *visible(track, selection)), selection.range_on(track.id)
    times, rows = state_times(run, track.id, "processor", selected), RowChart(run, track, selection)
    length = min(selected.stop, track.stop) - max(selected.start, track.start) if selected else track.stop - track.start
    totals = {state: times.total(state, len(ids)) for state in ("running", "collecting")}
    totals["idle"] = (length - totals["running"] - totals["collecting"]).clip(0)
    owners, edges = tuple(range(min(len(ids), _MOST_PROCESSORS))), np.linspace(span.start, span.stop, _STEPS + 1)
    for owner, shares in enumerate(state_shares(run, track.id, "processor", owners, span, _STEPS)):
        name = f"{noun} {ids[owner]}"
        lines = [f"{state}: {units.brief(seconds[owner], 'seconds')}" for state, seconds in totals.items()]
        figures = _figures({state: totals[state][owner] for state in ("running", "collecting")})
        rows.labels.append(RowLabel(name, figures, Target("\n".join([name, *lines, _ABOUT_COLLECTING])), rows.levels))
        rows.levels += 1
        rows.layers += state_boxes(shares, edges, 0.07 - rows.levels, 0.8)
    table = Table([Column("processor", noun, "text", [str(id_) for id_ in ids])])
    table.columns += [Column(state, state, "seconds", seconds) for state, seconds in totals.items()]
    title = units.sentence_case(units.plural_of(noun))
    return Content("processors", title, "blank where idle", chart=rows.chart(title), rows=lambda: table)


def _figures(seconds: dict[str, float]) -> list[tuple[Colour | None, str]]:
    """Return each state's time with its colour, so that the figures are also the legend."""
    return [
        (STATE_COLOURS[state], f"{_VERBS[state]} {units.brief(time, 'seconds')}") for state, time in seconds.items()
    ]
