"""The records of a dump that are no objects: names, classes, frames, stacks and roots."""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from viewer.data.importers.jvm.hprof.records import RecordBlock
from viewer.data.importers.jvm.names import decode_symbol, type_name
from viewer.data.kernels.hprof_records import MORE_ELEMENTS, RECORD, ROOT_LAYOUTS, VALUE_BYTES

#: The codes of the types of values.
REFERENCE, CHAR, BYTE = 2, 5, 8
PRIMITIVES = {4: "boolean", CHAR: "char", 6: "float", 7: "double", BYTE: "byte", 9: "short", 10: "int", 11: "long"}

_NAME, _LOADED_CLASS, _FRAME, _STACK = (RECORD + tag for tag in (1, 2, 4, 5))
_JNI_LOCAL, _JAVA_LOCAL, _SYSTEM_CLASS, _THREAD, _CLASS = 2, 3, 5, 8, 0x20
OBJECT_TAGS = (0x21, 0x22, 0x23)
_ID_BITS = (1 << 63) - 1  # as the kernel reads ids
_DEEPEST_LINEAGE = 100  # classes; a longer one is damaged, and may be a cycle


class ClassField(NamedTuple):
    """A field of a class. Only a static one has its value here."""

    name: int
    type: int
    value: int = 0


@dataclass(eq=False)
class JavaClass:
    """A class, of which one record gives the name and another all the rest."""

    id: int
    raw_name: str = "(unknown class)"  # as the JVM spells it: `[Ljava.lang.Object;`
    is_dumped: bool = False  # It has that other record.
    superclass: int = 0
    loader: int = 0
    signers: int = 0
    protection_domain: int = 0
    statics: list[ClassField] = field(default_factory=list)
    fields: list[ClassField] = field(default_factory=list)

    @property
    def name(self) -> str:
        return type_name(self.raw_name)


class DumpFrame(NamedTuple):
    """A call on a stack. Its names are ids."""

    method: int
    file: int
    class_serial: int
    line: int  # not positive if it has none


class ThreadRoot(NamedTuple):
    """A thread's object, and the serial number of its stack."""

    id: int
    stack: int


class StackRoot(NamedTuple):
    """An object that a variable on a stack refers to."""

    id: int
    thread: int  # its serial number
    depth: int  # of the frame; past the stack's end if it is in none


class _Cursor:
    """Reads the numbers of one record in turn. Past its end they are 0."""

    def __init__(self, body: bytes, id_bytes: int) -> None:
        self.body, self.at, self.id_bytes = body, 0, id_bytes

    def number(self, width: int) -> int:
        self.at += width
        return int.from_bytes(self.body[self.at - width : self.at], "big")

    def id(self) -> int:
        return self.number(self.id_bytes) & _ID_BITS

    def skip(self, *, ids: int = 0, further: int = 0) -> None:
        self.at += ids * self.id_bytes + further


class Listings:
    """All such records of one dump."""

    def __init__(self, id_bytes: int) -> None:
        self.id_bytes = id_bytes
        self.classes: dict[int, JavaClass] = {}  # by id
        self.class_of_serial: dict[int, JavaClass] = {}
        self.frames: dict[int, DumpFrame] = {}  # by id
        self.stacks: dict[int, list[int]] = {}  # the ids of the frames, by serial number
        self.threads: dict[int, ThreadRoot] = {}  # by serial number
        self.locals: list[StackRoot] = []
        self.system_classes: list[int] = []
        self.other_roots: list[int] = []
        self._names: dict[int, bytes] = {}  # They include the program's string constants, so only ids may find them.
        self._readers: dict[int, Callable[[_Cursor], None]] = {
            **dict.fromkeys(ROOT_LAYOUTS, lambda cursor: self.other_roots.append(cursor.id())),
            _SYSTEM_CLASS: lambda cursor: self.system_classes.append(cursor.id()),
            _JNI_LOCAL: self._read_local,
            _JAVA_LOCAL: self._read_local,
            _THREAD: self._read_thread,
            _NAME: self._read_name,
            _LOADED_CLASS: self._read_loaded_class,
            _FRAME: self._read_frame,
            _STACK: self._read_stack,
            _CLASS: self._read_class,
        }

    def add(self, block: RecordBlock) -> None:
        rows = np.flatnonzero(~np.isin(block.tags, (*OBJECT_TAGS, MORE_ELEMENTS)))
        tags, starts, stops = (column[rows].tolist() for column in (block.tags, block.starts, block.stops))
        for tag, start, stop in zip(tags, starts, stops, strict=True):
            if reader := self._readers.get(tag):
                reader(_Cursor(block.data[start:stop], self.id_bytes))

    def name(self, name_id: int) -> str:
        return decode_symbol(self._names.get(name_id, b""))

    def width(self, value_type: int, reference_bytes: int) -> int:
        """Return the bytes that a value takes."""
        if value_type == REFERENCE:
            return reference_bytes
        return VALUE_BYTES[value_type] if value_type in PRIMITIVES else 0

    def lineage(self, java_class: JavaClass) -> Iterator[JavaClass]:
        """Yield a class and then its superclasses, which is the order of an instance's values."""
        for _ in range(_DEEPEST_LINEAGE):
            yield java_class
            if not java_class.superclass or java_class.superclass not in self.classes:
                return
            java_class = self.classes[java_class.superclass]

    def _class(self, class_id: int) -> JavaClass:
        return self.classes.setdefault(class_id, JavaClass(class_id))

    def _read_name(self, cursor: _Cursor) -> None:
        self._names[cursor.id()] = cursor.body[self.id_bytes :]

    def _read_loaded_class(self, cursor: _Cursor) -> None:
        serial = cursor.number(4)
        java_class = self.class_of_serial[serial] = self._class(cursor.id())
        cursor.skip(further=4)
        java_class.raw_name = self.name(cursor.id()).replace("/", ".") or java_class.raw_name

    def _read_frame(self, cursor: _Cursor) -> None:
        frame_id, method, _signature, file = (cursor.id() for _ in range(4))
        class_serial = cursor.number(4)
        [line] = struct.unpack(">i", cursor.number(4).to_bytes(4, "big"))
        self.frames[frame_id] = DumpFrame(method=method, file=file, class_serial=class_serial, line=line)

    def _read_stack(self, cursor: _Cursor) -> None:
        serial = cursor.number(4)
        cursor.skip(further=8)  # its thread, and a count that the record's length makes needless
        self.stacks[serial] = [cursor.id() for _ in range((len(cursor.body) - cursor.at) // self.id_bytes)]

    def _read_local(self, cursor: _Cursor) -> None:
        self.locals.append(StackRoot(id=cursor.id(), thread=cursor.number(4), depth=cursor.number(4)))

    def _read_thread(self, cursor: _Cursor) -> None:
        thread_id, serial = cursor.id(), cursor.number(4)
        self.threads[serial] = ThreadRoot(id=thread_id, stack=cursor.number(4))

    def _read_class(self, cursor: _Cursor) -> None:
        """The kernel has checked the counts against the record's length."""
        java_class = self._class(cursor.id())
        cursor.skip(further=4)
        java_class.is_dumped = True
        java_class.superclass, java_class.loader = cursor.id(), cursor.id()
        java_class.signers, java_class.protection_domain = cursor.id(), cursor.id()
        cursor.skip(ids=2, further=6)
        java_class.statics = [self._static(cursor) for _ in range(cursor.number(2))]
        java_class.fields = [ClassField(name=cursor.id(), type=cursor.number(1)) for _ in range(cursor.number(2))]

    def _static(self, cursor: _Cursor) -> ClassField:
        name, value_type = cursor.id(), cursor.number(1)
        value = cursor.id() if value_type == REFERENCE else cursor.number(VALUE_BYTES[value_type])
        return ClassField(name=name, type=value_type, value=value)
