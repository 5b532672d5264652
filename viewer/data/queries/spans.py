"""What the program was doing: spans as lanes on the time axis, and as a table."""

import numpy as np

from viewer.data import units
from viewer.data.arrays import Array
from viewer.data.content import Axis, Colour, Column, Content, Layer, Table, Target
from viewer.data.index.about import about
from viewer.data.index.access import words
from viewer.data.index.cache import cached_recent
from viewer.data.index.census import census
from viewer.data.index.pauses import counted, pauses
from viewer.data.index.spans import span_range, spans_of
from viewer.data.index.tracks import tracks
from viewer.data.queries.shared import costs
from viewer.data.queries.shared.focus import current_track, matching, offered_breakdowns, range_on
from viewer.data.queries.shared.time_axis import tallest, time_chart, visible
from viewer.data.run import Run
from viewer.data.selection import Selection, setting


def span_lanes(run: Run, selection: Selection) -> Content:
    track = current_track(run, selection)
    if not (track and "spans" in about(run).filled and len((found := spans_of(run, track.id))["start"])):
        return Content("lanes", "Span lanes")
    low, high = visible(track, selection)
    start, stop, known = found["start"], found["stop"], words(run)
    parts = []
    for level in range(found["level"].max() + 1):
        own = np.flatnonzero((found["level"] == level) & (stop >= low) & (start <= high))
        parts.append(own[tallest(start[own].clip(low), (stop - start)[own], low, high)])
    drawn = np.concatenate(parts)
    depth = -found["level"][drawn].astype(float)
    names = [known[name] for name in found["name"][drawn]]
    tints: list[Colour] = [
        int(name) if selection.search.lower() in known[name].lower() else "muted" for name in found["name"][drawn]
    ]
    layer = Layer("boxes", 0, start[drawn], depth, depth - 1, stop[drawn], names, tints)
    chart = time_chart(track, selection, Axis("count", -len(parts), 0), [layer])

    def target(x: float, y: float, reach: float) -> Target | None:
        distance = np.where(depth == np.ceil(y), np.maximum(start[drawn] - x, x - stop[drawn]), np.inf)
        if not len(drawn) or distance.min() > reach:
            return None
        span = int(drawn[distance.argmin()])
        length = units.brief(stop[span] - start[span], "seconds")
        tip = f"{found['detail'][span]}\n{length} from {track.when(start[span])}"
        return Target(tip, setting(range=span_range(run, track.id, span), moment=None))

    chart.target, chart.height = target, len(parts)
    return Content(
        "lanes",
        "Span lanes",
        chart=chart,
        rows=lambda: spans(run, selection).table or Table([Column("Span", "text", [])]),
    )


@cached_recent
def _span_figures(run: Run, track: int, series: int | None, census_pauses: bool) -> dict[str, Array]:
    found = spans_of(run, track)
    start, stop = found["start"], found["stop"]
    figures = {"time": stop - start}
    if tracks(run)[track].pauses:
        stops = pauses(run, track)
        so_far = np.append(0, np.cumsum(np.nan_to_num(stops["duration"]) * counted(run, track, None, census_pauses)))
        figures["paused"] = (
            so_far[np.searchsorted(stops.start, stop, "right")] - so_far[np.searchsorted(stops.start, start)]
        )
    if series is not None:
        heap = census(run, series)
        first, last = np.searchsorted(heap.times, start), np.searchsorted(heap.times, stop, "right")
        peaks = np.maximum.reduceat(np.append(heap.totals, 0), np.column_stack([first, last]).ravel())[::2]
        figures["peak"] = np.where(last > first, peaks, np.nan)
    return figures


def spans(run: Run, selection: Selection) -> Content:
    track = current_track(run, selection)
    if not (track and len((found := spans_of(run, track.id))["start"])):
        return Content("spans", "Spans", hint=about(run).advice("no_events", fallback="No spans were recorded."))
    series = next((key[0] for key in offered_breakdowns(run, selection) if census(run, key[0]).track == track.id), None)
    figures, chosen = _span_figures(run, track.id, series, selection.census_pauses), range_on(selection, track.id)
    # A span that is the range would leave itself as the only row, and nothing to go on to.
    chosen = None if chosen and chosen.name else chosen
    inside = (
        np.flatnonzero((found["stop"] >= chosen.start) & (found["start"] <= chosen.stop))
        if chosen
        else np.arange(len(found["start"]))
    )
    codes, row_of = np.unique(found["name"][inside], return_inverse=True)
    names, group = [words(run)[code] for code in codes], "overlapping the range" if chosen else costs.WHOLE_RUN
    table = Table(
        [Column("Span", "text", names), Column("Count", "count", np.bincount(row_of).astype(float), group)], sort="Time"
    )
    for name, title in (("time", "Time"), ("paused", "Pause time")):
        if name in figures:
            table.columns.append(
                Column(
                    title,
                    "seconds",
                    np.bincount(row_of, figures[name][inside], len(names)).astype(float),
                    group,
                    "time",
                )
            )
    if series is not None:
        peaks = np.full(len(names), np.nan)
        np.fmax.at(peaks, row_of, figures["peak"][inside])
        table.columns.append(Column("Peak live", census(run, series).unit, peaks, group, "live"))
        table.sort = "Peak live"

    def target(row: int) -> Target:
        own = inside[row_of == row]
        weight = np.nan_to_num(figures.get("peak", figures["time"])[own]) + figures["time"][own] * 1e-9
        tip = costs.row_tip(run, table, row, names[row]) + "\nClick to select its largest span"
        return Target(tip, setting(range=span_range(run, track.id, int(own[weight.argmax()])), moment=None))

    table.target, table.colour = target, lambda row: int(codes[row])
    table.included = matching(names, selection.search)
    table.selected = names.index(selection.range.name) if selection.range and selection.range.name in names else None
    return Content("spans", "Spans", table=table)
