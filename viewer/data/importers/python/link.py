"""Join Python's files: the processes of one recording, and tracemalloc's dumps into a series."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from viewer.data.importers.python.application import application_among
from viewer.data.importers.python.stacks import StackSizes, StackTreeBuilder, add_stack_sample, new_stack_series
from viewer.data.model.process import SUFFIX, Process
from viewer.data.model.recording import Recording
from viewer.data.model.snapshots import numbers_in

_OF_A_CHILD = re.compile(r"(?:-\d+\+*)?\.pyheap(?:\.\w+)?$")
_ONE_FRAME = "Only the innermost frame was traced, so what a library allocates cannot be charged to its caller."


class TracemallocDump(NamedTuple):
    """One snapshot of tracemalloc's."""

    live: StackSizes
    depth: int  # the most frames that were kept of a stack


class LoadedPackages(NamedTuple):
    """The installed packages that a process has imported."""

    names: set[str]


def _family(path: Path) -> str:
    """Return what the names of one recording's files share, or those of one series of dumps."""
    return _OF_A_CHILD.sub(".pyheap", path.name) if ".pyheap" in path.name else re.sub(r"\d+", "0", path.name)


def siblings(path: Path) -> Iterator[Path]:
    """Yield the other files of a recording. A worker has no process file of its own, but shares the command's."""
    family = _family(path)
    process_file = family.removesuffix(".pyheap") + SUFFIX
    others = (other for other in sorted(path.parent.iterdir()) if other != path)
    return (other for other in others if _family(other) == family or other.name == process_file)


def link(recordings: list[Recording[Any]]) -> None:
    dumps = [recording for recording in recordings if isinstance(recording.evidence, TracemallocDump)]
    if dumps:
        _join_dumps(dumps)
    tracks = [track for recording in recordings if recording not in dumps for track in recording.tracks]
    for track in tracks if len(tracks) > 1 else ():
        track.name = f"process {track.process}"


def link_process(process: Process, recordings: list[Recording[Any]]) -> None:
    """Tell all processes of a recording which application the command runs, and whether it was stopped."""
    # A server may load its application only in its workers.
    loaded = [recording.evidence for recording in recordings if isinstance(recording.evidence, LoadedPackages)]
    application = application_among(process.command[1:], {name for each in loaded for name in each.names})
    for recording in recordings:
        if application:
            recording.metadata["application"] = application
        if process.was_stopped:
            recording.metadata["stopped"] = "yes"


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
