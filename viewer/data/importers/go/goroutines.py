"""A goroutine profile, whichever form it was saved in: how many goroutines stand at each stack."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from viewer.data.importers.go.evidence import Build, GoFrame, StackProfile

COUNT = "goroutine"  # the sample type in protobuf
#: Go's own word for a wait, by a function that such a goroutine stands in. Only `debug=2` prints the word itself.
_WAITS = {
    "runtime.chansend": "chan send",
    "runtime.chanrecv": "chan receive",
    "runtime.selectgo": "select",
    "runtime.block": "select (no cases)",
    "internal/poll.runtime_pollWait": "IO wait",
    "time.Sleep": "sleep",
    "sync.(*Mutex).Lock": "sync.Mutex.Lock",
    "sync.(*RWMutex).Lock": "sync.RWMutex.Lock",
    "sync.(*RWMutex).RLock": "sync.RWMutex.RLock",
    "sync.(*Cond).Wait": "sync.Cond.Wait",
    "sync.(*WaitGroup).Wait": "sync.WaitGroup.Wait",
    "runtime/pprof.writeGoroutine": "running",
}


@dataclass
class Goroutines:
    """Some goroutines of one profile that have the same stack."""

    frames: Sequence[GoFrame]  # the innermost first
    count: int
    state: str | None = None
    creator: GoFrame | None = None  # the `go` statement
    waited: float | None = None  # seconds; Go prints whole minutes, from the first on

    @property
    def shown_frames(self) -> list[GoFrame]:
        """The frames outside the package `runtime`, of which each form leaves out different ones."""
        return [frame for frame in self.frames if not frame.function.startswith("runtime.")] or list(self.frames)

    @cached_property
    def key(self) -> tuple[tuple[str, int], ...]:
        """What is the same for a stack in every form. They spell the names of generic functions differently."""
        return tuple((frame.file or frame.function, frame.line) for frame in self.shown_frames)

    @property
    def wait(self) -> str | None:
        """What they wait for, as printed or as their frames show it."""
        return self.state or next((_WAITS[frame.function] for frame in self.frames if frame.function in _WAITS), None)


@dataclass(eq=False)
class GoroutineProfile:
    """All goroutines at one moment. A stack may occur more than once, as it does with different labels."""

    form: Literal["protobuf", "debug=1", "debug=2"]
    goroutines: list[Goroutines]
    date: float = 0  # in seconds since 1970; only protobuf has it
    build: Build | None = None


class GoroutineProfiles(list[GoroutineProfile]):
    """Those of one file. Only text can be appended."""


def from_protobuf(profile: StackProfile) -> GoroutineProfiles:
    """Return the samples of a pprof profile that counts goroutines."""
    stacks = np.split(profile.stacks, np.cumsum(profile.depths)[:-1])
    goroutines = []
    for stack, count in zip(stacks, profile.values[COUNT].tolist(), strict=False):
        frames = [frame for location in stack.tolist() for frame in profile.locations[location]]
        goroutines.append(Goroutines(frames=frames, count=int(count)))
    parsed = GoroutineProfile(form="protobuf", goroutines=goroutines, date=profile.date, build=profile.build)
    return GoroutineProfiles([parsed])
