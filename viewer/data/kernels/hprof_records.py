"""Find the records of a JVM heap dump, a block of the file at a time.

    tag:1 time:4 length:4 body      a record; the body of a heap segment is sub-records
    tag:1 body                      a sub-record, whose length follows from its tag and its counts

Numbers are big-endian. An array may be larger than any block, so its elements come in as many rows as it takes.
"""

import cython
import numpy as np

from viewer.data.arrays import Array

if cython.compiled:
    Bytes = cython.typedef(cython.const[cython.uchar][::1])
    Ints = cython.typedef(cython.int[::1])
else:
    Bytes = bytes
    Ints = memoryview

#: A row's tag is that of its sub-record, or this plus that of its record.
RECORD = 0x100
#: The tag of a row that has more elements of the last array.
MORE_ELEMENTS = 0x200
#: Bytes by the code of a value's type. A reference, 2, is as wide as an id, and the other zeros are no types.
VALUE_BYTES = (0, 0, 0, 0, 1, 2, 4, 8, 1, 2, 4, 8)
#: The ids and the further bytes of each kind of root.
ROOT_LAYOUTS = {1: (2, 0), 2: (1, 8), 3: (1, 8), 4: (1, 4), 5: (1, 0), 6: (1, 4), 7: (1, 0), 8: (1, 8), 0xFF: (1, 0)}

_RECORD = cython.declare(cython.int, RECORD)
_MORE_ELEMENTS = cython.declare(cython.int, MORE_ELEMENTS)
LAST_LISTING = cython.declare(cython.int, 0x05)  # The records up to this tag are names, classes, frames and stacks.
HEAP = cython.declare(cython.int, 0x0C)
SEGMENT = cython.declare(cython.int, 0x1C)
END = cython.declare(cython.int, 0x2C)
CLASS = cython.declare(cython.int, 0x20)
INSTANCE = cython.declare(cython.int, 0x21)
OBJECT_ARRAY = cython.declare(cython.int, 0x22)
PRIMITIVE_ARRAY = cython.declare(cython.int, 0x23)
REFERENCE = cython.declare(cython.int, 2)

RECORD_HEADER = cython.declare(cython.int, 9)
SHORTEST_ROW = cython.declare(cython.int, 5)
LONGEST_ROW = cython.declare(cython.longlong, 16 << 20)  # of what must be read in one piece
ENDLESS = cython.declare(cython.longlong, 1 << 60)
# What stands for a sub-record's length if it has none.
INCOMPLETE = cython.declare(cython.longlong, 0)
INVALID = cython.declare(cython.longlong, -2)


@cython.final
@cython.cclass
class Framer:
    """Splits the blocks of one dump, in order, into rows: a tag, and where its body starts and stops."""

    is_damaged = cython.declare(cython.bint, visibility="readonly")  # Some bytes made no sense, and were passed over.
    awaits_end = cython.declare(cython.bint, visibility="readonly")  # The segments so far have no end record.
    segment_left = cython.declare(cython.longlong, visibility="readonly")
    body_left = cython.declare(cython.longlong, visibility="readonly")  # of an array, or of what is passed over
    is_in_array: cython.bint
    id_bytes: cython.longlong
    value_bytes: Ints  # by type, or 0
    root_bytes: Ints  # by tag, or 0
    data: Bytes
    tags: Ints
    starts: Ints
    stops: Ints
    rows: cython.longlong

    def __init__(self, id_bytes: int) -> None:
        self.id_bytes = id_bytes
        self.is_damaged = self.awaits_end = self.is_in_array = False
        self.segment_left = self.body_left = 0
        value_bytes, root_bytes = np.zeros((2, 256), np.int32)
        value_bytes[: len(VALUE_BYTES)] = VALUE_BYTES
        value_bytes[REFERENCE] = id_bytes
        for tag, (ids, further) in ROOT_LAYOUTS.items():
            root_bytes[tag] = ids * id_bytes + further
        self.value_bytes, self.root_bytes = value_bytes.data, root_bytes.data

    def frame(self, data: Bytes) -> tuple[Array, int]:
        """Return the tags, starts and stops as a table, and how many bytes they used. The rest must come again."""
        table = np.empty((3, len(data) // SHORTEST_ROW + 2), np.int32)
        self.data, self.rows = data, 0
        self.tags, self.starts, self.stops = table[0].data, table[1].data, table[2].data
        at: cython.longlong = 0
        used: cython.longlong = 1
        with cython.nogil:
            while used and at < len(self.data):
                if self.body_left:
                    used = self._body(at)
                elif self.segment_left:
                    used = self._sub_record(at)
                else:
                    used = self._record(at)
                at += used
        return table[:, : self.rows], at

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _body(self, at: cython.longlong) -> cython.longlong:
        """Take what the block has of a long body. Like the next two, return the bytes used, or 0 to wait for more."""
        used: cython.longlong = min(self.body_left, len(self.data) - at)
        if self.is_in_array:
            if used < self.body_left:
                used -= used % self.id_bytes  # No reference is split.
            if used:
                self._add(_MORE_ELEMENTS, at, at + used)
        self.body_left -= used
        return used

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _record(self, at: cython.longlong) -> cython.longlong:
        body: cython.longlong = at + RECORD_HEADER
        if body > len(self.data):
            return 0
        tag: cython.int = self.data[at]
        length: cython.longlong = self._number(body - 4, 4)
        if tag == HEAP or tag == SEGMENT:
            if not length:
                if body == len(self.data):
                    return 0
                # JDK 8 fills the length in afterwards, so it stays 0 in a dump that was cut off.
                length = 0 if self.data[body] == SEGMENT or self.data[body] == END else ENDLESS
            self.segment_left, self.awaits_end = length, tag == SEGMENT
        elif 0 < tag <= LAST_LISTING and length <= LONGEST_ROW:
            if body + length > len(self.data):
                return 0
            self._add(_RECORD + tag, body, body + length)
            return RECORD_HEADER + length
        else:
            self.awaits_end = self.awaits_end and tag != END
            self.body_left, self.is_in_array = length, False
        return RECORD_HEADER

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _sub_record(self, at: cython.longlong) -> cython.longlong:
        tag: cython.int = self.data[at]
        length: cython.longlong = self._length(tag, at + 1)
        if length == INCOMPLETE:
            return 0
        is_array: cython.bint = OBJECT_ARRAY <= tag <= PRIMITIVE_ARRAY
        if length == INVALID or length >= self.segment_left or (length > LONGEST_ROW and not is_array):
            self.is_damaged = True  # With no length to go by, the rest of the segment is lost.
            self.body_left, self.segment_left, self.is_in_array = self.segment_left - 1, 0, False
            return 1
        present: cython.longlong = length
        if at + 1 + length > len(self.data):
            if not is_array:
                return 0
            present = self.id_bytes + 8 + (self.id_bytes if tag == OBJECT_ARRAY else 1)
            self.body_left, self.is_in_array = length - present, True
        self._add(tag, at + 1, at + 1 + present)
        self.segment_left -= 1 + length
        return 1 + present

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _length(self, tag: cython.int, body: cython.longlong) -> cython.longlong:
        """Return the length of a sub-record's body, `INVALID`, or `INCOMPLETE` if the block ends before it is known."""
        if tag == CLASS:
            return self._class_length(body)
        if not INSTANCE <= tag <= PRIMITIVE_ARRAY:
            return self.root_bytes[tag] if self.root_bytes[tag] else INVALID
        header: cython.longlong = self.id_bytes + 8 + (1 if tag == PRIMITIVE_ARRAY else self.id_bytes)
        if body + header > len(self.data):
            return INCOMPLETE
        if tag == INSTANCE:
            return header + self._number(body + header - 4, 4)
        count: cython.longlong = self._number(body + self.id_bytes + 4, 4)
        if tag == OBJECT_ARRAY:
            return header + count * self.id_bytes
        element: cython.int = self.data[body + header - 1]
        return (
            header + count * self.value_bytes[element] if element > REFERENCE and self.value_bytes[element] else INVALID
        )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _class_length(self, body: cython.longlong) -> cython.longlong:
        at: cython.longlong = body + 7 * self.id_bytes + 8
        if at + 4 > len(self.data):
            return INCOMPLETE
        if self._number(at, 2):  # HotSpot writes no constants.
            return INVALID
        statics: cython.longlong = self._number(at + 2, 2)
        at += 4
        while statics:
            at += self.id_bytes
            if at >= len(self.data):
                return INCOMPLETE
            if not self.value_bytes[self.data[at]]:
                return INVALID
            at += 1 + self.value_bytes[self.data[at]]
            statics -= 1
        if at + 2 > len(self.data):
            return INCOMPLETE
        return at + 2 + self._number(at, 2) * (self.id_bytes + 1) - body

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _add(self, tag: cython.int, start: cython.longlong, stop: cython.longlong) -> cython.int:
        self.tags[self.rows], self.starts[self.rows], self.stops[self.rows] = tag, start, stop
        self.rows += 1
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _number(self, at: cython.longlong, width: cython.longlong) -> cython.longlong:
        value: cython.longlong = 0
        place: cython.longlong
        for place in range(at, at + width):
            value = value << 8 | self.data[place]
        return value
