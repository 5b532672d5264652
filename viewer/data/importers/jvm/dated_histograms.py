"""Put class histograms on the clock of a log or flight recording, if each stands under its date in ISO 8601.

`record` writes them so, with the date at which each was finished, and so does `date -Iseconds` before `jcmd`.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from viewer.data.array_types import Times
from viewer.data.importers.jvm.execution import Execution
from viewer.data.importers.jvm.siblings import stem
from viewer.data.model.recording import Recording
from viewer.data.model.snapshots import Snapshots, add_snapshot

_CAUSE = "Heap Inspection Initiated GC"
_SLACK = 2.0  # seconds by which a date may lie outside the execution


def join_dated_histograms(recordings: Sequence[Recording[Any]], executions: Sequence[Execution]) -> None:
    """Make a series of each execution's histograms, and mark their pauses. Others are left to `join_snapshots`."""
    files_of: dict[Execution, list[tuple[Recording[Any], Times]]] = defaultdict(list)
    for file in (recording for recording in recordings if isinstance(recording.evidence, Snapshots)):
        for execution in _candidates(file, recordings, executions):
            if (times := _times_in(execution, file.evidence)) is not None:
                files_of[execution].append((file, times))
                break
    for execution, files in files_of.items():
        tables = {time: table for file, times in files for time, table in zip(times, file.evidence, strict=True)}
        owner, by_class = files[0][0], tables[min(tables)].breakdown
        series = owner.new_series(execution.track, by_class.name, by_class.unit, note=by_class.note)
        for time in sorted(tables):
            add_snapshot(series, float(time), tables[time].sizes)
        execution.track.stop = max(execution.track.stop, float(max(tables)))
        execution.pauses["census"][execution.pauses["reason"] == execution.store.strings.get(_CAUSE, -1)] = 1
        for file, _ in files:
            file.evidence, file.joined_tracks = None, [execution.track]


def _candidates(
    file: Recording[Any], recordings: Sequence[Recording[Any]], executions: Sequence[Execution]
) -> list[Execution]:
    """Return the executions that a file may be of. Several JVMs can run at once, so among those its stem decides."""
    if len(executions) == 1:
        return list(executions)
    namesakes = [other for other in recordings if stem(Path(other.path)) == stem(Path(file.path))]
    tracks = {track for other in namesakes for track in (*other.tracks, *other.joined_tracks)}
    return [execution for execution in executions if execution.track in tracks]


def _times_in(execution: Execution, tables: Snapshots) -> Times | None:
    """Return the time of each table, or None unless all have dates of their own that lie within the execution."""
    track = execution.track
    if not (track.zero_date and track.clock == "wall"):
        return None
    try:
        dates = [datetime.fromisoformat(table.label or "") for table in tables]
    except ValueError:
        return None
    if not all(date.tzinfo for date in dates) or len(set(dates)) < len(dates):
        return None
    times = np.array([(date - track.zero_date).total_seconds() for date in dates])
    return times if times.min() >= 0 and times.max() <= track.stop + _SLACK else None
