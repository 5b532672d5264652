"""The tree of stacks or call paths."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from viewer.data.analysis.database import cached, cached_last, cached_recent
from viewer.data.analysis.selection import Selection, Subject
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.folded_run import unfolded
from viewer.data.analysis.stacks.folding import has_library_frames
from viewer.data.analysis.stacks.library import nearest_marked
from viewer.data.analysis.stacks.library_rows import library_rows
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.analysis.stacks.places import short_place
from viewer.data.array_types import Amounts, Mask, NodeIds
from viewer.data.arrays import Array
from viewer.data.run import Run
from viewer.views.code import common
from viewer.views.code.library_rows import label_library_rows
from viewer.views.code.own_code import library_switch
from viewer.views.colours import colours
from viewer.views.content import Content
from viewer.views.content.common import Colour
from viewer.views.content.tables import Column, Outline, Table
from viewer.views.cost_columns import main_cost, self_and_total, sort_key, zero_cost_rows
from viewer.views.findings.opening import maker_of_selected_leak

_MATCHES_OPENED = 12
_HEAVY = 0.001  # of the largest cost
_COLOURED = 0.005  # of the largest self cost: a node with less gets no swatch
_PASSES_ON = 0.005  # a node whose self cost is under this share of its total merely passes it on


class _Figures(NamedTuple):
    """The costs of all nodes, and what follows from them alone."""

    columns: list[Column]
    main_self: Column | None
    main_total: Column | None
    zero_cost: Mask
    is_costly: Mask | None  # Such a node has a swatch.
    with_bars: list[tuple[Amounts, Amounts]]  # self and total

    def passes_on(self, node: int) -> bool:
        return all(np.nan_to_num(own[node]) <= _PASSES_ON * total[node] for own, total in self.with_bars)


def call_tree(run: Run, selection: Selection) -> Content:
    """Return the tree. On own code it has a row for each call into a library."""
    palette = colours(run, selection.measure)
    if not (selection.folding.library and selection.display.library_rows and has_library_frames(unfolded(run))):
        return _tree_of(run, selection, palette)
    rows = library_rows(unfolded(run), selection.folding)
    content = _tree_of(rows.run, selection, palette)
    assert content.table is not None
    label_library_rows(content.table, rows)
    return content


def _tree_of(run: Run, selection: Selection, palette: Mapping[str, Colour]) -> Content:
    tree, known = code.call_tree(run), code.procedures(run)
    figures = _figures(
        run, common.for_node_costs(run, selection), selection.display.tree_self, selection.folding.library
    )
    main_self, main_total, is_costly = figures.main_self, figures.main_total, figures.is_costly
    tops = code.drilled_subtree(run, selection.code_drill).tops
    included = _included(run, selection.code_drill, selection.search)
    outline = Outline(
        tree.parent,
        children=lambda node: tops if node < 0 else tree.children(node),
        opened=_opened(run, selection, included, main_self, main_total),
        passes=figures.passes_on,
    )
    columns = [*common.text_columns(run, tree, "Name", known.name), *figures.columns, *common.id_columns(tree.parent)]
    zero_cost = None if selection.search else figures.zero_cost
    table = Table(columns, included, zero_cost, sort_key(columns, selection.measure), outline)
    if is_costly is not None:
        table.colour = lambda node: palette.get(known.unique_name[tree.procedure[node]]) if is_costly[node] else None
    if (subject := selection.code) and subject.dimension == "node":
        table.selected = code.node_of(run, subject)
    elif subject:
        nodes = code.nodes_of(run, subject)
        table.selected = next(iter(_heaviest(main_total, nodes if included is None else nodes & included, 1)), None)
    table.detail = lambda node: _place(run, tree.procedure[node])
    table.target = lambda node: common.code_target(
        run, code.node_subject(run, node), common.procedure_tip(run, table, node, int(tree.procedure[node]))
    )
    estimated = any(column.scope and column.scope.estimated for column in columns)
    switches = [*library_switch(run, selection), common.costs_switch(selection, "tree_self")]
    hint = common.unnarrowed_hint(run, selection)
    return Content("tree", common.code_title(run), "~ estimated" * estimated, table, switches=switches, hint=hint)


@cached_last
def _figures(run: Run, selection: Selection, shows_self: bool, is_own_code: bool) -> _Figures:
    self_costs, totals, entries = common.code_columns(run, selection, "node")
    main_self, main_total = main_cost(self_costs, selection.measure), main_cost(totals, selection.measure)
    zero_cost = zero_cost_rows(totals, len(code.call_tree(run)))
    is_costly = main_self.numbers > main_self.largest * _COLOURED if main_self else None
    if is_costly is not None and is_own_code:  # The charts give a library's costs the colour of its caller.
        is_costly[_nearest_own_nodes(run)[is_costly]] = True
    return _Figures(
        columns=self_and_total(self_costs, totals, shows_self) + entries,
        main_self=main_self,
        main_total=main_total,
        zero_cost=zero_cost,
        is_costly=is_costly,
        with_bars=[(own.numbers, total.numbers) for own, total in zip(self_costs, totals, strict=True) if own.bar],
    )


@cached
def _nearest_own_nodes(run: Run) -> NodeIds:
    tree = code.call_tree(run)
    return nearest_marked(tree, ~own_code(run).folded[tree.procedure])


def _place(run: Run, procedure: int) -> str | None:
    """Return a procedure's file and line, or else its module, unless its name already says that."""
    known = code.procedures(run)
    module = known.module[procedure]
    return short_place(run, known.src[procedure]) or (
        module if module and not known.name[procedure].startswith(module) else None
    )


@cached_recent
def _included(run: Run, drill: tuple[Subject, ...], search: str) -> Array | None:
    """Return the nodes under the drill that match the search or lead to a match; None for all."""
    tree, inside = code.call_tree(run), code.drilled_subtree(run, drill).inside
    if search:
        return np.asarray(inside & tree.over(code.matching_nodes(run, search)))
    return inside if drill else None


def _opened(run: Run, selection: Selection, among: Array | None, own: Column | None, total: Column | None) -> list[int]:
    """Return the nodes down to which the tree opens.

    They are the costliest matches of a search; or the selected code, or that which makes the selected leak; or else
    the node that costs most itself.
    """
    tree = code.call_tree(run)
    if selection.search and among is not None:
        return _heaviest(total, among & code.matching_nodes(run, selection.search), _MATCHES_OPENED)
    subject = selection.code or maker_of_selected_leak(unfolded(run), selection)
    if subject and not selection.folding.opened:
        nodes = code.nodes_of(run, subject)
        if costliest := _heaviest(total, nodes if among is None else nodes & among, 1):
            return costliest
    if selection.folding.opened:
        is_last_opened = np.array(code.procedures(run).unique_name, object) == selection.folding.opened[-1]
        inside = tree.under(is_last_opened[tree.procedure])
        among = inside if among is None else among & inside
    opened = _heaviest(own, among, 1)
    # A root that costs most itself would otherwise stay closed.
    if opened and opened[0] in code.drilled_subtree(run, selection.code_drill).tops:
        opened += tree.children(opened[0])[:1].tolist()
    return opened


def _heaviest(column: Column | None, among: Array | None, most: int) -> list[int]:
    if among is None:
        return [int(np.argmax(column.numbers == np.fmax.reduce(column.numbers)))] if column else []
    # A search may match a million nodes, of which few are heavy.
    heavy = among & (column.numbers > column.largest * _HEAVY) if column else among
    nodes = np.flatnonzero(heavy if np.count_nonzero(heavy) >= most else among)
    if column and len(nodes):
        weights = -column.numbers[nodes]
        top = np.argpartition(weights, min(most, len(nodes)) - 1)[:most]
        nodes = nodes[top[np.lexsort((top, weights[top]))]]
    return list(nodes[:most].tolist())
