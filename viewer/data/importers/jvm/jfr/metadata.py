"""The types that a chunk declares, and the layouts by which the kernel decodes their values.

The metadata is a table of strings and then a tree of elements, whose names and attributes are indexes into the table:

    root > metadata > class(id=152, name=jdk.GCPhasePause) > field(name=gcId, class=7)
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.jvm.jfr.cursor import Cursor, Damaged
from viewer.data.kernels.jfr_records import OPERATIONS

STRING = "java.lang.String"

_DEEPEST = 32  # levels of elements, or of values inside values
_LONGEST_LAYOUT = 2000  # steps; the JDK's own types have at most some thirty
_VARINT, _BYTE, _SKIP, _STRING, _ARRAY = range(len(OPERATIONS))
_PRIMITIVES = {
    **dict.fromkeys(("short", "char", "int", "long"), (_VARINT, 0)),
    **dict.fromkeys(("boolean", "byte"), (_BYTE, 0)),
    "float": (_SKIP, 4),
    "double": (_SKIP, 8),
    STRING: (_STRING, 0),
}
_NO_COLUMN = -1
#: JDK 9 and 10 have the same events and types under other names.
_JDK_9_PREFIXES = {"com.oracle.jdk.": "jdk.", "com.oracle.jfr.types.": "jdk.types."}


class DecodingStep(NamedTuple):
    """One instruction for the kernel that decodes a record."""

    operation: int
    argument: int = 0
    column: int = _NO_COLUMN


#: The layout that gives a number, such as a pool's key or an array's count, and the offset of what follows it.
KEY_AND_OFFSET = np.array([DecodingStep(_VARINT, 0, 0), DecodingStep(_SKIP, 0, 1)], np.int64).ravel()


class JfrField(NamedTuple):
    """A field of a type, as the metadata declares it."""

    type: "Type"
    is_key: bool  # into the constant pool of its type
    is_array: bool


@dataclass(eq=False)
class Type:
    """A class that a chunk declares: an event, a constant or a primitive. Its id holds only in that chunk."""

    id: int
    name: str
    fields: dict[str, JfrField] = field(default_factory=dict, repr=False)

    @property
    def is_number(self) -> bool:
        return _PRIMITIVES.get(self.name, (None,))[0] in (_VARINT, _BYTE)


class _Element(NamedTuple):
    """A node of the metadata's tree, with its strings looked up."""

    name: str | None
    attributes: dict[str | None, str | None]
    children: list["_Element"]


@lru_cache(1)  # Most chunks repeat the metadata of the one before.
def read_types(metadata: bytes) -> dict[int, Type]:
    """Return the types by their ids, from a metadata record's strings and tree."""
    cursor = Cursor(metadata, 0)
    strings = [cursor.string() for _ in range(cursor.count())]
    sections = _read_element(cursor, strings, 0).children
    classes = [child for section in sections for child in section.children if child.name == "class"]
    try:
        types = {declared.attributes["id"]: _type_of(declared) for declared in classes}
        for declared in classes:
            for attributes in (child.attributes for child in declared.children if child.name == "field"):
                is_key, is_array = attributes.get("constantPool") == "true", attributes.get("dimension", "0") != "0"
                fields = types[declared.attributes["id"]].fields
                fields[attributes["name"] or ""] = JfrField(types[attributes["class"]], is_key, is_array)
    except (KeyError, ValueError) as error:
        raise Damaged from error
    return {declared.id: declared for declared in types.values()}


def _type_of(declared: _Element) -> Type:
    name = declared.attributes["name"] or ""
    for early, current in _JDK_9_PREFIXES.items():
        if name.startswith(early):
            name = current + name.removeprefix(early)
    return Type(int(declared.attributes["id"] or ""), name)


def _read_element(cursor: Cursor, strings: list[str | None], depth: int) -> _Element:
    def string() -> str | None:
        if not 0 <= (index := cursor.varint()) < len(strings):
            raise Damaged
        return strings[index]

    if depth > _DEEPEST:
        raise Damaged
    name, attributes = string(), {string(): string() for _ in range(cursor.count())}
    return _Element(name, attributes, [_read_element(cursor, strings, depth + 1) for _ in range(cursor.count())])


@lru_cache(1024)
def layout_of(of: Type, *, with_key: bool = False) -> Array:
    """Return the layout that passes over one value, or over one entry of a constant pool."""
    steps = [DecodingStep(_VARINT)] * with_key + _steps(JfrField(of, is_key=False, is_array=False), 0)
    return np.array(steps, np.int64).ravel()


@lru_cache(1024)
def layout_of_fields(of: Type, names: Sequence[str]) -> Array:
    """Return the layout that fills a cell for each of these fields, if the type has it.

    A cell gets a number's value, a constant's key, and the offset of anything else.
    """
    steps: list[DecodingStep] = []
    for name, declared in of.fields.items():
        own = _steps(declared, 0)
        if name in names and not declared.is_array and (declared.is_key or declared.type.is_number):
            own = [own[0]._replace(column=names.index(name))]
        elif name in names:
            own = [DecodingStep(_SKIP, 0, names.index(name)), *own]
        steps += own
        _check_length(steps)
    return np.array(steps, np.int64).ravel()


def _steps(declared: JfrField, depth: int) -> list[DecodingStep]:
    if depth > _DEEPEST:
        raise Damaged
    if declared.is_array:
        item = _steps(declared._replace(is_array=False), depth + 1)
        return [DecodingStep(_ARRAY, len(item)), *item]
    if declared.is_key:
        return [DecodingStep(_VARINT)]
    if declared.type.name in _PRIMITIVES:
        return [DecodingStep(*_PRIMITIVES[declared.type.name])]
    if not declared.type.fields:  # A value of no bytes would let an array be of any length.
        raise Damaged
    steps: list[DecodingStep] = []
    for inner in declared.type.fields.values():
        steps += _steps(inner, depth + 1)
        _check_length(steps)
    return steps


def _check_length(steps: list[DecodingStep]) -> None:
    if len(steps) > _LONGEST_LAYOUT:
        raise Damaged
