"""The dominator tree of a snapshot as it is shown: without bare storage, and with like siblings under one row."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from viewer.data.analysis.database import cached
from viewer.data.analysis.graph.paths import reordered
from viewer.data.analysis.graph.snapshots import Snapshot
from viewer.data.array_types import Counts, GroupIds, ObjectIds, Rows, Sizes
from viewer.data.kernels.forests import nearest_marked, preorder, subtree_sums
from viewer.data.model.heap_graph import Role
from viewer.data.model.tree import children_finder
from viewer.data.run import Run

_FEWEST_IN_A_GROUP = 4
_STANDS_ALONE = 0.03  # of the whole: an object that retains this much is not merged with others of its type


@dataclass(eq=False)
class DominatorTree:
    """A row is an object, or a group of those that have one type and one dominator. Rows are in preorder."""

    parent: Rows
    object: ObjectIds  # in the snapshot; of a group, its first member
    members: Counts  # of a group; 0 for an object
    size: Sizes
    retained: Sizes
    retained_objects: Counts

    @cached_property
    def children(self) -> Callable[[int], Rows]:
        return children_finder(self.parent)


def merging_keys(snapshot: Snapshot, objects: ObjectIds, parent_rows: Rows, whole: float) -> GroupIds:
    """Return a number for each of these objects, which is the same for siblings that are shown as one row."""
    kind = snapshot["type"][objects].astype(np.int64)
    stands_alone = snapshot["retained"][objects] >= _STANDS_ALONE * whole
    key_among_siblings = np.where(stands_alone, kind.max(initial=0) + objects, kind)
    key_of_parent = (parent_rows + 1).astype(np.int64) << 32  # The roots' parent is -1.
    return np.asarray(key_of_parent | key_among_siblings)


def _build(_run: Run, snapshot: Snapshot) -> DominatorTree:
    is_shown = (snapshot["retained"] > 0) & ~(snapshot.of_role(Role.STORAGE) & (snapshot["size"] == 0))
    is_shown[0] = False
    objects = np.flatnonzero(is_shown).astype(np.int32)
    parent = nearest_marked(snapshot["dominator"], is_shown)[snapshot["dominator"][objects]]
    parent = np.where(parent < 0, -1, np.searchsorted(objects, parent)).astype(np.int32)
    size, retained = snapshot["size"][objects], snapshot["retained"][objects]

    # The rows of the groups follow those of the objects, until all are sorted.
    siblings = merging_keys(snapshot, objects, parent, snapshot.heap_size)
    _, first, alike, count = np.unique(siblings, return_index=True, return_inverse=True, return_counts=True)
    is_group = count >= _FEWEST_IN_A_GROUP
    group_row, first = len(objects) + np.cumsum(is_group) - 1, first[is_group]
    parent = np.concatenate([np.where(is_group[alike], group_row[alike], parent), parent[first]])
    size, retained = (np.concatenate([own, np.bincount(alike, own)[is_group]]) for own in (size, retained))
    members = np.concatenate([np.zeros(len(objects), np.int32), count[is_group].astype(np.int32)])
    objects = np.concatenate([objects, objects[first]])

    heaviest_first = np.lexsort((members == 0, objects, -retained))  # That puts each parent before its children.
    order = np.empty_like(heaviest_first)
    order[preorder(reordered(parent, heaviest_first))[0]] = heaviest_first
    parent, members, size = reordered(parent, order), members[order], size[order]
    retained_objects = subtree_sums(parent, (members == 0) & (size > 0)).astype(float)
    return DominatorTree(parent, objects[order], members, size, retained[order], retained_objects)


dominator_tree = cached(_build, limit=1)  # It is as large as the graph.
