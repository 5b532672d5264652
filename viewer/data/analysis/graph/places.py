"""Where the classes and functions of a heap graph are written, if its snapshot says so."""

import numpy as np

from viewer.data.analysis.database import string_id, strings
from viewer.data.analysis.graph.snapshots import Snapshot, snapshot_series
from viewer.data.array_types import Mask, ObjectIds
from viewer.data.arrays import count_by
from viewer.data.model.object_columns import ObjectColumns
from viewer.data.run import Run


def place_of_objects(snapshot: Snapshot, objects: ObjectIds | Mask) -> str | None:
    """Return the commonest `file:line` of these objects' classes, or of the functions that they are, named or not."""
    if not _has_places(snapshot):
        return None
    counts = count_by(snapshot["place"][objects])
    return strings(snapshot.run)[int(np.argmax(counts))] if counts.any() else None


def place_of_name(run: Run, name: str) -> str | None:
    """Return the `file:line` of a class, or of a function as paths spell it: `onChange()`, in the last snapshot."""
    snapshot = next((series[-1] for series in snapshot_series(run).values() if _has_places(series[-1])), None)
    if snapshot is None or (name_id := string_id(run, name)) is None:
        return None
    return place_of_objects(snapshot, (snapshot["type"] == name_id) | (snapshot["name"] == name_id))


def _has_places(snapshot: Snapshot) -> bool:
    return "place" in ObjectColumns(snapshot.run.database.folder, snapshot.graph)
