"""Join the files of one JVM run, so that each pause counts once."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from viewer.data.importers.jvm.dated_histograms import join_dated_histograms
from viewer.data.importers.jvm.execution import RECORDING_STARTS, Execution
from viewer.data.importers.jvm.hprof.series import join_dumps
from viewer.data.importers.jvm.jfr.census import add_counts, add_resident_sizes
from viewer.data.importers.jvm.jfr.collections import read_collections
from viewer.data.importers.jvm.jfr.flight import Flight, flights_in
from viewer.data.importers.jvm.jfr.profiles import add_profiles
from viewer.data.importers.jvm.merging import merge
from viewer.data.importers.jvm.rotation import Chain, join_parts
from viewer.data.importers.jvm.same_execution import Match, match
from viewer.data.importers.jvm.siblings import LOG_FORMATS, RECORDING_FORMAT, stem
from viewer.data.importers.jvm.writer import write
from viewer.data.model.caveats import Caveat, Caveats
from viewer.data.model.recording import Recording
from viewer.data.model.snapshots import join_snapshots
from viewer.data.model.timeline import name_tracks_by_file, run_names


class _Recorded(NamedTuple):
    """The flight recording of one execution, and its log if that is here."""

    flight: Flight
    collections: Execution
    log: Chain | None = None
    match: Match | None = None


def link(recordings: list[Recording[Any]]) -> None:
    logs = [recording for recording in recordings if recording.format_name in LOG_FORMATS]
    jfr_files = [recording for recording in recordings if recording.format_name == RECORDING_FORMAT]
    chains = join_parts(logs)
    recorded = _paired(flights_in(jfr_files), chains)
    if files := [each for each in recordings if each.format_name in (*LOG_FORMATS, RECORDING_FORMAT)]:
        chains, recorded = _of_this_run(files, chains, recorded)
        _leave_out_the_rest(files, chains, recorded)
    executions = dict.fromkeys(chain.execution for chain in chains)
    for each in recorded:
        execution = _joined(each)
        if each.log and execution is not each.log.execution:
            del executions[each.log.execution]
        executions[execution] = None
        _add_samples(each.flight, execution)
    join_dated_histograms(recordings, list(executions))
    join_dumps(recordings, executions)
    for execution in executions:
        write(execution)
        _describe(execution)
    for file in jfr_files:
        for track, name in zip(file.tracks, run_names(len(file.tracks)), strict=True):
            track.name = name
    name_tracks_by_file(recordings)
    join_snapshots(recordings)


def _paired(flights: list[Flight], chains: list[Chain]) -> list[_Recorded]:
    """Return each flight with the log of the same execution."""
    unpaired, recorded = list(chains), []
    for flight in flights:
        file = flight.files[0]
        track = file.track("run", "wall", stop=flight.stop, is_excerpt=True, zero_date=flight.zero_date)
        collections = read_collections(flight, file.store, track)
        fits = ((log, fit) for log in unpaired if (fit := match(log.execution, collections)))
        log, fit = next(fits, (None, None))
        unpaired = [other for other in unpaired if other is not log]
        recorded.append(_Recorded(flight=flight, collections=collections, log=log, match=fit))
    return recorded


def _first_named(files: list[Recording[Any]]) -> Recording[Any]:
    return next((file for file in files if file.named), files[0])


def _of_this_run(
    files: list[Recording[Any]], chains: list[Chain], recorded: list[_Recorded]
) -> tuple[list[Chain], list[_Recorded]]:
    """Return the logs and the flights that stay.

    Those are all in the first file, and in any named file that has a part of one of them. All named logs stay if
    any log does, since each can have a track. A file that was only found brings no further execution.
    """
    named = {file for file in files if file.named} or set(files)
    first = _first_named(files)
    with_first = [each for each in recorded if first in each.flight.files]
    has_logs = not with_first or any(each.log for each in with_first)
    kept_logs = {chain.track for chain in chains if has_logs and named.intersection(chain.files)}
    chosen = [each for each in recorded if first in each.flight.files or (each.log and each.log.track in kept_logs)]
    whole_files = named.intersection(file for each in chosen for file in each.flight.files)
    chosen_flights = {each.flight for each in chosen}
    kept = [each for each in recorded if each.flight in chosen_flights or whole_files.intersection(each.flight.files)]
    kept_logs |= {each.log.track for each in kept if each.log}
    return [chain for chain in chains if chain.track in kept_logs], kept


def _leave_out_the_rest(files: list[Recording[Any]], chains: list[Chain], recorded: list[_Recorded]) -> None:
    """Take the other executions out of the run, and say so of each file that is left with none."""
    kept_tracks = {chain.track for chain in chains} | {each.collections.track for each in recorded}
    kept_files: set[Recording[Any]] = {file for chain in chains for file in chain.files}
    kept_files |= {file for each in recorded for file in each.flight.files}
    first = _first_named(files)
    for file in files:
        file.tracks = [track for track in file.tracks if track in kept_tracks]
        file.series = [series for series in file.series if series.track in kept_tracks]
        if file in kept_files:
            continue
        # An older part of the ring is nothing unusual, but a stale log or recording of the same stem is.
        is_stale = stem(Path(file.path)) == stem(Path(first.path)) and file.format_name != first.format_name
        if file.named or (is_stale and not (chains and file.format_name in LOG_FORMATS)):
            file.another_run = True
            file.leave_out(f"its pauses are not those of {Path(first.path).name}, so it is from another execution.")
        else:
            file.leave_out(None)
            first.notes.append(f"{Path(file.path).name} is from another execution; open it by its name.")


def _joined(recorded: _Recorded) -> Execution:
    """Return the collections of a flight and its log, on the log's clock if that has times."""
    flight, collections, log, fit = recorded
    flight.gather_problems()
    if not (log and fit):
        execution = collections
    elif log.track.clock == "wall":
        execution = log.execution
        merge(execution, collections, fit)
        flight.files[0].tracks.remove(collections.track)
        flight.zero -= fit.shift
    else:
        execution, owner = collections, log.files[0]
        owner.tracks.remove(log.track)
        owner.series = [series for series in owner.series if series.track is not log.track]
        flight.files[0].notes.append(f"{Path(owner.path).name} has no times, so the pauses are those of the recording.")
    for file in [*flight.files, *(log.files if log else ())]:
        file.joined_tracks = [execution.track, *file.joined_tracks, *file.tracks]
    return execution


def _add_samples(flight: Flight, execution: Execution) -> None:
    track, owner = execution.track, flight.files[0]
    if owner.tree is None:
        add_profiles(flight, track)
    else:
        owner.notes.append(f"{Path(owner.path).name} holds several executions, and only the first has its stacks.")
    add_counts(flight, execution)
    add_resident_sizes(flight, track)
    track.metadata |= {"sampled_from": str(max(flight.start, 0)), "sampled_to": str(flight.stop)}
    owner.store.add("markers", track=track.id, time=[max(flight.start, 0)], text=[RECORDING_STARTS])


def _describe(execution: Execution) -> None:
    """Give the execution's track its metadata."""
    track = execution.track
    track.process = track
    track.metadata |= execution.metadata
    track.caveats |= _inexact_measures(execution)
    if version := re.match(r"[\d._]+", execution.metadata.get("version", "")):  # without the vendor's build
        track.metadata["version"] = version[0]
    if date := track.zero_date:
        track.metadata["date"] = date.isoformat(" ", "seconds")


def _inexact_measures(execution: Execution) -> Caveats:
    """Return why some measures of the heap are only estimates."""
    reasons = {Caveat.ESTIMATED_ALLOCATED: "it is worked out from the heap's sizes"}
    if execution.metadata.get("collector") == "ZGC" and np.isnan(execution.pauses["generation"]).all():
        reasons[Caveat.OVERSTATED_RESIDENT] = "ZGC without generations maps its heap three times, and each may count"
    return reasons
