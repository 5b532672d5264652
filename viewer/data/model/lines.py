"""The lines of source at which the calls of a stack were made.

A node of the call tree is a stack of procedures, so it merges the calls that one procedure makes on different lines.
A *frame* is a stack of lines, and frames form a finer tree beside that one. An importer that knows the lines calls
`add_frames`, and puts the ids into the column `frame` of a profile, or into `Band.frame`. The ids are unique in the
run at once, so linking never moves them.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from viewer.data.array_types import BandIds, FrameIds, Sizes
from viewer.data.model.series import Series
from viewer.data.model.store import Line, Store
from viewer.data.model.tree import Tree, tree_of_stacks


def add_frames(store: Store, tree: Tree) -> int:
    """Write a tree that has ids of `store.lines` in place of procedures. Return the id of its first frame."""
    first = store.frame_count
    store.frame_count += len(tree)
    ids = np.arange(first, store.frame_count, dtype=np.int32)
    parent = np.where(tree.parent < 0, -1, tree.parent + first)
    store.add("frames", id=ids, parent=parent, last=tree.last + first, line=tree.procedure)
    return first


def add_stacks_of_lines(store: Store, stacks: Iterable[Sequence[Line]]) -> list[int]:
    """Write these stacks, each with its outermost line first, and return the frame at which each ends."""
    tree, ends = tree_of_stacks([store.lines[line] for line in stack] for stack in stacks)
    first = add_frames(store, tree)
    return [first + end for end in ends]


def split_latest_sample(series: Series, *, bands: BandIds, frames: FrameIds, sizes: Sizes) -> None:
    """Say how a sample's bands divide among frames, in a series whose bands merge several. A frame may repeat."""
    sample = len(series.times) - 1
    series.store.add("frame_sizes", series=series.id, sample=sample, band_index=bands, frame=frames, size=sizes)
