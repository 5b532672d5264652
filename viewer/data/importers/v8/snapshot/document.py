"""Read the JSON of a heap snapshot a piece at a time, into a column for each field.

    {"snapshot":{"meta":{"node_fields":["type","name","id","self_size","edge_count"], ...},"node_count":2, ...},
    "nodes":[9,1,1,0,1
    ,3,2,3,96,0
    ],
    "edges":[5,3,5
    ],
    "locations":[5,82,0,172
    ],
    "strings":["<dummy>","","global","store"]}

A node's edges are the next `edge_count` of the list, and `to_node` is an offset into `nodes`. Node 0 is
the root. The fields go by the header: Node 16 to 22 have seven for a node, and 12 and 24 each another six.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import msgspec
import numpy as np

from viewer.data.arrays import Array
from viewer.data.errors import Unreadable
from viewer.data.kernels.json_integers import read_integers
from viewer.data.reading import limits
from viewer.data.reading.prefetch import prefetched

_CUT = "this heap snapshot is cut off, as when the process dies while writing it. Part of a graph tells nothing."
_BYTES_AT_ONCE = 512 << 10  # Their numbers then stay in the processor's cache until they are sorted into columns.
_LONGEST_HEADER = 64 << 10
_MOST_ITEMS = 2**31 - 2  # Nodes and edges are numbered in 32 bits.
_Kinds = dict[str, type[np.integer]]
#: The fields that are used, and what they are kept as.
_NODE_FIELDS: _Kinds = {
    "type": np.uint8,
    "name": np.int32,
    "id": np.int64,
    "self_size": np.int64,
    "edge_count": np.int32,
}
_OPTIONAL_FIELDS: _Kinds = {"detachedness": np.uint8}
_EDGE_FIELDS: _Kinds = {"type": np.uint8, "name_or_index": np.uint32, "to_node": np.int32}
_LOCATION_FIELDS = ("object_index", "script_id", "line", "column")
_START = re.compile(rb'"snapshot"\s*+:\s*+')
_LIST_START = re.compile(rb'"(nodes|edges|locations|strings)"\s*+:\s*+\[')
_LONGEST_LIST_START = 200
_STRING = rb'\s*+"(?>[^"\\]++|\\.)*+"\s*+'
_STRINGS_WITH_COMMAS = re.compile(rb"(?>%s,)*+" % _STRING)
_LAST_STRING = re.compile(rb"(%s|\s*+)\]" % _STRING)


class _Meta(msgspec.Struct):
    """The snapshot's account of its own layout: which numbers make up a node, an edge and a location."""

    node_fields: list[str]
    edge_fields: list[str]
    node_types: Annotated[list[Any], msgspec.Meta(min_length=1)]  # The first item lists the names of the types.
    edge_types: Annotated[list[Any], msgspec.Meta(min_length=1)]
    location_fields: list[str] = []


class _Header(msgspec.Struct):
    """The value of the key `snapshot`, which comes first and says how long the arrays will be."""

    meta: _Meta
    node_count: int
    edge_count: int


@dataclass
class Document:
    """Every index in it has been checked. `to_node`, and the `node` of a location, are the numbers of nodes."""

    node_types: list[str]
    edge_types: list[str]
    nodes: dict[str, Array]
    edges: dict[str, Array]
    strings: list[str]
    locations: dict[str, Array]

    def nodes_of_type(self, *names: str) -> Array:
        return is_of_type(self.nodes["type"], self.node_types, names)

    def edges_of_type(self, *names: str) -> Array:
        return is_of_type(self.edges["type"], self.edge_types, names)

    def nodes_named(self, pattern: str) -> Array:
        """Return the nodes whose whole name matches a regular expression. A string that reads the same is not one."""
        is_match, matches = np.zeros(len(self.strings), bool), re.compile(pattern).fullmatch
        is_match[[index for index in self._names_of_objects if matches(self.strings[index])]] = True
        return np.asarray(is_match[self.nodes["name"]] & ~self.nodes_of_type("string"))

    @cached_property
    def _names_of_objects(self) -> list[int]:
        names = self.nodes["name"][~self.nodes_of_type("string")]
        distinct = np.flatnonzero(np.bincount(names))  # `np.unique` would sort them all.
        return list(distinct.tolist())

    def edges_from(self, marked_nodes: Array) -> Array:
        return np.repeat(marked_nodes, self.nodes["edge_count"])

    def edges_into(self, marked_nodes: Array) -> Array:
        return np.asarray(marked_nodes[self.edges["to_node"]])


def is_of_type(types: Array, all_names: list[str], names: tuple[str, ...]) -> Array:
    """Return which of these indexes into `all_names` stand for one of the `names`."""
    is_wanted = np.zeros(len(types), bool)
    for name in set(names) & set(all_names):
        is_wanted |= types == all_names.index(name)
    return is_wanted


class _JsonScanner:
    """Reads the parts of the JSON in turn. `_text` is what has been fetched and not yet used."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = (
            piece[at : at + _BYTES_AT_ONCE] for piece in pieces for at in range(0, len(piece), _BYTES_AT_ONCE)
        )
        self._text = b""

    def _fetch(self) -> None:
        if len(self._text) > limits.LINE_BYTES:
            raise Unreadable(f"this heap snapshot is damaged: one item is longer than {limits.LINE_BYTES >> 20} MiB.")
        if (piece := next(self._pieces, None)) is None:
            raise Unreadable(_CUT)
        self._text += piece

    def skip_to(self, pattern: re.Pattern[bytes]) -> re.Match[bytes]:
        while not (match := pattern.search(self._text)):
            self._text = self._text[-_LONGEST_LIST_START:]
            self._fetch()
        self._text = self._text[match.end() :]
        return match

    def header(self) -> _Header:
        self.skip_to(_START)
        while len(self._text) < _LONGEST_HEADER and not _LIST_START.search(self._text):
            self._fetch()
        try:
            decoded, _ = json.JSONDecoder().raw_decode(self._text[:_LONGEST_HEADER].decode(errors="replace").lstrip())
            header = msgspec.convert(decoded, _Header)
            for types in (header.meta.node_types, header.meta.edge_types):
                msgspec.convert(types[0], list[str])
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            raise Unreadable(f"the header of this heap snapshot is damaged: {error}.") from error
        return header

    def rows(self, noun: str, width: int) -> Iterator[Array]:
        """Yield a list of numbers as tables of this width."""
        left_over, is_last = np.zeros(0, np.int64), False
        while not is_last:
            end = self._text.find(b"]")
            is_last = end >= 0
            end = end if is_last else max(self._text.rfind(b","), 0)
            text, self._text = self._text[:end], self._text[end + bool(end) :]
            numbers = _with_integers(left_over, text, noun)
            whole_rows = len(numbers) // width * width
            yield numbers[:whole_rows].reshape(-1, width)
            left_over = numbers[whole_rows:]
            if not is_last:
                self._fetch()
        if len(left_over):
            raise Unreadable(f"this heap snapshot is damaged: its last {noun} has {len(left_over)} of {width} fields.")

    def strings(self) -> list[str]:
        strings: list[str] = []
        while True:
            whole = _STRINGS_WITH_COMMAS.match(self._text)
            if whole and whole.end():
                strings += _decoded(self._text[: whole.end() - 1])
                self._text = self._text[whole.end() :]
            if last := _LAST_STRING.match(self._text):
                self._text = self._text[last.end() :]
                return strings + _decoded(last[1])
            if re.match(rb'%s[^\s,]|\s*+[^\s"]' % _STRING, self._text):
                raise Unreadable(f"this heap snapshot is damaged after the first {len(strings):,} of its strings.")
            self._fetch()


def _with_integers(first: Array, text: bytes, noun: str) -> Array:
    """Return the `first` numbers, followed by those of a text."""
    numbers = np.empty(len(first) + len(text) // 2 + 1, np.int64)
    numbers[: len(first)] = first
    count = read_integers(text + b",", numbers[len(first) :].data) if text and not text.isspace() else 0
    if count < 0:
        raise Unreadable(f"this heap snapshot is damaged: its list of {noun}s holds something other than numbers.")
    return numbers[: len(first) + count]


def _decoded(strings: bytes) -> list[str]:
    try:
        return list(json.loads(f"[{strings.decode(errors='replace')}]", strict=False))
    except ValueError as error:
        raise Unreadable("this heap snapshot is damaged: one of its strings has a bad escape.") from error


def read_document(pieces: Iterator[bytes]) -> Document:
    """Return what a snapshot holds, or raise `Unreadable`: a graph with a hole would give wrong owners."""
    reader = _JsonScanner(pieces)
    header = reader.header()
    if max(header.node_count, header.edge_count) > _MOST_ITEMS:
        raise Unreadable(f"this heap snapshot has more objects or edges than the limit of {_MOST_ITEMS:,}.")
    lists: dict[bytes, Any] = {}
    locations = _locations([], header)
    while len(lists) < 3:
        name = reader.skip_to(_LIST_START)[1]
        if name != b"locations":
            lists[name] = reader.strings() if name == b"strings" else _columns(reader, header, name.decode()[:-1])
        elif set(_LOCATION_FIELDS) <= set(header.meta.location_fields):
            with suppress(Unreadable):  # The graph is whole without them.
                locations = _locations(reader.rows("location", len(header.meta.location_fields)), header)
    document = Document(
        node_types=header.meta.node_types[0],
        edge_types=header.meta.edge_types[0],
        nodes=lists[b"nodes"],
        edges=lists[b"edges"],
        strings=lists[b"strings"],
        locations=locations,
    )
    _check(document)
    return document


def _columns(reader: _JsonScanner, header: _Header, noun: str) -> dict[str, Array]:
    """Read the list of each "node" or each "edge"."""
    wanted, fields, stated_count = (
        (_NODE_FIELDS, header.meta.node_fields, header.node_count)
        if noun == "node"
        else (_EDGE_FIELDS, header.meta.edge_fields, header.edge_count)
    )
    if missing := [field for field in wanted if field not in fields]:
        raise Unreadable(f"the {noun}s of this heap snapshot have no field `{missing[0]}`.")
    wanted = wanted | {field: kind for field, kind in _OPTIONAL_FIELDS.items() if field in fields}
    parts: dict[str, list[Array]] = {field: [] for field in wanted}
    count = 0
    for rows in prefetched(reader.rows(noun, len(fields))):
        for field, kind in wanted.items():
            values = rows[:, fields.index(field)].copy()
            if field == "to_node":
                values = _node_numbers(values, header, count)
            # V8 has written the index of a large array's element as a negative number, and nothing here needs it.
            if (
                field != "name_or_index"
                and not 0 <= values.min(initial=0) <= values.max(initial=0) <= np.iinfo(kind).max
            ):
                raise Unreadable(f"this heap snapshot is damaged: the `{field}` of some {noun} is out of range.")
            parts[field].append(values.astype(kind))
        count += len(rows)
    if count != stated_count:
        raise Unreadable(
            f"the counts of this heap snapshot do not add up: it states {stated_count:,} {noun}s and lists {count:,}."
        )
    return {field: np.concatenate(parts.pop(field)) for field in wanted}


def _locations(tables: Iterable[Array], header: _Header) -> dict[str, Array]:
    """Return the columns of the locations. One that points at no node is left out."""
    parts = [np.zeros((0, len(_LOCATION_FIELDS)), np.int32)]
    for table in tables:
        rows = table[:, [header.meta.location_fields.index(field) for field in _LOCATION_FIELDS]]
        node = rows[:, _LOCATION_FIELDS.index("object_index")]  # a view, so that the division changes `rows`
        node //= max(len(header.meta.node_fields), 1)  # The file has the offset of the node's first field.
        is_a_node = (node >= 0) & (node < header.node_count)
        parts.append(rows[is_a_node].astype(np.int32))
    return dict(zip(("node", *_LOCATION_FIELDS[1:]), np.concatenate(parts).T, strict=True))


def _node_numbers(offsets: Array, header: _Header, first_edge: int) -> Array:
    width = max(len(header.meta.node_fields), 1)
    numbers = offsets // width
    is_astray = (numbers * width != offsets) | (numbers < 0) | (numbers >= header.node_count)
    if is_astray.any():
        edge = first_edge + int(is_astray.argmax())
        raise Unreadable(
            f"this heap snapshot is damaged: edge {edge:,} points outside the graph, "
            f"to an offset at which none of its {header.node_count:,} nodes starts."
        )
    return numbers


def _check(document: Document) -> None:
    nodes, edges = document.nodes, document.edges
    if not nodes["self_size"].any():
        raise Unreadable("this heap snapshot has no objects.")
    if (owned := int(nodes["edge_count"].sum(dtype=np.int64))) != len(edges["type"]):
        raise Unreadable(
            f"the counts of this heap snapshot do not add up: its nodes have {owned:,} edges, "
            f"and it lists {len(edges['type']):,}."
        )
    if nodes["type"].max() >= len(document.node_types) or (edges["type"] >= len(document.edge_types)).any():
        raise Unreadable("this heap snapshot is damaged: a node or an edge has a type that its header does not list.")
    is_named = ~document.edges_of_type("element", "hidden")
    if max(nodes["name"].max(), edges["name_or_index"].max(initial=0, where=is_named)) >= len(document.strings):
        raise Unreadable(f"this heap snapshot is damaged: a name points outside its {len(document.strings):,} strings.")
    if nodes["self_size"].sum(dtype=float) >= 2**53:
        raise Unreadable("this heap snapshot is damaged: its objects are larger than any memory.")
