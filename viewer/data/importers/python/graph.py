"""Turn a graph of the probe's into the heap graph that all runtimes share."""

import numpy as np

from viewer.data.array_types import Codes, Mask, StringIds
from viewer.data.arrays import count_by, sums_from_zero
from viewer.data.importers.python import names
from viewer.data.importers.python.records import ProbeGraph
from viewer.data.model.heap_graph import Fields, HeapGraph, ObjectType, Rank, Role, WrittenGraph, write_graph
from viewer.data.model.object_columns import ObjectColumns
from viewer.data.model.store import Store

_INTERNAL = "[internal]"  # the field of a reference that explains nothing, such as that from an object to its class
_GENERIC_MODULES = ("builtins", "collections", "array", "functools", "types", "weakref", "_io", "datetime", "decimal")


def write_probe_graph(store: Store, graph: ProbeGraph) -> WrittenGraph:
    """Write a graph, with the place at which each of its classes, functions and modules is written."""
    graph = _without_imported_variables(graph)
    listed = [
        (names.type_name(name, module), module, _src(file, line)) for name, module, file, line in graph.tables.types
    ]
    # A program may make many classes of one name, as `namedtuple` in a function does.
    types = {name: ObjectType(name, _role(name, module)) for name, module, _ in listed}
    labelled = [number for number, *_ in graph.tables.labels]
    # What has a name of its own goes by that, as a class does and not by its metaclass.
    for named in {listed[number][0] for number in np.unique(graph.type[labelled]).tolist()} - {names.ROOT}:
        types[named] = ObjectType(named, Role.GENERIC)
    number_of = {name: number for number, name in enumerate(types)}
    kind = np.array([number_of[name] for name, _, _ in listed], np.int32)[graph.type]
    name = np.full(len(kind), -1, np.int32)
    name[labelled] = _string_ids(store, [label for _, label, _, _ in graph.tables.labels])
    place = _string_ids(store, [src for _, _, src in listed])[graph.type]
    place[labelled] = _string_ids(store, [_src(file, line) for _, _, file, line in graph.tables.labels])

    by_source = np.argsort(graph.source, kind="stable")
    is_root = np.array([each.role is Role.ROOT for each in types.values()])[kind]
    shared = HeapGraph(
        types=list(types.values()),
        texts=[],
        type=kind,
        id=np.arange(len(kind)),
        size=graph.size,
        name=name,
        text=np.full(len(kind), -1, np.int32),
        first_edge=sums_from_zero(count_by(graph.source, len(kind))).astype(np.int32),
        target=graph.target[by_source],
        rank=_ranks(graph, leads_to_root=is_root[graph.target])[by_source],
        fields=Fields(name=_field_ids(store, graph.tables.fields)[graph.field[by_source]]),
    )
    written = write_graph(store, shared)
    objects = ObjectColumns(store.folder, written.id)
    objects["place"] = place[objects["node"]]
    declared = {name: (module, src) for name, module, src in listed}
    for row in written.census:
        row.band.module, row.band.src = declared[row.band.name]
    return written


def _without_imported_variables(graph: ProbeGraph) -> ProbeGraph:
    """Return a graph in which only the first module holds an object that several have under one name.

    The others have imported it. Modules come in the order in which their imports ended, but for the script.
    """
    tables = graph.tables
    if _INTERNAL not in tables.fields:
        return graph
    is_module = np.array([(name, module) == (names.MODULE, "builtins") for name, module, _, _ in tables.types], bool)
    scripts = [number for number, label, _, _ in tables.labels if label in names.SCRIPTS]
    variables = np.flatnonzero(is_module[graph.type][graph.source])
    modules = graph.source[variables]
    variables = variables[np.lexsort((modules, np.isin(modules, scripts)))]
    keys = graph.target[variables].astype(np.int64) * len(tables.fields) + graph.field[variables]
    _, firsts = np.unique(keys, return_index=True)
    field = graph.field.copy()
    field[np.delete(variables, firsts)] = tables.fields.index(_INTERNAL)
    return graph._replace(field=field)


def _role(name: str, module: str) -> Role:
    if name == names.ROOT:
        return Role.ROOT
    return Role.GENERIC if module in _GENERIC_MODULES else Role.SPECIFIC


def _src(file: str | None, line: int) -> str | None:
    return f"{file}:{line}" if file and line > 0 else file


def _string_ids(store: Store, texts: list[str | None]) -> StringIds:
    return np.array([-1 if text is None else store.strings[text] for text in texts], np.int32)


def _field_ids(store: Store, fields: list[str]) -> StringIds:
    return _string_ids(store, ["" if field == _INTERNAL else field for field in fields])


def _ranks(graph: ProbeGraph, *, leads_to_root: Mask) -> Codes:
    """Return each edge's rank. A module's variable explains an object better than the stack of a thread does."""
    is_internal = np.array([field == _INTERNAL for field in graph.tables.fields], bool)[graph.field]
    return np.select([is_internal, leads_to_root], [Rank.RUNTIME, Rank.ROOT], Rank.PROGRAM).astype(np.uint8)
