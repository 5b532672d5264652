"""The accumulation points that grow through a series of snapshots.

They are looked for by class, then by path, and last by generic type. Where ids do not tell which objects are new, they
are first looked for by owner.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from viewer.data.analysis.graph.accumulation import (
    CANDIDATES,
    AccumulationPoint,
    held_by,
    largest_first,
    paths_to_objects,
    point_of_objects,
    point_of_owner,
    point_of_type,
    types_of_role,
)
from viewer.data.analysis.graph.entries import is_turnover
from viewer.data.analysis.graph.full_caches import (
    Figure,
    gained_in_full_caches,
    is_full_cache,
    owns_full_cache,
    type_growing_in_entries,
)
from viewer.data.analysis.graph.holders import merge_paths, paths_to_type
from viewer.data.analysis.graph.owners import holdings, strong_sizes
from viewer.data.analysis.graph.snapshots import Snapshot, keep_ids
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.array_types import Amounts, GroupIds, Identities, Mask, Rows, Sizes
from viewer.data.arrays import pick, sum_by
from viewer.data.kernels.forests import nearest_marked
from viewer.data.model.heap_graph import Role

#: Returns how much a curve of sizes has gained, or 0 if it does not grow in the way that is looked for.
GainRule = Callable[[Sizes], float]

_LEAST_DIFFUSE_GAIN = 0.05  # of the heap, for growth that no class or path accounts for
_OWN_WEIGHT = 2  # An own class goes before the library's wrapper around it, if it has half of that one's gain.


def growing_points(snapshots: Sequence[Snapshot], gain_of: GainRule) -> list[AccumulationPoint]:
    """Return what grows through the snapshots by this rule, the most first."""
    has_ids = keep_ids(snapshots)
    if not has_ids and (points := list(_growing_owners(snapshots, gain_of))):
        return points
    points = list(_growing_classes(snapshots, gain_of, has_ids=has_ids))
    if has_ids:
        # The collection that holds a growing class grows too, with its keys, but that is the same accumulation point.
        known_holders = {point.holder for point in points}
        known_types = [point.type for point in points]
        by_path = _growing_paths(snapshots, gain_of, known_types)
        points += [point for point in by_path if point.holder not in known_holders]
    points = points or _growing_generic_type(snapshots, gain_of)
    points = [point for point in points if not point.is_soft and not is_turnover(snapshots, point.owner, point.gain)]
    return sorted(points, key=lambda point: -point.gain)


def _growing_owners(snapshots: Sequence[Snapshot], gain_of: GainRule) -> Iterator[AccumulationPoint]:
    """Yield the owners that hold more and more, the most first."""
    last = snapshots[-1]
    for owner, gain in gains_of_owners(snapshots, gain_of).items():
        if owns_full_cache(snapshots, owner, gain):
            continue
        # An owner also grows by coming to refer to objects that were there before.
        if gain_of(_curve(snapshots, holdings(last.run, last)[owner].telling_type, "retained")):
            yield point_of_owner(last, owner, gain, in_entries=type_growing_in_entries(snapshots, owner))


def gains_of_owners(snapshots: Sequence[Snapshot], gain_of: GainRule) -> dict[str, float]:
    """Return the few owners that gain most by this rule, with their gains, the largest first."""
    sizes = [strong_sizes(each.run, each) for each in snapshots]
    gains = {owner: gain_of(np.array([each.get(owner, 0) for each in sizes], float)) for owner in sizes[-1]}
    return {owner: gains[owner] for owner in largest_first(gains) if gains[owner]}


def _growing_classes(snapshots: Sequence[Snapshot], gain_of: GainRule, *, has_ids: bool) -> Iterator[AccumulationPoint]:
    """Yield the specific classes whose objects become more and retain more, except those that another one holds."""
    first, last = snapshots[0], snapshots[-1]
    gains = _gains_of_classes(snapshots, gain_of)
    if not gains:
        return
    sizes = last["size"]
    is_new = last.absent_from(first) if has_ids else np.ones(len(sizes), bool)
    is_explained = np.zeros(len(sizes), bool)
    own = own_code(last.run)
    weights = {name: gain * (_OWN_WEIGHT if own.is_own_type(name) else 1) for name, gain in gains.items()}
    for name in largest_first(weights):
        is_new_of_class = last.of_type(name) & is_new
        is_held = held_by(last, is_new_of_class)
        # The growth may lie in one old object of the class, or inside a class that has been named already.
        newly_explained = sizes[is_held & ~is_explained].sum()
        if newly_explained >= gains[name] / 2:
            is_explained |= is_held
            paths = paths_to_objects(last, is_new_of_class, is_new)
            yield point_of_type(last, name, paths, gains[name])


def _gains_of_classes(snapshots: Sequence[Snapshot], gain_of: GainRule) -> dict[str, float]:
    """Return the gain in retained size of each specific class that has one, and that ends with more objects."""
    gains = {}
    for name in types_of_role(snapshots[-1], Role.SPECIFIC):
        objects = _curve(snapshots, name, "objects")
        if objects[-1] > objects[0] and (gain := _gain_of_type(snapshots, name, "retained", gain_of)):
            gains[name] = gain
    return gains


def _gain_of_type(snapshots: Sequence[Snapshot], name: str, figure: Figure, gain_of: GainRule) -> float:
    """Return what a type gains outside full caches."""
    sizes = _curve(snapshots, name, figure)
    if not gain_of(sizes):
        return 0
    return gain_of(sizes - gained_in_full_caches(snapshots, name, figure))


class _Charges(NamedTuple):
    """A snapshot's objects, each charged to its owner: the nearest object on its path that lasts through the series."""

    is_lasting: Mask
    owner: Rows  # among the sorted ids of the lasting objects, or -1 for what is not charged


def _charges(snapshot: Snapshot, lasting_ids: Identities, explained_types: list[str]) -> _Charges:
    """Return each object's owner. The runtime's objects have none, nor have new ones of classes known to grow."""
    lasting_row = snapshot.places_among(lasting_ids)
    is_lasting = lasting_row >= 0
    is_left_out = snapshot.of_role(Role.RUNTIME)
    for name in explained_types:
        is_left_out |= snapshot.of_type(name) & ~is_lasting
    nearest_lasting = nearest_marked(snapshot["holder"], is_lasting)
    is_charged = (nearest_lasting >= 0) & ~held_by(snapshot, is_left_out)
    return _Charges(is_lasting=is_lasting, owner=np.where(is_charged, lasting_row[nearest_lasting], -1))


def _growing_paths(
    snapshots: Sequence[Snapshot], gain_of: GainRule, explained_types: list[str]
) -> Iterator[AccumulationPoint]:
    """Yield the paths under which more and more is held. Objects that only replace others do not count."""
    first, last = snapshots[0], snapshots[-1]
    lasting_ids = np.sort(last["id"][~last.absent_from(first)])

    def size_by_owner(snapshot: Snapshot) -> Sizes:
        charges = _charges(snapshot, lasting_ids, explained_types)
        return sum_by(charges.owner, snapshot["size"], len(lasting_ids))

    # Only the owners whose charge has changed get a path. Those with the same path count together.
    is_lasting, owner = _charges(last, lasting_ids, explained_types)
    first_owner = _charges(first, lasting_ids, explained_types).owner
    first_sizes = sum_by(first_owner, first["size"], len(lasting_ids))
    last_sizes = sum_by(owner, last["size"], len(lasting_ids))
    owner_has_changed = last_sizes != first_sizes
    is_changed_owner = is_lasting & pick(owner_has_changed, owner, missing=False)
    merged = merge_paths(last, is_changed_owner)
    path_of_owner: GroupIds = np.full(len(lasting_ids), -1)
    path_of_owner[owner[is_changed_owner]] = merged.row[is_changed_owner]

    # A row for each snapshot, and a column for each path.
    curves = np.array([sum_by(path_of_owner, size_by_owner(snapshot)) for snapshot in snapshots])
    growth = curves[-1] - curves[0]
    for path in np.argsort(-growth)[:CANDIDATES].tolist():
        if not (gain := gain_of(curves[:, path])):
            continue
        was_under_path = pick(path_of_owner == path, first_owner, missing=False)
        is_under_path = pick(path_of_owner == path, owner, missing=False)
        replaced = last["size"][is_under_path & ~is_lasting].sum()
        if not is_full_cache(was_under_path.sum(), is_under_path.sum(), size=replaced, gain=gain):
            yield point_of_objects(last, is_under_path, is_new=~is_lasting, size=gain, gain=gain)


def _growing_generic_type(snapshots: Sequence[Snapshot], gain_of: GainRule) -> list[AccumulationPoint]:
    """Return the generic type that grows most, for a heap that grows though no class or path does."""
    last = snapshots[-1]
    gains = [(_gain_of_type(snapshots, name, "size", gain_of), name) for name in types_of_role(last, Role.GENERIC)]
    gain, name = max(gains, default=(0, ""))
    if gain < _LEAST_DIFFUSE_GAIN * last.heap_size:
        return []
    return [point_of_type(last, name, paths_to_type(last.run, last, name), gain)]


def _curve(snapshots: Sequence[Snapshot], name: str, figure: Figure) -> Amounts:
    """Return one figure of a type in each snapshot, and 0 where the type has no objects."""
    totals = [snapshot.types.get(name) for snapshot in snapshots]
    return np.array([getattr(each, figure) if each else 0 for each in totals], float)
