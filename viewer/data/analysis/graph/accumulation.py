"""Where memory accumulates: the objects that grow through a series of snapshots, or that fill a single one.

Arrays, maps and strings lead nearly every table and tell nothing. So an accumulation point is named by a specific class
if one accounts for it, and otherwise by the field or variable that holds it. Where ids do not tell which objects are
new, growth is looked for by owner.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from viewer.data.analysis.database import cached
from viewer.data.analysis.graph.entries import is_turnover
from viewer.data.analysis.graph.full_caches import (
    Figure,
    gained_in_full_caches,
    is_full_cache,
    owns_full_cache,
    type_growing_in_entries,
)
from viewer.data.analysis.graph.holders import merge_paths, paths_to_type, weighted_paths
from viewer.data.analysis.graph.owners import holdings, main_owners, owned_by, strong_sizes
from viewer.data.analysis.graph.paths import Holder, Paths, PathStep, holder_of
from viewer.data.analysis.graph.snapshots import Snapshot
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.array_types import Amounts, GroupIds, Identities, Mask, Rows, Sizes
from viewer.data.arrays import pick, sum_by
from viewer.data.kernels.forests import nearest_marked, subtree_sums
from viewer.data.model.heap_graph import SOFT_FIELD, Role
from viewer.data.run import Run

#: Returns how much a curve of sizes has gained, or 0 if it does not grow in the way that is looked for.
GainRule = Callable[[Sizes], float]

_CANDIDATES = 12  # classes or paths, by their growth
_LEAST_DIFFUSE_GAIN = 0.05  # of the heap, for growth that no class or path accounts for
_LEAST_SHARE = 0.2  # of the heap, for an accumulation point in a single snapshot
_LEAST_SIZE = 1_000_000  # bytes, likewise
_OWN_WEIGHT = 2  # An own class goes before the library's wrapper around it, if it has half of that one's gain.
_MANY = 10  # objects; a class with fewer is rather the holder of what accumulates


class AccumulationPoint(NamedTuple):
    """Objects that grow or that fill much of the heap, with the path from the roots to them."""

    steps: list[PathStep]  # the path to its objects
    held_steps: list[PathStep]  # the start of that path, as far as the items of the collection that has them
    is_of_class: bool  # Its figures are of all objects of a specific class, and else of what `holder` holds.
    objects: int  # in the last snapshot if it `is_of_class`; else those that are new, if that is known
    size: float  # retained; of a holder that grows, only its gain is known
    owner: str  # the band that has most of it
    has_own_owner: bool  # That band is in own code.
    gain: float = 0
    class_size: float = 0  # what the `objects` retain, if it `is_of_class`; their owner has its collection besides
    is_of_owner: bool = False  # It is all that the owner holds, and goes by the owner's name.
    is_in_entries: bool = False  # It grows inside the owner's entries, and goes by the name of their field.

    @property
    def type(self) -> str:
        return self.steps[-1].type

    @property
    def holder(self) -> Holder:
        """The nearest holder, or else the owner where that one lies inside a library."""
        nearest = holder_of(self.held_steps)
        is_all_of_owner = self.is_of_owner and not self.is_in_entries
        goes_by_owner = is_all_of_owner or (self.has_own_owner and nearest.is_library_class)
        return Holder(self.owner, self.owner) if goes_by_owner else nearest

    @property
    def is_soft(self) -> bool:
        """Whether the collector frees it when it needs the room."""
        return any(step.field == SOFT_FIELD for step in self.steps)


def growing_points(snapshots: Sequence[Snapshot], gain_of: GainRule) -> list[AccumulationPoint]:
    """Return what grows through the snapshots by this rule, the most first."""
    has_ids = all(snapshot.keeps_ids for snapshot in snapshots[1:])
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
    points = [point for point in points if not point.is_soft and not is_turnover(snapshots, point.owner)]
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
    return {owner: gains[owner] for owner in _largest_first(gains) if gains[owner]}


def point_of_owner(snapshot: Snapshot, owner: str, gain: float = 0, in_entries: str | None = None) -> AccumulationPoint:
    """Return the accumulation point of all that an owner holds.

    It lies on the heaviest path to the type that grows `in_entries`, or else to the most telling one.
    """
    holding = holdings(snapshot.run, snapshot)[owner]
    name = in_entries or holding.telling_type
    if in_entries:
        is_entry = snapshot.of_type(holding.telling_type) & owned_by(snapshot, owner)
        is_inside = _held_by(snapshot, is_entry) & ~is_entry
        paths = _paths_to(snapshot, snapshot.of_type(name) & owned_by(snapshot, owner), is_new=is_inside)
    else:
        paths = paths_to_type(snapshot.run, snapshot, name, owner)
    point = _point_of_type(snapshot, name, paths, gain)
    return point._replace(
        is_in_entries=bool(in_entries),
        is_of_class=point.steps[-1].is_specific,
        objects=holding.types[name].objects,
        size=holding.size,
        class_size=holding.types[name].retained,
        owner=owner,
        has_own_owner=holding.is_own,
        is_of_owner=True,
    )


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
    for name in _largest_first(weights):
        is_new_of_class = last.of_type(name) & is_new
        is_held = _held_by(last, is_new_of_class)
        # The growth may lie in one old object of the class, or inside a class that has been named already.
        newly_explained = sizes[is_held & ~is_explained].sum()
        if newly_explained >= gains[name] / 2:
            is_explained |= is_held
            paths = _paths_to(last, is_new_of_class, is_new)
            yield _point_of_type(last, name, paths, gains[name])


def _gains_of_classes(snapshots: Sequence[Snapshot], gain_of: GainRule) -> dict[str, float]:
    """Return the gain in retained size of each specific class that has one, and that ends with more objects."""
    gains = {}
    for name in _types_of_role(snapshots[-1], Role.SPECIFIC):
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
    is_charged = (nearest_lasting >= 0) & ~_held_by(snapshot, is_left_out)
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
    for path in np.argsort(-growth)[:_CANDIDATES].tolist():
        if not (gain := gain_of(curves[:, path])):
            continue
        was_under_path = pick(path_of_owner == path, first_owner, missing=False)
        is_under_path = pick(path_of_owner == path, owner, missing=False)
        replaced = last["size"][is_under_path & ~is_lasting].sum()
        if not is_full_cache(was_under_path.sum(), is_under_path.sum(), size=replaced, gain=gain):
            yield _point_of_objects(last, is_under_path, is_new=~is_lasting, size=gain, gain=gain)


def _growing_generic_type(snapshots: Sequence[Snapshot], gain_of: GainRule) -> list[AccumulationPoint]:
    """Return the generic type that grows most, for a heap that grows though no class or path does."""
    last = snapshots[-1]
    gains = [(_gain_of_type(snapshots, name, "size", gain_of), name) for name in _types_of_role(last, Role.GENERIC)]
    gain, name = max(gains, default=(0, ""))
    if gain < _LEAST_DIFFUSE_GAIN * last.heap_size:
        return []
    return [_point_of_type(last, name, paths_to_type(last.run, last, name), gain)]


@cached
def largest_point(run: Run, snapshot: Snapshot) -> AccumulationPoint | None:
    """Return what fills a large part of one snapshot, and is not just softly held."""
    least = max(_LEAST_SHARE * snapshot.heap_size, _LEAST_SIZE)
    owner, size = next(iter(strong_sizes(run, snapshot).items()), ("", 0))
    if size >= least and holdings(run, snapshot)[owner].is_own:
        return point_of_owner(snapshot, owner)
    if (point := _largest_class_or_container(run, snapshot, least)) and not point.is_soft:
        return point
    return point_of_owner(snapshot, owner) if size >= least else None


def _largest_class_or_container(run: Run, snapshot: Snapshot, least: float) -> AccumulationPoint | None:
    """Return many objects of a specific class that retain so many bytes, or else one container that does."""
    retained: dict[str, float] = {
        name: snapshot.types[name].retained for name in _types_of_role(snapshot, Role.SPECIFIC)
    }
    for name in _largest_first(retained):
        if retained[name] >= least and _is_spread_over_many(snapshot, name):
            return _point_of_type(snapshot, name, paths_to_type(run, snapshot, name))

    container = _largest_container(snapshot, least)
    if container is None:
        return None
    is_container = np.arange(len(snapshot["size"])) == container
    is_inside = nearest_marked(snapshot["dominator"], is_container) >= 0
    return _point_of_objects(snapshot, is_inside, is_new=is_inside, size=float(snapshot["retained"][container]))


def _is_spread_over_many(snapshot: Snapshot, name: str) -> bool:
    """Return whether a class's objects are what accumulates, rather than one of them its holder."""
    totals = snapshot.types[name]
    if totals.objects < _MANY:
        return False
    # The head of a linked list retains all of it, but there the other objects of the class retain much too.
    retained = snapshot["retained"][snapshot.of_type(name)]
    without_largest = retained.sum() - retained.max()
    return bool(without_largest >= totals.retained / 2)


def _largest_container(snapshot: Snapshot, least: float) -> int | None:
    """Return the largest object that retains so many bytes, and has no other such object inside it."""
    retained, holder = snapshot["retained"], snapshot["holder"]
    is_programs = snapshot.of_role(Role.SPECIFIC) | snapshot.of_role(Role.GENERIC)
    is_programs &= ~_held_by(snapshot, snapshot.of_role(Role.RUNTIME))
    # A global object hangs on the root, perhaps by way of storage. It retains much in any program.
    is_storage_of_root = snapshot.of_role(Role.STORAGE) & (holder == 0)
    is_global = (holder <= 0) | is_storage_of_root[holder]
    is_large = is_programs & ~is_global & (retained >= least) & snapshot["is_outermost"]
    large_in_subtree = subtree_sums(snapshot["dominator"], is_large)
    is_innermost = is_large & (large_in_subtree == 1)
    if not is_innermost.any():
        return None
    return int((retained * is_innermost).argmax())


def _point_of_type(snapshot: Snapshot, name: str, paths: Paths, gain: float = 0) -> AccumulationPoint:
    """Return the accumulation point of all objects of a type, at the heaviest of these paths to them."""
    totals, owner = snapshot.types[name], main_owners(snapshot.run, snapshot)[name]
    widest = paths.widest_step(paths.heaviest)
    return AccumulationPoint(
        steps=paths.steps_to(paths.heaviest),
        held_steps=paths.steps_to(paths.heaviest if widest is None else widest),
        is_of_class=True,
        objects=totals.objects,
        size=totals.retained,
        class_size=totals.retained,
        owner=owner,
        has_own_owner=holdings(snapshot.run, snapshot)[owner].is_own,
        gain=gain,
    )


def _point_of_objects(
    snapshot: Snapshot, wanted: Mask, *, is_new: Mask, size: float, gain: float = 0
) -> AccumulationPoint:
    """Return the accumulation point of some objects: where the path to most of them widens."""
    paths = _paths_to(snapshot, wanted, is_new)
    widest = paths.widest_step(paths.end_of_trunk)
    steps = paths.steps_to(paths.end_of_trunk if widest is None else widest)
    objects = 0 if widest is None else int(paths.passing[widest])
    by_owner = sum_by(snapshot["owner"][wanted], snapshot["size"][wanted], snapshot["owner"].max() + 1)
    owner = max(holdings(snapshot.run, snapshot).values(), key=lambda holding: by_owner[holding.id])
    return AccumulationPoint(
        steps=steps,
        held_steps=steps,
        is_of_class=False,
        objects=objects,
        size=size,
        owner=owner.name,
        has_own_owner=owner.is_own,
        gain=gain,
    )


def _paths_to(snapshot: Snapshot, wanted: Mask, is_new: Mask) -> Paths:
    """Return the merged paths to the wanted objects. A step is as wide as the number of its new objects."""
    return weighted_paths(merge_paths(snapshot, wanted), wanted, snapshot["size"], counted=is_new)


def _held_by(snapshot: Snapshot, marked: Mask) -> Mask:
    """Return the marked objects, and those whose path leads through one."""
    return nearest_marked(snapshot["holder"], marked) >= 0


def _types_of_role(snapshot: Snapshot, role: Role) -> list[str]:
    return [name for name, totals in snapshot.types.items() if totals.role is role]


def _curve(snapshots: Sequence[Snapshot], name: str, figure: Figure) -> Amounts:
    """Return one figure of a type in each snapshot, and 0 where the type has no objects."""
    totals = [snapshot.types.get(name) for snapshot in snapshots]
    return np.array([getattr(each, figure) if each else 0 for each in totals], float)


def _largest_first(sizes: dict[str, float]) -> list[str]:
    """Return the few names that are worth a look."""
    return sorted(sizes, key=lambda name: -sizes[name])[:_CANDIDATES]
