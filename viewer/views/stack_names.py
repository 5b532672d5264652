"""How a band that is a whole stack reads once frames are folded."""

from collections.abc import Callable

import numpy as np

from viewer.data.analysis.live.census import census
from viewer.data.analysis.live.groupings import Grouping
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.stacks.code import call_tree
from viewer.data.analysis.stacks.folded_run import FoldedRun
from viewer.data.model.stack_labels import CALLED_BY


def from_charged_frame(run: FoldedRun, stacks: Grouping) -> Callable[[str], str]:
    """Return what shortens a stack for the eye: it starts at the frame that it is charged to, and names its callee."""
    shorten, tree = metadata(run).vocabulary.shorten, call_tree(run.unfolded)
    nodes = census(run.unfolded, stacks.census.id).bands["node"]
    _, first_bands = np.unique(stacks.group_of_band, return_index=True)

    def shortened(label: str) -> str:
        node = int(nodes[first_bands[stacks.index[label]]]) if label in stacks.index else -1
        frames, path = label.split(CALLED_BY), tree.path(node)
        charged = int((run.moved[path] == run.moved[node]).sum()) - 1
        if not 0 < charged < len(frames):
            return shorten(label)
        return f"{shorten(CALLED_BY.join(frames[charged:]))}, by way of {shorten(frames[charged - 1])}"

    return shortened
