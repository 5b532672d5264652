"""Join the files of one JVM run, so that each pause counts once."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from viewer.data.importers.jvm.execution import Execution
from viewer.data.importers.jvm.rotation import join_parts, other_parts
from viewer.data.importers.jvm.writer import write
from viewer.data.model.recording import Recording
from viewer.data.model.timeline import name_tracks_by_file

LOG_FORMATS = ("jvm-gc-log", "jvm-gc-log-legacy")


def siblings(path: Path) -> Iterator[Path]:
    return other_parts(path)


def link(recordings: list[Recording[Any]]) -> None:
    logs = [recording for recording in recordings if recording.sources[0][1] in LOG_FORMATS]
    executions = {chain.parts[0].execution: chain.files[0] for chain in join_parts(logs)}
    for execution in executions:
        write(execution)
    if executions:
        main = max(executions, key=lambda execution: (len(execution.pauses), len(execution.sizes)))
        _describe(executions[main], main)
    name_tracks_by_file(recordings)


def _describe(recording: Recording[Any], execution: Execution) -> None:
    """Make the metadata of this execution that of the run."""
    recording.metadata |= execution.metadata | {"allocated": "inferred"}
    if date := execution.track.zero_date:
        recording.metadata["date"] = date.isoformat(" ", "seconds")
