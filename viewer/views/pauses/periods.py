"""The periods of a runtime that records no single pauses: their allocation, stacked by allocator, or their GC."""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np

from viewer.data import units
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.selection import Range, Selection, displaying, setting
from viewer.data.analysis.stacks.costs import periods, periods_in
from viewer.data.analysis.stacks.costs_over_time import costs_in_periods, timed_profiles
from viewer.data.arrays import Array, nearest
from viewer.data.model.track import Track
from viewer.data.run import Run
from viewer.views.content import Choice, Content, LegendEntry, Switch
from viewer.views.content.charts import Axis, Chart, Layer, Note
from viewer.views.content.common import Lazy, Pale, Target
from viewer.views.content.tables import Column, Table
from viewer.views.heap import stacked_costs
from viewer.views.heap.layers import THINNEST_SELECTION
from viewer.views.heap.stacked_costs import CostLayer
from viewer.views.pauses.statistics import statistics_table
from viewer.views.time_axis import tallest, time_chart, visible

_MOST_EQUAL_WIDTHS = 30  # More could not be labelled, so they lie on the clock, where a range can be dragged.
_LETTERS_ACROSS = 105  # of the axis in a small window
_SHORTEST_LABEL = 9
_EXPORTED_UNITS = {"start": "seconds", "stop": "seconds", "words": "words", "cells": "count"}
_EXPORTED_UNITS |= {"gc_count": "count", "gc_seconds": "seconds"}


def _name(table: dict[str, Array], period: int) -> str:
    return str(table["label"][period] or f"period {period + 1}")


def _chart(run: Run, track: Track, selection: Selection, layers: list[CostLayer], unit: str) -> Chart:
    """Return a box for each layer in each period. A click selects the period, and with Ctrl all up to it."""
    table = periods(run, track.id)
    tops = np.cumsum([0 * table["start"], *(layer.costs for layer in layers)], axis=0)
    low, high = visible(track, selection)
    in_view = np.flatnonzero((table["stop"] >= low) & (table["start"] <= high))
    are_equal = 0 < len(in_view) <= _MOST_EQUAL_WIDTHS
    places = np.arange(len(table["start"]), dtype=float)
    left, right = (places, places + 1) if are_equal else (table["start"], table["stop"])
    middles = (left + right) / 2
    drawn = in_view if are_equal else tallest(middles, tops[-1], low, high)
    boxes = [
        Layer("boxes", layer.colour, left[drawn], top[drawn], base[drawn], right[drawn])
        for layer, top, base in zip(layers, tops[1:], tops, strict=False)
    ]
    totals = tops[-1][drawn]
    y = Axis(unit, 0, float(totals.max(initial=0)) or 1)
    names = [_name(table, period) for period in drawn.tolist()]
    # A column behind each period shows where it lies, even if it has next to nothing.
    columns = Layer("boxes", "track", left[drawn], np.full(len(drawn), 2 * y.high), None, right[drawn])
    if are_equal:
        ticks = list(zip(middles[drawn].tolist(), _labels(names, numbers=drawn + 1), strict=True))
        x = Axis("count", left[drawn[0]], right[drawn[-1]], ticks=ticks, names_columns=True)
        chart = Chart(x, y, [columns, *boxes])
        if span := selection.range_on(track.id):
            is_selected = periods_in(run, track.id, span)[drawn]
            _mark_selected(is_selected, columns, boxes)
            _rescale_if_thin(chart, middles[drawn][is_selected], totals[is_selected])
    else:
        chart = time_chart(track, selection, y, [columns, *boxes])
        chart.markers = list(zip(middles[drawn].tolist(), names, strict=True))

    def target(x: float, y: float, reach: float) -> Target:
        period = nearest(middles, x)
        if abs(middles[period] - x) > reach:  # A short period is picked by its middle, a long one by its extent.
            period = min(int(np.searchsorted(right, x)), len(middles) - 1)
        start, stop, name = float(table["start"][period]), float(table["stop"][period]), _name(table, period)
        lines = [name, f"{track.when(start)} to {track.when(stop)}", _figures(table, period)]
        own = Range(track.id, start, stop, name, int(table["period"][period]))
        under_pointer = Target()
        if (index := int(np.searchsorted(tops[1:, period], y))) < len(layers) and layers[index].name:
            lines.append(f"{layers[index].name}: {units.exact(layers[index].costs[period], unit)}")
            under_pointer = layers[index].target
        return replace(under_pointer, tip="\n".join(lines), click=setting(range=own), add=partial(_extended, own))

    chart.target, chart.marker_target = target, lambda x: target(x, np.inf, 0)
    return chart


def _labels(names: list[str], numbers: Array) -> list[str]:
    """Return the periods' numbers, with their names if the columns are wide enough for words."""
    if _LETTERS_ACROSS // len(names) < _SHORTEST_LABEL:
        return [str(number) for number in numbers]
    openings = Counter(name.partition(": ")[0] for name in names)
    labels = []
    for number, name in zip(numbers, names, strict=True):
        opening, _, rest = name.partition(": ")
        # Programs print their own name first. But `progress: 67%` says nothing without its opening.
        text = rest if openings[opening] > 1 and any(map(str.isalpha, rest)) else name
        labels.append(text if text == f"period {number}" else f"{number}: {text}")
    return labels


def _mark_selected(is_selected: Array, columns: Layer, boxes: list[Layer]) -> None:
    columns.colours = [columns.colour if selected else "card" for selected in is_selected]
    for layer in boxes:
        layer.colours = [layer.colour if selected else Pale(layer.colour) for selected in is_selected]


def _rescale_if_thin(chart: Chart, middles: Array, heights: Array) -> None:
    """Fit the scale to the selected periods, if they would be too low to see beside the others."""
    if 0 < heights.max(initial=0) < THINNEST_SELECTION * chart.y.high:
        chart.y.high = float(heights.max())
        chart.notes.append(Note(middles[heights.argmax()], chart.y.high, "rescaled to the selection", "text"))


def _extended(period: Range, selection: Selection) -> Selection:
    span = selection.range_on(period.track) or period
    return replace(selection, range=Range(period.track, min(span.start, period.start), max(span.stop, period.stop)))


def _size_unit(table: dict[str, Array]) -> str:
    return "bytes" if "bytes" in table else "words"


def _figures(table: dict[str, Array], period: int) -> str:
    size, count, seconds = (table[name][period] for name in (_size_unit(table), "gc_count", "gc_seconds"))
    texts = [units.brief(size, _size_unit(table)), units.plural(count, "GC"), units.brief(seconds, "seconds")]
    return " · ".join(text for text, value in zip(texts, (size, count, seconds), strict=True) if not np.isnan(value))


def allocation_by_period(run: Run, track: Track, selection: Selection) -> Content:
    """Return the periods stacked by the procedures or types that each of them lists."""
    offered, inside = timed_profiles(run, "allocated", track), periods_in(run, track.id, selection.range_on(track.id))
    by = stacked_costs.stacking_dimension(selection, list(offered))
    costs = costs_in_periods(run, offered[by], by, track.id)
    layers = stacked_costs.cost_layers(run, selection, costs, by, names_unlisted=True)
    totals = np.array([layer.costs[inside].sum() for layer in layers])
    title = "~ " * costs.estimated + "Allocated" + " in range" * (not inside.all())
    return Content(
        "allocated",
        "Allocation",
        "in each period" + " · ~ charged to callers by their share of the calls" * costs.estimated,
        chart=_chart(run, track, selection, layers, costs.unit),
        side=stacked_costs.cost_legend(layers, title, costs.unit, totals, selection),
        switches=[stacked_costs.stacking_switch({name: metadata(run).term(name) for name in offered}, by)],
        rows=lambda: stacked_costs.cost_rows(run, selection, costs, by, "allocated", inside),
    )


def period_bars(run: Run, track: Track, selection: Selection) -> Content:
    table, is_stacked = periods(run, track.id), bool(timed_profiles(run, "allocated", track))
    size, inside = _size_unit(table), periods_in(run, track.id, selection.range_on(track.id))
    figures = {size: ("Allocation", size), "gc_seconds": ("GC time", "seconds"), "gc_count": ("GC count", "count")}
    if selection.measure == "allocated":  # The top chart has it.
        del figures[size]
    ways = [name for name in figures if np.nansum(table[name]) > 0] or ["gc_count"]
    way = selection.display.pause_colours if selection.display.pause_colours in ways else ways[0]
    content = Content("pauses", f"{figures[way][0]} by period", side=statistics_table(run, track, selection))
    if way == size and is_stacked:
        stacked = allocation_by_period(run, track, selection)
        content.chart, content.legend = stacked.chart, _legend_entries(run, stacked.side)
    else:
        layer = CostLayer("", "allocated" if way == size else "minor", np.nan_to_num(table[way]), Target())
        content.chart = _chart(run, track, selection, [layer], figures[way][1])
    if content.chart and selection.measure == "allocated" and is_stacked:  # The top chart names the periods.
        content.chart.markers = []
    choices = [Choice(figures[name][0], name == way, displaying(pause_colours=name)) for name in ways]
    exported = [
        Column(name, name, unit, table[name.replace("cells", "objects")], header=name)
        for name, unit in _EXPORTED_UNITS.items()
    ]
    names = Column("period", "Period", "text", Lazy(len(inside), lambda period: _name(table, period)))
    content.switches, content.rows = [Switch("Height", choices)], lambda: Table([names, *exported], inside)
    return content


def _legend_entries(run: Run, legend: Table | None) -> list[LegendEntry]:
    """Return a legend's rows as entries of the header, since the statistics stand beside this chart."""
    if legend is None:
        return []
    shorten, names = metadata(run).vocabulary.shorten, legend.columns[0].values
    targets = [legend.target(row) for row in range(len(legend))]
    return [LegendEntry(shorten(names[row]), legend.colour(row), t.tip, t.click) for row, t in enumerate(targets)]
