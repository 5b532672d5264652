"""The callers and callees of one procedure, merged over all its stacks."""

import numpy as np

from viewer.data.arrays import Array, ratio
from viewer.data.content import Column, Content, Outline, Table, Target, subject_target
from viewer.data.index.about import about
from viewer.data.index.access import columns
from viewer.data.index.cache import cached
from viewer.data.index.live import bands_within, inherited_live
from viewer.data.index.procedure_costs import whole_run_costs
from viewer.data.index.procedures import procedures
from viewer.data.index.tree import TreeIndex, procedure_of, seconds_in, tree_index
from viewer.data.model.formats import Advice
from viewer.data.parents import children_finder
from viewer.data.queries.flat import flat
from viewer.data.queries.shared import costs
from viewer.data.queries.shared.code import code_menu, code_title, narrowing, procedure_heading
from viewer.data.queries.shared.focus import samples_of, series_with
from viewer.data.queries.shared.source_spans import short_source
from viewer.data.run import Run
from viewer.data.selection import Selection

_SPLIT = Advice("~ Not measured: a cost is split over the callers by their number of calls.")


def subject_procedure(run: Run, selection: Selection) -> int | None:
    """The selected procedure, or else the one that costs most."""
    for subject in reversed((*selection.drill, *selection.subjects)):
        if (procedure := procedure_of(run, subject)) is not None:
            return procedure
    table = flat(run, selection.showing(flat_own=True)).table
    return next((int(row) for row in table.rows()[:2] if row < len(procedures(run))), None) if table else None


def callers(run: Run, selection: Selection) -> Content:
    tree, procedure = tree_index(run), subject_procedure(run, selection)
    if tree is None or procedure is None:
        return Content(
            "callers", code_title(run), hint=about(run).advice("no_tree", fallback="No calls were recorded.")
        )
    known = procedures(run)
    by_calls = "calls" in about(run).filled
    above, below, figures = _from_calls(run, procedure) if by_calls else _from_tree(run, tree, procedure, selection)
    name = known.unique_name[procedure]
    # Two headed groups: each heading's row holds the sum of the rows under it.
    others = np.concatenate([[-1], above, [-1], below]).astype(int)
    second = len(above) + 1
    names = [known.unique_name[other] for other in others]
    names[0], names[second] = f"Callers of {name}", f"Callees of {name}"
    parent = np.where(others < 0, -1, np.where(np.arange(len(others)) < second, 0, second))
    sort = costs.main_cost(figures)
    side = Column("Relation", "text", ["" if p < 0 else "caller" if p == 0 else "callee" for p in parent], shown=False)
    table = Table(
        [Column("Name (cost through this call)", "text", names), side, *figures], sort=sort.title if sort else None
    )
    table.outline = Outline(parent, children_finder(parent), headed=True)
    table.detail = lambda row: short_source(known.src[others[row]]) if others[row] >= 0 else None

    def target(row: int) -> Target:
        if others[row] < 0:
            return Target(costs.row_tip(run, table, row, names[row]))
        subject = known.subject(others[row])
        found = subject_target(
            subject, costs.row_tip(run, table, row, *procedure_heading(run, others[row])), *code_menu(subject)
        )
        found.click, found.open = None, found.click  # A single click would replace the rows under the pointer.
        return found

    table.target = target
    hint = (_SPLIT if by_calls else None) if len(others) > 2 else Advice(f"No calls to or from {name} were recorded.")
    return Content("callers", code_title(run), "double-click a row to follow it", table, hint=hint)


def _with_sums(above: Array, below: Array) -> Array:
    return np.concatenate([[np.nansum(above)], above, [np.nansum(below)], below])


def _from_tree(run: Run, tree: TreeIndex, procedure: int, selection: Selection) -> tuple[Array, Array, list[Column]]:
    own = tree.procedure == procedure
    tops = tree.outermost(own)
    called = tree.outermost(np.append(own, False)[tree.parent] & ~own)
    tops = tops[tree.parent[tops] >= 0]
    above, row_above = np.unique(tree.procedure[tree.parent[tops]], return_inverse=True)
    below, row_below = np.unique(tree.procedure[called], return_inverse=True)

    def merged(values: Array) -> Array:
        return _with_sums(
            np.bincount(row_above, values[tops], len(above)), np.bincount(row_below, values[called], len(below))
        )

    figures: list[Column] = []
    if found := series_with(run, selection, "node"):
        nodes = np.where(bands_within(run, found.id, narrowing(selection)), found.bands["node"], -1)

        def side(members: Array, rows: Array, count: int) -> list[Column]:
            row_of_node = np.full(len(tree), -1)
            row_of_node[members] = rows
            return costs.live_columns(
                inherited_live(found, tree, nodes, row_of_node, count), found, samples_of(run, found, selection)
            )

        # A heading's peak is that of the sum, not a sum of peaks.
        parts = (
            side(tops, row_above * 0, 1),
            side(tops, row_above, len(above)),
            side(called, row_below * 0, 1),
            side(called, row_below, len(below)),
        )
        for same in zip(*parts, strict=True):
            same[0].values = np.concatenate([column.numbers for column in same])
            figures.append(same[0])
    sampled = seconds_in(run, selection.range)
    if sampled is not None:
        figures += costs.time_columns(merged(tree.inherited(sampled)), float(sampled.sum()), "in range")
    elif "seconds" in tree.total:
        figures += costs.time_columns(merged(tree.total["seconds"]), tree.seconds, costs.WHOLE_RUN)
    figures += costs.allocation_columns(
        run, {name: merged(values) for name, values in tree.total.items()}, costs.WHOLE_RUN
    )
    figures += costs.count_columns(
        {name: merged(tree.own[name]) for name in {"entries"} & tree.own.keys()}, costs.WHOLE_RUN
    )
    return above, below, figures


@cached
def _calls(run: Run) -> dict[str, Array]:
    return columns(
        run,
        "SELECT caller, callee, coalesce(sum(calls), 0)::DOUBLE AS calls FROM private.calls "
        "WHERE caller <> callee GROUP BY ALL ORDER BY ALL",
    )


def _from_calls(run: Run, procedure: int) -> tuple[Array, Array, list[Column]]:
    """With only a call graph, a callee's cost is split over its callers by their number of calls."""
    edges = _calls(run)
    into, out = edges["callee"] == procedure, edges["caller"] == procedure
    share = np.nan_to_num(ratio(edges["calls"], np.bincount(edges["callee"], edges["calls"])[edges["callee"]]))

    def merged(values: Array) -> Array:
        return _with_sums(values[into], values[out])

    own, total = whole_run_costs(run, "procedure", ())
    passed = {name: merged(values[edges["callee"]] * share) for name, values in total.items()}
    group = f"~ {costs.WHOLE_RUN}"
    figures = costs.time_columns(passed["seconds"], float(own["seconds"].sum()), group) if "seconds" in passed else []
    figures += costs.allocation_columns(run, passed, group)
    return (
        edges["caller"][into],
        edges["callee"][out],
        [*figures, Column("Calls", "count", merged(edges["calls"]), costs.WHOLE_RUN)],
    )
