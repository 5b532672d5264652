"""Writes small flight recordings whose types, field order and encodings are not those of any JDK."""

import struct

START = 1_800_000_000  # seconds since 1970
TICKS = 1000  # a second
#: Each field is `name:type`. `@` makes it a key into the type's pool, and `[]` an array.
TYPES = {
    "long": "",
    "boolean": "",
    "double": "",
    "java.lang.String": "",
    "jdk.types.Symbol": "string:java.lang.String",
    "java.lang.Class": "weight:double name:@jdk.types.Symbol",
    "java.lang.Thread": "javaThreadId:long javaName:java.lang.String",
    "jdk.types.Method": "name:java.lang.String type:@java.lang.Class",
    "jdk.types.StackFrame": "lineNumber:long method:@jdk.types.Method",
    "jdk.types.StackTrace": "frames:jdk.types.StackFrame[] truncated:boolean",
    "jdk.ObjectAllocationSample": "weight:long extra:long[] objectClass:@java.lang.Class startTime:long "
    "eventThread:@java.lang.Thread stackTrace:@jdk.types.StackTrace",
    "jdk.JVMInformation": "startTime:long jvmStartTime:long "
    "jvmArguments:java.lang.String javaArguments:java.lang.String",
    "jdk.InitialEnvironmentVariable": "startTime:long key:java.lang.String value:java.lang.String",
}


def varint(value):
    value %= 1 << 64
    parts = []
    while value > 127 and len(parts) < 8:
        parts.append(value & 127 | 128)
        value >>= 7
    return bytes([*parts, value])


def numbers(*values):
    return b"".join(map(varint, values))


def string(text, encoding="utf-8"):
    if encoding == "utf-16":
        units = struct.unpack(f"<{len(text.encode('utf-16-le')) // 2}H", text.encode("utf-16-le"))
        return numbers(4, len(units), *units)
    return numbers(3 if encoding == "utf-8" else 5, len(text.encode(encoding))) + text.encode(encoding)


def type_id(name, types=TYPES):
    return 10 + list(types).index(name)


def record(type_number, fields):
    body = varint(type_number) + fields
    size = len(body) + 4
    return bytes([size & 127 | 128, size >> 7 & 127 | 128, size >> 14 & 127 | 128, size >> 21]) + body


def event(name, fields):
    return record(type_id(f"jdk.{name}"), fields)


def allocation(weight, *, of_class=1, second=1, thread=1, stack=1):
    return event("ObjectAllocationSample", numbers(weight, 2, -1, 7, of_class, second * TICKS, thread, stack))


def checkpoint(pools):
    """`pools` has the encoded value of each key, by type."""
    body = b"".join(
        numbers(type_id(name), len(entries)) + b"".join(varint(key) + value for key, value in entries.items())
        for name, entries in pools.items()
    )
    return record(1, numbers(0, 0, 0, 0, len(pools)) + body)


def metadata(types):
    strings = {}

    def element(name, attributes, children=()):
        words = [name, *(str(word) for pair in attributes.items() for word in pair)]
        first, *rest = (strings.setdefault(word, len(strings)) for word in words)
        return numbers(first, len(attributes), *rest, len(children)) + b"".join(children)

    def field(declared):
        name, _, of = declared.partition(":")
        attributes = {"name": name, "class": type_id(of.strip("@[]"), types)}
        attributes |= {"constantPool": "true"} if "@" in of else {}
        return element("field", attributes | ({"dimension": 1} if "[]" in of else {}))

    classes = [
        element("class", {"id": type_id(name, types), "name": name}, list(map(field, fields.split())))
        for name, fields in types.items()
    ]
    tree = element("root", {}, [element("metadata", {}, classes)])
    return record(0, numbers(0, 0, 1, len(strings)) + b"".join(map(string, strings)) + tree)


def class_named(symbol):
    return struct.pack(">d", 0.5) + varint(symbol)


POOLS = {
    "java.lang.String": {-5: string("[[J")},
    "jdk.types.Symbol": {1: string("app/Größe", "latin-1"), 2: numbers(2, -5), 3: string("app/名😀", "utf-16")},
    "java.lang.Class": {1: class_named(1), 2: class_named(2), -1 << 63: class_named(3)},
    "java.lang.Thread": {1: varint(1) + string("main"), 2: varint(2) + string("main")},
    "jdk.types.Method": {1: string("make") + varint(1), 2: string("run") + varint(-1 << 63)},
    "jdk.types.StackTrace": {1: numbers(2, 7, 1, 20, 2, 0), 2: numbers(1, 7, 1, 1)},
}


def chunk(*records, pools=POOLS, types=TYPES, start=START):
    """The pools come after the events that use them, as they do in a real recording."""
    events, constants, declared = b"".join(records), checkpoint(pools), metadata(types)
    at = 68 + len(events)
    sizes = at + len(constants) + len(declared), at, at + len(constants)
    header = struct.pack(">4sHH7qB3x", b"FLR\0", 2, 1, *sizes, start * 10**9, 10 * 10**9, 0, TICKS, 0)
    return header + events + constants + declared
