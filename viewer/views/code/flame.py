"""The tree as a flame graph, hanging from its root. Only boxes of a pixel or more are made."""

from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.analysis import code
from viewer.data.analysis.costs import CostFilter, read_costs
from viewer.data.analysis.focus import samples_of, series_with
from viewer.data.analysis.groupings import bands_within
from viewer.data.analysis.live import live_by_code
from viewer.data.analysis.selection import MainMeasure, Scope, Selection, setting
from viewer.data.arrays import Array
from viewer.data.model.tree import Tree
from viewer.data.run import Run
from viewer.views.code import common
from viewer.views.colours import colours
from viewer.views.content import (
    Axis,
    Chart,
    Choice,
    Colour,
    Column,
    Content,
    Layer,
    Lazy,
    Switch,
    Table,
    Target,
    scope_label,
)

_NARROWEST = 0.002  # of the whole width
_MOST_LEVELS = 200
_TITLES = {"live": "Live", "allocated": "Allocated", "time": "Time"}


class Widths(NamedTuple):
    totals: Array  # by node
    unit: str
    when: str


def _widths(run: Run, selection: Selection) -> dict[MainMeasure, Widths]:
    """Return each measure that the boxes can be sized by."""
    widths, wanted = dict[MainMeasure, Widths](), CostFilter.of(selection, "node")
    if (recorded := series_with(run, selection, "node")) and (
        live := live_by_code(run, recorded.id, "node", selection.narrowing)[1]
    ):
        # Peaks of different moments do not add up, so the widths are those of one census: the largest.
        span, inside = samples_of(run, recorded, selection).span, bands_within(run, recorded.id, selection.drill)
        sample = span.start + int((recorded.totals if inside.all() else recorded.curve(inside))[span].argmax())
        widths["live"] = Widths(
            live.at(sample), recorded.unit, "at the largest census" + " in range" * bool(selection.range)
        )
    for key in ("allocated", "time"):
        costs = read_costs(run, key, "node", wanted)
        if costs and costs.unit != "ticks":
            unit = costs.unit.replace("objects", "cells")
            widths[key] = Widths(costs.totals[costs.unit], unit, scope_label(Scope(costs.scope.kind)))
    return {key: measure for key, measure in widths.items() if measure.totals.any()}


def _layout(tree: Tree, tops: Array, totals: Array) -> tuple[Array, Array, Array, Array]:
    """Return each box's node, left edge and width (as shares of the whole), and level."""
    whole = float(totals[tops].sum()) or 1.0
    boxes: list[tuple[int, float, float, int]] = []
    waiting = [(tops, 0.0, 1.0, 0)]  # siblings, with their parent's left edge and width, and their level
    while waiting:
        nodes, left, room, level = waiting.pop()
        widths = totals[nodes] / whole
        widths *= min(1, room / (widths.sum() or 1))  # Rounded percentages can exceed their parent's.
        wide = np.flatnonzero(widths >= _NARROWEST)
        for at in wide[np.argsort(-widths[wide], kind="stable")].tolist():
            node, width = int(nodes[at]), float(widths[at])
            boxes.append((node, left, width, level))
            if level < _MOST_LEVELS and tree.last[node] > node:
                waiting.append((tree.children(node), left, width, level + 1))
            left += width
    nodes, lefts, widths, levels = np.array(boxes).reshape(-1, 4).T
    return nodes.astype(int), lefts, widths, levels


def flame(run: Run, selection: Selection) -> Content:
    if not ((tree := code.call_tree(run)) and (measures := _widths(run, selection))):
        return common.without_code(run, "flame", "No costs were recorded.")
    key = selection.measure if selection.measure in measures else next(iter(measures))
    measure, known, palette = measures[key], code.procedures(run), colours(run)
    subtree = code.drilled_subtree(run, selection.code_drill)
    nodes, left, width, level = _layout(tree, subtree.tops, measure.totals)
    owners, highlighted = tree.procedure[nodes].tolist(), np.ones(len(nodes), bool)
    if selection.search:
        highlighted = code.matching_procedures(run, selection.search)[owners]
    elif selection.code:
        highlighted = tree.under(code.nodes_of(run, selection.code))[nodes]
    pairs = zip(owners, highlighted, strict=True)
    fills: list[Colour] = [palette.get(known.unique_name[owner], owner) if on else "muted" for owner, on in pairs]
    boxes, levels = (
        Layer("boxes", 0, left, -level, -level - 1, left + width, known.name[owners], fills),
        int(level.max(initial=0)) + 1,
    )

    def target(x: float, y: float, _reach: float) -> Target | None:
        if not len(hit := np.flatnonzero((level == np.floor(-y)) & (left <= x) & (x < left + width))):
            return None
        subject, cost = code.node_subject(run, nodes[hit[0]]), units.exact(measure.totals[nodes[hit[0]]], measure.unit)
        return common.code_target(subject, f"{subject.name}\n{cost} ({width[hit[0]]:.1%})\nDouble-click to zoom")

    paths = Column("path", "Path", "text", Lazy(len(tree), lambda node: code.node_path(run, node)))
    rows = Table(
        [
            paths,
            Column("live_size" if key == "live" else key, _TITLES[key], measure.unit, measure.totals, part="total"),
        ],
        subtree.inside,
    )
    chart = Chart(Axis("share", 0, 1), Axis("count", -levels, 0), [boxes], target=target, height=levels)
    switch = Switch("Width", [Choice(_TITLES[other], other == key, setting(measure=other)) for other in measures], 0)
    return Content("flame", common.code_title(run), measure.when, chart=chart, switches=[switch], rows=lambda: rows)
