"""The fields of pprof's `Profile` message that are read, declared to the protobuf package at run time."""

from functools import cache
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError

from viewer.data.errors import Unreadable

#: Each field's number and type. A list stands for a repeated field. Text fields are indexes into `strings`.
_MESSAGES: dict[str, dict[str, tuple[int, str | list[str]]]] = {
    "Profile": {
        "sample_types": (1, ["ValueType"]),
        "samples": (2, ["Stack"]),
        "mappings": (3, ["Mapping"]),
        "locations": (4, ["Location"]),
        "functions": (5, ["Function"]),
        "strings": (6, ["bytes"]),
        "time": (9, "int64"),
        "duration": (10, "int64"),
        "period": (12, "int64"),
        "default_type": (14, "int64"),
    },
    "ValueType": {"type": (1, "int64"), "unit": (2, "int64")},
    "Stack": {"locations": (1, ["int64"])},
    "Mapping": {"file": (5, "int64"), "build_id": (6, "int64")},
    "Location": {"id": (1, "int64"), "address": (3, "uint64"), "lines": (4, ["Line"])},
    "Line": {"function": (1, "int64"), "line": (2, "int64")},
    "Function": {"id": (1, "int64"), "name": (2, "int64"), "file": (4, "int64"), "first_line": (5, "int64")},
    # Protobuf merges the repeats of a single message, so read in this way all samples arrive as two flat lists.
    "FlatProfile": {"samples": (2, "Sample")},
    "Sample": {"locations": (1, ["int64"]), "values": (2, ["int64"])},
}


@cache
def _pool() -> Any:
    field_type = descriptor_pb2.FieldDescriptorProto
    schema = descriptor_pb2.FileDescriptorProto(name="pprof.proto", syntax="proto3")
    for message_name, fields in _MESSAGES.items():
        message = schema.message_type.add(name=message_name)
        for name, (number, declared) in fields.items():
            label = field_type.LABEL_REPEATED if isinstance(declared, list) else field_type.LABEL_OPTIONAL
            field = message.field.add(name=name, number=number, label=label)
            if (kind := declared[0] if isinstance(declared, list) else declared) in _MESSAGES:
                field.type, field.type_name = field_type.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = field_type.Type.Value(f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(schema)
    return pool


def decode(message_name: str, data: bytes) -> Any:
    """Return a file's content as a `Profile` or as a `FlatProfile`."""
    try:
        return message_factory.GetMessageClass(_pool().FindMessageTypeByName(message_name)).FromString(data)
    except DecodeError as error:
        raise cut_off() from error


def cut_off() -> Unreadable:
    return Unreadable("this pprof profile is cut off or damaged, and its names come last. Save it again.")
