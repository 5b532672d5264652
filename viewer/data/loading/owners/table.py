"""Write each object's owner, and what each owner holds of each type."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from viewer.data.array_types import Amounts, Counts, GroupIds, Sizes
from viewer.data.arrays import Interner
from viewer.data.loading.owners.division import REST, UNREACHABLE, Division, divide
from viewer.data.loading.owners.naming import Local, Names, Naming, Owner
from viewer.data.model.found_own_code import OwnCode, read_own_code
from viewer.data.model.heap_graph import Role
from viewer.data.model.object_columns import ObjectColumns
from viewer.data.model.owners import Claim
from viewer.data.model.store import Store
from viewer.data.model.vocabulary import Vocabulary

_SEVERAL = Owner("(several owners)", Claim.NONE)
_LEAST_NAMED = 100_000  # bytes, for a band of a library or of several owners
_OBJECTS_AT_ONCE = 250_000  # bounds the memory


def write_owners(store: Store, vocabulary: Vocabulary, corrections: Sequence[str]) -> None:
    """Divide every heap graph. `corrections` are the user's prefixes of own code."""
    if "graphs" not in store.filled_tables:
        return
    own = read_own_code(store.rows, vocabulary, corrections)
    roles = {kind: Role(role) for kind, role in store.rows("SELECT DISTINCT type, role FROM private.graph_types")}
    names = Names(texts=list(store.strings), vocabulary=vocabulary, own=own, roles=roles)
    for series, graphs in store.rows("SELECT series, list(graph) FROM private.graphs GROUP BY series ORDER BY series"):
        objects_of_type = _most_objects(store, series, len(names.texts))
        for graph in sorted(graphs):
            objects = ObjectColumns(store.folder, graph)
            threads = dict(store.rows("SELECT thread, name FROM private.graph_threads WHERE graph = ?", graph))
            claims = list(Naming(objects, names, objects_of_type).claims(threads, _locals(store, graph, own)))
            division = divide(objects, claims, is_runtime=names.of_role(Role.RUNTIME)[objects["type"]])
            owners, objects["owner"] = _without_small_bands(division, objects["size"])
            del division
            _write_sums(store, graph, objects, owners, names.texts)


def _most_objects(store: Store, series: int, string_count: int) -> Counts:
    """Return the most objects that each type has in a series, so that all its graphs have the same owners."""
    query = """SELECT type, max(objects) FROM private.graph_types JOIN private.graphs USING (graph)
        WHERE series = ? GROUP BY type"""
    most = dict(store.rows(query, series))
    counts = np.zeros(string_count, np.int64)
    counts[list(most)] = list(most.values())
    return counts


def _locals(store: Store, graph: int, own: OwnCode) -> list[Local]:
    """Return the variables on the threads' stacks, from the innermost frame."""
    frames = "SELECT thread, depth, procedure FROM private.graph_frames WHERE graph = ? ORDER BY depth DESC"
    variables = "SELECT thread, depth, object FROM private.graph_locals WHERE graph = ? ORDER BY depth"
    is_own, own_caller = dict[str, bool](), defaultdict[tuple[int, int], str | None](lambda: None)
    for thread, depth, procedure in store.rows(frames, graph):
        if procedure not in is_own:
            is_own[procedure] = own.is_own_method(procedure)
        own_caller[thread, depth] = procedure if is_own[procedure] else own_caller[thread, depth + 1]
    listed = store.rows(variables, graph)
    return [Local(thread=thread, object=held, procedure=own_caller[thread, depth]) for thread, depth, held in listed]


def _without_small_bands(division: Division, size: Sizes) -> tuple[list[Owner], GroupIds]:
    """Return the owners, and that of each object, once the small ones of libraries and of several are merged."""
    totals = np.zeros(len(division.owners), np.int64)
    np.add.at(totals, division.owner, size)
    bands, claims, band_of_owner = Interner[str](), dict[str, Claim](), []
    for number, owner in enumerate(division.owners):
        band = owner
        if totals[number] < _LEAST_NAMED and number in division.shared:
            band = _SEVERAL
        elif totals[number] < _LEAST_NAMED and owner.claim <= Claim.LIBRARY and owner != UNREACHABLE:
            band = REST
        band_of_owner.append(bands[band.name])
        claims[band.name] = max(band.claim, claims.get(band.name, Claim.NONE))
    return [Owner(name, claims[name]) for name in bands], np.array(band_of_owner, np.int32)[division.owner]


def _write_sums(store: Store, graph: int, objects: ObjectColumns, owners: list[Owner], texts: list[str]) -> None:
    owner, kind, size = objects["owner"], objects["type"], objects["size"]
    retained, is_outermost = objects["retained"], objects["is_outermost"]
    parts = []
    for at in range(0, len(owner), _OBJECTS_AT_ONCE):
        part = slice(at, at + _OBJECTS_AT_ONCE)
        keys = owner[part].astype(np.int64) * len(texts) + kind[part]
        parts.append(_sums_by_key(keys, size[part] > 0, size[part], retained[part] * is_outermost[part]))
    keys, counts, sizes, retains = _sums_by_key(*map(np.concatenate, zip(*parts, strict=True)))
    row_owner, row_type = np.divmod(keys[counts > 0], len(texts))
    figures = {"objects": counts[counts > 0], "size": sizes[counts > 0], "retained": retains[counts > 0]}
    store.add("owner_types", graph=graph, owner=row_owner, type=row_type, **figures)
    store.add(
        "graph_owners",
        graph=graph,
        owner=np.arange(len(owners)),
        name=[each.name for each in owners],
        claim=np.array([each.claim for each in owners], np.int8),
    )


def _sums_by_key(keys: GroupIds, *columns: Amounts) -> list[Amounts]:
    """Return the distinct keys, and the sum of each column for each."""
    # Like objects come in long runs, which are added up first so that few keys are left to sort.
    runs = np.flatnonzero(np.diff(keys, prepend=-1))
    distinct, row = np.unique(keys[runs], return_inverse=True)
    sums = (np.bincount(row, np.add.reduceat(column, runs, dtype=np.int64)) for column in columns)
    return [distinct, *(each.astype(np.int64) for each in sums)]
