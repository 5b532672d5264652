"""Write the pauses of many tracks at once, with their phases, heap sizes and counters."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from viewer.data.array_types import Amounts, Counts, Durations, Rows, Sizes, StringIds, Times
from viewer.data.model.recording import Recording
from viewer.data.model.track import Track
from viewer.data.reading.columns import changes, running_sum


class Timeline:
    """A table with a row for each pause, whose columns the methods write to the store.

    `owner` is the index in `tracks` of each pause's track. Pauses without a `number` are numbered in the order of their
    `start`. On a clock that counts, the number is also the time.
    """

    def __init__(
        self, recording: Recording, tracks: Sequence[Track], owner: Rows, start: Times, number: Counts | None = None
    ) -> None:
        self.recording = recording
        if number is None:
            order = np.lexsort((start, owner))
            number = np.empty(len(owner), np.int32)
            number[order] = running_sum(np.ones(len(owner), np.int32), changes(owner[order]))
        self.number = number
        self.track = np.array([track.id for track in tracks], np.int32)[owner]
        self.time = np.where(np.array([track.clock == "count" for track in tracks], bool)[owner], number, start)

    def pauses(self, **columns: Any) -> None:
        self.recording.store.add("pauses", track=self.track, number=self.number, start=self.time, **columns)

    def heap(self, **measures: Sizes) -> None:
        """Add a heap sample at each pause where one of these measures is known."""
        rows = np.flatnonzero(~np.isnan(list(measures.values())).all(axis=0))
        self._add("heap", rows, time=self.time[rows], **{name: sizes[rows] for name, sizes in measures.items()})

    def phases(self, paths: str | StringIds, durations: Durations, rows: Rows | None = None) -> None:
        """Add one phase, or those with these string ids, to the given rows or to all. Zero and NaN are skipped."""
        kept = np.flatnonzero(durations > 0)
        if len(rows := kept if rows is None else rows[kept]):
            self._add("phases", rows, phase=paths if isinstance(paths, str) else paths[kept], duration=durations[kept])

    def counter(
        self, name: str, unit: str | None, topic: str, values: Amounts, rows: Rows | None = None, *, adds: bool
    ) -> None:
        """Add a counter to the given rows or to all. NaN is skipped, and so is a counter that is never known."""
        kept = np.flatnonzero(~np.isnan(values))
        if len(rows := kept if rows is None else rows[kept]):
            counter = self.recording.counter(name, unit, topic, adds=adds)
            self._add("counters", rows, time=self.time[rows], counter=counter, value=values[kept])

    def _add(self, table: str, rows: Rows, **columns: Any) -> None:
        self.recording.store.add(table, track=self.track[rows], number=self.number[rows], **columns)


def run_names(count: int) -> list[str]:
    """Return track names for so many runs that were appended to one file."""
    return ["run"] if count == 1 else [f"run {number}" for number in range(1, count + 1)]


def name_tracks_by_file(recordings: Sequence[Recording[Any]]) -> None:
    """Put the file's name into each track's name, if several files have tracks."""
    with_tracks = [recording for recording in recordings if recording.tracks]
    namesakes = Counter(Path(recording.path).name for recording in with_tracks)
    for recording in with_tracks if len(with_tracks) > 1 else ():
        path = Path(recording.path)
        file = path.name if namesakes[path.name] == 1 else str(Path(path.parent.name, path.name))
        for track in recording.tracks:
            track.name = file if track.name == "run" else f"{file}: {track.name}"
