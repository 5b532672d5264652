"""Put a dump's objects, references, threads and strings together as a heap graph."""

from collections.abc import Iterable
from tempfile import TemporaryFile

import numpy as np

from viewer.data.arrays import Array, Interner, narrowed
from viewer.data.importers.jvm.hprof.contents import FIRST_CLASS_NODE, NATIVE_ROOTS_NODE, DumpContents
from viewer.data.importers.jvm.hprof.edges import Edge, Edges
from viewer.data.importers.jvm.hprof.labels import WEAK_REFERENT, Label
from viewer.data.importers.jvm.hprof.records import RecordStream
from viewer.data.importers.jvm.hprof.references import EdgeFinder
from viewer.data.importers.jvm.hprof.roles import classify
from viewer.data.importers.jvm.hprof.sizes import ObjectLayout, shallow_sizes
from viewer.data.importers.jvm.hprof.strings import Strings
from viewer.data.importers.jvm.hprof.threads import hold_locals, read_threads
from viewer.data.importers.jvm.names import shorten
from viewer.data.model.graph_details import ArraySlots, GraphDetails, ThreadStack
from viewer.data.model.heap_graph import Fields, HeapGraph, Rank
from viewer.data.model.holding_paths import ELEMENT
from viewer.data.model.owners import THREAD_LOCAL
from viewer.data.model.store import Store

_THREAD_LOCAL_ENTRY = "java.lang.ThreadLocal$ThreadLocalMap$Entry"
_CLASS_LABEL = 1  # as the kernel numbers it


def heap_graph(contents: DumpContents, layout: ObjectLayout, records: RecordStream, store: Store) -> HeapGraph:
    """Return the graph of a dump, whose `records` are read for the second time. This uses the `contents` up."""
    _announce(store, "following references")
    references = EdgeFinder(contents)
    with TemporaryFile() as heads:
        strings = Strings(contents, heads)
        edges = references.of_objects(records, strings)
        threads = read_threads(contents.listings, references.index, edges, strings)
        of_classes = list(references.of_classes())
        further = [*references.of_roots(), *of_classes, *hold_locals(contents.listings, references.index, threads)]
        del references  # Its index is as large as the edges.
        hashes = strings.hashes(edges)
        texts, text_indexes = strings.texts(hashes)
        del strings
    details = GraphDetails(threads=list(threads.values()), strings=hashes, arrays=_array_slots(contents, edges))
    _name_thread_locals(contents, edges, of_classes)
    edges.add(further)
    rank = edges.ranks()
    types, type_of_kind = classify(contents)
    field_of_label = narrowed(np.array([store.strings[label.field] for label in edges.labels]))
    _announce(store, f"finding what holds {len(contents.id) - FIRST_CLASS_NODE:,} objects")
    return HeapGraph(
        types=types,
        texts=texts,
        type=type_of_kind[contents.kind],
        size=shallow_sizes(contents, layout),
        name=_object_names(contents, details.threads, store.strings),
        text=text_indexes,
        first_edge=edges.first,
        target=edges.target,
        rank=rank,
        fields=Fields(name=field_of_label[edges.label]),
        details=details,
        id=contents.release(),
    )


def _announce(store: Store, stage: str) -> None:
    if store.preview:
        store.preview.announce(stage)


def _array_slots(contents: DumpContents, edges: Edges) -> ArraySlots:
    kinds = [kind for kind, java_class in contents.class_of_kind.items() if java_class.raw_name.startswith("[")]
    arrays = contents.nodes_of(kinds)
    first, filled = edges.first[arrays], edges.first[arrays + 1] - edges.first[arrays]
    has_edges = filled > 0
    filled[has_edges] -= edges.label[first[has_edges]] == _CLASS_LABEL
    return ArraySlots(object=arrays, slots=contents.length[arrays], filled=filled)


def _name_thread_locals(contents: DumpContents, edges: Edges, of_classes: list[Edge]) -> None:
    """Call the edge to each thread's value of a ThreadLocal as a variable: `ThreadLocal Context.CURRENT`."""
    entries = contents.nodes_of(contents.kinds_named(_THREAD_LOCAL_ENTRY))
    thread_locals = edges.follow(entries, WEAK_REFERENT)
    wanted, names = set(thread_locals.tolist()) - {0}, dict[int, str]()
    for edge in (*of_classes, *edges.leading_to(thread_locals)):  # A static field is the better name.
        if edge.target in wanted and edge.label.rank is Rank.PROGRAM and edge.label.field.startswith("."):
            declaring = contents.class_of_node.get(edge.source) or contents.class_of_kind[contents.kind[edge.source]]
            names.setdefault(edge.target, f"{THREAD_LOCAL} {shorten(declaring.name)}{edge.label.field}")
    labels = [Label(names.get(thread_local, THREAD_LOCAL), Rank.PROGRAM) for thread_local in thread_locals.tolist()]
    edges.relabel(entries, Label(ELEMENT, Rank.PROGRAM), labels)


def _object_names(contents: DumpContents, threads: Iterable[ThreadStack], strings: Interner[str]) -> Array:
    """Return the string id of what each class, thread and root is called, and -1 for any other node."""
    names = {NATIVE_ROOTS_NODE: "(native code and locks)"}
    names |= {node: java_class.name for node, java_class in contents.class_of_node.items()}
    names |= {thread.object: f'thread "{thread.name}"' for thread in threads}
    ids = np.full(len(contents.id), -1, np.int32)
    ids[list(names)] = [strings[name] for name in names.values()]
    return ids
