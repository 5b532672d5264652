"""Join the dumps of each process into a series by class, on the clock of its log or flight recording.

A dump has the date but no uptime, and no process id except in the name that the JVM gives it. Its ids are addresses,
which the collector changes, so they do not tell which objects are new.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.jvm.causes import OUT_OF_MEMORY
from viewer.data.importers.jvm.execution import Execution
from viewer.data.model.recording import Recording
from viewer.data.model.series import SampleGraph
from viewer.data.model.snapshots import BandSize, add_snapshot, without_copies
from viewer.data.model.store import MAJOR
from viewer.data.model.track import Track

_NAMED_BY_JVM = re.compile(r"java_pid(\d+)\.")
_DUMP_CAUSE = "Heap Dump Initiated GC"
_LONGEST_QUIET = 600  # seconds after the last thing in a log, for a dump to be of its execution
_LAST_DATE = 1e10  # seconds since 1970; a later one is damaged


class HprofDump(NamedTuple):
    """What the linker needs of one dump."""

    graph: int | None  # None if it is cut off or damaged
    census: list[BandSize]
    epoch_seconds: float
    ran_out_of_memory: bool


def join_dumps(recordings: Sequence[Recording[Any]], executions: Iterable[Execution]) -> None:
    """Make the series. The pauses that dumps caused are marked, so this comes before the executions are written."""
    groups: dict[object, list[Recording[HprofDump]]] = defaultdict(list)
    dumps = [recording for recording in recordings if isinstance(recording.evidence, HprofDump)]
    processes = {_process(file) for file in dumps} - {None}
    dumps.sort(key=lambda file: file.evidence.epoch_seconds)
    for file in without_copies(dumps, _identity, "dump"):
        # The census of a part would look like a heap that has shrunk.
        groups[_process(file) if len(processes) > 1 else None, file.evidence.graph is None].append(file)
    for files in groups.values():
        track, times = _place(files, list(executions))
        if len(processes) > 1 and track in files[0].tracks:
            track.process = _process(files[0])
        if not executions:
            files[0].metadata["program"] = _label(files[0])
        series = files[0].new_series(track, "class", "bytes", note="shallow sizes")
        for file, time in zip(files, times, strict=True):
            add_snapshot(series, time, file.evidence.census, _label(file))
            if file.evidence.ran_out_of_memory:
                file.store.add("markers", track=track.id, time=[time], text=[OUT_OF_MEMORY])
            if file.evidence.graph is not None:
                series.graphs.append(SampleGraph(file.evidence.graph, keeps_ids=False))


def _process(file: Recording[HprofDump]) -> str | None:
    named = _NAMED_BY_JVM.match(Path(file.path).name)
    return named[1] if named else None


def _label(file: Recording[HprofDump]) -> str:
    return Path(file.path).name.partition(".hprof")[0]


def _identity(dump: HprofDump) -> tuple[float | None, ...]:
    return dump.epoch_seconds, *(row.size for row in dump.census)


def _place(files: list[Recording[HprofDump]], executions: list[Execution]) -> tuple[Track, list[float]]:
    """Return the track and the times of one process's dumps, which are in order."""
    dumps = [file.evidence for file in files]
    for execution in executions:
        times = _times_by_date(dumps, execution) if execution.track.zero_date else _times_by_pauses(dumps, execution)
        if times is not None and (np.diff(times) > 0).all():
            execution.pauses["census"][_is_for_a_dump(execution)] = 1
            execution.track.stop = max(execution.track.stop, float(times[-1]))
            return execution.track, times.tolist()
    if executions:
        cause = "fits neither the dates nor the pauses of the other files"
        files[0].notes.append(f"{Path(files[0].path).name} {cause}, so it has an axis of its own.")
    dates = np.array([dump.epoch_seconds for dump in dumps])
    if len(dumps) > 1 and (np.diff(dates) > 0).all() and dates[-1] < _LAST_DATE:
        zero_date = datetime.fromtimestamp(dates[0], UTC)
        return files[0].track("heap dumps", "wall", zero_date=zero_date), (dates - dates[0]).tolist()
    return files[0].track("heap dumps", "count", counts="dump"), [float(number + 1) for number in range(len(dumps))]


def _times_by_date(dumps: list[HprofDump], execution: Execution) -> Array | None:
    assert execution.track.zero_date
    times = np.array([dump.epoch_seconds for dump in dumps]) - execution.track.zero_date.timestamp()
    last = max(execution.track.stop, _pause_ends(execution).max(initial=0))
    return times if times[0] >= 0 and times[0] <= last + _LONGEST_QUIET else None


def _times_by_pauses(dumps: list[HprofDump], execution: Execution) -> Array | None:
    """A dump on request follows a pause of its own. One for lack of memory follows a run of full collections."""
    ends = _pause_ends(execution)
    is_requested = np.array([not dump.ran_out_of_memory for dump in dumps])
    after_request = np.sort(ends[_is_for_a_dump(execution)])
    if is_requested.any() and len(after_request) != is_requested.sum():
        return None
    times = np.zeros(len(dumps))
    times[is_requested] = after_request[: is_requested.sum()]
    if not is_requested.all():
        after_full = ends[(execution.pauses["kind"] == MAJOR) & ~_is_for_a_dump(execution)]
        if not len(after_full):
            return None
        times[~is_requested] = after_full.max()
    return times


def _is_for_a_dump(execution: Execution) -> Array:
    return np.asarray(execution.pauses["reason"] == execution.store.strings.get(_DUMP_CAUSE, -1))


def _pause_ends(execution: Execution) -> Array:
    starts = execution.pauses["start"]
    return starts if execution.track.clock == "count" else starts + np.nan_to_num(execution.pauses["duration"])
