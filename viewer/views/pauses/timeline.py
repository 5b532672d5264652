"""The timeline of pauses, or of periods for a runtime that records no single pauses."""

import numpy as np

from viewer.data import units
from viewer.data.analysis.costs import periods, periods_in
from viewer.data.analysis.database import strings
from viewer.data.analysis.metadata import current_track
from viewer.data.analysis.pause_metrics import pause_metrics
from viewer.data.analysis.pauses import PAUSE_DIMENSIONS, PauseFilter, pauses, shown_pauses
from viewer.data.analysis.selection import Moment, Range, Selection, displaying, setting
from viewer.data.arrays import nearest
from viewer.data.model.track import Track
from viewer.data.run import Run
from viewer.views.content import Axis, Choice, Column, Content, Layer, Lazy, LegendEntry, Switch, Table, Target
from viewer.views.details import pause_in_brief, selected_pause
from viewer.views.pauses.bars import bar_heights, colourings, pause_bars
from viewer.views.pauses.statistics import pause_content, statistics_table
from viewer.views.time_axis import add_cursors, tallest, time_chart, visible

_PERIOD_UNITS = {"start": "seconds", "stop": "seconds", "words": "words", "cells": "count"}
_PERIOD_UNITS |= {"gc_count": "count", "gc_seconds": "seconds"}


def timeline(run: Run, selection: Selection) -> Content:
    if (current := current_track(run, selection)) and current.periods and not current.pauses:
        return _period_bars(run, current, selection)
    track, content = pause_content(run, selection, "pauses")
    if track is None:
        return content
    stops, ways, wanted = pauses(run, track.id), colourings(run, track.id), PauseFilter.of(selection, track.id)
    way = selection.display.pause_colours if selection.display.pause_colours in ways else ways[0]
    layers, legend, drawn = pause_bars(run, wanted.whole_run, way, *visible(track, selection))
    top = max((float(layer.y.max(initial=0)) for layer in layers), default=0)
    y_axis = Axis(track.pause_unit if stops.records("duration") else track.size_unit, 0, top)
    content.chart = time_chart(track, selection, y_axis, list(layers))
    add_cursors(run, selection, content.chart, labelled=True)
    # Fetched now, since a tooltip is made on the window's thread.
    bars = {name: stops[name][drawn] for name in ("number", "kind", "reason", "duration", "aborted", "census", "live")}
    heights, starts, texts = bar_heights(run, track.id)[drawn], stops.start[drawn], strings(run)

    def target(x: float, _y: float, reach: float) -> Target:
        if not len(near := np.flatnonzero(np.abs(starts - x) <= reach)):
            return Target("", setting(moment=Moment(track.id, x)))
        at = near[heights[near].argmax()]
        bar = {name: values[at] for name, values in bars.items()}
        what = [texts[bar["kind"]] if bar["kind"] >= 0 else "pause", *(f for f in ("aborted", "census") if bar[f])]
        lines = [f"{', '.join(what)} at {track.when(starts[at])}", units.exact(bar["duration"], track.pause_unit)]
        lines += [texts[bar["reason"]]] if bar["reason"] >= 0 else []
        lines += [] if np.isnan(bar["live"]) else [f"live: {units.exact(bar['live'], track.size_unit)}"]
        select = setting(moment=Moment(track.id, float(starts[at]), int(bar["number"])))
        return Target("\n".join(lines), select, lambda selection: select(selection).showing(data="details"))

    content.chart.target, content.rows = target, lambda: _rows(run, track, wanted)
    content.legend = legend + _waiting(run, wanted)
    choices = [Choice(f"By {name}", name == way, displaying(pause_colours=name)) for name in ways]
    content.switches += [Switch("Colour", choices, inline_limit=0)] * (len(ways) > 1)
    if (row := selected_pause(run, track, selection)) is not None:
        content.side, content.toggle = pause_in_brief(run, track, row), None
    return content


def _waiting(run: Run, wanted: PauseFilter) -> list[LegendEntry]:
    """The wait for threads is in no bar, and its row of the statistics may be out of sight."""
    wait, total = (pause_metrics(run, wanted).get(key) for key in ("pause_wait", "pause_time"))
    if not (wait and total and wait.value > total.value / 50):
        return []
    tip = "Before the pauses, while the other threads stopped."
    return [LegendEntry(f"+ {units.brief(wait.value, wait.unit)} of waiting", None, tip)]


def _rows(run: Run, track: Track, wanted: PauseFilter) -> Table:
    stops, rows, texts = pauses(run, track.id), np.flatnonzero(shown_pauses(run, wanted)), strings(run)

    def column(name: str, unit: str) -> Column:
        values = stops[name][rows]
        names = Lazy(len(rows), lambda row: texts[values[row]] if values[row] >= 0 else None)
        return Column(name, name, unit, names if unit == "text" else values.astype(float), header=name)

    unit_of = {"number": "count", "start": track.time_unit, "duration": track.pause_unit}
    unit_of |= dict.fromkeys(PAUSE_DIMENSIONS, "text")
    unit_of |= dict.fromkeys(("generation", "collection", "nested", "aborted"), "count")
    unit_of |= dict.fromkeys(("before", "live", "copied", "reclaimed"), track.size_unit)
    unit_of |= {"wait": track.pause_unit, "budget": track.pause_unit, "balance": "share"}
    return Table([*(column(*pair) for pair in unit_of.items() if stops.records(pair[0])), column("census", "count")])


def _period_bars(run: Run, track: Track, selection: Selection) -> Content:
    table, inside = periods(run, track.id), periods_in(run, track.id, selection.range_on(track.id))
    size = "bytes" if "bytes" in table else "words"
    figures = {size: ("Allocation", size), "gc_seconds": ("GC time", "seconds"), "gc_count": ("GC count", "count")}
    ways = [name for name in figures if np.nansum(table[name]) > 0] or ["gc_count"]
    way = selection.display.pause_colours if selection.display.pause_colours in ways else ways[0]
    heights, middles = np.nan_to_num(table[way]), (table["start"] + table["stop"]) / 2
    drawn = tallest(middles, heights, *visible(track, selection))

    def title(period: int) -> str:
        return str(table["label"][period] or f"period {period + 1}")

    def costs(period: int) -> str:
        """Return a period's figures, first the one that its bar shows."""
        known = [name for name in (size, "gc_count", "gc_seconds") if not np.isnan(table[name][period])]
        texts = {name: units.brief(table[name][period], figures[name][1]) for name in known}
        texts |= {"gc_count": units.plural(table["gc_count"][period], "GC")}
        return " · ".join(texts[name] for name in sorted(known, key=lambda name: name != way))

    def target(x: float, _y: float, reach: float) -> Target:
        period = nearest(middles, x)
        if abs(middles[period] - x) > reach:  # A short period is picked by its middle, a long one by its extent.
            period = min(int(np.searchsorted(table["stop"], x)), len(middles) - 1)
        start, stop = float(table["start"][period]), float(table["stop"][period])
        tip = f"{title(period)}\n{track.when(start)} to {track.when(stop)}\n{costs(period)}"
        return Target(tip, setting(range=Range(track.id, start, stop, title(period), int(table["period"][period]))))

    boxes = Layer("boxes", "minor", table["start"][drawn], heights[drawn], np.zeros(len(drawn)), table["stop"][drawn])
    boxes.labels = Lazy(len(drawn), lambda box: costs(drawn[box]))
    boxes.colours = ["minor" if inside[period] else "muted" for period in drawn]
    chart = time_chart(track, selection, Axis(figures[way][1], 0, float(heights[drawn].max(initial=0))), [boxes])
    chart.target = target
    exported = [
        Column(name, name, unit, table[name.replace("cells", "objects")], header=name)
        for name, unit in _PERIOD_UNITS.items()
    ]
    rows = Table([Column("period", "Period", "text", Lazy(len(heights), title)), *exported], inside)
    switch = Switch("Height", [Choice(figures[name][0], name == way, displaying(pause_colours=name)) for name in ways])
    side = statistics_table(run, track, selection)
    return Content("pauses", "Periods", track.note or "", chart=chart, side=side, switches=[switch], rows=lambda: rows)
