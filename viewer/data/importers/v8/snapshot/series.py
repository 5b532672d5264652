"""Join the heap snapshots of each thread into a series by class."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from viewer.data.importers.v8.evidence import SNAPSHOT_REASON
from viewer.data.importers.v8.saved_files import by_thread, origin, place
from viewer.data.model.recording import Recording
from viewer.data.model.series import SampleGraph
from viewer.data.model.snapshots import BandSize, add_snapshot, without_copies

_IDS_START_ANEW = "Object ids start anew between the snapshots, as in another process, so what is new is not known."


class SnapshotFile(NamedTuple):
    """What the linker needs of one snapshot."""

    graph: int
    census: list[BandSize]
    last_id: int  # Newer objects have higher ids.
    landmarks: frozenset[tuple[int, int]]  # the ids and names of its oldest functions

    def shares_ids_with(self, other: "SnapshotFile") -> bool:
        """Return whether an id means the same object in both. It does in one process, until a debugger detaches."""
        return 2 * len(self.landmarks & other.landmarks) >= len(self.landmarks)


def join_heap_snapshots(recordings: Sequence[Recording[Any]]) -> None:
    for thread in by_thread([file for file in recordings if isinstance(file.evidence, SnapshotFile)]):
        files = without_copies(thread, _identity, "snapshot")
        if all(later.evidence.shares_ids_with(earlier.evidence) for earlier, later in pairwise(files)):
            files.sort(key=lambda file: file.evidence.last_id)
        else:
            files[0].notes.append(_IDS_START_ANEW)
        track, times = place(files, recordings, SNAPSHOT_REASON, "snapshot")
        files[0].metadata["program"] = _program(files[0].path, is_alone=len(files) == 1)
        series = files[0].new_series(track, "class", "bytes")
        for sample, (file, time) in enumerate(zip(files, times, strict=True)):
            add_snapshot(series, time, file.evidence.census, _label(file.path))
            keeps_ids = sample > 0 and file.evidence.shares_ids_with(files[sample - 1].evidence)
            series.graphs.append(SampleGraph(file.evidence.graph, keeps_ids))


def _program(path: str, *, is_alone: bool) -> str:
    """Return what to call a run: by its process, or by its first file without the number of the snapshot."""
    if saver := origin(path):
        return f"node {saver.process}"
    return Path(path).name if is_alone else _label(path).rstrip("0123456789-_. ") or Path(path).name


def _label(path: str) -> str:
    """Return the time of day in a name that Node gave, or else the file's name."""
    name = Path(path).name
    if not origin(path):
        return name.partition(".heapsnapshot")[0]
    _heap, _date, time, *_ = name.split(".")
    hours, minutes, seconds = time[:2], time[2:4], time[4:]
    return f"{hours}:{minutes}:{seconds}"


def _identity(snapshot: SnapshotFile) -> tuple[float | None, ...]:
    return snapshot.last_id, *(row.size for row in snapshot.census)
