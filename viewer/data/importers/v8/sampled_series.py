"""Join the sampled heap profiles of each thread into a series, whose bands are the nodes of their merged tree."""

from pathlib import PurePath, PureWindowsPath
from typing import Any, NamedTuple

import msgspec
import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.v8.evidence import BUFFERS, PROFILE_REASON
from viewer.data.importers.v8.names import is_library, package_of
from viewer.data.importers.v8.saved_files import by_thread, place, place_at
from viewer.data.model.lines import add_frames
from viewer.data.model.process import Amount
from viewer.data.model.recording import Recording
from viewer.data.model.series import Band
from viewer.data.model.stack_labels import CALLED_BY, MOST_FRAMES
from viewer.data.model.store import Line, Procedure, Store
from viewer.data.model.track import Track
from viewer.data.model.tree import Tree, merge_trees

PROBE_VERSION = 1
_ONLY_LIVE = (
    "A sampled heap profile holds what was still live when it was saved. If the inspector was asked to include "
    "collected objects, which the file does not say, read its sizes as all that was allocated."
)


class ProbeNotes(msgspec.Struct, rename="camel"):
    """What the probe of `record` adds to a profile. This is stored data, described in docs/recording-node.md."""

    version: int
    seconds: Amount = 0  # since the process started
    sampling_step: Amount = 0  # bytes
    buffer_bytes: Amount | None = None  # of Buffers and typed arrays, which lie outside the heap
    script: str = ""  # that Node was told to run


class SampledProfile(NamedTuple):
    """What one .heapprofile holds."""

    tree: Tree
    sizes: Array  # of each node itself
    sampling_step: float  # bytes
    notes: ProbeNotes | None = None


def join_profiles(recordings: list[Recording[Any]]) -> None:
    for files in by_thread([file for file in recordings if isinstance(file.evidence, SampledProfile)]):
        is_from_probe = all(file.evidence.notes for file in files)
        if is_from_probe:  # The names have the local time, which may be put back.
            files.sort(key=lambda file: file.evidence.notes.seconds)
        owner, profiles = files[0], [file.evidence for file in files]
        tree, moves = merge_trees([profile.tree for profile in profiles])
        if is_from_probe:
            track, times = place_at(files, recordings, [profile.notes.seconds for profile in profiles])
            _write_buffers(owner, track, times, [profile.notes for profile in profiles])
        else:
            track, times = place(files, recordings, PROFILE_REASON, "profile")
        series = owner.new_series(track, "call path", "bytes", of_stacks=True)
        series.note_sampling(min(profile.sampling_step for profile in profiles))
        for file, profile, nodes, time in zip(files, profiles, moves, times, strict=True):
            live = np.flatnonzero(profile.sizes)
            bands = [series.band_indexes[node] for node in nodes[live].tolist()]
            series.add_sample(time, bands, profile.sizes[live], label=PurePath(file.path).name)
        procedures = list(owner.store.procedures)
        names = [procedure.name for procedure in procedures]
        first_frame = _add_frames(owner.store, tree, procedures)
        nodes_of_bands = np.array(list(series.band_indexes), int).tolist()
        series.bands = [_band(tree, node, names, frame=first_frame + node) for node in nodes_of_bands]
        owner.tree = tree
        if not is_from_probe:
            owner.notes.append(_ONLY_LIVE)
        if script := _main_script(profiles[-1], procedures):
            owner.metadata["program"] = PureWindowsPath(script).name


def largest_of_probe(recordings: list[Recording[Any]]) -> Recording[Any] | None:
    """Return the probe's profile in which most is live. Its process is the one that matters among several."""
    files = (file for file in recordings if isinstance(file.evidence, SampledProfile) and file.evidence.notes)
    return max(files, key=lambda file: file.evidence.sizes.sum(), default=None)


def name_by_installed_tool(recordings: list[Recording[Any]]) -> None:
    """Call a run with no script of the user's by the package of its largest process, which `npm run` does not name."""
    if any("program" in file.metadata for file in recordings if isinstance(file.evidence, SampledProfile)):
        return
    largest = largest_of_probe(recordings)
    if largest and (package := package_of(largest.evidence.notes.script)):
        for recording in recordings:
            recording.metadata |= {"application": package, "program": package}


def _write_buffers(owner: Recording[Any], track: Track, times: list[float], notes: list[ProbeNotes]) -> None:
    sizes = np.array([each.buffer_bytes for each in notes], float)
    if (is_known := ~np.isnan(sizes)).any():
        counter = owner.counter(BUFFERS.name, BUFFERS.unit, BUFFERS.topic, adds=BUFFERS.adds)
        known_times = np.array(times)[is_known]
        owner.store.add("counters", track=track.id, time=known_times, counter=counter, value=sizes[is_known])


def _add_frames(store: Store, tree: Tree, procedures: list[Procedure]) -> int:
    """Write a frame for each node, and return the first. V8 records only the line at which a function starts."""
    line_ids = np.zeros(len(procedures), np.int32)
    for procedure in np.unique(tree.procedure).tolist():
        file, _, number = (procedures[procedure].src or "").rpartition(":")
        line_ids[procedure] = store.lines[Line(procedure, file or None, int(number or 0))]
    return add_frames(store, Tree(tree.parent, line_ids[tree.procedure]))


def _main_script(profile: SampledProfile, procedures: list[Procedure]) -> str | None:
    """Return the script of the program's own under which most is live."""
    largest_first = profile.tree.procedure[np.argsort(-profile.tree.totals(profile.sizes), kind="stable")]
    functions = (procedures[procedure] for procedure in largest_first.tolist())
    return next((function.module for function in functions if not is_library(function.name, function.module)), None)


def _band(tree: Tree, node: int, names: list[str], *, frame: int) -> Band:
    below_root = tree.path(node)[1:] or [node]
    stack = [names[procedure] for procedure in tree.procedure[below_root[::-1][:MOST_FRAMES]]]
    return Band(stack[0], CALLED_BY.join(stack), node, int(tree.procedure[node]), frame=frame)
