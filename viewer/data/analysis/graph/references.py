"""One object of a snapshot: what it refers to, what refers to it, and its paths from the roots."""

from typing import NamedTuple

import numpy as np

from viewer.data.analysis.database import cached, cached_recent
from viewer.data.analysis.graph.snapshots import Snapshot
from viewer.data.array_types import EdgeIds, Mask, ObjectIds, Rows, StringIds
from viewer.data.arrays import with_last
from viewer.data.model.edge_columns import EdgeColumns
from viewer.data.model.heap_graph import Rank, places_in
from viewer.data.model.tree import path_to
from viewer.data.run import Run

_MOST_PATHS = 5
_MOST_PATHS_TRIED = 20  # Each may be as long as a linked list.


class ObjectReferences(NamedTuple):
    """Some references, as columns."""

    object: ObjectIds  # at the far end, seen from the object that was asked about
    field: StringIds  # of the object that refers
    key: Rows  # if the field's true name may be the program's data, its index in the texts; else -1
    holds: Mask  # false for a weak one, and for any other that does not count as keeping its target alive

    def picked(self, rows: Rows | slice) -> "ObjectReferences":
        return ObjectReferences(*(column[rows] for column in self))


def _edges(snapshot: Snapshot) -> EdgeColumns:
    return EdgeColumns(snapshot.run.database.folder, snapshot.graph)


def _find_objects_of_nodes(_run: Run, snapshot: Snapshot) -> ObjectIds:
    return places_in(snapshot["node"])


_objects_of_nodes = cached(_find_objects_of_nodes, limit=1)


def _described(snapshot: Snapshot, edges: EdgeIds, far_nodes: Rows) -> ObjectReferences:
    columns = _edges(snapshot)
    return ObjectReferences(
        object=_objects_of_nodes(snapshot.run, snapshot)[far_nodes],
        field=columns.field(edges),
        key=columns.key(edges),
        holds=columns.rank(edges) < Rank.WEAK,
    )


def referred_to(snapshot: Snapshot, objects: ObjectIds) -> tuple[ObjectReferences, Rows]:
    """Return what these objects refer to, and for each reference the index in `objects` of the one that has it."""
    edges, sources = _edges(snapshot).leaving(snapshot["node"][objects])
    return _described(snapshot, edges, _edges(snapshot).target(edges)), sources


@cached_recent
def referrers(_run: Run, snapshot: Snapshot, item: int) -> ObjectReferences:
    """Return all references to an object. Those that hold it come first, and among them the nearest to the roots."""
    edges, source_nodes = _edges(snapshot).entering(int(snapshot["node"][item]))
    found = _described(snapshot, edges, source_nodes)
    is_from_the_holder = found.object == snapshot["holder"][item]
    return found.picked(np.lexsort((found.object, ~is_from_the_holder, ~found.holds)))


def is_alive(snapshot: Snapshot, objects: ObjectIds | slice) -> Mask:
    """Return which of these objects a path from the roots leads to."""
    return np.asarray(snapshot["field"][objects] >= 0)


@cached_recent
def paths_from_roots(run: Run, snapshot: Snapshot, item: int) -> list[ObjectReferences]:
    """Return the shortest path through each of an object's first referrers, with the best first.

    A path lists the objects from a root down to the referrer, each with its reference to the next.
    """
    last_steps = referrers(run, snapshot, item)
    usable = np.flatnonzero(last_steps.holds & is_alive(snapshot, last_steps.object))
    _, first_of_each = np.unique(last_steps.object[usable], return_index=True)
    paths: list[ObjectReferences] = []
    for row in usable[np.sort(first_of_each)][:_MOST_PATHS_TRIED].tolist():
        objects = np.array(path_to(snapshot["holder"], last_steps.object[row])[1:])  # The first stands for all roots.
        if item not in objects and len(paths) < _MOST_PATHS:
            field = with_last(snapshot["field"][objects[1:]], last_steps.field[row])
            key = with_last(snapshot["key"][objects[1:]], last_steps.key[row])
            paths.append(ObjectReferences(object=objects, field=field, key=key, holds=np.ones(len(objects), bool)))
    return paths
