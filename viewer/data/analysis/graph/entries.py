"""The entries of the collection in which an owner has its memory, and what they tell of its growth.

A bounded cache whose entries differ in size is larger in one snapshot than in another, by chance alone.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from viewer.data.analysis.database import cached
from viewer.data.analysis.graph.full_caches import FEWEST_ENTRIES, SIZE_DRIFT, are_no_more
from viewer.data.analysis.graph.owners import owned_by, strong_sizes
from viewer.data.analysis.graph.snapshots import Snapshot, keep_ids
from viewer.data.array_types import Rows, Sizes
from viewer.data.arrays import count_by, sum_by
from viewer.data.kernels.forests import subtree_sums
from viewer.data.run import Run

_DEVIATIONS = 3  # standard ones, within which a gain may be chance
_MOST_BY_CHANCE = 0.5  # of an owner's size. One that has doubled has grown, whatever its entries.
_MOST_IN_ONE_ENTRY = 0.25  # of them all. With more, that entry is rather a holder of its own.


class Entries(NamedTuple):
    """The objects of one type that a collection refers to."""

    objects: Rows
    sizes: Sizes  # each with all that lies behind it


def is_turnover(snapshots: Sequence[Snapshot], owner: str, gain: float) -> bool:
    """Return whether ids show that a gain comes of replacing an owner's entries by others of much the same size."""
    first, last = snapshots[0], snapshots[-1]
    if not keep_ids(snapshots) or not lies_in_as_many_entries(snapshots, owner, gain):
        return False
    last_ids = last["id"][_entries(last.run, last, owner).objects]
    are_replaced = np.isin(last_ids, first["id"]).mean() < 1 / 2
    size, owners_gain = _size_and_gain(snapshots, owner)
    return bool(are_replaced and owners_gain <= SIZE_DRIFT * size + _chance_gain(first, owner))


def may_be_chance(snapshots: Sequence[Snapshot], owner: str, gain: float) -> bool:
    """Return whether no ids tell if an owner's entries were replaced, though that would account for a gain."""
    if keep_ids(snapshots) or not lies_in_as_many_entries(snapshots, owner, gain):
        return False
    _, owners_gain = _size_and_gain(snapshots, owner)
    return owners_gain <= _chance_gain(snapshots[0], owner)


def lies_in_as_many_entries(snapshots: Sequence[Snapshot], owner: str, gain: float) -> bool:
    """Return whether a gain lies in an owner's entries and not beside them, and they have become no more."""
    size, owners_gain = _size_and_gain(snapshots, owner)
    if not size or owners_gain > _MOST_BY_CHANCE * size:
        return False
    before, after = (_entries(each.run, each, owner).sizes for each in (snapshots[0], snapshots[-1]))
    gain_beside = owners_gain - (after.sum() - before.sum())
    return len(after) >= FEWEST_ENTRIES and are_no_more(len(before), len(after)) and bool(gain_beside < gain / 2)


def _size_and_gain(snapshots: Sequence[Snapshot], owner: str) -> tuple[float, float]:
    before, after = (strong_sizes(each.run, each).get(owner, 0) for each in (snapshots[0], snapshots[-1]))
    return after, after - before


def _chance_gain(snapshot: Snapshot, owner: str) -> float:
    """Return by how much two sets of entries may differ, if both are drawn from sizes like these."""
    sizes = _entries(snapshot.run, snapshot, owner).sizes
    return float(_DEVIATIONS * sizes.std() * np.sqrt(2 * len(sizes)))


@cached
def _entries(_run: Run, snapshot: Snapshot, owner: str) -> Entries:
    """Return the entries of the collection that has half of an owner's size. There are none if no collection has."""
    holder, is_owned = snapshot["holder"], owned_by(snapshot, owner)
    behind = subtree_sums(holder, snapshot["size"] * is_owned)
    owned = np.flatnonzero(is_owned)
    # The objects of one type with one holder are a group.
    keys = holder[owned].astype(np.int64) << 32 | snapshot["type"][owned]
    group = np.unique(keys, return_inverse=True)[1]
    sizes_of_groups = sum_by(group, behind[owned]) * (count_by(group) >= FEWEST_ENTRIES)
    objects = owned[group == sizes_of_groups.argmax()]
    sizes = behind[objects].astype(float)
    has_half = sizes_of_groups.max() >= snapshot["size"][owned].sum() / 2
    if has_half and sizes.max() <= _MOST_IN_ONE_ENTRY * sizes.sum():
        return Entries(objects, sizes)
    return Entries(objects[:0], sizes[:0])
