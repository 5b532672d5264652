"""Memory that a program could do without: copies of strings, and collections that are empty or mostly unused.

Objects that nothing keeps alive are left out, since the next collection frees them anyway.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from viewer.data.analysis.database import cached_recent, columns
from viewer.data.analysis.graph.references import is_alive, referred_to
from viewer.data.analysis.graph.snapshots import Snapshot
from viewer.data.analysis.metadata import metadata
from viewer.data.array_types import Columns, Counts, GroupIds, Mask, ObjectIds, Sizes
from viewer.data.arrays import count_by, pick, sum_by
from viewer.data.reading.columns import changes
from viewer.data.run import Run

_SPARSE = 0.25  # The share of filled slots below which a collection is sparse. Growth alone leaves more filled.
_SLOTS_PER_ELEMENT = 2  # that a collection of the right size is allowed, since a hash table is never full
_NARROW_REFERENCE, _WIDE_REFERENCE = 4, 8  # bytes


class WasteKind(IntEnum):
    """A way to waste memory."""

    DUPLICATE = 0
    EMPTY = 1
    SPARSE = 2


class Wasted(NamedTuple):
    """The objects that waste memory in one way, as columns."""

    object: ObjectIds
    saving: Sizes
    group: GroupIds  # which is the same for equal strings, and for collections of one type


class WasteGroups(NamedTuple):
    """Groups of one kind as columns, by owner and then with the largest saving first."""

    owner: GroupIds
    objects: Counts
    saving: Sizes
    example: ObjectIds  # the one that wastes most


@cached_recent
def waste_by_owner(run: Run, snapshot: Snapshot) -> dict[WasteKind, WasteGroups]:
    """Return for each owner the copies of each string, and the empty and the sparse collections of each type."""
    empty, sparse = _empty_and_sparse(run, snapshot)
    found = {WasteKind.DUPLICATE: _duplicates(run, snapshot), WasteKind.EMPTY: empty, WasteKind.SPARSE: sparse}
    return {kind: _grouped(snapshot, wasted) for kind, wasted in found.items()}


def _grouped(snapshot: Snapshot, wasted: Wasted) -> WasteGroups:
    owner = snapshot["owner"][wasted.object]
    order = np.lexsort((wasted.object, -wasted.saving, wasted.group, owner))
    is_first = changes(owner[order]) | changes(wasted.group[order])
    row, first = np.cumsum(is_first) - 1, order[is_first]
    groups = WasteGroups(
        owner=owner[first],
        objects=count_by(row),
        saving=sum_by(row, wasted.saving[order]),
        example=wasted.object[first],
    )
    ranked = np.lexsort((groups.example, -groups.saving, groups.owner))
    return WasteGroups(*(column[ranked] for column in groups))


def _duplicates(run: Run, snapshot: Snapshot) -> Wasted:
    """Return every string but the first of each text. Characters that several share are saved once at most."""
    query = "SELECT object, hash, storage FROM private.graph_strings WHERE graph = ?"
    strings = columns(run, query, snapshot.graph)
    alive = np.flatnonzero(is_alive(snapshot, strings["object"]))
    sort_keys = tuple(strings[name][alive] for name in ("object", "storage", "hash"))  # the last counts most
    order = alive[np.lexsort(sort_keys)]
    item, text, storage = (strings[name][order] for name in ("object", "hash", "storage"))
    is_copy = ~changes(text)
    saving = snapshot["size"][item] + snapshot["size"][storage] * changes(storage)
    return Wasted(object=item[is_copy], saving=saving[is_copy], group=text[is_copy])


def _empty_and_sparse(run: Run, snapshot: Snapshot) -> tuple[Wasted, Wasted]:
    """An empty collection could go with all that is its own, and a sparse one could do with a shorter array."""
    types = [totals.id for name, totals in snapshot.types.items() if name in metadata(run).vocabulary.array_collections]
    collections = np.flatnonzero(np.isin(snapshot["type"], types) & is_alive(snapshot, slice(None)))
    query = "SELECT object, slots, filled FROM private.graph_arrays WHERE graph = ?"
    arrays = columns(run, query, snapshot.graph, order_by="object")
    references, collection = referred_to(snapshot, collections)
    array = np.searchsorted(arrays["object"], references.object)
    is_array = pick(arrays["object"], array, missing=-1) == references.object
    array, collection = array[is_array], collection[is_array]
    is_own = snapshot["dominator"][arrays["object"][array]] == collections[collection]  # New lists share one array.

    filled = sum_by(collection, arrays["filled"][array], len(collections))
    own_slots = sum_by(collection, arrays["slots"][array] * is_own, len(collections))
    own_bytes = sum_by(collection, snapshot["size"][arrays["object"][array]] * is_own, len(collections))
    whole_bytes = snapshot["size"][collections] + own_bytes
    spare_bytes = (own_slots - _SLOTS_PER_ELEMENT * filled) * _reference_bytes(snapshot, arrays)

    def wasted(is_so: Mask, saving: Sizes) -> Wasted:
        return Wasted(object=collections[is_so], saving=saving[is_so], group=snapshot["type"][collections[is_so]])

    return wasted(filled == 0, whole_bytes), wasted((filled > 0) & (filled < _SPARSE * own_slots), spare_bytes)


def _reference_bytes(snapshot: Snapshot, arrays: Columns) -> int:
    """Return the width of a slot. It is narrow if any array is too small for wide ones."""
    size_if_wide = _WIDE_REFERENCE * arrays["slots"].astype(np.int64)
    is_narrow = (snapshot["size"][arrays["object"]] < size_if_wide).any()
    return _NARROW_REFERENCE if is_narrow else _WIDE_REFERENCE
