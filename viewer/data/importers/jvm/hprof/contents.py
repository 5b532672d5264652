"""The first reading of a dump: its listings, and every object's id, kind and length.

An object's *kind* is the code of its elements' type if it is an array of primitives, and otherwise stands for its
class. The classes are objects too. They come first, after the two nodes that stand for roots.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from viewer.data.arrays import Array
from viewer.data.errors import Unreadable
from viewer.data.importers.jvm.hprof.growing_array import GrowingArray
from viewer.data.importers.jvm.hprof.listings import JavaClass, Listings
from viewer.data.importers.jvm.hprof.records import RecordStream
from viewer.data.kernels.hprof_objects import HeaderReader, IdIndex

ROOT_NODE, NATIVE_ROOTS_NODE, FIRST_CLASS_NODE = range(3)
#: The kinds that have no class. Those from 4 to 11 are the arrays of primitives.
UNKNOWN_KIND, ROOT_KIND, CLASS_KIND = range(3)
FIRST_CLASS_KIND = 12

_MOST_OBJECTS = 1_000_000_000  # Nodes and edges are numbered in 31 bits.
_MOST_INHERITED_FIELDS = 20_000_000  # of all classes together


@dataclass(eq=False)
class DumpContents:
    """The objects of a dump as columns, by node."""

    listings: Listings
    id: Array
    kind: Array
    length: Array  # of an array; else 0

    @cached_property
    def class_of_kind(self) -> dict[int, JavaClass]:
        return dict(enumerate(self.listings.classes.values(), FIRST_CLASS_KIND))

    @cached_property
    def class_of_node(self) -> dict[int, JavaClass]:
        return dict(enumerate(_dumped(self.listings), FIRST_CLASS_NODE))

    @property
    def kinds(self) -> int:
        return FIRST_CLASS_KIND + len(self.class_of_kind)

    @property
    def first_object(self) -> int:
        """The first node that is no root or class."""
        return FIRST_CLASS_NODE + len(self.class_of_node)

    def kinds_named(self, *names: str) -> list[int]:
        return [kind for kind, java_class in self.class_of_kind.items() if java_class.raw_name in names]

    def nodes_of(self, kinds: list[int]) -> Array:
        is_wanted = np.zeros(self.kinds, bool)
        is_wanted[kinds] = True
        return np.flatnonzero(is_wanted[self.kind]).astype(np.int32)

    def release(self) -> Array:
        """Give up the columns, whose memory the search for dominators needs, and return the ids."""
        ids = self.id
        del self.id, self.kind, self.length
        return ids


def read_contents(records: RecordStream) -> DumpContents:
    listings, reader = Listings(records.id_bytes), HeaderReader(records.id_bytes)
    columns = GrowingArray(np.int64), GrowingArray(np.int32), GrowingArray(np.int32)
    kinds_by_class, indexed, objects = _class_index(listings), 0, 0
    for block in records:
        listings.add(block)
        if len(listings.classes) > indexed:
            kinds_by_class, indexed = _class_index(listings), len(listings.classes)
        part = reader.read(block.data, block.tags.data, block.starts.data, kinds_by_class)
        for column, values in zip(columns, part, strict=True):
            column.extend(values)
        if (objects := objects + len(part[0])) > _MOST_OBJECTS:
            raise Unreadable(f"this heap dump has more than the limit of {_MOST_OBJECTS:,} objects.")
    if not objects:
        cause = "is damaged" if records.is_damaged else "is cut off"
        raise Unreadable(f"this heap dump {cause} before its first object. Was the disk full, or the JVM killed?")
    lineages = (listings.lineage(java_class) for java_class in listings.classes.values())
    if sum(len(ancestor.fields) for lineage in lineages for ancestor in lineage) > _MOST_INHERITED_FIELDS:
        raise Unreadable(
            f"the classes of this heap dump have more than the limit of {_MOST_INHERITED_FIELDS:,} fields."
        )
    class_ids = [java_class.id for java_class in _dumped(listings)]
    first_ids = np.array([0] * FIRST_CLASS_NODE + class_ids, np.int64)
    first_kinds = np.array([ROOT_KIND] * FIRST_CLASS_NODE + [CLASS_KIND] * len(class_ids), np.int32)
    first_part: tuple[Array, ...] = first_ids, first_kinds, np.zeros_like(first_kinds)
    for column, values in zip(columns, first_part, strict=True):
        column.prepend(values)
    return DumpContents(listings, id=columns[0].whole(), kind=columns[1].whole(), length=columns[2].whole())


def _dumped(listings: Listings) -> list[JavaClass]:
    return [java_class for java_class in listings.classes.values() if java_class.is_dumped]


def _class_index(listings: Listings) -> IdIndex:
    """Return an index in which the place of a class's id is its kind."""
    return IdIndex(np.array([0] * FIRST_CLASS_KIND + list(listings.classes), np.int64))
