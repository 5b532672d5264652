"""The tree as a flame graph, hanging from its root. Only boxes of a pixel or more are made."""

from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.arrays import Array
from viewer.data.content import (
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
    subject_target,
)
from viewer.data.index.about import about
from viewer.data.index.colours import colours
from viewer.data.index.live import bands_within, live_by_node
from viewer.data.index.procedures import matching_procedures, procedures
from viewer.data.index.tree import (
    TreeIndex,
    drilled_nodes,
    marked_nodes,
    node_subject,
    seconds_in,
    top_nodes,
    tree_index,
)
from viewer.data.queries.shared.code import code_menu, code_title, narrowing, node_path
from viewer.data.queries.shared.focus import samples_of, series_with
from viewer.data.run import Run
from viewer.data.selection import Selection, displaying

_NARROWEST = 0.002
_MOST_LEVELS = 200


class Measure(NamedTuple):
    values: Array
    unit: str
    when: str


def _measures(run: Run, tree: TreeIndex, selection: Selection) -> dict[str, Measure]:
    found, measures = series_with(run, selection, "node"), {}
    if found and (lives := live_by_node(run, found.id, narrowing(selection))):
        # Peaks of different moments do not add up, so the widths are those of one census: the largest.
        span, inside = samples_of(run, found, selection).span, bands_within(run, found.id, selection.drill)
        totals = found.totals if inside.all() else found.curve(inside)
        sample = span.start + int(totals[span].argmax())
        measures["Live"] = Measure(
            lives[1].at(sample), found.unit, "at the largest census" + " in range" * bool(selection.range)
        )
    if unit := next((unit for unit in ("bytes", "words", "cells") if unit in tree.total), None):
        measures["Allocated"] = Measure(tree.total[unit], unit, "whole run")
    if (sampled := seconds_in(run, selection.range)) is not None:
        measures["Time"] = Measure(tree.inherited(sampled), "seconds", "in range")
    elif "seconds" in tree.total:
        measures["Time"] = Measure(tree.total["seconds"], "seconds", "whole run")
    return {name: measure for name, measure in measures.items() if measure.values.any()}


def _layout(tree: TreeIndex, tops: Array, values: Array) -> tuple[Array, Array, Array, Array]:
    """Each box's node, left edge, width (as shares) and level."""
    whole = float(values[tops].sum()) or 1.0
    boxes: list[tuple[int, float, float, int]] = []
    waiting = [(tops, 0.0, 1.0, 0)]
    while waiting:
        nodes, left, room, level = waiting.pop()
        widths = values[nodes] / whole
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
    tree = tree_index(run)
    if not (tree and (measures := _measures(run, tree, selection))):
        return Content("flame", code_title(run), hint=about(run).advice("no_tree", fallback="No costs were recorded."))
    name = selection.display.measure if selection.display.measure in measures else next(iter(measures))
    measure, known, palette = measures[name], procedures(run), colours(run)
    nodes, left, width, level = _layout(tree, top_nodes(run, selection.drill), measure.values)
    lit = np.ones(len(nodes), bool)
    if selection.search:
        lit = matching_procedures(run, selection.search)[tree.procedure[nodes]]
    elif selection.code:
        lit = tree.under(marked_nodes(run, tree, selection.code))[nodes]
    owners = tree.procedure[nodes].tolist()
    tints: list[Colour] = [
        palette.get(known.unique_name[p], p) if on else "muted" for p, on in zip(owners, lit, strict=True)
    ]
    layer = Layer("boxes", 0, left, -level, -level - 1, left + width, known.name[owners], tints)
    levels = int(level.max(initial=0)) + 1

    def target(x: float, y: float, _reach: float) -> Target | None:
        hit = np.flatnonzero((level == np.floor(-y)) & (left <= x) & (x < left + width))
        if not len(hit):
            return None
        node = int(nodes[hit[0]])
        subject = node_subject(run, tree, node)
        cost = f"{units.exact(measure.values[node], measure.unit)} ({width[hit[0]]:.1%})"
        tip = f"{subject.name}\n{cost}\nDouble-click to zoom"
        return subject_target(subject, tip, *code_menu(subject))

    def rows() -> Table:
        inside = drilled_nodes(run, tree, selection.drill)
        paths = Column("Path", "text", Lazy(len(tree), lambda node: node_path(run, tree, node)))
        return Table([paths, Column(name, measure.unit, measure.values, qualifier="with callees")], inside)

    chart = Chart(Axis("share", 0, 1), Axis("count", -levels, 0), [layer], target=target, height=levels)
    switch = Switch("Width", [Choice(other, other == name, displaying(measure=other)) for other in measures], seats=0)
    return Content("flame", code_title(run), measure.when, chart=chart, switches=[switch], rows=rows)
