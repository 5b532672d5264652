"""Unfolds the call graph into a tree of bounded size.

Every edge appears under its caller's largest path, and under other paths only where it matters enough. What is
folded moves to that largest path, so the self and total costs of each procedure still add up over its nodes.
"""

from dataclasses import dataclass

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.mercury.call_graph import CallGraph
from viewer.data.model.tree import tree_in_preorder
from viewer.data.reading.columns import running_sum

_SPARE_NODES = 50_000  # beyond one for each edge
_THRESHOLDS = (0.0, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, np.inf)


@dataclass
class MercuryCallPaths:
    """Nodes in preorder, each with the share of its vertex that it stands for."""

    parent: Array
    vertex: Array
    share: Array
    folded: bool

    def split(self, self_costs: Array) -> Array:
        shares: Array = self_costs[self.vertex] * self.share
        return shares

    def split_counts(self, self_costs: Array) -> Array:
        """Split counts by rounding running sums, so that no unit is lost or made."""
        order = np.argsort(self.vertex, kind="stable")
        vertex, share = self.vertex[order], self.share[order]
        first = np.diff(vertex, prepend=-1) != 0
        running = running_sum(share, restarts=first).clip(0, 1)
        running[np.roll(first, -1)] = 1
        reached = np.rint(running * self_costs[vertex])
        counts = np.empty(len(order))
        counts[order] = np.where(first, reached, np.diff(reached, prepend=0))
        return counts


def unfold(graph: CallGraph, weight: Array) -> MercuryCallPaths:
    """Return the fullest tree that fits. `weight` is each vertex's total cost, as a share of the whole run."""
    weights = weight.tolist()
    return next(paths for min_weight in _THRESHOLDS if (paths := _paths_above(graph, weights, min_weight)))


def _paths_above(graph: CallGraph, weight: list[float], min_weight: float) -> MercuryCallPaths | None:
    """Return the tree of the paths that weigh at least `min_weight`, unless they are too many."""
    parents, vertices, shares = [-1] * len(graph.roots), list(graph.roots), [1.0] * len(graph.roots)
    nodes_of: list[list[int]] = [[] for _ in graph.shares]
    for node, root in enumerate(graph.roots):
        nodes_of[root].append(node)
    spare = _SPARE_NODES

    def add(parent: int, vertex: int, share: float) -> None:
        nodes_of[vertex].append(len(parents))
        parents.append(parent)
        vertices.append(vertex)
        shares.append(share)

    for caller in reversed(graph.order):
        largest, *others = sorted(nodes_of[caller], key=shares.__getitem__, reverse=True)
        for callee, share in graph.shares[caller]:
            rest = 1.0
            for node in others:
                if shares[node] * share * weight[callee] < min_weight:
                    break
                add(node, callee, shares[node] * share)
                rest -= shares[node]
                spare -= 1
            add(largest, callee, max(rest, 0) * share)
            if spare < 0:
                return None
    tree, places = tree_in_preorder(parents, vertices)
    return MercuryCallPaths(tree.parent, tree.procedure, np.array(shares)[np.argsort(places)], folded=min_weight > 0)
