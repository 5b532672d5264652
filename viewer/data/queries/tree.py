"""The tree of cost centres or call paths."""

from dataclasses import replace

import numpy as np

from viewer.data.arrays import Array
from viewer.data.content import Colour, Column, Content, Lazy, Outline, Table, subject_target
from viewer.data.index.cache import cached, cached_recent
from viewer.data.index.colours import colours
from viewer.data.index.live import live_by_node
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
from viewer.data.queries.shared import costs
from viewer.data.queries.shared.code import (
    code_menu,
    code_title,
    costs_switch,
    narrowing,
    node_path,
    procedure_heading,
    unnarrowed_hint,
)
from viewer.data.queries.shared.focus import samples_of, series_with
from viewer.data.queries.shared.source_spans import short_source
from viewer.data.run import Run
from viewer.data.selection import Selection, Subject

_MATCHES_OPENED = 12
_COLOURED = 0.005  # of the largest live size: a node with less gets no swatch
_PASSES_ON = 0.005  # a node whose own cost is under this share of its inherited cost merely passes it on


def node_columns(run: Run, tree: TreeIndex, selection: Selection) -> tuple[list[Column], list[Column]]:
    """Own and inherited costs, by node."""
    sides: tuple[list[Column], list[Column]] = ([], [])
    found = series_with(run, selection, "node")
    if found and (lives := live_by_node(run, found.id, narrowing(selection))):
        for side, live in zip(sides, lives, strict=True):
            side += costs.live_columns(live, found, samples_of(run, found, selection))
    if (sampled := seconds_in(run, selection.range)) is not None:
        for side, seconds in zip(sides, (sampled, tree.inherited(sampled)), strict=True):
            side += costs.time_columns(seconds, float(sampled.sum()), "in range")
    for side, fixed in zip(sides, _whole_run_columns(run, sampled is None), strict=True):
        side += [replace(column) for column in fixed]
    return sides


@cached
def _whole_run_columns(run: Run, with_time: bool) -> list[list[Column]]:
    tree = tree_index(run)
    assert tree is not None
    group, sides = f"~ {costs.WHOLE_RUN}" if tree.estimated else costs.WHOLE_RUN, []
    for values in (tree.own, tree.total):
        timed = with_time and "seconds" in values
        time = costs.time_columns(values["seconds"], tree.seconds, group) if timed else []
        sides.append(time + costs.allocation_columns(run, values, group))
    return sides


@cached_recent
def _included(run: Run, drill: tuple[Subject, ...], search: str) -> Array | None:
    tree = tree_index(run)
    if tree is None or not (drill or search):
        return None
    inside = drilled_nodes(run, tree, drill)
    return inside & (tree.inherited(_matches(run, search).astype(np.int32)) > 0) if search else inside


@cached_recent
def _matches(run: Run, search: str) -> Array:
    tree = tree_index(run)
    assert tree is not None
    return np.asarray(matching_procedures(run, search)[tree.procedure])


def tree_content(run: Run, tree: TreeIndex, selection: Selection) -> Content:
    known, palette, count = procedures(run), colours(run), len(tree)
    own, inherited = node_columns(run, tree, selection)
    own_cost, whole_cost = costs.main_cost(own), costs.main_cost(inherited)
    idle = costs.without_cost(inherited, count)
    opened = _opened(run, tree, selection, own_cost, whole_cost)
    outline = _outline(tree, top_nodes(run, selection.drill), opened, own, inherited)
    live = own_cost.numbers if own_cost and own_cost.bar == "live" else None
    least = live.max() * _COLOURED if live is not None else 0
    show_own = selection.display.tree_own

    def text(title: str, values: Array) -> Column:
        return Column(title, "text", Lazy(count, lambda node: values[tree.procedure[node]]), shown=False)

    name = text("Name" if show_own else "Name (costs include callees)", known.name)
    name.shown, name.rank = True, lambda: np.argsort(np.argsort(known.name.astype(str)))[tree.procedure]
    path = Column("Path", "text", Lazy(count, lambda node: node_path(run, tree, node)), shown=False)
    columns = [name, text("Module", known.module), text("Source", known.src), path]
    columns += costs.own_and_inherited(own, inherited, show_own)
    columns += costs.count_columns(
        tree.own, inherited[-1].group if inherited and "whole" in inherited[-1].group else costs.WHOLE_RUN
    )

    included = _included(run, selection.drill, selection.search)

    def colour(node: int) -> Colour | None:
        has_band = live is not None and live[node] > least
        return palette.get(known.unique_name[tree.procedure[node]]) if has_band else None

    def detail(node: int) -> str | None:
        procedure = tree.procedure[node]
        module = known.module[procedure]
        return short_source(known.src[procedure]) or (
            module if module and not known.name[procedure].startswith(module) else None
        )

    sort = costs.main_cost(columns)
    table = Table(
        columns,
        included,
        None if selection.search else idle,
        sort.title if sort else None,
        outline,
        colour=colour,
        detail=detail,
    )
    if (subject := selection.code) and subject.facet == "node":
        table.selected = subject.id
    elif subject:
        marked = marked_nodes(run, tree, subject)
        table.selected = next(iter(_heaviest(whole_cost, marked if included is None else marked & included, 1)), None)
    table.target = lambda node: subject_target(
        subject := node_subject(run, tree, node),
        costs.row_tip(run, table, node, *procedure_heading(run, int(tree.procedure[node]))),
        *code_menu(subject),
    )
    subtitle = "~ estimated" if tree.estimated else ""
    return Content(
        "tree",
        code_title(run),
        subtitle,
        table,
        switches=[costs_switch(selection, "tree_own")],
        hint=unnarrowed_hint(run, selection),
    )


def _opened(run: Run, tree: TreeIndex, selection: Selection, own: Column | None, whole: Column | None) -> list[int]:
    """The node that costs most itself, or the matches that cost most with their callees."""
    among = _included(run, selection.drill, selection.search)
    if selection.search and among is not None:
        return _heaviest(whole, among & _matches(run, selection.search), _MATCHES_OPENED)
    opened = _heaviest(own, among, 1)
    # A root that costs most itself would otherwise stay closed.
    if opened and opened[0] in top_nodes(run, selection.drill):
        opened += tree.children(opened[0])[:1].tolist()
    return opened


def _outline(tree: TreeIndex, tops: Array, opened: list[int], own: list[Column], inherited: list[Column]) -> Outline:
    pairs = [(mine.numbers, whole.numbers) for mine, whole in zip(own, inherited, strict=True) if mine.bar]
    return Outline(
        tree.parent,
        lambda node: tops if node < 0 else tree.children(node),
        opened,
        lambda node: all(mine[node] <= _PASSES_ON * whole[node] for mine, whole in pairs),
    )


def _heaviest(column: Column | None, among: Array | None, most: int) -> list[int]:
    if among is None:
        return [int(column.numbers.argmax())] if column else []
    nodes = np.flatnonzero(among)
    if column and len(nodes):
        weights = -column.numbers[nodes]
        top = np.argpartition(weights, min(most, len(nodes)) - 1)[:most]
        nodes = nodes[top[np.lexsort((top, weights[top]))]]
    return list(nodes[:most].tolist())
