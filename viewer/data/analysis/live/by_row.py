"""Live memory by the rows of a table: nodes, procedures, modules or types. Peaks are always peaks of sums."""

from dataclasses import dataclass

import numpy as np

from viewer.data.analysis.bounds import RowBounds
from viewer.data.analysis.database import cached_recent
from viewer.data.analysis.live.census import Census, census, garbage_series
from viewer.data.analysis.live.curves import Curves, RollUp
from viewer.data.analysis.live.groupings import Grouping, bands_within, grouping
from viewer.data.analysis.selection import Breakdown, Subject
from viewer.data.analysis.stacks import code
from viewer.data.array_types import Amounts, NodeIds, Rows, Shares, Sizes, Times
from viewer.data.arrays import pick, ratio
from viewer.data.model.tree import Tree
from viewer.data.run import Run

_SHORTEST_RISE = 4  # points of an outline; fewer are always in a line


@dataclass
class LiveSizes:
    """The live size of each of `count` rows over time. Only the few `rows` that have bands have a curve."""

    curves: Curves
    rows: Rows  # of each curve; -1 leaves it out
    count: int

    def peaks(self, samples: slice) -> Sizes:
        return self._by_row(self.curves.peaks(samples.start, samples.stop))

    def at(self, sample: int) -> Sizes:
        return self._by_row(self.curves.at(sample))

    def bounds_at(self, sample: int, cutoffs: Sizes) -> RowBounds:
        """Return what is known of each row in a sample, given each sample's cutoff."""
        return RowBounds.of_listed(self.at(sample), cutoffs[sample])

    def bounds_of_peaks(self, samples: slice, cutoffs: Sizes) -> RowBounds:
        """Return what is known of each row's peak, which may lie in the sample that leaves out most."""
        peaks, coarsest = self.peaks(samples), samples.start + int(cutoffs[samples].argmax())
        if not cutoffs[coarsest]:
            return RowBounds.exactly(peaks)
        return RowBounds(peaks, np.maximum(peaks, self.bounds_at(coarsest, cutoffs).high))

    def bounds_of_growth(self, samples: slice, cutoffs: Sizes) -> RowBounds:
        if samples.stop - 1 == samples.start:
            return RowBounds.exactly(np.zeros(self.count))
        return self.bounds_at(samples.stop - 1, cutoffs) - self.bounds_at(samples.start, cutoffs)

    def _by_row(self, values: Sizes) -> Sizes:
        result = np.zeros(self.count + 1)  # The last entry stands for -1.
        result[self.rows] = values
        return result[:-1]


def self_live(recorded: Census, row_of_band: Rows, count: int) -> LiveSizes:
    """Return the live size of each row's own bands. A band whose row is negative is left out."""
    rows = np.unique(row_of_band[row_of_band >= 0])
    curve_of_band = np.where(row_of_band >= 0, np.searchsorted(rows, row_of_band), -1)
    return LiveSizes(Curves(recorded, curve_of_band, len(rows)), rows, count)


def total_live(recorded: Census, tree: Tree, node_of_band: NodeIds, row_of_node: Rows | None, count: int) -> LiveSizes:
    """Return the live size of each node with its callees, or with `row_of_node` that of each row of nodes."""
    own = self_live(recorded, node_of_band, len(tree))
    has_bands = np.zeros(len(tree), bool)
    has_bands[own.rows] = True
    rows = nodes = np.flatnonzero(tree.over(has_bands))
    curve_of_node = np.arange(len(nodes))
    if row_of_node is not None:
        nodes = tree.outermost_of_groups(row_of_node, nodes[row_of_node[nodes] >= 0])
        rows, curve_of_node = np.unique(row_of_node[nodes], return_inverse=True)
    first, stop = np.searchsorted(own.rows, nodes), np.searchsorted(own.rows, tree.last[nodes], "right")
    roll_up = RollUp(first, stop, curve_of_node)
    return LiveSizes(Curves(recorded, own.curves.group_of_band, len(own.rows), roll_up), rows, count)


@cached_recent
def live_by_code(
    run: Run, series: int, by: str, within: tuple[Subject, ...], drill: tuple[Subject, ...] = ()
) -> tuple[LiveSizes, LiveSizes | None]:
    """Return self and total live sizes by node, procedure or module. A series without nodes has no totals."""
    recorded, tree, inside = census(run, series), code.call_tree(run), bands_within(run, series, within + drill)
    nodes = np.where(inside, recorded.bands["node"], -1)
    if by == "node":
        # Bands that have no node count towards a sole root.
        rooted = np.where(inside, np.maximum(nodes, 0), -1) if len(tree.roots) == 1 else nodes
        return self_live(recorded, nodes, len(tree)), total_live(recorded, tree, rooted, None, len(tree))
    flat = code.flat_list(run, by)
    count = len(flat.names)
    row_of_band = pick(flat.row_of_procedure, recorded.bands["procedure"], missing=count - 1)
    own = self_live(recorded, np.where(inside, row_of_band, -1), count)
    if not recorded.records("node"):
        return own, None
    return own, total_live(recorded, tree, nodes, code.rows_of_nodes(run, by, drill), count)


@cached_recent
def group_curves(run: Run, breakdown: Breakdown, within: tuple[Subject, ...]) -> Curves:
    """Return the curve of each group of a breakdown, counting only the bands of these subjects."""
    groups, bands = grouping(run, *breakdown), bands_within(run, breakdown.series, within)
    group_is_inside = np.bincount(groups.group_of_band, bands) > 0
    if (group_is_inside[groups.group_of_band] == bands).all():  # No group is split, and those outside are not listed.
        return groups.curves
    return Curves(groups.census, np.where(bands, groups.group_of_band, -1), len(groups.names))


def survival(run: Run, groups: Grouping, samples: slice, count: int) -> tuple[Sizes, Shares] | None:
    """Return each group's peak before a collection and the share that survived, if garbage was counted too."""
    after, series = groups.census, garbage_series(run, groups.census.track)
    if series is None:
        return None
    before = grouping(run, series, groups.dimension)
    _, in_after, in_before = np.intersect1d(after.times[samples], before.census.times, return_indices=True)
    row_of_band = np.array([groups.index.get(name, -1) for name in before.names])[before.group_of_band]
    met = before.census.curves(row_of_band, count, in_before)
    survived = after.curves(groups.group_of_band, count, in_after + samples.start).sum(axis=0)
    return met.max(axis=0, initial=0), np.minimum(ratio(survived, met.sum(axis=0)), 1)


def trend_scores(curves: Sizes) -> Shares:
    """Return for each column, from 0 to 1, how evenly it rises up to its peak, how far, and for how much of the run."""
    steps, peak = np.arange(len(curves), dtype=float)[:, None], curves.argmax(axis=0)
    rising, length = steps <= peak, peak + 1
    mean_time, mean_size = peak / 2, (curves * rising).sum(axis=0) / length
    time = np.where(rising, steps - mean_time, 0)
    size = np.where(rising, curves - mean_size, 0)
    correlation = _correlations(time, size)
    highest = curves.max(axis=0)
    gain = np.nan_to_num(ratio(highest - curves[0], highest))
    share_of_run = length / len(curves)
    score = correlation.clip(0) ** 2 * gain * np.sqrt(share_of_run)
    return np.where(length >= _SHORTEST_RISE, score, 0)


def _correlations(time: Times, size: Sizes) -> Shares:
    """Return Pearson's r for each column, or 0 where either is constant. Both have had their means taken off."""
    products = (time * size).sum(axis=0)
    time_squares, size_squares = (time**2).sum(axis=0), (size**2).sum(axis=0)
    return np.nan_to_num(ratio(products, np.sqrt(time_squares * size_squares)))


def correlations(curves: Sizes, model: Sizes) -> Amounts:
    """Return the correlation of each column with the model; NaN for a level one."""
    centred, centred_model = curves - curves.mean(axis=0), model - model.mean()
    return ratio(centred_model @ centred, np.sqrt((centred**2).sum(axis=0) * (centred_model**2).sum()))
