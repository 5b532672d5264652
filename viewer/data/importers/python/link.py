"""Join Python's files: the processes of one recording, and tracemalloc's dumps into a series."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from viewer.data.importers.python.stacks import StackSizes, StackTreeBuilder, add_stack_sample, new_stack_series
from viewer.data.model.recording import Recording
from viewer.data.model.snapshots import numbers_in

_OF_A_CHILD = re.compile(r"(?:-\d+\+*)?\.pyheap(?:\.\w+)?$")
_ONE_FRAME = "Only the innermost frame was traced, so what a library allocates cannot be charged to its caller."


class TracemallocDump(NamedTuple):
    """One snapshot of tracemalloc's."""

    live: StackSizes
    depth: int  # the most frames that were kept of a stack


def _family(path: Path) -> str:
    """Return what the names of one recording's files share, or those of one series of dumps."""
    return _OF_A_CHILD.sub(".pyheap", path.name) if ".pyheap" in path.name else re.sub(r"\d+", "0", path.name)


def siblings(path: Path) -> Iterator[Path]:
    return (other for other in sorted(path.parent.iterdir()) if other != path and _family(other) == _family(path))


def link(recordings: list[Recording[Any]]) -> None:
    dumps = [recording for recording in recordings if isinstance(recording.evidence, TracemallocDump)]
    if dumps:
        _join_dumps(dumps)
    tracks = [track for recording in recordings if recording not in dumps for track in recording.tracks]
    for track in tracks if len(tracks) > 1 else ():
        track.name = f"process {track.process}"


def _join_dumps(files: list[Recording[TracemallocDump]]) -> None:
    if len({_family(Path(file.path)) for file in files}) == 1:
        files.sort(key=lambda file: numbers_in(file.path))
    owner = files[0]
    track = owner.track("tracemalloc", "count", counts="snapshot")
    stacks, series = StackTreeBuilder(owner), new_stack_series(owner, track)
    for number, file in enumerate(files, 1):
        stacks.read_functions([stack for stack, _, _ in file.evidence.live], near=Path(file.path).parent)
        add_stack_sample(series, stacks, number, file.evidence.live, label=Path(file.path).name)
        file.joined_tracks = [track]
    stacks.finish(series)
    owner.metadata["program"] = re.sub(r"[-_.]?\d*(\..*)?$", "", Path(owner.path).name) or "python"
    if all(file.evidence.depth == 1 for file in files):
        owner.notes.append(f"{_ONE_FRAME} Call tracemalloc.start(25) for more.")
