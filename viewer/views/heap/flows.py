"""The top chart of allocation and of time: how much there was as the run went on, and whose it was."""

from dataclasses import replace

import numpy as np

from viewer.data import units
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.pauses.metrics import paused_between
from viewer.data.analysis.pauses.stops import PauseFilter, has_timed_pauses
from viewer.data.analysis.selection import Moment, Range, Selection, Subject, setting
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.costs import CostFilter, read_costs
from viewer.data.analysis.stacks.costs_over_time import costs_in_steps, timed_profiles
from viewer.data.arrays import Array, with_last
from viewer.data.model.profile import Measure
from viewer.data.model.track import Track
from viewer.data.run import Run
from viewer.views import time_axis
from viewer.views.code.common import code_target
from viewer.views.colours import colours
from viewer.views.content import Content
from viewer.views.content.charts import Axis, Chart, Layer
from viewer.views.content.common import Target, subject_target
from viewer.views.content.tables import Column, Table
from viewer.views.heap import legends, stacked_costs
from viewer.views.heap.ranking import Bar, ranked_bars
from viewer.views.heap.stacked_costs import CostLayer
from viewer.views.palette import FAMILY_SIZE

_STEPS_OF_PAUSES = 100
_TITLES = {"allocated": "Allocation", "time": "Time"}


def sampled_costs(run: Run, track: Track, selection: Selection, measure: Measure) -> Content:
    """Return allocation a second, or the share of the time, from samples. The pauses lie on top of sampled time."""
    offered, visible = timed_profiles(run, measure, track), Range(track.id, *time_axis.visible(track, selection))
    by = stacked_costs.stacking_dimension(selection, list(offered))
    # Without the range, so that a drag finds the chart's steps in the cache.
    wanted = replace(CostFilter.of(selection, "type" if by == "type" else "node"), range=None)

    def layers_in(span: Range, *, in_one: bool = False) -> tuple[list[CostLayer], Array]:
        costs = costs_in_steps(run, offered[by], measure, by, wanted, span, in_one=in_one)
        edges = with_last(costs.starts, costs.stops[-1])
        layers = stacked_costs.cost_layers(run, selection, costs, by)
        return layers + (_pause_layers(run, track, selection, edges) if measure == "time" else []), edges

    span = selection.range_on(track.id) or Range(track.id, track.start, track.stop)
    selected = costs_in_steps(run, offered[by], measure, by, wanted, span, in_one=True)
    layers, title = (
        layers_in(span, in_one=True)[0],
        ("Self" if by == "procedure" else "Total") + " in range" * bool(selection.range),
    )
    totals = np.array([layer.costs.sum() for layer in layers])
    legend = stacked_costs.cost_legend(layers, title, selected.unit, totals, selection)
    content = _stepped(run, track, selection, *layers_in(visible), selected.unit, legend)
    content.switches = [stacked_costs.stacking_switch({name: metadata(run).term(name) for name in offered}, by)]
    is_sampled = measure == "time" or offered[by].estimated
    source = "from samples" * is_sampled + ", as a share of one processor's time" * (measure == "time")
    content.subtitle = " · ".join(filter(None, (content.subtitle, source)))

    def rows() -> Table:
        steps = costs_in_steps(run, offered[by], measure, by, wanted, span)
        edges = with_last(steps.starts, steps.stops[-1])
        on_top = _pause_layers(run, track, selection, edges) if measure == "time" else []
        return stacked_costs.cost_rows(run, selection, steps, by, measure, np.ones(len(steps.starts), bool), on_top)

    content.rows = rows
    return content


def has_pauses_in_wall_time(run: Run, track: Track) -> bool:
    return track.clock == "wall" and track.pause_unit == "seconds" and has_timed_pauses(run, track)


def _pause_layers(run: Run, track: Track, selection: Selection, edges: Array) -> list[CostLayer]:
    if not has_pauses_in_wall_time(run, track) or selection.drill:
        return []
    wanted = PauseFilter.of(selection, track.id).whole_run
    own = paused_between(run, wanted._replace(with_censuses=False), edges)
    censuses = (paused_between(run, wanted, edges) - own).round(9)
    layers = [CostLayer("GC pauses", "paused", own, Target()), CostLayer("census pauses", "census", censuses, Target())]
    return [layer for layer in layers if layer.costs.any()]


def time_in_pauses(run: Run, track: Track, selection: Selection) -> Content:
    """Return the share of the time that went to pauses, for a run without samples of its time."""
    edges = np.linspace(*time_axis.visible(track, selection), _STEPS_OF_PAUSES + 1)
    span = selection.range_on(track.id) or Range(track.id, track.start, track.stop)
    steps = np.linspace(span.start, span.stop, _STEPS_OF_PAUSES + 1)
    layers = _pause_layers(run, track, selection, steps)
    paused = sum((layer.costs for layer in layers), np.zeros(_STEPS_OF_PAUSES))
    layers.append(CostLayer("the rest", "card", np.diff(steps) - paused, Target()))
    totals, title = np.array([layer.costs.sum() for layer in layers]), "In range" if selection.range else "Whole run"
    legend = stacked_costs.cost_legend(layers, title, "seconds", totals, selection)
    content = _stepped(run, track, selection, _pause_layers(run, track, selection, edges), edges, "seconds", legend)
    step = f"in steps of {units.brief(edges[1] - edges[0], 'seconds')}"
    content.title, content.subtitle = "Time in pauses", " · ".join(filter(None, (step, track.note)))
    bounds = [Column("from", "From", "seconds", steps[:-1]), Column("to", "To", "seconds", steps[1:])]
    parts = [Column("census_time", layer.name, "seconds", layer.costs) for layer in layers if layer.colour == "census"]
    content.rows = lambda: Table([*bounds, Column("pause_time", "Pause time", "seconds", paused), *parts])
    return content


def _stepped(
    run: Run, track: Track, selection: Selection, layers: list[CostLayer], edges: Array, unit: str, legend: Table
) -> Content:
    """Return a chart of the layers' costs in each step, divided by its length."""
    rate_unit, x = "share" if unit == "seconds" else f"{unit}/s", np.repeat(edges, 2)[1:-1]
    by_name = {layer.name: layer.costs / np.diff(edges) for layer in layers}
    thin = stacked_costs.thin_selection(layers)
    layers = thin or layers
    tops = np.cumsum([np.zeros(len(edges) - 1), *(layer.costs / np.diff(edges) for layer in layers)], axis=0)
    areas = [
        Layer("area", layer.colour, x, np.repeat(top, 2), np.repeat(base, 2), name=layer.name)
        for layer, top, base in zip(layers, tops[1:], tops, strict=False)
    ]
    chart = time_axis.time_chart(track, selection, Axis(rate_unit, 0, float(tops.max())), areas)
    time_axis.add_markers(run, track, chart)
    time_axis.add_cursors(run, selection, chart, labelled=False)

    def legend_at(time: float) -> Table:
        rates = {name: values[legends.step_at(edges, time)] for name, values in by_name.items()}
        return legends.stacked_legend_at(legend, track.when(time), rate_unit, rates)

    def target(x: float, y: float, _reach: float) -> Target:
        step = legends.step_at(edges, x)
        when = f"from {track.when(edges[step])} to {track.when(edges[step + 1])}"
        if (index := int(np.searchsorted(tops[1:, step], y))) >= len(layers):
            return Target(f"All: {units.brief(tops[-1, step], rate_unit)}\n{when}", setting(moment=Moment(track.id, x)))
        layer = layers[index]
        return replace(layer.target, tip=f"{layer.name}\n{units.exact(layer.costs[step], unit)}\n{when}")

    chart.target = target
    measure = "time" if unit == "seconds" else "allocated"
    subtitle = "rescaled to the selection" if thin else ""
    return Content(measure, _TITLES[measure], subtitle, chart=chart, side=legend, side_at=legend_at)


def ranked_costs(run: Run, selection: Selection, measure: Measure) -> Content | None:
    """Return the largest procedures or types as bars, for costs that have neither a clock nor stacks."""
    by = "procedure" if read_costs(run, measure, "procedure") else "type"
    costs = read_costs(run, measure, by, CostFilter.of(selection, by))
    if not costs or costs.unit == "ticks":
        return None
    names, values = costs.type_names or code.flat_list(run, by).names, costs.self_costs[costs.unit]
    unit, palette = costs.unit.replace("objects", "cells"), colours(run)

    def bar(row: int) -> Bar:
        name, tip = names[row], f"{names[row]}\n{units.exact(values[row], unit)}"
        if name == code.UNLISTED:
            return Bar(name, values[row], "other", Target(tip))
        if by == "type":
            return Bar(name, values[row], palette.get(name, "other"), subject_target(Subject("type", name), tip))
        return Bar(
            name, values[row], palette.get(name, "other"), code_target(run, code.procedures(run).subject(row), tip)
        )

    largest = [row for row in np.argsort(-values, kind="stable")[:FAMILY_SIZE].tolist() if values[row] > 0]
    chart: Chart = ranked_bars([bar(row) for row in largest], unit, costs.whole[costs.unit])
    rows = Table([Column("name", "Name", "text", names), Column(measure, "", unit, values)], values > 0, sort=measure)
    subtitle = f"the largest {units.plural_of(metadata(run).term(by))}"
    return Content(measure, _TITLES[measure], subtitle, chart=chart, rows=lambda: rows)
