"""Go's goroutines over time, in groups by their stack."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from viewer.data.analysis.database import cached, columns, rows
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.array_types import Amounts, Counts, Durations, Sizes, Times
from viewer.data.model.own_code import Code
from viewer.data.run import Run


class GoroutineFrame(NamedTuple):
    """A function, and the `FILE:LINE` in it if that is recorded."""

    name: str
    place: str | None


@dataclass(frozen=True, eq=False)
class GoroutineGroup:
    """The goroutines that stand at one stack."""

    frames: list[GoroutineFrame]  # the innermost first, so the last is the function that they were started with
    waits_in: GoroutineFrame  # the innermost frame of the program's own, or else the innermost
    is_own: bool  # whether `waits_in` is the program's own
    state: str | None  # Go's word, such as "chan send"
    created_by: GoroutineFrame | None  # the `go` statement, which only `debug=2` records
    counts: Counts  # in each profile
    stack_sizes: Sizes  # bytes in each profile: an estimate, of at least 2 KiB for each goroutine
    longest_waits: Durations  # seconds in each profile, or NaN. Only `debug=2` records it, from a minute on.


@dataclass(frozen=True, eq=False)
class GoroutineCensus:
    """The goroutine profiles of one process, in order."""

    track: int
    labels: list[str]  # the name of each profile's file
    times: Times  # on the track's clock, or NaN where a profile cannot be put on it
    dates: Times  # seconds since 1970, or NaN for text
    groups: list[GoroutineGroup]  # the most numerous in the last profile first

    @property
    def totals(self) -> Counts:
        """The number of all goroutines in each profile."""
        return np.asarray(np.sum([group.counts for group in self.groups], axis=0))


@cached
def goroutine_census(run: Run, track: int | None = None) -> GoroutineCensus | None:
    """Return the goroutines on a track; if it has none, on the track with most profiles. None if there are none."""
    if "goroutines" not in metadata(run).filled:
        return None
    query = "SELECT track FROM private.goroutines GROUP BY track ORDER BY track = ? DESC, max(sample) DESC, track"
    [(chosen,), *_] = rows(run, query, track)
    query = "SELECT DISTINCT sample, label, time, date FROM private.goroutines WHERE track = ? ORDER BY sample"
    samples = columns(run, query, chosen)
    groups = _groups(run, chosen, len(samples["sample"]))
    return GoroutineCensus(
        track=chosen,
        labels=samples["label"].tolist(),
        times=samples["time"],
        dates=samples["date"],
        groups=sorted(groups, key=lambda group: -group.counts[-1]),
    )


def _groups(run: Run, track: int, sample_count: int) -> list[GoroutineGroup]:
    query = "SELECT stack, sample, count, stack_size, waited FROM private.goroutines_with_sizes() WHERE track = ?"
    table = columns(run, query, track)
    stacks, row = np.unique(table["stack"], return_inverse=True)

    def by_stack_and_sample(name: str, missing: float) -> Amounts:
        values = np.full((len(stacks), sample_count), missing, float)
        values[row, table["sample"]] = table[name]
        return values

    counts = by_stack_and_sample("count", 0)
    sizes = by_stack_and_sample("stack_size", 0)
    waits = by_stack_and_sample("waited", np.nan)
    frames, own_frames = _frames(run)
    described = {stack: about for stack, *about in rows(run, "FROM private.goroutine_stacks")}
    groups = []
    for index, stack in enumerate(stacks.tolist()):
        state, creator, created_at = described[stack]
        group = GoroutineGroup(
            frames=frames[stack],
            waits_in=own_frames.get(stack, frames[stack][0]),
            is_own=stack in own_frames,
            state=state,
            created_by=GoroutineFrame(creator, created_at) if creator else None,
            counts=counts[index],
            stack_sizes=sizes[index],
            longest_waits=waits[index],
        )
        groups.append(group)
    return groups


def _frames(run: Run) -> tuple[dict[int, list[GoroutineFrame]], dict[int, GoroutineFrame]]:
    """Return the frames of each stack, and the innermost of the program's own for those that have one."""
    own = own_code(run)
    frames, own_frames = defaultdict[int, list[GoroutineFrame]](list), dict[int, GoroutineFrame]()
    for stack, _, name, module, place in rows(run, "FROM private.goroutine_frames ORDER BY stack, depth"):
        frames[stack].append(GoroutineFrame(name, place))
        if stack not in own_frames and own.is_own(Code(name, module, place)):
            own_frames[stack] = GoroutineFrame(name, place)
    return frames, own_frames
