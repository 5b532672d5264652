"""Live memory by node of the tree, and by procedure or module, with and without callees."""

from dataclasses import dataclass

import numpy as np

from viewer.data.arrays import Array
from viewer.data.index.cache import cached_recent
from viewer.data.index.census import Census, Curves, census
from viewer.data.index.groups import bands_of
from viewer.data.index.tree import TreeIndex, tree_index
from viewer.data.run import Run
from viewer.data.selection import Subject


@dataclass
class Live:
    """Curves for the few rows that have bands, among `count` rows."""

    curves: Curves
    rows: Array
    count: int

    def _spread(self, values: Array) -> Array:
        result = np.zeros(self.count)
        result[self.rows] = values
        return result

    def peaks(self, samples: slice) -> Array:
        return self._spread(self.curves.peaks(samples.start, samples.stop))

    def at(self, sample: int) -> Array:
        return self._spread(self.curves.at(sample))

    def growth(self, samples: slice) -> Array:
        return self._spread(self.curves.at(samples.stop - 1) - self.curves.at(samples.start))


def bands_within(run: Run, series: int, subjects: tuple[Subject, ...]) -> Array:
    """The bands that belong to all of those subjects that this series can tell."""
    chosen = np.ones(census(run, series).band_count, bool)
    for subject in subjects:
        if (bands := bands_of(run, series, subject)) is not None:
            chosen &= bands
    return chosen


def own_live(found: Census, row_of_band: Array, count: int) -> Live:
    rows = np.unique(row_of_band[row_of_band >= 0])
    return Live(
        Curves(found, np.where(row_of_band >= 0, np.searchsorted(rows, row_of_band), -1), len(rows)), rows, count
    )


def inherited_live(found: Census, tree: TreeIndex, node_of_band: Array, row_of_node: Array | None, count: int) -> Live:
    """A subtree is a stretch of the preorder, so its sum is the difference of two running sums."""
    own = own_live(found, node_of_band, len(tree))
    holds = np.zeros(len(tree), int)
    holds[own.rows] = 1
    nodes = np.flatnonzero(tree.inherited(holds))
    rows, starts = nodes, None
    if row_of_node is not None:
        nodes = tree.first_of_group(row_of_node, nodes[row_of_node[nodes] >= 0])
        rows, starts = np.unique(row_of_node[nodes], return_index=True)
    low, high = np.searchsorted(own.rows, nodes), np.searchsorted(own.rows, tree.last[nodes], "right")

    def combine(sums: Array) -> Array:
        running = np.zeros((len(sums), sums.shape[1] + 1))
        np.cumsum(sums, axis=1, out=running[:, 1:])
        totals: Array = running.take(high, axis=1) - running.take(low, axis=1)
        return totals if starts is None or not len(starts) else np.add.reduceat(totals, starts, axis=1)

    return Live(Curves(found, own.curves.group_of_band, len(own.rows), combine), rows, count)


@cached_recent
def live_by_node(run: Run, series: int, within: tuple[Subject, ...]) -> tuple[Live, Live] | None:
    """Own and inherited. Bands that have no node count towards a sole root."""
    found, tree = census(run, series), tree_index(run)
    if not (tree and found.records("node")):
        return None
    nodes = np.where(bands_within(run, series, within), found.bands["node"], -2)
    rooted = np.where(nodes == -1, 0, nodes) if len(tree.roots) == 1 else nodes
    return own_live(found, nodes, len(tree)), inherited_live(found, tree, rooted, None, len(tree))
