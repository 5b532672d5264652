"""Make series of the censuses that are opened together."""

import re
from pathlib import Path
from typing import NamedTuple, cast

from viewer.data.model.recording import Recording
from viewer.data.model.series import Band

_DIGITS = re.compile(r"\d+")
_NO_BYTES = "This census has counts only. Take it with `bytes: true` to see sizes."


class Leaf(NamedTuple):
    path: str
    objects: float | None
    size: float | None


class Snapshot(NamedTuple):
    breakdown: str
    divided: frozenset[str]
    leaves: list[Leaf]


class Snapshots(list[Snapshot]):
    """The censuses in one file."""


def join_snapshots(recordings: list[Recording]) -> None:
    """One series for each breakdown, in the order of the files, or of their numbers if only those differ."""
    files = [recording for recording in recordings if isinstance(recording.evidence, Snapshots)]
    if len({_DIGITS.sub("", file.path) for file in files}) == 1:
        files.sort(key=lambda file: [int(digits) for digits in _DIGITS.findall(file.path)])
    alike: dict[tuple[str, frozenset[str], bool], list[tuple[Recording, str, Snapshot]]] = {}
    for file in files:
        for number, snapshot in enumerate(censuses := cast(Snapshots, file.evidence), 1):
            label = Path(file.path).name + (f" #{number}" if len(censuses) > 1 else "")
            sized = any(leaf.size is not None for leaf in snapshot.leaves)
            alike.setdefault((snapshot.breakdown, snapshot.divided, sized), []).append((file, label, snapshot))
    for (breakdown, _, sized), samples in alike.items():
        owner = samples[0][0]
        track = owner.track(f"census by {breakdown}", "count", counts="snapshot")
        series = owner.new_series(track, breakdown, "bytes", note=None if sized else _NO_BYTES)
        for time, (_file, label, snapshot) in enumerate(samples, 1):
            paths, objects, sizes = zip(*snapshot.leaves, strict=True)
            slots = [series.band_index(path, Band(path, type=path)) for path in paths]
            series.add_sample(time, slots, sizes, objects, label)
