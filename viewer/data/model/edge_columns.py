"""The references of a heap graph, as one NumPy file for each column, beside its objects' columns.

They outnumber the objects, and a question is about few of them, so they stay on disk and only parts are read.
They keep the numbering of the `HeapGraph`: a *node* is an object's number there.
"""

from pathlib import Path

import numpy as np

from viewer.data.array_types import Codes, EdgeIds, Offsets, Rows, StringIds, Values
from viewer.data.arrays import spread
from viewer.data.model.object_columns import write_column

_EDGES_AT_ONCE = 4_000_000  # bounds the memory of a search through all of them


class EdgeColumns:
    """The references of one graph."""

    def __init__(self, folder: Path, graph: int) -> None:
        self._folder, self._graph = folder, graph

    def write(self, *, first: Offsets, target: Rows, rank: Codes, field: StringIds, key: Rows | None) -> None:
        for column, values in {"first": first, "target": target, "rank": rank, "field": field, "key": key}.items():
            if values is not None:
                write_column(self._path(column), values)

    def leaving(self, nodes: Rows) -> tuple[EdgeIds, Rows]:
        """Return the edges of some nodes, and for each the index in `nodes` of the one that it leaves."""
        starts = self._read("first", nodes)
        counts = self._read("first", nodes + 1) - starts
        return spread(starts, counts), np.repeat(np.arange(len(nodes)), counts)

    def entering(self, node: int) -> tuple[EdgeIds, Rows]:
        """Return the edges that lead to a node, and the node that each leaves."""
        starts = range(0, len(self._mapped("target")) + 1, _EDGES_AT_ONCE)
        parts = [at + np.flatnonzero(self._mapped("target")[at : at + _EDGES_AT_ONCE] == node) for at in starts]
        edges = np.concatenate(parts).astype(np.int32)
        return edges, np.searchsorted(self._mapped("first"), edges, "right") - 1

    def target(self, edges: EdgeIds) -> Rows:
        return self._read("target", edges)

    def rank(self, edges: EdgeIds) -> Codes:
        return self._read("rank", edges)

    def field(self, edges: EdgeIds) -> StringIds:
        return self._read("field", edges).astype(np.int32)

    def key(self, edges: EdgeIds) -> Rows:
        return self._read("key", edges) if self._path("key").exists() else np.full(len(edges), -1, np.int32)

    def _read(self, column: str, rows: Rows) -> Values:
        return np.asarray(self._mapped(column)[rows])

    def _mapped(self, column: str) -> Values:
        """Return a column without reading it. The parts that are used take memory until it is let go."""
        values: Values = np.load(self._path(column), mmap_mode="r")
        return values

    def _path(self, column: str) -> Path:
        return self._folder / f"graph-{self._graph}-edge-{column}.npy"
