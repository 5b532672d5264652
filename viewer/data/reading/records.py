"""The records, in JSON or CSV, in which a log collector keeps the lines of a log.

    {"log":"gc 1 @0.012s 2%: ...\\n","stream":"stderr","time":"2027-01-01T09:40:00.024999991Z"}
    "2027-01-01 09:40:00.024","shop-a","gc 1 @0.012s 2%: ..."

Collectors differ only in what they call the message, its time and its writer, and in how deep they nest those.
"""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from viewer.data.reading import text

Report = Callable[[str, int | None], None]
#: The values of one record, each under the last word of its name in lower case. An outer one hides an inner one.
Fields = dict[str, str]

MESSAGES = ("log", "message", "textpayload", "line", "msg", "raw", "body", "content", "logentry", "logmessage", "text")
TIMES = ("timestamp", "time", "realtimetimestamp", "tsns", "ts", "timegenerated", "datetime", "date")
#: Fields that together tell one process from another, from the widest to the narrowest.
WRITERS = (
    *("host", "hostname", "nodename", "instance", "instanceid", "namespace", "namespacename"),
    *("logstream", "logstreamname", "app", "service", "servicename", "pod", "podname"),
    *("container", "containername", "containerid", "syslogidentifier", "pid"),
)
DEEPEST = 6  # levels of nesting
DAMAGED = "A record of this collected log is cut off or damaged; its line is missing."
DECODER = json.JSONDecoder(strict=False, parse_int=str, parse_float=str)


class Record(NamedTuple):
    """One message of a collected log."""

    line: int  # where it starts in the file
    text: bytes  # one line or several, without the last line end
    time: str = ""  # as the collector wrote it
    writer: str = ""  # the pod, container or process


def key_of(name: str) -> str:
    """Return `podname` for `pod_name`, `kubernetes.pod.name`, `resource.labels.pod_name` and `Pod Name`."""
    words = name.lower().split(".")
    last_words = words[-2:] if words[-1] in ("name", "id") else words[-1:]
    return "".join(filter(str.isalnum, "".join(last_words)))


class Keys(dict[str, str]):
    """The key of each field's name. All records of a log have the same few."""

    def __missing__(self, name: str) -> str:
        return self.setdefault(name, key_of(name))


def fields_of(value: dict[str, Any], keys: Keys, parent: str = "", depth: int = 0) -> Fields:
    inner: Fields = {}
    outer: Fields = {}
    for name, item in value.items():
        if isinstance(item, dict) and depth < DEEPEST:
            inner = fields_of(item, keys, f"{name}.", depth + 1) | inner
        elif name == "MESSAGE" and isinstance(item, list):  # journald lists the bytes of a line with colour codes.
            outer["message"] = text.decode(bytes(int(byte) % 256 for byte in item if str(byte).isdecimal()))
        elif isinstance(item, str):
            outer[keys[parent + name]] = item
        elif isinstance(item, list) and len(item) == 1 and isinstance(item[0], str):  # Elastic's `fields`
            outer[keys[parent + name]] = item[0]
    return inner | outer


def record_of(line: int, fields: Fields, keys: Keys, line_start: re.Pattern[bytes] | None) -> Record | None:
    """Return the record of these fields, or None if they have no message."""
    named = [key for key in MESSAGES if key in fields]
    # An export may also give a file's name or a line's number under such a key, but those have no blank.
    key = next((key for key in named if " " in fields[key]), None)
    if key is None and line_start:
        key = next((key for key, value in fields.items() if line_start.search(_encoded(value))), None)
    if (key := key or next(iter(named), None)) is None:
        return None
    message = fields[key]
    if message.startswith('{"') and (wrapped := json_object(message)):  # One collector has shipped another's records.
        outer = {name: value for name, value in fields.items() if name not in (key, *MESSAGES)}
        if record := record_of(line, outer | fields_of(wrapped, keys), keys, None):
            return record
    return Record(
        line=line,
        text=text.plain_lines(_encoded(message)).removesuffix(b"\n"),
        time=next((fields[key] for key in TIMES if key in fields), ""),
        writer="/".join(dict.fromkeys(fields[key] for key in WRITERS if fields.get(key))),
    )


def _encoded(value: str) -> bytes:
    return value.encode(errors="replace").replace(b"\0", b"")


def json_object(source: str) -> dict[str, Any] | None:
    try:
        value = DECODER.raw_decode(source)[0]
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
