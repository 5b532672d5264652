"""Import one .heapsnapshot as a heap graph. document.py shows its JSON."""

import re
from functools import partial

import numpy as np

from viewer.data.arrays import with_first
from viewer.data.importers.v8.runtime import V8
from viewer.data.importers.v8.snapshot.classes import classify
from viewer.data.importers.v8.snapshot.document import Document, read_document
from viewer.data.importers.v8.snapshot.names import edge_fields, object_names, text_indexes
from viewer.data.importers.v8.snapshot.ownership import edge_ranks, sizes_with_storage
from viewer.data.importers.v8.snapshot.series import SnapshotFile
from viewer.data.model.formats import Format
from viewer.data.model.heap_graph import HeapGraph, Role, write_graph
from viewer.data.model.recording import Recording
from viewer.data.model.store import Store
from viewer.data.reading.source import Source

_SIGN = re.compile(rb'"snapshot"\s*+:\s*+\{[^{}]{0,200}"meta"\s*+:\s*+\{\s*+"(?:node|edge)_')
_LINE_START = re.compile(rb'\{"snapshot":')
_CONFIDENTIAL = "A heap snapshot holds the text of all the program's strings, such as passwords, tokens and user data."
_LANDMARKS = 1000


def read(source: Source, recording: Recording) -> None:
    document = read_document(source.pieces())
    graph = _heap_graph(document, recording.store)
    graph_id, census, _ = write_graph(recording.store, graph)
    # The ids of native nodes may be made from their addresses.
    last_id = int(graph.id.max(initial=0, where=~document.nodes_of_type("native", "synthetic")))
    functions = np.flatnonzero(document.nodes_of_type("closure"))
    oldest = functions[np.argsort(graph.id[functions])[:_LANDMARKS]]
    landmarks = frozenset(zip(graph.id[oldest].tolist(), graph.name[oldest].tolist(), strict=True))
    recording.evidence = SnapshotFile(graph_id, census, last_id, landmarks)


def _heap_graph(document: Document, store: Store) -> HeapGraph:
    first_edge = with_first(np.int32(0), np.cumsum(document.nodes["edge_count"], dtype=np.int32))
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
        fields_of=partial(edge_fields, document, store.strings),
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
