"""The periods of a runtime that records no single pauses: their allocation, stacked by allocator, or their GC."""

from dataclasses import replace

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
from viewer.views.content.charts import Axis, Chart, Layer
from viewer.views.content.common import Lazy, Target
from viewer.views.content.tables import Column, Table
from viewer.views.heap import stacked_costs
from viewer.views.heap.stacked_costs import CostLayer
from viewer.views.pauses.statistics import statistics_table
from viewer.views.time_axis import tallest, time_chart, visible

_EXPORTED_UNITS = {"start": "seconds", "stop": "seconds", "words": "words", "cells": "count"}
_EXPORTED_UNITS |= {"gc_count": "count", "gc_seconds": "seconds"}


def _name(table: dict[str, Array], period: int) -> str:
    return str(table["label"][period] or f"period {period + 1}")


def _chart(run: Run, track: Track, selection: Selection, layers: list[CostLayer], unit: str) -> Chart:
    """Return a box for each layer in each period, with the period's name over it. A click selects the period."""
    table = periods(run, track.id)
    tops = np.cumsum([0 * table["start"], *(layer.costs for layer in layers)], axis=0)
    middles = (table["start"] + table["stop"]) / 2
    drawn = tallest(middles, tops[-1], *visible(track, selection))
    boxes = [
        Layer("boxes", layer.colour, table["start"][drawn], top[drawn], base[drawn], table["stop"][drawn])
        for layer, top, base in zip(layers, tops[1:], tops, strict=False)
    ]
    high = float(tops[-1][drawn].max(initial=0)) or 1
    # A column behind each period shows where it lies, even if it has next to nothing.
    columns = Layer("boxes", "track", table["start"][drawn], np.full(len(drawn), 2 * high), None, table["stop"][drawn])
    chart = time_chart(track, selection, Axis(unit, 0, high), [columns, *boxes])
    chart.markers = [(middles[period], _name(table, period)) for period in drawn.tolist()]

    def target(x: float, y: float, reach: float) -> Target:
        period = nearest(middles, x)
        if abs(middles[period] - x) > reach:  # A short period is picked by its middle, a long one by its extent.
            period = min(int(np.searchsorted(table["stop"], x)), len(middles) - 1)
        start, stop, name = float(table["start"][period]), float(table["stop"][period]), _name(table, period)
        lines = [name, f"{track.when(start)} to {track.when(stop)}", _figures(table, period)]
        select = setting(range=Range(track.id, start, stop, name, int(table["period"][period])))
        if (index := int(np.searchsorted(tops[1:, period], y))) >= len(layers) or not layers[index].name:
            return Target("\n".join(lines), select)
        lines.append(f"{layers[index].name}: {units.exact(layers[index].costs[period], unit)}")
        return replace(layers[index].target, tip="\n".join(lines), click=select)

    chart.target, chart.marker_target = target, lambda x: target(x, np.inf, 0)
    return chart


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
    layers = stacked_costs.cost_layers(run, selection, costs, by)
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
    content = Content("pauses", "Periods", track.note or "", side=statistics_table(run, track, selection))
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
