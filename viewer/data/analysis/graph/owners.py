"""The owners of a heap graph: how much each holds, and of which types."""

from typing import NamedTuple

import numpy as np

from viewer.data.analysis.database import cached, rows, string_id, strings
from viewer.data.analysis.graph.snapshots import Snapshot, TypeTotals
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.array_types import Mask
from viewer.data.arrays import sum_by
from viewer.data.kernels.forests import nearest_marked
from viewer.data.model.heap_graph import SOFT_FIELD, Role
from viewer.data.model.owners import Claim
from viewer.data.run import Run


class Holding(NamedTuple):
    """What one owner holds in one graph."""

    id: int  # as in the objects' `owner` column
    name: str
    claim: Claim
    types: dict[str, TypeTotals]
    own_classes: set[str]  # among those types, without the ones that a compiler made

    @property
    def size(self) -> int:
        return sum(totals.size for totals in self.types.values())

    @property
    def is_own(self) -> bool:
        return self.claim > Claim.LIBRARY

    @property
    def telling_type(self) -> str:
        """The class, if possible an own one, whose several objects retain half of it; or else its largest type."""
        least = self.size / 2
        classes = {
            name: totals.retained
            for name, totals in self.types.items()
            if totals.role is Role.SPECIFIC and totals.objects > 1 and totals.retained >= least
        }
        own_classes = {name: size for name, size in classes.items() if name in self.own_classes}
        sizes = own_classes or classes or {name: totals.size for name, totals in self.types.items()}
        return max(sizes, key=lambda name: sizes[name])


@cached
def holdings(run: Run, snapshot: Snapshot) -> dict[str, Holding]:
    """Return the owners that hold anything, by name, the largest first."""
    query = """SELECT owner, name, claim, type, objects, size, retained
        FROM private.owner_types JOIN private.graph_owners USING (graph, owner) WHERE graph = ? ORDER BY owner, type"""
    own, found = own_code(run), dict[str, Holding]()
    for number, name, claim, type_id, *figures in rows(run, query, snapshot.graph):
        holding = found.setdefault(name, Holding(id=number, name=name, claim=Claim(claim), types={}, own_classes=set()))
        type_name = strings(run)[type_id]
        holding.types[type_name] = TypeTotals(type_id, snapshot.types[type_name].role, *figures)
        if holding.types[type_name].role is Role.SPECIFIC and "$$" not in type_name and own.is_own_type(type_name):
            holding.own_classes.add(type_name)
    return {holding.name: holding for holding in sorted(found.values(), key=lambda holding: -holding.size)}


@cached
def main_owners(run: Run, snapshot: Snapshot) -> dict[str, str]:
    """Return for each type the owner whose objects of that type retain most."""
    parts = [
        (totals.retained, totals.size, name, holding.name)
        for holding in holdings(run, snapshot).values()
        for name, totals in holding.types.items()
    ]
    return {name: owner for *_, name, owner in sorted(parts)}


@cached
def soft_sizes(run: Run, snapshot: Snapshot) -> dict[str, float]:
    """Return how much each owner holds only softly, which the collector frees when it needs the room."""
    soft_field = string_id(run, SOFT_FIELD)
    if soft_field is None or not (is_referent := snapshot["field"] == soft_field).any():
        return {}
    is_soft = nearest_marked(snapshot["holder"], is_referent) >= 0
    owners = holdings(run, snapshot).values()
    sizes = sum_by(snapshot["owner"][is_soft], snapshot["size"][is_soft], max(each.id for each in owners) + 1)
    return {each.name: float(sizes[each.id]) for each in owners if sizes[each.id]}


@cached
def strong_sizes(run: Run, snapshot: Snapshot) -> dict[str, float]:
    """Return what each owner that names a holder keeps from being collected, the largest first."""
    soft = soft_sizes(run, snapshot)
    named = (each for each in holdings(run, snapshot).values() if each.claim is not Claim.NONE)
    sizes = {each.name: each.size - soft.get(each.name, 0) for each in named}
    return dict(sorted(sizes.items(), key=lambda item: -item[1]))


def owned_by(snapshot: Snapshot, owner: str) -> Mask:
    """Return which objects an owner holds."""
    holding = holdings(snapshot.run, snapshot).get(owner)
    return np.asarray(snapshot["owner"] == (holding.id if holding else -1))
