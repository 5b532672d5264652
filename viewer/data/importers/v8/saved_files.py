"""Sort the snapshots or the profiles of a run into series, and put each series on the clock of its trace."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from viewer.data.importers.v8.evidence import PROFILE_REASON, Isolate, Isolates
from viewer.data.importers.v8.trace_lines import collection_starts
from viewer.data.model.process import SUFFIX
from viewer.data.model.recording import Recording
from viewer.data.model.snapshots import numbers_in
from viewer.data.model.track import Track
from viewer.data.reading.unpack import first_bytes

#: Heap.DATE.TIME.PID.THREAD.SEQUENCE.heapsnapshot
_NAMED_BY_NODE = re.compile(r"Heap\.\d{8}\.\d{6}\.(?P<process>\d+)\.(?P<thread>\d+)\.\d+\.heap")
_LOG_NAME = re.compile(r"log|\.txt|\.out")
_MOST_LOGS_TRIED = 50
_GLANCE = 64 << 10  # bytes


class ProcessThread(NamedTuple):
    """Who saved a file, as its name tells."""

    process: int
    thread: int  # 0 is the main one


class FileTimes(NamedTuple):
    """Where a series of files stands in the run."""

    track: Track
    times: list[float]  # of each file


def origin(path: Path | str) -> ProcessThread | None:
    """Return who saved a file, if it still has the name that Node gave it."""
    named = _NAMED_BY_NODE.match(Path(path).name)
    return ProcessThread(int(named["process"]), int(named["thread"])) if named else None


def siblings(path: Path) -> Iterator[Path]:
    """Yield the other files of the same thread, and the trace of its process; or for a trace, all that it saved."""
    saved = {other: saver for other in sorted(path.parent.glob("Heap.*")) if (saver := origin(other))}
    if own := origin(path):
        yield from (other for other, saver in saved.items() if other != path and saver == own)
        logs = sorted(other for other in path.parent.glob("*") if _LOG_NAME.search(other.name) and other.is_file())
        trace = next((log for log in logs[:_MOST_LOGS_TRIED] if own.process in _traced_processes(log)), None)
        yield from [trace] if trace else _files_of_its_recording(path.parent)
    elif saved:
        processes = _traced_processes(path)
        stands_for_all = not processes and path in _files_of_its_recording(path.parent)
        yield from (other for other, saver in saved.items() if stands_for_all or saver.process in processes)


def _files_of_its_recording(folder: Path) -> list[Path]:
    """Return the process file of a folder that `record` has filled, and any log. They say how the program ended."""
    process_files = list(folder.glob(f"*{SUFFIX}"))
    if len(process_files) != 1:
        return []
    logs = (process_files[0].with_suffix(suffix) for suffix in (".gclog", ".v8log"))
    return [*(log for log in logs if log.is_file() and log.stat().st_size), *process_files]


def _traced_processes(log: Path) -> set[int]:
    return {int(line["process"]) for line in collection_starts(first_bytes(log, _GLANCE)) if line["process"]}


def by_thread(files: Sequence[Recording[Any]]) -> list[list[Recording[Any]]]:
    """Return the files of each thread, in the order of the numbers in their names. Renamed files are one thread's."""
    threads: dict[ProcessThread | None, list[Recording[Any]]] = defaultdict(list)
    for file in sorted(files, key=lambda file: numbers_in(Path(file.path).name)):
        threads[origin(file.path)].append(file)
    return list(threads.values())


def place(files: Sequence[Recording[Any]], recordings: Sequence[Recording[Any]], reason: str, noun: str) -> FileTimes:
    """Return the track and times of one thread's files, which are in order.

    They are on a trace's clock if one of its isolates collected as often for this `reason`. Otherwise they get a
    track that counts them, and calls each a `noun`.
    """
    saver = origin(files[0].path)
    isolates = _isolates(recordings)
    matching = [each for each in isolates if _may_be(each, saver) and len(each.saved_at[reason]) == len(files)]
    if len(matching) == 1:
        placed = FileTimes(matching[0].track, matching[0].saved_at[reason])
    else:
        placed = _on_own_axis(files, noun)
        placed.track.process = _process_of(saver, isolates)
    for file in files:
        file.joined_tracks = [placed.track]
    return placed


def place_at(files: Sequence[Recording[Any]], recordings: Sequence[Recording[Any]], seconds: list[float]) -> FileTimes:
    """Return the track and times of profiles that say how old their process was."""
    saver, isolates = origin(files[0].path), _isolates(recordings)
    matching = [each for each in isolates if _may_be(each, saver) and each.saved_at[PROFILE_REASON]]
    if len(matching) == 1:
        collections = matching[0].saved_at[PROFILE_REASON]
        # The trace's clock starts a moment after the process. One that is killed may have lost its last profile.
        is_one_each = len(collections) - len(files) in (0, 1)
        placed = FileTimes(matching[0].track, collections[: len(files)] if is_one_each else seconds)
    else:
        name = f"process {saver.process}" if saver else "profiles"
        placed = FileTimes(files[0].track(name, "wall", process=_process_of(saver, isolates)), seconds)
    for file in files:
        file.joined_tracks = [placed.track]
    return placed


def _isolates(recordings: Sequence[Recording[Any]]) -> list[Isolate]:
    return [each for trace in recordings if isinstance(trace.evidence, Isolates) for each in trace.evidence]


def _process_of(saver: ProcessThread | None, isolates: list[Isolate]) -> Hashable:
    """Return the key of the execution that saved a file: that of the last trace with its pid, or else the pid."""
    if saver is None or any(each.process is None for each in isolates):
        return None
    return next((each.track.process for each in reversed(isolates) if each.process == saver.process), saver.process)


def _on_own_axis(files: Sequence[Recording[Any]], noun: str) -> FileTimes:
    saver = origin(files[0].path)
    name = f"{noun}s" + (
        f" of process {saver.process}" + f", worker {saver.thread}" * bool(saver.thread) if saver else ""
    )
    return FileTimes(files[0].track(name, "count", counts=noun), [float(number + 1) for number in range(len(files))])


def _may_be(isolate: Isolate, saver: ProcessThread | None) -> bool:
    return saver is None or (isolate.process == saver.process and isolate.is_main == (saver.thread == 0))
