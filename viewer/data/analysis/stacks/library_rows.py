"""The tree of own code, in which each unbroken run of library frames is one row."""

import numpy as np

from viewer.data.analysis.database import cached
from viewer.data.analysis.selection import Folding
from viewer.data.analysis.stacks.code import call_tree, procedures
from viewer.data.analysis.stacks.folding import charged_by_name, with_nodes_charged
from viewer.data.analysis.stacks.library import nearest_marked
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.array_types import Counts
from viewer.data.arrays import pick
from viewer.data.kernels.forests import subtree_sums
from viewer.data.model.tree import children_finder
from viewer.data.run import Run


class LibraryRows:
    """A run whose tree keeps only the first frame of each call into a library, unless the user has opened that call."""

    def __init__(self, recorded: Run, folding: Folding) -> None:
        self._recorded_tree = tree = call_tree(recorded)
        self._own = own_code(recorded)
        by_name = charged_by_name(recorded, folding)[tree.procedure]
        is_library = self._own.folded[tree.procedure] & ~by_name
        is_library[0] &= len(tree.roots) > 1  # The only root stands for the whole program.
        caller = pick(nearest_marked(tree, ~by_name), tree.parent, missing=-1)
        is_inner = is_library & pick(is_library, caller, missing=False)
        entry = nearest_marked(tree, ~(is_inner | by_name))
        is_opened = np.array([name in folding.opened for name in procedures(recorded).unique_name], bool)
        is_hidden = is_inner & ~is_opened[tree.procedure[entry]]

        self.run = with_nodes_charged(recorded, by_name | is_hidden, recursion=folding.recursion)
        depths = tree.depth
        #: For each row, the most frames of any one stack that it stands for.
        self.frames: Counts = np.ones(len(self.run.tree), int)
        np.maximum.at(self.frames, self.run.moved[is_hidden], (depths - depths[entry] + 1)[is_hidden])
        self._calls_own_code = subtree_sums(tree.parent.astype(np.int32), ~self._own.folded[tree.procedure]) > 0
        self._recorded_nodes = children_finder(self.run.moved)

    def library(self, row: int) -> str:
        """Return the name of a row's library. A call of the standard library is named after the one it leads to."""
        first = int(self.run.tree.procedure[row])
        nodes = self._recorded_nodes(row)
        on_the_way = nodes[self._calls_own_code[nodes]]
        inside = self._recorded_tree.procedure[on_the_way if len(on_the_way) else nodes]
        others = inside[self._own.folded[inside] & ~self._own.standard[inside]]
        return self._own.library_of(int(others[0]) if self._own.standard[first] and len(others) else first)


def _library_rows(recorded: Run, folding: Folding) -> LibraryRows:
    return LibraryRows(recorded, folding)


library_rows = cached(_library_rows, 1)
