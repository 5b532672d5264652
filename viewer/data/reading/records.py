"""Take the lines of a log out of the JSON or CSV records in which a log collector keeps them.

    {"log":"gc 1 @0.012s 2%: ...\\n","stream":"stderr","time":"2027-01-01T09:40:00.024999991Z"}
    "2027-01-01 09:40:00.024","shop-a","gc 1 @0.012s 2%: ..."

Collectors differ only in what they call the message, its time and its writer, and in how deep they nest those.
"""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from viewer.data.reading import text

Report = Callable[[str, int | None], None]
#: The values of one record, each under the last word of its name in lower case. An outer one hides an inner one.
Fields = dict[str, str]

_MESSAGES = ("log", "message", "textpayload", "line", "msg", "raw", "body", "content", "logentry", "logmessage", "text")
_TIMES = ("timestamp", "time", "realtimetimestamp", "tsns", "ts", "timegenerated", "datetime", "date")
#: Fields that together tell one process from another, from the widest to the narrowest.
_WRITERS = (
    *("host", "hostname", "nodename", "instance", "instanceid", "namespace", "namespacename"),
    *("logstream", "logstreamname", "app", "service", "servicename", "pod", "podname"),
    *("container", "containername", "containerid", "syslogidentifier", "pid"),
)
_LISTS_OF_RECORDS = ("events", "logEvents", "hits", "data", "result", "results", "entries", "logs", "streams")
_DOCUMENT = re.compile(
    rb'\s*(?:\[\s*\[?\s*\{|\{\s*"(?:%b|took|status|_shards)"\s*:|\{[ \t]*\n)' % "|".join(_LISTS_OF_RECORDS).encode()
)
_BETWEEN_VALUES = re.compile(r"[\s,\]]*+(?:\[\s*+(?=\{\s*+\"(?!field\")|\[))?")
_DELIMITERS = ",;\t"
_GLANCE_BYTES = 256 << 10
_GLANCE_LINES = 200
_TITLE_ROWS = 5  # may stand above the header of a table
_DEEPEST = 6  # levels of nesting
_MOST_FAULTS = 100  # in one JSON document; each costs a pass over it
_SPLIT_AT = 16 << 10  # Docker cuts a longer line into records of this many bytes.
_DAMAGED = "A record of this collected log is cut off or damaged; its line is missing."
_DECODER = json.JSONDecoder(strict=False, parse_int=str, parse_float=str)


class Record(NamedTuple):
    """One message of a collected log."""

    line: int  # where it starts in the file
    text: bytes  # one line or several, without the last line end
    time: str = ""  # as the collector wrote it
    writer: str = ""  # the pod, container or process


def records_in(
    first: bytes, later: Iterable[bytes], line_start: re.Pattern[bytes] | None, report: Report
) -> Iterator[Record] | None:
    """Return the records of a text, or None if its first piece shows that it is not made of any."""
    glance, pieces = first[:_GLANCE_BYTES], chain([first], later)
    lines = glance.split(b"\n", _GLANCE_LINES)[:_GLANCE_LINES]
    if _DOCUMENT.match(glance) and _starts_with_record(glance):
        return _document_records(text.decode(b"".join(pieces)), line_start, report)
    if _are_json_lines(glance, line_start):
        return _json_line_records(_lines(pieces), line_start, report)
    if table := _table_layout(lines):
        return _csv_records(_lines(pieces), table, report)
    return None


def _lines(pieces: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for piece in pieces:
        *lines, rest = (rest + piece).split(b"\n")
        yield from lines
    if rest:
        yield rest


# What a record holds


def _key(name: str) -> str:
    """Return `podname` for `pod_name`, `kubernetes.pod.name`, `resource.labels.pod_name` and `Pod Name`."""
    words = name.lower().split(".")
    last_words = words[-2:] if words[-1] in ("name", "id") else words[-1:]
    return "".join(filter(str.isalnum, "".join(last_words)))


class _Keys(dict[str, str]):
    """The key of each field's name. All records of a log have the same few."""

    def __missing__(self, name: str) -> str:
        return self.setdefault(name, _key(name))


def _fields(value: dict[str, Any], keys: _Keys, parent: str = "", depth: int = 0) -> Fields:
    inner: Fields = {}
    outer: Fields = {}
    for name, item in value.items():
        if isinstance(item, dict) and depth < _DEEPEST:
            inner = _fields(item, keys, f"{name}.", depth + 1) | inner
        elif name == "MESSAGE" and isinstance(item, list):  # journald lists the bytes of a line with colour codes.
            outer["message"] = text.decode(bytes(int(byte) % 256 for byte in item if str(byte).isdecimal()))
        elif isinstance(item, str):
            outer[keys[parent + name]] = item
        elif isinstance(item, list) and len(item) == 1 and isinstance(item[0], str):  # Elastic's `fields`
            outer[keys[parent + name]] = item[0]
    return inner | outer


def _record(line: int, fields: Fields, keys: _Keys, line_start: re.Pattern[bytes] | None) -> Record | None:
    """Return the record of these fields, or None if they have no message."""
    named = [key for key in _MESSAGES if key in fields]
    # An export may also give a file's name or a line's number under such a key, but those have no blank.
    key = next((key for key in named if " " in fields[key]), None)
    if key is None and line_start:
        key = next((key for key, value in fields.items() if line_start.search(_encoded(value))), None)
    if (key := key or next(iter(named), None)) is None:
        return None
    message = fields[key]
    if message.startswith('{"') and (wrapped := _json_object(message)):  # One collector has shipped another's records.
        outer = {name: value for name, value in fields.items() if name not in (key, *_MESSAGES)}
        if record := _record(line, outer | _fields(wrapped, keys), keys, None):
            return record
    return Record(
        line=line,
        text=text.plain_lines(_encoded(message)).removesuffix(b"\n"),
        time=next((fields[key] for key in _TIMES if key in fields), ""),
        writer="/".join(dict.fromkeys(fields[key] for key in _WRITERS if fields.get(key))),
    )


def _encoded(value: str) -> bytes:
    return value.encode(errors="replace").replace(b"\0", b"")


# JSON


def _json_object(source: str) -> dict[str, Any] | None:
    try:
        value = _DECODER.raw_decode(source)[0]
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _json_line(number: int, line: bytes, keys: _Keys, line_start: re.Pattern[bytes] | None) -> Record | None:
    """Return the record on a line. A prefix before it, such as kubectl's, goes before each line of its message."""
    start = line.find(b'{"')
    if start < 0 or not line.rstrip(b" \t,").endswith(b"}") or (line_start and line_start.search(line, 0, start)):
        return None
    value = _json_object(text.decode(line[start:]))
    record = _record(number, _fields(value, keys), keys, line_start) if value else None
    if record and line[:start].strip():
        return record._replace(text=b"\n".join(line[:start] + part for part in record.text.split(b"\n")))
    return record


def _are_json_lines(glance: bytes, line_start: re.Pattern[bytes] | None) -> bool:
    """Return whether the log is inside JSON lines. A program may also log in JSON beside its runtime's bare lines."""
    if b'{"' not in glance:
        return False
    keys, has_records, has_bare_log = _Keys(), False, False
    for line in glance.split(b"\n"):
        record = _json_line(0, line, keys, line_start)
        if record and (line_start is None or line_start.search(record.text)):
            return True
        has_records |= record is not None
        has_bare_log |= bool(line_start and not record and line_start.search(line))
    return has_records and not has_bare_log


def _json_line_records(
    lines: Iterator[bytes], line_start: re.Pattern[bytes] | None, report: Report
) -> Iterator[Record]:
    keys, parts = _Keys(), list[bytes]()
    for number, line in enumerate(lines, 1):
        record = _json_line(number, line, keys, line_start)
        if record is None and line.startswith(b'{"') and not _json_object(text.decode(line)):
            report(_DAMAGED, number)
        elif record is None:
            yield Record(number, line)
        elif len(record.text) == _SPLIT_AT and b'\\n","stream"' not in line:
            parts.append(record.text)
        else:
            yield record._replace(text=b"".join([*parts, record.text])) if parts else record
            parts = []


def _starts_with_record(glance: bytes) -> bool:
    """Return whether a JSON document is a list of records, and no profile that is JSON itself."""
    first = next(_document_records(text.decode(glance), None, lambda *_: None, most_faults=_DEEPEST), None)
    is_profile = re.search(rb'"(?:meta|libs|callFrame|cost_centres|event_headers)"\s*:\s*[\[{]', glance)
    is_json_lines = glance.startswith(b'{"') and _json_line(0, glance.partition(b"\n")[0], _Keys(), None)
    return bool(first and not is_profile and not is_json_lines)


def _document_records(
    document: str, line_start: re.Pattern[bytes] | None, report: Report, most_faults: int = _MOST_FAULTS
) -> Iterator[Record]:
    """Yield the records of JSON values that follow each other or stand in an array. Damage costs only its record."""
    keys, at, line, faults = _Keys(), 0, 1, 0
    end = 0
    while faults < most_faults and (between := _BETWEEN_VALUES.match(document, end)):
        line += document.count("\n", at, between.end())
        at = between.end()
        if at == len(document):
            return
        try:
            value, end = _DECODER.raw_decode(document, at)
        except (ValueError, RecursionError):
            report(_DAMAGED, line)
            faults += 1
            if (end := document.find("{", at + 1)) < 0:
                return
            continue
        yield from filter(None, (_record(line, fields, keys, line_start) for fields in _listed(value, keys)))


def _listed(value: Any, keys: _Keys, depth: int = 0) -> Iterator[Fields]:
    """Yield the fields of each record in a JSON value, which may be the whole answer of a search."""
    if depth > _DEEPEST:
        return
    if isinstance(value, list):
        if value and all(isinstance(cell, dict) and cell.keys() == {"field", "value"} for cell in value):
            yield _fields({str(cell["field"]): cell["value"] for cell in value}, keys)  # CloudWatch Logs Insights
        else:
            yield from chain.from_iterable(_listed(item, keys, depth + 1) for item in value)
    elif isinstance(value, dict):
        fields = _fields(value, keys)
        lists = [value[name] for name in _LISTS_OF_RECORDS if isinstance(value.get(name), list | dict)]
        if isinstance(value.get("values"), list):  # Loki lists [time, line] under the labels of each stream.
            pairs = (pair for pair in value["values"] if isinstance(pair, list) and len(pair) > 1)
            yield from (fields | {"timestamp": str(pair[0]), "log": str(pair[1])} for pair in pairs)
        elif lists and fields.keys().isdisjoint(_MESSAGES):
            yield from chain.from_iterable(_listed(inner, keys, depth + 1) for inner in lists)
        else:
            yield fields


# CSV


class _Table(NamedTuple):
    """The layout of a CSV export."""

    delimiter: str
    keys: list[str]  # of each column
    rows_before: int  # titles and the header


def _table_layout(lines: list[bytes]) -> _Table | None:
    """Return the layout of a table whose header names a message, or else of one whose rows all hold a quoted text."""
    decoded = [line.decode(errors="replace") for line in lines]
    for delimiter in _DELIMITERS:
        try:
            for number, line in enumerate(decoded[:_TITLE_ROWS], 1):
                names = next(csv.reader([line], delimiter=delimiter), [])
                keys = list(map(_key, names))
                is_header = not set(keys).isdisjoint(_MESSAGES) and not set(keys).isdisjoint(_TIMES + _WRITERS)
                if is_header and not any(re.search(r"[\d{]\d|[{:]", name) for name in names):
                    return _Table(delimiter, keys, rows_before=number)
            if table := _unnamed_layout(decoded, delimiter):
                return table
        except csv.Error:
            continue
    return None


def _unnamed_layout(lines: list[str], delimiter: str) -> _Table | None:
    quoted_text = re.compile(rf'(?:^|{delimiter})"[^"]* [^"]*"(?:$|{delimiter})')
    if lines[0].lstrip().startswith("{") or not any(map(quoted_text.search, lines[1:])):
        return None
    rows = [row for row in csv.reader(lines[:-1], delimiter=delimiter, strict=False) if row]
    if len({len(row) for row in rows}) != 1:
        return None
    if len(rows[0]) == 1 and not all(line.startswith('"') for line in lines[1:-1]):
        return None
    blanks = [sum(cell.count(" ") for cell in column) for column in zip(*rows, strict=True)]
    keys = list(map(_key, rows[0]))
    keys[blanks.index(max(blanks))] = _MESSAGES[0]
    return _Table(delimiter, keys, rows_before=0)


def _csv_records(lines: Iterator[bytes], table: _Table, report: Report) -> Iterator[Record]:
    keys, rest = _Keys(), islice(lines, table.rows_before, None)
    reader = csv.reader((text.decode(line) + "\n" for line in rest), delimiter=table.delimiter, strict=True)
    while True:
        line = table.rows_before + reader.line_num + 1
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error:
            report(_DAMAGED, line)
            continue
        if record := _record(line, dict(zip(table.keys, row, strict=False)), keys, None):
            yield record
        elif any(row):
            report(_DAMAGED, line)
