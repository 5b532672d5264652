"""Import the JSON report of -pj. It is often not valid JSON and may nest very deeply, so no JSON parser reads it.

"cost_centres": [{"id": 7, "label": "main", "module": "Main", "src_loc": "Main.hs:9:1-40", "is_caf": false}],
"profile": {"id": 1, "entries": 0, "alloc": 688, "ticks": 0, "children": [{"id": 7, "entries": 1, ...}]}

A node's `id` is its cost centre's, and not the stack number of a .hp, so the two cannot be linked by it. Costs are self
costs, and include the runtime's own work. Quotes go unescaped before 9.4.8, 9.6.3 and 9.8.1, and so do the backslashes
of paths and arguments up to 8.10.1. With -hr, plain text stands before and after the JSON.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from viewer.data.arrays import Array
from viewer.data.errors import Unreadable
from viewer.data.importers.ghc.command import note_command
from viewer.data.importers.ghc.evidence import GhcEvidence, GhcFile
from viewer.data.importers.ghc.profile import keep_profile, note_retainers
from viewer.data.importers.ghc.runtime import GHC
from viewer.data.model.formats import Format
from viewer.data.model.profile import Profile
from viewer.data.model.tree import Tree, parents_from_depths
from viewer.data.reading.numbers import integers_after
from viewer.data.reading.source import Source
from viewer.data.reading.text import decode

_PART_BYTES = 1 << 20
_PROFILE = re.compile(rb'"profile"\s*:\s*\{')
_CENTRES = re.compile(r'"cost_centres"\s*:\s*')
# The runtime's key order is fixed, so a string with a stray quote still ends at the next key.
_CENTRE = re.compile(
    r'\{"id": (\d{1,9}), "label": "(.{0,2000}?)", "module": "(.{0,500}?)", "src_loc": "(.{0,2000}?)", "is_caf"'
)
_ESCAPED_ONLY = re.compile(r'(?:[^\\]|\\[\\"])*')
_KEYS = {"id": b"id", "entries": b"entries", "bytes": b"alloc", "ticks": b"ticks"}  # no two end alike
_TOTALS = {"total_ticks": "profile_ticks", "total_alloc": "profile_bytes", "tick_interval": "tick_seconds"}
_LINE_START = re.compile(rb'"(?:program|rts_arguments|total_ticks|total_alloc|cost_centres)":')


def read(source: Source, recording: GhcFile) -> None:
    recording.evidence = GhcEvidence("prof")
    data = source.whole()
    if not (opening := _PROFILE.search(data)):
        raise Unreadable("this JSON report is cut off before its tree.")
    before_tree, body = data[: opening.start()], data[opening.end() - 1 :]
    del data, opening  # It may be hundreds of megabytes.
    parent, values, end = _nodes(body)
    outside_tree = before_tree + body[end or len(body) :]
    last_node_has_children = b'"children"' in body[body.rfind(b"{") :]
    del body
    note_retainers(recording, outside_tree)
    text = decode(outside_tree)
    has_all_keys = np.all([column >= 0 for column in values.values()], axis=0)
    if end is None:
        recording.problem("The file ends inside the tree; later nodes are missing.", "the end")
        # The last number may have lost digits, unless a later key shows its node to be whole.
        last_is_whole = has_all_keys[-1] and last_node_has_children
        kept = slice(None if last_is_whole else -1)
        parent, has_all_keys, values = parent[kept], has_all_keys[kept], {k: v[kept] for k, v in values.items()}
    if not len(parent):
        raise Unreadable("this JSON report is cut off before its tree.")
    centres = _cost_centres(recording, text)
    ids, index = np.unique(values.pop("id"), return_inverse=True)
    if damaged := int((~has_all_keys | ~np.isin(ids, list(centres))[index]).sum()):
        recording.problem("A node lacks a cost or a known cost centre; what it lacks is missing.", count=damaged)
    procedures = [centres[n] if n in centres else recording.procedure(f"(cost centre {n})") for n in ids.tolist()]
    costs: dict[str, Array] = {name: np.maximum(column, 0) for name, column in values.items()}
    totals = _header(recording, text)
    costs["seconds"] = costs["ticks"] * totals.get("tick_seconds", np.nan)
    keep_profile(recording, Tree(parent, np.array(procedures)[index]), Profile(costs), totals)


def _nodes(body: bytes) -> tuple[Array, dict[str, Array], int | None]:
    """Return each node's parent, its value for each key (-1 if missing), and the offset at which the tree ends.

    The tree has no strings but its keys, so each `{` opens a node and each colon precedes a value.
    """
    text = np.frombuffer(body, np.uint8)
    braces = np.concatenate([at + _braces_in(part) for at, part in _parts(text)])
    opens = text[braces] == ord("{")
    depth = np.cumsum(np.where(opens, 1, -1))
    end = None
    if len(closed := np.flatnonzero(depth == 0)):
        braces, opens, depth = braces[: closed[0]], opens[: closed[0]], depth[: closed[0]]
        end = body.index(b"}", int(braces[-1]) + 1) + 1
    parent, node_after_brace = parents_from_depths(depth[opens]), _node_after_each_brace(opens, depth)
    values = {name: np.full(len(parent), -1) for name in _KEYS}
    for offset, part in _parts(text[:end]):
        colons = offset + np.flatnonzero(part == ord(":"))
        closing_quotes = colons - 1 - (text[colons - 1] == ord(" "))
        last_two_letters = text[closing_quotes - 2].astype(np.uint16) << 8 | text[closing_quotes - 1]
        for name, key in _KEYS.items():
            at = colons[last_two_letters == int.from_bytes(key[-2:])]
            brace_before = np.searchsorted(braces, at) - 1
            nodes = node_after_brace[brace_before]
            values[name][nodes] = integers_after(body, at + 1)
    return parent, values, end


def _parts(text: Array) -> Iterator[tuple[int, Array]]:
    """Yield the text in parts, with their offsets, since a search takes many times the memory of what it searches."""
    return ((offset, text[offset : offset + _PART_BYTES]) for offset in range(0, len(text), _PART_BYTES))


def _braces_in(text: Array) -> Array:
    return np.flatnonzero((text == ord("{")) | (text == ord("}")))


def _node_after_each_brace(opens: Array, depth: Array) -> Array:
    """Return the node whose keys follow each brace: the one that was opened last at the depth reached."""
    by_depth = np.argsort(depth, kind="stable")
    last_opening = by_depth[np.maximum.accumulate(np.where(opens[by_depth], np.arange(len(opens)), 0))]
    nodes = np.empty(len(opens), int)
    nodes[by_depth] = (np.cumsum(opens) - 1)[last_opening]
    return nodes


def _cost_centres(recording: GhcFile, text: str) -> dict[int, int]:
    """Return the procedure for each cost centre's id."""
    rows: list[Any] = [(int(n), *map(_unescape, strings)) for n, *strings in _CENTRE.findall(text)]
    if not rows and (start := _CENTRES.search(text)):
        try:  # Some other tool has laid it out again, so it is valid JSON.
            listed = json.JSONDecoder().raw_decode(text, start.end())[0]
            rows = [(int(c["id"]), *(_encodable(c[key]) for key in ("label", "module", "src_loc"))) for c in listed]
        except (ValueError, TypeError, KeyError, RecursionError, OverflowError) as error:
            raise Unreadable("the list of cost centres in this JSON report is damaged.") from error
    return {number: recording.procedure(label, module, src) for number, label, module, src in rows}


def _encodable(value: object) -> str:
    return str(value).encode(errors="replace").decode()


def _unescape(text: str) -> str:
    """Return a string without its escapes, if it has any: some versions write `src\\new` as it is."""
    if "\\" not in text:
        return text
    if _ESCAPED_ONLY.fullmatch(text):
        return re.sub(r"\\(.)", r"\1", text)
    if re.fullmatch(r'(?:[^\\"]|\\[\\"]|\\u[0-9a-fA-F]{4})*', text):
        return _encodable(json.loads(f'"{text}"', strict=False))
    return text


def _header(recording: GhcFile, text: str) -> dict[str, float]:
    lists = [re.search(rf'(?s)"{key}"\s*:\s*\[(.*?)\]\s*[,}}]', text) for key in ("arguments", "rts_arguments")]
    words, flags = (re.findall(r'(?s)"(.*?)"\s*(?:,|$)', match[1][:100_000]) if match else [] for match in lists)
    note_command(recording, [*map(_unescape, words), "+RTS", *flags] if words else [])
    if date := re.search(r'"end_time"\s*:\s*"([^"]*)"', text):
        recording.metadata["date"] = date[1]
    totals = {}
    for key, name in _TOTALS.items():
        if match := re.search(rf'"{key}"\s*:\s*([0-9]{{1,18}})', text):
            totals[name] = int(match[1]) / (1e6 if key == "tick_interval" else 1)  # That one is in microseconds.
    return totals


FORMAT = Format("ghc-prof-json", GHC, lambda text: b'"cost_centres"' in text, read, line_start=_LINE_START)
