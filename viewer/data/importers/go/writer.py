"""Write linked profiles: a census of live memory by call path, allocation between profiles, and CPU time."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import PurePath, PureWindowsPath
from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array, concatenated
from viewer.data.importers.go import evidence
from viewer.data.importers.go.call_paths import ProfileStacks
from viewer.data.importers.go.clocks import Placed
from viewer.data.importers.go.evidence import StackProfile
from viewer.data.model.lines import split_latest_sample
from viewer.data.model.profile import DIMENSIONS, Profile
from viewer.data.model.recording import Recording
from viewer.data.model.series import Series
from viewer.data.model.track import Track
from viewer.data.units import NANOSECOND

_ALLOCATION = {"bytes": evidence.ALLOCATED_BYTES, "objects": evidence.ALLOCATED_OBJECTS}
_HEAP_STATISTICS = {"used": "HeapAlloc", "reserved": "HeapSys"}
_COUNTED_STATISTICS = {"Mallocs", "Frees", "HeapObjects", "NumGC", "NumForcedGC"}
_SIZE_STATISTICS = {"Sys", "HeapIdle", "HeapInuse", "HeapReleased", "Stack", "NextGC", "MaxRSS"}
_SHIFTED = "The profiles' times are estimated, by matching their totals with the trace."


class ProfileFile(NamedTuple):
    """A parsed profile with the recording of the file that it came from."""

    recording: Recording
    profile: StackProfile


def described(build: evidence.Build | None, date: float) -> dict[str, str]:
    """Return what a profile's executable and date add to the run's metadata."""
    facts = {}
    if build:
        facts["program"] = PureWindowsPath(build.executable).name.removesuffix(".exe")
    if date:
        facts["date"] = datetime.fromtimestamp(date, UTC).isoformat(timespec="seconds")
    return facts


def write_heap_profiles(
    owner: Recording,
    files: Sequence[ProfileFile],
    paths: ProfileStacks,
    placed: Placed | None,
    track_name: str,
    *,
    with_times: bool,
) -> Track:
    """Write the profiles of one process, on the clock of its trace if they were `placed` there. Return the track.

    Allocation is written `with_times` for all processes or for none, so that the first one's is what a run shows.
    """
    profiles = [file.profile for file in files]
    track, times = placed[:2] if placed else _own_axis(owner, profiles, track_name)
    series = owner.new_series(track, "call path", "bytes", of_stacks=True)
    if (step := profiles[0].sampling_step) > 1:
        series.note_sampling(step)
    if placed and not placed.is_exact:
        owner.notes.append(_SHIFTED)
    for (recording, profile), time in zip(files, times.tolist(), strict=True):
        _add_census(series, time, profile, paths, name := PurePath(recording.path).name)
        if not profile.total(evidence.LIVE_BYTES):
            owner.notes.append(f"None of the allocations that {name} sampled was still live.")
        _add_memory_statistics(owner, track, time, profile.memory_statistics, is_traced=bool(placed))
    if evidence.ALLOCATED_BYTES in profiles[-1].values:
        by_frame = []
        for earlier, later, time in zip([None, *profiles], profiles, times.tolist(), strict=False):
            rises = _allocation_by_frame(paths, added=[later], subtracted=[earlier] if earlier else [])
            by_frame.append(rises | {"time": np.full(len(rises["frame"]), time)})
        for profile_of_costs in _add_allocation(owner, by_frame, track if with_times else None, estimated=step > 1):
            profile_of_costs.process_track = track.id
    for recording, _ in files:
        recording.joined_tracks.append(track)
    return track


def write_deltas(owner: Recording, files: Sequence[ProfileFile], paths: ProfileStacks) -> None:
    """Write their allocation. Their live sizes are changes, and so no census."""
    profiles = [file.profile for file in files]
    is_sampled = any(profile.sampling_step > 1 for profile in profiles)
    _add_allocation(owner, [_allocation_by_frame(paths, added=profiles, subtracted=[])], None, estimated=is_sampled)
    owner.notes.append("A delta profile says what was allocated while it was taken, and not what is live.")


def write_cpu_profiles(owner: Recording, files: Sequence[ProfileFile], paths: ProfileStacks) -> None:
    parts = []
    for _, profile in files:
        costs = _columns(profile, {"seconds": evidence.CPU_NANOSECONDS, "ticks": evidence.TICKS})
        stacks = {"node": paths.nodes[profile], "frame": paths.frames[profile]}
        parts.append(stacks | costs | {"seconds": costs["seconds"] * NANOSECOND})
    if parts:
        _add_profile(owner, parts, None, estimated=False)


def _own_axis(owner: Recording, profiles: list[StackProfile], name: str) -> tuple[Track, Array]:
    """Return a track that starts with the first profile, or that counts them if they have no dates."""
    dates = np.array([profile.date for profile in profiles])
    if dates.all() and np.ptp(dates):
        return owner.track(name, "wall"), dates - dates[0]
    return owner.track(name, "count", counts="profile"), np.arange(1.0, len(profiles) + 1)


def _add_census(series: Series, time: float, profile: StackProfile, paths: ProfileStacks, label: str) -> None:
    live = _columns(profile, {"sizes": evidence.LIVE_BYTES, "objects": evidence.LIVE_OBJECTS})
    # The largest sample of a call path comes first, and so gives the band its line.
    samples = np.argsort(-live["sizes"], kind="stable")[: int((live["sizes"] > 0).sum())]
    known = len(series.bands)
    bands = np.array([series.band_indexes[node] for node in paths.nodes[profile][samples].tolist()], int)
    distinct, first_rows = np.unique(bands, return_index=True)
    series.bands += paths.bands(profile, samples[first_rows[distinct >= known]])
    series.add_sample(time, bands, live["sizes"][samples], live["objects"][samples], label)
    split_latest_sample(series, bands=bands, frames=paths.frames[profile][samples], sizes=live["sizes"][samples])


def _add_memory_statistics(
    owner: Recording, track: Track, time: float, statistics: dict[str, float], *, is_traced: bool
) -> None:
    if sizes := {measure: [statistics[name]] for measure, name in _HEAP_STATISTICS.items() if name in statistics}:
        allocated = None if is_traced else statistics.get("TotalAlloc")  # A trace keeps a running total of its own.
        owner.store.add("heap", track=track.id, time=time, allocated=allocated, **sizes)
    for name, value in statistics.items():
        if name in _SIZE_STATISTICS | _COUNTED_STATISTICS:
            counter = owner.counter(name, "bytes" if name in _SIZE_STATISTICS else None, "MemStats", adds=False)
            owner.store.add("counters", track=track.id, time=time, counter=counter, value=[value])


def _columns(profile: StackProfile, names: dict[str, str]) -> dict[str, Array]:
    unknown = np.full(len(profile.depths), np.nan)
    return {column: profile.values.get(name, unknown) for column, name in names.items()}


def _allocation_by_frame(
    paths: ProfileStacks, *, added: Sequence[StackProfile], subtracted: Sequence[StackProfile]
) -> dict[str, Array]:
    """Return what some profiles have allocated beyond some others, with a row for each frame."""
    parts = []
    for sign, profiles in ((1, added), (-1, subtracted)):
        for profile in profiles:
            costs = {column: sign * values for column, values in _columns(profile, _ALLOCATION).items()}
            parts.append({"node": paths.nodes[profile], "frame": paths.frames[profile]} | costs)
    return _summed(concatenated(parts), by="frame")


def _summed(rows: dict[str, Array], *, by: str) -> dict[str, Array]:
    """Return one row for each value of a column, with the allocation of all its rows."""
    _, first_rows, group = np.unique(rows[by], return_index=True, return_inverse=True)
    return {
        name: np.bincount(group, values, len(first_rows)) if name in _ALLOCATION else values[first_rows]
        for name, values in rows.items()
    }


def _add_allocation(
    owner: Recording, by_frame: list[dict[str, Array]], track: Track | None, *, estimated: bool
) -> list[Profile]:
    """Add the rows as a profile by call path, which the SQL view `allocations` lists, and as one by frame."""
    by_frame = [_with_costs(part) for part in by_frame]
    by_node = [_summed({name: part[name] for name in part if name != "frame"}, by="node") for part in by_frame]
    return [_add_profile(owner, parts, track, estimated=estimated) for parts in (by_node, by_frame)]


def _with_costs(rows: dict[str, Array]) -> dict[str, Array]:
    has_cost = np.nan_to_num([values for name, values in rows.items() if name not in DIMENSIONS]).any(axis=0)
    return {name: values[has_cost] for name, values in rows.items()}


def _add_profile(owner: Recording, parts: list[dict[str, Array]], track: Track | None, *, estimated: bool) -> Profile:
    """Add rows of costs as one profile. Without a `track`, their times are dropped."""
    rows = {name: values for name, values in _with_costs(concatenated(parts)).items() if track or name != "time"}
    owner.profiles.append(profile := Profile(rows, track.id if track else None, estimated))
    return profile
