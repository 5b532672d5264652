"""What piles up in the heap, and where: the objects that grow through a series of snapshots, or that fill a single one.

Arrays, maps and strings lead nearly every table and tell nothing. So a pile is named by a specific class if one
accounts for it, and otherwise by the field or variable that holds it.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from viewer.data.analysis.database import cached
from viewer.data.analysis.graph.holders import merge_paths, paths_to_type, weighted_paths
from viewer.data.analysis.graph.paths import Holder, Paths, PathStep, holder_of
from viewer.data.analysis.graph.snapshots import Snapshot
from viewer.data.arrays import Array, pick
from viewer.data.kernels.forests import nearest_marked, subtree_sums
from viewer.data.model.heap_graph import Role
from viewer.data.run import Run

#: Returns how much a curve of sizes has gained, or 0 if it does not grow in the way that is looked for.
GainRule = Callable[[Array], float]

_CANDIDATES = 12  # classes or places, by their growth
_LEAST_DIFFUSE_GAIN = 0.05  # of the heap, for growth that no class or place accounts for
_LEAST_SHARE = 0.2  # of the heap, for a pile in a single snapshot
_LEAST_SIZE = 1_000_000  # bytes, likewise
_MANY = 10  # objects; a class with fewer is rather the holder of a pile


class Pile(NamedTuple):
    steps: list[PathStep]  # the path to its objects
    held_steps: list[PathStep]  # the start of that path, as far as the items of the collection that has them
    is_of_class: bool  # Its figures are of all objects of a specific class, and else of what `holder` holds.
    objects: int  # in the last snapshot if it `is_of_class`; else those that are new, if that is known
    size: float  # retained; of a holder that grows, only its gain is known
    gain: float = 0

    @property
    def type(self) -> str:
        return self.steps[-1].type

    @property
    def holder(self) -> Holder:
        return holder_of(self.held_steps)


def _pile_of_type(snapshot: Snapshot, name: str, paths: Paths, row: int, gain: float = 0) -> Pile:
    totals, widest = snapshot.types[name], paths.widest_step(row)
    held_steps = paths.steps_to(row if widest is None else widest)
    return Pile(paths.steps_to(row), held_steps, True, totals.objects, totals.retained, gain)


def _held_by(snapshot: Snapshot, marked: Array) -> Array:
    """Return the marked objects, and those whose path leads through one."""
    return nearest_marked(snapshot["holder"], marked) >= 0


def _curve(snapshots: Sequence[Snapshot], name: str, figure: str) -> Array:
    return np.array([getattr(each.types[name], figure) if name in each.types else 0 for each in snapshots], float)


def growing_piles(snapshots: Sequence[Snapshot], gain_of: GainRule) -> list[Pile]:
    """Return what grows through the snapshots by this rule, the most first."""
    has_ids = all(snapshot.keeps_ids for snapshot in snapshots[1:])
    piles = list(_growing_classes(snapshots, gain_of, has_ids=has_ids))
    if has_ids:
        # The collection that holds a growing class grows too, with its keys, but that is the same pile.
        holders, types = {pile.holder for pile in piles}, [pile.type for pile in piles]
        piles += [pile for pile in _growing_places(snapshots, gain_of, types) if pile.holder not in holders]
    return sorted(piles or _growing_type(snapshots, gain_of), key=lambda pile: -pile.gain)


def _growing_classes(snapshots: Sequence[Snapshot], gain_of: GainRule, *, has_ids: bool) -> Iterator[Pile]:
    """Yield the specific classes whose objects become more and retain more, except those that another one holds."""
    last = snapshots[-1]
    specific = [name for name, totals in last.types.items() if totals.role is Role.SPECIFIC]
    counts = {name: _curve(snapshots, name, "objects") for name in specific}
    gains = {
        name: gain_of(_curve(snapshots, name, "retained")) for name in specific if counts[name][-1] > counts[name][0]
    }
    candidates = sorted(filter(gains.get, gains), key=lambda name: -gains[name])[:_CANDIDATES]
    if not candidates:
        return
    is_new = last.absent_from(snapshots[0]) if has_ids else np.ones(len(last["size"]), bool)
    is_explained = np.zeros(len(is_new), bool)
    for name in candidates:
        wanted = last.of_type(name) & is_new
        is_held = _held_by(last, wanted)
        # The growth may lie in one old object of the class, or inside a class that has been named already.
        if last["size"][is_held & ~is_explained].sum() >= gains[name] / 2:
            is_explained |= is_held
            paths = weighted_paths(merge_paths(last, wanted), wanted, last["size"], is_new)
            yield _pile_of_type(last, name, paths, paths.heaviest, gains[name])


class _Charges(NamedTuple):
    """A snapshot's objects, each charged to the nearest object on its path that lasts through all the snapshots."""

    is_lasting: Array
    owner: Array  # that object's place among the sorted lasting ids, or -1 for what is not charged


def _charges(snapshot: Snapshot, lasting_ids: Array, explained_types: list[str]) -> _Charges:
    """Leave out the runtime's own objects, and the new objects of classes that are known to grow."""
    places = snapshot.places_among(lasting_ids)
    is_lasting, is_left_out = places >= 0, snapshot.of_role(Role.RUNTIME)
    for name in explained_types:
        is_left_out |= snapshot.of_type(name) & ~is_lasting
    nearest = nearest_marked(snapshot["holder"], is_lasting)
    return _Charges(is_lasting, np.where(_held_by(snapshot, is_left_out) | (nearest < 0), -1, places[nearest]))


def _growing_places(snapshots: Sequence[Snapshot], gain_of: GainRule, explained_types: list[str]) -> Iterator[Pile]:
    """Yield the paths under which more and more is held. Objects that only replace others do not count."""
    first, last = snapshots[0], snapshots[-1]
    lasting_ids = np.sort(last["id"][~last.absent_from(first)])

    def charged_sizes(snapshot: Snapshot) -> Array:
        owner = _charges(snapshot, lasting_ids, explained_types).owner
        return np.bincount(owner + 1, snapshot["size"], len(lasting_ids) + 1)[1:]

    is_lasting, owner = _charges(last, lasting_ids, explained_types)
    has_changed = is_lasting & pick(charged_sizes(last) != charged_sizes(first), owner, missing=False)
    place_of_owner = np.full(len(lasting_ids) + 1, -1)  # Owners with the same path are one place.
    place_of_owner[owner[has_changed]] = merge_paths(last, has_changed).row[has_changed]
    curves = np.array([np.bincount(place_of_owner[:-1] + 1, charged_sizes(each), 1)[1:] for each in snapshots])
    for place in np.argsort(curves[0] - curves[-1])[:_CANDIDATES].tolist():
        if gain := gain_of(curves[:, place]):
            yield _pile_at(last, place_of_owner[owner] == place, ~is_lasting, gain, gain)


def _pile_at(snapshot: Snapshot, wanted: Array, is_new: Array, size: float, gain: float = 0) -> Pile:
    """Return the pile that some objects make: those where the path to most of them widens, with all that they hold."""
    paths = weighted_paths(merge_paths(snapshot, wanted), wanted, snapshot["size"], is_new)
    widest = paths.widest_step(paths.end_of_trunk)
    steps = paths.steps_to(paths.end_of_trunk if widest is None else widest)
    return Pile(steps, steps, False, 0 if widest is None else int(paths.passing[widest]), size, gain)


def _growing_type(snapshots: Sequence[Snapshot], gain_of: GainRule) -> list[Pile]:
    """Return the generic type that grows most, for a heap that grows though no class or place does."""
    last = snapshots[-1]
    generic = [name for name, totals in last.types.items() if totals.role is Role.GENERIC]
    gain, name = max(((gain_of(_curve(snapshots, name, "size")), name) for name in generic), default=(0, ""))
    if gain < _LEAST_DIFFUSE_GAIN * last.heap_size:
        return []
    paths = paths_to_type(last.run, last, name)
    return [_pile_of_type(last, name, paths, paths.heaviest, gain)]


@cached
def largest_pile(run: Run, snapshot: Snapshot) -> Pile | None:
    """Return what fills a large part of one snapshot: many objects of a specific class, or else one container."""
    least = max(_LEAST_SHARE * snapshot.heap_size, _LEAST_SIZE)
    specific = {name: totals.retained for name, totals in snapshot.types.items() if totals.role is Role.SPECIFIC}
    for name in sorted(specific, key=lambda name: -specific[name])[:_CANDIDATES]:
        if specific[name] >= least and _is_spread_over_many(snapshot, name):
            paths = paths_to_type(run, snapshot, name)
            return _pile_of_type(snapshot, name, paths, paths.heaviest)
    if (container := _largest_container(snapshot, least)) is None:
        return None
    is_inside = nearest_marked(snapshot["dominator"], np.arange(len(snapshot["size"])) == container) >= 0
    return _pile_at(snapshot, is_inside, is_inside, float(snapshot["retained"][container]))


def _is_spread_over_many(snapshot: Snapshot, name: str) -> bool:
    """Return whether a class's objects are the pile, rather than one of them its holder."""
    totals = snapshot.types[name]
    if totals.objects < _MANY:
        return False
    # The head of a linked list retains all of it, but there the other objects of the class retain much too.
    retained = snapshot["retained"][snapshot.of_type(name)]
    return bool(retained.sum() - retained.max() >= totals.retained / 2)


def _largest_container(snapshot: Snapshot, least: float) -> int | None:
    """Return the largest object that retains so many bytes, and has no other such object inside it."""
    retained, holder = snapshot["retained"], snapshot["holder"]
    is_programs = snapshot.of_role(Role.SPECIFIC) | snapshot.of_role(Role.GENERIC)
    is_programs &= ~_held_by(snapshot, snapshot.of_role(Role.RUNTIME))
    # A global object hangs on the root, perhaps by way of storage. It retains much in any program.
    is_global = (holder <= 0) | (snapshot.of_role(Role.STORAGE)[holder] & (holder[holder] == 0))
    is_large = is_programs & ~is_global & (retained >= least) & snapshot["is_outermost"]
    is_innermost = is_large & (subtree_sums(snapshot["dominator"], is_large) == 1)
    return int((retained * is_innermost).argmax()) if is_innermost.any() else None
