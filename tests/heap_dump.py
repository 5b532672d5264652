"""Write small JVM heap dumps. `shop()` made tests/samples/jvm/hprof/tiny.hprof."""

import struct

from viewer.data.arrays import Interner

REFERENCE, CHAR, BYTE, INT, LONG = 2, 5, 8, 10, 11
WIDTHS = {CHAR: 2, BYTE: 1, INT: 4, LONG: 8}
NOON = 1_798_804_800  # 2027-01-01T12:00:00Z


class HeapDump:
    """The layout is that of JDK 17's defaults, unless the width of a reference or the bases of arrays are given."""

    def __init__(self, *, id_bytes=8, date=NOON, reference=4, base=16, long_base=16, alignment=8):
        self.id_bytes, self.date, self.alignment = id_bytes, date, alignment
        self.names, self.fields, self.serials = Interner(), {0: []}, {}
        self.records, self.heap, self.last_id = [], [], 0x10000
        self.object = self.new_class("java/lang/Object", superclass=0)
        self.string = self.new_class("java/lang/String", value=REFERENCE, coder=BYTE)
        self.thread_class = self.new_class(
            "java/lang/Thread", name=REFERENCE, threadLocals=REFERENCE, parkBlocker=REFERENCE
        )
        self.object_array = self.new_class("[Ljava/lang/Object;")
        self.reference = self.new_class("java/lang/ref/Reference", referent=REFERENCE)
        if reference:
            bases = dict.fromkeys(("BOOLEAN", "BYTE", "CHAR", "SHORT", "INT", "FLOAT"), base)
            bases |= {"LONG": long_base, "DOUBLE": long_base, "OBJECT": base if reference == 4 else long_base}
            constants = {f"ARRAY_{name}_BASE_OFFSET": offset for name, offset in bases.items()}
            self.new_class("jdk/internal/misc/Unsafe", constants=constants | {"ARRAY_OBJECT_INDEX_SCALE": reference})

    def new_class(self, class_name, *, superclass=None, loader=0, statics=None, constants=None, **fields):
        class_id, superclass = self._new_id(), self.object if superclass is None else superclass
        self.fields[class_id] = [*fields.items(), *self.fields[superclass]]
        self.serials[class_id] = serial = len(self.serials) + 1
        self._record(2, u4(serial) + self._ids(class_id) + u4(0) + self._name(class_name))
        values = [self._typed(name, REFERENCE) + self._ids(value) for name, value in (statics or {}).items()]
        values += [self._typed(name, INT) + u4(value) for name, value in (constants or {}).items()]
        body = self._ids(class_id) + u4(0) + self._ids(superclass, loader, 0, 0, 0, 0) + u4(0) + bytes(2)
        for listed in (values, [self._typed(*field) for field in fields.items()]):
            body += struct.pack(">H", len(listed)) + b"".join(listed)
        self.heap.append(b"\x20" + body)
        return class_id

    def new(self, class_id, **values):
        fields = self.fields[class_id]
        body = b"".join(values.get(name, 0).to_bytes(WIDTHS.get(kind, self.id_bytes)) for name, kind in fields)
        return self._object(0x21, self._ids(class_id) + u4(len(body)) + body)

    def array(self, *elements):
        return self._object(0x22, u4(len(elements)) + self._ids(self.object_array, *elements))

    def primitives(self, data, kind=BYTE):
        return self._object(0x23, u4(len(data) // WIDTHS[kind]) + bytes([kind]) + data)

    def text(self, text):
        is_wide = not text.isascii()
        value = self.primitives(text.encode("utf-16-le" if is_wide else "ascii"))
        return self.new(self.string, value=value, coder=is_wide)

    def thread(self, name, *frames, **fields):
        """Each frame is a class, a method, a line and any locals."""
        thread = self.new(self.thread_class, name=self.text(name), **fields)
        serial, frame_ids = len(self.heap), [self._new_id() for _ in frames]
        for depth, (class_id, method, line, *held) in enumerate(frames):
            names = b"".join(map(self._name, (method, "()V", "Source.java")))
            self._record(4, self._ids(frame_ids[depth]) + names + struct.pack(">Ii", self.serials[class_id], line))
            self.heap += [b"\x03" + self._ids(local) + u4(serial) + u4(depth) for local in held]
        self._record(5, u4(serial) + u4(serial) + u4(len(frames)) + self._ids(*frame_ids))
        self.heap.append(b"\x08" + self._ids(thread) + u4(serial) + u4(serial))

    def content(self):
        header = b"JAVA PROFILE 1.0.2\0" + struct.pack(">IQ", self.id_bytes, round(self.date * 1000))
        names = [record(1, self._ids(number + 1) + name.encode()) for name, number in self.names.items()]
        segments = [record(0x1C, b"".join(self.heap[at : at + 20])) for at in range(0, len(self.heap), 20)]
        return b"".join([header, *names, *self.records, *segments, record(0x2C, b"")])

    def _object(self, tag, rest):
        self.heap.append(bytes([tag]) + self._ids(object_id := self._new_id()) + u4(0) + rest)
        return object_id

    def _new_id(self):
        self.last_id += self.alignment
        return self.last_id

    def _ids(self, *ids):
        return b"".join(each.to_bytes(self.id_bytes) for each in ids)

    def _name(self, name):
        return self._ids(self.names[name] + 1)

    def _typed(self, name, kind):
        return self._name(name) + bytes([kind])

    def _record(self, tag, body):
        self.records.append(record(tag, body))


def u4(number):
    return struct.pack(">I", number)


def record(tag, body):
    return bytes([tag]) + u4(0) + u4(len(body)) + body


def shop(sessions=3, *, ran_out_of_memory=False, session_bytes=100, **options):
    """A static map of sessions, a soft cache, and a thread with a local."""
    dump = HeapDump(**options)
    node = dump.new_class("java/util/HashMap$Node", key=REFERENCE, value=REFERENCE)
    session = dump.new_class("shop/Session", data=REFERENCE, number=LONG)
    values = [dump.new(session, data=dump.primitives(bytes(session_bytes))) for _ in range(sessions)]
    nodes = [dump.new(node, key=dump.text(f"secret-{at}"), value=value) for at, value in enumerate(values)]
    table = dump.new(dump.new_class("java/util/HashMap", table=REFERENCE), table=dump.array(*nodes, 0, 0))
    soft = dump.new_class("java/lang/ref/SoftReference", superclass=dump.reference)
    cache = dump.new(soft, referent=dump.new(dump.new_class("shop/Picture")))
    registry = dump.new_class("shop/Registry", statics={"SESSIONS": table, "CACHE": cache})
    frames = [(registry, "serve", 12, dump.new(dump.new_class("shop/Request")))]
    if ran_out_of_memory:
        frames.insert(0, (dump.new_class("java/lang/OutOfMemoryError"), "<init>", -1))
    dump.thread("wörker-ł", *frames)
    return dump.content()
