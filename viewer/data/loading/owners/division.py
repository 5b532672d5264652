"""Give each object of a heap graph to one owner, or to the band of the several that hold it."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from viewer.data.array_types import Codes, GroupIds, Mask, ObjectIds
from viewer.data.arrays import Interner, with_last
from viewer.data.kernels.forests import nearest_marked
from viewer.data.loading.owners.naming import Owner
from viewer.data.model.object_columns import ObjectColumns
from viewer.data.model.owners import Claim

REST = Owner("(runtime and libraries)", Claim.NONE)
UNREACHABLE = Owner("(unreachable)", Claim.NONE)
_MOST_NAMED = 3  # of those that share a band
_REFERENCES_AT_ONCE = 1_000_000  # bounds the memory


class Division(NamedTuple):
    """The owner of each object."""

    owners: list[Owner]
    owner: GroupIds  # by object
    shared: set[int]  # the owners that stand for several


def divide(objects: ObjectColumns, claims: Iterable[tuple[int, Owner]], is_runtime: Mask) -> Division:
    """Return who owns each object, given those that owners refer to directly, and those that are the runtime's."""
    owners, shared = Interner({REST: 0, UNREACHABLE: 1}), set[int]()

    def band_of(holders: Collection[Owner]) -> int:
        band = owners[_joint_owner(holders)]
        if len(holders) > 1:
            shared.add(band)
        return band

    holder = objects["holder"]
    start = np.full(len(holder), -1, np.int32)  # the owner whose part of the heap starts at each object
    start[0] = owners[REST]
    for held, holders in _prevailing(holder, _strongest(claims)).items():
        start[held] = band_of(holders)
    start[is_runtime] = owners[REST]
    start[1:][objects["field"][1:] < 0] = owners[UNREACHABLE]

    known = list(owners)
    claim = np.array([owner.claim for owner in known], np.uint8)
    held_by_several, holding = _shared_objects(objects, start, _spread(holder, start), claim)
    for members, sharers in _by_set(held_by_several, holding):
        start[members] = band_of([known[sharer] for sharer in sharers])
    return Division(owners=list(owners), owner=_spread(holder, start), shared=shared)


def _spread(holder: ObjectIds, start: GroupIds) -> GroupIds:
    """Return for each object the owner whose part starts last on its path."""
    return np.asarray(start[nearest_marked(holder, start >= 0)])


def _strongest(claims: Iterable[tuple[int, Owner]]) -> dict[int, list[Owner]]:
    """Return for each object those of its owners that have the strongest claim. Of libraries, the first will do."""
    by_object = defaultdict[int, list[Owner]](list)
    for held, owner in claims:
        by_object[held].append(owner)
    strongest = {}
    for held, owners in by_object.items():
        best = max(owner.claim for owner in owners)
        equals = list(dict.fromkeys(owner for owner in owners if owner.claim is best))
        strongest[held] = equals[:1] if best is Claim.LIBRARY else equals
    return strongest


def _prevailing(holder: ObjectIds, claims: dict[int, list[Owner]]) -> dict[int, list[Owner]]:
    """Return the claims that have no stronger one before them on their path."""
    claimed = sorted(claims)
    is_claimed = np.zeros(len(holder), bool)
    is_claimed[claimed] = True
    claimed_before = nearest_marked(holder, is_claimed)[holder[claimed].clip(0)].tolist()
    strongest_so_far, prevailing = dict[int, Claim](), {}
    for held, before in zip(claimed, claimed_before, strict=True):
        claim, earlier = claims[held][0].claim, strongest_so_far.get(before, Claim.NONE)
        strongest_so_far[held] = max(claim, earlier)
        if claim >= earlier:
            prevailing[held] = claims[held]
    return prevailing


def _shared_objects(
    objects: ObjectColumns, start: GroupIds, owner: GroupIds, claim: Codes
) -> tuple[ObjectIds, GroupIds]:
    """Return the objects that another owner in own code leads to as well, with a row for each of their owners.

    What an owner refers to directly stays its own, however many objects point at it.
    """
    can_be_shared = (objects["dominator"] != objects["holder"]) & (start < 0) & (claim >= Claim.LOCAL)[owner]
    sources, targets = objects["other_source"], objects["other_target"]
    pairs = [np.zeros(0, np.int64)]
    for at in range(0, len(sources), _REFERENCES_AT_ONCE):
        target = targets[at : at + _REFERENCES_AT_ONCE]
        first, other = owner[target], owner[sources[at : at + _REFERENCES_AT_ONCE]]
        shares = can_be_shared[target] & (other != first) & (claim[other] >= claim[first])
        shares_equally = shares & (claim[other] == claim[first])
        for wanted, holding in ((shares, other), (shares_equally, first)):
            pairs.append(_distinct(target[wanted].astype(np.int64) * len(claim) + holding[wanted]))
    held, holding = np.divmod(_distinct(np.concatenate(pairs)), len(claim))
    return held, holding


def _distinct(keys: ObjectIds) -> ObjectIds:
    """Return the sorted keys without repeats. On millions of keys, sorting is faster than `np.unique`."""
    keys = np.sort(keys)
    return np.asarray(keys[np.diff(keys, prepend=-1) != 0])


def _by_set(held: ObjectIds, holding: GroupIds) -> Iterable[tuple[ObjectIds, list[int]]]:
    """Yield the objects that have the same set of owners, with that set. The rows are sorted by object."""
    if not len(held):
        return
    firsts = np.flatnonzero(np.diff(held, prepend=-1))
    stops = with_last(firsts[1:], len(held))
    # The sum of a random number for each owner tells one set from another.
    numbers = np.random.default_rng(0).integers(0, 2**63, holding.max() + 1, np.uint64)
    set_hash = np.add.reduceat(numbers[holding], firsts)
    order = np.argsort(set_hash)
    for alike in np.split(order, np.flatnonzero(np.diff(set_hash[order])) + 1):
        yield held[firsts[alike]], holding[firsts[alike[0]] : stops[alike[0]]].tolist()


def _joint_owner(owners: Collection[Owner]) -> Owner:
    """Return the band of what these owners hold together: `Cache.byId and Cache.byName`."""
    names = sorted({name for owner in owners for name in owner.name.split(" and ")})
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], "others"]
    return Owner(" and ".join(names), max(owner.claim for owner in owners))
