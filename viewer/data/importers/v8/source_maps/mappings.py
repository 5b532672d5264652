"""Decode a source map, version 3: which place in which source each segment of the generated code comes from.

    {"version": 3, "sources": ["app.ts"], "names": ["state"], "mappings": "AAAA,IAAMA;AACF"}

In `mappings` a semicolon ends a line of generated code, and a comma a segment. A segment is one, four or five numbers
in base 64: its column, and then its source, line, column and name there. Each is the difference from that of the
segment before, except that the first starts anew on each line. An index map has `sections` with a map each instead.
"""

from dataclasses import dataclass
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Annotated

import msgspec
import numpy as np

from viewer.data.array_types import Codes, Columns, Counts, Offsets
from viewer.data.arrays import concatenated, sums_from_zero, with_first

_ALPHABET = (ascii_uppercase + ascii_lowercase + digits + "+/").encode()
_COMMA, _SEMICOLON, _INVALID = 64, 65, 66
_VALUE_OF_CHARACTER = bytes((_ALPHABET + b",;" + bytes([code])).index(code) for code in range(256))
_BITS, _GOES_ON = 5, 32  # of a digit; the lowest bit of a number is its sign
_MOST_DIGITS = 7
_COLUMN, _SOURCE, _SOURCE_LINE, _NAME = 0, 1, 2, 4  # the places of a segment's numbers

_Position = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


class _Offset(msgspec.Struct):
    """Where a section starts in the generated code, counted from 0."""

    line: _Position = 0
    column: _Position = 0


class _IndexMapSection(msgspec.Struct):
    """A map for one part of the generated code, as in a bundle of scripts that each had their own."""

    offset: _Offset
    map: "_Document"


class _Document(msgspec.Struct, rename="camel"):
    """The JSON of a source map. A plain one has `mappings`, and an index map has `sections`."""

    mappings: str = ""
    sources: list[str | None] = []
    source_root: str | None = None
    names: list[str] = []
    sections: list[_IndexMapSection] = []


@dataclass
class SourceMap:
    """The segments, as columns. Lines and columns count from 0."""

    sources: list[str]
    names: list[str]
    line: Counts
    column: Counts
    source: Codes  # -1 for code that comes from no source
    source_line: Counts
    name: Codes  # or -1


def decode_source_map(data: bytes) -> SourceMap:
    """Return the map in this JSON, or raise `ValueError`."""
    try:
        document = msgspec.json.decode(data.decode("utf-8-sig"), type=_Document)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError("it is no source map") from error
    sources, names, parts = list[str](), list[str](), list[Columns]()
    for section in document.sections or [_IndexMapSection(_Offset(), document)]:
        part = _segments(section.map.mappings)
        for key, own, earlier in (("source", section.map.sources, sources), ("name", section.map.names, names)):
            if part[key].max(initial=-1) >= len(own):
                raise ValueError(f"it refers to a {key} that it does not list")
            part[key] = np.where(part[key] < 0, -1, part[key] + len(earlier))
        part["column"] += np.where(part["line"] == 0, section.offset.column, 0)
        part["line"] += section.offset.line
        root = f"{section.map.source_root.rstrip('/')}/" if section.map.source_root else ""
        sources += [root + source if source else "" for source in section.map.sources]
        names += section.map.names
        parts.append(part)
    return SourceMap(sources=sources, names=names, **concatenated(parts))


def _segments(mappings: str) -> Columns:
    characters = np.frombuffer(f"{mappings},".encode().translate(_VALUE_OF_CHARACTER), np.uint8)
    if (characters == _INVALID).any():
        raise ValueError("its mappings are damaged")
    separators = np.flatnonzero(characters >= _COMMA)
    numbers, last_digits = _numbers(characters)
    # Each separator ends a segment, which is empty on a line without any.
    stops = np.searchsorted(last_digits, separators)
    starts, line = with_first(0, stops)[:-1], sums_from_zero(characters[separators] == _SEMICOLON)[:-1]
    is_filled = starts < stops
    starts, lengths, line = starts[is_filled], (stops - starts)[is_filled], line[is_filled]

    def running_sum(place: int) -> Counts:
        has_it = lengths > place
        sums = np.full(len(starts), -1)
        sums[has_it] = np.cumsum(numbers[starts[has_it] + place])
        return sums

    column = running_sum(_COLUMN)
    first_of_line = np.searchsorted(line, line)
    return {
        "line": line,
        "column": column - with_first(0, column)[first_of_line],
        "source": running_sum(_SOURCE),
        "source_line": running_sum(_SOURCE_LINE),
        "name": running_sum(_NAME),
    }


def _numbers(characters: Codes) -> tuple[Counts, Offsets]:
    """Return the numbers, and where the last digit of each stands. That is the highest."""
    last_digits = np.flatnonzero(characters < _GOES_ON)
    values = characters[last_digits].astype(np.int64)
    longer = np.arange(len(values))
    for back in range(1, _MOST_DIGITS):
        earlier = characters[last_digits[longer] - back]  # Before the first stands the last, which is a comma.
        is_digit = (earlier >= _GOES_ON) & (earlier < _COMMA)
        longer = longer[is_digit]
        values[longer] = values[longer] << _BITS | earlier[is_digit] - _GOES_ON
    return np.where(values & 1, -(values >> 1), values >> 1), last_digits
