"""Join the Go files of a run: tell which heap profiles are of one process, and count nothing twice."""

from collections import deque
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

from viewer.data.importers.go import writer
from viewer.data.importers.go.call_paths import ProfileStacks, call_paths
from viewer.data.importers.go.clocks import TracedProcesses
from viewer.data.importers.go.evidence import ALLOCATED_BYTES, Profiles, StackProfile, Trace
from viewer.data.importers.go.goroutine_writer import GoProcess, GoroutineFile, write_goroutines
from viewer.data.importers.go.goroutines import GoroutineProfiles
from viewer.data.importers.go.profiling_cost import set_apart_profiling, was_fetched_by_record
from viewer.data.importers.go.writer import ProfileFile
from viewer.data.model.caveats import Caveat, Caveats
from viewer.data.model.recording import Recording
from viewer.data.model.timeline import name_tracks_by_file
from viewer.data.units import MIB

_MOST_AT_ONCE = 64  # processes that take profiles in turn; trying every earlier one would take quadratic time
_SMALL_HEAP = 20 * MIB  # Below this, rounding may take off more than a twentieth.
_NO_MATCH = "The heap profiles match no process in the trace, so they have an axis of their own."


class _Totals(NamedTuple):
    """The sum of each of a profile's values, by which the same profile is known in another file."""

    kind: str
    sums: tuple[float, ...]


def link(recordings: list[Recording[Any]]) -> None:
    traces = [recording for recording in recordings if isinstance(recording.evidence, Trace)]
    name_tracks_by_file(traces)
    for trace in traces:
        trace.caveats |= _inexact_measures(trace.evidence)
    saved = _without_incomplete([recording for recording in recordings if isinstance(recording.evidence, Profiles)])
    files = [ProfileFile(recording, profile) for recording in saved for profile in recording.evidence]
    files = _distinct(sorted(files, key=_order_in_time))
    processes = _link_profiles(files, traces) if files else []
    # Without heap profiles, goroutines are taken to be of the process with most cycles.
    traced = sorted((cycles for trace in traces for cycles in trace.evidence), key=lambda cycles: -len(cycles.number))
    if goroutines := _goroutine_files(recordings, files):
        write_goroutines(goroutines, processes or [GoProcess(cycles.track) for cycles in traced])


def _goroutine_files(recordings: list[Recording[Any]], others: list[ProfileFile]) -> list[GoroutineFile]:
    """Return the goroutine profiles, and leave out those of another executable than the run's other profiles."""
    saved = _without_incomplete([each for each in recordings if isinstance(each.evidence, GoroutineProfiles)])
    files = [GoroutineFile(recording, profile) for recording in saved for profile in recording.evidence]
    builds = [file.profile.build for file in others or files[:1] if file.profile.build]
    for recording, profile in files:
        if builds and profile.build and profile.build not in builds:
            recording.another_run = True
            recording.leave_out("it is of another executable than the other profiles.")
        elif not others:
            recording.metadata |= writer.described(profile.build, profile.date)
    return [file for file in files if not file.recording.another_run]


def _link_profiles(files: list[ProfileFile], traces: list[Recording[Any]]) -> list[GoProcess]:
    """Write the profiles of the heap and the CPU. Return the processes of the heap profiles, the main one first."""
    for file in files:
        if was_fetched_by_record(file.recording.path):
            set_apart_profiling(file.profile)
    paths = call_paths(files[0].recording, [file.profile for file in files])
    heaps, deltas, cpus = ([file for file in files if file.profile.kind == kind] for kind in ("heap", "delta", "cpu"))
    processes = _by_process(heaps, paths)
    main = (processes[0] if processes else deltas or cpus)[-1]
    owner = main.recording  # It keeps the tree, and all that refers to its nodes.
    owner.tree = paths.tree
    owner.metadata |= writer.described(main.profile.build, main.profile.date)

    traced = TracedProcesses([cycles for trace in traces for cycles in trace.evidence])
    written = []
    for process in processes:
        placed = traced.place([file.profile for file in process])
        if traces and not placed:
            owner.notes.append(_NO_MATCH)
        name = "profiles" if len(processes) == 1 else f"the process of {PurePath(process[0].recording.path).name}"
        track = writer.write_heap_profiles(owner, process, paths, placed, name, with_times=len(processes[0]) > 1)
        if len(processes) > 1:
            track.process = track
        # Text is dated by its last collection, so the date of any heap profile stands for its time on the track.
        dates = [file.profile.date for file in process]
        zero = dates[0] - (placed.times[0] if placed else 0) if all(dates) and track.clock == "wall" else None
        written.append(GoProcess(track, dates, zero))
    if len(processes) > 1:
        counted = PurePath(main.recording.path).name
        owner.notes.append(f"The profiles are of {len(processes)} processes. Allocation is that of {counted}.")
    if processes and deltas:
        owner.notes.append("A delta profile is not counted, since the heap profiles hold all allocation.")
    elif deltas:
        writer.write_deltas(owner, _of_the_same_build(deltas, main), paths)
    writer.write_cpu_profiles(owner, _of_the_same_build(cpus, main), paths)
    return written


def _inexact_measures(trace: Trace) -> Caveats:
    """Return why some figures of a trace are only estimates."""
    reasons = {Caveat.ESTIMATED_GC_CPU: "the trace counts the wall time of the collector's threads"}
    if all(cycles.marked.max() < _SMALL_HEAP for cycles in trace):
        why = "the trace rounds sizes down to whole MiB"
        reasons |= dict.fromkeys((Caveat.ESTIMATED_LIVE, Caveat.ESTIMATED_USED, Caveat.ESTIMATED_ALLOCATED), why)
    return reasons


def _without_incomplete(saved: list[Recording[Any]]) -> list[Recording[Any]]:
    """Leave out the profiles that have lost records, which would pass for a restart, unless all of them have."""
    if not (whole := [recording for recording in saved if not recording.problems]):
        return saved
    for recording in saved:
        if recording.problems:
            recording.leave_out("it is cut off or damaged, and so cannot be compared with the other profiles.")
    return whole


def _order_in_time(file: ProfileFile) -> tuple[float, float]:
    return file.profile.date, file.profile.total(ALLOCATED_BYTES)


def _distinct(files: list[ProfileFile]) -> list[ProfileFile]:
    """Return the files without those that repeat another: as `heap` and as `allocs`, or as protobuf and as text."""
    kept: list[ProfileFile] = []
    with_totals: dict[_Totals, StackProfile] = {}
    for file in sorted(files, key=lambda file: file.profile.is_text):
        profile = file.profile
        totals = _Totals(profile.kind, tuple(map(profile.total, sorted(profile.values))))
        twin = with_totals.get(totals)
        # A profile repeats its totals until the next collection, and is then a sample all the same.
        if twin and (twin.form != profile.form or twin.date == profile.date):
            twin.memory_statistics = twin.memory_statistics or profile.memory_statistics
        else:
            with_totals[totals] = profile
            kept.append(file)
    return sorted(kept, key=_order_in_time)


def _by_process(heaps: list[ProfileFile], paths: ProfileStacks) -> list[list[ProfileFile]]:
    """Return the profiles of each process, in order. The process with most comes first, or else the latest."""
    processes: list[list[ProfileFile]] = []
    latest = deque[list[ProfileFile]](maxlen=_MOST_AT_ONCE)  # the processes that were last heard of come first
    for file in heaps:
        fitting = (at for at, known in enumerate(latest) if _may_follow(known[-1].profile, file.profile, paths))
        if (at := next(fitting, None)) is None:
            processes.append(own := [])
        else:
            own = latest[at]
            del latest[at]
        own.append(file)
        latest.appendleft(own)
    return sorted(processes, key=len)[::-1]


def _may_follow(earlier: StackProfile, later: StackProfile, paths: ProfileStacks) -> bool:
    """Return whether two profiles can be of one process, in which no call path's allocation ever falls."""
    if _is_another_build(earlier, later) or earlier.sampling_step != later.sampling_step:
        return False
    if earlier.is_text != later.is_text:  # They spell some frames differently.
        return earlier.total(ALLOCATED_BYTES) <= later.total(ALLOCATED_BYTES)
    _, rises = paths.rises(earlier, later, ALLOCATED_BYTES)
    return bool(np.all(rises >= 0))


def _is_another_build(one: StackProfile, other: StackProfile) -> bool:
    return bool(one.build and other.build and one.build != other.build)


def _of_the_same_build(files: list[ProfileFile], main: ProfileFile) -> list[ProfileFile]:
    """Return those of the files that are of the main one's executable, and leave the others out."""
    for recording, profile in files:
        if _is_another_build(profile, main.profile):
            recording.another_run = True
            recording.leave_out(f"it is of another executable than {PurePath(main.recording.path).name}.")
    return [file for file in files if not file.recording.another_run]
