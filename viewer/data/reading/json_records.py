"""Read the records of a log collector from JSON: one on each line, or all in one document."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from viewer.data.reading import text
from viewer.data.reading.records import (
    DAMAGED,
    DECODER,
    DEEPEST,
    MESSAGES,
    Fields,
    Keys,
    Record,
    Report,
    fields_of,
    json_object,
    record_of,
)

_LISTS_OF_RECORDS = ("events", "logEvents", "hits", "data", "result", "results", "entries", "logs", "streams")
_DOCUMENT = re.compile(
    rb'\s*(?:\[\s*\[?\s*\{|\{\s*"(?:%b|took|status|_shards)"\s*:|\{[ \t]*\n)' % "|".join(_LISTS_OF_RECORDS).encode()
)
_BETWEEN_VALUES = re.compile(r"[\s,\]]*+(?:\[\s*+(?=\{\s*+\"(?!field\")|\[))?")
_MOST_FAULTS = 100  # in one JSON document; each costs a pass over it
_SPLIT_AT = 16 << 10  # Docker cuts a longer line into records of this many bytes.


def _json_line(number: int, line: bytes, keys: Keys, line_start: re.Pattern[bytes] | None) -> Record | None:
    """Return the record on a line. A prefix before it, such as kubectl's, goes before each line of its message."""
    start = line.find(b'{"')
    if start < 0 or not line.rstrip(b" \t,").endswith(b"}") or (line_start and line_start.search(line, 0, start)):
        return None
    value = json_object(text.decode(line[start:]))
    record = record_of(number, fields_of(value, keys), keys, line_start) if value else None
    if record and line[:start].strip():
        return record._replace(text=b"\n".join(line[:start] + part for part in record.text.split(b"\n")))
    return record


def are_json_lines(glance: bytes, line_start: re.Pattern[bytes] | None) -> bool:
    """Return whether the log is inside JSON lines. A program may also log in JSON beside its runtime's bare lines."""
    if b'{"' not in glance:
        return False
    keys, has_records, has_bare_log = Keys(), False, False
    for line in glance.split(b"\n"):
        record = _json_line(0, line, keys, line_start)
        if record and (line_start is None or line_start.search(record.text)):
            return True
        has_records |= record is not None
        has_bare_log |= bool(line_start and not record and line_start.search(line))
    return has_records and not has_bare_log


def json_line_records(lines: Iterator[bytes], line_start: re.Pattern[bytes] | None, report: Report) -> Iterator[Record]:
    keys, parts = Keys(), list[bytes]()
    for number, line in enumerate(lines, 1):
        record = _json_line(number, line, keys, line_start)
        if record is None and line.startswith(b'{"') and not json_object(text.decode(line)):
            report(DAMAGED, number)
        elif record is None:
            yield Record(number, line)
        elif len(record.text) == _SPLIT_AT and b'\\n","stream"' not in line:
            parts.append(record.text)
        else:
            yield record._replace(text=b"".join([*parts, record.text])) if parts else record
            parts = []


def is_document_of_records(glance: bytes) -> bool:
    """Return whether a JSON document is a list of records, and no profile that is JSON itself."""
    if not _DOCUMENT.match(glance):
        return False
    first = next(document_records(text.decode(glance), None, lambda *_: None, most_faults=DEEPEST), None)
    is_profile = re.search(rb'"(?:meta|libs|callFrame|cost_centres|event_headers)"\s*:\s*[\[{]', glance)
    is_json_lines = glance.startswith(b'{"') and _json_line(0, glance.partition(b"\n")[0], Keys(), None)
    return bool(first and not is_profile and not is_json_lines)


def document_records(
    document: str, line_start: re.Pattern[bytes] | None, report: Report, most_faults: int = _MOST_FAULTS
) -> Iterator[Record]:
    """Yield the records of JSON values that follow each other or stand in an array. Damage costs only its record."""
    keys, line, faults = Keys(), 1, 0
    at = end = 0  # of the latest value
    while faults < most_faults and (between := _BETWEEN_VALUES.match(document, end)):
        line += document.count("\n", at, between.end())
        at = between.end()
        if at == len(document):
            return
        try:
            value, end = DECODER.raw_decode(document, at)
        except (ValueError, RecursionError):
            report(DAMAGED, line)
            faults += 1
            if (end := document.find("{", at + 1)) < 0:
                return
            continue
        yield from filter(None, (record_of(line, fields, keys, line_start) for fields in _listed(value, keys)))


def _listed(value: Any, keys: Keys, depth: int = 0) -> Iterator[Fields]:
    """Yield the fields of each record in a JSON value, which may be the whole answer of a search."""
    if depth > DEEPEST:
        return
    if isinstance(value, list):
        if value and all(isinstance(cell, dict) and cell.keys() == {"field", "value"} for cell in value):
            yield fields_of({str(cell["field"]): cell["value"] for cell in value}, keys)  # CloudWatch Logs Insights
        else:
            yield from chain.from_iterable(_listed(item, keys, depth + 1) for item in value)
    elif isinstance(value, dict):
        fields = fields_of(value, keys)
        lists = [value[name] for name in _LISTS_OF_RECORDS if isinstance(value.get(name), list | dict)]
        if isinstance(value.get("values"), list):  # Loki lists [time, line] under the labels of each stream.
            pairs = (pair for pair in value["values"] if isinstance(pair, list) and len(pair) > 1)
            yield from (fields | {"timestamp": str(pair[0]), "log": str(pair[1])} for pair in pairs)
        elif lists and fields.keys().isdisjoint(MESSAGES):
            yield from chain.from_iterable(_listed(inner, keys, depth + 1) for inner in lists)
        else:
            yield fields
