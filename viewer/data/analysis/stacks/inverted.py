"""The inverted tree: each procedure that has costs of its own, and under it the callers that led there."""

from dataclasses import dataclass

import numpy as np

from viewer.data.analysis.database import cached
from viewer.data.analysis.live.census import census, series_tracks
from viewer.data.analysis.selection import Subject
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.costs import read_costs
from viewer.data.array_types import Amounts, NodeIds, Rows, Shares
from viewer.data.arrays import ratio
from viewer.data.model.tree import Tree, tree_in_preorder
from viewer.data.run import Run

# A whole inverted tree grows with the number of stacks times their depth. In a large one only the heavy paths go on.
_MOST_FRAMES = 200_000
_LEAST_SHARE = 1e-4  # of the run, for a path that is followed in a large tree
_MOST_FRAMES_OF_HEAVY_PATHS = 3_000_000
_DRILLS_KEPT = 2


@dataclass
class InvertedTree:
    """Its rows are the same for every range and measure. A stack counts towards one row for each of its frames."""

    tree: Tree  # a node's children are its callers
    stacks: NodeIds  # for each frame, its stack's node in the call tree
    rows: Rows  # for each frame, its node in this tree
    cut: bool  # some light or deep callers are left out

    def sums(self, self_costs: Amounts) -> Amounts:
        """Return how much of the self costs by node of the call tree came through each node of this one."""
        return np.bincount(self.rows, self_costs[self.stacks], len(self.tree)).astype(float)


def _shares(run: Run) -> Shares:
    """Return each node's largest share of the run's allocation, time or live memory."""
    count = len(code.call_tree(run))
    costs = filter(None, (read_costs(run, "allocated", "node"), read_costs(run, "time", "node")))
    weights = [each.self_costs[each.unit] for each in costs]
    for series in (census(run, number) for number in series_tracks(run)):
        nodes = series.bands["node"]
        # Bands that have no node count towards the root.
        weights += [np.bincount(nodes.clip(0), series.band_weights, count)] * series.records("node")
    return np.asarray(np.max([np.zeros(count), *(np.nan_to_num(ratio(w, w.sum())) for w in weights)], axis=0))


def _invert(run: Run, drill: tuple[Subject, ...]) -> InvertedTree:
    """Walk all stacks up together, a frame at a time, to the root or to where the tree is drilled."""
    tree, subtree, shares = code.call_tree(run), code.drilled_subtree(run, drill), _shares(run)
    caller, width = subtree.parents(tree), int(tree.procedure.max()) + 1
    has_cost = (shares > 0) & subtree.inside
    frames = stacks = np.flatnonzero(has_cost)
    if not len(stacks):
        return InvertedTree(Tree(stacks, stacks), stacks, stacks, cut=False)
    is_large = tree.totals(has_cost.astype(int)).sum() > _MOST_FRAMES
    rows = np.full(len(stacks), -1)
    calls_by_level, stacks_by_level, rows_by_level = [], [], []
    row_count, frame_count, cut = 0, 0, False
    while len(frames) and frame_count < _MOST_FRAMES_OF_HEAVY_PATHS and row_count - len(shares) < _MOST_FRAMES:
        # A call is a row of the level before together with the next procedure, in one number.
        calls, call_of_stack = np.unique((rows + 1) * width + tree.procedure[frames], return_inverse=True)
        rows = row_count + call_of_stack
        calls_by_level.append(calls)
        stacks_by_level.append(stacks)
        rows_by_level.append(rows)
        row_count, frame_count = row_count + len(calls), frame_count + len(frames)
        is_light = is_large & (np.bincount(call_of_stack, shares[stacks]) < _LEAST_SHARE)[call_of_stack]
        cut |= bool((is_light & (caller[frames] >= 0)).any())
        followed = ~is_light & (caller[frames] >= 0)
        frames, stacks, rows = caller[frames[followed]], stacks[followed], rows[followed]
    calls = np.concatenate(calls_by_level)
    inverted, places = tree_in_preorder((calls // width - 1).tolist(), (calls % width).tolist())
    all_rows = places[np.concatenate(rows_by_level)]
    return InvertedTree(inverted, np.concatenate(stacks_by_level), all_rows, cut or bool(len(frames)))


inverted_tree = cached(_invert, _DRILLS_KEPT)
