"""Costs by procedure or by module, merged over all stacks, and allocation by type."""

from dataclasses import dataclass

import numpy as np

from viewer.data.arrays import Array, Interner
from viewer.data.index.access import columns
from viewer.data.index.cache import cached, cached_recent
from viewer.data.index.census import census
from viewer.data.index.live import Live, bands_within, inherited_live, own_live
from viewer.data.index.periods import UNLISTED, Costs
from viewer.data.index.procedures import procedures
from viewer.data.index.tree import COSTS, drilled_nodes, tree_index
from viewer.data.run import Run
from viewer.data.selection import Subject


@dataclass
class Rows:
    """The last row is for what belongs to no procedure."""

    names: list[str]
    of_procedure: Array


@cached
def flat_rows(run: Run, facet: str) -> Rows:
    known = procedures(run)
    if facet == "procedure":
        return Rows([*known.unique_name, UNLISTED], np.arange(len(known)))
    ids = Interner[str]()
    of_procedure = np.array([ids[module or "(no module)"] for module in known.module], int)
    return Rows([*ids, UNLISTED], of_procedure)


@cached_recent
def _tree_rows(run: Run, facet: str, drill: tuple[Subject, ...]) -> tuple[Array, Array, Array]:
    """The nodes under the drill root, the outermost of each row among them, and the row of every node."""
    tree, rows = tree_index(run), flat_rows(run, facet)
    assert tree is not None
    nodes, row_of_node = (
        np.flatnonzero(drilled_nodes(run, tree, drill)),
        rows.of_procedure.astype(np.min_scalar_type(len(rows.names)))[tree.procedure],
    )
    return nodes, tree.first_of_group(row_of_node, nodes), row_of_node


def summed_by_row(run: Run, facet: str, drill: tuple[Subject, ...], own: Costs, total: Costs) -> tuple[Costs, Costs]:
    nodes, outermost, row = _tree_rows(run, facet, drill)
    count = len(flat_rows(run, facet).names)
    return (
        {name: np.bincount(row[nodes], values[nodes], count) for name, values in own.items()},
        {name: np.bincount(row[outermost], values[outermost], count) for name, values in total.items()},
    )


@cached_recent
def whole_run_costs(run: Run, facet: str, drill: tuple[Subject, ...]) -> tuple[Costs, Costs]:
    """Own and inherited. A runtime's own count by procedure is exact, where a tree made from calls is not."""
    tree, rows = tree_index(run), flat_rows(run, facet)
    own, total = summed_by_row(run, facet, drill, tree.own, tree.total) if tree else ({}, {})
    found = columns(run, "SELECT COLUMNS(*)::DOUBLE FROM private.procedure_costs")
    if len(found["procedure"]) and not (drill and tree):
        row = rows.of_procedure[found.pop("procedure").astype(int)]
        summed = {
            n: np.bincount(row, np.nan_to_num(v), len(rows.names)) for n, v in found.items() if not np.isnan(v).all()
        }
        own |= {name: summed[name] for name in COSTS if name in summed}
        if facet == "procedure":
            total |= {name[6:]: values for name, values in summed.items() if name.startswith("total_")}
    return own, total


@cached_recent
def live_by_row(
    run: Run, series: int, facet: str, within: tuple[Subject, ...], drill: tuple[Subject, ...]
) -> tuple[Live, Live | None]:
    found, rows, tree = census(run, series), flat_rows(run, facet), tree_index(run)
    bands = bands_within(run, series, within + drill)
    procedure = found.bands["procedure"]
    row_of_band = np.where(bands, np.append(rows.of_procedure, len(rows.names) - 1)[procedure], -1)
    own = own_live(found, row_of_band, len(rows.names))
    if not (tree and found.records("node")):
        return own, None
    nodes, _, row_of_node = _tree_rows(run, facet, drill)
    inside = np.full(len(tree), -1)
    inside[nodes] = row_of_node[nodes]
    return own, inherited_live(found, tree, np.where(bands, found.bands["node"], -1), inside, len(rows.names))


@cached
def rows_in_use(run: Run, facet: str) -> Array:
    rows = flat_rows(run, facet)
    used = np.array([name is not None for name in procedures(run).name], bool)
    return np.asarray(np.bincount(rows.of_procedure, used, len(rows.names) - 1) > 0)


def own_allocation(run: Run) -> tuple[Array, str] | None:
    """What each procedure allocated itself over the whole run, and the unit."""
    own = whole_run_costs(run, "procedure", ())[0]
    return next(((own[unit], unit) for unit in ("bytes", "words", "cells") if unit in own and own[unit].any()), None)


def allocation_share(run: Run, procedure: int) -> float | None:
    allocated = own_allocation(run)
    return float(allocated[0][procedure] / allocated[0].sum()) if allocated else None


@cached
def allocated_types(run: Run) -> dict[str, Array]:
    return columns(run, "SELECT name, words::DOUBLE AS words, cells::DOUBLE AS cells FROM private.type_costs")
