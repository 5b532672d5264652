"""The labels of edges: what each reference is called on a path, and how well it explains why its target is alive."""

from collections.abc import Iterator
from typing import NamedTuple

from viewer.data.arrays import Interner
from viewer.data.importers.jvm.hprof.listings import JavaClass, Listings
from viewer.data.importers.jvm.hprof.roles import is_storage
from viewer.data.model.heap_graph import FINALIZER_FIELD, SOFT_FIELD, Rank
from viewer.data.model.holding_paths import ELEMENT, KEY


class Label(NamedTuple):
    """`field` is spelled like that of a `holding_paths.Step`."""

    field: str
    rank: Rank


WEAK_REFERENT = Label(".referent", Rank.WEAK)
_SOFT_REFERENTS = {
    "java.lang.ref.SoftReference": Label(SOFT_FIELD, Rank.SOFT),
    "java.lang.ref.FinalReference": Label(FINALIZER_FIELD, Rank.SOFT),
}

_REFERENCE_CLASS = "java.lang.ref.Reference"
#: Paths leave out a collection's nodes, so what a node holds counts as an element of the collection.
_FIELDS_OF_STORAGE = {"value": ELEMENT, "val": ELEMENT, "item": ELEMENT, "key": KEY}


def new_labels() -> Interner[Label]:
    """Return a numbering of labels that starts with the two which the kernel gives by itself."""
    return Interner({Label(ELEMENT, Rank.PROGRAM): 0, Label("[class]", Rank.RUNTIME): 1})


class PlacedField(NamedTuple):
    """A field of an instance, with its offset among the values of its record."""

    offset: int
    type: int
    name: str
    declared_by: JavaClass


def placed_fields(java_class: JavaClass, listings: Listings) -> Iterator[PlacedField]:
    offset = 0
    for ancestor in listings.lineage(java_class):
        for field in ancestor.fields:
            yield PlacedField(offset=offset, type=field.type, name=listings.name(field.name), declared_by=ancestor)
            offset += listings.width(field.type, listings.id_bytes)


def field_label(field: PlacedField, java_class: JavaClass, listings: Listings) -> Label:
    """Return the label of a reference field in the instances of a class."""
    if field.declared_by.raw_name == _REFERENCE_CLASS:
        if field.name == "referent":
            lineage = (ancestor.raw_name for ancestor in listings.lineage(java_class))
            return next((_SOFT_REFERENTS[name] for name in lineage if name in _SOFT_REFERENTS), WEAK_REFERENT)
        if field.name == "discovered":
            return Label(".discovered", Rank.WEAK)
    if field.name == "parkBlocker" and field.declared_by.raw_name == "java.lang.Thread":
        return Label(".parkBlocker", Rank.RUNTIME)  # What a thread waits for is also in a local, which says more.
    if field.name in _FIELDS_OF_STORAGE and is_storage(java_class.raw_name):
        return Label(_FIELDS_OF_STORAGE[field.name], Rank.PROGRAM)
    return Label(f".{field.name}", Rank.PROGRAM)


def static_label(name: str) -> Label:
    """A name in angle brackets is that of a field which the JVM has added."""
    return Label(f".{name}", Rank.RUNTIME if name.startswith("<") else Rank.PROGRAM)
