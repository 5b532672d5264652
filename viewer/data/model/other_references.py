"""The references that lead to an object besides the one from its holder. They tell what several owners hold."""

from typing import NamedTuple

import numpy as np

from viewer.data.array_types import Codes, EdgeIds, ObjectIds, Offsets

_OBJECTS_AT_ONCE = 500_000  # bounds the memory


class OtherEdges(NamedTuple):
    """Some edges of a graph, with the objects that they leave."""

    edge: EdgeIds
    source: ObjectIds


def other_edges(first_edge: Offsets, target: ObjectIds, rank: Codes, holder: ObjectIds, last_rank: int) -> OtherEdges:
    """Return the edges up to a rank that leave a reached object, and lead to one that has another holder."""
    edges, sources = [], []
    for start in range(0, len(holder), _OBJECTS_AT_ONCE):
        bounds = first_edge[start : start + _OBJECTS_AT_ONCE + 1]
        span = slice(bounds[0], bounds[-1])
        source = np.repeat(np.arange(start, start + len(bounds) - 1, dtype=np.int32), np.diff(bounds))
        is_other = (rank[span] <= last_rank) & (holder[target[span]] != source) & (holder[source] >= 0)
        edges.append(np.flatnonzero(is_other).astype(np.int32) + bounds[0])
        sources.append(source[is_other])
    return OtherEdges(edge=np.concatenate(edges), source=np.concatenate(sources))
