"""The heap as a graph of objects and references, and what is kept of it: who holds each object, and what it retains.

An object's *holder* comes before it on a shortest path from the root. Its *dominator* is the nearest object that lies
on every such path, short or not. It *retains* its own size and that of all it dominates, which would be freed with it.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, NamedTuple, cast

import numpy as np

from viewer.data.array_types import (
    Amounts,
    Codes,
    EdgeIds,
    Identities,
    Mask,
    ObjectIds,
    Offsets,
    Rows,
    Sizes,
    StringIds,
    TypeIds,
)
from viewer.data.kernels.dominators import immediate_dominators
from viewer.data.kernels.forests import outermost_of_groups, subtree_sums
from viewer.data.kernels.graph_walks import ShortestPaths, shortest_paths
from viewer.data.model.edge_columns import EdgeColumns
from viewer.data.model.graph_details import GraphDetails, write_details
from viewer.data.model.object_columns import BY_NODE, ObjectColumns
from viewer.data.model.series import Band
from viewer.data.model.snapshots import BandSize
from viewer.data.model.store import Store

TEXTS_PER_PAGE = 2000
#: The fields that lead to objects which nothing else keeps alive: those of a soft cache, and those that await cleanup.
SOFT_FIELD = "[soft]"
FINALIZER_FIELD = "[finalizer]"

_MOST_FOR_TWO_SEARCHES = 5_000_000  # objects; with more, memory matters more than a second core


class Role(IntEnum):
    """What a type means to the program's author."""

    SPECIFIC = 0  # a class of the program or of a library, whose name says what its objects are for
    GENERIC = 1  # one that every program uses, such as an array or a string
    STORAGE = 2  # the inside of other objects, such as a hash table. Paths are shown without it.
    RUNTIME = 3  # compiled code and the like, which grows as any program warms up
    ROOT = 4  # no object, but a group of the runtime's roots


class Rank(IntEnum):
    """How well an edge explains why an object is alive. A path takes worse edges only where better ones do not lead."""

    PROGRAM = 0
    ROOT = 1  # from the runtime's own roots
    RUNTIME = 2
    SOFT = 3  # It keeps its target alive only if no better path leads there.
    WEAK = 4  # It keeps nothing alive.


class ObjectType(NamedTuple):
    """A class or other type of a graph's objects, and how much its name tells."""

    name: str
    role: Role


class Fields(NamedTuple):
    """The name of each edge."""

    name: StringIds  # a string id, spelled like the `field` of a `holding_paths.Step`
    key: Rows | None = None  # if the true name may be the program's data, its index in `texts`; else -1


@dataclass(eq=False)
class HeapGraph:
    """Object 0 is the root. The edges of object `n` are those from `first_edge[n]` up to `first_edge[n + 1]`."""

    types: list[ObjectType]
    #: The program's own data, which is confidential. No name of a type, object or field may repeat it.
    texts: list[str]
    # By object.
    type: TypeIds  # an index in `types`
    id: Identities  # stays with it through the snapshots of one process
    size: Sizes
    name: StringIds  # a string id that tells more than its type, such as a function's name; or -1
    text: Rows  # of a string: its index in `texts`; else -1
    first_edge: Offsets
    # By edge.
    target: ObjectIds
    rank: Codes
    fields: Fields
    details: GraphDetails | None = None


class WrittenGraph(NamedTuple):
    """What an importer learns of the graph that it has written."""

    id: int
    census: list[BandSize]  # by type
    unreachable_bytes: int  # of the objects that nothing keeps alive


def write_graph(store: Store, graph: HeapGraph) -> WrittenGraph:
    """Write a graph's objects, edges, types, texts and details.

    Each column is let go as soon as it is on disk, which saves memory if the caller has kept no reference to the graph.
    """
    graph_id = next(store.graph_ids)
    pages = [json.dumps(graph.texts[at : at + TEXTS_PER_PAGE]) for at in range(0, len(graph.texts), TEXTS_PER_PAGE)]
    store.add("texts", graph=graph_id, page=range(len(pages)), json=pages)
    objects, types = ObjectColumns(store.folder, graph_id), graph.types
    for column in BY_NODE:
        objects[column] = getattr(graph, column)
    EdgeColumns(store.folder, graph_id).write(
        first=graph.first_edge, target=graph.target, rank=graph.rank, field=graph.fields.name, key=graph.fields.key
    )
    edges = graph.first_edge, graph.target
    with ThreadPoolExecutor(1) as thread:
        # Which soft edges hold is known only after the search, and two large searches at once take too much memory.
        is_in_turn = len(graph.type) > _MOST_FOR_TWO_SEARCHES or bool((graph.rank == Rank.SOFT).any())
        early = None if is_in_turn else thread.submit(immediate_dominators, *edges, graph.rank < Rank.WEAK)
        graph = replace(graph, **dict.fromkeys(BY_NODE, cast(Any, None)))
        search = shortest_paths(*edges, graph.rank, last_rank=Rank.SOFT, last_other_rank=Rank.ROOT)
        _write_holders(store, graph_id, objects, graph, search)
        is_holding, reached, place = _holding_edges(graph, search), search.reached, search.place
        del search
        _write_in_order(store, objects, graph, place)
        del graph
        dominator = early.result() if early else immediate_dominators(*edges, is_holding)
    del edges, is_holding, early
    objects["dominator"] = _renumbered(dominator[objects["node"]], place)
    del dominator, place
    census = _write_types(store, graph_id, types, objects)
    return WrittenGraph(id=graph_id, census=census, unreachable_bytes=int(objects["size"][reached:].sum()))


def _write_holders(
    store: Store, graph_id: int, objects: ObjectColumns, graph: HeapGraph, search: ShortestPaths
) -> None:
    """Number the objects as a search has reached them, and write the references between them.

    Those that are only softly held come after the others. Those that nothing keeps alive come last, on the root.
    """
    objects["node"], objects["holder"] = search.node, search.parent
    objects["other_source"], objects["other_target"] = search.other_source, search.other_target
    objects["other_field"] = graph.fields.name[search.other_edge]
    _write_fields(objects, graph, search.edge_into)
    if graph.details:
        write_details(store, graph_id, graph.details, search.place)


def _write_in_order(store: Store, objects: ObjectColumns, graph: HeapGraph, place: ObjectIds) -> None:
    """Write the objects' names and sizes, and their types as string ids."""
    objects["name"] = _few_in_order(graph.name, place)
    order, type_ids = objects["node"], np.array([store.strings[name] for name, _ in graph.types], np.int32)
    objects["type"] = type_ids[graph.type[order]]
    objects["size"] = graph.size[order].astype(np.int64, copy=False)


def _few_in_order(values: StringIds, place: ObjectIds) -> StringIds:
    """Return values by place. Most are -1, so only the others are moved."""
    ordered, nodes = np.full(len(values), -1, np.int32), np.flatnonzero(values >= 0)
    ordered[place[nodes]] = values[nodes]
    return ordered


def _write_fields(objects: ObjectColumns, graph: HeapGraph, edge_into: EdgeIds) -> None:
    """Write how each object's holder refers to it. `edge_into` is the search's edge into each after the root."""
    for column, of_edge in (("field", graph.fields.name), ("key", graph.fields.key)):
        if of_edge is not None:
            values = np.full(len(graph.type), -1, np.int32)
            values[1 : 1 + len(edge_into)] = of_edge[edge_into]
            objects[column] = values


def _holding_edges(graph: HeapGraph, search: ShortestPaths) -> Mask:
    """Return which edges keep an object alive."""
    edge_into, place = search.edge_into, search.place
    is_holding, soft = graph.rank < Rank.SOFT, np.flatnonzero(graph.rank == Rank.SOFT)
    targets = place[graph.target[soft]]
    reached = targets[(targets > 0) & (targets <= len(edge_into))]
    first_softly_held = reached.min(where=graph.rank[edge_into[reached - 1]] == Rank.SOFT, initial=len(place))
    is_holding[soft] = targets >= first_softly_held
    return is_holding


def places_in(order: ObjectIds) -> ObjectIds:
    """Return where each of the numbers from 0 stands in an order of them all."""
    place = np.zeros(len(order), np.int32)
    place[order] = np.arange(len(order), dtype=np.int32)
    return place


def _renumbered(parent: ObjectIds, place: ObjectIds) -> ObjectIds:
    """Return the place of each object's parent. One without hangs on the root, which comes first."""
    places: ObjectIds = place[parent]
    places[parent < 0] = 0
    places[0] = -1
    return places


def _write_types(store: Store, graph_id: int, types: list[ObjectType], objects: ObjectColumns) -> list[BandSize]:
    """Write what each object retains, and each type's sums."""
    size, kind, dominator = objects["size"], objects["type"], objects["dominator"]
    # An object without a size has given it to its owner, and does not count as an object of its own.
    is_outermost = outermost_of_groups(dominator, np.where(size > 0, kind, np.int32(-1)))
    retained = subtree_sums(dominator, size)
    objects["retained"], objects["is_outermost"] = retained, is_outermost
    type_ids = np.array([store.strings[name] for name, _ in types], np.int32)

    def by_type(of_objects: StringIds, values: Amounts | int) -> Amounts:
        sums = np.zeros(len(store.strings), np.int64)
        np.add.at(sums, of_objects, values)  # Unlike `bincount`, it makes no copies.
        return sums[type_ids]

    retained *= is_outermost
    counts = by_type(kind, 1) - by_type(kind[size == 0], 1)
    sizes, retains, roles = by_type(kind, size), by_type(kind, retained), np.array([role for _, role in types])
    store.add("graph_types", graph=graph_id, type=type_ids, role=roles, objects=counts, size=sizes, retained=retains)
    census = zip(types, sizes.tolist(), counts.tolist(), strict=True)
    return [BandSize(Band(name, type=name), total, count) for (name, _), total, count in census if count]
