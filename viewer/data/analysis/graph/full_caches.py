"""Full caches: holders that replace their entries, and so may grow a little though they keep nothing more."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from viewer.data.analysis.graph.owners import holdings
from viewer.data.analysis.graph.snapshots import Snapshot
from viewer.data.array_types import Amounts
from viewer.data.model.heap_graph import Role

#: A field of `TypeTotals`.
Figure = Literal["objects", "size", "retained"]

_COUNT_DRIFT, SIZE_DRIFT = 0.01, 0.1  # the shares by which a full cache may grow
FEWEST_ENTRIES = 10  # Fewer objects that grow are rather buffers that are appended to.
_LEAST_PART = 0.25  # of what entries gain, for the type that is named as growing in them


def are_no_more(objects_before: int, objects_after: int) -> bool:
    """Return whether a number of objects has stayed as level as that of a full cache's entries."""
    return bool(objects_after <= (1 + _COUNT_DRIFT) * objects_before)


def is_full_cache(objects_before: int, objects_after: int, *, size: float, gain: float) -> bool:
    """Return whether a holder has as many objects as before, which are only a little larger."""
    return are_no_more(objects_before, objects_after) and bool(gain <= SIZE_DRIFT * size)


def owns_full_cache(snapshots: Sequence[Snapshot], owner: str, gain: float) -> bool:
    """Return whether an owner that has gained so many bytes is a full cache of its most telling type."""
    holding = holdings(snapshots[-1].run, snapshots[-1])[owner]
    objects = _owners_curve(snapshots, owner, holding.telling_type, "objects")
    return is_full_cache(objects[0], objects[-1], size=holding.size, gain=gain)


def type_growing_in_entries(snapshots: Sequence[Snapshot], owner: str) -> str | None:
    """Return the type that piles up inside an owner's objects of a class, if those themselves become no more."""
    holding = holdings(snapshots[-1].run, snapshots[-1])[owner]
    classes = {name for name, totals in holding.types.items() if totals.role is Role.SPECIFIC}

    def becomes_more(name: str) -> bool:
        objects = _owners_curve(snapshots, owner, name, "objects")
        return not are_no_more(objects[0], objects[-1])

    def gain(name: str) -> float:
        # A generic type may also be that of the outer collection, which retains everything.
        sizes = _owners_curve(snapshots, owner, name, "retained" if name in classes else "size")
        return float(sizes[-1] - sizes[0])

    entry_type = holding.telling_type
    if entry_type not in classes or becomes_more(entry_type):
        return None
    growing = [name for name in holding.types if becomes_more(name) and gain(name) >= _LEAST_PART * gain(entry_type)]
    return max(growing, key=gain, default=None)


def gained_in_full_caches(snapshots: Sequence[Snapshot], name: str, figure: Figure) -> Amounts:
    """Return for each snapshot the bytes that a type has gained since the first, in the owners that only cache it."""
    gained = np.zeros(len(snapshots))
    for owner, holding in holdings(snapshots[-1].run, snapshots[-1]).items():
        if name not in holding.types or holding.types[name].objects < FEWEST_ENTRIES:
            continue
        objects = _owners_curve(snapshots, owner, name, "objects")
        sizes = _owners_curve(snapshots, owner, name, figure)
        gain = sizes[-1] - sizes[0]
        if gain > 0 and is_full_cache(objects[0], objects[-1], size=sizes[-1], gain=gain):
            gained += sizes - sizes[0]
    return gained


def _owners_curve(snapshots: Sequence[Snapshot], owner: str, name: str, figure: Figure) -> Amounts:
    """Return one figure of an owner's objects of a type in each snapshot, and 0 where it has none."""
    held = [holdings(snapshot.run, snapshot).get(owner) for snapshot in snapshots]
    return np.array([getattr(each.types[name], figure) if each and name in each.types else 0 for each in held], float)
