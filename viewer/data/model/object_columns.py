"""The objects of a heap graph, as one NumPy file for each column, beside the run's database.

They are only ever read whole, and a table of ten million rows took longer to write than its dominators took to find.

Objects are numbered from the root, 0, so that each comes after its holder and its dominator. -1 stands for none.

    id, size            as in the `HeapGraph`
    type, name          string ids
    holder, dominator   objects
    field               a string id: how the holder refers to it. -1 if nothing keeps it alive.
    retained            bytes
    is_outermost        None of its type dominates it.
    text, key           indexes into the graph's texts
    place               a string id: the `file:line` of its class, or of the function that it is.
                        V8 and Python have it.
    made_frame          the frame at which it was allocated (model/lines.py), which Python knows of some objects
    node                its number in the `HeapGraph`
    owner               its number in the table `graph_owners`

`other_source`, `other_target` and `other_field` have a row for each strong reference that is on no shortest path.
"""

import sys
from pathlib import Path
from typing import Literal

import numpy as np

from viewer.data.array_types import Values

#: These are kept in the order of the `HeapGraph`, and put in order when they are read, which few ever are.
BY_NODE = ("id", "text")
#: Mapping costs a fraction of reading. It is copy-on-write, since the kernels take only writable arrays.
#: Windows removes no file that is mapped, and a view may still hold a column when its run is closed.
_MAPPING: Literal["c"] | None = None if sys.platform == "win32" else "c"


def write_column(path: Path, values: Values) -> None:
    # `np.save` would not say that the disk is full.
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(values))
        file.write(np.ascontiguousarray(values).data)


class ObjectColumns:
    """The columns of one graph, by name. Each is written once."""

    def __init__(self, folder: Path, graph: int) -> None:
        self._folder, self._graph = folder, graph

    def __contains__(self, column: str) -> bool:
        return self._path(column).exists()

    def __getitem__(self, column: str) -> Values:
        if column == "key" and column not in self:  # No name in this graph is data.
            return np.broadcast_to(np.int32(-1), len(np.load(self._path("node"), mmap_mode="r")))
        values = np.asarray(np.load(self._path(column), mmap_mode=_MAPPING))
        return values[self["node"]] if column in BY_NODE else values

    def get(self, column: str) -> Values | None:
        """Return a column that only some graphs have."""
        return self[column] if self._path(column).exists() else None

    def __setitem__(self, column: str, values: Values) -> None:
        write_column(self._path(column), values)

    def _path(self, column: str) -> Path:
        return self._folder / f"graph-{self._graph}-{column}.npy"
