"""Allocation or time in steps, stacked by the dozen procedures, types or threads that have most of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from viewer.data import units
from viewer.data.analysis.names import matches
from viewer.data.analysis.selection import Selection, Subject, setting
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.costs_over_time import StepCosts
from viewer.data.arrays import Array, pick
from viewer.data.run import Run
from viewer.views.code.common import code_target
from viewer.views.colours import layer_colours
from viewer.views.content import Choice, Switch
from viewer.views.content.common import Colour, Target, coded, subject_target
from viewer.views.content.tables import Column, Table
from viewer.views.heap.layers import THINNEST_SELECTION
from viewer.views.palette import FAMILY_SIZE

_VISIBLE_SHARE = 0.001  # of the largest layer: anything smaller is under a pixel


@dataclass
class CostLayer:
    """One colour of the stacked chart: a procedure, a type, a thread, or all the rest."""

    name: str
    colour: Colour
    costs: Array  # in each step
    target: Target  # without a tooltip, which depends on the step


def stacking_dimension(selection: Selection, offered: list[str]) -> str:
    """Return what to stack by: what was asked for, or else what can show the latest subject."""
    of_subjects = ("procedure" if s.is_code else s.dimension for s in reversed(selection.all_subjects))
    return next(by for by in (selection.stack_by, *of_subjects, *offered) if by in offered)


def stacking_switch(term: dict[str, str], by: str) -> Switch:
    """Return the switch between the dimensions, which `term` has with the runtime's word for each."""
    choices = [Choice(f"By {word}", name == by, setting(stack_by=name)) for name, word in term.items()]
    return Switch("Breakdown", choices, inline_limit=3)


def _rows_of(run: Run, costs: StepCosts, by: str, subjects: tuple[Subject, ...]) -> Array:
    """Return the rows that belong to all of those subjects that this dimension can tell."""
    inside = np.ones(len(costs.cost), bool)
    for subject in (subject for subject in subjects if not subject.without):
        if subject.is_code and costs.node is not None:
            inside &= (costs.node >= 0) & code.nodes_under(run, subject)[costs.node]
        elif subject.is_code and by == "procedure":
            inside &= pick(code.procedures_of(run, subject), costs.group, missing=False)
        elif subject.dimension == by:
            inside &= costs.group == (costs.names.index(subject.name) if subject.name in costs.names else -1)
    return inside


def cost_layers(
    run: Run, selection: Selection, costs: StepCosts, by: str, *, names_unlisted: bool = False
) -> list[CostLayer]:
    """Return the layers, lowest first. What the selection does not single out is one grey layer on top.

    With `names_unlisted`, what the file does not list is a layer apart, under the name of its row in the tables.
    """
    drawn, highlighted = _rows_of(run, costs, by, selection.drill), _rows_of(run, costs, by, selection.subjects)
    if selection.search and highlighted.all():
        highlighted = matches(costs.names, selection.search)[costs.group]
    coloured = drawn & highlighted
    totals = np.bincount(costs.group[coloured], costs.cost[coloured], len(costs.names))[:-1]
    ranked = np.argsort(-totals)[:FAMILY_SIZE].tolist()
    largest = [group for group in ranked if totals[group] > _VISIBLE_SHARE * totals.max()]
    fills = layer_colours(run, [costs.names[group] for group in largest])

    def layer(name: str, colour: Colour, rows: Array, target: Target) -> CostLayer:
        by_step = np.bincount(costs.step[rows], costs.cost[rows], len(costs.starts)).astype(float)
        return CostLayer(name, colour, by_step, target)

    layers = []
    for group in largest:
        name, rows = costs.names[group], coloured & (costs.group == group)
        layers.append(layer(name, fills[name], rows, _target(run, by, group, name)))
    is_unlisted = (costs.group == len(costs.names) - 1) & names_unlisted
    is_other = ~np.isin(costs.group, largest) & ~is_unlisted
    layers.append(layer("other", "other", coloured & is_other, Target()))
    layers.append(layer(code.UNLISTED, "other", coloured & is_unlisted, Target()))
    layers.append(layer("not selected", "muted", drawn & ~highlighted, Target()))
    return [each for each in layers if each.costs.any()]


def thin_selection(layers: list[CostLayer]) -> list[CostLayer]:
    """Return the selected layers if they are too thin to see among the others, and else none."""
    selected = [layer for layer in layers if isinstance(layer.colour, int) or layer.colour == "other"]
    if not (selected and any(layer.colour == "muted" for layer in layers)):
        return []
    thickest, highest = (np.sum([layer.costs for layer in part], axis=0).max() for part in (selected, layers))
    return selected if thickest < THINNEST_SELECTION * highest else []


def _target(run: Run, by: str, group: int, name: str) -> Target:
    if by == "thread":
        return Target(click=setting(thread=group))
    if by == "type":
        return subject_target(Subject("type", name), "")
    return code_target(run, code.procedures(run).subject(group), "")


def cost_legend(layers: list[CostLayer], title: str, unit: str, values: Array, selection: Selection) -> Table:
    """Return the layers' names, each with one of `values`, the largest first."""
    is_remainder = np.array([layer.colour in ("other", "muted", "card") for layer in layers], bool)
    order = np.lexsort((-values, is_remainder))
    layers, values = [layers[index] for index in order], values[order]
    selected = {subject.name for subject in selection.subjects}

    def target(row: int) -> Target:
        return replace(layers[row].target, tip=f"{layers[row].name}\n{units.exact(values[row], unit)}")

    return Table(
        [Column("name", title, "text", [layer.name for layer in layers]), Column("size", "", unit, values)],
        selected=next((row for row, layer in enumerate(layers) if layer.name in selected), None),
        colour=lambda row: layers[row].colour,
        target=target,
    )


def cost_rows(
    run: Run, selection: Selection, costs: StepCosts, by: str, key: str, steps: Array, on_top: Sequence[CostLayer] = ()
) -> Table:
    """Return a row for each group in each of the marked steps; if there is a subject, only for its groups.

    The layers that the chart draws `on_top` of the groups follow them.
    """
    kept = _rows_of(run, costs, by, selection.all_subjects) & steps[costs.step] & (costs.cost > 0)
    cells, row = np.unique(
        costs.step[kept].astype(np.int64) * len(costs.names) + costs.group[kept], return_inverse=True
    )
    step, group = np.divmod(cells, len(costs.names))
    names, amounts = list(costs.names), np.bincount(row, costs.cost[kept], len(cells))
    for layer in on_top:
        own = np.flatnonzero(layer.costs)
        step, amounts = np.concatenate([step, own]), np.concatenate([amounts, layer.costs[own]])
        group = np.concatenate([group, np.full(len(own), len(names))])
        names.append(layer.name)
    return Table(
        [
            Column("from", "From", "seconds", costs.starts[step]),
            Column("to", "To", "seconds", costs.stops[step]),
            Column(by, by, "text", coded(names, group)),
            Column(key, key, costs.unit, amounts),
        ]
    )
