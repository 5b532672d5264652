"""The labelled edges of a dump, in the order of the nodes that they leave."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array, Interner, spread
from viewer.data.importers.jvm.hprof.labels import Label


class Edge(NamedTuple):
    """An edge that is no field or element of an object. With the target 0 it is none."""

    source: int
    target: int
    label: Label


@dataclass(eq=False)
class Edges:
    """The edges of node `n` are those from `first[n]` up to `first[n + 1]`."""

    first: Array
    target: Array
    label: Array  # its number in `labels`
    labels: Interner[Label]

    def follow(self, nodes: Array, label: Label) -> Array:
        """Return the node that each of these refers to under a label, or 0. Of namesakes, the superclass's wins."""
        edges, sources = self._find(nodes, label)
        targets = np.zeros(len(nodes), np.int32)
        targets[sources] = self.target[edges]
        return targets

    def leading_to(self, nodes: Array) -> list[Edge]:
        """Return the edges whose target is one of these nodes."""
        is_wanted = np.zeros(len(self.first), bool)
        is_wanted[nodes] = True
        edges, labels = np.flatnonzero(is_wanted[self.target]), list(self.labels)
        sources = np.searchsorted(self.first, edges.astype(self.first.dtype), "right") - 1
        rows = zip(sources.tolist(), self.target[edges].tolist(), self.label[edges].tolist(), strict=True)
        return [Edge(source, target, labels[label]) for source, target, label in rows]

    def relabel(self, nodes: Array, old: Label, new: Sequence[Label]) -> None:
        """Give each node's edge that has the `old` label a `new` one of its own."""
        edges, sources = self._find(nodes, old)
        numbers = np.array([self.labels[label] for label in new], np.int32)
        self._hide_growth_if_crowded_for_labels()
        self.label[edges] = numbers[sources]

    def add(self, edges: Sequence[Edge]) -> None:
        rows = [(edge.source, edge.target, self.labels[edge.label]) for edge in edges if edge.target]
        sources, targets, labels = np.array(sorted(rows), np.int32).reshape(-1, 3).T
        places = self.first[sources]
        self.target = np.insert(self.target, places, targets)
        self._hide_growth_if_crowded_for_labels()
        self.label = np.insert(self.label, places, labels)
        added = np.zeros(len(self.first), np.int32)
        np.add.at(added, sources + 1, 1)
        self.first += np.cumsum(added, dtype=np.int32)

    def ranks(self) -> Array:
        return np.asarray(np.array([label.rank for label in self.labels], np.uint8)[self.label])

    def _find(self, nodes: Array, label: Label) -> tuple[Array, Array]:
        """Return the edges of these nodes that have a label, and the index in `nodes` of each one's source."""
        counts = self.first[nodes + 1] - self.first[nodes]
        edges = spread(self.first[nodes], counts)
        sources = np.repeat(np.arange(len(nodes), dtype=np.int32), counts)
        has_label = self.label[edges] == self.labels.get(label, len(self.labels))
        return edges[has_label], sources[has_label]

    def _hide_growth_if_crowded_for_labels(self) -> None:
        self.label = self.label.astype(np.min_scalar_type(len(self.labels)), copy=False)
