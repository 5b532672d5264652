"""Write the history of one process into a recording: its snapshots, its allocation, and how it ended."""

import re
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

import numpy as np

from viewer.data.array_types import Rows
from viewer.data.arrays import concatenated, sum_by
from viewer.data.importers.heaptrack.call_paths import CallPaths, Stacks, call_paths
from viewer.data.importers.heaptrack.history import COSTS, History, Snapshot
from viewer.data.model.profile import Profile
from viewer.data.model.recording import Recording
from viewer.data.model.series import AT_EXIT, SUPPRESSED, Series
from viewer.data.model.stack_labels import is_unnamed
from viewer.data.model.track import Track

#: The sizes of the pool for exceptions that libstdc++ allocates as it loads, up to GCC 12 and after it.
_POOL_SIZES = (72_704, 73_728)
_MOST_SUPPRESSIONS = 1000
_MUCH_WITHOUT_SYMBOLS = 0.1  # of the peak


def write(recording: Recording, track: Track, history: History, stacks: Stacks, *, suppressions: list[str]) -> None:
    used = np.flatnonzero(history.stacks["objects"])
    paths = call_paths(recording, stacks, used)
    path_of_stack = np.full(len(stacks.callers), -1)
    path_of_stack[used] = np.arange(len(used))

    peak, has_exited = history.at_peak(), _has_exited(history, stacks)
    labelled: list[tuple[Snapshot, str | None]] = [(snapshot, None) for snapshot in history.snapshots[:-1]]
    labelled.append((history.snapshots[-1], AT_EXIT if has_exited else None))
    if all(snapshot.sizes.sum() < history.ledger.peak_live for snapshot in history.snapshots):
        labelled.insert(sum(snapshot.time < peak.time for snapshot in history.snapshots), (peak, None))
    recording.store.add("heap", track=track.id, time=[peak.time], live=[history.ledger.peak_live])
    series = recording.new_series(track, "call stack", "bytes", of_stacks=True)
    path_of_band = _add_snapshots(recording, series, labelled, paths, path_of_stack)
    _mark_suppressed(series, paths, path_of_band, suppressions[:_MOST_SUPPRESSIONS])

    _add_allocation(recording, track, history, paths, path_of_stack)
    _note_missing_symbols(recording, paths, path_of_stack[peak.stacks].tolist(), peak.sizes.tolist())
    if not has_exited:
        recording.notes.append("The recording ends before the program's exit, so what is live then may yet be freed.")


def _has_exited(history: History, stacks: Stacks) -> bool:
    """Return whether the program ran its exit handlers, of which heaptrack's own has libstdc++ free its pool."""
    kinds = history.kinds
    for kind in np.flatnonzero(np.isin(kinds["size"], _POOL_SIZES)).tolist():
        if "libstdc++" in stacks.locations[stacks.addresses[int(kinds["stack"][kind])]][0].binary:
            return not kinds["live_blocks"][kind]
    return False


def _add_snapshots(
    recording: Recording,
    series: Series,
    labelled: list[tuple[Snapshot, str | None]],
    paths: CallPaths,
    path_of_stack: Rows,
) -> list[int]:
    """Add the samples, with a band for each stack of lines that is ever live. Return a path of each band."""
    assert recording.tree is not None
    is_live = np.zeros(len(paths.frames), bool)
    for snapshot, _ in labelled:
        is_live[path_of_stack[snapshot.stacks]] = True
    live = np.flatnonzero(is_live)
    frames, first_paths = np.unique(paths.frames[live], return_index=True)
    path_of_band: list[int] = live[first_paths].tolist()
    procedures = recording.tree.procedure[paths.nodes[path_of_band]].tolist()
    series.bands += map(paths.band, path_of_band, procedures)

    band_of_stack = np.searchsorted(frames, paths.frames)[path_of_stack]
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
    return "*" * (not pattern.startswith("^")) + middle + "*" * (not pattern.endswith("$"))


def _add_allocation(
    recording: Recording, track: Track, history: History, paths: CallPaths, path_of_stack: Rows
) -> None:
    """Add the allocation of the whole run, and the same again by the snapshot before which it came."""
    used = path_of_stack >= 0
    whole = {"node": paths.nodes, "frame": paths.frames} | {name: history.stacks[name][used] for name in COSTS}
    parts = []
    for snapshot, allocation in zip(history.snapshots, history.allocations, strict=True):
        rows = path_of_stack[allocation.stacks]
        where = {"time": np.full(len(rows), snapshot.time), "node": paths.nodes[rows], "frame": paths.frames[rows]}
        parts.append(where | dict(zip(COSTS, allocation.costs.T, strict=True)))
    recording.profiles += [Profile(whole, process_track=track.id), Profile(concatenated(parts), track=track.id)]


def _note_missing_symbols(recording: Recording, paths: CallPaths, at_peak: list[int], sizes: list[float]) -> None:
    """Say which binaries lack symbols or lines, if that hides who made a good part of the peak."""
    lineless, unnamed = Counter[str](), Counter[str]()
    for path, size in zip(at_peak, map(int, sizes), strict=True):
        frames = [paths.locations[location][0] for location in paths.locations_of(path)]
        unnamed.update({frame.binary: size for frame in frames if is_unnamed(frame.function) and frame.binary})
        if not paths.own_place(path):
            lineless.update({frame.binary: size for frame in frames if frame.binary and not frame.line})
    if names := _heaviest(lineless, least=sum(sizes) / 2):
        recording.notes.append(
            f"Debug symbols are missing for {names}, so no line can be named. "
            "Build with -g, or install the package of debug symbols, and record again."
        )
    elif names := _heaviest(unnamed, least=sum(sizes) * _MUCH_WITHOUT_SYMBOLS):
        recording.notes.append(
            f"Symbols are missing for {names}, so the inner functions are one row, marked ???. "
            "To see them, install the package of debug symbols and record again."
        )


def _heaviest(binaries: Counter[str], *, least: float) -> str:
    return " and ".join(PurePosixPath(binary).name for binary, size in binaries.most_common(2) if size > least)
