"""Which edges of a snapshot keep an object alive, and whose size its storage adds to.

These are the rules of Chrome's DevTools, so that the figures agree with those of its Summary view.

Two things differ. DevTools splits `Object` by property names and namesakes by their place in the source, and it adds
`extra_native_bytes` to its total.
"""

import re

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.v8.snapshot.document import Document
from viewer.data.kernels.graph_walks import shortest_paths, sole_owners
from viewer.data.model.heap_graph import Rank

#: The name of both edges to a value in a WeakMap: from its key, and from the table.
_WEAK_MAP_PAIR = re.compile(r"(?s)\d+ / part of key .* pair in WeakMap \(table @(\d{1,15})\)")


def sizes_with_storage(document: Document, first_edge: Array) -> Array:
    """Return each node's size, with that of the hidden nodes that only it has. So an Array includes its elements."""
    sizes, is_synthetic = document.nodes["self_size"], document.nodes_of_type("synthetic")
    if is_synthetic[document.edges["to_node"][: first_edge[1]]].all():  # It was taken to show V8's own objects.
        return sizes
    is_part = document.nodes_of_type("hidden", "array") | document.nodes_named("system / ExternalStringData")
    owner = sole_owners(first_edge, document.edges["to_node"], ~document.edges_of_type("weak"), is_part)
    keeps_its_size = (owner <= 0) | is_synthetic[owner.clip(0)]
    return np.bincount(np.where(keeps_its_size, np.arange(len(sizes)), owner), sizes, len(sizes)).astype(np.int64)


def edge_ranks(document: Document, first_edge: Array, is_runtime: Array) -> Array:
    """Return the `Rank` of each edge. `is_runtime` marks the nodes that are V8's own."""
    of_root = slice(0, first_edge[1])
    is_weak, is_shortcut = document.edges_of_type("weak"), document.edges_of_type("shortcut")
    to_dom_trees = document.nodes_named(r"\(Document DOM trees\)")[document.edges["to_node"][of_root]]
    starts_program = is_shortcut[of_root] | to_dom_trees
    is_programs = _reached(document, first_edge, starts_program, is_weak)
    # What the program can reach is the program's, though a handle or the stack may refer to it too.
    is_ignored = is_weak | is_shortcut | (document.edges_into(is_programs) & document.edges_from(~is_programs))
    is_ignored[of_root] = is_weak[of_root]
    is_ignored[_edges_from_weak_tables(document, first_edge)] = True
    rank = np.full(len(is_weak), Rank.PROGRAM, np.uint8)
    rank[of_root][~starts_program] = Rank.ROOT
    rank[document.edges_into(is_runtime)] = Rank.RUNTIME
    rank[is_ignored] = Rank.WEAK
    return rank


def _reached(document: Document, first_edge: Array, root_edges: Array, is_weak: Array) -> Array:
    """Return which nodes the marked edges of the root lead to, without a weak edge."""
    is_closed = is_weak.astype(np.uint8)
    is_closed[: len(root_edges)] = ~root_edges
    search = shortest_paths(first_edge, document.edges["to_node"], is_closed, last_rank=0, last_other_rank=-1)
    return np.asarray((search.place > 0) & (search.place < search.reached))


def _edges_from_weak_tables(document: Document, first_edge: Array) -> Array:
    """Return the edges from a WeakMap to its values, each of which belongs to its key instead."""
    pairs = (
        (index, _WEAK_MAP_PAIR.fullmatch(text)) for index, text in enumerate(document.strings) if "WeakMap" in text
    )
    table_id, names = np.full(len(document.strings), -1), document.edges["name_or_index"]
    for index, pair in pairs:
        table_id[index] = int(pair[1]) if pair else -1
    internal = np.flatnonzero(document.edges_of_type("internal"))
    edges = internal[(table_id >= 0)[names[internal]]]
    source = np.searchsorted(first_edge, edges, "right") - 1
    return np.asarray(edges[document.nodes["id"][source] == table_id[names[edges]]])
