"""A run as it looks with some frames taken out of its stacks."""

from viewer.data.array_types import NodeIds
from viewer.data.model.tree import Tree
from viewer.data.run import Run


class FoldedRun(Run):
    """It shares the database of `unfolded`, and has its own tree and its own cached results.

    Whatever reads nodes from the database moves them to this tree, so all other analysis works on it unchanged.
    """

    def __init__(self, unfolded: Run, tree: Tree, moved: NodeIds, origin: NodeIds) -> None:
        super().__init__(unfolded.database, unfolded.runtime_named)
        self.cursors = unfolded.cursors
        self.unfolded = unfolded
        self.tree = tree
        self.moved = moved  # for each recorded node, the node that has its costs now
        self.origin = origin  # for each node, the first recorded node that it stands for


def unfolded(run: Run) -> Run:
    """Return the run with its stacks as they were recorded."""
    return run.unfolded if isinstance(run, FoldedRun) else run
