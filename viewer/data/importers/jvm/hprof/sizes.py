"""The shallow size of each object. No record states it, but the static fields of `Unsafe` tell the JVM's layout."""

from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.jvm.hprof.contents import CLASS_KIND, UNKNOWN_KIND, DumpContents
from viewer.data.importers.jvm.hprof.listings import PRIMITIVES, REFERENCE, JavaClass, Listings

_VM_CLASSES = ("jdk.internal.misc.VM", "sun.misc.VM")
_UNSAFE_FROM_9, _UNSAFE_UP_TO_8 = "jdk.internal.misc.Unsafe", "sun.misc.Unsafe"
_ELEMENT_NAMES = {REFERENCE: "object"} | PRIMITIVES
_ARRAY_LENGTH_BYTES = 4
_LONGEST_HEADER = 16
_POSSIBLE_ARRAY_BASES = range(12, 33)
_LEAST_ALIGNMENT, _MOST_ALIGNMENT = 8, 256
_CLASS_BYTES = {4: 120, 8: 200}  # on average, by the width of a reference


class ObjectLayout(NamedTuple):
    """How a JVM lays out its objects, in bytes."""

    reference: int
    header: int  # of an instance
    array_base: dict[int, int]  # before the first element, by the elements' type
    pads_each_class: bool  # A subclass's fields do not fill the gaps among those of its superclass.
    is_assumed: bool = False


def find_layout(listings: Listings) -> ObjectLayout:
    by_name = {java_class.raw_name: java_class for java_class in listings.classes.values()}
    unsafe = by_name.get(_UNSAFE_FROM_9) or by_name.get(_UNSAFE_UP_TO_8)
    constants = {listings.name(static.name): static.value for static in unsafe.statics} if unsafe else {}
    reference = constants.get("ARRAY_OBJECT_INDEX_SCALE")
    bases = {code: constants.get(f"ARRAY_{name.upper()}_BASE_OFFSET", 0) for code, name in _ELEMENT_NAMES.items()}
    pads_each_class = _UNSAFE_FROM_9 not in by_name
    if reference in _CLASS_BYTES and all(base in _POSSIBLE_ARRAY_BASES for base in bases.values()):
        header = min(_LONGEST_HEADER, constants["ARRAY_INT_BASE_OFFSET"] - _ARRAY_LENGTH_BYTES)
        return ObjectLayout(reference=reference, header=header, array_base=bases, pads_each_class=pads_each_class)
    header = listings.id_bytes + 4
    bases = dict.fromkeys(_ELEMENT_NAMES, header + _ARRAY_LENGTH_BYTES)
    return ObjectLayout(reference=4, header=header, array_base=bases, pads_each_class=pads_each_class, is_assumed=True)


def likely_heap_limit(listings: Listings) -> int | None:
    """Return the limit of direct memory. Unless a flag sets it, it equals the heap's, which no dump records."""
    classes = (each for each in listings.classes.values() if each.raw_name in _VM_CLASSES)
    statics = (static for each in classes for static in each.statics)
    return next((static.value for static in statics if listings.name(static.name) == "directMemory"), None)


def shallow_sizes(contents: DumpContents, layout: ObjectLayout) -> Array:
    listings = contents.listings
    fixed, per_element = np.zeros(contents.kinds, np.int64), np.zeros(contents.kinds, np.int64)
    fixed[UNKNOWN_KIND], fixed[CLASS_KIND] = layout.header, _CLASS_BYTES[layout.reference]
    for code in PRIMITIVES:
        fixed[code], per_element[code] = layout.array_base[code], listings.width(code, layout.reference)
    for kind, java_class in contents.class_of_kind.items():
        if java_class.raw_name.startswith("["):
            fixed[kind], per_element[kind] = layout.array_base[REFERENCE], layout.reference
        else:
            fixed[kind] = _instance_bytes(java_class, listings, layout)
    alignment = _alignment(contents.id)
    sizes: Array = _rounded_up(fixed, alignment)[contents.kind]
    arrays = np.flatnonzero(contents.length)
    kinds = contents.kind[arrays]
    sizes[arrays] = _rounded_up(fixed[kinds] + per_element[kinds] * contents.length[arrays], alignment)
    return sizes


def _rounded_up(sizes: Array, alignment: int) -> Array:
    return np.asarray(sizes + -sizes % alignment)


def _instance_bytes(java_class: JavaClass, listings: Listings, layout: ObjectLayout) -> int:
    total = layout.header
    for ancestor in listings.lineage(java_class):
        share = sum(listings.width(field.type, layout.reference) for field in ancestor.fields)
        total += share + (-share % layout.reference if layout.pads_each_class else 0)
    return total


def _alignment(ids: Array) -> int:
    """Return the largest power of two that divides every address."""
    bits = int(np.bitwise_or.reduce(ids)) | _MOST_ALIGNMENT
    return max(bits & -bits, _LEAST_ALIGNMENT)
