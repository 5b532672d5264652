"""Charge what wrappers and library routines allocate to the program's own code, which is what its author can change."""

from dataclasses import replace

import numpy as np

from viewer.data.analysis.database import cached
from viewer.data.analysis.live.groupings import Grouping, group_bands
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.stacks.code import call_tree, procedures
from viewer.data.analysis.stacks.costs import read_costs
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.array_types import Amounts, Mask, NodeIds
from viewer.data.arrays import sum_by
from viewer.data.model.stack_labels import is_unnamed
from viewer.data.model.tree import Tree
from viewer.data.run import Run


def library_procedures(run: Run) -> Mask:
    """Return which procedures a finding looks past for one to name. If nothing is own, those are the standard ones."""
    own = own_code(run)
    return own.folded | own.standard


@cached
def own_callers(run: Run) -> NodeIds:
    """Return, for each node, the nearest node of the program's own at or above it.

    A stack with none gets its nearest node outside the standard library, or else the node itself.
    """
    tree, own = call_tree(run), own_code(run)
    is_synthetic = ~(own.procedures | library_procedures(run)) & own.procedures.any()
    callers = np.arange(len(tree))
    is_root = tree.parent < 0
    is_stand_in = is_synthetic[tree.procedure] & is_root  # for the lost part of a stack, so it explains nothing
    for is_wanted in (~own.standard[tree.procedure], ~library_procedures(run)[tree.procedure]):
        nearest = nearest_marked(tree, is_wanted)
        callers = np.where((is_wanted & ~is_stand_in)[nearest], nearest, callers)
    return callers


@cached
def library_entries(run: Run) -> NodeIds:
    """Return, for each node in a library, the node on its stack that its own caller calls."""
    tree = call_tree(run)
    return nearest_marked(tree, tree.parent == own_callers(run))


def nearest_marked(tree: Tree, marked: Mask) -> NodeIds:
    """Return, for each node, the nearest marked node at or above it; or its root, if there is none."""
    above = np.where(marked | (tree.parent < 0), np.arange(len(tree)), tree.parent)
    while not np.array_equal(further := above[above], above):
        above = further
    return above


def by_way_of(run: Run, nodes: NodeIds, weights: Amounts) -> str | None:
    """Return the library routine that the program calls for most of these nodes' weight, if it does not allocate it."""
    tree, callers = call_tree(run), own_callers(run)[nodes]
    in_library = weights * (callers != nodes)
    if in_library.sum() <= weights.sum() / 2:
        return None
    routines = tree.procedure[library_entries(run)[nodes]]
    routine = int(sum_by(routines, in_library).argmax())
    heaviest = int(np.where(routines == routine, in_library, -1).argmax())
    name, own = str(procedures(run).name[routine]), own_code(run)
    if name.startswith(metadata(run).vocabulary.glue_packages):
        return None
    if not is_unnamed(name):
        return name
    # A frame without a symbol is known only by its library, which is no news if the caller lies there too.
    return own.library_of(routine) if own.procedures[tree.procedure[callers[heaviest]]] else None


def allocating_routine(run: Run, name: str) -> str | None:
    """Return the library routine by way of which a procedure, given by its unique name, does most of its allocation."""
    names, costs = procedures(run).unique_name, read_costs(run, "allocated", "node")
    if not costs or name not in names:
        return None
    nodes = np.flatnonzero(call_tree(run).procedure[own_callers(run)] == names.index(name))
    return by_way_of(run, nodes, costs.self_costs[costs.unit][nodes])


def charged_grouping(run: Run, groups: Grouping) -> Grouping:
    """Return a grouping by procedure with each band under its nearest own caller, and any other as it is."""
    recorded = groups.census
    if groups.dimension != "procedure" or not recorded.records("node") or not library_procedures(run).any():
        return groups
    nodes, bands = recorded.bands["node"], dict(recorded.bands)
    is_moved = (nodes >= 0) & (own_callers(run)[nodes] != nodes)
    bands["procedure"] = np.where(is_moved, call_tree(run).procedure[own_callers(run)[nodes]], bands["procedure"])
    caller_places = [
        own or usual for own, usual in zip(bands["own_src"], procedures(run).src[bands["procedure"]], strict=True)
    ]
    bands["src"] = np.where(is_moved, np.array(caller_places, object), bands["src"])
    return group_bands(run, replace(recorded, bands=bands), "procedure")


def rival_callers(run: Run, procedure: int) -> list[int]:
    """Return the own procedures that share a library routine, if only their calls were counted; most calls first.

    Any one of them may have made the calls that cost much, so none can be singled out.
    """
    costs = read_costs(run, "allocated", "node")
    is_from_calls = costs and costs.scope.estimated and "calls" in metadata(run).filled  # and not from sampled stacks
    if not (library_procedures(run)[procedure] and costs and is_from_calls):
        return []
    tree = call_tree(run)
    nodes = np.flatnonzero(tree.procedure == procedure)
    shares = np.bincount(tree.procedure[own_callers(run)[nodes]], costs.self_costs[costs.unit][nodes])
    callers = [caller for caller in np.argsort(-shares, kind="stable").tolist() if shares[caller] > 0]
    return callers if len(callers) > 1 else []


def one_of(run: Run, callers: list[int]) -> str:
    """Return the names of rival callers as `a or b`, or `a or 4 others`."""
    first, second = (metadata(run).vocabulary.shorten(procedures(run).unique_name[caller]) for caller in callers[:2])
    return f"{first} or {second if len(callers) == 2 else f'{len(callers) - 1} others'}"


def likely_caller(run: Run, procedure: int) -> int | None:
    """Return the own procedure for which a library routine does most of its allocation, if there is one."""
    if not (library_procedures(run)[procedure] and (costs := read_costs(run, "allocated", "node"))):
        return None
    tree = call_tree(run)
    weights = costs.self_costs[costs.unit] * (tree.procedure == procedure)
    for caller in tree.procedure[tree.path(int(weights.argmax()))[::-1]].tolist():
        if (
            not library_procedures(run)[caller]
            and weights[tree.under(tree.procedure == caller)].sum() > weights.sum() / 2
        ):
            return int(caller)
    return None
