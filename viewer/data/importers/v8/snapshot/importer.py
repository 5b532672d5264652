"""Import one .heapsnapshot as a heap graph. document.py shows its JSON."""

import re
from functools import partial

import numpy as np

from viewer.data.array_types import Offsets
from viewer.data.arrays import pick, with_first
from viewer.data.importers.v8.runtime import V8
from viewer.data.importers.v8.snapshot.classes import classify
from viewer.data.importers.v8.snapshot.document import Document, read_document
from viewer.data.importers.v8.snapshot.locations import NodeLocations, locate
from viewer.data.importers.v8.snapshot.names import edge_fields, object_names, text_indexes
from viewer.data.importers.v8.snapshot.ownership import edge_ranks, sizes_with_storage
from viewer.data.importers.v8.snapshot.series import SnapshotFile
from viewer.data.importers.v8.source_maps.scripts import mapped_script
from viewer.data.model.formats import Format
from viewer.data.model.heap_graph import HeapGraph, Role, write_graph
from viewer.data.model.object_columns import ObjectColumns
from viewer.data.model.recording import Recording
from viewer.data.model.store import Store
from viewer.data.reading.source import Source

_SIGN = re.compile(rb'"snapshot"\s*+:\s*+\{[^{}]{0,200}"meta"\s*+:\s*+\{\s*+"(?:node|edge)_')
_LINE_START = re.compile(rb'\{"snapshot":')
_CONFIDENTIAL = "A heap snapshot holds the text of all the program's strings, such as passwords, tokens and user data."
_LANDMARKS = 1000


def read(source: Source, recording: Recording) -> None:
    document = read_document(source.pieces())
    first_edge = with_first(np.int32(0), np.cumsum(document.nodes["edge_count"], dtype=np.int32))
    places = locate(document, first_edge, partial(mapped_script, recording, source.path))
    graph = _heap_graph(document, first_edge, recording.store)
    graph_id, census, _ = write_graph(recording.store, graph)
    _write_places(recording.store, graph_id, places)
    places_of_classes = _places_of_classes(graph, places)
    for row in census:
        row.band.src = places_of_classes.get(row.band.name)
    # The ids of native nodes may be made from their addresses.
    last_id = int(graph.id.max(initial=0, where=~document.nodes_of_type("native", "synthetic")))
    functions = np.flatnonzero(document.nodes_of_type("closure"))
    oldest = functions[np.argsort(graph.id[functions])[:_LANDMARKS]]
    landmarks = frozenset(zip(graph.id[oldest].tolist(), graph.name[oldest].tolist(), strict=True))
    recording.evidence = SnapshotFile(graph_id, census, last_id, landmarks)


def _write_places(store: Store, graph_id: int, places: NodeLocations) -> None:
    objects = ObjectColumns(store.folder, graph_id)
    string_ids = np.array([store.strings[text] for text in places.texts], np.int32)
    objects["place"] = pick(string_ids, places.of_node[objects["node"]], missing=np.int32(-1))


def _places_of_classes(graph: HeapGraph, places: NodeLocations) -> dict[str, str]:
    """Return where each class of the program or of a library is. Of namesakes, the one with most objects counts."""
    is_specific = np.array([kind.role is Role.SPECIFIC for kind in graph.types])
    nodes = np.flatnonzero(is_specific[graph.type] & (places.of_node >= 0))
    keys = graph.type[nodes].astype(np.int64) * len(places.texts) + places.of_node[nodes]
    distinct, counts = np.unique(keys, return_counts=True)
    commonest_last = (divmod(key, len(places.texts)) for key in distinct[np.argsort(counts, kind="stable")].tolist())
    return {graph.types[kind].name: places.texts[place] for kind, place in commonest_last}


def _heap_graph(document: Document, first_edge: Offsets, store: Store) -> HeapGraph:
    types, type_of_node = classify(document)
    is_runtime = np.array([kind.role is Role.RUNTIME for kind in types])[type_of_node]
    return HeapGraph(
        types=types,
        texts=document.strings,
        type=type_of_node,
        id=document.nodes["id"],
        size=sizes_with_storage(document, first_edge),
        name=object_names(document, store.strings),
        text=text_indexes(document),
        first_edge=first_edge,
        target=document.edges["to_node"],
        rank=edge_ranks(document, first_edge, is_runtime),
        fields=edge_fields(document, store.strings),
    )


FORMAT = Format(
    "v8-heapsnapshot",
    V8,
    _SIGN.search,
    read,
    line_start=_LINE_START,
    snapshot=True,
    has_kernel=True,
    confidential=_CONFIDENTIAL,
)
