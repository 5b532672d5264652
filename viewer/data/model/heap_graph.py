"""The heap as a graph of objects and references, and what is kept of it: who holds each object, and what it retains.

An object's *holder* comes before it on a shortest path from the root. Its *dominator* is the nearest object that lies
on every such path, short or not. It *retains* its own size and that of all it dominates, which would be freed with it.
"""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array
from viewer.data.kernels.dominators import immediate_dominators
from viewer.data.kernels.forests import outermost_of_groups, subtree_sums
from viewer.data.kernels.graph_walks import shortest_paths
from viewer.data.model.series import Band
from viewer.data.model.snapshots import BandSize
from viewer.data.model.store import Store

TEXTS_PER_PAGE = 2000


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
    WEAK = 3  # It keeps nothing alive.


class ObjectType(NamedTuple):
    name: str
    role: Role


class Fields(NamedTuple):
    """The names of some edges."""

    name: Array  # a string id, spelled like the `field` of a `holding_paths.Step`
    key: Array  # if the true name may be the program's data, its index in `texts`; else -1


@dataclass(eq=False)
class HeapGraph:
    """Object 0 is the root. The edges of object `n` are those from `first_edge[n]` up to `first_edge[n + 1]`."""

    types: list[ObjectType]
    #: The program's own data, which is confidential. No name of a type, object or field may repeat it.
    texts: list[str]
    # By object.
    type: Array  # an index in `types`
    id: Array  # stays with it through the snapshots of one process
    size: Array
    name: Array  # a string id that tells more than its type, such as a function's name; or -1
    text: Array  # of a string: its index in `texts`; else -1
    first_edge: Array
    # By edge.
    target: Array
    rank: Array
    #: Names some edges, given them and the objects that they leave. Only one edge into each object needs a name.
    fields_of: Callable[[Array, Array], Fields]


def write_graph(store: Store, graph: HeapGraph) -> tuple[int, list[BandSize]]:
    """Write a graph's objects, types and texts. Return its id, and its census by type."""
    graph_id = next(store.graph_ids)
    objects = _held_objects(graph)
    retained = subtree_sums(objects["dominator"], objects["size"])
    # An object without a size has given it to its owner, and does not count as an object of its own.
    counted_type = np.where(objects["size"] > 0, objects["type"], np.int32(-1))
    is_outermost = outermost_of_groups(objects["dominator"], counted_type)

    def by_type(values: Array) -> Array:
        return np.bincount(objects["type"], values, len(graph.types))

    counts, sizes, retained_sizes = map(by_type, (objects["size"] > 0, objects["size"], retained * is_outermost))
    type_ids = np.array([store.strings[kind.name] for kind in graph.types], np.int32)
    roles = np.array([kind.role for kind in graph.types])
    store.add(
        "graph_types", graph=graph_id, type=type_ids, role=roles, objects=counts, size=sizes, retained=retained_sizes
    )
    objects |= {"type": type_ids[objects["type"]], "retained": retained, "is_outermost": is_outermost}
    store.add("objects", graph=graph_id, object=np.arange(len(retained), dtype=np.int32), **objects)
    pages = [json.dumps(graph.texts[at : at + TEXTS_PER_PAGE]) for at in range(0, len(graph.texts), TEXTS_PER_PAGE)]
    store.add("texts", graph=graph_id, page=range(len(pages)), json=pages)
    census = zip(graph.types, sizes.tolist(), counts.tolist(), strict=True)
    return graph_id, [BandSize(Band(name, type=name), size, count) for (name, _), size, count in census if count]


def _held_objects(graph: HeapGraph) -> dict[str, Array]:
    """Return the objects in the order in which a search reaches them, so each follows its holder and its dominator.

    Those that nothing keeps alive come last, and hang on the root.
    """
    with ThreadPoolExecutor(1) as thread:
        dominator = thread.submit(immediate_dominators, graph.first_edge, graph.target, graph.rank < Rank.WEAK)
        reached, holder, edge = shortest_paths(graph.first_edge, graph.target, graph.rank, Rank.RUNTIME)
        field, key = np.full((2, len(holder)), -1, np.int32)
        field[1 : len(reached)], key[1 : len(reached)] = graph.fields_of(edge[reached[1:]], holder[reached[1:]])
    order = np.append(reached, np.flatnonzero(holder < 0)[1:].astype(np.int32))
    place = np.zeros(len(order), np.int32)
    place[order] = np.arange(len(order), dtype=np.int32)

    def renumbered(parent: Array) -> Array:
        return np.append(np.int32(-1), place[parent[order[1:]].clip(0)])

    own = {column: getattr(graph, column)[order] for column in ("type", "id", "size", "name", "text")}
    return own | {"holder": renumbered(holder), "dominator": renumbered(dominator.result()), "field": field, "key": key}
