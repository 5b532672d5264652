"""Put the stacks of all profiles of a run into one tree of functions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.go import names
from viewer.data.importers.go.evidence import Frame, StackProfile
from viewer.data.model.recording import Recording
from viewer.data.model.series import Band
from viewer.data.model.tree import Tree, tree_of_frames

_LONGEST_LABEL = 130  # frames; Go itself records no more than 128 by default


@dataclass
class CallPaths:
    tree: Tree
    nodes: dict[StackProfile, Array]  # of each sample

    def rises(self, earlier: StackProfile | None, later: StackProfile, name: str) -> tuple[Array, Array]:
        """Return the nodes that have samples in either profile, and by how much a value has risen at each."""
        signed = [(later, 1), (earlier, -1)] if earlier else [(later, 1)]
        nodes, row = np.unique(np.concatenate([self.nodes[profile] for profile, _ in signed]), return_inverse=True)
        values = [sign * profile.values.get(name, np.zeros(len(profile.depths))) for profile, sign in signed]
        return nodes, np.bincount(row, np.concatenate(values), len(nodes))

    def bands(self, profile: StackProfile, samples: Array) -> list[Band]:
        """Return a band for the call path of each of these samples, with the lines at which the sample allocated."""
        parts = [names.split(frame.function) for frame in profile.frames]
        short_names, is_own = [name for name, _ in parts], [not names.is_library(*part) for part in parts]
        places = [f"{frame.file}:{frame.line}" if frame.file and frame.line > 0 else None for frame in profile.frames]
        nodes, starts = self.nodes[profile][samples], (np.cumsum(profile.depths) - profile.depths)[samples]
        stops = starts + profile.depths[samples].clip(max=_LONGEST_LABEL)
        columns = (column.tolist() for column in (nodes, self.tree.procedure[nodes], starts, stops))
        bands = []
        for node, procedure, start, stop in zip(*columns, strict=True):
            stack = profile.stacks[start:stop].tolist()
            leaf, label = stack[0], " ← ".join([short_names[frame] for frame in stack])
            own = next(filter(is_own.__getitem__, stack), leaf)
            bands.append(Band(short_names[leaf], label, node, procedure, src=places[leaf], own_src=places[own]))
        return bands


def call_paths(recording: Recording, profiles: Sequence[StackProfile]) -> CallPaths:
    for profile in profiles:
        _name_empty_stacks(profile)
    procedures = _procedures(recording, [frame for profile in profiles for frame in profile.frames])
    stacks = [np.array([procedures[f.function] for f in p.frames], np.int32)[p.stacks] for p in profiles]
    # Reversed, each stack has its root first, and the samples run from the last to the first.
    depths = np.concatenate([profile.depths for profile in profiles])
    tree, nodes = tree_of_frames(np.concatenate(stacks)[::-1], depths[::-1])
    by_profile = np.split(nodes[::-1], np.cumsum([len(profile.depths) for profile in profiles])[:-1])
    return CallPaths(tree, dict(zip(profiles, by_profile, strict=True)))


def _name_empty_stacks(profile: StackProfile) -> None:
    if (is_empty := profile.depths == 0).any():
        profile.stacks = np.insert(profile.stacks, np.cumsum(profile.depths)[is_empty], len(profile.frames))
        profile.frames, profile.depths = [*profile.frames, Frame(names.NO_STACK)], profile.depths.clip(1)


def _procedures(recording: Recording, frames: list[Frame]) -> dict[str, int]:
    """Return the procedure of each function. Where its first line is not recorded, the first one seen stands in."""
    places: dict[str, tuple[int, str]] = {}
    for function, file, line, first_line in dict.fromkeys(frames):
        place = first_line or line, file
        places[function] = min(places.get(function, place), place)
    return {
        function: recording.procedure(*names.split(function), f"{file}:{line}" if file and line > 0 else None, function)
        for function, (line, file) in places.items()
    }
