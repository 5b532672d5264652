"""Where a snapshot's functions and classes are written, and what their sources call them.

`locations` has a script, a line and a column for each closure, and for each object those of its constructor. A script
goes by an id, and is named by the node that its closures lead to: closure -> shared -> script.
"""

from collections import defaultdict
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from viewer.data.array_types import GroupIds, ObjectIds, Offsets
from viewer.data.arrays import Interner
from viewer.data.importers.v8.snapshot.classes import valid_text
from viewer.data.importers.v8.snapshot.document import Document
from viewer.data.importers.v8.source_maps.mapped_script import MappedScript, Position
from viewer.data.importers.v8.source_maps.scripts import script_name

_SCRIPT_PREFIX = "system / Script / "  # in newer versions of V8

#: Returns a script with its source map, given its name and where its functions start.
FindMap = Callable[[str, Collection[Position]], MappedScript | None]


class NodeLocations(NamedTuple):
    """The `file:line` of the nodes that have one."""

    texts: list[str]
    of_node: GroupIds  # an index into `texts`, or -1


class _Definition(NamedTuple):
    """A function or class, which any number of nodes share."""

    name: int  # an index into the strings
    script: int
    position: Position


def locate(document: Document, first_edge: Offsets, find_map: FindMap) -> NodeLocations:
    """Return the places. Functions, classes and variables that a source map knows get their own names in `document`."""
    nodes = document.locations["node"]
    definitions, definition_of_row = _definitions(document)
    scripts = _script_names(document, first_edge)
    positions = defaultdict(set)
    for definition in definitions:
        positions[definition.script].add(definition.position)
    maps = {script: mapped for script, name in scripts.items() if (mapped := find_map(name, positions[script]))}
    places = Interner[str]()
    place_ids, name_ids = [], []
    for name, script, position in definitions:
        original = maps[script].original(document.strings[name], position) if script in maps else None
        if original:
            place_ids.append(places[f"{original.file}:{original.line}"])
            name_ids.append(_string_index(document, original.name, usual=name))
        else:
            place_ids.append(places[f"{scripts[script]}:{position.line + 1}"] if script in scripts else -1)
            name_ids.append(name)
    place_of_node = np.full(len(document.nodes["name"]), -1, np.int32)
    place_of_node[nodes] = np.array(place_ids, np.int32)[definition_of_row]
    if maps:
        document.nodes["name"][nodes] = np.array(name_ids)[definition_of_row]
        _rename_variables(document, definitions, definition_of_row, maps)
    return NodeLocations(texts=list(places), of_node=place_of_node)


def _definitions(document: Document) -> tuple[list[_Definition], GroupIds]:
    """Return the distinct definitions, and that of each row of the locations."""
    table = document.locations
    columns = [document.nodes["name"][table["node"]], table["script_id"], table["line"], table["column"]]
    # Objects of one class mostly come in long runs, so only the first of each run is looked up.
    starts_run = np.zeros(len(table["node"]), bool)
    starts_run[:1] = True
    for column in columns:
        starts_run[1:] |= column[1:] != column[:-1]
    firsts = [column[starts_run] for column in columns]
    order = np.lexsort(firsts)
    is_new = np.zeros(len(order), bool)
    is_new[:1] = True
    for column in firsts:
        is_new[1:] |= np.diff(column[order]) != 0
    definition_of_run = np.empty(len(order), np.int32)
    definition_of_run[order] = np.cumsum(is_new) - 1
    distinct = zip(*(column[order[is_new]].tolist() for column in firsts), strict=True)
    definitions = [_Definition(name, script, Position(line, column)) for name, script, line, column in distinct]
    return definitions, definition_of_run[np.cumsum(starts_run) - 1]


def _script_names(document: Document, first_edge: Offsets) -> dict[int, str]:
    """Return the name of each script that has one, by its id."""
    is_internal = document.edges_of_type("internal")

    def follow(node: int, *names: str) -> int | None:
        for edge in range(first_edge[node], first_edge[node + 1]):
            if is_internal[edge] and document.strings[document.edges["name_or_index"][edge]] in names:
                return int(document.edges["to_node"][edge])
        return None

    table = document.locations
    closures = np.flatnonzero(document.nodes_of_type("closure")[table["node"]])
    ids, firsts = np.unique(table["script_id"][closures], return_index=True)
    names = {}
    for script_id, closure in zip(ids.tolist(), table["node"][closures[firsts]].tolist(), strict=True):
        shared = follow(closure, "shared")
        script = follow(shared, "script", "script_or_debug_info") if shared else None
        name = document.strings[document.nodes["name"][script]].removeprefix(_SCRIPT_PREFIX) if script else ""
        if name and not name.startswith("system / "):
            names[script_id] = script_name(valid_text(name))
    return names


def _string_index(document: Document, text: str, *, usual: int) -> int:
    """Return the index of a text, which is added unless it is the `usual` one."""
    if text == document.strings[usual]:
        return usual
    document.strings.append(text)
    return len(document.strings) - 1


def _rename_variables(
    document: Document, definitions: list[_Definition], definition_of_row: GroupIds, maps: dict[int, MappedScript]
) -> None:
    """Give the variables of each scope their own names, going by one closure that was made in it."""
    is_mapped = np.array([definition.script in maps for definition in definitions])
    definition_of_node = np.full(len(document.nodes["name"]), -1, np.int32)
    definition_of_node[document.locations["node"]] = np.where(is_mapped[definition_of_row], definition_of_row, -1)
    sources: ObjectIds = document.edges_from(np.arange(len(definition_of_node), dtype=np.int32))
    names = document.edges["name_or_index"]
    is_mapped_closure = document.nodes_of_type("closure") & (definition_of_node >= 0)
    internal = np.flatnonzero(is_mapped_closure[sources] & document.edges_of_type("internal"))
    spellings = [index for index in np.unique(names[internal]).tolist() if document.strings[index] == "context"]
    to_scopes = internal[np.isin(names[internal], spellings)]
    definition_of_scope = np.full(len(definition_of_node), -1, np.int32)
    definition_of_scope[document.edges["to_node"][to_scopes]] = definition_of_node[sources[to_scopes]]
    variables = np.flatnonzero(document.edges_of_type("context") & (definition_of_scope >= 0)[sources])
    string_count = len(document.strings)
    keys = definition_of_scope[sources[variables]].astype(np.int64) * string_count + names[variables]
    distinct, key_of_variable = np.unique(keys, return_inverse=True)
    renamed = []
    for key in distinct.tolist():
        definition, name = divmod(key, string_count)
        closure = definitions[definition]
        own_name = maps[closure.script].variable(document.strings[name], closure.position)
        renamed.append(_string_index(document, own_name, usual=name))
    names[variables] = np.array(renamed, int)[key_of_variable]
