"""Periods as bars on the time axis, for a runtime that records no single pauses."""

import numpy as np

from viewer.data import units
from viewer.data.content import Axis, Choice, Column, Content, Layer, Lazy, Switch, Table, Target
from viewer.data.index.about import about
from viewer.data.index.periods import periods, periods_in
from viewer.data.index.tracks import Track
from viewer.data.queries.shared.focus import nearest, range_on
from viewer.data.queries.shared.time_axis import tallest, time_chart, visible
from viewer.data.queries.statistics import statistics_table
from viewer.data.run import Run
from viewer.data.selection import Range, Selection, displaying, setting

_HEIGHTS = {"allocation": ("words", "words"), "GC time": ("gc_seconds", "seconds"), "GC count": ("gc_count", "count")}


def period_bars(run: Run, track: Track, selection: Selection) -> Content:
    found, chosen = periods(run, track.id), range_on(selection, track.id)
    ways = [way for way, (name, _) in _HEIGHTS.items() if np.nansum(found[name]) > 0] or ["GC count"]
    way = selection.display.pause_colours if selection.display.pause_colours in ways else ways[0]
    name, unit = _HEIGHTS[way]
    heights, unit = about(run).sized(np.nan_to_num(found[name]), unit)
    middles = (found["start"] + found["stop"]) / 2
    drawn = tallest(middles, heights, *visible(track, selection))
    inside = periods_in(run, chosen) if chosen else np.ones(len(heights), bool)

    def title(period: int) -> str:
        return str(found["label"][period] or f"period {period + 1}")

    def costs(period: int) -> str:
        """What the bar's height shows comes first."""
        texts = {
            "words": units.brief(*about(run).sized(float(found["words"][period]), "words")),
            "gc_count": units.plural(found["gc_count"][period], "GC"),
            "gc_seconds": units.brief(found["gc_seconds"][period], "seconds"),
        }
        order = sorted(texts, key=lambda column: column != name)
        return " · ".join(texts[column] for column in order if not np.isnan(found[column][period]))

    def target(x: float, _y: float, reach: float) -> Target:
        period = nearest(middles, x)
        if abs(middles[period] - x) > reach:  # A short period is picked by its middle, a long one by its extent.
            period = min(int(np.searchsorted(found["stop"], x)), len(middles) - 1)
        start, stop = float(found["start"][period]), float(found["stop"][period])
        picked = Range(track.id, start, stop, title(period), int(found["period"][period]))
        return Target(
            f"{title(period)}\n{track.when(start)} to {track.when(stop)}\n{costs(period)}", setting(range=picked)
        )

    layer = Layer("boxes", "minor", found["start"][drawn], heights[drawn], np.zeros(len(drawn)), found["stop"][drawn])
    layer.labels = Lazy(len(drawn), lambda box: costs(drawn[box]))
    layer.colours = ["minor" if inside[period] else "muted" for period in drawn]
    chart = time_chart(track, selection, Axis(unit, 0, float(heights[drawn].max(initial=0))), [layer])
    chart.target = target
    kinds = {
        "start": "seconds",
        "stop": "seconds",
        "words": "words",
        "cells": "count",
        "gc_count": "count",
        "gc_seconds": "seconds",
    }
    table = Table(
        [Column("Period", "text", Lazy(len(heights), title)), *(Column(n, u, found[n]) for n, u in kinds.items())],
        inside,
    )
    return Content(
        "pauses",
        "Periods",
        track.note or "",
        chart=chart,
        side=statistics_table(run, track, selection),
        switches=[
            Switch("Height", [Choice(units.sentence_case(w), w == way, displaying(pause_colours=w)) for w in ways])
        ],
        rows=lambda: table,
    )
