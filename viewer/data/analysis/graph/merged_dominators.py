"""The top of the dominator tree with like objects merged, so that one picture shows where a snapshot's bytes are."""

from typing import NamedTuple

import numpy as np

from viewer.data.analysis.database import cached_recent
from viewer.data.analysis.graph.dominators import merging_keys
from viewer.data.analysis.graph.snapshots import Snapshot
from viewer.data.array_types import Counts, ObjectIds, Rows, Sizes
from viewer.data.kernels.forests import nearest_marked
from viewer.data.model.heap_graph import Role
from viewer.data.run import Run

_MOST_LEVELS = 12
_SMALLEST = 0.002  # of the whole: less cannot be seen


class MergedDominators(NamedTuple):
    """A row is the objects of one type that those of its parent row dominate. Parents come first."""

    parent: Rows
    object: ObjectIds  # the first of them
    objects: Counts
    retained: Sizes


@cached_recent
def merged_dominators(_run: Run, snapshot: Snapshot, top_type: str | None) -> MergedDominators:
    """Return the tree under the roots, or under the objects of a type. A linked list is one object in it."""
    dominator, kind, retained = snapshot["dominator"], snapshot["type"], snapshot["retained"]
    is_shown = (snapshot["size"] > 0) & (kind != kind[dominator])
    is_shown |= snapshot.of_role(Role.ROOT) & (retained > 0)
    is_shown[0] = False
    is_top = snapshot.of_type(top_type) & snapshot["is_outermost"] if top_type else None
    above = nearest_marked(dominator, is_shown if is_top is None else is_shown | is_top)[dominator]
    level = np.flatnonzero(is_shown & (above < 0) if is_top is None else is_top)
    whole, row_of = retained[level].sum(), np.full(len(kind) + 1, -1, np.int32)
    levels, count = [], 0
    for _ in range(_MOST_LEVELS):
        keys = merging_keys(snapshot, level, row_of[above[level]], whole)
        _, first, alike, objects = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
        sizes = np.bincount(alike, retained[level])
        is_seen, first = sizes >= _SMALLEST * whole, level[first]
        levels.append((row_of[above[first[is_seen]]], first[is_seen], objects[is_seen], sizes[is_seen]))
        row_of[:] = -1
        row_of[level] = np.where(is_seen, count + np.cumsum(is_seen) - 1, -1)[alike]
        count += int(is_seen.sum())
        if not len(level := np.flatnonzero(is_shown & (row_of[above] >= 0))):
            break
    return MergedDominators(*map(np.concatenate, zip(*levels, strict=True)))
