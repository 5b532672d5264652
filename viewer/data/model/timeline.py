"""Write the pauses of many tracks at once, with all that belongs to them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from viewer.data.arrays import Array
from viewer.data.model.recording import Recording
from viewer.data.model.track import Track
from viewer.data.reading.columns import changes, running_sum


class Timeline:
    """One row for each pause. `lane` indexes `tracks`; on a counting clock, `start` only orders the rows."""

    def __init__(
        self, recording: Recording, tracks: Sequence[Track], lane: Array, start: Array, number: Array | None = None
    ) -> None:
        self._recording, self._store = recording, recording.store
        if number is None:
            order = np.lexsort((start, lane))
            number = np.empty(len(lane), np.int32)
            number[order] = running_sum(np.ones(len(lane), np.int32), changes(lane[order]))
        self.number = number
        self.track = np.array([track.id for track in tracks], np.int32)[lane]
        self.time = np.where(np.array([track.clock == "count" for track in tracks], bool)[lane], number, start)

    def pauses(self, **columns: Any) -> None:
        self._store.add("pauses", track=self.track, number=self.number, start=self.time, **columns)

    def heap(self, **measures: Array) -> None:
        rows = np.flatnonzero(~np.isnan(list(measures.values())).all(axis=0))
        sizes = {name: column[rows] for name, column in measures.items()}
        self._store.add("heap", track=self.track[rows], number=self.number[rows], time=self.time[rows], **sizes)

    def phases(self, paths: str | Array, durations: Array, rows: Array | None = None) -> None:
        """Add one phase, or those with these word ids, to the given rows or to all. Zero and NaN are skipped."""
        kept = np.flatnonzero(durations > 0)
        if len(rows := kept if rows is None else rows[kept]):
            phase = paths if isinstance(paths, str) else paths[kept]
            self._store.add(
                "phases", track=self.track[rows], number=self.number[rows], phase=phase, duration=durations[kept]
            )

    def counter(
        self, name: str, unit: str | None, topic: str, values: Array, rows: Array | None = None, *, adds: bool
    ) -> None:
        """Add a counter to the given rows or to all. NaN is skipped, and so is a counter that is never known."""
        kept = np.flatnonzero(~np.isnan(values))
        if len(rows := kept if rows is None else rows[kept]):
            self._store.add(
                "counters",
                track=self.track[rows],
                number=self.number[rows],
                time=self.time[rows],
                counter=self._recording.counter(name, unit, topic, adds=adds),
                value=values[kept],
            )


def run_names(count: int) -> list[str]:
    return ["run"] if count == 1 else [f"run {number}" for number in range(1, count + 1)]


def name_tracks_by_file(recordings: list[Recording]) -> None:
    """Where several files have tracks, each lane says which it is from."""
    with_tracks = [recording for recording in recordings if recording.tracks]
    for recording in with_tracks if len(with_tracks) > 1 else ():
        file = Path(recording.path).name
        for track in recording.tracks:
            track.name = file if track.name == "run" else f"{file}: {track.name}"
