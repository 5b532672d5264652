"""The tree or the inverted tree as a flame graph, hanging from its roots. Only boxes of a pixel or more are made."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import cached_last
from viewer.data.analysis.selection import MAIN_MEASURES, MainMeasure, Scope, Selection, displaying
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.costs import CostFilter, read_costs
from viewer.data.analysis.stacks.inverted import inverted_tree
from viewer.data.array_types import Amounts, NodeIds
from viewer.data.arrays import Array
from viewer.data.model.tree import Tree
from viewer.data.run import Run
from viewer.views.code import common
from viewer.views.code.common import path_cells
from viewer.views.code.own_code import library_switch
from viewer.views.colours import colours
from viewer.views.content import Choice, Content, Switch
from viewer.views.content.charts import Axis, Chart, Layer
from viewer.views.content.common import Colour, Target
from viewer.views.content.tables import Column, Table, scope_label

_NARROWEST = 0.002  # of the whole width
_MOST_LEVELS = 200
_DEEPEST_STACK = 1000  # frames in a folded stack, so that the file grows only with the number of stacks
_TITLES = {"live": "Live", "allocated": "Allocated", "time": "Time"}


class Widths(NamedTuple):
    """A measure by node of the call tree."""

    measure: MainMeasure
    self_costs: Array
    totals: Array
    unit: str
    scope: Scope


def _widths(run: Run, selection: Selection) -> Widths | None:
    """Return the selection's measure, or the first other one that the stacks have."""
    for measure in dict.fromkeys((selection.measure or "live", *MAIN_MEASURES)):
        widths = None
        if measure == "live":
            if live := common.live_at_peak(run, selection):
                widths = Widths(measure, live.self_costs, live.totals, live.unit, live.scope)
        elif (costs := read_costs(run, measure, "node", CostFilter.of(selection, "node"))) and costs.unit != "ticks":
            unit = costs.unit.replace("objects", "cells")
            widths = Widths(measure, costs.self_costs[costs.unit], costs.totals[costs.unit], unit, costs.total_scope)
        if widths and widths.totals.any():
            return widths
    return None


def lay_out(children: Callable[[int], Array], tops: Array, totals: Array) -> tuple[Array, Array, Array, Array]:
    """Return each box's node, left edge and width (as shares of the whole), and level."""
    whole = float(totals[tops].sum()) or 1.0
    boxes: list[tuple[int, float, float, int]] = []
    waiting = [(tops, 0.0, 1.0, 0)]  # siblings, with their parent's left edge and width, and their level
    while waiting:
        nodes, left, room, level = waiting.pop()
        shares = (totals[nodes] / whole).tolist()
        scale = min(1, room / (sum(shares) or 1))  # Rounded percentages can exceed their parent's.
        wide = [(int(nodes[at]), share * scale) for at, share in enumerate(shares) if share * scale >= _NARROWEST]
        for node, width in sorted(wide, key=lambda box: -box[1]):
            boxes.append((node, left, width, level))
            if level < _MOST_LEVELS and len(callees := children(node)):
                waiting.append((callees, left, width, level + 1))
            left += width
    nodes, lefts, widths, levels = np.array(boxes).reshape(-1, 4).T
    return nodes.astype(int), lefts, widths, levels


def box_at(left: Array, width: Array, level: Array, x: float, y: float) -> int | None:
    hits = np.flatnonzero((level == np.floor(-y)) & (left <= x) & (x < left + width))
    return int(hits[0]) if len(hits) else None


class _Layout(NamedTuple):
    """The boxes of a flame graph, with the tree and the costs that they are of."""

    widths: Widths
    tree: Tree
    tops: NodeIds
    totals: Amounts
    boxes: tuple[Array, Array, Array, Array]  # as `lay_out` returns them


@cached_last
def _layout(run: Run, selection: Selection, inverted: bool) -> _Layout | None:
    if not ((tree := code.call_tree(run)) and (widths := _widths(run, selection))):
        return None
    tops, totals = code.drilled_subtree(run, selection.code_drill).tops, widths.totals
    if inverted:
        callers = inverted_tree(run, selection.code_drill)
        tree, tops, totals = callers.tree, callers.tree.roots, callers.sums(widths.self_costs)
    return _Layout(widths, tree, tops, totals, lay_out(tree.children, tops, totals))


def flame(run: Run, selection: Selection, *, inverted: bool = False) -> Content:
    view = "inverted-flame" if inverted else "flame"
    if not (layout := _layout(run, common.for_node_costs(run, selection), inverted)):
        return common.without_code(run, view, "No costs were recorded.")
    subtree, known = code.drilled_subtree(run, selection.code_drill), code.procedures(run)
    widths, tree, tops, totals, (nodes, left, width, level) = layout
    owners, levels = tree.procedure[nodes].astype(int), int(level.max(initial=0)) + 1
    palette = colours(run, selection.measure or widths.measure)
    highlighted = _highlighted(run, selection, tree, nodes, inverted=inverted)
    pairs = zip(owners.tolist(), highlighted, strict=True)
    fills: list[Colour] = [palette.get(known.unique_name[owner], "frame") if on else "track" for owner, on in pairs]
    boxes = Layer("boxes", 0, left, -level, -level - 1, left + width, known.name[owners], fills)

    def target(x: float, y: float, _reach: float) -> Target | None:
        if (box := box_at(left, width, level, x, y)) is None:
            return None
        node, cost = nodes[box], units.exact(totals[nodes[box]], widths.unit)
        subject = known.subject(tree.procedure[node]) if inverted else code.node_subject(run, node)
        return common.code_target(run, subject, f"{subject.name}\n{cost} ({width[box]:.1%})\nDouble-click to zoom")

    paths = Column("path", "Path", "text", path_cells(run, tree))
    key = "live_size" if widths.measure == "live" else widths.measure
    costs = Column(key, _TITLES[widths.measure], widths.unit, totals, part="total")
    is_as_asked = selection.measure in (None, widths.measure)
    forms = {"flame": "Top down", "inverted-flame": "Inverted"}
    direction = Switch(
        "Direction", [Choice(text, form == view, displaying(code=form)) for form, text in forms.items()], 0
    )
    whole = units.brief(totals[tops].sum(), widths.unit)
    subtitle = f"{_TITLES[widths.measure].lower()}: {whole}, {scope_label(widths.scope)}"
    return Content(
        view,
        common.code_title(run) if is_as_asked else f"{_TITLES[widths.measure]}, not {selection.measure}",
        subtitle if is_as_asked else "all that its stacks have",
        chart=Chart(Axis("share", 0, 1), Axis("count", -levels, 0), [boxes], target=target, levels=levels),
        switches=[*library_switch(run, selection), direction],
        rows=lambda: Table([paths, costs], totals > 0 if inverted else subtree.inside),
        stacks=lambda: _stacks(run, subtree, widths, inverted=inverted),
    )


def _highlighted(run: Run, selection: Selection, tree: Tree, nodes: NodeIds, *, inverted: bool) -> Array:
    """Return which of these nodes the search or the selected subject singles out."""
    if selection.search:
        return np.asarray(code.matching_procedures(run, selection.search)[tree.procedure[nodes]])
    if not selection.code:
        return np.ones(len(nodes), bool)
    if not inverted:
        return np.asarray(code.nodes_under(run, selection.code)[nodes])
    return np.asarray(tree.under(code.procedures_of(run, selection.code)[tree.procedure])[nodes])


def _stacks(run: Run, subtree: code.Subtree, widths: Widths, *, inverted: bool) -> Iterator[tuple[list[str], int]]:
    """Yield each stack with its self cost, in whole numbers: time in microseconds, and sizes in their unit."""
    tree, names = code.call_tree(run), code.procedures(run).unique_name
    costs = np.rint(widths.self_costs * (1e6 if widths.unit == "seconds" else 1)) * subtree.inside
    callers, owners = subtree.parents(tree).tolist(), tree.procedure.tolist()
    for stack in np.flatnonzero(costs > 0).tolist():
        frames, node = list[str](), stack
        while node >= 0 and len(frames) < _DEEPEST_STACK:
            frames.append(names[owners[node]])
            node = callers[node]
        yield frames if inverted else frames[::-1], int(costs[stack])
