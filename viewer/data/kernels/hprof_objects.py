"""Read the objects of a JVM heap dump, from the rows that hprof_records.py has found and checked.

    id 4 class:id length:4 values       an instance
    id 4 count:4 class:id ids           an array of references
    id 4 count:4 type:1 values          an array of primitives

An id is an address. Its highest bit is dropped, which no address has.
"""

import cython
import numpy as np

from viewer.data.arrays import Array

if cython.compiled:
    Bytes = cython.typedef(cython.const[cython.uchar][::1])
    Buffer = cython.typedef(cython.uchar[::1])
    Ints = cython.typedef(cython.int[::1])
    Longs = cython.typedef(cython.longlong[::1])
else:
    Bytes = bytes
    Buffer = memoryview
    Ints = memoryview
    Longs = memoryview

#: How many bytes are returned of the start of each byte[] and char[].
HEAD_BYTES = 200

_HEAD_BYTES = cython.declare(cython.longlong, HEAD_BYTES)
INSTANCE = cython.declare(cython.int, 0x21)
OBJECT_ARRAY = cython.declare(cython.int, 0x22)
PRIMITIVE_ARRAY = cython.declare(cython.int, 0x23)
MORE_ELEMENTS = cython.declare(cython.int, 0x200)
CHAR = cython.declare(cython.int, 5)
BYTE = cython.declare(cython.int, 8)

LOW_BITS = cython.declare(cython.longlong, (1 << 31) - 1)
FIRST_FACTOR = cython.declare(cython.longlong, 16_777_619)
SECOND_FACTOR = cython.declare(cython.longlong, 663_608_943)


@cython.final
@cython.cclass
class IdIndex:
    """Finds the place of an id among millions: by its high bits, and then by bisection among those that share them."""

    ids: Longs  # sorted
    places: Ints
    first_of_bucket: Ints
    lowest: cython.longlong
    highest: cython.longlong
    shift: cython.int

    def __init__(self, ids: Array) -> None:
        """The first id must be 0, so that the place 0 stands for null and for every id that is absent."""
        order = np.argsort(ids, kind="stable").astype(np.int32)
        self.ids, self.places = ids[order].data, order.data
        self.lowest, self.highest = int(ids.min(initial=ids.max(), where=ids > 0)), int(ids.max())
        self.shift = int((self.highest - self.lowest) // len(ids)).bit_length()
        self.first_of_bucket = np.zeros(((self.highest - self.lowest) >> self.shift) + 2, np.int32).data
        at: cython.longlong = 0
        bucket: cython.longlong
        with cython.nogil:
            for bucket in range(len(self.first_of_bucket)):
                while at < len(self.ids) and (self.ids[at] - self.lowest) >> self.shift < bucket:
                    at += 1
                self.first_of_bucket[bucket] = at

    def places_of(self, ids: Array) -> Array:
        found = np.zeros(len(ids), np.int32)
        wanted: Longs = ids.data
        places: Ints = found.data
        at: cython.longlong
        with cython.nogil:
            for at in range(len(wanted)):
                places[at] = self.place_of(wanted[at])
        return found

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def place_of(self, wanted: cython.longlong) -> cython.int:
        if not self.lowest <= wanted <= self.highest:
            return 0
        bucket: cython.longlong = (wanted - self.lowest) >> self.shift
        low: cython.longlong = self.first_of_bucket[bucket]
        high: cython.longlong = self.first_of_bucket[bucket + 1]
        while low < high:
            middle: cython.longlong = (low + high) >> 1
            if self.ids[middle] < wanted:
                low = middle + 1
            else:
                high = middle
        return self.places[low] if self.ids[low] == wanted else 0


@cython.cclass
class _Reader:
    """The numbers in a block."""

    data: Bytes
    id_bytes: cython.longlong

    @cython.final
    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.boundscheck(False)
    @cython.exceptval(-1, check=False)
    def _word(self, at: cython.longlong) -> cython.longlong:
        if at < 0 or at + 4 > len(self.data):
            return 0
        high: cython.longlong = self.data[at] << 8 | self.data[at + 1]
        return high << 16 | self.data[at + 2] << 8 | self.data[at + 3]

    @cython.final
    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _id(self, at: cython.longlong) -> cython.longlong:
        if self.id_bytes == 4:
            return self._word(at)
        return (self._word(at) & LOW_BITS) << 32 | self._word(at + 4)


@cython.final
@cython.cclass
class HeaderReader(_Reader):
    """Reads what each object is."""

    def __init__(self, id_bytes: int) -> None:
        self.id_bytes = id_bytes

    def read(self, data: Bytes, tags: Ints, starts: Ints, classes: IdIndex) -> tuple[Array, Array, Array]:
        """Return each object's id; its place among the `classes`, or the type of its primitives; and its length."""
        columns = np.empty(len(tags), np.int64), np.empty(len(tags), np.int32), np.zeros(len(tags), np.int32)
        ids: Longs = columns[0].data
        kinds: Ints = columns[1].data
        lengths: Ints = columns[2].data
        self.data = data
        count: cython.longlong = 0
        row: cython.longlong
        with cython.nogil:
            for row in range(len(tags)):
                if not INSTANCE <= tags[row] <= PRIMITIVE_ARRAY:
                    continue
                ids[count] = self._id(starts[row])
                at: cython.longlong = starts[row] + self.id_bytes + 4
                if tags[row] != INSTANCE:
                    lengths[count] = min(self._word(at), LOW_BITS)
                    at += 4
                kinds[count] = self.data[at] if tags[row] == PRIMITIVE_ARRAY else classes.place_of(self._id(at))
                count += 1
        return columns[0][:count], columns[1][:count], columns[2][:count]


@cython.final
@cython.cclass
class BodyReader(_Reader):
    """Reads the references of each object as labelled edges, and hashes the arrays that may be the text of strings.

    The reference fields of kind `k` are those from `first_field[k]` up to `first_field[k + 1]`. An object also gets
    an edge to the `class_node` of its kind, unless that is 0. Label 0 is that of an element, and 1 that of a class.
    """

    node = cython.declare(cython.longlong, visibility="readonly")  # the last object so far
    nodes: IdIndex
    kinds: Ints  # by node
    edge_counts: Ints  # by node
    hashes: Longs  # for each byte[] and char[], in the order of the file
    first_field: Ints
    field_offset: Ints
    field_label: Ints
    class_node: Ints
    last_tag: cython.int
    hashed: cython.longlong  # how many arrays have a hash
    head_left: cython.longlong
    # What the block has given so far.
    targets: Ints
    labels: Ints
    edges: cython.longlong
    heads: Buffer
    head_bytes: cython.longlong

    def __init__(self, id_bytes: int, nodes: IdIndex, kinds: Ints, first_node: int) -> None:
        self.id_bytes, self.nodes, self.kinds = id_bytes, nodes, kinds
        self.node = first_node - 1
        self.last_tag = self.hashed = self.head_left = 0

    def describe_kinds(self, first_field: Ints, field_offset: Ints, field_label: Ints, class_node: Ints) -> None:
        self.first_field, self.field_offset, self.field_label = first_field, field_offset, field_label
        self.class_node = class_node

    def write_to(self, edge_counts: Ints, hashes: Longs) -> None:
        self.edge_counts, self.hashes = edge_counts, hashes

    def read(self, data: Bytes, tags: Ints, starts: Ints, stops: Ints) -> tuple[Array, Array, Array]:
        """Return the targets and the labels of a block's edges, and the heads of its hashed arrays in a row."""
        edges = np.empty((2, len(data) // self.id_bytes + 1), np.int32)  # An id in the block stands for each.
        heads = np.empty(len(data), np.uint8)
        self.data, self.targets, self.labels, self.heads = data, edges[0].data, edges[1].data, heads.data
        self.edges = self.head_bytes = 0
        row: cython.longlong
        with cython.nogil:
            for row in range(len(tags)):
                values: cython.longlong = starts[row]
                if INSTANCE <= tags[row] <= PRIMITIVE_ARRAY:
                    if self.node + 1 == len(self.kinds):  # The file has grown since the objects were counted.
                        break
                    self._start_object(tags[row])
                    values += self.id_bytes + 8 + (1 if tags[row] == PRIMITIVE_ARRAY else self.id_bytes)
                elif tags[row] != MORE_ELEMENTS:
                    continue
                self._read_values(values, stops[row])
        return edges[0, : self.edges], edges[1, : self.edges], heads[: self.head_bytes]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _start_object(self, tag: cython.int) -> cython.int:
        self.node += 1
        kind: cython.int = self.kinds[self.node]
        self.last_tag = tag
        if kind == BYTE or kind == CHAR:
            self.hashes[self.hashed] = FIRST_FACTOR << 31 | SECOND_FACTOR
            self.hashed, self.head_left = self.hashed + 1, _HEAD_BYTES
        return self._add_edge(self.class_node[kind], 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _read_values(self, at: cython.longlong, stop: cython.longlong) -> cython.int:
        kind: cython.int = self.kinds[self.node]
        field: cython.int
        if self.last_tag == INSTANCE:
            for field in range(self.first_field[kind], self.first_field[kind + 1]):
                if at + self.field_offset[field] + self.id_bytes > stop:
                    break
                self._add_edge(self.nodes.place_of(self._id(at + self.field_offset[field])), self.field_label[field])
        elif self.last_tag == OBJECT_ARRAY:
            while at < stop:
                self._add_edge(self.nodes.place_of(self._id(at)), 0)
                at += self.id_bytes
        elif kind == BYTE or kind == CHAR:
            self._hash(at, stop)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _add_edge(self, target: cython.int, label: cython.int) -> cython.int:
        if target:
            self.targets[self.edges], self.labels[self.edges] = target, label
            self.edges += 1
            self.edge_counts[self.node] += 1
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _hash(self, start: cython.longlong, stop: cython.longlong) -> cython.int:
        """Take more bytes into the last array's head, and into its hash, which is two of 31 bits side by side."""
        first: cython.longlong = self.hashes[self.hashed - 1] >> 31
        second: cython.longlong = self.hashes[self.hashed - 1] & LOW_BITS
        at: cython.longlong
        for at in range(start, stop):
            first = (first ^ self.data[at]) * FIRST_FACTOR & LOW_BITS
            second = ((second ^ second >> 15) + self.data[at]) * SECOND_FACTOR & LOW_BITS
        self.hashes[self.hashed - 1] = first << 31 | second
        for at in range(start, min(stop, start + self.head_left)):
            self.heads[self.head_bytes] = self.data[at]
            self.head_bytes += 1
            self.head_left -= 1
        return 0
