"""The callers and callees of one procedure, with the cost that passes through each call."""

from dataclasses import dataclass

import numpy as np

from viewer.data.analysis.database import cached, columns
from viewer.data.analysis.live.by_row import LiveSizes, total_live
from viewer.data.analysis.live.census import Census
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.costs import CostColumns, Costs
from viewer.data.array_types import Amounts, Columns, NodeIds, ProcedureIds, Rows
from viewer.data.arrays import ratio, with_first
from viewer.data.model.tree import Tree
from viewer.data.run import Run


@dataclass
class Neighbours:
    """The callers, or the callees, of a procedure. Its calls are nodes of the tree, or edges of the call graph."""

    procedures: ProcedureIds
    call_ids: Rows  # the nodes or edges
    row_of_call: Rows  # for each call, its index in `procedures`

    def summed(self, values: Amounts) -> Amounts:
        """Return the sum of all the calls' values, and then that of each procedure's."""
        by_procedure = np.bincount(self.row_of_call, values[self.call_ids], len(self.procedures))
        return with_first(np.nansum(by_procedure), by_procedure)

    def live(self, recorded: Census, tree: Tree, node_of_band: NodeIds) -> list[LiveSizes]:
        """Return the live size under all the calls, and under each procedure's: a peak of a sum is no sum of peaks.

        `node_of_band` gives the stack of each of the census's bands.
        """

        def under(rows: Rows | int, row_count: int) -> LiveSizes:
            row_of_node = np.full(len(tree), -1)
            row_of_node[self.call_ids] = rows
            return total_live(recorded, tree, node_of_band, row_of_node, row_count)

        return [under(0, 1), under(self.row_of_call, len(self.procedures))]


def _neighbours(procedure_of_call: ProcedureIds, calls: Rows) -> Neighbours:
    procedures, row_of_call = np.unique(procedure_of_call, return_inverse=True)
    return Neighbours(procedures, calls, row_of_call)


def neighbours_in_tree(run: Run, procedure: int) -> tuple[Neighbours, Neighbours]:
    """Return callers and callees, merged over all the procedure's stacks. Recursive calls are left out."""
    tree = code.call_tree(run)
    is_own = tree.procedure == procedure
    entered = tree.outermost(is_own)
    entered = entered[tree.parent[entered] >= 0]
    parent_is_own = (tree.parent >= 0) & is_own[tree.parent]
    called = tree.outermost(parent_is_own & ~is_own)
    return _neighbours(tree.procedure[tree.parent[entered]], entered), _neighbours(tree.procedure[called], called)


@cached
def call_graph(run: Run) -> Columns:
    """Return the edges: `caller`, `callee` and the number of `calls`."""
    query = """SELECT caller, callee, coalesce(sum(calls), 0)::DOUBLE AS calls FROM private.calls
        WHERE caller <> callee GROUP BY ALL ORDER BY ALL"""
    return columns(run, query)


def neighbours_in_graph(run: Run, procedure: int) -> tuple[Neighbours, Neighbours]:
    edges = call_graph(run)
    into, out = np.flatnonzero(edges["callee"] == procedure), np.flatnonzero(edges["caller"] == procedure)
    return _neighbours(edges["caller"][into], into), _neighbours(edges["callee"][out], out)


def costs_by_edge(run: Run, by_procedure: Costs) -> CostColumns:
    """Return an estimate of each edge's cost: a callee's total is split over its callers by their number of calls."""
    edges = call_graph(run)
    share = np.nan_to_num(ratio(edges["calls"], np.bincount(edges["callee"], edges["calls"])[edges["callee"]]))
    return {name: totals[edges["callee"]] * share for name, totals in by_procedure.totals.items()}
