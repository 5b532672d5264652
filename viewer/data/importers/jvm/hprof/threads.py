"""The threads of a dump, with their stacks and the objects that their locals hold."""

from collections.abc import Iterator
from posixpath import dirname, join

import numpy as np

from viewer.data.importers.jvm.hprof.contents import NATIVE_ROOTS_NODE, ROOT_NODE
from viewer.data.importers.jvm.hprof.edges import Edge, Edges
from viewer.data.importers.jvm.hprof.labels import Label
from viewer.data.importers.jvm.hprof.listings import Listings
from viewer.data.importers.jvm.hprof.references import nodes_with_ids
from viewer.data.importers.jvm.hprof.strings import Strings
from viewer.data.importers.jvm.names import shorten, source_file
from viewer.data.kernels.hprof_objects import IdIndex
from viewer.data.model.graph_details import StackFrame, ThreadStack
from viewer.data.model.heap_graph import Rank
from viewer.data.shown.names import shown_thread_name

#: The top frame of the thread for which the dump was written. Instances prove nothing: a healthy JVM keeps a dozen.
_OUT_OF_MEMORY = "java.lang.OutOfMemoryError.<init>"
_UNKNOWN = "(unknown method)"


def ran_out_of_memory(listings: Listings) -> bool:
    return any(_frame(listings, stack[0]).procedure == _OUT_OF_MEMORY for stack in listings.stacks.values() if stack)


def read_threads(listings: Listings, index: IdIndex, edges: Edges, strings: Strings) -> dict[int, ThreadStack]:
    """Return the threads by their serial numbers."""
    nodes = nodes_with_ids(index, [thread.id for thread in listings.threads.values()])
    names = strings.texts_of(edges.follow(np.array(nodes, np.int32), Label(".name", Rank.PROGRAM)), edges)
    unclaimed, threads = dict(listings.stacks), {}
    for (serial, root), node, name in zip(listings.threads.items(), nodes, names, strict=True):
        frames = [_frame(listings, frame_id) for frame_id in unclaimed.pop(root.stack, ())]
        has_failed = bool(frames) and frames[0].procedure == _OUT_OF_MEMORY
        if node:
            threads[serial] = ThreadStack(
                node, name=shown_thread_name(name or "(unnamed)"), frames=frames, ran_out_of_memory=has_failed
            )
    return threads


def hold_locals(listings: Listings, index: IdIndex, threads: dict[int, ThreadStack]) -> list[Edge]:
    """Add each local to its frame. Return the edges to the threads, and from them to their locals."""
    edges = list(_to_threads(threads))
    distinct = list(dict.fromkeys(listings.locals))
    for local, node in zip(distinct, nodes_with_ids(index, [local.id for local in distinct]), strict=True):
        thread = threads.get(local.thread)
        if thread and node and local.depth < len(thread.frames):
            frame = thread.frames[local.depth]
            frame.locals.append(node)
            edges.append(Edge(thread.object, node, Label(f"[local in {shorten(frame.procedure)}]", Rank.ROOT)))
        else:
            edges.append(Edge(thread.object if thread else NATIVE_ROOTS_NODE, node, Label("[local]", Rank.ROOT)))
    return edges


def _to_threads(threads: dict[int, ThreadStack]) -> Iterator[Edge]:
    # With a worse rank, a path would reach a thread through the JDK's own lists of them.
    return (Edge(ROOT_NODE, thread.object, Label("", Rank.PROGRAM)) for thread in threads.values())


def _frame(listings: Listings, frame_id: int) -> StackFrame:
    frame = listings.frames.get(frame_id)
    if frame is None or frame.class_serial not in listings.class_of_serial:
        return StackFrame(procedure=_UNKNOWN, file=None, line=None, locals=[])
    class_name, file = listings.class_of_serial[frame.class_serial].name, listings.name(frame.file)
    return StackFrame(
        procedure=f"{class_name}.{listings.name(frame.method)}",
        file=join(dirname(source_file(class_name)), file) if file else None,
        line=frame.line if frame.line > 0 else None,
        locals=[],
    )
