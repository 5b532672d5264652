"""The second reading of a dump, which finds what its objects refer to; and the edges of its roots and classes."""

from collections.abc import Iterator

import numpy as np

from viewer.data.arrays import Array, Interner
from viewer.data.errors import Unreadable
from viewer.data.importers.jvm.hprof.contents import NATIVE_ROOTS_NODE, ROOT_NODE, DumpContents
from viewer.data.importers.jvm.hprof.edges import Edge, Edges
from viewer.data.importers.jvm.hprof.growing_array import GrowingArray
from viewer.data.importers.jvm.hprof.labels import Label, field_label, new_labels, placed_fields, static_label
from viewer.data.importers.jvm.hprof.listings import REFERENCE, JavaClass
from viewer.data.importers.jvm.hprof.records import RecordStream
from viewer.data.importers.jvm.hprof.strings import Strings
from viewer.data.kernels.hprof_objects import BodyReader, IdIndex
from viewer.data.model.heap_graph import Rank

#: Like the boot loader, which has no object, these never unload a class.
_LASTING_LOADERS = (
    "jdk.internal.loader.ClassLoaders$AppClassLoader",
    "jdk.internal.loader.ClassLoaders$PlatformClassLoader",
    "sun.misc.Launcher$AppClassLoader",
    "sun.misc.Launcher$ExtClassLoader",
)
_MOST_EDGES = 2_000_000_000


class EdgeFinder:
    """Finds the edges of one dump. Those to ids that it lacks are dropped, since sound dumps have many."""

    def __init__(self, contents: DumpContents) -> None:
        self._contents, self._listings = contents, contents.listings
        self.index = IdIndex(contents.id)
        loaders = contents.nodes_of(contents.kinds_named(*_LASTING_LOADERS))
        self._lasting_loaders = {0, *contents.id[loaders].tolist()}

    def of_objects(self, records: RecordStream, strings: Strings) -> Edges:
        """Return the edges of all instances and arrays. What is seen of strings on the way goes to `strings`."""
        contents, labels = self._contents, new_labels()
        first_edge = np.zeros(len(contents.id) + 1, np.int32)
        reader = BodyReader(records.id_bytes, self.index, contents.kind.data, contents.first_object)
        reader.describe_kinds(*(column.data for column in (*self._fields(labels), self._class_nodes())))
        reader.write_to(first_edge[1:].data, strings.array_hashes.data)
        all_targets, all_labels, total = GrowingArray(np.int32), GrowingArray(np.min_scalar_type(len(labels))), 0
        for block in records:
            first_node = reader.node + 1
            targets, edge_labels, heads = reader.read(block.data, block.tags.data, block.starts.data, block.stops.data)
            if (total := total + len(targets)) > _MOST_EDGES:
                raise Unreadable(f"this heap dump has more than the limit of {_MOST_EDGES:,} references.")
            all_targets.extend(targets)
            all_labels.extend(edge_labels)
            strings.add(block, first_node, heads)
        np.cumsum(first_edge, out=first_edge)
        return Edges(first_edge, target=all_targets.whole(), label=all_labels.whole(), labels=labels)

    def of_roots(self) -> Iterator[Edge]:
        """Yield the edges of all roots but threads."""
        lasting = [node for node, java_class in self._contents.class_of_node.items() if self._lasts(java_class)]
        for node in {*lasting, *nodes_with_ids(self.index, self._listings.system_classes)}:
            yield Edge(ROOT_NODE, node, Label("", Rank.PROGRAM))
        yield Edge(ROOT_NODE, NATIVE_ROOTS_NODE, Label("", Rank.ROOT))
        for node in nodes_with_ids(self.index, self._listings.other_roots):
            yield Edge(NATIVE_ROOTS_NODE, node, Label("", Rank.ROOT))

    def of_classes(self) -> Iterator[Edge]:
        """Yield what each class holds, and the edge to it from its loader."""
        for node, java_class in self._contents.class_of_node.items():
            statics = [static for static in java_class.statics if static.type == REFERENCE]
            held = [(static.value, static_label(self._listings.name(static.name))) for static in statics]
            held += [
                (java_class.superclass, Label("[superclass]", Rank.RUNTIME)),
                (java_class.signers, Label("[signers]", Rank.RUNTIME)),
                (java_class.protection_domain, Label("[protection domain]", Rank.RUNTIME)),
                (java_class.loader, Label("[loader]", Rank.RUNTIME)),
            ]
            targets = nodes_with_ids(self.index, [held_id for held_id, _ in held])
            yield from (Edge(node, target, label) for target, (_, label) in zip(targets, held, strict=True))
            if loader := targets[-1]:
                yield Edge(loader, node, Label("[loaded class]", Rank.RUNTIME))

    def _lasts(self, java_class: JavaClass) -> bool:
        return java_class.loader in self._lasting_loaders

    def _fields(self, labels: Interner[Label]) -> tuple[Array, Array, Array]:
        """Return where each kind's reference fields start, and the offset and the label of each such field."""
        counts, offsets, numbers = np.zeros(self._contents.kinds + 1, np.int32), [], []
        for kind, java_class in self._contents.class_of_kind.items():
            fields = [field for field in placed_fields(java_class, self._listings) if field.type == REFERENCE]
            counts[kind + 1] = len(fields)
            offsets += [field.offset for field in fields]
            numbers += [labels[field_label(field, java_class, self._listings)] for field in fields]
        return np.cumsum(counts, dtype=np.int32), np.array(offsets, np.int32), np.array(numbers, np.int32)

    def _class_nodes(self) -> Array:
        """Return the class that the objects of each kind hold. One that is a root needs no such edges."""
        unloadable = {kind: each.id for kind, each in self._contents.class_of_kind.items() if not self._lasts(each)}
        nodes = np.zeros(self._contents.kinds, np.int32)
        nodes[list(unloadable)] = nodes_with_ids(self.index, list(unloadable.values()))
        return nodes


def nodes_with_ids(index: IdIndex, ids: list[int]) -> list[int]:
    """Return the node of each id, or 0."""
    nodes: list[int] = index.places_of(np.array(ids, np.int64)).tolist()
    return nodes
