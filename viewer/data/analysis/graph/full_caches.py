"""Full caches: holders that replace their entries, and so may grow a little though they keep nothing more."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from viewer.data.analysis.graph.owners import holdings
from viewer.data.analysis.graph.snapshots import Snapshot
from viewer.data.array_types import Amounts

#: A field of `TypeTotals`.
Figure = Literal["objects", "size", "retained"]

_COUNT_DRIFT, _SIZE_DRIFT = 0.01, 0.1  # the shares by which a full cache may grow
_FEWEST_ENTRIES = 10  # Fewer objects that grow are rather buffers that are appended to.


def is_full_cache(objects_before: int, objects_after: int, *, size: float, gain: float) -> bool:
    """Return whether a holder has as many objects as before, which are only a little larger."""
    return bool(objects_after <= (1 + _COUNT_DRIFT) * objects_before and gain <= _SIZE_DRIFT * size)


def owns_full_cache(snapshots: Sequence[Snapshot], owner: str, gain: float) -> bool:
    """Return whether an owner that has gained so many bytes is a full cache of its most telling type."""
    holding = holdings(snapshots[-1].run, snapshots[-1])[owner]
    objects = _owners_curve(snapshots, owner, holding.telling_type, "objects")
    return is_full_cache(objects[0], objects[-1], size=holding.size, gain=gain)


def gained_in_full_caches(snapshots: Sequence[Snapshot], name: str, figure: Figure) -> Amounts:
    """Return for each snapshot the bytes that a type has gained since the first, in the owners that only cache it."""
    gained = np.zeros(len(snapshots))
    for owner, holding in holdings(snapshots[-1].run, snapshots[-1]).items():
        if name not in holding.types or holding.types[name].objects < _FEWEST_ENTRIES:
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
