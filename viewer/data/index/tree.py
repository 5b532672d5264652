"""The tree, with inherited costs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from viewer.data.arrays import Array
from viewer.data.index.about import about
from viewer.data.index.access import columns, rows
from viewer.data.index.cache import cached, cached_recent
from viewer.data.index.procedures import procedures
from viewer.data.parents import children_finder, path_to
from viewer.data.run import Run
from viewer.data.selection import Range, Subject

COSTS = ("seconds", "bytes", "words", "cells", "entries", "ticks", "inner_entries", "caf_entries")


@dataclass
class TreeIndex:
    parent: Array
    last: Array
    procedure: Array
    estimated: bool
    own: dict[str, Array]
    recorded_totals: dict[str, Array]

    def __len__(self) -> int:
        return len(self.parent)

    @cached_property
    def total(self) -> dict[str, Array]:
        """With callees. Printed totals are used as they are, since rounded own costs do not add up to them."""
        summed = {
            name: self.inherited(self.own[name])
            for name in COSTS[:4]
            if name in self.own.keys() - self.recorded_totals.keys()
        }
        return summed | self.recorded_totals

    @cached_property
    def roots(self) -> Array:
        return self.children(-1)

    @property
    def seconds(self) -> float:
        """All the time that was sampled."""
        return float(self.total["seconds"][self.roots].sum()) if "seconds" in self.total else 0

    def inherited(self, own: Array) -> Array:
        running = np.cumsum(own)
        total: Array = running[self.last] - running + own
        # Differences of large running sums leave dust, which must not pass for a cost.
        return total.round(9) if total.dtype == float else total

    def under(self, tops: Array) -> Array:
        """Which nodes lie at or under any of the marked ones."""
        return np.asarray(np.maximum.accumulate(np.where(tops, self.last, -1)) >= np.arange(len(self)))

    def outermost(self, marked: Array) -> Array:
        """The marked nodes that have no marked ancestor."""
        nodes = np.flatnonzero(marked)
        return np.asarray(nodes[nodes > np.append(-1, np.maximum.accumulate(self.last[nodes]))[:-1]])

    def first_of_group(self, group: Array, nodes: Array | None = None) -> Array:
        """Of these nodes, those with no ancestor in their own group, by group: recursion must not count twice."""
        nodes = np.arange(len(self)) if nodes is None else nodes
        nodes = nodes[np.argsort(group[nodes], kind="stable")]
        offset = group[nodes].astype(np.int64) * len(self)
        reach = np.append(-1, np.maximum.accumulate(self.last[nodes] + offset))[:-1]
        return np.asarray(nodes[nodes + offset > reach])

    @cached_property
    def children(self) -> Callable[[int], Array]:
        return children_finder(self.parent)

    def path(self, node: int) -> list[int]:
        return path_to(self.parent, node)


@cached
def tree_index(run: Run) -> TreeIndex | None:
    if "nodes" not in about(run).filled:
        return None
    names = (*COSTS, "total_seconds", "total_bytes")
    counts = ", ".join(f"count({name})" for name in names)
    [(estimated, *known)] = rows(run, f"SELECT bool_or(estimated), {counts} FROM private.nodes")
    costs = "".join(f", coalesce({n}, 0)::DOUBLE AS {n}" for n, count in zip(names, known, strict=True) if count)
    found = columns(run, f"SELECT coalesce(parent, -1) AS parent, last, procedure{costs} FROM private.nodes")
    # Small integers sort by radix.
    procedure = found["procedure"].astype(np.min_scalar_type(found["procedure"].max()))
    own = {name: found[name] for name in COSTS if name in found}
    totals = {name[6:]: values for name, values in found.items() if name.startswith("total_")}
    return TreeIndex(found["parent"].astype(int), found["last"].astype(int), procedure, estimated, own, totals)


def marked_nodes(run: Run, tree: TreeIndex, subject: Subject) -> Array:
    """The nodes that a subject of code stands for, without their callees."""
    if subject.facet == "node":
        return np.asarray(np.arange(len(tree)) == subject.id)
    return np.asarray(procedures(run).chosen(subject)[tree.procedure])


def node_subject(run: Run, tree: TreeIndex, node: int) -> Subject:
    return Subject("node", procedures(run).name[tree.procedure[node]], int(node))


def procedure_of(run: Run, subject: Subject | None) -> int | None:
    tree = tree_index(run)
    if subject is None or subject.id is None:
        return None
    return int(tree.procedure[subject.id]) if subject.facet == "node" and tree else subject.id


@cached
def _ticks(run: Run) -> dict[str, Array]:
    return columns(run, "FROM private.ticks ORDER BY time")


@cached_recent
def seconds_in(run: Run, chosen: Range | None) -> Array | None:
    """Each node's own time in a range, if time samples were taken on that clock."""
    tree = tree_index(run)
    if not (chosen and tree and "ticks" in about(run).filled) or (ticks := _ticks(run))["track"][0] != chosen.track:
        return None
    inside = slice(*np.searchsorted(ticks["time"], [chosen.start, chosen.stop]))
    return np.bincount(ticks["node"][inside], ticks["seconds"][inside], len(tree)).astype(float)


@cached_recent
def top_nodes(run: Run, drill: tuple[Subject, ...]) -> Array:
    """Where the tree is rooted."""
    tree = tree_index(run)
    assert tree is not None
    tops, inside = tree.roots, np.ones(len(tree), bool)
    for subject in (subject for subject in drill if subject.is_code and not subject.without):
        marked = marked_nodes(run, tree, subject) & inside
        if marked.any():
            tops, inside = tree.outermost(marked), tree.under(marked)
    return tops


def drilled_nodes(run: Run, tree: TreeIndex, drill: tuple[Subject, ...]) -> Array:
    """Which nodes are at or under the top nodes."""
    tops = np.zeros(len(tree), bool)
    tops[top_nodes(run, drill)] = True
    return tree.under(tops)
