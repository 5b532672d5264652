"""Join the files of one JVM run, so that each pause counts once."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from viewer.data.importers.jvm.execution import Execution
from viewer.data.importers.jvm.jfr.census import add_counts, add_resident_sizes
from viewer.data.importers.jvm.jfr.collections import read_collections
from viewer.data.importers.jvm.jfr.flight import Flight, first_flight
from viewer.data.importers.jvm.jfr.profiles import add_profiles
from viewer.data.importers.jvm.merging import merge
from viewer.data.importers.jvm.rotation import join_parts, other_parts, without_ring_suffix
from viewer.data.importers.jvm.same_execution import match
from viewer.data.importers.jvm.writer import write
from viewer.data.model.recording import Recording
from viewer.data.model.snapshots import join_snapshots
from viewer.data.model.timeline import name_tracks_by_file
from viewer.data.reading.source import has_near_start
from viewer.data.reading.unpack import plain_or_packed

LOG_FORMATS = ("jvm-gc-log", "jvm-gc-log-legacy")

_USUAL_SUFFIXES = (".jfr", ".histo", ".gclog", ".gc.log", "-gc.log", ".log")
_LOG_SIGN = re.compile(rb"GC\(\d+\) |\[(?:Full )?GC|\] Using ")

#: Each execution, with the file that owns its track.
Executions = dict[Execution, Recording[Any]]


def siblings(path: Path) -> Iterator[Path]:
    """Yield the other parts of a rotated log, and the files of other kinds that have the same stem."""
    yield from other_parts(path)
    name = without_ring_suffix(path)
    stem = next((name.removesuffix(suffix) for suffix in _USUAL_SUFFIXES if name.endswith(suffix)), Path(name).stem)
    for suffix in (suffix for suffix in _USUAL_SUFFIXES if stem + suffix != name):
        sibling = plain_or_packed(path.with_name(stem + suffix))
        if sibling and (suffix != ".log" or has_near_start(sibling, _LOG_SIGN)):  # A program has its own .log too.
            yield from other_parts(sibling)


def link(recordings: list[Recording[Any]]) -> None:
    logs = [recording for recording in recordings if recording.sources[0][1] in LOG_FORMATS]
    recorded = [recording for recording in recordings if recording.sources[0][1] == "jvm-jfr"]
    executions: Executions = {chain.parts[0].execution: chain.files[0] for chain in join_parts(logs)}
    if recorded:
        log_is_first = bool(logs) and recordings.index(logs[0]) < recordings.index(recorded[0])
        _add_flight(first_flight(recorded), executions, logs, log_is_first=log_is_first)
    for execution in executions:
        write(execution)
        _describe(execution)
    name_tracks_by_file(recordings)
    join_snapshots(recordings)


def _add_flight(flight: Flight, executions: Executions, logs: list[Recording[Any]], *, log_is_first: bool) -> None:
    """Put the recording on the clock of its log. Of a recording and a log of different executions, the first stays."""
    file = flight.files[0]
    track = file.track("run", "wall", stop=flight.stop, is_excerpt=True, zero_date=flight.zero_date)
    recorded = read_collections(flight, file.store, track)
    log, matched = next(((log, fit) for log in executions if (fit := match(log, recorded))), (None, None))
    if log and matched and log.track.clock == "wall":
        merge(log, recorded, matched)
        file.tracks.remove(track)
        for part in flight.files:
            part.joined_tracks = [log.track]
        flight.zero -= matched.shift
    elif log:
        _drop(logs, executions, None)
        file.notes.append(f"{Path(logs[0].path).name} has no times, so the pauses are those of the recording.")
        executions[recorded] = file
    elif log_is_first:
        _leave_out(flight.files, logs[0])
        return
    else:
        _drop(logs, executions, file)
        executions[recorded] = file
    _add_samples(flight, log if log and log in executions else recorded)


def _drop(logs: list[Recording[Any]], executions: Executions, first: Recording[Any] | None) -> None:
    executions.clear()
    if first:
        _leave_out([log for log in logs if log.sources], first)
    for log in logs:
        log.tracks, log.series = [], []


def _leave_out(files: list[Recording[Any]], first: Recording[Any]) -> None:
    for file in files:
        file.another_run = True
        file.leave_out(f"its pauses are not those of {Path(first.path).name}, so it is from another execution.")


def _add_samples(flight: Flight, execution: Execution) -> None:
    track = execution.track
    add_profiles(flight, track)
    add_counts(flight, execution)
    add_resident_sizes(flight, track)
    flight.files[0].metadata |= {"sampled_from": str(max(flight.start, 0)), "sampled_to": str(flight.stop)}
    flight.files[0].store.add("markers", track=track.id, time=[max(flight.start, 0)], text=["recording starts"])


def _describe(execution: Execution) -> None:
    """Give the execution's track its metadata."""
    track = execution.track
    track.process = track
    track.metadata |= execution.metadata | _inexact_measures(execution)
    if version := re.match(r"[\d._]+", execution.metadata.get("version", "")):  # without the vendor's build
        track.metadata["version"] = version[0]
    if date := track.zero_date:
        track.metadata["date"] = date.isoformat(" ", "seconds")


def _inexact_measures(execution: Execution) -> dict[str, str]:
    """Return why some measures of the heap are only estimates, under the keys that `heap_peak` reads."""
    reasons = {"estimated_allocated": "it is worked out from the heap's sizes"}
    if execution.metadata.get("collector") == "ZGC" and np.isnan(execution.pauses["generation"]).all():
        reasons["estimated_resident"] = "ZGC without generations maps its heap three times, and each may count"
    return reasons
