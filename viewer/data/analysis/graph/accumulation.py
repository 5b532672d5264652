"""Where memory accumulates: some objects of a snapshot with the path to them, and those that fill it.

Arrays, maps and strings lead nearly every table and tell nothing. So an accumulation point is named by a specific class
if one accounts for it, and otherwise by the field or variable that holds it.
"""

from typing import NamedTuple

import numpy as np

from viewer.data.analysis.database import cached
from viewer.data.analysis.graph.holders import merge_paths, paths_to_type, weighted_paths
from viewer.data.analysis.graph.owners import holdings, main_owners, owned_by, strong_sizes
from viewer.data.analysis.graph.paths import Holder, Paths, PathStep, holder_of
from viewer.data.analysis.graph.snapshots import Snapshot
from viewer.data.array_types import Mask
from viewer.data.arrays import sum_by
from viewer.data.kernels.forests import nearest_marked, subtree_sums
from viewer.data.model.heap_graph import SOFT_FIELD, Role
from viewer.data.run import Run

CANDIDATES = 12  # classes or paths, by their growth
_LEAST_SHARE = 0.2  # of the heap, for an accumulation point in a single snapshot
_LEAST_SIZE = 1_000_000  # bytes, likewise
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


def point_of_owner(snapshot: Snapshot, owner: str, gain: float = 0, in_entries: str | None = None) -> AccumulationPoint:
    """Return the accumulation point of all that an owner holds.

    It lies on the heaviest path to the type that grows `in_entries`, or else to the most telling one.
    """
    holding = holdings(snapshot.run, snapshot)[owner]
    name = in_entries or holding.telling_type
    if in_entries:
        is_entry = snapshot.of_type(holding.telling_type) & owned_by(snapshot, owner)
        is_inside = held_by(snapshot, is_entry) & ~is_entry
        paths = paths_to_objects(snapshot, snapshot.of_type(name) & owned_by(snapshot, owner), is_new=is_inside)
    else:
        paths = paths_to_type(snapshot.run, snapshot, name, owner)
    point = point_of_type(snapshot, name, paths, gain)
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
        name: snapshot.types[name].retained for name in types_of_role(snapshot, Role.SPECIFIC)
    }
    for name in largest_first(retained):
        if retained[name] >= least and _is_spread_over_many(snapshot, name):
            return point_of_type(snapshot, name, paths_to_type(run, snapshot, name))

    container = _largest_container(snapshot, least)
    if container is None:
        return None
    is_container = np.arange(len(snapshot["size"])) == container
    is_inside = nearest_marked(snapshot["dominator"], is_container) >= 0
    return point_of_objects(snapshot, is_inside, is_new=is_inside, size=float(snapshot["retained"][container]))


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
    is_programs &= ~held_by(snapshot, snapshot.of_role(Role.RUNTIME))
    # A global object hangs on the root, perhaps by way of storage. It retains much in any program.
    is_storage_of_root = snapshot.of_role(Role.STORAGE) & (holder == 0)
    is_global = (holder <= 0) | is_storage_of_root[holder]
    is_large = is_programs & ~is_global & (retained >= least) & snapshot["is_outermost"]
    large_in_subtree = subtree_sums(snapshot["dominator"], is_large)
    is_innermost = is_large & (large_in_subtree == 1)
    if not is_innermost.any():
        return None
    return int((retained * is_innermost).argmax())


def point_of_type(snapshot: Snapshot, name: str, paths: Paths, gain: float = 0) -> AccumulationPoint:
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


def point_of_objects(
    snapshot: Snapshot, wanted: Mask, *, is_new: Mask, size: float, gain: float = 0
) -> AccumulationPoint:
    """Return the accumulation point of some objects: where the path to most of them widens."""
    paths = paths_to_objects(snapshot, wanted, is_new)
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


def paths_to_objects(snapshot: Snapshot, wanted: Mask, is_new: Mask) -> Paths:
    """Return the merged paths to the wanted objects. A step is as wide as the number of its new objects."""
    return weighted_paths(merge_paths(snapshot, wanted), wanted, snapshot["size"], counted=is_new)


def held_by(snapshot: Snapshot, marked: Mask) -> Mask:
    """Return the marked objects, and those whose path leads through one."""
    return nearest_marked(snapshot["holder"], marked) >= 0


def types_of_role(snapshot: Snapshot, role: Role) -> list[str]:
    return [name for name, totals in snapshot.types.items() if totals.role is role]


def largest_first(sizes: dict[str, float]) -> list[str]:
    """Return the few names that are worth a look."""
    return sorted(sizes, key=lambda name: -sizes[name])[:CANDIDATES]
