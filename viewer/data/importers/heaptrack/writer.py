"""Write the history of one process into a recording: its snapshots, its allocation, and how it ended."""

import re
from fnmatch import fnmatchcase

import numpy as np

from viewer.data.arrays import sum_by
from viewer.data.importers.heaptrack.call_paths import AddressStacks, CallPaths, call_paths
from viewer.data.importers.heaptrack.history import COSTS, History, LiveStacks
from viewer.data.importers.heaptrack.missing_symbols import missing_symbols
from viewer.data.model.profile import Profile
from viewer.data.model.recording import Recording
from viewer.data.model.series import AT_EXIT, SUPPRESSED, Series
from viewer.data.model.track import Track

_MOST_SUPPRESSIONS = 1000


def write(
    recording: Recording,
    track: Track,
    history: History,
    stacks: AddressStacks,
    *,
    suppressions: list[str],
    has_exited: bool,
) -> None:
    paths = call_paths(recording, stacks, np.array(list(history.row_of_stack)))
    peak = history.at_peak()
    labelled: list[tuple[LiveStacks, str | None]] = [(snapshot, None) for snapshot in history.snapshots[:-1]]
    labelled.append((history.snapshots[-1], AT_EXIT if has_exited else None))
    if all(snapshot.sizes.sum() < history.ledger.peak_live for snapshot in history.snapshots):
        labelled.insert(sum(snapshot.time < peak.time for snapshot in history.snapshots), (peak, None))
    recording.store.add("heap", track=track.id, time=[peak.time], live=[history.ledger.peak_live])
    series = recording.new_series(track, "call stack", "bytes", of_stacks=True)
    path_of_band = _add_snapshots(recording, series, labelled, paths)
    _mark_suppressed(series, paths, path_of_band, suppressions[:_MOST_SUPPRESSIONS])

    _add_allocation(recording, track, history, paths)
    recording.notes += missing_symbols(paths, peak)
    if not has_exited:
        recording.notes.append("The recording ends before the program's exit, so what is live then may yet be freed.")


def _add_snapshots(
    recording: Recording, series: Series, labelled: list[tuple[LiveStacks, str | None]], paths: CallPaths
) -> list[int]:
    """Add the samples, with a band for each stack of lines that is ever live. Return a path of each band."""
    assert recording.tree is not None
    is_live = np.zeros(len(paths.frames), bool)
    for snapshot, _ in labelled:
        is_live[snapshot.stacks] = True
    live = np.flatnonzero(is_live)
    frames, first_paths = np.unique(paths.frames[live], return_index=True)
    path_of_band: list[int] = live[first_paths].tolist()
    procedures = recording.tree.procedure[paths.nodes[path_of_band]].tolist()
    series.bands += map(paths.band, path_of_band, procedures)

    band_of_stack = np.searchsorted(frames, paths.frames)
    for snapshot, label in labelled:
        blocks = sum_by(band_of_stack[snapshot.stacks], snapshot.blocks, len(frames))
        sizes = sum_by(band_of_stack[snapshot.stacks], snapshot.sizes, len(frames))
        bands = np.flatnonzero(blocks) if blocks.any() else np.zeros(1, int)  # An empty heap is a measurement too.
        series.add_sample(snapshot.time, bands, sizes[bands], blocks[bands], label)
    return path_of_band


def _mark_suppressed(series: Series, paths: CallPaths, path_of_band: list[int], suppressions: list[str]) -> None:
    """Mark the bands that have a function, file or binary on their stack which the program says may leak."""
    if not (globs := [_as_glob(pattern) for pattern in suppressions if pattern]):
        return
    names = [
        {name for frame in each for name in (frame.function, frame.file, frame.binary)} for each in paths.locations
    ]
    matching = {name for name in set().union(*names) if any(fnmatchcase(name, glob) for glob in globs)}
    for band, path in zip(series.bands, path_of_band, strict=True):
        if any(names[location] & matching for location in paths.locations_of(path)):
            band.description = SUPPRESSED


def _as_glob(pattern: str) -> str:
    """A suppression matches any part of a name, unless `^` or `$` ties it to an end. Only `*` is a wildcard."""
    middle = re.sub(r"[?[]", r"[\g<0>]", pattern.removeprefix("^").removesuffix("$"))
    start = "" if pattern.startswith("^") else "*"
    end = "" if pattern.endswith("$") else "*"
    return start + middle + end


def _add_allocation(recording: Recording, track: Track, history: History, paths: CallPaths) -> None:
    """Add the allocation of the whole run, and the same again by the snapshot before which it came."""
    times = np.repeat([each.time for each in history.snapshots], [len(each.stacks) for each in history.allocations])
    stacks = np.concatenate([each.stacks for each in history.allocations])
    costs = dict(zip(COSTS, np.concatenate([each.costs for each in history.allocations]).T, strict=True))
    sums = {name: sum_by(stacks, values, len(paths.nodes)) for name, values in costs.items()}
    whole = Profile({"node": paths.nodes, "frame": paths.frames} | sums, process_track=track.id)
    timed = Profile({"time": times, "node": paths.nodes[stacks], "frame": paths.frames[stacks]} | costs, track=track.id)
    recording.profiles += [whole, timed]
