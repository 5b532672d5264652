"""Put the stacks of all profiles of a run into one tree of functions, and one of lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.go import names
from viewer.data.importers.go.evidence import GoFrame, Location, StackProfile
from viewer.data.importers.go.own_code import is_dependency
from viewer.data.model.lines import add_frames
from viewer.data.model.own_code import Code
from viewer.data.model.recording import Recording
from viewer.data.model.series import Band
from viewer.data.model.stack_labels import CALLED_BY, MOST_FRAMES, NO_STACK
from viewer.data.model.store import Line
from viewer.data.model.tree import Tree, tree_of_locations


class _LocationText(NamedTuple):
    """How a location reads in a band. A place is FILE:LINE, or empty."""

    name: str  # of its innermost function
    label: str  # of all its functions
    place: str
    own: str | None  # the place of its innermost frame that is no library's, if there is one


@lru_cache(maxsize=65_536)  # The profiles of a series have the same locations.
def _text(location: Location) -> _LocationText:
    parts = [names.split(frame.function) for frame in location]
    places = [f"{frame.file}:{frame.line}" if frame.file and frame.line > 0 else "" for frame in location]
    own = next(
        (place for part, place in zip(parts, places, strict=True) if not is_dependency(Code(*part, place))), None
    )
    return _LocationText(parts[0][0], CALLED_BY.join(name for name, _ in parts), places[0], own)


@dataclass
class ProfileStacks:
    """The stacks of a run's profiles."""

    tree: Tree
    nodes: dict[StackProfile, Array]  # of each sample
    frames: dict[StackProfile, Array]  # of each sample (model/lines.py)

    def rises(self, earlier: StackProfile, later: StackProfile, name: str) -> tuple[Array, Array]:
        """Return the nodes that have samples in either profile, and by how much a value has risen at each."""
        signed = [(later, 1), (earlier, -1)]
        nodes, row = np.unique(np.concatenate([self.nodes[profile] for profile, _ in signed]), return_inverse=True)
        values = [sign * profile.values.get(name, np.zeros(len(profile.depths))) for profile, sign in signed]
        return nodes, np.bincount(row, np.concatenate(values), len(nodes))

    def bands(self, profile: StackProfile, samples: Array) -> list[Band]:
        """Return a band for the call path of each of these samples, with the lines at which the sample allocated."""
        if not len(samples):
            return []
        texts = [_text(location) for location in profile.locations]
        labels, is_own = [text.label for text in texts], [text.own is not None for text in texts]
        nodes, starts = self.nodes[profile][samples], (np.cumsum(profile.depths) - profile.depths)[samples]
        stops = starts + profile.depths[samples].clip(max=MOST_FRAMES)
        columns = (column.tolist() for column in (nodes, self.tree.procedure[nodes], starts, stops))
        bands = []
        for node, procedure, start, stop in zip(*columns, strict=True):
            stack = profile.stacks[start:stop].tolist()
            leaf, label = texts[stack[0]], CALLED_BY.join(map(labels.__getitem__, stack))
            own = texts[next(filter(is_own.__getitem__, stack), stack[0])].own or leaf.place
            bands.append(Band(leaf.name, label, node, procedure, src=leaf.place or None, own_src=own or None))
        return bands


def call_paths(recording: Recording, profiles: Sequence[StackProfile]) -> ProfileStacks:
    for profile in profiles:
        _name_empty_stacks(profile)
    locations = [location for profile in profiles for location in profile.locations]
    distinct = dict.fromkeys(locations)
    procedures = _procedures(recording, [frame for location in distinct for frame in location])

    def line_id(frame: GoFrame) -> int:
        return recording.store.lines[Line(procedures[frame.function], frame.file or None, max(frame.line, 0))]

    inlined = {location: [procedures[frame.function] for frame in reversed(location)] for location in distinct}
    lines = {location: [line_id(frame) for frame in reversed(location)] for location in distinct}
    offsets = accumulate((len(profile.locations) for profile in profiles), initial=0)
    stacks = np.concatenate([profile.stacks + offset for profile, offset in zip(profiles, offsets, strict=False)])
    depths = np.concatenate([profile.depths for profile in profiles])
    # Reversed, each stack has its root first, and the samples run from the last to the first.
    stacks, depths = np.ascontiguousarray(stacks[::-1], np.int32), depths[::-1]
    tree, nodes = tree_of_locations(stacks, depths, [inlined[location] for location in locations])
    line_tree, frames = tree_of_locations(stacks, depths, [lines[location] for location in locations])
    frames += add_frames(recording.store, line_tree)

    def by_profile(ends: Array) -> dict[StackProfile, Array]:
        parts = np.split(ends[::-1], np.cumsum([len(profile.depths) for profile in profiles])[:-1])
        return dict(zip(profiles, parts, strict=True))

    return ProfileStacks(tree=tree, nodes=by_profile(nodes), frames=by_profile(frames))


def _name_empty_stacks(profile: StackProfile) -> None:
    if (is_empty := profile.depths == 0).any():
        profile.stacks = np.insert(profile.stacks, np.cumsum(profile.depths)[is_empty], len(profile.locations))
        profile.locations, profile.depths = [*profile.locations, (GoFrame(NO_STACK),)], profile.depths.clip(1)


def _procedures(recording: Recording, frames: list[GoFrame]) -> dict[str, int]:
    """Return the procedure of each function. Where its first line is not recorded, the first one seen stands in."""
    places: dict[str, tuple[int, str]] = {}
    for function, file, line, first_line in dict.fromkeys(frames):
        place = first_line or line, file
        places[function] = min(places.get(function, place), place)
    return {
        function: recording.procedure(*names.split(function), f"{file}:{line}" if file and line > 0 else None, function)
        for function, (line, file) in places.items()
    }
