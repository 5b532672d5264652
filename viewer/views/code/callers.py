"""The callers and callees of one procedure, as two headed groups. Each heading's row has the sum of its group."""

import numpy as np

from viewer.data.analysis.bounds import RowBounds
from viewer.data.analysis.live.focus import samples_of, series_with
from viewer.data.analysis.live.groupings import bands_within
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.selection import Scope, Selection
from viewer.data.analysis.stacks import calls, code
from viewer.data.analysis.stacks.costs import CostColumns, CostFilter, read_costs
from viewer.data.analysis.stacks.places import short_place
from viewer.data.findings.next_step import Advice
from viewer.data.model.tree import children_finder
from viewer.data.run import Run
from viewer.views.code import common
from viewer.views.code.flat import subject_procedure
from viewer.views.content import Content, TableHint
from viewer.views.content.common import Target
from viewer.views.content.tables import Column, Outline, Table
from viewer.views.cost_columns import cost_columns, live_columns, row_tip, sort_key

_SPLIT = TableHint("~ Split by calls, not measured: a cost is split over the callers by their number of calls.")
Sides = tuple[calls.Neighbours, calls.Neighbours]


def callers(run: Run, selection: Selection) -> Content:
    if not code.call_tree(run) or (procedure := subject_procedure(run, selection)) is None:
        return common.without_code(run, "callers", "No calls were recorded.")
    known, from_graph = code.procedures(run), "calls" in metadata(run).filled and not selection.folding
    above, below = sides = (calls.neighbours_in_graph if from_graph else calls.neighbours_in_tree)(run, procedure)
    figures = _graph_columns(run, sides) if from_graph else _tree_columns(run, sides, selection)
    others = np.concatenate([[-1], above.procedures, [-1], below.procedures]).astype(int)  # -1 is a heading
    name, second_heading = known.unique_name[procedure], len(above.procedures) + 1
    names = [known.unique_name[other] for other in others]
    names[0], names[second_heading] = f"Callers of {name}", f"Callees of {name}"
    parent = np.where(others < 0, -1, np.where(np.arange(len(others)) < second_heading, 0, second_heading))
    relations = ["" if heading < 0 else "callee" if heading else "caller" for heading in parent]
    texts = [
        Column("name", "Name (cost through this call)", "text", names),
        Column("relation", "", "text", relations, shown=False),
    ]
    table = Table(
        texts + figures,
        sort=sort_key(figures, selection.measure),
        outline=Outline(parent, children_finder(parent), headed=True),
    )

    def target(row: int) -> Target:
        if others[row] < 0:
            return Target(row_tip(run, table, row, names[row]))
        usual = common.code_target(run, known.subject(others[row]), common.procedure_tip(run, table, row, others[row]))
        return Target(usual.tip, open=usual.click, menu=usual.menu)  # A click would replace the rows under the pointer.

    table.target, table.detail = (
        target,
        lambda row: short_place(run, known.src[others[row]]) if others[row] >= 0 else None,
    )
    hint = (_SPLIT if from_graph else None) if len(others) > 2 else Advice(f"No calls to or from {name} were recorded.")
    return Content("callers", common.code_title(run), "double-click a row to follow it", table, hint=hint)


def _by_row(sides: Sides, by_call: CostColumns) -> CostColumns:
    return {name: np.concatenate([side.summed(values) for side in sides]) for name, values in by_call.items()}


def _tree_columns(run: Run, sides: Sides, selection: Selection) -> list[Column]:
    columns: list[Column] = []
    if recorded := series_with(run, selection, "node"):
        nodes = np.where(bands_within(run, recorded.id, selection.narrowing), recorded.bands["node"], -1)
        samples, tree = samples_of(run, recorded, selection), code.call_tree(run)
        parts = [live_columns(sizes, recorded, samples) for side in sides for sizes in side.live(recorded, tree, nodes)]
        for pieces in zip(*parts, strict=True):
            pieces[0].set_bounds(
                RowBounds.joined([piece.bounds or RowBounds.exactly(piece.numbers) for piece in pieces])
            )
            columns.append(pieces[0])
    wanted = CostFilter.of(selection, "node")
    for costs in filter(None, (read_costs(run, "time", "node", wanted), read_costs(run, "allocated", "node", wanted))):
        columns += cost_columns(_by_row(sides, costs.totals), costs.scope._replace(estimated=False), costs.whole)
    if (counts := read_costs(run, "entries", "node")) and "entries" in counts.self_costs:
        columns += cost_columns(_by_row(sides, {"entries": counts.self_costs["entries"]}), Scope("run"), {})
    return columns


def _graph_columns(run: Run, sides: Sides) -> list[Column]:
    columns = []
    for costs in filter(None, (read_costs(run, "time", "procedure"), read_costs(run, "allocated", "procedure"))):
        columns += cost_columns(_by_row(sides, calls.costs_by_edge(run, costs)), costs.total_scope, costs.whole)
    counts = _by_row(sides, {"calls": calls.call_graph(run)["calls"]})["calls"]
    return [*columns, Column("calls", "Calls", "count", counts, Scope("run"))]
