"""The inverted tree as a table: the procedures by their self costs, and under each the callers that led to them."""

from viewer.data.analysis.selection import Selection
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.costs import CostFilter, read_costs
from viewer.data.analysis.stacks.inverted import InvertedTree, inverted_tree
from viewer.data.analysis.stacks.places import short_place
from viewer.data.run import Run
from viewer.views.code import common
from viewer.views.code.own_code import library_switch
from viewer.views.colours import colours
from viewer.views.content import Content, TableHint
from viewer.views.content.tables import Column, Outline, Table
from viewer.views.cost_columns import cost_columns, live_at_moment, main_cost, sort_key, zero_cost_rows

_LEVELS_OPENED = 3
_CUT = TableHint(
    "Light callers left out: in a tree this large, only paths with a ten-thousandth of a cost are followed."
)


def inverted(run: Run, selection: Selection) -> Content:
    if not (code.call_tree(run) and (callers := inverted_tree(run, selection.code_drill)).tree):
        return common.without_code(run, "inverted", "No stacks were recorded.")
    tree, known, figures = callers.tree, code.procedures(run), _figures(run, selection, callers)
    columns = common.text_columns(run, tree, "Name, then its callers", known.unique_name)
    table = Table([*columns, *figures, *common.id_columns(tree.parent)], sort=sort_key(figures, selection.measure))
    table.zero_cost, table.outline = zero_cost_rows(figures, len(tree)), Outline(tree.parent, tree.children)
    table.numbering = selection.code_drill
    if selection.search:  # A match keeps its callers, and the way from the procedure that it calls.
        is_match = code.matching_procedures(run, selection.search)[tree.procedure]
        table.included = tree.under(is_match) | tree.over(is_match)
    if subject := selection.code:
        stands_for = code.procedures_of(run, subject)[tree.procedure]
        table.selected = next(iter(tree.roots[stands_for[tree.roots]].tolist()), None)
        table.also_selected = lambda node: bool(stands_for[node])
    if main := main_cost(figures, selection.measure):
        node = int(tree.roots[main.numbers[tree.roots].argmax()]) if table.selected is None else table.selected
        for _ in range(_LEVELS_OPENED - 1):
            node = int(above[main.numbers[above].argmax()]) if len(above := tree.children(node)) else node
        table.outline.opened = [node]
    palette = colours(run, selection.measure)
    table.colour = lambda node: palette.get(known.unique_name[tree.procedure[node]]) if tree.parent[node] < 0 else None
    table.detail = lambda node: short_place(run, known.src[tree.procedure[node]])
    table.target = lambda node: common.code_target(
        run, known.subject(tree.procedure[node]), common.procedure_tip(run, table, node, int(tree.procedure[node]))
    )
    hint = common.unnarrowed_hint(run, selection) or (_CUT if callers.cut else None)
    switches = library_switch(run, selection)
    return Content("inverted", common.code_title(run), "self costs, by caller", table, switches=switches, hint=hint)


def _figures(run: Run, selection: Selection, callers: InvertedTree) -> list[Column]:
    columns, wanted = [], CostFilter.of(selection, "node")
    if live := common.live_at_peak(run, selection):
        columns.append(live_at_moment(callers.sums(live.self_costs), live.unit, live.scope))
    for costs in filter(None, (read_costs(run, "time", "node", wanted), read_costs(run, "allocated", "node", wanted))):
        by_row = {name: callers.sums(values) for name, values in costs.self_costs.items()}
        columns += cost_columns(by_row, costs.scope, costs.whole)
    return columns
