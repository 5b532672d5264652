"""Who allocates most: the procedure of the program's own, or the type."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from viewer.data.analysis.database import rows
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.selection import Subject
from viewer.data.analysis.stacks.code import call_tree, procedures
from viewer.data.analysis.stacks.costs import CostFilter, Costs, read_costs, whole_run_allocation
from viewer.data.analysis.stacks.library import by_way_of, library_procedures, own_callers, rival_callers
from viewer.data.analysis.stacks.lines import place_of_nodes
from viewer.data.array_types import Amounts, Mask, ProcedureIds
from viewer.data.arrays import sum_by
from viewer.data.run import Run


@dataclass(frozen=True, kw_only=True)
class Allocator:
    """A procedure or a type, and its part in all allocation."""

    subject: Subject
    amount: float
    total: float  # that all of them allocate
    unit: str
    among: int  # how many procedures or types have any allocation
    is_estimated: bool = False
    src: str | None = None  # of a procedure: its line that allocates most, or else where it is declared
    routine: str | None = None  # of a library, which does most of this allocation for it
    shared_routine: int | None = None  # whose cost this is, if it cannot be split between its callers

    @property
    def share(self) -> float:
        return self.amount / self.total


class Maker(NamedTuple):
    """A procedure, and how much of one type it allocates."""

    name: str
    amount: float


def largest_allocator(run: Run, by: str) -> Allocator | None:
    """Return the `type`, or the `procedure` of the program's own, with most allocation."""
    if not (costs := whole_run_allocation(run, by)):
        return None
    amounts = _trusted_amounts(run, costs, by)
    if amounts.sum() <= 0:
        return None
    if by == "type":
        top = int(amounts.argmax())
        subject = Subject("type", costs.type_names[top])
    else:
        named = np.where(_is_synthetic(run), 0, amounts[: len(procedures(run))])
        if not named.any():
            return None
        top = int(named.argmax())
        subject = procedures(run).subject(top)
    largest = Allocator(
        subject=subject,
        amount=amounts[top],
        total=amounts.sum(),
        unit="cells" if costs.unit == "objects" else costs.unit,
        among=int((amounts > 0).sum()),
        is_estimated=by == "type" and costs.scope.estimated,
    )
    by_node = read_costs(run, "allocated", "node") if by == "procedure" else None
    if by_node and by_node.unit == costs.unit and library_procedures(run).any():
        largest = _charged_to_own_code(run, largest, by_node, amounts)
    return replace(largest, src=_heaviest_line(run, largest.subject.id, by_node))


def _is_synthetic(run: Run) -> Mask:
    """Return which procedures stand for no code, and so are never blamed."""
    return np.isin(procedures(run).name, list(metadata(run).vocabulary.synthetic_names))


def _heaviest_line(run: Run, procedure: int | None, by_node: Costs | None) -> str | None:
    if procedure is None or by_node is None:
        return None if procedure is None else procedures(run).src[procedure]
    nodes = np.flatnonzero((_owner_of_node(run) == procedure) | (call_tree(run).procedure == procedure))
    return place_of_nodes(run, nodes, _trusted_amounts(run, by_node, "node")[nodes], procedure)


def _charged_to_own_code(run: Run, largest: Allocator, by_node: Costs, self_amounts: Amounts) -> Allocator:
    """Return the largest allocator once each library routine's allocation is charged to its nearest own caller."""
    known = procedures(run)
    node_amounts = _trusted_amounts(run, by_node, "node")
    owner_of_node = _owner_of_node(run)
    charged = sum_by(owner_of_node, node_amounts, len(known))
    charged[_is_synthetic(run)] = 0
    top = int(charged.argmax())

    nodes = np.flatnonzero(owner_of_node == top)
    routine = by_way_of(run, nodes, node_amounts[nodes])
    heaviest_node = nodes[node_amounts[nodes].argmax()]
    heaviest = int(call_tree(run).procedure[heaviest_node])
    own = replace(largest, subject=known.subject(top))
    if routine and top in rival_callers(run, heaviest):
        return replace(own, amount=self_amounts[heaviest], shared_routine=heaviest)
    return replace(own, amount=charged[top], routine=routine, is_estimated=by_node.scope.estimated)


def maker_of(run: Run, type_name: str) -> Maker | None:
    """Return the procedure of the program's own that allocates most of a type, if both were recorded together."""
    costs = read_costs(run, "allocated", "node", CostFilter(types=(Subject("type", type_name),)))
    if not (costs and costs.followed.types):
        return None
    charged = sum_by(_owner_of_node(run), _trusted_amounts(run, costs, "node"))
    name = str(procedures(run).unique_name[charged.argmax()])
    is_named = name not in metadata(run).vocabulary.synthetic_names
    makes_most = charged.max() > charged.sum() / 2
    return Maker(name=name, amount=float(charged.max())) if is_named and makes_most else None


def _owner_of_node(run: Run) -> ProcedureIds:
    """Return for each node the nearest procedure of the program's own, at or above it."""
    return np.asarray(call_tree(run).procedure[own_callers(run)])


def _trusted_amounts(run: Run, costs: Costs, by: str) -> Amounts:
    """Return the self costs without the samples that may weigh what was allocated before the recording."""
    amounts = costs.self_costs[costs.unit].copy()
    row_of_type = {name: row for row, name in enumerate(costs.type_names)}
    doubted = "SELECT node, text, bytes FROM private.doubted_allocations LEFT JOIN private.strings ON id = type"
    for node, type_name, size in rows(run, doubted):
        if by == "type":
            row = row_of_type.get(type_name)
        elif by == "procedure":
            row = call_tree(run).procedure[node]
        else:
            row = node
        is_counted = all(subject.name == type_name for subject in costs.followed.types)
        if row is not None and is_counted:
            amounts[row] -= size
    return amounts
