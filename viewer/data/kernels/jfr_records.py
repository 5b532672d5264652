"""Find the records in a chunk of a flight recording, and decode values by a layout that its metadata gives.

    size:varint type:varint fields      a record; its size includes itself

A varint has seven bits in each byte, lowest first, and a ninth byte gives all eight. No value starts at offset 0, where
the chunk's header is, so a method returns 0 for one that is damaged.
"""

import cython
import numpy as np

from viewer.data.arrays import Array

if cython.compiled:
    Bytes = cython.typedef(cython.const[cython.uchar][::1])
    Ints = cython.typedef(cython.int[::1])
    Longs = cython.typedef(cython.longlong[::1])
else:
    Bytes = bytes
    Ints = memoryview
    Longs = memoryview

#: A layout is a row of an operation, its argument and a column for each step. The column is where the step's result
#: goes, or -1. A `varint` and a `byte` give their value, and the others their offset. `skip` passes over so many bytes,
#: and `array` over a count and that many items, each of which is the next so many steps.
OPERATIONS = ("varint", "byte", "skip", "string", "array")
VARINT = cython.declare(cython.int, OPERATIONS.index("varint"))
BYTE = cython.declare(cython.int, OPERATIONS.index("byte"))
SKIP = cython.declare(cython.int, OPERATIONS.index("skip"))
STRING = cython.declare(cython.int, OPERATIONS.index("string"))
STEP = cython.declare(cython.int, 3)

# The first byte of a string. 0 is null and 1 is empty.
POOLED = cython.declare(cython.int, 2)
UTF_16 = cython.declare(cython.int, 4)
LATIN_1 = cython.declare(cython.int, 5)

NINTH_BYTE = cython.declare(cython.longlong, 1 << 56)
LARGEST_TYPE = cython.declare(cython.longlong, (1 << 31) - 1)
LOW_BITS = cython.declare(cython.longlong, (1 << 30) - 1)
SCATTER = cython.declare(cython.longlong, 663_608_943)  # 2**30 over the golden ratio


@cython.final
@cython.cclass
class Decoder:
    """A reader of one chunk's bytes, which decodes records into the cells of a table."""

    data: Bytes
    layout: Longs
    cells: Longs
    value: cython.longlong  # of the varint that was read last

    def __init__(self, data: Bytes) -> None:
        self.data = data

    def records(self, at: cython.longlong) -> tuple[Array, Array, Array, int]:
        """Return each record's type, where its fields start and where it ends; and where the valid records end."""
        end: cython.longlong = len(self.data)
        table = np.empty((3, max(end - at, 0) // 2), np.int32)  # No record is shorter than two bytes.
        types: Ints = table[0].data
        starts: Ints = table[1].data
        stops: Ints = table[2].data
        count: cython.longlong = 0
        with cython.nogil:
            while at < end:
                fields: cython.longlong = self._varint(at, end)
                if not (fields and 0 < self.value <= end - at):
                    break
                stop: cython.longlong = at + self.value
                fields = self._varint(fields, stop)
                if not (fields and 0 <= self.value <= LARGEST_TYPE):
                    break
                types[count], starts[count], stops[count] = self.value, fields, stop
                at, count = stop, count + 1
        return table[0, :count], table[1, :count], table[2, :count], at

    def fields(self, layout: Longs, width: cython.longlong, starts: Ints, stops: Ints) -> tuple[Array, int]:
        """Return a row of `width` cells for the value at each start, and how many of them pass their stops.

        A cell is -1 if the layout does not fill it, if its value is damaged, or if its start is 0.
        """
        rows = np.full(len(starts) * width, -1, np.int64)
        self.layout, self.cells = layout, rows.data
        damaged: cython.longlong = 0
        index: cython.longlong
        cell: cython.longlong
        with cython.nogil:
            for index in range(len(starts)):
                stop: cython.longlong = min(stops[index], len(self.data))
                if starts[index] > 0 and not self._steps(0, len(self.layout), starts[index], stop, index * width):
                    damaged += 1
                    for cell in range(index * width, (index + 1) * width):
                        self.cells[cell] = -1
        return rows.reshape(-1, width), damaged

    def items(self, layout: Longs, starts: Ints, counts: Longs, stop: cython.longlong) -> tuple[Array, int]:
        """Return the offsets of so many values in a row from each start, and where the last ends; 0 if it is damaged.

        The caller checks the counts against the room that there is. The layout must fill no cell.
        """
        item_offsets = np.zeros(int(np.sum(counts)), np.int32)
        offsets: Ints = item_offsets.data
        self.layout, stop = layout, min(stop, len(self.data))
        at: cython.longlong = 0
        written: cython.longlong = 0
        index: cython.longlong
        _: cython.longlong
        with cython.nogil:
            for index in range(len(starts)):
                at = starts[index]
                for _ in range(counts[index]):
                    offsets[written], written = at, written + 1
                    at = self._steps(0, len(self.layout), at, stop, 0) if at else 0
        return item_offsets, at

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _steps(
        self,
        step: cython.longlong,
        last: cython.longlong,
        at: cython.longlong,
        stop: cython.longlong,
        row: cython.longlong,
    ) -> cython.longlong:
        """Run the layout from `step` up to `last`, and return where its value ends."""
        while at and step < last:
            operation: cython.longlong = self.layout[step]
            argument: cython.longlong = self.layout[step + 1]
            column: cython.longlong = self.layout[step + 2]
            result: cython.longlong = at
            step += STEP
            if operation == VARINT:
                at = self._varint(at, stop)
                result = self.value
            elif operation == BYTE:
                if at >= stop:
                    return 0
                result, at = self.data[at], at + 1
            elif operation == SKIP:
                at = at + argument if argument <= stop - at else 0
            elif operation == STRING:
                at = self._string(at, stop)
            else:
                at = self._varint(at, stop)
                count: cython.longlong = self.value
                if not 0 <= count <= stop - at:
                    return 0
                while at and count:
                    at, count = self._steps(step, step + argument * STEP, at, stop, row), count - 1
                step += argument * STEP
            if column >= 0:
                self.cells[row + column] = result
        return at

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _string(self, at: cython.longlong, stop: cython.longlong) -> cython.longlong:
        if at >= stop or self.data[at] > LATIN_1:
            return 0
        encoding: cython.int = self.data[at]
        if encoding < POOLED:
            return at + 1
        at = self._varint(at + 1, stop)
        length: cython.longlong = self.value
        if encoding == POOLED:
            return at
        if not (at and 0 <= length <= stop - at):
            return 0
        if encoding != UTF_16:
            return at + length
        while at and length:
            at, length = self._varint(at, stop), length - 1
        return at

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _varint(self, at: cython.longlong, stop: cython.longlong) -> cython.longlong:
        value: cython.longlong = 0
        shift: cython.int = 0
        while at < stop:
            byte: cython.longlong = self.data[at]
            at += 1
            if shift == 56:
                self.value = value + (byte - 256 if byte > 127 else byte) * NINTH_BYTE
                return at
            value |= (byte & 127) << shift
            if byte < 128:
                self.value = value
                return at
            shift += 7
        return 0


def distinct_rows(cells: Longs, width: cython.longlong, key_width: cython.longlong) -> tuple[Array, Array]:
    """Number the rows by their first `key_width` cells. Return each row's number, and the first row of each number."""
    count: cython.longlong = len(cells) // width
    numbered, first_rows = np.empty(count, np.int32), np.empty(count, np.int32)
    numbers: Ints = numbered.data
    firsts: Ints = first_rows.data
    table: Ints = np.zeros(2 << int(count).bit_length(), np.int32).data  # numbers from 1, with linear probing
    mask: cython.longlong = len(table) - 1
    distinct: cython.int = 0
    row: cython.longlong
    column: cython.longlong
    with cython.nogil:
        for row in range(count):
            place: cython.longlong = 0
            for column in range(key_width):
                cell: cython.longlong = cells[row * width + column]
                place = ((place + (cell & LOW_BITS) + (cell >> 30 & LOW_BITS)) & LOW_BITS) * SCATTER
                place ^= place >> 30
            while table[place & mask]:
                other: cython.longlong = firsts[table[place & mask] - 1]
                equal: cython.longlong = 0
                while equal < key_width and cells[other * width + equal] == cells[row * width + equal]:
                    equal += 1
                if equal == key_width:
                    break
                place += 1
            if not table[place & mask]:
                firsts[distinct], distinct = row, distinct + 1
                table[place & mask] = distinct
            numbers[row] = table[place & mask] - 1
    return numbered, first_rows[:distinct].copy()
