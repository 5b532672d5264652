"""Where the classes and functions of a heap graph are written, if its snapshot says so."""

import numpy as np

from viewer.data.analysis.database import rows, strings
from viewer.data.analysis.graph.snapshots import Snapshot
from viewer.data.array_types import ObjectIds
from viewer.data.arrays import count_by
from viewer.data.run import Run


def place_of_name(run: Run, name: str) -> str | None:
    """Return the `file:line` of a class, or of a function as paths spell it: `onChange()`.

    Of namesakes, it is that of the one with most objects.
    """
    query = "SELECT src FROM private.graph_places WHERE name = ? GROUP BY src ORDER BY sum(objects) DESC, src LIMIT 1"
    return next((str(src) for (src,) in rows(run, query, name)), None)


def place_of_objects(snapshot: Snapshot, objects: ObjectIds) -> str | None:
    """Return the commonest `file:line` of these objects' classes, or of the functions that they are, named or not."""
    if not rows(snapshot.run, "FROM private.graph_places WHERE graph = ? LIMIT 1", snapshot.graph):
        return None
    counts = count_by(snapshot["place"][objects])
    return strings(snapshot.run)[int(np.argmax(counts))] if counts.any() else None
