"""Join heap snapshots into series, for formats that record one census at a time and no history.

An importer leaves a file's `Snapshots` as its recording's evidence, and its runtime's linker calls `join_snapshots`.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import NamedTuple, TypeVar

from viewer.data.model.recording import Recording
from viewer.data.model.series import Band, Series

Evidence = TypeVar("Evidence")
_DIGITS = re.compile(r"\d+")


class SnapshotBreakdown(NamedTuple):
    """How a snapshot divides the heap. Snapshots with equal breakdowns are the samples of one series."""

    name: str  # singular and in lower case: "class"
    unit: str = "bytes"
    note: str | None = None
    variant: Hashable = None  # whatever else makes snapshots incomparable


class BandSize(NamedTuple):
    """How much one band holds in one snapshot."""

    band: Band  # known across snapshots by its label, else by its name
    size: float | None
    objects: float | None


class CensusSnapshot(NamedTuple):
    """One census of the heap that stands alone, until it is joined with others into a series."""

    breakdown: SnapshotBreakdown
    sizes: list[BandSize]
    time: float | None = None  # in seconds since the program started
    label: str | None = None  # else it goes by its file's name


class Snapshots(list[CensusSnapshot]):
    """The snapshots in one file, oldest first."""


def numbers_in(name: str) -> list[int]:
    """Return the key by which `heap2` sorts before `heap10`."""
    return [int(digits) for digits in _DIGITS.findall(name)]


def join_snapshots(recordings: Iterable[Recording]) -> None:
    """Make a series and a track for each breakdown. Unless each snapshot has a time of its own, the axis counts."""
    files = [(recording, recording.evidence) for recording in recordings if isinstance(recording.evidence, Snapshots)]
    if len({_DIGITS.sub("", recording.path) for recording, _ in files}) == 1:
        files.sort(key=lambda file: numbers_in(file[0].path))
    owners: dict[SnapshotBreakdown, list[Recording]] = defaultdict(list)
    labelled: dict[SnapshotBreakdown, list[tuple[str, CensusSnapshot]]] = defaultdict(list)
    for recording, snapshots in files:
        for number, snapshot in enumerate(snapshots, 1):
            label = snapshot.label or Path(recording.path).name + (f" #{number}" if len(snapshots) > 1 else "")
            owners[snapshot.breakdown].append(recording)
            labelled[snapshot.breakdown].append((label, snapshot))
    for breakdown, samples in labelled.items():
        by_time = {snapshot.time: (label, snapshot) for label, snapshot in samples if snapshot.time is not None}
        timed = len(by_time) == len(samples)
        owner = owners[breakdown][0]
        track = owner.track(f"census by {breakdown.name}", "wall" if timed else "count", counts="snapshot")
        series = owner.new_series(track, breakdown.name, breakdown.unit, note=breakdown.note)
        for recording in dict.fromkeys(owners[breakdown][1:]).keys() - {owner}:
            recording.joined_tracks += [*recording.tracks, track]
        for time, (label, snapshot) in sorted(by_time.items()) if timed else enumerate(samples, 1):
            add_snapshot(series, time, snapshot.sizes, label)


def add_snapshot(series: Series, time: float, sizes: list[BandSize], label: str | None = None) -> None:
    """Add one snapshot to a series, as its next sample."""
    bands = [series.band_index(row.band.label or row.band.name, row.band) for row in sizes]
    series.add_sample(time, bands, [row.size for row in sizes], [row.objects for row in sizes], label)


def without_copies(
    files: Iterable[Recording[Evidence]], identity: Callable[[Evidence], Hashable], noun: str
) -> list[Recording[Evidence]]:
    """Leave out a second copy of a snapshot, such as a compressed one, which would look like a pause in a leak."""
    distinct: dict[Hashable, Recording[Evidence]] = {}
    for file in files:
        first = distinct.setdefault(identity(file.evidence), file)
        if first is not file:
            file.leave_out(None)
            first.notes.append(f"{Path(file.path).name} is the same {noun} as {Path(first.path).name}.")
    return list(distinct.values())
